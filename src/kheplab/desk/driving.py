"""The robots on the screen: their run, the user's hand on them, and the way back through it.

Whatever the user changes starts a new run from where the robots stand. So the run on the screen
is always one that a few lines of Python can repeat.
"""

import copy
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.control.controller import Controller, NetworkController
from kheplab.control.incidents import Incident, incidents
from kheplab.control.together import LiveRun
from kheplab.errors import InputError
from kheplab.formats.by_name import read_controller
from kheplab.formats.json_schema import RobotDeskEntry
from kheplab.network.workings import Workings
from kheplab.robot.body import TOP_SPEED, Readings
from kheplab.robot.space import space_of
from kheplab.robot.world import World

MOST_ROBOTS = 12
TURN = 4  # a speed at which the hand can aim it
KEY_SPEEDS = {
    "ArrowUp": (TOP_SPEED, TOP_SPEED),
    "ArrowDown": (-TOP_SPEED, -TOP_SPEED),
    "ArrowLeft": (-TURN, TURN),
    "ArrowRight": (TURN, -TURN),
}


class Hand:
    """A controller that does what the arrow keys say, and remembers it."""

    def __init__(self, robot: int) -> None:
        self.robot, self.speeds = robot, (0, 0)
        self.moves: list[list[int]] = []  # left, right, and for how many steps

    def hold(self, keys: Collection[str]) -> None:
        pushes = np.array([(0, 0), *(KEY_SPEEDS[key] for key in KEY_SPEEDS if key in keys)])
        left, right = pushes.sum(axis=0).clip(-TOP_SPEED, TOP_SPEED).tolist()
        self.speeds = left, right

    def __call__(self, _readings: Readings) -> tuple[int, int]:
        if not self.moves or self.moves[-1][:2] != [*self.speeds]:
            self.moves.append([*self.speeds, 0])
        self.moves[-1][2] += 1
        return self.speeds


class Moment(NamedTuple):
    """A robot at one step: what it read, and what it then did or is about to do."""

    readings: Readings
    speeds: tuple[int, int]
    bumped: bool
    workings: Workings | None  # None for the past of a network with a memory


class Past:
    """The steps of one robot that are still on record."""

    def __init__(self, live: LiveRun, robot: int) -> None:
        self.trace, self.end = live.trace(robot), live.steps
        self.first = self.end - len(self.trace)

    @cached_property
    def incidents(self) -> list[Incident]:
        """By the steps of the run."""
        return [
            Incident(kind, *(self.first + step for step in steps))
            for kind, *steps in incidents(self.trace)
        ]

    def incident_at(self, step: int) -> Incident | None:
        return next((one for one in self.incidents if one.first <= step < one.end), None)


