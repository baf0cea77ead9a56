"""How the leaves of one tree are wrong, taken together."""

from collections.abc import Sequence
from typing import NamedTuple


class LeafValue(NamedTuple):
    """The first number that a leaf holds, and the one that it should, if any row reaches it."""

    held: float
    expected: float | None
    tolerance: float


class Pattern(NamedTuple):
    """How the leaves of one tree are wrong."""

    leaves: int = 0
    wrong: int = 0
    factor: float | None = None
    """What multiplies every step, if one number explains all of the leaves."""


def pattern_of(values: Sequence[LeafValue], offset: float) -> Pattern:
    """Look for one factor by which all of a tree's steps are off.

    >>> from purerf.check.auditing.patterns import LeafValue, pattern_of
    >>> pattern_of([LeafValue(1.0, 2.0, 0.0), LeafValue(-2.0, -4.0, 0.0)], offset=0.0)
    Pattern(leaves=2, wrong=2, factor=0.5)
    """
    steps = [
        (held - offset, expected - offset, tolerance)
        for held, expected, tolerance in values
        if expected is not None
    ]
    wrong = len(values) - sum(abs(held - right) <= tolerance for held, right, tolerance in steps)
    if not wrong or len(steps) < max(len(values), 2):
        return Pattern(len(values), wrong)
    largest, right, uncertainty = max(steps, key=lambda step: abs(step[1]))
    factor = largest / right if right else 0.0
    fits = factor > 0 and all(
        abs(held - factor * expected)
        <= (1 + factor) * (tolerance + uncertainty * abs(expected / right)) + 1e-14 * abs(held)
        for held, expected, tolerance in steps
    )
    return Pattern(len(values), wrong, factor if fits else None)
