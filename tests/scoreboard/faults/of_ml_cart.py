from tests.scoreboard.faults import EXTREME, ORDINARY, column, fault, in_javascript


def tree(kind, x, y):
    return in_javascript(f"""
        const tree = new (require("ml-cart").DecisionTree{kind})({{ minNumSamples: 1 }});
        tree.train({column(x)}, {y});
        tree.predict({column(x)});
    """)


@fault(
    ORDINARY,
    right=[0, 0, 0, 0, 10, 10, 10, 10],
    explains="""greedy_growth best_squared_error_stump interactions xor_at_depth_two max_depth
    min_samples_split tiny_values offset_targets tiny_targets many_features deep_trees many_nodes
    a_forest_averages_its_trees a_forest_fits_repeated_rows forests_with_max_depth
    features_are_drawn_evenly many_trees""",
)
def perfect_split():
    """In regression, a split that leaves no error is refused.

    x = 0, 1, 2, 3, 4, 5, 6, 7 with y = 0, 0, 0, 0, 10, 10, 10, 10
    """
    return tree("Regression", range(8), [0, 0, 0, 0, 10, 10, 10, 10])


@fault(ORDINARY, right=[0, 0, 0, 1], explains="best_gini_stump equal_values_stay_together")
def order_of_rows():
    """A threshold is tried only where the rows beside it differ in target, so their order matters.

    x = 0, 0, 0, 1 with the labels 0, 0, 1, 1
    """
    return tree("Classifier", [0, 0, 0, 1], [0, 0, 1, 1])


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def midpoint_rounds_down():
    """A midpoint that rounds down leaves one side empty.

    1 and the next float, with the labels 0, 1
    """
    return tree("Classifier", [1, 1 + 2**-52], [0, 1])


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 1e308, 1.5e308 with the labels 0, 1
    """
    return tree("Classifier", [1e308, 1.5e308], [0, 1])
