"""How well runs went."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.robot.body import SPEED_UNIT, TOP_SPEED


@dataclass(frozen=True, eq=False)
class Scores:
    """A value for each run: shape (runs,), or (population, runs).

    Read them together: a robot that stands still or spins has no contact, and only coverage
    gives it away.
    """

    contact: NDArray[np.float64]  # share of the steps that were obstructed
    speed: NDArray[np.float64]  # path of the centre, as a share of going flat out
    coverage: NDArray[np.float64]  # share of the reachable 50 mm squares that the centre visited
    steps: NDArray[np.int64]  # steps taken: fewer than asked if a contact ended the run
    final_pose: NDArray[np.float64]  # with one more axis: x, y, heading
    merit: NDArray[np.float64]  # earned towards a task's aim
    near_misses: NDArray[np.int64]  # steps that came within about 3 mm of an obstacle, or met it
    trace: NDArray[Any] | None = None  # if asked for; with one more axis, the step

    @classmethod
    def from_tally(
        cls, tally: NDArray[np.void], steps: int, trace: NDArray[Any] | None = None
    ) -> Scores:
        """Shares are of the `steps` asked for, so that an early crash gains nothing."""
        return cls(
            contact=tally["contacts"] / steps,
            speed=tally["path"] / (TOP_SPEED * SPEED_UNIT * steps),
            coverage=tally["coverage"].copy(),
            steps=tally["steps"].copy(),
            final_pose=tally["pose"].copy(),
            merit=tally["merit"].copy(),
            near_misses=tally["near_misses"].copy(),
            trace=trace,
        )

    def one_by_one(self) -> Iterator[Scores]:
        """For each run, its scores of shape (1,)."""
        columns = (values[:, np.newaxis] for values in vars(self).values() if values is not None)
        return map(Scores, *columns, strict=True)

    @property
    def clean_runs(self) -> NDArray[np.float64]:
        """The share of runs with no contact at all: one number, or one for each member."""
        return np.mean(self.contact == 0, axis=-1)

    def summary(self) -> dict[str, float]:
        """The four scores over all the runs."""
        names = ("clean_runs", "contact", "speed", "coverage")
        return {name: float(np.mean(getattr(self, name))) for name in names}

    def __repr__(self) -> str:
        means = ", ".join(f"{name} {value:.3f}" for name, value in self.summary().items())
        return f"<Scores of shape {self.contact.shape}: {means}>"
