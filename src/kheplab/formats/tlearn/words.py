"""A file as a stream of words, which is how tlearn reads its patterns and weights."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number, whole_number
from kheplab.errors import FileError, InputError
from kheplab.formats.files import PathLike, decimal, file_error
from kheplab.i18n import _

LARGEST = float(np.finfo(np.float32).max)
DONT_CARE = "*"
SAMPLE = 1_000  # words, to tell what kind a file has
PIECE = re.compile(
    r".{1,100000}\S*", re.DOTALL
)  # a list of every word would take ten times the text
PLAIN = str.maketrans(
    "", "", "-+.0123456789eE* \t\n"
)  # in such words, `float` takes only what we do


class Words:
    """The words of `text`, which starts on line `first_line` of the file."""

    def __init__(self, text: str, path: PathLike, first_line: int = 1) -> None:
        self.text, self.path, self.first_line = text, path, first_line

    @classmethod
    def after(cls, text: str, start: int, path: PathLike) -> Words:
        return cls(text[start:], path, 1 + text.count("\n", 0, start))

    @classmethod
    def below_title(cls, text: str, path: PathLike) -> Words:
        """From the first line that starts with a number, without comments and semicolons."""
        text = re.sub(r";|,(?!\d)|#.*", " ", text)
        start = re.search(r"^[^\S\n]*+[-+]?\.?\d[-+.,\de]*+(?!\S)", text, re.MULTILINE)
        words = cls.after(text, start.start() if start else 0, path)
        if not words.text.strip():
            raise file_error(path, _("the file is empty."))
        return words

    def rewritten(self, text: str) -> Words:
        """The same lines, cut into words in another way."""
        return Words(text, self.path, self.first_line)

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        return sum(len(piece.split()) for piece in self._pieces())

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(str.split, self._pieces()))

    def _pieces(self) -> Iterator[str]:
        return (match[0] for match in PIECE.finditer(self.text))

    @cached_property
    def per_line(self) -> list[int]:
        return [*self._lengths()]

    def _lengths(self) -> Iterator[int]:
        unfinished = 0  # words of a line that goes on in the next piece
        for piece in self._pieces():
            lengths = [*map(len, map(str.split, piece.split("\n")))]
            lengths[0] += unfinished
            unfinished = lengths.pop()
            yield from lengths
        yield unfinished

    def in_lines_of(self, length: int) -> bool:
        """Whether every line that is not blank has this many words."""
        return bool(self) and all(found in (0, length) for found in self._lengths())

    def error(self, position: int, message: str) -> FileError:
        """About the word at `position`, or the last word if there are fewer."""
        position = position and min(position, len(self) - 1)
        totals = enumerate(accumulate(self._lengths()), self.first_line)
        line = next((line for line, total in totals if total > position), self.first_line)
        return file_error(self.path, message, line)

    @contextmanager
    def blaming(self, position: int) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            raise self.error(position, str(problem)) from None

    def whole_numbers(self, name: str, least: int, most: int) -> Iterator[int]:
        for position, word in enumerate(self):
            with self.blaming(position):
                value = whole_number(name, decimal(name, word), least, most)
            yield value

    def numbers(self, count: int, dont_care: bool = False) -> NDArray[np.float32]:
        """The first `count` words. With `dont_care`, a * becomes NaN."""
        if not self.text.translate(PLAIN):
            starred = dont_care and DONT_CARE in self.text
            words = self.rewritten(self.text.replace(DONT_CARE, "nan")) if starred else self
            with suppress(ValueError), np.errstate(over="ignore"):
                values = np.fromiter(map(float, words), np.float32, count)
                if not (np.isinf(values).any() or "-*" in self.text or "+*" in self.text):
                    return values
        parsed = _Parsed({DONT_CARE: np.nan} if dont_care else {})
        try:
            return np.fromiter(map(parsed.__getitem__, self), np.float32, count)
        except InputError as problem:
            position = next(place for place, item in enumerate(self) if item not in parsed)
            raise self.error(position, str(problem)) from None


class _Parsed(dict[str, float]):
    """Reads each different word once."""

    @cached_property
    def _name(self) -> str:
        return _("each value")

    def __missing__(self, word: str) -> float:
        value = number(self._name, decimal(self._name, word), -LARGEST, LARGEST)
        return self.setdefault(word, value)
