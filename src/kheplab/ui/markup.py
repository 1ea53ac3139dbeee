"""HTML and SVG as nested lists, for a `Picture` to show. Text in them stays text."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kheplab.i18n import _

type Tree = list[Any]  # [tag, attributes, *children]
type Action = tuple[Any, ...]  # the name of one of a picture's handlers, and its arguments


def tag(name: str, /, *children: Any, **attributes: Any) -> Tree:
    """`tag("td", 3, cls="wide")`. Children may come in a generator, and None is left out.

    An element with `act=("remove", 3)` calls its picture's `remove(3)`; a field adds its text.
    """
    given = {
        "class" if key == "cls" else key.replace("_", "-"): _plain(value)
        for key, value in attributes.items()
        if value is not None
    }
    return [name, given, *_flat(children)]


def div(cls: str, *children: Any, **attributes: Any) -> Tree:
    return tag("div", *children, cls=cls, **attributes)


def svg(width: float, height: float, label: str, *children: Any, **attributes: Any) -> Tree:
    box = f"0 0 {width:g} {height:g}"
    return tag("svg", *children, viewBox=box, role="group", aria_label=label, **attributes)


def text(x: float, y: float, words: object, cls: str = "", anchor: str = "middle") -> Tree:
    return tag("text", words, x=x, y=y, cls=cls, text_anchor=anchor)


def icon(name: str) -> Tree:
    return tag("i", name, cls="material-icons", aria_hidden="true")


def icon_button(name: str, label: str, act: Action, enabled: bool = True) -> Tree:
    attributes = {"title": label, "aria_label": label, "disabled": not enabled}
    return tag("button", icon(name), cls="small-button", act=act, **attributes)


def field(value: str, label: str, act: Action, cls: str = "") -> Tree:
    return tag("input", value=value, aria_label=label, act=act, cls=cls, spellcheck="false")


def table(headings: Iterable[Any], rows: Iterable[Tree], cls: str = "") -> Tree:
    head = tag("thead", tag("tr", (tag("th", heading) for heading in headings)))
    return tag("table", head, tag("tbody", iter(rows)), cls=cls)


def row(*cells: Any, **attributes: Any) -> Tree:
    return tag("tr", (tag("td", cell) for cell in _flat(cells)), **attributes)


def hint(words: str) -> Tree:
    """What stands in the place of a picture that has nothing to show yet."""
    return div("hint", words)


def path(points: ArrayLike, closed: bool = False) -> str:
    """The `d` of an SVG path through rows of x and y."""
    numbers = np.round(np.asarray(points, float), 1).ravel().tolist()
    return "M" + " ".join(map("{:g}".format, numbers)) + "z" * closed if numbers else ""


def figure(value: float, decimals: int = 3) -> str:
    """A number for reading, with a true minus sign and never "-0.000"."""
    form = f"z.{decimals}f" if abs(value) < 1e6 else ".2e"
    return format(value, form).replace("-", "−")


def small_figure(value: float) -> str:
    """A number that may be tiny, and must not be shown as 0 if it is not."""
    return figure(value, 4) if abs(value) >= 5e-4 or not value else f"{value:.1e}".replace("-", "−")


def few(rows: int, columns: int) -> str:
    """The class of a table so small that it can be set in large type."""
    return " few" * (rows <= 10 and columns <= 7)


class Pager:
    """Which part of a long list is shown."""

    def __init__(self, size: int) -> None:
        self.size, self._first = size, 0

    def go_to(self, position: int) -> None:
        self._first = max(0, position) // self.size * self.size

    def shown(self, count: int) -> range:
        self.go_to(min(self._first, count - 1))
        return range(self._first, min(self._first + self.size, count))

    def controls(self, count: int, action: str, noun: str) -> Tree | None:
        """`action` must name `go_to` among the picture's handlers."""
        if count <= self.size:
            return None
        part = self.shown(count)
        place = _("{a:,}-{b:,} of {n:,}", a=part.start + 1, b=part.stop, n=count)
        return div(
            "pager",
            icon_button("first_page", _("First"), (action, 0), part.start > 0),
            icon_button("chevron_left", _("Previous"), (action, part.start - 1), part.start > 0),
            f"{noun} {place}",
            icon_button("chevron_right", _("Next"), (action, part.stop), part.stop < count),
            icon_button("last_page", _("Last"), (action, count - 1), part.stop < count),
        )


def _flat(children: Iterable[Any]) -> Iterator[Any]:
    for child in children:
        if isinstance(child, Iterator):
            yield from _flat(child)
        elif child is not None:
            yield _plain(child)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return round(value, 2) if isinstance(value, float) else value
