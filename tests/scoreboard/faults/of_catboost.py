from pathlib import Path
from tempfile import TemporaryDirectory

import catboost
import numpy as np
import onnxruntime

from tests.scoreboard.faults import (
    SETTINGS,
    column,
    fault,
)

QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}


def exported(y, **parameters):
    """The model, and the labels and probabilities of its own export to ONNX."""
    rows = np.array(column(range(len(y))), "float32")
    model = catboost.CatBoostClassifier(iterations=20, learning_rate=1, **QUIET, **parameters)
    with TemporaryDirectory() as folder:
        model.fit(rows, y).save_model(path := str(Path(folder, "model.onnx")), format="onnx")
        return onnxruntime.InferenceSession(path).run(None, {"features": rows})


@fault(SETTINGS, right=0, explains=["Depthwise: not-additive"])
def shap_values_of_depthwise_trees():
    """The SHAP values of `Depthwise` trees do not add up to the prediction.

    Their largest error for two trees on the rows (0, 0), (1, 0), (1, 1) with y = 0, 5, 9
    """
    pool = catboost.Pool([[0, 0], [1, 0], [1, 1]], [0, 5, 9])
    model = catboost.CatBoostRegressor(iterations=2, grow_policy="Depthwise", **QUIET).fit(pool)
    values = model.get_feature_importance(pool, type="ShapValues")
    return abs(values.sum(axis=1) - model.predict(pool)).max()


@fault(SETTINGS, right=[0, 0, 0, 1], explains=["export with a bias: unexplained"])
def export_subtracts_from_a_bias():
    """Its ONNX export of two classes with a bias gives other probabilities in ONNX Runtime.

    The rounded probabilities for x = 0, 1, 2, 3 with y = 0, 0, 0, 1 and `boost_from_average=True`
    """
    return [round(one[1]) for one in exported([0, 0, 0, 1], boost_from_average=True)[1]]
