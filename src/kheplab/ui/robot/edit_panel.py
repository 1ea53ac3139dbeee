"""The World tab: the editor's tools, and the world's files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from nicegui import ui

from kheplab.desk.editing import TURN
from kheplab.desk.robot import RobotDesk
from kheplab.desk.workspace import name_from
from kheplab.i18n import _
from kheplab.robot.objects import Lamp
from kheplab.ui import controls
from kheplab.ui.controls import Setting, box, button, icon_button, setting
from kheplab.ui.markup import Tree, div, tag
from kheplab.ui.page import Page
from kheplab.ui.picture import Picture


def edit_panel(page: Page[RobotDesk], ask_for_files: Callable[[ui.element], object]) -> None:
    desk, editing = page.desk, page.desk.editing
    with box("stack grow roomy"):
        with box("bar"):
            controls.toggle(page, _tool_names(), setting(editing, "tool"))
            ui.space()
            controls.undo_and_redo(page, desk.worlds, desk.travel_worlds)
        controls.label(page, lambda: _advice(editing.tool), "note")
        with box("bar framed"):
            icon_button(
                page, "chevron_left", _("Previous object"), partial(editing.choose_next, -1)
            )
            icon_button(page, "chevron_right", _("Next object"), partial(editing.choose_next, 1))
            controls.label(page, partial(_chosen, desk), "grow strong")
            with page.only_if(lambda: isinstance(editing.chosen, Lamp), "bar"):
                button(page, _("On or off"), editing.switch_lamp, "lightbulb", "quiet")
            for sign, words, action in (
                ("rotate_left", _("Turn anticlockwise (Q)"), partial(editing.shift, 0, 0, -TURN)),
                ("rotate_right", _("Turn clockwise (E)"), partial(editing.shift, 0, 0, TURN)),
                ("delete", _("Delete (Del)"), editing.delete),
            ):
                icon_button(page, sign, words, action, lambda: editing.chosen)
        with box("bar"):
            shadows = Setting(
                lambda: desk.worlds.now.shadows,
                lambda on: desk.edit_world(replace(desk.worlds.now, shadows=on)),
            )
            controls.switch(page, _("Obstacles cast shadows"), shadows)
            ui.space()
            with page.only_if(partial(_has_stored_grid, desk), "bar"):
                rescan = button(
                    page,
                    _("Scan again"),
                    lambda: desk.edit_world(desk.worlds.now.rescanned()),
                    "refresh",
                )
                rescan.props["title"] = _("Make the grid from the objects alone")
        Picture(page, _keys).classes("grow")
        _files(page, ask_for_files)


def _files(page: Page[RobotDesk], ask_for_files: Callable[[ui.element], object]) -> None:
    def save(suffix: str) -> None:
        page.tell(
            _(
                "Saved as {name}, which is now in the list of worlds.",
                name=page.desk.save_world(name.value, suffix),
            )
        )

    with box("bar"):
        name = controls.text_field(_("Name of the world"), value=name_from(_("my world"))).classes(
            "grow"
        )
        button(page, _("Save"), partial(save, ".json"), "save", "main")
        button(page, _("Save as .world"), partial(save, ".world"))
        ask_for_files(button(page, _("Open a file…"), None, "folder_open"))


def _keys() -> Tree:
    keys = {
        "← ↑ → ↓": _("move the chosen object, or else drive"),
        "Q  E": _("turn it, or else the robot"),
        "Shift + ← ↑ → ↓": _("move the robot"),
        "Ctrl + Z  Y": _("undo and redo"),
    }
    return div(
        "scroll",
        div(
            "keys note",
            (part for key, job in keys.items() for part in (tag("kbd", key), tag("span", job))),
        ),
    )


def _tool_names() -> dict[str, str]:
    return {
        "move": _("Move"),
        "brick": _("Brick"),
        "wall": _("Wall"),
        "cork": _("Cork"),
        "lamp": _("Lamp"),
        "erase": _("Erase"),
    }


def _advice(tool: str) -> str:
    if tool == "move":
        return _("Click an object to choose it, and drag it to move it.")
    if tool == "wall":
        return _("Drag in the world from one end of the wall to the other.")
    if tool == "erase":
        return _("Click an object to take it away.")
    return _("Click in the world to add one, or press Enter there to put it in the middle.")


def _chosen(desk: RobotDesk) -> str:
    if not (thing := desk.editing.chosen):
        return _("No object is chosen")
    name, box = _tool_names().get(type(thing).__name__.lower(), "?"), thing.box
    return f"{name}: x {box.x:.0f} mm, y {box.y:.0f} mm, {box.degrees:.0f}°"


def _has_stored_grid(desk: RobotDesk) -> bool:
    return desk.worlds.now.base is not None or desk.worlds.now.gaps is not None
