"""The world editor: what a press, a drag or a key does to the objects."""

import math
from collections.abc import Callable
from dataclasses import replace

from kheplab.robot.objects import Brick, Cork, Lamp, Thing, Unknown, Wall
from kheplab.robot.world import World

type Point = tuple[float, float]

TOOLS = ("move", "brick", "wall", "cork", "lamp", "erase")
REACH = 0.012  # of the world's size: how near a press must be to pick a thing
SHORTEST_DRAG, NEW_WALL = 6, 200  # mm
TURN = 15  # degrees


class Editing:
    """`commit` is given each new world, and may refuse it with an error."""

    def __init__(self, world: Callable[[], World], commit: Callable[[World], None]) -> None:
        self._world, self._commit = world, commit
        self.tool = TOOLS[0]
        self.draft: Thing | None = None  # what a release, or a click, would leave there
        self._position: int | None = None
        self._pressed: Point | None = None

    @property
    def chosen(self) -> Thing | None:
        objects, position = self._world().objects, self._position
        return objects[position] if position is not None and position < len(objects) else None

    def choose_none(self) -> None:
        self._position = self.draft = self._pressed = None

    def choose_next(self, step: int) -> None:
        if count := len(self._world().objects):
            self._position = (-(step > 0) if self._position is None else self._position) + step
            self._position %= count

    def press(self, x: float, y: float) -> None:
        self._pressed = x, y
        self._position = self._thing_at(x, y) if self.tool in ("move", "erase") else None
        self.point_at(x, y)

    def point_at(self, x: float, y: float) -> None:
        start, self.draft = self._pressed or (x, y), None
        is_drag = math.dist(start, (x, y)) >= SHORTEST_DRAG
        if self.tool == "wall" and is_drag:
            self.draft = Wall(round(start[0]), round(start[1]), round(x), round(y))
        elif self.tool not in ("move", "erase"):
            self.draft = _new(self.tool, round(x), round(y))
        elif self.tool == "move" and is_drag and (chosen := self.chosen):
            self.draft = self._shifted(chosen, round(x - start[0]), round(y - start[1]), 0)

    def release(self) -> None:
        pressed, draft, self._pressed, self.draft = self._pressed, self.draft, None, None
        if pressed and self.tool == "erase":
            self.delete()
        elif pressed and draft and self.tool == "move":
            self._replace(draft)
        elif pressed and draft:
            self._commit(self._world().adding(draft))
            self._position = len(self._world().objects) - 1

    def add_in_middle(self) -> None:
        """For the keyboard."""
        if self.tool not in ("move", "erase"):
            self.press(self._world().width / 2, self._world().height / 2)
            self.release()

    def shift(self, dx: float, dy: float, degrees: float = 0) -> None:
        if chosen := self.chosen:
            self._replace(self._shifted(chosen, dx, dy, degrees))

    def switch_lamp(self) -> None:
        if isinstance(lamp := self.chosen, Lamp):
            self._replace(replace(lamp, lit=not lamp.lit))

    def delete(self) -> None:
        self._replace()
        self._position = None

    def _replace(self, *things: Thing) -> None:
        if self.chosen and self._position is not None and things != (self.chosen,):
            self._commit(self._world().replacing(self._position, *things))

    def _shifted(self, thing: Thing, dx: float, dy: float, degrees: float) -> Thing:
        """Its centre stays within the world, so that it can always be picked again."""
        box, world = thing.box, self._world()
        x, y = min(max(box.x + dx, 0), world.width), min(max(box.y + dy, 0), world.height)
        return thing.placed(x, y, box.degrees + degrees)

    def _thing_at(self, x: float, y: float) -> int | None:
        """The nearest; among those that lie on one another, the last."""
        world = self._world()
        found = [
            (thing.box.distance(x, y), -position)
            for position, thing in enumerate(world.objects)
            if not isinstance(thing, Unknown)
        ]
        distance, position = min(found, default=(math.inf, 0))
        return -position if distance <= REACH * max(world.width, world.height) else None


def _new(tool: str, x: float, y: float) -> Thing:
    if tool == "wall":
        return Wall(x - NEW_WALL / 2, y, x + NEW_WALL / 2, y)
    return Brick(x, y) if tool == "brick" else Cork(x, y) if tool == "cork" else Lamp(x, y)
