"""The solid body: a disc that never overlaps an occupied cell or the world's edge.

A step is at most 5.5 mm and the disc is 55 mm across, so no wall can be jumped, and it is enough
to test where a step ends.
"""

import math

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import helper, kernel
from kheplab.robot.arena import MARGIN, Arena
from kheplab.robot.body import RADIUS
from kheplab.robot.objects import CELL

CONTACT_MODES = ("slide", "block", "stop")
SLIDE, BLOCK, STOP = range(len(CONTACT_MODES))

NEEDED = (RADIUS / CELL) ** 2  # clearance, in squared cells
PLENTY = math.ceil((RADIUS / CELL + math.sqrt(2)) ** 2)  # at one corner, enough for the whole cell
SKIN = 0.01  # mm left between a sliding robot and the wall
PUSHES = 3  # enough for a corner, where a push off one wall lands on the other


@helper
def fits(arena: Arena, x: float, y: float) -> bool:
    """Whether the body fits with its centre at (x, y), which is in the world or a step from it."""
    row, column = np.uint64(int(y / CELL) + MARGIN), np.uint64(int(x / CELL) + MARGIN)
    return bool(arena.clearance[row, column] >= PLENTY or _clearance(arena, x, y)[0] >= NEEDED)


@helper
def slide(
    arena: Arena, x: float, y: float, wanted_x: float, wanted_y: float
) -> tuple[float, float]:
    """Where an obstructed step from (x, y) ends: pushed clear, and no longer than it was."""
    longest = (wanted_x - x) ** 2 + (wanted_y - y) ** 2
    clearance, away_x, away_y = _clearance(arena, wanted_x, wanted_y)
    for _push in range(PUSHES):
        away = math.sqrt(away_x * away_x + away_y * away_y)
        if away == 0:
            break
        push = (RADIUS + SKIN - CELL * math.sqrt(clearance)) / away
        dx, dy = wanted_x + push * away_x - x, wanted_y + push * away_y - y
        length = dx * dx + dy * dy
        share = math.sqrt(longest / length) if length > longest else 1.0
        wanted_x, wanted_y = x + share * dx, y + share * dy
        clearance, away_x, away_y = _clearance(arena, wanted_x, wanted_y)
        if clearance >= NEEDED:
            return wanted_x, wanted_y
    return x, y


@kernel
def mark_fitting(
    arena: Arena, xs: NDArray[np.float64], ys: NDArray[np.float64], fitting: NDArray[np.bool_]
) -> None:
    """Set `fitting[row, column]` to whether the body fits at (xs[column], ys[row])."""
    for row in range(len(ys)):
        for column in range(len(xs)):
            fitting[row, column] = fits(arena, xs[column], ys[row])


@helper
def _clearance(arena: Arena, x: float, y: float) -> tuple[float, float, float]:
    """The squared cells from (x, y) to the nearest obstacle, and a direction away from it.

    It is exact beside a flat wall or a corner that sticks out, and elsewhere never too large.
    """
    left, top = np.floor(x / CELL), np.floor(y / CELL)
    across, down = x / CELL - left, y / CELL - top
    column, row, one = np.uint64(int(left) + MARGIN), np.uint64(int(top) + MARGIN), np.uint64(1)
    top_left = float(arena.clearance[row, column])
    top_right = float(arena.clearance[row, column + one])
    bottom_left = float(arena.clearance[row + one, column])
    bottom_right = float(arena.clearance[row + one, column + one])

    above, below = (
        _between(top_left, top_right, across),
        _between(bottom_left, bottom_right, across),
    )
    away_x = (top_right - top_left) * (1 - down) + (bottom_right - bottom_left) * down
    return _between(above, below, down), away_x, below - above


@helper
def _between(start: float, end: float, share: float) -> float:
    """A lower bound on the squared distance part-way across a cell, from that at its two sides.

    To any one occupied cell it is constant or a parabola that bends by share * (1 - share), and it
    does not turn inside a cell.
    """
    parabola = start + (end - start) * share - share * (1 - share)
    return max(parabola, min(start, end))
