"""The wiring of a network: its nodes and links, without weights."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, one_of, whole_number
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
    link from the same or a later node always does. Learning leaves a `fixed` link alone.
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
    ) -> None:
        self.inputs = whole_number("inputs", inputs, 0, MOST_UNITS)
        self.nodes = whole_number(_("the number of nodes"), len(functions), 1, MOST_UNITS)
        self.functions = tuple(one_of("function", name, FUNCTIONS) for name in functions)
        self.first_node = 1 + self.inputs
        self.units = self.first_node + self.nodes
        self.outputs = self._units("outputs", outputs, "outputs", self.first_node)
        self.senders = self._units("senders", senders, "links", BIAS)
        self.links = whole_number(_("the number of links"), len(self.senders), 0, MOST_LINKS)
        self.receivers = self._units("receivers", receivers, self.links, self.first_node)
        backward = self.senders >= self.receivers
        self.delayed = (self._flags("delayed", delayed) | backward) & (self.senders != BIAS)
        self.fixed = self._flags("fixed", fixed)

        if not len(self.outputs) or len(np.unique(self.outputs)) < len(self.outputs):
            raise InputError(_("outputs must name at least one node, and each only once."))
        pairs = np.sort((self.receivers * self.units + self.senders) * 2 + self.delayed)
        for pair in pairs[1:][pairs[1:] == pairs[:-1]][:1]:
            receiver, sender = divmod(pair // 2, self.units)
            raise InputError(
                _("The link from unit {a} to unit {b} is given twice.", a=sender, b=receiver)
            )

    @staticmethod
    def layered(sizes: Sequence[int], hidden: str, output: str) -> "Topology":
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
        return bool(self.delayed.any())

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Topology)
            and (self.inputs, self.functions) == (other.inputs, other.functions)
            and all(map(np.array_equal, self._arrays(), other._arrays()))
        )

    def __hash__(self) -> int:
        return hash((self.inputs, self.nodes, self.links))

    def __repr__(self) -> str:
        return (
            f"<Topology: {self.inputs} inputs, {self.nodes} nodes, "
            f"{len(self.outputs)} of them outputs, {self.links} links>"
        )

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.outputs, self.senders, self.receivers, self.delayed, self.fixed

    def _units(self, name: str, units: ArrayLike, count: int | str, low: int) -> NDArray[np.int64]:
        numbers = finite_array(name, units, (count,), np.float64)
        for wrong in numbers[(numbers < low) | (numbers >= self.units) | (numbers % 1 != 0)][:1]:
            whole_number(_("each of {name}", name=name), wrong, low, self.units - 1)
        return numbers.astype(np.int64)

    def _flags(self, name: str, flags: ArrayLike) -> NDArray[np.bool_]:
        if np.isscalar(flags):
            return np.full(self.links, bool(flags))
        return finite_array(name, flags, (self.links,), np.float32).astype(bool)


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
