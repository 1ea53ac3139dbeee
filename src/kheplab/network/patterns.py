"""What a network is taught: inputs, and the outputs wanted for them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.checks import finite_array, float_array, indices
from kheplab.errors import InputError
from kheplab.frozen import Frozen
from kheplab.i18n import _


class Coded(NamedTuple):
    """Pattern p is `codes[rows[p]]`, so a long text needs only one code for each of its words."""

    codes: NDArray[np.float32]
    rows: NDArray[np.int64]

    def take(self, which: slice | list[int]) -> NDArray[np.float32]:
        return self.codes[self.rows[which]]

    def spelled_out(self) -> NDArray[np.float32]:
        in_turn = np.array_equal(self.rows, np.arange(len(self.codes)))
        return _read_only(self.codes if in_turn else self.codes[self.rows])


class Patterns(Frozen):
    """`inputs` of shape (patterns, inputs) and `targets` of shape (patterns, outputs).

    Where `ignore` is true an output has no target, and `targets` shows NaN. A recurrent network is
    brought to rest before each pattern whose position, from 0, is in `resets`.
    """

    def __init__(
        self,
        inputs: ArrayLike | Coded,
        targets: ArrayLike | Coded,
        *,
        ignore: ArrayLike | None = None,
        resets: ArrayLike = (),
        labels: Iterable[object] | None = None,
    ) -> None:
        self.coded_inputs = _coded("inputs", inputs, "patterns", None)
        self.coded_targets = _coded("targets", targets, len(self), ignore)
        if not len(self):
            raise InputError(_("There are no patterns; at least one is needed."))
        self.resets = np.unique(indices("resets", resets, 0, len(self) - 1))
        self.labels = None if labels is None else tuple(map(str, labels))
        if self.labels is not None and len(self.labels) != len(self):
            raise InputError(
                _("There are {a} labels for {b} patterns.", a=len(self.labels), b=len(self))
            )

    @property
    def inputs(self) -> NDArray[np.float32]:
        return self.coded_inputs.spelled_out()

    @property
    def targets(self) -> NDArray[np.float32]:
        return self.coded_targets.spelled_out()

    @property
    def widths(self) -> tuple[int, int]:
        """The numbers of inputs and of targets in a pattern."""
        return self.coded_inputs.codes.shape[1], self.coded_targets.codes.shape[1]

    @property
    def has_targets(self) -> bool:
        codes, rows = self.coded_targets
        return not np.asarray(np.isnan(codes).all(axis=1))[rows].all()

    def errors(self, which: slice, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """Half the sum of squared errors, for each of some patterns."""
        with np.errstate(over="ignore"):
            misses = outputs - self.coded_targets.take(which)
            return np.asarray(np.nansum(misses * misses, axis=1) / 2)

    def labelled(self, labels: Iterable[object]) -> Patterns:
        return Patterns(self.coded_inputs, self.coded_targets, resets=self.resets, labels=labels)

    def __getitem__(self, which: Any) -> Patterns:
        """Some of the patterns, by a slice, a list of positions or a mask."""
        chosen = np.atleast_1d(np.arange(len(self))[which])
        return Patterns(
            Coded(self.coded_inputs.codes, self.coded_inputs.rows[chosen]),
            Coded(self.coded_targets.codes, self.coded_targets.rows[chosen]),
            resets=np.flatnonzero(np.isin(chosen, self.resets)),
            labels=self.labels and [self.labels[position] for position in chosen],
        )

    def __len__(self) -> int:
        return len(self.coded_inputs.rows)

    def __repr__(self) -> str:
        return "<Patterns: {} of {} inputs and {} targets>".format(len(self), *self.widths)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            for array in value if isinstance(value, Coded) else ():
                _read_only(array)
        super().__setstate__(state)


def _coded(name: str, values: Any, count: int | str, ignore: ArrayLike | None) -> Coded:
    if isinstance(values, Coded):
        codes = float_array(name, values.codes, ("codes", name), np.float32)
        rows = finite_array(name, values.rows, (count,), np.float64)
        return Coded(codes, indices(name, rows, 0, len(codes) - 1))
    shape = (count, "outputs" if name == "targets" else name)
    if ignore is None:
        codes = finite_array(name, values, shape, np.float32)
    else:
        codes = float_array(name, values, shape, np.float32)
        ignored = finite_array("ignore", ignore, codes.shape, np.float32) != 0
        codes = finite_array(name, np.where(ignored, 0, codes), shape, np.float32)
        codes[ignored] = np.nan
    return Coded(codes, np.arange(len(codes), dtype=np.int64))


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
