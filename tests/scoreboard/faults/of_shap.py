from math import nan

import numpy as np
import shap
from sklearn.tree import DecisionTreeRegressor

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    SETTINGS,
    fault,
    in_python,
)
from tests.scoreboard.faults.models import FOREST, histogram, lightgbm, rows


def total(model, x, background=None):
    """The base value plus the one feature's value, which must be the prediction."""
    game = "tree_path_dependent" if background is None else "interventional"
    found = shap.TreeExplainer(model, background, feature_perturbation=game)(
        rows(x), check_additivity=False
    )
    return found.values.ravel() + found.base_values.ravel()


@fault(ORDINARY, right=[0, 1, 0], explains=["histogram: known-category"])
def categories_as_numbers():
    """HistGradientBoosting's categories are read as numbers, and shap's own check passes.

    The totals for a categorical x = 0, 1, 2 with y = 0, 1, 0
    """
    return total(histogram([0, 1, 2], [0, 1, 0], categorical_features=[0]), [0, 1, 2])


@fault(SETTINGS, right=[0, 10], explains=["lightgbm with boosting_type: not-averaged"])
def forest_is_summed():
    """The trees of LightGBM's random forest are summed.

    The totals for four trees on x = 0, 1 with y = 0, 10
    """
    return total(lightgbm([0, 1], [0, 10], **FOREST), [0, 1])


@fault(SETTINGS, right=1, explains=["lightgbm with a background: missing-value"])
def missing_with_a_background():
    """With a background, a missing value that LightGBM reads as 0 goes to the other side.

    The total for x = -2, -1 with y = 0, 1, at NaN
    """
    return total(lightgbm([-2, -1], [0, 1]), [nan], rows([-2, -1]))


@fault(
    EXTREME,
    right=1,
    explains=[
        *(f"{kind} with a background: threshold" for kind in ("forest", "boosting")),
        *(f"{kind} with a background: float32-threshold" for kind in ("histogram", "lightgbm")),
        "xgboost with a background: float64-input",
    ],
)
def thresholds_with_a_background():
    """With a background, a row right beside a threshold can go to the other side.

    The total for LightGBM on x = 0.1, 0.5 with y = 0, 1, at 0.300000001
    """
    return total(lightgbm([0.1, 0.5], [0, 1]), [0.300000001], rows([0.1, 0.5]))


@fault(EXTREME, right="an error under 1e-6")
def deep_tree():
    """On a deep tree, the values lose all their digits.

    The totals for a scikit-learn tree of the 80 by 80 identity matrix, with targets from 0 to 1
    """
    y = (np.arange(80) / 80) ** 2
    found = shap.TreeExplainer(DecisionTreeRegressor(random_state=0).fit(np.eye(80), y))(
        np.eye(80), check_additivity=False
    )
    error = abs(found.values.sum(axis=1) + found.base_values.ravel() - y).max()
    return (
        "an error under 1e-6" if error < 1e-6 else f"an error of over 1e{np.log10(error) // 1:.0f}"
    )


@fault(EXTREME, right="the prediction")
def large_tree_with_a_background():
    """With a background, a tree of over 32,767 nodes gets wrong values, or crashes the process.

    The total for a scikit-learn tree on x = y = 0, 1, ..., 16999, at 16999
    """
    answer = in_python("""
        import numpy as np, shap, sklearn.tree
        x = np.arange(17000.0)[:, None]
        model = sklearn.tree.DecisionTreeRegressor().fit(x, x[:, 0])
        explainer = shap.TreeExplainer(model, x[:1], feature_perturbation="interventional")
        print(explainer.shap_values(x[-1:], check_additivity=False).sum().round())
    """)
    return "the prediction" if answer == 16999 else "another number, or a crash"
