"""What a step earns towards an aim. Summed over a run, it is the fitness of a built-in task."""

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.angles import length_of
from kheplab.robot.arena import LAMP_RANGE, Arena
from kheplab.robot.body import SENSORS, TOP_SPEED, TOUCHING
from kheplab.simd import Vector, convert, full_like, load, load_every

AIMS = ("none", "explore", "avoid", "light", "goal")
NO_AIM, EXPLORE, AVOID, LIGHT, GOAL = range(len(AIMS))
CRASH_COST = 1.0  # against a whole world explored
GOAL_RADIUS = 40  # mm


@helper
def rewards(robots: Record, arena: Arena, lanes: Vector) -> Vector:
    """For the step just taken. `worth` scales them so that a perfect run earns about 1."""
    width = len(lanes)
    x, y, worth = load(robots.x, 0, width), load(robots.y, 0, width), load(robots.worth, 0, width)
    if robots.aim == EXPLORE:
        found = np.where(load(robots.was_visited, 0, width) == 0, worth, 0)
        return np.where(load(robots.bumped, 0, width) == 0, found, -CRASH_COST)
    if robots.aim == AVOID:
        return worth * _fast_straight_and_clear(robots, lanes)
    if robots.aim == LIGHT:
        nearest = full_like(x, LAMP_RANGE)
        for lamp in arena.lamps:
            nearest = np.minimum(nearest, length_of(lamp[0] - x, lamp[1] - y))
        return worth * (1 - nearest / LAMP_RANGE)
    # The goal: the share of the way that it has come, at its nearest so far.
    left = np.maximum(length_of(robots.goal_x - x, robots.goal_y - y) - GOAL_RADIUS, 0)
    return np.maximum(1 - worth * left - load(robots.merit, 0, width), 0)


@helper
def _fast_straight_and_clear(robots: Record, lanes: Vector) -> Vector:
    """V (1 - sqrt(dv)) (1 - i), of Floreano and Mondada (1994)."""
    left, right = load(robots.left, 0, len(lanes)), load(robots.right, 0, len(lanes))
    highest: Vector = 0
    for sensor in range(SENSORS):
        highest = np.maximum(highest, load_every(robots.proximity, sensor, SENSORS, len(lanes)))
    speed = (np.fabs(left) + np.fabs(right)) / (2 * TOP_SPEED)
    turn = np.fabs(left - right) / (2 * TOP_SPEED)
    return speed * (1 - np.sqrt(turn)) * (1 - convert(highest, np.float64) / TOUCHING)
