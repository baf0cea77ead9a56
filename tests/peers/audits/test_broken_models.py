"""A broken model never passes. Each excuse is given the worst model that could hide behind it.

Most faults are planted by training with other data or other parameters than the audit is told of,
so that the leaves and their sizes stay true to the trees.
"""

import json
from math import nextafter

import numpy as np
import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import ensemble, tree

import purerf as rf
from purerf import backends, check
from purerf.spec.tree import preorder
from tests.check.faults import replaced
from tests.peers.audits.tuned import codes, dataset, real_table, trained
from tests.peers.fitted import BARE_XGBOOST, column, estimator, table

pytestmark = pytest.mark.filterwarnings("ignore")

BOOSTERS = ["xgboost", "lightgbm", "histogram"]
NORMAL = np.random.default_rng(0).normal(size=(1030, 3))
SIGNAL = 10 * NORMAL[:, 0]
TRUE = rf.regression(NORMAL, SIGNAL)


def outcome(report):
    return report.status, codes(report)


def saved(model, tmp_path):
    path = tmp_path / "model.json"
    getattr(model, "booster_", model).save_model(path)
    return path


@pytest.mark.parametrize("scale", [1, 1e9])  # The cast to float32 merges the shifted values.
@pytest.mark.parametrize("kind", [*BOOSTERS, "boosting", "tree"])
def test_a_model_that_never_saw_the_useful_column(kind, scale):
    rows = NORMAL * [1000, 1, 1] + [scale, 0, 0]
    model = estimator(kind, 0, max_depth=3).fit(rows * [0, 1, 1], SIGNAL)
    report = check.audit(model, rf.regression(rows, SIGNAL))
    assert report.status == "failed"
    assert next(one for one in report.findings if one.better).better.startswith("x0 <=")


@pytest.mark.parametrize("max_bin", [2, 16, 256])
@pytest.mark.parametrize("tree_method", ["hist", "approx"])
def test_unknown_bins_cannot_hide_a_column(tmp_path, tree_method, max_bin):
    parameters = {"tree_method": tree_method, "max_bin": max_bin, "max_depth": 2}
    for rows, status in (NORMAL * [0, 1, 1], "failed"), (NORMAL, "passed"):
        path = saved(estimator("xgboost", 0, **parameters).fit(rows, SIGNAL), tmp_path)
        assert check.audit(path, TRUE, defaults=True, **parameters).status == status


@pytest.mark.parametrize("fitted_bins", [2, 5, 32])
@pytest.mark.parametrize("kind", BOOSTERS)
def test_fewer_bins_than_are_claimed(tmp_path, kind, fitted_bins):
    name = "max_bins" if kind == "histogram" else "max_bin"
    model = estimator(kind, 0, max_depth=3, **{name: fitted_bins}).fit(NORMAL, SIGNAL)
    honest = check.audit(model, TRUE)
    assert (honest.status, honest.lost_to_bins > 0) == ("passed", True)
    assert check.audit(model, TRUE, max_bin=255).status == "failed"
    if kind == "xgboost":
        assert (
            check.audit(saved(model, tmp_path), TRUE, max_depth=3, defaults=True).status == "failed"
        )


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("forest", {"max_features": 1, "n_estimators": 10}),
        ("extra", {"max_features": 1, "n_estimators": 10}),
        ("boosting", {"max_features": 2, "n_estimators": 10}),
        ("histogram", {"max_features": 0.6}),
        ("xgboost", {"colsample_bynode": 0.7, "max_depth": 4}),
        ("xgboost", {"colsample_bylevel": 0.7, "n_estimators": 30, "max_depth": 1}),
        ("lightgbm", {"feature_fraction_bynode": 0.7}),
        ("lightgbm", {"colsample_bytree": 0.5}),
    ],
)
def test_unknown_draws_cannot_hide_a_column(kind, parameters):
    data = rf.regression(NORMAL[:400], SIGNAL[:400])
    model = estimator(kind, 0, **parameters).fit(NORMAL[:400] * [0, 1, 1], SIGNAL[:400])
    assert check.audit(model, data).status == "failed"


@pytest.mark.parametrize(("searched", "claimed"), [(1, 3), (2, 3), (4, 1)])
def test_another_number_of_features_than_is_claimed(searched, claimed):
    model = estimator("forest", 0, max_features=searched, n_estimators=10).fit(*table(0))
    assert check.audit(model, rf.regression(*table(0)), max_features=claimed).status == "failed"


