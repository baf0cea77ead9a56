"""Vectors for the fine points of boosting: ties, bounds, fractions, renewal and extreme scores.

Each is one round at full rate with no penalty, unless it names others, on the few rows that tell
the rule from one way of misreading it.
"""

from collections.abc import Sequence

from purerf.api.datasets import classification, regression, with_offsets
from purerf.spec.data import Dataset, Value
from purerf.spec.keys import Key
from tests.vectors.vector import Fitting, column, mixed

ONE_ROUND = {"n_estimators": 1, "learning_rate": 1.0, "max_depth": 3}
NO_PENALTIES = {"reg_lambda": 0.0, "min_child_weight": 0.0}

_XOR = regression([(0, 0), (0, 1), (1, 0), (1, 1)], [0, 8, 8, 0])


def _case(name: str, catches: str, data: Dataset, **parameters: object) -> Fitting:
    return Fitting(name, catches, data, parameters)


def _line(targets: Sequence[Value]) -> Dataset:
    """One feature, whose values are 0, 1, 2 and so on."""
    return column(range(len(targets)), targets)


def for_gradient_boosting() -> list[Fitting]:
    """Those that only gradient boosting has."""
    return [
        _case("least-decrease", "a limit that is ignored", _line([4, 5]), min_impurity_decrease=1),
        _case("monotone-equal", "a split of equal sides refused", _XOR, monotonic_cst=[1, 0]),
        _case(
            "monotone-classes",
            "Newton steps that are not clipped",
            mixed(2),
            monotonic_cst=[1, -1, 0, 0],
            n_estimators=3,
        ),
    ]


def for_second_order_boosting() -> list[Fitting]:
    """All the others."""
    return [*_candidates(), *_draws(), *_bounds(), *_renewal(), *_extremes()]


def _candidates() -> list[Fitting]:
    three_names = column(["\U0001f600", "\uff5e", "a"], [0, 0, 9], [1, 1, 3])
    near_tie = with_offsets(_line([0, 1, 2 + 2**-51]), [0] * 3)
    stump: dict[str, object] = {"max_depth": 1}
    return [
        _case("tied-thresholds", "the highest threshold of a tie", _line([8, 4, 8]), **stump),
        _case("near-tie", "an epsilon on gain", near_tie, **stump),
        _case("neighbours", "a midpoint that rounds up", column([1 + 2**-52, 1 + 2**-51], [0, 8])),
        _case("lower", "midpoints regardless", _line([8, 3]), thresholds="lower"),
        _case(
            "missing-left-first",
            "missing values tried on the right first",
            column([2, None, 0], [8, 7, 6]),
            **stump,
        ),
        _case(
            "missing-in-pairs",
            "all thresholds with missing values left, then all right",
            column([1, 0, 2, None], [1, 8, 8, 4]),
            **stump,
        ),
        _case(
            "is-missing-last", "is missing tried first", column([None, 1, 2], [5, 6, 7]), **stump
        ),
        _case("is-missing-category", "no is missing for categories", column(["b", None], [4, 1])),
        _case(
            "members-with-missing",
            "sides weighed without missing values",
            column([None, "c", "a"], [1, 3, 8]),
            **stump,
        ),
        _case("members-equal", "sides of equal weight exchanged", column("ca", [2, 5])),
        _case("code-points", "text in UTF-16 order", three_names),
        _case(
            "zero-weight",
            "a threshold from a row of no weight",
            column([0, 1, 10], [5, 99, 7], [1, 0, 1]),
        ),
        _case("split-limit", "a limit that is ignored", _line([2, 5]), min_samples_split=3),
        _case(
            "leaf-weight",
            "a limit that is ignored",
            _line([4, 8, 7, 1]),
            min_weight_fraction_leaf=0.3,
        ),
        _case("best-first-tie", "the rightmost of a tie", _line([7, 8, 0, 1]), max_leaf_nodes=3),
        _case(
            "best-first-deep-tie",
            "the oldest of a tie",
            _line([2, 12, 10, 2, 0]),
            max_leaf_nodes=4,
            max_depth=None,
        ),
        _case("zero-gain-l1", "a split at zero gain", _XOR, reg_alpha=1.0),
        _case("zero-gain-largest-step", "a split at zero gain", _XOR, max_delta_step=8.0),
        _case("zero-gain-monotone", "a split at zero gain", _XOR, monotonic_cst=[1, 0]),
        _case(
            "bins-lower",
            "an edge that must lie strictly between two values",
            _line([8, 0, 1, 3]),
            max_bins=2,
            thresholds="lower",
        ),
        _case(
            "bins-upper",
            "an edge at the upper of two values",
            column([0, 1, 2, None], [0, 0, 50, 8]),
            max_bins=2,
            thresholds="lower",
        ),
        _case(
            "bins-class-weight",
            "bins made before the class weights",
            classification([[0], [1], [2]], [0, 0, 1]),
            max_bins=2,
            class_weight={0: 1, 1: 3},
            reg_lambda=1.0,
        ),
        _case(
            "balanced",
            "a wrong total weight",
            _line("baa"),
            class_weight="balanced",
            reg_lambda=1.0,
        ),
    ]


