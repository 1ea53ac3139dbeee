"""Figures of evolutions and of studies."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from kheplab.checks import finite_array
from kheplab.i18n import _
from kheplab.plots import colours
from kheplab.plots.figures import LONGEST_LABEL, new_figure, plain, set_title
from kheplab.plots.learning import CHART, label_chart, thinned

MOST_POINTS, PANELS_ACROSS, MOST_CONDITIONS_NAMED, MOST_LINES = 300, 2, 40, 5
type Spread = tuple[Sequence[float], float, float, float]  # values, their median and its interval


def fitness_figure(history: ArrayLike) -> Figure:
    """From a row of fitnesses for each generation. A long run is averaged over neighbours."""
    fitness = finite_array("history", history, ("generations", "population"), np.float64)
    generations = np.arange(1, len(fitness) + 1)
    (ends, low), (_ends, median), (_ends, high), (_ends, best) = (
        thinned(generations, level, MOST_POINTS)
        for level in np.percentile(fitness, [25, 50, 75, 100], axis=1)
    )
    figure = new_figure(*CHART)
    axes, marker = figure.add_subplot(), "o" if len(ends) < 3 else ""
    axes.plot(ends, best, color=colours.SIGNAL, linewidth=2.2, marker=marker, label=_("best"))
    axes.plot(ends, median, color=colours.TRAIL, linewidth=2.2, marker=marker, label=_("median"))
    axes.fill_between(
        ends, low, high, color=colours.TRAIL, alpha=0.18, linewidth=0, label=_("middle half")
    )
    axes.legend(frameon=False, fontsize=11, loc="lower right")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.set_xlim(left=0)
    label_chart(axes, _("generation"), _("fitness"))
    set_title(axes, _("Evolution of {n:,} controllers", n=fitness.shape[1]))
    return figure


def study_figure(panels: Mapping[str, Mapping[str, Spread]]) -> Figure:
    """A panel for each measure, and in it a row for each condition."""
    most_rows, across = max(map(len, panels.values())), min(PANELS_ACROSS, len(panels))
    down = -(-len(panels) // across)
    labels = {
        name: wrap(name, LONGEST_LABEL)[:MOST_LINES] for one in panels.values() for name in one
    }
    row_height = 0.18 + 0.18 * max(map(len, labels.values()))  # inches
    figure = new_figure(
        5.5 * across, down * (1.3 + row_height * min(most_rows, MOST_CONDITIONS_NAMED))
    )
    for number, (title, spreads) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(down, across, number)
        for row, (values, median, low, high) in enumerate(spreads.values()):
            jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(values))
            axes.plot(values, row + jitter, "o", color=colours.TRAIL, alpha=0.4, ms=5, mew=0)
            axes.plot([low, high], [row, row], color=colours.DEEP_SIGNAL, linewidth=3)
            axes.plot(median, row, "|", color=colours.INK, ms=17, mew=2.5)
        step = -(-len(spreads) // MOST_CONDITIONS_NAMED)
        names = ["\n".join(map(plain, labels[name])) for name in spreads]
        axes.set_yticks(range(0, len(spreads), step), names[::step])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_ylim(len(spreads) - 0.4, -0.6)
        label_chart(axes, "", "")
        axes.grid(False, axis="y")
        set_title(axes, title.replace("$", r"\$"))
    return figure
