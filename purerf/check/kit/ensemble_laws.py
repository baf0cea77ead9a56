"""The laws of any right forest's bags and votes. They allow every random stream.

The laws about draws use tables on which a prediction spells out what was drawn. If its draws are
independent, a right backend breaks one of their bounds less than once in a billion tries.
"""

from collections.abc import Callable
from math import log, sqrt

from hypothesis import strategies as st

from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.kit import tables, tree_laws
from purerf.check.kit.expectations import (
    expect_a_clean_audit,
    expect_answers,
    expect_one_of,
    expect_tree_count,
)
from purerf.check.kit.law import (
    Case,
    Drawn,
    Law,
    Parameters,
    Repeated,
    UnsuitableError,
    expect,
    law_of,
    need,
)
from purerf.check.kit.subject import Subject
from purerf.check.strategies import build
from purerf.spec.data import Dataset
from purerf.spec.keys import Key, child, words

FALSE_ALARM = 1e-9

# A bag lacks all of so many copies of a row with a chance below exp(-COPIES).
COPIES = 32


def deviation_bound(draws: int, comparisons: int = 1) -> float:
    """How far a mean may stray, if each of so many independent draws can move it by 1 / draws.

    This is McDiarmid's inequality. By that of Dvoretzky, Kiefer and Wolfowitz, it also bounds a
    whole cumulative distribution at once.
    """
    return sqrt(log(2 * comparisons / FALSE_ALARM) / (2 * draws))


def forest_keys(key: Key, count: int) -> list[Key]:
    """Unrelated keys, each a 31-bit seed with no path, which any backend can take as its seed."""
    return [Key(word % 2**31) for word in words(child(key, 0), count)]


def bagged(supports: Supports) -> Parameters:
    """The parameters that ask for a bag for each tree."""
    need(supports.bootstrap != "never", "bootstrap=True")
    return {}


def unbagged(supports: Supports) -> Parameters:
    """The parameters that give every tree all the rows."""
    need(supports.bootstrap != "always", "bootstrap=False")
    return {"bootstrap": False}


def need_regression(supports: Supports) -> None:
    """Only a predicted number can spell out what was drawn."""
    need("regression" in supports.tasks and "squared_error" in supports.criteria, "regression")


