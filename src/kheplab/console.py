"""What both commands do with errors and notices: a plain message on standard error."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kheplab.errors import KheplabError, Notice
from kheplab.i18n import _


def warn(message: str, style: str = "yellow") -> None:
    from rich.console import Console  # here, as most runs of tlearn have no use for it
    from rich.text import Text

    Console(soft_wrap=True, stderr=True).print(Text(message, style))


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Around a whole command. Our own errors end it with status 1 and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a label may have letters that the console lacks
    atexit.register(gc.freeze)  # a last collection of Numba's objects would delay the exit
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = _show_notice
        try:
            yield
        except KheplabError as error:
            warn(_("Error: {message}", message=error), style="bold red")
            sys.exit(1)


def _show_notice(message: Warning | str, *_details: Any, **_more: Any) -> None:
    warn(_("Note: {message}", message=message))
