"""Each reader gives what its library gives, on rows built to test every node."""

import re
import subprocess
import sys

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import model_selection, pipeline, preprocessing

import purerf as rf
from purerf import backends, check
from purerf.check.inputs.domains import scope_of
from purerf.check.inputs.probes import probes_for
from purerf.check.reference import Reference
from tests.peers.fitted import CATEGORIES, as_input, column, estimator, fitted, itself, table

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

    rows = [probe.row for probe in probes_for(Reference(ours), scope_of(ours)).probes]
    if parameters.get("booster") == "dart":
        rows = [row for row in rows if all(x is None or abs(x) < 1e38 for x in row)]
    scores = np.array(backends.raw_scores(ours, rows))
    scores = scores if kind == "lightgbm" else scores / ours.combination.divisor
    assert (
        scores == their_raw_scores(kind, model, as_input(rows, form)).reshape(scores.shape)
    ).all()
    assert rf.loads(rf.dumps(ours)) == ours
    assert rf.to_text(ours)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("parameters", [{}, {"learning_rate": 0.3, "n_estimators": 12}], ids=str)
def test_adaboost(classes, parameters):
    model = fitted("adaboost", classes, **parameters)
    assert isinstance(assert_same_answers(model, table(classes)[0]), rf.AdaBoost)
    report = check.compare(model, itself(model))
    assert report.ok, report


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
        for whole in booster, xgboost.Booster(model_file=path):
            expected = whole.predict(xgboost.DMatrix(table(2)[0]))
            found = rf.predict_proba(backends.load(whole), table(2)[0])
            assert np.allclose(np.array(found)[:, 1], expected)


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


def assert_same_answers(model, rows, source=None, **given):
    """On the rows themselves, through a saved copy of the reading."""
    ours = rf.loads(rf.dumps(backends.load(source or model, **given)))
    if hasattr(model, "predict_proba"):
        assert rf.predict(ours, rows) == model.predict(rows).tolist()
        assert np.allclose(rf.predict_proba(ours, rows), model.predict_proba(rows), atol=1e-6)
    else:
        assert not ours.schema.labels
        assert np.allclose(rf.predict(ours, rows), model.predict(rows), atol=1e-6)
    return ours


needs_categorical_trees = pytest.mark.skipif(
    "categorical_features" not in estimator("tree", 0).get_params(), reason="scikit-learn 1.10"
)


@needs_categorical_trees
def test_a_categorical_tree_by_hand():
    model = estimator("tree", 0, categorical_features=[0]).fit(column([0, 1, 2]), [0, 10, 0])
    assert rf.predict(backends.load(model), [[0], [1], [2]]) == [0, 10, 0]


@needs_categorical_trees
@pytest.mark.parametrize("form", ["coded", "named"])
@pytest.mark.parametrize(
    ("kind", "classes"), [("tree", 0), ("tree", 2), ("forest", 2), ("extra", 0), ("extra", 3)]
)
def test_categorical_trees_and_forests(kind, classes, form):
    model = fitted(kind, classes, form, categorical_features=[3])
    assert backends.load(model).schema.features[3].kind == "categorical"
    report = check.compare(model, itself(model, form))
    assert report.ok, report


@needs_categorical_trees
@pytest.mark.parametrize("kind", ["bagging", "adaboost"])
def test_ensembles_of_categorical_trees(kind):
    rows, labels = table(2)
    tree = estimator("tree", 2, categorical_features=[3], max_depth=3)
    model = estimator(kind, 2, estimator=tree).fit(rows, labels)
    assert assert_same_answers(model, rows).schema.features[3].kind == "categorical"


def test_dropped_trees_without_naming_the_dart_booster():
    rows, targets = [[0], [1]] * 10, [0, 10] * 10
    dart = {} if xgboost.__version__ >= "3.4" else {"booster": "dart"}
    model = estimator("xgboost", 0, n_estimators=3, rate_drop=1, **dart).fit(rows, targets)
    for source in model, model.get_booster().save_raw("json"):
        assert "dart" in assert_same_answers(model, rows, source).source.easily_lost


