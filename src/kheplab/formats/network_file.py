"""Khepera Simulator's example-2 network, and its `.network` file: a line for each neuron.

Its first input neuron is our bias. Its neurons are numbered as our units are: inputs, hidden
neurons, outputs. All of them change at once, so every link from a node is delayed.
"""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kheplab.checks import number, shown, whole_number
from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Opposed
from kheplab.errors import InputError, Notice
from kheplab.formats.files import PathLike, blaming, decimal, file_error, write_text
from kheplab.formats.limits import DESCRIPTION
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.topology import MOST_UNITS, Topology
from kheplab.robot.body import Body

LAYERS = "IHO"
COUNTS = re.compile(r"(\d+)[,; \t]+(\d+)[,; \t]+(\d+)[,;]*")
NEURON = re.compile(r"([IHO])\s*(\d{1,9})\s*:(.*)")
SYNAPSE = re.compile(r"[\s,;]*+([IHO])\s*(\d{1,9})\s*\(([^()]*)\)[\s,;]*+")


class Sizes(NamedTuple):
    inputs: int  # with the bias
    hidden: int
    outputs: int

    @classmethod
    def checked(cls, counts: Sequence[float]) -> Sizes:
        limits = zip(cls._fields, counts, (1, 0, 1), strict=True)
        return cls(*(whole_number(name, count, least, MOST_UNITS) for name, count, least in limits))

    def labels(self) -> list[str]:
        return [
            f"{layer}{n + 1}" for layer, size in zip(LAYERS, self, strict=True) for n in range(size)
        ]


class Synapse(NamedTuple):
    source: int  # neuron, from 0
    target: int
    weight: float
    plastic: bool


def controller_of(
    sizes: Sizes,
    synapses: Sequence[Synapse],
    body: Body | None = None,
    activity: ArrayLike | None = None,
) -> NetworkController:
    senders, receivers, weights, plastic = np.reshape(synapses, (-1, 4)).T
    outputs = range(sizes.inputs + sizes.hidden, sum(sizes))
    topology = Topology(
        sizes.inputs - 1, ["clipped"] * (sizes.hidden + sizes.outputs), outputs, senders, receivers,
        delayed=senders >= sizes.inputs, plastic=plastic, parallel=True,
    )  # fmt: skip
    return NetworkController(Network(topology, weights), Opposed(), body=body, activity=activity)


def parts_of(controller: NetworkController) -> tuple[Sizes, list[Synapse]]:
    """The synapses are in order of their source. A controller of another kind is an error."""
    network = controller.network
    topology, outputs = network.topology, len(network.topology.outputs)
    if (
        (controller.wheels, controller.scaling) != (Opposed(), InputScaling())
        or {*topology.functions} != {"clipped"}
        or not np.array_equal(topology.delayed, topology.senders >= topology.first_node)
        or not np.array_equal(topology.outputs, range(topology.units - outputs, topology.units))
        or len(topology.delayed_nodes)
    ):
        raise InputError(
            _("Only a network like `hebbian` fits this notation; save this one as .json.")
        )
    links = zip(
        topology.senders.tolist(),
        topology.receivers.tolist(),
        network.weights.astype(str).astype(float).tolist(),
        topology.plastic.tolist(),
        strict=True,
    )
    synapses = sorted(map(Synapse._make, links), key=lambda synapse: synapse.source)
    return Sizes(topology.first_node, topology.nodes - outputs, outputs), synapses


def parse_network(text: str, path: PathLike) -> NetworkController:
    sizes, neurons, synapses, seen = None, dict[str, int](), [], set[str]()
    for line, content in enumerate(text.upper().split("\n"), 1):
        with blaming(path, line):
            if not (content := content.partition("#")[0].strip()).strip(" \t,;"):
                continue
            if sizes is None:  # a title may stand above the counts
                if NEURON.fullmatch(content) and "(" in content:
                    break
                if counts := COUNTS.fullmatch(content):
                    sizes = Sizes.checked([*map(float, counts.groups())])
                    neurons = {label: neuron for neuron, label in enumerate(sizes.labels())}
                continue
            if not (neuron := NEURON.fullmatch(content)):
                raise InputError(
                    _("a line is like I7: O1(-50) H1(0.5), not {value}.", value=shown(content))
                )
            source = _neuron(neurons, neuron)
            if source in seen:
                raise InputError(_("{name} has a line already.", name=source))
            seen.add(source)
            synapses += _synapses(neuron[3], neurons[source], neurons)
    if sizes is None:
        message = _(
            "the file must start with its counts of inputs, hidden neurons and outputs: 17,1,4."
        )
        raise file_error(path, message, 1)
    if not seen:
        message = _("there are counts, but no line for a neuron, such as I7: O1(-50) H1(0.5).")
        raise file_error(path, message)
    with blaming(path):
        return controller_of(sizes, synapses)


def listing(controller: NetworkController, learned: bool = True) -> str:
    """The network in `.network` notation. Plastic weights are as `learned`, or else 0."""
    sizes, synapses = parts_of(controller)
    labels = sizes.labels()
    lines = [[f"{label}:"] for label in labels]
    for source, target, weight, plastic in synapses:
        if plastic or weight:  # a fixed 0 does nothing, and would read back as plastic
            shown_weight = np.format_float_positional(
                weight if learned or not plastic else 0, trim="-"
            )
            lines[source].append(f"{labels[target]}({shown_weight})")
    return ",".join(map(str, sizes)) + "\n" + "".join(" ".join(line) + "\n" for line in lines)


def write_network_file(controller: NetworkController, path: PathLike) -> None:
    with blaming(path):
        write_text(path, listing(controller, learned=False), limit=DESCRIPTION)
    learned = controller.weights[controller.network.topology.plastic].any()
    if learned or controller.body.mounts != Body().mounts:
        message = _(
            "{path} has no room for learned weights or sensor positions; .robot and .json have.",
            path=path,
        )
        warnings.warn(message, Notice, stacklevel=3)


def _neuron(neurons: dict[str, int], found: re.Match[str]) -> str:
    if (label := f"{found[1]}{int(found[2])}") not in neurons:
        raise InputError(_("the counts at the top allow no neuron {name}.", name=label))
    return label


def _synapses(text: str, source: int, neurons: dict[str, int]) -> list[Synapse]:
    synapses, place = [], 0
    while found := SYNAPSE.match(text, place):
        if (target := _neuron(neurons, found)).startswith("I"):
            raise InputError(_("a synapse cannot end at an input neuron."))
        weight = number(_("a weight"), decimal(_("a weight"), found[3].strip()), -1e30, 1e30)
        synapses.append(Synapse(source, neurons[target], weight, plastic=weight == 0))
        place = found.end()
    if rest := text[place:].strip(" \t,;"):
        raise InputError(_("a line is like I7: O1(-50) H1(0.5), not {value}.", value=shown(rest)))
    return synapses
