"""A second opinion on splits, which shares no code and no formula with the package.

A case is a tuple of a row, a target and a weight. A lower loss is a better split.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def cases_of(data):
    every = zip(data.rows, data.targets, map(Fraction, data.weights))
    return [case for case in every if case[2]]


def says_yes(question, row):
    value = row[question.feature]
    if value is None:
        return getattr(question, "missing_left", True)
    if hasattr(question, "threshold"):
        return value <= question.threshold
    return value in getattr(question, "members", ())


def divide(cases, test):
    return [case for case in cases if test(case[0])], [case for case in cases if not test(case[0])]


def visit(tree, cases):
    """Each node, its depth, and the cases that reach it."""
    pending = [(tree, 0, cases)]
    while pending:
        node, depth, cases = pending.pop()
        yield node, depth, cases
        if hasattr(node, "question"):
            left, right = sides(node, cases)
            pending += (node.left, depth + 1, left), (node.right, depth + 1, right)


def sides(branch, cases):
    return divide(cases, lambda row: says_yes(branch.question, row))


def every_split(cases, feature, least=1):
    """Every threshold or subset, with the missing values on either side."""
    values = sorted({row[feature] for row, _, _ in cases} - {None})
    if values and isinstance(values[0], str):
        groups = [set(c) for size in range(len(values) + 1) for c in combinations(values, size)]
    else:
        groups = [set(values[:size]) for size in range(len(values) + 1)]
    for group in groups + [group | {None} for group in groups]:
        left, right = divide(cases, lambda row, group=group: row[feature] in group)
        if min(len(left), len(right)) >= least:
            yield left, right


def weight(cases):
    return sum(case[2] for case in cases)


def loss(criterion, *groups):
    """Impurity times weight, from the distances between pairs of cases.

    For entropy it is 2 to the power of four times that, which orders splits in the same way,
    and is rational as long as the weights are multiples of a quarter.
    """
    if criterion == "entropy":
        product = Fraction(1)
        for group in groups:
            totals = Counter()
            for _, label, case_weight in group:
                totals[label] += case_weight
            for total in totals.values():
                assert (4 * total).denominator == 1
                product *= (weight(group) / total) ** int(4 * total)
        return product

    def distance(one, other):
        return 2 * (one != other) if criterion == "gini" else (Fraction(one) - Fraction(other)) ** 2

    return sum(
        sum(u * v * distance(a, b) for (_, a, u), (_, b, v) in combinations(group, 2))
        / weight(group)
        for group in groups
    )


def gains_less_than(criterion, left, right, amount):
    """Whether a split lowers impurity times weight by less than `amount`."""
    before, after = loss(criterion, left + right), loss(criterion, left, right)
    if criterion != "entropy":
        return before - after < amount
    exponent = 4 * Fraction(amount)
    return (before / after) ** exponent.denominator < 2**exponent.numerator
