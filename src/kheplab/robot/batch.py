"""Sets robots on their marks, and reads their scores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import whole_number
from kheplab.jit import Record, kernel
from kheplab.robot.body import Pose
from kheplab.robot.motion import SQUARE, Logbook
from kheplab.robot.space import Space
from kheplab.robot.state import TRACE, State
from kheplab.robot.trial import Trial, luck_of_runs
from kheplab.robot.world import World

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


def new_logbook(space: Space, robots: int, traced_steps: int) -> Logbook:
    return Logbook(
        np.zeros((robots, *space.squares), bool), np.zeros((robots, traced_steps), TRACE)
    )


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
        if not len(ring := self.logbook.trace[lane]):
            return np.asarray(ring)
        steps = int(self.robots["steps"][lane])
        count = min(steps, len(ring), steps if most is None else most)
        if steps <= len(ring):
            return np.asarray(ring[steps - count : steps])
        return np.asarray(ring.take(np.arange(steps - count, steps) % len(ring)))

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
