from math import nan

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from tests.scoreboard.faults import EXTREME, ORDINARY, SETTINGS, column, fault


def tree(x, y, weights=None, **parameters):
    return DecisionTreeRegressor(**parameters).fit(column(x), y, weights).predict(column(x))


def histogram(rows, y, weights=None, **parameters):
    bare = {"max_iter": 1, "learning_rate": 1, "min_samples_leaf": 1}
    return HistGradientBoostingRegressor(**bare | parameters).fit(rows, y, weights).predict(rows)


@fault(ORDINARY, right=0)
def extra_trees_leave_missing_values():
    """An extra-tree may not set missing values apart from one value.

    The seeds of 20 for which x = 1, 1, NaN, NaN with y = 0, 0, 1, 1 gives one leaf
    """
    trees = (ExtraTreeRegressor(random_state=seed) for seed in range(20))
    return sum(one.fit(column([1, 1, nan, nan]), [0, 0, 1, 1]).get_depth() == 0 for one in trees)


@fault(SETTINGS, right=[1.5, 1.5])
def interactions_of_the_wrong_columns():
    """HistGradientBoosting applies interaction constraints after it moves categories to the front.

    The corners of a cube, y = x0 (1 + x2), a categorical x2 and `interaction_cst=[[0, 1]]`, at
    (1, 0, 0) and (1, 0, 1)
    """
    rows = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 10)
    y = rows[:, 0] * (1 + rows[:, 2])
    return histogram(rows, y, categorical_features=[2], interaction_cst=[[0, 1]])[4:6]


@fault(SETTINGS, right="answers that never fall")
def renewed_leaves_out_of_order():
    """HistGradientBoosting's quantile loss can break a monotone constraint.

    x = 0, 0, 0, 1, 1, 1, 2, 2, 2 with y = 0, 0, 0, 9, 9, 0, 5, 5, 5, the quantile 0.4 and a rising
    constraint, at 0, 1, 2
    """
    rows, y = column([0, 0, 0, 1, 1, 1, 2, 2, 2]), [0, 0, 0, 9, 9, 0, 5, 5, 5]
    answers = histogram(rows, y, loss="quantile", quantile=0.4, monotonic_cst=[1])[::3]
    return "answers that never fall" if list(answers) == sorted(answers) else answers


@fault(SETTINGS, right=[2, 2, 2], explains="limits_count_rows")
def weightless_rows_count():
    """In HistGradientBoosting, a row of weight zero counts toward the size of a leaf.

    x = 0, 1, 1, 0 with y = 0, 3, 3, 0, the weights 1, 1, 1, 0 and leaves of two rows
    """
    return histogram(column([0, 1, 1, 0]), [0, 3, 3, 0], [1, 1, 1, 0], min_samples_leaf=2)[:3]


@fault(EXTREME, right=[0, 0, 1, 1], explains="neighbouring_values tiny_values")
def close_values():
    """A tree tries no threshold between values within 1e-7.

    x = 0, 8e-8, 1.6e-7, 2.4e-7 with y = 0, 0, 1, 1
    """
    return tree([0, 8e-8, 1.6e-7, 2.4e-7], [0, 0, 1, 1])


@fault(EXTREME, right=[0, 1], explains="tiny_targets")
def tiny_impurity():
    """An impurity under 2⁻⁵² counts as none.

    x = 0, 1 with y = 0, 1 in units of 1e-8
    """
    return tree([0, 1], [0, 1e-8]) / 1e-8


@fault(EXTREME, right=[0, 1], explains="offset_targets")
def uncentred_sums():
    """Variance comes from uncentred sums.

    x = 0, 1 with y = 0, 1 above 1e8
    """
    return tree([0, 1], [1e8, 1e8 + 1]) - 1e8


@fault(EXTREME, right=[0, 2, 2])
def uneven_weights():
    """Very uneven weights give the wrong threshold.

    A stump on x = 0, 1, 2 with y = 0, 2, 3 and the weights 1e9, 1, 1e-9
    """
    return tree([0, 1, 2], [0, 2, 3], [1e9, 1, 1e-9], max_depth=1)


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def midpoint_rounds_up():
    """In HistGradientBoosting, a midpoint that rounds up puts both values in one bin.

    The two floats after 1, with y = 0, 1
    """
    return histogram(column([1 + 2**-52, 1 + 2**-51]), [0, 1])


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """HistGradientBoosting's midpoint overflows.

    x = 1e308, 1.5e308 with y = 0, 1
    """
    return histogram(column([1e308, 1.5e308]), [0, 1])


@fault(EXTREME, right=[0, 1], explains="empty_columns")
def empty_column():
    """HistGradientBoosting cannot bin a column with no values. Version 1.10 can.

    The rows (NaN, 0), (NaN, 1) with y = 0, 1
    """
    try:
        return histogram([[nan, 0], [nan, 1]], [0, 1])
    except ValueError:
        return "a ValueError"
