"""A tlearn project: the files that share a root name."""

import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kheplab.errors import FileError
from kheplab.formats.files import PathLike, as_path, blaming, file_error
from kheplab.formats.tlearn.cf import Configuration, read_cf
from kheplab.formats.tlearn.pattern_files import read_data, read_reset, read_teach
from kheplab.formats.tlearn.results import read_weights
from kheplab.i18n import _
from kheplab.network.network import Network
from kheplab.network.patterns import Coded, Patterns
from kheplab.network.topology import Topology

SUFFIXES = (".cf", ".data", ".teach", ".reset", ".prj")
WEIGHTS_NAME = re.compile(r"(.*)[._-](\d+)\.wts", re.IGNORECASE)
COPIED_TOGETHER = 0.2  # seconds; among such files, the one with most sweeps is the latest


@dataclass(frozen=True, eq=False)
class Project:
    root: Path
    configuration: Configuration
    patterns: Patterns
    stamped: bool | None  # whether the .teach file is of the Unix edition; None if there is none

    @classmethod
    def read(cls, root: PathLike, **options: Any) -> Project:
        """`options` are those of `read_patterns`."""
        root = root_of(root)
        configuration = read_cf(member(root, ".cf"))
        return cls(root, configuration, *read_patterns(root, configuration.topology, **options))

    @property
    def topology(self) -> Topology:
        return self.configuration.topology

    def network(self, seed: int | None = None, bias_offset: float = 0) -> Network:
        """With the first weights that `tlearn -S seed` draws."""
        return self.configuration.network(seed, bias_offset, unix=self.stamped is not False)

    def novel_patterns(self, root: PathLike) -> Patterns:
        """Another root's .data, .teach and .reset, for this network."""
        return read_patterns(root_of(root), self.topology)[0]

    def load_weights(self, path: PathLike | None = None) -> Network:
        """From a .wts file; by default the project's latest."""
        if not (path := path or latest_weights(self.root)):
            raise file_error(self.root, _("this project has no .wts file."))
        return read_weights(path, self.topology)[0]


def read_patterns(
    root: Path,
    topology: Topology,
    resets: bool | None = None,
    random: bool = False,
    needs_targets: bool = True,
) -> tuple[Patterns, bool | None]:
    """The patterns for sequential or `random` order, and whether their targets were stamped.

    By default, `resets` are read if there is a file of them.
    """
    inputs, outputs = read_data(member(root, ".data"), topology.inputs), len(topology.outputs)
    count, teach, reset = len(inputs.rows), member(root, ".teach"), member(root, ".reset")
    targets = Coded(np.full((1, outputs), np.nan, np.float32), np.zeros(count, np.int64))
    stamped = None
    if teach.exists():
        with nullcontext() if needs_targets else suppress(FileError), blaming(teach):
            teaching = read_teach(teach, outputs, count)
            stamped = teaching.stamps is not None
            targets = teaching.targets(count, random)
    positions = read_reset(reset, count) if resets or (resets is None and reset.exists()) else []
    return Patterns(inputs, targets, resets=positions), stamped


def root_of(path: PathLike) -> Path:
    """A project may be named by its root, or by one of its files."""
    root = as_path(path)
    if not root.name:
        raise file_error(path, _("this is a folder or a device; name a file."))
    named_by_file = root.suffix.lower() in SUFFIXES and not member(root, ".cf").exists()
    return root.with_suffix("") if named_by_file else root


def member(root: Path, suffix: str) -> Path:
    """The project's file with this suffix. Files from DOS have their names in capitals."""
    wanted = root.parent / (root.name + suffix)
    try:
        if wanted.exists() or not wanted.parent.is_dir():
            return wanted
        others = [
            path for path in wanted.parent.iterdir() if path.name.lower() == wanted.name.lower()
        ]
    except OSError as problem:
        raise file_error(wanted, _("cannot be read: {why}.", why=problem.strerror)) from None
    return others[0] if len(others) == 1 else wanted


def latest_weights(root: Path) -> Path | None:
    """The newest of root.N.wts, root_N.wts and root-N.wts."""
    names = ((path, WEIGHTS_NAME.fullmatch(path.name)) for path in root.parent.iterdir())
    found = [
        (path.stat().st_mtime, int(name[2]), path)
        for path, name in names
        if name and name[1].lower() == root.name.lower() and path.is_file()
    ]
    newest = max(found)[0] if found else 0
    recent = [(sweeps, path) for time, sweeps, path in found if time > newest - COPIED_TOGETHER]
    return max(recent)[1] if recent else None


def root_of_weights(path: Path) -> Path:
    """The project that a .wts file belongs to: by its name, or else the only one beside it."""
    name = WEIGHTS_NAME.fullmatch(path.name)
    for stem in (name[1] if name else path.stem), path.name.partition(".")[0]:
        if stem and member(path.with_name(stem), ".cf").exists():
            return path.with_name(stem)
    projects = sorted(path.parent.glob("*.[cC][fF]"))
    if len(projects) != 1:
        raise file_error(
            path, _("it is not clear which .cf file this goes with; name its --project.")
        )
    return projects[0].with_suffix("")
