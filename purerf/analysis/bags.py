"""Which rows each tree of a forest never saw, and a check that the data is the forest's own.

A forest does not store its rows. Its bags are positions in the training data, so other rows, or
the same rows in another order, would give a false score with no error. Hence the check.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import starmap
from math import isclose

from attrs import evolve

from purerf.analysis.scores import (
    best_constant,
)
from purerf.api.objectives import SavedCriterion
from purerf.api.options import check_targets
from purerf.fast import fast_search, probe_of, summed, walk_of
from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.complete_models.model import Forest, Model, source_of
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Bag, Dataset, Row, Schema, as_numbers
from purerf.spec.forest import bagged
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.predict import Output
from purerf.spec.problem import Problem
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import Leaf, Tree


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
        raise DataError("the forest was not grown on this data, with its rows in this order")
    is_scored, problem = [weight > 0 for weight in data.weights], tree_problem(training, weighted)
    by_tree = [list(is_scored) for _ in forest.trees]
    for index, is_left_out in enumerate(by_tree):
        for row in _bag_of(forest, problem, index):
            is_left_out[row] = False
    return by_tree


def _bag_of(forest: Forest, problem: Problem, index: int) -> Bag:
    if recorded := source_of(forest).bags:
        return recorded[index]
    return bagged(problem, index, forest.training.max_samples).bag


def _first_tree_fits(forest: Forest, data: Dataset) -> bool:
    """Send the first tree's bag down it, and check each leaf against the rows that arrive."""
    training, recorded = forest.training, source_of(forest).bags
    problem = tree_problem(training, data)
    if recorded and max(map(max, recorded)) >= len(data.rows):  # The data is too short.
        return False
    has_means = type(training.criterion) in (Gini, Entropy, SquaredError, Poisson)
    is_constrained = any(training.limits.monotonic_cst)
    if forest.source is not None:
        # A constraint may have clipped a leaf's value, and then only its count can be checked.
        value_fits = None if is_constrained else _is_within_targets
    elif isinstance(training.criterion, SavedCriterion):  # Its code was not saved with the model.
        value_fits = None
    elif has_means and not is_constrained:
        value_fits = _is_the_mean
    else:  # The leaves may hold anything, so grow the tree again, which takes longer.
        check_targets(training, data)
        return fast_search(data)(bagged(problem, 0, training.max_samples)).tree == forest.trees[0]

    def fits(leaf: Leaf, bag: Bag) -> bool:
        # scikit-learn counts a row once, however often it was drawn.
        counts = [len(bag), len(set(bag))] if forest.source else [len(bag)]
        if not bag or leaf.count not in counts:
            return False
        return value_fits is None or value_fits(leaf.value, forest.schema, data, bag)

    bag = [row for row in _bag_of(forest, problem, 0) if data.weights[row]]
    return all(starmap(fits, _rows_by_leaf(forest.trees[0], data, bag)))


def _rows_by_leaf(tree: Tree, data: Dataset, bag: Bag) -> list[tuple[Leaf, list[int]]]:
    """Each leaf, with the rows of the bag that reach it."""
    by_leaf: list[tuple[Leaf, list[int]]] = []

    def on_leaf(leaf: Leaf) -> int:
        by_leaf.append((leaf, []))
        return len(by_leaf) - 1

    walks = [walk_of(tree, len(data.schema.features), on_leaf)]
    for row, repeats in sorted(Counter(bag).items()):
        _, rows = by_leaf[summed(walks, probe_of(data.rows[row]), 0)]
        rows += [row] * repeats
    return by_leaf


def _is_the_mean(value: Output, schema: Schema, data: Dataset, bag: Bag) -> bool:
    return value == best_constant(schema, data, bag)


def _is_within_targets(value: Output, schema: Schema, data: Dataset, bag: Bag) -> bool:
    """Libraries differ in how they weight a bag, so this check does not depend on the weights."""
    targets = {data.targets[row] for row in bag}
    if schema.labels:
        return targets == {label for label, probability in zip(schema.labels, value) if probability}
    numbers = as_numbers(list(targets))
    return isclose(value[0], min(max(value[0], min(numbers)), max(numbers)))
