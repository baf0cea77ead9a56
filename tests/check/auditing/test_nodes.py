"""A fault at one node is found at that node, and a node without one is not blamed."""

from math import nextafter

import pytest
from attrs import evolve
from hypothesis import assume, given
from hypothesis import strategies as st

import purerf as rf
from purerf import backends, check
from purerf.check.conformance import brute_force as brute
from purerf.spec.questions import AtMost
from purerf.spec.splits import threshold_between
from tests import strategies as some
from tests import walking
from tests.check.faults import replaced, with_subtree


def regrown(data, examples, question, depth):
    """A subtree that starts with this question, and is right in every other way."""
    sides = walking.sides(question, examples)
    parts = [
        rf.Dataset(data.schema, *zip(*[(row, y, float(w)) for row, y, w, _ in side]))
        for side in sides
    ]
    return rf.Branch(question, *(rf.fit_tree(part, max_depth=depth).root for part in parts))


plain = some.datasets(
    values=some.NUMBERS[:4], targets=some.TARGETS[:3], weights=some.MILD_WEIGHTS, sizes=(3, 12)
)


@pytest.mark.parametrize(
    "profile", [backends.TEXTBOOK, backends.DOUBLE_PRECISION], ids=lambda p: p.name
)
@given(data=plain, draws=st.data())
def test_another_split_passes_exactly_when_it_is_as_good(profile, data, draws):
    """That covers a threshold one value off, a second-best feature and the wrong missing side."""
    tree, every = rf.fit_tree(data), brute.examples_of(data)
    walk = preorder_with_examples(tree.root, every)
    branches = [
        (at, node, examples)
        for at, (node, examples) in enumerate(walk)
        if isinstance(node, rf.Branch)
    ]
    assume(branches)
    at, branch, examples = draws.draw(st.sampled_from(branches))
    options = [
        AtMost(feature, row[feature], missing_left)
        for row, *_ in examples
        for feature in range(len(row))
        for missing_left in (True, False)
        if row[feature] is not None
    ]
    question = draws.draw(st.sampled_from(options))
    sides = walking.sides(question, examples)
    assume(all(sides))
    if all(row[question.feature] is not None for row, *_ in examples):
        question = evolve(question, missing_left=brute.weight(sides[0]) >= brute.weight(sides[1]))
    values = [{row[question.feature] for row, *_ in side} - {None} for side in sides]
    if all(values):
        threshold = threshold_between(max(values[0]), min(values[1]), "midpoint")
        question = evolve(question, threshold=threshold)
    changed = with_subtree(tree.root, at, lambda _: regrown(data, examples, question, None))
    report = check.audit(evolve(tree, trees=(changed,)), data, profile=profile)
    criterion = "gini" if data.schema.labels else "squared_error"
    regret = brute.gain(criterion, walking.sides(branch.question, examples)) - brute.gain(
        criterion, sides
    )
    assert report.verdicts[0][at] in (("wrong", "rounding") if regret else ("optimal", "tied"))
    if profile is backends.TEXTBOOK:
        assert report.ok == (not regret)
        for finding in report.findings:
            assert finding.better_gain - finding.chosen_gain == pytest.approx(
                float(regret), abs=1e-9
            )
            assert (finding.node, len(finding.rows)) == (at, len(examples))


def preorder_with_examples(tree, examples):
    return [(node, reaching) for node, _, reaching in walking.visit(tree, examples)]


DATA = rf.noisy_diagonal(rf.Key(0), 40)
TREE = rf.fit_tree(DATA)


def wrong_nodes(root, data=DATA, **limits):
    model = evolve(TREE, trees=(root,))
    report = check.audit(model, data, profile=backends.DOUBLE_PRECISION, **limits)
    assert report.ok == (not report.findings)
    return {finding.node: finding.reason for finding in report.findings}


def test_a_fault_at_any_node_is_found_there():
    for at, (node, examples) in enumerate(
        preorder_with_examples(TREE.root, brute.examples_of(DATA))
    ):
        if isinstance(node, rf.Leaf):
            nudged = evolve(node, value=(node.value[0] + 1e-9, node.value[1] - 1e-9))
            assert "should hold" in wrong_nodes(replaced(TREE.root, at, nudged))[at]
        else:
            part = rf.Dataset(DATA.schema, *zip(*[(r, y, 1) for r, y, *_ in examples]))
            stump = rf.fit_tree(part, max_depth=0).root
            found = wrong_nodes(with_subtree(TREE.root, at, lambda _, stump=stump: stump))
            assert found == {at: "it stopped although a legal split is left"}
            flipped = evolve(node.question, missing_left=not node.question.missing_left)
            moved = evolve(node.question, threshold=nextafter(node.question.threshold, 9))
            for question, code in (flipped, "missing-side"), (moved, "misplaced-threshold"):
                model = evolve(TREE, trees=(replaced(TREE.root, at, question),))
                assert [one.code for one in check.audit(model, DATA).findings] == [code]


@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 2},
        {"min_samples_leaf": 2},
        {"min_samples_split": 9},
        {"min_impurity_decrease": 0.03},
    ],
    ids=str,
)
def test_a_broken_limit(limit):
    name = next(iter(limit)).replace("min_impurity_decrease", "gains less")
    assert any(name in reason for reason in wrong_nodes(TREE.root, **limit).values())


def test_ignored_weights():
    assert wrong_nodes(TREE.root, evolve(DATA, weights=(1, 5) * 20))


def test_other_data():
    report = check.audit(TREE, rf.noisy_diagonal(rf.Key(1), 40))
    assert (report.ok, report.same_data) == (False, False)
    assert "do not fit this data" in str(report)
    with pytest.raises(rf.DataError, match="feature 'y'"):
        check.audit(TREE, rf.select_features(DATA, ["x"]))


def test_a_profile_of_ones_own():
    data, leaf = rf.regression([[0], [0.01]], [0, 1]), rf.Leaf((0.5,), 2, 1.0)
    lazy = evolve(rf.fit_tree(data), trees=(leaf,))
    report = check.audit(lazy, data, profile=backends.Profile("coarse", smallest_gap=0.1))
    assert (report.verdicts, report.lost, report.ok) == ((("convention",),), 1, False)


def test_a_deep_tree():
    data = rf.classification([[x] for x in range(1200)], [x % 2 for x in range(1200)])
    assert check.audit(rf.fit_tree(data), data).counts == {"optimal": 2399}
