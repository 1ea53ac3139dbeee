"""`kheplab evolve` as a whole job: from settings to a champion, with a checkpoint to go on from."""

import base64
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from kheplab.checks import whole_number
from kheplab.control.controller import NetworkController
from kheplab.errors import InputError, Notice
from kheplab.evolution.genome import blank_controller
from kheplab.evolution.search import Evolution
from kheplab.formats.by_name import save
from kheplab.formats.files import check_writable, file_error
from kheplab.formats.json_schema import EvolutionEntry, EvolveEntry
from kheplab.formats.json_text import read_entry, write_entry
from kheplab.formats.sheets import write_sheet
from kheplab.i18n import _
from kheplab.lab.catalogue import anchored, load_network_controller
from kheplab.lab.fingerprint import fingerprint
from kheplab.lab.folders import alone_in, new_folder
from kheplab.lab.tasks import load_task
from kheplab.lab.user_code import UserFitness
from kheplab.shell import quoted
from kheplab.work import Progress

CHAMPION, CHECKPOINT, FIGURE, LOG = "champion.json", "checkpoint.json", "fitness.png", "fitness.csv"
CHECKPOINT_INTERVAL = 5  # seconds
DESIGN = ("hidden", "memory", "symmetric", "limit")
MOST_FITNESSES = 10_000_000  # so that a checkpoint can be read again


