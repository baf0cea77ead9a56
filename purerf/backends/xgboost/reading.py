"""XGBoost's JSON model, from a file or from a live booster or estimator."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from math import inf, isfinite, isnan, log, nextafter
from typing import Any

from attrs import evolve

from purerf.backends.building import (
    Fork,
    at_most,
    counted,
    features_of,
    reading,
    require,
    share,
    tree_from,
)
from purerf.backends.float32 import LARGEST_FLOAT32, float32, lowered
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.backends.xgboost.training import with_training
from purerf.spec.data import Schema
from purerf.spec.errors import UnsupportedError
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree

LIBRARY = "XGBoost"

_LINKS: dict[str, Link] = {
    **dict.fromkeys(["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"], "identity"),
    **dict.fromkeys(["reg:squaredlogerror", "reg:quantileerror"], "identity"),
    **dict.fromkeys(["rank:ndcg", "rank:map", "rank:pairwise"], "identity"),
    **dict.fromkeys(["reg:logistic", "binary:logistic"], "logistic"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], "exp"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
}


def read_live(model: Any, given: Mapping[str, Any]) -> Imported:
    """An estimator stops at its best iteration, and a bare booster does not."""
    if not hasattr(model, "get_booster"):
        return read(json.loads(model.save_raw("json")), given, model)
    if not model.__sklearn_is_fitted__():
        raise UnsupportedError(f"this {type(model).__name__} has not been fitted")
    document = json.loads(model.get_booster().save_raw("json"))
    imported = read(document, {"missing": model.missing, **given}, model)
    # An estimator takes infinities, which a DMatrix refuses.
    return evolve(imported, source=evolve(imported.source, largest_input=None))


def read(document: Any, given: Mapping[str, Any], live: Any = None) -> Imported:
    """A parsed file."""
    parameters = dict(given)
    with reading("XGBoost model"):
        missing = float(parameters.pop("missing", "nan"))
        model = _model(document, hasattr(live, "get_booster"), missing)
        return with_training(model, document, live, parameters)


def _model(document: Any, stops_early: bool, missing: float) -> Imported:
    learner = document["learner"]
    objective, sizes = learner["objective"]["name"], learner["learner_model_param"]
    booster = learner["gradient_booster"]
    if booster["name"] not in ("gbtree", "dart") or objective not in _LINKS:
        raise UnsupportedError(f"XGBoost's {booster['name']} with {objective} is not supported")
    if int(sizes.get("num_target", 1)) > 1:
        raise UnsupportedError("XGBoost with several targets is not supported")
    link, width = _LINKS[objective], counted(sizes["num_feature"], "features")
    scores = counted(sizes["num_class"], "classes") if link == "softmax" else 1
    forest = booster.get("gbtree", booster)["model"]
    named = _category_names(forest)
    trees, lost = _trees(learner, forest, named, scores, stops_early)

    features = features_of(learner.get("feature_names"), width, trees, named)
    labels = range(scores if link == "softmax" else 2 * (objective == "binary:logistic"))
    absent = None
    if not isnan(missing):
        absent = (
            nextafter(lowered(float32(missing), strict=True, cast=True), inf),
            lowered(float32(missing), cast=True),
        )
        require(all(map(isfinite, absent)), f"missing={missing} is too large")
    readings = [
        Reading(index, "truncated single" if feature.kind != "numeric" else "exact", absent)
        for index, feature in enumerate(features)
        if index not in named and (absent or feature.kind != "numeric")
    ]
    version = ".".join(map(str, document["version"]))
    return Imported(
        Schema(features, tuple(labels)),
        _base(sizes["base_score"], link, scores),
        tuple(trees),
        Source(LIBRARY, version, True, largest_input=LARGEST_FLOAT32, easily_lost=lost),
        Arithmetic(link, single=True),
        tuple(readings),
    )


def _base(text: str, link: Link, scores: int) -> tuple[float, ...]:
    """It is stored as an output, and taken back through the link in single precision."""
    values = [float32(float(part)) for part in text.strip("[]").split(",")]
    if link == "logistic":
        values = [float32(-log(float32(float32(1 / value) - 1))) + 0.0 for value in values]
    elif link == "exp":
        values = [float32(log(value)) for value in values]
    require(len(values) in (1, scores) and all(map(isfinite, values)), f"its base score is {text}")
    return tuple(values * scores if len(values) == 1 else values)


def _trees(
    learner: Any, forest: Any, named: dict[int, Sequence[Any]], scores: int, stops_early: bool
) -> tuple[list[Tree], str]:
    """The trees, taking turns by score, and what about them a converter may overlook."""
    stored, turns = forest["trees"], forest["tree_info"]
    weights = learner["gradient_booster"].get("weight_drop", [1.0] * len(stored))
    count = int(forest["gbtree_model_param"]["num_trees"])
    require(0 < count == len(stored) == len(turns) == len(weights), "its counts of trees disagree")
    if int(stored[0]["tree_param"]["size_leaf_vector"]) > 1:
        raise UnsupportedError("XGBoost's vector leaves are not supported")
    lost = "the weights of dropped trees (dart)" if set(weights) != {1} else ""
    attributes = learner.get("attributes", {})
    if "best_iteration" in attributes and (stops_early or "scikit_learn" in attributes):
        each_round = scores * int(forest["gbtree_model_param"]["num_parallel_tree"])
        if 0 < (used := (int(attributes["best_iteration"]) + 1) * each_round) < count:
            count, lost = used, "early stopping: the trees after the best iteration do not count"
    require(scores <= count and set(turns) == set(range(scores)), "its classes and trees disagree")
    by_score: list[list[Tree]] = [[] for _ in range(scores)]
    for arrays, turn, weight in zip(stored[:count], turns, weights):
        by_score[turn].append(_tree(arrays, float32(weight), named))
    return list(chain(*zip(*by_score, strict=True))), lost


def _tree(arrays: Any, weight: float, named: dict[int, Sequence[Any]]) -> Tree:
    names = ["left_children", "right_children", "split_indices", "split_conditions"]
    columns = [arrays[name] for name in [*names, "default_left", "sum_hessian"]]
    left, right, features, numbers, missing_left, hessians = columns
    size = int(arrays["tree_param"]["num_nodes"])
    require(set(map(len, columns)) == {size}, "a tree's arrays differ in length")
    spans = zip(arrays["categories_segments"], arrays["categories_sizes"], strict=True)
    subsets = {
        at: arrays["categories"][start : start + length]
        for at, (start, length) in zip(arrays["categories_nodes"], spans, strict=True)
    }

    def node(at: int) -> Leaf | Fork:
        number, feature = float32(float(numbers[at])), features[at]
        if left[at] == -1:
            return Leaf((float32(number * weight),), 0, share(hessians[at], hessians[0]))
        if not arrays["split_type"][at]:
            require(not isnan(number), f"node {at} has no threshold")
            threshold = lowered(number, strict=True, cast=True)
            return at_most(feature, threshold, bool(missing_left[at]), left[at], right[at])
        require(
            all(type(code) is int and code >= 0 for code in subsets[at]), "a category is no code"
        )
        members = [named[feature][code] if feature in named else code for code in subsets[at]]
        return OneOf(feature, frozenset(members), not missing_left[at]), right[at], left[at]

    return tree_from(node, range(size))


def _category_names(forest: Any) -> dict[int, Sequence[Any]]:
    """A model that was trained on a data frame knows its categories by name."""
    named: dict[int, Sequence[Any]] = {}
    for index, stored in enumerate(forest.get("cats", {}).get("enc", [])):
        if stored.get("offsets"):
            if min(stored["values"], default=0) < 0:
                raise UnsupportedError(
                    "XGBoost cuts short the names of categories that are not ASCII"
                )
            text = bytes(stored["values"])
            named[index] = [text[start:end].decode() for start, end in pairwise(stored["offsets"])]
        elif stored["values"]:
            named[index] = list(map(int, stored["values"]))
    return named
