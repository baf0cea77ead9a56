"""XGBoost's model, from its JSON or UBJSON document, or from a live booster or estimator.

"Live" means a fitted Python object. `confirm` has such an object predict some rows, to check our
reading of it. `given` holds the user's keywords, for settings that a file does not record.
`lowered` rewrites a comparison of float32 numbers as the equal test `x <= t` on doubles.
"""

import sys
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import chain
from math import inf, isfinite, isnan, log, nan, nextafter
from typing import Any

from attrs import evolve

from purerf.backends.backend import Given
from purerf.backends.building import (
    CategoryNames,
    column_count,
    features_of,
    imported,
    labels_of,
    not_fitted,
    refuse_unknown,
    reporting_damage,
    require,
    with_target_count,
)
from purerf.backends.float32 import LARGEST_FLOAT32, float32, lowered
from purerf.backends.probing import confirm
from purerf.backends.xgboost import ubjson
from purerf.backends.xgboost.attributes import saved_estimator
from purerf.backends.xgboost.fields import refuse_unknown_fields
from purerf.backends.xgboost.training import with_training
from purerf.backends.xgboost.trees import category_names, leaf_size, tree_of
from purerf.files.models.numbered_nodes import each_tree
from purerf.files.models.strict_json import Document
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Link, Sum, softmax
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Feature, Label, Schema, Value
from purerf.spec.support.errors import ParameterError, UnsupportedError
from purerf.spec.support.source import Source

LIBRARY = "XGBoost"

_OBJECTIVES: dict[Link, str] = {
    "identity": "reg:squarederror reg:absoluteerror reg:pseudohubererror reg:squaredlogerror"
    " reg:quantileerror reg:expectileerror binary:logitraw rank:ndcg rank:map rank:pairwise",
    "logistic": "reg:logistic binary:logistic",
    "exp": "count:poisson reg:gamma reg:tweedie survival:cox survival:aft",
    "softmax": "multi:softprob multi:softmax",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}

_SAVE_AGAIN = "load the file into an xgboost.Booster of 1.7.3 or later, and save it again"


def read_live(live: Any, given: Given) -> Model:
    """A booster or an estimator."""
    is_estimator = hasattr(live, "get_booster")
    if is_estimator and not live.__sklearn_is_fitted__():
        raise not_fitted(live)
    if not is_estimator and not hasattr(live, "save_raw"):
        raise UnsupportedError(f"XGBoost's {type(live).__name__} is not a model")
    booster = live.get_booster() if is_estimator else live
    try:
        content = bytes(booster.save_raw("ubj"))
    except ValueError:  # An empty booster cannot be saved.
        raise not_fitted(live) from None
    document = ubjson.decoded(content)
    given = {"missing": live.missing if is_estimator else "nan", **given}
    model = read(document, given, live)
    if is_estimator and model.source:  # An estimator accepts infinities, which a DMatrix refuses.
        model = evolve(model, source=evolve(model.source, largest_input=None))
    if ".dask" not in type(live).__module__:  # Dask's estimators do not take plain rows.
        is_softmax = _LINKS[document["learner"]["objective"]["name"]] == "softmax"
        confirm(model, partial(_predict, live, _missing(given), is_softmax=is_softmax))
    return model


def _predict(live: Any, missing: float, rows: list[list[Value]], *, is_softmax: bool) -> object:
    if hasattr(live, "get_booster"):
        live = copy(live)
        live.missing = missing
        return getattr(live, "predict_proba", live.predict)(rows, validate_features=False)
    matrix = sys.modules["xgboost"].DMatrix(rows, missing=missing)
    answers = live.predict(matrix, output_margin=is_softmax, validate_features=False).tolist()
    return list(map(softmax, answers)) if is_softmax else answers


def read_ubjson(content: bytes, given: Given) -> Model:
    """The content of a binary file."""
    with reporting_damage("XGBoost model"):
        document = ubjson.decoded(content)
    return read(document, given)


def read(document: Document, given: Given, live: Any = None) -> Model:
    """A parsed document. `live` is the booster or estimator that it came from, if any."""
    parameters = {name: value for name, value in given.items() if name != "missing"}
    with reporting_damage("XGBoost model"):
        estimator = _estimator(document["learner"], live)
        model = _model(document, estimator, _missing({**(estimator or {}), **given}))
        return with_training(model, document, live, parameters)


