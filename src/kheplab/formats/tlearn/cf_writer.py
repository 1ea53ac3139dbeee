"""Writes a topology as a `.cf` file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.formats.files import PathLike, file_error, write_text
from kheplab.formats.limits import DESCRIPTION
from kheplab.formats.tlearn.cf import FUNCTION_KEYS, Configuration
from kheplab.formats.tlearn.lists import write_units
from kheplab.i18n import _
from kheplab.network.topology import Topology


def write_cf(configuration: Configuration, path: PathLike) -> None:
    check_expressible(configuration.topology, path)
    write_text(path, cf_text(configuration), limit=DESCRIPTION)


def cf_text(configuration: Configuration) -> str:
    topology = configuration.topology
    inputs, outputs = topology.inputs, topology.outputs.tolist()
    nodes, functions = np.arange(topology.first_node, topology.units), np.array(topology.functions)
    special = {key: nodes[functions == key].tolist() for key in FUNCTION_KEYS}
    special |= {"delayed": topology.delayed_nodes.tolist(), "selected": configuration.selected}
    lines = [
        "NODES:",
        f"nodes = {topology.nodes}",
        f"inputs = {inputs}",
        f"outputs = {len(outputs)}",
        f"output {'node is' if len(outputs) == 1 else 'nodes are'} {write_units(outputs, inputs)}",
        "CONNECTIONS:",
        f"groups = {topology.groups.max(initial=0)}",
        *_statements(topology),
        "SPECIAL:",
        *(f"{key} = {write_units(units, inputs)}" for key, units in special.items() if units),
        f"weight_limit = {configuration.weight_limit}",
    ]
    return "\n".join(lines) + "\n"


def check_expressible(topology: Topology, path: PathLike) -> None:
    pairs = np.sort(topology.receivers * topology.units + topology.senders)
    obstacles = {
        _("clipped nodes"): "clipped" in topology.functions,
        _("plastic links"): topology.adapts,
        _("outputs out of order"): (np.diff(topology.outputs) < 0).any(),
        _("two links between the same units"): (np.diff(pairs) == 0).any(),
        _("a limit on one side only"): (np.isinf(topology.low) != np.isinf(topology.high)).any(),
    }
    if found := [name for name, present in obstacles.items() if present]:
        message = _("tlearn's files cannot hold {what}; save it as .json.", what=", ".join(found))
        raise file_error(path, message)


def _statements(topology: Topology) -> Iterator[str]:
    """A statement takes one attribute, so a link with several is named once for each."""
    early = (topology.senders < topology.receivers) & ~np.isin(
        topology.senders, topology.delayed_nodes
    )
    recurrent = topology.unfolded & (early | topology.like_tlearn)
    by_attribute = defaultdict(list)
    for link in np.flatnonzero(
        recurrent | topology.fixed | topology.groups | ~np.isinf(topology.low)
    ):
        attributes = ["recurrent"] * int(recurrent[link])
        if topology.groups[link]:
            attributes.append(f"group {topology.groups[link]}")
        if np.isfinite(topology.low[link]):
            attributes.append(f"{topology.low[link]!s} & {topology.high[link]!s}")
        if topology.fixed[link]:
            attributes.append(f"{attributes.pop() if attributes else ''} fixed".strip())
        for attribute in attributes:
            by_attribute[f" = {attribute}"].append(link)
    plain = np.ones(topology.links, bool)
    for links in by_attribute.values():
        plain[links] = False

    chosen: Any
    for attribute, chosen in {"": np.flatnonzero(plain), **by_attribute}.items():
        senders, receivers = topology.senders[chosen], topology.receivers[chosen]
        order = np.lexsort([senders, receivers])
        senders, receivers = senders[order], receivers[order]
        paired = len(order) > 1 and (np.diff([senders, receivers]) > 0).all()
        if paired and attribute.endswith("fixed") and np.ptp(senders) < len(senders):
            yield _statement(topology, receivers, senders) + attribute + " one-to-one"
            continue
        alike: dict[bytes, list[int]] = defaultdict(list)  # receivers, by their senders
        nodes, starts = np.unique(receivers, return_index=True)
        for node, its_senders in zip(nodes, np.split(senders, starts)[1:], strict=True):
            alike[its_senders.tobytes()].append(node)
        for packed, group in alike.items():
            yield _statement(topology, np.array(group), np.frombuffer(packed, np.int64)) + attribute


def _statement(topology: Topology, receivers: NDArray[np.int64], senders: NDArray[np.int64]) -> str:
    lists = (write_units(units.tolist(), topology.inputs) for units in (receivers, senders))
    return " from ".join(lists)
