"""Finds a world or a controller from a built-in name or a file name."""

import os
import re
from collections.abc import Iterable

from kheplab import defaults
from kheplab.control.controller import Controller, NetworkController
from kheplab.formats.files import PathLike, as_path, file_error
from kheplab.i18n import _
from kheplab.lab.controllers import CONTROLLERS
from kheplab.lab.random_worlds import random_world
from kheplab.lab.user_code import REFERENCE, load_user_controller
from kheplab.lab.worlds import designs, outer_walls
from kheplab.robot.world import World


def load_world(name: PathLike = defaults.WORLD, *, scale: float | None = None) -> World:
    """A built-in world, a generated one such as "random:7", or a .json or .world file.

    A .png picture needs its `scale`, in mm for each pixel.
    """
    key = _built_in_key(name)
    if design := designs().get(key):
        return World([*outer_walls(), *design.furniture()], name=key, start_area=design.start_area)
    if generated := re.fullmatch(r"random:(\d{1,30})", key):
        return random_world(int(generated[1]))
    _check_exists(name, [*designs(), "random:N"])
    if as_path(name).suffix.lower() == ".png":
        from kheplab.formats.world_image import read_world_image

        return read_world_image(name, scale)
    from kheplab.formats.by_name import read_world  # slow to import, and built-ins need none

    return read_world(name)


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


def _built_in_key(name: PathLike) -> str:
    """A `Path` is always a file, and so is a name such as "./maze"."""
    return name.lower() if isinstance(name, str) else ""


def _check_exists(name: PathLike, built_in: Iterable[str]) -> None:
    if not os.path.exists(as_path(name)):  # noqa: PTH110 (Path.exists can raise)
        message = _(
            "there is no such file, and the built-in names are: {names}.", names=", ".join(built_in)
        )
        raise file_error(name, message)
