"""CatBoost's model, from its JSON or from a live estimator."""

import json
import re
from collections.abc import Sequence
from functools import partial
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from purerf.backends.backend import Given
from purerf.backends.building import (
    features_of,
    imported,
    not_fitted,
    refuse_unknown,
    reporting_damage,
    require,
    without_training,
)
from purerf.backends.catboost.classes import in_label_order, sorted_classes
from purerf.backends.catboost.trees import LeafScores, nested_tree, symmetric_tree
from purerf.backends.probing import confirm
from purerf.files.models.numbered_nodes import each_tree
from purerf.files.models.strict_json import Document, parse
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.data import Schema, Value
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Source

LIBRARY = "CatBoost"

_LOSSES: dict[Link, str] = {
    "identity": "RMSE MAE MAPE Quantile Expectile Huber Lq LogCosh LogLinQuantile Cox PairLogit"
    " PairLogitPairwise YetiRank YetiRankPairwise QueryRMSE QuerySoftMax LambdaMart StochasticRank"
    " StochasticFilter GroupQuantile RMSPE PythonUserDefinedPerObject",
    "exp": "Poisson Tweedie",
    "logistic": "Logloss CrossEntropy MultiClassOneVsAll Focal",
    "softmax": "MultiClass",
}
_LINKS = {name: link for link, names in _LOSSES.items() for name in names.split()}

# `model_info` is left out of these lists, because the user may keep any notes there.
_FIELDS = ("features_info", "model_info", "oblivious_trees", "trees", "scale_and_bias")
_FEATURE_FIELDS = (
    "borders feature_id feature_index feature_name flat_feature_index has_nans nan_value_treatment"
)
_NAN_GOES_LEFT = {"AsIs": True, "AsFalse": True, "AsTrue": False}


def read_live(live: Any, given: Given) -> Model:
    """CatBoost writes its JSON only to a file."""
    if not hasattr(live, "is_fitted"):
        raise UnsupportedError(f"CatBoost's {type(live).__name__} is not a model")
    if not live.is_fitted():
        raise not_fitted(live)
    if live.get_text_feature_indices() or live.get_embedding_feature_indices():
        raise UnsupportedError("CatBoost's text and embedding features are not supported")
    if _was_loaded_from_onnx(live):
        raise UnsupportedError(
            "a CatBoost model that was loaded from ONNX is not supported, because CatBoost crashes"
            " when it saves one as JSON"
        )
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        live.save_model(str(path), format="json")
        document = json.loads(path.read_bytes())
    model = read(document, given)
    if hasattr(live, "predict_proba") and not model.schema.labels:
        raise UnsupportedError(f"a classifier with the loss {_loss(document)} is not supported")
    confirm(model, partial(_predict, live, document))
    return model


def _was_loaded_from_onnx(live: Any) -> bool:
    """ONNX brings back symmetric trees as nested ones, which only two other policies grow."""
    notes = " ".join(dict(live.get_metadata()).values())
    grows_nested_trees = re.search(r'"grow_policy":\s*"(Depthwise|Lossguide)"', notes)
    return not (live._object._is_oblivious() or grows_nested_trees)


def _predict(live: Any, document: Document, rows: list[list[Value]]) -> object:
    """A bare `CatBoost` gives raw scores unless it is told otherwise."""
    link = _LINKS[_loss(document)]
    if link == "identity":
        return live.predict(rows, thread_count=1)
    if link == "exp":
        return live.predict(rows, prediction_type="Exponent", thread_count=1)
    _, order = sorted_classes(document["model_info"]["class_params"])
    return live.predict(rows, prediction_type="Probability", thread_count=1)[:, order]


def read(document: Document, given: Given) -> Model:
    """A parsed file."""
    with reporting_damage("CatBoost model"):
        _refuse_unsupported(document)
        model = _model(document)
    reason = "CatBoost, whose noisy scores and ordered boosting the specification does not define"
    return without_training(model, reason, given)


