"""`check.bounds` agrees with trying every row, and holds when its budget runs out."""

import json
from itertools import product
from math import inf

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.check.inputs.values import positions
from purerf.check.proofs.search import Budget, Piece, boxes_above
from purerf.check.reference import Reference
from purerf.spec.boosting.sums import Sum
from purerf.spec.proofs.boxes import extremes
from tests.check.handmade import (
    EVERY_ROW,
    KINDS,
    NUMBERS,
    random_model,
    split,
    summed,
    tiny_models,
    trees,
    with_leaves,
    with_tree,
)

ends = st.lists(st.sampled_from(NUMBERS), min_size=2, max_size=2).map(sorted)
ranges = st.fixed_dictionaries(
    {},
    optional={
        "x": st.builds(lambda two, gaps: (*two, *gaps), ends, st.sampled_from([(), (None,)])),
        "y": st.sampled_from([*NUMBERS, None]),
        "c": st.lists(st.sampled_from([0, 1, 2, 3.5, None]), min_size=1),
    },
)


def is_within(row, within):
    x, y, c = row
    low, high, *gaps = within.get("x", (-inf, inf, None))
    has_x = bool(gaps) if x is None else low <= x <= high
    return has_x and y == within.get("y", y) and c in within.get("c", [c])


@given(tiny_models(), ranges, st.integers(0, 2))
def test_the_bounds_are_the_least_and_the_greatest_of_every_row(model, within, position):
    labels = model.schema.labels
    output = position % len(labels) if labels else 0
    found = check.bounds(model, within=within, label=labels[output] if labels else None)
    every = [one[output] for one in outputs(model, [r for r in EVERY_ROW if is_within(r, within)])]
    assert (found.low, found.high, found.exact) == (min(every), max(every), True)
    for attained, limit in (found.lowest, found.low), (found.highest, found.high):
        assert is_within(attained.row, within)
        assert outputs(model, [attained.row])[0][output] == attained.value == limit
    if not within and not model.readings:
        assert (found.low, found.high) == extremes(model, output)


@pytest.mark.slow
@given(tiny_models(), ranges, st.data())
def test_the_same_for_a_difference(model, within, data):
    (leaves,) = {kind[2] for kind in KINDS if kind[:2] == (model.schema.labels, model.combination)}
    other = with_tree(model, 0, data.draw(trees(leaves)))
    label = model.schema.labels[-1] if model.schema.labels else None
    found = check.bounds(model, minus=other, within=within, label=label)
    one, two = Reference(model), Reference(other)
    rows = [row for row in EVERY_ROW if is_within(row, within)]
    every = [one.scores(row)[-1] - two.scores(row)[-1] for row in rows]
    assert found.exact
    assert (found.low, found.high) == pytest.approx((min(every), max(every)), abs=1e-12)


@pytest.mark.slow
@given(tiny_models(), st.integers(0, 60))
def test_the_limits_hold_whatever_the_budget(model, budget):
    label = model.schema.labels[-1] if model.schema.labels else None
    found, every = check.bounds(model, label=label, budget=budget), outputs(model, EVERY_ROW)
    least, greatest = min(one[-1] for one in every), max(one[-1] for one in every)
    assert found.low <= least <= found.lowest.value
    assert found.highest.value <= greatest <= found.high
    assert not found.exact or (found.lowest.value, found.highest.value) == (least, greatest)


def partition(masks):
    """A function of three features of four values, with a piece on each side of each mask."""
    return list(product(*([(at, mask), (at, 15 ^ mask)] for at, mask in masks.items())))


@given(st.lists(st.dictionaries(st.integers(0, 2), st.integers(1, 14), max_size=2)), st.data())
def test_the_search_gives_each_row_above_the_level_once(masks, data):
    values = st.integers(-3, 3)
    functions = [[Piece(data.draw(values), dict(box)) for box in partition(one)] for one in masks]

    def rows_in(box):
        return list(product(*(positions(box.get(at, 15)) for at in range(3))))

    def total(row):
        return sum(value for pieces in functions for value, box in pieces if row in rows_in(box))

    boxes = boxes_above(functions, lambda: 0, Budget(10**6))
    found = sorted((row, value) for value, box in boxes for row in rows_in(box))
    assert found == [(row, total(row)) for row in rows_in({}) if total(row) > 0]


def test_a_spent_budget_leaves_proven_limits():
    model = random_model(0, 15, 4)
    rough, fine = check.bounds(model, budget=2000), check.bounds(model)
    assert (rough.exact, fine.exact, "larger budget" in str(rough)) == (False, True, True)
    assert rough.low < fine.low <= rough.lowest.value < rough.highest.value
    assert rough.highest.value <= fine.high < rough.high


def test_the_highest_row_may_not_have_the_highest_exact_sum():
    """Each small leaf is lost in float32, where the one that is less than their sum is not."""
    small = [split(0, 0, 0.4, 0)] * 5
    model = summed(*small, split(0, 0, 0, 1), base=2.0**23, float32=True)
    found = check.bounds(model)
    assert (found.low, found.high, found.highest.row[0] > 0) == (2**23, 2**23 + 1, True)


def test_where_very_many_rows_tie_the_limit_allows_for_rounding():
    pairs = [
        split(at, 0, split(at + 1, 0, 0.1, 0), split(at + 1, 0, 0, 0.1)) for at in range(0, 20, 2)
    ]
    found = check.bounds(summed(*pairs, features=20))
    assert found.exact
    assert 0 < found.high - found.highest.value < 1e-12


def test_what_two_models_share_cancels():
    model = random_model(0, 200, 5)
    shifted = evolve(model, trees=(*model.trees[::-1], split(0, 1, -0.25, 0.5)))
    found = check.bounds(shifted, minus=model, budget=10_000)
    assert (found.low, found.high) == pytest.approx((-0.25, 0.5))
    assert found.exact


def test_the_first_labels_score_is_the_negative_of_the_seconds():
    model = summed(split(0, 0, 1, 2), link="logistic", labels=("a", "b"))
    found = check.bounds(model, minus=with_leaves(model, lambda x: 0), label="a")
    assert (found.low, found.high) == (-2, -1)


def test_scores_on_different_scales_are_refused():
    model = summed(split(0, 0, 1, 2))
    with pytest.raises(rf.ParameterError, match="different scales"):
        check.bounds(model, minus=evolve(model, combination=Sum((0.0,), "exp")))
    assert json.dumps(check.bounds(model).as_data())
