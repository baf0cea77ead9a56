"""A sound model is never blamed, and where something is unknown the report says what to supply."""

from concurrent.futures import ProcessPoolExecutor

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import ensemble
from sklearn.model_selection import GridSearchCV
from sklearn.utils.class_weight import compute_sample_weight

import purerf as rf
from purerf import backends, check
from tests.peers.audits.tuned import audited, codes, dataset, real_table, trained
from tests.peers.fitted import BARE_LIGHTGBM, column, estimator, fitted, table

pytestmark = pytest.mark.filterwarnings("ignore")

QUIET = {"verbose": -1, "num_threads": 1}


@pytest.mark.parametrize("seed", range(8))
def test_lightgbm_keeps_only_six_digits_of_each_parameter(tmp_path, seed):
    rate, penalty, fraction = np.random.default_rng(seed).uniform(0.1, 0.9, 3)
    sampling = {"subsample": fraction, "subsample_freq": 1}
    parameters = {"learning_rate": rate / 5 + 0.1, "reg_lambda": 10 * penalty, "reg_alpha": penalty}
    model, data = trained("lightgbm", 0, **parameters | sampling)
    model.booster_.save_model(tmp_path / "model.txt")
    assert check.audit(model, data).ok
    assert check.audit(tmp_path / "model.txt", data).ok


def test_a_fraction_whose_six_digits_fall_on_the_other_side_of_a_step():
    rows = np.random.default_rng(0).normal(size=(4000, 1))
    parameters = {"subsample": 16385 / 32768 + 1e-9, "subsample_freq": 1, "num_leaves": 2}
    assert float(f"{parameters['subsample']:.6g}") > parameters["subsample"]
    parameters["subsample"] -= 2e-9
    model = estimator("lightgbm", 0, n_estimators=30, **parameters).fit(rows, rows[:, 0])
    assert check.audit(model, rf.regression(rows, rows[:, 0])).ok


def test_a_reloaded_estimator_names_the_rate_that_its_leaves_imply(tmp_path):
    model, data = trained("xgboost", 0, learning_rate=0.1)
    model.save_model(path := tmp_path / "model.json")
    (reloaded := xgboost.XGBRegressor()).load_model(path)
    for source in reloaded, path, xgboost.Booster(model_file=path):
        report = check.audit(source, data)
        assert (report.status, codes(report)) == ("inconclusive", {"wrong-rate"})
        assert ("learning_rate=0.1" in str(report), report.counts["wrong"]) == (True, 0)
        assert check.audit(source, data, eta=0.1).ok
    assert check.audit(path, data, defaults=True).status == "failed"


def test_a_file_needs_its_seed_and_its_sampling(tmp_path):
    parameters = {"subsample": 0.8, "colsample_bytree": 0.5, "max_depth": 3}
    model, data = trained("xgboost", 2, random_state=7, **parameters)
    model.save_model(path := tmp_path / "model.ubj")
    assert check.audit(path, data).status == "inconclusive"
    report = check.audit(path, data, defaults=True, **parameters)
    assert (report.status, "seed=" in report.unchecked[0]) == ("inconclusive", True)
    assert check.audit(path, data, seed=7, **parameters).ok
    model, data = trained("xgboost", 2, random_state=7, colsample_bytree=0.5, max_depth=3)
    model.save_model(path)
    report = check.audit(path, data, colsample_bytree=0.5, max_depth=3)
    assert (report.status, "seed=" in report.unchecked[0]) == ("inconclusive", True)
    assert check.audit(path, data, colsample_bytree=0.5, max_depth=3, seed=7).ok


def test_gradient_boosting_needs_a_seed_to_replay_its_rows():
    report = audited("boosting", 0, subsample=0.5, random_state=None)
    assert (report.status, "random_state" in report.unchecked[0]) == ("inconclusive", True)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(("kind", "name"), [("xgboost", "base_margin"), ("lightgbm", "init_score")])
