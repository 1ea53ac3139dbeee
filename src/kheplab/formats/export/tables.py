"""All that an exported program must know, as plain lists."""

from typing import Any

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.formats.files import PathLike, file_error
from kheplab.i18n import _
from kheplab.network.activation import FUNCTIONS, NET_LIMIT, TLEARN_NET_LIMIT
from kheplab.network.model import Model
from kheplab.robot.body import SENSOR_NAMES
from kheplab.robot.motion import whole_speed

LARGEST_OFFSET = 10_000  # standard deviations
OUTPUT_NAMES = ("left", "right", "left back", "right back")


def check_float32_will_do(tables: dict[str, Any], path: PathLike) -> None:
    """float32 has seven digits, too few for a column such as 1700000000 to 1700000099."""
    for name, offset in zip(tables["input_names"], tables["input_offsets"], strict=True):
        if abs(offset) > LARGEST_OFFSET:
            message = _(
                "{name} varies too little for its size to be held in 32 bits. Subtract a constant "
                "from it and train again, or export to .py or .js.",
                name=name,
            )
            raise file_error(path, message)


def tables_of(thing: Model | NetworkController) -> dict[str, Any]:
    """The program's `state` has each unit's activity, and then each one's a step before."""
    model = thing if isinstance(thing, Model) else Model(thing.network)
    topology, units = model.network.topology, model.network.topology.units
    links = np.argsort(topology.receivers, kind="stable")
    plastic = np.flatnonzero(topology.plastic[links])
    late = np.isin(topology.outputs, topology.delayed_nodes)
    names, start = model.unit_names(), np.r_[1.0, np.zeros(units - 1)]

    # input = offset + gain * what is given; what is returned = offset + gain * output
    input_gains, output_gains = np.ones(topology.inputs), np.ones(len(topology.outputs))
    input_offsets, output_offsets = 0 * input_gains, 0 * output_gains
    for field in (field for field in model.fields.inputs if not field.codes):
        input_gains[field.places], input_offsets[field.places] = (
            1 / field.scale,
            -field.offset / field.scale,
        )
    for field in (field for field in model.fields.outputs if not field.codes):
        output_gains[field.places], output_offsets[field.places] = field.scale, field.offset
    wheels: dict[str, Any] = {}
    if isinstance(thing, NetworkController):
        input_gains, input_offsets = thing.scaling.coefficients(topology.inputs)
        names[1 : 1 + len(input_gains)] = SENSOR_NAMES[: len(input_gains)]
        for output, name in zip(topology.outputs, OUTPUT_NAMES, strict=False):
            names[output] = name
        start[1:] = 0 if (memory := thing.memory) is None else memory
        kind, gain, centre = thing.wheels.rule()
        wheels = {"wheel_kind": kind, "wheel_gain": gain, "wheel_centre": centre}
        wheels["right_speed"] = int(whole_speed(thing.body.speeds[1]))

    return wheels | {
        "inputs": len(input_gains),
        "outputs": len(topology.outputs),
        "units": units,
        "first_node": topology.first_node,
        "links": topology.links,
        "synapses": len(plastic),
        "net_limit": TLEARN_NET_LIMIT if topology.like_tlearn else NET_LIMIT,
        "input_names": names[1 : 1 + len(input_gains)],
        "output_names": [names[output] for output in topology.outputs],
        "input_gains": input_gains.tolist(),
        "input_offsets": input_offsets.tolist(),
        "output_gains": output_gains.tolist(),
        "output_offsets": output_offsets.tolist(),
        "output_places": (topology.outputs + units * late).tolist(),
        "functions": [FUNCTIONS.index(name) for name in topology.functions],
        "link_bounds": np.searchsorted(
            topology.receivers[links], range(topology.first_node, units + 1)
        ).tolist(),
        "sources": (topology.senders + units * topology.delayed)[links].tolist(),
        "weights": model.network.weights[links].astype(str).astype(float).tolist(),
        "plastic_links": plastic.tolist(),
        "plastic_targets": topology.receivers[links][plastic].tolist(),
        "start": start.tolist(),
    }
