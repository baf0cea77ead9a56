"""What an algorithm leaves to chance is tested as chance.

Every test counts the hits among some trials and applies the Chernoff bound. The bound also holds
where each trial has at least (or at most) the stated chance given the trials before it, and for
draws without replacement (Hoeffding, 1963).
"""

from math import inf, log
from typing import NamedTuple

from purerf.check.tolerance import FALSE_ALARM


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

    def is_unlikely(self, tests: int) -> bool:
        """Whether the count is too far out, as one of a family of so many two-sided tests."""
        return self.surprise > log(2 * tests / FALSE_ALARM)
