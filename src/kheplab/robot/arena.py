"""A world as the kernels see it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.robot.world import Grid, World

MARGIN = 64  # occupied cells added on every side, so that no look-up needs a bounds check
ROOMY = 255  # the clearance map's ceiling: nothing within 16 cells
LAMP_RANGE = 250  # mm
SIGHT_SIDE = 2 * LAMP_RANGE + 1
MOST_SIGHTS = 256
UNKNOWN, IN_SIGHT, HIDDEN = range(3)


class Arena(NamedTuple):
    """The two maps have one shape, and the world's cell (0, 0) at [MARGIN, MARGIN]."""

    occupied: NDArray[np.uint8]  # 0 or 1
    clearance: NDArray[np.uint8]  # squared cells from a cell's top left corner to an obstacle
    lamps: NDArray[np.float64]  # x, y of each lit lamp
    shadows: bool
    # For each of the first lamps and each whole mm around it, whether it is in sight from there.
    # Kernels fill this in as they go. Threads that race write the same value.
    sight: NDArray[np.uint8]


def build_arena(world: World) -> Arena:
    occupied = np.pad(world.grid, MARGIN, constant_values=True)
    lamps = np.array([(lamp.x, lamp.y) for lamp in world.lamps if lamp.lit], np.float64)
    sight = np.zeros(
        (min(len(lamps), MOST_SIGHTS) * world.shadows, SIGHT_SIDE, SIGHT_SIDE), np.uint8
    )
    maps = occupied.view(np.uint8), _clearance(occupied)
    return Arena(*maps, lamps.reshape(-1, 2), world.shadows, sight)


def _clearance(occupied: Grid) -> NDArray[np.uint8]:
    """An exact distance transform up to ROOMY, one axis at a time.

    The point of an obstacle nearest to a cell's corner is itself a corner, so the squares are
    whole numbers. SciPy's transform has no ceiling, and takes ten times the time and memory.
    """
    touches = occupied.copy()
    touches[1:] |= occupied[:-1]
    touches[:, 1:] |= touches[:, :-1]
    squares = np.where(touches, np.uint16(0), np.uint16(ROOMY))
    for view in squares, squares.T:
        before = view.copy(order="K")
        for shift in range(1, int(ROOMY**0.5) + 1):
            farther = before + shift * shift
            np.minimum(view[shift:], farther[:-shift], out=view[shift:])
            np.minimum(view[:-shift], farther[shift:], out=view[:-shift])
    return squares.astype(np.uint8)
