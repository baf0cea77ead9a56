"""The CatBoost reader gives what CatBoost gives, live and from JSON, or refuses."""

import json

import numpy as np
import pandas as pd
import pytest

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import catboost_estimator, itself, table

catboost = pytest.importorskip("catboost")
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    ("classes", "parameters"),
    [
        *[
            (classes, {"grow_policy": policy})
            for classes in (0, 2, 3)
            for policy in ("SymmetricTree", "Depthwise", "Lossguide")
        ],
        (0, {"nan_mode": "Max"}),
        (0, {"depth": 0}),
        (0, {"loss_function": "Poisson"}),
        (0, {"loss_function": "Tweedie:variance_power=1.5"}),
        (0, {"loss_function": "Quantile:alpha=0.3"}),
        (0, {"model_shrink_rate": 0.1, "model_shrink_mode": "Constant"}),
        (2, {"loss_function": "CrossEntropy"}),
        (2, {"loss_function": "MultiClass"}),
        (2, {"loss_function": "Focal:focal_alpha=0.5;focal_gamma=2"}),
        (3, {"loss_function": "MultiClassOneVsAll"}),
    ],
    ids=str,
)
def test_catboost_agrees_with_itself(classes, parameters, tmp_path):
    rows, targets = table(classes, "gaps")
    model = catboost_estimator(classes, **parameters).fit(rows, abs(targets))
    if not classes:
        model.set_scale_and_bias(0.5, 1.25)
    report = check.compare(model, itself(model))
    assert report.ok, report
    model.save_model(str(tmp_path / "model.json"), format="json")
    ours = backends.load(tmp_path / "model.json")
    assert ours == backends.load(model) == rf.loads(rf.dumps(ours))
    assert ours.source.version == catboost.__version__


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [2.0, 7.0], ["a", "b", "c"]])
def test_names_and_labels(labels):
    rows, targets = table(len(labels))
    frame = pd.DataFrame(rows, columns=list("abcd"))
    model = catboost_estimator(len(labels)).fit(frame, np.array(labels)[targets])
    found = rf.predict(backends.load(model), frame[list("dcba")])
    assert found == model.predict(frame).ravel().tolist()


def test_a_ranker_and_a_bare_model():
    rows, labels = table(2)
    options = catboost_estimator(0).get_params()
    ranker = catboost.CatBoostRanker(**options | {"loss_function": "YetiRank"})
    ranker.fit(rows, labels, group_id=np.arange(200) // 10)
    assert rf.predict(backends.load(ranker), rows) == pytest.approx(ranker.predict(rows))
    bare = catboost.CatBoost(options | {"loss_function": "Logloss"}).fit(rows, labels)
    assert rf.predict(backends.load(bare), rows) == bare.predict(rows, "Class").tolist()


def with_categories(**parameters):
    rows, targets = table(0)
    frame = pd.DataFrame(rows).astype({3: int})
    return catboost_estimator(0, **parameters).fit(frame, targets, cat_features=[3])


def summed(classes, *losses):
    rows, targets = table(classes)
    models = [catboost_estimator(classes, loss_function=loss) for loss in losses]
    return catboost.sum_models([model.fit(rows, abs(targets)) for model in models], [0.3, 0.7])


def with_own_objective(classes, metric):
    class SquaredError:
        def calc_ders_range(self, scores, targets, weights):
            return [(targets[at] - scores[at], -1.0) for at in range(len(scores))]

    model = catboost_estimator(classes, loss_function=SquaredError(), eval_metric=metric)
    return model.fit(*table(classes))


def live_and_saved(model, folder):
    model.save_model(str(folder / "model.json"), format="json")
    return [rf.loads(rf.dumps(backends.load(one))) for one in (model, folder / "model.json")]


@pytest.mark.parametrize("policy", ["SymmetricTree", "Depthwise"])
@pytest.mark.parametrize(
    ("labels", "parameters"),
    [
        ([0, 1], {"class_weights": {1: 3, 0: 1}}),
        ([0, 1], {"class_names": [1, 0], "boost_from_average": True}),
        ([0, 1], {"class_names": [1, 0], "loss_function": "MultiClass"}),
        (["low", "high"], {"class_names": ["low", "high"]}),
        (["2", "10"], {}),
        (["1", "2", "10"], {}),
        ([0, 1, 2], {"class_weights": {2: 1, 0: 3, 1: 2}}),
        ([0, 1, 2], {"class_names": [1, 2, 0], "loss_function": "MultiClassOneVsAll"}),
    ],
    ids=str,
)
def test_classes_in_any_order(labels, parameters, policy, tmp_path):
    rows, targets = table(len(labels), "gaps")
    model = catboost_estimator(len(labels), grow_policy=policy, **parameters)
    model.fit(rows[:151], np.array(labels)[targets[:151]])
    assert model.classes_.tolist() != sorted(labels)
    expected = model.predict_proba(rows)[:, np.argsort(model.classes_)]
    for ours in live_and_saved(model, tmp_path):
        assert rf.predict(ours, rows) == model.predict(rows).ravel().tolist()
        assert np.allclose(rf.predict_proba(ours, rows), expected)


@pytest.mark.parametrize("names", [[0, 1], [1, 0]])
def test_a_score_of_zero_goes_to_catboosts_first_class(names):
    rows, labels = table(2)
    model = catboost_estimator(2, class_names=names).fit(rows, labels)
    model.set_scale_and_bias(0.0, 0.0)
    assert rf.predict(backends.load(model), rows) == model.predict(rows).tolist() == names[:1] * 200


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (lambda: summed(0, "RMSE", "RMSE"), "RawFormulaVal"),
        (lambda: summed(0, "RMSE", "MAE"), "RawFormulaVal"),
        (lambda: catboost.sum_models([summed(0, "RMSE", "MAE")] * 2), "RawFormulaVal"),
        (lambda: summed(0, "Poisson", "Poisson"), "Exponent"),
        (lambda: summed(2, "Logloss", "Logloss"), "Probability"),
        (lambda: catboost.to_classifier(summed(3, "MultiClass", "MultiClass")), "Probability"),
        (lambda: catboost_estimator(0, loss_function="RMSPE").fit(*table(0)), "RawFormulaVal"),
        (lambda: with_own_objective(0, "RMSE"), "RawFormulaVal"),
    ],
)
def test_sums_of_models_and_other_losses(source, kind, tmp_path):
    model, rows = source(), table(0, "gaps")[0]
    outputs = rf.predict_proba if kind == "Probability" else rf.predict
    for ours in live_and_saved(model, tmp_path):
        assert np.allclose(outputs(ours, rows), model.predict(rows, prediction_type=kind))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_model_that_came_back_from_onnx_is_refused_before_catboost_can_crash(classes, tmp_path):
    model, path = catboost_estimator(classes).fit(*table(classes)), str(tmp_path / "model.onnx")
    model.save_model(path, format="onnx")
    with pytest.raises(rf.UnsupportedError, match="loaded from ONNX"):
        backends.load(type(model)().load_model(path, format="onnx"))


