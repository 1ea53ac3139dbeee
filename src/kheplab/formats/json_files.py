"""Worlds and controllers in kheplab's own JSON."""

import base64
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.control.scaling import InputScaling
from kheplab.control.wheels import Opposed, Proportional, TwoLevel
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, blaming
from kheplab.formats.json_networks import network_fields, network_of
from kheplab.formats.json_schema import ControllerEntry, Entry, WorldEntry
from kheplab.formats.json_text import parse_entry, read_entry, write_entry
from kheplab.i18n import _
from kheplab.robot.body import Body
from kheplab.robot.objects import Brick, Cork, Lamp, Unknown, Wall
from kheplab.robot.world import Grid, World, grid_shape

KINDS: dict[str, type] = {
    "brick": Brick,
    "cork": Cork,
    "lamp": Lamp,
    "wall": Wall,
    "unknown": Unknown,
    "proportional": Proportional,
    "two-level": TwoLevel,
    "opposed": Opposed,
}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}


def read_world_json(path: PathLike) -> World:
    entry = read_entry(path, WorldEntry)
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


def parse_controller_json(text: str, path: PathLike) -> NetworkController:
    entry = parse_entry(text, path, ControllerEntry)
    with blaming(path):
        scaling = InputScaling(**dict(entry.scaling))
        network, wheels = network_of(entry.network), _untagged(entry.wheels)
        body = Body(**dict(entry.body or {}))
        return NetworkController(network, wheels, scaling, body=body, activity=entry.activity)


def write_world_json(world: World, path: PathLike) -> None:
    write_entry(WorldEntry, _world_fields(world), path)


def write_controller_json(controller: NetworkController, path: PathLike) -> None:
    write_entry(ControllerEntry, _controller_fields(controller), path)


def _controller_fields(controller: NetworkController) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "scaling": asdict(controller.scaling),
        "wheels": _tagged(controller.wheels),
    }
    if controller.body != Body():
        fields["body"] = asdict(controller.body)
    if (memory := controller.memory) is not None:
        fields["activity"] = memory.tolist()
    return fields | {"network": network_fields(controller.network)}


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
    except ValueError, zlib.error:
        packed = b""
    if len(packed) != size or not stream.eof:
        raise InputError(_('"{name}" is damaged, or is for a world of another size.', name=name))
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=cells).reshape(shape).astype(bool)


def _tagged(thing: Any) -> dict[str, Any]:
    return {"kind": KIND_NAMES[type(thing)], **asdict(thing)}


def _untagged(entry: Entry) -> Any:
    fields = dict(entry)
    return KINDS[fields.pop("kind")](**fields)
