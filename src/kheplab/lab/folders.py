"""Folders that long work writes to, which two commands must not share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from kheplab.formats.files import file_error, fresh_paths
from kheplab.i18n import _


def new_folder(name: str) -> Path:
    """It is made at once, so that a command started at the same time gets another."""
    while True:
        with suppress(FileExistsError):
            [path] = fresh_paths(".", [name])
            path.mkdir()
            return path


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise file_error(folder, _("another command is at work in this folder.")) from None
    with lock:
        yield
