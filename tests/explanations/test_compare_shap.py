"""`compare_shap` passes a right explainer, and names the cause of each wrong one."""

from functools import partial
from math import isnan
from types import SimpleNamespace

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.spec.questions import AtMost
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch, Leaf, fold
from tests.explanations.inputs import forest_of

POINTS = rf.noisy_diagonal(rf.Key(0), 30)
NUMBERS = rf.regression(POINTS.rows, [x + x * y for x, y in POINTS.rows])
CLASSES = rf.classification(POINTS.rows, [int(2 * x + y) for x, y in POINTS.rows])
FOREST = rf.fit_forest(NUMBERS, rf.Key(1), n_estimators=3, max_depth=2)
VOTERS = rf.fit_forest(POINTS, rf.Key(1), n_estimators=2, max_depth=2)
BOOSTER = rf.fit_gradient_boosting(POINTS, n_estimators=2, max_depth=2, learning_rate=1)
SOFTMAX = rf.fit_gradient_boosting(CLASSES, n_estimators=1, max_depth=2)
BACKGROUND = POINTS.rows[:5]


def explainer(model, background=None, value=lambda x: x, cell=lambda x: x):
    def explain(rows):
        found = rf.shap_values(model, [list(map(cell, row)) for row in rows], background)
        return [[list(map(value, by_output)) for by_output in row] for row in found.values]

    return explain


def changed(model, leaf=lambda leaf: leaf, question=lambda question: question):
    trees = (fold(tree, leaf, lambda q, a, b: Branch(question(q), a, b)) for tree in model.trees)
    return evolve(model, trees=tuple(trees))


def codes(model, explain, *arguments, **options):
    report = check.compare_shap(model, explain, *arguments, **options)
    assert report.status == ("failed" if report.findings else "passed")
    return [finding.code for finding in report.findings]


def by_output(found, row):
    return [[*values, base] for *values, base in zip(*row, found.base)]


LAYOUTS = {
    "shap's array": lambda found: found.values,
    "shap's object": lambda found: SimpleNamespace(
        values=found.values, base_values=[found.base] * len(found.values)
    ),
    "XGBoost's": lambda found: [by_output(found, row) for row in found.values],
    "LightGBM's": lambda found: [sum(by_output(found, row), []) for row in found.values],  # noqa: RUF017
}


@pytest.mark.parametrize("model", [FOREST, VOTERS, BOOSTER, SOFTMAX])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_passes(model, layout):
    assert codes(model, lambda rows: LAYOUTS[layout](rf.shap_values(model, rows))) == []


def test_float32_results_and_a_background_pass():
    assert codes(FOREST, explainer(FOREST, BACKGROUND, float32), BACKGROUND, rows=POINTS.rows) == []


def test_one_of_two_classes_is_enough():
    explain = explainer(VOTERS)
    report = check.compare_shap(VOTERS, lambda rows: [[x[1] for x in one] for one in explain(rows)])
    assert report.ok
    assert "gave only the second" in repr(report)


def after_the_link(rows):
    return [[p - 0.5, 0] for _, p in rf.predict_proba(BOOSTER, rows)]


def with_base(shift, rows):
    found = rf.shap_values(FOREST, rows)
    return [[*(x for (x,) in row), found.base[0] + shift] for row in found.values]


def failing_on_nan(rows):
    if any(isnan(x) for row in rows for x in row):
        raise ValueError("no NaN")
    return explainer(FOREST)(rows)


EVEN_COVER = changed(FOREST, leaf=lambda leaf: evolve(leaf, cover=0.25))
IN_FLOAT32 = changed(FOREST, question=lambda q: evolve(q, threshold=float32(q.threshold)))
OTHER_SIDE = changed(FOREST, question=lambda q: evolve(q, missing_left=not q.missing_left))


