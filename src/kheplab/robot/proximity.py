"""The infrared proximity sensors.

A sensor samples the grid along three rays of five points. Each ray gives the value of its nearest
occupied point, and the reading is their sum, with noise. Many sensors have nothing in reach, which
one look at the clearance map shows; only the others are sampled.
"""

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.arena import MARGIN, ROOMY, Arena
from kheplab.robot.body import SENSORS, TOUCHING
from kheplab.robot.noise import PROXIMITY_STREAM, draw_for_sensors
from kheplab.robot.objects import CELL
from kheplab.robot.state import POINTS
from kheplab.simd import Vector, convert, full_like, load, store

# (cells ahead, cells to the right, value), nearest first
RAYS = np.array(
    [
        [(2, -2, 1023), (4, -4, 800), (8, -5, 600), (13, -7, 400), (20, -9, 60)],
        [(6, 0, 900), (10, 0, 750), (16, 0, 650), (22, 0, 160), (29, 0, 40)],
        [(2, 2, 1023), (4, 4, 800), (8, 5, 600), (13, 7, 400), (20, 9, 60)],
    ],
    np.float64,
)
RAY_POINTS = RAYS.shape[1]
AHEAD, RIGHT = np.resize(RAYS[:, :, 0], POINTS), np.resize(RAYS[:, :, 1], POINTS)
# A ray's value for each set of occupied points; the highest of five bits is the nearest.
RAY_VALUES = np.array(
    [
        [next((value for k, value in enumerate(ray) if hits & 16 >> k), 0) for hits in range(32)]
        for ray in RAYS[:, :, 2]
    ]
)
# Every point is within 13.6 cells of the spot this far ahead. With all rounding that is under 16,
# so a ROOMY clearance there means that the sensor sees nothing.
FAN_MIDDLE = 15.4  # cells
FARTHEST_OUTSIDE = 31  # cells; beyond the edge by this much, every point is outside too


@helper
def read_proximity(robots: Record, arena: Arena) -> None:
    _find_cells(robots, arena)
    near = _list_near_sensors(robots, arena)
    _locate_points(robots, near, arena)
    _sum_rays(robots, near, arena)
    _add_noise(robots)


@helper
def _find_cells(robots: Record, arena: Arena) -> None:
    """Each sensor's cell, and the corner of a cell that is nearest to the middle of its fan."""
    rows, columns = arena.occupied.shape
    for first in range(0, robots.count * SENSORS, SENSORS):
        row = _on_map(load(robots.sensor_y, first, SENSORS), rows)
        column = _on_map(load(robots.sensor_x, first, SENSORS), columns)
        store(robots.sensor_cell, first, convert(row * columns + column, np.uint32))
        row = np.floor(row + 1 - FAN_MIDDLE * load(robots.sensor_sin, first, SENSORS))
        column = np.floor(column + 1 + FAN_MIDDLE * load(robots.sensor_cos, first, SENSORS))
        store(robots.fan_middle, first, convert(row * columns + column, np.uint32))
        store(robots.ray_sum, first, full_like(row, 0))


@helper
def _on_map(position: Vector, map_cells: int) -> Vector:
    """The row or column of the maps for positions in mm, wherever they are."""
    border = MARGIN - FARTHEST_OUTSIDE
    return np.minimum(np.maximum(np.trunc(position / CELL) + MARGIN, border), map_cells - border)


@helper
def _list_near_sensors(robots: Record, arena: Arena) -> int:
    near = np.uint64(0)
    for sensor in range(robots.count * SENSORS):
        # Always written and sometimes kept: an `if` here would often be mispredicted.
        robots.near_sensors[near] = sensor
        near += np.uint64(arena.clearance.flat[robots.fan_middle[sensor]] < ROOMY)
    return int(np.int64(near))


@helper
def _locate_points(robots: Record, near: int, arena: Arena) -> None:
    ahead, right = load(AHEAD, 0, POINTS), load(RIGHT, 0, POINTS)
    for item in range(near):
        sensor = robots.near_sensors[item]
        cos, sin = robots.sensor_cos[sensor], robots.sensor_sin[sensor]
        column = convert(ahead * cos + right * sin, np.uint32)
        row = convert(right * cos - ahead * sin, np.uint32)
        cells = robots.sensor_cell[sensor] + row * arena.occupied.shape[1] + column
        store(robots.near_points, item * POINTS, cells)


@helper
def _sum_rays(robots: Record, near: int, arena: Arena) -> None:
    for item in range(near):
        total = 0.0
        for ray in range(len(RAYS)):
            hits = np.uint64(0)
            for point in range(RAY_POINTS):
                cell = robots.near_points[item, ray * RAY_POINTS + point]
                hits = hits + hits + arena.occupied.flat[cell]
            total += RAY_VALUES[ray, hits]
        robots.ray_sum[robots.near_sensors[item]] = total


@helper
def _add_noise(robots: Record) -> None:
    """An idle sensor reads 0 to 6. Others vary by 10%, unless they are saturated."""
    for robot in range(robots.count):
        total = load(robots.ray_sum, robot * SENSORS, SENSORS)
        noise = draw_for_sensors(robots, robot, PROXIMITY_STREAM, np.where(total == 0, 7, 2000))
        varied = np.where(total < TOUCHING, total * (0.9 + noise / 10000), TOUCHING)
        readings = np.where(total == 0, noise, np.minimum(varied, TOUCHING))
        store(robots.proximity, robot * SENSORS, convert(readings, np.int32))
