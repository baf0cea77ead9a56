"""scikit-learn's fitted trees, forests, extra-trees, bagging and gradient boosting."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from purerf.backends.building import (
    Fork,
    at_most,
    features_of,
    labels_of,
    share,
    tree_from,
)
from purerf.backends.float32 import LARGEST_FLOAT32, lowered
from purerf.backends.model import Arithmetic, Imported, Link, Source
from purerf.backends.scikit_learn import histogram
from purerf.backends.scikit_learn.training import with_training
from purerf.spec.data import Schema
from purerf.spec.errors import UnsupportedError
from purerf.spec.tree import Leaf, Tree

LIBRARY = "scikit-learn"

_TREES = ("DecisionTree", "ExtraTree")


def read(estimator: Any, given: Mapping[str, Any]) -> Imported:
    """A fitted estimator. A subclass could predict in any way, so only these very classes."""
    name = type(estimator).__name__
    kind = _kind(estimator)
    if kind not in _READERS:
        hint = "; pass its last step, and transform the rows" if name == "Pipeline" else ""
        raise UnsupportedError(f"scikit-learn's {name} is not supported{hint}")
    if not hasattr(estimator, "n_features_in_"):
        raise UnsupportedError(f"this {name} has not been fitted")
    if getattr(estimator, "n_outputs_", 1) > 1:
        raise UnsupportedError("several targets at once are not supported")
    if tuple(map(int, _version().split(".")[:2])) < (1, 4):
        raise UnsupportedError("scikit-learn before 1.4 is not supported")
    return with_training(_READERS[kind](estimator), kind, estimator, given)


def _kind(estimator: Any) -> str:
    own = type(estimator).__module__.startswith("sklearn.")
    return type(estimator).__name__.removesuffix("Classifier").removesuffix("Regressor") * own


def _version() -> str:
    return str(sys.modules["sklearn"].__version__)


def _schema(estimator: Any, trees: Sequence[Tree], named: dict[int, Sequence[Any]]) -> Schema:
    names = list(getattr(estimator, "feature_names_in_", ()))
    labels = labels_of(estimator.classes_) if hasattr(estimator, "classes_") else ()
    return Schema(features_of(names, estimator.n_features_in_, trees, named), labels)


def _tree(
    fitted: Any, value: Callable[[list[float]], Sequence[float]], columns: Sequence[int]
) -> Tree:
    arrays = fitted.tree_
    left, right = arrays.children_left.tolist(), arrays.children_right.tolist()
    features, thresholds = arrays.feature.tolist(), arrays.threshold.tolist()
    values, missing_left = arrays.value.tolist(), arrays.missing_go_to_left.tolist()
    counts, weights = arrays.n_node_samples.tolist(), arrays.weighted_n_node_samples.tolist()

    def node(at: int) -> Leaf | Fork:
        if left[at] < 0:
            return Leaf(tuple(value(values[at][0])), counts[at], share(weights[at], weights[0]))
        threshold = lowered(thresholds[at], cast=True)
        return at_most(
            columns[features[at]], threshold, bool(missing_left[at]), left[at], right[at]
        )

    return tree_from(node, range(len(left)))


def _averaged(estimator: Any, trees: Sequence[Tree]) -> Imported:
    schema = _schema(estimator, trees, {})
    source = Source(LIBRARY, _version(), single_inputs=True, largest_input=LARGEST_FLOAT32)
    base = (0.0,) * (len(schema.labels) or 1)
    return Imported(schema, base, tuple(trees), source, Arithmetic(divisor=len(trees)))


def _single_tree(estimator: Any) -> Imported:
    return _averaged(estimator, [_tree(estimator, tuple, range(estimator.n_features_in_))])


def _forest(estimator: Any) -> Imported:
    columns = range(estimator.n_features_in_)
    return _averaged(estimator, [_tree(one, tuple, columns) for one in estimator.estimators_])


def _bagging(estimator: Any) -> Imported:
    members, width = estimator.estimators_, estimator.n_features_in_
    if _kind(members[0]) not in _TREES:
        raise UnsupportedError(f"bagging of {type(members[0]).__name__} is not supported")
    # A tree sees its own order of the columns only if it was not given them all.
    reordered = estimator.bootstrap_features or len(estimator.estimators_features_[0]) != width
    subspaces = [drawn.tolist() for drawn in estimator.estimators_features_]
    if not reordered and any(drawn != list(range(width)) for drawn in subspaces):
        raise UnsupportedError("this bagging would fit and predict on different columns")
    trees = [_tree(member, tuple, drawn) for member, drawn in zip(members, subspaces)]
    return _averaged(estimator, trees)


def _gradient_boosting(estimator: Any) -> Imported:
    if estimator.init not in (None, "zero"):
        raise UnsupportedError("gradient boosting from an init estimator is not supported")
    rate, width, members = estimator.learning_rate, estimator.n_features_in_, estimator.estimators_
    trees = [_tree(one, lambda value: [rate * value[0]], range(width)) for one in members.flat]
    schema = _schema(estimator, trees, {})
    base = _initial_scores(estimator)
    link: Link = "identity" if not schema.labels else "logistic" if len(base) == 1 else "softmax"
    slope = 2.0 if estimator.loss == "exponential" else 1.0
    return Imported(
        schema,
        base,
        tuple(trees),
        Source(LIBRARY, _version(), True, accepts_missing=False, largest_input=LARGEST_FLOAT32),
        Arithmetic(link, slope, labels_by="scores, ties up"),
    )


def _initial_scores(estimator: Any) -> tuple[float, ...]:
    """By scikit-learn's own link function, so that every bit is as it computes it."""
    if estimator.init == "zero":
        return (0.0,) * int(estimator.estimators_.shape[1])
    if not hasattr(estimator, "classes_"):
        return (estimator.init_.constant_.item(),)
    shares = estimator.init_.class_prior_.clip(2.0**-52, 1 - 2.0**-52)
    scores = estimator._loss.link.link(shares[1:] if len(shares) == 2 else shares.reshape(1, -1))
    return tuple(scores.ravel().tolist())


def _histogram_boosting(estimator: Any) -> Imported:
    source = Source(LIBRARY, _version())
    return histogram.read(estimator, partial(_schema, estimator), source)


_READERS: dict[str, Callable[[Any], Imported]] = {
    **dict.fromkeys(_TREES, _single_tree),
    "RandomForest": _forest,
    "ExtraTrees": _forest,
    "Bagging": _bagging,
    "GradientBoosting": _gradient_boosting,
    "HistGradientBoosting": _histogram_boosting,
}