@pytest.mark.parametrize("parameters", [{}, {"max_samples": 50}])
@pytest.mark.parametrize("kind", ["forest", "bagging"])
def test_a_forest_that_saw_a_tenth_of_the_rows(kind, parameters):
    model = estimator(kind, 0, **parameters).fit(NORMAL[:100], SIGNAL[:100])
    for loaded in model, rf.loads(rf.dumps(backends.load(model))):
        report = check.audit(loaded, TRUE)
        assert (report.status, report.same_data) == ("failed", False)


@pytest.mark.parametrize("kind", ["forest", "bagging"])
def test_bags_that_were_not_drawn_by_the_weights(kind):
    rows, targets = table(0)
    model = estimator(kind, 0).fit(rows, targets)
    slight, heavy = (rf.regression(rows, targets, weights=[w, 1] * 100) for w in (1.1, 100))
    assert outcome(check.audit(model, slight)) == ("failed", {"unlikely-bags"})
    report = check.audit(rf.loads(rf.dumps(backends.load(model))), heavy)
    assert outcome(report) == ("failed", {"unlikely-bags"})
    assert "chance below 1e-09" in report.findings[0].reason


@pytest.mark.parametrize(
    ("fitted_alpha", "claimed", "code"),
    [(0, 100, "under-pruned"), (20, 100, "under-pruned"), (100, 20, "over-pruned")],
)
@pytest.mark.parametrize("kind", ["tree", "forest", "boosting"])
def test_another_alpha_than_is_claimed(kind, fitted_alpha, claimed, code):
    model, data = trained(kind, 0, ccp_alpha=fitted_alpha, max_depth=5)
    assert outcome(check.audit(model, data, ccp_alpha=claimed)) == ("failed", {code})


def test_a_full_tree_of_two_rows_is_not_pruned():
    model = tree.DecisionTreeRegressor().fit([[0], [1]], [0, 1])
    report = check.audit(model, rf.regression([[0], [1]], [0, 1]), ccp_alpha=100)
    assert (outcome(report), report.unchecked) == (("failed", {"under-pruned"}), ())


def test_pruning_cannot_hide_a_gain_that_lies_below_a_useless_split():
    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 10, 11, 0]
    data, exact = rf.regression(rows, targets), {"tree_method": "exact", "base_score": 0}
    stump = tree.DecisionTreeRegressor(ccp_alpha=100).fit(rows, targets)
    assert outcome(check.audit(stump, data, ccp_alpha=1)) == ("failed", {"over-pruned"})
    booster = estimator("xgboost", 0, gamma=100, **BARE_XGBOOST | exact).fit(rows, targets)
    assert outcome(check.audit(booster, data, gamma=5)) == ("failed", {"over-pruned"})


def test_a_stop_at_a_gain_of_zero_costs_all_that_lay_below_it():
    rows, targets = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    stump = tree.DecisionTreeRegressor(min_samples_split=9).fit(rows, targets)
    report = check.audit(stump, rf.regression(rows, targets), min_samples_split=2)
    assert (outcome(report), report.lost) == (("failed", {"precision-loss"}), 1)


@pytest.mark.parametrize("kind", ["tree", "xgboost"])
@pytest.mark.parametrize("threshold", [0.1, 4.99999, 5.00001, nextafter(10, 0)])
def test_a_threshold_that_is_moved_inside_its_gap(kind, threshold):
    parameters = BARE_XGBOOST | {"tree_method": "exact"} if kind == "xgboost" else {}
    model = backends.load(estimator(kind, 0, **parameters).fit([[0], [10]], [0, 1]))
    moved = replaced(model.trees[0], 0, evolve(model.trees[0].question, threshold=threshold))
    report = check.audit(evolve(model, trees=(moved,)), rf.regression([[0], [10]], [0, 1]))
    assert outcome(report) == ("failed", {"misplaced-threshold"})


@pytest.mark.parametrize("kind", [*BOOSTERS, "boosting"])
def test_a_booster_that_is_cut_short(kind):
    rounds = {"max_iter" if kind == "histogram" else "n_estimators": 10}
    model, data = trained(kind, 0, max_depth=2, **rounds)
    whole = backends.load(model)
    cut = evolve(whole, trees=whole.trees[:3], gains=None)
    assert outcome(check.audit(cut, data)) == ("failed", {"wrong-tree-count"})


