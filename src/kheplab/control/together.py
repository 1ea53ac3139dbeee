"""Several robots in one world, each with its own controller: in one go, or bit by bit."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import ExitStack
from itertools import batched, chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import finite_array, whole_number
from kheplab.control.controller import Controller, NetworkController, body_of
from kheplab.control.driving import ask, check_controller, is_compiled, running
from kheplab.control.rollout import Brains, roll_out_together, think_together
from kheplab.control.run import Run, runs_of, traced_steps
from kheplab.errors import Interrupted
from kheplab.i18n import _
from kheplab.jit import Record, aligned_zeros, bind
from kheplab.robot.body import Readings
from kheplab.robot.crowd import MOST_ROBOTS, Crowd
from kheplab.robot.simulation import check_speeds
from kheplab.robot.state import BATCH, State
from kheplab.robot.world import World
from kheplab.work import Job, Progress, run_jobs

COMPILED_AT_ONCE, STEPWISE_AT_ONCE = 100_000, 5_000  # robot steps
KEPT_STEPS = 10_000


def drive_together(
    controllers: Iterable[Controller],
    world: World,
    *,
    steps: int = defaults.DRIVEN_STEPS,
    seed: int | None = None,
    poses: ArrayLike | None = None,
    noise: bool = True,
    contact: str = "slide",
    trace: bool = True,
    progress: Progress | None = None,
) -> list[Run]:
    """A run for each controller. A robot whose run has ended stays where it is, in the way.

    One `NetworkController` may be listed many times: each robot gets its own copy. `Interrupted`
    carries the runs so far as `partial`.
    """
    controllers, steps = list(controllers), whole_number("steps", steps, 1)
    options: dict[str, Any] = {"seed": seed, "poses": poses, "noise": noise, "contact": contact}
    live = LiveRun(controllers, world, **options, kept_steps=steps if trace else 0)
    try:
        with ExitStack() as hooks:
            for controller in {id(one): one for one in controllers}.values():
                hooks.enter_context(running(controller))
            run_jobs([live.driving(steps)], steps, 1, progress)
    except KeyboardInterrupt:
        raise Interrupted(live.runs()) from None
    return live.runs(steps)


class LiveRun:
    """`drive_together` with no set end: advance it, look, and go on. It calls no hooks.

    Only the last `kept_steps` are recorded.
    """

    def __init__(
        self,
        controllers: Iterable[Controller],
        world: World,
        *,
        seed: int | None = None,
        poses: ArrayLike | None = None,
        noise: bool = True,
        contact: str = "slide",
        kept_steps: int = KEPT_STEPS,
    ) -> None:
        self.world, self._controllers = world, list(controllers)
        count = whole_number(_("the number of robots"), len(self._controllers), 1, MOST_ROBOTS)
        kinds = _kinds(self._controllers)
        squads = [squad for kind in kinds for squad in batched(kind, BATCH, strict=False)]
        self._teams = teams = [[self._controllers[robot] for robot in squad] for squad in squads]
        self._crowd = Crowd(
            world,
            count if poses is None else finite_array("poses", poses, (count, 3), np.float64),
            seed=seed,
            noise=noise,
            contact=contact,
            traced_steps=traced_steps(kept_steps, count, True),
            squads=[
                (members, body_of(team[0]).mounts)
                for members, team in zip(squads, teams, strict=True)
            ],
        )
        self._minds, first = [], 0
        for kind in kinds:
            batches = slice(first, first := first + -(-len(kind) // BATCH))
            states = self._crowd.scene.states[batches]
            self._minds.append(_Minds(teams[batches], states, kept_steps > 0))
        self._brains = [*chain.from_iterable(mind.by_batch() for mind in self._minds)]
        self._places = {
            member: (number, lane)
            for number, members in enumerate(squads)
            for lane, member in enumerate(members)
        }

    @property
    def steps(self) -> int:
        return int(self._crowd.scene.states["steps"].max())

    @property
    def poses(self) -> NDArray[np.float64]:
        return self._crowd.poses

    @property
    def readings(self) -> Readings:
        """What the robots will read in their next step; each of shape (robots, 8)."""
        return self._crowd.peek()

    def advance(self, steps: int = 1) -> None:
        for _amount in self.driving(whole_number("steps", steps, 0)):
            pass

    def trace(self, robot: int = 0, most: int | None = None) -> NDArray[np.void]:
        """A robot's last steps, as in a `Run`. It is valid until the next `advance`."""
        batch, lane = self._place(robot)
        return self._crowd.batches[batch].trace(lane, most)

    def run(self, robot: int = 0, steps_asked: int | None = None) -> Run:
        """A robot's run so far. Its trace and its controller are valid until the next `advance`."""
        batch, lane = self._place(robot)
        parts = self._crowd.batches[batch], [self._controllers[robot]], self._brains[batch]
        return next(runs_of(self.world, *parts, steps_asked or max(self.steps, 1), lane))

    def runs(self, steps_asked: int | None = None) -> list[Run]:
        """As `run`, for every robot."""
        steps = steps_asked or max(self.steps, 1)
        parts = zip(self._crowd.batches, self._teams, self._brains, strict=True)
        by_batch = [[*runs_of(self.world, *part, steps)] for part in parts]
        return [by_batch[batch][lane] for _robot, (batch, lane) in sorted(self._places.items())]

    def driving(self, steps: int) -> Job:
        """Networks of one kind run in one compiled loop. A mixture is stepped from Python."""
        crowd, minds = self._crowd, self._minds
        brains = minds[0].brains if len(minds) == 1 else None
        thinkers = [] if brains else [mind.thinker() for mind in minds]

        def take(count: int) -> int:
            if brains:
                return roll_out_together(crowd.scene, brains, count)
            for _step in range(count):
                crowd.read_sensors()
                for think in thinkers:
                    think()
                if not crowd.move():
                    return 0
            return 1

        at_once = 1 + (COMPILED_AT_ONCE if brains else STEPWISE_AT_ONCE) // len(crowd)
        for done in range(0, steps, at_once):
            if not take(min(at_once, steps - done)):
                yield steps - done
                return
            yield min(at_once, steps - done)

    def _place(self, robot: int) -> tuple[int, int]:
        return self._places[whole_number("robot", robot, 0, len(self._places) - 1)]