@pytest.mark.parametrize("form", ["cbm", "json"])
@pytest.mark.parametrize("policy", ["SymmetricTree", "Lossguide"])
def test_a_model_that_came_back_from_catboosts_own_formats_is_read(form, policy, tmp_path):
    rows, targets = table(0)
    model = catboost_estimator(0, grow_policy=policy).fit(rows, targets)
    model.save_model(str(tmp_path / "model"), format=form)
    again = catboost.CatBoostRegressor().load_model(str(tmp_path / "model"), format=form)
    assert rf.predict(backends.load(again), rows) == pytest.approx(model.predict(rows))


def with_threshold():
    model = catboost_estimator(2).fit(*table(2))
    model.set_probability_threshold(0.7)
    return model


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (lambda: catboost_estimator(0), "not been fitted"),
        (with_categories, "target statistics"),
        (lambda: with_categories(one_hot_max_size=10), "categorical features"),
        (with_threshold, "threshold"),
        (lambda: catboost_estimator(3, classes_count=5).fit(*table(3)), "never saw"),
        (lambda: catboost_estimator(3, class_names=[0, 1, 2, 3]).fit(*table(3)), "never saw"),
        (lambda: summed(0, "RMSE", "Poisson"), "sum of models"),
        (lambda: with_own_objective(2, "Logloss"), "classifier with the loss"),
        (
            lambda: catboost_estimator(0, loss_function="RMSEWithUncertainty").fit(*table(0)),
            "RMSEWithUncertainty",
        ),
    ],
)
def test_what_is_not_supported_is_refused_by_name(source, name):
    with pytest.raises(rf.UnsupportedError, match=name):
        backends.load(source())


def test_an_unknown_field_is_refused_by_name(tmp_path):
    catboost_estimator(0).fit(*table(0)).save_model(str(tmp_path / "model.json"), format="json")
    for path in [], ["features_info"], ["oblivious_trees", 1], ["oblivious_trees", 1, "splits", 0]:
        inner = document = json.loads((tmp_path / "model.json").read_bytes())
        for step in path:
            inner = inner[step]
        inner["novelty"] = 1
        with pytest.raises(rf.UnsupportedError, match="novelty"):
            backends.load(document)


def test_an_audit_is_refused_by_name():
    with pytest.raises(rf.UnsupportedError, match="CatBoost"):
        check.audit(catboost_estimator(0).fit(*table(0)), rf.regression(*table(0)))
