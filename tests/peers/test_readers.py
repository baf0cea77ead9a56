"""Each reader gives what its library gives, on rows built to test every node."""

import subprocess
import sys
from contextlib import suppress
from functools import cache, partial

import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper
from skl2onnx import to_onnx
from sklearn import ensemble, linear_model, pipeline, preprocessing

import purerf as rf
from purerf import backends, check
from purerf.check.comparing.probes import probes_for
from tests.peers.fitted import as_input, estimator, fitted, itself, table
from tests.peers.runtimes import by_onnx_runtime, exported

pytestmark = pytest.mark.filterwarnings("ignore")

FORMS = {
    **dict.fromkeys(["tree", "forest", "extra", "bagging"], ("plain", "gaps")),
    "boosting": ("plain",),
    **dict.fromkeys(["histogram", "xgboost", "lightgbm"], ("plain", "gaps", "coded", "named")),
}
CASES = [
    (kind, classes, form, {}) for kind in FORMS for form in FORMS[kind] for classes in (0, 2, 3)
]
CASES += [
    ("bagging", 3, "plain", {"max_features": 3, "bootstrap_features": True}),
    ("boosting", 2, "plain", {"loss": "exponential"}),
    ("boosting", 0, "plain", {"loss": "huber", "subsample": 0.5}),
    ("boosting", 3, "plain", {"init": "zero"}),
    ("histogram", 0, "plain", {"loss": "poisson"}),
    ("xgboost", 0, "plain", {"objective": "count:poisson"}),
    ("xgboost", 0, "gaps", {"tree_method": "exact", "gamma": 3}),
    ("xgboost", 0, "plain", {"missing": 0.0}),
    ("xgboost", 3, "plain", {"num_parallel_tree": 2, "subsample": 0.7}),
    ("xgboost", 2, "plain", {"booster": "dart", "rate_drop": 0.5}),
    ("lightgbm", 0, "gaps", {"zero_as_missing": True}),
    ("lightgbm", 0, "gaps", {"use_missing": False}),
    ("lightgbm", 0, "plain", {"reg_sqrt": True}),
    ("lightgbm", 0, "plain", {"objective": "poisson"}),
    ("lightgbm", 2, "plain", {"sigmoid": 2}),
    ("lightgbm", 3, "plain", {"objective": "multiclassova"}),
    ("lightgbm", 2, "plain", {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1}),
]


def their_raw_scores(kind, model, given):
    if kind == "xgboost":
        if model.booster == "dart":  # An estimator takes a shortcut that rounds differently.
            return model.get_booster().predict(xgboost.DMatrix(given), output_margin=True)
        return model.predict(given, output_margin=True)
    if kind == "lightgbm":
        return model.predict(given, raw_score=True)
    if kind == "histogram":
        return model._raw_predict(given)
    names = ["decision_function", "predict_proba", "predict"]
    return next(getattr(model, name) for name in names if hasattr(model, name))(given)


@pytest.mark.parametrize(("kind", "classes", "form", "parameters"), CASES, ids=str)
def test_a_library_agrees_with_itself_to_the_bit(kind, classes, form, parameters):
    model = fitted(kind, classes, form, **parameters)
    ours = backends.load(model)
    assert (form in ("coded", "named")) == (ours.schema.features[3].kind == "categorical")
    report = check.compare(model, itself(model, form))
    assert report.ok, report
    assert report.reached > 0.9 * report.nodes > 0

    rows = [probe.row for probe in probes_for(ours, False).probes]
    if parameters.get("booster") == "dart":
        rows = [row for row in rows if all(x is None or abs(x) < 1e38 for x in row)]
    scores = np.array(backends.raw_scores(ours, rows))
    scores = scores if kind == "lightgbm" else scores / ours.arithmetic.divisor
    assert (
        scores == their_raw_scores(kind, model, as_input(rows, form)).reshape(scores.shape)
    ).all()
    assert rf.loads(rf.dumps(ours)) == ours
    assert rf.to_text(ours)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_early_stopping(kind, tmp_path):
    stopping = {"early_stopping_rounds": 2, "n_estimators": 50, "learning_rate": 1}
    quiet = {"verbose": False} if kind == "xgboost" else {}
    model = estimator(kind, 2, **stopping).fit(*table(2), eval_set=[table(2, seed=1)], **quiet)
    assert check.compare(model, itself(model)).ok
    if kind == "xgboost":
        booster, path = model.get_booster(), tmp_path / "model.json"
        model.save_model(path)
        assert len(backends.load(path).trees) == len(backends.load(booster).trees) - 2
        assert check.compare(
            booster, lambda rows: booster.predict(xgboost.DMatrix(as_input(rows)))
        ).ok