class _Minds:
    """Controllers of one kind, a team for each of some batches."""

    def __init__(self, teams: list[list[Controller]], states: State, trace: bool) -> None:
        self._teams, self._states, self.brains = teams, states, None
        networks = [[one for one in team if is_compiled(one)] for team in teams]
        if networks[0]:
            states["needs_light"] = trace or networks[0][0].uses_light
            each = [*map(_side_by_side, networks)]
            weights, activity = (
                aligned_zeros((len(each), *rows.shape), np.float32)
                for rows in (each[0].weights, each[0].activity)
            )
            weights[:], activity[:] = [one.weights for one in each], [one.activity for one in each]
            self.brains = each[0]._replace(weights=weights, activity=activity)

    def thinker(self) -> Callable[[], object]:
        if self.brains:
            return bind(think_together, self._states, self.brains)
        return lambda: [*map(_ask_each, self._teams, self._states, strict=True)]

    def by_batch(self) -> Sequence[Brains | None]:
        if not (brains := self.brains):
            return [None] * len(self._teams)
        pairs = zip(brains.weights, brains.activity, strict=True)
        return [brains._replace(weights=weights, activity=activity) for weights, activity in pairs]


def _kinds(controllers: Sequence[Controller]) -> list[list[int]]:
    """The robots that can share batches: their controllers differ at most in their weights."""
    alike: dict[Hashable, list[int]] = {}
    kin: dict[int, list[int]] = {}  # by identity, as one controller is often listed many times
    for robot, controller in enumerate(controllers):
        if id(controller) not in kin:
            kin[id(controller)] = alike.setdefault(_kind(controller), [])
        kin[id(controller)].append(robot)
    return [*alike.values()]


def _kind(controller: Controller) -> Hashable:
    check_controller(controller)
    body = body_of(controller)
    if not is_compiled(controller):
        return body.mounts
    network, wheels, scaling = controller.network, controller.wheels, controller.scaling
    return body.mounts, network.topology, wheels, scaling, body.speeds


def _side_by_side(team: Sequence[NetworkController]) -> Brains:
    weights = [controller.weights for controller in team]
    brains = team[0].brains(np.array(weights if len(team) > 1 else weights * 2))
    for lane, controller in enumerate(team):
        if controller is not team[0]:  # whose activity every lane already has
            controller.set_first_activity(brains, lane)
    return brains


def _ask_each(team: Sequence[Controller], robots: Record) -> None:
    for lane, controller in enumerate(team):
        if robots["stopped"][lane]:
            continue
        readings = Readings(robots["proximity"][lane].copy(), robots["light"][lane].copy())
        if (speeds := ask(controller, readings)) is None:
            robots["stopped"][lane] = True
        else:
            check_speeds(*speeds)
            robots["left"][lane], robots["right"][lane] = speeds
