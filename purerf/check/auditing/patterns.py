"""How the leaves of one tree are wrong, taken together."""

from collections.abc import Sequence
from typing import NamedTuple

from purerf.tolerance import DOUBLE_ROUNDING


class LeafValue(NamedTuple):
    """The first number that a leaf holds, and the one that it should."""

    held: float
    expected: float
    tolerance: float


class Pattern(NamedTuple):
    """How the leaves of one tree are wrong."""

    leaves: int = 0
    wrong: int = 0
    factor: float | None = None
    """What multiplies every step, if one number explains all of the leaves."""


def pattern_of(values: Sequence[LeafValue], leaves: int, offset: float) -> Pattern:
    """Look for one factor by which all steps are off. Leaves that no row reaches have no value.

    >>> from purerf.check.auditing.patterns import LeafValue, pattern_of
    >>> pattern_of([LeafValue(1.0, 2.0, 0.0), LeafValue(-2.0, -4.0, 0.0)], leaves=2, offset=0.0)
    Pattern(leaves=2, wrong=2, factor=0.5)
    """
    steps = [(held - offset, expected - offset, tolerance) for held, expected, tolerance in values]
    wrong = leaves - sum(abs(held - right) <= tolerance for held, right, tolerance in steps)
    if not wrong or len(steps) < leaves:
        return Pattern(leaves, wrong)
    largest, right, uncertainty = max(steps, key=lambda step: abs(step[1]))
    factor = largest / right if right else 0.0
    fits = factor > 0 and all(
        abs(held - factor * expected)
        <= (1 + factor) * (tolerance + uncertainty * abs(expected / right))
        + DOUBLE_ROUNDING * abs(held)
        for held, expected, tolerance in steps
    )
    return Pattern(leaves, wrong, factor if fits else None)
