"""What both commands do with errors and notices: a plain message on standard error."""

import atexit
import gc
import io
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kheplab.defaults import USER_MODULE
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
    # A kill ends things as Ctrl-C does: weights are saved, and motors are stopped.
    endings = [
        getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
    ]
    endings = [one for one in endings if signal.getsignal(one) == signal.SIG_DFL]  # not under nohup
    if threading.current_thread() is not threading.main_thread():
        endings = []
    for ending in endings:
        signal.signal(ending, signal.default_int_handler)
    with warnings.catch_warnings():
        warnings.simplefilter("default", Notice)
        warnings.showwarning = _show_notice
        try:
            yield
        except Exception as error:
            if theirs := _users_traceback(error):
                print(theirs, file=sys.stderr)
            elif isinstance(error, KheplabError):
                warn(_("Error: {message}", message=error), style="bold red")
            elif isinstance(error, MemoryError):
                why = _(
                    "there is not enough memory for this. Try a smaller file, network or world."
                )
                warn(_("Error: {message}", message=why), style="bold red")
            else:
                raise
            sys.exit(1)
        finally:
            for ending in endings:
                signal.signal(ending, signal.SIG_DFL)


def _users_traceback(error: Exception) -> str | None:
    """From the first line of a user's controller on, if the error came from one."""
    if isinstance(error.__cause__, StopIteration):  # Python wraps one that leaves a generator
        error = error.__cause__
    frame = error.__traceback__
    while frame and not frame.tb_frame.f_globals.get("__name__", "").startswith(USER_MODULE):
        frame = frame.tb_next
    if frame is None and not isinstance(error, SyntaxError):
        return None
    return "".join(traceback.format_exception(type(error), error, frame)).rstrip()


def _show_notice(message: Warning | str, *_details: Any, **_more: Any) -> None:
    warn(_("Note: {message}", message=message))
