"""Several targets: each row has a tuple of numbers, and one tree predicts them all.

A leaf holds the mean of each target. The impurity is the mean of the targets' squared errors, so
a target of larger variance has more influence on the splits (Segal, 1992).

The second target varies more here, so its feature is chosen:

>>> import purerf as rf
>>> data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [(0, 0), (0, 8), (2, 0), (2, 8)])
>>> rf.predict(rf.fit_tree(data, max_depth=1, search=rf.literal_search), [[0, 0], [0, 1]])
[(1.0, 0.0), (1.0, 8.0)]
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from attrs import evolve

from purerf.spec.data import Label, Samples, Target, as_numbers
from purerf.spec.impurity import Criterion, SquaredError, mean
from purerf.spec.problem import Node, Problem, every_question
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.splits import values_of
from purerf.spec.subsets import FEW_CATEGORIES, every_subset, subsets


def columns_of(targets: Sequence[Target]) -> Sequence[Sequence[float]]:
    """The rows' first targets, then their second, and so on. Plain numbers are one column."""
    if not isinstance(targets[0], tuple):
        return [as_numbers(targets)]
    return list(zip(*cast("Sequence[tuple[float, ...]]", targets)))


def by_target(samples: Samples) -> list[Samples]:
    """For each target, the samples with that target alone."""
    columns = columns_of([sample.target for sample in samples])
    return [[evolve(one, target=y) for one, y in zip(samples, column)] for column in columns]


class MeanOverTargets(Criterion):
    """Squared error, for tuples of targets."""

    task = "regression"

    def impurity(self, samples: Samples) -> Fraction:
        errors = [SquaredError().impurity(alone) for alone in by_target(samples)]
        return sum(errors, Fraction(0)) / len(errors)

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> tuple[Fraction, ...]:
        return tuple(mean(alone) for alone in by_target(samples))


def questions_for_targets(problem: Problem, node: Node, feature: int) -> Sequence[AtMost | OneOf]:
    """No one order of the categories suits two targets, so a node tries subsets as it does for
    many classes: all of them if the categories are few, and otherwise each target's prefixes."""
    schema, categories = problem.data.schema, values_of(node.samples, feature)
    if schema.features[feature].kind == "numeric" or len(schema.targets) == 1:
        return every_question(problem, node, feature)
    if len(categories) <= FEW_CATEGORIES:
        return [OneOf(feature, frozenset(members)) for members in every_subset(categories)]
    return [
        OneOf(feature, frozenset(members))
        for alone in by_target(node.samples)
        for members in subsets(alone, feature, SquaredError())
    ]
