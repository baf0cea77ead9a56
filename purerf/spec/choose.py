"""Choosing a split: try every candidate, and take the first legal one of highest gain.

With a key, each node searches only its own random subset of the features. That makes the trees of
a random forest less alike (Breiman, "Random Forests", 2001).
"""

from collections.abc import Iterator, Sequence

from purerf.spec.data import Samples, weight_of
from purerf.spec.impurity import gain
from purerf.spec.keys import permutation
from purerf.spec.problem import Node, Problem
from purerf.spec.splits import Split, splits_for
from purerf.spec.support.logarithms import Exact


def choose(problem: Problem, node: Node) -> Split | None:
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


def best_split(problem: Problem, node: Node, features: Sequence[int]) -> Split | None:
    """The legal split of highest gain on some features. Of equal splits, `max` takes the first."""
    splits = (split for feature in features for split in candidates(problem, node, feature))
    legal = (split for split in splits if is_legal(problem, node, split))
    return max(legal, key=lambda split: gain_of(node, split), default=None)


def candidates(problem: Problem, node: Node, feature: int) -> Iterator[Split]:
    """The splits that a node considers on one feature."""
    return splits_for(node.samples, feature, problem.questions(problem, node, feature))


def is_legal(problem: Problem, node: Node, split: Split) -> bool:
    """Whether both sides are large enough, and the criterion allows the split."""
    limits = problem.limits
    return node.criterion.allows(split) and all(
        len(side) >= limits.min_samples_leaf
        and cover_of(node, side) >= limits.min_weight_fraction_leaf
        for side in (split.left, split.right)
    )


def gain_of(node: Node, split: Split) -> Exact:
    """The gain of a split at a node."""
    return gain(node.criterion, split.left, split.right)


def cover_of(node: Node, samples: Samples) -> float:
    """The weight of some samples as a fraction of the root's weight, rounded."""
    return float(weight_of(samples) / node.root_weight)
