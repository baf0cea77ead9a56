from math import nan

from xgboost import XGBRegressor

from tests.scoreboard.faults import (
    EXTREME,
    SETTINGS,
    column,
    fault,
)

BARE = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "min_child_weight": 0}


def tree(x, y, **parameters):
    model = XGBRegressor(**BARE | {"tree_method": "exact", "base_score": 0} | parameters)
    return model.fit(column(x), y).predict(column(x))


@fault(SETTINGS, right=[0, 0, 0, 50, 50, 50])
def leaves_are_not_renewed():
    """Under absolute error, the exact method leaves a leaf as the mean of the errors' signs.

    A stump on x = 0, 0, 0, 1, 1, 1 with y = 0, 0, 0, 50, 50, 60, from a base of 25
    """
    x, y = [0, 0, 0, 1, 1, 1], [0, 0, 0, 50, 50, 60]
    return tree(x, y, objective="reg:absoluteerror", base_score=25)


@fault(SETTINGS, right="answers that never fall")
def renewed_leaves_out_of_order():
    """Absolute error can break a monotone constraint.

    x = 0, 0, 0, 1, 1, 1, 2, 2, 2 with y = 0, 0, 0, 9, 9, 0, 5, 5, 5, a base of 1 and a rising
    constraint, at 0, 1, 2
    """
    loss = {"objective": "reg:absoluteerror", "monotone_constraints": (1,), "base_score": 1}
    x, y = [0, 0, 0, 1, 1, 1, 2, 2, 2], [0, 0, 0, 9, 9, 0, 5, 5, 5]
    answers = tree(x, y, tree_method="hist", **loss)[::3]
    return "answers that never fall" if list(answers) == sorted(answers) else answers


@fault(EXTREME, right=[0, 1, 1], explains="neighbouring_values")
def empty_side():
    """Beside missing values, a threshold of the exact method can leave one side empty.

    x = 1700000000, 1700000128, NaN with y = 0, 1, 1
    """
    return tree([1700000000, 1700000128, nan], [0, 1, 1])


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The exact method's midpoint overflows.

    x = 2e38, 3e38 with y = 0, 1
    """
    return tree([2e38, 3e38], [0, 1])


@fault(EXTREME, right=[3.5, 3.5, 1.5, 1.5], explains="offset_targets")
def gain_in_float32():
    """A gain is a difference of float32 scores.

    A stump on x = 0, 1, 2, 3 with y = 4, 3, 2, 1 above 1e4, from a base of 0
    """
    return tree([0, 1, 2, 3], [10004, 10003, 10002, 10001], max_depth=1) - 1e4


@fault(EXTREME, right=[0, 1], explains="tiny_targets")
def least_gain():
    """A gain must exceed 1e-6, whatever `gamma` says.

    x = 0, 1 with y = 0, 1 in units of 0.001
    """
    return tree([0, 1], [0, 0.001]) / 0.001
