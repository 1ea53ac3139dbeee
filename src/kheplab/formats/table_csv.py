"""Any table as patterns: some columns are targets, one may hold labels, and the rest are inputs."""

import re
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import instance, shown, suggestion
from kheplab.errors import FileError, InputError, Notice
from kheplab.formats.files import DECIMAL, PathLike, blaming, file_error
from kheplab.formats.sheets import Sheet, unguarded
from kheplab.i18n import _
from kheplab.network.codes import Codes, folded
from kheplab.network.model import Field, Fields, Model, Table, encode
from kheplab.network.patterns import Patterns

LABEL_NAMES = ("label", "name", "id", "etiqueta", "nombre")
NO_VALUE = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
DONT_CARE = "*"
AMOUNT = re.compile(r"[-+−$€£\s]*\d[\d.,\s]*[%$€£]?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
SURELY_DECIMAL = {  # a whole cell whose mark cannot be for thousands
    mark: re.compile(rf"(?<![^\0])(?!{THOUSANDS.pattern}(?![^\0]))[-+]?\d*+[{mark}]\d++(?![^\0])")
    for mark in ",."
}
FEW_CLASSES = 20
LARGEST = 1e30
ROWS_AT_ONCE = 500


def load_table(
    path: PathLike,
    targets: str | Iterable[str] = (),
    *,
    classes: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    like: Model | Table | Fields | None = None,
    scale: bool = True,
) -> Table:
    """Read a CSV file. A column of text, or one named in `classes`, gets a unit for each value.

    Numbers too large for a network are scaled. New data for a trained network must be read `like`
    its model or its first table, and may then lack the targets.
    """
    if like is not None:
        fields = like.fields if isinstance(like, Model | Table) else like
        instance("like", fields, Fields)
        return _Columns(path, [field.name for field in fields.inputs], set()).table(fields)
    targets, classes, ignore = _listed(targets), _listed(classes), _listed(ignore)
    columns = _Columns(path, targets, {*map(str.lower, classes)})
    sheet = columns.sheet
    if unknown := [name for name in targets + classes + ignore if name.lower() not in sheet.header]:
        message = _("there is no column {name}.", name=shown(unknown[0]))
        cure = suggestion(unknown[0], sheet.names)
        raise file_error(path, f"{message} {cure}", sheet.header_line)
    if not targets:
        choices = suggestion("", sheet.names)
        message = _("name the target columns (--target). {choices}", choices=choices)
        raise file_error(path, message, sheet.header_line)

    columns.note_second_header(targets)
    targets = [sheet.names[place] for place in dict.fromkeys(sheet.places(targets))]
    left_out = {"", *map(str.lower, targets + ignore)} | ({*LABEL_NAMES} - columns.classes)
    if not (inputs := [name for name in sheet.names if name.lower() not in left_out]):
        raise file_error(path, _("no column is left for the inputs."), sheet.header_line)
    fields = Fields(columns.fields(inputs, False, scale), columns.fields(targets, True, scale))
    return columns.table(fields)


def table_sheet(path: PathLike, needed: Sequence[str] = ()) -> Sheet:
    """Its header is a row with one of the `needed` columns."""
    wanted = {name.lower() for name in needed}
    lack = _("there is no header row that names the columns.")
    try:
        return Sheet(path, lambda cells: bool(wanted.intersection(cells)), lack)
    except FileError:  # then any row of names will do, to say what the columns are
        return Sheet(path, lambda cells: not any(map(_is_numeric, cells)), lack)


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [*names]


class _Columns:
    def __init__(self, path: PathLike, needed: Sequence[str], classes: set[str]) -> None:
        self.classes = classes  # the columns that the user says are so, in lower case
        self.sheet, self._path = table_sheet(path, needed), path
        self._lines: list[int] = []
        self._numbers: dict[str, NDArray[np.float64]] = {}
        # Each column as a few long texts: an object for every cell would take ten times the room.
        self._columns: list[list[str]] = [[] for _name in self.sheet.header]
        rows = self.sheet.rows(len(self.sheet.header))
        while some := [*islice(rows, ROWS_AT_ONCE)]:
            self._lines += (line for line, _cells in some)
            cells = zip(*(cells for _line, cells in some), strict=False)
            for column, more in zip(self._columns, cells, strict=False):
                column.append("\0".join(more))

    def _cells(self, place: int) -> list[str]:
        return "\0".join(self._columns[place]).split("\0")

    def note_second_header(self, targets: Sequence[str]) -> None:
        """A title may have commas and a target's name, and so pass for the header."""
        first = {column[0].partition("\0")[0].lower() for column in self._columns}
        if first.issuperset(map(str.lower, targets)) and not any(map(_is_numeric, first)):
            message = _(
                "{path}, line {line}: this is read as a pattern. If it is the header, put # before "
                "the title above it.",
                path=self._path,
                line=self._lines[0],
            )
            warnings.warn(message, Notice, stacklevel=3)

    def fields(self, names: Sequence[str], targets: bool, scale: bool) -> tuple[Field, ...]:
        fields, first = [], 0
        for name, place in zip(names, self.sheet.places(names), strict=True):
            cells = self._cells(place)
            if name.lower() in self.classes or _is_text(cells):
                codes = self._classes(name, cells, targets)
                fields.append(Field(name, tuple(range(first, first + codes.width)), codes))
            elif scale:
                values = self._values(name, cells, targets)
                fields.append(Field.for_numbers(name, first, values, targets))
            else:
                fields.append(Field(name, (first,)))
            first += len(fields[-1].places)
        return tuple(fields)

    def table(self, fields: Fields) -> Table:
        header, columns = self.sheet.header, dict[str, Any]()
        given = [field for field in fields.outputs if field.name.lower() in header]
        for field in fields.outputs:
            columns[field.name] = [None] * len(self._lines)
        read = [*fields.inputs, *given]
        for field, place in zip(read, self.sheet.places([one.name for one in read]), strict=True):
            name, target = field.name, field in given
            if field.codes:
                columns[name] = self._known_labels(name, self._cells(place), target, field.codes)
            elif name in self._numbers:
                columns[name] = self._numbers[name]
            else:
                columns[name] = self._values(name, self._cells(place), target)
        used = {field.name.lower() for field in read}
        naming = [header.index(name) for name in LABEL_NAMES if name in header and name not in used]
        labels = map(unguarded, self._cells(naming[0])) if naming else None
        with blaming(self._path):
            inputs, targets = (encode(side, columns) for side in fields)
            return Table(Patterns(inputs, targets, ignore=np.isnan(targets), labels=labels), fields)

    def _values(self, name: str, cells: Sequence[str], target: bool) -> NDArray[np.float64]:
        text = "\n".join(cells)
        self._check_marks(name, cells, text)
        try:
            if re.search(r"[^-+.,\deE\n*]", text, re.ASCII) or (DONT_CARE in text and not target):
                raise ValueError
            values = np.fromiter(
                map(float, text.replace(",", ".").replace(DONT_CARE, "nan").split("\n")), float
            )
            if len(values) != len(cells) or (np.abs(values) > LARGEST).any():
                raise ValueError
        except ValueError:
            row = next(row for row, cell in enumerate(cells) if not _is_value(cell, target))
            self._check_present(name, cells, row)
            message = _("{name} must be a number, not {value}.", name=name, value=shown(cells[row]))
            cure = _("If the column holds classes, say so (--classes).")
            raise file_error(self._path, f"{message} {cure}", self._lines[row]) from None
        return self._numbers.setdefault(name, values)

    def _check_marks(self, name: str, cells: Sequence[str], text: str) -> None:
        """Refuse 1,250 or 1.250 unless the column, or else the file, shows its mark is decimal."""
        marks = [mark for mark in ",." if mark in text]
        for mark in marks:
            if len(marks) == 1 and (self._shows(mark, ["\0".join(cells)]) or mark == self._mark):
                continue
            for line, cell in zip(self._lines, cells, strict=True):
                if mark in cell and THOUSANDS.fullmatch(cell):
                    message = _(
                        "{name} is {value}, where the mark could be for thousands or for decimals. "
                        "Write numbers with no mark for thousands, and with one kind for decimals.",
                        name=name,
                        value=cell,
                    )
                    cure = _("If it is decimal, add a 0 at its end.")
                    raise file_error(self._path, f"{message} {cure}", line)

    @cached_property
    def _mark(self) -> str:
        """The decimal mark that the file shows, or else the one that goes with its separator."""
        marks = [mark for mark in ",." if self._shows(mark, chain(*self._columns))]
        return marks[0] if len(marks) == 1 else "," if self.sheet.separator == ";" else "."

    @staticmethod
    def _shows(mark: str, texts: Iterable[str]) -> bool:
        return any(mark in text and SURELY_DECIMAL[mark].search(text) for text in texts)

    def _check_present(self, name: str, cells: Sequence[str], row: int) -> None:
        if cells[row].lower() in NO_VALUE:
            message = _(
                "{name} has no value here. Fill it in, or remove the row; a target that does not "
                "matter is written *.",
                name=name,
            )
            raise file_error(self._path, message, self._lines[row])

    def _labels(self, name: str, cells: Sequence[str], target: bool) -> list[str | None]:
        if "" in cells:
            self._check_present(name, cells, cells.index(""))
        return [None if target and cell == DONT_CARE else unguarded(cell) for cell in cells]

    def _known_labels(
        self, name: str, cells: Sequence[str], target: bool, codes: Codes
    ) -> list[str | None]:
        labels = self._labels(name, cells, target)
        for label in filter(None, dict.fromkeys(labels)):
            try:
                codes.positions([label])
            except InputError as problem:
                line = self._lines[labels.index(label)]
                raise file_error(self._path, f"{name}: {problem}", line) from None
        return labels

    def _classes(self, name: str, cells: Sequence[str], target: bool) -> Codes:
        """Words that differ only in letter case are one class; single letters are not."""
        spellings = [*filter(None, dict.fromkeys(self._labels(name, cells, target)))]
        declared = name.lower() in self.classes
        if not declared and (gaps := [label for label in spellings if label.lower() in NO_VALUE]):
            self._check_present(name, cells, cells.index(gaps[0]))
        merged = {folded(label): label for label in reversed(spellings)}
        if len(merged) < len(spellings) and max(map(len, spellings)) > 1:
            other = next(label for label in spellings if merged[folded(label)] != label)
            message = _(
                "{path}: in {name}, {value} is taken as {same}.",
                path=self._path,
                name=name,
                value=shown(other),
                same=shown(merged[folded(other)]),
            )
            warnings.warn(message, Notice, stacklevel=2)
            spellings = [*merged.values()]
        if not (declared or target) and len(spellings) > max(FEW_CLASSES, len(cells) / 2):
            message = _(
                "the column {name} has {count} different texts. Leave it out (--ignore), or say "
                "that they are classes (--classes).",
                name=name,
                count=len(spellings),
            )
            raise file_error(self._path, message)
        with blaming(self._path):
            return Codes.one_hot(
                sorted(
                    spellings, key=lambda label: (len(label) * label.isdigit(), label.casefold())
                )
            )


def _is_text(cells: Sequence[str]) -> bool:
    """Whether most cells are words. 5%, $5 and 1.250,5 are mistyped numbers."""
    sample = [cell for cell in cells[:200] if cell.lower() not in (*NO_VALUE, DONT_CARE)]
    numbers = sum(map(_is_numeric, sample))
    return 2 * numbers < len(sample)


def _is_numeric(cell: str) -> bool:
    return bool(DECIMAL.fullmatch(cell) or AMOUNT.fullmatch(cell))


def _is_value(cell: str, target: bool) -> bool:
    if DECIMAL.fullmatch(cell) and cell.isascii():
        return abs(float(cell.replace(",", "."))) <= LARGEST
    return target and cell == DONT_CARE
