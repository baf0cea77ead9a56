"""A forest as a neighbourhood: its weights on the training rows, their quantiles, and proximities.

A forest does not store its rows, so the first two need its training data again. Each
`progress` counts the trees, and then the rows.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, TypeAlias

from attrs import evolve

from purerf.analysis.bags import OTHER_DATA, BagConfirmation, bag_of
from purerf.analysis.scores import for_scoring, rows_as_read
from purerf.api import parameters
from purerf.api.cells import as_list
from purerf.api.datasets import Rows
from purerf.api.options import balanced_weights
from purerf.api.predict import check_model, checked_rows
from purerf.api.workers import Progress, reporting
from purerf.fast import Routing, grouped, shared_leaves, whole_neighbour_weights
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.complete_models.model import DecisionTree, Forest, Model, source_of
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Bag, Dataset, Target, usable_rows
from purerf.spec.predict import answer
from purerf.spec.support.arithmetic import scaled
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.support.quantiles import quantile
from purerf.spec.tree import leaves

LeafRows: TypeAlias = Literal["bag", "all"]

UNKNOWN_BAGS = (
    "either this is not the forest's data, or the forest does not record which rows each tree drew"
    " and with what weights; leaf_rows='all' needs no such record"
)


def neighbour_weights(
    forest: Model,
    data: Dataset,
    rows: Rows,
    *,
    leaf_rows: LeafRows = "bag",
    progress: Progress | None = None,
) -> list[dict[int, float]]:
    """For each row, the weight of each training row that has any, by its position in `data`.

    With `leaf_rows="bag"` a leaf counts the rows that its tree drew, so a forest of means predicts
    the weighted mean of the targets. With "all" it counts every row once, as Meinshausen does.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1], [9]], [2, 4, 50])
    >>> rf.neighbour_weights(rf.fit_tree(data, max_depth=1), data, [[3], [7]])
    [{0: 0.5, 1: 0.5}, {2: 1.0}]
    """
    found = []
    for weights in _whole_weights(forest, data, rows, leaf_rows, progress):
        total = sum(weights.values())
        found.append({row: weights[row] / total for row in sorted(weights)})
    return found


def predict_quantiles(
    forest: Model,
    data: Dataset,
    rows: Rows,
    levels: Iterable[float],
    *,
    leaf_rows: LeafRows = "bag",
    progress: Progress | None = None,
) -> list[tuple[Target, ...]]:
    """For each row and each level, that quantile of the targets under the row's neighbour weights.

    Each is one of the training targets. With several targets, it is a tuple with one for each.

    >>> import purerf as rf
    >>> data = rf.regression([[0]] * 4 + [[9]], [1, 2, 3, 4, 50])
    >>> rf.predict_quantiles(rf.fit_tree(data), data, [[0]], [0.25, 0.5, 0.9])
    [(1.0, 2.0, 4.0)]
    """
    checked = [parameters.between("each level", one, 0, 1) for one in as_list(levels, "levels")]
    by_row = _whole_weights(forest, data, rows, leaf_rows, progress)
    if forest.schema.labels:
        raise ParameterError("quantiles are for regression, and this forest predicts labels")

    def quantiles(weights: Mapping[int, int]) -> Iterator[Target]:
        columns, sizes = columns_of([data.targets[row] for row in weights]), [*weights.values()]
        for level in checked:
            values = (float(quantile(column, sizes, level, "inverted_cdf")) for column in columns)
            yield answer(forest.schema, tuple(values))

    return [tuple(quantiles(weights)) for weights in by_row]


def proximities(
    forest: Model, rows: Rows, *, progress: Progress | None = None
) -> list[dict[int, float]]:
    """For each row, the fraction of the trees in which it shares a leaf with each of the rows.

    Rows are named by their positions. One that is absent never shares a leaf with it.

    >>> import purerf as rf
    >>> tree = rf.fit_tree(rf.regression([[0], [9]], [2, 50]))
    >>> rf.proximities(tree, [[1], [8], [2]])
    [{0: 1.0, 2: 1.0}, {1: 1.0}, {0: 1.0, 2: 1.0}]
    """
    _check_has_own_leaves(forest)
    fractions = [count / len(forest.trees) for count in range(len(forest.trees) + 1)]
    counts = shared_leaves(reporting(forest.trees, progress), checked_rows(forest, rows))
    return [
        {row: fractions[shared[row]] for row in sorted(shared)}
        for shared in reporting(counts, progress)
    ]


def _check_has_own_leaves(model: Model) -> None:
    check_model(model)
    if model.ranges and not any(leaf.cover for leaf in leaves(model.trees[0])):
        raise ParameterError(
            "folding this pipeline divided its leaves; load pipeline[-1], and give it the rows as"
            " pipeline[:-1].transform returns them"
        )


def _check_is_a_forest(model: Model) -> None:
    """LightGBM and XGBoost store a forest as boosting that averages, or that has one round."""
    _check_has_own_leaves(model)
    in_one_round = dict(source_of(model).settings).get("num_parallel_tree", 0)
    averages = model.training.loss and model.source and model.averages_rounds
    if not (isinstance(model, Forest | DecisionTree) or averages or in_one_round == model.rounds):
        raise ParameterError(
            "only a tree or a forest weights its training rows, and this is a model of type"
            f" {type(model).__name__}"
        )


def _whole_weights(
    forest: Model, data: Dataset, rows: Rows, leaf_rows: LeafRows, progress: Progress | None
) -> Iterator[Mapping[int, int]]:
    """For each row, whole numbers in proportion to its neighbour weights."""
    _check_is_a_forest(forest)
    parameters.one_of("leaf_rows", leaf_rows, ("bag", "all"))
    data = for_scoring(forest, data)
    data = _as_weighted(forest, evolve(data, rows=tuple(rows_as_read(forest, data))), leaf_rows)
    routing, every_row = Routing([*data.rows, *checked_rows(forest, rows)]), usable_rows(data)
    by_tree, confirmation = [], BagConfirmation(forest, data)
    for tree, bag in zip(reporting(forest.trees, progress), _bags(forest, data)):
        own_leaves, reached = routing.through(tree)
        groups = grouped(bag, reached, len(own_leaves))
        if not confirmation.fits(own_leaves, groups) and leaf_rows == "bag":
            raise DataError(UNKNOWN_BAGS)
        if leaf_rows == "all":
            groups = grouped(every_row, reached, len(own_leaves))
        by_tree.append([groups[leaf] for leaf in reached[len(data.rows) :]])
        if not all(by_tree[-1]):
            raise DataError(f"{OTHER_DATA}: it has a leaf that none of these rows reaches")
    weights = scaled(data.weights)[0]
    return (
        whole_neighbour_weights(groups, weights) for groups in reporting(zip(*by_tree), progress)
    )


def _as_weighted(forest: Model, data: Dataset, leaf_rows: LeafRows) -> Dataset:
    """The data with the weights that its rows have in a leaf."""
    source, training = source_of(forest), forest.training
    settings = dict(source.settings)
    if leaf_rows == "bag" and source.bags and settings.get("weighted_bags") is False:
        return evolve(data, weights=(1,) * len(data.rows))  # The weights decided the draws instead.
    if settings.get("class_weight") == "balanced":
        training = evolve(training, class_weight=tuple(balanced_weights(data)))
    return with_class_weights(training, data)


def _bags(forest: Model, data: Dataset) -> Iterator[Bag]:
    problem, size = tree_problem(forest.training, data), len(data.rows)
    for index in range(len(forest.trees)):
        bag = bag_of(forest, problem, index)
        if max(bag) >= size:
            raise DataError(OTHER_DATA)
        yield [row for row in bag if data.weights[row]]
