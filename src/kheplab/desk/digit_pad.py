"""What the digit pad shows of a network with 15 inputs and 4 outputs."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.lab.digits import PIXELS, PLACE_VALUES, DigitReader
from kheplab.network.network import Network


@cache
def shipped_reader() -> DigitReader:
    return DigitReader()


def reads_digits(network: Network) -> bool:
    return (network.topology.inputs, len(network.topology.outputs)) == (PIXELS, len(PLACE_VALUES))


def pixel_weights(network: Network) -> dict[int, NDArray[Any]]:
    """For each hidden unit, the weight that it gives to each pixel."""
    topology = network.topology
    links = {unit: topology.receivers == unit for unit in topology.hidden.tolist()}
    return {
        unit: np.bincount(topology.senders[own], network.weights[own], 1 + PIXELS)[1 : 1 + PIXELS]
        for unit, own in links.items()
    }
