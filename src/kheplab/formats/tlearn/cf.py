"""Reads a `.cf` file: the nodes of a network, its links, and the special cases."""

import re
import warnings
from typing import Any, NamedTuple

from kheplab.checks import number, random_seed, shown, suggestion, whole_number
from kheplab.errors import InputError, Notice
from kheplab.formats.files import DECIMAL, PathLike, decimal, file_error, read_text
from kheplab.formats.limits import DESCRIPTION
from kheplab.formats.tlearn.lists import LIST, read_nodes, read_numbers, read_units
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.tlearn_random import TlearnRandom
from kheplab.network.topology import BIAS, MOST_LINKS, MOST_UNITS, Topology
from kheplab.network.wiring import Wiring

COUNTS = ("nodes", "inputs", "outputs")
FUNCTION_KEYS = ("linear", "bipolar", "binary")
SPECIAL_KEYS = ("weight_limit", "selected", *FUNCTION_KEYS, "delayed", "layer", "slab")
FLAGS = {"fixed": "fixed", "one-to-one": "one_to_one", "recurrent": "delayed"}
WORD_ENDS = r"(?![\w.,\u2013\u2212-])"  # a word processor turns - into a dash
NUMBER = rf"(?>{DECIMAL.pattern}){WORD_ENDS}"


class Configuration(NamedTuple):
    topology: Topology
    weight_limit: float = 1  # the first weights are drawn within ± this
    selected: tuple[int, ...] = ()  # the units that a probe lists

    def network(
        self, seed: int | None = None, bias_offset: float = 0, unix: bool = True
    ) -> Network:
        """With the first weights that `tlearn -S seed` draws, in its Unix or Windows edition."""
        draws = TlearnRandom(random_seed(seed) % 2**32, unix=unix)
        offset = number("bias_offset", bias_offset, -1e30, 1e30)
        return draws.network(self.topology, self.weight_limit, offset)


def read_cf(path: PathLike) -> Configuration:
    reader = _Reader(read_text(path, DESCRIPTION))
    try:
        configuration = reader.configuration()
    except InputError as problem:
        raise file_error(path, str(problem), reader.line()) from None
    if BIAS not in configuration.topology.senders:
        message = _(
            "{path} links no node to the bias, so the network has none. To give every node one, "
            "add the line: 1-{last} from 0",
            path=path,
            last=configuration.topology.nodes,
        )
        warnings.warn(message.replace(": 1-1 ", ": 1 "), Notice, stacklevel=2)
    return configuration


