from math import nan

import lightgbm
import numpy as np

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    SETTINGS,
    column,
    fault,
)

BARE = {"learning_rate": 1, "min_data_in_leaf": 1, "min_data_in_bin": 1, "verbose": -1}


def trained(rows, y, rounds=1, **parameters):
    table = lightgbm.Dataset(np.array(rows, float), np.array(y, float))
    return lightgbm.train(BARE | {"feature_pre_filter": False} | parameters, table, rounds)


def tree(rows, y, **parameters):
    return trained(rows, y, **parameters).predict(np.array(rows, float))


@fault(ORDINARY, right=[0, 1, 11, 10], explains="interactions xor_at_depth_two")
def dropped_feature():
    """A feature that gains nothing at a node is dropped below it.

    The corners of a square with y = 0, 1, 11, 10
    """
    return tree([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 11, 10])


@fault(ORDINARY, right=[1, 0, 0, 0])
def bundles():
    """Feature bundling merges features that are not exclusive.

    The rows (3, 1), (1, 1), (1, 0), (1, 0) with y = 1, 0, 0, 0
    """
    return tree([[3, 1], [1, 1], [1, 0], [1, 0]], [1, 0, 0, 0])


@fault(SETTINGS, [20] * 10, "sets_of_features_are_drawn_evenly pairs_of_features_are_drawn_evenly")
def uneven_feature_fraction():
    """`feature_fraction` draws some features far more often than others.

    The percentage of 5,000 boosted trees that get each of ten features, with a fraction of 0.2
    """
    rows = np.random.default_rng(0).random((200, 10))
    model = trained(rows, rows.sum(axis=1), 5000, feature_fraction=0.2, learning_rate=1e-4)
    used = [model.feature_importance(iteration=count) for count in range(1, 5001)]
    return (np.diff(used, axis=0, prepend=0) > 0).mean(axis=0).round(2) * 100


@fault(
    SETTINGS,
    right=100.5,
    explains="""a_forest_averages_its_trees a_forest_fits_repeated_rows bags_keep_the_weights
    bags_are_drawn_without_replacement forests_with_weights forests_with_missing_values
    forests_with_max_depth forests_with_min_samples_leaf forests_with_best_first_growth""",
)
def forest_without_a_split():
    """In a random forest, a tree with no split predicts 0.

    50 rows with every y = 100.5, and `boosting="rf"`
    """
    forest = {"boosting": "rf", "bagging_fraction": 0.8, "bagging_freq": 1}
    return tree(column(range(50)), [100.5] * 50, rounds=10, **forest)[0]


@fault(SETTINGS, right="answers that never fall")
def advanced_monotone_method():
    """`monotone_constraints_method="advanced"` can break its constraint where values are missing.

    The rows (3, NaN), (1, 0), (2, 1), (1, 0), (3, 1), (0, NaN) with y = 5, 0, 0, 4, 8, 8 and a
    rising x0, at (0, NaN) and (3, NaN)
    """
    rows = [(3, nan), (1, 0), (2, 1), (1, 0), (3, 1), (0, nan)]
    advanced = {"monotone_constraints": [1, 0], "monotone_constraints_method": "advanced"}
    answers = tree(rows, [5, 0, 0, 4, 8, 8], **advanced)[[5, 0]]
    return "answers that never fall" if list(answers) == sorted(answers) else answers


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def neighbours_share_a_bin():
    """Values that are one float apart share a bin.

    1 and the next float, with y = 0, 1
    """
    return tree(column([1, 1 + 2**-52]), [0, 1])


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 1e308, 1.5e308 with y = 0, 1
    """
    return tree(column([1e308, 1.5e308]), [0, 1])
