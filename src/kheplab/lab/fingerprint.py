"""A short hash of what some work depends on, to tell whether saved results are still its own."""

import hashlib
from typing import Any

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.situations import Situations
from kheplab.formats.json_networks import network_fields
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.robot.world import World


def fingerprint(*things: object) -> str:
    digest = hashlib.sha256()
    for thing in things:
        for part in _parts(thing):
            digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
            digest.update(b"\0")
    return digest.hexdigest()[:12]


def _parts(thing: object) -> tuple[Any, ...]:
    if isinstance(thing, World):
        return np.packbits(thing.grid), thing.width, thing.lamps, thing.start_area, thing.shadows
    if isinstance(thing, NetworkController):
        return network_fields(thing.network), thing.wheels, thing.scaling, thing.body
    if isinstance(thing, Network):
        return (network_fields(thing),)
    if isinstance(thing, Patterns):
        return *thing.coded_inputs, *thing.coded_targets, thing.resets
    if isinstance(thing, Situations):
        return thing.readings, thing.targets
    return (thing,)
