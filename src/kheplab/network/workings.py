"""A network's arithmetic laid open: one forward pass, and one step of backpropagation.

The numbers are read out of the kernels that do the real work, so they cannot differ from it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import instance, number, whole_number
from kheplab.errors import DivergedError
from kheplab.network.activation import FUNCTIONS, slope
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.plan import Layout, passes_error
from kheplab.network.rows import Rows
from kheplab.network.settings import Settings
from kheplab.network.sweeper import Sweeper
from kheplab.network.trainer import divergence


class Term(NamedTuple):
    sender: int
    activity: float
    weight: float
    delayed: bool  # whether the activity is that of the step before


class Sum(NamedTuple):
    terms: list[Term]
    net: float
    function: str
    activity: float


@dataclass(frozen=True, eq=False)
class Workings:
    """The activity of every unit, the bias first, after a step and before it."""

    network: Network
    activity: NDArray[np.float32]
    previous: NDArray[np.float32]

    @classmethod
    def from_rows(cls, network: Network, layout: Layout, activity: Rows) -> Workings:
        rows = layout.unit_rows
        return cls(network, activity.flat[rows], activity.flat[rows + layout.plan.memory_row])

    @property
    def sent(self) -> NDArray[np.float32]:
        """The activity that each link carried."""
        topology = self.network.topology
        senders = topology.senders
        return np.where(topology.delayed, self.previous[senders], self.activity[senders])

    def sum_of(self, unit: int) -> Sum:
        """How a node came by its activity."""
        topology = self.network.topology
        unit = whole_number("unit", unit, topology.first_node, topology.units - 1)
        links = np.flatnonzero(topology.receivers == unit)
        columns = topology.senders, self.sent, self.network.weights, topology.delayed
        terms = [*map(Term, *(column[links].tolist() for column in columns), strict=True)]
        net = sum(term.activity * term.weight for term in terms)
        function = topology.functions[unit - topology.first_node]
        return Sum(terms, net, function, float(self.activity[unit]))


@dataclass(frozen=True, eq=False)
class BackpropStep:
    """The arrays have a value for each unit. A delta is error × slope."""

    workings: Workings  # of the forward pass
    targets: NDArray[np.float32]  # NaN where there is none
    errors: NDArray[np.float64]
    slopes: NDArray[np.float64]
    deltas: NDArray[np.float32]
    rate: float
    loss: str
    network: Network  # with its weights changed
    outputs_after: NDArray[np.float32]  # for the same pattern

    def blame(self, unit: int) -> NDArray[np.int64]:
        """The links along which error came back to a node."""
        topology = self.network.topology
        return np.flatnonzero(passes_error(topology, False, False) & (topology.senders == unit))


def look_inside(network: Network, patterns: Patterns, position: int, **settings: Any) -> Workings:
    """The forward pass of one pattern. A recurrent network first sees those that come before."""
    sweeper = _presenting(network, patterns, position, Settings(rate=0).changed(**settings))
    weights = sweeper.layout.unpack(sweeper.links.weights, 0)  # plastic links have changed
    return Workings.from_rows(network.with_weights(weights), sweeper.layout, sweeper.nodes.activity)


def backprop_step(
    network: Network, patterns: Patterns, position: int, *, rate: float, loss: str = "squared"
) -> BackpropStep:
    """Learn from one pattern, with no momentum, and keep every number on the way."""
    instance("network", network, Network)
    topology, settings = network.topology, Settings(number("rate", rate, 1e-30), 0, loss=loss)
    settings.check_fit(topology)
    sweeper = _presenting(network, patterns, position, settings)
    if not np.isfinite(weights := sweeper.layout.unpack(sweeper.links.weights, 0)).all():
        raise DivergedError(divergence(settings))
    workings = Workings.from_rows(network, sweeper.layout, sweeper.nodes.activity)
    rows, changed = sweeper.layout.unit_rows, network.with_weights(weights)
    targets, deltas = sweeper.nodes.wanted.flat[rows], sweeper.nodes.deltas.flat[rows]

    slopes = np.zeros(topology.units)
    for unit, name in enumerate(topology.functions, topology.first_node):
        needs_none = unit in topology.outputs and (loss != "squared" or name == "binary")
        slopes[unit] = 1 if needs_none else slope(FUNCTIONS.index(name), workings.activity[unit])
    shares = passes_error(topology, False, False) * network.weights * deltas[topology.receivers]
    errors = np.bincount(topology.senders, shares, topology.units).astype(float)
    errors += np.nan_to_num(targets - workings.activity)
    after = look_inside(changed, patterns, position).activity[topology.outputs]
    return BackpropStep(workings, targets, errors, slopes, deltas, rate, loss, changed, after)


def _presenting(network: Network, patterns: Patterns, position: int, settings: Settings) -> Sweeper:
    """A sweeper that has just taken the sweep of this pattern, and learned from no other."""
    instance("network", network, Network)
    network.check_fit(patterns)
    position = whole_number("position", position, 0, len(patterns) - 1)
    topology, weights, memory = network.topology, network.weights[np.newaxis], {}
    if topology.recurrent and position:
        testing = settings.for_testing()
        earlier = Sweeper(topology, weights, patterns, testing, log_every=position, entries=1)
        for _slice in earlier.slices(position):
            pass
        weights, memory = earlier.layout.unpack(earlier.links.weights)[:1], earlier.memory(0)
    sweeper = Sweeper(topology, weights, patterns[position], settings, log_every=1, entries=1)
    sweeper.recall(0, memory)
    sweeper.advance(1)
    return sweeper
