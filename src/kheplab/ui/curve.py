"""The error curve, light enough to be drawn many times a second while a network learns."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from kheplab.i18n import _
from kheplab.network.result import TrainingResult
from kheplab.plots import colours
from kheplab.plots.learning import thinned
from kheplab.ui.markup import Tree, hint, path, svg, tag, text

MOST_POINTS = 300
LEFT, RIGHT, TOP, BOTTOM = 40, 14, 24, 36  # margins, in pixels


def error_curve(training: TrainingResult | None, width: int, height: int, goal: int = 0) -> Tree:
    """The axis reaches `goal` sweeps at least, so that the curve grows along it."""
    if training is None or not len(training.error_log):
        return hint(_("Press Train, and the error will be drawn here as it falls."))
    in_bits = training.settings.measure != "squared"
    logs = [(training.error_log, colours.TRAIL, _("cross-entropy") if in_bits else _("RMS error"))]
    if np.isfinite(training.validation_log).any():
        logs.append((training.validation_log, colours.DEEP_SIGNAL, _("validation")))
    curves = []
    for log, _colour, _name in logs:
        known = np.isfinite(log)
        errors = log[known] if in_bits else np.sqrt(2 * log[known])
        curves.append(np.column_stack(thinned(training.log_sweeps[known], errors, MOST_POINTS)))

    last = max(goal, training.sweeps)
    heights = _ticks(max(curve[:, 1].max(initial=0) for curve in curves), height // 70 + 1)
    scale = np.array([(width - LEFT - RIGHT) / last, -(height - TOP - BOTTOM) / heights[-1]])
    origin = np.array([LEFT, height - BOTTOM])
    parts = [text(width - RIGHT, height - 7, _("sweeps"), "axis", "end")]
    for level in heights:
        y = origin[1] + level * scale[1]
        parts.append(tag("path", d=path([(LEFT, y), (width - RIGHT, y)]), stroke=colours.FAINT))
        parts.append(text(LEFT - 5, y, f"{level:.3g}", "axis", "end"))
    for sweeps in _ticks(last, width // 110):
        if sweeps % 1 == 0 and (x := LEFT + sweeps * scale[0]) <= width - RIGHT:
            anchor = "end" if x > width - 30 else "middle"
            parts.append(text(x, origin[1] + 12, _("{count:,}", count=int(sweeps)), "axis", anchor))
    for number, (curve, (_log, colour, name)) in enumerate(zip(curves, logs, strict=True)):
        style = {"stroke": colour, "stroke_dasharray": "7 4" if number else None}
        parts.append(tag("path", d=path(origin + curve * scale), cls="curve", **style))
        words = f"{name} {curve[-1, 1]:.4f}" if len(curve) else name
        x, anchor = (width - RIGHT, "end") if number else (LEFT, "start")
        parts.append(tag("text", words, x=x, y=10, fill=colour, cls="legend", text_anchor=anchor))
    return svg(width, height, _("The error curve"), *parts)


def _ticks(top: float, count: int) -> list[float]:
    return list(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(0, top or 1))
