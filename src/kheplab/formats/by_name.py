"""Picks the format of a file from its name."""

from collections.abc import Callable
from typing import Any

from kheplab.control.controller import NetworkController
from kheplab.control.run import Run
from kheplab.control.situations import Situations
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, as_path, check_writable, read_text, suffix_of
from kheplab.formats.json_files import parse_controller_json, read_world_json, write_json
from kheplab.formats.pattern_csv import write_situations
from kheplab.formats.red_neuronal import check_red_neuronal, parse_red_neuronal, write_red_neuronal
from kheplab.formats.trace_csv import write_trace
from kheplab.formats.world_file import read_world_file, write_world_file
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.robot.world import World

Saveable = World | Network | NetworkController | Situations | Run
Writer = Callable[[Any, PathLike], None]

WRITERS: dict[type, dict[str, Writer]] = {
    World: {".json": write_json, ".world": write_world_file},
    Network: {".json": write_json},
    NetworkController: {".json": write_json, ".red": write_red_neuronal},
    Situations: {".csv": write_situations},
    Run: {".csv": write_trace},
}


def save(thing: Saveable, path: PathLike) -> None:
    """Write `thing` in the format that the name asks for. A failure leaves an older file whole.

    Worlds go to .json or .world, networks to .json, situations and runs to .csv, and controllers
    to .json or, as .red or under the name RedNeuronal, to the classic recipe's format.
    """
    _writer(thing, path)(thing, path)


def check_saveable(thing: Saveable, path: PathLike) -> None:
    """Fail now if something of this kind and shape could not be saved at `path`."""
    if _writer(thing, path) is write_red_neuronal and isinstance(thing, NetworkController):
        check_red_neuronal(thing, path)
    check_writable(path)


def read_world(path: PathLike) -> World:
    return (
        read_world_json(path) if as_path(path).suffix.lower() == ".json" else read_world_file(path)
    )


def read_controller(path: PathLike) -> NetworkController:
    text = read_text(path)
    if as_path(path).suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return parse_controller_json(text, path)
    return parse_red_neuronal(text, path)


def _writer(thing: Saveable, path: PathLike) -> Writer:
    if type(thing) not in WRITERS:
        raise InputError(
            _(
                "Only a World, Network, NetworkController, Situations or Run can be saved, not "
                "{value}.",
                value=type(thing).__name__,
            )
        )
    writers, name = WRITERS[type(thing)], as_path(path).name.lower()
    if ".red" in writers and "redneuronal" in name and not name.endswith(".json"):
        return write_red_neuronal
    return writers[suffix_of(path, writers)]
