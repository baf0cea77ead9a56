import numpy as np
import ydf

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    SETTINGS,
    column,
    fault,
)


def forest(rows, y, weights=None, **parameters):
    columns = {f"x{at}": values for at, values in enumerate(np.array(rows, "float32").T)}
    bare = {"num_trees": 1, "bootstrap_training_dataset": False, "min_examples": 1}
    learner = ydf.RandomForestLearner(
        "y", ydf.Task.REGRESSION, weights="w", compute_oob_performances=False, **bare | parameters
    )
    more = {"y": np.array(y, float), "w": np.array(weights or [1] * len(y), float)}
    return learner.train(columns | more, verbose=0).predict(columns)


@fault(
    ORDINARY,
    right=0.5,
    explains="""max_features_are_searched sets_of_features_are_drawn_evenly
    pairs_of_features_are_drawn_evenly votes_are_as_declared""",
)
def one_feature_too_many():
    """A node searches one feature more than it is asked to.

    The fraction of 2,000 stumps that take the better of two features, with
    `num_candidate_attributes=1`
    """
    rows, stumps = [[0, 0], [0, 1], [1, 0], [1, 1]], {"num_trees": 2000, "max_depth": 2}
    low, _, high, _ = forest(rows, [0, 1, 10, 11], num_candidate_attributes=1, **stumps)
    return round((high - low) / 10, 1)


@fault(SETTINGS, right=[2, 2, 2], explains="limits_count_rows forests_with_limits_count_rows")
def weightless_rows_count():
    """A row of weight zero counts toward the size of a leaf.

    x = 0, 1, 1, 0 with y = 0, 3, 3, 0, the weights 1, 1, 1, 0 and leaves of two rows
    """
    return forest(column([0, 1, 1, 0]), [0, 3, 3, 0], [1, 1, 1, 0], min_examples=2)[:3]


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = -3e38, 3e38 with y = 0, 1
    """
    return forest(column([-3e38, 3e38]), [0, 1])
