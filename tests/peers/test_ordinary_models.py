"""A harmless detail of how a project trains or saves its model does not stop the reading."""

import re

import lightgbm
import pytest
import xgboost
from sklearn import pipeline

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import KINDS, dataset, estimator, fitted, table
from tests.peers.test_readers import assert_same_answers

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("getter", ["get_xgb_params", "get_params"])
@pytest.mark.parametrize(
    ("classes", "parameters"),
    [
        (0, {}),
        (3, {"max_depth": 2, "reg_lambda": 5}),
        (2, {"base_score": 0.3, "eval_metric": "auc", "importance_type": "gain"}),
        (0, {"eta": 0.1, "seed": 3, "random_state": None, "subsample": 0.7}),
        (0, {"random_state": -1, "subsample": 0.7}),
        (0, {"objective": "reg:linear", "predictor": "auto", "use_label_encoder": False}),
        (0, {"objective": "reg:quantileerror", "quantile_alpha": [0.3]}),
        (0, {"objective": "count:poisson"}),
        (0, {"interaction_constraints": "[[0, 1], [2, 3],]"}),
    ],
    ids=str,
)
def test_an_xgboost_file_takes_all_of_its_estimators_parameters(classes, parameters, getter):
    rows, targets = table(classes)[0], abs(table(classes)[1])
    model = estimator("xgboost", classes, **parameters).fit(rows, targets)
    content, given = model.get_booster().save_raw(), getattr(model, getter)()
    assert_same_answers(model, rows, content, **given)
    report = check.audit(content, dataset(model, rows, targets), **given)
    assert report.ok, report
    assert not any("assumed" in note for note in report.notes)


@pytest.mark.parametrize(
    "parameters",
    [
        {"booster": "dart", "rate_drop": 0.2, "skip_drop": 0.1},
        {"objective": lambda targets, scores: (scores - targets, scores * 0 + 1)},
        {"feature_weights": [1, 2, 3, 4], "colsample_bynode": 0.5},
        {"missing": 0},
    ],
    ids=lambda parameters: min(parameters),
)
def test_the_parameters_of_other_kinds_of_training_are_taken_too(parameters):
    model = estimator("xgboost", 0, **parameters).fit(*table(0))
    assert_same_answers(model, table(0)[0], model.get_booster().save_raw(), **model.get_params())


def test_a_misspelled_parameter_of_xgboost_is_still_refused():
    with pytest.raises(rf.ParameterError, match="'max_dept'"):
        backends.load(fitted("xgboost", 0), max_dept=3)


@pytest.mark.parametrize("stray", [{"predictor": "cpu_predictor"}, {"pred_early_stop_freq": 3}])
def test_a_stray_parameter_of_lightgbm(stray):
    assert_same_answers(fitted("lightgbm", 2, **stray), table(2)[0])


def test_a_model_as_text():
    model = fitted("lightgbm", 0)
    assert_same_answers(model, table(0)[0], model.booster_.model_to_string())


def test_ubjson_with_characters_for_its_shortest_strings():
    model = fitted("xgboost", 3)
    content = bytes(model.get_booster().save_raw("ubj"))
    shortened, count = re.subn(rb"SL\x00{7}\x01(\d)", rb"C\1", content)
    assert count
    assert_same_answers(model, table(3)[0], shortened)


def subclass_of(model, **methods):
    return type("Ours", (type(model),), methods)(**model.get_params())


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"adaboost"}))
def test_a_subclass_that_predicts_as_its_base(kind, classes):
    rows, targets = table(classes)
    base = estimator(kind, classes)

    def fit(self, rows, targets):
        return type(base).fit(self, rows, targets, sample_weight=1 + (rows[:, 0] > 0))

    for methods in {}, {"fit": fit, "describe": lambda self: "ours"}:
        assert_same_answers(subclass_of(base, **methods).fit(rows, targets), rows)


def test_subclasses_of_a_booster_and_of_a_pipeline():
    class Booster(lightgbm.Booster): ...

    class Pipeline(pipeline.Pipeline): ...

    rows, targets = table(0)
    assert_same_answers(Booster(model_str=fitted("lightgbm", 0).booster_.model_to_string()), rows)
    assert_same_answers(Pipeline([("model", xgboost.XGBRegressor())]).fit(rows, targets), rows)


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
def test_a_subclass_that_may_predict_in_its_own_way_is_refused(kind):
    base = estimator(kind, 0)

    def predict(self, rows, **more):  # No probe is sure to reach the limit.
        return type(base).predict(self, rows, **more).clip(max=100)

    with pytest.raises(rf.UnsupportedError, match=r"Ours .* overrides \w+'s predict"):
        backends.load(subclass_of(base, predict=predict).fit(*table(0)))
