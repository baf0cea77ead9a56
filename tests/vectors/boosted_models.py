"""Vectors for whole boosted models.

Each has what every tree was to learn, so that an implementation can find the first step at which
it goes astray.
"""

from collections.abc import Iterator
from functools import partial

from attrs import evolve

from purerf.api.datasets import classification, regression, with_offsets
from purerf.api.fit_boosted import fit_gradient_boosting, fit_newton_boosting
from purerf.api.settings import Settings
from purerf.backends.adapter import BackendFit
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model, output_of
from purerf.spec.complete_models.training import training_problems
from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from tests.vectors import fine_points
from tests.vectors.vector import Fitting, Vector, column, mixed, trees_as_json

# Every vector names the parameters whose defaults are not "none" or "no limit".
_ROUNDS = {"n_estimators": 3, "learning_rate": 0.5, "max_depth": 2}
_PENALTIES = {"reg_lambda": 1.0, "min_child_weight": 1.0}

# The last digits of `exp` and `log` differ between platforms.
TOLERANCE = 1e-9


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    gradient = partial(fit_gradient_boosting, clip_overshoot=False)
    newton = partial(fit_newton_boosting, clip_overshoot=False)
    for one in [*_losses(), *_gradient()]:
        yield _vector("gradient", gradient, one, _ROUNDS)
    for one in [*_losses(), *_by_hand(), *_newton()]:
        yield _vector("newton", newton, one, _ROUNDS | _PENALTIES)
    for one in fine_points.for_gradient_boosting():
        yield _vector("gradient", gradient, one, fine_points.ONE_ROUND)
    for one in fine_points.for_second_order_boosting():
        usual = fine_points.ONE_ROUND | fine_points.NO_PENALTIES
        yield _vector("newton", newton, one, usual)
    for one in _overshooting():
        yield _vector("overshoot", fit_gradient_boosting, one, fine_points.ONE_ROUND)


def _vector(group: str, fit: BackendFit, one: Fitting, usual: Settings) -> Vector:
    one = one._replace(parameters={**usual, **one.parameters})
    model = fit(one.data, **one.parameters)
    return Vector(f"{group}/{one.name}", one.catches, one.given(), _expected(model, one.data))


def _expected(model: Model, data: Dataset) -> dict[str, object]:
    assert isinstance(model.combination, Sum)
    problems = list(training_problems(model, data))
    offsets = data.offsets or [None] * len(data.rows)
    return {
        "tolerance": 0 if model.combination.link == "identity" else TOLERANCE,
        "base": model.combination.base,
        "bins": problems[0].bins,
        "problems": [
            {"rows": sorted(one.bag), "features": list(one.features), "targets": one.targets}
            for one in problems
        ],
        "trees": trees_as_json(model),
        "outputs": [output_of(model, row, offset) for row, offset in zip(data.rows, offsets)],
    }


def _amounts() -> Dataset:
    """Positive targets, no two of them equal, so that gradients do not tie by accident."""
    data = mixed(0)
    return evolve(
        data, targets=tuple(float(y) + 1 + row / 32 for row, y in enumerate(data.targets))
    )


def _losses() -> list[Fitting]:
    amounts = _amounts()
    offsets = [row % 3 / 2 for row in range(len(amounts.rows))]
    return [
        Fitting("squared_error", "any slip, on mixed columns", mixed(0), {}),
        Fitting("two-classes", "a base of zero, or a score for each class", mixed(2), {}),
        Fitting("three-classes", "scores that move within a round", mixed(3), {"n_estimators": 2}),
        Fitting(
            "absolute_error", "leaves that are not renewed", amounts, {"loss": "absolute_error"}
        ),
        Fitting(
            "quantile", "another method of quantiles", amounts, {"loss": "quantile", "alpha": 0.75}
        ),
        Fitting(
            "huber",
            "a delta that is not chosen each round",
            amounts,
            {"loss": "huber", "alpha": 0.75},
        ),
        Fitting(
            "huber-fixed", "leaves that are renewed", amounts, {"loss": "huber", "huber_delta": 1.5}
        ),
        Fitting(
            "poisson",
            "a base that is the mean, and not its logarithm",
            amounts,
            {"loss": "poisson"},
        ),
        Fitting("gamma", "a constant hessian", amounts, {"loss": "gamma"}),
        Fitting(
            "tweedie", "a fixed power", amounts, {"loss": "tweedie", "tweedie_variance_power": 1.25}
        ),
        Fitting("offsets", "a base beside the offsets", with_offsets(amounts, offsets), {}),
        Fitting(
            "subsample",
            "rows drawn with replacement, or scores left behind",
            mixed(0),
            {"key": Key(6), "subsample": 0.6},
        ),
    ]


