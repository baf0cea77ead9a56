"""The conformance kit's adapter for LightGBM, which always trains on histograms."""

from importlib import import_module
from typing import Any

from purerf.backends.adapter import Adapter, Sizes, Supports
from purerf.backends.shipped import FittedEstimator, fitted_estimator
from purerf.spec.data import Dataset

PACKAGE = "lightgbm"

_NAMES = {
    "min_samples_leaf": "min_child_samples",
    "max_leaf_nodes": "num_leaves",
    "monotonic_cst": "monotone_constraints",
}
_OBJECTIVES = {"squared_error": "regression", "gamma": "gamma", "tweedie": "tweedie"}


def _fit(data: Dataset, loss: str = "squared_error", **parameters: Any) -> FittedEstimator:
    """Unless asked otherwise, it has no penalty, the smallest leaves and a bin for each value."""
    settings: dict[str, object] = {
        "min_child_samples": 0,
        "min_data_in_bin": 1,
        "feature_pre_filter": False,
    }
    settings["enable_bundle"] = False  # Bundling can merge features that are not exclusive.
    settings |= {"num_leaves": max(2, len(set(data.rows))), "n_jobs": 1, "verbose": -1}
    settings |= {_NAMES.get(name, name): value for name, value in parameters.items()}
    least_weight = settings.pop("min_child_weight", 0) or 1e-9  # It refuses 0 for both limits.
    library = import_module(PACKAGE)
    if data.schema.labels:
        estimator = library.LGBMClassifier(min_child_weight=least_weight, **settings)
    else:
        estimator = library.LGBMRegressor(
            objective=_OBJECTIVES[loss], min_child_weight=least_weight, **settings
        )
    return fitted_estimator(estimator, data)


def _fit_tree(data: Dataset, criterion: str, **parameters: Any) -> FittedEstimator:
    """One round at full rate is a plain regression tree."""
    return _fit(data, n_estimators=1, learning_rate=1, **parameters)


_DROPPED = "a feature that gains nothing at a node is dropped below it"

ADAPTERS = {
    "lightgbm": Adapter(
        _fit_tree,
        fit_boosting=_fit,
        fit_newton_boosting=_fit,
        supports=Supports(
            criteria=["squared_error"],
            limits=[
                *("max_depth", "min_samples_leaf", "max_leaf_nodes", "monotonic_cst"),
                *("reg_lambda", "reg_alpha", "min_split_gain", "min_child_weight"),
            ],
            losses=["log_loss", *_OBJECTIVES],
            categories=False,
            outputs="float32",
            one_class=False,
            largest=Sizes(values=253),  # Of its 255 bins, zero and missing values take one each.
        ),
        known={
            "interactions": _DROPPED,
            "xor_at_depth_two": _DROPPED,
            "neighbouring_values": "values one step apart share a bin",
            "huge_values": "the midpoint overflows",
        },
        accept={"dropped-feature": _DROPPED},
    )
}
