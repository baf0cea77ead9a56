"""Monotone constraints: a prediction that never falls, or never rises, as a feature rises.

It is not enough to order the two sides of each split on the feature, because later splits could
lift a leaf on the low side above a leaf on the high side. So each node has bounds. A split on a
constrained feature takes the point halfway between the values of its two sides, and makes it the
upper bound of the low side and the lower bound of the high side. Leaves are clipped to them.

A direction of 1 means that the prediction never falls, and -1 that it never rises. With two
classes, the constrained value is the probability of the second.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.spec.data import Samples
from purerf.spec.limits import Limits
from purerf.spec.questions import AtMost, Question
from purerf.spec.splits import Split

# What a leaf of some samples would predict. Its last number is the constrained one.
LeafValue: TypeAlias = Callable[[Samples], tuple[Fraction, ...]]


@frozen
class Bounds:
    """The least and the greatest value of a node's leaves. None is no bound."""

    low: Fraction | None = None
    high: Fraction | None = None

    def clip(self, value: Fraction) -> Fraction:
        """The nearest value that is within the bounds."""
        value = value if self.low is None else max(value, self.low)
        return value if self.high is None else min(value, self.high)


UNBOUNDED = Bounds()


def direction_of(question: Question, limits: Limits) -> int:
    """The constraint on a question. Only a threshold has a low side and a high side."""
    is_constrained = limits.monotonic_cst and isinstance(question, AtMost)
    return limits.monotonic_cst[question.feature] if is_constrained else 0


def clipped(bounds: Bounds, value: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    """A leaf's value, moved within its bounds. Two class probabilities still add up to 1."""
    last = bounds.clip(value[-1])
    return (1 - last, last) if len(value) == 2 else (*value[:-1], last)


def keeps_constraint(split: Split, bounds: Bounds, limits: Limits, value: LeafValue) -> bool:
    """Whether a split is legal at a node with these bounds."""
    if not (direction := direction_of(split.question, limits)):
        return True
    return keeps_order(bounds, direction, value(split.left)[-1], value(split.right)[-1])


def bounds_below(
    split: Split, bounds: Bounds, limits: Limits, value: LeafValue
) -> tuple[Bounds, Bounds]:
    """The bounds that a node hands to the two sides of its split."""
    if not (direction := direction_of(split.question, limits)):
        return bounds, bounds
    return child_bounds(bounds, direction, value(split.left)[-1], value(split.right)[-1])


def keeps_order(bounds: Bounds, direction: int, left: Fraction, right: Fraction) -> bool:
    """A split on a constrained feature needs its two values within the bounds, and in order."""
    is_within = bounds.clip(left) == left and bounds.clip(right) == right
    return is_within and direction * (right - left) >= 0


def child_bounds(
    bounds: Bounds, direction: int, left: Fraction, right: Fraction
) -> tuple[Bounds, Bounds]:
    """The bounds of a split's two sides, given their values.

    >>> from fractions import Fraction
    >>> from purerf.spec.monotone import Bounds, child_bounds
    >>> child_bounds(Bounds(), 1, Fraction(2), Fraction(6))
    (Bounds(low=None, high=Fraction(4, 1)), Bounds(low=Fraction(4, 1), high=None))
    """
    if direction == 0:
        return bounds, bounds
    middle = (left + right) / 2
    below, above = evolve(bounds, high=middle), evolve(bounds, low=middle)
    return (below, above) if direction > 0 else (above, below)
