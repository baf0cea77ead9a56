"""Refinements: a second look at the thresholds that pass the sweep of squared error.

That sweep scores d**2 / (w * v), where the sides weigh w and v, and the left's amount exceeds w
times the node's mean m by d. A refinement turns this into the least and the most that the threshold
may really score. The real score is never more than the sweep's own, so the sweep's filter holds.
"""

from collections.abc import Callable
from math import inf, log
from typing import TypeAlias

from purerf.fast.growing.criteria import Means
from purerf.fast.growing.logarithms import Deviances, Entropies
from purerf.fast.growing.problem import PreparedProblem
from purerf.spec.advanced_trees.monotone import Bounds

# From a feature, the left side's weight w, its excess d and its score, to the least and the most
# that it scores. The least is minus infinity if it may be illegal, and the most if it surely is.
Refine: TypeAlias = Callable[[int, float, float, float], tuple[float, float]]

# How many paddings an amount, or any of the margins below, may be off by. Each is a sum of d and
# of a weight times a number of size at most 2, and those are off by under 2 paddings each.
DOUBT = 10

# A gain has at most four terms, and each one's slope in its amount is a logarithm of size under
# 500. Errors in the expected amounts add under one more doubt, once they are times `factor`.
LOG_SLOPE = 4000


def needs_refinement(problem: PreparedProblem[Means]) -> bool:
    """Whether a tree needs Poisson's gain, or has monotone constraints."""
    return isinstance(problem.statistics, Deviances) or bool(problem.limits.monotonic_cst)


def refinement_for(
    problem: PreparedProblem[Means], bounds: Bounds, whole: float, mean: float, padding: float
) -> Refine:
    """The refinement for one node, which weighs `whole`."""
    statistics, directions, doubt = (
        problem.statistics,
        problem.limits.monotonic_cst,
        DOUBT * padding,
    )
    low = (-1.0 if bounds.low is None else statistics.as_float_mean(bounds.low)) - mean
    high = (2.0 if bounds.high is None else statistics.as_float_mean(bounds.high)) - mean
    is_poisson, is_entropy = isinstance(statistics, Deviances), isinstance(statistics, Entropies)
    factor = mean * (1 - mean if is_entropy else 1) / whole
    error = LOG_SLOPE * doubt * (factor if factor * whole > 1e-90 else inf) + doubt / whole

    def refine(feature: int, weight: float, excess: float, score: float) -> tuple[float, float]:
        other, margin, least = whole - weight, inf, score
        if directions and (direction := directions[feature]):
            # The sides' means are m + d / w and m - d / v. They must be in order and in bounds.
            if direction > 0:
                margin = min(-excess, excess - low * weight, excess + high * other)
            else:
                margin = min(excess, high * weight - excess, -excess - low * other)
            if margin < -doubt:
                return -inf, -inf
        if is_poisson or is_entropy:
            gain = _divergence(mean * weight, excess) + _divergence(mean * other, -excess)
            if is_entropy:
                gain += _divergence((1 - mean) * weight, -excess)
                gain += _divergence((1 - mean) * other, excess)
            else:  # Neither side's amount may be zero.
                margin = min(margin, mean * weight + excess, mean * other - excess)
            least, score = factor * gain - error, factor * gain + error
        return least if margin > doubt else -inf, score

    return refine


def _divergence(expected: float, excess: float) -> float:
    """x ln(x / e) - (x - e), for x = e + d. It is at most d**2 / e, since ln(y) <= y - 1.

    Poisson's gain is the sum of this over the two sides, and entropy's is also over the classes.
    Times `factor`, the sum of the bounds is the sweep's score.
    """
    amount = expected + excess
    return (
        amount * log(amount / expected) - excess if amount > 0 and expected > 1e-200 else expected
    )
