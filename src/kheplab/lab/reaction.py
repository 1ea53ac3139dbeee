"""What a controller does in one typed situation, in numbers and in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kheplab.checks import whole_number
from kheplab.control.controller import NetworkController
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING, Readings


class Reaction(NamedTuple):
    outputs: list[float]
    left: int
    right: int
    action: str


def reaction_of(controller: NetworkController, readings: Sequence[int]) -> Reaction:
    """`readings` are of proximity, and then of light if the controller uses it."""
    names = SENSOR_NAMES[: controller.network.topology.inputs]
    if len(readings) != len(names):
        raise InputError(
            _("This controller needs {a} readings, not {b}.", a=len(names), b=len(readings))
        )
    values = np.array(
        [whole_number(*pair, 0, TOUCHING) for pair in zip(names, readings, strict=True)]
    )
    left, right = controller(Readings(values[:SENSORS], values[SENSORS:]))
    return Reaction(controller.outputs.tolist(), left, right, _in_words(left, right))


def _in_words(left: int, right: int) -> str:
    if abs(left - right) > abs(left + right) / 4:
        return _("turn right") if left > right else _("turn left")
    if left == right == 0:
        return _("stand still")
    return _("forward") if left > 0 else _("backward")
