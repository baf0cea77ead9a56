"""mlpack's decision tree and random forest, which only classify."""

import mlpack
import numpy as np

from purerf import backends, check


def limits(max_depth=None, min_samples_leaf=1, **_):
    """Its root has depth 1, and a depth of 0 means no limit."""
    depth = 0 if max_depth is None else max_depth + 1
    return {"maximum_depth": depth, "minimum_leaf_size": min_samples_leaf}


def predictor(classify, trained):
    def predict(rows):
        given = np.array(rows, dtype=float)
        return classify(input_model=trained["output_model"], test=given)["predictions"]

    return predict


def table(data):
    return {"training": np.array(data.rows, dtype=float), "labels": np.array(data.targets)}


def fit_tree(data, **parameters):
    settings = limits(**parameters) | {"minimum_gain_split": 1e-300}  # It refuses 0.
    if set(data.weights) != {1}:
        settings["weights"] = np.array(data.weights, dtype=float)[:, None]
    trained = mlpack.decision_tree_train(**table(data), **settings)
    return predictor(mlpack.decision_tree_classify, trained)


def fit_forest(data, key, n_estimators, max_features=None, **parameters):
    trained = mlpack.random_forest_train(
        **table(data),
        **limits(**parameters),
        num_trees=n_estimators,
        subspace_dim=max_features or len(data.schema.features),
        seed=max(key.seed, 1),  # With 0, it would take the time.
    )
    return predictor(mlpack.random_forest_classify, trained)


ADAPTER = check.Adapter(
    fit_tree,
    fit_forest,
    supports=check.Supports(
        tasks=["classification"],
        criteria=["gini"],
        limits=["max_depth", "min_samples_leaf"],
        weights=["tree"],
        missing=False,
        categories=False,
        bootstrap="always",
        further_draws=False,
        voting="soft",
    ),
    profile=backends.Profile("mlpack", smallest_gain=0.0),
)
