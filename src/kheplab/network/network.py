"""The one network type: a topology and a weight for each of its links."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, indices, instance, number, random_seed, whole_number
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.network.forward import answer
from kheplab.network.patterns import Patterns
from kheplab.network.plan import layout_of
from kheplab.network.settings import Settings
from kheplab.network.sweeper import Sweeper
from kheplab.network.topology import Topology
from kheplab.work import SLICE_COST


class Network(Frozen):
    """`weights` has one for each link. Training and `with_weights` give a new network."""

    def __init__(self, topology: Topology, weights: ArrayLike) -> None:
        instance("topology", topology, Topology)
        self.topology = topology
        self.weights = finite_array("weights", weights, (topology.links,), np.float32)

    @classmethod
    def layered(
        cls,
        *sizes: int,
        seed: int | None = None,
        hidden: str = "logistic",
        output: str = "logistic",
        weight_range: tuple[float, float] = (-1, 1),
    ) -> Network:
        """Fully connected layers with random weights: `layered(8, 5, 2)` has 5 hidden nodes."""
        return cls.random(Topology.layered(sizes, hidden, output), seed, weight_range)

    @classmethod
    def random(
        cls,
        topology: Topology,
        seed: int | None = None,
        weight_range: tuple[float, float] = (-1, 1),
    ) -> Network:
        """Uniform random weights, then held to the topology's groups and limits."""
        instance("topology", topology, Topology)
        bounds = finite_array("weight_range", weight_range, (2,), np.float32)
        low, high = sorted(bounds.tolist())
        weights = np.random.default_rng(random_seed(seed)).uniform(low, high, topology.links)
        return cls(topology, topology.constrained(weights))

    def with_weights(self, weights: ArrayLike) -> Network:
        return Network(self.topology, weights)

    def with_weight(self, sender: int, receiver: int, weight: float) -> Network:
        """With one link's weight changed, and those of the links that are in a group with it."""
        topology, last = self.topology, self.topology.units - 1
        ends = whole_number("sender", sender, 0, last), whole_number("receiver", receiver, 0, last)
        chosen = (topology.senders == ends[0]) & (topology.receivers == ends[1])
        if not chosen.any():
            a, b = map(topology.name, ends)
            raise InputError(_("There is no link from {a} to {b}.", a=a, b=b))
        chosen |= np.isin(topology.groups, np.setdiff1d(topology.groups[chosen], 0))
        return self.with_weights(
            np.where(chosen, number("weight", weight, -1e30, 1e30), self.weights)
        )

    def predict(self, inputs: ArrayLike) -> NDArray[np.float32]:
        """A row of outputs for each row of `inputs`; a single row may be given alone.

        A recurrent network starts at rest and takes the rows as a sequence.
        """
        if np.iterable(inputs) and np.isscalar(next(iter(inputs), None)):
            return self.predict([inputs]).ravel()  # type: ignore[arg-type]
        rows = finite_array("inputs", inputs, ("patterns", self.topology.inputs), np.float32)
        outputs = np.empty((len(rows), len(self.topology.outputs)), np.float32)
        layout = layout_of(self.topology, side_by_side=False)
        weights, activity = layout.pack(self.weights[np.newaxis]), layout.resting_activity()
        at_once = 1 + SLICE_COST // layout.cost
        for first in range(0, len(rows), at_once):
            part = slice(first, first + at_once)
            answer(layout.plan, weights, activity, rows[part], outputs[part])
        return outputs

    def probe(
        self, patterns: Patterns, units: ArrayLike | None = None, **settings: Any
    ) -> NDArray[np.float32]:
        """The activity of `units`, by default the outputs, at the end of each pattern's sweep.

        The network starts at rest and learns nothing. `settings`, such as `ticks`, are `train`'s.
        """
        return np.concatenate(
            [part for _rows, part in self.probe_in_parts(patterns, units, **settings)]
        )

    def probe_in_parts(
        self, patterns: Patterns, units: ArrayLike | None = None, **settings: Any
    ) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """`probe` for sets too large to hold: which patterns each part is for, and the part."""
        self.check_fit(patterns)
        topology, testing = self.topology, Settings().changed(**settings).for_testing()
        chosen = (
            topology.outputs if units is None else indices("units", units, 0, topology.units - 1)
        )
        weights, count = self.weights[np.newaxis], len(patterns)
        sweeper = Sweeper(
            topology, weights, patterns, testing, log_every=count, entries=1, watch=chosen
        )
        for watched in sweeper.slices(count):
            yield slice(sweeper.done - len(watched), sweeper.done), watched[:, -1]

    def errors(self, patterns: Patterns) -> NDArray[np.float32]:
        """The error of each pattern: half the sum of its outputs' squared errors."""
        return np.concatenate([patterns.errors(*part) for part in self.probe_in_parts(patterns)])

    def check_fit(self, patterns: Patterns) -> None:
        """Raise an error unless the patterns have this network's numbers of inputs and outputs."""
        instance("patterns", patterns, Patterns)
        inputs, outputs = self.topology.inputs, len(self.topology.outputs)
        if patterns.widths != (inputs, outputs):
            raise InputError(
                _(
                    "The network has {inputs} inputs and {outputs} outputs, but the patterns have "
                    "inputs of shape {input_shape} and targets of shape {target_shape}.",
                    inputs=inputs,
                    outputs=outputs,
                    input_shape=(len(patterns), patterns.widths[0]),
                    target_shape=(len(patterns), patterns.widths[1]),
                )
            )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and self.topology == other.topology
            and np.array_equal(self.weights, other.weights)
        )

    def __repr__(self) -> str:
        return repr(self.topology).replace("Topology", "Network")

    def _repr_png_(self) -> bytes:
        from kheplab.plots.notebook import network_png

        return network_png(self)
