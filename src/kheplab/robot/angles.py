"""Angles and lengths, a vector at a time: the library's functions take one number."""

from math import factorial, pi

import numpy as np

from kheplab.jit import helper
from kheplab.simd import Vector

QUARTER_TURN_REST = 6.123233995736766e-17  # what the double pi / 2 leaves out of the real one
# Taylor series, highest power first. Up to pi / 4 their error is below a double's rounding.
COSINE_SERIES = tuple((-1) ** n / factorial(2 * n) for n in range(8, 0, -1))
SINE_SERIES = tuple((-1) ** n / factorial(2 * n + 1) for n in range(8, 0, -1))


@helper
def wrap(angle: Vector) -> Vector:
    """The same angle in -pi..pi, for one that is less than a turn outside."""
    return np.where(angle > pi, angle - 2 * pi, np.where(angle < -pi, angle + 2 * pi, angle))


@helper
def length_of(dx: Vector, dy: Vector) -> Vector:
    return np.sqrt(dx * dx + dy * dy)


@helper
def cos_sin(angle: Vector) -> tuple[Vector, Vector]:
    """The cosine and sine of an angle in -pi..pi."""
    quarters = np.rint(angle * (2 / pi))
    rest = (angle - quarters * (pi / 2)) - quarters * QUARTER_TURN_REST
    cos = 1 + _series(COSINE_SERIES, rest * rest)
    sin = rest + rest * _series(SINE_SERIES, rest * rest)
    # The cosine and sine of -2..2 quarter turns.
    keep, swap = 1 - np.fabs(quarters), quarters * (2 - np.fabs(quarters))
    return cos * keep - sin * swap, sin * keep + cos * swap


@helper
def _series(c: tuple[float, ...], x: Vector) -> Vector:
    # In pairs, so that the processor need not finish one term before it starts the next.
    x2 = x * x
    high = (c[0] * x + c[1]) * x2 + (c[2] * x + c[3])
    low = (c[4] * x + c[5]) * x2 + (c[6] * x + c[7])
    return (high * (x2 * x2) + low) * x
