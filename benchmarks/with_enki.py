"""Enki from a Python loop. Its binding has no Khepera, so an e-puck with eight sensors drives."""

import math
from collections.abc import Callable

import numpy as np
import pyenki

from benchmarks.worker import STEPS, Setting, Workload, python_loops, serve

STEP_SECONDS, TOP_SPEED, TOUCHING = 0.0625, 8, 3000  # s, cm/s, reading
LIKE_A_KHEPERA = [5, 6, 7, 0, 1, 2, 3, 4]  # the e-puck's sensors, from the left one clockwise


def prepare(setting: Setting) -> dict[str, Workload]:
    world, robot = pyenki.World(100, 100), pyenki.EPuck()  # cm
    for x1, y1, x2, y2 in (np.array(setting["walls"]) / 10).tolist():
        wall = pyenki.RectangularObject(math.hypot(x2 - x1, y2 - y1), 2, 5, -1)
        wall.pos, wall.angle = ((x1 + x2) / 2, (y1 + y2) / 2), math.atan2(y2 - y1, x2 - x1)
        world.addObject(wall)
    robot.pos = (50, 50)
    world.addObject(robot)

    def python_loop(control: Callable[[np.ndarray], np.ndarray]) -> int:
        for _ in range(STEPS):
            readings = np.array(robot.proximitySensorValues)[LIKE_A_KHEPERA] / TOUCHING
            robot.leftSpeed, robot.rightSpeed = (TOP_SPEED * control(readings)).tolist()
            world.step(STEP_SECONDS)
        return STEPS

    return python_loops(python_loop, setting["classic"])


if __name__ == "__main__":
    serve(prepare)
