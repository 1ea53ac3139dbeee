"""The Rewind tab: what the robot sensed, what it had been taught, the cure, and its effect."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from nicegui import ui
from numpy.typing import ArrayLike

from kheplab import defaults
from kheplab.control.controller import NetworkController
from kheplab.control.evaluation import evaluate
from kheplab.desk.robot import TAUGHT, RobotDesk
from kheplab.desk.teaching import speeds_of
from kheplab.i18n import _
from kheplab.lab.controllers import braitenberg
from kheplab.lab.reaction import in_words
from kheplab.lab.recipe import Taught
from kheplab.robot.body import TOUCHING
from kheplab.robot.world import World
from kheplab.ui import controls
from kheplab.ui.controls import box, button, heading, setting
from kheplab.ui.curve import error_curve
from kheplab.ui.markup import Tree, div, hint, icon, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture, Slow
from kheplab.ui.robot.reactions import reaction_buttons
from kheplab.ui.robot.timeline import incident_name

type Summaries = dict[str, dict[str, float]]  # of "before", "now" and "braitenberg"
NOTICEABLE = 0.005


def rewind_panel(page: Page[RobotDesk]) -> None:
    desk = page.desk
    with box("stack grow"):
        with box("bar"):
            controls.label(page, partial(_title, desk), "heading grow", live=True)
            for step, sign, words in (
                (-1, "skip_previous", _("Previous mishap")),
                (1, "skip_next", _("Next mishap")),
            ):
                controls.icon_button(page, sign, words, partial(desk.skip, step))
        Picture(page, partial(_likeness, desk), live=True).classes("grow")
        heading(_("What should it do here? One click teaches it."))
        with box("bar cure"):
            reaction_buttons(page, desk.correct)
        with box("bar"):
            controls.switch(page, _("Rewind when stuck"), setting(desk.state, "pauses_when_stuck"))
            ui.space()
            button(
                page,
                _("Drive from here"),
                desk.drive_from_here,
                "play_arrow",
                "quiet",
                lambda: desk.driving.cursor is not None,
            )
    with box("stack scores"):
        Picture(page, partial(_scores_or_curve, desk, Slow(page, _summaries)), live=True).classes(
            "grow"
        )


def _title(desk: RobotDesk) -> str:
    step = desk.driving.cursor
    if step is None:
        return _("Now. Click the timeline to go back.")
    if incident := desk.driving.past.incident_at(step):
        return _("{what}, step {n:,}", what=incident_name(incident), n=step).capitalize()
    return _("Step {n:,}", n=step)


def _likeness(desk: RobotDesk) -> Tree:
    moment, table = desk.moment(), desk.teaching.table
    sides = [_side(_("It sensed"), "", moment.readings.proximity, _("and did"), moment.speeds)]
    if (nearest := table.nearest(moment.readings)) is None:
        sides.append(hint(_("The table is empty. Capture a few situations first.")))
    else:
        name, speeds = f"{nearest + 1}. {table.labels[nearest]}", speeds_of(table.targets[nearest])
        sides.append(
            _side(
                _("Nearest in the table"), name, table.proximity[nearest], _("which says"), speeds
            )
        )
    return div("likeness", *sides)


def _side(title: str, name: str, proximity: ArrayLike, verb: str, speeds: tuple[int, int]) -> Tree:
    bars = (
        div(
            "sensor-bar",
            div("tube", tag("i", style=f"height: {100 * reading / TOUCHING:.0f}%")),
            tag("b", sensor),
            title=reading,
        )
        for sensor, reading in enumerate(np.asarray(proximity, int).tolist())
    )
    return div(
        "side",
        div("note", title),
        div("strong one-line", name),
        div("sensor-bars", bars),
        div("one-line", verb + ": ", tag("b", in_words(*speeds))),
    )


def _summaries(world: World, now: NetworkController, before: NetworkController | None) -> Summaries:
    controllers = {"before": before, "now": now, "braitenberg": braitenberg()}
    return {
        name: evaluate(controller, world, seed=1, threads=1).summary()
        for name, controller in controllers.items()
        if controller
    }


def _scores_or_curve(desk: RobotDesk, scores: Slow[Summaries]) -> Tree:
    if desk.watch and isinstance(latest := desk.watch.latest, Taught):
        curve = error_curve(latest.training, 290, 250)
        return div("stack", div("heading", _("Learning…")), curve)
    before = desk.teaching.before if desk.state.driver == TAUGHT else None
    return scores.drawn(_scores, desk.driving.world, desk.driving.driver, before)


def _scores(summaries: Summaries) -> Tree:
    names = {
        "before": _("before"),
        "now": _("after") if "before" in summaries else _("now"),
        "braitenberg": "Braitenberg",
    }
    titles = {
        "contact": _("Steps in contact"),
        "clean_runs": _("Runs with no contact"),
        "coverage": _("Ground covered"),
        "speed": _("Speed"),
    }

    def bars(score: str) -> Iterator[Tree]:
        for who, summary in summaries.items():
            bar = tag("i", style=f"width: {100 * min(summary[score], 1):.1f}%")
            share = tag("b", f"{summary[score]:.0%}", data_score=f"{who} {score}")
            yield div(f"score-bar {who}", tag("span", names[who]), div("tube", bar), share)

    groups = (
        div("score", div("bar", div("strong grow", title), _change(summaries, score)), bars(score))
        for score, title in titles.items()
    )
    method = _(
        "{runs} runs of {steps:,} steps in this world",
        runs=defaults.SCORED_RUNS,
        steps=defaults.SCORED_STEPS,
    )
    return div("score-board", groups, div("note", method))


def _change(summaries: Summaries, score: str) -> Tree | None:
    change = summaries["now"][score] - summaries.get("before", summaries["now"])[score]
    if abs(change) < NOTICEABLE:
        return None
    if (change < 0) == (score == "contact"):
        return div("verdict better", icon("thumb_up"), _("better"))
    return div("verdict worse", icon("thumb_down"), _("worse"))
