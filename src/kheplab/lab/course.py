"""`kheplab train` as a whole job: from a project or a table to saved models."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kheplab import defaults
from kheplab.checks import whole_number
from kheplab.errors import DivergedError, InputError, Interrupted
from kheplab.formats.by_name import check_saveable, save
from kheplab.formats.files import DECIMAL, as_path, decimal, file_error, fresh_paths, suffix_of
from kheplab.formats.table_csv import load_table
from kheplab.formats.tlearn.code_files import load_translation
from kheplab.formats.tlearn.project import Project, member
from kheplab.formats.tlearn.results import read_weights
from kheplab.i18n import _
from kheplab.lab.examples import FOLDER, examples, load_project
from kheplab.lab.sources import Subject, is_table, patterns_for, project_fields, source_name, split
from kheplab.network.model import Fields, Model
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.network.settings import Settings
from kheplab.network.training import train_many
from kheplab.work import Progress

FEWEST_SWEEPS, PASSES = 50_000, 100  # by default, the longer of these
MOST_SEEDS = 10_000


@dataclass
class CourseOptions:
    source: str
    out: Path | None = None
    targets: Sequence[str] = ()
    classes: Sequence[str] = ()
    ignore: Sequence[str] = ()
    hidden: Sequence[int] | None = None
    codes: Path | None = None
    resets: bool | None = None
    validation: str | None = None  # a share, a table or a root
    seed: int = 1
    seeds: int = 1
    weights: Path | None = None  # to start from
    resume: bool = False
    sweeps: int | None = None  # in all, counting those before a resume
    settings: dict[str, Any] = field(default_factory=dict)  # those that the user named


class Course:
    """Reads and checks everything at once, so that `run` cannot fail for want of a file."""

    def __init__(self, options: CourseOptions) -> None:
        self._options = options
        count = whole_number("seeds", options.seeds, 1, MOST_SEEDS)
        self.seeds = range(whole_number("seed", options.seed, 0), options.seed + count)
        if options.resume and not options.out:
            raise InputError(_("--resume goes on from the file that -o names; give that too."))
        self._settings: dict[str, Any] = {"rate": defaults.TRAINING_RATE}
        self._sweeps = options.sweeps
        self._project: Project | None = None
        self.fields = Fields()
        patterns = self._read_table() if is_table(options.source) else self._read_project()
        self.paths = self._paths()
        self.starts = [
            self._start(seed, path) for seed, path in zip(self.seeds, self.paths, strict=True)
        ]
        if options.codes:
            self.fields = self.fields._replace(
                outputs=load_translation(options.codes, patterns.widths[1])
            )
        self.patterns, self.validation = self._with_validation(patterns)
        self._sweeps = (
            max(FEWEST_SWEEPS, PASSES * len(patterns))
            if self._sweeps is None
            else whole_number("sweeps", self._sweeps, 0)
        )
        for start, path in zip(self.starts, self.paths, strict=True):
            check_saveable(start, path)

    def run(
        self, checkpoint_every: int | None, threads: int | None, progress: Progress | None
    ) -> list[Model]:
        """Train and save. After Ctrl-C or divergence, what was learned is saved too."""
        assert self._sweeps is not None
        try:
            results = train_many(
                self.starts,
                self.patterns,
                sweeps=[max(0, self._sweeps - start.sweeps) for start in self.starts],
                validation=self.validation,
                checkpoint=self._save if checkpoint_every else None,
                checkpoint_every=checkpoint_every or None,
                threads=threads,
                progress=progress,
            )
        except (Interrupted, DivergedError) as stop:
            learned = [
                n for n, result in enumerate(stop.partial) if result.sweeps > self.starts[n].sweeps
            ]
            for position in learned:
                self._save(position, stop.partial[position])
            stop.partial = [self.paths[position] for position in learned]
            raise
        return [self._save(position, result) for position, result in enumerate(results)]

    def _read_table(self) -> Patterns:
        options, self._data = self._options, as_path(self._options.source)
        earlier = (
            options.weights or next(filter(Path.exists, self._paths()), None)
            if options.weights or options.resume
            else None
        )
        like = Subject.open(earlier).model.fields if earlier else None
        if like and like.inputs:  # the columns must be scaled as they were
            self._table = load_table(self._data, like=like)
        else:
            self._table = load_table(
                self._data, options.targets, classes=options.classes, ignore=options.ignore
            )
        self.fields = self._table.fields
        self._settings["order"] = "shuffled"  # tables often come sorted by class
        return self._table.patterns

    def _read_project(self) -> Patterns:
        options = self._options
        if options.targets or options.classes or options.ignore or options.hidden is not None:
            message = _(
                "--target, --classes, --ignore and --hidden are for a .csv file, not a project."
            )
            raise file_error(options.source, message)
        self._project = load_project(options.source, resets=options.resets)
        self._data, patterns = self._project.root, self._project.patterns
        if self._project.stamped is None:
            raise file_error(member(self._data, ".teach"), _("there is no such file."))
        self.fields = project_fields(self._data, patterns.widths[1])
        if self._data.parent == FOLDER:
            example = examples()[self._data.name]
            self._settings |= example.settings
            self._sweeps = example.sweeps if self._sweeps is None else self._sweeps
        return patterns

    def _paths(self) -> list[Path]:
        out = self._options.out and as_path(self._options.out)
        if out:
            suffix_of(out, [".json", ".wts"] if not is_table(self._data) else [".json"])
        stem = out.stem if out else self._data.stem if is_table(self._data) else self._data.name
        endings = [f"-seed{seed}" for seed in self.seeds] if len(self.seeds) > 1 else [""]
        if out:
            return [out.with_stem(stem + ending) for ending in endings]
        return fresh_paths(".", [f"{stem}{ending}.json" for ending in endings])

    def _start(self, seed: int, path: Path) -> TrainingResult:
        options = self._options
        if options.resume and path.exists():
            earlier = self._open(path)
            if path.suffix.lower() == ".json":
                return _with(earlier, earlier.settings.changed(**options.settings))
        elif options.resume and not any(map(Path.exists, self.paths)):
            raise file_error(path, _("there is no such file, so there is nothing to resume."))
        else:
            earlier = TrainingResult(
                self._open(options.weights).network if options.weights else self._fresh(seed)
            )
        settings = Settings().changed(**self._settings | options.settings)
        return _with(
            earlier, settings.changed(seed=seed) if settings.order != "sequential" else settings
        )

    def _fresh(self, seed: int) -> Network:
        if self._project:
            return self._project.network(seed)
        hidden = [defaults.TABLE_HIDDEN] if self._options.hidden is None else self._options.hidden
        return self._table.network(*hidden, seed=seed)

    def _open(self, path: Path) -> TrainingResult:
        if self._project and path.suffix.lower() == ".wts":
            return TrainingResult(*read_weights(path, self._project.topology))
        training = Subject.open(path).model.training
        if self._project and training.network.topology != self._project.topology:
            raise file_error(
                path, _("this network is not the one in {cf}.", cf=member(self._data, ".cf"))
            )
        return training

    def _with_validation(self, patterns: Patterns) -> tuple[Patterns, Patterns | None]:
        given, first = self._options.validation, self.starts[0]
        if given is None:
            return patterns, None
        if DECIMAL.fullmatch(share := given.removesuffix("%")):
            whole = 100 if given.endswith("%") else 1
            return split(
                patterns, decimal("share", share) / whole, first.network.topology.recurrent
            )
        validation = patterns_for(
            Model(first, self.fields), given, resets=self._options.resets and None
        )
        if not validation.has_targets:
            raise file_error(given, _("a validation set needs targets."))
        return patterns, validation

    def _save(self, position: int, result: TrainingResult) -> Model:
        path = self.paths[position]
        model = Model(result, self.fields, source_name(self._data, path))
        save(model if path.suffix.lower() == ".json" else result, path)
        return model


def _with(training: TrainingResult, settings: Settings) -> TrainingResult:
    return replace(training, settings=settings)
