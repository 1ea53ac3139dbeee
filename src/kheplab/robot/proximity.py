"""The infrared proximity sensors.

A sensor samples the grid along three rays of five points. Each ray gives the value of its nearest
occupied point, and the reading is their sum, with noise. Many sensors have nothing in reach, which
one look at a map shows; only the others are sampled.
"""

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.arena import MARGIN, STRIP_STEP, Arena
from kheplab.robot.body import SENSORS, TOUCHING
from kheplab.robot.noise import PROXIMITY_STREAM, draw_for_sensors, whole_below
from kheplab.robot.objects import CELL
from kheplab.simd import Vector, bits, convert, full_like, load, look_up, multiply_add, store

# (cells ahead, cells to the right, value), nearest first
RAYS = np.array(
    [
        [(2, -2, 1023), (4, -4, 800), (8, -5, 600), (13, -7, 400), (20, -9, 60)],
        [(6, 0, 900), (10, 0, 750), (16, 0, 650), (22, 0, 160), (29, 0, 40)],
        [(2, 2, 1023), (4, 4, 800), (8, 5, 600), (13, 7, 400), (20, 9, 60)],
    ],
    np.float64,
)
POINTS = 16  # fifteen, and one to fill the vector
AHEAD, RIGHT = np.resize(RAYS[:, :, 0], POINTS), np.resize(RAYS[:, :, 1], POINTS)
# A ray's value for each set of its occupied points, where the lowest bit is the nearest point.
_FIRST, _SECOND, _THIRD = (
    [next((value for k, value in enumerate(ray) if hits >> k & 1), 0) for hits in range(32)]
    for ray in RAYS[:, :, 2]
)
# For each set of the sixteen. Masking out the spare one would stop LLVM from seeing a permutation.
RAY_SUMS = np.tile(np.add.outer(np.add.outer(_THIRD, _SECOND), _FIRST).astype(np.int16).ravel(), 2)
# A sensor's window is the square of 29 cells that holds all its points, whichever way it looks.
WINDOW_AHEAD, WINDOW_CORNER = 15, 13.3  # cells: to its middle, and from there up and left
TWO_ROBOTS = 2 * SENSORS  # fill a vector of 32-bit numbers
FARTHEST_OUTSIDE = 31  # cells; beyond the edge by this much, every point is outside too
# For each byte, the places of the bits that are set, and how many they are.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, np.newaxis], axis=1, bitorder="little")
SET_BITS = np.argsort(1 - _BITS, kind="stable").astype(np.uint32)
BIT_COUNTS = _BITS.sum(axis=1, dtype=np.uint8)


@helper
def read_proximity(robots: Record, count: int, arena: Arena) -> None:
    _find_windows(robots, count, arena)
    if count == 1:  # the processor soon learns which of a lone robot's sensors are near
        for sensor in range(SENSORS):
            if arena.is_near.flat[robots.window[sensor]]:
                _sum_rays(robots, sensor, arena)
    else:
        for item in range(_list_near_sensors(robots, count, arena)):
            _sum_rays(robots, robots.near_sensors[item], arena)
    _add_noise(robots, count)


@helper
def _find_windows(robots: Record, count: int, arena: Arena) -> None:
    """Where in the strips each sensor's window starts, and the sensor's own cell from there."""
    rows, columns = arena.clearance.shape
    for first in range(0, count * SENSORS, TWO_ROBOTS):
        row = _on_map(load(robots.sensor_y, first, TWO_ROBOTS), rows)
        column = _on_map(load(robots.sensor_x, first, TWO_ROBOTS), columns)
        top = _window_start(row, -WINDOW_AHEAD * load(robots.sensor_sin, first, TWO_ROBOTS))
        left = _window_start(column, WINDOW_AHEAD * load(robots.sensor_cos, first, TWO_ROBOTS))
        strip = left // STRIP_STEP
        store(robots.window, first, convert(strip * rows + top, np.uint32))
        store(robots.sensor_row, first, row - top)
        store(robots.sensor_column, first, column - strip * STRIP_STEP)
        store(robots.ray_sum, first, full_like(row, 0))


@helper
def _on_map(position: Vector, map_cells: int) -> Vector:
    """The row or column of the maps for positions in mm, in the world or out of it."""
    border, cell = MARGIN - FARTHEST_OUTSIDE, convert(position / CELL, np.int32) + MARGIN
    return np.minimum(np.maximum(cell, border), map_cells - border)


@helper
def _window_start(cell: Vector, to_middle: Vector) -> Vector:
    # MARGIN makes the number positive, so that converting it rounds down.
    return cell + convert(to_middle + (MARGIN - WINDOW_CORNER), np.int32) - MARGIN


@helper
def _list_near_sensors(robots: Record, count: int, arena: Arena) -> int:
    """With no `if`, which would often be mispredicted."""
    near = 0
    for first in range(0, count * SENSORS, SENSORS):
        byte = np.uint64(0)
        for sensor in range(SENSORS):
            byte |= arena.is_near.flat[robots.window[np.uint64(first + sensor)]] << np.uint8(sensor)
        store(robots.near_sensors, near, first + load(SET_BITS, int(byte) * SENSORS, SENSORS))
        near += BIT_COUNTS[byte]
    return near


@helper
def _sum_rays(robots: Record, sensor: int, arena: Arena) -> None:
    """Sample all of a sensor's points at once: each picks its row of the window, then its bit."""
    ahead, right = load(AHEAD, 0, POINTS), load(RIGHT, 0, POINTS)
    cos, sin = robots.sensor_cos[sensor], robots.sensor_sin[sensor]
    across, down = multiply_add(ahead, cos, right * sin), multiply_add(0 - ahead, sin, right * cos)
    column = robots.sensor_column[sensor] + convert(across, np.uint32)
    row = robots.sensor_row[sensor] + convert(down, np.uint32)
    hits = bits((look_up(arena.strips, robots.window[sensor], row) >> column) & 1 == 1)
    robots.ray_sum[sensor] = RAY_SUMS[np.uint64(hits)]


@helper
def _add_noise(robots: Record, count: int) -> None:
    """An idle sensor reads 0 to 6. Others vary by 10%, unless they are saturated."""
    for robot in range(count):
        store(robots.luck, robot * SENSORS, draw_for_sensors(robots, robot, PROXIMITY_STREAM))
    for robot in range(count):
        total = load(robots.ray_sum, robot * SENSORS, SENSORS)
        luck = load(robots.luck, robot * SENSORS, SENSORS)
        gain = 0.9 + convert(whole_below(2000, luck), np.float64) / 10000
        varied = np.minimum(convert(convert(total, np.float64) * gain, np.int32), TOUCHING)
        reading = np.where(total < TOUCHING, varied, TOUCHING)
        store(
            robots.proximity, robot * SENSORS, np.where(total == 0, whole_below(7, luck), reading)
        )
