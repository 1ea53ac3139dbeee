"""One step of a batch of robots: what the wheels want, what the walls allow, and the tally."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.angles import cos_sin, wrap
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS, SPEED_UNIT, TOP_SPEED, WHEEL_BASE
from kheplab.robot.contact import SLIDE, STOP, fits, slide
from kheplab.robot.merit import NO_AIM, reward
from kheplab.robot.neighbours import Neighbours, make_way
from kheplab.robot.noise import MOTION_STREAM, draw, skip
from kheplab.robot.state import BATCH, GROUP
from kheplab.simd import load, store

SQUARE = 50  # mm; coverage is counted in these


class Logbook(NamedTuple):
    visited: NDArray[np.bool_]  # [robot, row, column] of the squares that its centre has been in
    trace: NDArray[Any]  # [robot, step] of TRACE, as far as it has room


@helper
def whole_speed(speed: float) -> float:
    """The nearest speed that a wheel can have. Halves round up, and NaN stops the wheel."""
    speed = np.floor(speed + 0.5) if speed == speed else 0.0
    return min(max(speed, -TOP_SPEED), TOP_SPEED)


@helper
def move(robots: Record, arena: Arena, logbook: Logbook, crowd: Neighbours | None) -> int:
    """Move each robot at its wheel speeds, and return how many runs go on."""
    _roll(robots)
    running = 0
    for robot in range(robots.count):
        if robots.stopped[robot]:
            continue
        recording, step = logbook.trace.shape[1] > 0, 0
        if recording:
            step = robots.steps[robot] % logbook.trace.shape[1]  # the newest replace the oldest
            _record(robots, robot, logbook.trace[robot, step])
        _settle(robots, robot, arena, crowd)
        if recording:
            logbook.trace[robot, step].bumped = robots.bumped[robot]
        row, column = np.uint32(robots.y[robot]), np.uint32(robots.x[robot])
        square = robot, row // np.uint32(SQUARE), column // np.uint32(SQUARE)
        if robots.aim != NO_AIM:
            robots.merit[robot] += reward(robots, robot, arena, not logbook.visited[square])
        logbook.visited[square] = True
        running += not robots.stopped[robot]
    return running


@helper
def _roll(robots: Record) -> None:
    """Half the turn, the advance, then the other half. Noise: 5% on turns, 10% on each axis."""
    for first in range(0, robots.count, GROUP):
        luck = load(robots.streams, MOTION_STREAM * BATCH + first, GROUP)
        store(robots.streams, MOTION_STREAM * BATCH + first, skip(luck, np.uint64(3)))
        noise_x = 0.9 + draw(luck, 200, robots.noisy) / 1000
        noise_y = 0.9 + draw(skip(luck, np.uint64(1)), 200, robots.noisy) / 1000
        noise_turn = 0.95 + draw(skip(luck, np.uint64(2)), 100, robots.noisy) / 1000

        left, right = load(robots.left, first, GROUP), load(robots.right, first, GROUP)
        half_turn = (right - left) / (2 * WHEEL_BASE / SPEED_UNIT) * noise_turn
        advance = (right + left) * (SPEED_UNIT / 2)
        heading = wrap(load(robots.heading, first, GROUP) + half_turn)
        cos, sin = cos_sin(heading)
        store(robots.wanted_x, first, load(robots.x, first, GROUP) + advance * noise_x * cos)
        store(robots.wanted_y, first, load(robots.y, first, GROUP) - advance * noise_y * sin)
        store(robots.wanted_heading, first, wrap(heading + half_turn))


@helper
def _settle(robots: Record, robot: int, arena: Arena, crowd: Neighbours | None) -> None:
    """Take as much of the wanted step as walls and other robots allow. A disc can always turn."""
    from_x, from_y = robots.x[robot], robots.y[robot]
    x, y = robots.wanted_x[robot], robots.wanted_y[robot]
    slides, bumped = robots.contact_mode == SLIDE, not fits(arena, x, y)
    if bumped:
        x, y = slide(arena, from_x, from_y, x, y) if slides else (from_x, from_y)
    if crowd is not None:
        x, y, jostled = make_way(arena, crowd, robots.first + robot, x, y, slides)
        bumped |= jostled
    if bumped:
        robots.stopped[robot] = robots.contact_mode == STOP
        robots.contacts[robot] += 1
    robots.x[robot], robots.y[robot], robots.heading[robot] = x, y, robots.wanted_heading[robot]
    robots.bumped[robot] = bumped
    robots.path[robot] += math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
    robots.steps[robot] += 1


@helper
def _record(robots: Record, robot: int, entry: Record) -> None:
    entry.x, entry.y, entry.heading = robots.x[robot], robots.y[robot], robots.heading[robot]
    entry.left, entry.right = robots.left[robot], robots.right[robot]
    for sensor in range(SENSORS):
        entry.proximity[sensor] = robots.proximity[robot, sensor]
        entry.light[sensor] = robots.light[robot, sensor]
