"""Finds a network and its patterns from what a user types."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kheplab.checks import number
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, as_path, file_error
from kheplab.formats.json_networks import load_model
from kheplab.formats.table_csv import load_table
from kheplab.formats.tlearn.cf import read_cf
from kheplab.formats.tlearn.code_files import load_translation
from kheplab.formats.tlearn.project import latest_weights, member, read_patterns, root_of_weights
from kheplab.formats.tlearn.results import read_weights
from kheplab.i18n import _
from kheplab.lab.examples import FOLDER, find_root
from kheplab.network.model import Fields, Model, Source
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult
from kheplab.network.settings import Settings

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
EXAMPLE = "example:"  # starts a model's source, if that is a shipped project


@dataclass(frozen=True)
class Subject:
    """A network to test or inspect, and the files that go with it."""

    model: Model
    path: Path | None  # of its weights; None if a project has none, and they are random
    data: Path | None  # what it was trained on
    selected: tuple[int, ...] = ()  # by its .cf file
    error_log: Path | None = None  # its project's

    @classmethod
    def open(cls, name: PathLike, project: PathLike | None = None) -> Subject:
        """A .json file; a .wts file, of `project` or the one beside it; or a project's latest."""
        path = as_path(name)
        if path.suffix.lower() == ".json":
            model = load_model(path)
            return cls(model, path, source_path(model.source.data, path))
        if is_table(path):
            raise file_error(
                path, _("this is data. Name the trained network first, then the data.")
            )
        weights: Path | None = path
        if path.suffix.lower() == ".wts":
            root = find_root(project, ".cf") if project else root_of_weights(path)
        else:
            root = find_root(name, ".cf")
            weights = latest_weights(root)
        topology, limit, selected = read_cf(member(root, ".cf"))
        if weights:
            training = TrainingResult(*read_weights(weights, topology))
        else:
            training = TrainingResult(Network.random(topology, 0, (-limit, limit)))
        model, log = (
            Model(training, project_fields(root, len(topology.outputs))),
            member(root, ".err"),
        )
        return cls(
            model, weights, root, selected, log if log.exists() and log.stat().st_size else None
        )

    @property
    def has_data(self) -> bool:
        return (
            self.data is not None
            and (self.data if is_table(self.data) else member(self.data, ".data")).exists()
        )

    def adjusted(self, best: bool, codes: Path | None, ticks: int | None, blank: bool) -> Subject:
        """With its best weights, other labels, other ticks, or blank inputs after the first."""
        training, fields = self.model.training, self.model.fields
        if best and not training.best:
            raise InputError(_("--best needs a .json file that was trained with --validation."))
        network = training.best if best and training.best else training.network
        settings = training.settings
        if ticks is not None or blank:
            blank = blank or settings.blank_inputs
            settings = Settings(
                ticks=settings.ticks if ticks is None else ticks, blank_inputs=blank
            )
        if codes:
            fields = fields._replace(outputs=load_translation(codes, len(network.topology.outputs)))
        training = replace(training, network=network, settings=settings)
        return replace(self, model=Model(training, fields, self.model.source))

    def patterns(
        self, name: str | None, targets: Sequence[str], resets: bool | None
    ) -> tuple[Patterns, Path]:
        """From the named data, or else from what the network was trained on."""
        if not (data := name or self.data):
            raise InputError(
                _("{path} does not say what it was trained on; name the data.", path=self.path)
            )
        resets = self.model.source.resets if resets is None else resets
        return patterns_for(self.model, data, targets, resets), as_path(data)

    def lesioned(self, network: Network, folder: Path) -> dict[str, Model | TrainingResult]:
        """Its files in `folder` with these weights: a model, and for tlearn a .wts file too."""
        training = self.model.training.with_network(network)
        data = source_name(self.data, folder / "lesioned.json") if self.data else None
        model = Model(training, self.model.fields, Source(data, None, self.model.source.resets))
        for_tlearn = self.path is not None and self.path.suffix.lower() == ".wts"
        return {"lesioned.json": model, **({"lesioned.wts": training} if for_tlearn else {})}


def is_table(path: PathLike) -> bool:
    return as_path(path).suffix.lower() in TABLE_SUFFIXES


def project_fields(root: Path, outputs: int) -> Fields:
    """Labels for the outputs, if the project has a .codes file."""
    codes = member(root, ".codes")
    return Fields(outputs=load_translation(codes, outputs)) if codes.exists() else Fields()


def patterns_for(
    model: Model, data: PathLike, targets: Sequence[str] = (), resets: bool | None = None
) -> Patterns:
    """A table, or the .data, .teach and .reset of a root, as patterns for this network."""
    if is_table(data):
        if model.fields.inputs:
            check_targets(model.fields, targets)
            return load_table(data, like=model).patterns
        return load_table(data, targets, scale=False).patterns
    if model.fields.inputs:
        raise file_error(data, _("this network was trained on a table, and needs a .csv file."))
    return read_patterns(find_root(data, ".data"), model.network.topology, resets)[0]


def check_targets(fields: Fields, targets: Sequence[str]) -> None:
    """A trained network's target columns are settled."""
    names = [field.name for field in fields.outputs]
    if targets and {*map(str.lower, targets)} != {*map(str.lower, names)}:
        raise InputError(_("This network's targets are: {names}.", names=", ".join(names)))


def source_path(name: str | None, model_path: Path) -> Path | None:
    if name and name.startswith(EXAMPLE):
        return FOLDER / Path(name.removeprefix(EXAMPLE)).name
    return model_path.parent / name if name else None


def source_name(data: Path, model_path: Path) -> str | None:
    """How a model file refers to its data: from its own folder, so that both can be moved."""
    if data.parent == FOLDER:
        return EXAMPLE + data.name
    with suppress(ValueError):  # on another drive
        return Path(os.path.relpath(data.resolve(), model_path.resolve().parent)).as_posix()
    return None


def split(patterns: Patterns, share: float, in_sequence: bool = False) -> tuple[Patterns, Patterns]:
    """Hold out a share for validation: always the same random ones, or the end of a sequence."""
    held = round(number("share", share, 0, 1) * len(patterns))
    if not 0 < held < len(patterns):
        message = _(
            "A share of {share:g} of {count} patterns leaves one of the two sets empty.",
            share=share,
            count=len(patterns),
        )
        raise InputError(message)
    ranks = (
        np.arange(len(patterns))[::-1]
        if in_sequence
        else np.random.default_rng(0).permutation(len(patterns))
    )
    return patterns[ranks >= held], patterns[ranks < held]
