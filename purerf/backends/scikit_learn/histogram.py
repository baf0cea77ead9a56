"""scikit-learn's HistGradientBoosting, which shares no code with its other trees."""

from typing import Any

from purerf.backends.building import (
    CategoryNames,
    at_most,
    bits_set,
    covers_of,
    imported,
    tree_with_gains,
)
from purerf.backends.scikit_learn.estimators import LIBRARY, readings_of, schema_of, version
from purerf.backends.scikit_learn.trees import category_names, node_columns
from purerf.files.models.numbered_nodes import NumberedNode
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.questions import OneOf
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Source
from purerf.spec.tree import Leaf

_LINKS: dict[str, Link] = {
    "IdentityLink": "identity",
    "LogLink": "exp",
    "LogitLink": "logistic",
    "MultinomialLogit": "softmax",
}

_NODE_FIELDS = (
    "value count feature_idx num_threshold missing_go_to_left left right gain depth is_leaf"
    " bin_threshold is_categorical bitset_idx"
)


def read_histogram_boosting(estimator: Any) -> Model:
    """It encodes its categories as positions, and moves their columns to the front."""
    link = type(estimator._loss.link).__name__
    if link not in _LINKS:
        raise UnsupportedError(f"scikit-learn's {link} is not supported")
    if len(getattr(estimator, "classes_", ())) == 1:
        raise UnsupportedError("HistGradientBoosting of one class is not supported")
    names: CategoryNames = {}
    if estimator.is_categorical_ is not None:
        names = category_names(estimator, estimator._preprocessor.named_transformers_["encoder"])
    columns = sorted(range(estimator.n_features_in_), key=lambda index: index not in names)
    trees = [_tree(one, columns, names) for turn in estimator._predictors for one in turn]
    base = tuple(estimator._baseline_prediction.ravel().tolist())
    return imported(
        GradientBoosting,
        schema_of(estimator, trees, names),
        trees,
        Sum(base, _LINKS[link], labels_by="scores"),
        Source(LIBRARY, version()),
        readings_of(names),
    )


def _tree(predictor: Any, columns: list[int], names: CategoryNames) -> Solution:
    nodes = node_columns(predictor.nodes, _NODE_FIELDS)
    counts, is_leaf = nodes["count"], nodes["is_leaf"]
    covers = covers_of({at: count for at, count in enumerate(counts) if is_leaf[at]})

    def node_at(at: int) -> NumberedNode:
        if is_leaf[at]:
            return Leaf((nodes["value"][at],), counts[at], covers[at])
        feature, left, right = columns[nodes["feature_idx"][at]], nodes["left"], nodes["right"]
        missing_left = bool(nodes["missing_go_to_left"][at])
        if not nodes["is_categorical"][at]:
            return at_most(feature, nodes["num_threshold"][at], missing_left, left[at], right[at])
        codes = bits_set(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][at]].tolist())
        members = frozenset(names[feature][code] for code in codes)
        return OneOf(feature, members, missing_left), left[at], right[at]

    return tree_with_gains(node_at, range(len(counts)), nodes["gain"])
