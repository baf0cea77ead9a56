"""A reader refuses by name what it does not understand, and refuses damaged files clearly."""

import json
import re
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model, model_selection, pipeline, preprocessing, tree

import purerf as rf
from purerf import backends
from purerf.spec.tree import leaves
from tests.peers.fitted import catboost_estimator, estimator, fitted, table
from tests.peers.runtimes import exported

pytestmark = pytest.mark.filterwarnings("ignore")


def mixed_first():
    steps = preprocessing.Normalizer(), estimator("tree", 0)
    return pipeline.make_pipeline(*steps).fit(*table(0))


def search(**parameters):
    return model_selection.GridSearchCV(estimator("tree", 0), {}, cv=2, **parameters)


def with_none_as_a_category():
    rows = np.array([["a"], ["b"], [None]] * 20, dtype=object)
    return estimator("histogram", 0, categorical_features=[0]).fit(rows, [0, 1, 2] * 20)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        *[
            (lambda k=k: estimator(k, 0), "not been fitted")
            for k in ("forest", "xgboost", "lightgbm")
        ],
        (search, "not been fitted"),
        (lambda: search(refit=False).fit(*table(0)), "refit=False"),
        (mixed_first, "pipeline's step 'normalizer'"),
        (lambda: linear_model.Ridge().fit(*table(0)), "Ridge"),
        (lambda: fitted("bagging", 0, estimator=linear_model.Ridge()), "Ridge"),
        (lambda: fitted("adaboost", 2, estimator=linear_model.LogisticRegression()), "Logistic"),
        (lambda: fitted("adaboost", 0), "weighted median"),
        (lambda: fitted("boosting", 0, init=linear_model.Ridge()), "init estimator"),
        (with_none_as_a_category, "None as a category"),
        (lambda: fitted("xgboost", 0, booster="gblinear"), "gblinear"),
        (lambda: fitted("xgboost", 2, objective="binary:hinge"), "binary:hinge"),
        (lambda: fitted("xgboost", 0, "named", missing=0), "category's code"),
        (xgboost.Booster, "not been fitted"),
        (lightgbm.CVBooster, "not one model"),
        (lambda: estimator("histogram", 2).fit([[0], [1]], [1, 1]), "one class"),
        (lambda: fitted("lightgbm", 0, linear_tree=True), "linear leaves"),
        (lambda: fitted("lightgbm", 2, pred_early_stop=True), "pred_early_stop"),
        (
            lambda: estimator("lightgbm", 0, objective="multiclass", num_class=3).fit(*table(3)),
            "regressor with the objective multiclass",
        ),
    ],
)
def test_what_is_not_supported_is_refused_by_name(source, name):
    with pytest.raises(rf.UnsupportedError, match=name):
        backends.load(source())


def test_a_dump_is_refused_with_the_way_to_save_a_model(tmp_path):
    booster, dump = fitted("xgboost", 0).get_booster(), fitted("lightgbm", 0).booster_.dump_model()
    booster.dump_model(tmp_path / "dump.txt")
    booster.dump_model(tmp_path / "dump.json", dump_format="json")
    (tmp_path / "lightgbm.json").write_text(json.dumps(dump))
    for source in (
        *tmp_path.iterdir(),
        dump,
        booster.get_dump(),
        booster.get_dump("", False, "json"),
    ):
        with pytest.raises(rf.UnsupportedError, match=r"dump.*save_model\('model"):
            backends.load(source)


@cache
def valid_file(form):
    small = {"n_estimators": 2, "max_depth": 2}
    if form == "onnx":
        return exported(fitted("lightgbm", 3, "coded", **small)).SerializeToString()
    if form == "lightgbm":
        return fitted(form, 3, "named", **small).booster_.model_to_string().encode()
    if form in ("json", "ubj"):
        return bytes(fitted("xgboost", 3, "named", **small).get_booster().save_raw(form))
    model = catboost_estimator(3, iterations=2, depth=2, grow_policy=form).fit(*table(3, "gaps"))
    with TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        document = json.loads(Path(folder, "model.json").read_bytes())
    info = document["model_info"]  # Most of it is notes, where damage would do no harm.
    loss = {"loss_function": info["params"]["loss_function"]}
    document["model_info"] = {"class_params": info["class_params"], "params": loss}
    return json.dumps(document).encode()


FORMS = ["json", "ubj", "lightgbm", "onnx", "SymmetricTree", "Depthwise"]


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects_in(inner)


def test_a_new_field_anywhere_in_an_xgboost_model_is_refused_by_name():
    document = json.loads(valid_file("json"))
    whole, learner = backends.load(document), document["learner"]
    harmless = learner["attributes"], learner["objective"]["softmax_multiclass_param"]
    for fields in list(objects_in(document)):
        fields["novelty"] = []
        assert backends.load(document) == whole
        fields["novelty"] = [0.5]
        if not any(fields is one for one in harmless):
            with pytest.raises(rf.UnsupportedError, match="novelty"):
                backends.load(document)
        del fields["novelty"]


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        (b"label_index", b"novelty=2\nlabel_index", "novelty"),
        (b"label_index", b"novelty\nlabel_index", "novelty"),
        (b"shrinkage", b"novelty=0 1\nshrinkage", "novelty"),
        (b"objective=multiclass", b"objective=multiclass novelty:3", "novelty"),
        (b"objective=multiclass", b"objective=novelty", "novelty"),
        (b"version=v4", b"version=v5", "v5"),
        (b"decision_type=", b"decision_type=10", "decision_type"),
    ],
)
def test_a_new_field_in_a_lightgbm_model_is_refused_by_name(old, new, name):
    with pytest.raises(rf.UnsupportedError, match=name):
        backends.load(valid_file("lightgbm").replace(old, new, 1))


