"""The architecture diagram. A small network shows every unit; a larger one shows slabs of them."""

import math
from collections import defaultdict
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from numpy.typing import NDArray

from kheplab.i18n import _
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.topology import BIAS, Topology
from kheplab.plots import colours
from kheplab.plots.figures import new_figure, plain, set_title

MOST_IN_A_ROW, MOST_ROWS, MOST_ARROWS = 16, 8, 160  # for every unit to be drawn
MOST_SLABS = 8
ROW_SPACING = 1.7  # inches, as are all lengths here
FILLS = {"input": colours.FLOOR, "hidden": "#d6e7f4", "context": colours.FAINT, "output": "#fde3c8"}


class Box(NamedTuple):
    first: int  # unit
    last: int
    row: int
    role: str


def architecture_figure(network: Network | TrainingResult | Model) -> Figure:
    """Inputs and context are at the bottom, and each node is above those that it waits for."""
    model = Model.of(network)
    topology, names = model.network.topology, model.unit_names()
    boxes = _single_units(topology)
    widest = np.bincount([box.row for box in boxes])
    arrows = int(np.count_nonzero(topology.senders))
    in_slabs = int(widest.max()) > MOST_IN_A_ROW or len(widest) > MOST_ROWS or arrows > MOST_ARROWS
    boxes = _slabs(boxes, topology) if in_slabs else boxes
    longest = max(len(plain(names[box.first])) for box in boxes)
    size = (2.1, 0.75) if in_slabs else (max(0.46, 0.1 * longest + 0.15), 0.46)
    centres = _centres(boxes, size[0] + (0.9 if in_slabs else 0.3))

    reach = np.abs(centres[:, 0]).max() + size[0] / 2 + (1.5 if in_slabs else 0.7)
    half_width, top = max(3.4, reach), centres[:, 1].max() + 0.9
    figure = new_figure(2 * half_width + 0.3, top + 2.1)
    axes = figure.add_subplot(xlim=(-half_width, half_width), ylim=(-0.8, top), aspect="equal")
    axes.axis("off")
    biased = set(topology.receivers[topology.senders == BIAS].tolist())
    patches = []
    for box, centre in zip(boxes, centres, strict=True):
        text = _slab_text(box, topology) if in_slabs else plain(names[box.first])
        has_bias = not biased.isdisjoint(range(box.first, box.last + 1))
        patches.append(_draw_box(axes, centre, size, text, FILLS[box.role], has_bias))
    kinds = _draw_arrows(axes, topology, boxes, centres, patches, in_slabs)
    _draw_key(figure, {box.role for box in boxes}, kinds, bool(biased))
    counts = {"inputs": topology.inputs, "nodes": topology.nodes, "links": topology.links}
    set_title(axes, _("Inputs: {inputs:,}, nodes: {nodes:,}, links: {links:,}", **counts))
    return figure


def layers_of(topology: Topology) -> NDArray[np.int64]:
    """For each unit: 0 for inputs and context, and for a node one more than those it waits for."""
    layers = np.zeros(topology.units, np.int64)
    waits = np.flatnonzero(~topology.delayed)
    waits = waits[np.argsort(topology.receivers[waits], kind="stable")]
    bounds = np.searchsorted(topology.receivers[waits], np.arange(topology.units + 1))
    for node in np.union1d(topology.hidden, topology.outputs):
        senders = topology.senders[waits[bounds[node] : bounds[node + 1]]]
        layers[node] = 1 + layers[senders].max(initial=0)
    last = np.setdiff1d(topology.outputs, topology.senders[waits])  # these share the top layer
    layers[last] = max(layers[last].max(initial=0), layers[topology.hidden].max(initial=0) + 1)
    return np.unique(layers, return_inverse=True)[1]


def _single_units(topology: Topology) -> list[Box]:
    roles, rows = np.full(topology.units, "hidden", object), layers_of(topology)
    roles[: topology.first_node], roles[topology.context] = "input", "context"
    roles[topology.outputs] = "output"
    return [Box(unit, unit, int(rows[unit]), roles[unit]) for unit in range(1, topology.units)]


def _slabs(units: list[Box], topology: Topology) -> list[Box]:
    """Runs of units of a kind; or, if those are too many, longer runs in a column."""
    functions = ("",) * topology.first_node + topology.functions
    for kind in (
        lambda box: (box.role, box.row, functions[box.first]),
        lambda box: box.role,
        lambda box: (
            box.role != "input" and 1 + (box.first - topology.first_node) * 4 // topology.nodes
        ),
    ):
        runs = [[*run] for _kind, run in groupby(units, kind)]
        if len(runs) <= MOST_SLABS:
            break
    rows = np.unique([max(box.row for box in run) for run in runs], return_inverse=True)[1]
    roles = ({box.role for box in run} for run in runs)
    return [
        Box(run[0].first, run[-1].last, int(row), role.pop() if len(role) == 1 else "hidden")
        for run, row, role in zip(runs, rows, roles, strict=True)
    ]


