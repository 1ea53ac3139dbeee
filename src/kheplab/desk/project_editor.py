"""The project on the network lab's desk as it is being edited: as text, or cell by cell."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kheplab.desk.grids import Grid, TableGrid, TlearnGrid
from kheplab.desk.history import History
from kheplab.desk.project import (
    CF,
    TABLE,
    Material,
    file_names,
    fit_cf_to_table,
    layered_cf,
    read_project,
    read_table,
)
from kheplab.desk.typed import typed_number
from kheplab.errors import KheplabError
from kheplab.formats.files import read_bytes, write_bytes, write_text
from kheplab.formats.json_schema import NetworkDeskEntry
from kheplab.formats.tlearn.cf import Configuration
from kheplab.i18n import _
from kheplab.network.topology import MOST_UNITS

LONGEST_TEXT = 300_000  # bytes that the text editor takes


class ProjectEditor:
    """Text is saved as it is typed, right or wrong. A cell that would be wrong is refused."""

    def __init__(
        self, folder: Path, state: NetworkDeskEntry, on_change: Callable[[], object]
    ) -> None:
        self._on_change = on_change
        self.folder, self._state, self.names = folder, state, file_names(folder)
        self._one_at_a_time, self._typed = asyncio.Lock(), dict[str, str]()
        self.versions = History(self._pattern_files())
        self.rewrites = Counter[str]()  # of each file: the changes that were not typed into it
        self.last_configuration: Configuration | None = None  # that could be read
        self._read()

    @property
    def is_table(self) -> bool:
        return TABLE in self.names

    @property
    def material(self) -> Material:
        if self.reading.problem:
            raise self.reading.problem.with_traceback(None)
        assert self.reading.material
        return self.reading.material

    def text(self, name: str) -> str | None:
        """None if it is too long to edit."""
        data = read_bytes(path) if (path := self.folder / name).exists() else b""
        return data.decode(errors="replace") if len(data) <= LONGEST_TEXT else None

    def layered_text(self, sizes: str) -> str:
        """A `.cf` with the same inputs and outputs, and hidden layers such as "6 4"."""
        name, words = _("a layer's size"), re.split(r"[\s,;-]+", sizes.strip())
        hidden = [int(typed_number(name, word, 0, MOST_UNITS, whole=True)) for word in words]
        topology = (self.last_configuration or self.material.configuration).topology
        inputs, outputs = topology.inputs, len(topology.outputs)
        if self.is_table:
            inputs, outputs = read_table(self.folder, self._state).patterns.widths
        return layered_cf(inputs, [*filter(None, hidden)], outputs)

    async def type_in(self, name: str, text: str) -> None:
        self._typed[name] = text
        async with self._one_at_a_time:
            typed, self._typed = self._typed, {}  # keys pressed meanwhile are taken together
            if typed:
                await asyncio.to_thread(self._write_typed, typed)
                self._on_change()

    async def settled(self) -> None:
        async with self._one_at_a_time:
            pass

    async def reread(self) -> None:
        """After a change in how the files are to be understood."""
        await self._change(self._refit)

    async def edit(self, change: Callable[[Grid], None]) -> None:
        def apply() -> None:
            before, was_sound = self._pattern_files(), not self.reading.problem
            if not self.grid:
                return
            change(self.grid)
            self._refit()
            if was_sound and (problem := self.reading.problem):
                self._restore(before)
                self._refit()
                raise problem
            if before != self.versions.now:
                self.versions.push(before)
            self.versions.push(self._pattern_files())

        await self._change(apply)

    async def travel(self, steps: int) -> None:
        def apply() -> None:
            if (present := self._pattern_files()) != self.versions.now:  # typed since
                self.versions.push(present)
            self.versions.travel(steps)
            self._restore(self.versions.now)
            self._refit()

        await self._change(apply)

    async def _change(self, apply: Callable[[], None]) -> None:
        async with self._one_at_a_time:
            try:
                await asyncio.to_thread(apply)
            finally:
                self.rewrites.update(self.names)
                self._on_change()

    def _write_typed(self, typed: dict[str, str]) -> None:
        for name, text in typed.items():
            if text.strip() or name in (CF, TABLE):
                write_text(self.folder / name, text)
            else:
                (self.folder / name).unlink(missing_ok=True)
        if TABLE in typed:
            fit_cf_to_table(self.folder, self._state)
            self.rewrites[CF] += 1
        self._read()

    def _refit(self) -> None:
        if self.is_table:
            fit_cf_to_table(self.folder, self._state)
        self._read()

    def _read(self) -> None:
        reading, grid = read_project(self.folder, self._state), None
        if self.is_table:
            with suppress(KheplabError):
                grid = TableGrid(self.folder, self._state.targets)
        self.grid: Grid | None = grid or (
            TlearnGrid(self.folder, reading.material) if reading.material else None
        )
        self.reading = reading
        self.last_configuration = reading.configuration or self.last_configuration

    def _pattern_files(self) -> dict[str, bytes]:
        paths = (self.folder / name for name in self.names if name != CF)
        return {path.name: read_bytes(path) for path in paths if path.exists()}

    def _restore(self, files: dict[str, bytes]) -> None:
        for name in self._pattern_files().keys() - files.keys():
            (self.folder / name).unlink()
        for name, data in files.items():
            write_bytes(self.folder / name, data)
