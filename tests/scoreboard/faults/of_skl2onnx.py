from math import nan

import onnxruntime
from skl2onnx import to_onnx

from tests.scoreboard.faults import (
    ORDINARY,
    SETTINGS,
    fault,
)
from tests.scoreboard.faults.models import histogram, rows, tree


def served(model, x):
    session = onnxruntime.InferenceSession(to_onnx(model, rows(x, "float32")).SerializeToString())
    return session.run(None, {"X": rows(x, "float32")})[0].ravel()


@fault(ORDINARY, right=[0, 1, 0], explains=["forest: missing-value", "forest: huge-value"])
def missing_values():
    """scikit-learn's trees and forests send missing values to the other side.

    x = 0, 1, NaN with y = 0, 1, 0
    """
    return served(tree([0, 1, nan], [0, 1, 0]), [0, 1, nan])


@fault(ORDINARY, right=[0, 1, 0], explains=["histogram: unexplained"])
def categories_as_numbers():
    """HistGradientBoosting's categories are read as numbers.

    A categorical x = 0, 1, 2 with y = 0, 1, 0
    """
    return served(histogram([0, 1, 2], [0, 1, 0], categorical_features=[0]), [0, 1, 2])


@fault(SETTINGS, right=[2, 2], explains=["histogram with loss: link"])
def poisson_link():
    """HistGradientBoosting's Poisson link is lost.

    x = 0, 0 with y = 1, 3
    """
    return served(histogram([0, 0], [1, 3], loss="poisson"), [0, 0])
