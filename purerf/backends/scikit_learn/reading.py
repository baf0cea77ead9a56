"""scikit-learn's fitted trees, forests, extra-trees, bagging, gradient boosting and AdaBoost."""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

from purerf.backends.backend import Given
from purerf.backends.building import CategoryNames, imported, not_fitted
from purerf.backends.probing import confirm
from purerf.backends.scikit_learn.estimators import (
    kind_of,
    readings_of,
    refuse_unknown_parameters,
    schema_of,
    source,
    version,
)
from purerf.backends.scikit_learn.histogram import read_histogram_boosting
from purerf.backends.scikit_learn.isolation import read_isolation_forest
from purerf.backends.scikit_learn.training import with_training
from purerf.backends.scikit_learn.trees import category_names, tree_of
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import (
    AdaBoost,
    DecisionTree,
    Forest,
    GradientBoosting,
    Model,
)
from purerf.spec.data import Category, Value
from purerf.spec.predict import winner
from purerf.spec.support.errors import UnsupportedError

_TREES = ("DecisionTree", "ExtraTree")


def read(estimator: Any, given: Given) -> Model:
    """A fitted estimator."""
    kind = kind_of(estimator)
    if kind == "CalibratedClassifierCV":
        raise UnsupportedError(
            "a CalibratedClassifierCV is not one model of trees. check.monotone takes it whole; for"
            " anything else, pass the estimator of one of its calibrated_classifiers_, which saw"
            " only the rows of its own folds"
        )
    if kind not in _READERS:
        raise UnsupportedError(f"scikit-learn's {type(estimator).__name__} is not supported")
    if not hasattr(estimator, "n_features_in_"):
        raise not_fitted(estimator)
    if getattr(estimator, "n_outputs_", 1) > 1 and hasattr(estimator, "classes_"):
        raise UnsupportedError("several targets at once are supported only for regression")
    if tuple(map(int, version().split(".")[:2])) < (1, 4):
        raise UnsupportedError("scikit-learn before 1.4 is not supported")
    refuse_unknown_parameters(estimator)
    try:
        model = _READERS[kind](estimator)
    except (AttributeError, LookupError) as error:
        raise UnsupportedError(
            f"this {type(estimator).__name__} of scikit-learn {version()} is not supported: it is"
            f" not stored as purerf expects ({error})"
        ) from error
    confirm(model, partial(_predict, estimator), as_codes=False)
    return with_training(model, kind, estimator, given)


def _predict(estimator: Any, rows: list[list[Value]]) -> object:
    quiet = copy(estimator)  # The user's estimator might print, or start worker processes.
    vars(quiet).update(n_jobs=None, verbose=0)
    # Only an array of objects keeps numbers as numbers beside text. scikit-learn needs NumPy.
    has_text = any(isinstance(value, str) for row in rows for value in row)
    table = sys.modules["numpy"].array(rows, dtype=object if has_text else float)
    if kind_of(estimator) == "IsolationForest":
        return -quiet.score_samples(table)
    return getattr(quiet, "predict_proba", quiet.predict)(table)


def _own_names(estimator: Any) -> CategoryNames:
    return category_names(estimator, getattr(estimator, "_categorical_encoder", None))


def _members_names(members: Sequence[Any], subspaces: Sequence[Sequence[int]]) -> CategoryNames:
    """In bagging and AdaBoost, each tree encodes the categories for itself."""
    names: dict[int, Sequence[Category]] = {}
    for member, columns in zip(members, subspaces):
        for index, own in _own_names(member).items():
            if names.setdefault(columns[index], own) != own:
                raise UnsupportedError("trees that know different categories are not supported")
    return names


def _members(estimator: Any) -> Sequence[Any]:
    """The estimators inside an ensemble that accepts any kind."""
    first = estimator.estimators_[0]
    if kind_of(first) not in _TREES:
        raise UnsupportedError(f"{kind_of(estimator)} of {type(first).__name__} is not supported")
    refuse_unknown_parameters(first)
    return list(estimator.estimators_)


def _averaged(estimator: Any, trees: Sequence[Solution], names: CategoryNames) -> Model:
    schema, is_one_tree = schema_of(estimator, trees, names), kind_of(estimator) in _TREES
    first = estimator if is_one_tree else estimator.estimators_[0]
    return imported(
        DecisionTree if is_one_tree else Forest,
        schema,
        trees,
        Sum((0.0,) * schema.output_size, divisor=len(trees)),
        source(accepts_missing=bool(first._support_missing_values([[0.0]]))),
        readings_of(names),
    )


