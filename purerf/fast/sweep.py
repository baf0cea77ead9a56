"""The sweep: score every threshold in floats, and keep those that might be best.

A line is a node's rows sorted by one feature. Moving them to the left one by one updates the
score of the split in a few operations. A score is the gain times the node's weight, plus a
constant of the node.

Rounding cannot lose the winner. Let u be 2**-53, and let a node have n rows and weight W, with
weights scaled to at most 1 and targets to between 0 and 1. Every running sum then stays within
(2n + 4) * u * W of the truth. `padding` is four times that, and each side starts with that
much extra weight, so no divisor or logarithm comes near zero however unequal the weights are.
Each function below bounds the error of a score by some multiple of the padding. A threshold is
dropped only when it trails another by a `slack` of more than twice that bound.
"""

from collections.abc import Sequence
from math import inf, log2, sqrt
from typing import TypeAlias

from purerf.fast.table import Drawn, Table
from purerf.fast.tallies import Tally
from purerf.spec.data import Number

# A feature, its column, rows in ascending order of it, the tally of the rows that are on the
# left before the first of these moves, and whether those include the missing values.
Line: TypeAlias = tuple[int, Sequence[Number], list[int], Tally, bool]

# The score of a threshold, its line, and the first row to its right.
Contender: TypeAlias = tuple[float, Line, int]

ROUNDING = 2.0**-50
SLACK = 2.5  # One score may be too high and another too low, so anything over 2 will do.
UNDERFLOW = 1e-100  # Far more than can be lost by sums and squares that sink to zero.


def sweep_amounts(drawn: Drawn, total: Tally, rows: int, lines: list[Line]) -> list[Contender]:
    """Squared error, and Gini impurity for two classes, which is twice that of a 0 or a 1.

    A side of weight w and amount s scores s**2 / w. Since s <= w, an error in s moves that by
    at most twice as much, and an error in w by at most as much. With the padding itself, the
    two sides are off by under 4 paddings.
    """
    table, weights, amounts = drawn.table, drawn.weights, drawn.amounts
    packing = table.packing
    last = packing.shifts[-1]
    whole = packing.weight(total) / table.weight_unit
    amount = (total >> last) / table.amount_unit
    padding = (rows + 2) * ROUNDING * whole + UNDERFLOW
    whole += 2 * padding
    slack, floor, found = SLACK * 4 * padding, -inf, []
    for line in lines:
        _, column, order, start, _ = line
        weight, left = padding, 0.0
        if start:
            weight += packing.weight(start) / table.weight_unit
            left = (start >> last) / table.amount_unit
        previous = column[order[0]]
        for row in order:
            if column[row] != previous:
                previous = column[row]
                right = amount - left
                score = left * left / weight + right * right / (whole - weight)
                if score >= floor:
                    found.append((score, line, row))
                    if score - slack > floor:
                        floor = score - slack
            weight += weights[row]
            left += amounts[row]
    return [contender for contender in found if contender[0] >= floor]


def sweep_gini(drawn: Drawn, total: Tally, rows: int, lines: list[Line]) -> list[Contender]:
    """Gini impurity for any number of classes.

    A side scores the sum of its squared class weights, over its weight. The right side's
    squares come from the left's, as |T - L|**2 = |T|**2 - 2 T.L + |L|**2. That cancellation is
    exact for whole weights. Otherwise it is off by up to 4 paddings times W, and the padding is
    raised to the root of that, so that dividing by it leaves an error of one more padding.
    """
    table, weights, classes = drawn.table, drawn.weights, drawn.table.targets
    totals = _class_weights(table, total)
    whole, total_squares = sum(totals), sum([part * part for part in totals])
    padding = (rows + len(totals)) * ROUNDING * whole + UNDERFLOW
    if table.weight_unit > 1 or total_squares >= 2**52:
        padding = sqrt(4 * padding * whole) + UNDERFLOW
    whole += 2 * padding
    slack, floor, found = SLACK * 5 * padding, -inf, []
    for line in lines:
        _, column, order, start, _ = line
        left, weight, squares, cross = [0.0] * len(totals), padding, 0.0, 0.0
        if start:
            left = _class_weights(table, start)
            weight += sum(left)
            squares = sum([part * part for part in left])
            cross = sum([part * other for part, other in zip(left, totals)])
        previous = column[order[0]]
        for row in order:
            if column[row] != previous:
                previous = column[row]
                right_squares = total_squares - cross - cross + squares
                score = squares / weight + right_squares / (whole - weight)
                if score >= floor:
                    found.append((score, line, row))
                    if score - slack > floor:
                        floor = score - slack
            label, moved = classes[row], weights[row]
            before = left[label]
            left[label] = after = before + moved
            squares += (before + after) * moved
            cross += totals[label] * moved
            weight += moved
    return [contender for contender in found if contender[0] >= floor]


def sweep_entropy(drawn: Drawn, total: Tally, rows: int, lines: list[Line]) -> list[Contender]:
    """Entropy for any number of classes.

    With f(x) = x * log2(x), a side scores f of each class weight, less f of its own weight.
    Each of those 2k + 2 arguments is off by under 2 paddings, and between 1e-100 and 2**60 the
    slope of f is under 400. The logarithms' own error is far smaller.
    """
    table, weights, classes = drawn.table, drawn.weights, drawn.table.targets
    totals = _class_weights(table, total)
    whole = sum(totals)
    padding = (rows + len(totals)) * ROUNDING * whole + UNDERFLOW
    whole += 2 * padding
    totals = [part + 2 * padding for part in totals]
    slack, floor, found = SLACK * 1600 * (len(totals) + 1) * padding, -inf, []

    def both_sides(left: list[float]) -> list[float]:
        return [x * log2(x) + (y - x) * log2(y - x) for x, y in zip(left, totals)]

    empty = [padding] * len(totals)
    empty_terms = both_sides(empty)
    for line in lines:
        _, column, order, start, _ = line
        left, weight, terms = empty[:], padding, empty_terms[:]
        if start:
            left = [part + padding for part in _class_weights(table, start)]
            weight += table.packing.weight(start) / table.weight_unit
            terms = both_sides(left)
        running = sum(terms)
        previous = column[order[0]]
        for row in order:
            if column[row] != previous:
                previous = column[row]
                right = whole - weight
                score = running - weight * log2(weight) - right * log2(right)
                if score >= floor:
                    found.append((score, line, row))
                    if score - slack > floor:
                        floor = score - slack
            label, moved = classes[row], weights[row]
            left[label] = here = left[label] + moved
            there = totals[label] - here
            term = here * log2(here) + there * log2(there)
            running += term - terms[label]
            terms[label] = term
            weight += moved
    return [contender for contender in found if contender[0] >= floor]


def _class_weights(table: Table, tally: Tally) -> list[float]:
    unit = table.weight_unit
    return [part / unit for part in table.packing.sums(tally)]
