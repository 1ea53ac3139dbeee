"""How large a file may be. Parsing takes many times its size, so it is measured first."""

from typing import NamedTuple

from kheplab.i18n import _

MOST_JSON_VALUES, MOST_JSON_KEYS = 20_000_000, 1_000_000


class Limit(NamedTuple):
    megabytes: int
    lines: int
    is_json: bool = False

    @property
    def size(self) -> int:
        return self.megabytes * 10**6

    def excess(self, data: bytes) -> str | None:
        """What is too large about this content, if anything is."""
        if len(data) > self.size:
            return _("the file is over the limit of {n} MB.", n=self.megabytes)
        if len(data) > self.lines and max(map(data.count, b"\n\r")) > self.lines:
            return _("the file is over the limit of {n:,} lines.", n=self.lines)
        if self.is_json and (
            data.count(b",") > MOST_JSON_VALUES or sum(map(data.count, b":[{")) > MOST_JSON_KEYS
        ):
            return _(
                "the file is over the limit of {a:,} values, or of {b:,} keys and lists.",
                a=MOST_JSON_VALUES,
                b=MOST_JSON_KEYS,
            )
        return None


NUMBERS = Limit(200, 25_000_000)  # tlearn's patterns, weights and logs, and any other file
JSON = Limit(200, 25_000_000, is_json=True)
TABLE = Limit(200, 5_000_000)
CODES = Limit(50, 200_000)
DESCRIPTION = Limit(20, 1_000_000)  # of a network, a robot or a world, in another program's format
EXPERIMENT = Limit(1, 100_000)