def _draws() -> list[Fitting]:
    constant_first = regression([(0, 3, 3), (0, 1, 3), (0, 2, 1)], [2, 6, 5])
    mirrored = regression([("a", 1), ("c", 1), ("d", 2)], [3, 7, 4])
    three_classes = classification([(0, 0), (0, 1), (1, 0)], [0, 1, 2])
    wide = regression([(3, 3, 3, 0), (2, 1, 2, 3), (1, 1, 1, 0)], [8, 3, 1])
    one: dict[str, object] = {"max_features": 1, "max_depth": 1}
    return [
        _case(
            "further-draws",
            "all other features searched at once",
            constant_first,
            key=Key(2),
            **one,
        ),
        _case(
            "mirrored-keys",
            "keys given out before the sides are exchanged",
            mirrored,
            key=Key(2),
            max_features=1,
        ),
        _case(
            "class-keys",
            "one key for all trees of a round",
            three_classes,
            key=Key(0),
            reg_lambda=1.0,
            **one,
        ),
        _case(
            "rows-rounded-down", "the nearest count", _line([7, 0, 4, 5]), key=Key(0), subsample=0.7
        ),
        _case(
            "rows-rounded-product",
            "the floor of the exact 0.7 times 10",
            _line([2, 7, 7, 7, 1, 6, 8, 7, 5, 2]),
            key=Key(3),
            subsample=0.7,
            max_depth=1,
        ),
        _case(
            "columns-rounded-down",
            "the nearest count, or the next",
            regression([(2, 0), (2, 1)], [8, 7]),
            key=Key(5),
            colsample_bytree=0.8,
        ),
        _case(
            "columns-at-least-one",
            "a tree with no feature",
            regression([(0, 1), (1, 0)], [0, 8]),
            key=Key(1),
            colsample_bytree=0.25,
        ),
        _case(
            "features-of-the-columns",
            "a fraction of all columns, and not of the tree's",
            wide,
            key=Key(3),
            colsample_bytree=0.5,
            max_features=0.5,
            max_depth=1,
        ),
    ]


def _bounds() -> list[Fitting]:
    clipped_gain = regression(
        [(0, 1), (0, 0), (1, 3), (1, 1), (0, 0), (1, 0), (0, 1)], [0, 1, 1, 2, 2, 5, 3]
    )
    clipped_parent = regression(
        [(1, 2), (1, 3), (1, 0), (0, 2), (1, 0), (0, 0)], [3, 1, 7, 0, 7, 1]
    )
    nested = regression(
        [(0, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0)], [-1, 5.1, 8, 10.3], weights=[5, 1, 2, 8]
    )
    return [
        _case("bounded-gain", "gains of unclipped steps", clipped_gain, monotonic_cst=[1, 0]),
        _case(
            "bounded-parent",
            "a parent's objective without its bounds",
            clipped_parent,
            monotonic_cst=[1, 0],
        ),
        _case(
            "bounded-side",
            "a side refused where it should be clipped, or a midpoint of unclipped values",
            nested,
            monotonic_cst=[1, 1, 0],
        ),
        _case("direction", "bounds without a test of the order", _line([8, 5]), monotonic_cst=[1]),
        _case(
            "is-missing-unconstrained",
            "a direction for is missing",
            column([2, None], [1, 8]),
            monotonic_cst=[1],
        ),
        _case(
            "bounded-largest-step",
            "a largest step that bounds replace",
            _line([1, 8]),
            monotonic_cst=[1],
            max_delta_step=2.0,
        ),
        _case(
            "bounded-renewal",
            "renewed leaves that are not clipped",
            _line([8, 3, 4]),
            monotonic_cst=[1],
            loss="absolute_error",
        ),
    ]


def _renewal() -> list[Fitting]:
    return [
        _case(
            "rate",
            "a step that is rounded before the rate",
            column([0, 1, 0, 0], [6, 8, 4, 0]),
            learning_rate=0.1,
        ),
        _case(
            "renewed-rate",
            "the same, in a renewed leaf",
            column([1, 0, 1], [6, 8, 3]),
            loss="quantile",
            learning_rate=0.1,
        ),
        _case(
            "renewed-errors",
            "errors that are not rounded, or another default level",
            column([0, 0], [2.4, 7.6]),
            loss="quantile",
        ),
        _case(
            "renewed-method",
            "a method that is ignored",
            column([1, 1], [0, 6]),
            loss="quantile",
            alpha=0.25,
            quantile_method="weibull",
        ),
        _case(
            "renewed-unclipped",
            "a largest step that clips a renewed leaf",
            _line([4, 8]),
            loss="absolute_error",
            max_delta_step=0.5,
        ),
        _case(
            "huber-median",
            "the mean of two middle errors",
            column([0, 0], [8, 2]),
            loss="huber",
            alpha=0.5,
        ),
        _case(
            "huber-deviations",
            "deviations that are not rounded",
            column([1, 1, 0, 0], [3.9, 8.2, 8.5, 0.7]),
            loss="huber",
        ),
        _case(
            "huber-subsample",
            "a delta from all rows",
            _line([6, 2, 2, 5, 1, 8]),
            loss="huber",
            key=Key(4),
            subsample=0.5,
            max_depth=1,
        ),
        _case("tweedie-default", "another default power", _line([5, 1]), loss="tweedie"),
    ]


def _extremes() -> list[Fitting]:
    return [
        _case(
            "flat-leaf",
            "a division by a hessian of 1e-174",
            with_offsets(_line("ab"), [-400, -400]),
        ),
        _case(
            "flat-side",
            "a side of no hessian, or a softmax that overflows",
            with_offsets(_line("aab"), [800, 0, 0]),
        ),
        _case("no-counts", "the logarithm of a mean of zero", _line([0, 0]), loss="poisson"),
    ]
