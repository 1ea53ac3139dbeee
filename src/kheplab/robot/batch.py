"""Sets robots on their marks, and reads their scores."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import instance, one_of, random_seed, whole_number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import Record, aligned_zeros, kernel
from kheplab.robot.body import MOUNTS, Pose, mount_table
from kheplab.robot.contact import CONTACT_MODES
from kheplab.robot.merit import AIMS, GOAL_RADIUS
from kheplab.robot.motion import SQUARE, Logbook
from kheplab.robot.noise import STREAMS
from kheplab.robot.space import Space, space_of
from kheplab.robot.state import ROBOTS, TRACE, State
from kheplab.robot.world import World

DRAWS_PER_RUN = STREAMS + 2  # the noise streams, then a start's place and heading
STANDARD_MOUNTS = mount_table(MOUNTS)
# What has come of a run so far.
TALLY = np.dtype(
    [
        ("steps", "i8"),
        ("contacts", "i8"),
        ("near_misses", "i8"),
        ("path", "f8"),
        ("merit", "f8"),
        ("coverage", "f8"),
        ("pose", "f8", 3),
    ]
)


def luck_of_runs(seed: int | None, first_run: int, runs: int) -> NDArray[np.uint64]:
    """A row of random numbers for each run, which depends on the seed and its number alone."""
    generator = np.random.PCG64(random_seed(seed)).advance(first_run * DRAWS_PER_RUN)
    return generator.random_raw((runs, DRAWS_PER_RUN))


def new_state(
    noise: bool, contact: str = "slide", mounts: Sequence[ArrayLike] = (MOUNTS,)
) -> State:
    """A record for each set of `mounts`, with no robot in it yet."""
    robots = aligned_zeros((len(mounts),), ROBOTS)
    tables = np.array([STANDARD_MOUNTS if one is MOUNTS else mount_table(one) for one in mounts])
    robots["mount_forward"], robots["mount_left"], robots["mount_angle"] = tables.transpose(2, 0, 1)
    robots["mount_cos"], robots["mount_sin"] = np.cos(tables[..., 2]), np.sin(tables[..., 2])
    robots["noisy"] = bool(noise)
    robots["contact_mode"] = CONTACT_MODES.index(contact)
    return robots


def new_logbook(space: Space, robots: int, traced_steps: int) -> Logbook:
    return Logbook(
        np.zeros((robots, *space.squares), bool), np.zeros((robots, traced_steps), TRACE)
    )


def check_aim(aim: str, world: World) -> tuple[float, float]:
    """Returns the goal, which a world marks with an unlit lamp."""
    one_of("aim", aim, AIMS)
    instance("world", world, World)
    if aim == "light" and not any(lamp.lit for lamp in world.lamps):
        raise InputError(
            _("This task needs a lit lamp, and {world} has none.", world=world.name or "?")
        )
    if aim != "goal":
        return 0, 0
    if len(goals := [lamp for lamp in world.lamps if not lamp.lit]) != 1:
        message = _(
            "This task needs one unlit lamp to mark the goal, and {world} has {n}.",
            world=world.name or "?",
            n=len(goals),
        )
        raise InputError(message)
    return goals[0].x, goals[0].y


class Trial:
    """The conditions of some runs in one world: where each starts, and the luck it will have."""

    def __init__(
        self,
        world: World,
        luck: NDArray[np.uint64],
        pose: ArrayLike | None,
        noise: bool,
        contact: str,
        mounts: ArrayLike = MOUNTS,
        aim: str = "none",
        steps: int = 1,  # of a run with an aim
    ) -> None:
        self.mounts, self.aim, self._steps = mounts, aim, steps
        self.goal = check_aim(aim, world)
        self.space, self.streams = space_of(world), luck[:, :STREAMS]
        self.noise, self.contact = noise, one_of("contact", contact, CONTACT_MODES)
        if pose is None:
            self.starts = self.space.random_poses(luck[:, STREAMS:])
        else:
            self.starts = np.tile(self.space.checked_pose(pose), (len(luck), 1))

    def new_state(self) -> State:
        state = aligned_zeros((1,), ROBOTS)
        state.view(np.uint8)[:] = self._blank_state.view(np.uint8)  # quicker than field by field
        return state

    @cached_property
    def _blank_state(self) -> State:
        state = new_state(self.noise, self.contact, [self.mounts])
        state["aim"], (state["goal_x"], state["goal_y"]) = AIMS.index(self.aim), self.goal
        return state

    @cached_property
    def reachable_squares(self) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """A map for each region in which a run starts, and which of them is each run's."""
        regions, which = np.unique(self.space.regions_at(self.starts), return_inverse=True)
        return np.array([*map(self.space.reachable_squares, regions.tolist())]), which

    @cached_property
    def worths(self) -> NDArray[np.float64]:
        """For each run, 1 over the most that it could earn: in squares, in mm or in steps."""
        if self.aim == "explore":
            reachable, which = self.reachable_squares
            most = reachable.sum(axis=(1, 2))[which]
        elif self.aim == "goal":
            most = np.hypot(*(self.starts[:, :2] - self.goal).T) - GOAL_RADIUS
        else:
            most = np.full(len(self.starts), self._steps)
        return np.asarray(1 / np.maximum(most, 1))


