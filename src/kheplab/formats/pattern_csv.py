"""Tables of situations: `label` (optional), `s0`..`s7`, `l0`..`l7` (optional), `left`, `right`."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np

from kheplab.control.situations import Situations
from kheplab.errors import InputError, Notice
from kheplab.formats.files import PathLike, blaming, decimal, file_error, read_text, write_text
from kheplab.i18n import _
from kheplab.robot.body import SENSOR_NAMES, SENSORS, TOUCHING

PROXIMITY, LIGHT = SENSOR_NAMES[:SENSORS], SENSOR_NAMES[SENSORS:]
TARGETS = ["left", "right"]
SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
# A label that a spreadsheet would run, or that would read as a comment, is written after a '.
NEEDS_QUOTE = re.compile(r"'*[=+\-@\t\r#]")
THOUSAND_OR_ONE = re.compile(r"[1-9][.,]\d{3}")


def load_situations(path: PathLike) -> Situations:
    """Read a table. Its columns may come in any order, and unknown ones are ignored."""
    lines = read_text(path).split("\n")
    header_line, separator, header = _header(path, lines)
    has_light = any(name in header for name in LIGHT)
    names = PROXIMITY + (LIGHT if has_light else []) + TARGETS
    for name in [*names, "label"]:
        if header.count(name) > 1:
            raise file_error(path, _("the column {name} is there twice.", name=name), header_line)
    if missing := [name for name in names if name not in header]:
        message = _("these columns are missing: {names}.", names=", ".join(missing))
        raise file_error(path, message, header_line)

    rows, labels, last_needed = [], [], max(map(header.index, names))
    for line, cells in _rows(path, lines, header_line, separator):
        with blaming(path, line):
            if any(cells[len(header) :]) or len(cells) <= last_needed:
                raise InputError(
                    _(
                        "this row has {found} values and the header has {wanted}. With decimal "
                        "commas, separate the columns with semicolons.",
                        found=len(cells),
                        wanted=len(header),
                    )
                )
            row = dict(zip(header, cells, strict=False))
            rows.append([_value(name, row[name]) for name in names])
        label = row.get("label", "")
        labels.append(label.removeprefix("'") if NEEDS_QUOTE.match(label) else label)
    if not rows:
        raise file_error(path, _("there are no patterns below the header."))
    table = np.array(rows)
    light = table[:, SENSORS:-2] if has_light else None
    return Situations(table[:, :SENSORS], table[:, -2:], light=light, labels=labels)


def write_situations(situations: Situations, path: PathLike) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["label", *situations.sensor_names, *TARGETS])
    for label, readings, targets in zip(
        situations.labels, situations.readings.astype(int), situations.targets, strict=True
    ):
        writer.writerow(["'" + label if NEEDS_QUOTE.match(label) else label, *readings, *targets])
    # Excel needs the byte order mark to show accents.
    write_text(path, text.getvalue(), "utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _header(path: PathLike, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the separator, and the names. A title may stand above it."""
    known = {*PROXIMITY, *TARGETS}
    # A comment is the header only if there is no other, as in what numpy.savetxt writes.
    numbered = sorted(enumerate(lines[:HEADER_WITHIN], 1), key=lambda pair: _is_comment(pair[1]))
    for (number, line), separator in product(numbered, SEPARATORS):
        text = line[:10_000].removeprefix("#")
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        names = [cell.strip().lower() for cell in cells]
        if len(known.intersection(names)) > len(known) / 2:
            return number, separator, names[: max(n for n, name in enumerate(names) if name) + 1]
    raise file_error(path, _("there is no header row with the columns s0 to s7, left and right."))


def _rows(
    path: PathLike, lines: list[str], header_line: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is neither blank nor a comment."""
    body = lines[header_line:]
    for line, text in enumerate(body, header_line + 1):
        if _is_comment(text) and _holds_a_pattern(text):
            message = _(
                "{path}, line {line}: this pattern is left out, as # starts a comment. If the # "
                "belongs to its label, write '# instead.",
                path=path,
                line=line,
            )
            warnings.warn(message, Notice, stacklevel=3)
    texts = ("\n" if _is_comment(text) else text + "\n" for text in body)
    reader, line = csv.reader(texts, delimiter=separator, skipinitialspace=True), header_line + 1
    try:
        for row in reader:
            if any("\n" in cell and _holds_a_pattern(cell) for cell in row):
                raise csv.Error(_("a quotation mark here is not closed, and hides the rows below."))
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as problem:
        raise file_error(path, str(problem), line) from None


def _holds_a_pattern(text: str) -> bool:
    return len(re.findall(r"\b\d+", text)) > SENSORS


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _value(name: str, text: str) -> float:
    value = decimal(name, text)
    if name in TARGETS:
        if 0 <= value <= 1:
            return value
        message = _(
            "{name} must be a target from 0 to 1, not {value}. A wheel speed becomes "
            "0.5 + speed / 25.",
            name=name,
            value=text,
        )
    elif THOUSAND_OR_ONE.fullmatch(text):
        message = _(
            "{name} is {value}, where the mark could be for thousands or for decimals. Write "
            "readings as plain whole numbers.",
            name=name,
            value=text,
        )
    elif 0 <= value <= TOUCHING and value.is_integer():
        return value
    else:
        message = _(
            "{name} must be a raw reading, a whole number from 0 to 1023, not {value}.",
            name=name,
            value=text,
        )
    raise InputError(message)
