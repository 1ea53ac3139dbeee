"""The strip along the bottom: run, step, speed and the timeline."""

import math
from functools import partial

from kheplab.desk.robot import RobotDesk
from kheplab.desk.typed import new_seed
from kheplab.i18n import _
from kheplab.ui import controls
from kheplab.ui.controls import Setting, box, button, icon_button
from kheplab.ui.markup import Tree, div
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture
from kheplab.ui.robot.timeline import timeline

PACES = (4, 16, 60, 250, 1_000, 10_000, 0)  # steps a second; 16 is the real robot's, 0 flat out


def player(page: Page[RobotDesk]) -> None:
    desk, state = page.desk, page.desk.state

    def new_start() -> None:
        state.seed = new_seed()
        desk.driving.scatter(len(desk.driving.drivers))

    def set_noise(on: bool) -> None:
        state.noise = on
        desk.driving.restart()

    def go_back(step: object) -> None:
        desk.rewind(int(str(step)))
        state.tab = "rewind"

    def follow() -> None:
        run.set_text(_("Pause") if desk.is_running else _("Run"))
        run.set_icon("pause" if desk.is_running else "play_arrow")

    run = button(page, "", lambda: desk.run(not desk.is_running), look="main").classes("run")
    page.watch(follow)
    icon_button(page, "skip_next", _("One step"), desk.step)
    icon_button(page, "replay", _("Back to the start"), desk.driving.reset, lambda: not desk.link)
    icon_button(page, "shuffle", _("A new random start"), new_start, lambda: not desk.link)
    with box("pace"):
        notch = Setting(
            lambda: PACES.index(state.pace) if state.pace in PACES else 2,
            lambda notch: setattr(state, "pace", PACES[notch]),
        )
        controls.slider(page, _("Speed"), len(PACES) - 1, notch)
        controls.label(
            page, lambda: _("{n:,} steps/s", n=state.pace) if state.pace else _("flat out"), "note"
        )
    with page.only_if(lambda: not desk.link, "bar grow"):
        controls.switch(page, _("Noise"), Setting(lambda: state.noise, set_noise))
        Picture(
            page, lambda: timeline(desk.driving), live=True, scrub=go_back, jump=go_back
        ).classes("grow timeline")
    Picture(page, partial(_position, desk), live=True).classes("position")


def _position(desk: RobotDesk) -> Tree:
    if desk.link:
        return div("strong", _("Step {n:,}", n=desk.link.steps))
    x, y, heading = desk.driving.poses[desk.driving.focus].tolist()
    place = f"x {x:.0f} · y {y:.0f} · {round(math.degrees(heading)) % 360}°"
    return div("", div("strong", _("Step {n:,}", n=desk.driving.shown_step)), div("note", place))
