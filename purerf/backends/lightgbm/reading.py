"""LightGBM's text model, from a file or from a live booster or estimator."""

import json
import sys
from collections.abc import Mapping, Sequence
from math import fsum, inf, isnan, nextafter
from typing import Any

from attrs import evolve

from purerf.backends.building import (
    Fork,
    at_most,
    bits_set,
    counted,
    features_of,
    labels_of,
    reading,
    require,
    share,
    tree_from,
)
from purerf.backends.lightgbm.text import ZERO, parsed
from purerf.backends.lightgbm.training import with_training
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.spec.data import Schema
from purerf.spec.errors import UnsupportedError
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree

LIBRARY = "LightGBM"

_LINKS: dict[str, Link] = {
    **dict.fromkeys(
        ["regression", "regression_l1", "huber", "fair", "quantile", "mape"], "identity"
    ),
    **dict.fromkeys(["lambdarank", "rank_xendcg", "custom"], "identity"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "exp"),
    **dict.fromkeys(["binary", "multiclassova", "cross_entropy"], "logistic"),
    "multiclass": "softmax",
    "cross_entropy_lambda": "softplus",
}

# The bits of a node's decision type.
_CATEGORICAL, _MISSING_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8


def read_live(model: Any, given: Mapping[str, Any]) -> Imported:
    """Like `predict`, `model_to_string` stops at the best iteration."""
    if hasattr(model, "__sklearn_is_fitted__") and not model.__sklearn_is_fitted__():
        raise UnsupportedError(f"this {type(model).__name__} has not been fitted")
    imported = read(getattr(model, "booster_", model).model_to_string(), given, model)
    source = evolve(imported.source, version=str(sys.modules["lightgbm"].__version__))
    if hasattr(model, "classes_"):
        labels = labels_of(model.classes_)
        if len(labels) != len(imported.schema.labels):
            raise UnsupportedError(
                "a classifier with one class or a custom objective is not supported"
            )
        imported = evolve(imported, schema=evolve(imported.schema, labels=labels))
    return evolve(imported, source=source)


def read(content: str, given: Mapping[str, Any], live: Any = None) -> Imported:
    """The text of a saved model."""
    with reading("LightGBM model"):
        text = parsed(content)
        named = _category_names(text.parameters, text.last_line)
        return with_training(_model(text.header, text.trees, named), text, live, given)


def _model(
    header: dict[str, str],
    blocks: list[dict[str, str]],
    named: dict[int, Sequence[Any]],
) -> Imported:
    objective, *options = header.get("objective", "custom").split()
    if objective not in _LINKS or header["version"] not in ("v3", "v4"):
        raise UnsupportedError(
            f"LightGBM's {objective} in format {header['version']} is not supported"
        )
    scores = counted(header["num_tree_per_iteration"], "classes")
    require(len(blocks) % scores == 0, "its last round lacks some trees")
    require(
        (scores > 1) == objective.startswith("multiclass"), "its objective and classes disagree"
    )
    zero_missing: dict[int, bool] = {}
    trees = [_tree(block, named, zero_missing) for block in blocks]

    names, width = (
        header["feature_names"].split(" "),
        counted(header["max_feature_idx"], "features") + 1,
    )
    unnamed = names == [f"Column_{index}" for index in range(len(names))] and len(names) == width
    features = features_of(None if unnamed else names, width, trees, named)
    readings = [
        Reading(index, "exact", (-ZERO, ZERO)) for index, zero in zero_missing.items() if zero
    ]
    coded = [
        i for i, feature in enumerate(features) if feature.kind != "numeric" and i not in named
    ]
    slope = next((float(one[8:]) for one in options if one.startswith("sigmoid:")), 1.0)
    require(0 < slope < inf, f"its sigmoid is {slope}")
    rounds = len(trees) // scores if "average_output" in header else 1
    return Imported(
        Schema(features, tuple(range(scores if scores > 1 else 2 * (objective == "binary")))),
        (0.0,) * scores,
        tuple(trees),
        Source(LIBRARY),
        Arithmetic("signed square" if "sqrt" in options else _LINKS[objective], slope, rounds),
        (*readings, *(Reading(index, "truncated") for index in coded)),
    )


def _tree(
    block: dict[str, str], named: dict[int, Sequence[Any]], zero_missing: dict[int, bool]
) -> Tree:
    """Branches are numbered from 0, and leaves from -1 downward."""
    if block.get("is_linear", "0") != "0":
        raise UnsupportedError("LightGBM's linear leaves are not supported")
    size = int(block["num_leaves"])
    values, counts = list(map(float, block["leaf_value"].split())), block["leaf_count"].split()
    if size == len(values) == 1:
        return tree_from(lambda at: Leaf((values[0],), 0, 1.0), range(1))
    weights, thresholds = (
        list(map(float, block[name].split())) for name in ("leaf_weight", "threshold")
    )
    names = ["split_feature", "decision_type", "left_child", "right_child"]
    features, kinds, left, right = columns = [list(map(int, block[name].split())) for name in names]
    require(
        {len(thresholds), *map(len, columns)} == {size - 1}, "a tree's branches differ in number"
    )
    require({len(values), len(counts), len(weights)} == {size}, "a tree's leaves differ in number")
    whole = fsum(weights)
    starts, words = (
        list(map(int, block.get(name, "").split())) for name in ("cat_boundaries", "cat_threshold")
    )

    def node(at: int) -> Leaf | Fork:
        if at < 0:
            return Leaf((values[~at],), int(counts[~at]), share(weights[~at], whole))
        feature, kind, threshold = features[at], kinds[at], thresholds[at]
        require(not isnan(threshold) and 0 <= kind < 12, f"node {at} asks nothing")
        if kind & _CATEGORICAL:
            start, end = starts[int(threshold)], starts[int(threshold) + 1]
            require(
                0 <= start <= end <= len(words) and threshold >= 0, f"node {at} has no categories"
            )
            codes = bits_set(words[start:end])
            members = [named[feature][code] for code in codes] if feature in named else codes
            return OneOf(feature, frozenset(members), False), left[at], right[at]
        if zero_missing.setdefault(feature, zero := bool(kind & _ZERO_IS_MISSING)) != zero:
            raise UnsupportedError(f"feature {feature} has zero as missing in only some nodes")
        if -ZERO <= threshold < ZERO:  # All that is read as zero must go one way.
            threshold = ZERO if threshold >= 0 else nextafter(-ZERO, -inf)
        has_side = kind & (_ZERO_IS_MISSING | _NAN_IS_MISSING)  # If not, NaN is read as zero.
        missing_left = bool(kind & _MISSING_LEFT) if has_side else threshold >= 0
        return at_most(feature, threshold, missing_left, left[at], right[at])

    return tree_from(node, range(-size, size - 1))


def _category_names(settings: dict[str, str], last: str) -> dict[int, Sequence[Any]]:
    """A model that was trained on a data frame lists its categories, but not their columns."""
    lists = json.loads(last.removeprefix("pandas_categorical:") if last else "null") or []
    declared = settings.get("categorical_feature", "").split(",")
    columns = sorted(int(index) for index in declared if index.isdecimal())
    if lists and len(columns) != len(lists):
        raise UnsupportedError(
            "a data frame whose category columns are not just LightGBM's categorical features"
            " (ordered ones, say) is not supported"
        )
    for values in lists:
        require(
            {*map(type, values)} <= {int, float} or {*map(type, values)} == {str},
            "its categories are mixed",
        )
    return dict(zip(columns, lists))
