"""`.data`, `.teach` and `.reset`: a project's inputs, targets and ends of sequences."""

import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import shown
from kheplab.errors import InputError, Notice
from kheplab.formats.files import PathLike, blaming, read_text, write_text
from kheplab.formats.limits import NUMBERS
from kheplab.formats.tlearn.lists import read_numbers
from kheplab.formats.tlearn.pattern_text import KINDS, MOST_PATTERNS, check_length, read_rows
from kheplab.formats.tlearn.words import DONT_CARE, Words
from kheplab.i18n import _
from kheplab.network.codes import check_table_size
from kheplab.network.patterns import Coded, Patterns

VALUES_AT_ONCE = 1_000_000


class Teaching(NamedTuple):
    rows: Coded
    stamps: NDArray[np.int64] | None  # the position at which each row takes effect, if given

    def targets(self, patterns: int, in_random_order: bool) -> Coded:
        """A row stays in force until the next. Before the first stamp, there are no targets."""
        codes, rows = self.rows
        if in_random_order and len(rows) < patterns:
            raise InputError(
                _(
                    "random order needs a row of targets for each of the {wanted} patterns, and "
                    "there are {found}.",
                    wanted=patterns,
                    found=len(rows),
                )
            )
        stamps = np.arange(len(rows)) if self.stamps is None or in_random_order else self.stamps
        in_force = np.searchsorted(stamps, np.arange(patterns), side="right") - 1
        if in_force[0] < 0:
            no_targets = np.full((1, codes.shape[1]), np.nan, np.float32)
            codes, rows = np.vstack([codes, no_targets]), np.append(rows, len(codes))
        return Coded(codes, rows[in_force])


def read_data(path: PathLike, inputs: int) -> Coded:
    localist, count, words = read_rows(path, inputs, may_be_stamped=False)
    width = 1 if localist else inputs
    check_length(words, count, width)
    if localist:
        return _localist(words, range(count), inputs, _("input"))
    return Coded(words.numbers(count * width).reshape(count, width), np.arange(count))


def read_teach(path: PathLike, outputs: int, patterns: int) -> Teaching:
    localist, count, words = read_rows(path, outputs, may_be_stamped=True)
    width = 1 if localist else outputs
    stamps = _stamps(words, count, width + 1, patterns)
    stride = width + (stamps is not None)
    check_length(words, count, stride)
    if stamps is not None and len(words) > 1 and words.in_lines_of(width):
        message = _(
            "{path} has enough values for a time stamp in each row, and is read so. If they are "
            "all targets, correct the count at the top.",
            path=path,
        )
        warnings.warn(message, Notice, stacklevel=2)
    if stamps is None and count != patterns:
        message = _("{path} has {a} rows for {b} patterns.", path=path, a=count, b=patterns)
        fate = (
            _("The last row serves for the rest.")
            if count < patterns
            else _("The rest is ignored.")
        )
        warnings.warn(f"{message} {fate}", Notice, stacklevel=2)
    if localist:
        places = range(stride - 1, count * stride, stride)
        return Teaching(_localist(words, places, outputs, _("output"), dont_care=True), stamps)
    table = words.numbers(count * stride, dont_care=True).reshape(count, stride)
    return Teaching(Coded(table[:, -width:], np.arange(count)), stamps)


