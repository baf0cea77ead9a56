"""The checks of a forest's feature draws, read off its predictions.

As in `bag_checks`, a right backend breaks a bound less than once in a billion tries.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, combinations, pairwise, product
from math import comb
from operator import sub

from attrs import evolve

from purerf import tolerance
from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.auditing.chance import Count
from purerf.check.case import Case, Parameters
from purerf.check.conformance.bag_checks import (
    COPIES,
    deviation_bound,
    forest_keys,
    need_regression,
    unbagged,
)
from purerf.check.conformance.expectations import expect_answers
from purerf.check.conformance.ladder_tables import table_for, tasks_of
from purerf.check.conformance.subject import Reply, Subject
from purerf.check.conformance.violations import SkipError, UnsuitableError, expect, need
from purerf.spec.data import Dataset, Row, as_numbers
from purerf.spec.keys import Key, draws
from purerf.spec.predict import leaf_for
from purerf.spec.tree import Branch

BATCH = 50  # The trees of each forest, where the draws of many forests are counted together.

# One of 33 trees adds at least ten times as much.
LEAST_INTERACTION = 1e-3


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
    slack = tolerance.count_error(reply.subject.supports.outputs, trees)
    are_whole = all(abs(f * trees - count) <= slack for f, count in zip(fractions, counts))
    expect(
        are_whole and min(counts) >= 0 and sum(counts) == trees,
        f"answers that are the mean of {trees} stumps",
        "answers that no such stumps add up to",
        "votes",
    )
    return counts


def _pooled(
    subject: Subject, case: Case, trees: int, counts_of: Callable[[Reply], list[int]]
) -> list[int]:
    """Add up the counts of as many forests as it takes to have so many trees."""
    keys = forest_keys(case.parameters["key"], trees // case.parameters["n_estimators"])
    forests = (subject.fit(case.data, **case.parameters | {"key": key}) for key in keys)
    return list(map(sum, zip(*map(counts_of, forests))))


def _fits(counts: Sequence[int], chances: Sequence[float]) -> bool:
    """Cumulative counts show a drift, and single ones show a pattern such as odd and even."""
    total = sum(counts)
    gaps = accumulate(count / total - chance for count, chance in zip(counts, chances))
    singles = (Count(count, total, chance) for count, chance in zip(counts, chances))
    has_outlier = any(one.is_certainly_unfair(2 * len(counts)) for one in singles)
    return not has_outlier and max(map(abs, gaps)) <= deviation_bound(total, 2)


def features_are_drawn_evenly(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each feature is as likely as any other to be drawn first.

    A shuffle that swaps each item with any item, and not with a later one, shifts the cumulative
    distribution by 0.07. With 6,000 draws, the bound is 0.043.
    """
    counts = _pooled(subject, Case(data, parameters), 6000, twin_counts)
    expected = f"about {sum(counts) // len(counts)} stumps on each feature"
    expect(_fits(counts, [1 / len(counts)] * len(counts)), expected, counts, "draws")


def ranked(
    max_features: int, features: int = 8, trees: int = BATCH
) -> Callable[[Supports, Key], Case]:
    """Feature i sets row i apart, and gains more than every feature before it."""

    def build(supports: Supports, key: Key) -> Case:
        need_regression(supports)
        need("max_depth" in supports.limits, "max_depth")
        targets = range(features, 2 * features)
        data = regression([*_unit_rows(features), (0,) * features], [*targets, -sum(targets)])
        stumps = {
            "n_estimators": _batch(supports, trees),
            "max_depth": 1,
            "max_features": max_features,
        }
        return Case(data, {"key": key} | stumps | unbagged(supports))

    return build


def _batch(supports: Supports, trees: int = BATCH) -> int:
    return min(supports.largest.trees or trees, trees)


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
    stumps = {1: 500, 2: 2000}.get(wanted, 3000)
    counts = _pooled(subject, Case(data, parameters), stumps, _ranked_counts)
    fitting = [k for k in range(1, features + 1) if _fits(counts, _chances_to_be_best(features, k))]
    usual = [round(chance * sum(counts)) for chance in _chances_to_be_best(features, wanted)]
    hint = f", as if it searched {fitting[0]} features and not {wanted}" if fitting else ""
    symptom = "draws of another size" if fitting else "draws"
    expect(wanted in fitting, f"about {usual} stumps on the features", f"{counts}{hint}", symptom)


