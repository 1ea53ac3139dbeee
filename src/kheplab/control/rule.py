"""The default controller of Khepera Simulator 2.0, which a .robot file with no network implies."""

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import OUTPUTS_ARE_SPEEDS
from kheplab.network.network import Network
from kheplab.network.topology import BIAS, Topology
from kheplab.robot.body import SENSORS

RULE_THRESHOLD = 900


def rule() -> NetworkController:
    """Example 1 of Khepera Simulator 2.0, wired from threshold nodes, which give 1 or -1.

    If any of sensors 0 to 2 reads over 900, the speeds are (4, -4); otherwise, if any of 3 to 5
    does, (-4, 4); otherwise (5, 5).
    """
    sensors, over = range(1, 7), range(9, 15)
    on_left, only_on_right, left_wheel, right_wheel = range(15, 19)
    wiring: dict[int, dict[int, float]] = {
        node: {BIAS: -RULE_THRESHOLD - 0.5, sensor: 1}
        for node, sensor in zip(over, sensors, strict=True)
    }
    wiring |= {
        on_left: {BIAS: 2, **dict.fromkeys(over[:3], 1)},
        only_on_right: {BIAS: -1, **dict.fromkeys(over[3:], 1), on_left: -3},
        left_wheel: {BIAS: 0, on_left: -0.5, only_on_right: -4.5},
        right_wheel: {BIAS: 0, on_left: -4.5, only_on_right: -0.5},
    }
    links = [(sender, node, w) for node, into in wiring.items() for sender, w in into.items()]
    senders, receivers, weights = np.transpose(links)
    functions = ["binary"] * 8 + ["linear"] * 2
    topology = Topology(SENSORS, functions, [left_wheel, right_wheel], senders, receivers)
    raw_readings = InputScaling(proximity=1)
    return NetworkController(Network(topology, weights), OUTPUTS_ARE_SPEEDS, raw_readings)
