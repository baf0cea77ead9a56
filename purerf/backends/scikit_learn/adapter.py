"""The conformance kit's adapters for scikit-learn's trees and for HistGradientBoosting."""

from functools import partial
from importlib import import_module
from typing import Any

from purerf.backends.adapter import CRITERIA, USUAL_LIMITS, Adapter, Sizes, Supports
from purerf.backends.shipped import FittedEstimator, fitted_estimator
from purerf.spec.data import Dataset
from purerf.spec.keys import Key

PACKAGE = "sklearn"
MENDED = {"empty_columns": (1, 10)}


def _fit(
    module: str, name: str, data: Dataset, key: Key | None = None, **parameters: Any
) -> FittedEstimator:
    suffix = "Classifier" if data.schema.labels else "Regressor"
    kind = getattr(import_module(f"sklearn.{module}"), name + suffix)
    return fitted_estimator(kind(random_state=key.seed % 2**32 if key else 0, **parameters), data)


def _fit_histogram(
    data: Dataset,
    n_estimators: int,
    reg_lambda: float = 0,
    min_child_weight: float = 0,
    **parameters: Any,
) -> FittedEstimator:
    """It has no least child weight, so the kit only ever asks for 0."""
    settings: dict[str, Any] = {"max_iter": n_estimators, "l2_regularization": reg_lambda}
    settings |= {"min_samples_leaf": 1, "max_leaf_nodes": None, "early_stopping": False}
    return _fit("ensemble", "HistGradientBoosting", data, **settings | parameters)


def _fit_histogram_tree(data: Dataset, criterion: str, **parameters: Any) -> FittedEstimator:
    """One round at full rate, with no penalty, is a plain regression tree."""
    return _fit_histogram(data, n_estimators=1, learning_rate=1, **parameters)


_CLOSE_VALUES = "no threshold is tried between values within 1e-7"
_OPTIONS = "max_leaf_nodes", "min_weight_fraction_leaf", "class_weight", "monotonic_cst"

ADAPTERS = {
    "sklearn": Adapter(
        partial(_fit, "tree", "DecisionTree"),
        partial(_fit, "ensemble", "RandomForest"),
        partial(_fit, "ensemble", "GradientBoosting"),
        Supports(
            criteria=CRITERIA,
            limits=USUAL_LIMITS + _OPTIONS,
            missing=["tree", "forest"],
            categories=False,
            inputs="float32",
            voting="soft",
        ),
        known={
            "neighbouring_values": _CLOSE_VALUES,
            "tiny_values": _CLOSE_VALUES,
            "offset_targets": "variance comes from uncentred sums",
            "tiny_targets": "an impurity under 2**-52 counts as none",
        },
    ),
    "sklearn-hist": Adapter(
        _fit_histogram_tree,
        fit_boosting=_fit_histogram,
        fit_newton_boosting=_fit_histogram,
        supports=Supports(
            criteria=["squared_error"],
            limits=[
                "max_depth",
                "min_samples_leaf",
                "max_leaf_nodes",
                "monotonic_cst",
                "reg_lambda",
                "max_bins",
            ],
            losses=["squared_error", "log_loss", "poisson", "gamma", "absolute_error"],
            categories=False,
            outputs="float32",
            one_class=False,
            largest=Sizes(values=255),
        ),
        known={
            "empty_columns": "before version 1.10, binning raises a ValueError",
            "limits_count_rows": "a row of weight zero counts toward the limit",
            "neighbouring_values": "a midpoint that rounds up puts both values in one bin",
            "huge_values": "the midpoint overflows",
        },
    ),
}
