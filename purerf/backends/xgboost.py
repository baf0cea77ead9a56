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
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe, amended, refusal
from purerf.backends.single import LARGEST_SINGLE, lowered, single
from purerf.spec.data import Schema
from purerf.spec.errors import ParameterError, UnsupportedError
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree

LIBRARY = "XGBoost"

PROFILES = {
    (0, 0): Profile(
        "XGBoost",
        versions=("3.2",),
        single_inputs=True,
        single_gradients=True,
        smallest_gain=single(1e-6),
        unseen_missing="anywhere",
        gain_rounding=1e-6,
        leaf_rounding=1e-6,
    )
}

_LINKS: dict[str, Link] = {
    **dict.fromkeys(["reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror"], "identity"),
    **dict.fromkeys(["reg:squaredlogerror", "reg:quantileerror"], "identity"),
    **dict.fromkeys(["rank:ndcg", "rank:map", "rank:pairwise"], "identity"),
    **dict.fromkeys(["reg:logistic", "binary:logistic"], "logistic"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], "exp"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
}

_DEFAULTS: dict[str, Any] = {
    "tree_method": "auto",
    "learning_rate": 0.3,
    "max_depth": 6,
    "max_leaves": 0,
    "max_bin": 256,
    "reg_lambda": 1,
    "reg_alpha": 0,
    "gamma": 0,
    "min_child_weight": 1,
    "max_delta_step": 0,
    "subsample": 1,
    "colsample_bytree": 1,
    "colsample_bylevel": 1,
    "colsample_bynode": 1,
    "monotone_constraints": "()",
    "interaction_constraints": "",
    "missing": float("nan"),
}
_ALIASES = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
}


def read_live(model: Any, given: Mapping[str, Any]) -> Imported:
    """An estimator stops at its best iteration, and a bare booster does not."""
    is_estimator = hasattr(model, "get_booster")
    if is_estimator and not model.__sklearn_is_fitted__():
        raise UnsupportedError(f"this {type(model).__name__} has not been fitted")
    booster = model.get_booster() if is_estimator else model
    configured = json.loads(booster.save_config())["learner"]["gradient_booster"]
    configured = configured.get("gbtree", configured)
    settings = configured.get("tree_train_param", {}) | configured.get("gbtree_train_param", {})
    recorded = {name: settings[name] for name in _DEFAULTS if name in settings}
    if is_estimator:
        recorded["missing"] = model.missing
    imported = read(json.loads(booster.save_raw("json")), recorded | dict(given), is_estimator)
    # An estimator takes infinities, which a DMatrix refuses.
    source = evolve(imported.source, largest_input=None) if is_estimator else imported.source
    return evolve(imported, source=source, recipe=evolve(imported.recipe, assumed=""))


def read(document: Any, given: Mapping[str, Any], stops_early: bool = False) -> Imported:
    """A parsed file. It records no training parameter, so they are `given` or the defaults."""
    settings = {_ALIASES.get(name, name): value for name, value in given.items()}
    for name in settings.keys() - _DEFAULTS.keys():
        raise ParameterError(f"XGBoost's {name!r} is not one of {', '.join(_DEFAULTS)}")
    with reading("XGBoost model"):
        model = _model(document, stops_early, float((_DEFAULTS | settings)["missing"]))
        recipe = _recipe(document["learner"], _DEFAULTS | settings)
    unset = ", ".join(
        f"{name}={_DEFAULTS[name]}" for name in list(_DEFAULTS)[:9] if name not in settings
    )
    assumed = f"XGBoost's files record no parameters. Those not given were taken as: {unset}."
    return evolve(model, recipe=evolve(recipe, assumed=assumed if unset else ""))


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
            nextafter(lowered(single(missing), strict=True, cast=True), inf),
            lowered(single(missing), cast=True),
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
        Source(LIBRARY, version, True, largest_input=LARGEST_SINGLE, easily_lost=lost),
        Arithmetic(link, single=True),
        tuple(readings),
    )


def _base(text: str, link: Link, scores: int) -> tuple[float, ...]:
    """It is stored as an output, and taken back through the link in single precision."""
    values = [single(float(part)) for part in text.strip("[]").split(",")]
    if link == "logistic":
        values = [single(-log(single(single(1 / value) - 1))) + 0.0 for value in values]
    elif link == "exp":
        values = [single(log(value)) for value in values]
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
        by_score[turn].append(_tree(arrays, single(weight), named))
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
        number, feature = single(float(numbers[at])), features[at]
        if left[at] == -1:
            return Leaf((single(number * weight),), 0, share(hessians[at], hessians[0]))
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


def _recipe(learner: Any, settings: dict[str, Any]) -> Recipe:
    objective, booster = learner["objective"], learner["gradient_booster"]
    supported = ("reg:squarederror", "binary:logistic", "multi:softprob", "multi:softmax")
    refused = refusal(
        {
            f"the objective {objective['name']}": objective["name"] not in supported,
            "dart": booster["name"] == "dart",
            "num_parallel_tree": "model" in booster
            and int(booster["model"]["gbtree_model_param"]["num_parallel_tree"]) > 1,
            "scale_pos_weight": float(
                objective.get("reg_loss_param", {}).get("scale_pos_weight", 1)
            )
            != 1,
            "max_delta_step": float(settings["max_delta_step"]),
            "subsample, whose rows are not recorded": float(settings["subsample"]) < 1,
            **{
                name: float(settings[name]) < 1 for name in settings if name.startswith("colsample")
            },
            **{
                name: str(settings[name]).strip("()[], 0")
                for name in settings
                if "constraints" in name
            },
            "tree_method=approx, whose bins change": settings["tree_method"] == "approx",
        }
    )
    exact = settings["tree_method"] == "exact"
    penalties = ["learning_rate", "reg_lambda", "reg_alpha", "gamma", "min_child_weight"]
    return amended(
        Recipe("newton", softmax_curvature=2.0, prunes_upward=exact, refused=refused),
        {
            **{name: single(float(settings[name])) for name in penalties},
            "max_depth": int(settings["max_depth"]) or None,
            "max_leaf_nodes": int(settings["max_leaves"]) or None,
            "max_bin": None if exact else int(settings["max_bin"]),
        },
    )
