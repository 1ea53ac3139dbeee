"""Tables of codes: tlearn's Translate files, and its output translations (`MAPPINGS:`)."""

import re
from collections.abc import Iterable

import numpy as np

from kheplab.checks import finite_array, shown, suggestion
from kheplab.errors import InputError
from kheplab.formats.files import PathLike, blaming, decimal, file_error, read_text, write_text
from kheplab.formats.tlearn.lists import read_numbers
from kheplab.formats.tlearn.pattern_files import write_values
from kheplab.i18n import _
from kheplab.network.codes import Codes
from kheplab.network.model import Field
from kheplab.network.report import output_fields

Line = tuple[int, str]


def load_codes(path: PathLike) -> Codes:
    """Read a table with a label and then its values on each line: `a 1 0 0 1`."""
    return _codes(_lines(path), path)


def load_translation(path: PathLike, outputs: int) -> tuple[Field, ...]:
    """Labels for a network's outputs: one table for them all, or a `MAPPINGS:` file."""
    lines = _lines(path)
    if not re.fullmatch(r"mappings\s*:?", lines[0][1], re.IGNORECASE):
        codes = _codes(lines, path)
        if codes.width != outputs:
            message = _("the codes have {a} values, for {b} outputs.", a=codes.width, b=outputs)
            raise file_error(path, message)
        return output_fields(codes)

    mappings: list[Line] = []
    tables: dict[str, list[Line]] = {}
    block = mappings
    for line, text in lines[1:]:
        if re.fullmatch(r"\S+\s?:", text):
            block = tables.setdefault(text[:-1].strip().lower(), [])
        else:
            block.append((line, text))
    fields: list[Field] = []
    for line, text in mappings or [lines[0]]:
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
    for label in (label for label in codes.labels if len(label.split()) != 1):
        raise file_error(path, _("the label {label} must be a single word.", label=shown(label)))
    rows = zip(codes.labels, codes.vectors, strict=True)
    write_text(path, "".join(f"{label} {write_values(vector)}\n" for label, vector in rows))


def _lines(path: PathLike) -> list[Line]:
    lines = enumerate(read_text(path).split("\n"), 1)
    kept = [(line, " ".join(text.split())) for line, text in lines if text.strip(" \t,;")]
    return kept or [(1, "")]


def _codes(lines: Iterable[Line], path: PathLike) -> Codes:
    rows = [(line, *_row(text)) for line, text in lines]
    is_code = [bool(values) and bool(re.match(r"[-+.,]*\d", values[0])) for *_start, values in rows]
    if not any(is_code):
        raise file_error(path, _("there is no line with a label and its values, like a 1 0 0 1."))
    start = is_code.index(True)  # a title, or a count, may stand above
    rows = [
        row
        for row, code in zip(rows[start:], is_code[start:], strict=True)
        if code or row[1][:1] != "#"
    ]
    if (
        all(len(values) == 1 and re.fullmatch("[01]+", values[0]) for *_start, values in rows)
        and len({len(values[0]) for *_start, values in rows}) == 1
    ):
        rows = [(line, label, [*values[0]]) for line, label, values in rows]

    table = {}
    for line, label, values in rows:
        with blaming(path, line):
            if label in table:
                raise InputError(_("{label} has a code already.", label=shown(label)))
            if len(values) != len(rows[0][2]):
                message = _(
                    "{label} has {found} values, and the first code has {wanted}.",
                    label=shown(label),
                    found=len(values),
                    wanted=len(rows[0][2]),
                )
                raise InputError(message)
            numbers = [decimal(_("each value"), value) for value in values]
            table[label] = finite_array(label, numbers, (len(numbers),), np.float32)
    return Codes(table)


def _row(text: str) -> tuple[str, list[str]]:
    """The label may itself be a comma or a semicolon. Commas between spaces are decimal."""
    mark = ";" if ";" in text[1:] else "," if re.match(r".[^ ,]*,(?! \S+ )", text) else " "
    label, _mark, rest = text[1:].partition(mark)
    values = (value.strip() for value in rest.rstrip(mark).split(mark))
    return (text[:1] + label).strip(), [*values] if rest else []
