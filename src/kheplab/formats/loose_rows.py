"""Rows of values as people paste them, which may lack a header."""

import re

from kheplab.formats.files import DECIMAL

BITS = re.compile(r"[01]+")


def split_rows(text: str) -> tuple[list[list[str]], str]:
    """The cells of each line that is not blank, and the separator, going by the first line."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    separator = next((mark for mark in ("\t", ";", "|", ", ", " ") if mark in lines[0]), ",")[0]
    rows = (line.split(separator.strip(" ") or None) for line in lines)
    return [[cell.strip() for cell in row] for row in rows], separator


def starts_with_a_pattern(rows: list[list[str]]) -> bool:
    """Whether the first row has numbers, and no word that the other rows lack in its column."""
    first, *others = rows
    words = [(column, cell) for column, cell in enumerate(first) if not DECIMAL.fullmatch(cell)]
    known = all(any(row[column : column + 1] == [cell] for row in others) for column, cell in words)
    return len(first) > 1 and len(words) < len(first) and known


def parted_bits(rows: list[list[str]]) -> tuple[list[list[str]], int] | None:
    """Rows such as 010110 01 with a cell for each bit, and the number of bits in the last word."""
    words = [word for row in rows for word in row]
    lengths = {tuple(map(len, row)) for row in rows}
    no_number = any(word.startswith("0") and len(word) > 1 for word in words)
    if len(lengths) == 1 and no_number and all(map(BITS.fullmatch, words)):
        return [[*"".join(row)] for row in rows], len(rows[0][-1])
    return None


def with_header(rows: list[list[str]], separator: str, targets: int) -> str:
    """The columns are called x1, x2, ..., and the last few y1, ..."""
    inputs = max(len(rows[0]) - targets, 1)
    names = [f"x{n + 1}" if n < inputs else f"y{n + 1 - inputs}" for n in range(len(rows[0]))]
    return "".join(separator.join(row) + "\n" for row in (names, *rows))
