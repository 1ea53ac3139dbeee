"""`verify`: what a network answers to a set of patterns, and how much of it is right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import instance
from kheplab.network.codes import Codes, check_table_size
from kheplab.network.model import Field, Model
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult

KNOWN_LEVELS = ((0, 1), (-1, 1), (np.float32(0.1), np.float32(0.9)))


@dataclass(frozen=True, eq=False)
class Answers:
    """For one field, what was `wanted` (None for no target) and what was `given`, by pattern."""

    name: str
    wanted: list[Any] = field(repr=False)
    given: list[Any] = field(repr=False)
    labels: tuple[str, ...] = ()  # none for a field of numbers

    @property
    def pairs(self) -> list[tuple[Any, Any]]:
        return [pair for pair in zip(self.wanted, self.given, strict=True) if pair[0] is not None]

    @property
    def accuracy(self) -> float | None:
        """The share of labels that are right."""
        pairs = self.pairs if self.labels else []
        return sum(wanted == given for wanted, given in pairs) / len(pairs) if pairs else None

    @property
    def mean_miss(self) -> float | None:
        """For numbers: the mean absolute error, in the column's own units."""
        pairs = [] if self.labels else self.pairs
        return float(np.abs(np.diff(pairs)).mean()) if pairs else None

    @property
    def confusion(self) -> NDArray[np.int64]:
        """Counts, with a row for each wanted label and a column for each given one."""
        check_table_size(len(self.labels), len(self.labels))
        place = {label: position for position, label in enumerate(self.labels)}
        counts = np.zeros((len(place), len(place)), np.int64)
        for wanted, given in self.pairs if place else []:
            counts[place[wanted], place[given]] += 1
        return counts


class _Labeller(NamedTuple):
    name: str
    read: Callable[[NDArray[np.float32]], list[Any]]  # rows of outputs, or of targets
    places: Sequence[int]
    labels: tuple[str, ...] | None  # None for whichever turn up


class Report:
    """What `verify` found. It goes through the patterns in parts, to keep only what it must."""

    def __init__(
        self,
        network: Network,
        patterns: Patterns,
        fields: Sequence[Field],
        settings: dict[str, Any],
    ) -> None:
        self._parts = partial(network.probe_in_parts, patterns, **settings)
        labellers = [
            _Labeller(one.name, one.decode, one.places, one.codes.labels if one.codes else ())
            for one in fields
        ] or _guessed(patterns)
        errors, given = [], [list[Any]() for _labeller in labellers]
        for which, outputs in self._parts():
            errors.append(patterns.errors(which, outputs))
            ignored = np.isnan(patterns.coded_targets.take(which))
            for labeller, so_far in zip(labellers, given, strict=True):
                # Outputs that do not matter must not sway the label, unless none matters.
                judged = ~ignored[:, labeller.places].all(axis=1, keepdims=True)
                so_far += labeller.read(np.where(ignored & judged, np.nan, outputs))

        self.errors = np.concatenate(errors).astype(float)  # half of each pattern's sum of squares
        self.rms = float(np.sqrt(2 * self.errors.mean())) if patterns.has_targets else None
        self.answers = tuple(map(partial(_answers, patterns), labellers, given, strict=True))
        self.accuracy = _share_right([one for one in self.answers if one.labels])

    @cached_property
    def outputs(self) -> NDArray[np.float32]:
        """Of shape (patterns, outputs)."""
        return np.concatenate([outputs for _which, outputs in self._parts()])

    def outputs_at(self, positions: Sequence[int]) -> NDArray[np.float32]:
        """Of a few patterns, in ascending order."""
        return np.concatenate(
            [
                outputs[[row - which.start for row in positions if which.start <= row < which.stop]]
                for which, outputs in self._parts()
            ]
        )

    def __repr__(self) -> str:
        return f"<Report: rms={self.rms}, accuracy={self.accuracy}>"


def verify(
    network: Network | TrainingResult | Model,
    patterns: Patterns,
    codes: Codes | Sequence[Field] | None = None,
    **settings: Any,
) -> Report:
    """Test on one pass. `codes` turn outputs into labels; a model brings its own.

    Without any, targets with one unit on are judged by the most active output, and other
    two-valued targets output by output. The `accuracy` is the share with every label right.
    """
    model = Model.of(network)
    model.network.check_fit(patterns)
    if codes is not None:
        model = Model(model.training, model.fields._replace(outputs=output_fields(codes)))
    return Report(model.network, patterns, model.fields.outputs, model.timing | settings)


def output_fields(codes: Codes | Sequence[Field]) -> tuple[Field, ...]:
    if isinstance(codes, list | tuple) and all(isinstance(one, Field) for one in codes):
        return tuple(codes)
    instance("codes", codes, Codes)
    assert isinstance(codes, Codes)
    return (Field("output", tuple(range(codes.width)), codes),)


def _answers(patterns: Patterns, labeller: _Labeller, given: list[Any]) -> Answers:
    codes, rows = patterns.coded_targets
    of_codes = labeller.read(codes)
    wanted, labels = [of_codes[row] for row in rows.tolist()], labeller.labels
    if labels is None:
        labels = tuple(sorted({*wanted, *given} - {None}))
    return Answers(labeller.name, wanted, given, labels)


def _share_right(answers: Sequence[Answers]) -> float | None:
    """Among the patterns that have a target."""
    wanted = np.array([one.wanted for one in answers], object)
    judged = np.not_equal(wanted, np.array(None))
    if not judged.any():
        return None
    wrong = judged & (wanted != np.array([one.given for one in answers], object))
    return float(1 - np.sum(wrong.any(axis=0)) / np.sum(judged.any(axis=0)))


def _guessed(patterns: Patterns) -> list[_Labeller]:
    """Labels for two-valued targets: the number of the unit that is on, or else all the bits."""
    codes, rows = patterns.coded_targets
    targets = codes[np.unique(rows)]
    targets = targets[~np.isnan(targets).all(axis=1)]
    values, width = targets[~np.isnan(targets)], codes.shape[1]
    if not len(values):
        return []
    for low, high in (*KNOWN_LEVELS, (values.min(), values.max())):
        if low < high and ((values == low) | (values == high)).all():
            break
    else:
        return []

    def winners(table: NDArray[np.float32]) -> list[str | None]:
        units = np.where(np.isnan(table[:, 0]), 0, 1 + table.argmax(axis=1))
        return [names[unit] for unit in units.tolist()]

    def bits(table: NDArray[np.float32]) -> list[str | None]:
        signs = np.where(np.isnan(table), b"*", np.where(table > (low + high) / 2, b"1", b"0"))
        texts = np.ascontiguousarray(signs).view(f"S{width}").ravel().astype(str).tolist()
        return [text if text.strip("*") else None for text in texts]

    if width > 1 and values.size == targets.size and ((targets == high).sum(axis=1) == 1).all():
        numbers = tuple(str(unit) for unit in range(1, width + 1))
        names = (None, *numbers)
        return [_Labeller("output", winners, range(width), numbers)]
    return [_Labeller("output", bits, range(width), None)]
