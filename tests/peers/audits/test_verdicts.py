"""Models that tempt the audit to a false verdict, under each of the rules of `docs/verdicts.md`."""

import numpy as np
import pytest
import xgboost
from attrs import evolve
from scipy import sparse

import purerf as rf
from purerf import backends, check
from purerf.spec.complete_models.model import first_rounds
from purerf.spec.tree import Leaf, from_preorder, preorder
from tests.backends.old_releases import record
from tests.backends.test_old_releases import saved_file
from tests.peers.attack import cases, models
from tests.peers.audits.test_deviations import RENEWS
from tests.peers.audits.tuned import codes
from tests.peers.fitted import estimator, table
from tests.peers.test_conformance import adapter_for

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(400, 6))
TARGETS = ROWS[:, :3] @ [2, 1, 1] + np.sin(3 * ROWS[:, 3]) + RANDOM.normal(size=400) / 2
WEIGHTS = RANDOM.uniform(0.5, 2, 400)
DATA = rf.regression(ROWS, TARGETS)


def fit(kind, rows=ROWS, targets=TARGETS, weights=None, **parameters):
    return estimator(kind, 0, **parameters).fit(rows, targets, sample_weight=weights)


def with_outlier(size):
    return np.concatenate([[size], TARGETS[1:]])


# Nothing goes unchecked by omission.


@pytest.mark.slow
@pytest.mark.parametrize("trees", [3, 30])
def test_extra_trees_cannot_blame_every_stop_on_illegal_thresholds(trees):
    model = fit("extra", n_estimators=trees, min_samples_leaf=2, max_depth=4)
    assert check.audit(model, DATA).ok
    assert check.audit(model, DATA, max_depth=None).status == "failed"


@pytest.mark.parametrize("kind", ["boosting", "histogram"])
def test_early_stopping_cannot_hide_rounds_that_were_cut(kind):
    stopping = {"n_iter_no_change": 10} | ({"early_stopping": True} if kind == "histogram" else {})
    rounds = "max_iter" if kind == "histogram" else "n_estimators"
    model = backends.load(fit(kind, **stopping, **{rounds: 30}))
    assert check.audit(model, DATA).ok
    for kept in 2, 15:
        cut = evolve(first_rounds(model, kept), training=model.training)
        report = check.audit(cut, DATA)
        assert (report.status, codes(report)) == ("failed", {"wrong-tree-count"})


@pytest.mark.parametrize("limit", [{}, {"max_leaf_nodes": 8}])
def test_a_limit_on_leaves_cannot_hide_that_xor_was_pruned_away(limit):
    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]] * 10, [0, 10, 10, 0] * 10
    model, data = fit("tree", rows, targets, ccp_alpha=30, **limit), rf.regression(rows, targets)
    assert check.audit(model, data).ok
    assert check.audit(model, data, ccp_alpha=0.01).status == "failed"


# A replay that does not fit is evidence.


@pytest.mark.parametrize("changes", [{"max_bin": 150}, {"max_bin": 150, "min_child_samples": 90}])
def test_bins_that_do_not_fit_prevent_a_pass(changes):
    model = fit("lightgbm", weights=WEIGHTS, **changes)
    data = rf.regression(ROWS, TARGETS, weights=WEIGHTS)
    assert check.audit(model, data).ok
    assert not check.audit(model, data, min_samples_leaf=20, max_bin=255).ok


@pytest.mark.parametrize("flagged", [1, 3, 20])
def test_unknown_bins_have_an_edge_between_the_values_of_a_flag(flagged):
    rows = ROWS.copy()
    rows[:, 5] = np.arange(400) < flagged
    targets = TARGETS + 50 * rows[:, 5]
    for seen, status in (rows, "passed"), (rows * [1, 1, 1, 1, 1, 0], "failed"):
        model = fit("xgboost", seen, targets, tree_method="approx", max_depth=3)
        assert check.audit(model, rf.regression(rows, targets)).status == status


@pytest.mark.parametrize("weights", [None, WEIGHTS, WEIGHTS**8])
@pytest.mark.parametrize("max_bins", [8, 255])
def test_the_even_bins_of_a_saved_model_cannot_hide_a_rounded_column(weights, max_bins):
    data = rf.regression(ROWS, TARGETS, weights=weights)
    for rows, status in (
        (ROWS, "passed"),
        (np.round(ROWS * max_bins / 20) / max_bins * 20, "failed"),
    ):
        model = backends.load(fit("histogram", rows, weights=weights, max_bins=max_bins))
        assert check.audit(rf.loads(rf.dumps(model)), data).status == status


