import numpy as np
from sklearnex.ensemble import RandomForestRegressor

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    SETTINGS,
    column,
    fault,
)


def forest(rows, y, **parameters):
    bare = {"n_estimators": 1, "bootstrap": False, "random_state": 0}
    return RandomForestRegressor(**bare | parameters).fit(np.array(rows, float), np.array(y, float))


def tree(x, y, **parameters):
    return forest(column(x), y, **parameters).predict(np.array(column(x), float))


@fault(
    ORDINARY,
    right=0,
    explains="""greedy_growth interactions xor_at_depth_two max_depth min_impurity_decrease
    a_forest_averages_its_trees forests_with_min_impurity_decrease many_nodes""",
)
def small_nodes_miss_features():
    """A small node can miss a feature, although it is to search them all.

    The seeds of 20 for which the rows (0, 1, 0), (0, 0, 0) with y = 1, 0 give one leaf
    """
    rows = np.array([[0, 1, 0], [0, 0, 0]], float)
    trees = (forest(rows, [1, 0], random_state=seed) for seed in range(20))
    return sum(len(set(one.predict(rows))) == 1 for one in trees)


@fault(ORDINARY, [12.5] * 8, "max_features_are_searched pairs_of_features_are_drawn_evenly")
def uneven_draws():
    """A forest draws some features far more often than others.

    The percentage of 2,000 stumps on each of eight equal features, with `max_features=1`
    """
    stumps = forest([[0] * 8, [1] * 8], [0, 1], n_estimators=2000, max_features=1)
    return (stumps.predict(np.eye(8)) * 100).round()


@fault(ORDINARY, right=[2.5, 2.5, 0.5, 0.5], explains="many_binned_values")
def threshold_inside_a_bin():
    """With more values than bins, a threshold can send a training row away from its own leaf.

    A stump on x = y = 3, 2, 0, 1 with two bins
    """
    return tree([3, 2, 0, 1], [3, 2, 0, 1], max_bins=2, max_depth=1)


@fault(SETTINGS, right=[1, 1, 1, 10, 14], explains="best_first_growth")
def growth_is_not_best_first():
    """With `max_leaf_nodes`, the best leaf is not the next to be split.

    x = 0, 1, 2, 3, 4 with y = 0, 1, 2, 10, 14 and three leaves
    """
    return tree(range(5), [0, 1, 2, 10, 14], max_leaf_nodes=3)


@fault(EXTREME, right=[0, 1], explains="neighbouring_values tiny_values")
def close_values():
    """It tries no threshold between values within about 1e-16.

    x = 0, 1e-16 with y = 0, 1
    """
    return tree([0, 1e-16], [0, 1])


@fault(EXTREME, right=[0, 2, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 1e308, 1.5e308, 1.7e308 with y = 0, 2, 1
    """
    return tree([1e308, 1.5e308, 1.7e308], [0, 2, 1])


@fault(EXTREME, right=[3.667, 4, 3.667, 3.667], explains="offset_targets")
def offset_targets():
    """A large offset hides a gain.

    x = 1, 0, 1, 1 with y = 3, 4, 4, 4 above 1e9
    """
    return tree([1, 0, 1, 1], 1e9 + np.array([3, 4, 4, 4])) - 1e9


@fault(EXTREME, right=[0, 1], explains="tiny_targets")
def tiny_impurity():
    """A tiny impurity counts as none.

    x = 0, 1 with y = 0, 1 in units of 1e-9
    """
    return tree([0, 1], [0, 1e-9]) / 1e-9