def test_files_are_read_and_used_with_attrs_alone(tmp_path):
    first, second = fitted("xgboost", 3, "named"), fitted("lightgbm", 3, "named")
    first.save_model(tmp_path / "0.json")
    second.booster_.save_model(tmp_path / "1.json")
    rf.save(backends.load(fitted("histogram", 3, "named")), tmp_path / "2.json")
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'tqdm']))\n"
        "import purerf as rf\n"
        "for path in sys.argv[1:]: print(*rf.predict(rf.backends.load(path), [[2, 5, 0, 'e']]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, *sorted(tmp_path.iterdir())])
    assert printed.split() == [b"2"] * 3
    assert first.predict(as_input([[2, 5, 0, "e"]], "named")) == [2]


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize(
    ("kind", "form"),
    [
        *[(kind, "plain") for kind in ("forest", "boosting", "histogram")],
        *[(kind, form) for kind in ("xgboost", "lightgbm") for form in ("gaps", "coded")],
    ],
)
def test_converted_onnx_as_its_runtime_reads_it(kind, form, classes):
    graph = exported(fitted(kind, classes, form))
    report = check.compare(graph.SerializeToString(), by_onnx_runtime(graph))
    assert [finding for finding in report.findings if "tied" not in finding.cause] == []
    assert rf.loads(rf.dumps(backends.load(graph))) == backends.load(graph)


def stump(mode, newer, precision, missing, **more):
    names = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"]
    tensor = partial(helper.make_tensor, "", precision)
    if newer:
        members = {"membership_values": tensor([3], [0, 3, np.nan])} if mode == "MEMBER" else {}
        node = helper.make_node(
            *("TreeEnsemble", ["x"], ["y"]),
            domain="ai.onnx.ml",
            n_targets=1,
            tree_roots=[0],
            nodes_featureids=[0],
            nodes_modes=helper.make_tensor("", TensorProto.UINT8, [1], [names.index(mode)]),
            nodes_splits=tensor([1], [0.1]),
            nodes_missing_value_tracks_true=[missing],
            nodes_truenodeids=[0],
            nodes_trueleafs=[1],
            leaf_targetids=[0, 0],
            nodes_falsenodeids=[1],
            nodes_falseleafs=[1],
            leaf_weights=tensor([2], [5, 7]),
            **members | more,
        )
    else:
        node = helper.make_node(
            *("TreeEnsembleRegressor", ["x"], ["y"]),
            domain="ai.onnx.ml",
            n_targets=1,
            nodes_treeids=[0] * 3,
            base_values=[1.0],
            nodes_nodeids=[0, 1, 2],
            nodes_featureids=[0] * 3,
            nodes_values=[0.1, 0, 0],
            nodes_modes=[f"BRANCH_{mode}", "LEAF", "LEAF"],
            nodes_truenodeids=[1, 0, 0],
            nodes_falsenodeids=[2, 0, 0],
            nodes_missing_value_tracks_true=[missing, 0, 0],
            target_treeids=[0, 0],
            target_nodeids=[1, 2],
            target_ids=[0, 0],
            **{"target_weights": [5.0, 7.0]} | more,
        )
    x = helper.make_tensor_value_info("x", precision, [None, 1])
    y = helper.make_tensor_value_info("y", precision if newer else TensorProto.FLOAT, [None, 1])
    versions = [helper.make_opsetid("ai.onnx.ml", 5 if newer else 3), helper.make_opsetid("", 21)]
    return helper.make_model(
        helper.make_graph([node], "", [x], [y]), opset_imports=versions, ir_version=10
    )


