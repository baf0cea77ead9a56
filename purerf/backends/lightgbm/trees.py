"""One of LightGBM's trees, from its lines of text."""

from collections.abc import Sequence
from math import inf, isnan, nextafter

from purerf.backends.building import (
    CategoryNames,
    at_most,
    bits_set,
    covers_of,
    require,
    tree_with_gains,
)
from purerf.backends.lightgbm.text import ZERO_THRESHOLD, Text
from purerf.files.models.numbered_nodes import NumberedNode
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.data import Category
from purerf.spec.questions import OneOf
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf

# The bits of a branch's decision type.
_CATEGORICAL, _MISSING_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8


def tree_of(fields: dict[str, str], names: CategoryNames) -> Solution:
    """Branches are numbered from 0 upward, and leaves from -1 downward."""
    size, values = int(fields["num_leaves"]), list(map(float, fields["leaf_value"].split()))
    require(size == len(values) > 0, "its number of leaves is wrong")
    if size == 1:
        return tree_with_gains(lambda _: Leaf((values[0],), 0, 1.0), range(1), ())
    counts = _integers(fields, "leaf_count") or [0] * size
    thresholds = list(map(float, fields["threshold"].split()))
    features, kinds = _integers(fields, "split_feature"), _integers(fields, "decision_type")
    left, right = _integers(fields, "left_child"), _integers(fields, "right_child")
    lengths = {len(counts) - 1, len(thresholds), *map(len, (features, kinds, left, right))}
    require(lengths == {size - 1}, "its lines differ in length")
    covers = covers_of(dict(enumerate(counts)))
    starts, words = _integers(fields, "cat_boundaries"), _integers(fields, "cat_threshold")

    def node_at(at: int) -> NumberedNode:
        if at < 0:
            return Leaf((values[~at],), counts[~at], covers[~at])
        feature, kind, threshold = features[at], kinds[at], thresholds[at]
        require(not isnan(threshold), "its threshold is not a number")
        if not 0 <= kind < _ZERO_IS_MISSING + _NAN_IS_MISSING:
            raise UnsupportedError(f"LightGBM's decision_type {kind} is not supported")
        if kind & _CATEGORICAL:
            codes = _left_codes(int(threshold), starts, words)
            members = [names[feature][code] for code in codes] if feature in names else codes
            return OneOf(feature, frozenset(members), missing_left=False), left[at], right[at]
        has_side = kind & (_ZERO_IS_MISSING | _NAN_IS_MISSING)  # If not, NaN is read as zero.
        missing_left = bool(kind & _MISSING_LEFT) if has_side else threshold >= 0
        if feature in names:
            members = _left_names(names[feature], threshold, kind)
            return OneOf(feature, frozenset(members), missing_left), left[at], right[at]
        if -ZERO_THRESHOLD <= threshold < ZERO_THRESHOLD:  # All that is read as zero goes one way.
            threshold = ZERO_THRESHOLD if threshold >= 0 else nextafter(-ZERO_THRESHOLD, -inf)
        return at_most(feature, threshold, missing_left, left[at], right[at])

    gains = list(map(float, fields.get("split_gain", "").split()))
    return tree_with_gains(node_at, range(-size, size - 1), gains)


def _integers(fields: dict[str, str], name: str) -> list[int]:
    return list(map(int, fields.get(name, "").split()))


def _left_codes(subset: int, starts: list[int], words: list[int]) -> list[int]:
    require(0 <= subset < len(starts) - 1, "its categories are missing")
    start, end = starts[subset], starts[subset + 1]
    require(0 <= start <= end <= len(words), "its categories are missing")
    return bits_set(words[start:end])


def _left_names(names: Sequence[Category], threshold: float, kind: int) -> list[Category]:
    """LightGBM compares the codes of an ordered category as numbers."""
    return [
        name
        for code, name in enumerate(names)
        if (kind & _MISSING_LEFT if code == 0 and kind & _ZERO_IS_MISSING else code <= threshold)
    ]


def numeric_branches(text: Text, field: str) -> set[tuple[int, str]]:
    """Each distinct pair of a numeric branch's feature and its entry on one of a tree's lines."""
    names = "split_feature", "decision_type", field
    found = {entry for tree in text.trees for entry in zip(*(tree[name].split() for name in names))}
    return {(int(feature), entry) for feature, kind, entry in found if not int(kind) & _CATEGORICAL}


def zero_is_missing(text: Text) -> list[int]:
    """The features in which zero counts as a missing value."""
    kinds = numeric_branches(text, "decision_type")
    uses = {(feature, bool(int(kind) & _ZERO_IS_MISSING)) for feature, kind in kinds}
    features = sorted(feature for feature, is_missing in uses if is_missing)
    for feature in features:
        if (feature, False) in uses:
            raise UnsupportedError(
                f"feature {feature} has zero as missing in only some nodes, which is not supported"
            )
    return features
