"""Khepera Simulator's `.robot` file: a pose, two motors, eight sensors, then perhaps a network."""

import codecs
import re
import warnings
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np

from kheplab.checks import number, whole_number
from kheplab.control.controller import NetworkController
from kheplab.control.rule import rule
from kheplab.errors import InputError, Notice
from kheplab.formats.files import (
    DECIMAL,
    PathLike,
    blaming,
    decimal,
    file_error,
    read_bytes,
    read_text,
    write_text,
)
from kheplab.formats.limits import DESCRIPTION
from kheplab.formats.network_file import Sizes, Synapse, controller_of, parts_of
from kheplab.i18n import _
from kheplab.network.topology import MOST_LINKS
from kheplab.robot.body import SENSORS, Body, Mount, Pose

# The weight of each type of synapse. That of 0 is plastic.
WEIGHTS = (
    1, -1, 0, 0.9, 0.5, 100, -50, 51, 1.2, -0.8, 0.55, 1.1, 0.45, 10, -3, -5,
    0.3, -0.5, 0.2, 0.4, 0.6, 0.7, 0.8, -0.7, 3, 5, 999, -999, 9.1, -9.1, 2, -1.5,
)  # fmt: skip
PLASTIC = WEIGHTS.index(0)
BODY_LINES = 3 + SENSORS
START_UP_POSE, START_UP_STATE = Pose(500, 500, np.pi / 2), 20

LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
BLANKS = " \t\r\n\x1a"

type Line = tuple[int, str]


def read_robot(path: PathLike) -> NetworkController:
    """With no network of its own, it drives by `rule`, as it did in Khepera Simulator."""
    # Another controller's data may be any bytes at all, and Latin-1 keeps them as they are.
    data = read_bytes(path, DESCRIPTION).removeprefix(codecs.BOM_UTF8)
    in_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    raw_lines = LINE.findall(read_text(path) if in_utf_16 else data.decode("latin-1"))
    filled = (
        (n, line.strip(BLANKS)) for n, line in enumerate(raw_lines, 1) if line.strip(BLANKS + ",;")
    )
    lines = [*dropwhile(lambda line: not re.match(r"[-+.\d]", line[1]), filled)]  # past a title
    if len(lines) < BODY_LINES:
        message = _(
            "a .robot file has at least {a} lines, and this one has {b}.",
            a=BODY_LINES,
            b=len(lines),
        )
        raise file_error(path, message)
    x, y, heading = _numbers(lines[0], 5, path, used=3)
    right, left = (_numbers(line, 4, path)[3] for line in lines[1:3])
    mounts = tuple(Mount(*_numbers(line, 4, path)[:3]) for line in lines[3:BODY_LINES])
    tail = lines[BODY_LINES:]
    has_network = _is_network(tail)
    with blaming(path):
        foreign = "".join(raw_lines[lines[BODY_LINES - 1][0] :]) if tail and not has_network else ""
        body = Body(mounts, Pose(x, y, heading), (round(left), round(right)), foreign)
        if has_network:
            return _network(tail, body, path)
    if tail:
        message = _(
            "{path} ends with another controller's data. Its body is used, and `rule` drives.",
            path=path,
        )
        warnings.warn(message, Notice, stacklevel=3)
    return rule().with_body(body)


def write_robot(controller: NetworkController, path: PathLike) -> None:
    with blaming(path):
        write_text(path, robot_text(controller), "latin-1", DESCRIPTION)


def robot_text(controller: NetworkController) -> str:
    body, default = controller.body, rule()
    left, right = body.speeds
    lines = [
        "{:f},{:f},{:f},0.000000,{}".format(*body.pose or START_UP_POSE, START_UP_STATE),
        f"0.000000,25.000000,0.000000,{right}",
        f"0.000000,-25.000000,0.000000,{left}",
        *("{:f},{:f},{:f},0".format(*mount) for mount in body.mounts),
    ]
    if all(
        getattr(controller, part) == getattr(default, part)
        for part in ("network", "wheels", "scaling")
    ):
        return "\n".join([*lines, body.tail])
    return "\n".join([*lines, *_network_lines(controller), ""])


