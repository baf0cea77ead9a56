"""Each part of a model that can change a prediction is checked, or is listed as not covered."""

import json

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.spec.keys import draws, shuffled
from tests.check.faults import with_subtree

ROWS = [(row % 20, row * 7 % 11) for row in range(400)]
TARGETS = [first + (second > 4) * 3 + first * second % 5 for first, second in ROWS]
DATA = rf.regression(ROWS, TARGETS)


def nodes_of(tree):
    (nodes,) = json.loads(rf.dumps(tree))["trees"]
    return [{"value": node["value"]} if "value" in node else node for node in nodes]


def stump(bag=range(400), shift=0):
    data = rf.regression([ROWS[row] for row in bag], [TARGETS[row] + shift for row in bag])
    return nodes_of(rf.fit_tree(data, max_depth=1))


def document(trees, **fields):
    start = {"format": "purerf", "version": 2, "model": "imported", "features": ["x0", "x1"]}
    return start | {"trees": trees} | fields


def outcome(model, data=DATA, **parameters):
    report = check.audit(model, data, **{"max_depth": 1} | parameters)
    return report.status, {finding.code for finding in report.findings}


def test_a_right_tree_passes_and_says_what_it_could_have_missed():
    report = check.audit(document([stump()]), DATA, max_depth=1)
    assert (report.status, report.could_miss) == ("passed", 0)
    assert "Not covered: " in str(report)


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param({"base": [100]}, id="a base"),
        pytest.param({"arithmetic": {"link": "exp"}}, id="a link"),
    ],
)
def test_a_right_tree_with_wrong_arithmetic_fails(fields):
    assert outcome(document([stump()], **fields), method="cart")[0] == "failed"
    assert outcome(document([stump()], **fields))[0] == "failed"


def test_a_forest_that_sums_its_trees_fails():
    bags = [list(draws(rf.Key(seed), 400, 400)) for seed in range(3)]
    forest = document([stump(bag) for bag in bags], bags=bags)
    assert outcome(forest, bootstrap=True) == ("passed", set())
    assert outcome(forest | {"arithmetic": {}}, bootstrap=True) == ("failed", {"wrong-arithmetic"})


def test_a_booster_starts_from_zero_only_if_it_was_asked_to():
    far = rf.regression(ROWS, [target + 1000 for target in TARGETS])
    booster = document([stump(shift=1000)], base=[0], arithmetic={})
    asked = {"method": "residuals", "learning_rate": 1}
    assert outcome(booster, far, **asked) == ("failed", {"wrong-base-score"})
    assert outcome(booster, far, base_score=0, **asked) == ("passed", set())


@pytest.mark.parametrize(
    ("bag", "subsample", "status"),
    [
        (sorted(range(400), key=TARGETS.__getitem__)[:10], 1, "failed"),
        (sorted(range(400), key=TARGETS.__getitem__)[:200], 0.5, "failed"),
        (shuffled(rf.Key(0), range(400))[:10], 1, "failed"),
        (shuffled(rf.Key(0), range(400))[:200], 0.5, "passed"),
    ],
)
def test_the_bags_of_a_booster_are_tested(bag, subsample, status):
    mean = sum(TARGETS) / 400
    booster = document([stump(bag, -mean)], base=[mean], arithmetic={}, bags=[list(bag)])
    assert outcome(booster, method="residuals", learning_rate=1, subsample=subsample)[0] == status


def test_a_bootstrap_has_as_many_draws_as_the_table_has_rows():
    bags = [list(draws(rf.Key(seed), 400, 6)) for seed in range(3)]
    forest = document([stump(bag) for bag in bags], bags=bags)
    assert outcome(forest, bootstrap=True) == ("failed", {"unlikely-bags"})
    assert outcome(forest, bootstrap=True, max_samples=6)[0] == "passed"


def test_a_forest_is_held_to_its_voting():
    data = rf.classification(ROWS, [target > 12 for target in TARGETS])
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3, max_depth=2, voting="hard")
    assert check.audit(forest, data, voting="hard").ok
    report = check.audit(forest, data, voting="soft")
    assert [finding.code for finding in report.findings] == ["wrong-arithmetic"]


BOOSTER = rf.fit_newton_boosting(DATA, n_estimators=6, max_depth=2)


def searched_trees(report):
    return {at for at, verdicts in enumerate(report.verdicts) if "skipped" not in verdicts}


def test_a_sample_of_trees_is_searched_and_the_report_says_so():
    report = check.audit(BOOSTER, DATA, trees=2)
    assert (report.status, len(searched_trees(report))) == ("passed", 2)
    assert "trained right" not in str(report)
    assert "whether 4 of the 6 trees chose the best splits" in str(report)
    assert check.audit(BOOSTER, DATA, trees=6) == check.audit(BOOSTER, DATA)
    with pytest.raises(rf.ParameterError, match="trees"):
        check.audit(BOOSTER, DATA, trees=0)


def test_no_position_is_always_skipped():
    models = (rf.fit_forest(DATA, rf.Key(seed), n_estimators=3, max_depth=1) for seed in range(20))
    reports = (check.audit(model, DATA, trees=1) for model in models)
    assert set().union(*map(searched_trees, reports)) == {0, 1, 2}


@pytest.mark.parametrize("index", range(6))
def test_a_wrong_leaf_is_found_in_any_tree(index):
    wrong = with_subtree(
        BOOSTER.trees[index], 2, lambda leaf: evolve(leaf, value=(leaf.value[0] + 0.01,))
    )
    trees = (*BOOSTER.trees[:index], wrong, *BOOSTER.trees[index + 1 :])
    assert check.audit(evolve(BOOSTER, trees=trees), DATA, trees=1).status == "failed"


def test_poor_splits_with_right_leaves_are_found_in_whichever_tree_is_searched():
    poor = rf.fit_newton_boosting(DATA, n_estimators=6, max_depth=2, max_bins=2)
    report = check.audit(evolve(poor, training=BOOSTER.training), DATA, trees=1)
    assert (report.status, {one.code for one in report.findings} >= {"better-split"}) == (
        "failed",
        True,
    )


def test_extra_trees_that_are_not_searched_are_skipped_too():
    report = check.audit(
        rf.fit_extra_trees(DATA, rf.Key(0), n_estimators=3, max_depth=2), DATA, trees=1
    )
    assert (len(searched_trees(report)), "trained right" in str(report)) == (1, False)