def _loss(document: Document) -> str:
    """`sum_models` records the parameters of each model. Any one loss stands for its link."""
    info = document["model_info"]
    stored = [info[name] for name in info if re.fullmatch(r"(model\d+:)*params", name)]
    parameters: list[Any] = [parse(one) if isinstance(one, str) else one for one in stored]
    losses = sorted({one["loss_function"]["type"] for one in parameters if "loss_function" in one})
    if not losses:
        raise UnsupportedError("a CatBoost model that does not record its loss is not supported")
    if len({_LINKS.get(loss) for loss in losses}) > 1:
        raise UnsupportedError(f"a sum of models with the losses {losses} is not supported")
    return str(losses[0])


def _refuse_unsupported(document: Document) -> None:
    info = document["features_info"]
    if info.get("ctrs") or document.get("ctr_data"):
        raise UnsupportedError(
            "CatBoost's target statistics (CTRs) of categorical features are not supported"
        )
    if info.get("categorical_features"):
        raise UnsupportedError(
            "CatBoost's categorical features are not supported, since it saves only their hashes"
        )
    refuse_unknown(document, _FIELDS, "CatBoost's field")
    refuse_unknown(info, ["float_features"], "CatBoost's field")
    for feature in info["float_features"]:
        refuse_unknown(feature, _FEATURE_FIELDS.split(), "CatBoost's feature field")
    if _loss(document) not in _LINKS:
        raise UnsupportedError(f"CatBoost's loss {_loss(document)!r} is not supported")
    if float(document["model_info"].get("binclass_probability_threshold", 0.5)) != 0.5:
        raise UnsupportedError("a probability threshold other than 0.5 is not supported")


def _model(document: Document) -> Model:
    stored = document["features_info"]["float_features"]
    positions = [(one["feature_index"], one["flat_feature_index"]) for one in stored]
    require(positions == [(at, at) for at in range(len(stored))], "its features are out of order")
    nan_left = [_NAN_GOES_LEFT[one["nan_value_treatment"]] for one in stored]
    scale, bias = document["scale_and_bias"]
    base = tuple(map(float, bias if isinstance(bias, list) else [bias]))
    require(base and all(map(isfinite, base)), f"its bias is {base}")
    link, info = _LINKS[_loss(document)], document["model_info"]
    has_classes = link in ("logistic", "softmax")
    labels, order = sorted_classes(info["class_params"]) if has_classes else ((), [])
    is_multiclass = _loss(document).startswith("MultiClass")
    expected = (len(base), len(base)) if is_multiclass else (1, 2 if labels else 0)
    require((len(base), len(labels)) == expected, "its classes and scores disagree")
    trees = _trees(document, nan_left, partial(_leaf_scores, float(scale), order), len(base))
    names = [one.get("feature_id") for one in stored]
    features = features_of(names if all(names) else None, len(stored), trees, {})
    version = re.search(r"tags/v([\d.]+)", info.get("catboost_version_info", ""))
    source = Source(LIBRARY, version[1] if version else "", float32_inputs=True)
    # A score of 0 goes to CatBoost's first class, which may be the second label.
    ties_up = order == [1, 0] and len(base) == 1
    combination = Sum(
        in_label_order(order, base), link, labels_by="scores, ties up" if ties_up else "scores"
    )
    return imported(GradientBoosting, Schema(features, labels), trees, combination, source)


def _trees(
    document: Document, nan_left: Sequence[bool], scores: LeafScores, size: int
) -> list[Solution]:
    require(("trees" in document) != ("oblivious_trees" in document), "it needs one list of trees")
    build = nested_tree if "trees" in document else symmetric_tree
    stored = document.get("trees") or document["oblivious_trees"]
    require(stored, "it has no trees")
    return each_tree(lambda tree: build(tree, nan_left, scores, size), stored)


def _leaf_scores(scale: float, order: Sequence[int], stored: Sequence[float]) -> tuple[float, ...]:
    return in_label_order(order, [scale * float(number) for number in stored])
