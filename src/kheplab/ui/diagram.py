"""A network at work: its units, lit by their activity, and one node's sum in numbers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from kheplab.i18n import _
from kheplab.network.topology import BIAS, Topology
from kheplab.network.workings import Workings
from kheplab.plots import colours
from kheplab.plots.architecture import layers_of
from kheplab.ui.markup import Tree, div, figure, hint, row, svg, table, tag, text

MOST_IN_A_COLUMN, MOST_COLUMNS, MOST_LINKS = 32, 8, 700  # for links to be drawn
MOST_TILES, MOST_TERMS = 800, 200
LARGEST_RADIUS, SMALLEST_WITH_NUMBER, SMALLEST_WITH_NAME = 18, 11, 6  # pixels
NAME_ROOM, LETTER = 16, 6.8  # letters in a name, and pixels in a letter


def diagram(
    workings: Workings, names: Sequence[str], chosen: int | None, width: int, height: int
) -> Tree:
    """Inputs are on the left. A click on a node acts as ("choose", unit)."""
    topology = workings.network.topology
    columns = _columns(topology)
    tallest = max(map(len, columns))
    if tallest > MOST_IN_A_COLUMN or len(columns) > MOST_COLUMNS or topology.links > MOST_LINKS:
        return _tiles(workings, names, chosen, columns)
    radii = [min(LARGEST_RADIUS, 0.47 * (height - 6) / len(column)) for column in columns]
    left, right = (
        radii[end] + 10 + LETTER * min(NAME_ROOM, max(len(names[unit]) for unit in columns[end]))
        for end in (0, -1)
    )
    last_side = "below" if height / len(columns[-1]) > 2 * radii[-1] + 30 else "right"
    right = max(right / 2, radii[-1] + 4) if last_side == "below" else right
    places = np.zeros((topology.units, 2))
    for x, column in zip(np.linspace(left, width - right, len(columns)), columns, strict=True):
        spacing = min((height - 6) / len(column), 90)
        places[column, 0] = x
        places[column, 1] = height / 2 + spacing * (np.arange(len(column)) - (len(column) - 1) / 2)
    biases = np.bincount(
        topology.receivers, workings.network.weights * (topology.senders == BIAS), topology.units
    )
    units = (
        _unit(workings, unit, names[unit], places[unit], radii[number], biases[unit], chosen, side)
        for number, column in enumerate(columns)
        for side in ["left" if number == 0 else last_side if column is columns[-1] else ""]
        for unit in column
    )
    gap = (width - left - right) / max(len(columns) - 1, 1)
    links = tag("g", _links(workings, places, max(radii), gap, chosen), fill="none")
    return svg(width, height, _("The network"), links, tag("g", units), cls="diagram")


def diagram_key(bias: bool = True) -> Tree:
    return div(
        "key",
        tag("span", tag("i", cls="line positive"), _("positive")),
        tag("span", tag("i", cls="line negative"), _("negative")),
        tag("span", tag("i", cls="diamond"), _("bias")) if bias else None,
    )


def worked_sum(workings: Workings, names: Sequence[str], unit: int | None) -> Tree:
    if unit is None:
        return hint(_("Click a neuron to see its sum worked out."))
    total = workings.sum_of(unit)
    rows = (
        row(
            names[term.sender] + " (t−1)" * term.delayed,
            figure(term.activity),
            "× " + figure(term.weight),
            "= " + figure(term.activity * term.weight),
        )
        for term in total.terms[:MOST_TERMS]
    )
    left_out = len(total.terms) - MOST_TERMS
    net, activity = figure(total.net), figure(total.activity)
    return div(
        "sum",
        div(
            "scroll",
            table([_("from"), _("activity"), _("weight"), ""], rows, "numbers"),
            div("note", _("and {n:,} more", n=left_out)) if left_out > 0 else None,
        ),
        div("total", _("sum"), tag("b", net)),
        div("total", f"{function_name(total.function)}({net})", tag("b", activity)),
    )


def function_name(function: str) -> str:
    return {
        "logistic": _("logistic"),
        "bipolar": _("bipolar"),
        "linear": _("linear"),
        "binary": _("binary"),
        "clipped": _("clipped"),
    }[function]


def shade(value: float) -> str:
    """White at 0, deep blue at 1 and deep orange at -1."""
    full = (23, 96, 156) if value >= 0 else (190, 82, 0)
    strength = min(abs(value), 1) if np.isfinite(value) else 0
    return "#" + "".join(f"{round(255 + strength * (part - 255)):02x}" for part in full)


def sign_colour(value: float) -> str:
    return colours.POSITIVE if value >= 0 else colours.NEGATIVE


@lru_cache(maxsize=8)
def _columns(topology: Topology) -> list[list[int]]:
    layers = layers_of(topology)
    return [(1 + np.flatnonzero(layers[1:] == layer)).tolist() for layer in np.unique(layers[1:])]


def _links(
    workings: Workings, places: NDArray[np.float64], radius: float, gap: float, chosen: int | None
) -> Iterator[Tree]:
    topology, weights = workings.network.topology, workings.network.weights
    links = np.flatnonzero(topology.senders != BIAS)
    sizes = np.abs(weights[links]) / (np.abs(weights[links]).max(initial=0) or 1)
    sizes **= 0.7  # one large weight must not hide the rest
    ends = zip(topology.senders[links].tolist(), topology.receivers[links].tolist(), strict=True)
    for link, size, (sender, receiver) in zip(links.tolist(), sizes.tolist(), ends, strict=True):
        (x1, y1), (x2, y2) = places[sender].round().tolist(), places[receiver].round().tolist()
        if sender == receiver:
            way = f"c{-2 * radius:.0f} {-2.5 * radius:.0f} {2 * radius:.0f} {-2.5 * radius:.0f} 0 0"
        elif 0 < x2 - x1 < 1.5 * gap and not (topology.delayed[link] and y1 == y2):
            way = f"L{x2:g} {y2:g}"
        else:  # round whatever stands between
            bend = (50, 0) if x1 == x2 else (0, -40)
            way = f"Q{(x1 + x2) / 2 + bend[0]:g} {(y1 + y2) / 2 + bend[1]:g} {x2:g} {y2:g}"
        yield tag(
            "path",
            d=f"M{x1:g} {y1:g}{way}",
            stroke=sign_colour(weights[link]),
            stroke_width=0.5 + 3.5 * size,
            stroke_dasharray="6 4" if topology.delayed[link] else None,
            opacity=0.25 + 0.6 * size if chosen is None else 1 if chosen == receiver else 0.12,
        )


def _unit(
    workings: Workings,
    unit: int,
    name: str,
    place: NDArray[np.float64],
    radius: float,
    bias: float,
    chosen: int | None,
    side: str,  # where its name goes
) -> Tree:
    (x, y), activity = place.tolist(), float(workings.activity[unit])
    parts = [tag("circle", cx=x, cy=y, r=radius, fill=shade(activity))]
    if radius >= SMALLEST_WITH_NUMBER:
        number = figure(activity, 2 if abs(activity) < 1.005 else 1 if abs(activity) < 10 else 0)
        number = number.replace("0.", ".", abs(activity) < 0.995)
        parts.append(text(x, y, number, "value" + " light" * (abs(activity) > 0.6)))
    short = name if len(name) <= NAME_ROOM else name[: NAME_ROOM - 1] + "…"
    parts.append(tag("title", name))
    if side == "left" and radius >= SMALLEST_WITH_NAME - 1:
        parts.append(text(x - radius - 5, y, short, "name", "end"))
    elif side == "below":
        parts.append(text(x, y + radius + 11, short, "name"))
    elif side != "left" and radius >= SMALLEST_WITH_NAME:
        parts.append(text(x + radius + 5, y - (not side) * radius * 0.7, short, "name", "start"))
    if bias:
        half = 2.5 + 1.5 * min(abs(bias), 6) ** 0.5
        outline = f"M{x - radius * 0.8:.1f} {y + radius * 0.8 - half:.1f}"
        outline += f"l{half:.1f} {half:.1f}-{half:.1f} {half:.1f}-{half:.1f}-{half:.1f}z"
        parts.append(tag("path", d=outline, fill=sign_colour(bias), stroke=colours.PAPER))
    return tag("g", *parts, **_clickable(workings, unit, name, chosen))


def _clickable(workings: Workings, unit: int, name: str, chosen: int | None) -> dict[str, object]:
    if unit < workings.network.topology.first_node:
        return {"cls": "unit"}
    return {
        "cls": "unit node" + " chosen" * (unit == chosen),
        "act": ("choose", unit),
        "role": "button",
        "tabindex": 0,
        "aria_label": _("neuron {name}", name=name),
    }


def _tiles(
    workings: Workings, names: Sequence[str], chosen: int | None, columns: list[list[int]]
) -> Tree:
    """For a network whose links would be a blur: a band of squares for each layer."""

    def tile(unit: int) -> Tree:
        activity = float(workings.activity[unit])
        return tag(
            "span",
            style=f"background: {shade(activity)}",
            title=f"{names[unit]}: {figure(activity)}",
            **_clickable(workings, unit, names[unit], chosen),
        )

    def band(column: list[int]) -> Tree:
        shown = column[:MOST_TILES]
        title = " … ".join(dict.fromkeys((names[shown[0]], names[shown[-1]])))
        return div("band", div("note", title), div("tiles", map(tile, shown)))

    return div("scroll bands", map(band, islice(columns, MOST_COLUMNS * 4)))
