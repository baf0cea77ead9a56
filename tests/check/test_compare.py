"""The comparison passes a faithful backend, and catches a fault at any node."""

import sys
from math import inf, isnan, nan

import pytest
from attrs import evolve
from hypothesis import given, settings

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.check.inputs.domains import scope_of
from purerf.check.inputs.probes import probes_for
from purerf.check.reference import Reference
from purerf.spec.boosting.sums import Sum
from purerf.spec.predict import Vote
from purerf.spec.proofs.boxes import are_equivalent
from purerf.spec.support.arithmetic import float32
from tests import strategies as some
from tests.check.handmade import (
    chain,
    codes,
    faults,
    leaf,
    random_model,
    split,
    summed,
    tiny_models,
    with_leaves,
    with_thresholds,
    with_tree,
)


def serving(model):
    return lambda rows: outputs(model, rows)


@settings(max_examples=50)
@given(some.models() | tiny_models())
def test_a_model_agrees_with_itself(model):
    report = check.compare(model, serving(model))
    assert report.ok, report
    labels = check.compare(model, lambda rows: rf.predict(model, rows), inputs="float32")
    assert codes(labels) in ([], ["labels-only"]), labels


@settings(max_examples=50)
@given(some.cases())
def test_every_node_that_training_reached_is_reached(case):
    tree = rf.fit_tree(case[0], **case[1])
    report = check.compare(tree, serving(tree))
    assert report.reached == report.nodes


def mixed_table(task):
    points = rf.noisy_diagonal(rf.Key(0), 30, noise=0.3)
    rows = [(x, None if at % 7 == 0 else y, "abc"[at % 3]) for at, (x, y) in enumerate(points.rows)]
    targets = points.targets if task == "classification" else [1e4 + x * y for x, y in points.rows]
    return some.build(task, rows, targets)


CODES_OF = {
    "leaf": {"leaf-value", "missing-value"},
    "swap": {"wrong-branch", "known-category", "leaf-value", "missing-value"},
    "missing": {"missing-value"},
    "threshold": {"threshold", "comparison", "float32-threshold", "float32-input"},
}


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_fault_at_any_node_is_caught_if_any_row_can_show_it(task):
    forest = rf.fit_forest(mixed_table(task), rf.Key(0), n_estimators=3, max_depth=4)
    caught = 0
    for kind, at, tree in faults(forest.trees[1]):
        faulty = with_tree(forest, 1, tree)
        report = check.compare(forest, serving(faulty))
        alone = (evolve(forest, trees=(one,)) for one in (forest.trees[1], tree))
        assert report.ok == are_equivalent(*alone), (kind, at)
        assert set(codes(report)) <= CODES_OF[kind], (kind, at, report)
        for finding in report.findings:
            assert outputs(forest, [finding.row]) != outputs(faulty, [finding.row])
            caught += 1
    assert caught > 20


STUMP = rf.fit_tree(rf.regression([[0], [0.2]], [5, 7]))


@pytest.mark.parametrize(
    ("predict", "cause", "row"),
    [
        (lambda x: 7 if x >= 0.1 else 5, "`<` is used for `<=`", 0.1),
        (lambda x: 7 if x > float32(0.1) else 5, "thresholds are rounded to float32", None),
        (lambda x: 7 if float32(x) > 0.1 else 5, "inputs are rounded to float32", 0.1),
        (lambda x: 5 if x <= 0.1 else 7, "missing values go to the other side", None),
        (lambda x: 8 if x > 0.1 else 6, "the base score is lost or differs", None),
        (lambda x: 7 if x > 0.1 else 5 if x > -inf or isnan(x) else nan, "it answers NaN", -inf),
        (lambda x: 7 if x > 0.1 else 5 + 0 * int(max(x, 0)), "it raises ValueError", None),
        (lambda x: 7 if x > 0.1 else 6, "a leaf holds another value", None),
        (lambda x: 5 if x > 0.1 else 7, "a branch sends rows to the other side", None),
        (
            lambda x: 7 if x > 0.1 else 6 if isnan(x) else 5,
            "missing values are handled differently",
            None,
        ),
        (lambda x: 9 if x > 0.1 else 6, "the answers differ on ordinary rows", None),
        (lambda x: (5, 7), "its result has the wrong shape", None),
    ],
)
def test_causes(predict, cause, row):
    report = check.compare(STUMP, lambda rows: [predict(x) for (x,) in rows])
    assert {finding.cause for finding in report.findings} == {cause}, report
    assert row is None or report.findings[0].row == (row,)


def test_too_few_answers_and_errors_on_batches_alone():
    assert not check.compare(STUMP, lambda rows: rf.predict(STUMP, rows)[1:]).ok
    assert not check.compare(STUMP, lambda rows: None).ok
    assert not check.compare(
        STUMP, lambda rows: rf.predict(STUMP, rows) if len(rows) == 1 else 1 / 0
    ).ok


def test_ordinary_rows_come_first():
    report = check.compare(STUMP, lambda rows: [5 if x < 0.1 else 7 for (x,) in rows])
    assert [finding.cause[:7] for finding in report.findings] == ["missing", "`<` is "]
    assert (report.findings[1].tree, report.findings[1].node) == (0, 0)


