"""From sensor readings to a network's inputs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number
from kheplab.robot.body import DARKEST, SENSORS, TOUCHING


@dataclass(frozen=True)
class InputScaling:
    """Inputs 0-7 are reading / `proximity`. Inputs 8-15, if any, are 1 - reading / `light`."""

    proximity: float = TOUCHING
    light: float = DARKEST

    def __post_init__(self) -> None:
        number("InputScaling.proximity", self.proximity, 1e-6)
        number("InputScaling.light", self.light, 1e-6)

    def coefficients(self, inputs: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The gain and the offset of each input."""
        gains = np.repeat([1 / self.proximity, -1 / self.light], SENSORS)
        offsets = np.repeat([0.0, 1.0], SENSORS)
        return gains[:inputs], offsets[:inputs]
