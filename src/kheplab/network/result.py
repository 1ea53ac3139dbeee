"""What training gives, and what it can go on from."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from kheplab.network.network import Network
from kheplab.network.settings import DEFAULTS, Settings
from kheplab.network.sweeper import Memory


def _no_log() -> NDArray[np.float64]:
    return np.zeros(0)


@dataclass(frozen=True, eq=False)
class TrainingResult:
    """A network and its history. `train` takes one in place of a network, and goes on exactly."""

    network: Network
    sweeps: int = 0  # patterns presented
    converged: bool = False  # whether `tolerance` or `stop_below` ended the run
    settings: Settings = field(default=DEFAULTS, repr=False)
    # The mean error of a pattern in each entry, and the sweep at which the entry ends.
    error_log: NDArray[np.float64] = field(default_factory=_no_log, repr=False)
    log_sweeps: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64), repr=False)
    # The mean error on the validation set at the end of each entry; NaN where there was no set.
    validation_log: NDArray[np.float64] = field(default_factory=_no_log, repr=False)
    best: Network | None = field(default=None, repr=False)  # at the lowest of those
    memory: Memory = field(default_factory=dict, repr=False)

    def with_network(self, network: Network) -> TrainingResult:
        """The same history with other weights, such as lesioned ones, and no momentum."""
        return replace(self, network=network, best=None, memory={})

    @property
    def rms_log(self) -> NDArray[np.float64]:
        """The log as tlearn gives it: the root of the patterns' mean sum of squares."""
        return np.sqrt(2 * self.error_log)

    @property
    def best_sweeps(self) -> int | None:
        """The sweep at which the network was `best`."""
        if self.best is None:
            return None
        return int(self.log_sweeps[np.nanargmin(self.validation_log)])
