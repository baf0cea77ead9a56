"""SHAP values and partial dependence against XGBoost, LightGBM, shap and scikit-learn."""

import warnings
from functools import partial
from itertools import product

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble, inspection, tree

import purerf as rf
from purerf import check

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # It uses parts of its own dependencies that are deprecated.
    import shap

random = np.random.default_rng(0)
X = random.normal(size=(150, 4))
X[:, 3] = random.integers(0, 5, 150)
SIGNAL = X[:, 0] * X[:, 1] + X[:, 2] + 2 * (X[:, 3] % 2) + random.normal(0, 0.3, 150)
TARGETS = {"number": SIGNAL, "two": (SIGNAL > 1) * 1, "three": np.digitize(SIGNAL, [0, 1.5])}
GAPS = np.where(random.random(X.shape) < 0.1, np.nan, X)
WEIGHTS = random.integers(1, 4, 150)
SMALL = {"n_estimators": 4, "max_depth": 4, "random_state": 0}
CATEGORIES = {"feature_types": ["q", "q", "q", "c"], "enable_categorical": True}


def as_array(found):
    """Rows by outputs by features, with the base value last."""
    values = np.array(found.values)
    base = np.broadcast_to(found.base, (len(values), 1, len(found.base)))
    return np.concatenate([values, base], axis=1).transpose(0, 2, 1)


def xgboost_values(booster, rows, **options):
    matrix = xgboost.DMatrix(np.array(rows, float), **CATEGORIES)
    return booster.predict(matrix, pred_contribs=True, **options)


def fitted_xgboost(task, **options):
    kind = xgboost.XGBRegressor if task == "number" else xgboost.XGBClassifier
    estimator = kind(**SMALL, **CATEGORIES, **options)
    return estimator.fit(GAPS, TARGETS[task], sample_weight=WEIGHTS).get_booster()


@pytest.mark.parametrize("task", TARGETS)
def test_xgboost(task):
    booster = fitted_xgboost(task)
    ours = as_array(rf.shap_values(rf.backends.load(booster), GAPS))
    assert ours == pytest.approx(xgboost_values(booster, GAPS).reshape(ours.shape), abs=2e-6)
    report = check.compare_shap(booster, partial(xgboost_values, booster), rows=GAPS)
    assert report.ok, report


def test_xgboost_predicts_for_infinities_and_refuses_to_explain_them():
    estimator = xgboost.XGBRegressor(**SMALL, **CATEGORIES).fit(GAPS, SIGNAL)
    report = check.compare_shap(estimator, partial(xgboost_values, estimator.get_booster()))
    assert (report.ok, "Not covered: infinities" in repr(report)) == (True, True), report


def test_catboost():
    catboost = pytest.importorskip("catboost")
    options = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    estimator = catboost.CatBoostRegressor(iterations=3, depth=6, **options).fit(X, SIGNAL)

    def explain(rows):
        pool = catboost.Pool(np.array(rows, float))
        return estimator.get_feature_importance(pool, type="ShapValues", thread_count=1)

    report = check.compare_shap(estimator, explain, rows=X)
    assert report.ok, report


def test_the_approximation_of_xgboost_is_told_apart():
    booster = fitted_xgboost("number")
    report = check.compare_shap(booster, partial(xgboost_values, booster, approx_contribs=True))
    assert [finding.code for finding in report.findings] == ["attribution"]


@pytest.mark.parametrize(
    ("task", "options"),
    [*product(TARGETS, [{}]), ("two", {"zero_as_missing": True, "sigmoid": 2})],
)
def test_lightgbm(task, options):
    kind = lightgbm.LGBMRegressor if task == "number" else lightgbm.LGBMClassifier
    estimator = kind(
        **SMALL, **options, min_child_samples=5, min_data_per_group=5, verbose=-1, n_jobs=1
    )
    estimator.fit(GAPS, TARGETS[task], sample_weight=WEIGHTS, categorical_feature=[3])

    def explain(rows):
        return estimator.booster_.predict(np.array(rows, float), pred_contrib=True)

    ours = as_array(rf.shap_values(rf.backends.load(estimator), GAPS))
    assert ours == pytest.approx(explain(GAPS).reshape(ours.shape), abs=1e-13)
    report = check.compare_shap(estimator, explain, rows=GAPS)
    assert report.ok, report


