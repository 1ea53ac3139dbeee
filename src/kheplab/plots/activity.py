"""Figures of what nodes do: their activations, and the clusters and components in them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

from kheplab.checks import indices, instance, whole_number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.analysis import Components, Tree, means_by_label
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.plots import colours
from kheplab.plots.figures import new_figure, plain, set_title
from kheplab.plots.learning import label_chart
from kheplab.plots.matrix import MOST_SQUARES, draw_matrix, matrix_size

MOST_LEAVES_DRAWN = 60
MOST_NAMED_POINTS = 60
MOST_POINTS = 20_000
NAME_ROOM = np.array([0.1, 0.035])  # shares of the width and height of a chart


def activations_figure(
    network: Network | TrainingResult | Model, patterns: Patterns, most: int = MOST_SQUARES
) -> Figure:
    """Inputs, nodes and targets for `most` patterns: an even sample, or a sequence's start."""
    model = Model.of(network)
    instance("patterns", patterns, Patterns)
    topology, names = model.network.topology, model.unit_names()[1:]
    most = whole_number("most", most, 1)
    step = 1 if topology.recurrent else -(-len(patterns) // most)
    some = patterns[: most * step : step]
    activity = model.network.probe(some, range(1, topology.units), **model.timing)
    table = np.hstack([activity, some.targets])
    names += [_("target {name}", name=names[output - 1]) for output in topology.outputs]
    rows, columns = np.nonzero(~np.isnan(table))

    figure = new_figure(*matrix_size(*table.shape))
    axes = figure.add_subplot()
    set_title(axes, _("Activations"))
    labels = some.labels or [str(1 + row * step) for row in range(len(some))]
    dividers = topology.inputs, topology.units - 1
    draw_matrix(axes, (rows, columns), table[rows, columns], labels, names, dividers)
    axes.set_xlabel(_("inputs | nodes | targets"), fontsize=12)
    axes.set_ylabel(_("{a} of {b} patterns", a=len(some), b=len(patterns)), fontsize=12)
    return figure


def cluster_figure(tree: Tree) -> Figure:
    """The tree of `cluster`. A large one is cut back, and a branch gets its commonest label."""
    from scipy.cluster.hierarchy import dendrogram

    instance("tree", tree, Tree)
    members = [Counter([label]) for label in tree.labels]
    for first, second in tree.merges[: -MOST_LEAVES_DRAWN + 1, :2].astype(int):
        members.append(members[first] + members[second])

    leaves = min(len(tree.labels), MOST_LEAVES_DRAWN)
    figure = new_figure(9, max(3.5, 1.6 + 0.17 * leaves))
    axes = figure.add_subplot()
    shape = dendrogram(tree.merges, MOST_LEAVES_DRAWN, "lastp", no_plot=True)
    for places, distances in zip(shape["icoord"], shape["dcoord"], strict=True):
        axes.plot(distances, places, color=colours.TRAIL, linewidth=1.6, clip_on=False)
    set_title(axes, _("Clusters of activity"))
    _name_leaves(axes, [members[leaf] for leaf in shape["leaves"] or []])
    axes.set(xlim=(0, 1.04 * tree.merges[-1, 2] or 1), ylim=(10 * leaves, 0))
    axes.set_xlabel(_("mean distance"), fontsize=12)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return figure


def _name_leaves(axes: Axes, leaves: Sequence[Counter[str]]) -> None:
    """Neighbours with one label share a bar and a name, which then has room to be large."""
    middles, names, sizes, first = [], [], [], 0
    for label, run in groupby(leaves, lambda leaf: leaf.most_common(1)[0][0]):
        counts = [leaf.total() for leaf in run]
        ends = 10 * np.array([first, first + len(counts) - 1]) + 5  # where SciPy puts leaves
        axes.plot([0, 0], ends, color=colours.DEEP_SIGNAL, linewidth=4, clip_on=False)
        middles.append(ends.mean())
        names.append(plain(label) + f" (+{sum(counts) - 1})" * (sum(counts) > 1))
        sizes.append(14 if len(counts) > 1 else 11)
        first += len(counts)
    axes.set_yticks(middles, names)
    for name, size in zip(axes.get_yticklabels(), sizes, strict=True):
        name.set_fontsize(size)


def components_figure(
    components: Components, x: int = 1, y: int = 2, classes: Sequence[object] | None = None
) -> Figure:
    """The vectors along two principal components, counted from 1, coloured by their `classes`."""
    instance("components", components, Components)
    count = max(len(components.variances), 2)  # a single node has a flat second component
    chosen = indices(_("the components"), [x, y], 1, count) - 1
    step = -(-len(components.labels) // MOST_POINTS)
    points = np.pad(components.projections[::step], ((0, 0), (0, 1)))[:, chosen]
    labels, shares = components.labels[::step], np.append(components.shares, 0)[chosen]
    kinds = np.array(labels if classes is None else classes[::step], str)
    if len(kinds) != len(points):
        raise InputError(_("There are {a} labels for {b} patterns.", a=len(kinds), b=len(points)))

    figure = new_figure(9, 7)
    axes = figure.add_subplot()
    size, alpha = (45, 0.7) if len(points) <= 1_000 else (12, 0.35)
    keys = np.unique(kinds)
    if len(keys) <= len(colours.CLASSES) and len(keys) < len(points):
        for key, colour in zip(keys, colours.CLASSES, strict=False):
            own = points[kinds == key]
            axes.scatter(own[:, 0], own[:, 1], size, colour, alpha=alpha, linewidths=0)
        dots = [
            Line2D([], [], ls="", marker="o", color=ink) for ink in colours.CLASSES[: len(keys)]
        ]
        axes.legend(dots, map(plain, keys), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    else:
        axes.scatter(points[:, 0], points[:, 1], size, colours.TRAIL, alpha=alpha, linewidths=0)
    axes.margins(0.12)
    if len({*labels}) <= MOST_NAMED_POINTS:
        _name_points(axes, labels, points)
    titles = (
        _("component {n}: {share:.0%} of the variance", n=n, share=share)
        for n, share in zip((x, y), shares, strict=True)
    )
    label_chart(axes, *titles)
    set_title(axes, _("Principal components of activity"))
    return figure


def _name_points(axes: Axes, labels: Sequence[str], points: NDArray[np.float64]) -> None:
    """Each label goes by its most central point. Those that would overlap are listed together."""
    room = NAME_ROOM * np.array([np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())])
    crowds: list[tuple[NDArray[np.float64], list[str]]] = []
    for name, centre in zip(*means_by_label(labels, points), strict=True):
        own = points[np.array(labels) == name]
        point = own[np.linalg.norm(own - centre, axis=1).argmin()]
        near = [names for place, names in crowds if (abs(point - place) < room).all()]
        if near:
            near[0].append(name)
        else:
            crowds.append((point, [name]))
    halo = [withStroke(linewidth=3, foreground=colours.PAPER)]
    for (x, y), names in crowds:
        text = ", ".join(map(plain, names[:2])) + f" (+{len(names) - 2})" * (len(names) > 2)
        axes.annotate(
            text, (x, y), (0, 6), textcoords="offset points", ha="center", path_effects=halo
        )
