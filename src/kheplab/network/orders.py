"""The order in which patterns are presented."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

# Given the number of sweeps done, the patterns for at least one of the sweeps that follow.
type Order = Callable[[int], NDArray[np.int64]]

BLOCK = 1 << 14  # sweeps drawn at once


def seeded_order(kind: str, patterns: int, seed: int) -> Order:
    """Each block of sweeps has its own stream, so a resumed run need not replay the others."""
    passes = -(-BLOCK // patterns)

    @lru_cache(maxsize=1)
    def block(number: int) -> NDArray[np.int64]:
        generator = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[number]))
        if kind == "random":
            return generator.integers(patterns, size=passes * patterns)
        return generator.permuted(np.tile(np.arange(patterns), (passes, 1)), axis=1).ravel()

    def order(sweep: int) -> NDArray[np.int64]:
        number, place = divmod(sweep, passes * patterns)
        return block(number)[place:]

    return order