def test_a_wrong_turn_is_caught_however_small_its_effect():
    tree = rf.fit_tree(rf.regression([[0], [1]], [1e9, 1e9 + 1]))
    assert not check.compare(tree, lambda rows: [1e9 + (x >= 0.5) for (x,) in rows]).ok


def test_hard_votes_and_tied_votes():
    leaning = rf.fit_tree(rf.classification([[0]] * 3, [0, 0, 1]))
    assert "hard" in check.compare(leaning, lambda rows: [(1.0, 0.0)] * len(rows)).findings[0].cause
    tied = rf.fit_tree(rf.classification([[0]] * 2, "ab"))
    assert "tied" in check.compare(tied, lambda rows: ["b"] * len(rows)).findings[0].cause


BOOSTER = random_model(0, 12, 3, features=4)


def in_float32(model):
    narrow = with_leaves(model, float32)
    return evolve(narrow, combination=evolve(model.combination, float32=True))


@pytest.mark.parametrize(
    "faithful",
    [
        serving(in_float32(BOOSTER)),
        serving(with_leaves(BOOSTER, float32)),
        serving(evolve(BOOSTER, trees=BOOSTER.trees[::-1])),
        lambda rows: [round(x, 12) for x in rf.predict(BOOSTER, rows)],
        lambda rows: [round(x, 6) for x in rf.predict(BOOSTER, rows)],
        lambda rows: [float(f"{x:.14g}") for x in rf.predict(BOOSTER, rows)],
    ],
    ids=["float32", "float32 leaves", "another order", "12 places", "6 places", "14 digits"],
)
def test_rounding_is_no_fault(faithful):
    report = check.compare(BOOSTER, faithful)
    assert report.ok, report


def test_an_answer_of_nearly_zero_may_be_rounded_to_zero():
    model = summed(split(0, 1.5, 0.1, 0.6), split(0, 1.5, 0.2, 0.7), base=-0.3)
    assert rf.predict(model, [[0, 0, 0]]) != [0]
    assert check.compare(model, lambda rows: [round(x, 12) for x in rf.predict(model, rows)]).ok


def test_too_few_digits_are_named():
    report = check.compare(BOOSTER, lambda rows: [round(x, 3) for x in rf.predict(BOOSTER, rows)])
    assert codes(report) == ["rounded-answer"]


def test_a_backend_that_computes_in_doubles_is_held_to_them():
    first = with_leaves(BOOSTER, lambda value: value + 1e-9).trees[0]
    nudged = with_tree(BOOSTER, 0, evolve(BOOSTER.trees[0], left=first.left))
    assert check.compare(BOOSTER, serving(nudged)).status == "failed"


def test_a_backend_in_float32_is_allowed_no_more_than_its_rounding():
    first = with_leaves(BOOSTER, lambda value: value + 2e-5).trees[0]
    nudged = with_tree(BOOSTER, 0, evolve(BOOSTER.trees[0], left=first.left))
    assert check.compare(BOOSTER, serving(in_float32(nudged))).status == "failed"


def test_a_fault_cannot_hide_behind_a_large_offset():
    model = summed(split(0, 1, 1e9 + 1, 1e9 + 2), split(1, 1, 0, 70), base=0.1)
    for erased in in_float32(model), with_leaves(model, float32):  # Both lose the first tree.
        assert check.compare(model, serving(erased)).status == "inconclusive"
        assert check.compare(model, serving(erased), tolerance=10).ok
    faulty = with_tree(model, 1, split(1, 1, 0.5, 70.25))
    assert check.compare(model, serving(faulty)).status == "failed"


def test_a_fault_cannot_hide_where_the_probability_is_near_one():
    saturating = split(4, 0.5, 0, 40)
    model = summed(*BOOSTER.trees[:3], saturating, features=5, link="logistic", labels=(0, 1))
    faulty = with_tree(model, 1, with_leaves(model, lambda value: value + 0.01).trees[1])
    assert check.compare(model, serving(in_float32(model))).ok
    assert check.compare(model, serving(in_float32(faulty))).status == "failed"


def test_nor_at_a_node_whose_own_path_saturates_the_probability():
    def model(threshold):
        steps = (split(feature, 0.5, -2.5, 0) for feature in range(2, 14))
        tree = split(0, 5, 15, split(1, threshold, 30, 29.9))
        return summed(tree, *steps, features=14, link="logistic", labels=(0, 1))

    assert check.compare(model(1.0), serving(in_float32(model(1.001)))).status == "failed"


def test_a_fault_cannot_hide_between_subtrees_that_nearly_always_agree():
    def comb(odd_one):
        tree = leaf(odd_one)
        for level in reversed(range(100)):
            tree = split(1, level + 0.5, level + 1e-13 * odd_one, tree)
        return tree

    model, faulty = (summed(split(0, t, comb(0), comb(1))) for t in (1.0, 1.001))
    assert check.compare(model, serving(faulty)).status == "failed"


