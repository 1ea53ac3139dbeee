"""From a network's two outputs to the left and right wheel speeds."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from kheplab.checks import number, whole_number
from kheplab.jit import helper
from kheplab.robot.body import TOP_SPEED
from kheplab.robot.motion import whole_speed


class WheelRule(NamedTuple):
    """Either mapping, as kernels take it."""

    gain: float
    centre: float
    two_level: bool


@dataclass(frozen=True)
class Proportional:
    """speed = gain * (output - centre), rounded and clipped: 0.9 gives 10, and 0.1 gives -10."""

    gain: float = 25
    centre: float = 0.5

    def __post_init__(self) -> None:
        number("Proportional.gain", self.gain)
        number("Proportional.centre", self.centre)

    def rule(self) -> WheelRule:
        return WheelRule(float(self.gain), float(self.centre), False)


@dataclass(frozen=True)
class TwoLevel:
    """Forward at `speed` for an output above `threshold`, and otherwise backward."""

    threshold: float = 0.75
    speed: int = TOP_SPEED

    def __post_init__(self) -> None:
        number("TwoLevel.threshold", self.threshold)
        whole_number("TwoLevel.speed", self.speed, 1, TOP_SPEED)

    def rule(self) -> WheelRule:
        return WheelRule(float(self.speed), float(self.threshold), True)


Wheels: TypeAlias = Proportional | TwoLevel


@helper
def wheel_speed(rule: WheelRule, output: float) -> float:
    drive = output - rule.centre
    if rule.two_level:
        drive = 1.0 if drive > 0 else -1.0
    return whole_speed(rule.gain * drive)
