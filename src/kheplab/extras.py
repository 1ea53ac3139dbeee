"""Libraries that only some features need."""

import importlib
import sys
from importlib.metadata import requires
from typing import Any

from kheplab.errors import KheplabError
from kheplab.i18n import _
from kheplab.shell import quoted


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        message = _(
            "This needs the extra kheplab[{extra}]. Install it with: {command}",
            extra=extra,
            command=_install_command(extra),
        )
        raise KheplabError(message) from None


def _install_command(extra: str) -> str:
    """It names the libraries and this Python, so it works in any folder, without activation."""
    entries = (line.partition(";") for line in requires("kheplab") or ())
    libraries = [f'"{name}"' for name, _mark, when in entries if when.endswith(f"'{extra}'")]
    return " ".join([quoted(sys.executable), "-m pip install", *libraries])
