"""One of scikit-learn's decision trees, from its arrays, and the names of its categories."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

from purerf.backends.building import (
    CategoryNames,
    at_most,
    bits_set,
    covers_of,
    refuse_unknown,
    tree_with_gains,
)
from purerf.backends.float32 import lowered
from purerf.files.models.numbered_nodes import NumberedNode
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.data import Category, Value
from purerf.spec.questions import OneOf
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf

_NODE_FIELDS = (
    "left_child right_child feature threshold impurity n_node_samples weighted_n_node_samples"
    " missing_go_to_left split_kind left_cat_bitset"
)

# The kinds of split. Before 1.10 every split is numeric.
_NUMERIC, _SUBSET, _HASHED_SUBSET = 0, 1, 2


def node_columns(nodes: Any, known: str) -> dict[str, list[Any]]:
    """A list for each field of a structured array. An unknown field must be all zeros."""
    names = nodes.dtype.names
    in_use = {name: True for name in names if nodes[name].any()}
    refuse_unknown(in_use, known.split(), "scikit-learn's node field")
    return {name: nodes[name].tolist() for name in names}


def tree_of(
    estimator: Any,
    leaf_value: Callable[[list[float]], Sequence[float]],
    columns: Sequence[int],
    names: CategoryNames,
) -> Solution:
    """`columns` has the model's feature for each of the tree's own, and `names` is by those."""
    state = estimator.tree_.__getstate__()
    nodes = node_columns(state["nodes"], _NODE_FIELDS)
    values = state["values"].reshape(len(state["values"]), -1).tolist()  # By target, or by class.
    left, right = nodes["left_child"], nodes["right_child"]
    weights = nodes["weighted_n_node_samples"]
    covers = covers_of({at: weight for at, weight in enumerate(weights) if left[at] < 0})
    kinds = nodes.get("split_kind") or [_NUMERIC] * len(left)
    features, thresholds, counts = nodes["feature"], nodes["threshold"], nodes["n_node_samples"]

    def node_at(at: int) -> NumberedNode:
        if left[at] < 0:
            return Leaf(tuple(leaf_value(values[at])), counts[at], covers[at])
        feature, missing_left = columns[features[at]], bool(nodes["missing_go_to_left"][at])
        if kinds[at] == _NUMERIC:
            threshold = lowered(thresholds[at], cast=True)
            return at_most(feature, threshold, missing_left, left[at], right[at])
        members = _left_names(kinds[at], nodes["left_cat_bitset"][at], names[feature])
        return OneOf(feature, frozenset(members), missing_left), left[at], right[at]

    costs = [one * weight / weights[0] for one, weight in zip(nodes["impurity"], weights)]
    gains = [cost - costs[one] - costs[other] for cost, one, other in zip(costs, left, right)]
    return tree_with_gains(node_at, range(len(left)), gains)


def _left_names(kind: int, words: list[int], names: Sequence[Category]) -> list[Category]:
    if kind == _SUBSET:
        return [names[code] for code in bits_set(words) if code < len(names)]
    if kind == _HASHED_SUBSET:  # A random split stores only a seed.
        return [name for code, name in enumerate(names) if _mixed(words[0] ^ code) & 1]
    raise UnsupportedError(f"scikit-learn's split_kind {kind} is not supported")


def _mixed(word: int) -> int:
    """Chris Wellons's lowbias32 hash."""
    word = (word ^ word >> 16) * 0x7FEB352D % 2**32
    word = (word ^ word >> 15) * 0x846CA68B % 2**32
    return word ^ word >> 16


def category_names(estimator: Any, encoder: Any) -> CategoryNames:
    """The names that an estimator's `OrdinalEncoder` gives codes to, for each of its features."""
    if encoder is None:
        return {}
    features = [index for index, flag in enumerate(estimator.is_categorical_) if flag]
    return {
        index: plain_categories(one.tolist()) for index, one in zip(features, encoder.categories_)
    }


def plain_categories(values: list[Value]) -> list[Category]:
    """The encoder lists NaN last, if it saw one. It gives None a code like any other value."""
    if any(value is None for value in values):
        raise UnsupportedError(
            "None as a category is not supported, because purerf reads it as a missing value;"
            " train with NaN in its place, or with a name"
        )
    if not all(isinstance(value, str | Real) for value in values):
        raise UnsupportedError("categories that are neither text nor numbers are not supported")
    return [_plain_category(value) for value in values if value is not None and value == value]


def _plain_category(value: Category) -> Category:
    if isinstance(value, str):
        return str(value)
    return float(value) if value % 1 else int(value)
