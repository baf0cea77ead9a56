from tests.scoreboard.faults import EXTREME, SETTINGS, fault, in_r


def tree(x):
    return in_r(f"""
        table <- data.frame(x = c({x}), y = c(0, 1));
        predict(rpart::rpart(y ~ x, table, minsplit = 2, minbucket = 1, xval = 0), table)
    """)


@fault(SETTINGS, right=[0.3333, 0.6667], explains="weights limits_count_rows")
def small_weights():
    """Class probabilities are wrong if a class weighs less than 1 in all.

    A leaf with the labels 0, 1 and the weights 0.25, 0.5
    """
    return in_r("""
        table <- data.frame(x = c(0, 0), y = factor(c(0, 1)));
        unname(predict(rpart::rpart(y ~ x, table, weights = c(0.25, 0.5)))[1, ])
    """)


@fault(EXTREME, right=[0, 1], explains="neighbouring_values")
def midpoint_rounds_down():
    """A midpoint that rounds down leaves one side empty.

    1 and the next float, with y = 0, 1
    """
    return tree("1, 1 + 2^-52")


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows.

    x = 1e308, 1.5e308 with y = 0, 1
    """
    return tree("1e308, 1.5e308")
