"""What a controller does in one typed situation, in numbers and in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kheplab.checks import whole_number
from kheplab.control.controller import Controller, NetworkController
from kheplab.control.driving import ask, running
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING, Readings
from kheplab.robot.light import DARK
from kheplab.robot.motion import whole_speed
from kheplab.robot.simulation import check_speeds


class Reaction(NamedTuple):
    outputs: list[float]
    left: int
    right: int
    action: str


def reaction_of(controller: Controller, readings: Sequence[int]) -> Reaction:
    """`readings` are of proximity, and then of light if the controller uses it."""
    network = controller if isinstance(controller, NetworkController) else None
    with_light = network.uses_light if network else len(readings) > SENSORS
    names = SENSOR_NAMES[: SENSORS * (1 + with_light)]
    if len(readings) != len(names):
        raise InputError(
            _("This controller needs {a} readings, not {b}.", a=len(names), b=len(readings))
        )
    values = [whole_number(*pair, 0, TOUCHING) for pair in zip(names, readings, strict=True)]
    proximity, light = np.array(values[:SENSORS]), np.array(values[SENSORS:] or [DARK] * SENSORS)
    with running(controller):
        speeds = ask(controller, Readings(proximity, light)) or (0, 0)
    check_speeds(*speeds)
    left, right = (int(whole_speed(speed)) for speed in speeds)
    return Reaction(network.outputs.tolist() if network else [], left, right, in_words(left, right))


def in_words(left: int, right: int) -> str:
    if abs(left - right) > abs(left + right) / 4:
        return _("turn right") if left > right else _("turn left")
    if left == right == 0:
        return _("stand still")
    return _("forward") if left > 0 else _("backward")
