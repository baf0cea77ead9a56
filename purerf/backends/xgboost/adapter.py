"""The conformance kit's adapters for XGBoost's exact method and its histogram method."""

from functools import partial
from importlib import import_module
from typing import Any

from purerf.backends.adapter import Adapter, Sizes, Supports
from purerf.backends.shipped import FittedEstimator, fitted_estimator
from purerf.spec.data import Dataset

PACKAGE = "xgboost"

_NAMES = {"min_split_gain": "gamma", "max_leaf_nodes": "max_leaves", "max_bins": "max_bin"}
_OBJECTIVES = {"squared_error": "reg:squarederror", "gamma": "reg:gamma", "tweedie": "reg:tweedie"}


def _fit(
    method: str, data: Dataset, loss: str = "squared_error", **parameters: Any
) -> FittedEstimator:
    """Unless asked otherwise, it has no penalty and the smallest leaves."""
    settings = {"tree_method": method, "reg_lambda": 0, "min_child_weight": 0, "n_jobs": 1}
    settings["max_depth"] = len(data.rows) if method == "exact" else 0
    if directions := parameters.pop("monotonic_cst", None):
        settings["monotone_constraints"] = tuple(directions)
    if "max_leaf_nodes" in parameters:
        settings["grow_policy"] = "lossguide"
    settings |= {_NAMES.get(name, name): value for name, value in parameters.items()}
    library = import_module(PACKAGE)
    if data.schema.labels:
        return fitted_estimator(library.XGBClassifier(**settings), data)
    return fitted_estimator(library.XGBRegressor(objective=_OBJECTIVES[loss], **settings), data)


def _fit_tree(method: str, data: Dataset, criterion: str, **parameters: Any) -> FittedEstimator:
    """One round at full rate, from a score of zero, is a plain regression tree."""
    return _fit(method, data, n_estimators=1, learning_rate=1, base_score=0, **parameters)


def _adapter(method: str, limits: list[str], largest: Sizes, known: dict[str, str]) -> Adapter:
    penalties = ["reg_lambda", "reg_alpha", "min_child_weight"]
    return Adapter(
        partial(_fit_tree, method),
        fit_boosting=partial(_fit, method),
        fit_newton_boosting=partial(_fit, method),
        supports=Supports(
            criteria=["squared_error"],
            limits=["max_depth", "min_split_gain", *penalties, *limits],
            losses=["log_loss", *_OBJECTIVES],
            categories=False,
            inputs="float32",
            outputs="float32",
            one_class=False,
            largest=largest,
        ),
        known=known
        | {
            "offset_targets": "a gain is a difference of float32 scores",
            "tiny_targets": "a gain must exceed 1e-6",
        },
    )


ADAPTERS = {
    "xgboost": _adapter(
        "exact",
        [],
        Sizes(),
        {
            "neighbouring_values": "beside missing values, the threshold leaves one side empty",
            "huge_values": "the midpoint overflows",
        },
    ),
    "xgboost-hist": _adapter(
        "hist", ["max_leaf_nodes", "monotonic_cst", "max_bins"], Sizes(values=256), {}
    ),
}
