"""What one run of each kind of condition does.

A method loads all that it needs when it is made. So a mistake shows before any work starts, and a
worker on another computer needs none of the files.
"""

import warnings
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from kheplab import defaults
from kheplab.control.controller import NetworkController
from kheplab.control.evaluation import evaluate
from kheplab.errors import InputError, Notice
from kheplab.formats.experiment_file import FixedEntry, TeachEntry, TestEntry, TrainEntry
from kheplab.formats.files import file_error
from kheplab.formats.json_schema import EvolveEntry
from kheplab.formats.pattern_csv import load_situations
from kheplab.i18n import _
from kheplab.lab.breeding import Breed, with_paths_from
from kheplab.lab.catalogue import anchored, load_network_controller, load_worlds
from kheplab.lab.course import CourseOptions, read_material
from kheplab.lab.fingerprint import fingerprint
from kheplab.lab.recipe import teach
from kheplab.lab.sources import is_table, patterns_for
from kheplab.network.model import Model
from kheplab.network.network import Network
from kheplab.network.report import verify
from kheplab.network.settings import Settings
from kheplab.network.training import train
from kheplab.robot.trial import check_room
from kheplab.work import Progress

ALL, TRAINING, TEST = "all", "training", "test"  # as the set that a measure was taken on
SETTINGS = {"rate", "momentum", "order", "loss", "rule", "copies", "update_every", "tolerance"}


class Outcome(NamedTuple):
    measures: dict[str, dict[str, float]]  # by set, and then by name
    product: NetworkController | Model | None
    error: str | None = None


class Method(Protocol):
    fingerprint: str

    def run(self, seed: int, progress: Progress | None) -> Outcome: ...


class RobotTest:
    """For one seed, every condition gets the same starts and the same noise."""

    def __init__(self, entry: TestEntry, folder: Path) -> None:
        self.worlds = load_worlds([anchored(name, folder) for name in entry.worlds])
        self._options = {"runs": entry.runs, "steps": entry.steps}
        names = [ALL, TRAINING, TEST, *(world.name for world in self.worlds)]
        for name in {name for name in names if names.count(name) > 1}:
            raise InputError(
                _("Each world needs a name of its own, and {name} is taken.", name=name)
            )
        for world in self.worlds:
            check_room(world)
        self.fingerprint = fingerprint(self._options, names, *self.worlds)

    def outcome(
        self, controller: NetworkController, seed: int, progress: Progress | None
    ) -> Outcome:
        options: dict[str, Any] = self._options | {"seed": seed, "threads": 1, "progress": progress}
        each = {
            world.name: evaluate(controller, world, **options).summary() for world in self.worlds
        }
        first, *_others = summaries = [*each.values()]
        means = {name: float(np.mean([summary[name] for summary in summaries])) for name in first}
        return Outcome({ALL: means, **each}, controller)


class Fixed:
    def __init__(self, entry: FixedEntry, folder: Path, test: RobotTest) -> None:
        self._controller, self._test = (
            load_network_controller(anchored(entry.controller, folder)),
            test,
        )
        self.fingerprint = fingerprint(self._controller, test.fingerprint)

    def run(self, seed: int, progress: Progress | None) -> Outcome:
        return self._test.outcome(self._controller, seed, progress)._replace(product=None)


class Teach:
    def __init__(self, entry: TeachEntry, folder: Path, test: RobotTest) -> None:
        table = load_situations(folder / entry.patterns) if entry.patterns else None
        self._options, self._test = entry.model_dump(exclude={"patterns"}), test
        rehearsal: dict[str, Any] = self._options | {"sweeps": 0}  # it checks the options
        self._table = teach(table, **rehearsal).situations
        self.fingerprint = fingerprint(self._options, self._table, test.fingerprint)

    def run(self, seed: int, progress: Progress | None) -> Outcome:
        taught = teach(self._table, seed=seed, progress=progress, **self._options)
        return self._test.outcome(taught.controller, seed, progress)


class Evolve:
    def __init__(self, entry: EvolveEntry, folder: Path, test: RobotTest) -> None:
        self._breed, self._test = Breed(with_paths_from(entry, folder)), test
        seen = {fingerprint(world) for world in self._breed.task.worlds}
        if both := [world.name for world in test.worlds if fingerprint(world) in seen]:
            message = _(
                "These test worlds are not unseen, as evolution uses them too: {names}.",
                names=", ".join(both),
            )
            warnings.warn(message, Notice, stacklevel=2)
        self.fingerprint = fingerprint(
            self._breed.fingerprint,
            entry.generations,
            entry.traced,
            test.fingerprint,
            *self._breed.task.test_worlds,
        )

    def run(self, seed: int, progress: Progress | None) -> Outcome:
        evolution = self._breed.evolution(seed)
        for _generation in range(self._breed.entry.generations):
            evolution.step(1, progress)
        champion = evolution.champion(1, progress)
        outcome, retests = (
            self._test.outcome(champion, seed, progress),
            evolution.retest(champion, 1, progress),
        )
        for name, is_seen in (TRAINING, True), (TEST, False):
            if own := [retest.fitness for retest in retests if retest.is_seen == is_seen]:
                outcome.measures.setdefault(name, {})["fitness"] = float(np.mean(own))
        return outcome


class Train:
    """With `hidden`, a layered network takes the place of a project's own."""

    def __init__(self, entry: TrainEntry, folder: Path) -> None:
        source = anchored(entry.source, folder)
        self._hidden = (
            defaults.TABLE_HIDDEN if entry.hidden is None and is_table(source) else entry.hidden
        )
        material = read_material(
            CourseOptions(source, None, entry.targets, entry.classes, entry.ignore)
        )
        self._patterns, self._fields = material.patterns, material.fields
        self._project = None if self._hidden is not None else material.new_network
        self._sweeps = material.sweeps if entry.sweeps is None else entry.sweeps
        named = entry.model_dump(include=SETTINGS, exclude_none=True)
        self._settings: dict[str, Any] = (
            {"rate": defaults.TRAINING_RATE} | material.settings | named
        )
        example = self._network(0)
        Settings().changed(**self._settings).check_fit(example.topology)
        self._sets = {TRAINING: self._patterns}
        if entry.test:
            self._sets[TEST] = patterns_for(
                Model(example, self._fields), anchored(entry.test, folder)
            )
            if not self._sets[TEST].has_targets:
                raise file_error(entry.test, _("a validation set needs targets."))
        codes = [
            field.codes.vectors if field.codes else field.scale for field in self._fields.outputs
        ]
        self.fingerprint = fingerprint(
            self._settings, self._sweeps, example, *self._sets.values(), *codes
        )

    def run(self, seed: int, progress: Progress | None) -> Outcome:
        network = self._network(seed)
        options: dict[str, Any] = self._settings | {"seed": seed, "progress": progress}
        model = Model(train(network, self._patterns, sweeps=self._sweeps, **options), self._fields)
        measures = {}
        for name, patterns in self._sets.items():
            report = verify(model, patterns)
            found = {"accuracy": report.accuracy, "rms": report.rms}
            measures[name] = {key: value for key, value in found.items() if value is not None}
        if self._settings.get("tolerance"):
            measures[TRAINING]["sweeps"] = model.training.sweeps
            measures[TRAINING]["converged"] = float(model.training.converged)
        return Outcome(measures, model)

    def _network(self, seed: int) -> Network:
        if self._project:
            return self._project(seed)
        inputs, outputs = self._patterns.widths
        return Network.layered(inputs, *filter(None, [self._hidden]), outputs, seed=seed)
