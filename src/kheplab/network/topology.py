"""The wiring of a network: its nodes and links, without weights."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, float_array, indices, one_of, whole_number
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.network.activation import FUNCTIONS

BIAS = 0
MOST_UNITS = 100_000
MOST_LINKS = 10_000_000


class Topology(Frozen):
    """Any graph of units. Unit 0 is the bias, always 1; then come the inputs, then the nodes.

    Nodes are computed in order, each with one of `functions`. Link k runs from unit `senders[k]`
    to unit `receivers[k]`. A `delayed` link reads its sender's activity of the previous step, as a
    link from the same or a later node always does. Learning leaves a `fixed` link alone, keeps a
    weight between `low` and `high`, and gives the links of a group (1, 2, ...) their mean weight.
    The activity of `delayed_nodes` is seen one step late. A `plastic` link learns by Hebb's rule
    whenever the network runs. With `parallel`, two units may have several links between them.

    `like_tlearn` brings in tlearn's quirks: net input is clipped to ±10, an output takes no error
    from the nodes that it feeds, and only links marked `delayed` are unfolded in time.
    """

    def __init__(
        self,
        inputs: int,
        functions: Sequence[str],
        outputs: ArrayLike,
        senders: ArrayLike,
        receivers: ArrayLike,
        *,
        delayed: ArrayLike = False,
        fixed: ArrayLike = False,
        groups: ArrayLike = 0,
        low: ArrayLike = -np.inf,
        high: ArrayLike = np.inf,
        plastic: ArrayLike = False,
        parallel: bool = False,
        delayed_nodes: ArrayLike = (),
        like_tlearn: bool = False,
    ) -> None:
        self.inputs = whole_number("inputs", inputs, 0, MOST_UNITS)
        self.nodes = whole_number(_("the number of nodes"), len(functions), 1, MOST_UNITS)
        self.functions = tuple(one_of("function", name, FUNCTIONS) for name in functions)
        self.first_node = 1 + self.inputs
        self.units = self.first_node + self.nodes
        last = self.units - 1
        self.outputs = indices("outputs", outputs, self.first_node, last)
        self.senders = indices("senders", senders, BIAS, last)
        self.links = whole_number(_("the number of links"), len(self.senders), 0, MOST_LINKS)
        self.receivers = indices("receivers", receivers, self.first_node, last)
        float_array("receivers", self.receivers, (self.links,), np.float32)
        self.delayed_nodes = np.unique(
            indices("delayed_nodes", delayed_nodes, self.first_node, last)
        )
        self.like_tlearn = bool(like_tlearn)
        marked = self._for_each_link("delayed", delayed, bool) & (self.senders != BIAS)
        backward = self.senders >= self.receivers
        self.delayed = marked | backward | np.isin(self.senders, self.delayed_nodes)
        self.unfolded = marked if like_tlearn else self.delayed
        self.fixed = self._for_each_link("fixed", fixed, bool)
        self.plastic = self._for_each_link("plastic", plastic, bool)
        self.adapts = bool(self.plastic.any())
        self.groups = self._for_each_link("groups", groups, np.int64)
        self.low = self._for_each_link("low", low, np.float32, infinite=True)
        self.high = self._for_each_link("high", high, np.float32, infinite=True)

        self.limited = np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))
        self.grouped = np.flatnonzero(self.groups)

        if not ((self.low <= self.high) & (self.low < np.inf) & (self.high > -np.inf)).all():
            raise InputError(_("A link's low limit must be a number no greater than its high one."))
        if not len(self.outputs) or len(np.unique(self.outputs)) < len(self.outputs):
            raise InputError(_("outputs must name at least one node, and each only once."))
        self.repeats = _repeats((self.receivers * self.units + self.senders) * 2 + self.delayed)
        if self.repeats.any() and not parallel:
            link = self.repeats.argmax()
            ends = {"a": self.senders[link], "b": self.receivers[link]}
            raise InputError(_("The link from unit {a} to unit {b} is given twice.", **ends))

    @staticmethod
    def layered(sizes: Sequence[int], hidden: str, output: str) -> Topology:
        """Layers that each feed the whole of the next. A node's links are its bias, then these."""
        if len(sizes) < 2:
            raise InputError(_("A layered network needs at least two sizes: inputs and outputs."))
        sizes = [whole_number(_("a layer's size"), size, 1, MOST_UNITS) for size in sizes]
        links = sum((1 + below) * size for below, size in pairwise(sizes))
        whole_number(_("the number of links"), links, 0, MOST_LINKS)
        return _layered(tuple(sizes), hidden, output)

    @property
    def recurrent(self) -> bool:
        """Whether the outputs depend on earlier steps."""
        return bool(self.delayed.any() or len(self.delayed_nodes) or self.adapts)

    @property
    def hidden(self) -> NDArray[np.int64]:
        """The nodes that are neither outputs nor context."""
        others = np.union1d(self.outputs, self.context)
        return np.setdiff1d(np.arange(self.first_node, self.units), others)

    @property
    def context(self) -> NDArray[np.int64]:
        """The nodes that only hold a copy of other nodes for the next step."""
        copies = self.receivers[self.fixed & (self.senders >= self.first_node)]
        learning = self.receivers[~self.fixed & (self.senders != BIAS)]
        others = np.r_[self.outputs, learning, self.senders[~self.delayed]]
        return np.setdiff1d(copies, others)

    def constrained(self, weights: NDArray[Any]) -> NDArray[Any]:
        """`weights` with each group at its mean, and then every link within its limits.

        A group whose members differ only because of their limits stays, so twice is as once.
        """
        within = np.clip(weights, self.low, self.high) if len(self.limited) else weights
        if not len(self.grouped):
            return within
        group_of = np.unique(self.groups, return_inverse=True)[1]
        means = np.bincount(group_of, weights) / np.bincount(group_of)
        least, most = np.full(len(means), -np.inf), np.full(len(means), np.inf)  # a shared value
        np.maximum.at(least, group_of, np.where(weights > self.low, weights, -np.inf))
        np.minimum.at(most, group_of, np.where(weights < self.high, weights, np.inf))
        unsettled = (least > most) | (np.bincount(group_of, within != weights) > 0)
        moved = (self.groups != 0) & unsettled[group_of]
        return np.where(moved, np.clip(means[group_of], self.low, self.high), within)

    def name(self, unit: int) -> str:
        """A unit as tlearn writes it: 0 for the bias, i1 for the first input, 1 for a node."""
        if unit < self.first_node:
            return f"i{unit}" if unit else "0"
        return str(unit - self.inputs)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Topology)
            and (self.inputs, self.functions) == (other.inputs, other.functions)
            and self.like_tlearn == other.like_tlearn
            and all(map(np.array_equal, self._arrays(), other._arrays(), strict=True))
        )

    def __hash__(self) -> int:
        return hash((self.inputs, self.nodes, self.links))

    def __repr__(self) -> str:
        return (
            f"<Topology: {self.inputs} inputs, {self.nodes} nodes, "
            f"{len(self.outputs)} of them outputs, {self.links} links>"
        )

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        links = self.senders, self.receivers, self.unfolded, self.fixed, self.groups
        return self.outputs, self.delayed_nodes, *links, self.plastic, self.low, self.high

    def _for_each_link(
        self, name: str, values: ArrayLike, dtype: type, infinite: bool = False
    ) -> NDArray[Any]:
        """A single value stands for every link, and takes no memory."""
        shape = () if np.isscalar(values) else (self.links,)
        checked = (float_array if infinite else finite_array)(name, values, shape, np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.broadcast_to(checked.astype(dtype), self.links)


def _repeats(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each key, how often it has come before."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    if (ordered[1:] != ordered[:-1]).all():
        return np.broadcast_to(np.int64(0), len(keys))
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return counts


@lru_cache(maxsize=8)  # so that a thousand seeds of one shape share their wiring and its plan
def _layered(sizes: tuple[int, ...], hidden: str, output: str) -> Topology:
    layers = np.split(np.arange(1, 1 + sum(sizes)), np.cumsum(sizes[:-1]))
    senders, receivers = [], []
    for below, layer in pairwise(layers):
        senders.append(np.tile([BIAS, *below], len(layer)))
        receivers.append(np.repeat(layer, 1 + len(below)))
    functions = [hidden] * sum(sizes[1:-1]) + [output] * sizes[-1]
    return Topology(
        sizes[0], functions, layers[-1], np.concatenate(senders), np.concatenate(receivers)
    )
