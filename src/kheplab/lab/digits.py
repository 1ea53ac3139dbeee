"""The digit recogniser: a 15-6-4 network that reads 3x5 pictures and answers in four bits."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import finite_array, shown
from kheplab.errors import InputError
from kheplab.formats.tlearn.project import Project
from kheplab.i18n import _
from kheplab.lab.examples import FOLDER, examples
from kheplab.network.network import Network
from kheplab.network.training import train

ROWS, COLUMNS = 5, 3
PIXELS = ROWS * COLUMNS
PATTERNS_PER_DIGIT = 5  # the first is the clean one
THRESHOLD = 0.6  # an output above this is a 1
PLACE_VALUES = np.array([8, 4, 2, 1])
MOST_FLIPS = 5


class Reading(NamedTuple):
    digit: int | None  # None if the code is 10 to 15
    code: int
    pixels: list[int]
    outputs: list[float]
    nearest: list[int]  # the clean digits that differ in the fewest pixels
    distance: int  # that number of pixels


class Stage(NamedTuple):
    """How the network reads its training patterns and the distorted ones after some sweeps."""

    sweeps: int
    training_right: int
    distorted_right: int
    training: list[dict[str, Any]]  # the fields of a Reading, and the digit `wanted`
    distorted: list[dict[str, Any]]


class Robustness(NamedTuple):
    """The share read right, over every way to flip 0, 1, 2, ... pixels of each clean digit."""

    network: list[float]
    nearest_prototype: list[float]  # a tie counts as a fair guess among those tied
    ambiguous: list[float]  # the share that are at least as near to another clean digit


class DigitReader:
    """Trains on the 50 shipped patterns. `stages` has the result halfway and at the end."""

    def __init__(self, seed: int | None = defaults.DIGITS_SEED, **settings: Any) -> None:
        project, example = Project.read(FOLDER / "digits"), examples()["digits"]
        self.patterns = project.patterns
        self.distorted = project.novel_patterns(FOLDER / "digits-distorted")
        self.prototypes = self.patterns.inputs[::PATTERNS_PER_DIGIT]
        settings = {"sweeps": example.sweeps // 2, "seed": seed} | example.settings | settings
        halfway = train(project.network(seed), self.patterns, **settings)
        self.stages = halfway, train(halfway, self.patterns, **settings)
        self.network = self.stages[-1].network

    def read(self, bitmap: str | ArrayLike, network: Network | None = None) -> Reading:
        """A picture is 15 pixels, row by row: "010110010010010", or numbers of any shape."""
        pixels = _pixels(bitmap)
        outputs = (network or self.network).predict(pixels)
        distances = np.abs(self.prototypes - pixels).sum(axis=1)
        code, nearest = int(decode(outputs)), np.flatnonzero(distances == distances.min())
        digit = code if code < len(self.prototypes) else None
        return Reading(
            digit,
            code,
            pixels.astype(int).tolist(),
            outputs.tolist(),
            nearest.tolist(),
            int(distances.min()),
        )

    def review(self) -> Iterator[Stage]:
        for result in self.stages:
            sets = [
                [
                    {"wanted": int(decode(targets)), **self.read(pixels, result.network)._asdict()}
                    for pixels, targets in zip(patterns.inputs, patterns.targets, strict=True)
                ]
                for patterns in (self.patterns, self.distorted)
            ]
            right = [sum(one["digit"] == one["wanted"] for one in readings) for readings in sets]
            yield Stage(result.sweeps, right[0], right[1], *sets)

    def robustness(self) -> Robustness:
        robustness, digits = Robustness([], [], []), np.arange(len(self.prototypes))
        for flips in range(MOST_FLIPS + 1):
            masks = np.array(
                [np.isin(range(PIXELS), way) for way in combinations(range(PIXELS), flips)]
            )
            pictures = (self.prototypes.astype(bool)[:, np.newaxis] ^ masks).reshape(-1, PIXELS)
            wanted = np.repeat(digits, len(masks))
            distances = (pictures[:, np.newaxis] != self.prototypes).sum(axis=2)
            nearest = distances == distances.min(axis=1, keepdims=True)
            credit = nearest[np.arange(len(wanted)), wanted] / nearest.sum(axis=1)
            robustness.network.append(
                float(np.mean(decode(self.network.predict(pictures)) == wanted))
            )
            robustness.nearest_prototype.append(float(credit.mean()))
            robustness.ambiguous.append(float(np.mean(credit < 1)))
        return robustness


def decode(outputs: NDArray[np.float32]) -> NDArray[np.int64]:
    """The number in the last axis of four outputs, high bit first."""
    return np.asarray((outputs > THRESHOLD) @ PLACE_VALUES)


def _pixels(bitmap: str | ArrayLike) -> NDArray[np.float32]:
    values: Any = [*re.sub(r"[\s,;/|_-]", "", bitmap)] if isinstance(bitmap, str) else bitmap
    values = np.array(values, object).ravel().tolist()
    if len(values) != PIXELS or not all(value in (0, 1, "0", "1") for value in values):
        message = _(
            "A digit is 15 pixels, each 0 or 1, in 5 rows of 3. {value} has {count} values.",
            value=shown(bitmap),
            count=len(values),
        )
        raise InputError(message)
    return finite_array("bitmap", values, (PIXELS,), np.float32)
