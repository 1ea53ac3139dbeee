"""The free space of a world: where the robot fits, where it starts and what it can reach."""

from functools import cached_property
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.arena import build_arena
from kheplab.robot.body import Pose
from kheplab.robot.contact import mark_fitting
from kheplab.robot.motion import SQUARE
from kheplab.robot.objects import CELL
from kheplab.robot.world import Grid, World


class Space:
    """All that is worked out once for a world. Get it from `space_of`."""

    def __init__(self, world: World) -> None:
        self.arena = build_arena(world)
        self._title = f"'{world.name}'" if world.name else _("this world")
        self._width, self._height, self._start_area = world.width, world.height, world.start_area
        rows, columns = world.grid.shape
        self._xs, self._ys = (np.arange(columns) + 0.5) * CELL, (np.arange(rows) + 0.5) * CELL
        self.squares = (int(-(-world.height // SQUARE)), int(-(-world.width // SQUARE)))
        self._squares_of_region: dict[int, Grid] = {}

    def checked_pose(self, pose: ArrayLike) -> Pose:
        """`pose` with its heading in -pi..pi, if the robot fits there."""
        x, y, heading = finite_array("pose", pose, (3,), np.float64).tolist()
        if not (0 <= x <= self._width and 0 <= y <= self._height):
            raise InputError(
                _(
                    "The point ({x:g}, {y:g}) is outside {world}, which is {width} × {height} mm.",
                    x=x,
                    y=y,
                    world=self._title,
                    width=self._width,
                    height=self._height,
                )
            )
        if (free := self.nearest_free(x, y)) != (x, y):
            raise InputError(
                _(
                    "At ({x:g}, {y:g}) the robot, 55 mm across, would be inside a wall or an "
                    "obstacle. The nearest free position is ({free_x:g}, {free_y:g}).",
                    x=x,
                    y=y,
                    free_x=free[0],
                    free_y=free[1],
                )
            )
        return Pose(x, y, float(wrapped(np.array(heading))))

    def nearest_free(self, x: float, y: float) -> tuple[float, float]:
        """The point itself if the robot fits there, or else the nearest cell's centre."""
        inside = 0 <= x <= self._width and 0 <= y <= self._height
        if inside and self._fitting(np.array([x], float), np.array([y], float)).item():
            return x, y
        rows, columns = self._shore
        nearest = np.hypot(self._xs[columns] - x, self._ys[rows] - y).argmin()
        return float(self._xs[columns[nearest]]), float(self._ys[rows[nearest]])

    def random_poses(self, luck: NDArray[np.uint64]) -> NDArray[np.float64]:
        """A start (x, y, heading) for each row of two random 64-bit numbers."""
        cells = self._start_cells[luck[:, 0] % np.uint64(len(self._start_cells))]
        rows, columns = np.divmod(cells, len(self._xs))
        headings = (luck[:, 1] / 2.0**63 - 1) * np.pi
        return np.column_stack([self._xs[columns], self._ys[rows], headings])

    def regions_at(self, poses: NDArray[np.float64]) -> NDArray[np.int32]:
        """The region of each pose, or 0 in a niche so tight that it belongs to none."""
        # A robot that touches a wall fits, although the centre of its own cell may not.
        columns, rows = (poses[:, :2] // CELL).astype(int).T
        around = (self._regions[rows + i, columns + j] for i, j in product((-1, 0, 1), repeat=2))
        return np.array([*around]).max(axis=0)

    def reachable_squares(self, region: int) -> Grid:
        """The squares that the robot's centre can get to in a region."""
        if region not in self._squares_of_region:
            cells = self._regions == (region or -1)
            for axis in 1, 0:
                edges = range(0, cells.shape[axis], SQUARE // CELL)
                cells = np.logical_or.reduceat(cells, edges, axis)
            self._squares_of_region[region] = cells
        return self._squares_of_region[region]

    def _fitting(self, xs: NDArray[np.float64], ys: NDArray[np.float64]) -> Grid:
        fitting = np.empty((len(ys), len(xs)), bool)
        mark_fitting(self.arena, xs, ys, fitting)
        return fitting

    @property
    def _free(self) -> Grid:
        """The cells on whose centre the robot fits. It is an error that there is none."""
        if not self._regions.any():
            raise InputError(
                _(
                    "There is no free space for the robot, 55 mm across, in {world}. If it came "
                    "from a .world file, try `kheplab world rescan`.",
                    world=self._title,
                )
            )
        return self._regions > 0

    @cached_property
    def _shore(self) -> tuple[NDArray[np.intp], ...]:
        """The rows and columns of the free cells that lie next to one that is not."""
        from scipy import ndimage

        return np.nonzero(self._free & ~ndimage.binary_erosion(self._free, np.ones((3, 3), bool)))

    @cached_property
    def _regions(self) -> NDArray[np.int32]:
        """A number for each connected region of cells where the robot fits, and 0 elsewhere."""
        from scipy import ndimage

        regions = np.empty((len(self._ys), len(self._xs)), np.int32)
        ndimage.label(self._fitting(self._xs, self._ys), np.ones((3, 3)), output=regions)
        return regions

    @cached_property
    def _start_cells(self) -> NDArray[np.int32]:
        allowed = self._free
        if self._start_area is None:
            count = self._regions.max() + 1
            sizes = np.zeros(count, int)
            for rows in np.array_split(self._regions, 20):  # bincount copies what it is given
                sizes += np.bincount(rows.ravel(), minlength=count)
            allowed = self._regions == 1 + sizes[1:].argmax()
        else:
            left, top, right, bottom = self._start_area
            allowed &= np.outer(
                (top < self._ys + CELL / 2) & (self._ys - CELL / 2 < bottom),
                (left < self._xs + CELL / 2) & (self._xs - CELL / 2 < right),
            )
            if not allowed.any():
                raise InputError(
                    _("There is no free space in the start area of {world}.", world=self._title)
                )
        columns = np.arange(allowed.shape[1], dtype=np.int32)
        cells, ends = np.empty(np.count_nonzero(allowed), np.int32), allowed.sum(axis=1).cumsum()
        for row, end in enumerate(ends.tolist()):  # flatnonzero would take twice the memory
            own = columns[allowed[row]] + row * len(columns)
            cells[end - len(own) : end] = own
        return cells


_spaces: WeakKeyDictionary[World, Space] = WeakKeyDictionary()


def space_of(world: World) -> Space:
    instance("world", world, World)
    if world not in _spaces:
        _spaces[world] = Space(world)
    return _spaces[world]


def wrapped(headings: NDArray[np.float64]) -> NDArray[np.float64]:
    """Any headings in -pi..pi. Those already there keep every bit."""
    return np.where(np.abs(headings) <= np.pi, headings, (headings + np.pi) % (2 * np.pi) - np.pi)