def test_offsets_are_named_until_they_are_given(kind, name, classes):
    rows, targets = real_table(classes)
    offsets = np.random.default_rng(0).normal(size=(len(rows), 3) if classes > 2 else len(rows))
    model = estimator(kind, classes, max_depth=2).fit(rows, targets, **{name: offsets})
    report = check.audit(model, dataset(classes, rows, targets))
    assert (report.status, name in report.unchecked[0]) == ("inconclusive", True), report
    assert check.audit(model, dataset(classes, rows, targets, offsets=offsets)).ok


def test_a_schedule_of_rates_is_named():
    (rows, targets), rates = real_table(0), [0.3, 0.2, 0.1, 0.05]
    scheduler, reset = xgboost.callback.LearningRateScheduler, lightgbm.reset_parameter
    for model in (
        estimator("xgboost", 0, callbacks=[scheduler(rates)]).fit(rows, targets),
        estimator("lightgbm", 0).fit(rows, targets, callbacks=[reset(learning_rate=rates)]),
    ):
        report = check.audit(model, dataset(0, rows, targets))
        assert (report.status, "schedule" in report.unchecked[0]) == ("inconclusive", True)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_a_custom_objective_is_named_until_it_is_given(kind):
    class Lopsided(rf.Loss):
        def gradient(self, target, prediction):
            return (prediction - target) * self.hessian(target, prediction)

        def hessian(self, target, prediction):
            return 1.0 if target > 100 else 5.0

    def objective(targets, predicted):
        hessians = np.where(targets > 100, 1.0, 5.0)
        return (predicted - targets) * hessians, hessians

    model, data = trained(kind, 0, objective=objective, max_depth=3)
    report = check.audit(model, data)
    assert (report.status, "custom objective" in report.unchecked[0]) == ("inconclusive", True)
    assert check.audit(model, data, loss=Lopsided()).ok


def test_class_weights_in_a_lightgbm_file_are_named_until_they_are_given(tmp_path):
    model, data = trained("lightgbm", 2, class_weight="balanced", max_depth=2)
    model.booster_.save_model(path := tmp_path / "model.txt")
    report = check.audit(path, data)
    assert (report.status, "class_weight" in report.unchecked[0]) == ("inconclusive", True)
    assert check.audit(path, data, class_weight="balanced").ok


@pytest.mark.parametrize("kind", ["tree", "lightgbm"])
def test_class_weights_need_no_folding_into_the_data(kind):
    model, data = trained(kind, 2, class_weight="balanced", max_depth=2)
    folded = dataset(2, *real_table(2), compute_sample_weight("balanced", real_table(2)[1]))
    assert check.audit(model, data).ok
    assert check.audit(model, folded).findings[0].code == "ignored-weights"
    assert check.audit(model, folded, class_weight=None).ok


@pytest.mark.parametrize("counts", [(1, 9999), (9999, 1), (1, 9, 9990)])
def test_the_base_score_of_a_rare_class(counts):
    targets = np.repeat(range(len(counts)), counts)
    rows = column(np.arange(len(targets)) % 2)
    model = estimator("xgboost", 2, n_estimators=1).fit(rows, targets)
    assert check.audit(model, rf.classification(rows, targets)).ok


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "histogram"])
@pytest.mark.parametrize("shift", [-152, 1e5])
def test_the_base_score_of_targets_near_zero_or_far_from_it(kind, shift):
    rows, targets = real_table(0)
    weights = np.resize([0.1, 0.7, 1.3], len(rows))
    model = estimator(kind, 0, max_depth=2).fit(rows, targets + shift, sample_weight=weights)
    assert check.audit(model, dataset(0, rows, targets + shift, weights)).ok


def test_a_target_that_the_loss_does_not_allow_is_named():
    model, (rows, targets) = trained("xgboost", 0, objective="reg:gamma")[0], real_table(0)
    with pytest.raises(rf.DataError, match="row 1: the target is -25"):
        check.audit(model, dataset(0, rows, targets - 100))


@pytest.mark.parametrize("kind", ["forest", "boosting", "histogram", "xgboost", "lightgbm"])
def test_the_textbook_allows_no_rounding(kind):
    model, data = trained(kind, 0, weights=[0.1, 0.3])
    assert not check.audit(model, data, profile=backends.TEXTBOOK).ok


