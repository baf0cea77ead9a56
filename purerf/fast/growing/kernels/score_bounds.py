"""Bounds on second-order scores, in floats, for one threshold and for a range of thresholds.

The fields of a side's sums are exact, and each is rounded once on its way into a float. Let A be
the node's sum of absolute gradients. A few operations on those floats are then off by a few times
2**-53 of A, or of their own size. `MARGIN` is about a hundred times that.
"""

from math import inf
from typing import TypeAlias

from purerf.fast.growing.second_order import Derivatives
from purerf.fast.growing.statistics import Sums
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.support.arithmetic import finite_float

MARGIN = 1e-14
FEW_THRESHOLDS = 4  # Scoring this many takes no longer than scoring the corners of their box.

# The least and the most that a threshold may score, followed by whatever `bound` needs of it.
# The least is minus infinity if the threshold may be out of order, and the most if it surely is.
Scored: TypeAlias = tuple[float, float, float, float, float, float, float, float, float]


class Scorer:
    """One node's scores, without an L1 penalty or limits on steps. They rise with the gain.

    Let a and b be the two sides' hessians, each plus the L2 penalty, and let m = G / (a + b). If
    the left gradient is m a + d, the sides score G m + (a + b) d^2 / (a b). So only d^2 / (a b)
    varies. Each row moves d by at most |g| + |m| h, and the sum of those is called the travel.
    Between two thresholds, d must get from one's value to the other's, so |d| cannot exceed half
    the sum of those two sizes and the travel between them. And a b is least at one of the ends.
    """

    def __init__(self, statistics: Derivatives, total: Sums) -> None:
        self.statistics, self.whole = statistics, statistics.hessian(total) + 2 * statistics.l2
        self.mean = statistics.gradient(total) / (self.whole or 1)
        self.error = MARGIN * (statistics.absolute_gradient(total) + statistics.l1)

    def point(self, left: Sums, direction: int, floor: float) -> Scored:
        """The score for these sums on the left. If the most is under the floor, it may be loose."""
        statistics, error = self.statistics, self.error
        hessian = (left >> statistics.hessian_at & statistics.hessian_mask) + statistics.l2
        positive = float(left >> statistics.positive_at)
        negative = float(left >> statistics.negative_at & statistics.gradient_mask)
        a, b = float(hessian), float(self.whole - hessian)
        expected, product = self.mean * a, a * b
        size = abs(positive - negative - expected) + error
        least = size - 2 * error if size > 2 * error else 0.0
        travel = positive + negative + abs(expected)
        return (
            least * least / product,
            size * size / product,
            size,
            product,
            travel,
            positive,
            negative,
            a,
            b,
        )

    def bound(self, first: Scored, last: Scored, count: int, direction: int, floor: float) -> float:
        """The most that one of the `count` thresholds between two others may score."""
        size = 0.5 * (first[2] + last[2] + last[4] - first[4])
        return size * size / (first[3] if first[3] < last[3] else last[3])


class ClippedScorer(Scorer):
    """Any second-order score, on the same scale. Penalties and limits can only lower a score.

    A side scores the most, over the allowed steps s, of -(2 G s + 2 l1 |s| + (H + l2) s^2). That is
    a maximum of linear functions of G and H, so it is convex, and so is the sum of the two sides.
    Between two thresholds the left side gains between none and all of the hessians, the positive
    gradients and the negative gradients. Over that box, a convex function is greatest at a corner.
    A side's best step is monotone in G, and in H for a fixed G, so it too is extreme at a corner.
    """

    def __init__(self, statistics: Derivatives, total: Sums, bounds: Bounds) -> None:
        super().__init__(statistics, total)
        self.gradient, self.l1 = float(statistics.gradient(total)), float(statistics.l1)
        limits = statistics.step_limits(bounds)
        self.low, self.high = map(finite_float, limits) if limits else (-inf, inf)

    def _sides(self, left: float, a: float, b: float) -> tuple[float, float, float, float]:
        """The score for a left gradient, its error, and the steps of the two sides."""
        l1, low, high, error = self.l1, self.low, self.high, self.error
        right = self.gradient - left
        one = (l1 - left if left > l1 else -l1 - left if left < -l1 else 0.0) / a
        other = (l1 - right if right > l1 else -l1 - right if right < -l1 else 0.0) / b
        one = low if one < low else high if one > high else one
        other = low if other < low else high if other > high else other
        sizes, squares = abs(one) + abs(other), a * one * one + b * other * other
        score = -2 * (left * one + right * other + l1 * sizes) - squares - self.gradient * self.mean
        doubt = error * (sizes + abs(self.mean) + error / a + error / b) + MARGIN * squares
        return score / (a + b), doubt / (a + b), one, other

    def point(self, left: Sums, direction: int, floor: float) -> Scored:
        point = super().point(left, direction, floor)
        if point[1] < floor:
            return point
        positive, negative, a, b = point[5:]
        score, doubt, one, other = self._sides(positive - negative, a, b)
        least, most = score - doubt, score + doubt
        if direction:
            rise, step_error = direction * (other - one), self.error / a + self.error / b
            least, most = (
                least if rise > step_error else -inf,
                most if rise >= -step_error else -inf,
            )
        return least, most, *point[2:]

    def bound(self, first: Scored, last: Scored, count: int, direction: int, floor: float) -> float:
        bound = super().bound(first, last, count, direction, floor)
        if bound < floor or count <= FEW_THRESHOLDS:
            return bound
        # The box is widened by the error, so that the true steps lie between those at its corners.
        least, most = first[5] - last[6] - self.error, last[5] - first[6] + self.error
        sides, a, b, later_a, later_b = self._sides, first[7], first[8], last[7], last[8]
        scores, doubts, lefts, rights = zip(
            sides(least, a, b),
            sides(most, a, b),
            sides(least, later_a, later_b),
            sides(most, later_a, later_b),
        )
        if direction and (min(lefts) > max(rights) if direction > 0 else min(rights) > max(lefts)):
            return -inf
        if len({*lefts, *rights}) == 1:  # All take one step, so they tie with the first and lose.
            return -inf
        return min(bound, float(max(scores) + max(doubts)))


def scorer_for(
    statistics: Derivatives, total: Sums, bounds: Bounds, *, has_direction: bool
) -> Scorer:
    """The quickest scorer that is right for a node."""
    if statistics.l1 or has_direction or statistics.step_limits(bounds):
        return ClippedScorer(statistics, total, bounds)
    return Scorer(statistics, total)