def _is_network(tail: Sequence[Line]) -> bool:
    """Four counts and then a neuron; so a network that was cut short is still known for one."""
    if len(tail) < 2:
        return False
    counts, neuron = (_fields(text) for _line, text in tail[:2])
    if (
        len(counts) != 4
        or len(neuron) != 4
        or not all(re.fullmatch(r"-?[0-9]{1,10}", x) for x in (*counts, neuron[0], *neuron[2:]))
    ):
        return False
    return "." in neuron[1] or len(tail) > sum(map(int, counts))


def _network(lines: Sequence[Line], body: Body, path: PathLike) -> NetworkController:
    *counts, synapse_count = _numbers(lines[0], 4, path)
    with blaming(path, lines[0][0]):
        sizes, count = Sizes.checked(counts), whole_number("synapses", synapse_count, 0, MOST_LINKS)
        neurons = sum(sizes)
        if len(lines) <= neurons + count:
            raise InputError(
                _(
                    "{a} neurons and {b} synapses need a line each, and {c} follow.",
                    a=neurons,
                    b=count,
                    c=len(lines) - 1,
                )
            )
    activity, synapses, unused, overruled = [], [], set(range(1, count + 1)), 0
    for source, line in enumerate(lines[1 : 1 + neurons]):
        _kind, value, following, _next_neuron = _numbers(line, 4, path)
        activity.append(value)
        while following:
            if following not in unused:
                message = _("there is no synapse {n:g}, or it is in a chain already.", n=following)
                raise file_error(path, message, line[0])
            unused.remove(int(following))
            line = lines[neurons + int(following)]
            kind, stored, target, following = _numbers(line, 4, path)
            with blaming(path, line[0]):
                kind = whole_number("type", kind, -(2**31), 2**32) % len(WEIGHTS)
                target = whole_number(_("a synapse's target"), target, sizes.inputs + 1, neurons)
            weight = stored if kind == PLASTIC else WEIGHTS[kind]
            overruled += abs(weight - stored) > 1e-4
            synapses.append(Synapse(source, target - 1, weight, kind == PLASTIC))
    if overruled:
        message = _(
            "{path}: the stored weight of {count} synapses is not that of their type. As in "
            "Khepera Simulator, the type's is used.",
            path=path,
            count=overruled,
        )
        warnings.warn(message, Notice, stacklevel=4)
    return controller_of(sizes, synapses, body, activity[1:] if any(activity[1:]) else None)


def _network_lines(controller: NetworkController) -> list[str]:
    """Neurons and synapses count from 1, and each points to the next of its kind, or to 0."""
    sizes, synapses = parts_of(controller)
    synapses = [synapse for synapse in synapses if synapse.plastic or synapse.weight]
    firsts = {one.source: place for place, one in reversed([*enumerate(synapses, 1)])}
    lines, layer_ends = [",".join(map(str, (*sizes, len(synapses))))], np.cumsum(sizes)
    for neuron, activity in enumerate([1, *controller.activity]):
        following = 0 if neuron + 1 in layer_ends else neuron + 2
        lines.append(f"0,{activity:f},{firsts.get(neuron, 0)},{following}")
    for place, (source, target, weight, plastic) in enumerate(synapses, 1):
        if not plastic and weight not in WEIGHTS:
            raise InputError(
                _(
                    "no type of synapse has the weight {weight:g}; save this as .json or .network.",
                    weight=weight,
                )
            )
        kind = PLASTIC if plastic else WEIGHTS.index(weight)
        following = place + 1 if place < len(synapses) and synapses[place].source == source else 0
        lines.append(f"{kind},{weight:f},{target + 1},{following}")
    return lines


def _fields(text: str) -> list[str]:
    """Commas are decimal only where semicolons or tabs part the fields."""
    return [
        field.strip()
        for field in re.split(r"[;\t]" if re.search(r"[;\t]", text) else ",", text.rstrip(",;"))
    ]


def _numbers(line: Line, count: int, path: PathLike, used: int | None = None) -> list[float]:
    fields = _fields(line[1])
    with blaming(path, line[0]):
        if len(fields) != count or not all(map(DECIMAL.fullmatch, fields[:used])):
            raise InputError(_("this line must be {n} numbers with commas between them.", n=count))
        return [number(field, decimal(field, field), -1e30, 1e30) for field in fields[:used]]
