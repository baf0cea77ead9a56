from math import nan

import m2cgen
from xgboost import XGBRegressor

from tests.scoreboard.faults import EXTREME, ORDINARY, SETTINGS, fault
from tests.scoreboard.faults.models import lightgbm, rows, tree


def served(model, x):
    exec(m2cgen.export_to_python(model), generated := {})
    try:
        return [generated["score"]([value]) for value in x]
    except NameError as error:
        return f"a NameError for `{error.name}`"


@fault(ORDINARY, right=[0, 1, 0], explains=["forest: missing-value"])
def missing_values():
    """scikit-learn's trees and forests send missing values to the other side.

    x = 0, 1, NaN with y = 0, 1, 0
    """
    return served(tree([0, 1, nan], [0, 1, 0]), [0, 1, nan])


@fault(ORDINARY, right=[0, 1], explains=["forest: error"])
def infinite_threshold():
    """The code for a split that sets missing values apart does not run.

    A scikit-learn tree on x = 0, NaN with y = 0, 1
    """
    return served(tree([0, nan], [0, 1]), [0, nan])


@fault(
    ORDINARY,
    right=[1, 1],
    explains=[f"xgboost{one}: error" for one in ("", " with objective", " with booster")],
)
def fitted_base_score():
    """The code for an XGBoost model that fitted its own base score does not run.

    x = 0, 1 with y = 1, 1
    """
    return served(XGBRegressor(n_estimators=1).fit(rows([0, 1]), [1, 1]), [0, 1])


@fault(SETTINGS, right=1)
def dart_weights():
    """The weights of XGBoost's `dart` are ignored.

    The answer for x = 1 as a multiple of XGBoost's own, after three rounds with `rate_drop=1`
    """
    model = XGBRegressor(booster="dart", n_estimators=3, rate_drop=1, base_score=0)
    return served(model.fit(rows([0, 1]), [0, 1]), [1]) / model.predict(rows([1]))


@fault(EXTREME, right=1, explains=["lightgbm: near-zero"])
def near_zero():
    """LightGBM reads a value within 1e-35 of zero as zero, and the converted model does not.

    x = -1, 0 with y = 0, 1, at LightGBM's own threshold of -1e-35
    """
    return served(lightgbm([-1, 0], [0, 1]), [-1.0000000180025095e-35])
