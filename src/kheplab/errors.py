"""Everything kheplab raises. A message names the cause and, where there is one, the cure."""

from typing import Any


class KheplabError(Exception):
    """The base of all kheplab's errors."""


class InputError(KheplabError, ValueError):
    """A value that cannot be used."""


class FileError(InputError):
    """A file that cannot be read or written. The message starts with its name and line."""

    path: Any = None
    line: int | None = None


class DivergedError(KheplabError, ArithmeticError):
    """Training blew up. `partial` holds the last sound result, in the form the call returns."""

    partial: Any = None


class LinkError(KheplabError):
    """The serial link to a robot failed."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped long work. `partial` holds what was done, in the form the call returns."""

    def __init__(self, partial: Any = None) -> None:
        super().__init__()
        self.partial = partial


class Stop(Exception):
    """A controller raises this to end its run, with no error."""


class Notice(UserWarning):
    """Something the user should know, although the work went on."""


class GridNotice(Notice):
    """A `.world` file's stored grid differs from what its objects cover."""