class Driving:
    def __init__(self, state: RobotDeskEntry, world: World, driver: NetworkController) -> None:
        self._state, self.driver = state, driver
        self.hand: Hand | None = None
        self.focus = 0  # the robot that is shown close up
        self.cursor: int | None = None  # the step that is shown, if it is not the present
        self.live = LiveRun([driver], world, seed=state.seed)
        self.drivers = [driver] * min(len(state.poses) or 1, MOST_ROBOTS)
        self._settle_in(world, state.poses or self.live.poses)

    @property
    def world(self) -> World:
        return self.live.world

    @property
    def shown_step(self) -> int:
        return self.live.steps if self.cursor is None else self.cursor

    @property
    def poses(self) -> NDArray[np.float64]:
        """At the step that is shown."""
        if self.cursor is None:
            return self.live.poses
        steps = [self.trace_until_shown(robot, 0, 1)[0] for robot in range(len(self.drivers))]
        return np.array([(step["x"], step["y"], step["heading"]) for step in steps])

    @property
    def past(self) -> Past:
        return _past(self.live, self.live.steps, self.focus)

    def trace_until_shown(self, robot: int, before: int, after: int = 0) -> NDArray[Any]:
        later = 0 if self.cursor is None else self.live.steps - self.cursor
        trace = self.live.trace(robot, before + later)
        return trace[: len(trace) - later + after]

    def moment(self) -> Moment:
        """Of the robot in focus, at the step that is shown."""
        if self.cursor is not None:
            step = self.past.trace[self.cursor - self.past.first]
            readings = Readings(step["proximity"].copy(), step["light"].copy())
            remembers = self.driver.network.topology.recurrent
            workings = None if remembers else moment_of(self.driver, readings).workings
            return Moment(
                readings, (int(step["left"]), int(step["right"])), bool(step["bumped"]), workings
            )
        proximity, light = self.live.readings
        moment = moment_of(
            self.learned(self.focus), Readings(proximity[self.focus], light[self.focus])
        )
        bumped = self.live.trace(self.focus, 1)["bumped"].any()
        by_hand = self.hand and self.hand.robot == self.focus
        speeds = self.hand.speeds if self.hand and by_hand else moment.speeds
        return moment._replace(speeds=speeds, bumped=bool(bumped))

    def learned(self, robot: int) -> NetworkController:
        """A robot's network with the activity and the plastic weights that it has by now."""
        if self.driver.network.topology.recurrent:
            controller = self.live.run(robot).controller
            if isinstance(controller, NetworkController):
                return controller
        return self.drivers[robot]

    def rewind(self, step: int | None) -> None:
        step = self.past.end if step is None else max(step, self.past.first)
        self.cursor = step if step < self.past.end else None

    def restart(self, poses: ArrayLike | None = None) -> None:
        """From the step that is shown, or from `poses`. What Hebbian links have learned stays."""
        drivers = self.drivers
        if self.driver.network.topology.adapts and self.live.steps:
            drivers = [self.learned(robot) for robot in range(len(drivers))]
        self._start(self.world, drivers, self.poses if poses is None else poses)

    def reset(self) -> None:
        """Back to where the robots were put, with nothing learned."""
        self._start(self.world, [self.driver] * len(self.drivers), self._marks)

    def use_driver(self, driver: NetworkController) -> None:
        self.driver, self.hand = driver, None
        self._start(self.world, [driver] * len(self.drivers), self.poses)

    def use_world(self, world: World) -> None:
        self._settle_in(world, self.poses)

    def take_by_hand(self) -> None:
        if not (self.hand and self.hand.robot == self.focus and self.cursor is None):
            self.hand = Hand(self.focus)
            self.restart()

    def scatter(self, count: int, world: World | None = None) -> None:
        """At the random starts that the seed gives."""
        self._start(world or self.world, [self.driver] * count, None)
        self._marks = self.starts

    def place(self, x: float, y: float, heading: float) -> None:
        """Put the robot in focus as near as it fits. It stays where it is if another is there."""
        poses = self.poses
        poses[self.focus] = *space_of(self.world).nearest_free(x, y), heading
        with suppress(InputError):
            self.restart(poses)
            self._marks = self.starts

    def files(self) -> dict[str, NetworkController | None]:
        """What Hebbian networks have learned."""
        carried = {
            carried_file(n): own for n, own in enumerate(self.drivers) if own is not self.driver
        }
        return carried | _learned(self, self.live, self.live.steps)

    def take_up_learning(self, file: Callable[[str], Path]) -> None:
        topology = self.driver.network.topology
        paths = [file(learned_file(robot)) for robot in range(len(self.drivers))]
        if topology.adapts and all(path.exists() for path in paths):
            drivers = [*map(read_controller, paths)]
            if all(driver.network.topology == topology for driver in drivers):
                self._start(self.world, drivers, self.poses)

    def _settle_in(self, world: World, poses: ArrayLike) -> None:
        space = space_of(world)
        moved = [(*space.nearest_free(x, y), heading) for x, y, heading in np.array(poses).tolist()]
        try:
            self._start(world, self.drivers, moved)
            self._marks = self.starts
        except InputError:  # they have been pushed onto one another
            self.scatter(len(self.drivers), world)

    def _start(
        self, world: World, drivers: list[NetworkController], poses: ArrayLike | None
    ) -> None:
        controllers: list[Controller] = [*drivers]
        hand = self.hand if self.hand and self.hand.robot < len(drivers) else None
        if hand:
            controllers[hand.robot] = hand
        state = self._state
        self.live = LiveRun(controllers, world, seed=state.seed, poses=poses, noise=state.noise)
        self.drivers, self.hand, self.starts = drivers, hand, self.live.poses
        self.cursor, self.focus = None, min(self.focus, len(drivers) - 1)
        if hand:
            hand.moves = []


@lru_cache(maxsize=4)
def _past(live: LiveRun, _steps: int, robot: int) -> Past:
    return Past(live, robot)


def moment_of(controller: NetworkController, readings: Readings) -> Moment:
    """What a controller would make of these readings. It is left as it was."""
    thinker = copy.copy(controller) if controller.network.topology.recurrent else controller
    return Moment(readings, thinker(readings), False, thinker.workings)


def carried_file(robot: int) -> str:
    """It holds a Hebbian network as it was when the present run began."""
    return f"robot-{robot + 1}.json"


@lru_cache(maxsize=4)  # the same objects while nothing moves, so that they are not saved again
def _learned(driving: Driving, _live: LiveRun, _steps: int) -> dict[str, NetworkController | None]:
    if not driving.driver.network.topology.adapts:
        return {learned_file(0): None}
    return {learned_file(robot): driving.learned(robot) for robot in range(len(driving.drivers))}


def learned_file(robot: int) -> str:
    return f"robot-{robot + 1}-now.json"