def test_draws_of_features_that_do_not_fit_prevent_a_pass():
    model = fit("xgboost", ROWS * [0, 0, 0, 1, 1, 1], n_estimators=20, max_depth=2)
    assert not check.audit(model, DATA, colsample_bytree=0.5).ok


# An allowance is measured against what matters.


@pytest.mark.parametrize("outlier", [1e3, 1e8])
def test_an_outlier_cannot_hide_a_wrong_leaf(outlier):
    data = rf.regression(ROWS, with_outlier(outlier))
    model = backends.load(fit("lightgbm", targets=with_outlier(outlier), objective="l1"))
    assert check.audit(model, data).ok
    nodes = preorder(model.trees[-1])
    for leaf in (node for node in nodes if isinstance(node, Leaf)):
        raised = evolve(leaf, value=(leaf.value[0] + 1,))
        tree = from_preorder([raised if node is leaf else node for node in nodes])
        assert check.audit(evolve(model, trees=(*model.trees[:-1], tree)), data).status == "failed"


@pytest.mark.parametrize("kind", ["tree", "boosting"])
def test_an_outlier_cannot_hide_a_cast_that_erases_the_useful_feature(kind):
    rows = np.column_stack([1e9 + ROWS[:, 0], np.arange(400) == 0])
    targets = np.concatenate([[1e5], 10 * ROWS[1:, 0]])
    report = check.audit(fit(kind, rows, targets, max_depth=3), rf.regression(rows, targets))
    assert (report.status, codes(report)) == ("failed", {"precision-loss"})


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("tree", {"criterion": "absolute_error"}),
        ("boosting", {"loss": "absolute_error"}),
        ("boosting", {"loss": "huber"}),
    ],
)
def test_either_middle_target_is_a_median_if_weights_are_rounded(kind, parameters):
    rows, targets, weights = [[0]] * 6, range(6), [0.1] * 6
    model = fit(kind, rows, targets, weights, **parameters)
    assert check.audit(model, rf.regression(rows, targets, weights=weights)).ok


@pytest.mark.parametrize(("value", "status"), [(2, "passed"), (2.2, "failed"), (1, "failed")])
def test_rounded_weights_excuse_no_other_value(value, status):
    rows, targets, weights = [[0]] * 6, range(6), [0.1] * 6
    model = backends.load(fit("tree", rows, targets, weights, criterion="absolute_error"))
    changed = evolve(model, trees=(evolve(model.trees[0], value=(value,)),))
    assert check.audit(changed, rf.regression(rows, targets, weights=weights)).status == status


def test_the_parent_of_a_node_may_round_its_impurity():
    """A limit on gain is then met or missed by rounding, and never by much."""
    data = rf.regression(ROWS, with_outlier(1e8))
    for seed in range(4):
        model = fit("extra", targets=data.targets, min_impurity_decrease=0.02, random_state=seed)
        assert check.audit(model, data).status != "failed"
    assert check.audit(model, data, min_impurity_decrease=0.2).status == "failed"


@pytest.mark.parametrize(("offset", "status"), [(1e3, "passed"), (1e6, "inconclusive")])
@pytest.mark.parametrize("limit", ["ccp_alpha", "min_impurity_decrease"])
def test_an_offset_cannot_hide_branches_that_gain_too_little(limit, offset, status):
    data = rf.regression(ROWS, TARGETS + offset)
    model = fit("tree", targets=data.targets, max_depth=4, max_leaf_nodes=20, **{limit: 0.01})
    assert check.audit(model, data).status == status
    assert check.audit(model, data, **{limit: 0.2}).status == "failed"


@pytest.mark.parametrize("seed", range(3))
def test_stock_lightgbm_passes_with_the_cost_of_its_shortcut(seed):
    rows, targets = table(0, "coded", seed, size=1000)
    model = estimator("lightgbm", 0, n_estimators=20).fit(rows, targets, categorical_feature=[3])
    data = rf.regression(rows, targets, categorical=[3])
    report = check.audit(model, data)
    has_dropped = any(one.code == "dropped-feature" for one in report.deviations)
    assert report.ok
    assert (report.lost_to_shortcuts > 0) == has_dropped