def read_reset(path: PathLike, patterns: int) -> list[int]:
    words = Words.below_title(read_text(path), path)
    if len(words) == 1 or not all(re.fullmatch(r"\d+,0+", word) for word in words):  # as 2,00
        words = words.rewritten(words.text.replace(",", " "))
    count = next(words.whole_numbers(_("the count"), 0, MOST_PATTERNS))
    if len(words) != 1 + count:
        message = _(
            "the first number is the count, {a}, but {b} positions follow.",
            a=count,
            b=len(words) - 1,
        )
        if len(words) <= count or count == 0:  # a list from position 0, with no count
            raise words.error(count, message)
        warnings.warn(f"{path}: {message} " + _("The rest is ignored."), Notice, stacklevel=2)
    positions = [*islice(words.whole_numbers(_("a position"), 0, MOST_PATTERNS), 1, count + 1)]
    if max(positions, default=0) > patterns:  # one past the last is a common, harmless end mark
        message = _(
            "{path} lists position {found}, but they are counted from 0 and there are {count} "
            "patterns. Later positions are ignored.",
            path=path,
            found=max(positions),
            count=patterns,
        )
        warnings.warn(message, Notice, stacklevel=2)
    return [position for position in positions if position < patterns]


def write_data(patterns: Patterns, path: PathLike) -> None:
    _write(patterns.coded_inputs, path)


def write_teach(patterns: Patterns, path: PathLike, stamped: bool = False) -> None:
    _write(patterns.coded_targets, path, stamped)


def write_reset(patterns: Patterns, path: PathLike) -> None:
    write_text(path, "".join(f"{value}\n" for value in (len(patterns.resets), *patterns.resets)))


def written_rows(table: NDArray[np.float32]) -> Iterator[str]:
    """In the shortest decimals that read back as the same numbers."""
    for part in np.array_split(table, 1 + table.size // VALUES_AT_ONCE):
        values, places = np.unique(part + 0.0, return_inverse=True)  # the sum makes -0 plain 0
        texts = [text.removesuffix(".0").replace("nan", DONT_CARE) for text in values.astype(str)]
        yield from map(" ".join, np.array(texts, object)[places].reshape(part.shape).tolist())


def _write(coded: Coded, path: PathLike, stamped: bool = False) -> None:
    codes, rows = coded
    localist = (
        codes.shape[1] > 1 and ((codes == 1).sum(1) == 1).all() and ((codes != 0).sum(1) == 1).all()
    )
    texts = [*(map(str, (codes.argmax(axis=1) + 1).tolist()) if localist else written_rows(codes))]
    lines = (f"{place} " * stamped + texts[row] + "\n" for place, row in enumerate(rows.tolist()))
    write_text(path, f"{KINDS[bool(localist)]}\n{len(rows)}\n" + "".join(lines), limit=NUMBERS)


def _stamps(words: Words, count: int, stride: int, patterns: int) -> NDArray[np.int64] | None:
    """The first word of each row, if there are enough words and those are ascending positions."""
    if len(words) < count * stride:
        return None
    stamps = [-1]
    for place, stamp in islice(enumerate(words), 0, count * stride, stride):
        if not (stamp.isdecimal() and len(stamp) < 10 and stamps[-1] < int(stamp) < patterns):
            if not words.in_lines_of(stride):
                return None
            message = _(
                "each row has one value more than the network has outputs, but {value} cannot be "
                "its time stamp: stamps ascend, from 0 to {last} at most. Check the stamps, or "
                "the number of outputs.",
                value=shown(stamp),
                last=patterns - 1,
            )
            raise words.error(place, message)
        stamps.append(int(stamp))
    return np.array(stamps[1:])


def _localist(words: Words, places: range, width: int, noun: str, dont_care: bool = False) -> Coded:
    items = [*islice(words, places.start, places.stop, places.step)]
    row_of = {item: row for row, item in enumerate(dict.fromkeys(items))}
    with blaming(words.path):
        check_table_size(len(row_of), width)
    codes = np.zeros((len(row_of), width + 1), np.float32)  # position 0 stands for none
    for item, row in row_of.items():
        try:
            if dont_care and item == DONT_CARE:
                codes[row] = np.nan
            else:
                codes[row, read_numbers(item, 0, width, noun)] = 1
        except InputError as problem:
            raise words.error(places[items.index(item)], str(problem)) from None
    return Coded(codes[:, 1:], np.fromiter(map(row_of.__getitem__, items), np.int64, len(items)))
