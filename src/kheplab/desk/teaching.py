"""The table of situations on the robot's desk, and the controller that was taught from it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kheplab.control.controller import NetworkController
from kheplab.control.situations import ALIKE, OPPOSED, Situations
from kheplab.control.wheels import Proportional
from kheplab.desk.history import History
from kheplab.errors import InputError
from kheplab.formats.by_name import read_controller
from kheplab.formats.json_networks import load_model
from kheplab.formats.pattern_csv import TARGETS, cell_value, load_situations
from kheplab.i18n import _
from kheplab.lab.recipe import FORWARD, TURN_LEFT, TURN_RIGHT, Taught, classic_situations
from kheplab.robot.body import SENSORS, Readings

TABLE_FILE, BEFORE_FILE = "patterns.csv", "before.json"
TAUGHT_FILES = "taught.json", "taught-training.json", "taught-patterns.csv"
MOST_SITUATIONS, LONGEST_LABEL = 2_000, 100
REACTIONS = {
    "left": TURN_LEFT,
    "forward": FORWARD,
    "right": TURN_RIGHT,
    "backward": (0.1, 0.1),
    "stop": (0.5, 0.5),
}
SPEED_PER_TARGET, STILL = Proportional.gain, Proportional.centre


def empty_table(with_light: bool = False) -> Situations:
    return Situations.from_readings(np.zeros((0, SENSORS * (1 + with_light))), np.zeros((0, 2)), ())


def speeds_of(targets: ArrayLike) -> tuple[int, int]:
    left, right = np.rint((np.asarray(targets) - STILL) * SPEED_PER_TARGET).astype(int).tolist()
    return left, right


class Teaching:
    def __init__(self, table: Situations) -> None:
        self.tables = History(checked(table))
        self.taught: Taught | None = None
        self.before: NetworkController | None = None  # what `taught` is compared with
        self.is_corrected = False  # whether a rewound moment has been taught
        self.is_recording = False
        self._recorded: Situations | None = None

    @classmethod
    def saved(cls, file: Callable[[str], Path], tolerance: float) -> Teaching:
        table, before = file(TABLE_FILE), file(BEFORE_FILE)
        teaching = cls(load_situations(table) if table.exists() else empty_table())
        controller, training, situations = paths = [*map(file, TAUGHT_FILES)]
        if all(path.exists() for path in paths):
            parts = read_controller(controller), load_situations(situations)
            teaching.taught = Taught(*parts, load_model(training).training, tolerance)
        teaching.before = read_controller(before) if before.exists() else None
        return teaching

    def files(self) -> dict[str, Any]:
        parts = (
            (taught.controller, taught.training, taught.situations)
            if (taught := self.taught)
            else ()
        )
        own = {TABLE_FILE: self.table if len(self.table) else None, BEFORE_FILE: self.before}
        return own | dict(zip(TAUGHT_FILES, parts, strict=False))

    @property
    def table(self) -> Situations:
        return self.tables.now

    def use(self, table: Situations) -> None:
        self.tables.push(checked(table))

    def add(self, readings: Readings, reaction: str, label: str) -> None:
        self.use(self.table.adding(readings, REACTIONS[reaction], label))

    def correct(self, readings: Readings, reaction: str, label: str) -> list[int]:
        """Add a situation, and relabel those that would contradict it. Returns their positions."""
        table, wanted = self.table, REACTIONS[reaction]
        clash = np.abs(table.targets - wanted).max(axis=1) > OPPOSED
        clash &= table.distances(readings) <= ALIKE
        targets = np.where(clash[:, np.newaxis], wanted, table.targets)
        relabelled = Situations.from_readings(table.readings, targets, table.labels)
        self.use(relabelled.adding(readings, wanted, label))
        return np.flatnonzero(clash).tolist()

    def record(self, readings: Readings, speeds: tuple[int, int]) -> bool:
        """Keep what was just done, unless the table has the like. Tell whether it did."""
        table = self.table
        if speeds == (0, 0) or len(table) >= MOST_SITUATIONS:
            return False
        if (table.distances(readings) <= ALIKE).any():
            return False
        targets = np.round(STILL + np.divide(speeds, SPEED_PER_TARGET), 2)
        keep = self.tables.amend if table is self._recorded else self.tables.push
        self._recorded = table.adding(readings, targets, _("recorded"))
        keep(self._recorded)
        return True

    def remove(self, row: int) -> None:
        self.use(self.table[np.arange(len(self.table)) != row])

    def set_cell(self, row: int, column: str, text: str) -> None:
        """`column` is "label", "reaction", a sensor, "left" or "right"."""
        table = self.table
        if row >= len(table):
            return
        numbers, labels = np.hstack([table.readings, table.targets]), [*table.labels]
        if column == "label":
            labels[row] = text.strip()[:LONGEST_LABEL]
        elif column == "reaction":
            numbers[row, -2:] = REACTIONS.get(text, numbers[row, -2:])
        else:
            place = [*table.sensor_names, *TARGETS].index(column)
            numbers[row, place] = cell_value(column, text.strip())
        self.use(Situations.from_readings(numbers[:, :-2], numbers[:, -2:], labels))


def checked(table: Situations) -> Situations:
    if len(table) > MOST_SITUATIONS:
        message = _(
            "The workbench takes {n:,} situations at most; kheplab teach takes more.",
            n=MOST_SITUATIONS,
        )
        raise InputError(message)
    return table


def is_classic(table: Situations) -> bool:
    classic = classic_situations()
    same = np.array_equal(table.readings, classic.readings) and table.labels == classic.labels
    return same and np.array_equal(table.targets, classic.targets)
