"""The ladder of sizes for forests and boosting."""

from math import comb, fsum

from attrs import evolve

from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.kit import draw_laws
from purerf.check.kit import ladder_tables as tables
from purerf.check.kit.ensemble_laws import (
    FALSE_ALARM,
    bagged,
    forest_keys,
    need_regression,
    unbagged,
)
from purerf.check.kit.expectations import (
    expect_a_clean_audit,
    expect_answers,
    expect_tree_count,
)
from purerf.check.kit.ladder_laws import (
    BATCHES,
    SOME_ROWS,
    UP_TO_257,
    answers_a_large_batch,
    expect_a_right_model,
    gives_the_only_right_answers,
)
from purerf.check.kit.law import Build, Case, Ladder, Law, Parameters, expect, need
from purerf.check.kit.subject import Subject
from purerf.spec.data import Dataset
from purerf.spec.keys import Key


def passes_an_audit(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The model is right, and the predictions are the model's."""
    fitted = subject.fit(data, **parameters)
    fitted.needed_model()
    expect_a_right_model(fitted)


def every_tree_votes(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On twin features, the answers count the trees that drew each feature.

    If trees repeat after a power of two, then at one tree more than a higher power, every count
    but one is even.
    """
    fitted = subject.fit(data, **parameters)
    expect_tree_count(fitted)
    counts = draw_laws.twin_counts(fitted)
    trees, features = sum(counts), len(counts)
    if _chance_of_at_most_one_odd(features, trees) < FALSE_ALARM:
        has_odd_counts = sum(count % 2 for count in counts) > 1
        expect(has_odd_counts, "independent draws", f"draws that come in pairs: {counts}")
    if fitted.model is not None:
        roots = draw_laws.root_features(fitted)
        # Eight given trees repeat eight others with a chance of 48**-8.
        for period in range(1, trees - 7):
            repeats = roots[period:] == roots[:-period]
            expect(not repeats, "independent draws", f"trees that repeat after {period}")


def _chance_of_at_most_one_odd(features: int, trees: int) -> float:
    """An upper bound. No pattern of parities is likelier than this sum over 2**features."""
    terms = (comb(features, j) * abs(1 - 2 * j / features) ** trees for j in range(features + 1))
    return float((features + 1) * fsum(terms) / 2**features)


def equal_trees_agree(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Every tree fits every row, and so their vote does."""
    fitted = subject.fit(data, **parameters)
    expect_tree_count(fitted)
    expect_answers(fitted, data.rows[:2], data.targets[:2])


def draws_the_last_row(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Only the last row has a target, so the answer counts its draws: about one for each tree.

    24 bags hold it never, or over 72 times, with a chance below 1e-10.
    """
    (answer,) = subject.fit(data, **parameters).predict(data.rows[:1])
    trees = parameters["n_estimators"]
    count = answer * len(data.rows) * trees
    expect(0.5 < count < 3 * trees, f"about {trees} draws of the last row", f"{count:.3g}", "bags")


def draws_the_last_feature(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The last feature is the best, so a stump that draws it splits on it.

    Of 63 stumps that each draw a third of the features or more, none does with a chance of 1e-11.
    """
    low, high = subject.fit(data, **parameters).predict(data.rows[:2])
    expect(low != high, "some stump on the last feature", "none", "draws")


def every_round_adds(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On two rows, each round removes the same fraction of what is left to fit."""
    fitted, (low, high) = subject.fit(data, **parameters), map(float, data.targets)
    left = (high - low) / 2 * (1 - parameters["learning_rate"]) ** parameters["n_estimators"]
    expect_answers(fitted, data.rows, [low + left, high - left])
    expect_a_clean_audit(fitted)


def _forest(key: Key, trees: int, max_features: int | None = None) -> Parameters:
    return {"key": forest_keys(key, 1)[0], "n_estimators": trees, "max_features": max_features}


def _as_forest(build: Build, max_features: int | None) -> Build:
    """A tree's cases for a forest of three, with bags if the backend draws any."""

    def for_forest(supports: Supports, key: Key, size: int) -> Case:
        data, parameters = build(supports, key, size)
        bags = unbagged(supports) if supports.bootstrap == "never" else {}
        return Case(data, parameters | _forest(key, 3, max_features) | bags)

    return for_forest


def _as_boosting(build: Build, **parameters: object) -> Build:
    """A tree's tables for boosting of squared error."""

    def for_boosting(supports: Supports, key: Key, size: int) -> Case:
        need("regression" in supports.tasks, "regression")
        need("loss" not in parameters or "squared_error" in supports.losses, "squared_error")
        data = build(evolve(supports, criteria=["squared_error"]), key, size).data
        return Case(data, {"learning_rate": 0.5} | parameters)

    return for_boosting


def _twins(supports: Supports, key: Key, size: int) -> Case:
    return draw_laws.twins(supports, forest_keys(key, 1)[0], 48, size)


def _two_classes(supports: Supports, key: Key, size: int) -> Case:
    need("classification" in supports.tasks, "classification")
    labelled = evolve(supports, tasks=["classification"])
    data, parameters = draw_laws.with_copies(labelled, [(0,), (1,)], [0, 1])
    return Case(data, parameters | _forest(key, size))


def _last_row_alone(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    data = regression([(0,)] * size, [0] * (size - 1) + [1])
    return Case(data, _forest(key, 24) | bagged(supports))


def _last_feature_best(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    need("max_depth" in supports.limits, "max_depth")
    rows = [(*[weak] * (size - 1), strong) for weak in (0, 1) for strong in (0, 1)]
    data, parameters = draw_laws.with_copies(supports, rows, [0, 10, 1, 11])
    return Case(data, parameters | _forest(key, 63, size // 2) | {"max_depth": 1})


def _two_rows(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    need("max_depth" in supports.limits, "max_depth")
    parameters = {"n_estimators": size, "learning_rate": 2**-7, "max_depth": 1}
    return Case(regression([(0,), (1,)], [0, 64]), parameters)


_STUMP = {"n_estimators": 1, "max_depth": 1}
_TWO_ROUNDS = {"n_estimators": 2, "max_depth": 2}
_NEWTON: Parameters = {"loss": "squared_error", "reg_lambda": 0, "min_child_weight": 0}
_ODD = [2**power + 1 for power in range(1, 10)]

LAWS = [
    Law(
        "large_forest_batches",
        "A forest gives a row the same answer in a batch of any size.",
        answers_a_large_batch,
        Ladder("batch", BATCHES, _as_forest(tables.seven_rows, None)),
        "forest",
    ),
    Law(
        "many_trees",
        "Every tree votes, and each has draws of its own.",
        every_tree_votes,
        Ladder("trees", _ODD, _twins),
        "forest",
    ),
    Law(
        "many_votes",
        "A class that every tree votes for wins, however many trees there are.",
        equal_trees_agree,
        Ladder("trees", [3, 65, 128, 256, 257], _two_classes),
        "forest",
    ),
    Law(
        "large_bags",
        "The last row is drawn as often as any, however many come before it.",
        draws_the_last_row,
        Ladder("rows", [17, 257, 4097, 65537], _last_row_alone),
        "forest",
    ),
    Law(
        "many_drawn_features",
        "The last feature can be drawn, however many come before it.",
        draws_the_last_feature,
        Ladder("features", UP_TO_257[2::3], _last_feature_best),
        "forest",
    ),
    Law(
        "large_forests",
        "A forest on a noisy table with weights, missing values and categories is right.",
        passes_an_audit,
        Ladder("rows", SOME_ROWS, _as_forest(tables.mixed_columns, 2)),
        "forest",
    ),
    Law(
        "many_rounds",
        "Every round of boosting adds to the answer.",
        every_round_adds,
        Ladder("trees", _ODD[:-1], _two_rows),
        "boosting",
    ),
    Law(
        "large_boosting",
        "Boosting on a noisy table with weights, missing values and categories is right.",
        passes_an_audit,
        Ladder("rows", SOME_ROWS, _as_boosting(tables.mixed_columns, **_TWO_ROUNDS)),
        "boosting",
    ),
    Law(
        "many_newton_rows",
        "Every row counts in a round of second-order boosting.",
        gives_the_only_right_answers,
        Ladder("rows", [*SOME_ROWS, 65537], _as_boosting(tables.signed_rows, **_NEWTON | _STUMP)),
        "newton_boosting",
    ),
    Law(
        "large_newton_boosting",
        "Second-order boosting on such a noisy table is right.",
        passes_an_audit,
        Ladder("rows", SOME_ROWS, _as_boosting(tables.mixed_columns, **_NEWTON | _TWO_ROUNDS)),
        "newton_boosting",
    ),
]
