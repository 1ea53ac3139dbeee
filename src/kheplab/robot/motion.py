"""One step of a batch of robots: what the wheels want, what the walls allow, and the tally."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.angles import cos_sin, length_of, wrap
from kheplab.robot.arena import Arena, cell_of
from kheplab.robot.body import SENSORS, SPEED_UNIT, TOP_SPEED, WHEEL_BASE
from kheplab.robot.contact import PLENTY, SLIDE, STOP, meet_walls
from kheplab.robot.merit import NO_AIM, rewards
from kheplab.robot.neighbours import Neighbours, heed_neighbours
from kheplab.robot.noise import MOTION_STREAM, draw, skip, whole_below
from kheplab.robot.state import BATCH, in_use
from kheplab.simd import Vector, bits, convert, gather, load, store

SQUARE = 50  # mm; coverage is counted in these
AT_WALLS = 8  # robots in a vector


class Logbook(NamedTuple):
    visited: NDArray[np.bool_]  # [robot, row, column] of the squares that its centre has been in
    trace: NDArray[Any]  # [robot, step] of TRACE, as far as it has room


@helper
def whole_speed(speed: Vector) -> Vector:
    """The nearest speed that a wheel can have. Halves round up, and NaN stops the wheel."""
    speed = np.where(speed == speed, np.floor(speed + 0.5), 0)
    return np.minimum(np.maximum(speed, -TOP_SPEED), TOP_SPEED)


@helper
def move(
    robots: Record, arena: Arena, logbook: Logbook, crowd: Neighbours | None, lanes: Vector
) -> int:
    """Move each robot at its wheel speeds, and return how many runs go on."""
    count = in_use(robots, lanes)
    _roll(robots, arena, lanes)
    _heed_walls(robots, count, arena)
    if crowd is not None:
        heed_neighbours(robots, arena, crowd)
    kept = logbook.trace.shape[1]  # steps; the newest replace the oldest
    for robot in range(count if kept else 0):
        if not robots.stopped[robot]:
            _record(robots, robot, logbook.trace[robot, robots.steps[robot] % kept])
    _arrive(robots, logbook, lanes)
    for robot in range(count):
        robots.was_visited[robot] = logbook.visited.flat[robots.square[robot]]
        logbook.visited.flat[robots.square[robot]] = True
    if robots.aim != NO_AIM:
        earned = np.where(
            load(robots.stopped, 0, len(lanes)) == 0, rewards(robots, arena, lanes), 0
        )
        store(robots.merit, 0, load(robots.merit, 0, len(lanes)) + earned)
    running, stops = 0, robots.contact_mode == STOP
    for robot in range(count):
        robots.stopped[robot] |= robots.bumped[robot] & stops
        running += not robots.stopped[robot]
    return running


@helper
def _roll(robots: Record, arena: Arena, lanes: Vector) -> None:
    """Half the turn, the advance, then the other half. Noise: 5% on turns, 10% on each axis."""
    width = len(lanes)
    luck = load(robots.streams, MOTION_STREAM * BATCH, width)
    store(robots.streams, MOTION_STREAM * BATCH, skip(luck, np.uint64(3)))
    noise_x = 0.9 + _thousandths(luck, 200, robots.noisy)
    noise_y = 0.9 + _thousandths(skip(luck, np.uint64(1)), 200, robots.noisy)
    noise_turn = 0.95 + _thousandths(skip(luck, np.uint64(2)), 100, robots.noisy)

    left, right = (
        whole_speed(load(robots.left, 0, width)),
        whole_speed(load(robots.right, 0, width)),
    )
    store(robots.left, 0, left)
    store(robots.right, 0, right)
    half_turn = (right - left) / (2 * WHEEL_BASE / SPEED_UNIT) * noise_turn
    advance = (right + left) * (SPEED_UNIT / 2)
    heading = wrap(load(robots.heading, 0, width) + half_turn)
    cos, sin = cos_sin(heading)
    x = load(robots.x, 0, width) + advance * noise_x * cos
    y = load(robots.y, 0, width) - advance * noise_y * sin

    store(robots.wanted_x, 0, x)
    store(robots.wanted_y, 0, y)
    store(robots.wanted_heading, 0, wrap(heading + half_turn))
    store(robots.wanted_cell, 0, convert(cell_of(arena, x, y), np.uint32))
    store(robots.bumped, 0, load(robots.bumped, 0, width) & load(robots.stopped, 0, width))


@helper
def _thousandths(luck: Vector, below: int, noisy: bool) -> Vector:
    return convert(whole_below(below, draw(luck, noisy)), np.float64) / 1000


@helper
def _heed_walls(robots: Record, count: int, arena: Arena) -> None:
    """Keep as much of each wanted step as the walls allow. A disc can always turn."""
    near = 0
    for robot in range(count):
        if arena.clearance.flat[robots.wanted_cell[robot]] < PLENTY and not robots.stopped[robot]:
            robots.near_misses[robot] += 1
            robots.near_walls[near], near = robot, near + 1
    for first in range(0, near, AT_WALLS):
        some = load(robots.near_walls, first, AT_WALLS)  # what spare lanes give is not used
        start = gather(robots.x, some), gather(robots.y, some)
        wanted = gather(robots.wanted_x, some), gather(robots.wanted_y, some)
        x, y, bumped = meet_walls(arena, *start, *wanted, robots.contact_mode == SLIDE)
        for lane in range(min(near - first, AT_WALLS)):
            robot = robots.near_walls[first + lane]
            robots.wanted_x[robot], robots.wanted_y[robot] = x[lane], y[lane]
            robots.bumped[robot] = bits(bumped) >> lane & 1


@helper
def _arrive(robots: Record, logbook: Logbook, lanes: Vector) -> None:
    width = len(lanes)
    goes, steps = load(robots.stopped, 0, width) == 0, load(robots.steps, 0, width)
    from_x, from_y = load(robots.x, 0, width), load(robots.y, 0, width)
    x = np.where(goes, load(robots.wanted_x, 0, width), from_x)
    y = np.where(goes, load(robots.wanted_y, 0, width), from_y)
    heading = np.where(goes, load(robots.wanted_heading, 0, width), load(robots.heading, 0, width))
    store(robots.x, 0, x)
    store(robots.y, 0, y)
    store(robots.heading, 0, heading)

    store(robots.path, 0, load(robots.path, 0, width) + length_of(x - from_x, y - from_y))
    store(robots.steps, 0, np.where(goes, steps + 1, steps))
    touches, contacts = goes & (load(robots.bumped, 0, width) > 0), load(robots.contacts, 0, width)
    store(robots.contacts, 0, np.where(touches, contacts + 1, contacts))
    _robots, rows, columns = logbook.visited.shape
    row, column = convert(y, np.uint32) // SQUARE, convert(x, np.uint32) // SQUARE
    store(robots.square, 0, (convert(lanes, np.uint32) * rows + row) * columns + column)


@helper
def _record(robots: Record, robot: int, entry: Record) -> None:
    entry.x, entry.y, entry.heading = robots.x[robot], robots.y[robot], robots.heading[robot]
    entry.left, entry.right = robots.left[robot], robots.right[robot]
    entry.bumped = robots.bumped[robot]
    for sensor in range(SENSORS):
        entry.proximity[sensor] = robots.proximity[robot, sensor]
        entry.light[sensor] = robots.light[robot, sensor]
