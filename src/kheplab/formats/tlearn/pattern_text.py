"""The text of a `.data` or `.teach` file as people type it, cut into one word for each value."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from operator import indexOf

from kheplab.checks import shown, suggestion, whole_number
from kheplab.errors import Notice
from kheplab.formats.files import PathLike, read_text
from kheplab.formats.tlearn.words import SAMPLE, Words
from kheplab.i18n import _
from kheplab.network.codes import MOST_VALUES

KINDS = ("distributed", "localist")
HEADERS = [  # first one with a count, since a title may start with these words too
    re.compile(rf"^[^\S\n]*+(distributed|localist)[\s,;]++({start}[^\s,;]*)[,;]*", re.MULTILINE)
    for start in (r"\d", r"[^\s,;]")
]
MOST_PATTERNS = 10_000_000
# A comma that follows no digit, or is in a word that has another comma or a point.
NO_DECIMAL_COMMA = re.compile(r"(?<!\d),|,\d*[,.]|\.\d*,")
BITS = re.compile(r"[01*]+")
NOT_A_NUMBER = re.compile(r"0[01]+|[01]*\*[01*]+|[01]+\*")  # but bits with no spaces between


def read_rows(path: PathLike, width: int, may_be_stamped: bool) -> tuple[bool, int, Words]:
    """Whether the file is localist, its number of rows, and the words that follow."""
    text = re.sub(r"#.*", "", read_text(path).lower())
    if not (header := HEADERS[0].search(text) or HEADERS[1].search(text)):
        words = Words(text, path)
        message = _("the file must start with distributed or localist, and the number of rows.")
        cure = suggestion(next(iter(words), ""), KINDS, list_all=False)
        raise words.error(0, f"{message} {cure}".strip())
    counted = Words.after(text[: header.end(2)], header.start(2), path)
    count = next(counted.whole_numbers(_("the number of rows"), 1, MOST_PATTERNS))
    if header[1] == "distributed":
        with counted.blaming(0):
            whole_number(_("the number of values"), count * width, 0, MOST_VALUES)
    words = Words.after(text, header.end(), path)
    if header[1] == "localist":
        return True, count, _with_lists_joined(words)
    words = _without_separators(words, {count * width, count * (width + may_be_stamped)})
    if may_be_stamped and width == 1:
        _check_not_stamps(words, count)
    return False, count, _with_bits_parted(words, count, width, may_be_stamped)


def check_length(words: Words, count: int, width: int) -> None:
    """Line breaks mean nothing while the total is right. Otherwise they show what is wrong."""
    if len(words) == count * width:
        return
    lengths = [length for length in words.per_line if length]
    tally = Counter(lengths)
    other_rows = len(lengths) > len(tally) == 1 and lengths[0] % width and width % lengths[0]
    laid_out = len(lengths) == count or tally[width] > len(lengths) / 2 or other_rows
    odd_row = next((row for row, length in enumerate(lengths[:count]) if length != width), None)
    if laid_out and odd_row is not None:
        message = _(
            "this row has {found} values, and {wanted} are needed. Check it, and the numbers of "
            "inputs and outputs in the .cf file.",
            found=lengths[odd_row],
            wanted=width,
        )
        raise words.error(odd_row * width, message)
    figures = {"count": count, "width": width, "wanted": count * width, "found": len(words)}
    message = _("{count} rows of {width} need {wanted} values, and there are {found}.", **figures)
    if len(words) < count * width:
        raise words.error(len(words), message + " " + _("Add rows, or lower the count at the top."))
    warnings.warn(f"{words.path}: {message} " + _("The rest is ignored."), Notice, stacklevel=3)


def _with_lists_joined(words: Words) -> Words:
    """Makes one word of `1, 4 - 6`."""
    if not re.search(r",\s|\s[,-]|-\s|;", words.text):
        return words
    joined = re.sub(r" ?([,-]) ?", r"\1", re.sub(r"(?:[^\S\n]|;)+", " ", words.text))
    return words.rewritten("\n".join(line.strip(",") for line in joined.split("\n")))


def _without_separators(words: Words, totals: set[int]) -> Words:
    """Commas part values if that gives enough of them, and are decimal if there are enough."""
    if ";" in words.text or "," in words.text:
        words = words.rewritten(re.sub(r";|,(?![\d.])", " ", words.text))
    if "," not in words.text:
        return words
    parted = words.rewritten(words.text.replace(",", " "))
    if NO_DECIMAL_COMMA.search(words.text):
        return parted
    fits = len(parted) in totals or len(words) < min(totals) <= len(parted)
    return parted if fits and len(words) not in totals else words


def _check_not_stamps(words: Words, count: int) -> None:
    """The rows 0,1 and 1,0 and 2,1 are each one decimal target, or a stamp and a target."""
    last = -1
    for word in words:
        if not (pair := re.fullmatch(r"(\d{1,9}),[01]", word)) or int(pair[1]) <= last:
            return
        last = int(pair[1])
    if len(words) == count > 1:
        message = _(
            "{value} could be one target, or a time stamp and a target. Write a decimal point, or "
            "a space after the stamp.",
            value=next(iter(words)),
        )
        raise words.error(0, message)


def _with_bits_parted(words: Words, count: int, width: int, may_be_stamped: bool) -> Words:
    """Reads 0110 as four values, where the width of a row leaves no doubt."""
    joined = next(filter(NOT_A_NUMBER.fullmatch, dict.fromkeys(islice(words, SAMPLE))), None)
    if width == 1 or (len(words) >= count * width and not joined):
        return words

    def whole_rows(items: Iterable[str]) -> bool:
        return all(len(item) == width and BITS.fullmatch(item) for item in items)

    stamped = may_be_stamped and len(words) == 2 * count and words.in_lines_of(2)
    if stamped and whole_rows(islice(words, 1, None, 2)):
        return words.rewritten(re.sub(r"(?<!\S)(\S+\s+)(\S+)", _part_second, words.text))
    if whole_rows(words) or (
        sum(map(len, words)) == count * width and all(map(BITS.fullmatch, words))
    ):
        return words.rewritten(words.text.replace("", " "))
    if joined and len(words) < count * width:
        message = _(
            "{value} looks like bits with no spaces, but they do not make {count} rows of {width}. "
            "Put a space between the values, and count them.",
            value=shown(joined),
            count=count,
            width=width,
        )
        odd = (n for n, item in enumerate(words) if len(item) not in (1, width))
        raise words.error(next(odd, indexOf(words, joined)), message)
    return words


def _part_second(pair: re.Match[str]) -> str:
    return pair[1] + " ".join(pair[2])
