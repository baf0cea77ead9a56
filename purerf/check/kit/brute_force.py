"""A second opinion on trees, which shares no code and no formula with the specification."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import log2
from typing import Any, TypeAlias

from purerf.spec.data import Dataset, Row

# A row, its target and its weight, and perhaps more that rides along.
Case: TypeAlias = tuple[Any, ...]
Cases: TypeAlias = list[Case]


def cases_of(data: Dataset) -> Cases:
    """The rows of positive weight."""
    every = zip(data.rows, data.targets, map(Fraction, data.weights))
    return [case for case in every if case[2]]


def says_yes(question: Any, row: Row) -> bool:
    """Whether a row goes left."""
    value = row[question.feature]
    if value is None:
        return getattr(question, "missing_left", True)
    if hasattr(question, "threshold"):
        return bool(value <= question.threshold)
    return value in getattr(question, "members", ())


def divide(cases: Sequence[Case], test: Callable[[Row], bool]) -> tuple[Cases, Cases]:
    """The cases whose rows pass a test, and the others."""
    return [case for case in cases if test(case[0])], [case for case in cases if not test(case[0])]


def sides(branch: Any, cases: Cases) -> tuple[Cases, Cases]:
    """The cases on each side of a branch."""
    return divide(cases, lambda row: says_yes(branch.question, row))


def visit(tree: Any, cases: Cases) -> Iterator[tuple[Any, int, Cases]]:
    """Each node in preorder, its depth, and the cases that reach it."""
    pending = [(tree, 0, cases)]
    while pending:
        node, depth, cases = pending.pop()
        yield node, depth, cases
        if hasattr(node, "question"):
            left, right = sides(node, cases)
            pending += (node.right, depth + 1, right), (node.left, depth + 1, left)


def every_split(
    cases: Sequence[Case], feature: int, least: int = 1
) -> Iterator[tuple[Cases, Cases]]:
    """Every threshold or subset, with the missing values on either side."""
    values = sorted({case[0][feature] for case in cases} - {None})
    if values and isinstance(values[0], str):
        groups = [set(c) for size in range(len(values) + 1) for c in combinations(values, size)]
    else:
        groups = [set(values[:size]) for size in range(len(values) + 1)]
    for group in groups + [group | {None} for group in groups]:
        left = [case for case in cases if case[0][feature] in group]
        if least <= len(left) <= len(cases) - least:
            yield left, [case for case in cases if case[0][feature] not in group]


def weight(cases: Sequence[Case]) -> Fraction:
    """Their total weight."""
    return sum((case[2] for case in cases), Fraction(0))


def totals(cases: Sequence[Case]) -> Mapping[Any, Fraction]:
    """The weight of each target."""
    found: Counter[Any] = Counter()
    for case in cases:
        found[case[1]] += case[2]
    return {target: Fraction(total) for target, total in found.items()}


def loss(criterion: str, *groups: Sequence[Case]) -> Fraction:
    """Impurity times weight, from the distances between pairs of cases. Lower is better.

    For entropy it is 2 to the power of four times that, which orders splits in the same way,
    and is rational as long as the weights are multiples of a quarter.
    """
    found = Fraction(criterion == "entropy")
    for group in groups:
        if criterion == "entropy":
            for total in totals(group).values():
                if (4 * total).denominator != 1:
                    raise ArithmeticError(
                        "this entropy needs weights that are multiples of a quarter"
                    )
                found *= (weight(group) / total) ** int(4 * total)
        else:
            pairs = combinations(totals(group).items(), 2)
            apart = (
                u * v * (2 if criterion == "gini" else (Fraction(a) - Fraction(b)) ** 2)
                for (a, u), (b, v) in pairs
            )
            found += sum(apart) / weight(group)
    return found


def gains_less_than(criterion: str, left: Cases, right: Cases, amount: Fraction) -> bool:
    """Whether a split lowers impurity times weight by less than `amount`."""
    before, after = loss(criterion, left + right), loss(criterion, left, right)
    if criterion != "entropy":
        return before - after < amount
    ratio, exponent = before / after, 4 * amount
    if exponent.denominator > 2**10:  # Too fine a root to take, and a fraction this close is none.
        return log2(ratio.numerator) - log2(ratio.denominator) < exponent
    return bool(ratio**exponent.denominator < 2**exponent.numerator)


# The leaves of a tree, each as the positions of its cases.
Partition: TypeAlias = frozenset[frozenset[int]]


def greedy_partitions(
    cases: Cases, parameters: Mapping[str, Any], needs_gain: bool
) -> set[Partition]:
    """Every way in which a right greedy tree can divide the cases, however it breaks ties.

    With `needs_gain`, a node whose best split gains nothing may also stay a leaf.
    """
    criterion, least = parameters["criterion"], parameters.get("min_samples_leaf", 1)
    enough = Fraction(parameters.get("min_impurity_decrease", 0)) * weight(cases)
    numbered: Cases = [(*case[:3], position) for position, case in enumerate(cases)]

    @cache
    def below(members: frozenset[int], levels: int) -> set[Partition]:
        node, alone = [numbered[position] for position in sorted(members)], frozenset([members])
        if (
            not levels
            or len(totals(node)) == 1
            or len(node) < parameters.get("min_samples_split", 2)
        ):
            return {alone}
        splits = [
            one for feature in range(len(node[0][0])) for one in every_split(node, feature, least)
        ]
        losses = [loss(criterion, *split) for split in splits]
        best = [split for split, lost in zip(splits, losses) if lost == min(losses)]
        if not best or gains_less_than(criterion, *best[0], enough):
            return {alone}
        found = {alone} if needs_gain and min(losses) == loss(criterion, node) else set()
        for split in best:
            left, right = (
                below(frozenset(case[3] for case in side), max(levels - 1, -1)) for side in split
            )
            found |= {one | other for one, other in product(left, right)}
        return found

    depth = parameters.get("max_depth")
    return below(frozenset(range(len(cases))), -1 if depth is None else depth)
