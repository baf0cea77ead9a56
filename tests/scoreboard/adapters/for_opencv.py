"""OpenCV's DTrees and RTrees."""

import cv2
import numpy as np

from purerf import backends, check

DEEPEST = 16


def matrix(schema, rows):
    """A category is its position among the known ones, and any other comes after those."""

    def code(feature, value):
        return [*feature.categories, value].index(value) if feature.categories else value

    return np.array([list(map(code, schema.features, row)) for row in rows], dtype="float32")


def trained(model, data, max_depth=DEEPEST, min_samples_split=2, **_):
    model.setMaxDepth(max_depth)
    model.setMinSampleCount(min_samples_split - 1)  # It splits only larger nodes.
    model.setRegressionAccuracy(0)
    model.setCVFolds(0)
    labels = data.schema.labels
    kinds = [bool(feature.categories) for feature in data.schema.features] + [bool(labels)]
    table = cv2.ml.TrainData_create(
        matrix(data.schema, data.rows),
        cv2.ml.ROW_SAMPLE,
        np.array(data.targets, dtype="int32" if labels else "float32"),
        varType=np.array(kinds, dtype="uint8"),
    )
    model.train(table)
    return lambda rows: model.predict(matrix(data.schema, rows))[1].ravel()


def fit_tree(data, **parameters):
    return trained(cv2.ml.DTrees_create(), data, **parameters)


def fit_forest(data, key, n_estimators, max_features=None, **parameters):
    cv2.setRNGSeed(key.seed)
    model = cv2.ml.RTrees_create()
    model.setActiveVarCount(max_features or len(data.schema.features))
    model.setTermCriteria((cv2.TERM_CRITERIA_MAX_ITER, n_estimators, 0))
    return trained(model, data, **parameters)


ADAPTER = check.Adapter(
    fit_tree,
    fit_forest,
    supports=check.Supports(
        criteria=["gini", "squared_error"],
        limits=["max_depth", "min_samples_split"],
        weights=False,
        missing=False,
        unseen_categories="error",
        inputs="float32",
        outputs="float32",
        bootstrap="always",
        further_draws=False,
        voting="hard",
        largest={"depth": DEEPEST},
    ),
    profile=backends.Profile("OpenCV", smallest_gain=0.0),
)
