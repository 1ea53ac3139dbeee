"""What a world is built from, and the cells that each thing covers.

Positions are centres, in mm. An object's angle is in degrees, clockwise on screen, as in `.world`
files: the opposite sense to the robot's heading.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number

CELL = 2  # mm
FARTHEST = 100_000  # mm from the origin
BRICK_LENGTH, BRICK_WIDTH = 50, 20  # mm
BRICK_REACH = 15  # cells from its centre, at any angle
CORK_HALF_WIDTHS = (1, 3, 3, 4, 4, 4, 3, 3, 1)  # cells, row by row
LAMP_RADIUS = 12  # mm, as it is drawn
THICKEST_WALL = 2_000  # mm
WALL_PIECE = 500  # mm; a slanting wall in one patch would cost its length squared


class Patch(NamedTuple):
    """A mask of covered cells, and the row and column of its top left corner."""

    row: int
    column: int
    mask: NDArray[np.bool_]


class Box(NamedTuple):
    """The rectangle round a thing."""

    x: float
    y: float
    length: float
    width: float
    degrees: float = 0

    def corners(self, margin: float = 0) -> NDArray[np.float64]:
        halves = np.array([self.length, self.width]) / 2 + margin
        offsets = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * halves
        return np.asarray(offsets @ self._axes() + (self.x, self.y))

    def distance(self, x: float, y: float) -> float:
        """Of a point from it; 0 inside."""
        along, across = np.abs(self._axes() @ (x - self.x, y - self.y))
        return math.hypot(max(along - self.length / 2, 0), max(across - self.width / 2, 0))

    def _axes(self) -> NDArray[np.float64]:
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        return np.array([(cos, sin), (-sin, cos)])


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

    @property
    def box(self) -> Box:
        fields = vars(self)
        return Box(fields["x"], fields["y"], 2 * LAMP_RADIUS, 2 * LAMP_RADIUS)

    def placed(self, x: float, y: float, degrees: float) -> Self:
        """The same thing with its centre at (x, y), and at this angle if it has one."""
        place = {"x": x, "y": y, "degrees": degrees % 360}
        return replace(self, **{name: place[name] for name in place if name in vars(self)})


@dataclass(frozen=True)
class Brick(Thing):
    """A 50 x 20 mm block, lying left to right at 0 degrees."""

    x: float
    y: float
    degrees: float = 0

    def footprint(self) -> Iterator[Patch]:
        yield _centred(self.x, self.y, _brick_mask(self.degrees))

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, BRICK_LENGTH, BRICK_WIDTH, self.degrees)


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

    @property
    def box(self) -> Box:
        x, y, (dx, dy) = (self.x1 + self.x2) / 2, (self.y1 + self.y2) / 2, self.direction
        degrees = math.degrees(math.atan2(dy, dx)) % 360
        return Box(x, y, self.length + self.thickness, self.thickness, degrees)

    def placed(self, x: float, y: float, degrees: float) -> Self:
        angle, half = math.radians(degrees), self.length / 2
        dx, dy = half * math.cos(angle), half * math.sin(angle)
        x1, y1, x2, y2 = (round(end, 6) for end in (x - dx, y - dy, x + dx, y + dy))
        return replace(self, x1=x1, y1=y1, x2=x2, y2=y2)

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
