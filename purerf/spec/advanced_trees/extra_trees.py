"""Extra-trees: each feature proposes one question at random, and the best of those is taken.

Nothing else about growth changes. Each tree is worse, but the trees are less alike, so their
average can be better. They usually skip the bootstrap (Geurts, Ernst and Wehenkel, 2006).
"""

import sys
from collections.abc import Sequence

from purerf.spec.data import Category, Number, as_number
from purerf.spec.keys import Key, child, permutation, words
from purerf.spec.problem import Node, Problem
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.splits import threshold_between, values_of
from purerf.spec.support.arithmetic import scaled


def random_questions(problem: Problem, node: Node, feature: int) -> list[AtMost | OneOf]:
    """One random threshold or subset, or none if the feature has fewer than two values here."""
    assert node.key is not None
    values, key = values_of(node.samples, feature), feature_key(node.key, feature)
    if len(values) < 2:
        return []
    if problem.data.schema.features[feature].kind == "numeric":
        return [AtMost(feature, random_threshold(as_number(values[0]), as_number(values[-1]), key))]
    return [OneOf(feature, random_subset(values, key))]


def feature_key(node_key: Key, feature: int) -> Key:
    """The key that a feature draws with. Indices 0 and 1 belong to the node's two children."""
    return child(node_key, 2 + feature)


def random_threshold(low: Number, high: Number, key: Key) -> Number:
    """A uniform point from `low` up to `high`, rounded. If rounding moves it outside, `low`.

    >>> from purerf.spec.keys import Key, words
    >>> from purerf.spec.advanced_trees.extra_trees import random_threshold
    >>> random_threshold(0, 2**64, Key(0)) == float(words(Key(0), 1)[0])
    True
    """
    largest = sys.float_info.max  # It stands in for an infinity.
    (start, end), scale = scaled([max(low, -largest), min(high, largest)])
    # This is low + u * (high - low), for u = word / 2**64, in integers until the division.
    point = (start * 2**64 + words(key, 1)[0] * (end - start)) / (scale * 2**64)
    return point + 0.0 if low <= point < high else threshold_between(low, high, "lower")


def random_subset(categories: Sequence[Category], key: Key) -> frozenset[Category]:
    """Draw a size that is neither none nor all, and take that many of the shuffled categories."""
    size = 1 + words(child(key, 0), 1)[0] % (len(categories) - 1)
    return frozenset(categories[index] for index in permutation(key, len(categories), size))
