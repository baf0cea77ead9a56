"""Bounds on second-order scores, in floats, for one threshold and for a range of thresholds.

The fields of a side's sums are exact, and each is rounded once on its way into a float. Let A be
the node's sum of absolute gradients. A few operations on those floats are then off by a few times
2**-53 of A, or of their own size. `MARGIN` is about a hundred times that.
"""

from fractions import Fraction
from math import inf
from typing import Protocol, TypeAlias

from purerf.fast.growing.second_order import Derivatives
from purerf.fast.growing.statistics import Sums
from purerf.spec.arithmetic import finite_float
from purerf.spec.monotone import Bounds

MARGIN = 1e-14

# The least and the most that a threshold may score, followed by whatever `bound` needs of it.
# The least is minus infinity if the threshold may be out of order, and the most if it surely is.
Point: TypeAlias = tuple[float, ...]


class Scorer(Protocol):
    """Scores for one node. They rise and fall with the gain."""

    def point(self, left: Sums, direction: int) -> Point:
        """The score of the threshold with these sums on its left."""

    def bound(self, first: Point, last: Point, direction: int) -> float:
        """The most that a threshold between two others may score, if it is to beat the first."""


def scorer_for(statistics: Derivatives, total: Sums, bounds: Bounds, has_direction: bool) -> Scorer:
    """The quickest scorer that is right for a node."""
    if statistics.l1 or has_direction or statistics.is_clipped(bounds):
        return ClippedScorer(statistics, total, bounds)
    return PlainScorer(statistics, total)


class PlainScorer:
    """Without an L1 penalty or limits on steps, the score is that of squared error.

    Let a and b be the two sides' hessians, each plus the L2 penalty, and let m = G / (a + b). If
    the left gradient is m a + d, the sides score G m + (a + b) d^2 / (a b). So only d^2 / (a b)
    varies. Each row moves d by at most |g| + |m| h, and the sum of those is called the travel.
    Between two thresholds, d must get from one's value to the other's, so |d| cannot exceed half
    the sum of those two sizes and the travel between them. And a b is least at one of the ends.
    """

    def __init__(self, statistics: Derivatives, total: Sums) -> None:
        self.statistics, self.whole = statistics, statistics.hessian(total) + 2 * statistics.l2
        self.mean = statistics.gradient(total) / (self.whole or 1)
        self.error = MARGIN * statistics.absolute_gradient(total)

    def point(self, left: Sums, direction: int) -> Point:
        statistics, mean, error = self.statistics, self.mean, self.error
        hessian = (left >> statistics.hessian_at & statistics.hessian_mask) + statistics.l2
        positive = float(left >> statistics.positive_at)
        negative = float(left >> statistics.negative_at & statistics.gradient_mask)
        divisor = float(hessian)
        expected, product = mean * divisor, divisor * float(self.whole - hessian)
        size = abs(positive - negative - expected)
        least = size - error if size > error else 0.0
        size += error
        travel = positive + negative + abs(expected)
        return least * least / product, size * size / product, size, product, travel

    def bound(self, first: Point, last: Point, direction: int) -> float:
        _, _, one_size, one_product, start = first
        _, _, other_size, other_product, end = last
        size = 0.5 * (one_size + other_size + end - start)
        return size * size / (one_product if one_product < other_product else other_product)


class ClippedScorer:
    """Any second-order score.

    A side scores the most, over the allowed steps s, of -(2 G s + 2 l1 |s| + (H + l2) s^2). That is
    a maximum of linear functions of G and H, so it is convex, and so is the sum of the two sides.
    Between two thresholds the left side gains between none and all of the hessians, the positive
    gradients and the negative gradients. Over that box, a convex function is greatest at a corner.
    A side's best step is monotone in G, and in H for a fixed G, so it too is extreme at a corner.
    """

    def __init__(self, statistics: Derivatives, total: Sums, bounds: Bounds) -> None:
        criterion = statistics.criterion
        self.statistics, self.whole = statistics, statistics.hessian(total) + 2 * statistics.l2
        self.gradient, self.l1 = float(statistics.gradient(total)), float(statistics.l1)
        self.error = MARGIN * (statistics.absolute_gradient(total) + statistics.l1)
        # The criterion clips a step to its largest size first, and then to the bounds.
        largest = Fraction(2**600) * statistics.step_unit  # No step is as large as this.
        if criterion.max_delta_step is not None:
            largest = Fraction(criterion.max_delta_step)
        rate = Fraction(criterion.learning_rate)
        self.low, self.high = (
            finite_float(bounds.clip(rate * end) / rate / statistics.step_unit)
            for end in (-largest, largest)
        )

    def _side(self, gradient: float, divisor: float) -> tuple[float, float, float, float]:
        """A side's score and its error, and the least and the greatest that its step may be."""
        l1, low, high = self.l1, self.low, self.high
        doubt = self.error / divisor
        if -l1 < gradient - self.error and gradient + self.error < l1:
            doubt = 0.0
        step = (
            l1 - gradient if gradient > l1 else -l1 - gradient if gradient < -l1 else 0.0
        ) / divisor
        least, most = step - doubt, step + doubt
        if least < low or most > high:
            least, step, most = [
                low if s < low else high if s > high else s for s in (least, step, most)
            ]
        size, square = abs(step), divisor * step * step
        score = -2 * (gradient * step + l1 * size) - square
        return score, self.error * (size + doubt) + MARGIN * square, least, most

    def point(self, left: Sums, direction: int) -> Point:
        statistics = self.statistics
        hessian = statistics.hessian(left) + statistics.l2
        positive = float(left >> statistics.positive_at)
        negative = float(left >> statistics.negative_at & statistics.gradient_mask)
        a, b = float(hessian), float(self.whole - hessian)
        one, one_error, one_least, one_most = self._side(positive - negative, a)
        other, error, other_least, other_most = self._side(self.gradient - positive + negative, b)
        least, most = one + other - one_error - error, one + other + one_error + error
        if direction:
            rises = direction * (other_least - one_most), direction * (other_most - one_least)
            least, most = least if min(rises) >= 0 else -inf, most if max(rises) >= 0 else -inf
        return least, most, positive, negative, a, b

    def bound(self, first: Point, last: Point, direction: int) -> float:
        bound, left_steps, right_steps = -inf, list[float](), list[float]()
        for gradient in first[2] - last[3], last[2] - first[3]:
            for a, b in first[4:], last[4:]:
                one, one_error, *steps = self._side(gradient, a)
                left_steps += steps
                other, error, *steps = self._side(self.gradient - gradient, b)
                right_steps += steps
                bound = max(bound, one + other + one_error + error)
        lower, higher = (left_steps, right_steps) if direction > 0 else (right_steps, left_steps)
        if direction and min(lower) > max(higher):
            return -inf
        # If both sides surely take one and the same step, every threshold ties with the first.
        return -inf if len({*left_steps, *right_steps}) == 1 else bound
