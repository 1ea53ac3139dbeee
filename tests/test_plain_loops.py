import numba
import numpy as np

from kheplab.jit import OPTIONS, helper


def total(values):
    found = 0.0
    for index in range(len(values)):
        found += values[index]
    return found


def additions_in(compiled):
    assert compiled(np.arange(11.0)) == 55
    return compiled.inspect_llvm(compiled.signatures[0]).count(" fadd ")


def test_our_loops_are_not_unrolled_and_a_users_still_are():
    inlined = helper(total)
    assert additions_in(numba.njit(**OPTIONS)(total)) == 1
    assert additions_in(numba.njit(**OPTIONS)(lambda values: inlined(values))) == 1
    assert additions_in(numba.njit(total)) > 1
