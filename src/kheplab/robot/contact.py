"""The solid body: a disc that never overlaps an occupied cell or the world's edge.

A step is at most 5.5 mm and the disc is 55 mm across, so no wall can be jumped, and it is enough
to test where a step ends.
"""

import math

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import helper, kernel
from kheplab.robot.angles import length_of
from kheplab.robot.arena import Arena, cell_of, clearance_at
from kheplab.robot.body import RADIUS
from kheplab.robot.objects import CELL
from kheplab.robot.state import singly
from kheplab.simd import Vector, bits, full_like

CONTACT_MODES = ("slide", "block", "stop")
SLIDE, BLOCK, STOP = range(len(CONTACT_MODES))

NEEDED = (RADIUS / CELL) ** 2  # clearance, in squared cells
PLENTY = math.ceil((RADIUS / CELL + math.sqrt(2)) ** 2)  # at one corner, enough for the whole cell
SKIN = 0.01  # mm left between a sliding robot and the wall
PUSHES = 3  # enough for a corner, where a push off one wall lands on the other


@helper
def fits(arena: Arena, x: float, y: float) -> bool:
    """Whether the body fits with its centre at (x, y), which is in the world or a step from it."""
    xs, ys = full_like(singly(), x), full_like(singly(), y)
    is_roomy = clearance_at(arena, cell_of(arena, xs, ys))[0] >= PLENTY
    return bool(is_roomy or _clearance(arena, xs, ys)[0][0] >= NEEDED)


@helper
def meet_walls(
    arena: Arena, x: Vector, y: Vector, wanted_x: Vector, wanted_y: Vector, slides: bool
) -> tuple[Vector, Vector, Vector]:
    """Where some robots' steps from (x, y) end, and which were obstructed.

    A step that slides is pushed clear, and is no longer than it was. If that fails, it is not made.
    """
    longest = _squared(wanted_x - x, wanted_y - y)
    clearance, away_x, away_y = _clearance(arena, wanted_x, wanted_y)
    bumped = clearance < NEEDED
    for _push in range(PUSHES if slides else 0):
        away = length_of(away_x, away_y)
        is_pushed = (clearance < NEEDED) & (away > 0)
        if not bits(is_pushed):
            break
        push = (RADIUS + SKIN - CELL * np.sqrt(clearance)) / away
        dx, dy = wanted_x + push * away_x - x, wanted_y + push * away_y - y
        square = _squared(dx, dy)
        share = np.where(square > longest, np.sqrt(longest / square), 1)
        wanted_x = np.where(is_pushed, x + share * dx, wanted_x)
        wanted_y = np.where(is_pushed, y + share * dy, wanted_y)
        clearance, away_x, away_y = _clearance(arena, wanted_x, wanted_y)
    is_stuck = clearance < NEEDED
    return np.where(is_stuck, x, wanted_x), np.where(is_stuck, y, wanted_y), bumped


@kernel
def mark_fitting(
    arena: Arena, xs: NDArray[np.float64], ys: NDArray[np.float64], fitting: NDArray[np.bool_]
) -> None:
    """Set `fitting[row, column]` to whether the body fits at (xs[column], ys[row])."""
    for row in range(len(ys)):
        for column in range(len(xs)):
            fitting[row, column] = fits(arena, xs[column], ys[row])


@helper
def _squared(dx: Vector, dy: Vector) -> Vector:
    return dx * dx + dy * dy


@helper
def _clearance(arena: Arena, x: Vector, y: Vector) -> tuple[Vector, Vector, Vector]:
    """The squared cells from (x, y) to the nearest obstacle, and a direction away from it.

    It is exact beside a flat wall or a corner that sticks out, and elsewhere never too large.
    """
    across, down = x / CELL - np.floor(x / CELL), y / CELL - np.floor(y / CELL)
    top = cell_of(arena, x, y)
    bottom = top + arena.clearance.shape[1]
    top_left, top_right = clearance_at(arena, top), clearance_at(arena, top + 1)
    bottom_left, bottom_right = clearance_at(arena, bottom), clearance_at(arena, bottom + 1)

    above, below = (
        _between(top_left, top_right, across),
        _between(bottom_left, bottom_right, across),
    )
    away_x = (top_right - top_left) * (1 - down) + (bottom_right - bottom_left) * down
    return _between(above, below, down), away_x, below - above


@helper
def _between(start: Vector, end: Vector, share: Vector) -> Vector:
    """A lower bound on the squared distance part-way across a cell, from that at its two sides.

    To any one occupied cell it is constant or a parabola that bends by share * (1 - share), and it
    does not turn inside a cell.
    """
    parabola = start + (end - start) * share - share * (1 - share)
    return np.maximum(parabola, np.minimum(start, end))
