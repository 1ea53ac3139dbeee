"""A file as a stream of words, which is how tlearn reads its patterns and weights."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import number, whole_number
from kheplab.errors import FileError, InputError
from kheplab.formats.files import PathLike, decimal, file_error
from kheplab.i18n import _

LARGEST = float(np.finfo(np.float32).max)
DONT_CARE = "*"
SAMPLE = 1_000  # words, to tell what kind a file has


class Words:
    """The words of `text`, which starts on line `first_line` of the file."""

    def __init__(self, text: str, path: PathLike, first_line: int = 1) -> None:
        self.text, self.path, self.first_line = text, path, first_line
        self.items = text.split()

    @classmethod
    def after(cls, text: str, start: int, path: PathLike) -> "Words":
        return cls(text[start:], path, 1 + text.count("\n", 0, start))

    def rewritten(self, text: str) -> "Words":
        """The same lines, cut into words in another way."""
        return Words(text, self.path, self.first_line)

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def per_line(self) -> list[int]:
        return [len(line.split()) for line in self.text.split("\n")]

    def in_lines_of(self, length: int) -> bool:
        """Whether every line that is not blank has this many words."""
        lengths = (len(line.split()) for line in self.text.split("\n"))
        return bool(self.items) and all(found in (0, length) for found in lengths)

    def error(self, position: int, message: str) -> FileError:
        """About the word at `position`, or the last word if there are fewer."""
        line = bisect_right([*accumulate(self.per_line)], min(position, len(self) - 1))
        return file_error(self.path, message, self.first_line + line)

    @contextmanager
    def blaming(self, position: int) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            raise self.error(position, str(problem)) from None

    def whole_number(self, position: int, name: str, least: int, most: int) -> int:
        with self.blaming(position):
            return whole_number(name, decimal(name, self.items[position]), least, most)

    def numbers(self, count: int, dont_care: bool = False) -> NDArray[np.float32]:
        """The first `count` words. With `dont_care`, a * becomes NaN."""
        items = self.items[:count]
        if len({*items[:SAMPLE]}) > SAMPLE / 10 and not re.search(r"[^-+.0-9eE*\s]", self.text):
            # Measurements seldom repeat, and without letters `float` takes only what we do.
            texts = ("nan" if item == DONT_CARE else item for item in items) if dont_care else items
            with suppress(ValueError), np.errstate(over="ignore"):
                if not np.isinf(values := np.fromiter(map(float, texts), np.float32, count)).any():
                    return values
        parsed = _Parsed({DONT_CARE: np.nan} if dont_care else {})
        try:
            return np.fromiter(map(parsed.__getitem__, items), np.float32, count)
        except InputError as problem:
            position = next(place for place, item in enumerate(items) if item not in parsed)
            raise self.error(position, str(problem)) from None


class _Parsed(dict[str, float]):
    """Reads each different word once."""

    @cached_property
    def _name(self) -> str:
        return _("each value")

    def __missing__(self, word: str) -> float:
        value = number(self._name, decimal(self._name, word), -LARGEST, LARGEST)
        return self.setdefault(word, value)
