"""`evaluate`: many runs of a controller, or of a population of its weights."""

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
from kheplab.control.scores import Scores
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.batch import TALLY, Batch, Trial, luck_of_runs
from kheplab.robot.simulation import Stepper
from kheplab.robot.state import BATCH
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
    threads: int | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Score `runs` runs, each from a random start unless a `pose` is given.

    With `weights` of shape (population, controller.weights.size), each row drives in place of the
    controller's own. All rows get the same starts and the same noise, so they compare fairly, and
    a row's scores do not depend on the others or on `threads`.
    """
    check_controller(controller)
    compiled, population = is_compiled(controller), _population(controller, weights)
    runs, steps = whole_number("runs", runs, 1, MOST_RUNS), whole_number("steps", steps, 1)
    shape = (runs,) if population is None else (len(population), runs)
    robots = whole_number(_("population × runs"), np.prod(shape), 1, MOST_RUNS)
    threads = thread_count(threads)
    trial = Trial(
        world, luck_of_runs(seed, 0, runs), pose, noise, contact, body_of(controller).mounts
    )
    tally = np.empty(robots, TALLY)

    def run_batch(first: int, end: int) -> Job:
        members, their_runs = np.divmod(np.arange(first, end), runs)
        batch = Batch(trial, their_runs)
        if is_compiled(controller):
            rows = controller.weights[np.newaxis] if population is None else population
            yield from compiled_driving(controller.brains(rows[members]), batch, steps)
        else:
            yield from stepwise_driving(controller, Stepper(batch), steps)
        tally[first:end] = batch.tally()

    # A Python controller may keep state, so it takes its runs one by one.
    size, threads = (min(BATCH, -(-robots // threads)), threads) if compiled else (1, 1)
    jobs = [run_batch(first, min(first + size, robots)) for first in range(0, robots, size)]
    run_jobs(jobs, robots * steps, threads, progress)
    return Scores.from_tally(tally.reshape(shape), steps)


def _population(controller: Controller, weights: ArrayLike | None) -> NDArray[np.float32] | None:
    if weights is None:
        return None
    if not is_compiled(controller):
        raise InputError(_("weights can only be given with a NetworkController."))
    return finite_array("weights", weights, ("population", controller.weights.size), np.float32)
