"""From a network's outputs to the left and right wheel speeds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kheplab.checks import number, whole_number
from kheplab.jit import helper
from kheplab.robot.body import TOP_SPEED
from kheplab.simd import Vector

PROPORTIONAL, TWO_LEVEL, OPPOSED = range(3)
NOTCHES = 10  # in an opposed output's range of 0 to 1
HALF = 0.5 + 1e-5  # so that 0.45, which float32 holds as a little less, still rounds up


class WheelRule(NamedTuple):
    """Any mapping, as kernels take it."""

    kind: int
    gain: float
    centre: float


@dataclass(frozen=True)
class Proportional:
    """speed = gain * (output - centre), rounded and clipped: 0.9 gives 10, and 0.1 gives -10."""

    gain: float = 25
    centre: float = 0.5

    def __post_init__(self) -> None:
        number("Proportional.gain", self.gain)
        number("Proportional.centre", self.centre)

    def rule(self) -> WheelRule:
        return WheelRule(PROPORTIONAL, float(self.gain), float(self.centre))


@dataclass(frozen=True)
class TwoLevel:
    """Forward at `speed` for an output above `threshold`, and otherwise backward."""

    threshold: float = 0.75
    speed: int = TOP_SPEED

    def __post_init__(self) -> None:
        number("TwoLevel.threshold", self.threshold)
        whole_number("TwoLevel.speed", self.speed, 1, TOP_SPEED)

    def rule(self) -> WheelRule:
        return WheelRule(TWO_LEVEL, float(self.speed), float(self.threshold))


@dataclass(frozen=True)
class Opposed:
    """Khepera Simulator's example 2: outputs 1 and 2 drive the wheels, and 3 and 4 hold them back.

    Each gives 0 to 10. A wheel with no output to drive it keeps the speed that its body has.
    """

    def rule(self) -> WheelRule:
        return WheelRule(OPPOSED, float(NOTCHES), 0.0)


Wheels = Proportional | TwoLevel | Opposed  # a plain union, which `isinstance` takes
OUTPUTS_ARE_SPEEDS = Proportional(gain=1, centre=0)


@helper
def wheel_speed(rule: WheelRule, output: Vector, opposing: Vector) -> Vector:
    """Still to be rounded and clipped."""
    if rule.kind == OPPOSED:
        return np.floor(rule.gain * output + HALF) - np.floor(rule.gain * opposing + HALF)
    drive = output - rule.centre
    if rule.kind == TWO_LEVEL:
        drive = np.where(drive > 0, 1.0, -1.0)
    return rule.gain * drive
