"""Starts a desk of the network lab from an example, from files, or from pasted patterns.

The desk works on copies, so the user's own files never change.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kheplab import defaults
from kheplab.desk.base import STATE_FILE
from kheplab.desk.project import CF, ROOT, TABLE, TEST_SET, layered_cf
from kheplab.desk.workspace import Workspace, name_from
from kheplab.errors import InputError, KheplabError
from kheplab.formats.files import read_bytes, read_text, write_text
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.formats.json_text import write_entry
from kheplab.formats.table_csv import load_table, table_sheet, with_header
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
    others = [] if is_table(path) else [*PATTERN_SUFFIXES, ".codes"]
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
    if is_table(source):
        _furnish_with_table(source, folder, state, targets)
    else:
        root = source.with_suffix("")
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
    write_text(source, with_header(read_text(source), targets))  # it is a staged copy
    state.targets = table_sheet(source).names[-targets:]
    state.settings["order"] = "shuffled"  # tables often come sorted by class
    write_text(folder / TABLE, read_text(source))
    inputs = outputs = 1
    try:
        patterns = load_table(source, state.targets).patterns
        (inputs, outputs), state.sweeps = patterns.widths, sweeps_for(patterns)
    except KheplabError:
        pass  # the desk shows it, and there it can be put right
    write_text(folder / CF, layered_cf(inputs, [defaults.TABLE_HIDDEN], outputs))


def _copy(root: Path, new_root: Path, suffixes: Iterable[str]) -> None:
    for suffix in suffixes:
        if (path := member(root, suffix)).exists():
            write_text(new_root.with_name(new_root.name + suffix), read_text(path))
