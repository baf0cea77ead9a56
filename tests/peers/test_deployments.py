"""Real silent mismatches between a library and a runtime are found, and their causes named."""

import re
from math import nan

import numpy as np
import pytest
import xgboost

from purerf import check
from tests.peers.fitted import BARE_LIGHTGBM, BARE_XGBOOST, column, estimator, fitted, table
from tests.peers.runtimes import by_m2cgen, by_onnx, by_treelite

pytestmark = pytest.mark.filterwarnings("ignore")

BARE = {
    "forest": {"n_estimators": 1, "bootstrap": False},
    "boosting": {"n_estimators": 1, "learning_rate": 1},
    "histogram": {"max_iter": 1, "learning_rate": 1, "min_samples_leaf": 1},
    "xgboost": BARE_XGBOOST,
    "lightgbm": BARE_LIGHTGBM,
}
RUNTIMES = {"o": by_onnx, "t": by_treelite, "m": by_m2cgen}
XGBOOST_CODES = {"feature_types": ["c"], "enable_categorical": True}
LIGHTGBM_CODES = {"min_data_per_group": 1, "cat_smooth": 0, "fit": {"categorical_feature": [0]}}
STOPPED = {"n_estimators": 9, "learning_rate": 0.3, "early_stopping_rounds": 1}
STOPPED |= {"fit": {"eval_set": [(column([0, 1]), [1, 0])], "verbose": False}}
DART = {"booster": "dart", "n_estimators": 3, "learning_rate": 0.5, "rate_drop": 1, "base_score": 0}

# The runtimes' initials, the kind of model, its classes, x, y, its parameters, and the cause.
MISMATCHES = [
    ("om", "forest", 0, [0, 1, nan], [0, 1, 0], {}, "missing values"),
    ("tm", "forest", 0, [0.1, 0.5], [0, 1], {}, "inputs are not rounded to float32"),
    ("o", "histogram", 0, [0.1, 0.5], [0, 1], {}, "thresholds .*rounded to float32"),
    ("o", "lightgbm", 0, [0.1, 0.5], [0, 1], {}, "thresholds .*rounded to float32"),
    ("m", "xgboost", 0, [0, 0.7], [0, 1], {"base_score": 0}, "thresholds are read as doubles"),
    ("ot", "lightgbm", 0, [0, 1, 2], [1, 0, 1], {"zero_as_missing": True}, "means missing"),
    ("otm", "lightgbm", 0, [-1, 0], [0, 1], {}, "within 1e-35 of zero"),
    ("m", "lightgbm", 0, [-1, 1, nan, nan], [0, 0, 1, 1], {}, "infinity"),
    (
        "o",
        "histogram",
        0,
        [0, 1, 2] * 20,
        [0, 1, 0] * 20,
        {"categorical_features": [0]},
        "known category",
    ),
    (
        "t",
        "histogram",
        0,
        [0, 1, 1] * 20,
        [0, 1, 1] * 20,
        {"categorical_features": [0]},
        "unseen category",
    ),
    ("ot", "lightgbm", 0, [0, 1, 2] * 30, [1, 0, 0] * 30, LIGHTGBM_CODES, "negative or fractional"),
    ("o", "xgboost", 0, [0, 1, 2], [0, 1, 0], XGBOOST_CODES, "negative or fractional"),
    (
        "t",
        "xgboost",
        0,
        [0, 1, -999],
        [0, 1, 1],
        {"missing": -999},
        "means missing",
    ),
    ("o", "xgboost", 0, [0, 1], [0, 1], {"objective": "reg:logistic"}, "link is lost"),
    ("o", "xgboost", 2, [0, 0], [0, 1], {}, "base score"),
    ("t", "xgboost", 2, [0, 1], [0, 1], STOPPED, "early stopping"),
    ("m", "xgboost", 0, [0, 1], [0, 1], DART, "dart"),
    ("o", "histogram", 0, [0, 1], [1, 3], {"loss": "poisson"}, "exp link is lost"),
    ("t", "boosting", 2, [0, 1], [0, 1], {"loss": "exponential"}, "factor of 2"),
    ("o", "lightgbm", 2, [0, 1], [0, 1], {"sigmoid": 2}, "factor of 2"),
    ("o", "lightgbm", 0, [0, 1], [4, 9], {"reg_sqrt": True}, "square link is lost"),
    (
        "o",
        "lightgbm",
        2,
        [0, 0, 1, 1, 1],
        [0, 1, 1, 1, 0],
        {"learning_rate": 0.1},
        "label does not follow",
    ),
    ("o", "forest", 2, [0, 0], [0, 1], {"n_estimators": 10}, "tied vote"),
    ("o", "boosting", 2, [0, 0], [0, 1], {}, "tied vote"),
    ("o", "forest", 1, [0.5], [0], {"n_estimators": 5}, "label does not follow"),
]


