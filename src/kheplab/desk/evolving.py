"""An evolution on the robot's desk: its course so far, and the best that it has found."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.desk.watch import Watch
from kheplab.evolution.genome import blank_controller
from kheplab.evolution.search import Evolution
from kheplab.evolution.task import Task
from kheplab.formats.by_name import read_controller, read_world
from kheplab.formats.json_schema import EvolvedEntry, EvolvingEntry
from kheplab.lab.tasks import load_task, task_name, tasks
from kheplab.robot.world import World
from kheplab.work import thread_count

FILES = BEST_FILE, START_FILE, WORLD_FILE = (
    "evolved.json",
    "evolved-start.json",
    "evolved-world.json",
)
GENERATION_TIME = 0.15  # seconds at least, so that there is something to watch


class Evolved(NamedTuple):
    controller: NetworkController
    start: NetworkController
    world: World
    record: EvolvedEntry

    @classmethod
    def saved(cls, file: Callable[[str], Path], record: EvolvedEntry | None) -> Evolved | None:
        if not (record and all(file(name).exists() for name in FILES)):
            return None
        best, start = (read_controller(file(name)) for name in (BEST_FILE, START_FILE))
        return cls(best, start, read_world(file(WORLD_FILE)), record)

    def files(self) -> dict[str, Any]:
        return dict(zip(FILES, self, strict=False))


def runs_in_one_world(task: str) -> int:
    """As many as the task has in all its own worlds together."""
    entry = tasks()[task_name(task)]
    return int(entry.settings["runs"] * len(entry.worlds))


def task_in(world: World, options: EvolvingEntry) -> Task:
    return load_task(options.task, world, (), runs=runs_in_one_world(options.task))


def evolve(
    world: World, driver: NetworkController, options: EvolvingEntry, watch: Watch[Evolved]
) -> Evolved | None:
    """When it is stopped, a champion is still chosen. One core is left for the screen."""
    task, threads = task_in(world, options), max(1, thread_count(None) - 1)
    design = {**task.design, **({"memory": options.memory} if options.memory else {})}
    start = driver if options.from_driver else blank_controller(**design)
    evolution = Evolution(task, start, optimiser=options.optimiser, seed=options.seed)
    best, median = list[float](), list[float]()

    def so_far(controller: NetworkController, is_champion: bool) -> Evolved:
        record = EvolvedEntry(options=options, best=best, median=median, is_champion=is_champion)
        return Evolved(controller, start, world, record)

    try:
        while evolution.generation < options.generations:
            evolution.step(
                threads,
                lambda _done, _total: watch.progress(evolution.generation, options.generations),
            )
            best.append(round(float(evolution.history[-1].max()), 4))
            median.append(round(float(np.median(evolution.history[-1])), 4))
            watch.checkpoint(so_far(evolution.best, False))
    except KeyboardInterrupt:
        pass
    return so_far(evolution.champion(threads), True) if best else None
