"""Reads a batch of robots' sensors. A robot's eight sensors are one vector.

The work is done in stages, each a short loop over the whole batch, because a processor overlaps
the turns of a short loop but stalls in a long one.
"""

from math import pi

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.angles import cos_sin, wrap
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS
from kheplab.robot.light import read_light
from kheplab.robot.proximity import read_proximity
from kheplab.robot.state import in_use
from kheplab.simd import Vector, bits, load, store


@helper
def read_sensors(robots: Record, arena: Arena, with_light: bool, lanes: Vector) -> None:
    """Fill `robots.proximity`, and `robots.light` if it is wanted."""
    count = in_use(robots, lanes)
    cos, sin = cos_sin(load(robots.heading, 0, len(lanes)))
    store(robots.cos, 0, cos)
    store(robots.sin, 0, sin)
    _place_sensors(robots, count)
    read_proximity(robots, count, arena)
    if with_light:
        read_light(robots, arena)


@helper
def _place_sensors(robots: Record, count: int) -> None:
    mount_cos, mount_sin = load(robots.mount_cos, 0, SENSORS), load(robots.mount_sin, 0, SENSORS)
    for robot in range(count):
        cos = robots.cos[robot] * mount_cos - robots.sin[robot] * mount_sin
        sin = robots.sin[robot] * mount_cos + robots.cos[robot] * mount_sin
        angle = robots.heading[robot] + load(robots.mount_angle, 0, SENSORS)
        # At a multiple of 30 degrees, points fall on the edges of cells, and the last bit counts.
        if bits(np.fabs(angle * (6 / pi) - np.rint(angle * (6 / pi))) < 1e-9):
            cos, sin = cos_sin(wrap(angle))
        store(robots.sensor_cos, robot * SENSORS, cos)
        store(robots.sensor_sin, robot * SENSORS, sin)
    forward, left = load(robots.mount_forward, 0, SENSORS), load(robots.mount_left, 0, SENSORS)
    for robot in range(count):
        x = robots.x[robot] - left * robots.sin[robot] + forward * robots.cos[robot]
        y = robots.y[robot] - left * robots.cos[robot] - forward * robots.sin[robot]
        store(robots.sensor_x, robot * SENSORS, np.trunc(x))
        store(robots.sensor_y, robot * SENSORS, np.trunc(y))
