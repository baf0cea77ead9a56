"""One of XGBoost's trees, from its parallel arrays, and the names of its categories."""

from itertools import pairwise
from math import isnan
from typing import Any

from purerf.backends.building import CategoryNames, at_most, covers_of, require, tree_with_gains
from purerf.backends.float32 import float32, lowered
from purerf.files.models.numbered_nodes import NumberedNode
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.data import Category
from purerf.spec.questions import OneOf
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf

# A pruned node stays in the arrays, with this in place of a feature.
_DELETED = 2**31 - 1

# UBJSON stores these unsigned types of category as signed ones. Each has this many bits.
_UNSIGNED_BITS = {12: 16, 14: 32, 16: 64}


def tree_of(arrays: Any, tree_weight: float, names: CategoryNames) -> Solution:
    """A leaf's value is stored where a branch has its threshold."""
    left, right = arrays["left_children"], arrays["right_children"]
    features, numbers = arrays["split_indices"], arrays["split_conditions"]
    missing_left, kinds = arrays["default_left"], arrays["split_type"]
    size, has_vectors = int(arrays["tree_param"]["num_nodes"]), leaf_size(arrays) > 1
    if has_vectors:  # Older releases record neither hessians nor gains for such a tree.
        arrays = {"sum_hessian": [0] * size, "loss_changes": [], **arrays}
    hessians = arrays["sum_hessian"]
    lengths = set(map(len, (left, right, features, numbers, missing_left, kinds, hessians)))
    require(lengths == {size}, "its arrays differ in length")
    used = {at for at in range(size) if features[at] != _DELETED}
    covers = covers_of({at: float32(hessians[at]) for at in used if left[at] == -1})
    subsets = _subsets(arrays)

    def node_at(at: int) -> NumberedNode:
        number, feature = float32(float(numbers[at])), features[at]
        if left[at] == -1:
            values = _vector_at(arrays, at) if has_vectors else [number]
            return Leaf(tuple([float32(one * tree_weight) for one in values]), 0, covers[at])
        # XGBoost finds the right child by adding 1, whatever the file says.
        require(right[at] == left[at] + 1, "its right child does not follow its left child")
        if kinds[at] == 0:
            require(not isnan(number), "its threshold is not a number")
            threshold = lowered(number, strict=True, cast=True)
            return at_most(feature, threshold, bool(missing_left[at]), left[at], right[at])
        if kinds[at] != 1:
            raise UnsupportedError(f"XGBoost's split_type {kinds[at]!r} is not supported")
        codes = subsets[at]
        require(all(type(code) is int and code >= 0 for code in codes), "it has an invalid code")
        members = [names[feature][code] for code in codes] if feature in names else codes
        return OneOf(feature, frozenset(members), not missing_left[at]), right[at], left[at]

    return tree_with_gains(node_at, used, list(map(float32, arrays["loss_changes"])))


def leaf_size(arrays: Any) -> int:
    """How many numbers a leaf holds. Older releases write 0 for 1."""
    return int(arrays["tree_param"]["size_leaf_vector"]) or 1


def _vector_at(arrays: Any, at: int) -> list[float]:
    """Since 3.2 the vectors are listed apart, and a leaf has its position as its right child."""
    size, values = leaf_size(arrays), arrays["base_weights"]
    if "leaf_weights" in arrays:
        at, values = arrays["right_children"][at], arrays["leaf_weights"]
    require(0 <= at < len(values) // size, "a leaf's values are missing")
    return [float32(float(value)) for value in values[at * size : (at + 1) * size]]


def _subsets(arrays: Any) -> dict[int, list[int]]:
    """For each categorical branch, the codes that go right."""
    spans = (arrays[f"categories_{name}"] for name in ("nodes", "segments", "sizes"))
    subsets = {}
    for at, start, size in zip(*spans, strict=True):
        subsets[at] = arrays["categories"][start : start + size]
        require(start >= 0 and len(subsets[at]) == size, f"node {at}: its categories are missing")
    return subsets


def category_names(forest: Any, version: tuple[int, ...]) -> CategoryNames:
    """Since 3.1, a model that was trained on a data frame knows its categories by name."""
    stored = forest.get("cats", {}).get("enc", [])
    names = {index: _names(one, version) for index, one in enumerate(stored) if one["values"]}
    require(all(len(set(one)) == len(one) for one in names.values()), "a category is repeated")
    return names


def _names(stored: Any, version: tuple[int, ...]) -> list[Category]:
    values = stored["values"]
    if not stored.get("offsets"):
        bits = _UNSIGNED_BITS.get(stored["type"])
        return [int(value) % 2**bits if bits else int(value) for value in values]
    text = bytes(value % 256 for value in values)
    if version < (3, 4) and not text.isascii():
        raise UnsupportedError(
            "category names that are not ASCII are not supported before XGBoost 3.4, which is"
            " the first release that is known to save them whole"
        )
    return [text[start:end].decode() for start, end in pairwise(stored["offsets"])]
