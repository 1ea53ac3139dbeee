"""Checks a file's fields against a schema, and says what is wrong in the user's language."""

from typing import Any, get_args

import pydantic

from kheplab.checks import shown, suggestion
from kheplab.formats.files import PathLike, file_error
from kheplab.i18n import _


def validated[Schema: pydantic.BaseModel](
    schema: type[Schema], fields: Any, path: PathLike, within: str = ""
) -> Schema:
    """`within` says where in the file the fields are."""
    try:
        return schema.model_validate(fields)
    except pydantic.ValidationError as problems:
        # A misspelt key also leaves one missing, and its cure is the better one.
        first = min(problems.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = within + ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        known = _keys_beside(schema, first["loc"])
        cure = suggestion(str(first["loc"][-1]), known, list_all=bool(known))
        why = _("there is no such key")
    elif first["type"] == "missing":
        why, cure = _("this key is needed"), ""
    else:
        why = _reason(first["type"], first.get("ctx", {})) or first["msg"]
        cure = _("Found {value}.", value=shown(first["input"]))
    raise file_error(path, f"{_('at {place}: {why}.', place=place, why=why)} {cure}".strip())


def _reason(kind: str, details: dict[str, Any]) -> str | None:
    if kind == "greater_than_equal":
        return _("it must be at least {least}", least=details["ge"])
    if kind == "less_than_equal":
        return _("it must be at most {most}", most=details["le"])
    if kind == "too_short":
        return _("it needs at least {least} items", least=details["min_length"])
    a_list, keys = _("it must be a list, in [ ]"), _("it must be a table of keys and values")
    return {
        "int": _("it must be a whole number"),
        "float": _("it must be a number"),
        "finite": _("it must be a finite number"),
        "bool": _("it must be true or false"),
        "string": _("it must be text, in quotation marks"),
        **dict.fromkeys(("list", "tuple"), a_list),
        **dict.fromkeys(("dict", "model"), keys),
    }.get(kind.partition("_")[0])


def _keys_beside(schema: Any, place: tuple[int | str, ...]) -> list[str]:
    for key in place[:-1]:
        if not (field := schema.model_fields.get(key)):
            return []
        inner = (field.annotation, *get_args(field.annotation))
        if not (schema := next((one for one in inner if hasattr(one, "model_fields")), None)):
            return []
    return [*schema.model_fields]
