"""Slow, plain versions of the robot's kernels, which the fast ones are held against."""

from math import atan2, cos, floor, hypot, pi, sin, trunc

import numpy as np

# `draw(n)` gives a whole number from 0 to n - 1.

FORWARD = (9.5, 18, 24.5, 24.5, 18, 9.5, -23, -23)
LEFT = (23, 17.5, 5.5, -5.5, -17.5, -23, -9.5, 9.5)
ANGLES = (pi / 2, pi / 4, 0, 0, -pi / 4, -pi / 2, pi, pi)
SIDE_RAY = [(2, 2, 1023), (4, 4, 800), (8, 5, 600), (13, 7, 400), (20, 9, 60)]
MIDDLE_RAY = [(6, 0, 900), (10, 0, 750), (16, 0, 650), (22, 0, 160), (29, 0, 40)]
RAYS = [[(ahead, -side, value) for ahead, side, value in SIDE_RAY], MIDDLE_RAY, SIDE_RAY]


def no_noise(below):
    return below // 2


def noise(seed, run, stream):
    """SplitMix64, started as the simulator starts a run's stream (proximity, light, motion)."""
    state = int(np.random.PCG64(seed).random_raw((run + 1, 5))[run, stream])

    def draw(below):
        nonlocal state
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        return below * (mixed >> 33) >> 31

    return draw


def wrap(angle):
    while abs(angle) > pi:
        angle += -2 * pi if angle > 0 else 2 * pi
    return angle


def sensors(x, y, heading):
    for forward, left, angle in zip(FORWARD, LEFT, ANGLES, strict=True):
        yield (
            trunc(x - left * sin(heading) + forward * cos(heading)),
            trunc(y - left * cos(heading) - forward * sin(heading)),
            wrap(heading + angle),
        )


def occupied(grid, row, column):
    return not (0 <= row < grid.shape[0] and 0 <= column < grid.shape[1]) or grid[row, column]


def proximity(world, pose, draw=no_noise):
    readings = []
    for x, y, angle in sensors(*pose):
        total = 0
        for ray in RAYS:
            for ahead, right, value in ray:
                column = trunc(x / 2) + trunc(ahead * cos(angle) + right * sin(angle))
                row = trunc(y / 2) + trunc(right * cos(angle) - ahead * sin(angle))
                if occupied(world.grid, row, column):
                    total += value
                    break
        luck = draw(2000 if total else 7)
        varied = 1023 if total >= 1023 else min(1023, trunc(total * (0.9 + luck / 10000)))
        readings.append(varied if total else luck)
    return readings


def light(world, pose, draw=no_noise):
    """Without shadows."""
    readings = []
    for x, y, angle in sensors(*pose):
        level = 500
        for lamp in world.lamps:
            nearness = (250 - hypot(lamp.x - x, lamp.y - y)) / 250
            bearing = wrap(atan2(y - lamp.y, lamp.x - x) - angle)
            if lamp.lit and nearness > 0 and abs(bearing) < pi / 3:
                level -= trunc(cos(1.5 * bearing) * nearness * 450)
        level = max(level, 50)
        readings.append(level - trunc(level * (draw(200) - 100) / 2000))
    return readings


def roll(pose, left, right, draw=no_noise):
    """One step in free space."""
    x, y, heading = pose
    noise_x, noise_y = 0.9 + draw(200) / 1000, 0.9 + draw(200) / 1000
    half_turn = (right - left) / 200 * (0.95 + draw(100) / 1000)
    heading = wrap(heading + half_turn)
    x += (right + left) * noise_x * cos(heading) / 4
    y -= (right + left) * noise_y * sin(heading) / 4
    return x, y, wrap(heading + half_turn)


def distance_to_obstacle(world, x, y):
    """From a point to the nearest occupied cell or edge, in mm, or 32 if that is less."""
    top, left = max(floor(y / 2) - 17, 0), max(floor(x / 2) - 17, 0)
    rows, columns = np.nonzero(world.grid[top : top + 35, left : left + 35])
    dx = np.maximum(np.abs(2 * (left + columns) + 1 - x) - 1, 0)
    dy = np.maximum(np.abs(2 * (top + rows) + 1 - y) - 1, 0)
    return min(np.hypot(dx, dy).min(initial=32), x, y, world.width - x, world.height - y)
