"""The mean and the standard deviation of repeated measurements."""

from collections.abc import Iterable
from math import hypot, nan, sqrt

from attrs import field, frozen

from purerf.analysis.float_range import finite
from purerf.spec.support.arithmetic import exact_sum


@frozen
class Spread:
    """Some values, their mean, and their sample standard deviation, which for one value is NaN."""

    mean: float
    deviation: float
    values: tuple[float, ...] = field(repr=False)


def spread_of(values: Iterable[float]) -> Spread:
    """Summarise at least one value.

    >>> from purerf.analysis.spread import spread_of
    >>> spread_of([1, 3, 5])
    Spread(mean=3.0, deviation=2.0)
    """
    given = tuple(values)
    mean = float(exact_sum(map(finite, given)) / len(given))
    if len(given) == 1:
        return Spread(mean, nan, given)
    distance = finite(hypot(*[value - mean for value in given]))
    return Spread(mean, distance / sqrt(len(given) - 1), given)
