"""The run from left to right: how near things were, and where the robot touched or got stuck."""

from collections.abc import Iterator

import numpy as np

from kheplab.control.incidents import Incident
from kheplab.desk.driving import Driving, Past
from kheplab.i18n import _
from kheplab.robot.body import TOUCHING
from kheplab.ui.markup import Tree, div, icon, path, tag

SHORTEST_SPAN = 400  # steps across the whole width
HEMMED_IN = 0.6 * TOUCHING  # a mean reading that reaches the top
COLUMNS, MOST_MARKS = 300, 60


def timeline(driving: Driving) -> Tree:
    """It acts as ("scrub", step) and ("jump", step)."""
    past, shown = driving.past, driving.shown_step
    span = max(len(past.trace), SHORTEST_SPAN)

    def at(step: int) -> str:
        return f"{100 * (step - past.first) / span:.2f}%"

    slider = tag(
        "input",
        type="range",
        min=past.first,
        max=past.end,
        value=shown,
        act=("scrub",),
        aria_label=_("Timeline"),
        title=_("Drag to rewind. The hills show how near the obstacles were."),
        style=f"width: {at(past.end)}",
    )
    return div(
        "track",
        _nearness(past, span),
        None if len(past.trace) else div("note", _("Touches and dead ends will be marked here.")),
        slider,
        div("marks", _marks(past, span, shown)),
        div("playhead", style=f"left: {at(shown)}"),
    )


def incident_name(incident: Incident) -> str:
    return _("stuck") if incident.kind == "stuck" else _("contact")


def _nearness(past: Past, span: int) -> Tree:
    """The mean of the proximity readings, as a skyline."""
    size, outline = -(-span // COLUMNS), ""
    if len(past.trace):
        firsts = np.arange(-past.first % size, len(past.trace), size)  # the same steps each frame
        heights = np.maximum.reduceat(past.trace["proximity"].mean(axis=1), firsts) / HEMMED_IN
        ends = np.append(firsts, len(past.trace)) * 1000 / span
        skyline = np.column_stack([np.repeat(ends, 2), np.r_[0, np.repeat(heights, 2), 0] * -100])
        outline = path(skyline.round(), closed=True)
    return tag("svg", tag("path", d=outline), viewBox="0 -100 1000 100", preserveAspectRatio="none")


def _marks(past: Past, span: int, shown: int) -> Iterator[Tree]:
    for incident in past.incidents[-MOST_MARKS:]:
        left, width = (
            100 * n / span for n in (incident.first - past.first, incident.end - incident.first)
        )
        name, is_stuck = incident_name(incident), incident.kind == "stuck"
        words = _("{what}, step {n:,}", what=name, n=incident.moment)
        yield tag(
            "button",
            icon("sync_problem" if is_stuck else "close"),
            name if is_stuck and width > 8 else None,
            cls=f"mark {incident.kind}" + " current" * (incident.first <= shown < incident.end),
            style=f"left: {left:.2f}%; width: {width * is_stuck:.2f}%",
            act=("jump", incident.moment),
            title=words,
            aria_label=words,
        )
