"""The simulator, a step at a time: `Simulation` for one robot, and `sense` for any poses."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, shown
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import bind, kernel
from kheplab.robot.arena import Arena
from kheplab.robot.batch import Batch, single_run
from kheplab.robot.body import MOUNTS, SENSORS, Pose, Readings
from kheplab.robot.motion import Logbook, move
from kheplab.robot.noise import STREAMS
from kheplab.robot.sensing import read_sensors
from kheplab.robot.space import space_of, wrapped
from kheplab.robot.state import BATCH, State, all_at_once, singly
from kheplab.robot.trial import luck_of_runs, new_state
from kheplab.robot.world import World

POSES_AT_ONCE = 1000 * BATCH  # in one call of a kernel
FAR_AWAY = 1e9  # mm from every world, and still within a 32-bit number


class Simulation:
    """One robot in a world.

    With no `pose` it starts at random. When a step is obstructed, `contact` says what happens:
    "slide" along the obstacle, "block" the advance, or "stop" the run. With the same `seed`, it
    has the start and the noise of run number `run` of `evaluate`. `mounts` places the sensors.
    """

    def __init__(
        self,
        world: World,
        pose: ArrayLike | None = None,
        *,
        seed: int | None = None,
        noise: bool = True,
        contact: str = "slide",
        run: int = 0,
        mounts: ArrayLike = MOUNTS,
    ) -> None:
        self.__setstate__((world, single_run(world, seed, run, pose, noise, contact, mounts)))

    def __getstate__(self) -> tuple[World, Batch]:
        return self._world, self._batch

    def __setstate__(self, state: tuple[World, Batch]) -> None:
        """Views into the batch make a step quick. A copy needs its own, so they are made here."""
        self._world, self._batch = state
        self._stepper, self._robots = Stepper(self._batch), self._batch.robots
        self._x, self._y, self._heading = (self._robots[field] for field in Pose._fields)

    @property
    def world(self) -> World:
        return self._world

    def sense(self) -> Readings:
        """Read the sensors. Each call draws new noise."""
        return self._stepper.sense()

    def step(self, left: float, right: float) -> None:
        """Move one step. The speeds are rounded to whole numbers and clipped to -10..10."""
        self._stepper.step(left, right)

    @property
    def pose(self) -> Pose:
        """Where the robot is. Setting it lifts the robot there."""
        return Pose(self._x.item(0), self._y.item(0), self._heading.item(0))

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._batch.place(np.array([self._batch.space.checked_pose(pose)]))
        self._robots["bumped"] = self._robots["stopped"] = 0

    @property
    def bumped(self) -> bool:
        """Whether the last step was obstructed."""
        return bool(self._robots["bumped"][0])

    @property
    def stopped(self) -> bool:
        """Whether a contact has ended the run, in the "stop" mode. Steps then do nothing."""
        return bool(self._robots["stopped"][0])

    @property
    def steps(self) -> int:
        return int(self._robots["steps"][0])

    def __repr__(self) -> str:
        x, y, heading = self.pose
        return f"<Simulation at ({x:.1f}, {y:.1f}), heading {heading:.2f}, step {self.steps}>"


class Stepper:
    """Drives a batch of one robot from Python."""

    def __init__(self, batch: Batch) -> None:
        self._sense = bind(_sense, batch.state, batch.space.arena)
        self._step = bind(_step, batch.state, batch.space.arena, batch.logbook, floats=2)
        self._proximity, self._light = batch.robots["proximity"][0], batch.robots["light"][0]

    def sense(self) -> Readings:
        self._sense()
        return Readings(self._proximity.copy(), self._light.copy())

    def step(self, left: float, right: float) -> int:
        """Move, and return 1 if the run goes on."""
        check_speeds(left, right)
        return self._step(left, right)


def check_speeds(left: float, right: float) -> None:
    try:
        if math.isfinite(left) and math.isfinite(right):
            return
    except TypeError, OverflowError:
        pass
    message = _(
        "Wheel speeds must be two finite numbers, not {left} and {right}.",
        left=shown(left),
        right=shown(right),
    )
    raise InputError(message)


def sense(
    world: World,
    poses: ArrayLike,
    *,
    noise: bool = True,
    seed: int | None = None,
    mounts: ArrayLike = MOUNTS,
) -> Readings:
    """The readings at each of `poses`, shape (n, 3), even where the robot would not fit."""
    arena, state = space_of(world).arena, new_state(noise, mounts=[mounts])
    places = finite_array("poses", poses, ("n", 3), np.float64)
    places[:, :2], places[:, 2] = places[:, :2].clip(-FAR_AWAY, FAR_AWAY), wrapped(places[:, 2])
    luck = luck_of_runs(seed, 0, len(places))
    proximity, light = np.empty((2, len(places), SENSORS), np.int32)
    for first in range(0, len(places), POSES_AT_ONCE):
        part = slice(first, first + POSES_AT_ONCE)
        _sense_at(state, arena, places[part], luck[part], Readings(proximity[part], light[part]))
    return Readings(proximity, light)


@kernel
def _sense(state: State, arena: Arena) -> None:
    read_sensors(state[0], arena, True, singly())


@kernel
def _step(state: State, arena: Arena, logbook: Logbook, left: float, right: float) -> int:
    robots = state[0]
    robots.left[0], robots.right[0] = left, right
    return move(robots, arena, logbook, None, singly())


@kernel
def _sense_at(
    state: State,
    arena: Arena,
    poses: NDArray[np.float64],
    luck: NDArray[np.uint64],
    readings: Readings,
) -> None:
    robots = state[0]
    for first in range(0, len(poses), BATCH):
        robots.count = min(BATCH, len(poses) - first)
        for robot in range(robots.count):
            robots.x[robot], robots.y[robot] = poses[first + robot, 0], poses[first + robot, 1]
            robots.heading[robot] = poses[first + robot, 2]
            for stream in range(STREAMS):
                robots.streams[stream, robot] = luck[first + robot, stream]
        read_sensors(robots, arena, True, all_at_once())
        for robot in range(robots.count):
            for sensor in range(SENSORS):
                readings.proximity[first + robot, sensor] = robots.proximity[robot, sensor]
                readings.light[first + robot, sensor] = robots.light[robot, sensor]
