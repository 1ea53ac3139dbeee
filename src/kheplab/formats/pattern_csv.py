"""Tables of situations: `label` (optional), `s0`..`s7`, `l0`..`l7` (optional), `left`, `right`."""

import re
from array import array

import numpy as np

from kheplab.control.situations import Situations
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, blaming, decimal
from kheplab.formats.sheets import Sheet, unguarded, write_sheet
from kheplab.i18n import _
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING

PROXIMITY, LIGHT = SENSOR_NAMES[:SENSORS], SENSOR_NAMES[SENSORS:]
TARGETS = ["left", "right"]
THOUSAND_OR_ONE = re.compile(r"[1-9][.,]\d{3}")


def load_situations(path: PathLike) -> Situations:
    """Read a table. Its columns may come in any order, and unknown ones are ignored."""
    known = {*PROXIMITY, *TARGETS}
    lack = _("there is no header row with the columns s0 to s7, left and right.")
    sheet = Sheet(path, lambda cells: len(known.intersection(cells)) > len(known) / 2, lack)
    has_light = any(name in sheet.header for name in LIGHT)
    names = PROXIMITY + (LIGHT if has_light else []) + TARGETS
    places = sheet.places(names)
    label_places = sheet.places(["label"] * ("label" in sheet.header))

    values, labels = array("d"), []  # a list of floats takes four times the room
    for line, cells in sheet.rows(needed=1 + max(places)):
        with blaming(path, line):
            values.extend(map(cell_value, names, (cells[place] for place in places), strict=True))
        labels.append(unguarded(cells[label_places[0]]) if label_places else "")
    table = np.frombuffer(values).reshape(-1, len(names))
    return Situations.from_readings(table[:, :-2], table[:, -2:], labels)


def write_situations(situations: Situations, path: PathLike) -> None:
    rows = zip(situations.labels, situations.readings.astype(int), situations.targets, strict=True)
    cells = ([label, *readings, *targets] for label, readings, targets in rows)
    write_sheet(path, ["label", *situations.sensor_names, *TARGETS], cells)


def cell_value(name: str, text: str) -> float:
    value = decimal(name, text)
    if name in TARGETS:
        if 0 <= value <= 1:
            return value
        message = _(
            "{name} must be a target from 0 to 1, not {value}. A wheel speed becomes "
            "0.5 + speed / 25.",
            name=name,
            value=text,
        )
    elif THOUSAND_OR_ONE.fullmatch(text):
        message = _(
            "{name} is {value}, where the mark could be for thousands or for decimals. Write "
            "readings as plain whole numbers.",
            name=name,
            value=text,
        )
    elif 0 <= value <= TOUCHING and value.is_integer():
        return value
    else:
        message = _(
            "{name} must be a raw reading, a whole number from 0 to 1023, not {value}.",
            name=name,
            value=text,
        )
    raise InputError(message)
