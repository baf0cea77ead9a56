"""The laws of isolation forests."""

from collections import Counter
from fractions import Fraction
from itertools import permutations
from math import ceil, isclose, log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.forest_uses.isolation import average_path_length, depth_limit, distinct_draws
from purerf.spec.questions import goes_left
from purerf.spec.tree import Leaf, leaves
from tests import strategies as some

TABLES = some.datasets(weights=[st.just(1)], sizes=(2, 14))


def places(tree, rows, depth=0):
    """Each node, with the rows that reach it and its depth."""
    yield tree, rows, depth
    if not isinstance(tree, Leaf):
        for side, subtree in (True, tree.left), (False, tree.right):
            own = [row for row in rows if goes_left(tree.question, row) == side]
            yield from places(subtree, own, depth + 1)


def mean_depth(cuts, start, stop):
    """Of the rows from `start` to `stop`, when the gaps between them are cut in this order."""
    if stop - start == 1:
        return 0
    cut = next(one for one in cuts if start < one < stop)
    sides = (start, cut), (cut, stop)
    return 1 + sum(Fraction(b - a, stop - start) * mean_depth(cuts, a, b) for a, b in sides)


@pytest.mark.parametrize("count", range(1, 7))
def test_the_average_path_length_is_the_mean_over_all_orders_of_cuts(count):
    depths = [mean_depth(cuts, 0, count) for cuts in permutations(range(1, count))]
    assert average_path_length(count) == Fraction(sum(depths), len(depths))


def test_the_depth_limit_is_the_logarithm_rounded_up():
    assert all(depth_limit(size) == ceil(log2(size)) for size in range(2, 600))


def test_every_sample_is_as_likely():
    counts = Counter(frozenset(distinct_draws(rf.Key(seed), 5, 3)) for seed in range(3000))
    assert {len(sample) for sample in counts} == {3}
    assert len(counts) == 10
    assert all(abs(count - 300) < 5 * 16.5 for count in counts.values())  # Five deviations.


@given(TABLES, some.keys)
def test_a_tree_stops_only_at_equal_rows_or_at_the_depth_limit(data, key):
    (tree,), size = rf.fit_isolation_forest(data, key, n_estimators=1).trees, len(data.rows)
    for node, rows, depth in places(tree, data.rows):
        assert rows
        assert isinstance(node, Leaf) == (len(set(rows)) == 1 or depth == depth_limit(size))
        if isinstance(node, Leaf):
            length = float(depth + average_path_length(len(rows)))
            assert node == Leaf((length,), len(rows), len(rows) / size)


@given(TABLES, some.keys, st.integers(2, 20))
def test_the_score_is_2_to_the_power_of_minus_the_relative_path_length(data, key, most):
    model, size = rf.fit_isolation_forest(data, key, 3, most), min(most, len(data.rows))
    assert all(sum(leaf.count for leaf in leaves(tree)) == size for tree in model.trees)
    for row, score in zip(data.rows, rf.anomaly_scores(model, data.rows)):
        reached = [node for tree in model.trees for node, own, _ in places(tree, [row]) if own]
        length = sum(node.value[0] for node in reached if isinstance(node, Leaf)) / 3
        assert isclose(score, 2 ** -(length / average_path_length(size)), rel_tol=1e-14)
    assert rf.loads(rf.dumps(model)) == model


@given(st.data(), some.keys, st.integers(-40, 40))
def test_scaling_a_feature_by_a_power_of_two_changes_no_score(data, key, power):
    cells = st.none() | st.integers(-9, 9) | st.floats(-1024, 1024, width=32)
    rows = data.draw(st.lists(st.tuples(cells, cells), min_size=4, max_size=16))
    scaled = [(a and a * 2.0**power, b) for a, b in rows]
    one, other = (
        rf.anomaly_scores(rf.fit_isolation_forest(table[2:], key, n_estimators=3), table)
        for table in (rows, scaled)
    )
    assert one == other


def test_either_side_may_take_the_missing_values_and_any_feature_may_be_first():
    rows = [[0, "a", 5], [1, "b", 5], [None, None, None]]
    questions = [tree.question for tree in rf.fit_isolation_forest(rows, rf.Key(0)).trees]
    found = {(type(one).__name__, getattr(one, "missing_left", None)) for one in questions}
    sides = {(kind, side) for kind in ("AtMost", "OneOf") for side in (True, False)}
    assert found == sides | {("IsMissing", None)}
