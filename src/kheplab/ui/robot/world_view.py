"""The world on its canvas, and what the pointer and the keys do there."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nicegui import ui

from kheplab.desk.editing import TURN
from kheplab.desk.robot import RobotDesk
from kheplab.i18n import _
from kheplab.plots.world_picture import world_picture
from kheplab.robot.body import RADIUS
from kheplab.robot.world import World
from kheplab.ui.page import Page
from kheplab.ui.picture import data_url
from kheplab.ui.robot.scene import KNOB_RADIUS, knob_of, scene

FLOOR_PIXELS = 1000
NUDGE = 10  # mm
DIRECTIONS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}


class WorldView(ui.element, component="world_view.js"):
    def __init__(self, page: Page[RobotDesk]) -> None:
        super().__init__()
        self._page, self._desk = page, page.desk
        self._floor: World | None = None
        self._scene: dict[str, Any] = {}
        self._grip: Callable[[float, float], None] | None = None  # what a drag is doing
        self._hovers = False  # over a robot or its knob
        self.classes("world").props["label"] = _("The world. The arrow keys drive the robot.")
        self.on("pointer", lambda event: self._pointer(*event.args))
        self.on("arrows", lambda event: page.attempt(self._desk.steer, event.args))
        self.on(
            "shortcut", lambda event: page.attempt(self._shortcuts().get(event.args, lambda: None))
        )
        page.watch(self._redraw, live=True)

    @property
    def _is_editing(self) -> bool:
        return self._desk.state.tab == "edit"

    @property
    def _slack(self) -> float:
        """A few pixels, in mm."""
        return max(self._desk.driving.world.width, self._desk.driving.world.height) / 120

    def _redraw(self) -> None:
        desk, world = self._desk, self._desk.driving.world
        if world is not self._floor:
            self._floor, picture = world, data_url(world_picture(world, FLOOR_PIXELS))
            self.run_method("setFloor", picture, world.width, world.height)
        places = self._is_editing and desk.editing.tool != "move"
        now = scene(desk, desk.driving.moment(), self._is_editing) | {
            "cursor": "grab" if self._hovers else "crosshair" if places else "default",
            "keys": [*self._shortcuts()],
            "byHand": desk.hand is not None,
            "isRewound": desk.driving.cursor is not None,
        }
        if now != self._scene:
            self._scene = now
            self.run_method("show", now)

    def _shortcuts(self) -> dict[str, Callable[[], object]]:
        desk, editing = self._desk, self._desk.editing
        edits = self._is_editing and editing.chosen is not None
        shift = editing.shift if edits else self._shift_robot
        keys: dict[str, Callable[[], object]] = {
            " ": lambda: desk.run(not desk.is_running),
            ".": desk.step,
            "q": partial(shift, 0, 0, -TURN),
            "e": partial(shift, 0, 0, TURN),
        }
        if desk.driving.cursor is not None:
            keys["ArrowLeft"] = lambda: desk.rewind(desk.driving.shown_step - 1)
            keys["ArrowRight"] = lambda: desk.rewind(
                min(desk.driving.shown_step + 1, desk.driving.live.steps - 1)
            )
        for key, (dx, dy) in DIRECTIONS.items():
            keys[key if edits else f"Shift+{key}"] = partial(shift, NUDGE * dx, NUDGE * dy, 0)
        if self._is_editing:
            keys |= dict.fromkeys(("Delete", "Backspace"), editing.delete)
            keys |= {"Enter": editing.add_in_middle, "Escape": editing.choose_none}
            keys |= {
                "Ctrl+z": partial(desk.travel_worlds, -1),
                "Ctrl+y": partial(desk.travel_worlds, 1),
            }
        return keys

    def _shift_robot(self, dx: float, dy: float, degrees: float) -> None:
        driving = self._desk.driving
        driving.place(*driving.poses[driving.focus] + (dx, dy, -math.radians(degrees)))

    async def _pointer(self, phase: str, x: float, y: float) -> None:
        editing = self._desk.editing
        if phase == "press":
            await self._page.attempt(self._press, x, y)
        elif phase == "release":
            self._grip = None
            await self._page.attempt(editing.release)
        elif self._grip:
            self._grip(x, y)
            self._page.refresh(only_live=True)
        elif phase == "leave" or not self._desk.is_running or self._is_editing:
            self._hovers = phase == "move" and self._handle_at(x, y) is not None
            if self._is_editing:
                editing.point_at(x, y)
                editing.draft = None if phase == "leave" or self._hovers else editing.draft
            self._redraw()

    def _handle_at(self, x: float, y: float) -> tuple[int, bool] | None:
        """The robot under the pointer, and whether that is on its knob."""
        driving = self._desk.driving
        poses, slack = driving.poses, self._slack
        distances = np.hypot(*(poses[:, :2] - (x, y)).T)
        knob = math.dist(knob_of(poses[driving.focus]), (x, y))
        if not self._desk.is_running and knob < min(KNOB_RADIUS + slack, distances.min()):
            return driving.focus, True
        return (int(distances.argmin()), False) if distances.min() < RADIUS + slack else None

    def _press(self, x: float, y: float) -> None:
        driving = self._desk.driving
        if not (handle := self._handle_at(x, y)):
            if self._is_editing:
                self._desk.editing.press(x, y)
            return
        driving.focus, by_knob = handle
        from_x, from_y, heading = driving.poses[driving.focus].tolist()
        self._desk.editing.choose_none()
        has_moved = False

        def drag(to_x: float, to_y: float) -> None:
            nonlocal has_moved
            has_moved = has_moved or math.dist((x, y), (to_x, to_y)) > self._slack
            if not has_moved:  # a click that slips must not end the run
                return
            self._desk.run(False)
            if by_knob:
                driving.place(from_x, from_y, math.atan2(from_y - to_y, to_x - from_x))
            else:
                driving.place(from_x + to_x - x, from_y + to_y - y, heading)

        self._grip = drag
