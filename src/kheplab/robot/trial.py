"""The conditions of runs: where each starts, the luck that it will have, and its aim."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import instance, one_of, random_seed
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.jit import aligned_zeros
from kheplab.robot.body import MOUNTS, mount_table
from kheplab.robot.contact import CONTACT_MODES
from kheplab.robot.merit import AIMS, GOAL_RADIUS
from kheplab.robot.noise import STREAMS
from kheplab.robot.space import space_of
from kheplab.robot.state import ROBOTS, State
from kheplab.robot.world import World

DRAWS_PER_RUN = STREAMS + 2  # the noise streams, then a start's place and heading
STANDARD_MOUNTS = mount_table(MOUNTS)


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


def check_room(world: World) -> None:
    """Raise an error unless a robot can start there."""
    space_of(world).random_poses(np.zeros((1, 2), np.uint64))