def test_softmax_with_two_classes():
    rows, targets = real_table(2)
    theirs = {"objective": "multi:softprob", "num_class": 2, "subsample": 0.8}
    ours = {"objective": "multiclass", "num_class": 2, "max_depth": 2} | QUIET
    for model in (
        xgboost.train(theirs, xgboost.DMatrix(rows, targets), 3),
        lightgbm.train(ours, lightgbm.Dataset(rows, targets), 3),
    ):
        report = check.audit(model, dataset(2, rows, targets))
        assert (report.status, len(report.verdicts)) == ("passed", 6), report


@pytest.mark.parametrize(
    ("kind", "objective"), [("xgboost", "reg:logistic"), ("lightgbm", "cross_entropy")]
)
def test_a_logistic_regression_of_fractions(kind, objective):
    rows, targets = real_table(0)
    model = estimator(kind, 0, objective=objective, max_depth=2).fit(rows, targets / 400)
    assert check.audit(model, dataset(0, rows, targets / 400)).ok


def test_a_column_that_is_declared_categorical_and_never_split():
    rows = np.c_[np.arange(200) % 2, np.arange(200) // 4]
    model = estimator("lightgbm", 0).fit(rows, rows @ [5, 1], categorical_feature=[1])
    assert not model.feature_importances_[1]
    assert check.audit(model, rf.regression(rows, rows @ [5, 1])).ok


def test_ordered_categories_are_split_as_numbers():
    rows, targets = real_table(0, gaps=True)
    rows = rows.assign(
        bmi=pd.qcut(rows["bmi"], 5, labels=["tiny", "small", "mid", "large", "huge"])
    )
    model = estimator("lightgbm", 0).fit(rows, targets)
    assert model.feature_importances_[2]
    assert check.audit(model, dataset(0, rows, targets)).ok


def test_lightgbm_discards_rounds_that_find_no_split():
    parameters = {"subsample": 0.5, "subsample_freq": 1, "colsample_bytree": 0.5}
    model, data = trained("lightgbm", 0, n_estimators=40, min_split_gain=6e4, **parameters)
    assert 3 < model.booster_.num_trees() < 30
    assert check.audit(model, data).ok
    for rounds in range(8, 16):
        model, data = trained("lightgbm", 0, n_estimators=rounds, min_split_gain=2e5, **parameters)
        assert check.audit(model, data).ok


def test_a_feature_that_lightgbm_filters_out_before_training():
    """Its only legal split has missing values on the left, which the filter does not consider."""
    rows, targets = column([np.nan] * 10 + [1] * 10 + [2] * 20), [0] * 20 + [1] * 20
    model = estimator("lightgbm", 0).fit(rows, targets)
    assert model.booster_.dump_model()["feature_infos"] == {}
    assert check.audit(model, rf.regression(rows, targets)).ok


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_early_stopping_is_no_missing_round(kind):
    rows, targets = real_table(0)
    model = estimator(
        kind, 0, n_estimators=99, learning_rate=0.8, early_stopping_rounds=2, max_depth=3
    )
    model.fit(rows[:300], targets[:300], eval_set=[(rows[300:], targets[300:])])
    report = check.audit(model, dataset(0, rows[:300], targets[:300]))
    assert (report.status, len(report.verdicts) < 20) == ("passed", True)


def test_bins_from_another_data_set_are_no_fault_and_no_pass():
    rows, targets = real_table(0)
    part = lightgbm.Dataset(rows, targets, params=QUIET).subset(list(range(350)))
    model = lightgbm.train(QUIET | {"num_leaves": 8}, part, 3)
    report = check.audit(model, dataset(0, rows[:350], targets[:350]))
    assert (report.status, report.findings) == ("inconclusive", ())


def test_rows_that_are_counted_by_hessians_are_not_blamed_on_bins():
    rows, targets, weights = column(range(6)), [9, 0, 0, 0, 0, 0], [9, 1, 1, 1, 1, 1]
    model = estimator("lightgbm", 0, **BARE_LIGHTGBM | {"min_child_samples": 2})
    model.fit(rows, targets, sample_weight=weights)
    report = check.audit(model, rf.regression(rows, targets, weights=weights))
    assert (report.status, report.lost_to_bins) == ("passed", 0)
    assert ("hessians" in str(report), "bins" in str(report).lower()) == (True, False)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("lightgbm", {"cegb_penalty_feature_lazy": [1] * 4}),
        ("lightgbm", {"cegb_penalty_feature_coupled": [1] * 4}),
        ("lightgbm", {"feature_contri": [0.5, 1, 1, 1]}),
        ("lightgbm", {"path_smooth": 1}),
        ("lightgbm", {"extra_trees": True}),
        ("lightgbm", {"data_sample_strategy": "goss"}),
        (
            "lightgbm",
            {"monotone_constraints_method": "advanced", "monotone_constraints": [1, 0, 0, 0]},
        ),
        ("xgboost", {"default_direction": "right", "tree_method": "exact"}),
        ("xgboost", {"updater": "grow_colmaker", "tree_method": "exact"}),
        ("xgboost", {"sampling_method": "gradient_based", "subsample": 0.5}),
    ],
    ids=str,
)
def test_training_that_is_not_followed_is_refused_by_name(kind, parameters):
    with pytest.raises(rf.UnsupportedError, match=next(iter(parameters))):
        check.audit(fitted(kind, 0, **parameters), rf.regression(*table(0)))


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("lightgbm", {"subsample_for_bin": 30}),
        ("lightgbm", {"max_bin_by_feature": [4, 9, 30, 255]}),
        ("lightgbm", {"boost_from_average": False}),
        ("lightgbm", {"boost_from_average": False, "min_child_samples": 150}),
        ("xgboost", {"max_leaves": 3, "tree_method": "exact"}),
        ("xgboost", {"min_child_weight": 500}),
        ("xgboost", {"missing": 0}),
        ("histogram", {"min_samples_leaf": 150}),
        ("histogram", {"min_samples_leaf": 150, "loss": "absolute_error"}),
        ("boosting", {"init": "zero"}),
    ],
    ids=str,
)
def test_unusual_parameters_are_honoured(kind, parameters):
    report = check.audit(fitted(kind, 0, **parameters), rf.regression(*table(0)))
    assert report.ok, report