def test_the_shortcut_is_a_fault_by_the_textbook():
    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]] * 50, [0, 1, 11, 10] * 50
    model, data = fit("lightgbm", np.array(rows), targets), rf.regression(rows, targets)
    assert check.audit(model, data).ok
    assert "early-stop" in codes(check.audit(model, data, profile=backends.TEXTBOOK))


def test_the_shortcut_excuses_only_a_feature_that_gained_nothing_above():
    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]] * 50, [0, 1, 10, 11] * 50
    model = fit("lightgbm", np.array(rows) * [1, 0], targets, n_estimators=1)
    assert check.audit(model, rf.regression(rows, targets)).status == "failed"


# A failure is certain only if all that it rests on is recorded or confirmed.


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("change", ["seed_per_iteration", "continued", "another generator"])
def test_a_replay_of_features_that_fits_by_luck_fails_nothing(change, seed):
    asked = {"colsample_bytree": 0.8, "max_depth": 2, "n_estimators": 2, "random_state": seed}
    model = estimator("xgboost", 0, seed_per_iteration=change == "seed_per_iteration", **asked)
    earlier = fit("xgboost", **asked).get_booster() if change == "continued" else None
    model.fit(ROWS, TARGETS, xgb_model=earlier)
    claimed = {"seed": seed + 1} if change == "another generator" else {}
    assert check.audit(model, DATA, **claimed).status != "failed"


def weighted_features():
    matrix = xgboost.DMatrix(ROWS, TARGETS, feature_weights=[0, 1, 1, 1, 1, 1])
    return xgboost.train({"colsample_bytree": 0.5, "max_depth": 2}, matrix, 40), DATA


def continued_with_more_leaves():
    earlier = fit("lightgbm", num_leaves=3)
    return estimator("lightgbm", 0, num_leaves=8).fit(ROWS, TARGETS, init_model=earlier), DATA


def sparse_rows():
    rows = np.where(np.abs(ROWS) < 0.5, 0, ROWS)
    return fit("xgboost", sparse.csr_matrix(rows), max_depth=3), rf.regression(rows, TARGETS)


@pytest.mark.parametrize(
    ("trained", "setting"),
    [
        (weighted_features, "feature_weights"),
        (continued_with_more_leaves, "init_model"),
        (sparse_rows, "missing=0"),
    ],
)
def test_a_setting_that_is_not_recorded_is_named(trained, setting):
    report = check.audit(*trained())
    assert report.status == "inconclusive"
    assert setting in " ".join(report.unchecked)


def test_offsets_that_are_not_recorded_may_end_training_early():
    model = estimator("lightgbm", 0, min_split_gain=1).fit(ROWS, TARGETS, init_score=TARGETS)
    assert model.booster_.num_trees() == 1
    assert check.audit(model, rf.regression(ROWS, TARGETS + 1)).status == "inconclusive"


def test_offsets_that_are_not_recorded_are_not_taken_for_a_rate():
    model = estimator("lightgbm", 0).fit(ROWS, TARGETS + 1e6, init_score=ROWS[:, 5])
    assert check.audit(model, rf.regression(ROWS, TARGETS + 1e6)).status == "inconclusive"


def test_lightgbm_may_drop_the_rounds_that_find_no_split():
    rows, labels = np.random.default_rng(4).normal(size=(50, 3)), np.arange(50) < 2
    model = estimator("lightgbm", 2, n_estimators=30, subsample=0.8, subsample_freq=2)
    model.fit(rows, labels)
    assert model.booster_.num_trees() < 30
    assert check.audit(model, rf.classification(rows, labels)).ok


def test_an_untested_version_is_never_failed_and_a_tested_one_is_not_doubted():
    text = fit("lightgbm").booster_.model_to_string()
    assert "untested" not in str(check.audit(backends.load(text), DATA))
    model = backends.load(fit("tree", max_depth=2))
    assert check.audit(model, DATA, max_depth=3).status == "failed"
    old = evolve(model, source=evolve(model.source, version="0.24.2"))
    report = check.audit(old, DATA, max_depth=3)
    assert (report.status, "untested" in report.unchecked[0]) == ("inconclusive", True)


