"""A model is trees, a way to combine their leaves, and a record of how they were trained.

A model that is read from another library is the same kind of value, with a `source`.
"""

from functools import cached_property
from typing import Literal, TypeAlias, TypeVar

from attrs import evolve, field, frozen

from purerf.spec.advanced_trees.parameters import Limits
from purerf.spec.boosting.adaboost import Stop
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.ranges import Range
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Row, Schema
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.predict import Output, Vote, Voting, leaf_for, predict_row
from purerf.spec.support.source import Source
from purerf.spec.tree import Tree, depth, leaves

Method: TypeAlias = Literal["cart", "residuals", "newton", "adaboost"]


@frozen
class Training:
    """How a model was trained. Together with the data, this determines all of its trees."""

    criterion: Criterion
    limits: Limits = field(factory=Limits)
    key: Key | None = None
    method: Method = "cart"
    """"cart" is a tree or a forest, "residuals" is gradient boosting, and "newton" is second-order
    boosting."""
    class_weight: tuple[float, ...] | None = None
    """For each label, what multiplies the weights of its rows."""
    max_samples: int | None = None
    """How many draws make a forest's bag. With None each tree gets every row once."""

    loss: Loss | None = None
    learning_rate: float = 1.0
    subsample: float = 1.0
    """The fraction of the rows that each round of boosting draws."""
    colsample_bytree: float = 1.0
    """The fraction of the features that each boosted tree draws."""
    max_bins: int | None = None
    clip_overshoot: bool = field(default=False, eq=False)
    """Whether boosting clips a step that goes too far. Where none did, the model is the same."""
    n_estimators: int | None = None
    """How many trees or rounds another library was asked for, if that is known."""
    voting: Voting | None = field(default=None, eq=False)
    """Likewise, how its forest was to vote."""


@frozen(repr=False)
class Model:
    """Any ensemble of trees. Its subclasses are names for the usual kinds."""

    schema: Schema
    trees: tuple[Tree, ...]
    combination: Vote | Sum
    training: Training
    readings: tuple[Reading, ...] = ()
    """How an imported model converts its inputs before its trees see them."""
    source: Source | None = None
    gains: tuple[tuple[float, ...], ...] | None = field(default=None, eq=False)
    """For feature importance: each branch's gain times its cover, in preorder, for each tree.
    It is None if those can be recomputed from the leaves."""
    ranges: tuple[Range, ...] = field(default=(), kw_only=True)
    """If the model is a folded pipeline, the values that its steps take, for each feature."""

    @property
    def trees_per_round(self) -> int:
        """Boosting of more than two classes grows a tree for each class in every round."""
        if isinstance(self.combination, Vote):
            return 1
        return len(self.combination.base) // len(leaves(self.trees[0])[0].value)

    @property
    def rounds(self) -> int:
        return len(self.trees) // self.trees_per_round

    @property
    def averages_rounds(self) -> bool:
        """Whether the model takes the mean of its rounds, as a forest does, and not their sum.

        With one round, the two are the same.
        """
        return isinstance(self.combination, Vote) or self.combination.divisor == self.rounds

    def read(self, row: Row) -> Row:
        """The row as the trees see it."""
        if not self.readings:
            return row
        values = list(row)
        for reading in self.readings:
            if (value := values[reading.feature]) is not None:
                values[reading.feature] = reading.of(value, self._categories[reading.feature])
        return tuple(values)

    @cached_property
    def _categories(self) -> list[frozenset[Category]]:
        return [frozenset(feature.categories) for feature in self.schema.features]

    def __repr__(self) -> str:
        if self.source is None:
            return f"<{type(self).__name__}: {self._summary()}>"
        return f"<Imported from {self.source.library}: {self.schema.task}, trees={len(self.trees)}>"

    def _summary(self) -> str:
        count = sum(len(leaves(tree)) for tree in self.trees)
        return f"{self.schema.task}, trees={len(self.trees)}, leaves={count}"


@frozen(repr=False)
class DecisionTree(Model):
    """One tree."""

    @property
    def root(self) -> Tree:
        return self.trees[0]

    def _summary(self) -> str:
        return f"{self.schema.task}, leaves={len(leaves(self.root))}, depth={depth(self.root)}"


@frozen(repr=False)
class Forest(Model):
    """Trees that are grown independently, and averaged."""


@frozen(repr=False)
class GradientBoosting(Model):
    """Trees that are grown in rounds, and added up."""

    def _summary(self) -> str:
        return f"{self.schema.task}, rounds={self.rounds}"


@frozen(repr=False)
class AdaBoost(Model):
    """Trees that are grown on reweighted rows, and take a weighted vote."""

    stopped: Stop | None = None
    """Why there are fewer trees than were asked for, if there are."""

    def _summary(self) -> str:
        return f"trees={len(self.trees)}" + (f", stopped: {self.stopped}" if self.stopped else "")


@frozen(repr=False)
class IsolationForest(Model):
    """Random trees whose leaves hold path lengths. Its prediction is an anomaly score."""

    def _summary(self) -> str:
        return f"trees={len(self.trees)}, max_samples={self.training.max_samples}"


AnyModel = TypeVar("AnyModel", bound=Model)


def source_of(model: Model) -> Source:
    """What is known of a model's library. purerf itself accepts every input."""
    return model.source or Source()


def output_of(model: Model, row: Row, offsets: Scores | None = None) -> Output:
    """The probability of each class, or for regression the predicted number.

    >>> import purerf as rf
    >>> from purerf.spec.complete_models.model import output_of
    >>> output_of(rf.fit_tree(rf.classification([[0]] * 4, "abbb")), (0,))
    (0.25, 0.75)
    """
    row, combination = model.read(row), model.combination
    if isinstance(combination, Vote):
        return predict_row(model.trees, combination, row)
    values = [leaf_for(tree, row).value for tree in model.trees]
    numbers = [*(offsets or ()), *(number for value in values for number in value)]
    scores = combination.added(combination.base, numbers)
    return combination.output(scores, len(model.schema.labels))


def first_rounds(model: AnyModel, count: int) -> AnyModel:
    """The model as it was after some of its rounds, or for a forest some of its trees."""
    kept = slice(count * model.trees_per_round)
    combination, training = model.combination, model.training
    if isinstance(combination, Vote):
        weights = combination.tree_weights
        combination = evolve(combination, tree_weights=weights and weights[kept])
    elif model.averages_rounds:
        combination = evolve(combination, divisor=count)
    training = evolve(training, n_estimators=training.n_estimators and count)
    source = model.source and model.source.of_first_trees(count * model.trees_per_round)
    trees, gains = model.trees[kept], model.gains and model.gains[kept]
    return evolve(
        model, trees=trees, combination=combination, training=training, source=source, gains=gains
    )
