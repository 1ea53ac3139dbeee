"""One robot, or a vector of them, on a built-in task. An episode's return is the run's fitness."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, one_of
from kheplab.control.emulator import STEP_TIME
from kheplab.errors import InputError
from kheplab.formats.files import PathLike
from kheplab.i18n import _
from kheplab.lab.tasks import load_task, task_name, tasks
from kheplab.plots.still import Stills
from kheplab.robot.fleet import Fleet, Step
from kheplab.robot.world import World

type Floats = NDArray[np.float32]
METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_TIME)}
NO_TIME_LIMIT = -1  # as `max_episode_steps`, it leaves the task's own


class _Robots:
    """What the two kinds of environment share."""

    def __init__(
        self,
        count: int,
        restarts: bool,
        world: World | PathLike | None = None,
        task: str = "avoid-v1",
        steps: int | None = None,
        noise: bool = True,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode and one_of(
            "render_mode", render_mode, METADATA["render_modes"]
        )
        changes = {} if steps is None else {"steps": steps}
        chosen = load_task(task, world or tasks()[task_name(task)].worlds[0], (), **changes)
        if len(chosen.worlds) > 1:
            raise InputError(_("An environment has one world."))
        self.fleet = Fleet(
            chosen.worlds[0], count, aim=chosen.aim, contact=chosen.contact, steps=chosen.steps,
            noise=noise, light=chosen.uses_light, restarts=restarts,
        )  # fmt: skip
        self.spaces = Box(0, 1, (self.fleet.senses,)), Box(-1, 1, (2,))
        self._has_started = False

    def reset(self, luck: np.random.Generator, options: dict[str, Any] | None) -> Floats:
        for name in options or ():
            one_of("options", name, ["pose"])
        senses, self._has_started = self.fleet.reset(luck, (options or {}).get("pose")), True
        return senses

    def step(self, actions: ArrayLike, shape: tuple[int, ...]) -> Step:
        if not self._has_started:
            raise ResetNeeded(_("Call reset before step."))
        return self.fleet.step(finite_array("action", actions, shape, np.float32).reshape(-1, 2))

    @property
    def poses(self) -> NDArray[np.float64]:
        return np.column_stack([*map(self.fleet.of_each, ("x", "y", "heading"))])

    def pictures(self) -> tuple[NDArray[np.uint8], ...]:
        each = zip(
            self.poses, self.fleet.of_each("proximity"), self.fleet.of_each("bumped"), strict=True
        )
        return tuple(np.array(self._stills.picture(*robot)) for robot in each)

    @cached_property
    def _stills(self) -> Stills:
        return Stills(self.fleet.world)


class KheperaEnv(gymnasium.Env[Floats, Floats]):
    metadata = METADATA

    def __init__(self, **options: Any) -> None:
        self._robots = _Robots(1, False, **options)
        self.observation_space, self.action_space = self._robots.spaces
        self.render_mode = self._robots.render_mode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return self._robots.reset(self.np_random, options)[0], self._info()

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        senses, rewards, has_ended, is_out_of_time = self._robots.step(action, (2,))
        return senses[0], rewards.item(), has_ended.item(), is_out_of_time.item(), self._info()

    def render(self) -> Any:
        return self._robots.pictures()[0] if self.render_mode else None

    def _info(self) -> dict[str, Any]:
        return {
            "pose": self._robots.poses[0],
            "bumped": bool(self._robots.fleet.of_each("bumped")[0]),
        }


class KheperaVectorEnv(VectorEnv[Floats, Floats, NDArray[Any]]):
    """All robots take their step in one compiled call. One that has ended restarts in its next."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, num_envs: int = 1, max_episode_steps: int | None = None, **options: Any
    ) -> None:
        if max_episode_steps is not None and max_episode_steps != NO_TIME_LIMIT:
            options["steps"] = min(max_episode_steps, options.get("steps") or max_episode_steps)
        self._robots = _Robots(num_envs, True, **options)
        self.num_envs, self.render_mode = self._robots.fleet.count, self._robots.render_mode
        self.single_observation_space, self.single_action_space = spaces = self._robots.spaces
        self.observation_space, self.action_space = (
            batch_space(one, self.num_envs) for one in spaces
        )

    @property
    def poses(self) -> NDArray[np.float64]:
        return self._robots.poses

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return self._robots.reset(self.np_random, options), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        return *self._robots.step(actions, (self.num_envs, 2)), {}

    def render(self) -> Any:
        return self._robots.pictures() if self.render_mode else None
