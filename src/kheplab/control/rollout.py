"""The compiled closed loop: sense, think, move, for a batch of robots with a network each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.control.wheels import WheelRule, wheel_speed
from kheplab.jit import Record, helper, kernel
from kheplab.network.forward import FIRST_INPUT_ROW, adapt, forward, remember
from kheplab.network.plan import Plan
from kheplab.network.rows import LANES, Rows, read, write
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS
from kheplab.robot.crowd import Scene, move_all, sense_all
from kheplab.robot.motion import Logbook, move, whole_speed
from kheplab.robot.sensing import read_sensors
from kheplab.robot.state import BATCH, State, all_at_once, singly
from kheplab.simd import Vector, convert, full_like, load, load_every, store


class Brains(NamedTuple):
    """Networks side by side, a lane for each robot, with their links to the body."""

    plan: Plan
    weights: Rows
    activity: Rows
    gains: NDArray[np.float64]  # of each input
    offsets: NDArray[np.float64]
    wheels: WheelRule
    right_speed: float  # for a network with only one output

    @property
    def side_by_side(self) -> bool:
        return self.weights.ndim > 1


@kernel
def roll_out(state: State, arena: Arena, logbook: Logbook, brains: Brains, steps: int) -> int:
    """Run for `steps`, and return how many runs go on."""
    robots, lanes = state[0], _lanes(brains.activity)
    needs_light = len(brains.gains) > SENSORS or logbook.trace.size > 0
    running: int = robots.count
    for _step in range(steps):
        read_sensors(robots, arena, needs_light, lanes)
        think(robots, brains)
        running = move(robots, arena, logbook, None, lanes)
        if not running:
            break
    return running


@kernel
def roll_out_together(scene: Scene, brains: Brains, steps: int) -> int:
    """As `roll_out`, for a crowd in which `think_together` serves every robot."""
    running = 1
    for _step in range(steps):
        sense_all(scene)
        think_together(scene.states, brains)
        running = move_all(scene)
        if not running:
            break
    return running


@kernel
def think_together(states: State, brains: Brains) -> None:
    """For several batches. The weights and the activity have one more axis, the first."""
    plan, weights, activity, gains, offsets, wheels, right_speed = brains
    for batch, robots in enumerate(states):
        think(
            robots,
            Brains(plan, weights[batch], activity[batch], gains, offsets, wheels, right_speed),
        )


@kernel
def react(state: State, brains: Brains) -> tuple[int, int]:
    """The first robot's wheel speeds for its readings."""
    robots = state[0]
    think(robots, brains)
    left, right = whole_speed(load(robots.left, 0, 1)), whole_speed(load(robots.right, 0, 1))
    return int(left[0]), int(right[0])


@helper
def think(robots: Record, brains: Brains) -> None:
    """Set each robot's wheel speeds from its readings."""
    plan, activity = brains.plan, brains.activity
    remember(plan, activity)
    for column in range(len(brains.gains)):
        readings = robots.proximity if column < SENSORS else robots.light
        reading = convert(_of_each_robot(readings, column % SENSORS, activity), np.float64)
        scaled = brains.offsets[column] + brains.gains[column] * reading
        write(activity, FIRST_INPUT_ROW + column, convert(scaled, np.float32))
    adapt(plan, brains.weights, activity)
    forward(plan, brains.weights, activity)
    everyone = load(robots.left, 0, BATCH)
    store(robots.left, 0, full_like(everyone, _speed(brains, 0)))
    right = _speed(brains, 1) if len(plan.output_rows) > 1 else brains.right_speed
    store(robots.right, 0, full_like(everyone, right))


@helper
def _lanes(activity: Rows) -> Vector:
    if activity.ndim == 1:
        return singly()
    return all_at_once()


@helper
def _of_each_robot(readings: NDArray[np.int32], sensor: int, activity: Rows) -> Vector:
    if activity.ndim == 1:
        return load(readings, sensor, 1)
    return load_every(readings, sensor, SENSORS, LANES)


@helper
def _speed(brains: Brains, wheel: int) -> Vector:
    rows, activity = brains.plan.output_rows, brains.activity
    output = convert(read(activity, rows[wheel]), np.float64)
    opposing = convert(read(activity, rows[wheel + 2]), np.float64) if len(rows) > wheel + 2 else 0
    return wheel_speed(brains.wheels, output, full_like(output, opposing))
