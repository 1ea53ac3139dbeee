"""The compiled closed loop: sense, think, move, for a batch of robots with a network each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.control.wheels import WheelRule, wheel_speed
from kheplab.jit import Record, helper, kernel
from kheplab.network.forward import FIRST_INPUT_ROW, forward, remember
from kheplab.network.plan import Plan
from kheplab.network.rows import LANES, Rows
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS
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


@kernel
def roll_out(state: State, arena: Arena, logbook: Logbook, brains: Brains, steps: int) -> int:
    """Run for `steps`, and return how many runs go on."""
    robots = state[0]
    needs_light = len(brains.gains) > SENSORS or len(logbook.trace) > 0
    running: int = robots.count
    for _step in range(steps):
        read_sensors(robots, arena, needs_light)
        think(robots, brains)
        running = move(robots, arena, logbook)
        if not running:
            break
    return running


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
    forward(brains.plan, brains.weights, brains.activity)
    left, right = brains.plan.output_rows[0] * lanes, brains.plan.output_rows[1] * lanes
    for robot in range(robots.count):
        robots.left[robot] = wheel_speed(brains.wheels, brains.activity.flat[left + robot])
        robots.right[robot] = wheel_speed(brains.wheels, brains.activity.flat[right + robot])
