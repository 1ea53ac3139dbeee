"""The record in which kernels keep a batch of robots.

It is one record, and not a dozen arrays, because each array costs time in a call from Python.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import Record, helper
from kheplab.robot.body import SENSORS
from kheplab.robot.noise import STREAMS
from kheplab.simd import Vector, load

BATCH = 32  # robots
ALL_SENSORS = BATCH * SENSORS
ROBOT_NUMBERS = np.arange(BATCH, dtype=np.float64)

# An array of one ROBOTS record: that passes to a kernel twenty times faster than the record.
type State = NDArray[Any]

ROBOTS = np.dtype(
    [
        ("x", "f8", BATCH),
        ("y", "f8", BATCH),
        ("heading", "f8", BATCH),
        ("left", "f8", BATCH),  # wheel speeds; a step makes them whole numbers within the top
        ("right", "f8", BATCH),
        ("proximity", "i4", (BATCH, SENSORS)),
        ("light", "i4", (BATCH, SENSORS)),
        ("streams", "u8", (STREAMS, BATCH)),
        # The run so far.
        ("steps", "i8", BATCH),
        ("contacts", "i8", BATCH),  # steps that were obstructed
        ("near_misses", "i8", BATCH),
        ("path", "f8", BATCH),  # mm
        ("merit", "f8", BATCH),  # earned towards the aim
        ("worth", "f8", BATCH),  # of a unit of that
        ("bumped", "u1", BATCH),  # whether the last step was obstructed
        ("stopped", "u1", BATCH),  # whether a contact has ended the run
        # Working space.
        ("cos", "f8", BATCH),  # of the heading
        ("sin", "f8", BATCH),
        ("sensor_x", "f8", ALL_SENSORS),  # whole mm
        ("sensor_y", "f8", ALL_SENSORS),
        ("sensor_cos", "f8", ALL_SENSORS),  # of the direction in which it looks
        ("sensor_sin", "f8", ALL_SENSORS),
        ("window", "u4", ALL_SENSORS),  # a flat index into the arena's strips
        ("sensor_row", "i4", ALL_SENSORS),  # from the start of its window
        ("sensor_column", "i4", ALL_SENSORS),
        ("near_sensors", "u4", ALL_SENSORS),  # a list of those that may have something in reach
        ("ray_sum", "i4", ALL_SENSORS),
        ("from_others", "i4", ALL_SENSORS),  # what other robots add to a reading
        ("luck", "u8", ALL_SENSORS),
        ("wanted_x", "f8", BATCH),  # where the wheels alone would take the robot
        ("wanted_y", "f8", BATCH),
        ("wanted_heading", "f8", BATCH),
        ("wanted_cell", "u4", BATCH),  # a flat index into the clearance map
        ("square", "u4", BATCH),  # and into the logbook's squares
        ("was_visited", "u1", BATCH),  # that square, before the last step
        ("near_walls", "u4", BATCH),  # a list of the robots that may touch one
        # The same for every robot.
        ("mount_forward", "f8", SENSORS),
        ("mount_left", "f8", SENSORS),
        ("mount_angle", "f8", SENSORS),
        ("mount_cos", "f8", SENSORS),
        ("mount_sin", "f8", SENSORS),
        ("count", "i8"),  # robots in use
        ("contact_mode", "i8"),
        ("aim", "i8"),
        ("goal_x", "f8"),
        ("goal_y", "f8"),
        ("noisy", "?"),
        ("needs_light", "?"),  # in a crowd
        ("first", "i8"),  # in a crowd: the place of this batch's first robot
    ],
    align=True,
)

# A step of a recorded run: the pose before it, what was read there, and what came of it.
TRACE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("heading", "f8"),
        ("proximity", "i4", SENSORS),
        ("light", "i4", SENSORS),
        ("left", "i2"),
        ("right", "i2"),
        ("bumped", "?"),
    ],
    align=True,
)


@helper
def all_at_once() -> Vector:
    """The `lanes` of a kernel that holds a whole batch in a vector: the robots' numbers."""
    return load(ROBOT_NUMBERS, 0, BATCH)


@helper
def singly() -> Vector:
    """Quicker for a lone robot, with the same results."""
    return load(ROBOT_NUMBERS, 0, 1)


@helper
def in_use(robots: Record, lanes: Vector) -> int:
    """How many robots there are. For a lone one it is a constant, and its loops vanish."""
    return 1 if len(lanes) == 1 else int(robots.count)
