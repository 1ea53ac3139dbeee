"""Worlds, networks and controllers in kheplab's own JSON."""

import base64
import json
import zlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pydantic

from kheplab.checks import shown
from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Proportional, TwoLevel
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, blaming, file_error, read_text, write_text
from kheplab.formats.json_schema import VERSION, ControllerEntry, Entry, NetworkEntry, WorldEntry
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.topology import Topology
from kheplab.robot.objects import Brick, Cork, Lamp, Unknown, Wall
from kheplab.robot.world import Grid, World, grid_shape

SomeEntry = TypeVar("SomeEntry", bound=Entry)

FORMATS = {
    WorldEntry: "kheplab-world",
    NetworkEntry: "kheplab-network",
    ControllerEntry: "kheplab-controller",
}
KINDS: dict[str, type] = {
    "brick": Brick,
    "cork": Cork,
    "lamp": Lamp,
    "wall": Wall,
    "unknown": Unknown,
    "proportional": Proportional,
    "two-level": TwoLevel,
}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}


def read_world_json(path: PathLike) -> World:
    entry = _parse(read_text(path), path, WorldEntry)
    with blaming(path):
        shape = grid_shape(entry.width, entry.height)
        return World(
            [_untagged(thing) for thing in entry.objects],
            width=entry.width,
            height=entry.height,
            name=entry.name or Path(path).stem,
            shadows=entry.shadows,
            start_area=entry.start_area,
            base=_raster("base", entry.base, shape),
            gaps=_raster("gaps", entry.gaps, shape),
        )


def load_network(path: PathLike) -> Network:
    """Read a network that `save` wrote."""
    entry = _parse(read_text(path), path, NetworkEntry)
    with blaming(path):
        return _network(entry)


def parse_controller_json(text: str, path: PathLike) -> NetworkController:
    entry = _parse(text, path, ControllerEntry)
    with blaming(path):
        scaling = InputScaling(**dict(entry.scaling))
        return NetworkController(_network(entry.network), _untagged(entry.wheels), scaling)


def write_json(thing: World | Network | NetworkController, path: PathLike) -> None:
    entry: type[Entry]
    if isinstance(thing, World):
        entry, fields = WorldEntry, _world_fields(thing)
    elif isinstance(thing, Network):
        entry, fields = NetworkEntry, _network_fields(thing)
    else:
        entry, fields = ControllerEntry, _controller_fields(thing)
    write_text(path, _laid_out({"format": FORMATS[entry], "version": VERSION, **fields}) + "\n")


def _parse(text: str, path: PathLike, entry: type[SomeEntry]) -> SomeEntry:
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as problem:
        message = _("the JSON is truncated or mistyped: {why}.", why=problem)
        raise file_error(path, message) from None
    found = fields.pop("format", None) if isinstance(fields, dict) else None
    if found != FORMATS[entry]:
        message = _('"format" must be "{a}" here, not {b}.', a=FORMATS[entry], b=shown(found))
        raise file_error(path, message)
    if (version := fields.pop("version", None)) != VERSION:
        message = _('"version" must be {a}, not {b}.', a=VERSION, b=shown(version))
        if isinstance(version, int) and version > VERSION:
            message += " " + _("This file needs a newer kheplab.")
        raise file_error(path, message)
    try:
        return entry.model_validate(fields)
    except pydantic.ValidationError as problems:
        first = problems.errors()[0]
        place = ".".join(map(str, first["loc"]))
        message = _("at {place}: {why}.", place=place, why=first["msg"])
        if first["type"] != "missing":
            message += " " + _("Found {value}.", value=shown(first["input"]))
        raise file_error(path, message) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _value in pairs).most_common(1):
        if count > 1:
            raise ValueError(_('the key "{key}" is there twice', key=key))
    return dict(pairs)


def _network(entry: NetworkEntry) -> Network:
    links = dict(entry.links)
    weights = links.pop("weights")
    return Network(Topology(entry.inputs, entry.functions, entry.outputs, **links), weights)


def _network_fields(network: Network) -> dict[str, Any]:
    topology = network.topology
    links = {
        "senders": topology.senders.tolist(),
        "receivers": topology.receivers.tolist(),
        # Through text, for the shortest decimals that give back the same float32.
        "weights": network.weights.astype(str).astype(float).tolist(),
        "delayed": topology.recurrent and topology.delayed.tolist(),
        "fixed": bool(topology.fixed.any()) and topology.fixed.tolist(),
    }
    return {
        "inputs": topology.inputs,
        "functions": topology.functions,
        "outputs": topology.outputs.tolist(),
        "links": links,
    }


def _controller_fields(controller: NetworkController) -> dict[str, Any]:
    return {
        "scaling": asdict(controller.scaling),
        "wheels": _tagged(controller.wheels),
        "network": _network_fields(controller.network),
    }


def _world_fields(world: World) -> dict[str, Any]:
    settings = ("name", "width", "height", "shadows", "start_area")
    rasters = {"base": world.base, "gaps": world.gaps}
    return {
        **{name: getattr(world, name) for name in settings},
        "objects": [_tagged(thing) for thing in world.objects],
        **{
            name: base64.b64encode(zlib.compress(np.packbits(raster).tobytes())).decode()
            for name, raster in rasters.items()
            if raster is not None
        },
    }


def _raster(name: str, text: str | None, shape: tuple[int, int]) -> Grid | None:
    if text is None:
        return None
    cells = shape[0] * shape[1]
    size, stream = -(-cells // 8), zlib.decompressobj()
    try:
        packed = stream.decompress(base64.b64decode(text), size + 1)
    except (ValueError, zlib.error):
        packed = b""
    if len(packed) != size or not stream.eof:
        raise InputError(_('"{name}" is damaged, or is for a world of another size.', name=name))
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=cells).reshape(shape).astype(bool)


def _tagged(thing: Any) -> dict[str, Any]:
    return {"kind": KIND_NAMES[type(thing)], **asdict(thing)}


def _untagged(entry: Entry) -> Any:
    fields = dict(entry)
    return KINDS[fields.pop("kind")](**fields)


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON for people to edit: a line for each setting, each object and each list of numbers."""
    inner = indent + "  "
    if isinstance(value, dict) and "kind" not in value:
        lines = (f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, default=np.generic.item)
