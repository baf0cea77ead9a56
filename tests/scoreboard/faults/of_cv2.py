import cv2
import numpy as np

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    column,
    fault,
)


def answers(model, x, y, is_categorical=False):
    model.setMaxDepth(5)
    model.setMinSampleCount(1)
    model.setCVFolds(0)
    rows, y = np.array(column(x), "float32"), np.array(y, "int32" if is_categorical else "float32")
    kinds = np.array([is_categorical] * 2, "uint8")
    try:
        model.train(cv2.ml.TrainData_create(rows, cv2.ml.ROW_SAMPLE, y, varType=kinds))
    except cv2.error as error:
        return f"the failed assertion `{error.err}`"
    return model.predict(rows)[1].ravel()


@fault(ORDINARY, right=[1, 1, 0], explains="categories")
def categories_and_classes():
    """A tree of three classes fails at a node that lacks one of the categories.

    A categorical x = 1, 1, 0 with the labels 1, 2, 0
    """
    return answers(cv2.ml.DTrees_create(), [1, 1, 0], [1, 2, 0], is_categorical=True)


@fault(EXTREME, right=[0, 0], explains="a_forest_fits_repeated_rows the_key_decides_the_forest")
def all_targets_zero():
    """A forest fails if all its targets are 0.

    x = 0, 1 with y = 0, 0
    """
    return answers(cv2.ml.RTrees_create(), [0, 1], [0, 0])


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def midpoint_rounds():
    """Two values are not told apart if their midpoint rounds to one of them.

    The two float32 after 1, with y = 0, 1
    """
    return answers(cv2.ml.DTrees_create(), [1 + 2**-23, 1 + 2**-22], [0, 1])


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 2e38, 3e38 with y = 0, 1
    """
    return answers(cv2.ml.DTrees_create(), [2e38, 3e38], [0, 1])
