"""Several robots in one world. All sense, and then each moves in its turn."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import batched, chain, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, random_seed, whole_number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import bind, helper, kernel
from kheplab.robot.arena import Arena
from kheplab.robot.batch import Batch, new_logbook
from kheplab.robot.body import MOUNTS, RADIUS, Readings
from kheplab.robot.motion import Logbook, move
from kheplab.robot.neighbours import Neighbours, find_neighbours, new_neighbours, see_neighbours
from kheplab.robot.sensing import read_sensors
from kheplab.robot.state import BATCH, State, all_at_once
from kheplab.robot.trial import Trial, luck_of_runs, new_state
from kheplab.robot.world import World

MOST_ROBOTS = 10_000
TRIES = 200  # for a random start that is free


class Scene(NamedTuple):
    """A crowd as kernels see it."""

    states: State  # a record for each batch
    arena: Arena
    logbook: Logbook
    neighbours: Neighbours


class Crowd:
    """`robots` is their number, for random starts, or a pose for each.

    They sense one another unless a wall is between, and never overlap. `squads` says which robots
    share a batch, and the mounts of their sensors.
    """

    def __init__(
        self,
        world: World,
        robots: int | ArrayLike,
        *,
        seed: int | None = None,
        noise: bool = True,
        contact: str = "slide",
        traced_steps: int = 0,
        squads: Sequence[tuple[Sequence[int], ArrayLike]] = (),
    ) -> None:
        trial = _trial(world, robots, random_seed(seed), noise, contact)
        count = len(trial.starts)
        squads = squads or [(squad, MOUNTS) for squad in batched(range(count), BATCH, strict=False)]
        self._states = new_state(noise, contact, [mounts for _members, mounts in squads])
        self._states["needs_light"] = True
        logbook, first, self.batches = new_logbook(trial.space, count, traced_steps), 0, []
        for number, (members, _mounts) in enumerate(squads):
            own = Logbook(*(array[first : first + len(members)] for array in logbook))
            state = self._states[number : number + 1]
            self.batches.append(Batch(trial, np.array(members), memory=(state, own)))
            state["first"], first = first, first + len(members)

        order = np.concatenate([members for members, _mounts in squads])
        lanes = [
            (number, lane)
            for number, (members, _mounts) in enumerate(squads)
            for lane in range(len(members))
        ]
        self._places = tuple(np.array(lanes)[np.argsort(order)].T)
        neighbours = new_neighbours(world, trial.starts[order], self._states)
        _find(neighbours)
        self.scene = Scene(self._states, trial.space.arena, logbook, neighbours)

    @cached_property
    def read_sensors(self) -> Callable[[], None]:
        return bind(_sense, self.scene)

    @cached_property
    def move(self) -> Callable[[], int]:
        return bind(_move, self.scene)

    def sense(self) -> Readings:
        """Each of shape (robots, 8). Each call draws new noise."""
        self.read_sensors()
        return Readings(self._of_each("proximity"), self._of_each("light"))

    def peek(self) -> Readings:
        """What `sense` will give next. It leaves the noise to come as it was."""
        luck, needs_light = self._states["streams"].copy(), self._states["needs_light"].copy()
        self._states["needs_light"] = True
        readings = self.sense()
        self._states["streams"], self._states["needs_light"] = luck, needs_light
        return readings

    def step(self, speeds: ArrayLike) -> None:
        """Move every robot one step, at a (left, right) for each."""
        table = finite_array("speeds", speeds, (len(self), 2), np.float64)
        self._states["left"][self._places], self._states["right"][self._places] = table.T
        self.move()

    @property
    def poses(self) -> NDArray[np.float64]:
        return np.column_stack([self._of_each(field) for field in ("x", "y", "heading")])

    @property
    def bumped(self) -> NDArray[np.bool_]:
        return self._of_each("bumped").astype(bool)

    def __len__(self) -> int:
        return len(self._places[0])

    def _of_each(self, field: str) -> NDArray[np.int32]:
        return np.asarray(self._states[field][self._places])


def _trial(world: World, robots: int | ArrayLike, seed: int, noise: bool, contact: str) -> Trial:
    """Robot k has the luck of run k. If its start is taken, it tries those of later runs."""
    poses = (
        None if np.isscalar(robots) else finite_array("poses", robots, ("robots", 3), np.float64)
    )
    count = whole_number(
        _("the number of robots"), robots if poses is None else len(poses), 1, MOST_ROBOTS
    )
    trial = Trial(
        world, luck_of_runs(seed, 0, count), None if poses is None else poses[0], noise, contact
    )
    taken: dict[tuple[int, int], list[tuple[float, float]]] = {}

    def claim(x: float, y: float) -> bool:
        column, row = int(x // (2 * RADIUS)), int(y // (2 * RADIUS))
        around = product(range(column - 1, column + 2), range(row - 1, row + 2))
        for other in chain.from_iterable(filter(None, map(taken.get, around))):
            if math.dist(other, (x, y)) < 2 * RADIUS:
                return False
        taken.setdefault((column, row), []).append((x, y))
        return True

    for robot in range(count):
        if poses is not None:
            trial.starts[robot] = trial.space.checked_pose(poses[robot])
        if claim(*trial.starts[robot, :2].tolist()):
            continue
        if poses is not None:
            raise InputError(
                _("Robot {n} overlaps an earlier one; centres must be 55 mm apart.", n=robot + 1)
            )
        others = trial.space.random_poses(luck_of_runs(seed, count + robot * TRIES, TRIES)[:, -2:])
        if (start := next((pose for pose in others if claim(*pose[:2].tolist())), None)) is None:
            raise InputError(
                _("There is room here for about {a} robots, not {b}.", a=robot, b=count)
            )
        trial.starts[robot] = start
    return trial


@kernel
def _find(neighbours: Neighbours) -> None:
    find_neighbours(neighbours)


@kernel
def _sense(scene: Scene) -> None:
    sense_all(scene)


@kernel
def _move(scene: Scene) -> int:
    return move_all(scene)


@helper
def sense_all(scene: Scene) -> None:
    for robots in scene.states:
        read_sensors(robots, scene.arena, robots.needs_light, all_at_once())
    see_neighbours(scene.states, scene.arena, scene.neighbours)


@helper
def move_all(scene: Scene) -> int:
    """Returns how many runs go on."""
    states, arena, logbook, neighbours = scene
    running = 0
    for robots in states:
        own = Logbook(logbook.visited[robots.first :], logbook.trace[robots.first :])
        running += move(robots, arena, own, neighbours, all_at_once())
    find_neighbours(neighbours)
    return running
