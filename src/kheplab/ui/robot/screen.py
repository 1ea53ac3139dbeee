"""The robot lab: where each part goes."""

from collections.abc import Callable, Iterator
from functools import partial

from nicegui import ui

from kheplab.desk.robot import TAUGHT, RobotDesk
from kheplab.desk.robot_script import robot_script
from kheplab.i18n import _
from kheplab.ui import controls, shell
from kheplab.ui.controls import Tabs, box, button, setting
from kheplab.ui.diagram import diagram, diagram_key, worked_sum
from kheplab.ui.markup import Tree, div, hint
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture
from kheplab.ui.robot.choices import choices
from kheplab.ui.robot.close_up import close_up
from kheplab.ui.robot.downloads import downloads
from kheplab.ui.robot.edit_panel import edit_panel
from kheplab.ui.robot.evolve_panel import evolve_panel
from kheplab.ui.robot.player import player
from kheplab.ui.robot.rewind_panel import rewind_panel
from kheplab.ui.robot.teach_panel import TeachPanel
from kheplab.ui.robot.world_view import WorldView
from kheplab.ui.shell import GuideStep


def robot_lab(page: Page[RobotDesk]) -> None:
    desk = page.desk
    ask_for_files = shell.file_picker(page, desk.receive)
    work_menu = partial(_work_menu, page, ask_for_files)
    shell.top_bar(page, "/", partial(robot_script, desk), partial(downloads, desk), work_menu)
    shell.guide(page, [*_guide(desk)])
    with box("robot-lab"):
        with box("card stack world-card"):
            choices(page)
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
                "evolve": _("Evolve"),
                "edit": _("Edit the world"),
            }
            tabs = Tabs(page, titles, setting(desk.state, "tab"))
            with tabs.panel("teach"):
                TeachPanel(page, ask_for_files)
            with tabs.panel("rewind"):
                rewind_panel(page)
            with tabs.panel("evolve"):
                evolve_panel(page)
            with tabs.panel("edit"):
                edit_panel(page, ask_for_files)
        with box("card bar player"):
            player(page)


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
        lambda: desk.teaching.is_corrected,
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

    ask_for_files(controls.menu_item(page, _("Open a world, a controller or a table…")))
    controls.menu_item(page, _("Start afresh, and keep this"), start_afresh)
    controls.menu_heading(_("Saved work"))
    shell.list_desks(page)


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
