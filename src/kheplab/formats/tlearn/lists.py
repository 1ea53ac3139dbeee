"""tlearn's lists of numbers, such as `0,i1-i3,5`: sets, in which order and repeats do not count."""

import re
from collections.abc import Iterable
from itertools import groupby

from kheplab.checks import instance, shown
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.network import Network

ITEM = re.compile(r"(i?)(\d{1,18})(?:\s*-\s*(i?)(\d{1,18}))?", re.ASCII)
LIST = rf"{ITEM.pattern}(?:\s*,\s*{ITEM.pattern})*+"


def units(network: Network, text: str) -> list[int]:
    """A network's unit numbers for a list as tlearn writes it, such as "1-3" or "0,i1"."""
    instance("network", network, Network)
    return read_units(str(text), network.topology.inputs, network.topology.nodes)


def read_units(text: str, inputs: int, nodes: int) -> list[int]:
    """The units in a list of the bias (0), inputs (i1, ...) and nodes (1, ...), ascending."""
    of_inputs, of_nodes = _ranges(text)
    listed_inputs = _numbers(of_inputs, 1, inputs, _("input"), "i")
    listed_nodes = _numbers(of_nodes, 0, nodes, _("node"))
    return sorted(listed_inputs + [node and inputs + node for node in listed_nodes])


def read_nodes(text: str, inputs: int, nodes: int) -> list[int]:
    """As `read_units`, where neither the bias nor an input makes sense."""
    listed = read_units(text, inputs, nodes)
    if listed[0] <= inputs:
        raise InputError(
            _("only nodes can stand here, but {list} has the bias or an input.", list=shown(text))
        )
    return listed


def read_numbers(text: str, least: int, most: int, noun: str) -> list[int]:
    of_inputs, plain = _ranges(text)
    if of_inputs:
        raise InputError(_("write {list} without the letter i here.", list=shown(text)))
    return _numbers(plain, least, most, noun)


def write_units(units: Iterable[int], inputs: int) -> str:
    ordered = sorted(set(units))
    return ",".join(
        ["0"] * (0 in ordered)
        + _runs([unit for unit in ordered if 0 < unit <= inputs], "i")
        + _runs([unit - inputs for unit in ordered if unit > inputs], "")
    )


def _runs(numbers: list[int], prefix: str) -> list[str]:
    runs = [[*run] for _key, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return [f"{prefix}{run[0][1]}" + f"-{prefix}{run[-1][1]}" * (len(run) > 1) for run in runs]


def _ranges(text: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The first and last number of each item: of those with an i, and of those without."""
    ranges: dict[str, list[tuple[int, int]]] = {"i": [], "": []}
    for item in text.lower().split(","):
        if not (parts := ITEM.fullmatch(item.strip())):
            raise InputError(_("{value} is not a list such as 3 or 1,4-6.", value=shown(text)))
        prefix, first, last_prefix, last = parts.groups()
        if last and prefix != last_prefix:
            raise InputError(
                _("a range of inputs needs an i at both ends: i{a}-i{b}.", a=first, b=last)
            )
        if last and int(last) < int(first):
            raise InputError(_("the range {item} is backwards.", item=item.strip()))
        ranges[prefix].append((int(first), int(last or first)))
    return ranges["i"], ranges[""]


def _numbers(
    ranges: list[tuple[int, int]], least: int, most: int, noun: str, prefix: str = ""
) -> list[int]:
    numbers: list[int] = []
    for first, last in sorted(ranges):
        if first < least or last > most:
            wrong = f"{prefix}{first if first < least else last}"
            raise InputError(
                _(
                    "there is no {noun} {wrong}: they are counted from 1, and there are {most}.",
                    noun=noun,
                    wrong=wrong,
                    most=most,
                )
            )
        numbers += range(max(first, numbers[-1] + 1) if numbers else first, last + 1)
    return numbers
