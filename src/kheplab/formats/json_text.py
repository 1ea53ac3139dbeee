"""What all kheplab's JSON files share: a format's name, a version, and a layout for people."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from kheplab.checks import shown
from kheplab.formats.files import PathLike, file_error, read_text, write_text
from kheplab.formats.json_schema import FORMATS, VERSION, Entry
from kheplab.formats.limits import JSON
from kheplab.formats.reasons import validated
from kheplab.i18n import _


def write_entry(entry: type[Entry], fields: dict[str, Any], path: PathLike) -> None:
    write_text(
        path, _laid_out({"format": FORMATS[entry], "version": VERSION, **fields}) + "\n", limit=JSON
    )


def read_entry[SomeEntry: Entry](path: PathLike, *entries: type[SomeEntry]) -> SomeEntry:
    return parse_entry(read_text(path, JSON), path, *entries)


def parse_entry[SomeEntry: Entry](
    text: str, path: PathLike, *entries: type[SomeEntry]
) -> SomeEntry:
    """The file's content, which may be any of `entries`."""
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as problem:
        message = _("the JSON is truncated or mistyped: {why}.", why=problem)
        raise file_error(path, message) from None
    known = {FORMATS[entry]: entry for entry in entries}
    return validated(known[format_of(fields, path, [*known])], fields, path)


def format_of(fields: Any, path: PathLike, known: Sequence[str]) -> str:
    """Check a file's "format" and "version", and take them out of its fields."""
    found = fields.pop("format", None) if isinstance(fields, dict) else None
    if found not in known:
        raise file_error(
            path, _('"format" must be "{a}" here, not {b}.', a=known[0], b=shown(found))
        )
    if (version := fields.pop("version", None)) != VERSION:
        message = _('"version" must be {a}, not {b}.', a=VERSION, b=shown(version))
        if isinstance(version, int) and version > VERSION:
            message += " " + _(
                "It is a {format} file of version {version}, and needs a newer kheplab.",
                format=found,
                version=shown(version),
            )
        raise file_error(path, message)
    return str(found)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _value in pairs).most_common(1):
        if count > 1:
            raise ValueError(_('the key "{key}" is there twice', key=key))
    return dict(pairs)


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON for people to edit: a line for each setting, each object and each list of numbers."""
    inner = indent + "  "
    if isinstance(value, dict) and value and not ("kind" in value or "places" in value):
        lines = (
            f"{inner}{json.dumps(key, ensure_ascii=False)}: {_laid_out(item, inner)}"
            for key, item in value.items()
        )
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, default=np.generic.item)