class Breed:
    """Checked settings, with all that they name loaded. It can be sent to another computer."""

    def __init__(self, entry: EvolveEntry) -> None:
        self.entry, given = entry, entry.model_dump(exclude_none=True)
        changes = entry.model_dump(
            include={"runs", "steps", "worlds_at_once", "contact"}, exclude_none=True
        )
        if entry.fitness:
            changes |= {"fitness": UserFitness(entry.fitness), "traced": entry.traced}
        self.task = load_task(entry.task, entry.worlds, entry.test_worlds, **changes)
        design = {key: given[key] for key in DESIGN if key in given}
        if entry.start and design:
            message = _("{key} is for a new network, and cannot go with start.", key=min(design))
            raise InputError(message)
        self.start = (
            load_network_controller(entry.start)
            if entry.start
            else blank_controller(**{**self.task.design, **design})
        )
        if entry.traced and not entry.fitness:
            raise InputError(_("traced is for a fitness of your own; name one too."))
        if self.task.uses_light and not self.start.uses_light:
            warnings.warn(
                _("{name} has no light inputs, so it cannot see the lamps.", name=entry.start),
                Notice,
                stacklevel=2,
            )
        evolution = self.evolution(0)
        whole_number("generations", entry.generations, 1, MOST_FITNESSES // evolution.population)
        evolution.rehearse()

    @property
    def fingerprint(self) -> str:
        """Of all that the course of the evolution depends on, apart from the seed."""
        task, entry = self.task, self.entry
        settings = task.aim, task.steps, task.runs, task.worlds_at_once, task.contact
        search = entry.optimiser, entry.population, entry.sigma
        return fingerprint(
            settings, search, getattr(task.fitness, "source", ""), self.start, *task.worlds
        )

    def evolution(self, seed: int) -> Evolution:
        options = self.entry.model_dump(include={"optimiser", "population", "sigma"})
        return Evolution(self.task, self.start, seed=seed, **options)


def with_paths_from(entry: EvolveEntry, folder: Path) -> EvolveEntry:
    """With each name of a file made absolute."""
    changes: dict[str, Any] = {}
    for key, value in entry.model_dump(
        include={"worlds", "test_worlds", "start", "fitness"}
    ).items():
        if value:
            is_list = isinstance(value, list)
            changes[key] = (
                [anchored(name, folder) for name in value] if is_list else anchored(value, folder)
            )
    return entry.model_copy(update=changes)


class Breeding:
    """With no `folder`, it makes a new one."""

    def __init__(self, entry: EvolveEntry, seed: int, folder: Path | None) -> None:
        self.breed = Breed(entry)
        self.evolution = self.breed.evolution(seed)
        self.folder = folder or new_folder("kheplab-evolution")
        check_writable(self.folder / CHECKPOINT)
        self._sound = 0, self.evolution.best  # Ctrl-C may cut a generation short

    @classmethod
    def new(cls, entry: EvolveEntry, seed: int, folder: Path | None) -> Breeding:
        return cls(with_paths_from(entry, Path.cwd()), seed, folder)

    @classmethod
    def resumed(cls, folder: Path, generations: int | None, progress: Progress | None) -> Breeding:
        """The optimiser is brought back by telling it the stored fitnesses again."""
        saved = read_entry(path := folder / CHECKPOINT, EvolutionEntry)
        entry = saved.settings.model_copy(
            update={"generations": generations} if generations is not None else {}
        )
        breeding = cls(entry, saved.seed, folder)
        if breeding.breed.fingerprint != saved.fingerprint:
            raise file_error(
                path, _("a world, a controller or the fitness has changed since this was saved.")
            )
        try:
            told = np.frombuffer(base64.b64decode(saved.fitness), "<f8").reshape(
                -1, entry.population
            )
        except ValueError:
            raise file_error(path, _('"{name}" is damaged.', name="fitness")) from None
        whole_number("generations", entry.generations, len(told))
        for done, fitness in enumerate(told, 1):
            breeding.evolution.tell(fitness)
            if progress:
                progress(done, len(told))
        breeding._sound = len(told), breeding.evolution.best
        if breeding.evolution.best.weights.tolist() != saved.best:
            message = _(
                "this computer, or these libraries, do not repeat that evolution exactly. Begin a "
                "new one from its champion, with --start."
            )
            raise file_error(path, message)
        return breeding

    def run(self, threads: int | None, report: Callable[[Evolution], object]) -> NetworkController:
        """However it ends, the files hold the last whole generation."""
        with alone_in(self.folder):
            if not self.evolution.generation:
                self._check_unused()
            return self._run(threads, report)

    def _check_unused(self) -> None:
        for name in CHECKPOINT, CHAMPION, FIGURE, LOG:
            if (self.folder / name).exists():
                command = f"kheplab evolve --resume --out {quoted(self.folder)}"
                message = _(
                    "this file exists already. Choose another --out, or go on with: {command}",
                    command=command,
                )
                raise file_error(self.folder / name, message)

    def _run(self, threads: int | None, report: Callable[[Evolution], object]) -> NetworkController:
        evolution, saved_at, champion = self.evolution, time.monotonic(), None
        try:
            while evolution.generation < self.breed.entry.generations:
                evolution.step(threads)
                self._sound = evolution.generation, evolution.best
                report(evolution)
                if time.monotonic() > saved_at + CHECKPOINT_INTERVAL:
                    self._save(None)
                    saved_at = time.monotonic()
            return (champion := evolution.champion(threads))
        finally:
            if self._sound[0]:
                self._save(champion)
                self._describe()

    def _save(self, champion: NetworkController | None) -> None:
        generations, best = self._sound
        fitness = np.array(self.evolution.history[:generations], "<f8")
        fields = {
            "seed": self.evolution.seed,
            "settings": self.breed.entry.model_dump(exclude_none=True)
            | {"task": self.breed.task.name},
            "fingerprint": self.breed.fingerprint,
            "best": best.weights.tolist(),
            "fitness": base64.b64encode(fitness.tobytes()).decode(),
        }
        write_entry(EvolutionEntry, fields, self.folder / CHECKPOINT)
        save(champion or best, self.folder / CHAMPION)

    def _describe(self) -> None:
        from kheplab.plots.figures import save_figure
        from kheplab.plots.fitness import fitness_figure

        history = np.array(self.evolution.history[: self._sound[0]])
        columns = (
            np.arange(1, len(history) + 1),
            *(f(history, axis=1) for f in (np.max, np.median, np.mean)),
        )
        write_sheet(
            self.folder / LOG, ["generation", "best", "median", "mean"], zip(*columns, strict=True)
        )
        save_figure(fitness_figure(history), self.folder / FIGURE)
