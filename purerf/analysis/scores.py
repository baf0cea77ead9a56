"""Scores: how well predictions match their targets. Each is exact, and rounded once."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import inf
from operator import mul
from typing import Any

from purerf.fast.tallies import scaled
from purerf.spec.data import Number, Target, Task


def accuracy(
    targets: Sequence[Target], answers: Sequence[Target], weights: Sequence[Number]
) -> float:
    """The share of the weight that got its own label."""
    whole = scaled(weights)[0]
    return sum(w for w, a, b in zip(whole, targets, answers) if a == b) / sum(whole)


def mean_squared_error(
    targets: Sequence[Any], answers: Sequence[Any], weights: Sequence[Number]
) -> float:
    """The weighted mean of the squared differences."""
    whole = scaled(weights)[0]
    numbers, scale = scaled([*targets, *answers])
    errors = [(a - b) ** 2 for a, b in zip(numbers, numbers[len(targets) :])]
    return rounded(Fraction(sum(map(mul, whole, errors)), sum(whole) * scale**2))


def best_constant(task: Task, targets: Sequence[Any], weights: Sequence[Number]) -> Target:
    """The answer of a model that looks at nothing: the commonest label, or the mean."""
    whole = scaled(weights)[0]
    if task == "regression":
        numbers, scale = scaled(targets)
        mean: float = sum(map(mul, whole, numbers)) / (sum(whole) * scale)
        return mean
    totals: Counter[Target] = Counter()
    for label, weight in zip(targets, whole):
        totals[label] += weight
    return max(sorted(totals), key=totals.__getitem__)


def rounded(number: Any) -> float:
    """The nearest float, which past the largest one is infinite."""
    try:
        return float(number)
    except OverflowError:
        return inf if number > 0 else -inf