def _tree_or_forest(estimator: Any) -> Model:
    names, columns = _own_names(estimator), range(estimator.n_features_in_)
    members = getattr(estimator, "estimators_", [estimator])
    return _averaged(estimator, [tree_of(one, tuple, columns, names) for one in members], names)


def _bagging(estimator: Any) -> Model:
    members, every_column = _members(estimator), list(range(estimator.n_features_in_))
    subspaces = [drawn.tolist() for drawn in estimator.estimators_features_]
    # A tree is fitted on its own order of the columns only if it was not given them all.
    reordered = estimator.bootstrap_features or len(subspaces[0]) != len(every_column)
    if not reordered and any(drawn != every_column for drawn in subspaces):
        raise UnsupportedError("this bagging would fit and predict on different columns")
    names = _members_names(members, subspaces)
    trees = [tree_of(one, tuple, drawn, names) for one, drawn in zip(members, subspaces)]
    return _averaged(estimator, trees, names)


def _gradient_boosting(estimator: Any) -> Model:
    if estimator.init not in (None, "zero"):
        raise UnsupportedError("gradient boosting from an init estimator is not supported")
    rate, columns = float(estimator.learning_rate), range(estimator.n_features_in_)
    members = estimator.estimators_.flat
    trees = [tree_of(one, lambda value: [rate * value[0]], columns, {}) for one in members]
    schema, base = schema_of(estimator, trees, {}), _base_scores(estimator)
    link: Link = "identity" if not schema.labels else "logistic" if len(base) == 1 else "softmax"
    scale = 2.0 if estimator.loss == "exponential" else 1.0
    combination = Sum(base, link, scale, labels_by="scores, ties up")
    return imported(GradientBoosting, schema, trees, combination, source(accepts_missing=False))


def _base_scores(estimator: Any) -> tuple[float, ...]:
    """These use scikit-learn's own link function, so that every bit is as it computes it."""
    if estimator.init == "zero":
        return (0.0,) * int(estimator.estimators_.shape[1])
    if not hasattr(estimator, "classes_"):
        return (estimator.init_.constant_.item(),)
    priors = estimator.init_.class_prior_.clip(2.0**-52, 1 - 2.0**-52)
    scores = estimator._loss.link.link(priors[1:] if len(priors) == 2 else priors.reshape(1, -1))
    return tuple(scores.ravel().tolist())


def _adaboost(estimator: Any) -> Model:
    """The probabilities are the softmax of the weighted votes, so the model is read as a sum."""
    if not hasattr(estimator, "classes_"):
        raise UnsupportedError(
            "AdaBoostRegressor is not supported: it predicts a weighted median of its trees, and"
            " purerf's models average or add them"
        )
    if getattr(estimator, "algorithm", "") == "SAMME.R":
        raise UnsupportedError("AdaBoost's algorithm SAMME.R is not supported; SAMME is")
    members, columns = _members(estimator), range(estimator.n_features_in_)
    names, weights = _members_names(members, [columns] * len(members)), estimator.estimator_weights_
    trees = [
        tree_of(member, partial(_ballot, weight), columns, names)
        for member, weight in zip(members, weights.tolist())
    ]
    count = len(estimator.classes_)
    scale = 1 / (float(weights.sum()) * max(count - 1, 1))
    combination = Sum((0.0,) * count, "softmax", scale, labels_by="scores")
    schema = schema_of(estimator, trees, names)
    return imported(
        AdaBoost, schema, trees, combination, source(accepts_missing=False), readings_of(names)
    )


def _ballot(tree_weight: float, probabilities: list[float]) -> list[float]:
    """A leaf gives the tree's weight to its class, and takes as much from the others together."""
    chosen, count = winner(tuple(probabilities)), len(probabilities)
    return [tree_weight if at == chosen else -1 / (count - 1) * tree_weight for at in range(count)]


_READERS: dict[str, Callable[[Any], Model]] = {
    **dict.fromkeys([*_TREES, "RandomForest", "ExtraTrees"], _tree_or_forest),
    "Bagging": _bagging,
    "GradientBoosting": _gradient_boosting,
    "HistGradientBoosting": read_histogram_boosting,
    "AdaBoost": _adaboost,
    "IsolationForest": read_isolation_forest,
}