def test_a_file_that_is_cut_short(tmp_path):
    model, data = trained("lightgbm", 0, max_depth=2, n_estimators=10)
    model.booster_.save_model(path := tmp_path / "model.txt", num_iteration=3)
    assert "pass n_estimators=3" in check.audit(path, data).findings[0].reason
    statuses = [check.audit(path, data, n_estimators=count).status for count in (10, 3)]
    assert [check.audit(path, data).status, *statuses] == ["inconclusive", "failed", "passed"]
    model, data = trained("xgboost", 0, n_estimators=10)
    assert check.audit(model.get_booster()[:3], data, n_estimators=10).status == "failed"


@pytest.mark.parametrize(
    ("kind", "fitted", "claimed", "code"),
    [
        ("xgboost", {"max_leaves": 8}, {"grow_policy": "lossguide"}, "out-of-turn"),
        (
            "xgboost",
            {"max_leaves": 8, "grow_policy": "lossguide"},
            {"grow_policy": "depthwise"},
            "out-of-turn",
        ),
        ("lightgbm", {"num_leaves": 8, "max_depth": 3}, {"max_depth": None}, "out-of-turn"),
        ("histogram", {"max_leaf_nodes": 8, "max_depth": 3}, {"max_depth": None}, "out-of-turn"),
        ("forest", {"max_depth": 3}, {"max_depth": None, "max_leaf_nodes": 8}, "out-of-turn"),
        ("lightgbm", {"num_leaves": 8}, {"num_leaves": 7}, "broken-limit"),
        ("lightgbm", {"num_leaves": 8}, {"num_leaves": 9}, "early-stop"),
        ("xgboost", {"max_cat_to_onehot": 16}, {"max_cat_to_onehot": 4}, "better-split"),
        ("xgboost", {"max_cat_threshold": 2}, {"max_cat_threshold": 64}, "better-split"),
        (
            "lightgbm",
            {"max_cat_threshold": 1, "min_data_per_group": 5},
            {"max_cat_threshold": 32},
            "better-split",
        ),
        ("xgboost", {}, {"monotone_constraints": (0, 0, -1)}, "crossed-bound"),
        *(
            (kind, {}, {"monotonic_cst": {"bmi": -1}}, "crossed-bound")
            for kind in ("lightgbm", "histogram", "tree")
        ),
        (
            "histogram",
            {"monotonic_cst": {"s3": -1, "age": 1}},
            {"monotonic_cst": None},
            "better-split",
        ),
        ("xgboost", {}, {"interaction_constraints": [[0, 1]]}, "forbidden-feature"),
        ("xgboost", {"min_child_weight": 11}, {"min_child_weight": 10}, "better-split"),
        ("xgboost", {"min_child_weight": 10}, {"min_child_weight": 11}, "broken-limit"),
        ("lightgbm", {"min_child_samples": 21}, {"min_data_in_leaf": 20}, "better-split"),
        ("lightgbm", {"min_child_samples": 19}, {"min_data_in_leaf": 20}, "broken-limit"),
        ("lightgbm", {"objective": "poisson"}, {"poisson_max_delta_step": 0}, "wrong-rate"),
        ("boosting", {"loss": "quantile", "alpha": 0.8}, {"alpha": 0.9}, "wrong-leaf"),
        ("tree", {"criterion": "poisson"}, {"criterion": "squared_error"}, "better-split"),
        ("forest", {}, {"splitter": "random"}, "unlikely-thresholds"),
        ("extra", {"max_features": 1, "gaps": False}, {"max_features": 8}, "unlikely-thresholds"),
    ],
    ids=str,
)
def test_a_planted_fault(kind, fitted, claimed, code):
    table = {"gaps": kind != "boosting", "categories": kind in BOOSTERS}
    model, data = trained(kind, 0, **table | fitted)
    report = check.audit(model, data, **claimed)
    assert code in codes(report), report
    assert not report.ok


def test_counting_by_hessians_cannot_hide_a_larger_limit():
    for fitted, code in (30, "better-split"), (10, "broken-limit"):
        model, data = trained("lightgbm", 2, min_child_samples=fitted, weights=[1, 2, 3])
        report = check.audit(model, data, min_data_in_leaf=20)
        assert (report.status, code in codes(report)) == ("failed", True)


