"""AdaBoost: each round fits a small tree, and gives more weight to the rows that it got wrong.

A tree of weighted error e, among k labels, has a say of log((1 - e) / e) + log(k - 1), times
the learning rate. The rows that it got right then lose weight by a factor of exp(say). The
model is the trees' vote, by their says. This is SAMME (Zhu, Zou, Rosset and Hastie, 2009),
which for two labels is the original of Freund and Schapire (1997).
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from math import exp, fsum, log
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from purerf.spec.data import Dataset, Schema, usable_rows, weighted_sum
from purerf.spec.grow import grow
from purerf.spec.keys import Key, child
from purerf.spec.logarithms import log2
from purerf.spec.parameters import Growth
from purerf.spec.predict import answer, leaf_for
from purerf.spec.search import SearchMethod
from purerf.spec.tree import Tree

Stop: TypeAlias = Literal["perfect tree", "no better than chance", "weights vanished"]


@frozen(repr=False)
class AdaBoost:
    """The trees and their says, with what it takes to grow them again."""

    schema: Schema
    growth: Growth
    learning_rate: float
    key: Key | None
    trees: tuple[Tree, ...] = ()
    says: tuple[float, ...] = ()
    stopped: Stop | None = None
    """Why there are fewer trees than were asked for, if there are."""

    def __repr__(self) -> str:
        stopped = f", stopped: {self.stopped}" if self.stopped else ""
        return f"<AdaBoost: trees={len(self.trees)}{stopped}>"


def stages(model: AdaBoost, data: Dataset, method: SearchMethod) -> Iterator[AdaBoost]:
    """The model after each round, until it has a reason to stop. `model` has no trees yet.

    >>> model = rf.fit_adaboost(rf.classification([[0], [1], [2]], "aba"), n_estimators=2)
    >>> [round(exp(say), 9) for say in model.says]  # The errors are 1/3, and then 1/4.
    [2.0, 3.0]
    """
    rows, labels = usable_rows(data), len(data.schema.labels)
    for number in count():
        key = model.key and child(model.key, number)
        tree = grow(method(data, model.growth)(rows), model.growth, len(data.schema.features), key)
        answers = [answer(data.schema, leaf_for(tree, row).value) for row in data.rows]
        wrong = [given != target for given, target in zip(answers, data.targets)]
        error = weighted_sum(data.weights, wrong) / weighted_sum(data.weights, [1] * len(wrong))
        if error == 0:  # Its say should be infinite. More than all the others' does as well.
            yield _with_tree(model, tree, 1 + 2 * fsum(model.says), "perfect tree")
            return
        say = model.learning_rate * _log((1 - error) / error * (labels - 1))
        if say <= 0:  # A model needs one tree, so a first one is kept.
            yield evolve(
                model if model.trees else _with_tree(model, tree, 1.0),
                stopped="no better than chance",
            )
            return
        data = _reweighted(data, wrong, say)
        model = _with_tree(
            model, tree, say, None if usable_rows(data) == rows else "weights vanished"
        )
        yield model
        if model.stopped:
            return


def _with_tree(model: AdaBoost, tree: Tree, say: float, stopped: Stop | None = None) -> AdaBoost:
    return evolve(model, trees=(*model.trees, tree), says=(*model.says, say), stopped=stopped)


def _log(odds: Fraction) -> float:
    """The natural logarithm, even of a fraction that is past the largest float."""
    return float(log2(odds)) * log(2)


def _reweighted(data: Dataset, wrong: list[bool], say: float) -> Dataset:
    """Shrinking the right rows cannot overflow, as growing the wrong ones could."""
    weights = [weight * (1 if missed else exp(-say)) for weight, missed in zip(data.weights, wrong)]
    heaviest = max(weights)
    return evolve(data, weights=tuple([weight / heaviest for weight in weights]))
