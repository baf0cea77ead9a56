"""The sweep: score every threshold in floats, and keep those that might be best.

An ordering is a node's rows sorted by one feature. Moving them to the left one by one updates the
score of the split in a few operations. Scores rise and fall with the gain.

Rounding cannot lose the winner. Let u be 2**-53, and let a node have n rows and weight W, with
weights scaled to at most 1 and targets to between 0 and 1. Every running sum then stays within
(2n + 4) * u * W of the truth. `padding` is four times that, and each side starts with that
much extra weight, so no divisor or logarithm comes near zero however unequal the weights are.
Each function below bounds the error of a score by some multiple of the padding. A threshold is
dropped only when it trails another by a `slack` of more than twice that bound.
"""

from collections.abc import Callable, Sequence
from math import dist, hypot, inf, log2
from typing import TypeAlias

from attrs import define

from purerf.fast.growing.criteria import Means
from purerf.fast.growing.kernels.orderings import Contender, Ordering
from purerf.fast.growing.kernels.refinements import Refine
from purerf.fast.growing.statistics import Sums
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import Bounds

ROUNDING = 2.0**-50
SLACK = 2.5  # One score may be too high and another too low, so anything over 2 will do.
CATCH_UP = 0.5  # The least weight that must move for a Gini score to rise by 1.
UNDERFLOW = 1e-100  # Far more than can be lost by sums and squares that sink to zero.


# Thresholds in the order of the sweep, and the floor. One that scores less cannot be the best.
Swept: TypeAlias = tuple[list[Contender], float]


@define
class FloatRows:
    """The weight and the amount of each row as floats, times the row's repeats."""

    statistics: Means
    weights: Sequence[float]
    amounts: Sequence[float]
    refinement_for: Callable[[Bounds, float, float, float], Refine] | None
    scratch: list[float]
    """Room for one number for each row."""


def sweep_amounts(
    floats: FloatRows, total: Sums, rows: int, orderings: list[Ordering], bounds: Bounds
) -> Swept:
    """Squared error, and Gini impurity for two classes, which is twice that of a 0 or a 1.

    Let the sides weigh w and v, and let the left's amount exceed w times the node's mean by d. The
    score is d**2 / (w * v), which is (d**2 / w + d**2 / v) / W. Now |d| is at most w and at most
    v, and is off by under 2 paddings, so each of those two terms is off by under 12.
    """
    statistics, weights, amounts = floats.statistics, floats.weights, floats.amounts
    whole = (total >> statistics.bits & statistics.mask) / statistics.weight_divisor
    padding = (rows + 2) * ROUNDING * whole + UNDERFLOW
    whole += 2.0 * padding
    mean = (total >> statistics.last) / statistics.amount_divisor / whole
    slack, floor, found = SLACK * 24.0 * padding / whole, -1.0, []
    refine = floats.refinement_for and floats.refinement_for(bounds, whole, mean, padding)
    for ordering in orderings:
        _, column, order, start, _ = ordering
        later_rows = iter(order)
        previous = next(later_rows)
        weight, amount = padding + weights[previous], amounts[previous]
        if start:
            weight += statistics.weight(start) / statistics.weight_divisor
            amount += (start >> statistics.last) / statistics.amount_divisor
        for row in later_rows:
            excess = amount - mean * weight
            if (
                excess * excess >= floor * weight * (whole - weight)
                and column[row] != column[previous]
            ):
                least = score = excess * excess / (weight * (whole - weight))
                if refine:
                    least, score = refine(ordering[0], weight, excess, score)
                found.append((score, ordering, row))
                if least - slack > floor:
                    floor = least - slack
            weight += weights[row]
            amount += amounts[row]
            previous = row
    return found, floor


