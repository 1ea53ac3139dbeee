"""One step of a batch of robots: what the wheels want, what the walls allow, and the tally."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.angles import cos_sin, wrap
from kheplab.robot.arena import MARGIN, Arena
from kheplab.robot.body import SENSORS, SPEED_UNIT, TOP_SPEED, WHEEL_BASE
from kheplab.robot.contact import PLENTY, SLIDE, STOP, fits, slide
from kheplab.robot.merit import NO_AIM, reward
from kheplab.robot.neighbours import Neighbours, make_way
from kheplab.robot.noise import MOTION_STREAM, draw, skip, whole_below
from kheplab.robot.state import BATCH, in_use
from kheplab.robot.objects import CELL
from kheplab.simd import Vector, convert, load, store

SQUARE = 50  # mm; coverage is counted in these


class Logbook(NamedTuple):
    visited: NDArray[np.bool_]  # [robot, row, column] of the squares that its centre has been in
    trace: NDArray[Any]  # [robot, step] of TRACE, as far as it has room


@helper
def whole_speed(speed: Vector) -> Vector:
    """The nearest speed that a wheel can have. Halves round up, and NaN stops the wheel."""
    speed = np.where(speed == speed, np.floor(speed + 0.5), 0)
    return np.minimum(np.maximum(speed, -TOP_SPEED), TOP_SPEED)


@helper
def move(robots: Record, arena: Arena, logbook: Logbook, crowd: Neighbours | None, lanes: Vector) -> int:
    """Move each robot at its wheel speeds, and return how many runs go on."""
    count = in_use(robots, lanes)
    _roll(robots, arena, lanes)
    for robot in range(count):
        may_touch = arena.clearance.flat[robots.wanted_cell[robot]] < PLENTY
        if (may_touch or crowd is not None) and not robots.stopped[robot]:
            robots.near_misses[robot] += may_touch
            _give_way(robots, robot, arena, crowd)
    kept = logbook.trace.shape[1]  # steps; the newest replace the oldest
    for robot in range(count if kept else 0):
        if not robots.stopped[robot]:
            _record(robots, robot, logbook.trace[robot, robots.steps[robot] % kept])
    _arrive(robots, logbook, lanes)
    for robot in range(count if robots.aim != NO_AIM else 0):
        if not robots.stopped[robot]:
            is_new = not logbook.visited.flat[robots.square[robot]]
            robots.merit[robot] += reward(robots, robot, arena, is_new)
    running, stops = 0, robots.contact_mode == STOP
    for robot in range(count):
        logbook.visited.flat[robots.square[robot]] = True
    for robot in range(count):
        robots.stopped[robot] |= robots.bumped[robot] & stops
        running += not robots.stopped[robot]
    return running


@helper
def _roll(robots: Record, arena: Arena, lanes: Vector) -> None:
    """Half the turn, the advance, then the other half. Noise: 5% on turns, 10% on each axis."""
    group = len(lanes)
    for first in range(0, in_use(robots, lanes), group):
        luck = load(robots.streams, MOTION_STREAM * BATCH + first, group)
        store(robots.streams, MOTION_STREAM * BATCH + first, skip(luck, np.uint64(3)))
        noise_x = 0.9 + _thousandths(luck, 200, robots.noisy)
        noise_y = 0.9 + _thousandths(skip(luck, np.uint64(1)), 200, robots.noisy)
        noise_turn = 0.95 + _thousandths(skip(luck, np.uint64(2)), 100, robots.noisy)

        left = whole_speed(load(robots.left, first, group))
        right = whole_speed(load(robots.right, first, group))
        store(robots.left, first, left)
        store(robots.right, first, right)
        half_turn = (right - left) / (2 * WHEEL_BASE / SPEED_UNIT) * noise_turn
        advance = (right + left) * (SPEED_UNIT / 2)
        heading = wrap(load(robots.heading, first, group) + half_turn)
        cos, sin = cos_sin(heading)
        x = load(robots.x, first, group) + advance * noise_x * cos
        y = load(robots.y, first, group) - advance * noise_y * sin
        store(robots.wanted_x, first, x)
        store(robots.wanted_y, first, y)
        store(robots.wanted_heading, first, wrap(heading + half_turn))
        row, column = np.trunc(y / CELL) + MARGIN, np.trunc(x / CELL) + MARGIN
        cell = row * arena.clearance.shape[1] + column
        store(robots.wanted_cell, first, convert(cell, np.uint32))
        bumped = load(robots.bumped, first, group)
        store(robots.bumped, first, bumped & load(robots.stopped, first, group))


@helper
def _thousandths(luck: Vector, below: int, noisy: bool) -> Vector:
    return convert(whole_below(below, draw(luck, noisy)), np.float64) / 1000


@helper
def _give_way(robots: Record, robot: int, arena: Arena, crowd: Neighbours | None) -> None:
    """Keep as much of the wanted step as walls and other robots allow. A disc can always turn."""
    from_x, from_y = robots.x[robot], robots.y[robot]
    x, y = robots.wanted_x[robot], robots.wanted_y[robot]
    slides, bumped = robots.contact_mode == SLIDE, not fits(arena, x, y)
    if bumped:
        x, y = slide(arena, from_x, from_y, x, y) if slides else (from_x, from_y)
    if crowd is not None:
        x, y, jostled = make_way(arena, crowd, robots.first + robot, x, y, slides)
        bumped |= jostled
    if bumped:
        robots.wanted_x[robot], robots.wanted_y[robot], robots.bumped[robot] = x, y, True
        robots.contacts[robot] += 1


@helper
def _arrive(robots: Record, logbook: Logbook, lanes: Vector) -> None:
    group = len(lanes)
    _robots, rows, columns = logbook.visited.shape
    for first in range(0, in_use(robots, lanes), group):
        goes = load(robots.stopped, first, group) == 0
        from_x, from_y = load(robots.x, first, group), load(robots.y, first, group)
        x = np.where(goes, load(robots.wanted_x, first, group), from_x)
        y = np.where(goes, load(robots.wanted_y, first, group), from_y)
        heading = load(robots.wanted_heading, first, group)
        store(robots.x, first, x)
        store(robots.y, first, y)
        store(robots.heading, first, np.where(goes, heading, load(robots.heading, first, group)))
        length = np.sqrt((x - from_x) * (x - from_x) + (y - from_y) * (y - from_y))
        store(robots.path, first, load(robots.path, first, group) + length)
        steps = load(robots.steps, first, group)
        store(robots.steps, first, np.where(goes, steps + 1, steps))
        row = (first + lanes) * rows + np.trunc(y / SQUARE)
        store(robots.square, first, convert(row * columns + np.trunc(x / SQUARE), np.uint32))


@helper
def _record(robots: Record, robot: int, entry: Record) -> None:
    entry.x, entry.y, entry.heading = robots.x[robot], robots.y[robot], robots.heading[robot]
    entry.left, entry.right = robots.left[robot], robots.right[robot]
    entry.bumped = robots.bumped[robot]
    for sensor in range(SENSORS):
        entry.proximity[sensor] = robots.proximity[robot, sensor]
        entry.light[sensor] = robots.light[robot, sensor]
