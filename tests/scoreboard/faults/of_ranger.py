from tests.scoreboard.faults import A_HANG, EXTREME, ORDINARY, SETTINGS, fault, in_r


def tree(x, y, settings="", **waiting):
    code = f"""
        x <- data.frame(x = c({x}));
        forest <- ranger::ranger(x = x, y = {y}, num.trees = 1, replace = FALSE,
            sample.fraction = 1, min.node.size = 1, oob.error = FALSE, {settings});
        as.numeric(as.character(predict(forest, x)$predictions))
    """
    return in_r(code, **waiting)


@fault(
    ORDINARY,
    right=[0, 0, 10, 10, 10, 10],
    explains="""missing_values forests_with_missing_values forests_pass_an_audit neighbouring_values
    tiny_values many_mixed_rows large_forests races_with_missing_values""",
)
def missing_values_in_regression():
    """In regression, missing values spoil the choice of a split.

    A stump on x = 1, 2, 3, 4, NA, NA with y = 0, 0, 10, 10, 10, 10
    """
    return tree("1, 2, 3, 4, NA, NA", "c(0, 0, 10, 10, 10, 10)", "max.depth = 1")


@fault(
    SETTINGS,
    right=[1, 1, 1, 1, 0, 0, 0],
    explains="min_samples_leaf forests_with_min_samples_leaf limited_forests_pass_an_audit",
)
def min_bucket_in_classification():
    """In classification, `min.bucket` spoils the choice of a split.

    A stump on x = 1, 2, 3, 4, 5, 6, 7 with the labels 1, 1, 0, 1, 0, 0, 0 and `min.bucket = 3`
    """
    return tree("1:7", "factor(c(1, 1, 0, 1, 0, 0, 0))", "max.depth = 1, min.bucket = 3")


@fault(SETTINGS, right=0, explains="neighbouring_seeds_share_no_tree")
def seeds_share_trees():
    """Tree i is seeded with i times `seed`, so forests of small seeds share trees.

    The bags that two forests of 100 trees on the iris data share, with the seeds 1 and 2
    """
    return in_r("""
        bags <- function(seed) ranger::ranger(Species ~ ., iris, num.trees = 100, seed = seed,
            keep.inbag = TRUE)$inbag.counts;
        length(intersect(bags(1), bags(2)))
    """)


@fault(EXTREME, right=[0, 0, 3], explains="offset_targets")
def uncentred_sums():
    """A gain comes from uncentred sums.

    A stump on x = 0, 1, 2 with y = 0, 0, 3 above 1e9
    """
    return [one - 1e9 for one in tree("0:2", "1e9 + c(0, 0, 3)", "max.depth = 1")]


@fault(EXTREME, right=[0, 1], explains="huge_values")
def midpoint_overflows():
    """The midpoint overflows, and the tree then grows without end.

    x = 1e308, 1.5e308 with y = 0, 1
    """
    return tree("1e308, 1.5e308", "c(0, 1)", seconds=A_HANG)
