"""Jobs that drive a batch of robots: compiled for a network, stepwise for any other controller."""

from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import shown
from kheplab.control.controller import Controller, NetworkController
from kheplab.control.rollout import roll_out
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.batch import Batch
from kheplab.robot.simulation import Stepper
from kheplab.work import SLICE_COST, Job

# Rough costs in ns, which only size the slices.
ROBOT_COST, LAMP_COST, WEIGHT_COST = 200, 200, 2
PYTHON_STEPS_AT_ONCE = 100


def check_controller(controller: Controller) -> None:
    if not callable(controller):
        raise InputError(
            _(
                "A controller is a function from readings to two wheel speeds, not {value}. "
                "Use load_controller for a name or a file, and NetworkController for a network.",
                value=shown(controller),
            )
        )


def is_compiled(controller: Controller) -> TypeGuard[NetworkController]:
    # A subclass with a __call__ of its own means something that the kernel cannot know.
    return type(controller).__call__ is NetworkController.__call__


def driving(
    controller: Controller, batch: Batch, steps: int, weights: NDArray[np.float32] | None = None
) -> Job:
    """Yields robot steps. `weights` has a row for each robot, in place of the controller's."""
    if is_compiled(controller):
        if weights is None:
            weights = np.tile(controller.weights, (batch.count, 1))
        return _compiled(controller, weights, batch, steps)
    return _stepwise(controller, batch, steps)


def _compiled(
    controller: NetworkController, weights: NDArray[np.float32], batch: Batch, steps: int
) -> Job:
    arena, brains = batch.space.arena, controller.brains(weights)
    cost = batch.count * (ROBOT_COST + LAMP_COST * len(arena.lamps))
    at_once = 1 + SLICE_COST // (cost + WEIGHT_COST * controller.weights.size)
    roll_out(batch.state, arena, batch.logbook, brains, 0)
    yield 0
    for done in range(0, steps, at_once):
        if not roll_out(batch.state, arena, batch.logbook, brains, min(at_once, steps - done)):
            yield (steps - done) * batch.count
            return
        yield min(at_once, steps - done) * batch.count


def _stepwise(controller: Controller, batch: Batch, steps: int) -> Job:
    robot = Stepper(batch)
    if hasattr(controller, "reset"):
        controller.reset()
    for done in range(0, steps, PYTHON_STEPS_AT_ONCE):
        for _step in range(min(PYTHON_STEPS_AT_ONCE, steps - done)):
            speeds = controller(robot.sense())
            try:
                left, right = speeds
            except (TypeError, ValueError):
                raise InputError(
                    _(
                        "A controller must return two wheel speeds, (left, right), not {value}.",
                        value=shown(speeds),
                    )
                ) from None
            if not robot.step(left, right):
                yield steps - done
                return
        yield min(PYTHON_STEPS_AT_ONCE, steps - done)
