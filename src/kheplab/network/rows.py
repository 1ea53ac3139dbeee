"""The arrays of network kernels: a row for each unit or weight, in one of three layouts.

    layout          shape            `read` gives             `read_tile` gives
    one network     (rows,)          the row's one value      TILE rows
    a narrow one    (rows, 1, 1)     the row's one value      NARROW_TILE rows
    side by side    (rows, LANES)    the row's LANES values   the same

A kernel that uses these functions is written once and compiled for each. Numba tells arrays apart
by their number of axes, which is all that the narrow layout's two idle ones are for.
"""

import numpy as np
from numpy.typing import NDArray

from kheplab.jit import helper
from kheplab.simd import Vector, full_like, load, store

TILE = 16  # nodes of one network that are computed at once
NARROW_TILE = 8  # enough for small layers, and a short vector is quicker
BLOCK = TILE * TILE  # the weights from one tile into another
LANES = 32  # networks that are computed at once

TINY = 2.0**-60

type Rows = NDArray[np.float32]


@helper
def read(rows: Rows, row: int) -> Vector:
    if rows.ndim == 2:
        return load(rows, row * LANES, LANES)
    return load(rows, row, 1)


@helper
def read_tile(rows: Rows, row: int) -> Vector:
    if rows.ndim == 1:
        return load(rows, row, TILE)
    if rows.ndim == 3:
        return load(rows, row, NARROW_TILE)
    return load(rows, row * LANES, LANES)


@helper
def write(rows: Rows, row: int, values: Vector) -> None:
    """Store what `read` or `read_tile` would give."""
    store(rows, row * LANES if rows.ndim == 2 else row, values)


@helper
def fill(rows: Rows, row: int, value: float | np.float32) -> None:
    """Give a row one value in every network."""
    write(rows, row, full_like(read(rows, row), value))


@helper
def tile_height(rows: Rows) -> int:
    if rows.ndim == 2:
        return 1
    return TILE if rows.ndim == 1 else NARROW_TILE


@helper
def flushed(values: Vector) -> Vector:
    """Turn a dying value into 0 before it is a denormal number, which is slow to multiply."""
    return (values + TINY) - TINY


def by_lane(rows: Rows) -> Rows:
    """A view of shape (rows, lanes) in any layout."""
    return rows if rows.ndim == 2 else rows.reshape(-1, 1)
