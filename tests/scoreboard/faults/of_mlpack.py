import mlpack
import numpy as np

from tests.scoreboard.faults import (
    EXTREME,
    ORDINARY,
    fault,
    in_python,
)


@fault(
    ORDINARY,
    right=[0, 1],
    explains="""greedy_growth best_gini_stump interactions xor_at_depth_two max_depth weights
    min_samples_leaf limits_count_rows neighbouring_values tiny_values the_last_row_decides
    large_leaf_limits deep_trees many_nodes""",
)
def last_threshold():
    """The last legal threshold is never tried.

    20 rows with x = y = 0 and 20 with x = y = 1, under the default leaf size of 20, at 0 and 1
    """
    y = np.repeat([0, 1], 20)
    model = mlpack.decision_tree_train(training=1.0 * y[:, None], labels=y)["output_model"]
    rows = np.array([[0.0], [1.0]])
    return mlpack.decision_tree_classify(input_model=model, test=rows)["predictions"]


@fault(ORDINARY, right=1, explains="the_key_decides_the_forest")
def seed_is_not_enough():
    """In one process, the same seed gives another forest each time.

    The number of different forests in three runs with `seed=7`, on 40 rows of noise
    """
    random = np.random.default_rng(0)
    rows, y = random.random((40, 2)), random.integers(0, 2, 40)

    def probabilities():
        trained = mlpack.random_forest_train(training=rows.copy(), labels=y.copy(), seed=7)
        found = mlpack.random_forest_probabilities(input_model=trained["output_model"], test=rows)
        return found["probabilities"].tobytes()

    return len({probabilities() for _ in range(3)})


@fault(EXTREME, right="a tree", explains="huge_values")
def huge_values_crash():
    """Huge values crash the process.

    x = 1e308, 1.5e308, 1.5e308 with y = 0, 1, 1
    """
    return in_python("""
        import mlpack, numpy as np
        rows = np.array([[1e308], [1.5e308], [1.5e308]])
        mlpack.decision_tree_train(training=rows, labels=np.array([0, 1, 1]), minimum_leaf_size=1)
        print('"a tree"')
    """)
