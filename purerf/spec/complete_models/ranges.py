"""Ranges: the values of a feature that a pipeline takes, or that a check is narrowed to."""

from math import inf

from attrs import frozen

from purerf.spec.data import Category, Number, Value
from purerf.spec.support.arithmetic import float32


@frozen
class Range:
    """The values that meet every condition. By default, that is all of them.

    >>> from purerf.spec.complete_models.ranges import Range
    >>> scores = Range(300, 850) & Range(missing=False, whole=True)
    >>> [value in scores for value in (300, 700.5, 851, None)]
    [True, False, False, False]
    """

    low: Number = -inf
    high: Number = inf
    members: frozenset[Category] | None = None
    """If these are given, it has no other value that is present."""
    missing: bool = True
    whole: bool = False
    """Whether it has only whole numbers."""
    float32: bool = False
    """Whether it has only numbers that float32 holds."""

    def __contains__(self, value: Value) -> bool:
        if value is None:
            return self.missing
        if self.members is not None and value not in self.members:
            return False
        if isinstance(value, str):
            return True
        if (self.whole and value % 1 != 0) or (self.float32 and float32(value) != value):
            return False
        return self.low <= value <= self.high

    def __and__(self, other: "Range") -> "Range":
        """The values that are in both."""
        listed = [one.members for one in (self, other) if one.members is not None]
        return Range(
            max(self.low, other.low),
            min(self.high, other.high),
            frozenset.intersection(*listed) if listed else None,
            missing=self.missing and other.missing,
            whole=self.whole or other.whole,
            float32=self.float32 or other.float32,
        )