@pytest.mark.skipif(not RENEWS, reason="Later releases smooth this loss, and renew no leaves.")
def test_leaves_that_xgboost_did_not_renew_are_named():
    model = fit("xgboost", tree_method="exact", objective="reg:absoluteerror", max_depth=3)
    report = check.audit(model, DATA)
    assert (report.status, codes(report)) == ("failed", {"unrenewed-leaves"})


@pytest.mark.parametrize("release", ["xgboost-1.7.3", "lightgbm-2.3.0", "lightgbm-3.0.0"])
def test_a_sound_model_of_an_untested_release_never_fails(release):
    """XGBoost then started from 0.5, and LightGBM had other hessians for three classes."""
    if release.startswith("xgboost"):
        name, asked = "regression.json", {"max_depth": 3, "tree_method": "exact", "defaults": True}
        data = rf.regression(record.GAPS, record.NUMBERS)
    else:
        name, asked, data = "three_classes.txt", {}, rf.classification(record.GAPS, record.THREE)
    report = check.audit(saved_file(release, name), data, **asked)
    assert report.status != "failed"
    assert "untested" in str(report)


@pytest.mark.parametrize("seed", [300418, 300482])
def test_a_rounded_rate_and_counts_of_a_half_fail_nothing(seed):
    """One file has a rate of seven digits and an outlier. The other has weights of 1, 2 and 3."""
    assert not models.sound((seed, 1)).is_false


@pytest.mark.parametrize("kind", ["lightgbm", "sklearn-hist"])
def test_outputs_that_cancel_to_nearly_zero_are_not_a_spread(kind):
    rows, targets = [(2, 0), (6, 0), (-1, 1), (-5, 0), (-3, 1)], [0, 0, 1, 0, 1]
    data = rf.regression(rows, targets, weights=[6, 2.75, 0.5, 0.5, 0.5])
    model, _ = adapter_for(kind).fit_tree(data, criterion="squared_error")
    assert check.audit(model, data).ok


def test_a_threshold_that_is_no_value_of_its_column_is_not_one_of_xgboosts_cuts():
    saved = rf.loads(rf.dumps(backends.load(fit("xgboost", max_depth=1))))
    root, *others = preorder(saved.trees[0])
    above = min(value for value in ROWS[:, root.feature] if value > root.threshold)
    below = max(value for value in ROWS[:, root.feature] if value < root.threshold)
    moved = from_preorder([evolve(root, threshold=(above + below) / 2), *others])
    assert check.audit(saved, DATA).ok
    report = check.audit(evolve(saved, trees=(moved, *saved.trees[1:])), DATA)
    assert (report.status, "not an edge" in report.unchecked[0]) == ("inconclusive", True)


def test_a_few_extra_trees_that_drew_too_few_features_do_not_pass():
    assert cases.damaged(400644).status == "inconclusive"


def test_a_threshold_that_is_at_no_quantile_is_no_edge_of_histogram_boostings_bins():
    model = backends.load(fit("histogram", max_depth=1))
    assert check.audit(model, DATA).ok
    report = check.audit(model, DATA, max_bin=8)
    assert (report.status, "not an edge" in report.unchecked[0]) == ("inconclusive", True)


def test_a_split_that_only_just_meets_the_least_gain_is_no_loss():
    assert cases.sound(500692).status == "passed"


def test_an_outlier_that_no_round_draws_leaves_the_verdict_open():
    assert cases.sound(701356).status == "inconclusive"


@pytest.mark.parametrize(
    "seed", [801370, 801728, 900042, 902032], ids=["bins", "pruning", "base", "draws"]
)
def test_an_allowance_that_could_hide_a_fault_leaves_the_verdict_open(seed):
    assert cases.damaged(seed).status == "inconclusive"


def test_every_tree_may_come_from_a_model_that_training_added_nothing_to():
    earlier = fit("lightgbm", learning_rate=0.2)
    model = estimator("lightgbm", 0, n_estimators=8, min_split_gain=1e9)
    report = check.audit(model.fit(ROWS, TARGETS, init_model=earlier), DATA)
    assert (report.status, "init_model" in report.unchecked[0]) == ("inconclusive", True)


def test_an_outlier_that_makes_most_of_a_forests_distinct_outputs_excuses_no_rounding():
    assert cases.damaged(1401084).status == "inconclusive"