def test_a_new_parameter_of_scikit_learn_is_refused_only_when_in_use():
    class DecisionTreeRegressor(tree.DecisionTreeRegressor):
        __module__ = tree.DecisionTreeRegressor.__module__

        def __init__(self, novelty=None):
            super().__init__()
            self.novelty = novelty

    assert backends.load(DecisionTreeRegressor().fit(*table(0)))
    with pytest.raises(rf.UnsupportedError, match="parameter 'novelty'"):
        backends.load(DecisionTreeRegressor(novelty=3).fit(*table(0)))


# Ways in which a later release might come to predict otherwise from the same trees.
CHANGES = {
    "scaled outputs": lambda predict, rows, **more: predict(rows, **more) * 1.001,
    "missing values as zero": lambda predict, rows, **more: predict(np.nan_to_num(rows), **more),
    "other boundaries": lambda predict, rows, **more: predict(np.array(rows) * (1 + 1e-6), **more),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", ["tree", "forest", "histogram", "xgboost", "lightgbm"])
def test_a_library_that_predicts_otherwise_is_refused(kind, change, monkeypatch):
    model = fitted(kind, 0, "gaps")
    original = model.predict
    monkeypatch.setattr(
        model, "predict", lambda rows, **more: CHANGES[change](original, rows, **more)
    )
    with pytest.raises(rf.UnsupportedError, match="its trees as purerf reads them give"):
        backends.load(model)


def test_probing_prints_nothing_and_leaves_the_estimator_alone(capfd):
    frame = pd.DataFrame(table(0)[0], columns=list("abcd"))
    model = estimator("forest", 0).fit(frame, table(0)[1]).set_params(verbose=9, n_jobs=2)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        backends.load(model)
    assert (caught, *capfd.readouterr(), model.verbose, model.n_jobs) == ([], "", "", 9, 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"left_children": [1, -1, 5], "right_children": [2, -1, 6]}, "node 3: .* not reached"),
        ({"left_children": [1, 3, 3], "right_children": [2, 4, 4]}, "node 3: .* reached twice"),
        ({"left_children": [1, 3, 7], "right_children": [2, 4, 8]}, "node 7: there is no such"),
        ({"left_children": [2], "right_children": [1]}, "node 0: its right child"),
    ],
)
def test_a_broken_xgboost_tree_is_refused(changes, cause):
    document = json.loads(fitted("xgboost", 0, max_depth=2).get_booster().save_raw("json"))
    arrays = document["learner"]["gradient_booster"]["model"]["trees"][1]
    for name, numbers in changes.items():
        arrays[name][: len(numbers)] = numbers
    with pytest.raises(rf.ModelFileError, match=f"tree 1, {cause}"):
        backends.load(document)


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [
        ("-1 -1", "-2 -3", "node -3: .* not reached"),
        ("1 -1", "-1 -3", "node -1: .* reached twice"),
        ("1 -1", "-2 -4", "node -4: there is no such"),
    ],
)
def test_a_broken_lightgbm_tree_is_refused(left, right, cause):
    text = fitted("lightgbm", 0, num_leaves=3).booster_.model_to_string()
    text = re.sub("left_child=.*\nright_child=.*", f"left_child={left}\nright_child={right}", text)
    with pytest.raises(rf.ModelFileError, match=f"tree 0, {cause}"):
        backends.load(text.encode())


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("lightgbm", b"pandas_categorical:", b"pandas_categorical:%s"),
        ("lightgbm", b"[interaction_constraints: ", b"[interaction_constraints: %s"),
        ("json", b'"attributes":{', b'"attributes":{"scikit_learn":"%s"'),
        ("SymmetricTree", b'"model_info": {', b'"model_info": {"model0:params": "%s", '),
    ],
)
def test_deep_nesting_inside_a_file_is_refused(form, old, new):
    with pytest.raises(rf.ModelFileError, match="nested too deeply"):
        backends.load(valid_file(form).replace(old, new % (b"[" * 10**6)))


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_cut_short_is_refused_unless_its_model_is_whole(form):
    content = valid_file(form)
    whole = backends.load(content)
    for length in range(0, len(content), 3):
        with suppress(rf.InputError):
            model = backends.load(content[:length])
            # ONNX has no end mark, and LightGBM's sections after the trees are optional.
            assert form in ("onnx", "lightgbm")
            assert [leaves(one) for one in model.trees] == [leaves(one) for one in whole.trees]


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=600)
@given(
    random=st.randoms(use_true_random=True),
    removed=st.integers(0, 3),
    added=st.sampled_from(
        [b"", b"-", b"0", b"7", b"9" * 12, b"e999", b"nan", b" ", b"\n", b",", b"\xff", b"\x00"]
    ),
)
def test_damage_is_refused_or_leaves_a_working_model(form, random, removed, added):
    content = valid_file(form)
    start = random.randrange(len(content))
    try:
        model = backends.load(content[:start] + added + content[start + removed :])
    except (rf.ModelFileError, rf.UnsupportedError):
        return
    assert rf.predict(model, [[None] * len(model.schema.features)])[0] in model.schema.labels
    assert rf.loads(rf.dumps(model)) == model
