"""Starts a desk of the network lab from an example, from files, or from pasted patterns.

The desk works on copies, so the user's own files never change.
"""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from kheplab import defaults
from kheplab.desk.base import STATE_FILE
from kheplab.desk.project import CF, ROOT, TABLE, TEST_SET, layered_cf
from kheplab.desk.workspace import Workspace, name_from
from kheplab.errors import InputError, KheplabError, Notice
from kheplab.formats.files import read_bytes, read_text, write_text
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.formats.json_text import read_entry, write_entry
from kheplab.formats.loose_rows import parted_bits, split_rows, starts_with_a_pattern, with_header
from kheplab.formats.table_csv import FEW_CLASSES, load_table, table_sheet
from kheplab.formats.tlearn.project import member
from kheplab.i18n import _
from kheplab.lab.course import sweeps_for
from kheplab.lab.examples import FOLDER, examples
from kheplab.lab.sources import is_table

PATTERN_SUFFIXES = (".data", ".teach", ".reset")
Files = Mapping[str, bytes]


def workspace_files(workspace: Workspace, name: str) -> Files:
    """A table, or a `.cf` file with the rest of its project."""
    path = workspace.path(name)
    others = [] if is_table(path) else [*PATTERN_SUFFIXES, ".codes", ".csv"]
    names = [name, *(member(path.with_suffix(""), suffix).name for suffix in others)]
    paths = [workspace.path(one) for one in names]
    return {one.name: read_bytes(one) for one in paths if one == path or one.exists()}


def leading_name(names: Iterable[str]) -> str:
    """Of the file that says what the others are."""
    projects = [name for name in names if name.lower().endswith(".cf")]
    found = projects or [*filter(is_table, names)]
    if len(found) != 1:
        message = _(
            "Choose one table (.csv), or one tlearn project: its .cf, .data and .teach files "
            "together."
        )
        raise InputError(message)
    return found[0]


def furnish(source: Path, state: NetworkDeskEntry, folder: Path, targets: int = 1) -> None:
    """From a `.cf` file and those beside it, or from a table that ends in so many `targets`."""
    root = source.with_suffix("")
    if (saved := source.with_name(STATE_FILE)).exists():  # a desk's own download
        state = read_entry(saved, NetworkDeskEntry)
    if is_table(source):
        _furnish_with_table(source, folder, state, targets)
    elif member(root, ".csv").exists() and not member(root, ".data").exists():
        _furnish_with_table(member(root, ".csv"), folder, state, targets)
        _copy(root, folder / ROOT, [".cf"])
    else:
        _copy(root, folder / ROOT, (".cf", *PATTERN_SUFFIXES, ".codes"))
        for other in source.parent.iterdir():
            is_related = source.parent != FOLDER or other.name.startswith(root.name)
            if other.suffix.lower() == ".data" and other != member(root, ".data") and is_related:
                keep_test_set(other, folder)
    write_entry(NetworkDeskEntry, state.model_dump(), folder / STATE_FILE)


def furnish_with_example(name: str, state: NetworkDeskEntry, folder: Path) -> None:
    _about, state.sweeps, settings = examples()[name]
    state.settings = dict(settings)
    state.seed = defaults.DIGITS_SEED if name == "digits" else state.seed
    furnish(FOLDER / f"{name}.cf", state, folder)


def keep_test_set(source: Path, folder: Path) -> str:
    """Returns its name, which is one that the desk did not have."""
    name = name_from(source.stem)
    while any(folder.glob(f"{TEST_SET}{name}.*")):
        name += "+"
    if is_table(source):
        write_text(folder / f"{TEST_SET}{name}.csv", read_text(source))
    else:
        _copy(source.with_suffix(""), folder / f"{TEST_SET}{name}", PATTERN_SUFFIXES)
    return name


def _furnish_with_table(source: Path, folder: Path, state: NetworkDeskEntry, targets: int) -> None:
    text = read_text(source)
    rows, separator = split_rows(text)
    if starts_with_a_pattern(rows):
        rows, targets = parted_bits(rows) or (rows, targets)
        text = with_header(rows, separator, targets)
        _notice(_("The first row is taken as a pattern. If it is a header, remove it in Patterns."))
    write_text(source, text)  # it is a staged copy, and errors should bear its name
    if not state.targets:
        # A header that has numbers in it is known only by being the first row, and a full one.
        first, *others = split_rows(text)[0]
        is_full = bool(others) and len(first) == len(others[-1])
        state.targets = table_sheet(source, first[-1:] if is_full else ()).names[-targets:]
        state.settings["order"] = "shuffled"  # tables often come sorted by class
    write_text(folder / TABLE, text)
    inputs = outputs = 1
    with suppress(KheplabError):  # the desk shows it, and there it can be put right
        patterns, fields = load_table(
            source, state.targets, classes=state.classes, ignore=state.ignore
        )
        inputs, outputs = patterns.widths
        state.sweeps = max(state.sweeps, sweeps_for(patterns))
        if (
            not fields.outputs[-1].codes
            and 2 < len(np.unique(patterns.targets[:, -1])) <= FEW_CLASSES
        ):
            message = _(
                "{name} is read as a quantity. If its numbers are classes, say so in Patterns.",
                name=fields.outputs[-1].name,
            )
            _notice(message)
    write_text(folder / CF, layered_cf(inputs, [defaults.TABLE_HIDDEN], outputs))


def _notice(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=3)


def _copy(root: Path, new_root: Path, suffixes: Iterable[str]) -> None:
    for suffix in suffixes:
        if (path := member(root, suffix)).exists():
            write_text(new_root.with_name(new_root.name + suffix), read_text(path))