@pytest.mark.parametrize(
    ("code", "model", "explain"),
    [
        ("attribution", FOREST, explainer(EVEN_COVER)),
        ("attribution", FOREST, explainer(FOREST, BACKGROUND)),
        ("attribution", FOREST, lambda rows: [row[::-1] for row in explainer(FOREST)(rows)]),
        ("not-additive", FOREST, explainer(FOREST, value=lambda x: x * 1.001)),
        ("not-averaged", FOREST, explainer(FOREST, value=lambda x: x * 3)),
        ("negated", BOOSTER, explainer(BOOSTER, value=lambda x: -x)),
        ("link", BOOSTER, after_the_link),
        ("base-value", FOREST, partial(with_base, 0.001)),
        ("float32-threshold", FOREST, explainer(IN_FLOAT32)),
        ("float32-input", FOREST, explainer(FOREST, cell=float32)),
        ("missing-value", FOREST, explainer(OTHER_SIDE)),
        ("missing-value-error", FOREST, failing_on_nan),
        ("nan-answer", FOREST, explainer(FOREST, value=lambda x: float("nan"))),
        ("malformed-answer", FOREST, lambda rows: [[0.0]] * len(rows)),
        ("malformed-answer", SOFTMAX, lambda rows: [[0.0, 0.0]] * len(rows)),
        ("malformed-answer", FOREST, lambda rows: None),
    ],
)
def test_each_cause(code, model, explain):
    assert codes(model, explain) == [code]


def test_an_ignored_background():
    assert codes(FOREST, explainer(FOREST), BACKGROUND) == ["no-background"]


def test_categories_that_are_read_as_numbers():
    rows, targets = [[0], [1], [2]], [0, 1, 0]
    tree = rf.fit_tree(rf.regression(rows, targets, categorical=[0]))
    as_numbers = rf.fit_tree(rf.regression(rows, targets), max_depth=1)
    assert codes(tree, explainer(as_numbers)) == ["known-category"]


def test_the_report_shows_the_row_the_feature_and_both_values():
    tree = rf.fit_tree(rf.regression([[0, 0], [0, 1]], [5, 7], names=["age", "dose"]))

    def explain(rows):
        return [[0, 1 if dose >= 0.5 else -1] for _, dose in rows]

    report = check.compare_shap(tree, explain, rows=[[3, 0.5], [3, 0]])
    (finding,) = report.findings
    assert (finding.row[1], finding.feature, finding.expected, finding.given) == (0.5, 1, -1, 1)
    assert all(text in repr(report) for text in ("NOT OK", "value of dose", "1 of your 2 rows"))
    assert check.compare_shap(tree, explain, accept={"comparison": "no input is 0.5"}).ok
    assert check.compare_shap(tree, explain, tolerance=2).ok


def test_large_targets_hide_no_error():
    """Rounding these leaves to float32 could change a value by more than its own size."""
    far = changed(FOREST, leaf=lambda leaf: evolve(leaf, value=(leaf.value[0] + 1e7,)))
    assert codes(far, explainer(far)) == []
    assert codes(far, explainer(far, value=lambda x: x * 1.001)) == ["float32-rounding"]


def test_a_large_feature_hides_no_error_in_a_small_one():
    def stump(feature, size):
        return Branch(AtMost(feature, 0.5, True), Leaf((-size,), 1, 0.5), Leaf((size,), 1, 0.5))

    model, wrong = (forest_of([stump(0, 1e6), stump(1, size)], 3) for size in (1.0, 1.001))
    assert codes(model, explainer(wrong))
    assert codes(model, explainer(model, value=lambda x: x or 1e-6))


def test_too_few_probes_are_inconclusive():
    report = check.compare_shap(FOREST, explainer(FOREST), max_probes=5)
    assert (report.status, "max_probes" in report.unchecked[0]) == ("inconclusive", True)


def test_bad_input():
    with pytest.raises(rf.ParameterError, match="must be a function"):
        check.compare_shap(FOREST, [[0.0, 0.0]])
    with pytest.raises(rf.DataError, match="background has no rows"):
        check.compare_shap(FOREST, explainer(FOREST), [])
    with pytest.raises(rf.ParameterError, match="no finding has the code"):
        check.compare_shap(FOREST, explainer(FOREST), accept={"typo": "a reason"})
