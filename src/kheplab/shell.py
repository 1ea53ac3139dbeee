"""Commands that are printed for the user to paste."""

import os
import re
import shlex


def quoted(path: str | os.PathLike[str]) -> str:
    """As one word. Windows' prompt knows only double quotes, and no name there can hold one."""
    word = os.fspath(path)
    if os.name == "nt":
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'
    return shlex.quote(word)
