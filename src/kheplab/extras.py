"""Libraries that only some features need."""

import importlib
from typing import Any

from kheplab.errors import KheplabError
from kheplab.i18n import _


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        message = _(
            'This needs a library that is not installed: pip install "kheplab[{extra}]"',
            extra=extra,
        )
        raise KheplabError(message) from None
