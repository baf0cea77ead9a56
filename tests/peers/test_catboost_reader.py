"""The CatBoost reader gives what CatBoost gives, live and from JSON, or refuses."""

import json

import numpy as np
import pandas as pd
import pytest

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import catboost_estimator, itself, table

catboost = pytest.importorskip("catboost")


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
        (lambda: catboost_estimator(3, class_names=[2, 0, 1]).fit(*table(3)), "ascending"),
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
