"""The laws of any right forest and any right boosting. They allow every random stream.

The laws about draws use tables on which a prediction spells out what was drawn. Their bounds
come from Hoeffding's inequality, so a right backend breaks one less than once in a billion.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import log, sqrt
from typing import Any

from hypothesis import strategies as st

from purerf.api.datasets import regression
from purerf.check.kit import brute_force as brute
from purerf.check.kit import tables, tree_laws
from purerf.check.kit.adapter import Fitted, Subject, Supports
from purerf.check.kit.law import Law, Parameters, expect, law_of
from purerf.check.strategies import Case
from purerf.spec.data import Dataset
from purerf.spec.keys import Key, child, words

keys = st.builds(Key, st.integers(0, 2**31 - 1))


def _stray(draws: int) -> float:
    """How far a mean may stray, if each of so many draws can move it by 1 / draws."""
    return sqrt(log(2e10) / (2 * draws))


def _other_keys(key: Key, count: int) -> list[Key]:
    return [Key(word % 2**31) for word in words(child(key, 0), count)]


def bags_are_n_draws_with_replacement(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A bag is n even draws with replacement, and so holds 1 - (1 - 1/n)**n of the rows.

    The feature is constant and target i is 8**i, so n times a tree's answer has the count of
    row i as its digit i.
    """
    size, bags = len(data.rows), []
    for key in _other_keys(parameters["key"], 150):
        (mean,) = subject.fit(data, **parameters | {"key": key}).predict(data.rows[:1])
        bags.append([round(mean * size) >> 3 * row & 7 for row in range(size)])
        whole = abs(mean * size - round(mean * size)) < 0.1
        expect(whole and sum(bags[-1]) == size, f"the mean of {size} draws", mean)
    stray, share = _stray(size * len(bags)), 1 - (1 - 1 / size) ** size
    held = sum(count > 0 for bag in bags for count in bag) / (size * len(bags))
    expect(
        abs(held - share) <= stray, f"bags that hold about {share:.3f} of the rows", f"{held:.3f}"
    )
    totals = list(map(sum, zip(*bags)))
    even = all(abs(total / sum(totals) - 1 / size) <= stray for total in totals)
    expect(even, f"about {len(bags)} draws of each row", totals)


