"""Figures of how learning went: the error curve, and what was taken for what."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.report import Answers
from kheplab.network.result import TrainingResult
from kheplab.plots import colours
from kheplab.plots.figures import new_figure, set_names, set_title

CHART = (9, 5.2)  # inches
MOST_POINTS = 4_000  # of a curve; a longer log is averaged
MOST_COUNTS_WRITTEN = 20  # labels along a side


def error_figure(*trainings: TrainingResult) -> Figure:
    """The error curve of a run, with its validation error; or the curves of several runs."""
    figure = new_figure(*CHART)
    draw_error_curve(figure.add_subplot(), *trainings)
    return figure


def error_log_figure(errors: ArrayLike, sweeps: ArrayLike | None = None) -> Figure:
    """The curve of a tlearn .err file, which holds RMS error or else negative cross-entropy."""
    values = finite_array("errors", errors, ("entries",), np.float64)
    ends = np.arange(1, len(values) + 1) if sweeps is None else np.asarray(sweeps)
    figure = new_figure(*CHART)
    axes = figure.add_subplot()
    _curve(axes, ends, np.abs(values), color=colours.TRAIL, linewidth=2.2)
    _label(
        axes,
        _("entries of the log") if sweeps is None else _("patterns presented"),
        (values < 0).any(),
    )
    set_title(axes, _("The error log"))
    return figure


def draw_error_curve(axes: Axes, *trainings: TrainingResult) -> None:
    for training in trainings or [None]:
        instance("training", training, TrainingResult)
    in_bits = trainings[0].settings.measure != "squared"
    style = {"linewidth": 2.2} if len(trainings) == 1 else {"linewidth": 1, "alpha": 0.6}
    for training in trainings:
        logs = [(training.error_log, colours.TRAIL, _("training"))]
        if training.best:
            logs.append((training.validation_log, colours.SIGNAL, _("validation")))
        for log, colour, name in logs:
            label = name if training is trainings[0] else None
            errors = log if in_bits else np.sqrt(2 * log)
            _curve(axes, training.log_sweeps, errors, color=colour, label=label, **style)
    if len(trainings) == 1 and (best := trainings[0].best_sweeps):
        label = _("lowest validation error, at {sweeps:,}", sweeps=best)
        axes.axvline(best, color=colours.MUTED, linestyle=":", label=label)
    if trainings[0].best:
        axes.legend(frameon=False, fontsize=11)
    _label(axes, _("patterns presented"), in_bits)
    set_title(axes, _("Learning: {sweeps:,} sweeps", sweeps=max(one.sweeps for one in trainings)))


def confusion_figure(answers: Answers) -> Figure:
    """For one of a report's `answers`: how often each wanted label was given as each other."""
    if not isinstance(answers, Answers) or answers.accuracy is None:
        raise InputError(_("A confusion matrix needs one of a report's answers, with labels."))
    counts, side = answers.confusion, min(9.5, 4 + len(answers.labels) * 0.35)
    figure = new_figure(side + 1, side)
    axes = figure.add_subplot()
    shades = LinearSegmentedColormap.from_list("counts", [colours.PAPER, colours.TRAIL])
    image = axes.imshow(counts, cmap=shades, norm=PowerNorm(0.5, 0), interpolation="nearest")
    if len(counts) <= MOST_COUNTS_WRITTEN:
        for row, column in np.argwhere(counts):
            ink = colours.PAPER if counts[row, column] > counts.max() / 2 else colours.INK
            axes.text(
                column, row, counts[row, column], ha="center", va="center", color=ink, size=12
            )
    else:
        figure.colorbar(image, shrink=0.6, ticks=MaxNLocator(integer=True))
    set_title(axes, _("Accuracy: {share:.1%}", share=answers.accuracy))
    set_names(axes.xaxis, answers.labels)
    set_names(axes.yaxis, answers.labels)
    axes.set_xlabel(_("given"), fontsize=12)
    axes.set_ylabel(_("wanted"), fontsize=12)
    axes.spines[:].set_color(colours.FAINT)
    return figure


def robustness_figure(network: Sequence[float], nearest_prototype: Sequence[float]) -> Figure:
    """The share of digits read right with 0, 1, 2, ... pixels flipped."""
    figure = new_figure(*CHART)
    axes = figure.add_subplot()
    axes.plot(nearest_prototype, "s--", color=colours.SIGNAL, label=_("nearest clean digit"))
    axes.plot(network, "o-", color=colours.TRAIL, linewidth=2.2, label=_("network"))
    axes.set(ylim=(0, 1.04), xticks=range(len(network)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:.0%}"))
    axes.legend(frameon=False, fontsize=11)
    label_chart(axes, _("pixels flipped, of 15"), _("read right"))
    set_title(axes, _("Damaged digits: every way to flip each clean one"))
    return figure


def label_chart(axes: Axes, x: str, y: str) -> None:
    axes.set_xlabel(x, fontsize=12)
    axes.set_ylabel(y, fontsize=12)
    axes.grid(color=colours.FAINT)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def thinned(
    ends: NDArray[np.int64], errors: NDArray[np.float64], most: int = MOST_POINTS
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """A log with neighbouring entries averaged, until there are no more than `most`."""
    if len(errors) <= most:
        return ends, errors
    firsts = np.arange(0, len(errors), -(-len(errors) // most))
    lengths = np.diff(firsts, append=len(errors))
    return ends[firsts + lengths - 1], np.add.reduceat(errors, firsts) / lengths


def _curve(
    axes: Axes, ends: NDArray[np.int64], errors: NDArray[np.float64], **style: object
) -> None:
    ends, errors = thinned(ends, errors)
    axes.plot(ends, errors, marker="o" if len(errors) < 3 else "", **style)  # type: ignore[arg-type]


def _label(axes: Axes, x: str, in_bits: bool | np.bool_) -> None:
    label_chart(axes, x, _("cross-entropy of a pattern, bits") if in_bits else _("RMS error"))
    axes.set_xlim(left=0)
    low, high = axes.get_ylim()
    axes.set_ylim(
        bottom=0 if low < high / 2 else low
    )  # an error that falls little needs a close-up
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(lambda x, _place: _("{count:,}", count=round(x)))
