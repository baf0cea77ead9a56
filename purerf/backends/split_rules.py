"""How a library scores a second-order split from the sums of its two sides, in floats.

`SplitRules` itself follows `spec.boosting.second_order`. Each library has a subclass that holds
its departures from that.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import copysign, fsum, inf, isclose
from typing import NamedTuple, TypeAlias

from attrs import frozen

from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.data import Value
from purerf.tolerance import FLOAT32_DIGITS, may_be_sorted_either_way


class RowSums(NamedTuple):
    """Some rows' count, and the weighted sums of their gradients and of their hessians."""

    size: int = 0
    gradient: float = 0.0
    hessian: float = 0.0

    def plus(self, other: "RowSums", sign: int = 1) -> "RowSums":
        size, gradient, hessian = self
        return RowSums(
            size + sign * other[0], gradient + sign * other[1], hessian + sign * other[2]
        )

    def minus(self, other: "RowSums") -> "RowSums":
        return self.plus(other, -1)


def total_of(parts: Iterable[RowSums]) -> RowSums:
    """The sums of several groups of rows together."""
    sizes, gradients, hessians = zip(RowSums(), *parts)
    return RowSums(sum(sizes), fsum(gradients), fsum(hessians))


class StepBounds(NamedTuple):
    """The monotone bounds on a step."""

    low: float = -inf
    high: float = inf


class Site(NamedTuple):
    """A node, as far as the gain of its splits depends on it."""

    sums: RowSums
    bounds: StepBounds
    is_root: bool


# Given a feature and the sums of each of its categories in a node, with None for missing, the
# subsets that the library certainly tried. Limits on weight are left to the caller.
Subsets: TypeAlias = Callable[[int, Mapping[Value, RowSums]], Iterator[Sequence[Value]]]


@frozen
class SplitRules:
    """The definition's gain, for a library that agrees with it."""

    criterion: SecondOrder

    def departs(self, site: Site) -> bool:
        """Whether `gain` can differ from the definition's at one of a node's thresholds."""
        return False

    def reorders(self) -> bool:
        """Whether it may then differ by more than a constant of the node."""
        return True

    def gain(self, site: Site, feature: int, left: RowSums, direction: int = 0) -> float:
        """The gain of a split, or minus infinity if its sides are out of the given order."""
        right, penalty = site.sums.minus(left), self.side_penalty(feature)
        left_step, right_step = (self.step(side, site.bounds, penalty) for side in (left, right))
        if direction * (right_step - left_step) < 0:
            return -inf
        sides = self.score(left, left_step, penalty) + self.score(right, right_step, penalty)
        return sides - self.node_score(site)

    def side_penalty(self, feature: int) -> float:
        """The L2 penalty on the two sides of a split on this feature."""
        return self.criterion.reg_lambda

    def step(self, sums: RowSums, bounds: StepBounds, penalty: float) -> float:
        """The best step for some rows, within its limits."""
        divisor, largest = sums.hessian + penalty, self.criterion.max_delta_step or inf
        step = -self.shrunk(sums.gradient) / divisor if divisor > 0 else 0.0
        return min(max(min(max(step, -largest), largest), bounds.low), bounds.high)

    def shrunk(self, gradient: float) -> float:
        """A sum of gradients, moved toward zero by the L1 penalty."""
        return copysign(max(abs(gradient) - self.criterion.reg_alpha, 0), gradient)

    def score(self, sums: RowSums, step: float, penalty: float) -> float:
        """Twice what a step takes off the penalised loss of some rows."""
        linear = sums.gradient * step + self.criterion.reg_alpha * abs(step)
        return -(2 * linear + (sums.hessian + penalty) * step * step)

    def node_score(self, site: Site) -> float:
        """The score of the node if it stays a leaf."""
        penalty = self.criterion.reg_lambda
        return self.score(site.sums, self.step(site.sums, site.bounds, penalty), penalty)

    def smaller_sides(
        self,
        feature: int,
        bins: Mapping[int | None, RowSums],
        last_left: int,
        *,
        missing_left: bool,
    ) -> Sequence[Sequence[int]]:
        """For a library that estimates counts: what it may take the smaller side's count to be.

        There is one entry for each of its scans that reaches the split, with the counts that
        rounding could give. `bins` has the sums of a node's rows by bin, and None for missing.
        """
        return ()


def certain_prefixes(keys: Sequence[float], sums: Sequence[RowSums]) -> list[bool]:
    """Given sorted categories' keys and sums, whether each prefix is certain despite rounding.

    It is not if it ends inside a run of near ties, unless all of the run's sums are alike.

    >>> from purerf.backends.split_rules import RowSums, certain_prefixes
    >>> certain_prefixes([-1, 2, 2], [RowSums(1, -1, 1), RowSums(1, 2, 1), RowSums(2, 4, 2)])
    [True, False, True]
    """
    is_tie = [*(may_be_sorted_either_way(*pair) for pair in pairwise(keys)), False]
    certain: list[bool] = []
    for end in (position for position in range(len(keys)) if not is_tie[position]):
        run = sums[len(certain) : end]
        is_alike = all(
            isclose(*pair, rel_tol=FLOAT32_DIGITS) for one in run for pair in zip(one, sums[end])
        )
        certain += [is_alike] * len(run) + [True]
    return certain
