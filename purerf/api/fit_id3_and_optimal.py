"""Fit the two trees that are not CART: ID3, and the optimal tree."""

from math import log10

from purerf.api import parameters
from purerf.api.options import checked_training
from purerf.api.workers import Progress, reporter
from purerf.fast import fast_search, id3_tree, optimal_tree
from purerf.spec.complete_models.model import DecisionTree
from purerf.spec.complete_models.search import Search
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.limits import Placement
from purerf.spec.predict import Vote
from purerf.spec.support.errors import DataError, ParameterError

DEEPEST_OPTIMAL = 6
MOST_STEPS = 3 * 10**8
SUBSET_STEPS = 30  # No bound skips a subset, so one costs about as much as this many rows.


def fit_id3(
    data: Dataset, *, max_depth: int | None = None, search: Search = fast_search
) -> DecisionTree:
    """Grow a tree with one branch for each category. Every feature must be categorical.

    >>> import purerf as rf
    >>> rf.predict(rf.fit_id3(rf.classification([["a"], ["b"], ["c"]], "xyx")), [["b"], ["new"]])
    ['y', 'x']
    """
    parameters.check_labelled(data, "ID3")
    for feature in data.schema.features:
        if feature.kind != "categorical":
            raise DataError(
                f"ID3 needs categories, and {feature.name!r} is numeric;"
                f" leave it out, or build the data with categorical=[{feature.name!r}]"
            )
    training = checked_training(
        data, None, {"criterion": "entropy", "max_depth": max_depth}, splitter="multiway"
    )
    problem = tree_problem(training, data)
    root = id3_tree(problem) if search is fast_search else search(data)(problem).tree
    return DecisionTree(data.schema, (root,), Vote(), training)


def fit_optimal_tree(
    data: Dataset,
    max_depth: int = 2,
    *,
    thresholds: Placement = "midpoint",
    search: Search = fast_search,
    progress: Progress | None = None,
) -> DecisionTree:
    """The tree of at most this depth with the least weight of errors, and then fewest leaves.

    With n rows, p features and c candidate questions at the root, the search takes up to
    c ** (max_depth - 1) * n * p steps. Past 300 million of them it is refused at once.
    `progress` counts the nodes that the fast search has tried.

    >>> import purerf as rf
    >>> rf.fit_optimal_tree(rf.classification([[0], [1], [2]], "aba"))
    <DecisionTree: classification, leaves=3, depth=2>
    """
    parameters.check_labelled(data, "an optimal tree")
    depth = parameters.whole("max_depth", max_depth, 0)
    if depth > DEEPEST_OPTIMAL:
        raise ParameterError(f"max_depth of an optimal tree is at most {DEEPEST_OPTIMAL}")
    if (steps := _steps(data, depth)) > MOST_STEPS:
        raise ParameterError(
            f"an optimal tree of depth {depth} on this table takes about 10**{log10(steps):.1f}"
            f" steps, past the limit of {MOST_STEPS:,}; use less depth, or fewer rows or features"
        )
    options = {"max_depth": depth, "thresholds": thresholds}
    training = checked_training(data, None, options, splitter="optimal")
    problem, report = tree_problem(training, data), reporter(progress)
    root = optimal_tree(problem, report) if search is fast_search else search(data)(problem).tree
    return DecisionTree(data.schema, (root,), Vote(), training)


def _steps(data: Dataset, depth: int) -> int:
    rows = [data.rows[row] for row in usable_rows(data)]
    questions, last_level = 0, len(rows) * len(data.schema.features)
    for feature, column in zip(data.schema.features, zip(*rows)):
        present, sides = len(set(column) - {None}), 2 if None in column else 1
        if feature.kind == "numeric":
            questions += sides * present
        else:
            questions += sides * 2**present // 2
            last_level += SUBSET_STEPS * sides * 2**present // 2
    steps: int = questions ** (depth - 1) * last_level if depth else 0
    return steps
