"""Every kind of model under one name, and what each one outputs for a row."""

from collections.abc import Sequence
from typing import TypeAlias

from purerf.spec.adaboost import AdaBoost
from purerf.spec.additive import Additive
from purerf.spec.data import Row
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.parameters import Voting
from purerf.spec.predict import Output, leaf_for, vote
from purerf.spec.tree import Tree

Voted: TypeAlias = DecisionTree | Forest | AdaBoost
Model: TypeAlias = Voted | Additive


def trees_of(model: Model) -> Sequence[Tree]:
    """A model's trees, in order."""
    return (model.root,) if isinstance(model, DecisionTree) else model.trees


def voting_of(model: Voted) -> tuple[Voting, Sequence[float]]:
    """How a model's trees vote, and the say of each."""
    if isinstance(model, AdaBoost):
        return "hard", model.says
    if isinstance(model, Forest):
        return model.bagging.voting, [1] * len(model.trees)
    return "soft", [1]


def output_of(model: Model, row: Row) -> Output:
    """The share of each label, or for regression the number alone.

    >>> output_of(rf.fit_tree(rf.classification([[0]] * 4, "abbb")), (0,))
    (0.25, 0.75)
    """
    if isinstance(model, Additive):
        row = model.read(row)
        values = [value for tree in model.trees for value in leaf_for(tree, row).value]
        return model.output(model.added(model.base, values))
    voting, says = voting_of(model)
    return vote(trees_of(model), voting, row, says)
