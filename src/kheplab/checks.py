"""Checks on arguments, so that kernels only ever see sound numbers in one layout."""

import difflib
import math
import reprlib
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab.errors import InputError
from kheplab.i18n import _

MOST_CHOICES = 30  # listed in a message
MOST_REPEATS = 10**15  # of sweeps or steps: counters stay far from overflow


def whole_number(name: str, value: Any, least: int, most: float = MOST_REPEATS) -> int:
    """`value` as an int. Floats such as 1e6 are welcome."""
    value = _plain(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and least <= value <= most and value % 1 == 0):
        raise InputError(
            _(
                "{name} must be a whole number from {least:,} to {most:,}, not {value}.",
                name=name,
                least=least,
                most=most,
                value=shown(value).removesuffix(".0"),
            )
        )
    return int(value)


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    """`value` as a finite float within the bounds."""
    value = _plain(value)
    if not (isinstance(value, int | float) and -1e300 < value < 1e300):
        message = _("{name} must be a finite number, not {value}.", name=name, value=shown(value))
    elif value < least:
        message = _(
            "{name} must be at least {least:g}, not {value}.", name=name, least=least, value=value
        )
    elif value > most:
        message = _(
            "{name} must be at most {most:g}, not {value}.", name=name, most=most, value=value
        )
    else:
        return float(value)
    raise InputError(message)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            _(
                "{name} must be one of {choices}, not {value}.",
                name=name,
                choices=", ".join(choices),
                value=shown(value),
            )
        )
    return value


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise InputError(
            _(
                "{name} must be a kheplab.{kind}, not {value}.",
                name=name,
                kind=kind.__name__,
                value=shown(value),
            )
        )


def random_seed(seed: int | None) -> int:
    """`seed` itself, or a fresh one for None."""
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    return whole_number("seed", seed, 0, 2**128)


def float_array[Float: (np.float32, np.float64)](
    name: str, values: ArrayLike, shape: tuple[int | str, ...], dtype: type[Float]
) -> NDArray[Float]:
    """A fresh C-ordered copy of `values`. A word in `shape` names an axis of any length."""
    try:
        with np.errstate(over="ignore"):
            array = np.array(values, dtype=dtype, order="C")
    except (TypeError, ValueError, OverflowError) as problem:
        raise InputError(
            _("{name} must be numbers in rows of equal length: {why}", name=name, why=problem)
        ) from None
    if array.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != found
        for wanted, found in zip(shape, array.shape, strict=True)
    ):
        raise InputError(
            _(
                "{name} must have shape {wanted}, not {found}.",
                name=name,
                wanted=str(shape).replace("'", ""),
                found=array.shape,
            )
        )
    return array


def finite_array[Float: (np.float32, np.float64)](
    name: str, values: ArrayLike, shape: tuple[int | str, ...], dtype: type[Float]
) -> NDArray[Float]:
    """A `float_array` with no NaN or infinity."""
    array = float_array(name, values, shape, dtype)
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            _(
                "{name}{place} is NaN, infinite or too large; every value must be finite.",
                name=name,
                place=place.tolist(),
            )
        )
    return array


def indices(name: str, values: Any, least: int, most: int) -> NDArray[np.int64]:
    """A list of whole numbers within the bounds. A single number may stand alone."""
    listed: Any = [values] if np.isscalar(values) else values
    numbers = finite_array(name, listed, (name,), np.float64)
    if len(wrong := numbers[(numbers < least) | (numbers > most) | (numbers % 1 != 0)]):
        first = wrong[0] if wrong[0] % 1 else int(wrong[0])
        whole_number(_("each of {name}", name=name), first, least, most)
    return numbers.astype(np.int64)


def suggestion(word: str, choices: Collection[str], list_all: bool = True) -> str:
    """The cure for a misspelt word."""
    for close in difflib.get_close_matches(word[:100], choices, 1):
        return _("Did you mean {word}?", word=close)
    listed = ", ".join(islice(choices, MOST_CHOICES)) + ", ..." * (len(choices) > MOST_CHOICES)
    return _("The choices are: {choices}.", choices=listed) if list_all else ""


def shown(value: object) -> str:
    """A short picture of a value for a message."""
    return reprlib.repr(_plain(value))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
