"""What a world is built from, and the cells that each thing covers.

Positions are centres, in mm. An object's angle is in degrees, clockwise on screen, as in `.world`
files: the opposite sense to the robot's heading.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number

CELL = 2  # mm
FARTHEST = 100_000  # mm from the origin
BRICK_LENGTH, BRICK_WIDTH = 50, 20  # mm
BRICK_REACH = 15  # cells from its centre, at any angle
CORK_HALF_WIDTHS = (1, 3, 3, 4, 4, 4, 3, 3, 1)  # cells, row by row
THICKEST_WALL = 2_000  # mm
WALL_PIECE = 500  # mm; a slanting wall in one patch would cost its length squared


class Patch(NamedTuple):
    """A mask of covered cells, and the row and column of its top left corner."""

    row: int
    column: int
    mask: NDArray[np.bool_]


@dataclass(frozen=True)
class Thing:
    """Anything that a world holds."""

    def __post_init__(self) -> None:
        for name, given in vars(self).items():
            # NumPy's small integers would wrap around in the geometry.
            value = vars(self)[name] = given.item() if isinstance(given, np.generic) else given
            number(f"{type(self).__name__}.{name}", value, -FARTHEST, FARTHEST)

    def footprint(self) -> Iterator[Patch]:
        """The cells that it makes into obstacles."""
        yield from ()


@dataclass(frozen=True)
class Brick(Thing):
    """A 50 x 20 mm block, lying left to right at 0 degrees."""

    x: float
    y: float
    degrees: float = 0

    def footprint(self) -> Iterator[Patch]:
        yield _centred(self.x, self.y, _brick_mask(self.degrees))


@dataclass(frozen=True)
class Cork(Thing):
    """A disc 16 mm across."""

    x: float
    y: float

    def footprint(self) -> Iterator[Patch]:
        half_widths = np.array(CORK_HALF_WIDTHS)[:, np.newaxis]
        yield _centred(self.x, self.y, np.abs(np.arange(-4, 5)) <= half_widths)


@dataclass(frozen=True)
class Lamp(Thing):
    """A light. It is no obstacle."""

    x: float
    y: float
    lit: bool = True


@dataclass(frozen=True)
class Wall(Thing):
    """A straight wall. It overhangs both ends by half its thickness, so that corners close.

    The ends are square, or half discs if `rounded`, which suits bends.
    """

    x1: float
    y1: float
    x2: float
    y2: float
    thickness: float = BRICK_WIDTH
    rounded: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        number("Wall.thickness", self.thickness, CELL, THICKEST_WALL)

    @property
    def length(self) -> float:
        return math.hypot(self.x2 - self.x1, self.y2 - self.y1)

    @property
    def direction(self) -> tuple[float, float]:
        if not self.length:
            return 1, 0
        return (self.x2 - self.x1) / self.length, (self.y2 - self.y1) / self.length

    def footprint(self) -> Iterator[Patch]:
        """The cells whose centres lie inside it."""
        (dx, dy), half = self.direction, self.thickness / 2
        for start in range(0, int(self.length) + 1, WALL_PIECE):
            ends = np.array([start, min(start + WALL_PIECE, self.length)])
            columns = _cells_around(self.x1 + dx * ends, 1.5 * half)
            rows = _cells_around(self.y1 + dy * ends, 1.5 * half)
            x = (columns + 0.5) * CELL - self.x1
            y = (rows[:, np.newaxis] + 0.5) * CELL - self.y1
            along, across = x * dx + y * dy, y * dx - x * dy
            inside = (-half <= along) & (along < self.length + half)
            inside &= (-half <= across) & (across < half)
            if self.rounded:
                inside &= (along - along.clip(0, self.length)) ** 2 + across**2 <= half**2
            yield Patch(rows[0], columns[0], inside)


@dataclass(frozen=True)
class Unknown(Thing):
    """A record of a `.world` file with a code that means nothing here. It is kept and ignored."""

    code: int
    x: float
    y: float
    degrees: float


def _cells_around(positions: NDArray[np.float64], margin: float) -> NDArray[np.int64]:
    first, last = (positions.min() - margin) // CELL, (positions.max() + margin) // CELL
    return np.arange(int(first), int(last) + 1)


def _centred(x: float, y: float, mask: NDArray[np.bool_]) -> Patch:
    return Patch(int(y / CELL) - len(mask) // 2, int(x / CELL) - len(mask) // 2, mask)


@lru_cache(maxsize=1024)
def _brick_mask(degrees: float) -> NDArray[np.bool_]:
    """A quadrilateral with corners on whole cells: those inside it and those along its edges."""
    angle = degrees * (math.pi / 180)
    cos_sin = np.array([math.cos(angle), math.sin(angle)])
    along = np.floor(BRICK_LENGTH / 2 / CELL * cos_sin + 0.5).astype(int)
    across = np.floor(BRICK_WIDTH / 2 / CELL * cos_sin + 0.5).astype(int)[::-1] * [-1, 1]
    corners = np.array([along + across, across - along, -along - across, along - across])
    corners += BRICK_REACH

    rows, columns = np.indices((2 * BRICK_REACH + 1,) * 2)
    inside, outline = np.ones(rows.shape, bool), np.zeros(rows.shape, bool)
    for corner, edge in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
        inside &= edge[0] * (rows - corner[1]) >= edge[1] * (columns - corner[0])
        steps = np.abs(edge).max()
        # Whole-number rounding, with halves going toward the edge's end.
        travel = (2 * np.outer(np.arange(steps + 1), np.abs(edge)) + steps) // (2 * steps)
        cells = corner + np.sign(edge) * travel
        outline[cells[:, 1], cells[:, 0]] = True
    return inside | outline
