"""LightGBM's text model, from a file or from a live booster or estimator."""

import json
import re
import sys
from collections.abc import Sequence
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
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe, amended, refusal
from purerf.backends.single import single
from purerf.spec.data import Schema
from purerf.spec.errors import UnsupportedError
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree

LIBRARY = "LightGBM"

# LightGBM reads any value up to this size as zero.
ZERO = single(1e-35)

PROFILES = {
    (0, 0): Profile(
        "LightGBM",
        versions=("4.7",),
        single_gradients=True,
        smallest_size=ZERO,
        smallest_gain=0.0,
        limits_count="hessians",
        unseen_missing="anywhere",
        gain_rounding=1e-6,
        leaf_rounding=1e-6,
    )
}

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


def read_live(model: Any) -> Imported:
    """Like `predict`, `model_to_string` stops at the best iteration."""
    if hasattr(model, "__sklearn_is_fitted__") and not model.__sklearn_is_fitted__():
        raise UnsupportedError(f"this {type(model).__name__} has not been fitted")
    imported = read(getattr(model, "booster_", model).model_to_string())
    source = evolve(imported.source, version=str(sys.modules["lightgbm"].__version__))
    if hasattr(model, "classes_"):
        labels = labels_of(model.classes_)
        if len(labels) != len(imported.schema.labels):
            raise UnsupportedError(
                "a classifier with one class or a custom objective is not supported"
            )
        imported = evolve(imported, schema=evolve(imported.schema, labels=labels))
    if getattr(model, "class_weight", None) is not None:
        refused = "class_weight (fold it into the data's weights)"
        imported = evolve(imported, recipe=evolve(imported.recipe, refused=refused))
    return evolve(imported, source=source)


def read(text: str) -> Imported:
    """The text of a saved model."""
    with reading("LightGBM model"):
        body, ended, tail = text.replace("\r\n", "\n").partition("\nend of trees")
        _, closed, last = tail.partition("\nend of parameters")
        require(ended and closed, "it stops before its end")
        header, *blocks = map(_fields, re.split(r"\n(?=Tree=)", body))
        require(
            len(blocks) == len(header["tree_sizes"].split()) > 0, "its counts of trees disagree"
        )
        settings = dict(re.findall(r"^\[(\w+): (.*)\]$", tail, re.M))
        return _model(header, blocks, settings, _category_names(settings, last.strip()))


def _fields(block: str) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in block.split("\n"))}


def _model(
    header: dict[str, str],
    blocks: list[dict[str, str]],
    settings: dict[str, str],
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
        _recipe(settings, [objective, *options], scores),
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


def _recipe(settings: dict[str, str], objective: list[str], scores: int) -> Recipe:
    def number(name: str) -> float:
        return float(settings[name])

    plain = objective in (["regression"], ["binary", "sigmoid:1"]) or objective[0] == "multiclass"
    fractions = ["bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction"]
    unused = [
        *["max_delta_step", "path_smooth", "extra_trees", "is_unbalance", "use_quantized_grad"],
        *[
            "monotone_constraints",
            "interaction_constraints",
            "feature_contri",
            "max_bin_by_feature",
        ],
        *["forcedsplits_filename", "forcedbins_filename", "zero_as_missing", "cegb_penalty_split"],
    ]
    refused = refusal(
        {
            f"the objective {' '.join(objective)}": not plain,
            f"boosting={settings['boosting']}": settings["boosting"] != "gbdt",
            "goss": settings.get("data_sample_strategy") == "goss",
            "bagging, whose rows are not recorded": number("bagging_freq")
            and min(map(number, fractions)) < 1,
            **{name: number(name) != 1 for name in ["feature_fraction", "feature_fraction_bynode"]},
            **{name: number(name) != 1 for name in ["scale_pos_weight", "use_missing"]},
            **{name: settings.get(name, "").strip("0,") for name in unused},
        }
    )
    return amended(
        Recipe("newton", refused=refused, base_in_leaves=bool(number("boost_from_average"))),
        {
            "learning_rate": number("learning_rate"),
            "max_depth": int(number("max_depth")) if number("max_depth") > 0 else None,
            "max_leaf_nodes": int(number("num_leaves")),
            "min_samples_leaf": int(number("min_data_in_leaf")),
            "min_child_weight": number("min_sum_hessian_in_leaf"),
            "reg_lambda": number("lambda_l2"),
            "reg_alpha": number("lambda_l1"),
            "gamma": number("min_gain_to_split"),
            "softmax_curvature": scores / max(scores - 1, 1),
            "max_bin": int(number("max_bin")),
            "min_data_in_bin": int(number("min_data_in_bin")),
        },
    )
