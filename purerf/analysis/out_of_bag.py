"""Out-of-bag estimates: each row is predicted by the trees whose bags left it out."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress, repeat, starmap
from math import isclose

from attrs import evolve, field, frozen

from purerf.analysis.scores import (
    Metric,
    best_constant,
    for_scoring,
    measure,
    metric_for,
    rows_as_read,
)
from purerf.api.objectives import SavedCriterion
from purerf.api.options import check_targets
from purerf.api.predict import predictor_of
from purerf.fast import fast_search, probe_of, summed, walk_of
from purerf.spec.data import Bag, Dataset, Row, Schema, Target, Value, usable_rows
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.forest import bag_of, forest_problem
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.model import Forest, Model
from purerf.spec.other_criteria import Poisson
from purerf.spec.predict import Output, Vote, answer
from purerf.spec.training import with_class_weights
from purerf.spec.tree import Leaf, Tree

# All the rows go through a few trees before the next few, so that those stay in the CPU's cache.
TREES_AT_ONCE = 20


@frozen
class OutOfBag:
    """A forest's estimate of how well it does on new rows."""

    metric: Metric
    score: float | None
    """The weighted metric over the covered rows, or None if there are none."""
    baseline: float | None
    """The same for the best constant prediction."""
    covered: int
    """How many rows some tree left out."""
    predictions: tuple[Target | None, ...] = field(repr=False)
    """One for each row. It is None if every tree saw the row, or if its weight is zero."""
    outputs: tuple[Output | None, ...] = field(repr=False)
    """The class probabilities behind each prediction, or the predicted number alone."""


def out_of_bag(forest: Forest, data: Dataset, metric: Metric | None = None) -> OutOfBag:
    """Test a forest on its own training data, each tree on the rows that it never saw.

    >>> import purerf as rf
    >>> data = rf.regression([[x] for x in range(6)], [7] * 6)
    >>> rf.out_of_bag(rf.fit_forest(data, rf.Key(0), n_estimators=50), data)
    OutOfBag(metric='mean_squared_error', score=0.0, baseline=0.0, covered=6)
    """
    data = for_scoring(forest, data)
    chosen, schema, rows = metric_for(data, metric), forest.schema, rows_as_read(forest, data)
    outputs = _outputs(as_vote(forest), rows, rows_left_out(forest, data, rows))
    predictions = tuple(None if output is None else answer(schema, output) for output in outputs)
    if not (covered := [row for row, output in enumerate(outputs) if output]):
        return OutOfBag(chosen, None, None, 0, predictions, outputs)
    constant = best_constant(schema, data, covered)
    baseline = measure(chosen, schema, data, [output and constant for output in outputs])
    score = measure(chosen, schema, data, outputs)
    return OutOfBag(chosen, score, baseline, len(covered), predictions, outputs)


def _outputs(
    forest: Model, rows: Sequence[Row], left_out: Sequence[Sequence[bool]]
) -> tuple[Output | None, ...]:
    prepared, probes = predictor_of(forest).prepared, list(map(probe_of, rows))
    totals = [0] * len(rows)  # A total counts its voters too, so 0 means that there are none.
    for start in range(0, len(left_out), TREES_AT_ONCE):
        walks = prepared.walks[start : start + TREES_AT_ONCE]
        voters = map(compress, repeat(walks), zip(*left_out[start : start + TREES_AT_ONCE]))
        totals = list(map(summed, voters, probes, totals))
    output = cache(prepared.output)  # Many rows get the same votes.
    return tuple([output(total) if total else None for total in totals])


def as_vote(forest: Model) -> Model:
    """An imported forest divides a sum by the number of all its trees. A vote can take fewer."""
    return forest if isinstance(forest.combination, Vote) else evolve(forest, combination=Vote())


def rows_left_out(forest: Model, data: Dataset, rows: Sequence[Row]) -> list[list[bool]]:
    """For each tree and each row, whether the tree never saw it. `rows` are from `rows_as_read`."""
    if not isinstance(forest, Forest):
        raise ParameterError(f"only a forest has out-of-bag rows, not a {type(forest).__name__}")
    training = forest.training
    if forest.source is not None and training.bags is None:
        raise ParameterError(
            f"this forest from {forest.source.library} does not record which rows each tree drew,"
            " so it cannot be tested out of bag; score it on rows that it never saw"
        )
    weighted = with_class_weights(training, data)
    # Bags hold positions, so other rows, or the same in another order, would give a false score.
    if not _first_tree_fits(forest, evolve(weighted, rows=tuple(rows))):
        raise DataError("the forest was not grown on this data, with its rows in this order")
    # The bags are drawn without any class of weight zero, so every tree leaves such a class out.
    is_scored, drawn_from = [weight > 0 for weight in data.weights], usable_rows(weighted)
    by_tree = [list(is_scored) for _ in forest.trees]
    for index, is_left_out in enumerate(by_tree):
        for row in bag_of(training, drawn_from, index):
            is_left_out[row] = False
    return by_tree


def _first_tree_fits(forest: Forest, data: Dataset) -> bool:
    """Send the first tree's bag down it, and check each leaf against the rows that arrive."""
    training, usable = forest.training, usable_rows(data)
    if max(map(max, training.bags or [[0]])) >= len(data.rows):
        return False
    has_means = type(training.criterion) in (Gini, Entropy, SquaredError, Poisson)
    is_constrained = any(training.limits.monotonic_cst)
    if forest.source is not None:
        value_fits = None if is_constrained else _is_within_targets
    elif isinstance(training.criterion, SavedCriterion):
        value_fits = None
    elif has_means and not is_constrained:
        value_fits = _is_the_mean
    else:  # The leaves may hold anything, so grow the tree again, which takes longer.
        check_targets(training, data)
        return fast_search(data)(forest_problem(training, data, usable, 0)).tree == forest.trees[0]

    def fits(leaf: Leaf, bag: Bag) -> bool:
        # scikit-learn counts a row once, however often it was drawn.
        if not bag or leaf.count not in (len(bag), len(set(bag)) if forest.source else None):
            return False
        return value_fits is None or value_fits(leaf.value, forest.schema, data, bag)

    bag = [row for row in bag_of(training, usable, 0) if data.weights[row]]
    return all(starmap(fits, _rows_by_leaf(forest.trees[0], data, bag)))


def _rows_by_leaf(tree: Tree, data: Dataset, bag: Bag) -> list[tuple[Leaf, list[int]]]:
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
    targets: set[Value] = {data.targets[row] for row in bag}
    if schema.labels:
        return targets == {label for label, probability in zip(schema.labels, value) if probability}
    return isclose(value[0], min(max(value[0], min(targets)), max(targets)))
