"""`verify`: what a network answers to a set of patterns, and how much of it is right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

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


@dataclass(frozen=True, eq=False)
class Report:
    outputs: NDArray[np.float32] = field(repr=False)  # (patterns, outputs)
    errors: NDArray[np.float64] = field(repr=False)  # half of each pattern's sum of squares
    answers: tuple[Answers, ...] = field(repr=False)
    rms: float | None  # as in tlearn's log; None with no targets
    accuracy: float | None  # the share of patterns with every label right; None with no labels


def verify(
    network: Network | TrainingResult | Model,
    patterns: Patterns,
    codes: Codes | Sequence[Field] | None = None,
    **settings: Any,
) -> Report:
    """Test on one pass. `codes` turn outputs into labels; a model brings its own.

    Without any, targets with one unit on are judged by the most active output, and other
    two-valued targets output by output.
    """
    model = Model.of(network)
    outputs, targets = model.network.probe(patterns, **model.timing | settings), patterns.targets
    fields = model.fields.outputs if codes is None else output_fields(codes)
    Model(model.network, model.fields._replace(outputs=fields))  # checks that they fit
    answers = tuple(_answers(one, targets, outputs) for one in fields) or _guessed(targets, outputs)

    errors = np.nansum(np.square(outputs.astype(float) - targets), axis=1) / 2
    rms = float(np.sqrt(2 * errors.mean())) if patterns.has_targets else None
    right = np.ones(len(patterns), bool)
    judged = ~right
    for labelled in (one for one in answers if one.labels):
        wanted, given = np.array(labelled.wanted, object), np.array(labelled.given, object)
        has_target = np.array([label is not None for label in labelled.wanted])
        judged, right = judged | has_target, right & ((wanted == given) | ~has_target)
    return Report(
        outputs, errors, answers, rms, float(right[judged].mean()) if judged.any() else None
    )


def output_fields(codes: Codes | Sequence[Field]) -> tuple[Field, ...]:
    if isinstance(codes, list | tuple) and all(isinstance(one, Field) for one in codes):
        return tuple(codes)
    instance("codes", codes, Codes)
    assert isinstance(codes, Codes)
    return (Field("output", tuple(range(codes.width)), codes),)


def _answers(field: Field, targets: NDArray[np.float32], outputs: NDArray[np.float32]) -> Answers:
    labels = field.codes.labels if field.codes else ()
    # Outputs that do not matter must not sway the label, unless none matters.
    ignored = np.isnan(targets) & ~np.isnan(targets[:, field.places]).all(axis=1, keepdims=True)
    given = field.decode(np.where(ignored, np.nan, outputs))
    return Answers(field.name, field.decode(targets), given, labels)


def _guessed(targets: NDArray[np.float32], outputs: NDArray[np.float32]) -> tuple[Answers, ...]:
    """Labels for two-valued targets: the number of the unit that is on, or else all the bits."""
    ignored = np.isnan(targets)
    values = targets[~ignored]
    if not len(values):
        return ()
    for low, high in (*KNOWN_LEVELS, (values.min(), values.max())):
        if low < high and ((values == low) | (values == high)).all():
            break
    else:
        return ()
    judged, width = np.asarray(~ignored.all(axis=1)), targets.shape[1]
    if (
        width > 1
        and ((targets[judged] == high).sum(axis=1) == 1).all()
        and not ignored[judged].any()
    ):
        labels = tuple(str(unit) for unit in range(1, width + 1))
        wanted, given = ([labels[unit] for unit in table.argmax(1)] for table in (targets, outputs))
    else:
        hidden = ignored & judged[:, np.newaxis]
        bits = (
            np.where(hidden, b"*", np.where(table > (low + high) / 2, b"1", b"0"))
            for table in (targets, outputs)
        )
        wanted, given = (table.view(f"S{width}").ravel().astype(str).tolist() for table in bits)
        labels = tuple(sorted({*wanted, *given}))
    with_gaps = [label if counts else None for label, counts in zip(wanted, judged, strict=True)]
    return (Answers("output", with_gaps, given, labels),)