class _Reader:
    """Line breaks and letter case mean nothing, and # starts a comment."""

    def __init__(self, text: str) -> None:
        self._text = re.sub(r"#.*", "", text.lower())
        title = re.search(r"\bnodes\s*:", self._text)
        self._place = self._blamed = title.start() if title else 0

    def line(self) -> int:
        """Of what was read last."""
        return 1 + self._text.count("\n", 0, self._blamed)

    def configuration(self) -> Configuration:
        self._heading("nodes")
        self._nodes()
        self._heading("connections")
        self._word("groups")
        self._groups = self._count("groups", 0, MOST_LINKS)
        while not self._accept(r"special\b\s*:?"):
            if self._accept(r"group\b"):
                self._group()
            elif receivers := self._accept(LIST + WORD_ENDS):
                self._link(self._node_list(receivers))
            else:
                self._fail(_("a link or SPECIAL:"), "special:", "group", *FLAGS)
        return self._special()

    def _nodes(self) -> None:
        counts: dict[str, int] = {}
        while missing := [name for name in COUNTS if name not in counts]:
            name = self._word(*missing)
            counts[name] = self._count(name, int(name != "inputs"), MOST_UNITS)
        self._sizes = counts["inputs"], counts["nodes"]
        self._wiring = Wiring(counts["inputs"], like_tlearn=True)
        self._wiring.add(counts["nodes"])
        for words in ("output",), ("nodes", "node"), ("are", "is"):
            self._word(*words)
        self._wiring.outputs = self._node_list(self._list())
        if len(self._wiring.outputs) != counts["outputs"]:
            raise InputError(
                _(
                    "this lists {found} output nodes, but the file says outputs = {wanted}.",
                    found=len(self._wiring.outputs),
                    wanted=counts["outputs"],
                )
            )

    def _link(self, receivers: list[int]) -> None:
        self._word("from")
        senders = read_units(self._list(), *self._sizes)
        attributes: dict[str, Any] = {}
        has_sign = self._accept("=")
        if has_sign and self._accept(r"group\b"):
            numbers = self._group_list(self._expect(r"\d+" + WORD_ENDS, _("a group's number")))
            attributes["group"] = numbers[0]
        elif has_sign and (limits := self._range()):
            attributes["limits"] = limits
        while flag := self._accept(f"({'|'.join(FLAGS)}){WORD_ENDS}"):
            attributes[FLAGS[flag]] = True
        if has_sign and not attributes:
            self._fail(_("fixed, recurrent, group N or MIN & MAX"), "group", *FLAGS)
        attributes["fixed"] = "fixed" in attributes or "one_to_one" in attributes
        self._wiring.link(senders, receivers, **attributes)

    def _group(self) -> None:
        groups = self._group_list(self._list())
        self._expect("=", "=")
        limits, fixed = self._range(), bool(self._accept("fixed" + WORD_ENDS))
        if not (limits or fixed):
            self._fail(_("fixed or MIN & MAX"), "fixed")
        self._wiring.restrict(groups, limits=limits, fixed=fixed)

    def _special(self) -> Configuration:
        wiring, weight_limit, selected = self._wiring, 1.0, []
        while self._accept(r"\Z") is None:
            key = self._word(*SPECIAL_KEYS)
            self._expect("=", "=")
            if key == "weight_limit":
                weight_limit = number(
                    key, decimal(key, self._expect(NUMBER, _("a number"))), 0, 1e30
                )
            elif key in ("layer", "slab"):  # hints for the original's drawing
                read_units(self._list(), *self._sizes)
            elif key == "selected":
                selected = self._node_list(self._list())
            elif key == "delayed":
                wiring.delayed_nodes = sorted(
                    {*wiring.delayed_nodes, *self._node_list(self._list())}
                )
            else:
                for unit in self._node_list(self._list()):
                    wiring.functions[unit - 1 - len(wiring.inputs)] = key
        return Configuration(wiring.topology(), weight_limit, tuple(selected))

    def _range(self) -> tuple[float, float] | None:
        if not (low := self._accept(NUMBER)):
            return None
        self._expect("&", _("& and an upper limit (a constant is 1 & 1 fixed)"))
        return decimal("min", low), decimal("max", self._expect(NUMBER, _("a number")))

    def _heading(self, name: str) -> None:
        self._expect(rf"{name}\b(?!\s*=)\s*:?", f"{name.upper()}:", f"{name}:")

    def _count(self, name: str, least: int, most: int) -> int:
        self._expect("=", "=")
        return whole_number(name, decimal(name, self._expect(NUMBER, _("a number"))), least, most)

    def _list(self) -> str:
        return self._expect(LIST + WORD_ENDS, _("a list such as 3 or 1,4-6"))

    def _node_list(self, text: str) -> list[int]:
        return read_nodes(text, *self._sizes)

    def _group_list(self, text: str) -> list[int]:
        return read_numbers(text, 1, self._groups, _("group"))

    def _word(self, *words: str) -> str:
        return self._expect(f"({'|'.join(words)}){WORD_ENDS}", " / ".join(words), *words)

    def _accept(self, pattern: str) -> str | None:
        if not (found := re.compile(rf"\s*+({pattern})").match(self._text, self._place)):
            return None
        self._blamed, self._place = found.start(1), found.end()
        return found[1]

    def _expect(self, pattern: str, wanted: str, *spellings: str) -> str:
        return self._accept(pattern) or self._fail(wanted, *spellings)

    def _fail(self, wanted: str, *spellings: str) -> str:
        if not (found := self._accept(r"[^\s=]+|=")):
            raise InputError(_("the file ends where {wanted} should follow.", wanted=wanted))
        message = _("found {found} where {wanted} should be.", found=shown(found), wanted=wanted)
        raise InputError(f"{message} {suggestion(found, spellings, list_all=False)}".strip())
