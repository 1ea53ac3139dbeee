"""`evaluate`: many runs of a controller, or of a population of its weights."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import finite_array, whole_number
from kheplab.control.controller import Controller, body_of
from kheplab.control.driving import (
    check_controller,
    compiled_driving,
    is_compiled,
    stepwise_driving,
)
from kheplab.control.run import traced_steps
from kheplab.control.scores import Scores
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.batch import TALLY, Batch
from kheplab.robot.simulation import Stepper
from kheplab.robot.state import BATCH, TRACE
from kheplab.robot.trial import Trial, luck_of_runs
from kheplab.robot.world import World
from kheplab.work import Job, Progress, run_jobs, thread_count

MOST_RUNS = 10_000_000  # over the whole population


def evaluate(
    controller: Controller,
    world: World,
    *,
    weights: ArrayLike | None = None,
    runs: int = defaults.SCORED_RUNS,
    steps: int = defaults.SCORED_STEPS,
    seed: int | None = None,
    pose: ArrayLike | None = None,
    noise: bool = True,
    contact: str = "slide",
    trace: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Score `runs` runs, each from a random start unless a `pose` is given.

    With `weights` of shape (population, controller.weights.size), each row drives in place of the
    controller's own. All rows get the same starts and the same noise, so they compare fairly, and
    a row's scores do not depend on the others or on `threads`. With `trace`, the scores hold
    every step as a `Run` does; after a run has ended, its steps are all 0.
    """
    options: dict[str, Any] = {"pose": pose, "noise": noise, "contact": contact, "trace": trace}
    evaluation = Evaluation(
        controller, world, weights=weights, runs=runs, steps=steps, seed=seed, **options
    )
    run_evaluations([evaluation], thread_count(threads), progress)
    return evaluation.scores((-1,) if weights is None else (-1, evaluation.runs))


class Evaluation:
    """The runs of a population in one world, as jobs that can share threads with other worlds'."""

    def __init__(
        self,
        controller: Controller,
        world: World,
        *,
        weights: ArrayLike | None,
        runs: int,
        steps: int,
        seed: int | None,
        contact: str,
        trace: bool,
        pose: ArrayLike | None = None,
        noise: bool = True,
        aim: str = "none",
    ) -> None:
        check_controller(controller)
        self.controller, self._population = controller, _population(controller, weights)
        self.runs, self.steps = (
            whole_number("runs", runs, 1, MOST_RUNS),
            whole_number("steps", steps, 1),
        )
        members = 1 if self._population is None else len(self._population)
        self.robots = whole_number(_("population × runs"), members * self.runs, 1, MOST_RUNS)
        luck, mounts = luck_of_runs(seed, 0, self.runs), body_of(controller).mounts
        self._trial = Trial(world, luck, pose, noise, contact, mounts, aim, self.steps)
        self._tally = np.empty(self.robots, TALLY)
        self._traces = np.zeros((self.robots, traced_steps(self.steps, self.robots, trace)), TRACE)

    def jobs(self, size: int) -> Iterator[Job]:
        for first in range(0, self.robots, size):
            yield self._batch(slice(first, min(first + size, self.robots)))

    def scores(self, shape: tuple[int, ...]) -> Scores:
        trace = self._traces.reshape(*shape, self.steps) if self._traces.size else None
        return Scores.from_tally(self._tally.reshape(shape), self.steps, trace)

    def _batch(self, robots: slice) -> Job:
        members, their_runs = np.divmod(np.arange(robots.start, robots.stop), self.runs)
        controller, batch = self.controller, Batch(self._trial, their_runs, self._traces[robots])
        if is_compiled(controller):
            rows = controller.weights[np.newaxis] if self._population is None else self._population
            yield from compiled_driving(controller.brains(rows[members]), batch, self.steps)
        else:
            yield from stepwise_driving(controller, Stepper(batch), self.steps)
        self._tally[robots] = batch.tally()


def run_evaluations(
    evaluations: Sequence[Evaluation], threads: int, progress: Progress | None
) -> None:
    """They are all of one controller."""
    size = min(BATCH, -(-sum(one.robots for one in evaluations) // threads))
    if not is_compiled(evaluations[0].controller):  # it may keep state, so it takes runs one by one
        size, threads = 1, 1
    jobs = [job for evaluation in evaluations for job in evaluation.jobs(size)]
    run_jobs(jobs, sum(one.robots * one.steps for one in evaluations), threads, progress)


def _population(controller: Controller, weights: ArrayLike | None) -> NDArray[np.float32] | None:
    if weights is None:
        return None
    if not is_compiled(controller):
        raise InputError(_("weights can only be given with a NetworkController."))
    return finite_array("weights", weights, ("population", controller.weights.size), np.float32)
