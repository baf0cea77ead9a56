"""How far an explainer's value may be from ours.

Libraries work in float32, so their errors follow the size of the leaves. But leaves can be far
larger than any SHAP value, and then that allowance alone would hide a wrong explanation. So a
value must also be close in relation to the row's values.
"""

from collections.abc import Iterator, Sequence
from math import fsum
from statistics import median
from typing import NamedTuple

from attrs import frozen

from purerf.check.explaining.replies import Reply
from purerf.fast.explaining import RowValues
from purerf.spec.explanations.linear import LinearForm
from purerf.spec.predict import Output
from purerf.spec.questions import Question
from purerf.spec.tree import Tree, fold

# These two are fractions of the leaves' size: 64 roundings to float32, and 64 to a double.
FLOAT32_ERROR = 2.0**-18
DOUBLE_ERROR = 2.0**-47

# This is a fraction of the total size of a row's values, plus that of a typical row's.
RELATIVE_ERROR = 1e-4


class Difference(NamedTuple):
    """A value that is not within the tolerance. Outputs are counted from the last, which is -1."""

    size: float
    feature: int
    output: int


@frozen
class Tolerance:
    """The tolerance for one model."""

    leaf_sizes: Sequence[float]
    """For each feature, the weighted sum over the trees of the largest leaf below its questions."""
    score_size: float
    """The most that a score can be."""
    typical_size: float
    """The median, over the rows, of the total size of a row's values."""
    absolute: float | None
    """The user's own tolerance, which takes the place of all else."""

    @classmethod
    def of(
        cls, form: LinearForm, expected: Sequence[RowValues], absolute: float | None
    ) -> "Tolerance":
        sizes, score_size = [0.0] * len(expected[0]), float(max(map(abs, form.base)))
        for term in form.terms:
            largest, by_feature = _largest_leaves(term.tree)
            score_size += abs(term.weight) * largest
            for feature, size in by_feature.items():
                sizes[feature] += abs(term.weight) * size
        return cls(sizes, score_size, median(map(total_size, expected)), absolute)

    def for_row(self, expected: RowValues) -> float:
        """The most that any one of a row's values may be off by."""
        if self.absolute is not None:
            return self.absolute
        relative = RELATIVE_ERROR * (total_size(expected) + self.typical_size)
        return relative + DOUBLE_ERROR * self.score_size

    def differences(self, expected: RowValues, reply: Reply) -> Iterator[Difference]:
        """Every value of a row that is off by more than is allowed."""
        for_row, floor = self.for_row(expected), DOUBLE_ERROR * self.score_size
        for feature, (ours, theirs) in enumerate(zip(expected, reply.values)):
            allowed = for_row
            if self.absolute is None:
                allowed = min(for_row, FLOAT32_ERROR * self.leaf_sizes[feature] + floor)
            for output in range(-len(theirs), 0):
                if (size := abs(ours[output] - theirs[output])) > allowed:
                    yield Difference(size, feature, output)

    def agrees(self, expected: RowValues, reply: Reply) -> bool:
        return not any(self.differences(expected, reply))

    def is_float32_rounding(self, expected: RowValues, reply: Reply) -> bool:
        """Whether rounding the leaves to float32 could account for a row's differences."""
        differences = self.differences(expected, reply)
        return all(one.size <= FLOAT32_ERROR * self.leaf_sizes[one.feature] for one in differences)

    def for_base(self, base: Output, adds_in_float32: bool) -> float:
        """How far a base value may be off. It takes a few roundings, and none for each leaf."""
        if self.absolute is not None:
            return self.absolute
        rounding = FLOAT32_ERROR / 8 * max(map(abs, base)) if adds_in_float32 else 0
        return self.for_row(()) + rounding


def total_size(values: RowValues) -> float:
    """The sum over the features of the largest size of a value."""
    return fsum([max(map(abs, by_output)) for by_output in values])


def _largest_leaves(tree: Tree) -> tuple[float, dict[int, float]]:
    """The largest size of a leaf: in the whole tree, and below the questions about each feature."""
    by_feature: dict[int, float] = {}

    def on_branch(question: Question, left: float, right: float) -> float:
        by_feature[question.feature] = max(by_feature.get(question.feature, 0), left, right)
        return max(left, right)

    return fold(tree, lambda leaf: max(map(abs, leaf.value)), on_branch), by_feature