def bags_are_n_draws_with_replacement(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A bag is n even draws with replacement, and so holds 1 - (1 - 1/n)**n of the rows.

    The feature is constant and target i is 8**i, so n times a tree's answer has the count of
    row i as its digit i.
    """
    size, bags = len(data.rows), []
    for key in forest_keys(parameters["key"], 150):
        (mean,) = subject.fit(data, **parameters | {"key": key}).predict(data.rows[:1])
        bags.append([round(mean * size) >> 3 * row & 7 for row in range(size)])
        is_whole = abs(mean * size - round(mean * size)) < 0.1
        expect(is_whole and sum(bags[-1]) == size, f"the mean of {size} draws", mean, "bags")
    bound, usual = deviation_bound(size * len(bags), size + 1), 1 - (1 - 1 / size) ** size
    held = sum(count > 0 for bag in bags for count in bag) / (size * len(bags))
    expected = f"bags that hold about {usual:.3f} of the rows"
    expect(abs(held - usual) <= bound, expected, f"{held:.3f}", "bags")
    totals = list(map(sum, zip(*bags)))
    is_even = all(abs(total / sum(totals) - 1 / size) <= bound for total in totals)
    expect(is_even, f"about {len(bags)} draws of each row", totals, "bags")


def each_tree_has_its_own_bag(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The mean of many trees on a constant feature is near the mean of the targets."""
    (given,), size = subject.fit(data, **parameters).predict(data.rows[:1]), len(data.rows)
    bound = deviation_bound(size * parameters["n_estimators"])
    expect(abs(given - 1 / size) <= bound, f"about {1 / size:.3f}", given, "bags")


def bags_keep_the_weights(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A row's weight counts once: in its chance to be drawn, or else in the tree.

    Half the rows have target 1 and weight 3, and half have target 0 and weight 1. A tree's answer
    is then 3k / (n + 2k) for k draws of the first half. One draw moves that by at most 3 / n, and
    its mean is within 0.01 of 3/4.
    """
    (given,) = subject.fit(data, **parameters).predict(data.rows[:1])
    bound = 0.01 + 3 * deviation_bound(len(data.rows) * parameters["n_estimators"])
    expect(abs(given - 0.75) <= bound, "about 0.75, the weighted mean", given)


def a_forest_fits_repeated_rows(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """If every row has so many copies that each bag holds one, a forest fits every row."""
    target_of = dict(zip(data.rows, data.targets))
    rows, targets = list(target_of), list(target_of.values())
    fitted = subject.fit(build(data.task, rows * COPIES, targets * COPIES), **parameters)
    expect_answers(fitted, rows, targets)


def a_forest_averages_its_trees(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With nothing drawn and no tie to break, a forest answers as one tree does."""
    fitted = subject.fit(data, **parameters)
    options = tree_laws.greedy_answers(fitted, data)
    if len(options) > 1 and parameters["n_estimators"] > 1:
        raise UnsuitableError("every table that was tried has tied splits")
    expect_one_of(fitted, options, tree_laws.training_answers(fitted))
    expect_a_clean_audit(fitted)


def forests_pass_an_audit(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each tree of a forest is a right one for its own bag."""
    fitted = subject.fit(data, **parameters)
    fitted.needed_model()
    expect_tree_count(fitted)
    expect_a_clean_audit(fitted)


def _constant_feature(
    targets: list[int], trees: int, weights: list[int] | None = None
) -> Callable[[Supports, Key], Case]:
    def case(supports: Supports, key: Key) -> Case:
        need_regression(supports)
        need(supports.weights or not weights, "weights")
        data = regression([(0,)] * len(targets), targets, weights=weights)
        return Case(data, {"key": key, "n_estimators": trees} | bagged(supports))

    return case


def _forests(
    max_features: int | None, cases: Callable[..., tables.Cases] = tables.small, **options: object
) -> tables.Cases:
    """With all features, nothing is drawn. With fewer, bags are drawn too if they can be."""

    def strategy(supports: Supports) -> st.SearchStrategy[Case]:
        draws_bags = max_features is not None and supports.bootstrap != "never"
        fixed = {"max_features": max_features} | ({} if draws_bags else unbagged(supports))
        given = {
            "key": st.builds(Key, st.integers(0, 2**31 - 1)),
            "n_estimators": st.integers(1 if max_features is None else 2, 3),
        }
        given |= {name: st.just(value) for name, value in fixed.items()}
        return cases(given=given, **options)(supports)

    return strategy


_DEPTH = ["max_depth"]
_ONE_COLUMN = _forests(1, tables.mixed, weights=[st.just(1)], feature_counts=(1, 1), shallow=False)
# No weight is zero, since a bag of a few such rows could have no weight at all.
_MIXED = _forests(1, tables.mixed, some_weights=tables.WEIGHTS[:1])
_DIGITS = _constant_feature([8**row for row in range(6)], 1)
_ONE_IN_SIX = _constant_feature([1, 0, 0, 0, 0, 0], 200)
_THREE_TO_ONE = _constant_feature([1, 0] * 32, 200, [3, 1] * 32)

LAWS: list[Law] = [
    law_of(a_forest_averages_its_trees, Drawn(_forests(None), 0.5, droppable=_DEPTH), "forest"),
    law_of(bags_are_n_draws_with_replacement, Repeated(_DIGITS), "forest"),
    law_of(each_tree_has_its_own_bag, Repeated(_ONE_IN_SIX, 5), "forest"),
    law_of(bags_keep_the_weights, Repeated(_THREE_TO_ONE), "forest"),
    law_of(a_forest_fits_repeated_rows, Drawn(_ONE_COLUMN, 0.2), "forest"),
    law_of(forests_pass_an_audit, Drawn(_MIXED, droppable=_DEPTH), "forest"),
    *(
        Law(
            f"forests_with_{difficulty}",
            f"A forest's trees treat {difficulty.replace('_', ' ')} as a single tree does.",
            a_forest_averages_its_trees,
            Drawn(_forests(None, having=difficulty, sizes=(4, 8)), droppable=_DEPTH),
            "forest",
        )
        for difficulty in tables.DIFFICULTIES
    ),
    Law(
        "the_key_decides_the_forest",
        "The same key gives the same forest, whatever was fitted in between.",
        tree_laws.fitting_again_changes_nothing,
        Drawn(_forests(1), 0.3),
        "forest",
    ),
    Law(
        "predictions_follow_the_forest",
        "A backend's predictions are its forest's, at every threshold and for missing values.",
        tree_laws.predictions_follow_the_model,
        Drawn(_MIXED, 0.3),
        "forest",
    ),
]
