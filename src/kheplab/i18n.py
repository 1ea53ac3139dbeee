"""Translation of text for users. Catalogues are the `.po` files in `locale/`."""

import gettext
import io
import locale
import os
import re
from contextvars import ContextVar
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).parent / "locale"
LANGUAGE_VARIABLES = ("KHEPLAB_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
WINDOWS_LANGUAGES = {"spanish": "es"}
LANGUAGES = {"en": "English", "es": "Español"}

# Overrides the system's language for one task, as each browser of the workbench has its own.
chosen_language: ContextVar[str | None] = ContextVar("language", default=None)


def _(message: str, /, **values: object) -> str:
    """Translate `message`, then fill its `{placeholders}`."""
    return _translations(language()).gettext(message).format(**values)


def language() -> str:
    if chosen := chosen_language.get():
        return chosen
    settings = filter(None, map(os.environ.get, LANGUAGE_VARIABLES))
    name = next(settings, None) or locale.setlocale(locale.LC_CTYPE)  # this only asks
    name = re.split(r"[^a-z]", name.lower())[0]  # of es_AR.UTF-8, es-ES, or Spanish_Spain.1252
    return name if name in LANGUAGES else WINDOWS_LANGUAGES.get(name, "en")


@cache
def _translations(language: str) -> gettext.NullTranslations:
    source = CATALOGUES / f"{language}.po"
    if not source.is_file():
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    # Compiled in memory, so that a checkout needs no build step and no binary can go stale.
    compiled = io.BytesIO()
    mofile.write_mo(compiled, pofile.read_po(io.BytesIO(source.read_bytes())))
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)