def test_a_search_that_is_given_up_is_reported(monkeypatch):
    monkeypatch.setattr("purerf.check.inputs.probes.MOST_PAIRS", 1)
    model = summed(split(0, 1, split(1, 1, 0, 1), split(1, 1, 0, 1)))
    assert check.compare(model, serving(model)).status == "inconclusive"


def voters(*trees, voting="soft"):
    return evolve(summed(*trees, labels=(0, 1)), combination=Vote(voting))


def test_a_fault_cannot_hide_between_leaves_that_vote_alike():
    left = split(1, 5, leaf(0.9, 0.1), leaf(0.6, 0.4))
    right = split(1, 5, leaf(0.8, 0.2), leaf(0.4, 0.6))
    model, faulty = (voters(split(0, t, left, right), voting="hard") for t in (1.0, 1.001))
    assert check.compare(model, serving(faulty)).status == "failed"
    soft = evolve(model, combination=Vote())
    assert check.compare(soft, lambda rows: rf.predict(faulty, rows)).status == "failed"


def test_a_fault_cannot_hide_behind_labels():
    no, yes = leaf(1, 0), leaf(0, 1)
    others = split(1, 5, no, yes), split(2, 5, no, yes)
    model, faulty = (voters(split(0, t, no, yes), *others) for t in (1.0, 1.001))
    assert check.compare(model, lambda rows: rf.predict(model, rows)).ok
    assert check.compare(model, lambda rows: rf.predict(faulty, rows)).status == "failed"


def test_labels_alone_cannot_clear_a_large_ensemble():
    model = summed(*BOOSTER.trees, features=4, link="logistic", labels=(0, 1))
    report = check.compare(model, lambda rows: rf.predict(model, rows))
    assert (report.status, codes(report)) == ("inconclusive", ["labels-only"])
    accept = {"labels-only": "the device returns nothing else"}
    assert check.compare(model, lambda rows: rf.predict(model, rows), accept=accept).ok


def test_a_cast_cannot_hide_what_it_does_to_the_users_own_rows():
    assert check.compare(STUMP, serving(STUMP), inputs="float32").ok
    (finding,) = check.compare(STUMP, serving(STUMP), inputs="float32", rows=[[0.1], [9]]).findings
    assert (finding.code, finding.row, finding.own_rows) == ("float32-input", (0.1,), 1)


def test_a_node_is_unreached_only_if_no_accepted_input_reaches_it():
    model = summed(split(0, 1.1, 0, split(0, 1.1 + 1e-12, 1, 2)))
    faulty = with_leaves(model, lambda value: 9 if value == 1 else value)
    assert check.compare(model, serving(faulty)).status == "failed"
    report = check.compare(model, serving(faulty), inputs="float32")
    assert (report.ok, report.reached, report.nodes) == (True, 4, 5)


def test_an_accepted_cause_hides_no_other():
    rounded, accept = with_thresholds(BOOSTER, float32), {"float32-threshold": "it is known"}
    report = check.compare(BOOSTER, serving(rounded), accept=accept, rows=[[1] * 4])
    assert (report.ok, report.findings[0].accepted) == (True, "it is known")
    assert "0 of your 1 row" in str(report)
    for kind, at, tree in faults(rounded.trees[0]):
        if at == 0 and kind != "threshold":
            report = check.compare(BOOSTER, serving(with_tree(rounded, 0, tree)), accept=accept)
            assert report.status == "failed", kind
    shifted = evolve(rounded, combination=Sum((1.0,)))
    assert codes(check.compare(BOOSTER, serving(shifted))) == ["base-score", "float32-threshold"]


def test_a_backend_that_refuses_missing_values():
    def strict(rows):
        return [7 if x > 0.1 else 5 + 0 * int(max(x, 0)) for (x,) in rows]

    assert codes(check.compare(STUMP, strict)) == ["missing-value-error"]
    assert check.compare(STUMP, strict, missing=False).ok
    with pytest.raises(rf.ParameterError, match="row 1 has no value for 'x0'"):
        check.compare(STUMP, strict, missing=False, rows=[[1], [None]])


def test_accepting_an_error_does_not_clear_the_rows_that_it_kept_from_being_tried():
    report = check.compare(BOOSTER, lambda rows: 1 / 0, accept={"error": "it is known"})
    assert report.status == "inconclusive"


def test_the_work_of_probing_a_chain_grows_in_step_with_its_depth():
    def calls(depth):
        model, count = chain(depth), iter(range(10**9))
        sys.setprofile(lambda *_: next(count))
        try:
            probes_for(Reference(model), scope_of(model))
        finally:
            sys.setprofile(None)
        return next(count)

    assert calls(400) < 4.5 * calls(100)


def test_rows_that_one_mistake_explains_refute_another():
    tree = rf.fit_tree(rf.regression([[0], [1], [2], [3]], [1, 5, 12, 30]))

    def served(rows):
        moved = [(1 if x == 0.5 else None if isnan(x) else x,) for (x,) in rows]
        return [100 + answer for answer in rf.predict(tree, moved)]

    assert codes(check.compare(tree, served)) == ["base-score", "threshold"]
