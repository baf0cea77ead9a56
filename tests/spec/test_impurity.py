"""Gain, entropy, and the exact arithmetic under them."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import log2 as float_log2
from math import prod

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from purerf.spec.data import column, samples_of, usable_rows, weight_of
from purerf.spec.impurity import entropy, gain, gini, shares_of
from purerf.spec.logarithms import LogSum, log2
from tests import strategies as some


@st.composite
def splits(draw, tasks=("classification", "regression")):
    data = draw(some.datasets(tasks=tasks, sizes=(2, 10)))
    samples = samples_of(data, usable_rows(data))
    assume(len(samples) > 1)
    cut = draw(st.integers(1, len(samples) - 1))
    return draw(some.criteria(data)), samples[:cut], samples[cut:]


@given(splits())
def test_gain_is_never_negative(split):
    assert not gain(*split) < Fraction(0)


@given(splits(tasks=["classification"]))
def test_entropy_gain_is_mutual_information(split):
    _, left, right = split
    total, labels = weight_of(left + right), shares_of(left + right)
    information = LogSum()
    for side in (left, right):
        chance = weight_of(side) / total
        for label, share in shares_of(side).items():
            joint = chance * share
            information += joint * log2(joint / (chance * labels[label]))
    assert gain("entropy", left, right) == information


@given(st.text("abcd", min_size=1, max_size=12))
def test_gini_is_the_chance_that_two_draws_differ(labels):
    differing = sum(one != other for one, other in product(labels, repeat=2))
    assert gini(shares_of(column(labels, labels))) == Fraction(differing, len(labels) ** 2)


@given(st.text("abcd", min_size=1, max_size=30))
def test_entropy_as_a_float(labels):
    shares = [count / len(labels) for count in Counter(labels).values()]
    expected = -sum(share * float_log2(share) for share in shares)
    assert float(entropy(shares_of(column(labels, labels)))) == pytest.approx(expected, abs=1e-14)


terms = st.lists(st.tuples(st.integers(-6, 6), st.integers(1, 36)), max_size=5).map(tuple)


@given(terms, terms)
def test_logarithms_compare_as_products_of_powers(one, other):
    a, b = (prod(Fraction(base) ** power for power, base in side) for side in (one, other))
    one, other = LogSum(one), LogSum(other)
    assert (one < other, one == other, one > other) == (a < b, a == b, a > b)


def test_logarithms_compare_where_the_powers_could_never_be_written_out():
    huge = 10**300
    assert LogSum(((huge, 6),)) == LogSum(((huge, 2), (huge, 3)))
    assert LogSum(((huge, huge + 1),)) > LogSum(((huge, huge), (1, 2)))  # e > 2
    assert LogSum(((huge, huge + 1),)) < LogSum(((huge, huge), (1, 3)))  # e < 3
