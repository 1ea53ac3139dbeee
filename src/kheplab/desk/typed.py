"""Numbers as people type them into a field."""

import re
import secrets

from kheplab.checks import number, whole_number
from kheplab.formats.files import decimal

GROUPED = re.compile(r"[1-9]\d{0,2}([., ]\d{3})+")


def new_seed() -> int:
    """Short enough to note down and type again."""
    return 1 + secrets.randbelow(9_999)


def typed_number(name: str, text: str, least: float, most: float, whole: bool = False) -> float:
    """0,2 is 0.2. Where only a whole number will do, 20.000 and 20,000 are twenty thousand."""
    text = text.strip().replace("−", "-")
    if not whole:
        return number(name, decimal(name, text), least, most)
    digits = re.sub(r"\D", "", text) if GROUPED.fullmatch(text) else text
    return whole_number(name, decimal(name, digits), int(least), most)
