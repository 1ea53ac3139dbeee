"""The random draws that tlearn makes on Linux, where the C library is glibc."""

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import whole_number
from kheplab.jit import kernel
from kheplab.network.network import Network
from kheplab.network.orders import BLOCK, Order
from kheplab.network.topology import BIAS, Topology

LONG_LAG, SHORT_LAG, DISCARDED = 31, 3, 310
LARGEST = 2**31 - 1
OUTPUT_BIAS_LIMIT = 0.1


class TlearnRandom:
    """One stream for the weights and then the order. The `unix` edition uses other bits of it."""

    def __init__(self, seed: int, unix: bool) -> None:
        seed = whole_number("seed", seed, -(2**31), 2**32 - 1) or 1
        words = [(seed + 2**31) % 2**32 - 2**31]
        while len(words) < LONG_LAG:
            words.append(16807 * words[-1] % LARGEST)
        self._latest = np.roll(np.array(words, np.int64) % 2**32, -SHORT_LAG)
        self._unix = unix
        self.draw(DISCARDED)

    def draw(self, count: int) -> NDArray[np.int64]:
        """The next results of C's `random()`."""
        words = np.concatenate([self._latest, np.empty(count, np.int64)])
        _extend(words)
        self._latest = words[-LONG_LAG:].copy()
        return np.asarray(words[LONG_LAG:] >> 1)

    def network(self, topology: Topology, limit: float, bias_offset: float) -> Network:
        """Weights in ±`limit`, and then the outputs' biases again, near `bias_offset`."""
        in_turn = np.lexsort([topology.senders, topology.receivers])
        weights = np.empty(topology.links)
        weights[in_turn] = self._uniform(topology.links, limit)
        into_output = np.isin(topology.receivers, topology.outputs)
        biases = in_turn[(into_output & (topology.senders == BIAS))[in_turn]]
        weights[biases] = bias_offset + self._uniform(len(biases), OUTPUT_BIAS_LIMIT)
        return Network(topology, topology.constrained(weights))

    def order(self, patterns: int) -> Order:
        """Random order, with replacement. It can only go forward."""
        first, block = 0, np.zeros(0, np.int64)

        def order(sweep: int) -> NDArray[np.int64]:
            nonlocal first, block
            while sweep >= first + len(block):
                first += len(block)
                block = (self.draw(BLOCK) >> (8 if self._unix else 4)) % patterns
            return block[sweep - first :]

        return order

    def _uniform(self, count: int, limit: float) -> NDArray[np.float64]:
        largest = LARGEST if self._unix else 32767
        return 2 * limit * (self.draw(count) & largest) / largest - limit


@kernel
def _extend(words: NDArray[np.int64]) -> None:
    for place in range(LONG_LAG, len(words)):
        words[place] = (words[place - LONG_LAG] + words[place - SHORT_LAG]) & 0xFFFFFFFF
