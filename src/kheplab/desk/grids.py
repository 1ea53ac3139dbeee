"""A desk's patterns as rows of cells to edit and sort, whichever files hold them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from kheplab.desk.project import DATA, RESET, TABLE, TEACH, Material
from kheplab.desk.typed import typed_number
from kheplab.errors import InputError
from kheplab.formats.files import DECIMAL, decimal
from kheplab.formats.table_csv import table_sheet
from kheplab.formats.tlearn.pattern_files import write_data, write_reset, write_teach, written_rows
from kheplab.formats.tlearn.words import DONT_CARE, LARGEST
from kheplab.i18n import _
from kheplab.network.patterns import Coded, Patterns


class Grid(Protocol):
    """A change goes to the files; a new grid is then read from them."""

    headings: list[str]
    targets: Sequence[int]  # among the columns

    def __len__(self) -> int: ...
    def cells(self, row: int, columns: range) -> list[str]: ...
    def keys(self, column: int) -> list[Any]: ...
    def set_cell(self, row: int, column: int, text: str) -> None: ...
    def arrange(self, rows: Sequence[int]) -> None: ...


class TlearnGrid:
    """The inputs, the targets, and for a recurrent network whether it is reset first."""

    def __init__(self, folder: Path, material: Material) -> None:
        self._folder, self._patterns, self._stamped = folder, material.filed, material.stamped
        topology = material.configuration.topology
        units = [*range(1, topology.first_node), *topology.outputs.tolist()]
        self.headings = [*map(topology.name, units)] + ["reset"] * topology.recurrent
        self.targets: Sequence[int] = range(topology.inputs, len(units))

    def __len__(self) -> int:
        return len(self._patterns)

    def cells(self, row: int, columns: range) -> list[str]:
        inputs, targets = self._patterns.coded_inputs, self._patterns.coded_targets
        values = np.r_[inputs.take([row])[0], targets.take([row])[0], row in self._patterns.resets]
        return next(written_rows(values[np.newaxis, columns].astype(np.float32))).split()

    def keys(self, column: int) -> list[Any]:
        if column > self.targets[-1]:
            return list(np.isin(range(len(self)), self._patterns.resets))
        (codes, rows), place = self._side(column)
        return list(np.nan_to_num(codes[rows, place], nan=np.inf))

    def set_cell(self, row: int, column: int, text: str) -> None:
        name, patterns = self.headings[column], self._patterns
        sides, resets = [patterns.coded_inputs, patterns.coded_targets], {*patterns.resets.tolist()}
        if column > self.targets[-1]:
            resets = resets | {row} if typed_number(name, text, 0, 1, True) else resets - {row}
        else:
            (codes, rows), place = self._side(column)
            is_free = text.strip() == DONT_CARE and column in self.targets
            codes, rows = np.vstack([codes, codes[rows[row]]]), rows.copy()  # others may share it
            codes[-1, place] = np.nan if is_free else typed_number(name, text, -LARGEST, LARGEST)
            rows[row] = len(codes) - 1
            sides[column in self.targets] = Coded(codes, rows)
        self._write(Patterns(*sides, resets=sorted(resets)))

    def arrange(self, rows: Sequence[int]) -> None:
        self._write(self._patterns[list(rows)])

    def _side(self, column: int) -> tuple[Coded, int]:
        if column in self.targets:
            return self._patterns.coded_targets, column - self.targets[0]
        return self._patterns.coded_inputs, column

    def _write(self, patterns: Patterns) -> None:
        write_data(patterns, self._folder / DATA)
        if patterns.has_targets or self._stamped is not None:
            write_teach(patterns, self._folder / TEACH, bool(self._stamped))
        if len(patterns.resets) or (self._folder / RESET).exists():
            write_reset(patterns, self._folder / RESET)


class TableGrid:
    def __init__(self, folder: Path, targets: Sequence[str]) -> None:
        self._sheet = table_sheet(folder / TABLE, targets)
        self.headings = self._sheet.names
        self._rows = [cells for _line, cells in self._sheet.rows(1)]
        self.targets: Sequence[int] = [n for n, name in enumerate(self.headings) if name in targets]

    def __len__(self) -> int:
        return len(self._rows)

    def cells(self, row: int, columns: range) -> list[str]:
        return self._rows[row][columns.start : columns.stop]

    def keys(self, column: int) -> list[Any]:
        """Numbers come before words."""
        return [
            (0, decimal("", cell)) if DECIMAL.fullmatch(cell) else (1, cell.casefold())
            for cell in (cells[column] for cells in self._rows)
        ]

    def set_cell(self, row: int, column: int, text: str) -> None:
        rows = [*self._rows]
        rows[row] = [*rows[row][:column], text.strip(), *rows[row][column + 1 :]]
        self._sheet.rewrite(rows)

    def arrange(self, rows: Sequence[int]) -> None:
        self._sheet.rewrite(self._rows[row] for row in rows)


def sort(grid: Grid, column: int, descending: bool) -> None:
    """Rows that tie keep their order, so sorting twice sorts by two columns."""
    grid.arrange(sorted(range(len(grid)), key=grid.keys(column).__getitem__, reverse=descending))


def remove(grid: Grid, row: int) -> None:
    if len(grid) == 1:
        raise InputError(_("There are no patterns; at least one is needed."))
    grid.arrange([other for other in range(len(grid)) if other != row])


def repeat(grid: Grid, row: int) -> None:
    grid.arrange([*range(row + 1), *range(row, len(grid))])
