"""Short vectors that kernels keep in registers: eight sensors, or sixteen nodes, at a time.

Numba's own vectoriser gives up on loops this short, so kernels say what they mean. `load` makes a
vector. Arithmetic, comparisons and a few NumPy functions then work on it as they do on an array,
except that a number takes the vector's type. To read a kernel, `operations.py` is all you need.
"""

from kheplab.simd import instructions  # noqa: F401  (importing it teaches Numba)
from kheplab.simd.operations import (
    Vector,
    bits,
    convert,
    full_like,
    gather,
    load,
    load_every,
    look_up,
    multiply_add,
    power_of_two,
    store,
    transposed,
)

__all__ = [
    "Vector",
    "bits",
    "convert",
    "full_like",
    "gather",
    "load",
    "load_every",
    "look_up",
    "multiply_add",
    "power_of_two",
    "store",
    "transposed",
]
