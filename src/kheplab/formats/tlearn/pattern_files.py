"""`.data`, `.teach` and `.reset`: a project's inputs, targets and ends of sequences."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import shown, suggestion
from kheplab.errors import InputError, Notice
from kheplab.formats.files import PathLike, blaming, file_error, read_text, write_text
from kheplab.formats.tlearn.lists import read_numbers
from kheplab.formats.tlearn.words import DONT_CARE, Words
from kheplab.i18n import _
from kheplab.network.codes import check_table_size
from kheplab.network.patterns import Coded, Patterns

KINDS = ("distributed", "localist")
HEADER = re.compile(r"^[^\S\n]*(distributed|localist)[\s,;]+([^\s,;]+)[,;]*", re.MULTILINE)
MOST_PATTERNS = 100_000_000
BITS = re.compile(r"[01*]+")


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
    localist, count, words = _body(path, inputs, may_be_stamped=False)
    width = 1 if localist else inputs
    _check_length(words, count, width)
    if localist:
        return _localist(words, range(count), inputs, _("input"))
    return Coded(words.numbers(count * width).reshape(count, width), np.arange(count))


def read_teach(path: PathLike, outputs: int, patterns: int) -> Teaching:
    localist, count, words = _body(path, outputs, may_be_stamped=True)
    width = 1 if localist else outputs
    stamps = _stamps(words, count, width + 1, patterns)
    stride = width + (stamps is not None)
    _check_length(words, count, stride)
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
    text = re.sub(r"[,;]|#.*", " ", read_text(path))
    start = re.search(r"^[^\S\n]*[-+]?\d", text, re.MULTILINE)  # a title may stand above
    words = _words_from(text, start.start() if start else 0, path)
    if not len(words):
        raise file_error(path, _("the file is empty."))
    count = words.whole_number(0, _("the count"), 0, MOST_PATTERNS)
    if len(words) <= count:
        message = _("the count is {a}, but {b} positions follow.", a=count, b=len(words) - 1)
        raise words.error(count, message)
    name = _("a position")
    positions = [words.whole_number(place, name, 0, MOST_PATTERNS) for place in range(1, count + 1)]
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


def write_values(values: NDArray[np.float32]) -> str:
    """The shortest decimals that read back as the same numbers."""
    return " ".join(text.removesuffix(".0") for text in values.astype(str)).replace(
        "nan", DONT_CARE
    )


def _write(coded: Coded, path: PathLike, stamped: bool = False) -> None:
    codes, rows = coded
    localist = (
        codes.shape[1] > 1 and ((codes == 1).sum(1) == 1).all() and ((codes != 0).sum(1) == 1).all()
    )
    texts = [str(code.argmax() + 1) if localist else write_values(code) for code in codes]
    lines = (f"{place} " * stamped + texts[row] + "\n" for place, row in enumerate(rows.tolist()))
    write_text(path, f"{KINDS[bool(localist)]}\n{len(rows)}\n" + "".join(lines))


def _body(path: PathLike, width: int, may_be_stamped: bool) -> tuple[bool, int, Words]:
    """Whether the file is localist, its count, and the words that follow, one for each value."""
    text = re.sub(r"#.*", "", read_text(path).lower())
    if not (header := HEADER.search(text)):
        first = Words(text, path)
        message = _("the file must start with distributed or localist, and the number of rows.")
        cure = suggestion(first.items[0], KINDS, list_all=False) if len(first) else ""
        raise first.error(0, f"{message} {cure}".strip())
    counted = _words_from(text[: header.end(2)], header.start(2), path)
    count = counted.whole_number(0, _("the number of rows"), 1, MOST_PATTERNS)
    words = _words_from(text, header.end(), path)
    if header[1] == "localist":
        if re.search(r",\s|\s[,-]|-\s|;", words.text):
            tidy = re.sub(r" ?([,-]) ?", r"\1", re.sub(r"[^\S\n]+|;", " ", words.text))
            words = Words(
                re.sub(r"(?<!,),+$", "", tidy, flags=re.MULTILINE), path, words.first_line
            )
        return True, count, words
    return False, count, _separated(words, count, width, may_be_stamped)


def _separated(words: Words, count: int, width: int, may_be_stamped: bool) -> Words:
    """Part values that are joined by commas or semicolons, or are bits with no spaces between."""

    def rewritten(change: Callable[[str], str]) -> Words:
        return Words(change(words.text), words.path, words.first_line)

    if ";" in words.text:
        words = rewritten(lambda text: text.replace(";", " "))
    totals = (count * width, count * (width + may_be_stamped))
    if "," in words.text and len(words) not in totals:  # else they are decimal commas
        parted = rewritten(lambda text: text.replace(",", " "))
        if (
            len(parted) in totals
            or (len(words) < totals[0] and width + 1 in parted.per_line)
            or len(words) < totals[0] <= len(parted)
        ):
            words = parted

    run_together = re.search(r"(?<!\S)(0[01*]+|[01]*\*[01*]+|1[01]*\*)(?!\S)", words.text)
    if width == 1 or (len(words) >= totals[0] and not run_together):
        return words
    if BITS.fullmatch(bits := "".join(words.items)) and (
        len(bits) == totals[0] or all(len(item) == width for item in words.items)
    ):
        return rewritten(" ".join)
    stamps, rows = words.items[::2], words.items[1::2]
    if may_be_stamped and len(stamps) == count and all(len(row) == width for row in rows):
        return rewritten(lambda text: re.sub(r"(\S+\s+)([01*]+)(?!\S)", _part_second, text))
    if run_together and run_together[0].strip("0"):
        position = words.items.index(run_together[0])
        message = _(
            "{value} looks like bits with no spaces, but the rows do not each come to {width}. "
            "Put a space between the values, and count them.",
            value=shown(run_together[0]),
            width=width,
        )
        raise words.error(position, message)
    return words


def _part_second(pair: re.Match[str]) -> str:
    return pair[1] + " ".join(pair[2])


def _stamps(words: Words, count: int, stride: int, patterns: int) -> NDArray[np.int64] | None:
    """The first word of each row, if there are enough words and those are ascending positions."""
    if len(words) < count * stride:
        return None
    stamps = [-1]
    for place in range(0, count * stride, stride):
        stamp = words.items[place]
        if not (stamp.isdecimal() and len(stamp) < 10 and stamps[-1] < int(stamp) < patterns):
            if set(words.per_line) - {0} != {stride}:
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


def _check_length(words: Words, count: int, width: int) -> None:
    """Line breaks mean nothing while the total is right. Otherwise they show what is wrong."""
    if len(words) == count * width:
        return
    lengths = [length for length in words.per_line if length]
    laid_out = len(lengths) == count or Counter(lengths)[width] > len(lengths) / 2
    odd_rows = [row for row, length in enumerate(lengths[:count]) if length != width]
    if laid_out and odd_rows:
        message = _(
            "this row has {found} values, and {wanted} are needed. Check it, and the numbers of "
            "inputs and outputs in the .cf file.",
            found=lengths[odd_rows[0]],
            wanted=width,
        )
        raise words.error(odd_rows[0] * width, message)
    figures = {"count": count, "width": width, "wanted": count * width, "found": len(words)}
    message = _("{count} rows of {width} need {wanted} values, and there are {found}.", **figures)
    if len(words) < count * width:
        raise words.error(len(words), message + " " + _("Add rows, or lower the count at the top."))
    warnings.warn(f"{words.path}: {message} " + _("The rest is ignored."), Notice, stacklevel=3)


def _localist(words: Words, places: range, width: int, noun: str, dont_care: bool = False) -> Coded:
    items = words.items[places.start : places.stop : places.step]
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


def _words_from(text: str, start: int, path: PathLike) -> Words:
    return Words(text[start:], path, 1 + text.count("\n", 0, start))
