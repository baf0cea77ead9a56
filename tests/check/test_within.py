"""`within=` narrows each check to some ranges, and leaves out nothing that is inside them."""

from datetime import date
from math import inf, nan, nextafter

import pytest

import purerf as rf
from purerf import check
from tests.check.handmade import codes, split, summed

ROWS = [[fico, home] for fico in range(580, 820, 20) for home in ("OWN", "RENT", "OTHER")]
TARGETS = [fico / 100 + (home == "OWN") - 3 * (fico == 800) for fico, home in ROWS]
DATA = rf.regression(ROWS, TARGETS, names=["fico", "home"])
MODEL = rf.fit_tree(DATA)


def wrong_where(holds):
    return lambda rows: [y + holds(*row) for row, y in zip(rows, rf.predict(MODEL, rows))]


def test_a_proof_is_of_the_range_and_says_so():
    assert not check.monotone(MODEL, {"fico": 1}).ok
    report = check.monotone(MODEL, {"fico": 1}, within={"fico": (300, 790), 1: ["OWN", "RENT"]})
    assert report.ok
    assert "fico is from 300 to 790, never missing; home is 'OWN' or 'RENT'" in report.notes[0]
    assert not check.monotone(MODEL, {"fico": 1}, within={"fico": (790, nextafter(790, inf))}).ok


def test_two_models_may_be_equivalent_only_within_a_range():
    one, other = summed(split(0, 5, 0, 1)), summed(split(0, 5, 0, split(0, 9, 1, 4)))
    assert check.equivalent(one, other, within={0: (-inf, 9)}).ok
    report = check.equivalent(one, other, within={0: (0, 9.5)})
    assert (9 < report.findings[0].row[0] <= 9.5, report.largest.value) == (True, 3)
    assert "The largest difference that was found is 3." in str(report)
    assert not check.equivalent(one, other, within={0: (0, 9, None)}).ok


@pytest.mark.parametrize(
    ("holds", "outside", "inside"),
    [
        (lambda fico, _: fico > 850, {"fico": (300, 850)}, {"fico": (300, 850.001)}),
        (lambda fico, _: fico < 300, {"fico": [300, 850]}, {"fico": (299, 850)}),
        (lambda fico, _: fico != fico, {"fico": (0, 900)}, {"fico": (0, 900, nan)}),
        (lambda fico, _: fico == 0, {"fico": {1, 700}}, {"fico": {0, 700}}),
        (lambda _, home: home == "NEW", {"home": ["OWN"]}, {"home": ["OWN", "NEW"]}),
        (lambda _, home: home is None, DATA, [*ROWS, [600, None]]),
        (lambda fico, _: fico > 800, ROWS, [*ROWS, [801, "OWN"]]),
    ],
)
def test_a_comparison_tries_the_ends_of_a_range_and_nothing_beyond(holds, outside, inside):
    assert check.compare(MODEL, wrong_where(holds), within=outside).ok
    assert check.compare(MODEL, wrong_where(holds), within=inside).status == "failed"


def test_an_explainer_is_asked_only_within_the_range():
    def explain(rows):
        assert all(600 <= fico <= 700 for fico, _ in rows)
        return rf.shap_values(MODEL, rows).values

    assert check.compare_shap(MODEL, explain, within={"fico": (600, 700)}).ok


def test_a_range_of_one_special_value_hides_no_fault_behind_its_code():
    report = check.compare(
        MODEL, wrong_where(lambda *_: 1), within={"fico": 0}, accept={"zero": "no"}
    )
    assert (report.status, "zero" in codes(report)) == ("failed", False)


def test_your_rows_outside_the_range_are_counted_and_left_out():
    served = wrong_where(lambda fico, _: fico > 700)
    report = check.compare(MODEL, served, rows=ROWS, within={"fico": (0, 700)})
    assert (report.ok, report.own_rows, "15 of your rows" in str(report)) == (True, 21, True)


def test_a_counterexample_is_near_ordinary_rows():
    rows = [[fico, income] for fico in (620, 700, 780) for income in (30_000, 55_000, 90_000)]
    model = rf.fit_tree(rf.regression(rows, [income / 1e4 - fico / 99 for fico, income in rows]))
    for within in None, rows:
        for fico, income in check.monotone(model, {0: 1}, within=within).findings[0].rows:
            assert (600 <= fico <= 800, 30_000 <= income <= 90_000) == (True, True)


def test_dates_are_ends_too():
    model = rf.fit_tree(rf.regression([[date(2020, month, 1)] for month in (1, 5, 9)], [1, 2, 3]))
    found = check.bounds(model, within={0: ("2020-04-01", date(2020, 12, 1))})
    assert (found.low, found.high, "from 2020-04-01" in found.notes[0]) == (2, 3, True)


@pytest.mark.parametrize(
    ("within", "words"),
    [
        ({"score": (1, 2)}, "no feature 'score'"),
        ({2: (1, 2)}, "no feature 2"),
        ({"fico": (850, 300)}, r"\(lowest, highest\)"),
        ({"fico": (None, 850)}, "math.inf"),
        ({"fico": [1, 2, 3]}, "a set of values"),
        ({"fico": ("low", "high")}, "trained on numbers"),
        ({"home": (1, 2)}, "trained on text"),
        ({"home": []}, "no value of 'home'"),
        ({"fico": (1, 2), 0: (3, 4)}, "no value of 'fico'"),
        ([], "has no rows"),
        ([[1]], "one value for each column"),
        (3, "must be a sequence"),
        ("loans.csv", "a dictionary or a table"),
    ],
)
def test_a_range_that_makes_no_sense_is_refused(within, words):
    with pytest.raises(rf.InputError, match=words):
        check.bounds(MODEL, within=within)


def test_missing_alone_is_refused_if_inputs_are_never_missing():
    assert check.bounds(MODEL, within={"fico": None}).highest.row[0] is None
    with pytest.raises(rf.ParameterError, match="no value of 'fico'"):
        check.bounds(MODEL, within={"fico": None}, missing=False)


@pytest.mark.parametrize("stated", [0.1, (0, 0.1)])
def test_a_range_holds_the_float32_that_its_end_becomes(stated):
    found = check.bounds(summed(split(0, 0.1, 0, 1)), within={0: stated}, inputs="float32")
    assert found.high == 1
