"""Above the world: which world, which driver, how many robots, or a real one."""

from collections.abc import Callable, Mapping

from nicegui import ui

from kheplab import defaults
from kheplab.desk.driving import MOST_ROBOTS
from kheplab.desk.link import ports
from kheplab.desk.robot import EVOLVED, TAUGHT, RobotDesk
from kheplab.desk.typed import typed_number
from kheplab.i18n import _
from kheplab.ui import controls
from kheplab.ui.controls import Setting, box, button, icon_button
from kheplab.ui.page import Page

BY_HAND, OWN_WORLD = "/hand", "/own"  # no file can have these names


def choices(page: Page[RobotDesk]) -> None:
    desk, driving, state = page.desk, page.desk.driving, page.desk.state

    def worlds() -> Mapping[str, str]:
        name = desk.worlds.now.name
        own = (
            {}
            if desk.world_name
            else {OWN_WORLD: _("{name} (yours)", name=_titles().get(name, name))}
        )
        return own | {name: _titles().get(name, name) for name in desk.shelf.worlds()}

    def drivers() -> Mapping[str, str]:
        own = {TAUGHT: _("Your network"), EVOLVED: _("Evolved")}
        listed = dict.fromkeys([*desk.own_drivers, *desk.shelf.controllers(), state.driver])
        return {name: (_titles() | own).get(name, name) for name in listed} | {
            BY_HAND: _("Arrow keys")
        }

    async def choose_driver(name: str) -> None:
        if name == BY_HAND:
            desk.take_by_hand()
            page.focus("canvas")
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


def _titles() -> dict[str, str]:
    """Of the built-in worlds and controllers."""
    return {
        "empty": _("Empty"),
        "room": _("Room"),
        "apartment": _("Apartment"),
        "arena": _("Arena"),
        "round": _("Round"),
        "loop": _("Loop"),
        "maze": _("Maze"),
        "forest": _("Forest"),
        "clutter": _("Clutter"),
        "lamps": _("Lamps"),
        "deceptive": _("Deceptive"),
        "explorer": _("Explorer"),
        "classic": _("Classic"),
        "braitenberg": "Braitenberg",
        "rule": _("Rule"),
        "hebbian": _("Hebbian"),
        "light-seeking": _("Light-seeking"),
        "light-fleeing": _("Light-fleeing"),
    }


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
