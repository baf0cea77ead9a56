"""The laws of extra-trees, ID3 and optimal trees."""

from collections import Counter
from functools import partial
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.check.conformance import brute_force as brute
from purerf.spec.advanced_trees.optimal import best_tree
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.grow import root_of
from purerf.spec.tree import depth, leaves
from tests import strategies as some
from tests import walking
from tests.spec import corollaries as laws

LABELLED = ["classification"]


@pytest.mark.parametrize(
    "law",
    [
        laws.leaves_partition_the_rows,
        laws.leaves_are_rounded_once,
        laws.the_unseen_follows_the_weight,
        laws.consistent_data_is_fitted_perfectly,
    ],
)
@given(case=some.cases(limits=()), key=some.keys)
def test_extra_trees(law, case, key):
    parameters = case[1] | {"key": key, "thresholds": "midpoint"}
    law(partial(rf.fit_tree, splitter="random"), case[0], parameters)


def test_random_thresholds_are_uniform():
    forest = rf.fit_extra_trees(rf.regression([[10], [14]], [0, 1]), rf.Key(0), n_estimators=4000)
    counts = Counter(int(tree.question.threshold) for tree in forest.trees)
    # Each count has a mean of 1000 and a standard deviation of 27. This allows five of those.
    assert all(abs(counts[whole] - 1000) < 137 for whole in range(10, 14))


categorical = some.datasets(LABELLED, some.CATEGORIES, weights=some.MILD_WEIGHTS).filter(
    some.all_categorical
)


def by_value(cases, feature):
    values = {case.row[feature] for case in cases}
    return [[case for case in cases if case.row[feature] == value] for value in values]


@given(categorical)
def test_id3_asks_about_the_first_feature_of_most_information(data):
    pending = [(rf.fit_id3(data).root, brute.examples_of(data))]
    for node, cases in pending:
        splits = [by_value(cases, feature) for feature in range(len(data.schema.features))]
        losses = {
            f: prod(brute.loss("entropy", group) for group in groups)
            for f, groups in enumerate(splits)
            if groups[1:]
        }
        if isinstance(node, rf.Leaf):
            assert not losses or len({case.target for case in cases}) == 1
            continue
        feature = min(losses, key=losses.get)
        for _ in splits[feature]:
            assert node.question.feature == feature
            members = walking.sides(node.question, cases)[0]
            assert members in splits[feature]
            pending.append((node.left, members))
            node = node.right
        assert node.count == 0


@given(categorical, st.none() | st.integers(0, 2))
def test_the_fast_id3_tree_is_the_defined_one(data, levels):
    literal = rf.fit_id3(data, max_depth=levels, search=rf.literal_search)
    assert rf.fit_id3(data, max_depth=levels) == literal


def test_id3_on_an_unseen_value_and_a_missing_one():
    data = rf.classification(zip([*"aaabb", None], "pqqpqp"), "xyyxxz")
    tree = rf.fit_id3(data)
    assert rf.to_text(tree, max_depth=1).splitlines() == [
        "x0 = 'a': ... (3 samples, 3 leaves)",
        "x0 = 'b': 'x' (2 samples)",
        "x0 is missing: 'z' (1 sample)",
        "any other x0: 'x' (probability 0.5)",
    ]
    assert rf.predict(tree, [["a", "new"], ["new", "q"], [None, "q"]]) == ["y", "x", "z"]
    assert rf.to_dot(tree).count("0 -> ") == 4


def outcomes(cases, width, levels):
    """The errors and the leaves of every tree there is."""
    weights = Counter()
    for case in cases:
        weights[case.target] += case.weight
    found = {(weights.total() - max(weights.values()), 1)}
    for feature in range(width if levels else 0):
        for sides in brute.every_split(cases, feature):
            for left, right in product(*(outcomes(side, width, levels - 1) for side in sides)):
                found.add((left[0] + right[0], left[1] + right[1]))
    return found


def errors(model, data):
    cases = brute.examples_of(data)
    answers = rf.predict(model, [case.row for case in cases])
    return brute.weight([case for case, answer in zip(cases, answers) if answer != case.target])


def tiny(largest):
    values = [*some.NUMBERS, *some.CATEGORIES[:2]]
    return some.datasets(LABELLED, values, weights=some.MILD_WEIGHTS, sizes=(1, largest))


@given(tiny(5), st.integers(0, 3))
def test_no_tree_beats_the_optimal_one(data, levels):
    tree = rf.fit_optimal_tree(data, levels)
    best = min(outcomes(brute.examples_of(data), len(data.schema.features), levels))
    assert (errors(tree, data), len(leaves(tree.root))) == best
    assert depth(tree.root) <= levels


@given(
    some.datasets(LABELLED, [*some.NUMBERS, *some.CATEGORIES[:2]], sizes=(1, 12)), st.integers(1, 2)
)
def test_the_fast_optimal_tree_is_the_defined_one(data, levels):
    tree = rf.fit_optimal_tree(data, levels)
    problem = tree_problem(tree.training, data)
    assert tree.root == best_tree(problem, root_of(problem), levels).tree


@given(tiny(25), st.integers(1, 2), st.sampled_from(["gini", "entropy"]))
def test_greed_never_does_better(data, levels, criterion):
    greedy = rf.fit_tree(data, max_depth=levels, criterion=criterion)
    assert errors(rf.fit_optimal_tree(data, levels), data) <= errors(greedy, data)


@settings(max_examples=50)
@given(some.keys, st.integers(1, 60))
def test_every_scattered_xor_is_solved_at_depth_2(key, size):
    data = rf.xor(key, size)
    assert rf.score(rf.fit_optimal_tree(data, 2), data) == 1


@pytest.mark.parametrize(
    ("data", "levels"),
    [(rf.breast_cancer(), 3), (rf.classification([[str(x)] for x in range(60)], [0, 1] * 30), 1)],
)
def test_too_large_a_search_is_refused(data, levels):
    with pytest.raises(rf.ParameterError, match="past the limit"):
        rf.fit_optimal_tree(data, levels)