def features_are_drawn_at_each_node(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Each node draws afresh, so with one feature at a time some tree uses two.

    The target is the product of two features. Trees that each use one feature give answers that
    are a sum of two effects, and any tree that uses both adds to the interaction.
    """
    need(subject.supports.draws_features == "for each node", "draws for each node")
    both, first, second, neither = subject.fit(data, **parameters).numbers(_CORNERS[::-1])
    has_both = both - first - second + neither > LEAST_INTERACTION
    expect(has_both, "trees that ask about both features", "none that does", "features of a node")


def features_are_drawn_for_each_tree(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Each tree draws its own features once, so with one feature for each no tree uses two."""
    if subject.supports.draws_features != "for each tree":
        raise SkipError("it draws features for each node")
    both, first, second, neither = subject.fit(data, **parameters).numbers(_CORNERS[::-1])
    has_both = abs(both - first - second + neither) > LEAST_INTERACTION
    expect(not has_both, "trees of one feature", "some that ask about both", "features of a tree")
    has_each = min(first, second) - neither > LEAST_INTERACTION
    expect(has_each, "trees on each feature", "none on one of them", "features of a tree")


def further_features_are_drawn(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """If no drawn feature can split, a node draws on, so one feature at a time fits every row."""
    expect_answers(subject.fit(data, **parameters), data.rows[:4], data.targets[:4])


def neighbouring_seeds_share_no_tree(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """Forests from seeds such as 1 and 2 have no tree in common."""
    for seed in 1, 2, parameters["key"].seed // 2:
        one, other = (_trees(subject, data, parameters | {"key": Key(seed + i)}) for i in (0, 1))
        if any(_are_alike(*pair) for trees in (one, other) for pair in combinations(trees, 2)):
            raise UnsuitableError("the trees of one forest repeat each other")
        for (at, tree), (other_at, other_tree) in product(enumerate(one), enumerate(other)):
            shared = f"tree {at} of seed {seed} as tree {other_at} of seed {seed + 1}"
            expect(not _are_alike(tree, other_tree), "other trees", shared, "seeds")


def _trees(subject: Subject, data: Dataset, parameters: Parameters) -> list[Sequence[float]]:
    """Each tree's answers. Without a model, they are what each further tree adds to the sum."""
    reply = subject.fit(data, **parameters)
    if reply.model is not None or data.schema.labels:
        trees = reply.needed_model().trees
        return [[leaf_for(tree, row).value[0] for row in data.rows] for tree in trees]
    sums: list[Sequence[float]] = [[0.0] * len(data.rows)]
    for count in range(1, parameters["n_estimators"] + 1):
        means = subject.fit(data, **parameters | {"n_estimators": count}).numbers(data.rows)
        sums.append([count * mean for mean in means])
    return [list(map(sub, after, before)) for before, after in pairwise(sums)]


def _are_alike(one: Sequence[float], other: Sequence[float]) -> bool:
    return max(abs(a - b) for a, b in zip(one, other)) <= tolerance.count_error("float32", trees=3)


def scattered(supports: Supports, key: Key) -> Case:
    """Random targets on a grid. Two trees answer alike only if they drew nearly the same."""
    rows = list(product(range(2), repeat=9))
    targets = draws(key, 64 if "regression" in tasks_of(supports) else 2, len(rows))
    limit = {"max_depth": 6} if supports.bootstrap == "never" else {}
    data, parameters = table_for(supports, rows, targets, "regression", None, **limit)
    bags = unbagged(supports) if supports.bootstrap == "never" else {}
    return Case(data, parameters | {"key": key, "n_estimators": 3, "max_features": 3} | bags)


def votes_are_as_declared(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A soft vote takes the class of highest mean probability, and a hard vote that of most trees.

    Two stumps in three give the row class 0 with probability 0.6, and the others give it class 1
    for certain. A hard vote goes to 0 and a soft one to 1, unless a sixth of the draws stray.
    """
    reply = subject.fit(data, **parameters)
    (given,), right = reply.predict([(1, 1, 1)]), int(subject.supports.voting == "soft")
    expect(given == right, right, given, "the kind of vote")


def narrow_majority(supports: Supports, key: Key) -> Case:
    """The first two features are twins."""
    if supports.voting is None:
        raise SkipError("it does not declare its voting")
    need("classification" in tasks_of(supports), "classification")
    need("max_depth" in supports.limits, "max_depth")
    rows = [(1, 1, 0)] * 9 + [(1, 1, 1)] + [(0, 0, 0)] * 4
    labelled = evolve(supports, tasks=["classification"])
    data, parameters = with_copies(labelled, rows, [0] * 6 + [1] * 8)
    stumps = {"n_estimators": 400, "max_depth": 1, "max_features": 1}
    return Case(data, parameters | {"key": key} | stumps)


_CORNERS: list[Row] = [(0, 0), (0, 1), (1, 0), (1, 1)]


def product_of_two(supports: Supports, key: Key) -> Case:
    """Without further draws, a tree uses both features half the time."""
    need_regression(supports)
    data, parameters = with_copies(supports, _CORNERS, [0, 0, 0, 1])
    return Case(data, parameters | {"key": key, "n_estimators": 33, "max_features": 1})


def with_a_constant(supports: Supports, key: Key) -> Case:
    """A node that draws only the constant feature must draw again."""
    is_per_node = supports.draws_features == "for each node"
    need(supports.further_draws and is_per_node, "further draws of features")
    data, parameters = with_copies(supports, [(*row, 7) for row in _CORNERS], [0, 1, 10, 11])
    return Case(data, parameters | {"key": key, "n_estimators": 5, "max_features": 1})


def sixteen_twins(supports: Supports, key: Key) -> Case:
    """As many trees on `twins` as one forest should have."""
    return twins(supports, key, 16, _batch(supports))
