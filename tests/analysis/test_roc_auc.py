"""The area under the ROC curve, against its meaning."""

from fractions import Fraction
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf

CASES = st.tuples(
    st.sampled_from("ab"), st.sampled_from([-1, 0, 0.1, 0.5, 7]), st.sampled_from([0, 0.1, 1, 3])
)


@given(st.lists(CASES, min_size=1).filter(lambda cases: any(weight for *_, weight in cases)))
def test_it_is_the_weight_of_the_pairs_in_order_with_half_of_the_ties(cases):
    pairs = [
        (Fraction(weight) * Fraction(other), Fraction((high > low) + (high >= low), 2))
        for label, high, weight in cases
        for second, low, other in cases
        if (label, second) == ("b", "a")
    ]
    labels, scores, weights = zip(*cases)
    found, total = rf.roc_auc(labels, scores, "ab", weights), sum(weight for weight, _ in pairs)
    assert found == float(sum(w * part for w, part in pairs) / total) if total else isnan(found)


def test_the_metrics_by_name():
    data = rf.classification([[0], [0], [1], [1], [1]], "abbba")
    assert rf.score(rf.fit_tree(data), data, "roc_auc") == 7 / 12
    data = rf.regression([[0]] * 3, [0, 0, 3])
    assert rf.score(rf.fit_tree(data), data, "mean_absolute_error") == 4 / 3
    with pytest.raises(rf.ParameterError, match="metric"):
        rf.score(rf.fit_tree(data), data, "roc_auc")


@pytest.mark.parametrize("scores", [[0.1], [0.1, float("nan")], [0.1, "high"], [(0.5,), (0.5,)]])
def test_bad_scores(scores):
    with pytest.raises(rf.DataError):
        rf.roc_auc("ab", scores)
