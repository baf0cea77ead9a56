"""Keys, and how forests and nodes use them."""

from collections import Counter
from itertools import permutations

import pytest
from attrs import asdict
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.forest import bagged
from purerf.spec.keys import child, draws, permutation, words
from tests import strategies as some


@pytest.mark.parametrize("seed", [-1, 2**128, 1.0, "1", True, None])
def test_a_seed_is_a_128_bit_integer(seed):
    with pytest.raises(rf.ParameterError, match="seed"):
        rf.Key(seed)


@given(some.keys, st.integers(1, 40), st.integers(0, 40))
def test_drawing_on_keeps_what_was_drawn(key, size, count):
    assert draws(key, size, count) == draws(key, size, 50)[:count]
    assert permutation(key, size, min(count, size)) == permutation(key, size, size)[:count]
    assert sorted(permutation(key, size, size)) == list(range(size))


@given(some.keys)
def test_words_that_would_bias_a_draw_are_skipped(key):
    size = 2**63 + 1  # Half of all words are past its only whole multiple.
    assert draws(key, size, 20) == [word for word in words(key, 400) if word < size][:20]


def test_every_order_is_as_likely():
    counts = Counter(tuple(permutation(child(rf.Key(0), index), 3, 3)) for index in range(6000))
    # Each count has a mean of 1000 and a standard deviation of 29. This allows five of those.
    assert all(abs(counts[order] - 1000) < 145 for order in permutations(range(3)))


@given(some.forest_cases())
def test_a_tree_on_a_bag_is_the_tree_on_its_rows_repeated(case):
    data, parameters = case
    forest = rf.fit_forest(data, **parameters)
    last = len(forest.trees) - 1
    bag = bagged(tree_problem(forest.training, data), last, forest.training.max_samples).bag
    parts = (tuple(part[row] for row in bag) for part in (data.rows, data.targets, data.weights))
    settings = asdict(forest.training.limits) | {"criterion": forest.training.criterion}
    alone = rf.fit_tree(rf.Dataset(data.schema, *parts), child(parameters["key"], last), **settings)
    assert alone.root == forest.trees[last]


@given(some.keys)
def test_each_node_breaks_ties_in_its_own_drawn_order(key):
    data = rf.regression([[x] * 6 for x in range(4)], [0, 1, 10, 11])
    root, root_key = rf.fit_tree(data, key).root, child(key, 0)
    for branch, node_key in zip(
        [root, root.left, root.right], [root_key, child(root_key, 0), child(root_key, 1)]
    ):
        assert branch.question.feature == permutation(node_key, 6, 1)[0]


@given(some.keys)
def test_the_draw_goes_on_to_the_first_feature_that_can_split(key):
    data = rf.classification([[7, 7, 7, 7, 0, 0], [7, 7, 7, 7, 1, 0], [7, 7, 7, 7, 1, 1]], "aab")
    order = permutation(child(key, 0), 6, 6)
    expected = 5 if 5 in order[:2] else next(feature for feature in order if feature >= 4)
    assert rf.fit_tree(data, key, max_features=2).root.question.feature == expected