def each_tree_has_its_own_bag(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The mean of many trees on a constant feature is near the mean of the targets."""
    (given,), size = subject.fit(data, **parameters).predict(data.rows[:1]), len(data.rows)
    expect(
        abs(given - 1 / size) <= _stray(size * parameters["n_estimators"]),
        f"about {1 / size:.3f}",
        given,
    )


def features_are_drawn_evenly(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With one feature for each node, half of many stumps ask about the weaker of two.

    A stump on the strong feature answers 0.5 for the first row, and one on the weak answers 5.
    """
    (given,) = subject.fit(data, **parameters).predict(data.rows[:1])
    share = (given - 0.5) / 4.5
    expect(
        abs(share - 0.5) <= _stray(parameters["n_estimators"]), "about half", f"{share:.3f} of them"
    )


def features_are_drawn_at_each_node(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Each node draws afresh, and draws on if it must, so one feature at a time fits every row."""
    given = subject.fit(data, **parameters).predict(data.rows)
    tree_laws.expect_one_of(
        [[[target] for target in data.targets]], given, tree_laws.closeness(subject, data)
    )


def forests_pass_an_audit(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each tree of a forest is a right one for its own bag."""
    subject(data, **parameters)
    tree_laws.expect_a_clean_audit(subject.fit(data, **parameters), data, parameters)


def a_forest_averages_its_trees(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With nothing drawn and no tie to break, a forest answers as one tree does."""
    fitted, cases = subject.fit(data, **parameters), brute.cases_of(data)
    options = list(tree_laws.greedy_answers(cases, bool(data.schema.labels), parameters, fitted))
    if len(options) == 1:
        tree_laws.expect_one_of(
            options, fitted.predict(data.rows), tree_laws.closeness(subject, data)
        )


def rounds_fit_the_residuals(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Boosting starts at the mean, and each round adds part of a greedy tree on the residuals."""
    fitted, cases = subject.fit(data, **parameters), brute.cases_of(data)
    mean = sum(Fraction(case[1]) * case[2] for case in cases) / brute.weight(cases)
    options = [
        [[float(score)] for score in one]
        for one in _boosted([mean] * len(cases), cases, parameters, fitted)
    ]
    given = fitted.predict([case[0] for case in cases])
    tree_laws.expect_one_of(options, given, tree_laws.closeness(subject, data))
    tree_laws.expect_a_clean_audit(fitted, data, parameters)


def _boosted(
    scores: list[Fraction], cases: brute.Cases, parameters: Parameters, fitted: Fitted
) -> Iterator[list[Fraction]]:
    if not parameters["n_estimators"]:
        yield scores
        return
    residuals = [(row, Fraction(y) - score, w) for (row, y, w), score in zip(cases, scores)]
    needs_gain, rate = (
        fitted.profile.smallest_gain is not None,
        Fraction(parameters["learning_rate"]),
    )
    for partition in brute.greedy_partitions(
        residuals, parameters | {"criterion": "squared_error"}, needs_gain
    ):
        steps: dict[int, Fraction] = {}
        for leaf in partition:
            members = [residuals[at] for at in leaf]
            steps |= dict.fromkeys(leaf, sum(y * w for _, y, w in members) / brute.weight(members))
        moved = [score + rate * steps[at] for at, score in enumerate(scores)]
        yield from _boosted(
            moved, cases, parameters | {"n_estimators": parameters["n_estimators"] - 1}, fitted
        )


def _on(rows: list[tuple[int, ...]], targets: list[int], **parameters: Any) -> tables.Cases:
    """One fixed table, under different keys."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        tables.need("regression" in supports.tasks, "regression")
        tables.need("max_depth" in supports.limits or "max_depth" not in parameters, "max_depth")
        return keys.map(lambda key: (regression(rows, targets), parameters | {"key": key}))

    return cases


def _forests(**fixed: Any) -> tables.Cases:
    given = {"key": keys, "n_estimators": st.integers(2, 3)} | {
        n: st.just(v) for n, v in fixed.items()
    }
    return tables.plain(fixed=given)


def _boosting(supports: Supports) -> st.SearchStrategy[Case]:
    given: dict[str, Any] = {
        "n_estimators": st.integers(1, 2),
        "learning_rate": st.sampled_from([0.25, 0.5, 1.0]),
        "max_depth": st.integers(1, 2),
    }
    drawn = tables.cases_of(supports, ["regression"], fixed=given)
    return drawn.map(lambda case: (case[0], {name: case[1][name] for name in given}))


_FIXED: dict[str, Any] = {"kind": "forest", "shrinks": False}
_ONE_FEATURE: dict[str, Any] = {"max_features": 1, "bootstrap": False}
_CORNERS: list[tuple[int, ...]] = [(0, 0), (0, 1), (1, 0), (1, 1)]

LAWS: list[Law] = [
    law_of(
        bags_are_n_draws_with_replacement,
        _on([(0,)] * 6, [8**row for row in range(6)], n_estimators=1),
        effort=0.01,
        **_FIXED,
    ),
    law_of(
        each_tree_has_its_own_bag,
        _on([(0,)] * 6, [1, 0, 0, 0, 0, 0], n_estimators=200),
        effort=0.1,
        **_FIXED,
    ),
    law_of(
        features_are_drawn_evenly,
        _on(_CORNERS, [0, 1, 10, 11], n_estimators=200, max_depth=1, **_ONE_FEATURE),
        effort=0.03,
        **_FIXED,
    ),
    law_of(
        features_are_drawn_at_each_node,
        _on([(*row, 7) for row in _CORNERS], [0, 1, 10, 11], n_estimators=5, **_ONE_FEATURE),
        effort=0.1,
        **_FIXED,
    ),
    law_of(
        a_forest_averages_its_trees,
        _forests(bootstrap=False, max_features=None),
        kind="forest",
        effort=0.5,
    ),
    law_of(forests_pass_an_audit, _forests(max_features=1), kind="forest", effort=0.5),
    Law(
        "the_key_decides_the_forest",
        "The same key gives the same forest, whatever was fitted in between.",
        tree_laws.fitting_again_changes_nothing,
        _forests(max_features=1),
        "forest",
        0.3,
    ),
    law_of(rounds_fit_the_residuals, _boosting, kind="boosting"),
]
