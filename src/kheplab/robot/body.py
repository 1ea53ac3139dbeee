"""The Khepera's measurements, and the names for where it is and what it senses."""

from math import pi
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RADIUS = 27.5  # mm
WHEEL_BASE = 50.0  # mm
SPEED_UNIT = 0.5  # mm a step
TOP_SPEED = 10  # speed units

SENSORS = 8
SENSOR_NAMES = [f"{kind}{n}" for kind in "sl" for n in range(SENSORS)]  # proximity, then light
TOUCHING = 1023  # the largest reading; proximity is near 0 with nothing in reach
DARKEST = 525  # light reads 500 in the dark, give or take its noise, and 50 at the brightest


class Mount(NamedTuple):
    """Where a sensor sits, from the robot's centre, and which way it looks."""

    forward: float  # mm
    left: float  # mm
    angle: float  # radians, to the left


MOUNTS = (
    Mount(9.5, 23, pi / 2),  # 0: left
    Mount(18, 17.5, pi / 4),  # 1: front-left
    Mount(24.5, 5.5, 0),  # 2: front
    Mount(24.5, -5.5, 0),  # 3: front
    Mount(18, -17.5, -pi / 4),  # 4: front-right
    Mount(9.5, -23, -pi / 2),  # 5: right
    Mount(-23, -9.5, pi),  # 6: rear, right
    Mount(-23, 9.5, pi),  # 7: rear, left
)


class Pose(NamedTuple):
    x: float  # mm
    y: float  # mm, downward
    heading: float  # radians, anticlockwise on screen


class Readings(NamedTuple):
    """What the eight sensors report; the last axis is the sensor."""

    proximity: NDArray[np.int32]
    light: NDArray[np.int32]
