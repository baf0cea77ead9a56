"""Rows that each test many nodes still find a fault at any one node, and name it."""

from functools import partial
from math import inf, nextafter
from random import Random

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.check.comparison import compare_shap
from purerf.check.inputs.domains import scope_of
from purerf.check.inputs.probes import probes_for
from purerf.check.inputs.shared_probes import shared_probes
from purerf.check.reference import Reference
from purerf.spec.questions import AtMost, IsMissing
from purerf.spec.tree import Leaf, preorder
from tests.check.faults import replaced
from tests.explanations.test_compare_shap import changed, codes, explainer

_random = Random(0)
ROWS = [[*(_random.uniform(-1, 1) for _ in "abc"), _random.choice("pqrs")] for _ in range(200)]
TARGETS = [a + b * c + (kind == "q") + _random.random() for a, b, c, kind in ROWS]
MODEL = rf.fit_forest(rf.regression(ROWS, TARGETS), rf.Key(0), n_estimators=3, max_depth=3)
SCOPE = scope_of(MODEL)


@pytest.fixture(autouse=True)
def _as_if_large(monkeypatch):
    monkeypatch.setattr(compare_shap, "FEW_NODES", 0)


def faults_of(node):
    if isinstance(node, Leaf):
        return [evolve(node, value=(node.value[0] + 0.01,))]
    assert not isinstance(node, IsMissing)
    if isinstance(node, AtMost):
        moved = [evolve(node, threshold=nextafter(node.threshold, end)) for end in (-inf, inf)]
    else:
        moved = [evolve(node, members=node.members ^ {one}) for one in "pqrs"]
    return [*moved, evolve(node, missing_left=not node.missing_left)]


def test_they_are_fewer_and_reach_every_node():
    shared = shared_probes(Reference(MODEL), SCOPE, 10**6, has_infinities=True)
    single = probes_for(Reference(MODEL), SCOPE)
    assert (
        sum(one.tree >= 0 for one in shared.probes)
        < sum(one.tree >= 0 for one in single.probes) / 3
    )
    assert shared.reached == single.reached
    assert codes(MODEL, explainer(MODEL)) == []


@pytest.mark.parametrize("index", range(3))
def test_every_change_to_one_node_that_changes_a_prediction_changes_it_on_some_row(index):
    rows = [
        one.row
        for one in shared_probes(Reference(MODEL), SCOPE, 10**6, has_infinities=False).probes
    ]
    alone = evolve(MODEL, trees=(MODEL.trees[index],))
    for at, node in enumerate(preorder(alone.trees[0])):
        for fault in faults_of(node):
            wrong = evolve(alone, trees=(replaced(alone.trees[0], at, fault),))
            is_noticed = rf.predict(wrong, rows) != rf.predict(alone, rows)
            assert is_noticed or check.equivalent(alone, wrong).ok, (at, fault)


@pytest.mark.parametrize("at", [0, 2, 3])
def test_a_fault_at_one_node_fails(at):
    for fault in faults_of(preorder(MODEL.trees[1])[at]):
        wrong = evolve(
            MODEL, trees=(MODEL.trees[0], replaced(MODEL.trees[1], at, fault), MODEL.trees[2])
        )
        assert bool(codes(MODEL, explainer(wrong))) != check.equivalent(MODEL, wrong).ok


def strictly(question):
    is_threshold = isinstance(question, AtMost)
    return (
        evolve(question, threshold=nextafter(question.threshold, -inf))
        if is_threshold
        else question
    )


def test_a_cause_is_named_and_accepting_it_hides_no_other():
    strict, accept = changed(MODEL, question=strictly), {"comparison": "no input is a threshold"}
    assert codes(MODEL, explainer(strict)) == ["comparison"]
    assert check.compare_shap(MODEL, explainer(strict), accept=accept).ok
    *_, other_side = faults_of(strict.trees[0].question)
    worse = evolve(strict, trees=(replaced(strict.trees[0], 0, other_side), *strict.trees[1:]))
    assert check.compare_shap(MODEL, explainer(worse), accept=accept).status == "failed"


def test_a_fault_that_needs_two_special_values_at_once_is_kept():
    def explain(rows):
        values = explainer(MODEL)(rows)
        has_both = [abs(row[0]) == inf == abs(row[1]) or (row[0] == 0 == row[1]) for row in rows]
        return [[[x + both for x in one] for one in row] for row, both in zip(values, has_both)]

    assert codes(MODEL, explain)


def test_too_few_rows_are_still_inconclusive():
    assert check.compare_shap(MODEL, explainer(MODEL), max_probes=20).status == "inconclusive"


@pytest.mark.parametrize("code", ["comparison", "missing-value-error"])
def test_an_accepted_cause_does_not_hide_a_fault_that_needs_two_nodes(code):
    nodes = [node for tree in MODEL.trees for node in preorder(tree) if isinstance(node, AtMost)]
    above = {nextafter(node.threshold, inf) for node in nodes}
    model = changed(MODEL, question=strictly) if code == "comparison" else MODEL

    def explain(error, rows):
        if code == "missing-value-error" and any(x != x for row in rows for x in row):
            raise ValueError("NaN")
        errors = [error * (sum(x in above for x in row) > 1) for row in rows]
        return [
            [[x + e for x in one] for one in row] for row, e in zip(explainer(model)(rows), errors)
        ]

    reports = (
        check.compare_shap(MODEL, partial(explain, e), accept={code: "known"}) for e in (0, 100)
    )
    right, wrong = (report.status for report in reports)
    assert (right != "failed", wrong) == (True, "failed")
