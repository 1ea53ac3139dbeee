"""Activation functions and their slopes."""

import math

import numpy as np

from kheplab.jit import helper
from kheplab.simd import Vector, full_like, power_of_two

FUNCTIONS = ("logistic", "bipolar", "linear", "binary", "clipped")
LOGISTIC, BIPOLAR, LINEAR, BINARY, CLIPPED = range(len(FUNCTIONS))

NET_LIMIT = 30.0  # past this a logistic is within 1e-13 of its bound
TLEARN_NET_LIMIT = 10.0
LN_2 = math.log(2)


@helper
def activate(function: int, net: Vector, limit: np.float32) -> Vector:
    """A node's activity, from the weighted sum of what it receives."""
    if function == LINEAR:
        return net
    if function == BINARY:
        return np.where(net > 0, 1, full_like(net, -1))
    if function == CLIPPED:
        return np.minimum(np.maximum(net, 0), 1)
    activity = logistic(np.minimum(np.maximum(net, -limit), limit))
    return activity if function == LOGISTIC else 2 * activity - 1


@helper
def slope(function: int, activity: Vector) -> Vector:
    """The derivative of `activate`, from the activity that it gave."""
    if function == LOGISTIC:
        return activity * (1 - activity)
    if function == BIPOLAR:
        return (1 + activity) * (1 - activity) * 0.5
    if function == CLIPPED:
        return np.where((activity > 0) & (activity < 1), 1, full_like(activity, 0))
    return 1 if function == LINEAR else 0


@helper
def target_or(target: Vector, otherwise: Vector) -> Vector:
    """A node with no target has NaN in its place, the one value that is not equal to itself."""
    return np.where(target == target, target, otherwise)


@helper
def logistic(net: Vector) -> Vector:
    """1 / (1 + e**-net), within 2e-7. The library's `exp` takes only one number at a time.

    e**-net is 2**k * e**r, where r is so small that Padé's fraction (even + odd) / (even - odd)
    is enough for e**r, with even = 1 + r**2/10 and odd = r/2 + r**3/120. Here r = f * LN_2.
    """
    exponent = net * (-1 / LN_2)
    k = np.rint(exponent)
    f, scale = exponent - k, power_of_two(k)
    square = f * f
    even = 1 + square * (LN_2**2 / 10)
    odd = f * (LN_2 / 2) + (f * (LN_2**3 / 120)) * square
    return (even - odd) / ((even - odd) + scale * (even + odd))