def test_a_worse_subset_in_histogram_boosting():
    rows, targets = column([0, 1, 2, 3] * 20), np.array([0, 9, 1, 8] * 20)
    parameters = {"max_iter": 1, "max_depth": 1, "min_samples_leaf": 1}
    as_numbers = backends.load(estimator("histogram", 0, **parameters).fit(rows, targets))
    model = estimator("histogram", 0, categorical_features=[0], **parameters).fit(rows, targets)
    model, root = backends.load(model), as_numbers.trees[0]
    members = frozenset(code for code in range(4) if code <= root.question.threshold)
    worse = evolve(root, question=evolve(model.trees[0].question, members=members))
    report = check.audit(evolve(model, trees=(worse,)), rf.regression(rows, targets))
    assert outcome(report) == ("failed", {"better-split"})


@pytest.mark.parametrize("kind", [*BOOSTERS, "boosting"])
def test_a_wrong_bag_is_never_passed_and_never_failed(kind):
    """A replay that the leaves do not confirm may be purerf's mistake, or another platform's."""
    sampling = {"early_stopping": True} if kind == "histogram" else {"subsample": 0.7}
    model, data = trained(
        kind, 0, **sampling | ({"subsample_freq": 1} if kind == "lightgbm" else {})
    )
    report = check.audit(model, evolve(data, rows=data.rows[::-1], targets=data.targets[::-1]))
    assert (report.status, report.counts.keys()) == ("inconclusive", {"unchecked"})
    assert "training order" in report.unchecked[0]


def test_a_forest_whose_trees_have_each_others_bags():
    model, data = trained("forest", 2)
    model = backends.load(model)
    swapped = evolve(model.source, bags=model.source.bags[::-1])
    assert "wrong-size" in codes(check.audit(evolve(model, source=swapped), data))


@pytest.mark.parametrize("kind", ["tree", "forest", "lightgbm", "histogram"])
@pytest.mark.parametrize("class_weight", ["balanced", {0: 3}])
def test_a_lost_class_weight(kind, class_weight):
    report = check.audit(*trained(kind, 2, max_depth=3), class_weight=class_weight)
    assert report.status == "failed"
    assert report.findings[0].code == ("unlikely-bags" if kind == "forest" else "ignored-weights")


def edited_document(model, change):
    document = json.loads(model.get_booster().save_raw("json"))
    change(document["learner"])
    return document


def test_a_lost_weight_of_the_positive_class():
    model, data = trained("xgboost", 2, base_score=0.5)
    report = check.audit(model, data, scale_pos_weight=3)
    assert (report.status, report.findings[0].code) == ("failed", "ignored-weights")


def test_a_feature_that_bagging_never_draws():
    model, data = trained("bagging", 0, n_estimators=60, max_features=0.5, max_samples=5)
    model = backends.load(model)
    rotated = tuple(tuple(feature or 7 for feature in one) for one in model.source.subspaces)
    report = check.audit(evolve(model, source=evolve(model.source, subspaces=rotated)), data)
    assert "the trees drew age 0 times" in report.findings[0].reason


def test_a_wrong_hessian():
    def objective(labels, scores):
        probabilities = 1 / (1 + np.exp(-scores))
        return probabilities - labels, probabilities

    report = check.audit(*trained("xgboost", 2, objective=objective))
    assert (report.status, "custom objective" in report.unchecked[0]) == ("inconclusive", True)

    class WrongHessian(rf.Loss):
        link = "softmax"

        def gradient(self, target, prediction):
            return prediction - target

    assert check.audit(*trained("histogram", 2), loss=WrongHessian()).status == "failed"


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_wrong_base_score(classes):
    model, data = trained("xgboost", classes, base_score=[0.1, 0.3, 0.6] if classes > 2 else 0.3)
    assert check.audit(model, data).ok
    assert outcome(check.audit(model, data, base_score=0.4)) == ("failed", {"wrong-base-score"})
    estimated = {"boost_from_average": "1"}
    document = edited_document(model, lambda one: one["learner_model_param"].update(estimated))
    assert outcome(check.audit(document, data, defaults=True)) == ("failed", {"wrong-base-score"})
    model, data = trained("lightgbm", classes, boost_from_average=False, max_depth=1)
    assert (check.audit(model, data).ok, check.audit(model, data, boost_from_average=1).ok) == (
        True,
        False,
    )
    for kind in "histogram", "boosting":
        model = backends.load(trained(kind, classes)[0])
        base = (model.combination.base[0] + 0.01, *model.combination.base[1:])
        moved = evolve(model, combination=evolve(model.combination, base=base))
        assert "wrong-base-score" in codes(check.audit(moved, data))


