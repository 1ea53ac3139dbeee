"""Random numbers for kernels (SplitMix64: Steele, Lea and Flood, 2014).

A stream is a 64-bit counter, and its n-th number is a hash of the counter plus n strides. Each
robot has three streams, so that neither other robots nor skipping the light alter its luck.
"""

import numpy as np

from kheplab.jit import Record, helper
from kheplab.robot.body import SENSORS
from kheplab.simd import Vector, convert, full_like, load

STREAMS = 3
PROXIMITY_STREAM, LIGHT_STREAM, MOTION_STREAM = range(STREAMS)
STRIDE = np.uint64(0x9E3779B97F4A7C15)
SENSOR_NUMBERS = np.arange(SENSORS, dtype=np.uint64)


@helper
def skip(stream: Vector, draws: Vector) -> Vector:
    """The stream after so many draws."""
    return stream + draws * STRIDE


@helper
def draw(streams: Vector, noisy: bool) -> Vector:
    """Each stream's next number, of 31 bits. Without noise, the middle one."""
    mixed = (streams ^ (streams >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return mixed >> 33 if noisy else full_like(mixed, 2**30)


@helper
def whole_below(limit: int, luck: Vector) -> Vector:
    """What was drawn, as a whole number from 0 to limit - 1."""
    return convert(luck * limit >> 31, np.int32)


@helper
def draw_for_sensors(robots: Record, robot: int, which: int) -> Vector:
    """Take eight numbers from one of a robot's streams."""
    stream = robots.streams[which, robot]
    robots.streams[which, robot] = skip(stream, np.uint64(SENSORS))
    return draw(skip(stream, load(SENSOR_NUMBERS, 0, SENSORS)), robots.noisy)
