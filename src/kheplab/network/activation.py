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
    logistic = 1 / (1 + exp(0 - np.minimum(np.maximum(net, -limit), limit)))
    return logistic if function == LOGISTIC else 2 * logistic - 1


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
def exp(x: Vector) -> Vector:
    """e**x as 2**k * e**r, with r so small that a short series is enough.

    The library's `exp` takes one number at a time. Through this one, a logistic is within 2e-7.
    """
    k = np.rint(x * (1 / LN_2))
    r = x - k * LN_2
    r2 = r * r
    low_terms = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    high_terms = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720)
    return power_of_two(k) * (low_terms + (r2 * r2) * high_terms)
