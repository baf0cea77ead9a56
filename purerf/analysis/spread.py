"""The mean and the spread of repeated measurements."""

from collections.abc import Iterable
from fractions import Fraction
from math import hypot, isfinite, nan, sqrt

from attrs import field, frozen


@frozen
class Spread:
    """Some values, their mean, and their sample standard deviation, which for one value is NaN."""

    mean: float
    deviation: float
    values: tuple[float, ...] = field(repr=False)


def spread_of(values: Iterable[float]) -> Spread:
    """Summarise at least one value.

    >>> spread_of([1, 3, 5])
    Spread(mean=3.0, deviation=2.0)
    """
    given = tuple(values)
    finite = all(map(isfinite, given))
    mean = float(sum(map(Fraction, given)) / len(given)) if finite else sum(given)
    distance = hypot(*[value - mean for value in given])
    return Spread(mean, distance / sqrt(len(given) - 1) if len(given) > 1 else nan, given)
