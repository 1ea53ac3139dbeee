"""What training leaves: weights (`.wts`) and the error log (`.err`)."""

import re
import warnings
from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import whole_number
from kheplab.errors import Notice
from kheplab.formats.files import PathLike, blaming, file_error, read_text, replacing, write_text
from kheplab.formats.limits import NUMBERS
from kheplab.formats.tlearn.cf_writer import check_expressible
from kheplab.formats.tlearn.words import Words
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.topology import MOST_UNITS, Topology

NO_LINK = "0.000000\n"
NODE_HEADING = re.compile(r"^[^\S\n]*#[^\S\n]*to\s+node\b.*", re.IGNORECASE | re.MULTILINE)
SWEEPS = re.compile(r"weights\s+after\s+(\d{1,15})\b", re.IGNORECASE)


def read_weights(path: PathLike, topology: Topology) -> tuple[Network, int]:
    """The network, and the sweeps that it has had."""
    text = read_text(path)
    headings = [*islice(NODE_HEADING.finditer(text), MOST_UNITS + 1)]
    with blaming(path):
        whole_number(_("the number of nodes"), len(headings), 0, MOST_UNITS)
    cure = _("Are these the weights of another .cf file?")
    if len(headings) != topology.nodes:
        message = _(
            "there are weights for {found} nodes (# TO NODE), and the network has {wanted}.",
            found=len(headings),
            wanted=topology.nodes,
        )
        surplus = headings[topology.nodes : topology.nodes + 1]
        line = 1 + text.count("\n", 0, surplus[0].start() if surplus else len(text.rstrip()))
        raise file_error(path, f"{message} {cure}", line)

    weights, strays = np.zeros(topology.links, np.float32), 0
    line = 1 + text.count("\n", 0, headings[0].start())
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    for node, (heading, end, links) in enumerate(
        zip(headings, ends, _by_node(topology), strict=True), 1
    ):
        words = Words(re.sub(r"#.*", "", text[heading.end() : end]), path, line)
        if re.findall(r"\d+", heading[0])[:1] != [str(node)]:
            raise file_error(path, _("node {n} should come next.", n=node), line)
        if len(words) != topology.units:
            message = _(
                "node {node} has {found} weights, and needs {wanted}: for the bias, {inputs} "
                "inputs and {nodes} nodes.",
                node=node,
                found=len(words),
                wanted=topology.units,
                inputs=topology.inputs,
                nodes=topology.nodes,
            )
            raise file_error(path, f"{message} {cure}", line)
        row = words.numbers(topology.units)
        weights[links] = row[topology.senders[links]]
        strays += int(np.count_nonzero(row) - np.count_nonzero(weights[links]))
        line += text.count("\n", heading.start(), end)
    if strays:
        message = _(
            "{path} has weights for {count} links that the network lacks. They are left out.",
            path=path,
            count=strays,
        )
        warnings.warn(f"{message} {cure}", Notice, stacklevel=2)
    sweeps = SWEEPS.search(text, 0, headings[0].start())
    return Network(topology, weights), int(sweeps[1]) if sweeps else 0


def write_weights(network: Network, path: PathLike, sweeps: int = 0) -> None:
    topology = network.topology
    check_weights_fit(topology, path)
    with replacing(path) as file:
        file.write(b"NETWORK CONFIGURED BY TLEARN\n# weights after %d sweeps\n# WEIGHTS\n" % sweeps)
        for node, links in enumerate(_by_node(topology), 1):
            gaps = np.diff(topology.senders[links], prepend=-1, append=topology.units) - 1
            template = "%f\n".join(NO_LINK * gap for gap in gaps.tolist())
            file.write(
                f"# TO NODE {node}\n{template % (*network.weights[links].tolist(),)}".encode()
            )


def check_weights_fit(topology: Topology, path: PathLike) -> None:
    check_expressible(topology, path)
    if topology.nodes * topology.units * len(NO_LINK) + 4 * topology.links > NUMBERS.size:
        message = _(
            "a .wts file has a line for every pair of units, and would be over the limit of {n} "
            "MB. kheplab train can save this network as .json.",
            n=NUMBERS.megabytes,
        )
        raise file_error(path, message)


def load_error_log(path: PathLike) -> tuple[NDArray[np.float32], NDArray[np.float32] | None]:
    """The errors, and their sweeps if the file has that column, as the Windows edition's does."""
    words = Words.below_title(read_text(path), path)
    if "." in words.text:  # so a comma is not decimal
        words = words.rewritten(words.text.replace(",", " "))
    values = words.numbers(len(words))
    if words.in_lines_of(2):
        return values[1::2], values[::2]
    if not words.in_lines_of(1):
        lengths = [*filter(None, words.per_line)]
        row = next((n for n, length in enumerate(lengths) if length != min(lengths[0], 2)), 0)
        message = _("every line must have an error, or every line a sweep and an error.")
        raise words.error(row * lengths[0], message)
    return values, None


def write_error_log(training: TrainingResult, path: PathLike) -> None:
    """RMS error, or cross-entropy as a negative number. A last entry cut short is left out."""
    values = training.rms_log if training.settings.measure == "squared" else -training.error_log
    if (every := training.settings.log_every) and training.sweeps % every:
        values = values[:-1]
    write_text(path, "".join(f"{value:g}\n" for value in values.tolist()))


def _by_node(topology: Topology) -> Iterable[NDArray[np.int64]]:
    """The links into each node, in order of sender."""
    links = np.lexsort([topology.senders, topology.receivers])
    nodes = np.arange(topology.first_node, topology.units + 1)
    return (links[a:b] for a, b in pairwise(np.searchsorted(topology.receivers[links], nodes)))
