"""Weighted quantiles, for the losses of boosting that renew their leaves.

Sort the values and lay them end to end on the line from 0 to 1, each as long as its fraction of
the weight. The quantile at a level is the value that lies at that point. The methods, which have
NumPy's names, differ in what they do at and near the boundary between two values.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Literal, TypeAlias

from purerf.spec.support.arithmetic import scaled

QuantileMethod: TypeAlias = Literal["inverted_cdf", "averaged_inverted_cdf", "linear", "weibull"]


def quantile(
    values: Sequence[float], weights: Sequence[float], level: float, method: QuantileMethod
) -> Fraction:
    """The quantile at a level above 0 and below 1. Every weight must be positive.

    "inverted_cdf" takes the lower value at a boundary, and "averaged_inverted_cdf" the mean of the
    two. Both minimise the quantile loss.

    The other two interpolate. Below, "linear" aims at rank 0.25 * (4 - 1) = 0.75, counting from 0.
    It takes a stretch of the line as long as an average value, starting 0.75 of such lengths from
    the beginning. A quarter of that stretch lies on 0 and the rest on 10, so its mean is 7.5.
    "weibull" aims at rank 0.25 * (4 + 1) - 1 instead.

    >>> from purerf.spec.support.quantiles import quantile
    >>> for method in "inverted_cdf", "averaged_inverted_cdf", "linear", "weibull":
    ...     print(float(quantile([0, 10, 20, 30], [1, 1, 1, 1], 0.25, method)))
    0.0
    5.0
    7.5
    2.5
    """
    pairs = sorted(zip(values, scaled(weights)[0]))
    ends = list(accumulate(weight for _, weight in pairs))
    count, total = len(pairs), ends[-1]
    if method in ("inverted_cdf", "averaged_inverted_cdf"):
        # The fractions are rounded, so that nine tenths of the weight equals a level of 0.9.
        lower = bisect_left(ends, level, key=lambda end: end / total)
        upper = bisect_right(ends, level, key=lambda end: end / total)
        other = lower if method == "inverted_cdf" else upper
        return (Fraction(pairs[lower][0]) + Fraction(pairs[other][0])) / 2

    rank = (
        Fraction(level) * (count - 1) if method == "linear" else Fraction(level) * (count + 1) - 1
    )
    length = Fraction(total, count)
    start = min(max(rank, Fraction(0)), Fraction(count - 1)) * length
    area = Fraction(0)
    for position in range(bisect_right(ends, start), bisect_left(ends, start + length) + 1):
        value, weight = pairs[position]
        end = Fraction(ends[position])
        overlap = min(end, start + length) - max(end - weight, start)
        area += Fraction(value) * overlap
    return area / length
