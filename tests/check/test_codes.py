"""A backend or a model for each code that no other test shows."""

from math import inf, isnan

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.spec.data import Feature, Schema
from purerf.spec.predict import Vote
from purerf.spec.questions import OneOf
from purerf.spec.support.source import Source
from tests.check.handmade import codes, leaf, split, summed

STEPS = summed(split(0, 0.5, split(1, 2.5, 1, 2), split(1, 4.5, 4, 8)), features=2)
COLOURS = evolve(
    summed(rf.Branch(OneOf(0, frozenset(["red"])), leaf(1), leaf(5))),
    schema=Schema((Feature("colour", "categorical", ("blue", "red")),)),
)
# This library rounds its inputs, so the last float32 on the left has doubles on both sides of it.
ROUNDING = evolve(
    summed(split(0, 0.30000002682209015, 1, 5), features=1), source=Source(float32_inputs=True)
)


def answers(model, rows):
    return outputs(model, rows)


def explanations(model, rows):
    return rf.shap_values(model, rows, [rows_of(model)]).values


def rows_of(model):
    return [(*feature.categories, 0)[0] for feature in model.schema.features]


def compared(quantity, model, change):
    """The codes for a backend that changes each row before it answers as the model does."""

    def backend(rows):
        return quantity(model, [change(row) for row in rows])

    if quantity is answers:
        return codes(check.compare(model, backend))
    return codes(check.compare_shap(model, backend, [rows_of(model)]))


def refusing(is_refused):
    def change(row):
        if any(map(is_refused, row)):
            raise ValueError("refused")
        return row

    return change


both = pytest.mark.parametrize("quantity", [answers, explanations])


@both
def test_an_unseen_category_that_is_taken_for_a_known_one(quantity):
    def change(row):
        return row if row[0] in (None, "blue") else ("red",)

    assert compared(quantity, COLOURS, change) == ["unseen-category"]


@both
def test_inputs_that_are_not_rounded(quantity):
    def change(row):  # It asks `x <= 0.3` of the double.
        return row if isnan(row[0]) else (0 if row[0] <= 0.30000001192092896 else 1,)

    assert compared(quantity, ROUNDING, change) == ["float64-input"]


def test_rows_that_are_refused_for_one_kind_of_value():
    assert compared(answers, STEPS, refusing(lambda value: value == inf)) == ["infinity-error"]
    unknown = refusing(lambda value: value not in (None, "blue", "red"))
    assert compared(answers, COLOURS, unknown) == ["category-error"]


def test_answers_that_no_one_cause_explains():
    assert compared(answers, STEPS, lambda row: (1 - row[0], 7 - row[1])) == ["unexplained"]


def test_votes_that_are_counted():
    data = rf.noisy_diagonal(rf.Key(0), 40, noise=0.3)
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3, max_depth=2)
    counted = evolve(forest, combination=Vote("hard"))
    assert codes(check.compare(forest, lambda rows: outputs(counted, rows))) == ["hard-vote"]


def test_a_forest_that_searched_every_feature():
    rows = [[row, row * 7 % 11, row * 5 % 13, row * 3 % 7] for row in range(60)]
    data = rf.regression(rows, range(60))
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3, bootstrap=False, max_features=None)
    handed_over = evolve(forest, source=Source())
    assert check.audit(handed_over, data).ok
    assert codes(check.audit(handed_over, data, max_features=1)) == ["unlikely-draws"]