def _centres(boxes: list[Box], spacing: float) -> NDArray[np.float64]:
    rows = defaultdict(list)
    for position, box in enumerate(boxes):
        rows[box.row].append(position)
    widest, centres = max(map(len, rows.values())), np.zeros((len(boxes), 2))
    for row, members in rows.items():
        stretch = min(1.8, widest / len(members))
        centres[members, 0] = (np.arange(len(members)) - (len(members) - 1) / 2) * spacing * stretch
        centres[members, 1] = row * ROW_SPACING
    return centres


def _slab_text(box: Box, topology: Topology) -> str:
    span = " - ".join(dict.fromkeys(map(topology.name, (box.first, box.last))))
    functions = topology.functions[
        box.first - topology.first_node : box.last + 1 - topology.first_node
    ]
    kind = functions[0] if len({*functions}) == 1 else _("mixed")
    kind = _("input") if box.role == "input" else kind
    return f"{span}\n{box.last + 1 - box.first} × {kind}"


def _draw_box(
    axes: Axes,
    centre: NDArray[np.float64],
    size: tuple[float, float],
    text: str,
    fill: str,
    has_bias: bool,
) -> FancyBboxPatch:
    corner, style = centre - np.divide(size, 2), "round,pad=0,rounding_size=0.23"
    patch = FancyBboxPatch(
        tuple(corner), *size, style, facecolor=fill, edgecolor=colours.INK, zorder=3
    )
    axes.add_patch(patch)
    axes.text(centre[0], centre[1], text, ha="center", va="center", fontsize=11, zorder=4)
    if has_bias:
        axes.plot(corner[0], centre[1], "D", color=colours.BODY, markersize=7, zorder=4)
    return patch


def _draw_arrows(
    axes: Axes,
    topology: Topology,
    boxes: list[Box],
    centres: NDArray[np.float64],
    patches: list[FancyBboxPatch],
    counted: bool,
) -> set[tuple[bool, bool]]:
    """One for all the links of a kind between two boxes. Returns the kinds: (delayed, fixed)."""
    links, firsts = np.flatnonzero(topology.senders), [box.first for box in boxes]
    ends = [
        np.searchsorted(firsts, units[links], "right") - 1
        for units in (topology.senders, topology.receivers)
    ]
    shape = len(boxes), len(boxes), 2
    keys = np.ravel_multi_index((*ends, topology.delayed[links]), shape)
    counts, learning = np.bincount(keys), np.bincount(keys, ~topology.fixed[links])
    kinds = set()
    for key in np.flatnonzero(counts):
        source, target, delayed = map(int, np.unravel_index(key, shape))
        kinds.add(kind := (bool(delayed), not learning[key]))
        start, end = centres[source], centres[target]
        if source == target:  # a loop on the upper right corner
            corner = (
                start + np.array([patches[source].get_width(), patches[source].get_height()]) / 2
            )
            start, end, bend = corner - (0.24, 0.03), corner - (0.03, 0.24), -1.9
        else:
            bend = _bend(boxes[target].row - boxes[source].row, any(kind), counted)
        arrow = FancyArrowPatch(
            tuple(start), tuple(end), connectionstyle=f"arc3,rad={bend}", arrowstyle="-|>",
            mutation_scale=16 if counted else 11, linewidth=1.8 if counted else 0.9, **_line(*kind),
            patchA=patches[source], patchB=patches[target], shrinkA=1, shrinkB=1,
            zorder=3.5,  # over any box in its way, so that it does not seem to end there
        )  # fmt: skip
        axes.add_patch(arrow)
        if counted:
            across = np.array([end[1] - start[1], start[0] - end[0]])
            x, y = (start + end + bend * across) / 2 + 0.18 * (source == target)
            paper = {"facecolor": colours.PAPER, "edgecolor": "none", "pad": 1.5}
            axes.text(
                x,
                y,
                _("{count:,}", count=counts[key]),
                ha="center",
                va="center",
                bbox=paper,
                zorder=5,
            )
    return kinds


def _bend(rise: int, may_be_two_way: bool, counted: bool) -> float:
    """Enough to go round what stands between, or to keep clear of an arrow that comes back."""
    if rise == 0:
        return 0.35
    if abs(rise) > 1:
        return math.copysign(0.45, rise)  # a Jordan network's context is on the right
    return 0.2 if may_be_two_way and (counted or rise < 0) else 0


def _line(delayed: bool, fixed: bool) -> dict[str, Any]:
    return {
        "linestyle": "--" if delayed else "-",
        "color": colours.SIGNAL if fixed else colours.MUTED,
    }


def _draw_key(figure: Figure, roles: set[str], kinds: set[tuple[bool, bool]], biased: bool) -> None:
    names = {
        "input": _("input"),
        "hidden": _("hidden"),
        "context": _("context"),
        "output": _("output"),
    }
    keys = [
        Line2D([], [], ls="", marker="o", ms=11, mfc=FILLS[role], mec=colours.INK, label=name)
        for role, name in names.items()
        if role in roles
    ]
    keys += [Line2D([], [], ls="", marker="D", color=colours.BODY, label=_("has a bias"))] * biased
    if any(delayed for delayed, _fixed in kinds):
        keys.append(Line2D([], [], label=_("from the step before"), **_line(True, False)))
    if any(fixed for _delayed, fixed in kinds):
        keys.append(Line2D([], [], label=_("fixed"), **_line(False, True)))
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, fontsize=11)
