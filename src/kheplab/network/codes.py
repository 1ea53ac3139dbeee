"""Tables of codes, which turn letters, words or classes into patterns, and outputs back again."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, float_array, instance, shown, suggestion
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _
from kheplab.network.patterns import Coded, Patterns

MOST_VALUES = 100_000_000  # in a table that is spelled out from shorter text
AT_ONCE = 1 << 22  # distances


class Codes(Frozen):
    """A vector for each label: `Codes({"a": [1, 0], "b": [0, 1]})`."""

    def __init__(self, table: Mapping[str, ArrayLike]) -> None:
        if not isinstance(table, Mapping) or not table:
            raise InputError(_("Codes need a dictionary with a list of numbers for each label."))
        self.labels = tuple(map(str, table))
        vectors = [*table.values()]
        self.vectors = finite_array("codes", vectors, ("labels", "width"), np.float32)  # type: ignore[arg-type]
        self.width = self.vectors.shape[1]
        self.is_one_hot = self.width == len(self.labels) == np.count_nonzero(self.vectors) and bool(
            (self.vectors.diagonal() == 1).all()
        )
        self.in_letters = all(len(label) == 1 for label in self.labels)
        self._exact = len({*map(folded, self.labels)}) < len(self.labels)  # as for a and A
        self._rows = {self._spelling(label): row for row, label in enumerate(self.labels)}

    @classmethod
    def one_hot(cls, labels: Iterable[str]) -> Codes:
        """A unit for each different label, in order of first appearance."""
        labels = [*dict.fromkeys(labels)]
        check_table_size(len(labels), len(labels))
        return cls(dict(zip(labels, np.eye(len(labels), dtype=np.float32), strict=True)))

    def positions(self, labels: Iterable[str]) -> NDArray[np.int64]:
        """Where each label is in the table."""

        @cache
        def position(label: str) -> int:
            if (row := self._rows.get(self._spelling(label))) is None:
                message = _("There is no code for {label}.", label=shown(label))
                raise InputError(f"{message} {suggestion(label, self.labels)}")
            return row

        return np.array([position(str(label)) for label in labels], np.int64)

    def encode(self, labels: Iterable[str]) -> Coded:
        return Coded(self.vectors, self.positions(labels))

    def nearest(self, vectors: ArrayLike) -> NDArray[np.int64]:
        """The position of the code nearest to each row, by Euclidean distance. NaN is skipped."""
        rows = float_array("vectors", vectors, ("rows", self.width), np.float32)
        if self.is_one_hot:
            return np.asarray(np.nan_to_num(rows, nan=0.5).argmax(axis=1))
        codes, nearest = self.vectors.astype(float), np.empty(len(rows), np.int64)
        step = 1 + AT_ONCE // len(codes)
        for first in range(0, len(rows), step):
            part = rows[first : first + step]
            distances = ~np.isnan(part) @ (codes * codes).T - 2 * np.nan_to_num(part) @ codes.T
            nearest[first : first + step] = distances.argmin(axis=1)
        return nearest

    def decode(self, vectors: ArrayLike) -> list[str]:
        return [self.labels[row] for row in self.nearest(vectors)]

    def __repr__(self) -> str:
        return f"<Codes: {len(self.labels)} labels of {self.width} values>"

    def _spelling(self, label: str) -> str:
        return label if self._exact else folded(label)


def translate(
    text: str | Sequence[str],
    codes: Codes,
    targets: str | Sequence[str] | None = None,
    *,
    target_codes: Codes | None = None,
    reset_lines: bool = False,
) -> Patterns:
    """A pattern for each letter or word. Its target is the next one, unless `targets` are given.

    A string is cut into letters if every label is one letter, and else into words. With
    `reset_lines`, each line of it starts from rest.
    """
    instance("codes", codes, Codes)
    instance("target_codes", target_codes := target_codes or codes, Codes)
    lines = symbols_by_line(text, codes)
    symbols = [symbol for line in lines for symbol in line]
    wanted = symbols[1:] + symbols[:1]
    if targets is not None:
        wanted = [symbol for line in symbols_by_line(targets, target_codes) for symbol in line]
    if len(wanted) != len(symbols):
        raise InputError(_("There are {a} targets for {b} inputs.", a=len(wanted), b=len(symbols)))
    starts = np.cumsum([0, *map(len, lines)])[: len(lines) * reset_lines]
    return Patterns(
        codes.encode(symbols), target_codes.encode(wanted), resets=starts, labels=symbols
    )


def symbols_by_line(text: str | Sequence[str], codes: Codes) -> list[list[str]]:
    if not isinstance(text, str):
        return [list(text)]
    lines = [words for line in text.splitlines() if (words := line.split())]
    return [list("".join(words)) for words in lines] if codes.in_letters else lines


def folded(label: str) -> str:
    """A label apart from its letter case, the encoding of its accents, and a last "." or ".0"."""
    return re.sub(r"(?<=.)(\.|(?<=\d)[.,]0+)$", "", unicodedata.normalize("NFKC", label).casefold())


def check_table_size(rows: int, width: int) -> None:
    if rows * width > MOST_VALUES:
        raise InputError(
            _(
                "{rows:,} different rows of {width:,} values are over the limit, {most:,} in all.",
                rows=rows,
                width=width,
                most=MOST_VALUES,
            )
        )
