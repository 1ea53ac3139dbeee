"""Reading text and writing files safely, for every format."""

import math
import os
import re
import secrets
import shutil
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from kheplab.checks import shown
from kheplab.errors import FileError, InputError, Notice
from kheplab.formats.limits import NUMBERS, Limit
from kheplab.i18n import _

type PathLike = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits; a guess misreads "ñ" or "θ"
DOS_END, BYTE_ORDER_MARK = "\x1a", "\ufeff"  # a second mark is left by converting a file twice
DECIMAL = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(_("A name or a path is needed, not {value}.", value=shown(path)))
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on a name like ~draft)


def read_bytes(path: PathLike, limit: Limit = NUMBERS) -> bytes:
    try:
        with (source := as_path(path)).open("rb") as file:
            size = source.stat().st_size if source.is_file() else limit.size  # a pipe has none
            data = file.read(min(size, limit.size) + 1)
    except FileNotFoundError:
        raise file_error(path, _("there is no such file.")) from None
    except OSError as problem:
        raise file_error(path, _("cannot be read: {why}.", why=problem.strerror)) from None
    if excess := limit.excess(data):
        raise file_error(path, excess)
    return data


def read_text(path: PathLike, limit: Limit = NUMBERS) -> str:
    """The file's text, with every line ending in "\\n"."""
    data = read_bytes(path, limit)
    readings = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if text is None or "\0" in str(text):
        message = _("this is not a text file in UTF-8, UTF-16 or Windows-1252.")
        raise file_error(path, message + " " + _("If it is text, save it as UTF-8."))
    content = str(text).lstrip(BYTE_ORDER_MARK).replace(DOS_END, "\n")
    if not content or content.isspace():
        raise file_error(path, _("the file is empty."))
    return content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decimal(name: str, text: str) -> float:
    """A typed number, with a decimal point or a decimal comma."""
    if not DECIMAL.fullmatch(text):
        raise InputError(_("{name} must be a number, not {value}.", name=name, value=shown(text)))
    return float(text.replace(",", "."))


def file_error(path: PathLike, message: str, line: int | None = None) -> FileError:
    error = FileError(
        f"{path}: {message}"
        if line is None
        else _("{path}, line {line}: {message}", path=path, line=line, message=message)
    )
    error.path, error.line = path, line
    return error


@contextmanager
def blaming(path: PathLike, line: int | None = None) -> Iterator[None]:
    """Report a bad value as a fault of this file."""
    try:
        yield
    except FileError:
        raise
    except InputError as problem:
        raise file_error(path, str(problem), line) from None


def suffix_of(path: PathLike, allowed: Collection[str]) -> str:
    """The suffix that picks the format in which `path` is to be written."""
    suffix = as_path(path).suffix.lower()
    if suffix not in allowed:
        raise file_error(path, _("the name must end in one of: {ends}", ends=", ".join(allowed)))
    return suffix


def check_writable(path: PathLike) -> Path:
    """Fail now, and not after long work, if nothing can be written at `path`."""
    target = Path(os.path.realpath(as_path(path)))
    try:
        nearest = next(place for place in (target, *target.parents) if place.exists())
    except OSError as problem:
        raise file_error(path, _("cannot be written: {why}.", why=problem.strerror)) from None
    if nearest == target and not target.is_file():
        raise file_error(path, _("this is a folder or a device; name a file."))
    if nearest != target and not nearest.is_dir():
        raise file_error(path, _("cannot be written: {place} is not a folder.", place=nearest))
    if not os.access(nearest, os.W_OK):
        raise file_error(path, _("cannot be written: {place} is read-only.", place=nearest))
    return target


def fresh_paths(folder: PathLike, names: Collection[str]) -> list[Path]:
    """Paths for these names that are not taken: `drive.gif`, or else `drive-2.gif`, and so on."""
    for number in count(1):
        ending = f"-{number}" if number > 1 else ""
        paths = [as_path(folder) / f"{name.stem}{ending}{name.suffix}" for name in map(Path, names)]
        if not any(map(os.path.lexists, paths)):
            break
    check_writable(paths[0])
    return paths


def check_not_read(path: PathLike, sources: Iterable[PathLike | None]) -> None:
    """A slip of the hand must not put a result in the place of what it was made from."""
    if check_writable(path) in {Path(os.path.realpath(as_path(one))) for one in sources if one}:
        raise file_error(path, _("this is one of the files being read; choose another name."))


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole. Missing folders are made."""
    target = check_writable(path)
    draft = target.with_name(f".kheplab-{secrets.token_hex(4)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as problem:
        raise file_error(path, _("cannot be written: {why}.", why=problem.strerror)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(
    path: PathLike, text: str, encoding: str = "utf-8", limit: Limit | None = None
) -> None:
    """`limit` is that of its reader. A larger file is still saved, as it may hold long work."""
    write_bytes(path, data := text.encode(encoding, errors="replace"))
    if limit and (why := limit.excess(data)):
        message = _("{path} is saved, but kheplab cannot open it again: {why}", path=path, why=why)
        warnings.warn(message, Notice, stacklevel=2)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