@pytest.mark.parametrize("missing", [0, 1])
@pytest.mark.parametrize("precision", [TensorProto.FLOAT, TensorProto.DOUBLE])
@pytest.mark.parametrize(
    ("mode", "newer"),
    [(mode, newer) for mode in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ") for newer in (False, True)]
    + [("MEMBER", True)],
)
def test_every_onnx_comparison(mode, newer, precision, missing):
    graph = stump(mode, newer, precision, missing)
    report = check.compare(graph, by_onnx_runtime(graph), rows=[[0.1], [float(np.float32(0.1))]])
    assert (report.ok, report.reached) == (True, 3), report


def accented():
    rows, targets = table(0, "named")
    rows = rows.assign(d=rows["d"].cat.rename_categories({"e": "é"}))
    return estimator("xgboost", 0, enable_categorical=True).fit(rows, targets)


def scaled_first():
    steps = preprocessing.StandardScaler(), estimator("tree", 0)
    return pipeline.make_pipeline(*steps).fit(*table(0))


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (lambda: estimator("forest", 0), "not been fitted"),
        (lambda: estimator("xgboost", 0), "not been fitted"),
        (lambda: ensemble.AdaBoostClassifier().fit(*table(2)), "AdaBoostClassifier"),
        (scaled_first, "Pipeline"),
        (lambda: fitted("bagging", 0, estimator=linear_model.Ridge()), "Ridge"),
        (lambda: fitted("boosting", 0, init=linear_model.Ridge()), "init estimator"),
        (lambda: estimator("tree", 0).fit(table(0)[0], table(0)[0]), "several targets"),
        (lambda: estimator("xgboost", 0).fit(table(0)[0], table(0)[0]), "several targets"),
        (lambda: fitted("xgboost", 0, booster="gblinear"), "gblinear"),
        (lambda: fitted("xgboost", 3, multi_strategy="multi_output_tree"), "vector leaves|several"),
        (lambda: fitted("xgboost", 0).get_booster().save_raw("ubj"), "UBJSON"),
        (accented, "not ASCII"),
        (lambda: fitted("lightgbm", 0, linear_tree=True), "linear leaves"),
        (lambda: to_onnx(scaled_first(), table(0)[0].astype("float32")), "Scaler"),
        (lambda: stump("LEQ", False, TensorProto.FLOAT, 0, aggregate_function="MAX"), "MAX"),
        (lambda: stump("LEQ", True, TensorProto.FLOAT, 0, post_transform=2), "LOGISTIC"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(source, name):
    with pytest.raises(rf.UnsupportedError, match=name):
        backends.load(source())


@cache
def valid_file(kind):
    small = {"n_estimators": 2, "max_depth": 2}
    if kind == "onnx":
        return exported(fitted("lightgbm", 3, "coded", **small)).SerializeToString()
    model = fitted(kind, 3, "named", **small)
    if kind == "xgboost":
        return bytes(model.get_booster().save_raw("json"))
    return model.booster_.model_to_string().encode()


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "onnx"])
def test_every_truncation_is_refused(kind):
    content = valid_file(kind) if kind == "onnx" else valid_file(kind).rstrip()
    whole = backends.load(content)
    for length in range(len(content)):
        # One cut leaves a whole file as LightGBM's own program writes it. ONNX has no end mark.
        if not content[:length].rstrip().endswith(b"end of parameters"):
            with suppress(rf.InputError):
                assert (backends.load(content[:length]), kind) == (whole, "onnx")


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "onnx"])
@settings(max_examples=1500, deadline=2000)
@given(
    place=st.floats(0, 1, exclude_max=True)
    | st.randoms(use_true_random=True).map(lambda r: r.random()),
    removed=st.integers(0, 3),
    added=st.sampled_from(
        [b"", b"-", b"0", b"7", b"9" * 12, b"e999", b"nan", b" ", b"\n", b",", b"\xff"]
    ),
)
def test_damage_is_refused_or_leaves_a_working_model(kind, place, removed, added):
    content = valid_file(kind)
    start = int(place * len(content))
    try:
        model = backends.load(content[:start] + added + content[start + removed :])
    except rf.InputError:
        return
    assert rf.predict(model, [[None] * len(model.schema.features)])[0] in model.schema.labels
    assert rf.loads(rf.dumps(model)) == model
