"""The classic recipe: show a small network some situations and reactions, then let it drive."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kheplab import defaults
from kheplab.checks import instance
from kheplab.control.controller import NetworkController
from kheplab.control.situations import Situations
from kheplab.control.wheels import Proportional, TwoLevel
from kheplab.errors import DivergedError, Interrupted
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.result import TrainingResult
from kheplab.network.training import train
from kheplab.work import Progress

MOST_SWEEPS, MOST_PASSES = 1_000_000, 1_000  # by default it gives up after the longer of these
MOST_LOG_POINTS = 1_000_000

FORWARD, TURN_LEFT, TURN_RIGHT = (0.9, 0.9), (0.1, 0.9), (0.9, 0.1)


def classic_situations() -> Situations:
    """The recipe's table. Open space is our addition: without it the robot drives in circles."""
    table = [
        (_("ahead"), (0, 100, 850, 850, 100, 0, 0, 30), TURN_RIGHT),
        (_("ahead and left"), (850, 200, 850, 850, 100, 0, 0, 30), TURN_RIGHT),
        (_("ahead and right"), (0, 100, 850, 850, 200, 850, 30, 0), TURN_LEFT),
        (_("both sides"), (850, 100, 10, 10, 100, 850, 30, 30), FORWARD),
        (_("left and behind"), (850, 100, 10, 0, 0, 0, 850, 850), FORWARD),
        (_("right and behind"), (0, 0, 0, 30, 200, 850, 850, 850), FORWARD),
        (_("left"), (850, 100, 30, 0, 0, 0, 10, 50), FORWARD),
        (_("right"), (0, 0, 0, 10, 100, 850, 30, 0), TURN_LEFT),
        (_("front-left"), (500, 850, 200, 100, 0, 0, 0, 0), TURN_RIGHT),
        (_("front-right"), (0, 0, 100, 200, 850, 500, 0, 0), TURN_LEFT),
        (_("open space"), (0, 0, 0, 0, 0, 0, 0, 0), FORWARD),
    ]
    labels, proximity, targets = zip(*table, strict=True)
    return Situations(proximity, targets, labels=labels)


@dataclass(frozen=True, eq=False)
class Taught:
    """A controller, with what it was taught and how that went."""

    controller: NetworkController
    situations: Situations
    training: TrainingResult
    tolerance: float

    @property
    def answers(self) -> NDArray[np.float32]:
        """The network's two outputs in each situation."""
        return self.controller.network.predict(self.situations.patterns().inputs)

    @property
    def errors(self) -> NDArray[np.float32]:
        return self.controller.network.errors(self.situations.patterns())


def teach(
    situations: Situations | None = None,
    *,
    seed: int | None = defaults.CLASSIC_SEED,
    hidden: int = defaults.HIDDEN,
    sweeps: int | None = None,
    rate: float = defaults.RATE,
    momentum: float = defaults.MOMENTUM,
    tolerance: float = defaults.TOLERANCE,
    two_level: bool = False,
    checkpoint: Callable[[Taught], object] | None = None,
    checkpoint_every: int | None = None,
    progress: Progress | None = None,
) -> Taught:
    """Train until every situation is within `tolerance`, or for `sweeps` at the most.

    With no arguments this makes the built-in `classic`.
    """
    situations = classic_situations() if situations is None else situations
    instance("situations", situations, Situations)
    patterns, wheels = situations.patterns(), TwoLevel() if two_level else Proportional()
    network = Network.layered(patterns.inputs.shape[1], hidden, 2, seed=seed, weight_range=(0, 1))
    if sweeps is None:
        sweeps = max(MOST_SWEEPS, MOST_PASSES * len(patterns))
    # It usually stops long before the end, and the curve should still show every pass.
    log_every = len(patterns) * (1 + sweeps // (len(patterns) * MOST_LOG_POINTS))

    def taught(training: TrainingResult) -> Taught:
        return Taught(NetworkController(training.network, wheels), situations, training, tolerance)

    try:
        return taught(
            train(
                network,
                patterns,
                sweeps=sweeps,
                rate=rate,
                momentum=momentum,
                tolerance=tolerance,
                log_every=log_every,
                checkpoint=(lambda so_far: checkpoint(taught(so_far))) if checkpoint else None,
                checkpoint_every=checkpoint_every,
                progress=progress,
            )
        )
    except (Interrupted, DivergedError) as stop:
        stop.partial = taught(stop.partial)
        raise
