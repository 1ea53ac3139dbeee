"""A world: its objects, and the one grid of cells that is sensed, collided with and drawn."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, number, shown, whole_number
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.robot.objects import CELL, FARTHEST, Lamp, Thing

type Grid = NDArray[np.bool_]  # [row, column]; True is occupied

MOST_CELLS = 100_000_000  # 20 m by 20 m
MOST_OBJECTS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class World(Frozen):
    """A world never changes: each edit gives a new one. Its edge is a wall.

    `base` marks cells that are occupied although no object covers them, and `gaps` marks cells
    that are free although one does. Random starts are drawn from `start_area`, which is (left,
    top, right, bottom) in mm, or else from the largest region in which the robot fits.
    """

    objects: Sequence[Thing] = ()
    _: KW_ONLY
    width: float = 1000  # mm
    height: float = 1000
    name: str = ""
    shadows: bool = True  # whether obstacles block light
    start_area: tuple[float, float, float, float] | None = None
    base: Grid | None = None
    gaps: Grid | None = None

    def __post_init__(self) -> None:
        shape = grid_shape(self.width, self.height)
        settled = {
            "name": str(self.name),
            "shadows": bool(self.shadows),
            "objects": _things(self.objects),
            "height": shape[0] * CELL,
            "width": shape[1] * CELL,
            "start_area": _area(self.start_area),
            "base": _raster("base", self.base, shape),
            "gaps": _raster("gaps", self.gaps, shape),
        }
        self.__setstate__(settled)

    @classmethod
    def from_grid(
        cls, occupied: ArrayLike, objects: Iterable[Thing] = (), **settings: Any
    ) -> World:
        """The world whose grid of 2 mm cells is exactly `occupied`, whatever `objects` cover."""
        grid = _cells("occupied", occupied, ("rows", "columns"))
        height, width = CELL * np.array(grid.shape)
        world = cls(tuple(objects), width=width, height=height, **settings)
        return replace(world, base=grid & ~world.grid, gaps=world.grid & ~grid)

    @cached_property
    def grid(self) -> Grid:
        """Read-only, [row, column]. The point (x, y) is in row y // 2 and column x // 2."""
        grid = self.covered_by(self.objects)
        if self.gaps is not None:
            grid &= ~self.gaps
        if self.base is not None:
            grid |= self.base
        grid.flags.writeable = False
        return grid

    @property
    def lamps(self) -> list[Lamp]:
        return [thing for thing in self.objects if isinstance(thing, Lamp)]

    def covered_by(self, things: Iterable[Thing]) -> Grid:
        """The cells of this world that `things` cover."""
        grid = np.zeros(grid_shape(self.width, self.height), bool)
        for thing in things:
            for row, column, mask in thing.footprint():
                mask = mask[max(0, -row) :, max(0, -column) :]
                window = grid[max(0, row) :, max(0, column) :][: mask.shape[0], : mask.shape[1]]
                window |= mask[: window.shape[0], : window.shape[1]]
        return grid

    def adding(self, *things: Thing) -> World:
        things = _things(things)
        gaps = None if self.gaps is None else self.gaps & ~self.covered_by(things)
        return replace(self, objects=(*self.objects, *things), gaps=gaps)

    def removing(self, *things: Thing) -> World:
        unwanted = set(_things(things))
        for thing in unwanted - set(self.objects):
            raise InputError(_("This world has no {thing}.", thing=thing))
        return replace(self, objects=[thing for thing in self.objects if thing not in unwanted])

    def replacing(self, position: int, *things: Thing) -> World:
        """With `things`, or nothing, in the place of `objects[position]`."""
        position = whole_number("position", position, 0, len(self.objects) - 1)
        objects = (*self.objects[:position], *things, *self.objects[position + 1 :])
        return replace(self.adding(*things), objects=objects)

    def rescanned(self) -> World:
        """This world with a grid made from its objects alone."""
        return replace(self, base=None, gaps=None)

    def __repr__(self) -> str:
        return (
            f"<World {self.name!r}: {self.width} x {self.height} mm, {len(self.objects)} objects>"
        )

    def _repr_png_(self) -> bytes:
        from kheplab.plots.notebook import world_png

        return world_png(self)


def grid_shape(width: float, height: float) -> tuple[int, int]:
    """The rows and columns of a world of this size in mm."""
    rows = math.ceil(number("height", height, CELL, FARTHEST) / CELL)
    columns = math.ceil(number("width", width, CELL, FARTHEST) / CELL)
    if rows * columns > MOST_CELLS:
        raise InputError(
            _(
                "A world of {width:,.0f} × {height:,.0f} mm is too large; the limit is {most} m².",
                width=width,
                height=height,
                most=MOST_CELLS * CELL**2 // 1000**2,
            )
        )
    return rows, columns


def _things(things: Iterable[Thing]) -> tuple[Thing, ...]:
    things = tuple(things) if isinstance(things, Iterable) else (things,)
    whole_number(_("the number of objects"), len(things), 0, MOST_OBJECTS)
    for thing in things:
        if not isinstance(thing, Thing):
            raise InputError(
                _("A world holds bricks, walls, corks and lamps, not {thing}.", thing=shown(thing))
            )
    return things


def _area(area: ArrayLike | None) -> tuple[float, ...] | None:
    if area is None:
        return None
    left, top, right, bottom = finite_array("start_area", area, (4,), np.float64).tolist()
    if right <= left or bottom <= top:
        raise InputError(
            _("start_area must be (left, top, right, bottom) in mm, not {area}.", area=area)
        )
    return left, top, right, bottom


def _cells(name: str, cells: ArrayLike, shape: tuple[int | str, ...]) -> Grid:
    return finite_array(name, cells, shape, np.float32).astype(bool)


def _raster(name: str, cells: Grid | None, shape: tuple[int, int]) -> Grid | None:
    if cells is None:
        return None
    raster = _cells(name, cells, shape)
    return raster if raster.any() else None
