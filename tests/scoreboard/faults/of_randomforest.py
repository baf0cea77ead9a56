from tests.scoreboard.faults import A_HANG, EXTREME, ORDINARY, fault, in_r

TREE = """
    tree <- function(x, y) predict(randomForest::randomForest(data.frame(x), y, ntree = 1,
        replace = FALSE, sampsize = length(x), nodesize = 1), data.frame(x));
"""


@fault(ORDINARY, right=0, explains="offset_targets tiny_targets")
def split_that_gains_nothing():
    """In regression, a split that gains nothing can get wrong leaves.

    The seeds of 200 for which x = 1, 1, 2, 2 with y = 0, 6, 0, 6 does not give all 3
    """
    is_wrong = "function(seed) { set.seed(seed); any(tree(c(1, 1, 2, 2), c(0, 6, 0, 6)) != 3) }"
    return in_r(f"{TREE} sum(sapply(1:200, {is_wrong}))")


@fault(
    ORDINARY,
    right="a leaf",
    explains="""greedy_growth best_gini_stump categories new_values_go_with_a_neighbour
    a_new_category_goes_as_declared monotone_transforms tiny_values interactions""",
)
def constant_features():
    """A classifier hangs if no feature can split its rows.

    x = 0, 0 with the labels 0, 1
    """
    return in_r(f"{TREE} tree(c(0, 0), factor(c(0, 1))); 'a leaf'", seconds=A_HANG)


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def midpoint_rounds_up():
    """A midpoint that rounds up sends both values to one leaf.

    The two floats after 1, with y = 0, 1
    """
    return in_r(f"{TREE} set.seed(1); unname(tree(1 + 2^c(-52, -51), c(0, 1)))")


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 1e308, 1.5e308 with y = 0, 1
    """
    return in_r(
        f"{TREE} tryCatch(tree(c(1e308, 1.5e308), c(0, 1)), error = function(e) 'an error')"
    )
