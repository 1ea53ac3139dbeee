"""What a robot is taught: situations, as its sensors read them, and the reaction to each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array
from kheplab.control.scaling import InputScaling
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.network.patterns import Patterns
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING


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
