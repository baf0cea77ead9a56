"""Choosing a split: try every candidate, and take the first legal one of highest gain.

With a key, each node searches only its own random subset of the features. That makes the trees of
a random forest less alike (Breiman, "Random Forests", 2001).
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from attrs import frozen

from purerf.spec.boosting.bins import bin_thresholds
from purerf.spec.data import Samples, weight_of
from purerf.spec.impurity import gain
from purerf.spec.keys import Key, permutation
from purerf.spec.logarithms import Exact
from purerf.spec.monotone import UNBOUNDED, Bounds, keeps_constraint
from purerf.spec.other_trees.extra import random_questions
from purerf.spec.problem import TrainingProblem
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.splits import Split, splits_for, thresholds
from purerf.spec.subsets import subsets


@frozen
class Node:
    """A node of a growing tree, with the samples that reach it."""

    samples: Samples
    root_weight: Fraction
    key: Key | None = None
    depth: int = 0
    bounds: Bounds = UNBOUNDED


def choose(problem: TrainingProblem, node: Node) -> Split | None:
    """Search `max_features` drawn features. If none of them can split, try the rest one by one."""
    features = problem.features
    if node.key is not None:
        features = [features[i] for i in permutation(node.key, len(features), len(features))]
    count = problem.limits.max_features or len(features)
    if split := best_split(problem, node, features[:count]):
        return split
    for feature in features[count:]:
        if split := best_split(problem, node, [feature]):
            return split
    return None


def best_split(problem: TrainingProblem, node: Node, features: Sequence[int]) -> Split | None:
    """The legal split of highest gain on some features. Of equal splits, `max` takes the first."""
    splits = (split for feature in features for split in candidates(problem, node, feature))
    legal = (split for split in splits if is_legal(problem, node, split))
    return max(legal, key=lambda split: gain_of(problem, node, split), default=None)


def candidates(problem: TrainingProblem, node: Node, feature: int) -> Iterator[Split]:
    """The splits that a node considers on one feature."""
    samples, kind = node.samples, problem.data.schema.features[feature].kind
    questions: Sequence[AtMost | OneOf]
    if node.key is not None and problem.limits.splitter == "random":  # Extra-trees.
        questions = random_questions(samples, feature, kind, node.key)
    elif kind == "categorical":
        family = subsets(samples, feature, problem.criterion)
        questions = [OneOf(feature, frozenset(members)) for members in family]
    elif problem.bins is not None:  # Histogram boosting.
        edges = problem.bins[feature]
        questions = [AtMost(feature, edge) for edge in bin_thresholds(samples, feature, edges)]
    else:  # The usual case.
        placement = problem.limits.thresholds
        questions = [AtMost(feature, cut) for cut in thresholds(samples, feature, placement)]
    return splits_for(samples, feature, questions)


def is_legal(problem: TrainingProblem, node: Node, split: Split) -> bool:
    """Whether both sides are large enough, and the split keeps any monotone constraints."""
    limits = problem.limits
    for side in split.left, split.right:
        if (
            len(side) < limits.min_samples_leaf
            or cover_of(node, side) < limits.min_weight_fraction_leaf
            or not problem.criterion.allows_side(side)
        ):
            return False
    return keeps_constraint(split, node.bounds, limits, partial(value_of, problem, node))


def gain_of(problem: TrainingProblem, node: Node, split: Split) -> Exact:
    """The gain of a split at a node."""
    return gain(problem.criterion.within(node.bounds), split.left, split.right)


def value_of(problem: TrainingProblem, node: Node, samples: Samples) -> tuple[Fraction, ...]:
    """What a leaf of some of a node's samples would predict."""
    return problem.criterion.within(node.bounds).leaf_value(samples, problem.data.schema.labels)


def cover_of(node: Node, samples: Samples) -> float:
    """The weight of some samples as a fraction of the root's weight, rounded."""
    return float(weight_of(samples) / node.root_weight)
