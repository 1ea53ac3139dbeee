"""CSV as spreadsheets and people write it: any separator, a title, comments and blank rows."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

from kheplab.checks import whole_number
from kheplab.errors import Notice
from kheplab.formats.files import DECIMAL, PathLike, blaming, file_error, read_text, write_text
from kheplab.formats.limits import TABLE
from kheplab.i18n import _

SEPARATORS = ";,\t| "  # a semicolon wins a tie, as the commas beside it are decimal
FORMULA = {*"=+-@#"}  # or a comment
HEADER_WITHIN = 100  # lines
MOST_COLUMNS = 100_000
LONGEST_LINE = 2_000_000  # characters
# Text is written after a ' if a spreadsheet would run it or make a number or a date of it, or if it
# would read as a comment or lose a space. A small whole number looks the same either way.
NEEDS_QUOTE = re.compile(
    r"'*+([=+\-@#\s]|(?!(0|[1-9]\d{0,10})\Z)[.,$€]?\d[-+\d.,/:%e$€ ]*\Z|(true|false)\Z)",
    re.IGNORECASE,
)
NEEDS_LAST_QUOTE = re.compile(r"\s'*+\Z")


class Sheet:
    """`is_header` is shown the lower-case cells of a line, and says if they are the header."""

    def __init__(self, path: PathLike, is_header: Callable[[list[str]], bool], lack: str) -> None:
        self.path, self._lines = path, read_text(path, TABLE).split("\n")
        if len(longest := max(self._lines, key=len)) > LONGEST_LINE:
            message = _("this line is over the limit of {n:,} characters.", n=LONGEST_LINE)
            raise file_error(path, message, 1 + self._lines.index(longest))
        ends = accumulate(map(len, self._lines[:HEADER_WITHIN]))
        self._top = self._lines[: sum(end <= 2 * LONGEST_LINE for end in ends)]
        for separator in self._separators():
            found = [
                (_is_comment(line), -sum(map(bool, cells)), number, cells)
                for number, line in enumerate(self._top, 1)
                if sum(map(bool, cells := self._cells(line, separator))) > 1
                and is_header([cell.lower() for cell in cells])
            ]
            if found:  # a comment only if there is no other, as in what numpy.savetxt writes
                *_rank, self.header_line, cells = min(found)
                self.separator = separator
                with blaming(path, self.header_line):
                    whole_number(_("the number of columns"), len(cells), 2, MOST_COLUMNS)
                self.names = cells[: max(n for n, name in enumerate(cells) if name) + 1]
                self._is_aligned = separator == "\t" and self._has_extra_tabs()
                if self._is_aligned:
                    self.names = [*filter(None, self.names)]
                self.header = [name.lower() for name in self.names]
                return
        raise file_error(path, lack)

    def places(self, names: Sequence[str]) -> list[int]:
        """Where these columns are. Each must be there once."""
        counts, place = Counter(self.header), {name: n for n, name in enumerate(self.header)}
        if repeated := [name for name in names if counts[name.lower()] > 1]:
            message = _("the column {name} is there twice.", name=repeated[0])
            raise file_error(self.path, message, self.header_line)
        if missing := [name for name in names if name.lower() not in place]:
            message = _("these columns are missing: {names}.", names=", ".join(missing))
            raise file_error(self.path, message, self.header_line)
        return [place[name.lower()] for name in names]

    def rows(self, needed: int) -> Iterator[tuple[int, list[str]]]:
        """The line and cells of each row. It must have `needed` cells, and is padded after."""
        width, found = len(self.header), False
        for line, cells in self._raw_rows(needed):
            if cells[:width] == self.names:  # where two files were joined
                continue
            if len(cells) < needed or any(cells[width:]):
                message = _(
                    "this row has {found} values, and the header on line {line} has {wanted}.",
                    found=len(cells),
                    line=self.header_line,
                    wanted=width,
                )
                if self.separator == "," and len(cells) > width:
                    message += " " + _("With decimal commas, separate the columns with semicolons.")
                raise file_error(self.path, message, line)
            found = True
            yield line, cells + [""] * (width - len(cells))
        if not found:
            raise file_error(self.path, _("there are no patterns below the header."))

    def rewrite(self, rows: Iterable[Sequence[str]]) -> None:
        """Replace the rows in the file. Its title, header, comments and separator stay."""
        above, body = self._lines[: self.header_line], self._lines[self.header_line :]
        text = io.StringIO()
        text.writelines(line + "\n" for line in (*above, *filter(_is_comment, body)))
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerows(
            [
                cell if cell[:1] not in FORMULA or DECIMAL.fullmatch(cell) else "'" + cell
                for cell in row
            ]
            for row in rows
        )
        write_text(self.path, text.getvalue())

    def _separators(self) -> list[str]:
        """The likeliest first: the one that cuts most lines into the same number of cells."""

        def agreeing_lines(separator: str) -> int:
            widths = (len(self._cells(line, separator)) for line in self._top)
            return max(Counter(width for width in widths if width > 1).values(), default=0)

        return [*sorted(SEPARATORS.strip(" "), key=agreeing_lines, reverse=True), " "]

    def _has_extra_tabs(self) -> bool:
        """Whether the rows line up with the header only once their empty cells are dropped."""
        below = self._lines[self.header_line : self.header_line + HEADER_WITHIN]
        rows = [self._cells(line, "\t") for line in below if not _is_comment(line)]
        filled = {
            tuple(place for place, cell in enumerate(row) if cell)
            for row in (self.names, *rows)
            if any(row)
        }
        return len(filled) > 1 and len({*map(len, filled)}) == 1 and bool(self.names[0])

    @staticmethod
    def _cells(line: str, separator: str) -> list[str]:
        text = line.removeprefix("#")
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # a cell too long to be a name
            return []
        return [cell.strip() for cell in cells]

    def _raw_rows(self, needed: int) -> Iterator[tuple[int, list[str]]]:
        line = self.header_line + 1  # where the next row starts

        def texts() -> Iterator[str]:
            for number, text in enumerate(self._lines[self.header_line :], self.header_line + 1):
                if number == line and _is_comment(text):  # and not within a quoted cell
                    self._note_if_pattern(text, number, needed)
                    yield "\n"
                else:
                    yield text + "\n"

        reader = csv.reader(texts(), delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                spans_lines = self.header_line + reader.line_num > line or (row and "\n" in row[-1])
                if spans_lines and any(
                    "\n" in cell and self._holds_a_pattern(cell, needed) for cell in row
                ):
                    raise csv.Error(
                        _("a quotation mark here is not closed, and hides the rows below.")
                    )
                if any(cells := [*map(str.strip, row)]):
                    yield line, [*filter(None, cells)] if self._is_aligned else cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as problem:
            raise file_error(self.path, str(problem), line) from None

    def _note_if_pattern(self, comment: str, line: int, cells: int) -> None:
        if self._holds_a_pattern(comment, cells):
            message = _(
                "{path}, line {line}: this pattern is left out, as # starts a comment. If the "
                "# belongs to its label, write '# instead.",
                path=self.path,
                line=line,
            )
            warnings.warn(message, Notice, stacklevel=6)

    def _holds_a_pattern(self, text: str, cells: int) -> bool:
        cut = text.count(self.separator) >= cells - 1
        return cut and (self.separator != " " or bool(re.search(r"\d +\d", text)))


def write_sheet(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    text.writelines(",".join(map(_written, row)) + "\n" for row in chain([header], rows))
    # Excel needs the byte order mark to show accents.
    write_text(path, text.getvalue(), "utf-8" if text.getvalue().isascii() else "utf-8-sig")


def unguarded(text: str) -> str:
    """A label as it was before `write_sheet` made it safe."""
    if "'" not in text:
        return text
    text = text.removeprefix("'") if NEEDS_QUOTE.match(text) else text
    return text.removesuffix("'") if NEEDS_LAST_QUOTE.search(text) else text


def _written(cell: Any) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else _quoted(str(cell))
    cell += "'" * bool(NEEDS_LAST_QUOTE.search(cell))
    return _quoted("'" * bool(NEEDS_QUOTE.match(cell)) + cell)


def _quoted(text: str) -> str:
    """The csv module leaves `a;=1` bare, which a Spanish spreadsheet cuts in two and runs."""
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
