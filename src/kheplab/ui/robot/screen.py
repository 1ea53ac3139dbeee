"""The robot lab: where each part goes, and the controls of the run."""

import math
import secrets
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from nicegui import ui

from kheplab import defaults
from kheplab.desk.driving import MOST_ROBOTS
from kheplab.desk.link import ports
from kheplab.desk.robot import TAUGHT, RobotDesk
from kheplab.desk.robot_script import robot_script
from kheplab.desk.typed import typed_number
from kheplab.i18n import _
from kheplab.ui import controls, shell
from kheplab.ui.controls import Setting, Tabs, box, button, icon_button, setting
from kheplab.ui.diagram import diagram, diagram_key, worked_sum
from kheplab.ui.markup import Tree, div, hint
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture
from kheplab.ui.robot.close_up import close_up
from kheplab.ui.robot.downloads import downloads
from kheplab.ui.robot.edit_panel import edit_panel
from kheplab.ui.robot.rewind_panel import rewind_panel
from kheplab.ui.robot.teach_panel import TeachPanel
from kheplab.ui.robot.timeline import timeline
from kheplab.ui.robot.world_view import WorldView
from kheplab.ui.shell import GuideStep

PACES = (4, 16, 60, 250, 1_000, 10_000, 0)  # steps a second; 16 is the real robot's, 0 flat out
BY_HAND, OWN_WORLD = "/hand", "/own"  # no file can have these names


def robot_lab(page: Page[RobotDesk]) -> None:
    desk = page.desk
    ask_for_files = shell.file_picker(page, desk.receive)
    work_menu = partial(_work_menu, page, ask_for_files)
    shell.top_bar(page, "/", partial(robot_script, desk), partial(downloads, desk), work_menu)
    shell.guide(page, [*_guide(desk)])
    with box("robot-lab"):
        with box("card stack world-card"):
            _choices(page)
            with page.only_if(lambda: not desk.link, "stack grow"):
                WorldView(page)
            with page.only_if(lambda: bool(desk.link), "hint grow"):
                controls.label(
                    page,
                    lambda: _("A real robot is on {port}.", port=desk.link and desk.link.port),
                    "heading",
                )
                button(page, _("Disconnect"), desk.disconnect, "link_off")
        with box("inside"):
            Picture(
                page, lambda: close_up(desk.moment(), desk.driving.driver.body.mounts), live=True
            ).classes("card close-up-card")
            _Brain(page)
        with box("card stack work-card"):
            titles = {
                "teach": _("Teach"),
                "rewind": _("Rewind and fix"),
                "edit": _("Edit the world"),
            }
            tabs = Tabs(page, titles, setting(desk.state, "tab"))
            with tabs.panel("teach"):
                TeachPanel(page, ask_for_files)
            with tabs.panel("rewind"):
                rewind_panel(page)
            with tabs.panel("edit"):
                edit_panel(page, ask_for_files)
        with box("card bar player"):
            _player(page)


def _guide(desk: RobotDesk) -> Iterator[GuideStep]:
    yield GuideStep(
        _("Drag the robot close to a wall, and watch its eight sensors. The white knob turns it."),
        "world-card",
        lambda: not desk.is_running and desk.moment().readings.proximity.max() > 500,
    )
    yield GuideStep(
        _("The table says what to do in some situations. Press Train to teach a network."),
        "train-buttons",
        lambda: desk.teaching.taught,
    )
    yield GuideStep(
        _("Press Let it drive. You can click a neuron to see how it decides."),
        "let-drive",
        lambda: desk.state.driver == TAUGHT,
    )
    yield GuideStep(
        _("The timeline marks where it touches things or gets stuck. Wait, then click a mark."),
        "player",
        lambda: desk.driving.cursor is not None,
    )
    yield GuideStep(
        _("Nothing in its table was quite like this. Say what it should do, and it learns again."),
        "cure",
        lambda: desk.teaching.before,
    )
    yield GuideStep(
        _("Compare the scores. Does it touch less? Does it still explore? Beat Braitenberg!"),
        "scores",
    )