def _gradient() -> list[Fitting]:
    return [Fitting("best-first", "leaves counted over all trees", mixed(0), {"max_leaf_nodes": 3})]


def _overshooting() -> list[Fitting]:
    """The rows after the first are rare, so their Newton steps are long."""
    poisson = {"loss": "poisson"}
    return [
        Fitting("count", "no clipping", column([0, 1], [0, 1000], [999, 1]), poisson),
        Fitting(
            "one-limit",
            "a limit for each leaf, and not for the tree",
            column([0, 1, 2], [1, 30, 1000], [9999, 100, 1]),
            poisson | {"max_depth": 2},
        ),
        Fitting(
            "two-classes",
            "the test for a log link",
            classification([[0], [1], [1]], [0, 0, 1], weights=[1000, 1, 1]),
            {},
        ),
        Fitting(
            "three-classes",
            "a step that is not doubled for the test",
            classification([[0], [1], [1]], [0, 1, 2], weights=[1000, 1, 2]),
            {},
        ),
    ]


def _by_hand() -> list[Fitting]:
    """One round at full rate, on a few rows."""
    once = {"n_estimators": 1, "learning_rate": 1.0}
    steps = column(range(4), [0, 0, 8, 8])
    xor = regression([(0, 0), (0, 1), (1, 0), (1, 1)], [0, 8, 8, 0])
    plain = once | {"reg_lambda": 0.0}
    return [
        Fitting("stump", "a leaf without the L2 penalty", steps, once),
        Fitting(
            "least-gain-met",
            "a halved gain, or `>` at the limit",
            steps,
            plain | {"min_split_gain": 64.0},
        ),
        Fitting(
            "least-gain-missed",
            "a limit that is ignored at the root",
            steps,
            plain | {"min_split_gain": 64.5},
        ),
        Fitting(
            "child-weight",
            "`>` at the limit, or a count of rows",
            column(range(4), [20, 8, 1, 0], [1.5, 0.5, 1, 1]),
            plain | {"min_child_weight": 2.0},
        ),
        Fitting("zero-gain", "a stop at zero gain without a penalty", xor, plain),
        Fitting("zero-gain-penalised", "a split at zero gain with a penalty", xor, once),
        Fitting(
            "bin-threshold",
            "a threshold at the node's own midpoint",
            regression([(0, 1), (0, 5), (1, 2), (1, 3)], [0, 4, 100, 100]),
            plain | {"max_bins": 4},
        ),
    ]


def _newton() -> list[Fitting]:
    data, deep = mixed(0), {"max_depth": 3}
    return [
        Fitting("l1", "an L1 penalty in the leaves alone", data, {"reg_alpha": 2.5}),
        Fitting("l2", "an L2 penalty in the leaves alone", data, {"reg_lambda": 8.0}),
        Fitting("least-gain", "pruning after growth", data, deep | {"min_split_gain": 6.0}),
        Fitting(
            "hessian-limit",
            "a limit on weights, and not on hessians",
            mixed(2),
            {"min_child_weight": 2.0},
        ),
        Fitting("leaf-limit", "rows counted by their hessians", data, {"min_samples_leaf": 5}),
        Fitting(
            "largest-step", "a step clipped after the learning rate", data, {"max_delta_step": 1.0}
        ),
        Fitting("best-first", "growth by depth", data, {"max_depth": None, "max_leaf_nodes": 5}),
        Fitting(
            "bins", "bins that are made anew for each node or tree", data, deep | {"max_bins": 3}
        ),
        Fitting(
            "monotone",
            "bounds that are not handed down",
            data,
            deep | {"monotonic_cst": [1, -1, 0, 0]},
        ),
        Fitting(
            "class-weight",
            "a base that ignores class weights",
            mixed(2),
            {"class_weight": {0: 1, 1: 3}},
        ),
        Fitting(
            "columns",
            "columns drawn once for all trees",
            data,
            {"key": Key(7), "colsample_bytree": 0.5},
        ),
        Fitting(
            "everything",
            "a node's features drawn from all columns, or bins from the subsample",
            data,
            deep
            | {
                "key": Key(8),
                "subsample": 0.75,
                "colsample_bytree": 0.75,
                "max_features": 2,
                "max_bins": 4,
                "reg_alpha": 0.5,
                "max_leaf_nodes": 6,
            },
        ),
    ]
