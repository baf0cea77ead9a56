"""Extra-trees: each feature proposes one candidate at random, and the best of those wins.

Nothing else changes. The trees are worse one by one and less alike, so their average can be
better, and they usually skip the bootstrap (Geurts, Ernst and Wehenkel, 2006).
"""

import sys
from collections.abc import Iterator, Sequence

from purerf.spec.data import Category, Number, Sample, Schema, scaled
from purerf.spec.keys import Key, child, permutation, words
from purerf.spec.questions import AtMost, OneOf, Question
from purerf.spec.splits import completed, threshold_between


def random_candidates(
    samples: Sequence[Sample], schema: Schema, feature: int, node_key: Key
) -> Iterator[Question]:
    """One threshold or subset, with missing values tried on each side as usual.

    >>> schema = Schema((Feature("x", "categorical"),), labels=("x", "y"))
    >>> list(random_candidates(column("aab", "xxy"), schema, 0, Key(0)))
    [OneOf(feature=0, members=frozenset({'b'}), missing_left=False)]
    """
    present = sorted({sample.row[feature] for sample in samples} - {None})
    if len(present) < 2:
        return completed(samples, feature, [])
    key = feature_key(node_key, feature)
    if schema.features[feature].kind == "numeric":
        threshold = random_threshold(present[0], present[-1], key)
        return completed(samples, feature, [AtMost(feature, threshold, True)])
    return completed(samples, feature, [OneOf(feature, random_subset(present, key), True)])


def feature_key(node_key: Key, feature: int) -> Key:
    """Children 0 and 1 of a node's key are taken by the node's own children.

    >>> feature_key(Key(9, 0), 0)
    Key(9, 0, 2)
    """
    return child(node_key, 2 + feature)


def random_threshold(low: Number, high: Number, key: Key) -> Number:
    """A uniform point from `low` up to `high`, rounded. If that lands outside, `low` itself.

    >>> random_threshold(0, 2**64, Key(0)) == float(words(Key(0), 1)[0])
    True
    """
    largest = sys.float_info.max  # It stands in for an infinity.
    (start, end), scale = scaled([max(low, -largest), min(high, largest)])
    point = (start * 2**64 + words(key, 1)[0] * (end - start)) / (scale * 2**64)
    return point + 0.0 if low <= point < high else threshold_between(low, high, "lower")


def random_subset(categories: Sequence[Category], key: Key) -> frozenset[Category]:
    """Some but not all of the sorted categories: a drawn number of them, in shuffled order.

    >>> len(random_subset("ab", Key(0)))
    1
    """
    size = 1 + words(child(key, 0), 1)[0] % (len(categories) - 1)
    return frozenset(categories[index] for index in permutation(key, len(categories), size))
