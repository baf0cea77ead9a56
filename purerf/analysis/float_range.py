"""Squared errors leave the range of a float long before the targets do."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import inf, isinf

from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.data import Dataset
from purerf.spec.support.errors import DataError
from purerf.spec.support.logarithms import Exact

# The square of a smaller difference is too close to the smallest float to keep its digits.
SMALLEST_RANGE = 1e-150

TOO_LARGE = (
    "the squared errors are too large for a float. The model may have diverged. If the targets are"
    " that large, divide them by a constant."
)
TOO_SMALL = (
    "the targets are so close together that their squared errors round to zero;"
    " multiply them by a constant"
)


def rounded(number: Exact | float) -> float:
    """The nearest float, which past the largest one is infinite."""
    try:
        return float(number)
    except OverflowError:
        return inf if number > Fraction(0) else -inf


def finite(number: Exact | float) -> float:
    """The nearest float, for a number that goes into further arithmetic."""
    if isinf(nearest := rounded(number)):
        raise DataError(TOO_LARGE)
    return nearest


@contextmanager
def refusing_overflow() -> Iterator[None]:
    """Give an overflow in float arithmetic the same message as `finite`."""
    try:
        yield
    except OverflowError:
        raise DataError(TOO_LARGE) from None


def check_squares_differ(data: Dataset) -> None:
    """If every squared error were zero, all models and all features would seem alike."""
    if data.task == "classification":
        return
    if 0 < max(max(column) - min(column) for column in columns_of(data.targets)) < SMALLEST_RANGE:
        raise DataError(TOO_SMALL)
