"""The comparison passes a faithful backend, and catches a fault at any node."""

import re
from itertools import product
from math import inf, isnan, nan, nextafter

import pytest
from attrs import evolve
from hypothesis import given

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.backends.single import single
from purerf.spec.predict import leaf_for
from purerf.spec.questions import AtMost
from purerf.spec.tree import preorder
from tests import strategies as some
from tests.check.faults import replaced, swapped, with_subtree


def serving(model):
    return lambda rows: outputs(model, rows)


@given(some.models())
def test_a_model_agrees_with_itself(model):
    report = check.compare(model, serving(model))
    assert report.ok, report
    assert check.compare(model, lambda rows: rf.predict(model, rows), inputs="float32").ok


@given(some.cases())
def test_every_node_that_training_reached_is_reached(case):
    tree = rf.fit_tree(case[0], **case[1])
    report = check.compare(tree, serving(tree))
    assert report.reached == report.nodes


def mixed_table(task):
    points = rf.noisy_diagonal(rf.Key(0), 40, noise=0.3)
    rows = [(x, None if at % 7 == 0 else y, "abc"[at % 3]) for at, (x, y) in enumerate(points.rows)]
    targets = points.targets if task == "classification" else [1e4 + x * y for x, y in points.rows]
    return some.build(task, rows, targets)


def faults(tree):
    """A position, a tree with one fault there, and the words for its cause."""
    for at, node in enumerate(preorder(tree)):
        if isinstance(node, rf.Leaf):
            moved = node.value[::-1] if len(node.value) == 2 else (node.value[0] + 1,)
            yield at, replaced(tree, at, evolve(node, value=moved)), "leaf holds|category|missing"
            continue
        yield at, with_subtree(tree, at, swapped), ""
        if hasattr(node, "missing_left"):
            yield (
                at,
                replaced(tree, at, evolve(node, missing_left=not node.missing_left)),
                "missing",
            )
        for direction in (inf, -inf) if isinstance(node, AtMost) else ():
            moved = evolve(node, threshold=nextafter(node.threshold, direction))
            yield at, replaced(tree, at, moved), "threshold|`<"


def can_differ(one, other, data):
    """By every combination of the values that matter to either tree."""
    cuts = {
        (q.feature, q.threshold) for t in (one, other) for q in preorder(t) if isinstance(q, AtMost)
    }
    grids = [[None, inf, *(t for f, t in cuts if f == feature)] for feature in (0, 1)]
    rows = list(product(*grids, [None, *"abcz"]))
    return any(leaf_for(one, row).value != leaf_for(other, row).value for row in rows)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_fault_at_any_node_is_caught_if_any_row_can_show_it(task):
    data = mixed_table(task)
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3)
    caught = 0
    for at, tree, cause in faults(forest.trees[1]):
        faulty = evolve(forest, trees=(forest.trees[0], tree, forest.trees[2]))
        report = check.compare(forest, serving(faulty))
        assert report.ok != can_differ(forest.trees[1], tree, data), (at, cause)
        if not report.ok:
            assert any(re.search(cause, finding.cause) for finding in report.findings), report
            first = report.findings[0]
            assert outputs(forest, [first.row]) != outputs(faulty, [first.row])
            caught += 1
    assert caught > 40


STUMP = rf.fit_tree(rf.regression([[0], [0.2]], [5, 7]))


@pytest.mark.parametrize(
    ("predict", "cause", "row"),
    [
        (lambda x: 7 if x >= 0.1 else 5, "`<` is used for `<=`", 0.1),
        (lambda x: 7 if x > single(0.1) else 5, "thresholds are rounded to float32", None),
        (lambda x: 7 if single(x) > 0.1 else 5, "inputs are rounded to float32", 0.1),
        (lambda x: 5 if x <= 0.1 else 7, "missing values go to the other side", None),
        (lambda x: 8 if x > 0.1 else 6, "the base score is lost or differs", None),
        (lambda x: 7 if x > 0.1 else 5 if x > -inf or isnan(x) else nan, "it answers NaN", -inf),
        (lambda x: 7 if x > 0.1 else 5 + 0 * int(max(x, 0)), "it raises ValueError", None),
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
