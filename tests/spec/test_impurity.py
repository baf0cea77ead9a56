"""Gain, entropy, and the exact arithmetic under them."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import log, prod
from math import log2 as float_log2

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from purerf.api.objectives import CRITERIA
from purerf.spec.advanced_trees.other_criteria import AbsoluteError, Poisson, median
from purerf.spec.data import Sample, toy_samples, weight_of
from purerf.spec.impurity import Entropy, Gini, gain, probabilities
from purerf.spec.support.logarithms import LogSum, ln, log2
from tests import strategies as some


@st.composite
def splits(draw, tasks=("classification", "regression")):
    data = draw(some.datasets(tasks=tasks, sizes=(2, 10)))
    rows = zip(data.rows, data.targets, map(Fraction, data.weights))
    samples = [Sample(row, target, weight) for row, target, weight in rows if weight]
    assume(len(samples) > 1)
    cut = draw(st.integers(1, len(samples) - 1))
    criteria = [kind() for kind in CRITERIA.values() if kind.task == data.task]
    if data.task == "regression" and min(data.targets) < 0:
        criteria.remove(Poisson())
    return draw(st.sampled_from(criteria)), samples[:cut], samples[cut:]


@given(splits())
def test_gain_is_never_negative(split):
    assert not gain(*split) < Fraction(0)


@given(splits(tasks=["classification"]))
def test_entropy_gain_is_mutual_information(split):
    _, left, right = split
    total, labels = weight_of(left + right), probabilities(left + right)
    information = LogSum()
    for side in (left, right):
        chance = weight_of(side) / total
        for label, probability in probabilities(side).items():
            joint = chance * probability
            information += joint * log2(joint / (chance * labels[label]))
    assert gain(Entropy(), left, right) == information


@given(st.text("abcd", min_size=1, max_size=12))
def test_gini_is_the_chance_that_two_draws_differ(labels):
    differing = sum(one != other for one, other in product(labels, repeat=2))
    assert Gini().impurity(toy_samples(labels, labels)) == Fraction(differing, len(labels) ** 2)


@given(st.text("abcd", min_size=1, max_size=30))
def test_entropy_as_a_float(labels):
    chances = [count / len(labels) for count in Counter(labels).values()]
    expected = -sum(probability * float_log2(probability) for probability in chances)
    assert float(Entropy().impurity(toy_samples(labels, labels))) == pytest.approx(
        expected, abs=1e-14
    )


@given(splits(tasks=["regression"]))
def test_no_number_has_less_absolute_error_than_the_median(split):
    samples = split[1] + split[2]
    errors = [
        sum(sample.weight * abs(Fraction(sample.target) - center) for sample in samples)
        for center in [median(samples), *(Fraction(sample.target) for sample in samples)]
    ]
    assert AbsoluteError().impurity(samples) * weight_of(samples) == errors[0] == min(errors)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=12))
def test_poisson_impurity_is_half_the_deviance(counts):
    mean = sum(counts) / len(counts)
    halves = [(y * log(y / mean) if y else 0) - y + mean for y in counts]
    impurity = Poisson().impurity(toy_samples(counts, counts))
    assert float(impurity) == pytest.approx(sum(halves) / len(counts), abs=1e-14)


def test_natural_logarithms_compare_exactly_with_fractions():
    ln_2 = Fraction("0.69314718055994530941723212145817656807550013436025")  # Rounded down.
    assert ln_2 < ln(Fraction(2)) < ln_2 + Fraction(1, 10**50)
    assert ln(Fraction(6)) + 1 * Fraction(1) == ln(Fraction(2)) + ln(Fraction(3)) + Fraction(1)
    with pytest.raises(TypeError, match="base 2 and to base e"):
        ln(Fraction(2)) + log2(Fraction(2))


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
