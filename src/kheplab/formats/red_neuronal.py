"""The classic recipe's `RedNeuronal` file: the state of one 8-5-2 network, two numbers a line.

The first 16 lines are each unit's activation and delta, the bias unit last. The other 57 are each
weight and its last change, in the order of `Network.layered`.
"""

import re
from itertools import dropwhile

import numpy as np

from kheplab.checks import shown
from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Proportional
from kheplab.formats.files import PathLike, blaming, decimal, file_error, write_text
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.topology import BIAS, Topology
from kheplab.robot.body import MOUNTS

TOPOLOGY = Topology.layered((8, 5, 2), "logistic", "logistic")
NUMBERS = re.compile(r'[\s"]*[-+]?[.,]?\d')
LINES = TOPOLOGY.units + TOPOLOGY.links


def parse_red_neuronal(text: str, path: PathLike) -> NetworkController:
    # A title may stand above the numbers.
    numbered = enumerate(re.sub(r"#.*", "", text).split("\n"), 1)
    lines = dropwhile(lambda pair: not NUMBERS.match(pair[1]), numbered)
    firsts = [_first_number(path, number, line) for number, line in lines if line.strip(" \t,;")]
    if len(firsts) != LINES:
        raise file_error(
            path,
            _(
                "a RedNeuronal file has {wanted} lines of numbers and this one has {found}: it is "
                "truncated, or another kind of file.",
                wanted=LINES,
                found=len(firsts),
            ),
        )
    bias_activation, weights = firsts[TOPOLOGY.units - 1], np.array(firsts[TOPOLOGY.units :])
    with blaming(path), np.errstate(over="ignore", invalid="ignore"):
        weights[TOPOLOGY.senders == BIAS] *= bias_activation
        return NetworkController(Network(TOPOLOGY, weights))


def check_red_neuronal(controller: NetworkController, path: PathLike) -> None:
    """Refuse a controller that would drive differently when read back."""
    held = controller.network.topology, controller.wheels, controller.scaling
    if held != (TOPOLOGY, Proportional(), InputScaling()) or controller.body.mounts != MOUNTS:
        raise file_error(
            path,
            _(
                "a RedNeuronal file holds only a logistic 8-5-2 network with the standard input "
                "scaling and proportional wheels. Save this controller as .json."
            ),
        )


def write_red_neuronal(controller: NetworkController, path: PathLike) -> None:
    check_red_neuronal(controller, path)
    activations = np.r_[np.zeros(TOPOLOGY.units - 1), 1].astype(np.float32)
    firsts = (np.format_float_positional(n, trim="0") for n in [*activations, *controller.weights])
    write_text(path, "".join(f"{first},0.0\n" for first in firsts))


def _first_number(path: PathLike, number: int, line: str) -> float:
    # Commas are decimal ones only where something else stands between the two numbers.
    for separator in ",", r"\s*;\s*|,?\s+":
        texts = [
            text.strip().strip('"') for text in re.split(separator, line.strip(" \t,;"), maxsplit=2)
        ]
        if len(texts) == 2:
            with blaming(path, number):
                decimal(_("the second value"), texts[1])
                return decimal(_("the first value"), texts[0])
    message = _(
        "a line of a RedNeuronal file is two numbers and a comma, such as 0.5,0.0; found {value}.",
        value=shown(line),
    )
    raise file_error(path, message, number)
