"""A network together with what its inputs and outputs mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kheplab.checks import float_array, indices, instance, number
from kheplab.errors import InputError
from kheplab.i18n import _
from kheplab.network.codes import Codes, check_table_size
from kheplab.network.network import Network
from kheplab.network.patterns import Patterns
from kheplab.network.result import TrainingResult

TARGET_RANGE = 0.8  # scaled targets fill 0.1 to 0.9, which a logistic node can reach


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a table: a label held by `codes`, or a number held as (x - offset) / scale."""

    name: str
    places: tuple[int, ...]  # among the inputs or the outputs, from 0
    codes: Codes | None = None
    offset: float = 0
    scale: float = 1

    def __post_init__(self) -> None:
        number("offset", self.offset)
        number("scale", self.scale, 1e-300)
        if len(self.places) != (width := self.codes.width if self.codes else 1):
            message = _(
                "{name} has codes of {a} values for {b} units.",
                name=self.name,
                a=width,
                b=len(self.places),
            )
            raise InputError(message)

    @classmethod
    def for_numbers(cls, name: str, place: int, values: NDArray[Any], target: bool) -> Field:
        """Numbers that a network can take as they are stay so; others are scaled."""
        values = values[~np.isnan(values)]
        if not len(values) or (values.min() >= (0 if target else -1) and values.max() <= 1):
            return cls(name, (place,))
        if not target:
            return cls(name, (place,), None, float(values.mean()), float(values.std()) or 1)
        scale = float(np.ptp(values)) / TARGET_RANGE or 1
        return cls(name, (place,), None, float(values.min() + values.max() - scale) / 2, scale)

    def encode(self, values: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
        """A row for each value. None stands for no value, and gives NaN."""
        if self.codes is None:
            numbers = float_array(self.name, values, ("rows",), np.float64)
            return ((numbers - self.offset) / self.scale)[:, np.newaxis]
        rows = np.full((len(values), self.codes.width), np.nan, np.float32)
        given = [row for row, value in enumerate(values) if value is not None]
        rows[given] = self.codes.vectors[self.codes.positions(values[row] for row in given)]
        return rows

    def decode(self, table: NDArray[np.float32]) -> list[Any]:
        """A label or a number from each whole row of inputs or outputs; None if it has only NaN."""
        own = table[:, self.places]
        numbers = own[:, 0].astype(float) * self.scale + self.offset
        values = self.codes.decode(own) if self.codes else numbers.tolist()
        absent = np.asarray(np.isnan(own).all(axis=1)).tolist()
        return [None if none else value for value, none in zip(values, absent, strict=True)]


class Fields(NamedTuple):
    inputs: tuple[Field, ...] = ()
    outputs: tuple[Field, ...] = ()


class Table(NamedTuple):
    """Patterns made from the columns of a table, and how they were made."""

    patterns: Patterns
    fields: Fields

    def network(self, *hidden: int, seed: int | None = None) -> Network:
        """A layered network for these patterns, with hidden layers of the given sizes."""
        inputs, outputs = self.patterns.widths
        return Network.layered(inputs, *hidden, outputs, seed=seed)


class Source(NamedTuple):
    """Where a model's patterns came from. Paths are from the model's own folder."""

    data: str | None = None
    validation: str | None = None  # a path, or the share that was held out
    resets: bool | None = None  # False if a project's .reset file was passed over


class Model:
    """All that `kheplab train` saves."""

    def __init__(
        self,
        training: TrainingResult | Network,
        fields: Fields | None = None,
        source: Source | None = None,
    ) -> None:
        if not isinstance(training, TrainingResult):
            instance("network", training, Network)
            training = TrainingResult(training)
        self.training, self.network = training, training.network
        self.fields, self.source = fields or Fields(), source or Source()
        topology = self.network.topology
        for side, width in zip(self.fields, (topology.inputs, len(topology.outputs)), strict=True):
            for field in side:
                indices(field.name, np.add(field.places, 1), 1, width)

    @classmethod
    def of(cls, network: Model | TrainingResult | Network) -> Model:
        return network if isinstance(network, Model) else cls(network)

    @property
    def timing(self) -> dict[str, Any]:
        """The settings of its training that a test must repeat."""
        settings = self.training.settings
        return {"ticks": settings.ticks, "blank_inputs": settings.blank_inputs}

    def unit_names(self) -> list[str]:
        """tlearn's names, or those of the table's columns."""
        topology = self.network.topology
        names = [_("bias"), *map(topology.name, range(1, topology.units))]
        sides = range(1, topology.first_node), topology.outputs.tolist()
        for fields, units in zip(self.fields, sides, strict=True):
            for field in fields:
                if field.codes is None:
                    names[units[field.places[0]]] = field.name
                elif field.codes.is_one_hot:
                    for place, label in zip(field.places, field.codes.labels, strict=True):
                        names[units[place]] = label
        return names

    def predict(self, columns: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
        """From a list of values for each input column, a list for each target column."""
        if not self.fields.inputs:
            raise InputError(_("This network has no named columns; use its own predict method."))
        outputs = self.network.predict(encode(self.fields.inputs, columns))
        return {field.name: field.decode(outputs) for field in self.fields.outputs}

    def __repr__(self) -> str:
        return repr(self.network).replace("Network", "Model")


def encode(fields: Sequence[Field], columns: Mapping[str, Any]) -> NDArray[np.float32]:
    """The columns as rows of inputs, or of targets."""
    if missing := [field.name for field in fields if field.name not in columns]:
        raise InputError(_("these columns are missing: {names}.", names=", ".join(missing)))
    lengths = {np.size(columns[field.name]) for field in fields}
    if len(lengths) > 1:
        raise InputError(_("The columns must be of equal length."))
    shape = lengths.pop(), 1 + max(max(field.places) for field in fields)
    check_table_size(*shape)
    rows = np.zeros(shape, np.float32)
    for field in fields:
        column = columns[field.name]
        with np.errstate(over="ignore"):
            rows[:, field.places] = field.encode(_listed(column))
    return rows


def _listed(column: Any) -> Any:
    if np.isscalar(column):
        return [column]
    return column if isinstance(column, np.ndarray) else list(column)
