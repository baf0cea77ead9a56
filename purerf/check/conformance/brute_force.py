"""A second opinion on trees, which has no code and no formula in common with the specification.

It tries every split of every node, so it is only for tables of about ten rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from math import log2
from typing import NamedTuple, TypeAlias, cast

from purerf.spec.data import Dataset, Row, Target, Value


class Example(NamedTuple):
    """A row of positive weight, and its position among such rows."""

    row: Row
    target: Target | Fraction
    weight: Fraction
    position: int

    @property
    def number(self) -> Fraction:
        """The target in regression."""
        return _fraction(self.target)


Examples: TypeAlias = Sequence[Example]


class Sides(NamedTuple):
    """The examples on each side of a split."""

    left: Examples
    right: Examples


def examples_of(data: Dataset) -> list[Example]:
    """The rows of positive weight."""
    kept = [cells for cells in zip(data.rows, data.targets, data.weights) if cells[2]]
    return [Example(row, y, Fraction(w), position) for position, (row, y, w) in enumerate(kept)]


def every_split(examples: Examples, feature: int, least: int = 1) -> Iterator[Sides]:
    """Every threshold or subset that leaves `least` examples on each side, with the missing
    values on either side. Smaller numbers are on the left."""
    values = sorted({value for one in examples if (value := one.row[feature]) is not None})
    groups: list[set[Value]]
    if values and isinstance(values[0], str):
        groups = [set(c) for size in range(len(values) + 1) for c in combinations(values, size)]
    else:
        groups = [set(values[:size]) for size in range(len(values) + 1)]
    if any(one.row[feature] is None for one in examples):
        groups += [group | {None} for group in groups]
    for group in groups:
        left = [one for one in examples if one.row[feature] in group]
        if least <= len(left) <= len(examples) - least:
            yield Sides(left, [one for one in examples if one.row[feature] not in group])


def weight(examples: Examples) -> Fraction:
    """Their total weight."""
    return sum((one.weight for one in examples), Fraction(0))


def mean(examples: Examples) -> Fraction:
    """The weighted mean of their targets."""
    return sum(one.number * one.weight for one in examples) / weight(examples)


def totals(examples: Examples) -> Mapping[Target | Fraction, Fraction]:
    """The weight of each target."""
    found: dict[Target | Fraction, Fraction] = defaultdict(Fraction)
    for one in examples:
        found[one.target] += one.weight
    return found


def distance(examples: Examples, centre: Fraction) -> Fraction:
    """The weighted sum of the targets' distances from a number."""
    away = (one.weight * abs(one.number - centre) for one in examples)
    return sum(away, Fraction(0))


# For these criteria, `loss` is 2 to the power of four times the loss in bits. That orders splits
# in the same way, and is rational as long as every weight is a multiple of a quarter.
_EXPONENTIATED = "entropy", "poisson"


def loss(criterion: str, examples: Examples) -> Fraction:
    """Impurity times weight, up to a constant that no split changes."""
    if criterion == "absolute_error":
        return min(distance(examples, one.number) for one in examples)
    if criterion in _EXPONENTIATED:
        whole, found = weight(examples), Fraction(1)
        parts = totals(examples).values() if criterion == "entropy" else [mean(examples) * whole]
        for part in filter(None, parts):
            if (4 * part).denominator != 1:
                raise ArithmeticError(f"{criterion} needs weights that are multiples of a quarter")
            found *= (whole / part) ** int(4 * part)
        return found
    apart = (
        u * v * (2 if criterion == "gini" else (_fraction(a) - _fraction(b)) ** 2)
        for (a, u), (b, v) in combinations(totals(examples).items(), 2)
    )
    return sum(apart) / weight(examples)


def gain(criterion: str, split: Sides) -> Fraction:
    """A number that is 0 if the split gains nothing, and rises with what it gains."""
    before = loss(criterion, [*split.left, *split.right])
    left, right = loss(criterion, split.left), loss(criterion, split.right)
    return before / (left * right) - 1 if criterion in _EXPONENTIATED else before - left - right


def gains_less_than(criterion: str, split: Sides, amount: Fraction) -> bool:
    """Whether a split lowers impurity times weight by less than `amount`."""
    if not amount:
        return False
    if criterion != "entropy":
        return gain(criterion, split) < amount
    ratio, exponent = gain(criterion, split) + 1, 4 * amount
    if exponent.denominator > 2**10:  # Too high a power to take, and so no exact tie either.
        return log2(ratio.numerator) - log2(ratio.denominator) < exponent
    return bool(ratio**exponent.denominator < 2**exponent.numerator)


def _fraction(target: Target | Fraction) -> Fraction:
    return Fraction(cast("float", target))
