"""Hands each notice to the task whose work gave rise to it. `catch_warnings` would mix them up."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from kheplab.errors import Notice

_listener: ContextVar[list[str] | None] = ContextVar("notices", default=None)


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """It stays empty unless `route_notices` has been called."""
    earlier = _listener.set(notices := list[str]())
    try:
        yield notices
    finally:
        _listener.reset(earlier)


def route_notices() -> None:
    elsewhere = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *details: Any, **more: Any) -> None:
        if not issubclass(category, Notice):
            elsewhere(message, category, *details, **more)
        elif (notices := _listener.get()) is not None:
            notices.append(str(message))

    warnings.simplefilter("always", Notice)
    warnings.showwarning = show