def _missing(given: Given) -> float:
    """The number that stands for a missing value."""
    value = given.get("missing")
    with suppress(TypeError, ValueError):
        missing = nan if value is None else float(value)
        if not abs(missing) >= LARGEST_FLOAT32:
            return missing
    raise ParameterError(f"missing must be NaN or a number that float32 holds, not {value!r}")


def _estimator(learner: Any, live: Any) -> Document | None:
    """The fields of the estimator that is live or that saved the file. A bare booster has none."""
    if live is None:
        return saved_estimator(learner)
    if not hasattr(live, "get_booster"):
        return None
    return {"_estimator_type": "classifier" if hasattr(live, "predict_proba") else "regressor"}


def _ensemble(document: Document) -> Any:
    """Older releases wrap the trees of a `dart` booster in a `gbtree` booster."""
    booster = document["learner"]["gradient_booster"]
    return booster.get("gbtree", booster)["model"]


def _model(document: Document, estimator: Document | None, missing: float) -> Model:
    _refuse_unsupported(document)
    learner, version = document["learner"], tuple(map(int, document["version"]))
    objective, sizes = learner["objective"]["name"], learner["learner_model_param"]
    link = _LINKS[objective]
    target_count = column_count(sizes.get("num_target", "1"), "targets")
    score_count = column_count(sizes["num_class"], "classes") if link == "softmax" else target_count
    labels = _labels(objective, score_count, estimator or {})
    if labels and target_count > 1:
        raise UnsupportedError("XGBoost with several targets is supported only for regression")
    names = category_names(_ensemble(document), version)
    trees, easily_lost = _trees(document, names, score_count, is_estimator=estimator is not None)

    types = learner.get("feature_types", [])
    declared = {index: () for index, kind in enumerate(types) if kind == "c"} | dict(names)
    feature_count = column_count(sizes["num_feature"], "features")
    features = features_of(learner.get("feature_names"), feature_count, trees, declared)
    source = Source(
        LIBRARY,
        ".".join(map(str, version)),
        float32_inputs=True,
        accepts_unseen_names=False,
        absent_is_missing=True,
        largest_input=LARGEST_FLOAT32,
        easily_lost=easily_lost,
        settings=_ignored_stop(learner) if estimator is None else (),
    )
    return imported(
        GradientBoosting,
        with_target_count(Schema(features, labels), target_count),
        trees,
        Sum(_base_scores(sizes["base_score"], link, score_count, version), link, float32=True),
        source,
        _readings(features, names, missing),
    )


def _ignored_stop(learner: Any) -> tuple[tuple[str, int], ...]:
    """A bare booster uses all its trees, but an estimator that loads its file stops here."""
    best = learner.get("attributes", {}).get("best_iteration")
    return () if best is None else (("best_iteration", int(best)),)


def _refuse_unsupported(document: Document) -> None:
    learner = document["learner"]
    objective, booster = learner["objective"]["name"], learner["gradient_booster"]["name"]
    if tuple(document["version"]) < (1, 6):
        raise UnsupportedError(f"files from XGBoost before 1.6 are not supported; {_SAVE_AGAIN}")
    if booster not in ("gbtree", "dart"):
        raise UnsupportedError(f"XGBoost's booster {booster!r} is not supported")
    if objective not in _LINKS:
        raise UnsupportedError(f"XGBoost's objective {objective!r} is not supported")
    sizes = learner["learner_model_param"]
    if int(sizes["num_class"]) > 1 and _LINKS[objective] != "softmax":
        raise UnsupportedError(f"XGBoost's objective {objective} with classes is not supported")
    trees = _ensemble(document)["trees"]
    if tuple(document["version"]) < (1, 7, 3) and any(map(_sends_missing_codes_right, trees)):
        raise UnsupportedError(
            "categorical splits from XGBoost before 1.7.3 are not supported, because those releases"
            f" treat some unknown codes as missing values; {_SAVE_AGAIN}"
        )
    refuse_unknown_fields(document)
    types = dict.fromkeys(learner.get("feature_types", []), True)
    refuse_unknown(types, ("c", "float", "i", "int", "q"), "XGBoost's feature type")


def _sends_missing_codes_right(tree: Any) -> bool:
    """Later releases send every unknown code left, so only such a tree can tell them apart."""
    return not all(tree["default_left"][at] for at in tree["categories_nodes"])


