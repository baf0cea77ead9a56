"""Monotone constraints: a prediction that never falls, or never rises, as a feature rises.

It is not enough to order the two sides of each split on the feature, because later splits could
lift a leaf on the low side above a leaf on the high side. So each node has bounds. A split on a
constrained feature takes the point halfway between the values of its two sides, and makes it the
upper bound of the low side and the lower bound of the high side. Leaves are clipped to them.

A direction of 1 means that the prediction never falls, and -1 that it never rises. With two
classes, the constrained value is the probability of the second.
"""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve, frozen

from purerf.spec.data import Label, Samples, Task
from purerf.spec.impurity import Criterion
from purerf.spec.questions import AtMost, Question
from purerf.spec.splits import Split
from purerf.spec.support.logarithms import Exact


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


class BoundedCriterion(Criterion):
    """A criterion whose impurity depends on the bounds, because it scores the clipped leaf."""

    def within(self, bounds: Bounds) -> Criterion:
        raise NotImplementedError


def within(criterion: Criterion, bounds: Bounds) -> Criterion:
    """A criterion as it is at a node with these bounds."""
    return criterion.within(bounds) if isinstance(criterion, BoundedCriterion) else criterion


@frozen
class Constrained(Criterion):
    """Another criterion, at one node of a tree that has monotone constraints."""

    criterion: Criterion
    directions: Sequence[int]
    labels: Sequence[Label]
    bounds: Bounds = UNBOUNDED

    @property
    def task(self) -> Task:  # type: ignore[override]
        return self.criterion.task

    def impurity(self, samples: Samples) -> Exact:
        return within(self.criterion, self.bounds).impurity(samples)

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> tuple[Fraction, ...]:
        return clipped(self.bounds, within(self.criterion, self.bounds).leaf_value(samples, labels))

    def accepts_gain(self, gain: Exact, weight: Fraction) -> bool:
        return self.criterion.accepts_gain(gain, weight)

    def allows(self, split: Split) -> bool:
        if not self.criterion.allows(split):
            return False
        direction = direction_of(split.question, self.directions)
        return direction == 0 or keeps_order(self.bounds, direction, *self._values(split))

    def below(self, split: Split) -> tuple[Criterion, Criterion]:
        direction = direction_of(split.question, self.directions)
        left, right = child_bounds(self.bounds, direction, *self._values(split))
        return evolve(self, bounds=left), evolve(self, bounds=right)

    def _values(self, split: Split) -> tuple[Fraction, Fraction]:
        """The constrained value of each side, which is the last number of its prediction."""
        value = within(self.criterion, self.bounds).leaf_value
        return value(split.left, self.labels)[-1], value(split.right, self.labels)[-1]


def direction_of(question: Question, directions: Sequence[int]) -> int:
    """The constraint on a question. Only a threshold has a low side and a high side."""
    return directions[question.feature] if directions and isinstance(question, AtMost) else 0


def clipped(bounds: Bounds, value: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    """A leaf's value, moved within its bounds. Two class probabilities still add up to 1."""
    last = bounds.clip(value[-1])
    if last == value[-1]:
        return value
    return (1 - last, last) if len(value) == 2 else (last,)


def keeps_order(bounds: Bounds, direction: int, left: Fraction, right: Fraction) -> bool:
    """A split on a constrained feature needs its two values within the bounds, and in order."""
    is_within = bounds.clip(left) == left and bounds.clip(right) == right
    return is_within and direction * (right - left) >= 0


def child_bounds(
    bounds: Bounds, direction: int, left: Fraction, right: Fraction
) -> tuple[Bounds, Bounds]:
    """The bounds of a split's two sides, given their values.

    >>> from fractions import Fraction
    >>> from purerf.spec.advanced_trees.monotone import Bounds, child_bounds
    >>> child_bounds(Bounds(), 1, Fraction(2), Fraction(6))
    (Bounds(low=None, high=Fraction(4, 1)), Bounds(low=Fraction(4, 1), high=None))
    """
    if direction == 0:
        return bounds, bounds
    middle = (left + right) / 2
    below, above = evolve(bounds, high=middle), evolve(bounds, low=middle)
    return (below, above) if direction > 0 else (above, below)
