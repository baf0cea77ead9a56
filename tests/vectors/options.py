"""Vectors for a tree's further criteria, limits and constraints."""

from collections.abc import Iterator

from purerf.api.datasets import classification, regression
from purerf.api.fit import fit_forest, fit_tree
from purerf.spec.keys import Key
from tests.vectors.parts import best_splits
from tests.vectors.vector import Fitting, Vector, column, mixed, trees_as_json


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    for name, catches, criterion, data in [
        (
            "absolute-error",
            "squared error, which chases the outlier",
            "absolute_error",
            column(range(7), [0, 0, 0, 9, 9, 9, 30]),
        ),
        (
            "absolute-error-ties",
            "an epsilon, or the last of a tie",
            "absolute_error",
            column(range(4), [0, 1, 0, 1]),
        ),
        (
            "poisson",
            "squared error, or logarithms to base 2",
            "poisson",
            column(range(4), [1, 6, 10, 17]),
        ),
        ("poisson-zero", "a side whose mean is zero", "poisson", column(range(4), [0, 0, 3, 4])),
    ]:
        yield Vector(f"criterion/{name}", catches, *best_splits(data, criterion))
    for one in _trees():
        tree = fit_tree(one.data, **one.parameters)
        yield Vector(f"option/{one.name}", one.catches, one.given(), trees_as_json(tree))
    for one in _forests():
        forest = fit_forest(one.data, **one.parameters)
        yield Vector(f"option/{one.name}", one.catches, one.given(), trees_as_json(forest))


def _trees() -> list[Fitting]:
    absolute = {"criterion": "absolute_error"}
    bounded = regression([(0, 0), (0, 1), (1, 0), (1, 1)], [0, 8, 10, 10], weights=[3, 1, 1, 1])
    return [
        Fitting(
            "median-even",
            "the lower of two middle values",
            column([0] * 4, [1, 2, 4, 90]),
            absolute,
        ),
        Fitting(
            "median-weighted",
            "a median that ignores weights",
            column([0] * 3, [1, 2, 7], [1, 1, 2.5]),
            absolute,
        ),
        Fitting(
            "absolute-error", "any slip, on mixed columns", mixed(0), absolute | {"max_depth": 3}
        ),
        Fitting(
            "poisson",
            "any slip, on mixed columns",
            mixed(0),
            {"criterion": "poisson", "max_depth": 3},
        ),
        Fitting(
            "best-first",
            "growth by depth until the leaves run out",
            column(range(4), [0, 1, 10, 14]),
            {"max_leaf_nodes": 3},
        ),
        Fitting(
            "best-first-tie",
            "the newest or the rightmost of two equal leaves",
            column(range(4), [0, 2, 10, 12]),
            {"max_leaf_nodes": 3},
        ),
        Fitting(
            "best-first-cover",
            "a gain that is not scaled by cover",
            column(range(8), [0, 0, 0, 3, 3, 3, 20, 24]),
            {"max_leaf_nodes": 3},
        ),
        Fitting(
            "best-first-drawn",
            "keys that depend on the order of growth",
            mixed(3),
            {"max_leaf_nodes": 6, "key": Key(4), "max_features": 2},
        ),
        Fitting(
            "leaf-weight",
            "a limit on counts, or `>` at the limit",
            column(range(4), [0, 8, 9, 20], [2, 4, 1, 1]),
            {"min_weight_fraction_leaf": 0.25, "max_depth": 1},
        ),
        Fitting(
            "fractions",
            "a fraction of the rows that is rounded down",
            mixed(0),
            {"min_samples_leaf": 0.15},
        ),
        Fitting(
            "class-weight",
            "class weights that replace the rows' own",
            mixed(3),
            {"class_weight": {0: 3, 1: 1, 2: 0.5}, "max_depth": 2},
        ),
        Fitting(
            "class-weight-balanced",
            "classes balanced by count, and not by weight",
            mixed(3),
            {"class_weight": "balanced", "max_depth": 2},
        ),
        Fitting(
            "monotone-order",
            "a split that goes against the direction",
            column(range(4), [9, 0, 1, 5]),
            {"monotonic_cst": [1]},
        ),
        Fitting(
            "monotone-bounds",
            "leaves that are not clipped to their bounds",
            bounded,
            {"monotonic_cst": [1, 0]},
        ),
        Fitting(
            "monotone-mixed",
            "any slip, beside missing values and categories",
            mixed(0),
            {"monotonic_cst": [1, -1, 0, 0], "max_depth": 4},
        ),
        Fitting(
            "monotone-classes",
            "a constraint on the first class",
            classification([[0], [1], [2], [3]], "baab"),
            {"monotonic_cst": [1]},
        ),
    ]


def _forests() -> list[Fitting]:
    forest = {"key": Key(5), "n_estimators": 2}
    return [
        Fitting(
            "forest",
            "a least weight that is a fraction of the table's, and not of the bag's",
            mixed(2),
            forest | {"class_weight": "balanced", "min_weight_fraction_leaf": 0.15},
        ),
    ]