def _labels(objective: str, score_count: int, estimator: Document) -> tuple[Label, ...]:
    """An estimator from before 1.6 has a label encoder, which its file keeps when saved again."""
    count = _label_count(objective, score_count, estimator.get("_estimator_type"))
    if "_le" not in estimator:
        return tuple(range(count))
    require(len(estimator["classes_"]) == count, "its labels and classes disagree")
    return labels_of(estimator["classes_"])


def _label_count(objective: str, score_count: int, estimator_type: str | None) -> int:
    """An estimator's class decides whether it gives labels. Otherwise the objective does."""
    if _LINKS[objective] == "softmax":
        if estimator_type == "regressor":
            raise UnsupportedError(f"a regressor with the objective {objective} is not supported")
        require(score_count > 1, f"it has {score_count} classes")
        return score_count
    if estimator_type in ("classifier", "regressor"):
        return 2 if estimator_type == "classifier" else 0
    return 2 if objective == "binary:logistic" else 0


def _readings(
    features: tuple[Feature, ...], names: CategoryNames, missing: float
) -> tuple[Reading, ...]:
    if any(missing in range(len(one)) for one in names.values()):
        raise UnsupportedError(f"missing={missing} is not supported: it is also a category's code")
    absent = None
    if not isnan(missing):  # Every number that is cast to the same float32 is missing too.
        lowest = nextafter(lowered(float32(missing), strict=True, cast=True), inf)
        absent = lowest, lowered(float32(missing), cast=True)
    readings = []
    for index, feature in enumerate(features):
        if index in names:
            readings.append(Reading(index, names=tuple(names[index])))
        elif feature.kind == "categorical":
            readings.append(Reading(index, "truncated float32", absent))
        elif absent:
            readings.append(Reading(index, "exact", absent))
    return tuple(readings)


def _base_scores(
    text: str, link: Link, score_count: int, version: tuple[int, ...]
) -> tuple[float, ...]:
    """XGBoost stores them as outputs, and inverts the link in float32."""
    values = [float32(float(part)) for part in text.strip("[]").split(",")]
    if link == "exp" and 0 in values:
        raise UnsupportedError("a base score of 0 is not supported, since its log is infinite")
    if link == "logistic":
        if version >= (3, 2):
            least = float32(1e-6)
            values = [min(max(value, least), float32(1 - least)) for value in values]
        values = [float32(-log(float32(float32(1 / value) - 1))) + 0.0 for value in values]
    elif link == "exp":
        values = [float32(log(value)) for value in values]
    valid = len(values) in (1, score_count) and all(map(isfinite, values))
    require(valid, f"its base score is {text!r}")
    return tuple(values * score_count if len(values) == 1 else values)


def _trees(
    document: Document, names: CategoryNames, score_count: int, *, is_estimator: bool
) -> tuple[list[Solution], str]:
    """The trees, taking turns by score, and anything about them that a converter may overlook."""
    learner, ensemble = document["learner"], _ensemble(document)
    stored, score_indices, sizes = (
        ensemble["trees"],
        ensemble["tree_info"],
        ensemble["gbtree_model_param"],
    )
    weights = learner["gradient_booster"].get("weight_drop") or ensemble.get("weight_drop")
    weights, count = weights or [1.0] * len(stored), int(sizes["num_trees"])
    if not stored and not count:
        raise UnsupportedError("this XGBoost model has no trees")
    require(
        count == len(stored) == len(score_indices) == len(weights), "its counts of trees disagree"
    )
    require(set(map(leaf_size, stored)) in ({1}, {score_count}), "its leaves have the wrong size")
    score_count //= leaf_size(stored[0])  # A tree whose leaves are vectors has all the scores.
    easily_lost = "the weights of dropped trees (dart)" if set(weights) != {1} else ""
    if is_estimator and "best_iteration" in learner.get("attributes", {}):
        rounds = int(learner["attributes"]["best_iteration"]) + 1
        if 0 < (used := rounds * score_count * int(sizes["num_parallel_tree"])) < count:
            count = used
            easily_lost = "early stopping: the trees after the best iteration do not count"
    require(set(score_indices) == set(range(score_count)), "its classes and trees disagree")
    trees = each_tree(lambda at: tree_of(stored[at], float32(weights[at]), names), range(count))
    by_score: list[list[Solution]] = [[] for _ in range(score_count)]
    for tree, score in zip(trees, score_indices):
        by_score[score].append(tree)
    return list(chain(*zip(*by_score, strict=True))), easily_lost