def sweep_equal_weights(
    floats: FloatRows, total: Sums, rows: RowList, orderings: list[Ordering]
) -> Swept:
    """`sweep_amounts` for rows of weight 1, in half the operations for each row and feature.

    The mean is subtracted from each amount only once, and w * v is known from the position. The
    sides need no extra weight, and d is off by no more than it is there, so the same slack holds.
    """
    statistics, amounts, centred, size = (
        floats.statistics,
        floats.amounts,
        floats.scratch,
        len(rows),
    )
    mean = (total >> statistics.last) / statistics.amount_divisor / size
    for row in rows:
        centred[row] = amounts[row] - mean
    products = [float(count * (size - count)) for count in range(1, size)]
    slack, floor, found = SLACK * 24.0 * ((size + 2) * ROUNDING + UNDERFLOW), -1.0, []
    for ordering in orderings:
        _, column, order, start, _ = ordering
        later_rows, count = iter(order), start & statistics.mask
        previous = next(later_rows)
        excess = (start >> statistics.last) / statistics.amount_divisor - mean * count
        for row, product in zip(later_rows, products[count:] if count else products):
            excess += centred[previous]
            if excess * excess >= floor * product and column[row] != column[previous]:
                score = excess * excess / product
                found.append((score, ordering, row))
                if score - slack > floor:
                    floor = score - slack
            previous = row
    return found, floor


def sweep_gini(
    floats: FloatRows, total: Sums, rows: int, orderings: list[Ordering], bounds: Bounds
) -> Swept:
    """Gini impurity for any number of classes.

    A side scores the sum of its squared class weights, over its weight. That is its weight less
    its total impurity, which a sample raises by between none and twice its own weight. So a
    score is off by under 8 paddings, and one that trails by some amount cannot catch up until
    half that much weight has moved.
    """
    statistics, weights, classes = floats.statistics, floats.weights, floats.statistics.class_of
    totals = tuple(_class_weights(statistics, total))
    whole = sum(totals)
    padding = (rows + len(totals)) * ROUNDING * whole + UNDERFLOW
    whole += 2 * padding
    slack, floor, found = SLACK * 8 * padding, -1.0, []
    for ordering in orderings:
        _, column, order, start, _ = ordering
        left = _class_weights(statistics, start) if start else [0.0] * len(totals)
        previous, weight, resume = column[order[0]], padding + (sum(left) if start else 0.0), 0.0
        for row in order:
            if column[row] != previous:
                previous = column[row]
                if weight >= resume:
                    here, there = hypot(*left), dist(totals, left)
                    score = here * here / weight + there * there / (whole - weight)
                    resume = weight + CATCH_UP * (floor - score)
                    if score >= floor:
                        found.append((score, ordering, row))
                        if score - slack > floor:
                            floor = score - slack
            moved = weights[row]
            left[classes[row]] += moved
            weight += moved
    return found, floor


def sweep_entropy(
    floats: FloatRows, total: Sums, rows: int, orderings: list[Ordering], bounds: Bounds
) -> Swept:
    """Entropy for any number of classes.

    With f(x) = x * log2(x), a side scores f of each class weight, less f of its own weight.
    Each of those 2k + 2 arguments is off by under 2 paddings, and between 1e-100 and 2**60 the
    slope of f is under 400. The logarithms' own error is far smaller.
    """
    statistics, weights, classes = floats.statistics, floats.weights, floats.statistics.class_of
    totals = _class_weights(statistics, total)
    whole = sum(totals)
    padding = (rows + len(totals)) * ROUNDING * whole + UNDERFLOW
    whole += 2 * padding
    totals = [part + 2 * padding for part in totals]
    slack, floor, found = SLACK * 1600 * (len(totals) + 1) * padding, -inf, []

    def both_sides(left: list[float]) -> list[float]:
        return [x * log2(x) + (y - x) * log2(y - x) for x, y in zip(left, totals)]

    empty = [padding] * len(totals)
    empty_terms = both_sides(empty)
    for ordering in orderings:
        _, column, order, start, _ = ordering
        left, weight, terms = empty[:], padding, empty_terms[:]
        if start:
            left = [part + padding for part in _class_weights(statistics, start)]
            weight += statistics.weight(start) / statistics.weight_divisor
            terms = both_sides(left)
        running = sum(terms)
        previous = column[order[0]]
        for row in order:
            if column[row] != previous:
                previous = column[row]
                right = whole - weight
                score = running - weight * log2(weight) - right * log2(right)
                if score >= floor:
                    found.append((score, ordering, row))
                    if score - slack > floor:
                        floor = score - slack
            label, moved = classes[row], weights[row]
            left[label] = here = left[label] + moved
            there = totals[label] - here
            term = here * log2(here) + there * log2(there)
            running += term - terms[label]
            terms[label] = term
            weight += moved
    return found, floor


def _class_weights(statistics: Means, sums: Sums) -> list[float]:
    divisor = statistics.weight_divisor
    return [amount / divisor for amount in statistics.amounts(sums)]
