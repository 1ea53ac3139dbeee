"""`drive`: one run, with every step recorded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import instance, whole_number
from kheplab.control.controller import Controller, body_of
from kheplab.control.driving import (
    check_controller,
    compiled_driving,
    is_compiled,
    stepwise_driving,
)
from kheplab.control.rollout import Brains
from kheplab.control.scores import Scores
from kheplab.errors import InputError, Interrupted
from kheplab.i18n import _
from kheplab.robot.batch import Batch, single_run
from kheplab.robot.body import Pose
from kheplab.robot.simulation import Stepper
from kheplab.robot.world import World
from kheplab.work import Job, Progress, run_jobs

MOST_TRACED_STEPS = 10_000_000  # 96 bytes each
WEIGHT_SAMPLES = 500  # in the log of a run


class WeightLog(NamedTuple):
    steps: NDArray[np.int64]
    weights: NDArray[np.float32]  # (steps, plastic links)


@dataclass(frozen=True, eq=False)
class Run:
    """`trace` has a record for each step.

    Its fields are `x`, `y` and `heading` before the step, the `proximity` and `light` read there,
    the `left` and `right` speeds chosen, and whether the robot then `bumped`.
    """

    world: World
    trace: NDArray[Any] = field(repr=False)
    scores: Scores  # of shape (1,)
    _controller: Callable[[], Controller] = field(repr=False)  # made only if it is wanted
    weight_log: WeightLog | None = field(default=None, repr=False)

    @cached_property
    def controller(self) -> Controller:
        """For a network, a copy with the weights, activity and pose that the run ended with."""
        return self._controller()

    @property
    def steps(self) -> int:
        return int(self.scores.steps[0])

    def check_traced(self) -> None:
        if not len(self.trace):
            raise InputError(_("This run has no recorded steps; drive with trace=True."))

    @property
    def final_pose(self) -> Pose:
        return Pose(*self.scores.final_pose[0].tolist())

    def _repr_png_(self) -> bytes | None:
        from kheplab.plots.notebook import run_png

        return run_png(self) if len(self.trace) else None


def drive(
    controller: Controller,
    world: World,
    *,
    steps: int = defaults.DRIVEN_STEPS,
    seed: int | None = None,
    run: int = 0,
    pose: ArrayLike | None = None,
    noise: bool = True,
    contact: str = "slide",
    trace: bool = True,
    progress: Progress | None = None,
) -> Run:
    """Run number `run` of what `evaluate` does with the same settings.

    Without `trace`, no step is recorded and the run can be of any length. `Interrupted` (Ctrl-C)
    carries the run so far as `partial`.
    """
    check_controller(controller)
    steps = whole_number("steps", steps, 1)
    mounts, traced = body_of(controller).mounts, traced_steps(steps, 1, trace)
    batch = single_run(world, seed, run, pose, noise, contact, mounts, traced)
    brains = controller.brains(controller.weights[np.newaxis]) if is_compiled(controller) else None
    samples: dict[int, NDArray[np.float32]] = {}  # of the plastic weights, by step

    def job() -> Job:
        if brains is None:
            yield from stepwise_driving(controller, Stepper(batch), steps)
            return
        rows = brains.plan.synapses["weight_row"]
        between_samples = -(-steps // WEIGHT_SAMPLES) if len(rows) else None
        for amount in compiled_driving(brains, batch, steps, between_samples):
            if len(rows):
                samples[int(batch.robots["steps"][0])] = brains.weights[rows]
            yield amount

    def so_far(steps_asked: int) -> Run:
        [ended] = runs_of(world, batch, [controller], brains, steps_asked)
        log = WeightLog(np.array([*samples]), np.array([*samples.values()])) if samples else None
        return replace(ended, weight_log=log)

    try:
        run_jobs([job()], steps, 1, progress)
    except KeyboardInterrupt:
        if not batch.robots["steps"][0]:
            raise
        raise Interrupted(so_far(int(batch.robots["steps"][0]))) from None
    return so_far(steps)


def traced_runs(runs: Run | Sequence[Run]) -> list[Run]:
    """One run, or those of robots that drove together."""
    listed = list(runs) if isinstance(runs, list | tuple) and runs else [runs]
    for run in listed:
        instance("run", run, Run)
    checked = cast(list[Run], listed)
    max(checked, key=lambda run: len(run.trace)).check_traced()
    return checked


def traced_steps(steps: int, robots: int, trace: bool) -> int:
    name = _("steps of a recorded run")
    return whole_number(name, steps if trace else 0, 0, MOST_TRACED_STEPS // robots)


def runs_of(
    world: World,
    batch: Batch,
    controllers: Sequence[Controller],
    brains: Brains | None,
    steps: int,
    first_lane: int = 0,
) -> Iterator[Run]:
    """What has come of some robots of a batch, one for each controller."""
    lanes = slice(first_lane, first_lane + len(controllers))
    each = Scores.from_tally(batch.tally(lanes), steps).one_by_one()
    lefts, rights = batch.robots["left"].tolist(), batch.robots["right"].tolist()
    for lane, (controller, scores) in enumerate(zip(controllers, each, strict=True), first_lane):
        after = partial(_after, controller, brains, lane, scores, (lefts[lane], rights[lane]))
        yield Run(world, batch.trace(lane), scores, after)


def _after(
    controller: Controller,
    brains: Brains | None,
    lane: int,
    scores: Scores,
    speeds: tuple[int, int],
) -> Controller:
    if not (brains and is_compiled(controller)):
        return controller
    body = replace(controller.body, pose=scores.final_pose[0], speeds=speeds)
    return controller.continued(brains, lane, body)