@pytest.mark.parametrize(
    ("runtime", "kind", "classes", "x", "y", "parameters", "cause"),
    [
        pytest.param(one, *case, id=f"{one}-{case[0]}-{case[-1]}")
        for each, *case in MISMATCHES
        for one in each
    ],
)
def test_mismatches(runtime, kind, classes, x, y, parameters, cause):
    given = BARE[kind] | parameters
    fitting = given.pop("fit", {})
    model = estimator(kind, classes, **given).fit(column(x), y, **fitting)
    report = check.compare(
        model, RUNTIMES[runtime](model), inputs="float32" if runtime == "o" else "float64"
    )
    assert any(re.search(cause, finding.cause) for finding in report.findings), report


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("form", ["plain", "gaps", "coded"])
def test_no_false_alarm_between_xgboost_and_treelite(classes, form):
    model = fitted("xgboost", classes, form, n_estimators=30)
    report = check.compare(model, by_treelite(model))
    assert report.ok, report


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_false_alarm_from_sums_in_single_precision(classes):
    model = fitted("boosting", classes, n_estimators=200)
    report = check.compare(model, by_onnx(model), inputs="float32")
    assert report.ok, report


def test_the_users_own_rows_are_explained_too():
    model = estimator("forest", 0, **BARE["forest"]).fit(column([0.1, 0.5]), [0, 1])
    (finding,) = check.compare(model, by_treelite(model), rows=np.array([[0.3], [0.2]])).findings
    assert (finding.row, finding.expected, finding.given, finding.count) == ((0.3,), 1, 0, 2)


def test_a_librarys_own_answers_may_be_rounded_to_twelve_places():
    model = estimator("lightgbm", 0, **BARE_LIGHTGBM).fit(column([1, 2]), [0, 1])
    report = check.compare(model, lambda rows: model.predict(np.array(rows)).round(12))
    assert report.ok, report


def offset_model(kind, offset, scale, trees=100):
    rows, targets = table(0)
    return estimator(kind, 0, n_estimators=trees, max_depth=3).fit(rows, offset + scale * targets)


@pytest.mark.parametrize(
    ("kind", "offset", "scale", "trees", "damage"),
    [
        ("xgboost", 1e7, 50, 100, lambda x: 0 * x + 1e7),
        ("xgboost", 3e5, 5e4, 300, lambda x: x + 8),
        ("forest", 3e6, 7, 100, lambda x: 3e6 + 0.8 * (x - 3e6)),
    ],
    ids=["a constant", "8 added", "shrunk by a fifth"],
)
def test_an_offset_hides_no_damage_and_fails_no_export(kind, offset, scale, trees, damage):
    model = offset_model(kind, offset, scale, trees)
    report = check.compare(model, lambda rows: np.float32(damage(model.predict(np.array(rows)))))
    assert report.status == "failed", report
    report = check.compare(model, by_onnx(model), inputs="float32", missing=False)
    assert report.ok, report


def test_an_estimator_that_loads_a_boosters_file_stops_at_its_best_iteration(tmp_path):
    training, held_out = (xgboost.DMatrix(*table(0, seed=seed)) for seed in (0, 1))
    stopping = {
        "evals": [(held_out, "validation")],
        "early_stopping_rounds": 3,
        "verbose_eval": False,
    }
    booster = xgboost.train({"nthread": 1, "max_depth": 3}, training, 100, **stopping)
    booster.save_model(path := tmp_path / "model.json")
    (loaded := xgboost.XGBRegressor()).load_model(path)
    (finding,) = check.compare(path, lambda rows: loaded.predict(np.array(rows))).findings
    assert finding.code == "missing-trees"
    assert f"after {booster.best_iteration + 1} of" in finding.reason
    assert "best_iteration" in finding.reason


def test_an_accepted_cause_accounts_for_small_probabilities_too():
    deep = {"learning_rate": 0.5, "min_child_weight": 0, "min_child_samples": 3, "max_depth": 3}
    model = fitted("lightgbm", 3, n_estimators=120, **deep)
    accept = dict.fromkeys(["float32-threshold", "near-zero"], "the converter is known for it")
    report = check.compare(model, by_onnx(model), inputs="float32", accept=accept)
    assert report.ok, report
