"""Finds a world or a controller from a built-in name or a file name."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from kheplab import defaults
from kheplab.checks import whole_number
from kheplab.control.controller import Controller, NetworkController
from kheplab.formats.files import PathLike, as_path, file_error
from kheplab.formats.tlearn.project import member
from kheplab.i18n import _
from kheplab.lab.controllers import CONTROLLERS
from kheplab.lab.examples import FOLDER
from kheplab.lab.random_worlds import GENERATORS
from kheplab.lab.user_code import REFERENCE, load_user_controller
from kheplab.lab.worlds import designs, outer_walls
from kheplab.robot.world import World

GENERATED = re.compile(
    rf"(?P<kind>{'|'.join(GENERATORS)}):(?P<first>\d{{1,30}})(-(?P<last>\d{{1,30}}))?"
)
MOST_WORLDS = 500  # each takes 3 MB


def load_world(name: PathLike = defaults.WORLD, *, scale: float | None = None) -> World:
    """A built-in world, a generated one such as "random:7", or a .json or .world file.

    A .png picture needs its `scale`, in mm for each pixel.
    """
    key = _built_in_key(name)
    if design := designs().get(key):
        return World([*outer_walls(), *design.furniture()], name=key, start_area=design.start_area)
    if (generated := GENERATED.fullmatch(key)) and not generated["last"]:
        return GENERATORS[generated["kind"]](int(generated["first"]))
    _check_exists(name, [*designs(), *(f"{kind}:N" for kind in GENERATORS)])
    if as_path(name).suffix.lower() == ".png":
        from kheplab.formats.world_image import read_world_image

        return read_world_image(name, scale)
    from kheplab.formats.by_name import read_world  # slow to import, and built-ins need none

    return read_world(name)


def load_worlds(names: World | PathLike | Iterable[World | PathLike]) -> list[World]:
    """Also takes a range of generated ones, such as "random:1-20", and "all" that are built in."""
    listed = [names] if isinstance(names, World | str | os.PathLike) else [*names]
    each = [
        one for name in listed for one in ([name] if isinstance(name, World) else world_names(name))
    ]
    whole_number(_("the number of worlds"), len(each), 0, MOST_WORLDS)
    return [name if isinstance(name, World) else load_world(name) for name in each]


def world_names(name: PathLike) -> list[PathLike]:
    if _built_in_key(name) == "all":
        return [*designs()]
    if not ((generated := GENERATED.fullmatch(_built_in_key(name))) and generated["last"]):
        return [name]
    first, last = int(generated["first"]), int(generated["last"])
    whole_number(_("the number of worlds"), last + 1 - first, 1, MOST_WORLDS)
    return [f"{generated['kind']}:{seed}" for seed in range(first, last + 1)]


def load_controller(name: PathLike) -> Controller:
    """What `load_network_controller` takes, or a Python file and a name in it: "my.py:step"."""
    if reference := REFERENCE.fullmatch(str(as_path(name))):
        return load_user_controller(*reference.groups())
    return load_network_controller(name)


def load_network_controller(name: PathLike) -> NetworkController:
    """A built-in controller, or a .json, .robot, .network or RedNeuronal file."""
    if REFERENCE.fullmatch(str(as_path(name))):
        raise file_error(name, _("this needs a network controller, and not Python code."))
    if build := CONTROLLERS.get(_built_in_key(name)):
        return build()
    _check_exists(name, CONTROLLERS)
    from kheplab.formats.by_name import read_controller

    return read_controller(name)


def anchored(name: str, folder: Path) -> str:
    """A name from a file in `folder`: a built-in stays, and a path is taken from there."""
    key, own = name.lower(), folder / as_path(name)
    is_shipped = key in (path.stem for path in FOLDER.glob("*.data"))
    is_example = is_shipped and not member(own, ".data").exists()
    if key in ("all", *designs(), *CONTROLLERS) or GENERATED.fullmatch(key) or is_example:
        return name
    return str(own.absolute())


def _built_in_key(name: PathLike) -> str:
    """A `Path` is always a file, and so is a name such as "./maze"."""
    return name.lower() if isinstance(name, str) else ""


def _check_exists(name: PathLike, built_in: Iterable[str]) -> None:
    if not os.path.exists(as_path(name)):  # noqa: PTH110 (Path.exists can raise)
        message = _(
            "there is no such file, and the built-in names are: {names}.", names=", ".join(built_in)
        )
        raise file_error(name, message)
