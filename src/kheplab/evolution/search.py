"""An evolution in progress. The caller owns the loop: ask and tell, or let it take a step."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab import defaults
from kheplab.checks import finite_array, instance, number, one_of, random_seed, whole_number
from kheplab.control.controller import NetworkController
from kheplab.control.evaluation import MOST_RUNS
from kheplab.control.run import traced_steps
from kheplab.control.scores import Scores
from kheplab.evolution.genome import Genome, blank_controller
from kheplab.evolution.optimisers import OPTIMISERS
from kheplab.evolution.task import Task
from kheplab.i18n import _
from kheplab.robot.trial import check_room
from kheplab.work import Progress

MOST_MEMBERS, MOST_GENES, MOST_GENES_FOR_CMA = 100_000, 100_000, 3_000
BLANK_SIGMA, TAUGHT_SIGMA = 1.0, 0.3
FINALISTS, FINAL_ROUNDS = 8, 8
RETEST_RUNS, MOST_RETESTED = 64, 8  # of the worlds that it evolved in
GENERATION, FINAL, RETEST = range(3)  # each has random streams of its own

_arithmetic = threading.Lock()


class Retest(NamedTuple):
    world: str
    is_seen: bool  # whether it evolved there
    fitness: float
    scores: Scores


class Evolution:
    """Evolves the weights of `controller`, from those that it has; by default, of a blank one.

    `sigma` is the size of the first mutations. The seed and the fitnesses told so far fix all that
    follows, so a new evolution that is told the same `history` goes on exactly as this one would.
    """

    def __init__(
        self,
        task: Task,
        controller: NetworkController | None = None,
        *,
        optimiser: str = defaults.OPTIMISER,
        population: int = defaults.POPULATION,
        sigma: float | None = None,
        seed: int | None = None,
    ) -> None:
        instance("task", task, Task)
        controller = blank_controller(**task.design) if controller is None else controller
        instance("controller", controller, NetworkController)
        self.task, self.controller, self.seed = task, controller, random_seed(seed)
        self.population = whole_number("population", population, 4, MOST_MEMBERS)
        self._genome = Genome(controller.network)
        start, kind = self._genome.start, OPTIMISERS[one_of("optimiser", optimiser, OPTIMISERS)]
        most = MOST_GENES_FOR_CMA if optimiser == "cma-es" else MOST_GENES
        whole_number(_("the number of weights that evolve"), len(start), 2, most)
        whole_number(_("population × weights"), self.population * controller.weights.size, 1, 10**8)
        if sigma is None:
            sigma = TAUGHT_SIGMA if start.any() else BLANK_SIGMA
        with _repeatable():
            self._optimiser = kind(
                start, number("sigma", sigma, 1e-6, 1e6), self.population, self.seed
            )
        self.history: list[NDArray[np.float64]] = []  # each generation's fitnesses
        self._asked: NDArray[np.float32] | None = None
        self._leaders = self._record = controller.weights[np.newaxis]
        self._highest = -np.inf

    @property
    def generation(self) -> int:
        """How many are done."""
        return len(self.history)

    @property
    def best(self) -> NetworkController:
        """The fittest of the last generation, which may only have been lucky."""
        return self.controller.with_weights(self._leaders[0])

    def ask(self) -> NDArray[np.float32]:
        """This generation's weights, of shape (population, weights). They stay until `tell`."""
        if self._asked is None:
            with _repeatable():
                self._asked = self._genome.weights(self._optimiser.ask())
            self._asked.flags.writeable = False
        return self._asked

    def tell(self, fitness: ArrayLike) -> None:
        """Give the fitness of each row of `ask()`. Higher is better."""
        told, weights = finite_array("fitness", fitness, (self.population,), np.float64), self.ask()
        with _repeatable():
            self._optimiser.tell(told)
        self._leaders = weights[np.argsort(-told, kind="stable")[:FINALISTS]]
        if told.max() > self._highest:
            self._record, self._highest = self._leaders[:1], told.max()
        self.history.append(told)
        self._asked = None

    def step(self, threads: int | None = None, progress: Progress | None = None) -> None:
        """One generation, on starts that no other has."""
        options: dict[str, Any] = {"threads": threads, "progress": progress}
        seed = self._seed_for(GENERATION, self.generation)
        self.tell(self.task.evaluate(self.controller, self.ask(), seed=seed, **options))

    def champion(
        self, threads: int | None = None, progress: Progress | None = None
    ) -> NetworkController:
        """The winner of a final: the optimiser's favourite, the last leaders and the record."""
        favourite = self._genome.weights(self._optimiser.favourite[np.newaxis])
        finalists = np.vstack([favourite, self._leaders, self._record])
        options: dict[str, Any] = {"threads": threads, "progress": progress}
        fitness = [
            self.task.evaluate(self.controller, finalists, seed=self._seed_for(FINAL, n), **options)
            for n in range(FINAL_ROUNDS)
        ]
        return self.controller.with_weights(finalists[np.sum(fitness, axis=0).argmax()])

    def retest(
        self,
        controller: NetworkController,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> list[Retest]:
        """On starts that selection never saw, in some of the task's worlds and its test worlds."""
        task, luck = self.task, np.random.default_rng(self._seed_for(RETEST, 0))
        worlds = [*task.worlds[:: -(-len(task.worlds) // MOST_RETESTED)], *task.test_worlds]
        options = luck, threads, progress
        each = task.changed(runs=RETEST_RUNS, traced=False).scores(
            controller, None, worlds, *options
        )
        if task.fitness:  # it may count on the task's number of runs
            rounds = (
                task.scores(controller, None, worlds, *options)
                for _round in range(-(-RETEST_RUNS // task.runs))
            )
            fitness = np.mean([[*map(task.fitness_of, scores)] for scores in rounds], axis=0)
        else:
            fitness = np.array([*map(task.fitness_of, each)])
        return [
            Retest(world.name, world in task.worlds, value.item(), scores)
            for world, value, scores in zip(worlds, fitness, each, strict=True)
        ]

    def rehearse(self) -> None:
        """Raise now what a generation, the final or the retest would raise later."""
        task, members = self.task, max(self.population, FINALISTS + 2)
        runs = whole_number(_("population × runs"), members * task.runs, 1, MOST_RUNS)
        traced_steps(task.steps, runs, task.traced)
        for world in *task.worlds, *task.test_worlds:
            check_room(world)
        if task.fitness:
            task.changed(worlds_at_once=1).evaluate(self.controller, self.ask()[:1], seed=0)

    def _seed_for(self, purpose: int, number: int) -> int:
        sequence = np.random.SeedSequence(self.seed, spawn_key=(purpose, number))
        return int(sequence.generate_state(1, np.uint64)[0])

    def __repr__(self) -> str:
        return f"<Evolution on {self.task.name!r}: generation {self.generation}>"


@contextmanager
def _repeatable() -> Iterator[None]:
    """BLAS rounds differently on more threads, and their number is set for the whole process."""
    with _arithmetic, _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