SCIKIT_LEARN = [
    (tree.DecisionTreeRegressor(max_depth=5, random_state=0), "number"),
    (ensemble.RandomForestClassifier(**SMALL), "two"),
    (ensemble.RandomForestClassifier(**SMALL), "three"),
    (ensemble.ExtraTreesRegressor(**SMALL), "number"),
    (ensemble.GradientBoostingRegressor(**SMALL), "number"),
    (ensemble.GradientBoostingClassifier(**SMALL), "two"),
    (ensemble.HistGradientBoostingClassifier(max_iter=4), "three"),
]


def shap_explainer(estimator, background=None):
    game = "tree_path_dependent" if background is None else "interventional"
    explainer = shap.TreeExplainer(estimator, background, feature_perturbation=game)
    return lambda rows: explainer(np.array(rows, float), check_additivity=False)


@pytest.mark.parametrize(("estimator", "task"), SCIKIT_LEARN)
@pytest.mark.parametrize("background", [None, X[:10]], ids=["cover", "background"])
def test_shap_on_scikit_learn(estimator, task, background):
    explain = shap_explainer(estimator.fit(X, TARGETS[task]), background)
    found, theirs = rf.shap_values(rf.backends.load(estimator), X, background), explain(X)
    assert np.ravel(found.values) == pytest.approx(np.ravel(theirs.values), abs=1e-6)
    assert found.base == pytest.approx(np.ravel(theirs.base_values[0]), abs=1e-6)
    report = check.compare_shap(estimator, explain, background, rows=X)
    assert report.ok or background is not None, report
    # With a background, shap rounds thresholds to float32. That matters only right beside one,
    # where its values then miss scikit-learn's own output.
    for finding in report.findings:
        assert (finding.code in ("threshold", "float32-threshold"), finding.own_rows) == (True, 0)
        found, row = explain([finding.row]), np.array([finding.row])
        methods = "decision_function", "predict_proba", "predict"
        output = next(getattr(estimator, one)(row) for one in methods if hasattr(estimator, one))
        assert np.max(np.abs(found.values.sum(axis=1) + found.base_values - output)) > 1e-4


@pytest.mark.parametrize(("estimator", "task"), SCIKIT_LEARN)
def test_shap_with_a_background_passes_where_float32_holds_the_thresholds(estimator, task):
    if isinstance(estimator, ensemble.ExtraTreesRegressor):  # It draws thresholds of 53 bits.
        estimator = ensemble.RandomForestRegressor(**SMALL)
    rows = np.round(8 * X) / 8
    explain = shap_explainer(estimator.fit(rows, TARGETS[task]), rows[:10])
    report = check.compare_shap(estimator, explain, rows[:10], inputs="float32", rows=rows)
    assert report.ok, report


def test_shap_loses_its_digits_on_a_deep_tree():
    estimator = tree.DecisionTreeRegressor(random_state=0).fit(
        np.eye(80), (np.arange(80) / 80) ** 2
    )
    report = check.compare_shap(estimator, shap_explainer(estimator))
    (finding,) = report.findings
    assert (finding.code, "levels deep" in finding.reason) == ("not-additive", True)


def test_shap_with_a_background_rounds_the_thresholds_of_lightgbm():
    rows, options = np.array([[0.1], [0.5]]), {"min_child_samples": 1, "min_data_in_bin": 1}
    estimator = lightgbm.LGBMRegressor(n_estimators=1, verbose=-1, n_jobs=1, **options).fit(
        rows, [0, 1]
    )
    report = check.compare_shap(estimator, shap_explainer(estimator, rows), rows)
    is_mended = tuple(map(int, shap.__version__.split(".")[:2])) >= (0, 55)
    expected = [] if is_mended else ["float32-threshold"]
    assert [finding.code for finding in report.findings] == expected, report


