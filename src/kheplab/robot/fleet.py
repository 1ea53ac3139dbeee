"""Many robots, each alone in one world, that are stepped from outside and restart by themselves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import whole_number
from kheplab.jit import Record, helper, kernel
from kheplab.robot.arena import Arena
from kheplab.robot.batch import new_logbook
from kheplab.robot.body import DARKEST, MOUNTS, SENSORS, TOP_SPEED, TOUCHING
from kheplab.robot.merit import AIMS, GOAL
from kheplab.robot.motion import SQUARE, Logbook, move
from kheplab.robot.noise import STREAMS
from kheplab.robot.sensing import read_sensors
from kheplab.robot.state import BATCH, State, all_at_once
from kheplab.robot.trial import DRAWS_PER_RUN, Trial, new_state
from kheplab.robot.world import World
from kheplab.simd import convert, load, store

MOST_ROBOTS = 1_000_000
STARTS_IN_STOCK = 4  # for each robot
ARRIVED = 1 - 1e-9  # merit
START = np.dtype(
    [("x", "f8"), ("y", "f8"), ("heading", "f8"), ("worth", "f8"), ("streams", "u8", STREAMS)]
)


class Step(NamedTuple):
    """A row for each robot."""

    senses: NDArray[np.float32]  # proximity and then any light, from 0 for none to 1
    rewards: NDArray[np.float64]
    has_ended: NDArray[np.bool_]  # by a contact that stops it, or at the goal
    is_out_of_time: NDArray[np.bool_]


class _Course(NamedTuple):
    states: State
    arena: Arena
    logbook: Logbook
    is_due: NDArray[np.bool_]  # to start again, in place of its next step
    starts: NDArray[Any]
    used: NDArray[np.int64]  # how many of those
    steps: int
    restarts: bool


class Fleet:
    def __init__(
        self,
        world: World,
        robots: int,
        *,
        aim: str,
        contact: str,
        steps: int,
        noise: bool,
        light: bool,
        restarts: bool,
    ) -> None:
        self.world, self.count = world, whole_number("num_envs", robots, 1, MOST_ROBOTS)
        self.senses = SENSORS * (1 + light)
        self._conditions = noise, contact, MOUNTS, aim, steps
        trial = self._trial(np.zeros((1, DRAWS_PER_RUN), np.uint64), None)
        firsts = np.arange(0, self.count, BATCH)
        states = new_state(noise, contact, [MOUNTS] * len(firsts))
        states["first"], states["count"] = firsts, np.minimum(BATCH, self.count - firsts)
        states["aim"], (states["goal_x"], states["goal_y"]) = AIMS.index(aim), trial.goal
        logbook, is_due = new_logbook(trial.space, self.count, 0), np.ones(self.count, bool)
        starts, used = np.zeros(STARTS_IN_STOCK * self.count, START), np.zeros(1, np.int64)
        self._course = _Course(
            states, trial.space.arena, logbook, is_due, starts, used, steps, restarts
        )

    def reset(
        self, luck: np.random.Generator, pose: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """Start every robot, at random or at `pose`. Later starts and noise come from `luck`."""
        self._luck, self._pose = luck, pose
        self._restock()
        self._course.is_due[:] = True
        return self.step(np.zeros((self.count, 2), np.float32)).senses

    def step(self, actions: NDArray[np.float32]) -> Step:
        """`actions` are the wheels' speeds, from -1 to 1, in a C-ordered array of (robots, 2)."""
        course, count = self._course, self.count
        if course.used[0] + count > len(course.starts):
            self._restock()
        step = Step(
            np.empty((count, self.senses), np.float32),
            np.empty(count),
            np.empty(count, bool),
            np.empty(count, bool),
        )
        _step(course, actions, step)
        return step

    def of_each(self, field: str) -> NDArray[Any]:
        values = self._course.states[field]
        return np.asarray(values.reshape(-1, *values.shape[2:])[: self.count])

    def _trial(self, luck: NDArray[np.uint64], pose: ArrayLike | None) -> Trial:
        return Trial(self.world, luck, pose, *self._conditions)

    def _restock(self) -> None:
        starts = self._course.starts
        draws = self._luck.integers(2**64, size=(len(starts), DRAWS_PER_RUN), dtype=np.uint64)
        trial = self._trial(draws, self._pose)
        starts["x"], starts["y"], starts["heading"] = trial.starts.T
        starts["worth"], starts["streams"], self._course.used[0] = trial.worths, trial.streams, 0


@kernel
def _step(course: _Course, actions: NDArray[np.float32], step: Step) -> None:
    states, arena, logbook, is_due = course.states, course.arena, course.logbook, course.is_due
    for robots in states:
        first, own = robots.first, Logbook(logbook.visited[robots.first :], logbook.trace)
        for lane in range(robots.count):
            robots.left[lane] = TOP_SPEED * actions[first + lane, 0]
            robots.right[lane] = TOP_SPEED * actions[first + lane, 1]
            robots.stopped[lane] |= is_due[first + lane]
            step.rewards[first + lane] = robots.merit[lane]
        move(robots, arena, own, None, all_at_once())
        for lane in range(robots.count):
            robot = first + lane
            step.rewards[robot] = robots.merit[lane] - step.rewards[robot]
            if is_due[robot]:
                _start(robots, lane, own, course.starts[course.used[0]])
                course.used[0] += 1
            ended = robots.stopped[lane] or (robots.aim == GOAL and robots.merit[lane] >= ARRIVED)
            step.has_ended[robot], step.is_out_of_time[robot] = (
                ended,
                robots.steps[lane] >= course.steps,
            )
            is_due[robot] = course.restarts and (ended or step.is_out_of_time[robot])
        with_light = step.senses.shape[1] > SENSORS
        read_sensors(robots, arena, with_light, all_at_once())
        for lane in range(robots.count):
            place = (first + lane) * step.senses.shape[1]
            proximity = convert(load(robots.proximity, lane * SENSORS, SENSORS), np.float32)
            store(step.senses, place, proximity / TOUCHING)
            if with_light:
                light = convert(load(robots.light, lane * SENSORS, SENSORS), np.float32)
                store(step.senses, place + SENSORS, 1 - light / DARKEST)


@helper
def _start(robots: Record, lane: int, logbook: Logbook, start: Record) -> None:
    robots.x[lane], robots.y[lane], robots.heading[lane] = start.x, start.y, start.heading
    robots.worth[lane], robots.merit[lane], robots.steps[lane] = start.worth, 0, 0
    robots.bumped[lane] = robots.stopped[lane] = False
    for stream in range(STREAMS):
        robots.streams[stream, lane] = start.streams[stream]
    logbook.visited[lane] = False
    logbook.visited[lane, int(start.y / SQUARE), int(start.x / SQUARE)] = True
