"""The audit passes every right model, and fails every one with a fault that matters."""

import json

import pytest
from attrs import evolve
from hypothesis import assume, given
from hypothesis import strategies as st

import purerf as rf
from purerf import backends, check
from purerf.check.kit import brute_force as brute
from purerf.spec.questions import AtMost
from tests import strategies as some
from tests.check.faults import replaced, with_subtree


@given(some.cases())
def test_every_tree_of_ours_is_optimal(case):
    report = check.audit(rf.fit_tree(case[0], **case[1]), case[0])
    assert report.ok, report
    assert report.counts.keys() <= ({"optimal", "tied"} if "key" in case[1] else {"optimal"})


@given(some.forest_cases(), st.sampled_from([{}, {"splitter": "random"}, {"ccp_alpha": 0.01}]))
def test_every_forest_of_ours_passes(case, more):
    forest = rf.fit_forest(case[0], **case[1] | more | {"thresholds": "midpoint"})
    report = check.audit(forest, case[0])
    assert (report.ok, report.lost, report.deviations) == (True, 0, ()), report


@given(some.boosting_cases(), some.keys)
def test_every_boosted_model_of_ours_passes(case, key):
    model = rf.fit_gradient_boosting(case[0], key, subsample=0.8, **case[1])
    assert check.audit(model, case[0]).counts.keys() <= {"optimal", "tied"}


def regrown(data, cases, question, depth):
    """A subtree that starts with this question, and is right in every other way."""
    sides = brute.divide(cases, lambda row: brute.says_yes(question, row))
    parts = [
        rf.Dataset(data.schema, *zip(*[(r, y, float(w)) for r, y, w in side])) for side in sides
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
    tree, every = rf.fit_tree(data), brute.cases_of(data)
    walk = preorder_with_cases(tree.root, every)
    branches = [
        (at, node, cases) for at, (node, cases) in enumerate(walk) if isinstance(node, rf.Branch)
    ]
    assume(branches)
    at, branch, cases = draws.draw(st.sampled_from(branches))
    options = [
        AtMost(feature, row[feature], missing_left)
        for row, _, _ in cases
        for feature in range(len(row))
        for missing_left in (True, False)
        if row[feature] is not None
    ]
    question = draws.draw(st.sampled_from(options))
    sides = brute.divide(cases, lambda row: brute.says_yes(question, row))
    assume(all(sides))
    if all(row[question.feature] is not None for row, _, _ in cases):
        question = evolve(question, missing_left=brute.weight(sides[0]) >= brute.weight(sides[1]))
    changed = with_subtree(tree.root, at, lambda _: regrown(data, cases, question, None))
    report = check.audit(evolve(tree, root=changed), data, profile=profile)
    criterion = tree.growth.criterion
    regret = brute.loss(criterion, *sides) - brute.loss(criterion, *brute.sides(branch, cases))
    assert report.verdicts[0][at] in (("wrong", "rounding") if regret else ("optimal", "tied"))
    if profile is backends.TEXTBOOK:
        assert report.ok == (not regret)
        for finding in report.findings:
            assert finding.better_gain - finding.chosen_gain == pytest.approx(
                float(regret), abs=1e-9
            )
            assert (finding.node, len(finding.rows)) == (at, len(cases))


def preorder_with_cases(tree, cases):
    return [(node, reaching) for node, _, reaching in brute.visit(tree, cases)]


DATA = rf.noisy_diagonal(rf.Key(0), 40)
TREE = rf.fit_tree(DATA)


def wrong_nodes(root, data=DATA, **limits):
    model = evolve(TREE, root=root, growth=evolve(TREE.growth, **limits))
    report = check.audit(model, data, profile=backends.DOUBLE_PRECISION)
    assert report.ok == (not report.findings)
    return {finding.node: finding.reason for finding in report.findings}


def test_a_fault_at_any_node_is_found_there():
    for at, (node, cases) in enumerate(preorder_with_cases(TREE.root, brute.cases_of(DATA))):
        if isinstance(node, rf.Leaf):
            nudged = evolve(node, value=(node.value[0] + 1e-9, node.value[1] - 1e-9))
            assert "should hold" in wrong_nodes(replaced(TREE.root, at, nudged))[at]
        else:
            part = rf.Dataset(DATA.schema, *zip(*[(r, y, 1) for r, y, _ in cases]))
            stump = rf.fit_tree(part, max_depth=0).root
            found = wrong_nodes(with_subtree(TREE.root, at, lambda _, stump=stump: stump))
            assert found == {at: "it stopped although a legal split is left"}
            flipped = evolve(node.question, missing_left=not node.question.missing_left)
            assert not check.audit(evolve(TREE, root=replaced(TREE.root, at, flipped)), DATA).ok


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
    assert "what the model was trained on" in str(report)
    with pytest.raises(rf.DataError, match="reads 'y'"):
        check.audit(TREE, rf.select_features(DATA, ["x"]))


def test_the_least_that_a_backend_must_write(tmp_path):
    nodes = [
        {"feature": 0, "threshold": 1.5, "left": 1, "right": 2},
        {"value": [0.1]},
        {"value": [0.4]},
    ]
    document = {
        "format": "purerf",
        "version": 1,
        "model": "imported",
        "features": ["x"],
        "trees": [nodes],
    }
    (tmp_path / "tree.json").write_text(json.dumps(document))
    data = rf.regression([[1], [2], [2]], [0.1, 0.1, 0.7])
    report = check.audit(tmp_path / "tree.json", data)
    assert (report.ok, report.verdicts) == (True, (("optimal", "optimal", "rounding"),))
    assert not check.audit(document, data, profile=backends.TEXTBOOK).ok
    assert not check.audit(document, data, min_samples_leaf=2).ok
    bagged = document | {"trees": [nodes, [{"value": [0.1]}]], "bags": [[0, 1, 2], [0, 1, 1]]}
    assert check.audit(bagged, data).ok
    with pytest.raises(rf.ParameterError, match="bags are not saved"):
        check.audit(rf.loads(rf.dumps(backends.load(bagged))), data)


def test_a_profile_of_ones_own():
    data, leaf = rf.regression([[0], [0.01]], [0, 1]), rf.Leaf((0.5,), 2, 1.0)
    lazy = evolve(rf.fit_tree(data), root=leaf)
    report = check.audit(lazy, data, profile=backends.Profile("coarse", smallest_gap=0.1))
    assert (report.verdicts, report.lost, report.ok) == ((("convention",),), 1, False)


def test_a_deep_tree():
    data = rf.classification([[x] for x in range(1200)], [x % 2 for x in range(1200)])
    assert check.audit(rf.fit_tree(data), data).counts == {"optimal": 2399}
