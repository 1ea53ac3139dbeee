"""Tables of codes: tlearn's Translate files, and its output translations (`MAPPINGS:`)."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from kheplab.checks import finite_array, shown, suggestion
from kheplab.errors import InputError
from kheplab.formats.files import (
    DECIMAL,
    PathLike,
    blaming,
    decimal,
    file_error,
    read_text,
    write_text,
)
from kheplab.formats.limits import CODES
from kheplab.formats.tlearn.lists import read_numbers
from kheplab.formats.tlearn.pattern_files import written_rows
from kheplab.i18n import _
from kheplab.network.codes import Codes
from kheplab.network.model import Field
from kheplab.network.report import output_fields

type Line = tuple[int, str]
MAPPINGS = re.compile(r"mappings\s*:?", re.IGNORECASE)
BITS = re.compile(r"[01]+")
BITS_OR_DECIMAL = re.compile(r"[01],[01]")


class _Row(NamedTuple):
    line: int
    label: str
    values: list[str]

    @property
    def numbers(self) -> int:
        return sum(bool(DECIMAL.fullmatch(value)) for value in self.values)

    @property
    def is_code(self) -> bool:
        return 0 < self.numbers == len(self.values)


def load_codes(path: PathLike) -> Codes:
    """Read a table with a label and then its values on each line: `a 1 0 0 1`."""
    return _codes(_lines(path), path)


def load_translation(path: PathLike, outputs: int) -> tuple[Field, ...]:
    """Labels for a network's outputs: one table for them all, or a `MAPPINGS:` file."""
    lines = _lines(path)
    # A title may stand above the heading.
    if not (mapped := [*dropwhile(lambda line: not MAPPINGS.fullmatch(line[1]), lines)]):
        codes = _codes(lines, path)
        if codes.width != outputs:
            message = _("the codes have {a} values, for {b} outputs.", a=codes.width, b=outputs)
            raise file_error(path, message)
        return output_fields(codes)

    mappings: list[Line] = []
    tables: dict[str, list[Line]] = {}
    block = mappings
    for line, text in mapped[1:]:
        if re.fullmatch(r"\S+\s?:", text):
            block = tables.setdefault(text[:-1].strip().lower(), [])
        elif block is not mappings or not text.startswith("#"):
            block.append((line, text))
    fields: list[Field] = []
    for line, text in mappings or mapped[:1]:
        with blaming(path, line):
            if not (mapping := re.fullmatch(r"(.*\S)\sfrom\s(\S+)", text, re.IGNORECASE)):
                raise InputError(_("a mapping is written like 1-4 from LETTERS."))
            if not tables.get(name := mapping[2].lower()):
                message = _("there is no table under {name}:.", name=mapping[2])
                raise InputError(f"{message} {suggestion(name, tables, list_all=False)}".strip())
            places = tuple(
                output - 1 for output in read_numbers(mapping[1], 1, outputs, _("output"))
            )
            repeated = any(field.name == mapping[2] for field in fields)
            title = f"{mapping[2]} {mapping[1]}" if repeated else mapping[2]
            fields.append(Field(title, places, _codes(tables[name], path)))
    return tuple(fields)


def write_codes(codes: Codes, path: PathLike) -> None:
    if unfit := [label for label in codes.labels if len(label.split()) != 1]:
        raise file_error(path, _("the label {label} must be a single word.", label=shown(unfit[0])))
    rows = zip(codes.labels, written_rows(codes.vectors), strict=True)
    write_text(path, "".join(f"{label} {vector}\n" for label, vector in rows), limit=CODES)


def _lines(path: PathLike) -> list[Line]:
    lines = enumerate(read_text(path, CODES).split("\n"), 1)
    tidy = ((line, " ".join(text.split())) for line, text in lines if text.strip(" \t,;"))
    kept = [(line, text.partition(" #")[0]) for line, text in tidy if text]
    return kept or [(1, "")]


def _codes(lines: Sequence[Line], path: PathLike) -> Codes:
    rows, table = _rows(lines, path), {}
    width = len(next(row for row in rows if row.is_code).values)
    for line, label, values in rows:
        with blaming(path, line):
            if label in table:
                raise InputError(_("{label} has a code already.", label=shown(label)))
            if len(values) != width:
                message = _(
                    "{label} has {found} values, and the first code has {wanted}.",
                    label=shown(label),
                    found=len(values),
                    wanted=width,
                )
                raise InputError(message)
            numbers = [decimal(_("each value"), value) for value in values]
            table[label] = finite_array(label, numbers, (width,), np.float32)
    return Codes(table)


def _rows(lines: Sequence[Line], path: PathLike) -> list[_Row]:
    """Cut by the separator that makes codes of the most lines, without the title and comments."""
    layouts = ([_cut(line, mark) for line in lines] for mark in ";, ")
    rows = max(layouts, key=lambda rows: sum(row.is_code for row in rows))
    if not (codes := [row for row in rows if row.is_code]):
        raise file_error(path, _("there is no line with a label and its values, like a 1 0 0 1."))

    def is_remark(row: _Row) -> bool:
        mistyped_code = row.numbers and len(row.values) == len(codes[0].values)
        title = row.line < codes[0].line and not mistyped_code
        return not row.is_code and (title or row.label.startswith("#"))

    for row, (line, text) in zip(rows, lines, strict=True):
        if row.line < codes[0].line and _ends_in_code(text, len(codes[0].values)):
            message = _(
                "this could be a title, or a code with a label of several words. Put # before a "
                "title, and join the words of a label, as in turn_left."
            )
            raise file_error(path, message, line)
    rows = [row for row in rows if not is_remark(row)]
    if any(len(row.values) != 1 for row in rows):
        return rows
    words = [row.values[0] for row in rows]
    if all(map(BITS_OR_DECIMAL.fullmatch, words)):
        message = _("{value} could be one value or two; put spaces between values.", value=words[0])
        raise file_error(path, message, rows[0].line)
    run_together = all(map(BITS.fullmatch, words)) and len({*map(len, words)}) == 1
    return [row._replace(values=[*row.values[0]]) for row in rows] if run_together else rows


def _ends_in_code(text: str, width: int) -> bool:
    words = re.split(r"[ ;]+|,(?!\d)" if re.search(r"[ ;][-+.]?\d", text) else "[ ,]+", text)
    words = [*filter(None, words)]
    numbers = len(words) > width + 1 and all(map(DECIMAL.fullmatch, words[-width:]))
    return numbers and not text.startswith("#")


def _cut(line: Line, mark: str) -> _Row:
    """The label's first character is never the separator, as it may be a comma itself."""
    number, text = line
    rest_of_label, *values = text[1:].rstrip(mark).split(mark)
    label = (text[:1] + rest_of_label).strip()
    if mark != " ":  # as a spreadsheet or R writes it
        label = re.sub(r'^"(.+)"$', r"\1", label)
    return _Row(number, label, [] if " " in label else [value.strip() for value in values])
