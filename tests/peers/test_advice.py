"""Each test meets one of the readers' errors, follows its advice, and gets the right model.

The advice about AdaBoost's algorithm needs an old release, and is in `oldest_scikit_learn.py`.
"""

import json
import pickle
import re
import shlex
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import xgboost
from onnx import TensorProto, helper
from sklearn import calibration, compose, model_selection, pipeline, preprocessing

import purerf as rf
from purerf import backends, check
from purerf.cli.main import main
from tests.backends.test_old_releases import assert_predicts_as_recorded, record, saved_file
from tests.peers.fitted import catboost_estimator, dataset, estimator, fitted, table
from tests.peers.runtimes import exported
from tests.peers.test_readers import COLOURS, assert_same_answers, lightgbm_on

pytestmark = pytest.mark.filterwarnings("ignore")

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
ROWS, NUMBERS = table(0)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def advice(pattern, source, **given):
    """The part of `load`'s error that matches."""
    with pytest.raises(rf.InputError, match=pattern) as caught:
        backends.load(source, **given)
    return re.search(pattern, str(caught.value))[0]


def save_as_advised(source, **names):
    """Run the call that the error spells out, and return the file that it writes."""
    call = advice(r"\w+\.save_model\(.*\)", source)
    exec(call, names)
    return call.split("'")[1]


def test_unpickle_it_yourself():
    content = pickle.dumps(model := fitted("forest", 3))
    advice("unpickle it yourself", content)
    assert_same_answers(model, ROWS, pickle.loads(content))


def test_save_xgboosts_model_and_not_its_dump():
    model = fitted("xgboost", 3)
    for saver in model, model.get_booster():
        path = save_as_advised(model.get_booster().get_dump(), model=saver)
        assert_same_answers(model, ROWS, path)


def test_save_lightgbms_model_and_not_its_dump():
    model = fitted("lightgbm", 3)
    path = save_as_advised(model.booster_.dump_model(), booster=model.booster_)
    assert_same_answers(model, ROWS, path)


def test_save_catboosts_model_as_json():
    model = catboost_estimator(0).fit(ROWS, NUMBERS)
    model.save_model("model.cbm")
    path = save_as_advised("model.cbm", model=type(model)().load_model("model.cbm"))
    assert_same_answers(model, ROWS, path)


@pytest.mark.parametrize("release", ["xgboost-1.6.0", "xgboost-1.7.3"])
def test_convert_xgboosts_old_binary_format(release):
    advice("load it with XGBoost 1.6 to 3.0", saved_file(release, "binary_format.bin"))
    converted = backends.load(saved_file(release, "binary_format.json"))  # By that release.
    assert_predicts_as_recorded(converted, release, "binary_format.bin")


def saved_again(content):
    advice("load the file into an xgboost.Booster of 1.7.3 or later, and save it again", content)
    Path("old.json").write_bytes(content)
    booster = xgboost.Booster(model_file="old.json")
    booster.save_model("new.json")
    return booster, backends.load("new.json")


def test_save_a_file_from_before_xgboost_1_6_again():
    _, model = saved_again(saved_file("xgboost-1.5.2", "labels.json"))
    assert_predicts_as_recorded(model, "xgboost-1.5.2", "labels.json")


@pytest.mark.parametrize("release", ["xgboost-1.6.0", "xgboost-1.7.0"])
def test_save_old_categorical_splits_again(release):
    booster, model = saved_again(saved_file(release, "categories.json"))
    recorded = record(release)["models"]["categories.json"]
    rows = np.array(recorded["rows"], dtype=float)
    found, is_known = np.array(rf.predict(model, rows)), np.isin(rows[:, 2], range(7))
    assert np.allclose(found, booster.predict(xgboost.DMatrix(rows), validate_features=False))
    assert np.allclose(found[is_known], np.array(recorded["predictions"])[is_known])


def test_pass_lightgbms_booster():
    model = fitted("lightgbm", 2, pred_early_stop=True)
    advice("pass the estimator's booster_", model)
    found = np.array(rf.predict_proba(backends.load(model.booster_), ROWS))
    assert np.allclose(found[:, 1], model.booster_.predict(ROWS))