@pytest.mark.parametrize(
    ("kind", "classes", "objective"),
    [
        ("xgboost", 2, "reg:logistic"),
        ("xgboost", 2, "binary:logitraw"),
        ("xgboost", 0, "binary:logistic"),
        ("lightgbm", 0, "binary"),
        ("lightgbm", 2, "cross_entropy"),
    ],
)
def test_an_estimators_class_decides_between_labels_and_numbers(kind, classes, objective, tmp_path):
    rows, labels = table(2)
    model = estimator(kind, classes, objective=objective).fit(rows, labels)
    assert_same_answers(model, rows)
    if kind == "xgboost":
        model.save_model(tmp_path / "model.ubj")
        assert_same_answers(model, rows, tmp_path / "model.ubj")


@pytest.mark.parametrize("objective", ["survival:cox", "reg:gamma", "reg:absoluteerror"])
def test_other_xgboost_objectives(objective):
    rows, targets = table(0)
    assert_same_answers(
        estimator("xgboost", 0, objective=objective).fit(rows, np.exp(targets)), rows
    )


@pytest.mark.parametrize("base_score", [None, 1e-8, 1 - 1e-7])
def test_xgboost_keeps_a_logistic_base_score_away_from_0_and_1(base_score):
    rows = table(0)[0]
    model = estimator("xgboost", 2, base_score=base_score).fit(rows, [0] * len(rows))
    scores = backends.raw_scores(backends.load(model.get_booster().save_raw()), rows)
    assert np.array_equal(np.ravel(scores), model.predict(rows, output_margin=True))


@pytest.mark.parametrize("form", ["gaps", "coded", "named"])
def test_ubjson_is_the_same_model_as_json(form):
    booster = fitted("xgboost", 3, form).get_booster()
    assert backends.load(booster.save_raw("ubj")) == backends.load(booster.save_raw("json"))


@pytest.mark.parametrize("names", [["é", "b", "ü"], np.array([3, 2**32 - 1, 7], "uint32")], ids=str)
def test_unusual_category_names_in_xgboost(names):
    frame = pd.DataFrame({"c": pd.Categorical(np.tile(names, 10))})
    fit = estimator("xgboost", 0, enable_categorical=True).fit
    if xgboost.__version__ >= "3.4":
        assert_same_answers(fit(frame, [0, 5, 9] * 10), frame)
    elif isinstance(names, list):  # Earlier releases cannot even train on the other names.
        with pytest.raises(rf.UnsupportedError, match="not ASCII"):
            backends.load(fit(frame, [0, 5, 9] * 10))


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_a_categorical_column_that_is_never_split_is_still_categorical(kind):
    rows, _ = table(0, "coded")
    declared = {"categorical_feature": [3]} if kind == "lightgbm" else {}
    model = estimator(kind, 0, max_depth=1, **CATEGORIES[kind]["coded"])
    model.fit(rows, rows[:, 1] > 0, **declared)
    assert "x3" not in rf.to_text(ours := backends.load(model))
    assert ours.schema.features[3].kind == "categorical"


def lightgbm_on(columns, declared="auto", **parameters):
    """Each column is random codes, and matters. A dtype makes it a pandas category."""
    random, frame, targets = np.random.default_rng(0), pd.DataFrame(), 0
    for name, kind in columns.items():
        codes = random.integers(kind if type(kind) is int else len(kind.categories), size=200)
        frame[name] = codes if type(kind) is int else pd.Categorical.from_codes(codes, dtype=kind)
        targets = targets + random.permutation(9)[codes]
    model = estimator("lightgbm", 0, min_data_per_group=5, min_child_samples=5, **parameters)
    return model.fit(frame, targets, categorical_feature=declared), frame


SIZES, COLOURS = pd.CategoricalDtype(["S", "M", "L"], True), pd.CategoricalDtype(list("rgby"))
SEXES, TRUTHS = pd.CategoricalDtype(["m", "f"]), pd.CategoricalDtype([False, True])


