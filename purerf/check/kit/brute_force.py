"""A second opinion on trees, which has no code and no formula in common with the specification.

It tries every split of every node, so it is only for tables of about ten rows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import log2
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from purerf.spec.data import Dataset, Row, Value
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.tree import Branch, Tree


class Example(NamedTuple):
    """A row of positive weight, and its position among such rows."""

    row: Row
    target: Value
    weight: Fraction
    position: int


Group: TypeAlias = Sequence[Example]


class Division(NamedTuple):
    """The examples on each side of a split."""

    left: Group
    right: Group


Subtree = TypeVar("Subtree", bound=Tree)


class Visit(NamedTuple, Generic[Subtree]):
    """A node, and the examples that reach it."""

    node: Subtree
    depth: int
    examples: Group


def examples_of(data: Dataset) -> list[Example]:
    """The rows of positive weight."""
    kept = [cells for cells in zip(data.rows, data.targets, data.weights) if cells[2]]
    return [Example(row, y, Fraction(w), position) for position, (row, y, w) in enumerate(kept)]


def answers_yes(question: Question, row: Row) -> bool:
    """Whether a row goes left."""
    value = row[question.feature]
    if isinstance(question, IsMissing):
        return value is None
    if value is None:
        return question.missing_left
    return (
        value <= question.threshold if isinstance(question, AtMost) else value in question.members
    )


def divide(examples: Group, test: Callable[[Row], bool]) -> Division:
    """The examples whose rows pass a test, and the others."""
    return Division(
        [one for one in examples if test(one.row)], [one for one in examples if not test(one.row)]
    )


def sides(branch: Branch, examples: Group) -> Division:
    """The examples on each side of a branch."""
    return divide(examples, lambda row: answers_yes(branch.question, row))


def visit(tree: Tree, examples: Group, depth: int = 0) -> Iterator[Visit[Tree]]:
    """Each node in preorder."""
    yield Visit(tree, depth, examples)
    if isinstance(tree, Branch):
        left, right = sides(tree, examples)
        yield from visit(tree.left, left, depth + 1)
        yield from visit(tree.right, right, depth + 1)


def every_split(examples: Group, feature: int, least: int = 1) -> Iterator[Division]:
    """Every threshold or subset that leaves `least` examples on each side, with the missing
    values on either side. Smaller numbers are on the left."""
    values = sorted({one.row[feature] for one in examples} - {None})
    if values and isinstance(values[0], str):
        groups = [set(c) for size in range(len(values) + 1) for c in combinations(values, size)]
    else:
        groups = [set(values[:size]) for size in range(len(values) + 1)]
    if any(one.row[feature] is None for one in examples):
        groups += [group | {None} for group in groups]
    for group in groups:
        left = [one for one in examples if one.row[feature] in group]
        if least <= len(left) <= len(examples) - least:
            yield Division(left, [one for one in examples if one.row[feature] not in group])


def weight(examples: Group) -> Fraction:
    """Their total weight."""
    return sum((one.weight for one in examples), Fraction(0))


def mean(examples: Group) -> Fraction:
    """The weighted mean of their targets."""
    return sum(Fraction(one.target) * one.weight for one in examples) / weight(examples)


def totals(examples: Group) -> Mapping[Value, Fraction]:
    """The weight of each target."""
    found: dict[Value, Fraction] = defaultdict(Fraction)
    for one in examples:
        found[one.target] += one.weight
    return found


def distance(examples: Group, centre: Value) -> Fraction:
    """The weighted sum of the targets' distances from a number."""
    away = (one.weight * abs(Fraction(one.target) - Fraction(centre)) for one in examples)
    return sum(away, Fraction(0))


# For these criteria, `loss` is 2 to the power of four times the loss in bits. That orders splits
# in the same way, and is rational as long as every weight is a multiple of a quarter.
_EXPONENTIATED = "entropy", "poisson"


def loss(criterion: str, examples: Group) -> Fraction:
    """Impurity times weight, up to a constant that no split changes."""
    if criterion == "absolute_error":
        return min(distance(examples, one.target) for one in examples)
    if criterion in _EXPONENTIATED:
        whole, found = weight(examples), Fraction(1)
        parts = totals(examples).values() if criterion == "entropy" else [mean(examples) * whole]
        for part in filter(None, parts):
            if (4 * part).denominator != 1:
                raise ArithmeticError(f"{criterion} needs weights that are multiples of a quarter")
            found *= (whole / part) ** int(4 * part)
        return found
    apart = (
        u * v * (2 if criterion == "gini" else (Fraction(a) - Fraction(b)) ** 2)
        for (a, u), (b, v) in combinations(totals(examples).items(), 2)
    )
    return sum(apart) / weight(examples)


def gain(criterion: str, split: Division) -> Fraction:
    """A number that is 0 if the split gains nothing, and rises with what it gains."""
    before = loss(criterion, [*split.left, *split.right])
    left, right = loss(criterion, split.left), loss(criterion, split.right)
    return before / (left * right) - 1 if criterion in _EXPONENTIATED else before - left - right


def gains_less_than(criterion: str, split: Division, amount: Fraction) -> bool:
    """Whether a split lowers impurity times weight by less than `amount`."""
    if not amount:
        return False
    if criterion != "entropy":
        return gain(criterion, split) < amount
    ratio, exponent = gain(criterion, split) + 1, 4 * amount
    if exponent.denominator > 2**10:  # Too high a power to take, and so no exact tie either.
        return log2(ratio.numerator) - log2(ratio.denominator) < exponent
    return bool(ratio**exponent.denominator < 2**exponent.numerator)
