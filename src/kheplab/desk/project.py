"""The files of the network on a desk: a `.cf`, with tlearn's pattern files or with a table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kheplab.desk.notices import collected_notices
from kheplab.errors import InputError, KheplabError
from kheplab.formats.files import blaming, file_error, read_bytes, write_text
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.formats.table_csv import load_table
from kheplab.formats.tlearn.cf import Configuration, read_cf
from kheplab.formats.tlearn.cf_writer import cf_text
from kheplab.formats.tlearn.project import read_patterns
from kheplab.i18n import _
from kheplab.lab.sources import project_fields
from kheplab.network.model import Fields, Table
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.topology import Topology
from kheplab.plots.architecture import layers_of

ROOT, TABLE = "net", "table.csv"
CF, DATA, TEACH, RESET, CODES = (
    ROOT + end for end in (".cf", ".data", ".teach", ".reset", ".codes")
)
TEST_SET = "test-"  # starts the name of other patterns, kept for testing
MOST_LINKS = 1_000_000


@dataclass(frozen=True, eq=False)
class Material:
    """All that training needs."""

    configuration: Configuration
    filed: Patterns  # as the files have them
    patterns: Patterns  # without the resets, if those are turned off
    fields: Fields
    stamped: bool | None  # as in a `Project`
    fingerprint: str  # of all that this was made from

    def network(self, seed: int, bias_offset: float) -> Network:
        return self.configuration.network(seed, bias_offset, unix=self.stamped is not False)


class Reading(NamedTuple):
    """How far the files could be read. They are often half typed."""

    configuration: Configuration | None = None
    material: Material | None = None
    problem: KheplabError | None = None
    notices: Sequence[str] = ()


def file_names(folder: Path) -> tuple[str, ...]:
    return (CF, TABLE) if (folder / TABLE).exists() else (CF, DATA, TEACH, RESET, CODES)


def read_project(folder: Path, state: NetworkDeskEntry) -> Reading:
    configuration = None
    try:
        with collected_notices() as notices:
            configuration = _configuration(folder / CF)
            return Reading(configuration, _material(folder, state, configuration), None, notices)
    except KheplabError as problem:
        return Reading(configuration, None, problem)


def layered_cf(inputs: int, hidden: Sequence[int], outputs: int) -> str:
    topology = Topology.layered([inputs, *hidden, outputs], "logistic", "logistic")
    return cf_text(Configuration(topology, selected=tuple(topology.hidden.tolist())))


def fit_cf_to_table(folder: Path, state: NetworkDeskEntry) -> None:
    """Other columns need other inputs and outputs. A `.cf` that the user has changed stays."""
    try:
        topology = read_cf(folder / CF).topology
        inputs, outputs = read_table(folder, state).patterns.widths
        hidden = np.bincount(layers_of(topology))[1:-1].tolist()
        as_made = layered_cf(topology.inputs, hidden, len(topology.outputs))
    except InputError:
        return  # reading the project will tell of it
    if read_bytes(folder / CF) == as_made.encode():
        write_text(folder / CF, layered_cf(inputs, hidden, outputs))


def other_sets(folder: Path) -> dict[str, Path]:
    """Tables, or the roots of tlearn's files, by the names that they came with."""
    suffix = ".csv" if (folder / TABLE).exists() else ".data"
    paths = sorted(folder.glob(f"{TEST_SET}*{suffix}"))
    return {
        path.stem.removeprefix(TEST_SET): path if suffix == ".csv" else path.with_suffix("")
        for path in paths
    }


def _configuration(path: Path) -> Configuration:
    configuration = read_cf(path)
    if configuration.topology.links > MOST_LINKS:
        raise file_error(path, _("The workbench takes {n:,} links at most.", n=MOST_LINKS))
    return configuration


def read_table(folder: Path, state: NetworkDeskEntry) -> Table:
    return load_table(folder / TABLE, state.targets, classes=state.classes, ignore=state.ignore)


def _material(folder: Path, state: NetworkDeskEntry, configuration: Configuration) -> Material:
    topology, stamped = configuration.topology, None
    if (folder / TABLE).exists():
        filed, fields = read_table(folder, state)
        with blaming(folder / CF):
            Network(topology, np.zeros(topology.links)).check_fit(filed)
    elif not (folder / DATA).exists():
        message = _(
            "there are no patterns yet. Type them here, or open the .cf, .data and "
            ".teach files together."
        )
        raise file_error(folder / DATA, message)
    else:
        filed, stamped = read_patterns(folder / ROOT, topology)
        fields = project_fields(folder / ROOT, len(topology.outputs))
    patterns = (
        filed
        if state.resets
        else Patterns(filed.coded_inputs, filed.coded_targets, labels=filed.labels)
    )
    digest = hashlib.sha256(
        repr((state.targets, state.classes, state.ignore, state.resets)).encode()
    )
    for path in map(folder.joinpath, file_names(folder)):
        digest.update(read_bytes(path) if path.exists() else b"")
    return Material(configuration, filed, patterns, fields, stamped, digest.hexdigest()[:16])
