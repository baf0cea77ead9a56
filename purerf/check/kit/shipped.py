"""Adapters for scikit-learn, XGBoost and LightGBM. Each is a model for writing your own.

The two boosting libraries grow a plain regression tree in one round at full rate, from a score
of zero, with no penalty and the smallest leaves.
"""

from functools import partial
from importlib import import_module
from math import nan
from typing import Any

from purerf.check.kit.adapter import Adapter, Supports
from purerf.spec.data import Dataset
from purerf.spec.errors import UnsupportedError
from purerf.spec.keys import Key


def _fitted(estimator: Any, data: Dataset) -> Any:
    rows = [[nan if value is None else float(value) for value in row] for row in data.rows]
    return estimator.fit(rows, list(data.targets), sample_weight=list(data.weights))


def _scikit_learn(
    module: str, name: str, data: Dataset, key: Key | None = None, **parameters: Any
) -> Any:
    kind = getattr(
        import_module(module), name + ("Classifier" if data.schema.labels else "Regressor")
    )
    return _fitted(kind(random_state=key.seed % 2**32 if key else 0, **parameters), data)


def _xgboost(data: Dataset, criterion: str = "", **parameters: Any) -> Any:
    bare = {"tree_method": "exact", "reg_lambda": 0, "min_child_weight": 0, "n_jobs": 1}
    tree = {"n_estimators": 1, "learning_rate": 1, "base_score": 0} if criterion else {}
    return _fitted(
        import_module("xgboost").XGBRegressor(**bare | tree | {"max_depth": 30} | parameters), data
    )


def _lightgbm(
    data: Dataset, criterion: str = "", min_samples_leaf: int = 0, **parameters: Any
) -> Any:
    bare = {"min_child_samples": min_samples_leaf, "min_child_weight": 1e-9, "min_data_in_bin": 1}
    quiet = {"feature_pre_filter": False, "n_jobs": 1, "verbose": -1}
    tree = {"n_estimators": 1, "learning_rate": 1} if criterion else {}
    return _fitted(
        import_module("lightgbm").LGBMRegressor(**bare | quiet | tree | parameters), data
    )


_BOOSTER: dict[str, Any] = {"tasks": ["regression"], "categories": False, "outputs": "float32"}

_DROPPED = "a feature that gains nothing at a node is dropped below it"

ADAPTERS = {
    "sklearn": Adapter(
        partial(_scikit_learn, "sklearn.tree", "DecisionTree"),
        partial(_scikit_learn, "sklearn.ensemble", "RandomForest"),
        partial(_scikit_learn, "sklearn.ensemble", "GradientBoosting"),
        Supports(categories=False, inputs="float32"),
        known={
            "neighbouring_values": "no threshold is tried between values within 1e-7",
            "tiny_values": "no threshold is tried between values within 1e-7",
            "offset_targets": "variance comes from uncentred sums",
            "tiny_targets": "an impurity under 2**-52 counts as none",
        },
    ),
    "xgboost": Adapter(
        _xgboost,
        fit_boosting=_xgboost,
        supports=Supports(limits=["max_depth"], inputs="float32", **_BOOSTER),
        known={
            "neighbouring_values": "beside missing values, the threshold leaves one side empty",
            "huge_values": "the midpoint overflows",
            "offset_targets": "a gain is a difference of float32 scores",
            "tiny_targets": "a gain must exceed 1e-6",
        },
    ),
    "lightgbm": Adapter(
        _lightgbm,
        fit_boosting=_lightgbm,
        supports=Supports(limits=["max_depth", "min_samples_leaf"], **_BOOSTER),
        known={
            "interactions": _DROPPED,
            "rounds_fit_the_residuals": _DROPPED,
            "limits_count_rows": "rows are counted by their share of the hessians",
            "neighbouring_values": "values one step apart share a bin",
            "huge_values": "the midpoint overflows",
        },
    ),
}


def adapter_for(library: str) -> Adapter:
    """The shipped adapter of a library that is installed."""
    try:
        import_module(library)
    except ImportError:
        raise UnsupportedError(f"{library} is not installed here") from None
    return ADAPTERS[library]