@pytest.mark.parametrize("kind", [*BOOSTERS, "boosting", "forest"])
def test_one_wrong_leaf_is_certain(kind):
    model, data = trained(kind, 0, max_depth=3)
    model = backends.load(model)
    leaf = preorder(model.trees[0])[-1]
    first = replaced(
        model.trees[0],
        len(preorder(model.trees[0])) - 1,
        evolve(leaf, value=(leaf.value[0] * 1.001,)),
    )
    report = check.audit(evolve(model, trees=(first, *model.trees[1:])), data)
    assert (report.status, report.verdicts[0][-1]) == ("failed", "wrong")


def test_leaves_that_are_each_within_rounding_and_together_useless():
    targets = 1e13 + SIGNAL[:200]
    model = backends.load(
        ensemble.RandomForestRegressor(1, max_depth=1, random_state=0).fit(NORMAL[:200], targets)
    )
    report = check.audit(model, rf.regression(NORMAL[:200], targets))
    assert outcome(report) == ("failed", {"precision-loss"})


def test_adaboost_with_other_weights_for_its_trees():
    model, data = trained("adaboost", 2, n_estimators=5)
    assert "wrong-tree-weight" in codes(check.audit(model, data, learning_rate=0.9))
    assert outcome(check.audit(model, data, n_estimators=6)) == ("failed", {"wrong-tree-count"})


DAMAGES = {
    "blanked": lambda rows, y, w, at: (rows.assign(**{rows.columns[at]: 0.0}), y, w),
    "shuffled": lambda rows, y, w, at: (
        rows.assign(**{rows.columns[at]: np.roll(rows.iloc[:, at], 77)}),
        y,
        w,
    ),
    "rows dropped": lambda rows, y, w, at: (
        rows[: -20 * at - 20],
        y[: -20 * at - 20],
        w[: -20 * at - 20],
    ),
    "weights lost": lambda rows, y, w, at: (rows, y, None),
}
SAMPLED = {
    "xgboost": {"subsample": 0.8, "colsample_bytree": 0.8},
    "lightgbm": {"subsample": 0.8, "subsample_freq": 1, "colsample_bytree": 0.8},
    "histogram": {"early_stopping": True},
    "boosting": {"subsample": 0.8},
    "forest": {"max_samples": 0.8},
    "tree": {"min_samples_leaf": 5},
}


@settings(max_examples=40)
@given(
    kind=st.sampled_from(sorted(SAMPLED)),
    classes=st.sampled_from([0, 2]),
    damage=st.sampled_from(sorted(DAMAGES)),
    position=st.integers(0, 7),
    samples=st.booleans(),
    seed=st.integers(0, 99),
)
def test_no_model_of_a_damaged_table_passes(kind, classes, damage, position, samples, seed):
    """Damage is material if the damaged model fits the true table worse by 1% of its variance."""
    rows, targets = real_table(classes)
    weights = np.random.default_rng(seed).choice([1.0, 4.0], len(rows))
    parameters = {"max_depth": 3, "random_state": seed} | (SAMPLED[kind] if samples else {})
    parameters |= {"max_features": None} if kind == "forest" else {}
    data = dataset(classes, rows, targets, weights)

    def fit(rows, targets, weights):
        return estimator(kind, classes, **parameters).fit(rows, targets, sample_weight=weights)

    def error(model):
        predicted = model.predict_proba(rows)[:, 1] if classes else model.predict(rows)
        return np.average((predicted - targets) ** 2, weights=weights) / targets.var()

    sound, damaged = (
        fit(rows, targets, weights),
        fit(*DAMAGES[damage](rows, targets, weights, position)),
    )
    assert check.audit(sound, data).ok
    assume(damage in ("rows dropped", "weights lost") or error(damaged) > error(sound) + 0.01)
    assert not check.audit(damaged, data).ok


def test_a_column_that_lightgbm_recorded_as_constant():
    model = estimator("lightgbm", 0).fit(NORMAL * [1, 0, 1], SIGNAL)
    assert "ignored-feature" in codes(check.audit(model, TRUE))
