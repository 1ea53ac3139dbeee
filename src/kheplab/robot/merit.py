"""What a step earns towards an aim. Summed over a run, it is the fitness of a built-in task."""

import math

from kheplab.jit import Record, helper
from kheplab.robot.arena import LAMP_RANGE, Arena
from kheplab.robot.body import SENSORS, TOP_SPEED, TOUCHING

AIMS = ("none", "explore", "avoid", "light", "goal")
NO_AIM, EXPLORE, AVOID, LIGHT, GOAL = range(len(AIMS))
CRASH_COST = 1.0  # against a whole world explored
GOAL_RADIUS = 40  # mm


@helper
def reward(robots: Record, robot: int, arena: Arena, is_new_square: bool) -> float:
    """For the step just taken. `worth` scales it so that a perfect run earns 1."""
    x, y, worth = robots.x[robot], robots.y[robot], float(robots.worth[robot])
    if robots.aim == EXPLORE:
        return -CRASH_COST if robots.bumped[robot] else worth * is_new_square
    if robots.aim == AVOID:
        return worth * _fast_straight_and_clear(robots, robot)
    if robots.aim == LIGHT:
        nearest = float(LAMP_RANGE**2)
        for lamp in range(len(arena.lamps)):
            nearest = min(
                nearest, (arena.lamps[lamp, 0] - x) ** 2 + (arena.lamps[lamp, 1] - y) ** 2
            )
        return worth * (1 - math.sqrt(nearest) / LAMP_RANGE)
    # The goal: the share of the way that it has come, at its nearest so far.
    left = max(math.sqrt((robots.goal_x - x) ** 2 + (robots.goal_y - y) ** 2) - GOAL_RADIUS, 0.0)
    return max(1 - worth * left - float(robots.merit[robot]), 0.0)


@helper
def _fast_straight_and_clear(robots: Record, robot: int) -> float:
    """V (1 - sqrt(dv)) (1 - i), of Floreano and Mondada (1994)."""
    left, right, highest = robots.left[robot], robots.right[robot], 0
    for sensor in range(SENSORS):
        highest = max(highest, robots.proximity[robot, sensor])
    speed, turn = (abs(left) + abs(right)) / (2 * TOP_SPEED), abs(left - right) / (2 * TOP_SPEED)
    return float(speed * (1 - math.sqrt(turn)) * (1 - highest / TOUCHING))