def test_shap_reads_the_categories_of_histogram_boosting_as_numbers():
    estimator = ensemble.HistGradientBoostingRegressor(
        max_iter=1, learning_rate=1, categorical_features=[0]
    ).fit(np.repeat([[0], [1], [2]], 20, axis=0), np.repeat([0, 1, 0], 20))
    report = check.compare_shap(estimator, shap_explainer(estimator))
    assert [finding.code for finding in report.findings] == ["known-category"], report


@pytest.mark.parametrize(("estimator", "task"), SCIKIT_LEARN)
@pytest.mark.parametrize("features", [[0], [3, 1]])
def test_partial_dependence_is_the_brute_method(estimator, task, features):
    model = rf.backends.load(estimator.fit(X, TARGETS[task]))
    build = rf.regression if task == "number" else rf.classification
    data = build(X, TARGETS[task], weights=WEIGHTS)
    ours = rf.partial_dependence(model, data, features)
    theirs = inspection.partial_dependence(
        estimator, X, features, sample_weight=WEIGHTS, grid_resolution=6, method="brute"
    )
    grid, count = list(product(*theirs["grid_values"])), len(theirs["average"])
    means = np.array([ours.at(*point)[-count:] for point in grid])
    assert means.T.ravel() == pytest.approx(theirs["average"].ravel(), abs=1e-12)


def test_each_row_has_the_curve_that_scikit_learn_gives():
    estimator = ensemble.GradientBoostingClassifier(**SMALL).fit(X, TARGETS["two"])
    data = rf.classification(X, TARGETS["two"])
    ours = rf.partial_dependence(rf.backends.load(estimator), data, 2, individual=True)
    theirs = inspection.partial_dependence(estimator, X, [2], kind="individual", grid_resolution=9)
    steps = list(map(ours.axes[0].step_of, theirs["grid_values"][0]))
    assert np.array(ours.individual)[:, steps, 1] == pytest.approx(theirs["individual"][0])


def test_a_number_that_means_missing_has_a_step_of_its_own():
    rows = np.where(np.isnan(GAPS), -1.0, GAPS)
    estimator = xgboost.XGBRegressor(**SMALL, missing=-1.0).fit(rows, SIGNAL)
    found = rf.partial_dependence(rf.backends.load(estimator), rf.regression(rows, SIGNAL), 2)
    for value in -1.01, -1.0, -0.99:
        rows[:, 2] = value
        assert found.at(value)[0] == pytest.approx(estimator.predict(rows).mean(), abs=1e-6)


def test_a_real_tree_200_levels_deep():
    rows, targets = np.eye(200), (np.arange(200) / 200) ** 2
    estimator = tree.DecisionTreeRegressor(random_state=0).fit(rows, targets)
    found = rf.shap_values(rf.backends.load(estimator), rows[::20])
    assert estimator.get_depth() == 199
    assert as_array(found).sum(axis=(1, 2)) == pytest.approx(targets[::20], abs=1e-13)


def test_an_onnx_model_needs_a_background_and_then_gives_the_values_of_its_source():
    # It cannot be imported beside the newest scikit-learn.
    skl2onnx = pytest.importorskip("skl2onnx", exc_type=ImportError)

    estimator = ensemble.RandomForestClassifier(**SMALL).fit(X, TARGETS["two"])
    exported = rf.backends.load(skl2onnx.to_onnx(estimator, X[:1].astype(np.float32)))
    with pytest.raises(rf.ParameterError, match="need a background"):
        rf.shap_values(exported, X)
    with pytest.raises(rf.ParameterError, match="use permutation_importance"):
        rf.impurity_importance(exported)
    ours, source = (
        rf.shap_values(one, X, X[:9]) for one in (exported, rf.backends.load(estimator))
    )
    assert as_array(ours)[:, -1] == pytest.approx(as_array(source)[:, -1], abs=1e-6)
