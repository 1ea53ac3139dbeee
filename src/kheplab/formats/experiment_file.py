"""Experiments in TOML: conditions to run with each of some seeds."""

import math
import tomllib
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from kheplab import defaults
from kheplab.checks import one_of, shown, whole_number
from kheplab.formats.files import PathLike, as_path, blaming, file_error, read_text
from kheplab.formats.json_schema import Entry, EvolveEntry
from kheplab.formats.json_text import format_of
from kheplab.formats.limits import EXPERIMENT
from kheplab.formats.reasons import validated
from kheplab.i18n import _

FORMAT = "kheplab-experiment"
MOST_CONDITIONS, MOST_SEEDS = 1_000, 10_000


class _Strict(Entry):
    model_config = ConfigDict(strict=True)  # true is not 1, and "8" is not 8


class TrainEntry(_Strict):
    source: str
    test: str | None = None
    targets: list[str] = []
    classes: list[str] = []
    ignore: list[str] = []
    hidden: int | None = Field(default=None, ge=0)
    sweeps: int | None = Field(default=None, ge=0)
    rate: float | None = None
    momentum: float | None = None
    order: str | None = None
    loss: str | None = None
    rule: str | None = None
    copies: int | None = None
    update_every: int | None = None
    tolerance: float | None = None


class TeachEntry(_Strict):
    patterns: str | None = None
    hidden: int = defaults.HIDDEN
    sweeps: int | None = Field(default=None, ge=0)
    rate: float = defaults.RATE
    momentum: float = defaults.MOMENTUM
    tolerance: float = defaults.TOLERANCE
    two_level: bool = False


class FixedEntry(_Strict):
    controller: str


class TestEntry(_Strict):
    worlds: list[str] = Field(default=[defaults.WORLD], min_length=1)
    runs: int = Field(default=defaults.SCORED_RUNS, ge=1, le=10**6)
    steps: int = Field(default=defaults.SCORED_STEPS, ge=1, le=10**12)


class _File(_Strict):
    title: str = ""
    seeds: int = Field(default=1, ge=1, le=MOST_SEEDS)
    first_seed: int = Field(default=1, ge=0, le=10**15)
    test: TestEntry = Field(default_factory=TestEntry)
    condition: list[dict[str, Any]] = Field(min_length=1)


class _Heading(_Strict):
    name: str = ""
    method: str
    vary: dict[str, list[Any]] = {}


Method = TrainEntry | TeachEntry | EvolveEntry | FixedEntry
METHODS: dict[str, type[Method]] = {
    "train": TrainEntry,
    "teach": TeachEntry,
    "evolve": EvolveEntry,
    "fixed": FixedEntry,
}


class Condition(NamedTuple):
    name: str
    place: str  # in the file, for messages
    varied: dict[str, Any]
    method: Method


class Experiment(NamedTuple):
    path: Path
    text: str
    title: str
    seeds: range
    test: TestEntry
    conditions: list[Condition]


def read_experiment(path: PathLike) -> Experiment:
    """A condition with `vary` becomes one for each combination of the values listed there."""
    text = read_text(path, EXPERIMENT)
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as problem:
        cure = _("Text needs quotation marks, and decimals a point.")
        raise file_error(
            path, _("this is not valid TOML: {why}.", why=problem) + " " + cure
        ) from None
    format_of(fields, path, [FORMAT])
    whole, conditions = validated(_File, fields, path), list[Condition]()
    for number, table in enumerate(whole.condition, 1):
        conditions += _conditions(table, _("condition {n}, ", n=number), path, len(conditions))
    names = [condition.name.casefold() for condition in conditions]
    for position, condition in enumerate(conditions):
        if condition.name.casefold() in names[:position]:
            why = _(
                "{name} is the name of an earlier one; give each its own",
                name=shown(condition.name),
            )
            raise file_error(path, _("at {place}: {why}.", place=condition.place + "name", why=why))
    seeds = range(whole.first_seed, whole.first_seed + whole.seeds)
    return Experiment(
        as_path(path), text, whole.title or as_path(path).stem, seeds, whole.test, conditions
    )


def _conditions(table: dict[str, Any], place: str, path: PathLike, earlier: int) -> list[Condition]:
    for key in sorted(table.keys() & {"seeds", "first_seed", "title"}):
        why = _("it belongs at the top of the file, above every [ ] line")
        raise file_error(path, _("at {place}: {why}.", place=place + key, why=why))
    own = {key: table.pop(key) for key in _Heading.model_fields if key in table}
    with blaming(path):
        one_of(place + "method", own.get("method"), METHODS)
        heading = validated(_Heading, own, path, place)
        count = math.prod(map(len, heading.vary.values()))
        whole_number(place + _("the number of conditions"), count, 1, MOST_CONDITIONS - earlier)
    for key in heading.vary.keys() & table.keys():
        why = _("it is also under vary; keep one of the two")
        raise file_error(path, _("at {place}: {why}.", place=place + key, why=why))
    conditions = []
    for values in product(*heading.vary.values()):
        varied = dict(zip(heading.vary, values, strict=True))
        words = [
            heading.name or ("" if varied else heading.method),
            *(f"{k} {v}" for k, v in varied.items()),
        ]
        method = validated(METHODS[heading.method], table | varied, path, place)
        conditions.append(Condition(", ".join(filter(None, words)), place, varied, method))
    return conditions
