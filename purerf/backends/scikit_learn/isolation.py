"""scikit-learn's `IsolationForest`, whose `score_samples` is minus the anomaly score."""

from math import log
from typing import Any

from attrs import evolve

from purerf.api.isolation import SCORE
from purerf.backends.building import imported
from purerf.backends.scikit_learn.estimators import schema_of, source
from purerf.backends.scikit_learn.trees import tree_of
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.complete_models.model import IsolationForest, Model
from purerf.spec.forest_uses.isolation import anomaly_sum
from purerf.spec.questions import Question
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Branch, Leaf, Tree, from_preorder, walk

_EULER = 0.5772156649015329


def read_isolation_forest(estimator: Any) -> Model:
    """The model predicts the anomaly score, and not the 1 or -1 that `predict` makes of it."""
    size, every_column = int(estimator.max_samples_), range(estimator.n_features_in_)
    if size < 2:
        raise UnsupportedError("an IsolationForest whose trees have one row is not supported")
    subspaces = [drawn.tolist() for drawn in estimator.estimators_features_]
    if len(subspaces[0]) == len(every_column):  # It then predicts on the columns as they are.
        subspaces = [every_column] * len(subspaces)
    trees = [
        _with_path_lengths(tree_of(one, tuple, drawn, {}).tree)
        for one, drawn in zip(estimator.estimators_, subspaces)
    ]
    schema = evolve(schema_of(estimator, trees, {}), target=SCORE)
    takes_missing = bool(estimator.estimators_[0]._support_missing_values([[0.0]]))
    combination = anomaly_sum(len(trees), _average_path_length(size))
    return imported(
        IsolationForest, schema, trees, combination, source(accepts_missing=takes_missing)
    )


def _average_path_length(count: int) -> float:
    """The library takes a logarithm for the sum of fractions, which is too low for few rows."""
    return 2 * (log(count - 1) + _EULER) - 2 * (count - 1) / count if count > 2 else count - 1


def _with_path_lengths(tree: Tree) -> Solution:
    def node_at(subtree: Tree, depth: int) -> Leaf | Question:
        if isinstance(subtree, Branch):
            return subtree.question
        return evolve(subtree, value=(float(depth + _average_path_length(subtree.count)),))

    places = walk(tree, 0, lambda _, depth: (depth + 1, depth + 1))
    return Solution(from_preorder([node_at(*place) for place in places]))
