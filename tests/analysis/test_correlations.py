"""Correlations and their groups, against the plain way of getting them."""

import statistics
import tracemalloc
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from tests import strategies as some

tables = some.datasets(
    values=[st.integers(0, 3), st.sampled_from("ab")],
    weights=[st.just(1)],
    sizes=(4, 9),
    feature_counts=(2, 5),
)


@given(tables)
def test_pearson_is_on_the_rows_that_have_both_values(data):
    columns = zip(data.schema.features, zip(*data.rows))
    numeric = {feature.name: column for feature, column in columns if feature.kind == "numeric"}
    found = rf.feature_correlations(data, "pearson")
    assert (sorted(found), len(found)) == (list(permutations(numeric, 2)), len(list(found)))
    assert ("x0", "x0") not in found
    for one, other in found:
        pairs = [pair for pair in zip(numeric[one], numeric[other]) if None not in pair]
        defined = len(pairs) >= 5 and all(len(set(side)) > 1 for side in zip(*pairs))
        expected = statistics.correlation(*zip(*pairs)) if defined else 0
        assert found[one, other] == pytest.approx(expected, abs=1e-12)


@given(tables, st.sampled_from([0.3, 0.6, 1]))
def test_groups_are_the_connected_components(data, threshold):
    group_of = {name: {name} for name in data.schema.names}
    for (one, other), correlation in rf.feature_correlations(data).items():
        if round(abs(correlation), 12) >= threshold:
            group_of |= dict.fromkeys(joined := group_of[one] | group_of[other], joined)
    groups = rf.correlated_groups(data, threshold)
    assert sorted(groups.values()) == sorted({tuple(sorted(one)) for one in group_of.values()})
    assert all(name in members for name, members in groups.items())


def test_memory_follows_the_columns_and_not_their_pairs():
    def peak(count):
        rows = [[hash((row, column)) % 97 for column in range(count)] for row in range(8)]
        data = rf.regression(rows, range(8))
        tracemalloc.start()
        rf.correlated_groups(data)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(200) < 8 * peak(50)
