"""Exact sums of floats, and the rounding of their results."""

import sys
from collections.abc import Iterable
from fractions import Fraction
from math import copysign, inf
from operator import mul
from struct import Struct

from purerf.spec.support.logarithms import Exact

_FLOAT32 = Struct("<f")


def scaled(numbers: Iterable[float]) -> tuple[list[int], int]:
    """The numbers times the least power of two that makes them all whole, and that power.

    >>> from purerf.spec.support.arithmetic import scaled
    >>> scaled([0.5, 3, -0.25])
    ([2, 12, -1], 4)
    """
    ratios = [number.as_integer_ratio() for number in numbers]
    scale = max([denominator for _, denominator in ratios], default=1)
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def exact_sum(numbers: Iterable[float]) -> Fraction:
    """The sum, without rounding."""
    whole_numbers, scale = scaled(numbers)
    return Fraction(sum(whole_numbers), scale)


def weighted_sum(weights: Iterable[float], numbers: Iterable[float]) -> Fraction:
    """The sum of the products, without rounding.

    >>> from purerf.spec.support.arithmetic import weighted_sum
    >>> weighted_sum([1, 1, 0.5], [1e30, -1e30, 3])
    Fraction(3, 2)
    """
    (left, left_scale), (right, right_scale) = scaled(weights), scaled(numbers)
    return Fraction(sum(map(mul, left, right)), left_scale * right_scale)


def finite_float(number: Exact) -> float:
    """The nearest finite float, so that a number past the largest float can still be saved."""
    try:
        return float(number)
    except OverflowError:
        return sys.float_info.max if number > Fraction(0) else -sys.float_info.max


def float32(number: float) -> float:
    """The nearest float32, ties to even.

    >>> from purerf.spec.support.arithmetic import float32
    >>> float32(16777217), float32(1e39)
    (16777216.0, inf)
    """
    try:
        rounded: float = _FLOAT32.unpack(_FLOAT32.pack(number))[0]
    except OverflowError:
        return copysign(inf, number)
    return rounded
