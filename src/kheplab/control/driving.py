"""Jobs that drive a batch of robots: compiled for a network, stepwise for any other controller."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeGuard

from kheplab.checks import shown
from kheplab.control.controller import Controller, NetworkController
from kheplab.control.rollout import Brains, roll_out
from kheplab.errors import InputError, Stop
from kheplab.i18n import _
from kheplab.robot.batch import Batch
from kheplab.robot.body import Readings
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


def compiled_driving(
    brains: Brains, batch: Batch, steps: int, most_at_once: int | None = None
) -> Job:
    """Yields robot steps."""
    arena = batch.space.arena
    cost = batch.count * (ROBOT_COST + LAMP_COST * len(arena.lamps)) + WEIGHT_COST * len(
        brains.weights
    )
    at_once = min(1 + SLICE_COST // cost, most_at_once or steps)
    roll_out(batch.state, arena, batch.logbook, brains, 0)
    yield 0
    for done in range(0, steps, at_once):
        if not roll_out(batch.state, arena, batch.logbook, brains, min(at_once, steps - done)):
            yield (steps - done) * batch.count
            return
        yield min(at_once, steps - done) * batch.count


def stepwise_driving(controller: Controller, robot: Stepper, steps: int) -> Job:
    with running(controller):
        for done in range(0, steps, PYTHON_STEPS_AT_ONCE):
            for _step in range(min(PYTHON_STEPS_AT_ONCE, steps - done)):
                speeds = ask(controller, robot.sense())
                if speeds is None or not robot.step(*speeds):
                    yield steps - done
                    return
            yield min(PYTHON_STEPS_AT_ONCE, steps - done)


@contextmanager
def running(controller: Controller) -> Iterator[None]:
    """Calls the hooks that a controller has for the start and the end of a run."""
    if not is_compiled(controller):  # which starts from its own first activity
        call_hook(controller, "reset")
    call_hook(controller, "start")
    try:
        yield
    finally:
        call_hook(controller, "stop")


def call_hook(controller: Controller, name: str) -> None:
    if callable(hook := getattr(controller, name, None)):
        hook()


def ask(controller: Controller, readings: Readings) -> tuple[float, float] | None:
    """The controller's wheel speeds, or None if it ends the run."""
    try:
        speeds = controller(readings)
    except Stop:
        return None
    try:
        left, right = speeds
    except TypeError, ValueError:
        message = _(
            "A controller must return two wheel speeds, (left, right), not {value}.",
            value=shown(speeds),
        )
        raise InputError(message) from None
    return left, right
