"""Additive models: start from a base score, add a leaf from each tree, and apply a link.

There is one score for a number or for two labels, and one for each label beyond that. The
trees take turns: with k scores, tree i adds to score i mod k. Each addition is rounded, in the
trees' order, so a model's scores after r rounds are those that round r + 1 was fitted to.

Only the links need `exp`, so only their last digits may differ between platforms.
"""

from collections.abc import Sequence
from functools import reduce
from math import exp, fsum
from operator import add
from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Row, Schema
from purerf.spec.predict import Output
from purerf.spec.tree import Tree

Scores: TypeAlias = tuple[float, ...]


@frozen(repr=False)
class Additive:
    """A base score and trees. A model from another library overrides the arithmetic.

    >>> model = Additive(Schema((), labels=("no", "yes")), base=(1.0,), trees=())
    >>> model.link, model.output(model.added(model.base, [0.5, -1.5]))
    ('logistic', (0.5, 0.5))
    """

    schema: Schema
    base: Scores
    trees: tuple[Tree, ...]

    @property
    def link(self) -> str:
        if self.schema.task == "regression":
            return "identity"
        return "logistic" if len(self.base) < len(self.schema.labels) else "softmax"

    def read(self, row: Row) -> Row:
        """The row as the trees see it."""
        return row

    def added(self, scores: Scores, values: Sequence[float]) -> Scores:
        """The scores after the leaf values of some whole rounds."""
        count = len(scores)
        return tuple([reduce(add, values[turn::count], scores[turn]) for turn in range(count)])

    def output(self, scores: Scores) -> Output:
        """The number, or the share of each label."""
        if self.link == "identity":
            return scores
        return softmax((0.0, *scores) if self.link == "logistic" else scores)


def softmax(scores: Sequence[float]) -> Output:
    """Shares in proportion to exp(score). Shifting by the largest keeps `exp` from overflowing.

    >>> softmax([1000.0, 1000.0])
    (0.5, 0.5)
    """
    highest = max(scores)
    powers = [exp(score - highest) for score in scores]
    total = fsum(powers)
    return tuple([power / total for power in powers])
