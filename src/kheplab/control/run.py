"""`drive`: one run, with every step recorded."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import whole_number
from kheplab.control.controller import Controller
from kheplab.control.driving import check_controller, driving
from kheplab.control.scores import Scores
from kheplab.errors import InputError, Interrupted
from kheplab.i18n import _
from kheplab.robot.batch import single_run
from kheplab.robot.body import Pose
from kheplab.robot.world import World
from kheplab.work import Progress, run_jobs

MOST_TRACED_STEPS = 10_000_000  # 96 bytes each


@dataclass(frozen=True, eq=False)
class Run:
    """`trace` has a record for each step.

    Its fields are `x`, `y` and `heading` before the step, the `proximity` and `light` read there,
    the `left` and `right` speeds chosen, and whether the robot then `bumped`.
    """

    world: World
    trace: NDArray[Any] = field(repr=False)
    scores: Scores  # of shape (1,)

    @property
    def steps(self) -> int:
        return int(self.scores.steps[0])

    def check_traced(self) -> None:
        if not len(self.trace):
            raise InputError(_("This run has no recorded steps; drive with trace=True."))

    @property
    def final_pose(self) -> Pose:
        return Pose(*self.scores.final_pose[0].tolist())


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
    traced_steps = whole_number(
        _("steps of a recorded run"), steps if trace else 0, 0, MOST_TRACED_STEPS
    )
    batch = single_run(world, seed, run, pose, noise, contact, traced_steps)

    def so_far(steps_asked: int) -> Run:
        recorded = batch.logbook.trace[: batch.robots["steps"][0]]
        return Run(world, recorded, Scores.from_tally(batch.tally(), steps_asked))

    try:
        run_jobs([driving(controller, batch, steps)], steps, 1, progress)
    except KeyboardInterrupt:
        if not batch.robots["steps"][0]:
            raise
        raise Interrupted(so_far(int(batch.robots["steps"][0]))) from None
    return so_far(steps)