class Batch:
    """Up to BATCH robots, each on one of a trial's `runs`. By themselves, they do not meet."""

    def __init__(
        self,
        trial: Trial,
        runs: NDArray[np.int64],
        traces: NDArray[np.void] | None = None,  # to fill: (runs, steps) of TRACE
        memory: tuple[State, Logbook] | None = None,  # a crowd's part for this batch
    ) -> None:
        self._trial, self._runs = trial, runs
        self.space, self.count = trial.space, len(runs)
        self.state, self.logbook = memory or (
            trial.new_state(),
            new_logbook(trial.space, self.count, 0),
        )
        if traces is not None:
            self.logbook = self.logbook._replace(trace=traces)
        self.robots["count"] = self.count
        self.robots["streams"][:, : self.count] = trial.streams[runs].T
        self.place(trial.starts[runs])
        if trial.aim != "none":
            self.robots["worth"][: self.count] = trial.worths[runs]

    @property
    def robots(self) -> Record:
        return self.state[0]

    def place(self, poses: NDArray[np.float64]) -> None:
        """Put the robots at poses where they fit."""
        for field, values in zip(Pose._fields, poses.T, strict=True):
            self.robots[field][: self.count] = values
        columns, rows = (poses[:, :2] / SQUARE).astype(int).T
        self.logbook.visited[np.arange(self.count), rows, columns] = True

    def trace(self, lane: int, most: int | None = None) -> NDArray[np.void]:
        """A robot's last steps, as many as are kept, the oldest first."""
        ring, steps = self.logbook.trace[lane], int(self.robots["steps"][lane])
        count = min(steps, len(ring), steps if most is None else most)
        if steps <= len(ring):
            return np.asarray(ring[steps - count : steps])
        return np.asarray(ring.take(np.arange(steps - count, steps) % max(len(ring), 1)))

    def tally(self, lanes: slice = slice(None)) -> NDArray[np.void]:
        """A TALLY for each robot."""
        first, end, _step = lanes.indices(self.count)
        tally, (reachable, which) = np.empty(end - first, TALLY), self._trial.reachable_squares
        _fill_tally(self.state, self.logbook.visited, reachable, which[self._runs], first, tally)
        return tally


@kernel
def _fill_tally(
    state: State,
    visited: NDArray[np.bool_],
    reachable: NDArray[np.bool_],
    which: NDArray[np.intp],
    first: int,
    tally: NDArray[Any],
) -> None:
    robots = state[0]
    for lane in range(first, first + len(tally)):
        entry, pose = tally[lane - first], tally[lane - first].pose
        entry.steps, entry.contacts = robots.steps[lane], robots.contacts[lane]
        entry.near_misses = robots.near_misses[lane]
        entry.path, entry.merit = robots.path[lane], robots.merit[lane]
        pose[0], pose[1], pose[2] = robots.x[lane], robots.y[lane], robots.heading[lane]
        own, seen, covered, squares = reachable[which[lane]], visited[lane], 0, 0
        for square in range(own.size):
            covered += own.flat[square] & seen.flat[square]
            squares += own.flat[square]
        entry.coverage = covered / max(squares, 1)


def single_run(
    world: World,
    seed: int | None,
    run: int,
    pose: ArrayLike | None,
    noise: bool,
    contact: str,
    mounts: ArrayLike,
    traced_steps: int = 0,
) -> Batch:
    """A batch of one robot, with the start and the luck of run number `run`."""
    luck = luck_of_runs(seed, whole_number("run", run, 0), 1)
    trial, traces = (
        Trial(world, luck, pose, noise, contact, mounts),
        np.zeros((1, traced_steps), TRACE),
    )
    return Batch(trial, np.zeros(1, np.int64), traces)
