"""Picks the format of a file from its name."""

from collections.abc import Callable
from typing import Any

from kheplab.control.controller import NetworkController
from kheplab.control.run import Run
from kheplab.control.situations import Situations
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, as_path, blaming, check_writable, read_text, suffix_of
from kheplab.formats.json_files import (
    parse_controller_json,
    read_world_json,
    write_controller_json,
    write_world_json,
)
from kheplab.formats.json_networks import write_model, write_network
from kheplab.formats.limits import DESCRIPTION, JSON
from kheplab.formats.network_file import listing, parse_network, write_network_file
from kheplab.formats.pattern_csv import write_situations
from kheplab.formats.red_neuronal import check_red_neuronal, parse_red_neuronal, write_red_neuronal
from kheplab.formats.robot_file import read_robot, robot_text, write_robot
from kheplab.formats.tlearn.cf import Configuration
from kheplab.formats.tlearn.cf_writer import write_cf
from kheplab.formats.tlearn.code_files import write_codes
from kheplab.formats.tlearn.pattern_files import write_data, write_reset, write_teach
from kheplab.formats.tlearn.results import check_weights_fit, write_error_log, write_weights
from kheplab.formats.trace_csv import write_trace
from kheplab.formats.world_file import read_world_file, write_world_file
from kheplab.i18n import _
from kheplab.network.codes import Codes
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.robot.world import World

Saveable = (
    World
    | NetworkController
    | Situations
    | Run
    | Network
    | TrainingResult
    | Model
    | Patterns
    | Codes
    | Configuration
)
type Writer = Callable[[Any, PathLike], None]

WRITERS: dict[type, dict[str, Writer]] = {
    World: {".json": write_world_json, ".world": write_world_file},
    NetworkController: {
        ".json": write_controller_json,
        ".red": write_red_neuronal,
        ".robot": write_robot,
        ".network": write_network_file,
    },
    Situations: {".csv": write_situations},
    Run: {".csv": write_trace},
    Network: {
        ".json": write_network,
        ".wts": write_weights,
        ".cf": lambda network, path: write_cf(Configuration(network.topology), path),
    },
    TrainingResult: {
        ".json": lambda training, path: write_model(Model(training), path),
        ".wts": lambda training, path: write_weights(training.network, path, training.sweeps),
        ".err": write_error_log,
    },
    Model: {".json": write_model},
    Patterns: {".data": write_data, ".teach": write_teach, ".reset": write_reset},
    Codes: {".codes": write_codes, ".txt": write_codes},
    Configuration: {".cf": write_cf},
}
TEXTS: dict[str, Callable[[NetworkController], str]] = {".robot": robot_text, ".network": listing}


def save(thing: Saveable | list[Run], path: PathLike) -> None:
    """Write `thing` in the format that the name asks for. A failure leaves an older file whole.

    Worlds, controllers, networks, training results and models go to .json, and situations and runs
    to .csv. `WRITERS` has the formats of other programs: .world, .robot, .network, .red (or the
    name RedNeuronal), and tlearn's .cf, .wts, .err, .data, .teach and .reset.
    """
    if isinstance(thing, list) and thing and isinstance(thing[0], Run):  # of robots together
        _writer(thing[0], path)(thing, path)
    else:
        _writer(thing, path)(thing, path)


def check_saveable(thing: Saveable, path: PathLike) -> None:
    """Fail now if something of this kind and shape could not be saved at `path`."""
    if _writer(thing, path) is write_red_neuronal and isinstance(thing, NetworkController):
        check_red_neuronal(thing, path)
    if isinstance(thing, TrainingResult) and as_path(path).suffix.lower() == ".wts":
        check_weights_fit(thing.network.topology, path)
    as_text = TEXTS.get(as_path(path).suffix.lower())
    if as_text and isinstance(thing, NetworkController):
        with blaming(path):
            as_text(thing)
    check_writable(path)


def read_world(path: PathLike) -> World:
    return (
        read_world_json(path) if as_path(path).suffix.lower() == ".json" else read_world_file(path)
    )


def read_controller(path: PathLike) -> NetworkController:
    if as_path(path).suffix.lower() == ".robot":
        return read_robot(path)
    is_json = as_path(path).suffix.lower() == ".json"
    text = read_text(path, JSON if is_json else DESCRIPTION)
    if is_json or text.lstrip().startswith("{"):
        return parse_controller_json(text, path)
    parse = parse_network if as_path(path).suffix.lower() == ".network" else parse_red_neuronal
    return parse(text, path)


def _writer(thing: object, path: PathLike) -> Writer:
    if type(thing) not in WRITERS:
        raise InputError(
            _(
                "Only these can be saved: {kinds}; not {value}.",
                kinds=", ".join(kind.__name__ for kind in WRITERS),
                value=type(thing).__name__,
            )
        )
    writers, name = WRITERS[type(thing)], as_path(path).name.lower()
    if (
        ".red" in writers
        and "redneuronal" in name
        and not name.endswith((".json", ".robot", ".network"))
    ):
        return write_red_neuronal
    return writers[suffix_of(path, writers)]
