import onnxmltools
import onnxruntime
from onnxmltools.convert.common.data_types import FloatTensorType
from xgboost import XGBClassifier, XGBRegressor

from tests.scoreboard.faults import EXTREME, SETTINGS, fault
from tests.scoreboard.faults.models import FOREST, lightgbm, rows


def outputs(model, x):
    library = type(model).__module__.partition(".")[0]
    types = [("x", FloatTensorType([None, 1]))]
    graph = getattr(onnxmltools, f"convert_{library}")(model, initial_types=types)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    return session.run(None, {"x": rows(x, "float32")})


def served(model, x):
    """Numbers, or the probabilities of class 1."""
    return [row[1] if len(row) == 2 else row[0] for row in outputs(model, x)[-1]]


@fault(SETTINGS, right=[0, 10], explains=["lightgbm with boosting_type: unexplained"])
def forest_divided_by_100():
    """LightGBM's random forest is divided by 100, whatever its number of trees.

    Four trees on x = 0, 1 with y = 0, 10
    """
    return served(lightgbm([0, 1], [0, 10], **FOREST), [0, 1])


@fault(SETTINGS, right=[0.1192, 0.8808], explains=["lightgbm with sigmoid: link-factor"])
def sigmoid_factor():
    """LightGBM's `sigmoid` factor is lost.

    The probabilities for x = 0, 1 with the labels 0, 1 and `sigmoid=2`
    """
    return served(lightgbm([0, 1], [0, 1], classes=True, sigmoid=2), [0, 1])


@fault(SETTINGS, right=[4, 9], explains=["lightgbm with reg_sqrt: link"])
def square_link():
    """LightGBM's `reg_sqrt` is lost.

    x = 0, 1 with y = 4, 9
    """
    return served(lightgbm([0, 1], [4, 9], reg_sqrt=True), [0, 1])


@fault(SETTINGS, right=[0.1192, 0.8808])
def logistic_link():
    """The link of XGBoost's `reg:logistic` is lost.

    x = 0, 1 with y = 0, 1
    """
    bare = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "min_child_weight": 0}
    return served(XGBRegressor(objective="reg:logistic", **bare).fit(rows([0, 1]), [0, 1]), [0, 1])


@fault(EXTREME, right=[0.5])
def base_of_lone_leaves():
    """An XGBoost classifier whose leaves are all 0 gets another probability.

    x = 0, 0 with the labels 0, 1
    """
    return served(XGBClassifier(n_estimators=1).fit(rows([0, 0]), [0, 1]), [0])


@fault(SETTINGS, right=[1, 0, 1], explains=["lightgbm with zero_as_missing: missing-marker"])
def zero_as_missing():
    """LightGBM's `zero_as_missing` is ignored.

    x = 0, 1, 2 with y = 1, 0, 1
    """
    return served(lightgbm([0, 1, 2], [1, 0, 1], zero_as_missing=True), [0, 1, 2])


@fault(EXTREME, right=1, explains=["xgboost: category-code", "lightgbm: category-code"])
def fractional_codes():
    """XGBoost and LightGBM round a fractional category code down, and the converted model does not.

    A categorical x = 0, 1, 2 with y = 1, 0, 0 in LightGBM, at 0.5
    """
    return served(lightgbm([0, 1, 2], [1, 0, 0], coded=True), [0.5])


@fault(EXTREME, right=1, explains=["lightgbm: near-zero"])
def near_zero():
    """LightGBM reads a value within 1e-35 of zero as zero, and the converted model does not.

    x = -1, 0 with y = 0, 1, at LightGBM's own threshold of -1e-35
    """
    return served(lightgbm([-1, 0], [0, 1]), [-1.0000000180025095e-35])
