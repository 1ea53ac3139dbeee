"""`kheplab train` as a whole job: from a project or a table to saved models."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from kheplab import defaults
from kheplab.checks import whole_number
from kheplab.errors import DivergedError, InputError, Interrupted, Notice
from kheplab.formats.by_name import check_saveable, save
from kheplab.formats.files import DECIMAL, as_path, decimal, file_error, fresh_paths, suffix_of
from kheplab.formats.table_csv import load_table
from kheplab.formats.tlearn.code_files import load_translation
from kheplab.formats.tlearn.project import member, root_of
from kheplab.i18n import _
from kheplab.lab.examples import FOLDER, examples, find_root, load_project
from kheplab.lab.sources import (
    Subject,
    check_targets,
    is_table,
    patterns_for,
    project_fields,
    source_name,
    source_path,
    split,
)
from kheplab.network.model import Fields, Model, Source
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


class Material(NamedTuple):
    """What a table or a project brings to training."""

    path: Path
    patterns: Patterns
    fields: Fields
    new_network: Callable[[int], Network]  # from a seed
    sweeps: int  # by default
    settings: dict[str, Any]  # by default


class Course:
    """Reads and checks everything at once, so that `run` cannot fail for want of a file."""

    def __init__(self, options: CourseOptions) -> None:
        count = whole_number("seeds", options.seeds, 1, MOST_SEEDS)
        self.seeds = range(whole_number("seed", options.seed, 0), options.seed + count)
        self.paths = _paths(options, self.seeds)
        earlier = _earlier(options, self.paths)
        if earlier and earlier.path and options.resume:
            options = _as_before(options, earlier.model.source, earlier.path)
        self._options = options

        self._material = material = read_material(options, earlier.model if earlier else None)
        self.fields = material.fields
        if options.codes:
            outputs = load_translation(options.codes, material.patterns.widths[1])
            self.fields = self.fields._replace(outputs=outputs)
        self.starts = [
            self._start(seed, path) for seed, path in zip(self.seeds, self.paths, strict=True)
        ]
        self.patterns, self.validation = self._training_and_validation()
        sweeps = material.sweeps if options.sweeps is None else options.sweeps
        self._sweeps = whole_number("sweeps", sweeps, 0)
        for start, path in zip(self.starts, self.paths, strict=True):
            check_saveable(start, path)

    def run(
        self, checkpoint_every: int | None, threads: int | None, progress: Progress | None
    ) -> list[Model]:
        """Train and save. After Ctrl-C or divergence, `partial` lists the files saved."""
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
            results, stop.partial = stop.partial, []
            for position, result in enumerate(results):
                if result.sweeps > self.starts[position].sweeps:
                    self._save(position, result)
                    stop.partial.append(self.paths[position])
            raise
        return [self._save(position, result) for position, result in enumerate(results)]

    def _start(self, seed: int, path: Path) -> TrainingResult:
        options, material = self._options, self._material
        settings = Settings(rate=defaults.TRAINING_RATE).changed(**material.settings)
        if options.resume and path.exists():
            start = Subject.open(path, options.source).model.training
            settings = start.settings if path.suffix.lower() == ".json" else settings
        elif options.weights:
            start = TrainingResult(Subject.open(options.weights, options.source).model.network)
        else:
            start = TrainingResult(material.new_network(seed))
        settings = settings.changed(**options.settings)
        if settings.order != "sequential" and settings.seed is None:
            settings = settings.changed(seed=seed)
        return replace(start, settings=settings)

    def _training_and_validation(self) -> tuple[Patterns, Patterns | None]:
        given, patterns = self._options.validation, self._material.patterns
        if given is None:
            return patterns, None
        if _is_share(given):
            share = decimal("share", given.removesuffix("%")) / (100 if given.endswith("%") else 1)
            return split(patterns, share, self.starts[0].network.topology.recurrent)
        resets = False if self._options.resets is False else None  # it may have none
        validation = patterns_for(Model(self.starts[0], self.fields), given, resets=resets)
        if not validation.has_targets:
            raise file_error(given, _("a validation set needs targets."))
        return patterns, validation

    def _save(self, position: int, result: TrainingResult) -> Model:
        path, validation = self.paths[position], self._options.validation
        if validation and not _is_share(validation):
            found = as_path(validation) if is_table(validation) else find_root(validation, ".data")
            validation = source_name(found, path)
        resets = False if self._options.resets is False else None
        model = Model(
            result, self.fields, Source(source_name(self._material.path, path), validation, resets)
        )
        save(model if path.suffix.lower() == ".json" else result, path)
        return model


def _paths(options: CourseOptions, seeds: range) -> list[Path]:
    endings = [f"-seed{seed}" for seed in seeds] if len(seeds) > 1 else [""]
    table = is_table(options.source)
    if options.out:
        suffix_of(out := as_path(options.out), [".json"] if table else [".json", ".wts"])
        return [out.with_stem(out.stem + ending) for ending in endings]
    if options.resume:
        raise InputError(_("--resume goes on from the file that -o names; give that too."))
    stem = as_path(options.source).stem if table else root_of(options.source).name
    return fresh_paths(".", [f"{stem}{ending}.json" for ending in endings])


def _earlier(options: CourseOptions, paths: Sequence[Path]) -> Subject | None:
    """A network that this run goes on from, or starts from."""
    if not options.resume:
        return Subject.open(options.weights, options.source) if options.weights else None
    if not (saved := [path for path in paths if path.exists()]):
        raise file_error(paths[0], _("there is no such file, so there is nothing to resume."))
    if saved[0].suffix.lower() == ".wts":
        message = _("A .wts file holds no settings or momentum; those of this command apply.")
        warnings.warn(message, Notice, stacklevel=2)
    return Subject.open(saved[0], options.source)


def _as_before(options: CourseOptions, source: Source, model_path: Path) -> CourseOptions:
    """A resumed run keeps its validation set and its resets, unless it is given others."""
    validation = source.validation
    if validation and not _is_share(validation):
        validation = str(source_path(validation, model_path))
    resets = source.resets if options.resets is None else options.resets
    return replace(options, validation=options.validation or validation, resets=resets)


def read_material(options: CourseOptions, earlier: Model | None = None) -> Material:
    return (_read_table if is_table(options.source) else _read_project)(options, earlier)


def _read_table(options: CourseOptions, earlier: Model | None) -> Material:
    path, hidden = as_path(options.source), options.hidden
    if earlier and earlier.fields.inputs:  # the columns must be read as they were
        check_targets(earlier.fields, options.targets)
        table = load_table(path, like=earlier)
        if not table.patterns.has_targets:
            names = ", ".join(field.name for field in table.fields.outputs)
            raise file_error(path, _("these columns are missing: {names}.", names=names))
    else:
        choices: dict[str, Any] = {"classes": options.classes, "ignore": options.ignore}
        table = load_table(path, options.targets, **choices, scale=not earlier)

    def new_network(seed: int) -> Network:
        if earlier and hidden is None:
            return Network.random(earlier.network.topology, seed)
        return table.network(*([defaults.TABLE_HIDDEN] if hidden is None else hidden), seed=seed)

    if earlier and new_network(0).topology != earlier.network.topology:
        raise InputError(_("--hidden does not match the saved network; leave it out."))
    settings = {"order": "shuffled"}  # tables often come sorted by class
    return Material(path, *table, new_network, sweeps_for(table.patterns), settings)


def _read_project(options: CourseOptions, earlier: Model | None) -> Material:
    if options.targets or options.classes or options.ignore or options.hidden is not None:
        message = _(
            "--target, --classes, --ignore and --hidden are for a .csv file, not a project."
        )
        raise file_error(options.source, message)
    project = load_project(options.source, resets=options.resets)
    root, patterns = project.root, project.patterns
    if project.stamped is None:
        raise file_error(member(root, ".teach"), _("there is no such file."))
    if earlier and earlier.network.topology != project.topology:
        raise file_error(member(root, ".cf"), _("the saved network is not this one."))
    sweeps, settings = sweeps_for(patterns), dict[str, Any]()
    if root.parent == FOLDER:
        _about, sweeps, settings = examples()[root.name]
    fields = project_fields(root, patterns.widths[1])
    return Material(root, patterns, fields, project.network, sweeps, settings)


def sweeps_for(patterns: Patterns) -> int:
    return max(FEWEST_SWEEPS, PASSES * len(patterns))


def _is_share(text: str) -> bool:
    return bool(DECIMAL.fullmatch(text.removesuffix("%")))
