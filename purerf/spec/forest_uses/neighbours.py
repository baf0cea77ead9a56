"""A forest is a weighted neighbourhood: it gives each training row a weight for a new row.

In one tree, a new row's neighbours are the training rows in its leaf, and the leaf holds their
mean. So the forest's prediction is a weighted mean of the training targets. A weighted quantile of
those targets gives a prediction interval (Meinshausen, "Quantile Regression Forests", 2006).

The first tree below puts the new row 0 with row 0 alone. The second has a single leaf.

>>> import purerf as rf
>>> from purerf.spec.forest_uses.neighbours import neighbour_weights, proximity, quantile_of
>>> data = rf.regression([[0], [1]], [10, 30])
>>> trees = [rf.fit_tree(data).root, rf.fit_tree(data, max_depth=0).root]
>>> weights = neighbour_weights(trees, [[0, 1], [0, 1]], data, (0,))
>>> weights  # (1 + 1/2) / 2, and (0 + 1/2) / 2
{0: Fraction(3, 4), 1: Fraction(1, 4)}
>>> quantile_of(weights, [10, 30], 0.75), quantile_of(weights, [10, 30], 0.8)
(10, 30)
>>> proximity(trees, (0,), (1,))
Fraction(1, 2)
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from purerf.spec.data import Bag, Dataset, Number, Row
from purerf.spec.questions import goes_left
from purerf.spec.support.arithmetic import exact_sum
from purerf.spec.tree import Branch, Tree


def share_a_leaf(tree: Tree, one: Row, other: Row) -> bool:
    """Whether two rows give the same answers all the way down a tree."""
    while isinstance(tree, Branch):
        is_left = goes_left(tree.question, one)
        if goes_left(tree.question, other) != is_left:
            return False
        tree = tree.left if is_left else tree.right
    return True


def neighbour_weights(
    trees: Sequence[Tree], bags: Sequence[Bag], data: Dataset, row: Row
) -> dict[int, Fraction]:
    """The weight of each training row that has any, by its position.

    Each tree has an equal part of the weight, and divides that among the rows of its bag that share
    the new row's leaf. A row that was drawn twice counts twice. Meinshausen counts every training
    row once, which is to give every tree the whole table as its bag.
    """
    weights: dict[int, Fraction] = defaultdict(Fraction)
    for tree, bag in zip(trees, bags):
        neighbours = [one for one in bag if share_a_leaf(tree, data.rows[one], row)]
        total = exact_sum(data.weights[one] for one in neighbours)
        for one in neighbours:
            weights[one] += Fraction(data.weights[one]) / total / len(trees)
    return dict(weights)


def quantile_of(weights: Mapping[int, Fraction], targets: Sequence[Number], level: float) -> Number:
    """The least target such that the weight at or below it, rounded, reaches the level."""

    def weight_up_to(limit: Number) -> float:
        return float(sum(weights[row] for row in weights if targets[row] <= limit))

    return min(targets[row] for row in weights if weight_up_to(targets[row]) >= level)


def proximity(trees: Sequence[Tree], one: Row, other: Row) -> Fraction:
    """The fraction of the trees in which two rows share a leaf (Breiman, 2001)."""
    return Fraction(sum(share_a_leaf(tree, one, other) for tree in trees), len(trees))
