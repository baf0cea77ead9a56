"""Prediction: each tree sends the row to one leaf, and the leaves are averaged.

A single tree is a forest of one. The average is exact and rounded once, so it does not depend
on the order of the trees, and trees that all say 3.3 give 3.3.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from purerf.spec.data import Number, Row, Schema, Target, weighted_sum
from purerf.spec.parameters import Voting
from purerf.spec.questions import goes_left
from purerf.spec.tree import Branch, Leaf, Tree

# The share of each label in ascending order, or for regression the one predicted number.
Output: TypeAlias = tuple[float, ...]


def leaf_for(tree: Tree, row: Row) -> Leaf:
    """Follow the answers from the root to a leaf.

    >>> stump = Branch(AtMost(0, 1.5, True), Leaf((5.0,), 1, 0.5), Leaf((9.0,), 1, 0.5))
    >>> leaf_for(stump, (2,)).value
    (9.0,)
    """
    while isinstance(tree, Branch):
        tree = tree.left if goes_left(tree.question, row) else tree.right
    return tree


def winner(shares: Output) -> int:
    """The position of the largest share. A tie goes to the first, the smallest label.

    >>> winner((0.2, 0.4, 0.4))
    1
    """
    return shares.index(max(shares))


def ballot(value: Output, voting: Voting) -> Output:
    """A leaf's vote: its value as it is, which regression always takes, or all for its winner.

    >>> ballot((0.4, 0.6), "soft"), ballot((0.4, 0.6), "hard")
    ((0.4, 0.6), (0.0, 1.0))
    """
    if voting == "soft":
        return value
    chosen = winner(value)
    return tuple(float(position == chosen) for position in range(len(value)))


def vote(
    trees: Sequence[Tree], voting: Voting, row: Row, says: Sequence[Number] | None = None
) -> Output:
    """The mean of the trees' ballots. Each has an equal say, unless `says` weights them.

    >>> trees = [Leaf(value, 4, 1.0) for value in [(0.25, 0.75), (0.25, 0.75), (1.0, 0.0)]]
    >>> vote(trees, "soft", ()), vote(trees, "hard", ())
    ((0.5, 0.5), (0.3333333333333333, 0.6666666666666666))
    """
    says = says or [1] * len(trees)
    ballots = [ballot(leaf_for(tree, row).value, voting) for tree in trees]
    total = sum(map(Fraction, says))
    return tuple(float(weighted_sum(says, votes) / total) for votes in zip(*ballots))


def answer(schema: Schema, output: Output) -> Target:
    """The winning label, or for regression the number itself.

    >>> answer(Schema((), labels=("a", "b")), (0.5, 0.5)), answer(Schema(()), (3.3,))
    ('a', 3.3)
    """
    return schema.labels[winner(output)] if schema.labels else output[0]
