"""A study and its folder. Each run is saved as it ends, under a hash of all that it depends on."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from kheplab.errors import InputError
from kheplab.formats.by_name import save
from kheplab.formats.experiment_file import (
    Condition,
    Experiment,
    FixedEntry,
    TeachEntry,
    TrainEntry,
    read_experiment,
)
from kheplab.formats.files import PathLike, as_path, check_writable, file_error
from kheplab.formats.json_schema import EvolveEntry, RunEntry
from kheplab.formats.json_text import read_entry, write_entry
from kheplab.i18n import _
from kheplab.lab.breeding import with_paths_from
from kheplab.lab.examples import EXPERIMENTS
from kheplab.lab.folders import alone_in
from kheplab.lab.study import methods, workers
from kheplab.lab.study.methods import Method, RobotTest
from kheplab.lab.study.results import Results
from kheplab.lab.tasks import task_name
from kheplab.work import Progress, thread_count

RUNS = "runs"


def shipped_experiments() -> dict[str, Path]:
    return {path.stem: path for path in sorted(EXPERIMENTS.glob("*.toml"))}


def load_experiment(name: PathLike) -> Experiment:
    """A file, or else a shipped experiment by its name."""
    if as_path(name).is_file() or as_path(name).suffix:
        return read_experiment(name)
    if path := shipped_experiments().get(str(name).lower()):
        return read_experiment(path)
    message = _(
        "there is no such file, and the built-in names are: {names}.",
        names=", ".join(shipped_experiments()),
    )
    raise file_error(name, message)


def one_evolution(name: str) -> tuple[EvolveEntry, int]:
    """The settings and the seed of a built-in task, or of an experiment that is one evolution."""
    if not (as_path(name).suffix or name.lower() in shipped_experiments()):
        return EvolveEntry(task=task_name(name)), 1
    experiment = load_experiment(name)
    [first, *others] = experiment.conditions
    if others or not isinstance(first.method, EvolveEntry):
        raise file_error(name, _("this is not a single evolution; run it with kheplab study."))
    return with_paths_from(first.method, experiment.path.parent), experiment.seeds[0]


class Study:
    """Making one checks the whole experiment, and writes nothing."""

    def __init__(self, experiment: PathLike, folder: PathLike | None = None) -> None:
        self.experiment = load_experiment(experiment)
        self.folder = as_path(folder or f"{self.experiment.path.stem}-study")
        self._robot_test = cache(self._load_robot_test)
        self.methods = {one.name: self._method(one) for one in self.experiment.conditions}
        check_writable(self.folder / RUNS / "any")
        if (
            self.folder.exists()
            and any(self.folder.iterdir())
            and not (self.folder / RUNS).is_dir()
        ):
            raise file_error(self.folder, _("this folder holds other files; choose another."))

    @property
    def keys(self) -> list[workers.Key]:
        """Seed by seed, so that a study that is cut short has as much of every condition."""
        prints = dict.fromkeys(method.fingerprint for method in self.methods.values())
        return [(one, seed) for seed in self.experiment.seeds for one in prints]

    @property
    def waiting(self) -> list[workers.Key]:
        return [key for key in self.keys if not _has_content(self._path(key))]

    def run(
        self,
        *,
        threads: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Results:
        """Do the runs that the folder lacks, here or on a Dask `scheduler`, and report."""
        by_print, threads = (
            {method.fingerprint: method for method in self.methods.values()},
            thread_count(threads),
        )
        with alone_in(self.folder / RUNS):
            waiting, total = self.waiting, len(self.keys)
            ends = (
                workers.on_cluster(by_print, waiting, scheduler, self._keep)
                if scheduler and waiting
                else workers.on_threads(by_print, waiting, threads, self._keep)
            )
            with closing(ends):
                for done, _end in enumerate(ends, total - len(waiting) + 1):
                    if progress:
                        progress(done, total)
            results = Results(
                self.experiment, {one.name: self._runs(one) for one in self.experiment.conditions}
            )
            results.write(self.folder)
        return results

    def _load_robot_test(self) -> RobotTest:
        with self._blaming("test.worlds"):
            return RobotTest(self.experiment.test, self.experiment.path.parent)

    def _method(self, condition: Condition) -> Method:
        entry, folder = condition.method, self.experiment.path.parent
        test = None if isinstance(entry, TrainEntry) else self._robot_test()
        with self._blaming(condition.place.rstrip(", ")):
            if isinstance(entry, TrainEntry):
                return methods.Train(entry, folder)
            assert test
            if isinstance(entry, TeachEntry):
                return methods.Teach(entry, folder, test)
            if isinstance(entry, FixedEntry):
                return methods.Fixed(entry, folder, test)
            return methods.Evolve(entry, folder, test)

    @contextmanager
    def _blaming(self, place: str) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            message = _("at {place}: {why}.", place=place, why=str(problem).removesuffix("."))
            raise file_error(self.experiment.path, message.replace("?.", "?")) from None

    def _path(self, key: workers.Key, ending: str = "") -> Path:
        return self.folder / RUNS / f"{key[0]}-seed{key[1]}{ending}.json"

    def _keep(self, run: workers.Finished) -> None:
        measures, product, error = run.outcome
        if product:
            save(product, path := self._path(run.key, "-network"))
        fields = {
            "seed": run.key[1],
            "seconds": round(run.seconds, 3),
            "machine": run.machine,
            "error": error,
        }
        fields |= {"network": f"{RUNS}/{path.name}" if product else None, "measures": measures}
        write_entry(RunEntry, fields, self._path(run.key))  # last, as it marks the run as done

    def _runs(self, condition: Condition) -> list[RunEntry]:
        own = self.methods[condition.name].fingerprint
        paths = (self._path((own, seed)) for seed in self.experiment.seeds)
        return [read_entry(path, RunEntry) for path in paths]


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
