"""One of CatBoost's trees. A split sends a row right if its float32 value is above the border."""

from collections.abc import Callable, Sequence
from math import isnan
from typing import Any, TypeAlias

from purerf.backends.building import covers_of, refuse_unknown, require
from purerf.backends.float32 import float32, lowered
from purerf.files.models.numbered_nodes import NumberedNode, checked_tree
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.questions import AtMost
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf

_SPLIT_FIELDS = ("border", "float_feature_index", "split_index", "split_type")

# Turns the numbers that a leaf stores into the scores that it adds.
LeafScores: TypeAlias = Callable[[Sequence[float]], tuple[float, ...]]


def symmetric_tree(
    stored: Any, nan_left: Sequence[bool], scores: LeafScores, size: int
) -> Solution:
    """Every node of a level has the same split, and split d decides bit d of the leaf's index.

    The root takes the last split, so node n has the children 2n + 1 and 2n + 2. Each leaf holds
    `size` numbers.
    """
    refuse_unknown(stored, ("leaf_values", "leaf_weights", "splits"), "CatBoost's tree field")
    splits, values = stored["splits"] or [], stored["leaf_values"]
    leaf_count = 2 ** len(splits)
    require(len(values) == leaf_count * size, "its number of leaves is wrong")
    weights = stored.get("leaf_weights") or [0] * leaf_count
    require(len(weights) == leaf_count, "its number of leaf weights is wrong")
    covers = covers_of(dict(enumerate(weights)))
    levels = [_question(split, nan_left) for split in reversed(splits)]

    def node_at(at: int) -> NumberedNode:
        if (leaf := at - (leaf_count - 1)) < 0:
            return levels[(at + 1).bit_length() - 1], 2 * at + 1, 2 * at + 2
        value = values[leaf * size : (leaf + 1) * size]
        return Leaf(scores(value), 0, covers[leaf])

    return Solution(checked_tree(node_at, range(2 * leaf_count - 1)))


def nested_tree(stored: Any, nan_left: Sequence[bool], scores: LeafScores, size: int) -> Solution:
    """Each branch holds its two children, as the Depthwise and Lossguide policies write them."""
    nodes, first_child = [stored], {}
    for at, node in enumerate(nodes):  # The list grows as children are found.
        known = ("left", "right", "split") if "split" in node else ("value", "weight")
        refuse_unknown(node, known, "CatBoost's node field")
        if "split" in node:
            first_child[at] = len(nodes)
            nodes += node["left"], node["right"]
    weights = {at: node.get("weight", 0) for at, node in enumerate(nodes) if at not in first_child}
    covers = covers_of(weights)

    def node_at(at: int) -> NumberedNode:
        if at in first_child:
            return _question(nodes[at]["split"], nan_left), first_child[at], first_child[at] + 1
        value = nodes[at]["value"]
        value = value if isinstance(value, list) else [value]
        require(len(value) == size, f"it has {len(value)} numbers, and should have {size}")
        return Leaf(scores(value), 0, covers[at])

    return Solution(checked_tree(node_at, range(len(nodes))))


def _question(split: Any, nan_left: Sequence[bool]) -> AtMost:
    if split["split_type"] != "FloatFeature":
        raise UnsupportedError(f"CatBoost's split type {split['split_type']!r} is not supported")
    refuse_unknown(split, _SPLIT_FIELDS, "CatBoost's split field")
    feature, border = split["float_feature_index"], float32(float(split["border"]))
    require(not isnan(border), "a border is not a number")
    return AtMost(feature, lowered(border, cast=True), nan_left[feature])
