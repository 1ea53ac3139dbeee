"""What kernels do with vectors, written as the NumPy that gives the same result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Vector = Any


def load(array: NDArray[Any], start: int, width: int) -> Vector:
    """`width` values of a C-ordered array, from flat index `start`. The width is a constant."""
    return array.flat[start : start + width]


def load_every(array: NDArray[Any], start: int, stride: int, width: int) -> Vector:
    """As `load`, but of values that are `stride` apart."""
    return array.flat[start : start + stride * width : stride]


def gather(array: NDArray[Any], places: Vector) -> Vector:
    """The values at any flat indices."""
    return array.flat[places]


def look_up(array: NDArray[Any], start: int, places: Vector) -> Vector:
    """A quicker `gather`, from among the 32 that begin at flat index `start`."""
    return array.flat[start + places]


def store(array: NDArray[Any], start: int, values: Vector) -> None:
    array.flat[start : start + len(values)] = values


def convert(values: Vector, dtype: type) -> Vector:
    """Integers count as signed, and wrap around."""
    return values.astype(dtype)


def full_like(vector: Vector, value: float | np.float32) -> Vector:
    return np.full_like(vector, value)


def multiply_add(first: Vector, second: Vector, third: Vector) -> Vector:
    """Most processors round this once and some twice, so use it where the last bit is lost."""
    return first * second + third


def transposed(matrix: Vector, columns: int) -> Vector:
    """Of a matrix that is laid out row by row. `columns` is a constant power of two."""
    return matrix.reshape(-1, columns).T.ravel()


def bits(flags: Vector) -> int:
    """The number whose bit k is `flags[k]`."""
    return sum(int(flag) << k for k, flag in enumerate(flags))


def power_of_two(exponents: Vector) -> Vector:
    """2 to the power of whole float32 numbers from -126 to 127."""
    return np.exp2(exponents)
