"""The worlds, controllers and tables that the robot lab can open: built in, or in the workspace."""

import warnings
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from kheplab.control.controller import NetworkController
from kheplab.control.situations import Situations
from kheplab.desk.teaching import checked
from kheplab.desk.workspace import Workspace
from kheplab.errors import InputError, Notice
from kheplab.formats.by_name import read_controller, read_world, save
from kheplab.formats.files import blaming, file_error
from kheplab.formats.json_schema import FORMATS, ControllerEntry, WorldEntry
from kheplab.formats.json_text import read_entry
from kheplab.formats.pattern_csv import load_situations
from kheplab.i18n import _
from kheplab.lab.catalogue import load_world
from kheplab.lab.controllers import CONTROLLERS
from kheplab.lab.sources import TABLE_SUFFIXES
from kheplab.lab.worlds import designs
from kheplab.robot.space import space_of
from kheplab.robot.world import World

Item = World | NetworkController | Situations
CONTROLLER_SUFFIXES = (".robot", ".network", ".red")
LARGEST_WORLD, MOST_OBJECTS, MOST_LINKS = 25, 5_000, 100_000  # m²; an edit must stay quick


class Shelf:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def worlds(self) -> list[str]:
        return [*designs(), *self._workspace.names([".world"], FORMATS[WorldEntry])]

    def controllers(self) -> list[str]:
        return [*CONTROLLERS, *self._workspace.names(CONTROLLER_SUFFIXES, FORMATS[ControllerEntry])]

    def tables(self) -> list[str]:
        return self._workspace.names([".csv"])

    def get(self, name: str) -> Item:
        if name in designs():
            return built_in_world(name)
        return CONTROLLERS[name]() if name in CONTROLLERS else read_item(self._workspace.path(name))

    def receive(self, files: Mapping[str, bytes]) -> dict[str, Item]:
        """Uploads are kept only if all of them can be read."""
        with self._workspace.staged(files) as folder:
            items = [read_item(folder / name) for name in files]
        names = (name + ".red" * (not Path(name).suffix) for name in files)  # RedNeuronal has none
        return dict(
            zip(map(self._workspace.add, names, files.values(), strict=True), items, strict=True)
        )

    def keep(self, item: Item, name: str) -> str:
        """Save it beside the users' files, replacing none. Returns the name that it got."""
        return self._workspace.add(name, self._workspace.bytes_of(name, partial(save, item)))


@cache
def built_in_world(name: str) -> World:
    return load_world(name)


def read_item(path: Path) -> Item:
    """Data only: the readers of Python controllers are never reached from here."""
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        return checked(load_situations(path))
    if suffix not in (".json", ".world", "", *CONTROLLER_SUFFIXES):
        message = _(
            "the robot lab opens worlds (.json, .world), controllers (.json, .robot, .network, "
            "RedNeuronal) and patterns (.csv)."
        )
        raise file_error(path, message)
    if suffix == ".world" or (
        suffix == ".json" and isinstance(read_entry(path, ControllerEntry, WorldEntry), WorldEntry)
    ):
        with blaming(path):
            return _drivable(read_world(path))
    controller = read_controller(path)
    if controller.network.topology.links > MOST_LINKS:
        raise file_error(path, _("The workbench takes {n:,} links at most.", n=MOST_LINKS))
    return controller


def check_size(world: World) -> None:
    if world.width * world.height > LARGEST_WORLD * 1e6 or len(world.objects) > MOST_OBJECTS:
        message = _(
            "The workbench takes worlds of up to {area} m² and {n:,} objects.",
            area=LARGEST_WORLD,
            n=MOST_OBJECTS,
        )
        raise InputError(message)


def _drivable(world: World) -> World:
    """Some old files were saved with a grid that is full."""
    check_size(world)
    try:
        space_of(world).nearest_free(0, 0)
    except InputError:
        world = world.rescanned()
        space_of(world).nearest_free(0, 0)
        message = _("Its stored grid had no room for the robot, so its objects were scanned again.")
        warnings.warn(message, Notice, stacklevel=2)
    return world