def _work_menu(page: Page[RobotDesk], ask_for_files: Callable[[ui.element], object]) -> None:
    async def start_afresh() -> None:
        shell.move_to(
            page,
            await page.office.new_desk(
                RobotDesk, RobotDesk.FIRST_NAME, page.tab, RobotDesk.furnish
            ),
        )

    ask_for_files(ui.menu_item(_("Open a world, a controller or a table…")))
    controls.menu_item(page, _("Start afresh, and keep this"), start_afresh)
    controls.menu_heading(_("Saved work"))
    shell.list_desks(page)


def _choices(page: Page[RobotDesk]) -> None:
    desk, driving, state = page.desk, page.desk.driving, page.desk.state

    def worlds() -> Mapping[str, str]:
        own = {} if desk.world_name else {OWN_WORLD: _("{name} (yours)", name=desk.worlds.now.name)}
        return own | {name: name for name in desk.shelf.worlds()}

    def drivers() -> Mapping[str, str]:
        taught = {TAUGHT: _("your network")} if desk.teaching.taught else {}
        listed = dict.fromkeys([*desk.shelf.controllers(), state.driver])
        return (
            taught | {name: name for name in listed if name != TAUGHT} | {BY_HAND: _("arrow keys")}
        )

    async def choose_driver(name: str) -> None:
        if name == BY_HAND:
            desk.take_by_hand()
            page.client.run_javascript(
                "setTimeout(() => document.querySelector('canvas').focus(), 400)"
            )
        else:
            await desk.open(name)

    with box("bar"):
        world = Setting(lambda: desk.world_name or OWN_WORLD, desk.open)
        controls.select(page, _("World"), worlds, world).classes("grow")
        driver = Setting(lambda: BY_HAND if desk.hand else state.driver, choose_driver)
        controls.select(page, _("Driver"), drivers, driver).classes("grow")
        counts = {count: str(count) for count in range(1, MOST_ROBOTS + 1)}
        controls.select(
            page, _("Robots"), counts, Setting(lambda: len(driving.drivers), driving.scatter)
        ).classes("narrow")
        icon_button(page, "cable", _("Connect a real robot"), _real_robot_dialog(page))


def _real_robot_dialog(page: Page[RobotDesk]) -> Callable[[], object]:
    async def connect() -> None:
        await page.desk.connect(
            port.value, int(typed_number(_("Baud"), baud.value, 50, 10**7, True))
        )
        opened.close()

    def show() -> None:
        port.value = port.value or next(iter(ports()), "")
        opened.open()

    with controls.dialog(_("Connect a real robot")) as opened:
        ui.label(_("It stands still until you press Run, and stops when you close this page."))
        with box("bar"):
            port = controls.text_field(_("Port"), "/dev/ttyUSB0, COM3").classes("grow")
            baud = controls.text_field(_("Baud"), value=str(defaults.BAUD)).classes("narrow")
            button(page, _("Connect"), connect, "cable", "main")
    return show


def _player(page: Page[RobotDesk]) -> None:
    desk, state = page.desk, page.desk.state

    def new_start() -> None:
        state.seed = 1 + secrets.randbelow(10_000)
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


class _Brain:
    """The driver's network, and beside it the sum of the neuron that was clicked."""

    def __init__(self, page: Page[RobotDesk]) -> None:
        self._desk = page.desk
        self._chosen: int | None = None
        Picture(page, self._draw, live=True, choose=self._choose).classes("card grow brain")

    def _choose(self, unit: int | None) -> None:
        self._chosen = None if unit == self._chosen else unit

    def _draw(self) -> Tree:
        if not (workings := self._desk.moment().workings):
            return hint(_("This network has a memory, so its past activity is not shown."))
        topology, names = workings.network.topology, self._desk.driving.driver.unit_names()
        chosen = (
            self._chosen if self._chosen in range(topology.first_node, topology.units) else None
        )
        if chosen is None:
            tip = div("note", _("Click a neuron to see its sum worked out."))
            return div(
                "stack",
                diagram(workings, names, None, 500, 205),
                div("bar spread", diagram_key(), tip),
            )
        return div(
            "split", diagram(workings, names, chosen, 290, 226), worked_sum(workings, names, chosen)
        )