def test_name_the_category_columns(capsys):
    model, frame = lightgbm_on({"count": 4, "wall colour": COLOURS})
    assert_same_answers(model, frame, category_columns=["wall colour"])
    option = shlex.split(advice("--set '.*'", model).replace('"NAME", ...', '"wall colour"'))
    model.booster_.save_model("model.txt")
    frame.to_csv("table.csv", index=False)
    assert main(["predict", "model.txt", "table.csv", "--json", *option]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"] == model.predict(frame).tolist()
    assert main(["compare", "model.txt", "model.txt", *option]) == 0
    assert main(["show", "model.txt", *option]) == 0


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_pass_the_last_step_of_a_pipeline(kind, is_sparse):
    rows = ROWS[:, 3:]
    encoder = preprocessing.OneHotEncoder(sparse_output=is_sparse)
    steps = pipeline.make_pipeline(encoder, preprocessing.Normalizer(), estimator(kind, 0))
    search = model_selection.GridSearchCV(steps, {}, cv=2).fit(rows, NUMBERS)
    advice(r"'normalizer'.*Pass pipeline\[-1\].*pipeline\[:-1\].*best_estimator_", search)
    steps = search.best_estimator_
    found = rf.predict(backends.load(steps[-1]), steps[:-1].transform(rows))
    assert found == search.predict(rows).tolist()


def test_pass_the_regressor_of_transformed_targets():
    model = compose.TransformedTargetRegressor(
        estimator("forest", 0), transformer=preprocessing.StandardScaler()
    ).fit(ROWS, NUMBERS)
    advice("Pass its regressor_", model)
    assert_same_answers(model.regressor_, ROWS)


def test_pass_a_member_of_a_calibrated_classifier():
    model = calibration.CalibratedClassifierCV(estimator("forest", 2), cv=2).fit(*table(2))
    advice("pass the estimator of one of its calibrated_classifiers_", model)
    assert_same_answers(model.calibrated_classifiers_[0].estimator, ROWS)


def test_train_with_nan_in_place_of_none():
    rows, targets = np.array([["a"], ["b"], [None]] * 20, dtype=object), [0, 1, 2] * 20
    model = estimator("histogram", 0, categorical_features=[0])
    advice("train with NaN in its place", model.fit(rows, targets))
    rows[2::3] = np.nan
    assert_same_answers(model.fit(rows, targets), rows)


def test_install_the_onnx_extra(monkeypatch):
    model = fitted("xgboost", 0)
    content = exported(model).SerializeToString()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "onnx", None)
        extra = advice(r"(?<=install purerf's `)\w+", content)
    (requirement,) = tomllib.loads(PROJECT.read_text())["project"]["optional-dependencies"][extra]
    assert re.match(r"onnx\b", requirement)
    assert_same_answers(model, ROWS, content)


def test_give_the_number_of_features_that_the_error_names():
    model = fitted("xgboost", 0)
    graph = exported(model)
    count = advice(r"(?<=the model's is )\d+", graph, n_features=3)
    assert_same_answers(model, ROWS, graph, n_features=int(count))
    graph.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, None))
    least = advice(r"(?<=n_features must be from )\d+", graph, n_features=3)
    assert_same_answers(model, ROWS, graph, n_features=int(least))


def test_give_only_the_parameters_that_the_error_lists():
    model = fitted("xgboost", 0)
    names = advice("(?<=is not one of ).*", model, depth=3).split(", ")
    assert_same_answers(model, ROWS, **dict.fromkeys(names))


def test_give_a_value_of_the_kind_that_the_error_asks_for():
    model = fitted("xgboost", 0, missing=-999)
    advice("missing must be NaN or a number", model, missing="none")
    assert_same_answers(model, ROWS, missing=-999)
    model = fitted("lightgbm", 2, class_weight={0: 1, 1: 3})
    advice("class_weight must be 'balanced' or a dict", model, class_weight=3)
    advice("num_leaves must be a number", model, num_leaves="31")
    assert_same_answers(model, ROWS, class_weight={0: 1, 1: 3}, num_leaves=31)


def test_audit_second_order_boosting_as_newton():
    model = fitted("lightgbm", 0)
    data = dataset(model, ROWS, NUMBERS)
    with pytest.raises(rf.UnsupportedError, match="method must be newton"):
        check.audit(model, data, method="residuals")
    assert check.audit(model, data, method="newton").ok


def test_prove_the_constraint_that_cannot_be_audited():
    options = {"monotone_constraints": [1, 0, 0, 0], "monotone_constraints_method": "intermediate"}
    model = fitted("lightgbm", 0, **options)
    with pytest.raises(rf.UnsupportedError, match=r"check\.monotone tests its result"):
        check.audit(model, dataset(model, ROWS, NUMBERS))
    assert check.monotone(model, {0: 1}).ok
