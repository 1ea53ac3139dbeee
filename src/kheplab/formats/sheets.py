"""CSV as spreadsheets and people write it: any separator, a title, comments and blank rows."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from kheplab.errors import Notice
from kheplab.formats.files import DECIMAL, PathLike, file_error, read_text, write_text
from kheplab.i18n import _

SEPARATORS = ",;\t| "
HEADER_WITHIN = 100  # lines
LONGEST_HEADER = 2_000_000  # characters
# Text that a spreadsheet would run, or that would read as a comment, is written after a '.
NEEDS_QUOTE = re.compile(r"'*[=+\-@\t\r#]")


class Sheet:
    """`is_header` is shown the lower-case cells of a line, and says if they are the header."""

    def __init__(self, path: PathLike, is_header: Callable[[list[str]], bool], lack: str) -> None:
        self.path, self._lines = path, read_text(path).split("\n")
        for separator in self._separators():
            found = [
                (_is_comment(line), -sum(map(bool, cells)), number, cells)
                for number, line in enumerate(self._lines[:HEADER_WITHIN], 1)
                if sum(map(bool, cells := self._cells(line, separator))) > 1
                and is_header([cell.lower() for cell in cells])
            ]
            if found:  # a comment only if there is no other, as in what numpy.savetxt writes
                *_rank, self.header_line, cells = min(found)
                self.separator = separator
                self.names = cells[: max(n for n, name in enumerate(cells) if name) + 1]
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
            if len(cells) < needed or any(cells[width:]):
                message = _(
                    "this row has {found} values and the header has {wanted}. With decimal "
                    "commas, separate the columns with semicolons.",
                    found=len(cells),
                    wanted=width,
                )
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
            [cell if DECIMAL.fullmatch(cell) else _guarded(unguarded(cell)) for cell in row]
            for row in rows
        )
        write_text(self.path, text.getvalue())

    def _separators(self) -> list[str]:
        """The likeliest first: the one that cuts most lines into the same number of cells."""

        def agreeing_lines(separator: str) -> int:
            widths = (len(self._cells(line, separator)) for line in self._lines[:HEADER_WITHIN])
            return max(Counter(width for width in widths if width > 1).values(), default=0)

        return [*sorted(SEPARATORS.strip(" "), key=agreeing_lines, reverse=True), " "]

    @staticmethod
    def _cells(line: str, separator: str) -> list[str]:
        text = line[:LONGEST_HEADER].removeprefix("#")
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # a cell too long to be a name
            return []
        return [cell.strip() for cell in cells]

    def _raw_rows(self, needed: int) -> Iterator[tuple[int, list[str]]]:
        body = self._lines[self.header_line :]
        for line, text in enumerate(body, self.header_line + 1):
            if _is_comment(text) and self._holds_a_pattern(text, needed):
                message = _(
                    "{path}, line {line}: this pattern is left out, as # starts a comment. If the "
                    "# belongs to its label, write '# instead.",
                    path=self.path,
                    line=line,
                )
                warnings.warn(message, Notice, stacklevel=4)
        texts = ("\n" if _is_comment(text) else text + "\n" for text in body)
        reader = csv.reader(texts, delimiter=self.separator, skipinitialspace=True)
        line = self.header_line + 1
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
                    yield line, cells
                line = self.header_line + reader.line_num + 1
        except csv.Error as problem:
            raise file_error(self.path, str(problem), line) from None

    def _holds_a_pattern(self, text: str, cells: int) -> bool:
        cut = text.count(self.separator) >= cells - 1
        return cut and (self.separator != " " or bool(re.search(r"\d +\d", text)))


def write_sheet(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    # Excel needs the byte order mark to show accents.
    write_text(path, text.getvalue(), "utf-8" if text.getvalue().isascii() else "utf-8-sig")


def unguarded(text: str) -> str:
    """A label as it was before `write_sheet` made it safe."""
    return text.removeprefix("'") if NEEDS_QUOTE.match(text) else text


def _guarded(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and NEEDS_QUOTE.match(cell) else cell


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")
