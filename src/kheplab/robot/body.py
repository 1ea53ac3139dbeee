"""The Khepera's measurements, and the names for where it is and what it senses."""

from dataclasses import dataclass
from math import pi
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array
from kheplab.errors import InputError
from kheplab.i18n import _

RADIUS = 27.5  # mm
WHEEL_BASE = 50.0  # mm
SPEED_UNIT = 0.5  # mm a step
TOP_SPEED = 10  # speed units

SENSORS = 8
FARTHEST_MOUNT = 500  # mm, forward or sideways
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


@dataclass(frozen=True)
class Body:
    """What a .robot file says of a robot, apart from its network."""

    mounts: tuple[Mount, ...] = MOUNTS
    pose: Pose | None = None  # where it was
    speeds: tuple[int, int] = (0, 0)  # left and right, at that moment
    tail: str = ""  # what a controller unknown to us saved there

    def __post_init__(self) -> None:
        pose = self.pose
        vars(self).update(
            mounts=tuple(Mount(*row) for row in mount_table(self.mounts).tolist()),
            pose=None
            if pose is None
            else Pose(*finite_array("pose", pose, (3,), np.float64).tolist()),
            speeds=tuple(
                round(x) for x in finite_array("speeds", self.speeds, (2,), np.float32).tolist()
            ),
        )


def mount_table(mounts: ArrayLike) -> NDArray[np.float64]:
    """A row of (forward, left, angle) for each sensor, checked."""
    table = finite_array("mounts", mounts, (SENSORS, 3), np.float64)
    if (np.abs(table) > (FARTHEST_MOUNT, FARTHEST_MOUNT, 2 * pi)).any():
        raise InputError(
            _(
                "A sensor must be within {n} mm of the centre, at an angle within ±2π radians.",
                n=FARTHEST_MOUNT,
            )
        )
    return table


class Readings(NamedTuple):
    """What the eight sensors report; the last axis is the sensor."""

    proximity: NDArray[np.int32]
    light: NDArray[np.int32]
