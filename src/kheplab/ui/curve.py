"""Curves light enough to be drawn many times a second while a network learns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from kheplab.i18n import _
from kheplab.network.result import TrainingResult
from kheplab.plots import colours
from kheplab.plots.learning import thinned
from kheplab.ui.markup import Tree, figure, hint, path, svg, tag, text

MOST_POINTS = 300
LEFT, RIGHT, TOP, BOTTOM = 40, 14, 24, 36  # margins, in pixels


class Line(NamedTuple):
    x: NDArray[np.int64]
    y: NDArray[np.float64]
    colour: str
    name: str


def error_curve(training: TrainingResult | None, width: int, height: int, goal: int = 0) -> Tree:
    """The axis reaches `goal` sweeps at least, so that the curve grows along it."""
    if training is None or not len(training.error_log):
        return hint(_("Press Train, and the error will be drawn here as it falls."))
    in_bits, lines = training.settings.measure != "squared", []
    for log, colour, name in (
        (training.error_log, colours.TRAIL, _("cross-entropy") if in_bits else _("RMS error")),
        (training.validation_log, colours.DEEP_SIGNAL, _("validation")),
    ):
        if (known := np.isfinite(log)).any():
            errors = log[known] if in_bits else np.sqrt(2 * log[known])
            lines.append(Line(training.log_sweeps[known], errors, colour, name))
    return chart(
        lines, (width, height), max(goal, training.sweeps), _("sweeps"), _("The error curve")
    )


def chart(lines: Sequence[Line], size: tuple[int, int], last: int, unit: str, title: str) -> Tree:
    """Of one line, or of two; the second is dashed."""
    (width, height), curves = (
        size,
        [np.column_stack(thinned(*line[:2], MOST_POINTS)) for line in lines],
    )
    values = np.concatenate([[0], *(curve[:, 1] for curve in curves)])
    levels = _ticks(values.min(), values.max(), height // 70 + 1)
    scale = np.array([(width - LEFT - RIGHT) / last, -(height - TOP - BOTTOM) / np.ptp(levels)])
    origin = np.array([LEFT, height - BOTTOM - levels[0] * scale[1]])

    def parts() -> Iterator[Tree]:
        yield text(width - RIGHT, height - 7, unit, "axis", "end")
        for level in levels:
            y = origin[1] + level * scale[1]
            yield tag("path", d=path([(LEFT, y), (width - RIGHT, y)]), stroke=colours.FAINT)
            yield text(LEFT - 5, y, f"{round(level, 12):.3g}".replace("-", "−"), "axis", "end")
        for count in _ticks(0, last, width // 110):
            if count % 1 == 0 and (x := LEFT + count * scale[0]) <= width - RIGHT:
                words, anchor = (
                    _("{count:,}", count=int(count)),
                    "end" if x > width - 30 else "middle",
                )
                yield text(x, height - BOTTOM + 12, words, "axis", anchor)
        for number, (curve, line) in enumerate(zip(curves, lines, strict=True)):
            outline = path(origin + curve * scale) + "h0" * (
                len(curve) == 1
            )  # a lone point is a dot
            dashes, x, anchor = ("7 4", width - RIGHT, "end") if number else (None, LEFT, "start")
            yield tag("path", d=outline, cls="curve", stroke=line.colour, stroke_dasharray=dashes)
            words = f"{line.name} {figure(curve[-1, 1], 4)}"
            yield tag("text", words, x=x, y=10, fill=line.colour, cls="legend", text_anchor=anchor)

    return svg(width, height, title, parts())


def _ticks(low: float, high: float, count: int) -> list[float]:
    return list(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high if high > low else 1))
