"""The networks that evolution starts from, and which of their weights are genes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number, one_of, whole_number
from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.network.network import Network
from kheplab.network.topology import BIAS, Topology
from kheplab.robot.body import SENSORS

MEMORIES = ("none", "recurrent", "hebbian")
MOST_HIDDEN = 200
MIRRORED_SENSORS = (5, 4, 3, 2, 1, 0, 7, 6)
NEAR = 250  # a reading that gives an input of 1; faint ones must count, as they come in time


def blank_controller(
    hidden: int = 4,
    *,
    memory: str = "none",
    symmetric: bool = False,
    light: bool = False,
    limit: float | None = None,
) -> NetworkController:
    """A controller whose weights are all 0, with bipolar hidden nodes or none.

    The first layer of nodes can have a `memory`. If "recurrent", it reads its own last activity.
    If "hebbian", each sensor also reaches it by a plastic link, which starts every run at 0.
    If `symmetric`, each link shares its weight with its mirror image. No weight passes ±`limit`.
    """
    hidden, inputs = whole_number("hidden", hidden, 0, MOST_HIDDEN), SENSORS * (1 + bool(light))
    sensors, middle, wheels = np.split(np.arange(1, inputs + hidden + 3), [inputs, inputs + hidden])
    first = middle if hidden else wheels
    bundles = [(np.r_[BIAS, sensors], first, "")]
    if hidden:
        bundles.append((np.r_[BIAS, middle], wheels, ""))
    if one_of("memory", memory, MEMORIES) != "none":
        bundles.append((first if memory == "recurrent" else sensors, first, memory))
    links = [(a, b, kind) for senders, layer, kind in bundles for b in layer for a in senders]
    senders, receivers, kinds = map(np.array, zip(*links, strict=True))

    plastic, groups = kinds == "hebbian", np.zeros(len(links), int)
    if symmetric:
        sides = sensors.reshape(-1, SENSORS)[:, MIRRORED_SENSORS].ravel()
        mirror = np.r_[BIAS, sides, middle[::-1], wheels[::-1]]
        keys = [
            a * len(mirror) + b
            for a, b in ((senders, receivers), (mirror[senders], mirror[receivers]))
        ]
        groups = (1 + np.unique(np.minimum(*keys), return_inverse=True)[1]) * ~plastic
    # Hebb's rule needs activities from 0 to 1.
    functions = ["logistic" if memory == "hebbian" else "bipolar"] * hidden + ["logistic"] * 2
    most = np.inf if limit is None else number("limit", limit, 1e-6)
    topology = Topology(
        inputs, functions, wheels, senders, receivers,
        delayed=kinds == "recurrent", plastic=plastic, groups=groups, parallel=True,
        low=-most, high=most,
    )  # fmt: skip
    return NetworkController(Network(topology, np.zeros(len(links))), scaling=InputScaling(NEAR))


class Genome:
    """A gene for each group of links, and for each other link that is neither fixed nor plastic."""

    def __init__(self, network: Network) -> None:
        self._weights, self._topology = network.weights, network.topology
        self._links = np.flatnonzero(~(self._topology.fixed | self._topology.plastic))
        groups = self._topology.groups[self._links]
        owners = np.where(groups, -groups, self._links)
        _owners, firsts, self._gene_of = np.unique(owners, return_index=True, return_inverse=True)
        self.start = network.weights[self._links[firsts]].astype(float)

    def weights(self, genes: NDArray[Any]) -> NDArray[np.float32]:
        """A row of weights for each row of genes."""
        weights = np.tile(self._weights, (len(genes), 1))
        weights[:, self._links] = genes[:, self._gene_of].clip(-1e30, 1e30)
        return np.asarray(weights.clip(self._topology.low, self._topology.high))
