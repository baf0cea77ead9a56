"""Check single arguments. Each function returns the plain value, or says what is wrong with it."""

from collections.abc import Collection
from math import nan
from numbers import Integral, Real
from typing import TypeVar, cast

from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from purerf.spec.support.errors import DataError, ParameterError

Permitted = TypeVar("Permitted")

# The default of a required key, so that leaving it out gets a better message than Python's own.
NO_KEY = cast(Key, None)


def whole(name: str, value: object, least: int) -> int:
    """An int of at least `least`."""
    if isinstance(value, int | Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise ParameterError(f"{name} must be a whole number of {least} or more, not {value!r}")


def not_negative(name: str, value: object) -> float:
    """A finite float of at least 0."""
    if isinstance(value, float | Real) and not isinstance(value, bool):
        number: float = value  # type: ignore[assignment]
        if 0 <= number < 2**1023:
            return float(number) + 0.0
    raise ParameterError(f"{name} must be a finite number of 0 or more, not {value!r}")


def positive(name: str, value: object, most: float) -> float:
    """A float above 0, and at most `most`."""
    if isinstance(value, float | Real) and not isinstance(value, bool) and 0 < value <= most:  # type: ignore[operator]
        return float(value)
    raise ParameterError(f"{name} must be above 0 and at most {most:,.0f}, not {value!r}")


def between(name: str, value: object, low: float, high: float) -> float:
    """A float above `low` and below `high`."""
    if isinstance(value, Real) and not isinstance(value, bool) and low < _as_float(value) < high:
        return float(value)
    raise ParameterError(f"{name} must be above {low:g} and below {high:g}, not {value!r}")


def _as_float(value: Real) -> float:
    """NaN, which is in no range, stands for a number that is too large for a float."""
    try:
        return float(value)
    except OverflowError:
        return nan


def count_or_fraction(name: str, value: object, most: int, what: str) -> int:
    """An int is a count, a float is a fraction of `most`, and None is all."""
    if value is None:
        return most
    if isinstance(value, Integral):
        if not isinstance(value, bool) and 1 <= int(value) <= most:
            return int(value)
    elif isinstance(value, Real) and 0 < _as_float(value) <= 1:
        return max(1, int(float(value) * most))
    raise ParameterError(
        f"{name} must be a count from 1 to the {most} {what}, or a fraction above 0 and"
        f" at most 1, not {value!r}"
    )


def one_of(name: str, value: object, options: Collection[Permitted]) -> Permitted:
    """One of a few named options."""
    for option in options:
        if value == option:
            return option
    raise ParameterError(f"{name} must be {' or '.join(map(repr, options))}, not {value!r}")


def check_key(key: object) -> None:
    """Refuse anything but a key. Passing a plain seed is a common mistake."""
    if key is None:
        raise ParameterError("this draws at random, so it needs a key, such as purerf.Key(42)")
    if not isinstance(key, Key):
        raise ParameterError(f"key must be a Key, such as purerf.Key(42), not {key!r}")


def check_dataset(data: object) -> None:
    """Refuse anything but a data set. Passing plain rows is a common mistake."""
    if not isinstance(data, Dataset):
        raise ParameterError(
            f"data must be a Dataset, not a {type(data).__name__};"
            " build one with purerf.classification, purerf.regression or purerf.read_csv"
        )
    if not data.targets:
        raise DataError("the data has no targets, so it suits only an isolation forest")


def check_labelled(data: Dataset, what: str) -> None:
    """Refuse regression data, for the models that only classify."""
    check_dataset(data)
    if data.task != "classification":
        raise ParameterError(f"{what} predicts labels, and this data is for regression")
