"""The light sensors. A reading falls from 500 in the dark to 50 beside a lamp."""

import math

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.arena import HIDDEN, IN_SIGHT, LAMP_RANGE, UNKNOWN, Arena, is_occupied
from kheplab.robot.body import SENSORS
from kheplab.robot.noise import LIGHT_STREAM, SENSOR_NUMBERS, draw_for_sensors, whole_below
from kheplab.robot.objects import CELL
from kheplab.simd import Vector, bits, convert, full_like, load, store

DARK, BRIGHTEST = 500, 50


@helper
def read_light(robots: Record, arena: Arena) -> None:
    for robot in range(robots.count):
        level = _light_level(robots, robot * SENSORS, arena)
        luck = whole_below(200, draw_for_sensors(robots, robot, LIGHT_STREAM))
        noise = (level * convert(luck - 100, np.float64)) / 2000  # 5%
        store(robots.light, robot * SENSORS, convert(level - np.trunc(noise), np.int32))


@helper
def _light_level(robots: Record, first: int, arena: Arena) -> Vector:
    x, y = load(robots.sensor_x, first, SENSORS), load(robots.sensor_y, first, SENSORS)
    cos, sin = load(robots.sensor_cos, first, SENSORS), load(robots.sensor_sin, first, SENSORS)
    level = full_like(x, DARK)
    for lamp in range(len(arena.lamps)):
        dx, dy = arena.lamps[lamp, 0] - x, arena.lamps[lamp, 1] - y
        if not bits(dx * dx + dy * dy < LAMP_RANGE**2):
            continue
        brightness = _brightness(dx, dy, cos, sin)
        for sensor in range(SENSORS if arena.shadows else 0):
            if brightness[sensor] and _shaded(arena, lamp, x[sensor], y[sensor]):
                brightness = np.where(load(SENSOR_NUMBERS, 0, SENSORS) == sensor, 0, brightness)
        level = np.maximum(level - brightness, BRIGHTEST)
    return level


@helper
def _brightness(dx: Vector, dy: Vector, cos: Vector, sin: Vector) -> Vector:
    """450 * nearness * cos(1.5 * bearing), for a lamp in range and under 60 degrees off."""
    distance = np.sqrt(dx * dx + dy * dy)
    nearness = (LAMP_RANGE - distance) / LAMP_RANGE
    facing = np.where(distance > 0, (dx * cos - dy * sin) / distance, cos)  # cos(bearing)
    falloff = np.sqrt(np.fabs(1 + facing) / 2) * (2 * facing - 1)  # cos(1.5 * bearing)
    lit = (nearness > 0) & (facing > 0.5)
    return np.where(lit, np.trunc(falloff * nearness * (DARK - BRIGHTEST)), 0)


@helper
def _shaded(arena: Arena, lamp: int, x: float, y: float) -> bool:
    """Whether a lamp in range is hidden from a sensor, which is always at whole mm."""
    dx, dy = arena.lamps[lamp, 0] - x, arena.lamps[lamp, 1] - y
    remembered = lamp < len(arena.sight)
    place = lamp, math.floor(dy) + LAMP_RANGE, math.floor(dx) + LAMP_RANGE
    sight = arena.sight[place] if remembered else UNKNOWN
    if sight == UNKNOWN:
        sight = HIDDEN if hidden(arena, x, y, dx, dy) else IN_SIGHT
        if remembered:
            arena.sight[place] = sight
    return bool(sight == HIDDEN)


@helper
def hidden(arena: Arena, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether the line from (x, y) to (x + dx, y + dy) crosses an occupied cell on its way."""
    column, row = math.floor(x / CELL), math.floor(y / CELL)
    columns_left = abs(math.floor((x + dx) / CELL) - column)
    rows_left = abs(math.floor((y + dy) / CELL) - row)
    # The distances in mm to the next border between columns, and between rows.
    gap_x, gap_y = abs((column + (dx > 0)) * CELL - x), abs((row + (dy > 0)) * CELL - y)
    while columns_left + rows_left > 1:
        if rows_left == 0 or (columns_left > 0 and gap_x * abs(dy) < gap_y * abs(dx)):
            column, columns_left = column + (1 if dx > 0 else -1), columns_left - 1
            gap_x += CELL
        else:
            row, rows_left = row + (1 if dy > 0 else -1), rows_left - 1
            gap_y += CELL
        if is_occupied(arena, row, column):
            return True
    return False
