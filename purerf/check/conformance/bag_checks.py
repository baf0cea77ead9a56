"""The checks of a forest's bags and votes. They allow every random stream.

Those about draws use tables on which a prediction spells out what was drawn. If its draws are
independent, a right backend breaks one of their bounds less than once in a billion tries.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from math import log, sqrt

from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.auditing.chance import Count
from purerf.check.case import Case, Parameters
from purerf.check.conformance.expectations import (
    expect_a_clean_audit,
    expect_answers,
    expect_one_of,
    expect_tree_count,
)
from purerf.check.conformance.ladder_tables import table_for
from purerf.check.conformance.subject import Subject
from purerf.check.conformance.tree_checks import greedy_answers, training_answers
from purerf.check.conformance.violations import SkipError, UnsuitableError, expect, need
from purerf.check.strategies import build
from purerf.spec.data import Dataset, as_numbers
from purerf.spec.keys import Key, child, words
from purerf.tolerance import FALSE_ALARM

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
    need(subject.supports.subsample is None, "bags with replacement")
    size, bags = len(data.rows), []
    for key in forest_keys(parameters["key"], 150):
        (mean,) = subject.fit(data, **parameters | {"key": key}).numbers(data.rows[:1])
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


def bags_are_drawn_without_replacement(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Each tree has a bag of its own, which holds the declared fraction of the rows, once each.

    The feature is constant and target i is 8**i, so no two bags have the same mean.
    """
    fraction, size = subject.supports.subsample, len(data.rows)
    if fraction is None:
        raise SkipError("it declares no subsample")

    def bags_of(trees: int) -> Iterator[set[int] | None]:
        for key in forest_keys(parameters["key"], 150):
            reply = subject.fit(data, **parameters | {"key": key, "n_estimators": trees})
            yield _bag_with_mean(data, *reply.numbers(data.rows[:1]))

    bags = list(bags_of(1))
    # A coin for each row can leave a bag empty, and then the answer may be anything.
    empty, bound = (1 - fraction) ** size, deviation_bound(len(bags) * size, size)
    strange = Count(bags.count(None), len(bags), empty)
    is_usual = strange.hits <= strange.expected or not strange.is_certainly_unfair(1)
    expect(is_usual, "the mean of some rows", f"{strange.hits} of 150 other answers", "bags")
    sizes = [len(bag or ()) for bag in bags]
    is_fixed = len(set(sizes)) == 1 and abs(sizes[0] - fraction * size) < 1
    held = sum(sizes) / (len(bags) * size)
    expected = f"bags that hold {fraction} of the rows"
    expect(is_fixed or abs(held - fraction) <= bound + empty, expected, f"{held:.3f}", "bags")
    times = [sum(row in bag for bag in filter(None, bags)) for row in range(size)]
    is_even = not any(Count(one, sum(times), 1 / size).is_certainly_unfair(size) for one in times)
    expect(is_even, "about as many draws of each row", times, "bags")
    expect(None in bags_of(2), "two bags for two trees", "the mean of one bag", "bags")


def _bag_with_mean(data: Dataset, mean: float) -> set[int] | None:
    targets, rows = as_numbers(data.targets), range(len(data.rows))
    bags = (bag for size in rows for bag in combinations(rows, size + 1))
    fitting = (bag for bag in bags if abs(sum(targets[i] for i in bag) - mean * len(bag)) < 0.1)
    return next(map(set, fitting), None)


def each_tree_has_its_own_bag(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The mean of many trees on a constant feature is near the mean of the targets."""
    need(subject.supports.subsample is None, "bags with replacement")
    (given,), size = subject.fit(data, **parameters).numbers(data.rows[:1]), len(data.rows)
    bound = deviation_bound(size * parameters["n_estimators"])
    expect(abs(given - 1 / size) <= bound, f"about {1 / size:.3f}", given, "bags")


def bags_keep_the_weights(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A row's weight counts once: in its chance to be drawn, or else in the tree.

    Half the rows have target 1 and weight 3, and half have target 0 and weight 1. A tree's answer
    is then 3k / (n + 2k) for k draws of the first half. One draw moves that by at most 3 / n, and
    its mean is within 0.01 of 3/4.
    """
    (given,) = subject.fit(data, **parameters).numbers(data.rows[:1])
    step = 3 / (subject.supports.subsample or 1)
    bound = 0.01 + step * deviation_bound(len(data.rows) * parameters["n_estimators"])
    expect(abs(given - 0.75) <= bound, "about 0.75, the weighted mean", given, "bags by weight")


def a_forest_fits_repeated_rows(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """If every row has so many copies that each bag holds one, a forest fits every row."""
    target_of = dict(zip(data.rows, data.targets))
    rows, targets = list(target_of), list(target_of.values())
    reply = subject.fit(build(data.task, rows * COPIES, targets * COPIES), **parameters)
    if (None,) in rows and not reply.profile.missing_alone:
        raise UnsuitableError("it never sets missing values apart")
    expect_answers(reply, rows, targets)


def a_forest_averages_its_trees(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With nothing drawn and no tie to break, a forest answers as one tree does."""
    reply = subject.fit(data, **parameters)
    options = greedy_answers(reply, data)
    if len(options) > 1 and parameters["n_estimators"] > 1:
        raise UnsuitableError("every table that was tried has tied splits")
    expect_one_of(reply, options, training_answers(reply))
    expect_a_clean_audit(reply)


def forests_pass_an_audit(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each tree of a forest is a right one for its own bag."""
    reply = subject.fit(data, **parameters)
    reply.needed_model()
    expect_tree_count(reply)
    expect_a_clean_audit(reply)


def bagged_trees_keep_to_limits(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Whatever its bag, a tree has no more leaves than a limit allows, and no fewer than two.

    The table is a line, and a bag of it holds over a third of its rows.
    """
    size, limits = len(data.rows), subject.supports.limits
    trials = [
        ("max_depth", 1, 2),
        ("min_samples_leaf", size // 8, 8),
        ("min_samples_leaf", size // 2 + 1, 1),
        ("min_samples_split", size // 3, size),
        ("min_samples_split", size + 1, 1),
        ("min_impurity_decrease", size * size, 1),
        ("max_leaf_nodes", 3, 3),
        ("min_weight_fraction_leaf", 0.3, 3),
    ]
    need(any(name in limits for name, _, _ in trials), "limits on a forest's trees")
    for name, value, most in (trial for trial in trials if trial[0] in limits):
        count = len(set(subject.fit(data, **parameters | {name: value}).predict(data.rows)))
        expect(count <= most, f"at most {most} different answers", count, "too many leaves")
        expect(count >= min(2, most), "a split", "one answer for every row", "too few leaves")


def line(supports: Supports, key: Key) -> Case:
    """One tree of 512 rows. Their 16 values let it have more leaves than any limit allows."""
    values = [row % 16 for row in range(512)]
    data, parameters = table_for(supports, [(value,) for value in values], values)
    return Case(data, parameters | {"key": key, "n_estimators": 1} | bagged(supports))


def constant_feature(
    targets: list[int], trees: int, weights: list[int] | None = None
) -> Callable[[Supports, Key], Case]:
    """No tree can split, so each answers with the mean of its bag."""

    def case(supports: Supports, key: Key) -> Case:
        need_regression(supports)
        need(supports.weights or not weights, "weights")
        data = regression([(0,)] * len(targets), targets, weights=weights)
        return Case(data, {"key": key, "n_estimators": trees} | bagged(supports))

    return case
