"""A world as the kernels see it."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kheplab.jit import helper
from kheplab.robot.objects import CELL
from kheplab.robot.world import Grid, World
from kheplab.simd import Vector, convert, gather

MARGIN = 64  # occupied cells added on every side, so that no look-up needs a bounds check
ROOMY = 255  # the clearance map's ceiling: nothing within 16 cells
BAND, BAND_OVERLAP = 128, 16  # rows
STRIP_STEP, STRIP_WIDTH = 4, 32  # columns
# All that a sensor samples is in a square of 29 cells, and this near to the square's middle.
WINDOW_MIDDLE, WINDOW_REACH = 14, 205  # cells; squared cells
LAMP_RANGE = 250  # mm
SIGHT_SIDE = 2 * LAMP_RANGE + 1
MOST_SIGHTS = 256
UNKNOWN, IN_SIGHT, HIDDEN = range(3)


class Arena(NamedTuple):
    """On every map, the world's cell (0, 0) is at row MARGIN and column MARGIN."""

    # [strip, row]: a bit for each of 32 cells, set if it is occupied. A strip starts at every
    # fourth column, so all that a sensor can see is in one, and in 32 neighbouring numbers.
    strips: NDArray[np.uint32]
    is_near: NDArray[np.uint8]  # [strip, row]: whether a sensor that looks there may see anything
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
    strips, clearance = _strips(occupied), _clearance(occupied)
    is_near = _near(clearance, len(strips))
    return Arena(strips, is_near, clearance, lamps.reshape(-1, 2), world.shadows, sight)


@helper
def cell_of(arena: Arena, x: Vector, y: Vector) -> Vector:
    """The flat index into the clearance map, for points in mm."""
    row, column = convert(np.floor(y / CELL), np.int32), convert(np.floor(x / CELL), np.int32)
    return (row + MARGIN) * arena.clearance.shape[1] + column + MARGIN


@helper
def clearance_at(arena: Arena, cells: Vector) -> Vector:
    return convert(convert(gather(arena.clearance, cells), np.int32) & ROOMY, np.float64)


@helper
def is_occupied(arena: Arena, row: int, column: int) -> bool:
    """Of a cell of the world, or beyond it."""
    row, column = row + MARGIN, column + MARGIN
    if not (0 <= row < arena.clearance.shape[0] and 0 <= column < arena.clearance.shape[1]):
        return True
    return bool(arena.strips[column // STRIP_STEP, row] >> column % STRIP_STEP & 1)


def _strips(occupied: Grid) -> NDArray[np.uint32]:
    rows, columns = occupied.shape
    pairs = -(-columns // (2 * STRIP_STEP))  # of strips: one starts at a byte, and one within it
    wider = np.pad(occupied, ((0, 0), (0, 2 * STRIP_WIDTH)), constant_values=True)
    strips = np.empty((2 * pairs, rows), np.uint32)
    for odd in 0, 1:
        packed = np.packbits(wider[:, odd * STRIP_STEP :], axis=1, bitorder="little")
        strips[odd::2] = sliding_window_view(packed, 4, axis=1).view("<u4")[:, :pairs, 0].T
    return strips


def _near(clearance: NDArray[np.uint8], strips: int) -> NDArray[np.uint8]:
    is_near = np.zeros((strips, len(clearance)), np.uint8)
    for column in range(WINDOW_MIDDLE, WINDOW_MIDDLE + STRIP_STEP):
        middles = clearance[WINDOW_MIDDLE:, column::STRIP_STEP].T
        is_near[: len(middles), :-WINDOW_MIDDLE] |= middles <= WINDOW_REACH
    return is_near


def _clearance(occupied: Grid) -> NDArray[np.uint8]:
    """A band of rows at a time, so that a large world's working space stays in the cache."""
    clearance = np.empty(occupied.shape, np.uint8)
    for top in range(0, len(occupied), BAND):
        first = max(top - BAND_OVERLAP, 0)
        band = _squared_distances(occupied[first : top + BAND + BAND_OVERLAP])
        clearance[top : top + BAND] = band[top - first :][:BAND]
    return clearance


def _squared_distances(occupied: Grid) -> NDArray[np.uint16]:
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
    return squares
