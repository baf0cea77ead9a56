"""The checks of a forest's feature draws, read off its predictions.

As in `bag_checks`, a right backend breaks a bound less than once in a billion tries.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import comb

from purerf import tolerance
from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.case import Case, Parameters
from purerf.check.conformance.bag_checks import (
    COPIES,
    deviation_bound,
    forest_keys,
    need_regression,
    unbagged,
)
from purerf.check.conformance.expectations import expect_answers
from purerf.check.conformance.ladder_tables import table_for
from purerf.check.conformance.subject import Reply, Subject
from purerf.check.conformance.violations import expect, need
from purerf.spec.data import Dataset, Row, as_numbers
from purerf.spec.keys import Key
from purerf.spec.tree import Branch


def with_copies(supports: Supports, rows: Sequence[Row], targets: Sequence[int]) -> Case:
    """A case in which every tree sees every row, even if the backend always draws bags."""
    if supports.bootstrap == "always":
        return table_for(supports, [*rows] * COPIES, [*targets] * COPIES)
    return table_for(supports, rows, targets, **unbagged(supports))


def twins(supports: Supports, key: Key, features: int, trees: int) -> Case:
    """Every feature separates the two rows, so each tree is a stump on the first one drawn."""
    data, parameters = with_copies(supports, [(0,) * features, (1,) * features], [0, 1])
    return Case(data, parameters | {"key": key, "n_estimators": trees, "max_features": 1})


def _unit_rows(count: int) -> list[Row]:
    return [tuple(int(column == row) for column in range(count)) for row in range(count)]


def root_features(reply: Reply) -> list[int]:
    """The feature that each tree of a model asks about first, or -1 for a lone leaf."""
    trees = reply.needed_model().trees
    return [tree.question.feature if isinstance(tree, Branch) else -1 for tree in trees]


def twin_counts(reply: Reply) -> list[int]:
    """How many trees of a forest on `twins` ask about each feature.

    A row that has a 1 in one feature alone gets a 1 from just the trees that ask about it.
    """
    features = len(reply.data.schema.features)
    if reply.data.schema.labels:
        counts = Counter(root_features(reply))
        return [counts[feature] for feature in range(features)]
    return _whole_counts(reply, reply.numbers(_unit_rows(features)))


def _whole_counts(reply: Reply, fractions: Sequence[float]) -> list[int]:
    trees = reply.parameters["n_estimators"]
    counts = [round(fraction * trees) for fraction in fractions]
    slack = tolerance.COUNT_ERRORS[reply.subject.supports.outputs]
    are_whole = all(abs(f * trees - count) <= slack for f, count in zip(fractions, counts))
    expect(
        are_whole and min(counts) >= 0 and sum(counts) == trees,
        f"answers that are the mean of {trees} stumps",
        "answers that no such stumps add up to",
        "votes",
    )
    return counts


def _pooled(
    subject: Subject, case: Case, draws: int, counts_of: Callable[[Reply], list[int]]
) -> list[int]:
    """Add up the counts of as many forests as it takes to make so many draws."""
    keys = forest_keys(case.parameters["key"], draws // case.parameters["n_estimators"])
    forests = (subject.fit(case.data, **case.parameters | {"key": key}) for key in keys)
    return list(map(sum, zip(*map(counts_of, forests))))


def _fits(counts: Sequence[int], chances: Sequence[float]) -> bool:
    draws = sum(counts)
    gaps = accumulate(count / draws - chance for count, chance in zip(counts, chances))
    return max(map(abs, gaps)) <= deviation_bound(draws)


def features_are_drawn_evenly(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each feature is as likely as any other to be drawn first.

    A shuffle that swaps each item with any item, and not with a later one, shifts the cumulative
    distribution by 0.07. With 6,000 draws, the bound is 0.042.
    """
    counts = _pooled(subject, Case(data, parameters), 6000, twin_counts)
    expected = f"about {sum(counts) // len(counts)} stumps on each feature"
    expect(_fits(counts, [1 / len(counts)] * len(counts)), expected, counts, "draws")


def ranked(max_features: int) -> Callable[[Supports, Key], Case]:
    """Feature i sets row i apart, and gains more than every feature before it."""

    def build(supports: Supports, key: Key) -> Case:
        need_regression(supports)
        need("max_depth" in supports.limits, "max_depth")
        targets = range(8, 16)
        data = regression([*_unit_rows(8), (0,) * 8], [*targets, -sum(targets)])
        stumps = {"n_estimators": _batch(supports), "max_depth": 1, "max_features": max_features}
        return Case(data, {"key": key} | stumps | unbagged(supports))

    return build


def _batch(supports: Supports) -> int:
    return min(supports.largest.trees or 50, 50)


def _ranked_counts(reply: Reply) -> list[int]:
    """The targets add up to zero. So a stump on feature i gives row i its target y, and gives
    -y / p to each of the p other rows."""
    *answers, last = reply.numbers(reply.data.rows)
    scale = 1 + 1 / len(answers)
    targets = as_numbers(reply.data.targets)
    return _whole_counts(reply, [(one - last) / (y * scale) for one, y in zip(answers, targets)])


def _chances_to_be_best(features: int, drawn: int) -> list[float]:
    return [comb(weaker, drawn - 1) / comb(features, drawn) for weaker in range(features)]


def max_features_are_searched(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A node takes the best of exactly max_features features.

    The features are ranked, so how often each is taken shows how many it had to beat.
    """
    features, wanted = len(data.schema.features), parameters["max_features"]
    draws = 500 if wanted == 1 else 3000
    counts = _pooled(subject, Case(data, parameters), draws, _ranked_counts)
    fitting = [k for k in range(1, features + 1) if _fits(counts, _chances_to_be_best(features, k))]
    usual = [round(chance * sum(counts)) for chance in _chances_to_be_best(features, wanted)]
    hint = f", as if it searched {fitting[0]} features and not {wanted}" if fitting else ""
    expect(wanted in fitting, f"about {usual} stumps on the features", f"{counts}{hint}", "draws")


def features_are_drawn_at_each_node(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Each node draws afresh, so with one feature at a time some tree uses two.

    The target is the product of two features. Trees that each use one feature give answers that
    are a sum of two effects, and any tree that uses both adds to the interaction.
    """
    both, first, second, neither = subject.fit(data, **parameters).numbers(_CORNERS[::-1])
    interaction = both - first - second + neither
    expect(interaction > 1e-3, "trees that ask about both features", "none that does", "draws")


def further_features_are_drawn(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """If no drawn feature can split, a node draws on, so one feature at a time fits every row."""
    expect_answers(subject.fit(data, **parameters), data.rows[:4], data.targets[:4])


_CORNERS: list[Row] = [(0, 0), (0, 1), (1, 0), (1, 1)]


def product_of_two(supports: Supports, key: Key) -> Case:
    """Without further draws, a tree uses both features half the time."""
    need_regression(supports)
    data, parameters = with_copies(supports, _CORNERS, [0, 0, 0, 1])
    return Case(data, parameters | {"key": key, "n_estimators": 33, "max_features": 1})


def with_a_constant(supports: Supports, key: Key) -> Case:
    """A node that draws only the constant feature must draw again."""
    need(supports.further_draws, "further draws of features")
    data, parameters = with_copies(supports, [(*row, 7) for row in _CORNERS], [0, 1, 10, 11])
    return Case(data, parameters | {"key": key, "n_estimators": 5, "max_features": 1})


def sixteen_twins(supports: Supports, key: Key) -> Case:
    """As many trees on `twins` as one forest should have."""
    return twins(supports, key, 16, _batch(supports))
