"""What a robot is taught: situations, as its sensors read them, and the reaction to each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance
from kheplab.control.scaling import InputScaling
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.network.patterns import Patterns
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING, Readings

ALIKE = 100  # readings this close differ by no more than their noise
OPPOSED = 0.3  # targets this far apart ask for different things
ROWS_AT_ONCE = 500


class Situations(Frozen):
    """Raw readings, 0 to 1023, of shape (n, 8), and (left, right) targets in 0..1.

    A target of 0.9 is full speed forward, 0.5 is still and 0.1 is full speed backward.
    """

    def __init__(
        self,
        proximity: ArrayLike,
        targets: ArrayLike,
        *,
        light: ArrayLike | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        self.proximity = _table("proximity", proximity, ("situations", SENSORS), TOUCHING)
        count = len(self.proximity)
        self.targets = _table("targets", targets, (count, 2), 1)
        self.light = None if light is None else _table("light", light, (count, SENSORS), TOUCHING)
        # Proximity, then light if there is any.
        self.readings = np.hstack([t for t in (self.proximity, self.light) if t is not None])
        if (self.readings % 1).any():
            raise InputError(_("Readings must be raw, whole numbers; teaching scales them."))
        self.labels = ("",) * count if labels is None else tuple(map(str, labels))
        if len(self.labels) != count:
            raise InputError(
                _("There are {a} labels for {b} situations.", a=len(self.labels), b=count)
            )

    @property
    def sensor_names(self) -> list[str]:
        return SENSOR_NAMES[: self.readings.shape[1]]

    def patterns(self, scaling: InputScaling | None = None) -> Patterns:
        """These situations, with the readings scaled as a controller scales them."""
        gains, offsets = (scaling or InputScaling()).coefficients(self.readings.shape[1])
        return Patterns(offsets + gains * self.readings, self.targets)

    def distances(self, readings: Readings) -> NDArray[np.float64]:
        """How far each situation is from these readings: the largest gap at any sensor."""
        return np.asarray(np.abs(self.readings - self._row(readings)).max(axis=1))

    def nearest(self, readings: Readings) -> int | None:
        """The position of the situation most like these readings, by Euclidean distance."""
        gaps = np.linalg.norm(self.readings - self._row(readings), axis=1)
        return int(gaps.argmin()) if len(self) else None

    def contradictions(self) -> dict[int, int]:
        """For each situation that has one, another that looks alike and asks for something else."""
        from scipy.spatial.distance import cdist

        found = {}
        for first in range(0, len(self), ROWS_AT_ONCE):
            part = slice(first, first + ROWS_AT_ONCE)
            clash = cdist(self.readings[part], self.readings, "chebyshev") <= ALIKE
            clash &= cdist(self.targets[part], self.targets, "chebyshev") > OPPOSED
            for row in np.flatnonzero(clash.any(axis=1)).tolist():
                found[first + row] = int(clash[row].argmax())
        return found

    @property
    def has_open_space(self) -> bool:
        """Whether it says what to do with nothing near, which is most of the time."""
        return bool((self.proximity.max(axis=1, initial=0) <= ALIKE).any())

    def adding(self, readings: Readings, targets: ArrayLike, label: str = "") -> Situations:
        wanted = finite_array("targets", targets, (2,), np.float64)
        rows = np.vstack([self.readings, self._row(readings)]), np.vstack([self.targets, wanted])
        return Situations.from_readings(*rows, (*self.labels, label))

    @classmethod
    def from_readings(
        cls, readings: ArrayLike, targets: ArrayLike, labels: Sequence[str]
    ) -> Situations:
        """From rows of 8 proximity readings, or of those and 8 of light."""
        rows = finite_array("readings", readings, ("situations", "sensors"), np.float64)
        light = rows[:, SENSORS:] if rows.shape[1] > SENSORS else None
        return cls(rows[:, :SENSORS], targets, light=light, labels=labels)

    def _row(self, readings: Readings) -> NDArray[np.float64]:
        instance("readings", readings, Readings)
        both = finite_array("readings", readings, (2, SENSORS), np.float64)
        return both.ravel()[: self.readings.shape[1]]

    def __getitem__(self, which: Any) -> Situations:
        """Some of the situations, by a slice, a list of positions or a mask."""
        chosen = np.atleast_1d(np.arange(len(self))[which])
        labels = [self.labels[position] for position in chosen]
        return Situations.from_readings(self.readings[chosen], self.targets[chosen], labels)

    def __len__(self) -> int:
        return len(self.proximity)

    def __repr__(self) -> str:
        return f"<Situations: {len(self)} of {self.readings.shape[1]} readings>"


def _table(
    name: str, values: ArrayLike, shape: tuple[int | str, int], most: int
) -> NDArray[np.float64]:
    table = finite_array(name, values, shape, np.float64)
    for place in np.argwhere((table < 0) | (table > most))[:1].tolist():
        raise InputError(
            _(
                "{name}{place} must be from 0 to {most}, not {value}.",
                name=name,
                place=place,
                most=most,
                value=table[tuple(place)],
            )
        )
    return table
