"""What robots in one world are to each other: solid discs that proximity sensors see."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.angles import length_of
from kheplab.robot.arena import Arena, cell_of, clearance_at
from kheplab.robot.body import RADIUS, SENSORS, TOUCHING
from kheplab.robot.contact import SKIN, SLIDE, fits
from kheplab.robot.light import hidden
from kheplab.robot.noise import SENSOR_NUMBERS
from kheplab.robot.objects import CELL
from kheplab.robot.state import BATCH, State
from kheplab.robot.world import World
from kheplab.simd import Vector, bits, convert, full_like, load, store

SIGHT = 50  # mm from a sensor to another robot's rim
NOBODY = -1
STEPS_PER_SEARCH = 4
LONGEST_STEP = 5.5  # mm, with noise
ROUNDING = 3  # mm: sensors and centres are truncated
BESIDE = 2 * (RADIUS + LONGEST_STEP) + 1  # mm between centres
STEPS, PAIRS, IN_SIGHT = range(3)


class Neighbours(NamedTuple):
    """The pairs within `reach` are found now and then, through squares of that side.

    At each step they are sifted for those that may see each other, and those that may touch.
    """

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    places: NDArray[np.uint32]  # (robots, 2): batch and lane
    sight: float  # mm between centres
    reach: float  # that, with room for the steps until the next search
    counts: NDArray[np.int64]  # of the STEPS so far, the PAIRS, and those IN_SIGHT
    pairs: NDArray[np.uint32]  # (room, 2)
    in_sight: NDArray[np.uint32]  # rows of `pairs`
    beside: NDArray[np.uint32]  # (robots, room): those that each may touch
    number_beside: NDArray[np.uint8]
    last_in_square: NDArray[np.int32]  # [row, column], with a border of empty squares
    one_before: NDArray[np.int32]  # in the same square, for each robot


def new_neighbours(world: World, poses: NDArray[np.float64], states: State) -> Neighbours:
    count, mounts = len(poses), np.hypot(states["mount_forward"], states["mount_left"])
    sight = max(RADIUS, float(mounts.max())) + SIGHT + RADIUS + ROUNDING
    reach = sight + 2 * LONGEST_STEP * (STEPS_PER_SEARCH - 1)
    room = 1 + count * min(count, _most_within(reach)) // 2
    squares = 3 + int(world.height / reach), 3 + int(world.width / reach)
    return Neighbours(
        poses[:, 0].copy(),
        poses[:, 1].copy(),
        np.argwhere(np.arange(BATCH) < states["count"][:, np.newaxis]).astype(np.uint32, "C"),
        sight,
        reach,
        counts=np.zeros(3, np.int64),
        pairs=np.zeros((room, 2), np.uint32),
        in_sight=np.zeros(room, np.uint32),
        beside=np.zeros((count, _most_within(BESIDE)), np.uint32),
        number_beside=np.zeros(count, np.uint8),
        last_in_square=np.full(squares, NOBODY, np.int32),
        one_before=np.zeros(count, np.int32),
    )


def _most_within(distance: float) -> int:
    return int((distance / RADIUS + 1) ** 2)  # by area, as discs do not overlap


@helper
def find_neighbours(crowd: Neighbours) -> None:
    """A list grows by adding a truth value to its length, as an `if` would be mispredicted."""
    if crowd.counts[STEPS] % STEPS_PER_SEARCH == 0:
        _search(crowd)
    crowd.counts[STEPS] += 1
    crowd.number_beside[:] = 0
    in_sight = 0
    for pair in range(crowd.counts[PAIRS]):
        robot, other = crowd.pairs[pair, 0], crowd.pairs[pair, 1]
        square = _squared_distance(crowd, other, crowd.x[robot], crowd.y[robot])
        crowd.in_sight[in_sight] = pair
        in_sight += square < crowd.sight**2
        if square < BESIDE**2:
            for one, another in (robot, other), (other, robot):
                crowd.beside[one, crowd.number_beside[one]] = another
                crowd.number_beside[one] += 1
    crowd.counts[IN_SIGHT] = in_sight


@helper
def _search(crowd: Neighbours) -> None:
    """Each robot meets those already in the nine squares around it, and then joins its own."""
    pairs = 0
    for robot in range(len(crowd.x)):
        x, y, (row, column) = crowd.x[robot], crowd.y[robot], _square(crowd, robot)
        for near_row in range(row - 1, row + 2):
            for near_column in range(column - 1, column + 2):
                other = crowd.last_in_square[np.uint64(near_row), np.uint64(near_column)]
                while other != NOBODY:
                    crowd.pairs[pairs, 0], crowd.pairs[pairs, 1] = robot, other
                    pairs += _squared_distance(crowd, np.uint32(other), x, y) < crowd.reach**2
                    other = crowd.one_before[np.uint32(other)]
        crowd.one_before[robot] = crowd.last_in_square[row, column]
        crowd.last_in_square[row, column] = robot
    for robot in range(len(crowd.x)):
        crowd.last_in_square[_square(crowd, robot)] = NOBODY
    crowd.counts[PAIRS] = pairs


@helper
def _square(crowd: Neighbours, robot: int) -> tuple[int, int]:
    return 1 + int(crowd.y[robot] / crowd.reach), 1 + int(crowd.x[robot] / crowd.reach)


@helper
def _squared_distance(crowd: Neighbours, robot: np.uint32, x: float, y: float) -> float:
    return float((crowd.x[robot] - x) ** 2 + (crowd.y[robot] - y) ** 2)


@helper
def see_neighbours(states: State, arena: Arena, crowd: Neighbours) -> None:
    """Raise each reading towards 1023 by cos(bearing) * nearness of the robot that it sees best."""
    for look in range(2 * crowd.counts[IN_SIGHT]):
        pair = crowd.in_sight[look // 2]
        robot, other = crowd.pairs[pair, look % 2], crowd.pairs[pair, 1 - look % 2]
        robots, first = states[crowd.places[robot, 0]], crowd.places[robot, 1] * SENSORS
        offer = _offer(robots, first, arena, np.trunc(crowd.x[other]), np.trunc(crowd.y[other]))
        best = np.maximum(load(robots.from_others, first, SENSORS), convert(offer, np.int32))
        store(robots.from_others, first, best)
    for robots in states:
        for first in range(0, robots.count * SENSORS, SENSORS):
            best = load(robots.from_others, first, SENSORS)
            store(robots.proximity, first, load(robots.proximity, first, SENSORS) + best)
            store(robots.from_others, first, full_like(best, 0))


@helper
def _offer(robots: Record, first: int, arena: Arena, other_x: float, other_y: float) -> Vector:
    """What one other robot would add to the eight readings from `first` on."""
    x, y = load(robots.sensor_x, first, SENSORS), load(robots.sensor_y, first, SENSORS)
    cos, sin = load(robots.sensor_cos, first, SENSORS), load(robots.sensor_sin, first, SENSORS)
    reading = convert(load(robots.proximity, first, SENSORS), np.float64)
    dx, dy = other_x - x, other_y - y
    distance = length_of(dx, dy)
    gap, facing = np.maximum(distance - RADIUS, 0), (dx * cos - dy * sin) / distance
    offer = np.trunc(facing * (SIGHT - gap) * (TOUCHING - reading) / SIGHT)
    offer = np.where((facing > 0.5) & (gap < SIGHT), offer, 0)

    # The line to the other's rim is clear if there is room all round its middle; else it is walked.
    dx, dy = dx * (gap / distance), dy * (gap / distance)
    middle = np.where(offer > 0, cell_of(arena, x + dx * 0.5, y + dy * 0.5), 0)
    radius = gap / (2 * CELL) + 1.5  # cells, from the corner of the middle's
    doubtful = bits((offer > 0) & (radius * radius >= clearance_at(arena, middle)))
    for sensor in range(SENSORS if doubtful else 0):
        if doubtful >> sensor & 1 and hidden(arena, x[sensor], y[sensor], dx[sensor], dy[sensor]):
            offer = np.where(load(SENSOR_NUMBERS, 0, SENSORS) == sensor, 0, offer)
    return offer


@helper
def heed_neighbours(robots: Record, arena: Arena, crowd: Neighbours) -> None:
    """Each robot of a batch, in its turn, keeps as much of its wanted step as the others allow."""
    for lane in range(robots.count):
        robot, x, y = robots.first + lane, robots.wanted_x[lane], robots.wanted_y[lane]
        if robots.stopped[lane]:
            continue
        other = _overlapped(crowd, robot, x, y)
        if other != NOBODY:
            x, y = _slide_round(arena, crowd, robot, other, x, y, robots.contact_mode == SLIDE)
            robots.wanted_x[lane], robots.wanted_y[lane], robots.bumped[lane] = x, y, True
        crowd.x[robot], crowd.y[robot] = x, y


@helper
def _slide_round(
    arena: Arena, crowd: Neighbours, robot: int, other: int, x: float, y: float, slides: bool
) -> tuple[float, float]:
    """The part of a step to (x, y) that goes along the other's rim, if there is room for it."""
    from_x, from_y = crowd.x[robot], crowd.y[robot]
    away_x, away_y = from_x - crowd.x[other], from_y - crowd.y[other]
    apart = math.sqrt(away_x * away_x + away_y * away_y)
    towards = ((from_x - x) * away_x + (from_y - y) * away_y) / apart
    push = (towards - max(apart - 2 * RADIUS - SKIN, 0)) / apart
    x, y = x + push * away_x, y + push * away_y
    if slides and fits(arena, x, y) and _overlapped(crowd, robot, x, y) == NOBODY:
        return x, y
    return from_x, from_y


@helper
def _overlapped(crowd: Neighbours, robot: int, x: float, y: float) -> int:
    for place in range(crowd.number_beside[robot]):
        other = crowd.beside[robot, place]
        if _squared_distance(crowd, other, x, y) < (2 * RADIUS) ** 2:
            return int(np.int64(other))
    return NOBODY