@pytest.mark.parametrize(
    ("columns", "declared"),
    [
        ({"size": SIZES, "n": 7}, "auto"),
        ({"colour": COLOURS, "n": 7, "size": SIZES, "flag": 2, "sex": SEXES}, "auto"),
        ({"flag": 2, "sex": SEXES}, "auto"),
        ({"truth": TRUTHS, "flag": 2}, "auto"),
        ({"size": SIZES, "n": 7}, ["size"]),
        ({"colour": COLOURS, "n": 7}, ["n"]),
        ({"n": 7, "colour": COLOURS}, ["n", "colour"]),
        ({"colour": COLOURS, "n": 7}, []),
    ],
)
@pytest.mark.parametrize("zero_as_missing", [False, True])
def test_lightgbms_category_names_go_to_their_own_columns(columns, declared, zero_as_missing):
    model, frame = lightgbm_on(columns, declared, zero_as_missing=zero_as_missing)
    for name in frame.select_dtypes("category").columns.drop("truth", errors="ignore"):
        frame[name] = frame[name].cat.add_categories("new")
        frame.loc[:9, name], frame.loc[10:19, name] = "new", None
    assert_same_answers(model, frame)
    assert_same_answers(model, frame, model.booster_.model_to_string().encode())


@pytest.mark.parametrize(
    ("columns", "declared"),
    [
        ({"o": COLOURS, "d": 4}, ["d"]),
        ({"o": SIZES, "d": 3}, "auto"),
        ({"o": pd.CategoricalDtype([5, 7]), "d": 2}, ["d"]),
    ],
)
def test_category_columns_that_lightgbm_leaves_unclear_must_be_named(columns, declared):
    model, frame = lightgbm_on(columns, declared)
    with pytest.raises(rf.UnsupportedError, match="category_columns="):
        backends.load(model)
    assert_same_answers(model, frame, category_columns=["o"])
    with pytest.raises(rf.ParameterError, match="1 category columns"):
        backends.load(model, category_columns=["o", "d"])


def test_numeric_category_names_are_never_presumed_to_belong_to_a_column():
    # The last category never occurs, so the column's numbers do not span its codes.
    levels = pd.Categorical([10, 20] * 60, categories=[10, 20, 30])
    frame = pd.DataFrame({"o": levels, "d": [0, 1, 2] * 40})
    model = lightgbm.LGBMRegressor(n_estimators=2, verbose=-1)
    model.fit(frame, frame.o.astype(int) + frame.d, categorical_feature=["d"])
    with pytest.raises(rf.UnsupportedError, match="category_columns="):
        backends.load(model)
    assert_same_answers(model, frame, category_columns=["o"])


def test_a_wrong_presumption_about_two_text_categories_cannot_go_unnoticed():
    model, frame = lightgbm_on({"o": SEXES, "d": 2}, ["d"])
    with pytest.raises(rf.DataError, match="column 'o'"):
        rf.predict(backends.load(model), frame)
    assert_same_answers(model, frame, category_columns="o")


@pytest.mark.parametrize(
    "changes",
    [
        {r"(?s)parameters:.*end of parameters\n": ""},
        {r"(?s)(?<=end of trees\n).*": ""},
        {r"tree_sizes=.*\n": ""},
        {r"tree_sizes=.*\n": "", "\n": "\r\n"},
        {"version=v4": "version=v2", r"(tree_sizes|\w+_weight|is_linear)=.*\n": ""},
    ],
)
def test_lightgbm_files_without_their_optional_parts(changes):
    rows, text = table(0, "coded")[0], fitted("lightgbm", 0, "coded").booster_.model_to_string()
    for pattern, replacement in changes.items():
        text, count = re.subn(pattern, replacement, text)
        assert count
    assert_same_answers(lightgbm.Booster(model_str=text), rows, text.encode())


@pytest.mark.parametrize("classes", [2, 3])
def test_a_custom_objective_in_lightgbm_gives_raw_scores(classes):
    def objective(labels, scores):
        wanted = np.eye(3)[labels.astype(int)] if classes == 3 else labels
        return scores - wanted, np.ones_like(scores)

    rows, labels = table(classes)
    model = estimator("lightgbm", classes, objective=objective).fit(rows, labels)
    outputs = rf.predict_proba if classes == 3 else rf.predict
    for source in model, model.booster_.model_to_string().encode():
        assert np.array_equal(outputs(backends.load(source), rows), model.predict(rows))


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
def test_searches_and_idle_pipelines_are_read_as_the_model_inside(kind):
    rows, labels = table(2)
    idle = ["passthrough", preprocessing.FunctionTransformer()]
    steps = pipeline.Pipeline([*zip("ab", idle), ("model", estimator(kind, 2))])
    grid = {"model__max_depth": [1, 3]}
    for search in model_selection.GridSearchCV, model_selection.RandomizedSearchCV:
        assert_same_answers(search(steps, grid, cv=2).fit(rows, labels), rows)
