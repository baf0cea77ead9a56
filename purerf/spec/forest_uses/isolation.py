"""Isolation forests: random questions separate an unusual row from the others sooner.

Each tree divides a small sample of the rows at random. A row's path length is the depth at which it
would be alone. Its anomaly score is 2 ** -(its mean path length / that of an average row). So it
is near 1 for an outlier, and about 1/2 or less for an ordinary row (Liu, Ting and Zhou, 2008).

Here the one question leaves the last row alone at depth 1. The others have a path length of
1 + 5/3, and an average row of four has 13/6:

>>> import purerf as rf
>>> model = rf.fit_isolation_forest([[0], [0], [0], [1]], rf.Key(0), n_estimators=1)
>>> [round(score, 3) for score in rf.anomaly_scores(model, [[0], [1]])]
[0.426, 0.726]
>>> round(2 ** -(16 / 13), 3), round(2 ** -(6 / 13), 3)
(0.426, 0.726)
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from purerf.spec.advanced_trees.extra_trees import feature_key, random_subset, random_threshold
from purerf.spec.boosting.sums import Sum
from purerf.spec.data import Row, Schema, as_number
from purerf.spec.grow import LEFT, RIGHT
from purerf.spec.keys import Key, child, draws, permutation, words
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question, goes_left
from purerf.spec.tree import Leaf, Tree, unfold

LN_2 = 0.6931471805599453


class Group(NamedTuple):
    """The rows at one node of an isolation tree."""

    rows: Sequence[Row]
    key: Key
    depth: int


def isolation_tree(schema: Schema, table: Sequence[Row], size: int, key: Key) -> Tree:
    """A tree on a sample of `size` rows. Each leaf holds the path length of the rows in it."""

    def step(group: Group) -> Leaf | tuple[Question, Group, Group]:
        rows, key, depth = group
        question = random_question(schema, rows, key) if depth < depth_limit(size) else None
        if question is None:
            length = depth + average_path_length(len(rows))
            return Leaf((float(length),), len(rows), len(rows) / size)
        left, right = list[Row](), list[Row]()
        for row in rows:
            (left if goes_left(question, row) else right).append(row)
        return (
            question,
            Group(left, child(key, LEFT), depth + 1),
            Group(right, child(key, RIGHT), depth + 1),
        )

    sample = [table[row] for row in distinct_draws(key, len(table), size)]
    return unfold(step, Group(sample, child(key, 0), 0))


def depth_limit(size: int) -> int:
    """log2(size), rounded up. A row that is not yet alone at that depth is no outlier."""
    return (size - 1).bit_length()


def distinct_draws(key: Key, size: int, count: int) -> set[int]:
    """Draw without replacement from `range(size)`, by Floyd's method, with one word for each.

    >>> from purerf.spec.keys import Key
    >>> from purerf.spec.forest_uses.isolation import distinct_draws
    >>> sorted(distinct_draws(Key(0), 10, 3))  # The words modulo 8, 9 and 10 are 7, 0 and 3.
    [0, 3, 7]
    """
    drawn: set[int] = set()
    for last, word in zip(range(size - count, size), words(key, count)):
        choice = word % (last + 1)
        drawn.add(last if choice in drawn else choice)
    return drawn


def random_question(schema: Schema, rows: Sequence[Row], key: Key) -> Question | None:
    """A question as in extra-trees, about a random feature that varies, or None if none does.

    A coin decides the side for missing values.
    """
    for feature in features_in_drawn_order(key, len(schema.features)):
        distinct = {row[feature] for row in rows}
        if len(distinct) == 1:
            continue
        values = sorted(value for value in distinct if value is not None)
        if len(values) == 1:
            return IsMissing(feature)
        own_key = feature_key(key, feature)
        missing_left = draws(child(own_key, 1), 2, 1) == [0]
        if schema.features[feature].kind == "categorical":
            return OneOf(feature, random_subset(values, own_key), missing_left)
        threshold = random_threshold(as_number(values[0]), as_number(values[-1]), own_key)
        return AtMost(feature, threshold, missing_left)
    return None


def features_in_drawn_order(key: Key, count: int) -> Iterator[int]:
    """The features in a random order. The first is mostly enough, so the rest are drawn later."""
    yield from permutation(key, count, 1)
    yield from permutation(key, count, count)[1:]


@cache
def average_path_length(count: int) -> Fraction:
    """The mean depth of so many rows in a random tree that leaves each of them alone.

    It is 2 * (1/2 + 1/3 + ... + 1/count), which the paper writes as c(count).

    >>> from purerf.spec.forest_uses.isolation import average_path_length
    >>> [str(average_path_length(count)) for count in (1, 2, 3, 4)]
    ['0', '1', '5/3', '13/6']
    """
    return 2 * sum((Fraction(1, term) for term in range(2, count + 1)), Fraction(0))


def anomaly_sum(tree_count: int, average_length: float) -> Sum:
    """From path lengths to the score, since 2 ** -x is exp(-ln(2) * x)."""
    return Sum((0.0,), "exp", scale=-LN_2 / average_length, divisor=tree_count)
