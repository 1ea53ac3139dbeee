"""What robots in one world are to each other: solid discs that proximity sensors see."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.arena import MARGIN, Arena
from kheplab.robot.body import RADIUS, SENSORS, TOUCHING
from kheplab.robot.contact import SKIN, fits
from kheplab.robot.light import hidden
from kheplab.robot.noise import SENSOR_NUMBERS
from kheplab.robot.objects import CELL
from kheplab.simd import Vector, bits, convert, load, store

SIGHT = 50  # mm from a sensor to another robot's rim
NOBODY = -1
STEPS_PER_SEARCH = 4
LONGEST_STEP = 5.5  # mm, with noise


class Neighbours(NamedTuple):
    """Each robot's list of those within `reach`. Squares of that side make it quick to find."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    reach: float  # mm between centres, with room for the steps until the next search
    steps: NDArray[np.int64]  # one number
    lists: NDArray[np.uint32]  # (robots, room)
    counts: NDArray[np.int64]
    last_in_square: NDArray[np.int32]  # [row, column], with a border of empty squares
    one_before: NDArray[np.int32]  # in the same square, for each robot


@helper
def find_neighbours(crowd: Neighbours) -> None:
    """Each robot meets those already in the nine squares around it, and then joins its own."""
    crowd.steps[0] += 1
    if crowd.steps[0] % STEPS_PER_SEARCH != 1:
        return
    for robot in range(len(crowd.x)):
        crowd.counts[robot] = 0
        row, column = _square(crowd, robot)
        for near_row in range(row - 1, row + 2):
            for near_column in range(column - 1, column + 2):
                other = crowd.last_in_square[np.uint64(near_row), np.uint64(near_column)]
                while other != NOBODY:
                    _meet(crowd, robot, np.uint32(other))
                    other = crowd.one_before[np.uint32(other)]
        crowd.one_before[robot] = crowd.last_in_square[row, column]
        crowd.last_in_square[row, column] = robot
    for robot in range(len(crowd.x)):
        crowd.last_in_square[_square(crowd, robot)] = NOBODY


@helper
def _square(crowd: Neighbours, robot: int) -> tuple[int, int]:
    return 1 + int(crowd.y[robot] / crowd.reach), 1 + int(crowd.x[robot] / crowd.reach)


@helper
def _meet(crowd: Neighbours, robot: int, other: np.uint32) -> None:
    if (crowd.x[other] - crowd.x[robot]) ** 2 + (
        crowd.y[other] - crowd.y[robot]
    ) ** 2 < crowd.reach**2:
        crowd.lists[robot, crowd.counts[robot]], crowd.lists[other, crowd.counts[other]] = (
            other,
            robot,
        )
        crowd.counts[robot] += 1
        crowd.counts[other] += 1


@helper
def see_neighbours(robots: Record, arena: Arena, crowd: Neighbours) -> None:
    """Raise each reading towards 1023 by cos(bearing) * nearness of the robot that it sees best."""
    for lane in range(robots.count):
        robot, first = robots.first + lane, lane * SENSORS
        if not crowd.counts[robot]:
            continue
        x, y = load(robots.sensor_x, first, SENSORS), load(robots.sensor_y, first, SENSORS)
        cos, sin = load(robots.sensor_cos, first, SENSORS), load(robots.sensor_sin, first, SENSORS)
        reading = convert(load(robots.proximity, first, SENSORS), np.float64)
        best: Vector = 0
        for other in crowd.lists[robot, : crowd.counts[robot]]:
            dx, dy = np.trunc(crowd.x[other]) - x, np.trunc(crowd.y[other]) - y
            square, ahead = dx * dx + dy * dy, dx * cos - dy * sin
            if not bits((square < (RADIUS + SIGHT) ** 2) & (ahead > 0)):
                continue
            distance = np.sqrt(square)
            gap, facing = np.maximum(distance - RADIUS, 0), ahead / distance
            offer = np.trunc(facing * (SIGHT - gap) * (TOUCHING - reading) / SIGHT)
            offer = np.where((facing > 0.5) & (gap < SIGHT), offer, 0)
            if bits(offer > 0):
                share = gap / distance  # of the way to the centre, which ends at the rim
                offer = _unless_hidden(arena, offer, x, y, dx * share, dy * share)
            best = np.maximum(best, offer)
        store(robots.proximity, first, convert(reading + best, np.int32))


@helper
def _unless_hidden(
    arena: Arena, offer: Vector, x: Vector, y: Vector, dx: Vector, dy: Vector
) -> Vector:
    """A line of SIGHT at most is clear if there is room all round its middle; else it is walked."""
    rows = convert(np.floor((y + dy * 0.5) / CELL) + MARGIN, np.int32)
    columns = convert(np.floor((x + dx * 0.5) / CELL) + MARGIN, np.int32)
    radius = np.sqrt(dx * dx + dy * dy) / (2 * CELL) + 1.5  # cells, from the corner of the middle's
    for sensor in range(SENSORS):
        if (
            not offer[sensor]
            or arena.clearance[rows[sensor], columns[sensor]] > radius[sensor] ** 2
        ):
            continue
        if hidden(arena, x[sensor], y[sensor], dx[sensor], dy[sensor]):
            offer = np.where(load(SENSOR_NUMBERS, 0, SENSORS) == sensor, 0, offer)
    return offer


@helper
def make_way(
    arena: Arena, crowd: Neighbours, robot: int, x: float, y: float, slides: bool
) -> tuple[float, float, bool]:
    """Where a step to (x, y) ends among the other robots, and whether one was in the way."""
    from_x, from_y = crowd.x[robot], crowd.y[robot]
    other = _overlapped(crowd, robot, x, y)
    if other != NOBODY:
        # Keep the part of the step that goes along the other's rim, if there is room for it.
        away_x, away_y = from_x - crowd.x[other], from_y - crowd.y[other]
        apart = math.sqrt(away_x * away_x + away_y * away_y)
        towards = ((from_x - x) * away_x + (from_y - y) * away_y) / apart
        push = (towards - max(apart - 2 * RADIUS - SKIN, 0)) / apart
        x, y = x + push * away_x, y + push * away_y
        if not (slides and fits(arena, x, y) and _overlapped(crowd, robot, x, y) == NOBODY):
            x, y = from_x, from_y
    crowd.x[robot], crowd.y[robot] = x, y
    return x, y, other != NOBODY


@helper
def _overlapped(crowd: Neighbours, robot: int, x: float, y: float) -> int:
    for place in range(crowd.counts[robot]):
        other = crowd.lists[robot, place]
        if (crowd.x[other] - x) ** 2 + (crowd.y[other] - y) ** 2 < (2 * RADIUS) ** 2:
            return int(np.int64(other))
    return NOBODY
