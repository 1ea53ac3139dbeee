"""Reads a batch of robots' sensors. A robot's eight sensors are one vector.

The work is done in stages, each a short loop over the whole batch, because a processor overlaps
the turns of a short loop but stalls in a long one.
"""

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.angles import cos_sin, wrap
from kheplab.robot.arena import Arena
from kheplab.robot.body import SENSORS
from kheplab.robot.light import read_light
from kheplab.robot.proximity import read_proximity
from kheplab.robot.state import GROUP
from kheplab.simd import load, store


@helper
def read_sensors(robots: Record, arena: Arena, with_light: bool) -> None:
    """Fill `robots.proximity`, and `robots.light` if it is wanted."""
    _place_sensors(robots)
    read_proximity(robots, arena)
    if with_light:
        read_light(robots, arena)


@helper
def _place_sensors(robots: Record) -> None:
    for first in range(0, robots.count, GROUP):
        cos, sin = cos_sin(load(robots.heading, first, GROUP))
        store(robots.cos, first, cos)
        store(robots.sin, first, sin)
    for robot in range(robots.count):
        cos, sin = cos_sin(wrap(robots.heading[robot] + load(robots.mount_angle, 0, SENSORS)))
        store(robots.sensor_cos, robot * SENSORS, cos)
        store(robots.sensor_sin, robot * SENSORS, sin)
    forward, left = load(robots.mount_forward, 0, SENSORS), load(robots.mount_left, 0, SENSORS)
    for robot in range(robots.count):
        x = robots.x[robot] - left * robots.sin[robot] + forward * robots.cos[robot]
        y = robots.y[robot] - left * robots.cos[robot] - forward * robots.sin[robot]
        store(robots.sensor_x, robot * SENSORS, np.trunc(x))
        store(robots.sensor_y, robot * SENSORS, np.trunc(y))
