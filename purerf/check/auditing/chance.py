"""What an algorithm leaves to chance is tested as chance.

Every test counts the hits among some trials and applies the Chernoff bound. The bound also holds
where each trial has at least (or at most) the stated chance given the trials before it, where that
is the mean of unequal chances, and for draws without replacement (Hoeffding, 1963).
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

from purerf.check.auditing.report import AuditFinding
from purerf.tolerance import FALSE_ALARM, SUSPICION


class DrawTrial(NamedTuple):
    """An event that is a sign of a fault, and that fair draws cause with at most some chance."""

    test: str
    is_hit: bool
    chance: float
    feature: int | None = None


class Count(NamedTuple):
    """The hits among some trials, each of which has the same chance of a hit."""

    hits: int
    trials: int
    chance: float

    @property
    def expected(self) -> float:
        return self.trials * self.chance

    @property
    def surprise(self) -> float:
        """A count at least this far out on its side has a chance of at most exp(-surprise).

        >>> from math import exp
        >>> from purerf.check.auditing.chance import Count
        >>> round(exp(-Count(hits=0, trials=3, chance=0.5).surprise), 9)
        0.125
        """
        sides = (self.hits, self.chance), (self.trials - self.hits, 1 - self.chance)
        return sum(
            seen * log(seen / (self.trials * chance)) if chance > 0 else inf
            for seen, chance in sides
            if seen
        )

    def is_unlikely(self, tests: float) -> bool:
        """Whether the count is too far out, as one of a family of so many two-sided tests."""
        return self.surprise > log(2 * tests / SUSPICION)

    def is_certainly_unfair(self, tests: float) -> bool:
        """Whether it is so far out that fair draws are ruled out."""
        return self.surprise > log(2 * tests / FALSE_ALARM)

    def finding(self, tests: int, code: str, reason: str) -> AuditFinding:
        """The finding for an unlikely count. It is certain only if the count is very unlikely."""
        is_certain = self.is_certainly_unfair(tests)
        reason += (
            f". Fair draws do that with a chance below {FALSE_ALARM if is_certain else SUSPICION:g}"
        )
        if is_certain:
            return AuditFinding(code=code, reason=reason)
        reason += ". Audit a larger model, or one with another seed"
        return AuditFinding(code=code, reason=reason, certain=False, verdict="unchecked")


def repeats(draws: Sequence[Collection[int]], choices: int) -> Count:
    """How many of each tree's draws the tree before it made too, of draws without replacement."""
    shared = sum(len(set(before).intersection(after)) for before, after in pairwise(draws))
    expected = sum(len(before) * len(after) for before, after in pairwise(draws)) / choices
    trials = sum(map(len, draws[1:]))
    return Count(shared, trials, expected / trials if trials else 0.0)
