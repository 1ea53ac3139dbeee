"""The compiled closed loop: sense, think, move, for a batch of robots with a network each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.control.wheels import WheelRule, wheel_speed
from kheplab.jit import Record, helper, kernel
from kheplab.network.forward import FIRST_INPUT_ROW, adapt, forward, remember
from kheplab.network.plan import Plan
from kheplab.network.rows import LANES, Rows
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS
from kheplab.robot.crowd import Scene, move_all, sense_all
from kheplab.robot.motion import Logbook, move
from kheplab.robot.sensing import read_sensors
from kheplab.robot.state import State


class Brains(NamedTuple):
    """Networks side by side, a lane for each robot, with their links to the body."""

    plan: Plan
    weights: Rows
    activity: Rows
    gains: NDArray[np.float64]  # of each input
    offsets: NDArray[np.float64]
    wheels: WheelRule
    right_speed: float  # for a network with only one output


@kernel
def roll_out(state: State, arena: Arena, logbook: Logbook, brains: Brains, steps: int) -> int:
    """Run for `steps`, and return how many runs go on."""
    robots = state[0]
    needs_light = len(brains.gains) > SENSORS or logbook.trace.size > 0
    running: int = robots.count
    for _step in range(steps):
        read_sensors(robots, arena, needs_light)
        think(robots, brains)
        running = move(robots, arena, logbook, None)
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
    return int(robots.left[0]), int(robots.right[0])


@helper
def think(robots: Record, brains: Brains) -> None:
    """Set each robot's wheel speeds from its readings."""
    lanes = 1 if brains.activity.ndim == 1 else LANES
    remember(brains.plan, brains.activity)
    for column in range(len(brains.gains)):
        readings = robots.proximity if column < SENSORS else robots.light
        gain, offset = brains.gains[column], brains.offsets[column]
        for robot in range(robots.count):
            scaled = offset + gain * readings[robot, column % SENSORS]
            brains.activity.flat[(FIRST_INPUT_ROW + column) * lanes + robot] = scaled
    adapt(brains.plan, brains.weights, brains.activity)
    forward(brains.plan, brains.weights, brains.activity)
    for robot in range(robots.count):
        robots.left[robot] = _speed(brains, 0, lanes, robot)
        has_output = len(brains.plan.output_rows) > 1
        robots.right[robot] = _speed(brains, 1, lanes, robot) if has_output else brains.right_speed


@helper
def _speed(brains: Brains, wheel: int, lanes: int, robot: int) -> float:
    rows, activity = brains.plan.output_rows, brains.activity
    opposing = activity.flat[rows[wheel + 2] * lanes + robot] if len(rows) > wheel + 2 else 0.0
    return wheel_speed(brains.wheels, activity.flat[rows[wheel] * lanes + robot], opposing)
