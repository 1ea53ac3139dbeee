"""The built-in controllers. All are networks, so all run compiled and can be saved."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.rule import rule
from kheplab.control.wheels import OUTPUTS_ARE_SPEEDS
from kheplab.formats.network_file import parse_network
from kheplab.lab.examples import EXPERIMENTS
from kheplab.lab.recipe import teach
from kheplab.network.network import Network
from kheplab.network.topology import Topology
from kheplab.robot.body import SENSORS


def classic() -> NetworkController:
    """The recipe's network, trained afresh from its fixed seed."""
    return teach().controller


def braitenberg() -> NetworkController:
    """Each sensor speeds up the wheel on its own side and slows the other, with no learning.

    Both front sensors turn it to the right, so that a wall met head-on does not stall it.
    """
    # The bias, then sensors 0 to 7.
    left = [10, 2, 4, 0, -4, -26, -6, 2, 2]
    right = [10, -6, -26, -24, -20, 4, 2, 2, 2]
    topology = Topology.layered((SENSORS, 2), "linear", "linear")
    return NetworkController(Network(topology, left + right), OUTPUTS_ARE_SPEEDS)


def explorer() -> NetworkController:
    """The champion of the experiment beside it, `explorer.toml`."""
    from kheplab.formats.by_name import read_controller  # slow to import

    return read_controller(EXPERIMENTS / "explorer.json")


def hebbian() -> NetworkController:
    """The network that Khepera Simulator's example 2 starts with. One of its synapses learns."""
    text = """9,3,2
        I1: O1(0.6) O2(0.6)
        I3: O1(1.1)
        I4: O1(51)
        I5: O2(51) H2(0)
        I6: O2(1.1)
        H1: H2(0.5)
        H2: O2(0.9)
        H3: H2(-1)
        O2: H1(100)
    """
    return parse_network(text, "hebbian")


def drawn_by_light(strength: float, brake: float) -> NetworkController:
    """`braitenberg`, with light on one side speeding up the other wheel, and a `brake` ahead."""
    turn = strength * np.array([1.5, 1.5, 0.5, -0.5, -1.5, -1.5, -1, 1])  # to the left
    left, right = braitenberg().weights.reshape(2, -1)
    topology = Topology.layered((2 * SENSORS, 2), "linear", "linear")
    slow = brake * np.array([0, 0, 1, 1, 0, 0, 0, 0])
    weights = np.r_[left, -turn - slow, right, turn - slow]
    return NetworkController(Network(topology, weights), OUTPUTS_ARE_SPEEDS)


CONTROLLERS: dict[str, Callable[[], NetworkController]] = {
    "classic": classic,
    "explorer": explorer,
    "braitenberg": braitenberg,
    "rule": rule,
    "hebbian": hebbian,
    "light-seeking": partial(drawn_by_light, 14, 6.5),
    "light-fleeing": partial(drawn_by_light, -14, 0),
}