def test_a_booster_that_forgets_its_updater_is_not_blamed():
    rows, targets = real_table(0)
    parameters = {"updater": "grow_colmaker,prune", "gamma": 2e4}
    booster = xgboost.train(parameters, xgboost.DMatrix(rows, targets), 3)
    assert check.audit(booster, dataset(0, rows, targets)).status != "failed"
    assert check.audit(booster, dataset(0, rows, targets), tree_method="exact").ok


def test_a_warm_start_that_forgets_its_bags_is_refused():
    model = ensemble.BaggingRegressor(n_estimators=2, warm_start=True).fit(*table(0))
    model.set_params(n_estimators=5).fit(*table(0))
    assert len(rf.predict(backends.load(model), table(0)[0])) == 200
    with pytest.raises(rf.UnsupportedError, match="warm_start"):
        check.audit(model, rf.regression(*table(0)))


@pytest.mark.parametrize(
    "kind", ["forest", "boosting", "histogram", "xgboost", "lightgbm", "adaboost"]
)
def test_an_imported_model_passes_after_saving_and_loading(kind):
    sampling = {"subsample": 0.7} if kind in ("boosting", "xgboost") else {}
    model, data = trained(kind, 2, **sampling)
    assert check.audit(rf.loads(rf.dumps(backends.load(model))), data).ok


def test_a_search_is_audited_by_its_best_estimator():
    search = GridSearchCV(estimator("xgboost", 0), {"max_depth": [1, 2]}, cv=2).fit(*table(0))
    assert check.audit(search, rf.regression(*table(0))).ok


def test_workers_give_the_same_report():
    model, data = trained(
        "lightgbm", 3, categories=True, subsample=0.7, subsample_freq=1, reg_lambda=9
    )
    done = []
    with ProcessPoolExecutor(2) as pool:
        report = check.audit(model, data, executor=pool, progress=done.append)
        forest = check.audit(
            *trained("forest", 2, class_weight="balanced_subsample"), executor=pool
        )
    assert (report, sum(done), forest.ok) == (check.audit(model, data), 12, True)
