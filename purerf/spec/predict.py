"""Prediction: each tree sends the row to one leaf, and the leaves are averaged.

A single tree is a forest of one. The average is exact and rounded once, so it does not depend
on the order of the trees, and trees that all predict 3.3 average to exactly 3.3.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.spec.data import Row, Schema, Target
from purerf.spec.questions import goes_left
from purerf.spec.support.arithmetic import exact_sum, weighted_sum
from purerf.spec.tree import Branch, Leaf, Tree

# The probability of each class in the order of the labels, or for regression one number.
Output: TypeAlias = tuple[float, ...]
Voting: TypeAlias = Literal["soft", "hard"]


def leaf_for(tree: Tree, row: Row) -> Leaf:
    """Follow a row's answers from the root to a leaf."""
    while isinstance(tree, Branch):
        tree = tree.left if goes_left(tree.question, row) else tree.right
    return tree


@frozen
class Vote:
    """How a forest combines its leaves.

    >>> from purerf.spec.predict import Vote
    >>> values = [(0.25, 0.75), (0.25, 0.75), (1.0, 0.0)]
    >>> Vote("soft").combine(values), Vote("hard").combine(values)
    ((0.5, 0.5), (0.3333333333333333, 0.6666666666666666))
    """

    voting: Voting = "soft"
    tree_weights: tuple[float, ...] | None = None
    """Only AdaBoost weights its trees."""

    def ballot(self, value: Output) -> Output:
        """A soft vote is the leaf's value. A hard vote gives everything to its likeliest class."""
        if self.voting == "soft":
            return value
        return tuple(float(position == winner(value)) for position in range(len(value)))

    def combine(self, values: Sequence[Output]) -> Output:
        """The mean ballot, given the value of one leaf from each tree."""
        weights = self.tree_weights or [1] * len(values)
        columns = zip(*map(self.ballot, values))
        return tuple(float(weighted_sum(weights, votes) / exact_sum(weights)) for votes in columns)


def predict_row(trees: Sequence[Tree], vote: Vote, row: Row) -> Output:
    """What a forest predicts for one row."""
    return vote.combine([leaf_for(tree, row).value for tree in trees])


def winner(output: Output) -> int:
    """The position of the highest probability. A tie goes to the first label."""
    return output.index(max(output))


def answer(schema: Schema, output: Output) -> Target:
    """The likeliest label, or for regression the number itself, or one for each target."""
    if schema.labels:
        return schema.labels[winner(output)]
    return output if schema.targets else output[0]
