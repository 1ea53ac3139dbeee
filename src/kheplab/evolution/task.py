"""A task: where a controller is tried, for how long, and what counts as doing well."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, instance, one_of, random_seed, whole_number
from kheplab.control.controller import Controller
from kheplab.control.evaluation import MOST_RUNS, Evaluation, run_evaluations
from kheplab.control.scores import Scores
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.robot.contact import CONTACT_MODES
from kheplab.robot.trial import check_aim
from kheplab.robot.world import World
from kheplab.work import Progress, thread_count

# From scores of shape (population, runs) to a fitness for each run, or for each member.
type Fitness = Callable[[Scores], ArrayLike]


@dataclass(frozen=True, eq=False)
class Task:
    """A member's fitness is its mean over `runs` runs in each world.

    That of a run is the `merit` that it earns towards the `aim`, unless there is a `fitness`
    function. With `traced`, the scores which that gets have every step in their `trace`.
    """

    worlds: Sequence[World] = field(repr=False)
    _: KW_ONLY
    name: str = ""
    aim: str = "none"
    fitness: Fitness | None = None
    traced: bool = False
    steps: int = 1_000
    runs: int = 4
    worlds_at_once: int | None = None  # drawn anew for each generation; by default, all
    contact: str = "slide"
    design: Mapping[str, Any] = field(default_factory=dict)  # for `blank_controller`
    test_worlds: Sequence[World] = field(default=(), repr=False)  # never used for selection

    def __post_init__(self) -> None:
        worlds, test_worlds = (
            (some,) if isinstance(some, World) else tuple(some)
            for some in (self.worlds, self.test_worlds)
        )
        whole_number(_("the number of worlds"), len(worlds), 1)
        for world in worlds + test_worlds:
            instance("world", world, World)
            check_aim(self.aim, world)
        if not (callable(self.fitness) or (self.fitness is None and self.aim != "none")):
            raise InputError(_("A task needs an aim, or a fitness that is a function of scores."))
        at_once = len(worlds) if self.worlds_at_once is None else self.worlds_at_once
        vars(self).update(
            worlds=worlds,
            test_worlds=test_worlds,
            steps=whole_number("steps", self.steps, 1),
            runs=whole_number("runs", self.runs, 1, MOST_RUNS),
            worlds_at_once=None
            if self.worlds_at_once is None
            else whole_number("worlds_at_once", at_once, 1),
            contact=one_of("contact", self.contact, CONTACT_MODES),
        )

    @property
    def uses_light(self) -> bool:
        return bool(self.design.get("light"))

    def changed(self, **changes: Any) -> Task:
        return replace(self, **changes)

    def evaluate(
        self,
        controller: Controller,
        weights: ArrayLike | None = None,
        *,
        seed: int | None = None,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> NDArray[np.float64]:
        """The fitness of each row of `weights`, or of the controller alone, in an array of one."""
        luck = np.random.default_rng(random_seed(seed))
        chosen = luck.permutation(len(self.worlds))[: self.worlds_at_once or None]
        worlds = [self.worlds[position] for position in chosen]
        scores = self.scores(controller, weights, worlds, luck, threads, progress)
        return np.asarray(np.mean([*map(self.fitness_of, scores)], axis=0))

    def scores(
        self,
        controller: Controller,
        weights: ArrayLike | None,
        worlds: Sequence[World],
        luck: np.random.Generator,
        threads: int | None,
        progress: Progress | None,
    ) -> list[Scores]:
        """In each of `worlds`, with shape (population, runs)."""
        threads = thread_count(threads)
        evaluations = [
            Evaluation(
                controller,
                world,
                weights=weights,
                runs=self.runs,
                steps=self.steps,
                seed=int(luck.integers(2**63)),
                contact=self.contact,
                aim=self.aim,
                trace=self.traced,
            )
            for world in worlds
        ]
        run_evaluations(evaluations, threads, progress)
        return [evaluation.scores((-1, self.runs)) for evaluation in evaluations]

    def fitness_of(self, scores: Scores) -> NDArray[np.float64]:
        """Of each member, in one world."""
        if self.fitness is None:
            return np.asarray(scores.merit.mean(axis=1))
        given = self.fitness(scores)
        try:
            is_by_run = np.ndim(given) > 1
            values = finite_array("fitness", given, scores.merit.shape[: 1 + is_by_run], np.float64)
        except ValueError as problem:
            cure = _(
                "A fitness function gives a finite number for each run or for each member, from "
                "that member's scores alone. These scores had shape {shape}.",
                shape=scores.merit.shape,
            )
            raise InputError(f"{problem} {cure}") from None
        return values if values.ndim == 1 else np.asarray(values.mean(axis=1))
