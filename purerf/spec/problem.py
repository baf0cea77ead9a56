"""A problem is everything that decides one tree. A model solves one for each of its trees."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias, cast

from attrs import frozen

from purerf.spec.data import Bag, Dataset, Number, Sample, Samples, Target
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.limits import GrowthLimits
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.splits import thresholds
from purerf.spec.subsets import subsets


@frozen
class Node:
    """A node of a growing tree, with the samples that reach it."""

    samples: Samples
    root_weight: Fraction
    criterion: Criterion
    key: Key | None = None
    depth: int = 0


def every_question(problem: "Problem", node: Node, feature: int) -> Sequence[AtMost | OneOf]:
    """A threshold between each two neighbouring numbers, or the subsets of the categories."""
    if problem.data.schema.features[feature].kind == "categorical":
        family = subsets(node.samples, feature, problem.criterion)
        return [OneOf(feature, frozenset(members)) for members in family]
    cuts = thresholds(node.samples, feature, problem.limits.thresholds)
    return [AtMost(feature, cut) for cut in cuts]


QuestionSource: TypeAlias = Callable[["Problem", Node, int], Sequence[AtMost | OneOf]]


@frozen(eq=False, repr=False, kw_only=True)
class Problem:
    """What one tree is to learn."""

    data: Dataset
    criterion: Criterion
    limits: GrowthLimits
    bag: Bag
    """The rows that the tree learns from."""
    features: Sequence[int]
    """The features that it may ask about."""
    targets: Sequence[Target]
    """A target for each row of the data."""
    key: Key | None = None
    """The source of its random draws, if it makes any."""
    questions: QuestionSource = every_question
    """What a node may ask about a feature."""

    @property
    def numeric_targets(self) -> Sequence[Number]:
        """The targets in regression."""
        return cast("Sequence[Number]", self.targets)


def samples_of(problem: Problem) -> Samples:
    """The samples at the root of the tree."""
    rows, weights = problem.data.rows, problem.data.weights
    return [Sample(rows[row], problem.targets[row], Fraction(weights[row])) for row in problem.bag]
