"""Arguments that several commands share."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kheplab.errors import InputError
from kheplab.i18n import _


class ContactMode(StrEnum):
    slide = "slide"
    block = "block"
    stop = "stop"


CONTROLLER_HELP = _(
    "classic, explorer, braitenberg, rule, hebbian, light-seeking, light-fleeing, a file, or "
    "my.py:step."
)
WORLD_HELP = _("A name from `kheplab world list`, or a .json or .world file.")

ControllerName = Annotated[str, Argument(metavar="CONTROLLER", help=CONTROLLER_HELP)]
WorldName = Annotated[str, Option("--world", "-w", help=WORLD_HELP)]
Seed = Annotated[int, Option(help=_("The same seed gives the same result."))]
Steps = Annotated[int, Option(help=_("Steps in a run."))]
Noise = Annotated[bool, Option(help=_("Noise in the sensors and the wheels."))]
Contact = Annotated[ContactMode, Option(help=_("What happens when an obstacle is in the way."))]
Threads = Annotated[int | None, Option(help=_("Threads to use; all cores by default."))]
AsJson = Annotated[bool, Option("--json", help=_("Print only JSON."))]
Targets = Annotated[
    list[str] | None,
    Option("--target", "-t", help=_("A table's target column; repeat it, or use commas.")),
]
CodesFile = Annotated[
    Path | None, Option(help=_("Labels for the outputs: a table of codes, or a MAPPINGS: file."))
]
Resets = Annotated[
    bool | None, Option(help=_("Use the project's .reset file; by default, if there is one."))
]


def in_panel(panel: str, text: str, *names: str) -> Any:
    """An option that `--help` shows under a heading."""
    return Option(*names, help=text, rich_help_panel=panel, show_default=False)


def listed(values: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, and may hold several with commas between."""
    return [name.strip() for value in values or [] for name in value.split(",") if name.strip()]


def typed_pose(text: str) -> tuple[float, float, float]:
    try:
        x, y, degrees = map(float, text.strip("()[] ").split(","))
    except ValueError:
        message = _("--pose must be X,Y,DEGREES, such as 500,500,90, not '{text}'.", text=text)
        raise InputError(message) from None
    return x, y, math.radians(degrees)
