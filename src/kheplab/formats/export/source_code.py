"""C, Python and JavaScript: a template for each, filled with the network's tables."""

import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from kheplab.control.controller import NetworkController
from kheplab.formats.export.tables import check_float32_will_do, tables_of
from kheplab.formats.files import PathLike, as_path, write_text
from kheplab.network.model import Model

TEMPLATES = Path(__file__).parent / "templates"
WHEELS_PART = re.compile(r"^@wheels\n(.*?)^@end\n", re.MULTILINE | re.DOTALL)


def write_source(thing: Model | NetworkController, path: PathLike) -> None:
    suffix = as_path(path).suffix.lower()
    template = (TEMPLATES / f"network{suffix}.txt").read_text("utf-8")
    template = WHEELS_PART.sub(r"\1" if isinstance(thing, NetworkController) else "", template)
    literal, filler = {".c": (_in_c, ["0"]), ".py": (ascii, []), ".js": (_in_javascript, [])}[
        suffix
    ]
    tables = tables_of(thing)
    if suffix == ".c":
        check_float32_will_do(tables, path)
    texts = {name: _text(value, literal, filler) for name, value in tables.items()}
    write_text(path, Template(template).substitute(texts))


def _text(value: Any, literal: Callable[[Any], str], filler: list[str]) -> str:
    """A list goes on lines of its own. C has no empty arrays, so there one gets a `filler`."""
    if not isinstance(value, list):
        return literal(value)
    items = [*map(literal, value)] or filler
    if value and isinstance(value[0], str):
        return "".join(f"\n    {item}," for item in items) + "\n"
    lines = textwrap.wrap(", ".join(items), 95, break_on_hyphens=False, break_long_words=False)
    return "".join(f"\n    {line}" for line in lines) + "\n"


def _in_c(value: str | float) -> str:
    if isinstance(value, str):  # all but plain letters in octal: no quote, trigraph or comment
        data = value.encode(errors="replace")
        return '"' + re.sub(rb"[^\w ]", lambda byte: b"\\%03o" % byte[0][0], data).decode() + '"'
    return (
        f"{np.float32(np.clip(value, -3e38, 3e38))!s}f" if isinstance(value, float) else str(value)
    )


def _in_javascript(value: str | float) -> str:
    return json.dumps(value).replace("<", "\\u003c")  # it may be put inside a <script> tag
