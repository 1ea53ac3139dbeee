"""A readable way to build any graph, a group of nodes and a bundle of links at a time."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import finite_array, indices, number, one_of, whole_number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.activation import FUNCTIONS
from kheplab.network.network import Network
from kheplab.network.topology import BIAS, MOST_LINKS, MOST_UNITS, Topology

KEY_BASE = 4 * MOST_UNITS  # a link's key is receiver * KEY_BASE + sender
MOST_MENTIONS = 3 * MOST_LINKS  # a link may be named again, to give it more attributes


class _Statement(NamedTuple):
    keys: NDArray[np.int64]  # of the links that it names
    groups: NDArray[np.int64] | None  # or else the groups whose links it is about
    attributes: dict[str, Any]  # the arguments of `Topology` that it sets


class Wiring:
    """Groups of units are lists of their numbers, so `+` joins them and a slice takes a part.

    wiring = Wiring(inputs=2)
    hidden, output = wiring.add(2), wiring.add(1, output=True)
    wiring.link(wiring.bias + wiring.inputs, hidden)
    wiring.link(wiring.bias + hidden, output)
    network = wiring.network(seed=1)
    """

    def __init__(self, inputs: int, *, like_tlearn: bool = False) -> None:
        self.bias = [BIAS]
        self.inputs = list(range(1, 1 + whole_number("inputs", inputs, 0, MOST_UNITS)))
        self.functions: list[str] = []  # of each node
        self.outputs: list[int] = []
        self.delayed_nodes: list[int] = []
        self._like_tlearn = like_tlearn
        self._statements: list[_Statement] = []
        self._mentions = 0

    def add(
        self, nodes: int, function: str = "logistic", *, output: bool = False, delayed: bool = False
    ) -> list[int]:
        """Add nodes, which are computed after all those before. Returns their unit numbers."""
        nodes = whole_number("nodes", nodes, 1, MOST_UNITS - len(self.functions))
        first = 1 + len(self.inputs) + len(self.functions)
        self.functions += [one_of("function", function, FUNCTIONS)] * nodes
        units = list(range(first, first + nodes))
        self.outputs += units if output else []
        self.delayed_nodes += units if delayed else []
        return units

    def link(
        self,
        senders: int | Iterable[int],
        receivers: int | Iterable[int],
        *,
        one_to_one: bool = False,
        weight: float | None = None,
        limits: tuple[float, float] | None = None,
        fixed: bool = False,
        group: int | None = None,
        delayed: bool = False,
        plastic: bool = False,
    ) -> None:
        """Link each sender to every receiver, or `one_to_one`. A `weight` is a constant.

        Naming a link again adds attributes to it.
        """
        last = len(self.inputs) + len(self.functions)
        sources = indices("senders", senders, BIAS, last)
        ends = indices("receivers", receivers, 1 + len(self.inputs), last)
        if one_to_one and len(sources) != len(ends):
            raise InputError(
                _(
                    "one-to-one needs as many senders as receivers, not {a} and {b}.",
                    a=len(sources),
                    b=len(ends),
                )
            )
        count = len(ends) * (1 if one_to_one else len(sources))
        whole_number(_("the number of links"), count, 0, MOST_LINKS)
        self._mentions += count
        whole_number(_("the number of links named"), self._mentions, 0, MOST_MENTIONS)
        if weight is not None:
            limits, fixed = (number("weight", weight),) * 2, True
        attributes = _attributes(limits, fixed)
        attributes |= {
            name: True for name, on in {"delayed": delayed, "plastic": plastic}.items() if on
        }
        if group is not None:
            attributes["groups"] = whole_number("group", group, 1, MOST_LINKS)
        keys = KEY_BASE * (ends if one_to_one else ends[:, np.newaxis]) + sources
        self._statements.append(_Statement(keys.ravel(), None, attributes))

    def restrict(
        self,
        groups: int | Iterable[int],
        *,
        limits: tuple[float, float] | None = None,
        fixed: bool = False,
    ) -> None:
        """Limit or fix the links that are in these groups so far."""
        numbers = indices("groups", groups, 1, MOST_LINKS)
        self._statements.append(_Statement(numbers[:0], numbers, _attributes(limits, fixed)))

    def topology(self) -> Topology:
        """Its links are in order of receiver, and then of sender."""
        keys = np.concatenate([np.empty(0, np.int64), *(said.keys for said in self._statements)])
        keys.sort()  # np.unique hashes, which takes many times the time and the memory
        keys = keys[np.diff(keys, prepend=-1) != 0]
        whole_number(_("the number of links"), len(keys), 0, MOST_LINKS)
        blank = dict.fromkeys(("delayed", "fixed", "plastic"), False) | {
            "groups": 0,
            "low": -np.inf,
            "high": np.inf,
        }
        links: dict[str, Any] = {name: np.full(len(keys), value) for name, value in blank.items()}
        for said in self._statements:
            if said.groups is not None:
                chosen = np.flatnonzero(np.isin(links["groups"], said.groups))
            elif said.attributes:
                chosen = np.searchsorted(keys, said.keys)
            for name, value in said.attributes.items():
                links[name][chosen] = value
        receivers, senders = np.divmod(keys, KEY_BASE)
        return Topology(
            len(self.inputs), self.functions, self.outputs, senders, receivers, **links,
            delayed_nodes=self.delayed_nodes, like_tlearn=self._like_tlearn,
        )  # fmt: skip

    def network(
        self, seed: int | None = None, weight_range: tuple[float, float] = (-1, 1)
    ) -> Network:
        """The topology, with random weights that keep to its groups and limits."""
        return Network.random(self.topology(), seed, weight_range)


def _attributes(limits: tuple[float, float] | None, fixed: bool) -> dict[str, Any]:
    attributes: dict[str, Any] = {"fixed": True} if fixed else {}
    if limits is not None:
        low, high = finite_array("limits", limits, (2,), np.float32).tolist()
        if low > high:
            raise InputError(
                _("The range {a:g} & {b:g} is backwards; put the lower limit first.", a=low, b=high)
            )
        attributes |= {"low": low, "high": high}
    return attributes
