"""Which rows each tree of a forest never saw, and a check that the data is the forest's own.

A forest does not store its rows. Its bags are positions in the training data, so other rows, or
the same rows in another order, would give a false score with no error. Hence the check.
"""

from collections.abc import Sequence
from itertools import chain, starmap
from math import isclose

from attrs import evolve

from purerf.analysis.scores import (
    best_constant,
)
from purerf.api.objectives import SavedCriterion
from purerf.api.options import check_targets
from purerf.fast import Routing, fast_search, grouped
from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.complete_models.model import Forest, Model, source_of
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Bag, Dataset, Row, Schema, usable_rows
from purerf.spec.forest import bagged
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.predict import Output
from purerf.spec.problem import Problem
from purerf.spec.support.arithmetic import scaled
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import Leaf

OTHER_DATA = "the forest was not grown on this data, with its rows in this order"

# Other libraries add up a leaf's weight and targets in floats, and at worst in float32.
ROUNDING = 1e-5


def rows_left_out(forest: Model, data: Dataset, rows: Sequence[Row]) -> list[list[bool]]:
    """For each tree and each row, whether the row is among `spec.forest.out_of_bag_rows`.

    `rows` are the data's rows as the trees see them. A row whose class has the weight zero is in no
    bag, so it counts as left out by every tree.
    """
    if not isinstance(forest, Forest):
        raise ParameterError(
            f"only a forest has out-of-bag rows, and this model is of type {type(forest).__name__};"
            " use cross_validate, or score it on rows that it never saw"
        )
    training = forest.training
    if forest.source is not None and forest.source.bags is None:
        raise ParameterError(
            f"this forest from {forest.source.library} does not record which rows each tree drew,"
            " so it cannot be tested out of bag; score it on rows that it never saw"
        )
    weighted = with_class_weights(training, data)
    if not _first_tree_fits(forest, evolve(weighted, rows=tuple(rows))):
        raise DataError(OTHER_DATA)
    is_scored, problem = [weight > 0 for weight in data.weights], tree_problem(training, weighted)
    by_tree = [list(is_scored) for _ in forest.trees]
    for index, is_left_out in enumerate(by_tree):
        for row in bag_of(forest, problem, index):
            is_left_out[row] = False
    return by_tree


def bag_of(forest: Model, problem: Problem, index: int) -> Bag:
    """The rows that one tree drew, or all the rows if no draw is known."""
    if recorded := source_of(forest).bags:
        return recorded[index]
    return bagged(problem, index, forest.training.max_samples).bag


def _first_tree_fits(forest: Model, data: Dataset) -> bool:
    """Send the first tree's bag down it, and check each leaf against the rows that arrive."""
    training, recorded = forest.training, source_of(forest).bags
    problem = tree_problem(training, data)
    if recorded and max(map(max, recorded)) >= len(data.rows):  # The data is too short.
        return False
    is_constrained = any(training.limits.monotonic_cst)
    if forest.source is not None:
        # A constraint may have clipped a leaf's value, and then only its count can be checked.
        value_fits = None if is_constrained else _is_within_targets
    elif isinstance(training.criterion, SavedCriterion):  # Its code was not saved with the model.
        value_fits = None
    elif _has_means(forest):
        value_fits = _is_the_mean
    else:  # The leaves may hold anything, so grow the tree again, which takes longer.
        check_targets(training, data)
        return fast_search(data)(_first_problem(forest, problem)).tree == forest.trees[0]

    def fits(leaf: Leaf, bag: Bag) -> bool:
        if not _has_the_count(leaf, bag):
            return False
        return value_fits is None or value_fits(leaf.value, forest.schema, data, bag)

    bag = [row for row in bag_of(forest, problem, 0) if data.weights[row]]
    leaves, reached = Routing(data.rows).through(forest.trees[0])
    return all(map(fits, leaves, grouped(bag, reached, len(leaves))))


def _has_means(forest: Model) -> bool:
    """Whether each leaf holds the weighted mean of its rows' targets, or of their classes."""
    training = forest.training
    is_plain = training.loss is None and not any(training.limits.monotonic_cst)
    return is_plain and type(training.criterion) in (Gini, Entropy, SquaredError, Poisson)


def _first_problem(model: Model, problem: TrainingProblem) -> TrainingProblem:
    return bagged(problem, 0, model.training.max_samples) if isinstance(model, Forest) else problem


def _is_the_mean(value: Output, schema: Schema, data: Dataset, bag: Bag) -> bool:
    return value == best_constant(schema, data, bag)


def _is_within_targets(value: Output, schema: Schema, data: Dataset, bag: Bag) -> bool:
    """Libraries differ in how they weight a bag, so this check does not depend on the weights."""
    targets = {data.targets[row] for row in bag}
    if schema.labels:
        return targets == {label for label, probability in zip(schema.labels, value) if probability}
    columns = columns_of(list(targets))
    return all(isclose(y, min(max(y, min(ys)), max(ys))) for y, ys in zip(value, columns))


def _has_the_count(leaf: Leaf, bag: Bag) -> bool:
    """scikit-learn counts a row once, however often it was drawn."""
    return leaf.count > 0 and (leaf.count == len(bag) or leaf.count == len(set(bag)))


class BagConfirmation:
    """Any target can become a quantile, so each row is confirmed in the first tree that drew it."""

    def __init__(self, forest: Model, data: Dataset) -> None:
        self.forest, self.data, self.weights = forest, data, scaled(data.weights)[0]
        self.unconfirmed = set(usable_rows(data))
        self.knows_bags = forest.source is None or bool(forest.source.bags)
        if self.knows_bags and not _first_tree_fits(forest, data):
            raise DataError(OTHER_DATA)

    def fits(self, leaves: Sequence[Leaf], groups: Sequence[Bag]) -> bool:
        """Whether one tree's leaves were made from these groups of rows, with their weights.

        It is an error if they show the data to be another table.
        """
        has_counts = all(map(_has_the_count, leaves, groups))
        new = [pair for pair in zip(leaves, groups) if not self.unconfirmed.isdisjoint(pair[1])]
        if not (has_counts and self._have_the_covers(new, groups)):
            if self.forest.source is None or (self.knows_bags and not has_counts):
                raise DataError(OTHER_DATA)
            return False
        if _has_means(self.forest) and not all(starmap(self._has_the_mean, new)):
            raise DataError(OTHER_DATA)
        self.unconfirmed.difference_update(*(group for _, group in new))
        return True

    def _have_the_covers(self, new: Sequence[tuple[Leaf, Bag]], groups: Sequence[Bag]) -> bool:
        whole = sum(map(self.weights.__getitem__, chain(*groups)))
        return all(
            isclose(leaf.cover, sum(self.weights[row] for row in group) / whole, rel_tol=ROUNDING)
            for leaf, group in new
        )

    def _has_the_mean(self, leaf: Leaf, group: Bag) -> bool:
        if self.data.schema.labels:  # No weight depends on a label.
            return True
        means = best_constant(self.data.schema, self.data, group)
        columns = columns_of([self.data.targets[row] for row in group])
        return all(
            abs(held - mean) <= ROUNDING * max(map(abs, column))
            for held, mean, column in zip(leaf.value, means, columns)
        )
