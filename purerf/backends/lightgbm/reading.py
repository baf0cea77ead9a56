"""LightGBM's model, from its text or from a live booster or estimator."""

import sys
from math import inf
from typing import Any

from purerf.backends.backend import TABLE, Given
from purerf.backends.building import (
    CategoryNames,
    column_count,
    features_of,
    imported,
    labels_of,
    not_fitted,
    reporting_damage,
    require,
)
from purerf.backends.lightgbm.frames import RecordedColumn, category_names, columns_of
from purerf.backends.lightgbm.text import ZERO_THRESHOLD, Text, parsed
from purerf.backends.lightgbm.training import with_training
from purerf.backends.lightgbm.trees import tree_of, zero_is_missing
from purerf.backends.probing import confirm
from purerf.files.models.numbered_nodes import each_tree
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Feature, Label, Schema
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Source

LIBRARY = "LightGBM"

_OBJECTIVES: dict[Link, str] = {
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg custom",
    "exp": "poisson gamma tweedie",
    "logistic": "binary multiclassova cross_entropy xentropy",
    "softmax": "multiclass",
    "softplus": "cross_entropy_lambda xentlambda",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}


def read_live(live: Any, given: Given) -> Model:
    """A booster or an estimator. Like `predict`, `model_to_string` stops at the best iteration."""
    # A CVBooster holds several models, and claims to have every attribute.
    if "boosters" in vars(live) or not hasattr(live, "predict"):
        raise UnsupportedError(f"LightGBM's {type(live).__name__} is not one model")
    if hasattr(live, "fit"):
        if not hasattr(live, "booster_"):
            raise not_fitted(live)
        _refuse_early_exit(live.get_params())
    model = _read(getattr(live, "booster_", live).model_to_string(), given, live)
    if ".dask" not in type(live).__module__:  # Dask's estimators do not take plain rows.
        confirm(model, getattr(live, "predict_proba", live.predict))
    return model


def _refuse_early_exit(parameters: Given) -> None:
    """An estimator passes its parameters on to `predict`, where this one skips some trees."""
    if str(parameters.get("pred_early_stop")).lower() not in ("none", "false", "0"):
        raise UnsupportedError(
            "LightGBM's pred_early_stop is not supported, since it changes how the trees are used;"
            " pass the estimator's booster_ to read the whole model"
        )


def read(content: bytes, given: Given) -> Model:
    """The content of a saved model."""
    return _read(content.decode("utf-8-sig", "replace"), given, None)


def _read(content: str, given: Given, live: Any) -> Model:
    parameters = dict(given)
    chosen, table = parameters.pop("category_columns", None), parameters.pop(TABLE, ())
    with reporting_damage("LightGBM model"):
        text = parsed(content)
        columns = columns_of(text)
        names = category_names(text, columns, chosen, table)
        return with_training(_model(text, columns, names, live), text, live, parameters)


def _model(text: Text, columns: list[RecordedColumn], names: CategoryNames, live: Any) -> Model:
    objective, *options = text.header.get("objective", "custom").split()
    _refuse_unsupported(text, objective, options)
    score_count = column_count(text.header["num_tree_per_iteration"], "classes")
    require(len(text.trees) % score_count == 0, "its last round lacks some trees")
    is_consistent = objective == "custom" or (score_count > 1) == objective.startswith("multiclass")
    require(is_consistent, "its objective and classes disagree")
    trees = each_tree(lambda fields: tree_of(fields, names), text.trees)

    count = column_count(text.header["max_feature_idx"], "features") + 1
    require(len(columns) == count, "its counts of features disagree")
    declared = {index: one.codes or () for index, one in enumerate(columns) if one.declared}
    features = features_of(_feature_names(text), count, trees, declared | dict(names))
    rounds = len(trees) // score_count if "average_output" in text.header else 1
    version = "" if live is None else str(sys.modules["lightgbm"].__version__)
    return imported(
        GradientBoosting,
        Schema(features, _labels(objective, score_count, live)),
        trees,
        _sum(objective, options, score_count, rounds),
        Source(LIBRARY, version, zero_within=ZERO_THRESHOLD),
        _readings(text, features, names),
    )


def _refuse_unsupported(text: Text, objective: str, options: list[str]) -> None:
    if objective not in _LINKS:
        raise UnsupportedError(f"LightGBM's objective {objective!r} is not supported")
    if not text.trees:
        raise UnsupportedError("this LightGBM model has no trees")
    is_old_forest = text.header["version"] == "v2" and "average_output" in text.header
    if is_old_forest and (_LINKS[objective] != "identity" or "sqrt" in options):
        raise UnsupportedError(
            f"a random forest with the objective {objective} in LightGBM's format v2 is not"
            " supported, because only some releases of that format apply the link to its average"
        )


def _feature_names(text: Text) -> list[str] | None:
    names = text.header["feature_names"].split(" ")
    return None if names == [f"Column_{index}" for index in range(len(names))] else names


def _sum(objective: str, options: list[str], score_count: int, divisor: int) -> Sum:
    settings = {name: value for name, _, value in (option.partition(":") for option in options)}
    for name in sorted(settings.keys() - {"sigmoid", "sqrt", "num_class"}):
        raise UnsupportedError(f"the option {name!r} of LightGBM's objective is not supported")
    steepness = float(settings.get("sigmoid", 1))
    require(0 < steepness < inf, f"its sigmoid is {steepness}")
    link: Link = "signed square" if "sqrt" in settings else _LINKS[objective]
    return Sum((0.0,) * score_count, link, steepness, divisor)


def _labels(objective: str, score_count: int, live: Any) -> tuple[Label, ...]:
    """An estimator's class decides whether it gives labels. Otherwise the objective does."""
    if not hasattr(live, "booster_"):
        if score_count > 1:
            return tuple(range(score_count))
        return (0, 1) if objective == "binary" else ()
    if not hasattr(live, "predict_proba"):
        if score_count > 1:
            raise UnsupportedError(f"a regressor with the objective {objective} is not supported")
        return ()
    if objective == "custom" and score_count == 1:  # LightGBM then predicts raw scores.
        return ()
    labels = labels_of(live.classes_)
    if len(labels) != max(score_count, 2):
        raise UnsupportedError(
            f"a classifier of {len(labels)} classes with the objective {objective} is not supported"
        )
    return labels


def _readings(
    text: Text, features: tuple[Feature, ...], names: CategoryNames
) -> tuple[Reading, ...]:
    zeros = [index for index in zero_is_missing(text) if index not in names]
    readings = [Reading(index, "exact", (-ZERO_THRESHOLD, ZERO_THRESHOLD)) for index in zeros]
    for index, feature in enumerate(features):
        if index in names:
            readings.append(Reading(index, "known", names=tuple(names[index])))
        elif feature.kind != "numeric":
            readings.append(Reading(index, "truncated"))
    return tuple(readings)
