"""Run by name, with scikit-learn 1.4.0: every kind of model is read as it predicts."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import compose, ensemble, impute, model_selection, pipeline, preprocessing, tree

import purerf as rf
from purerf import backends, check

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
ROWS = np.column_stack([RANDOM.normal(size=(200, 2)), RANDOM.integers(0, 6, 200)])
NUMBERS = np.exp(ROWS[:, 0]) + 2 * (ROWS[:, 2] % 3 == 1) + RANDOM.random(200)
TARGETS = {0: NUMBERS, 2: NUMBERS > 2, 3: np.array(list("abc"))[np.digitize(NUMBERS, [2, 3])]}
GAPS = np.where(RANDOM.random(ROWS.shape) < 0.1, np.nan, ROWS)
FEW = {"n_estimators": 3}


def assert_agrees(model, as_input=np.array):
    def predict(rows):
        if hasattr(model, "predict_proba"):
            return model.predict(as_input(rows)), model.predict_proba(as_input(rows))
        return model.predict(as_input(rows))

    assert sklearn.__version__ == "1.4.0"
    report = check.compare(model, predict)
    assert report.ok, report
    assert report.reached > 0.9 * report.nodes > 0


@pytest.mark.parametrize("classes", TARGETS)
@pytest.mark.parametrize(
    ("kind", "has_gaps", "parameters"),
    [
        ("DecisionTree", False, {}),
        ("DecisionTree", True, {}),
        ("ExtraTree", False, {}),
        ("RandomForest", False, FEW),
        ("RandomForest", True, FEW),
        ("ExtraTrees", False, FEW),
        ("Bagging", False, FEW | {"max_features": 2}),
        ("Bagging", True, FEW),
        ("GradientBoosting", False, FEW),
        ("HistGradientBoosting", True, {"max_iter": 3}),
        ("HistGradientBoosting", True, {"max_iter": 3, "categorical_features": [2]}),
    ],
    ids=str,
)
def test_every_kind(kind, has_gaps, parameters, classes):
    name = kind + ("Classifier" if classes else "Regressor")
    model = getattr(tree if kind.endswith("Tree") else ensemble, name)(random_state=0, **parameters)
    assert_agrees(model.fit(GAPS if has_gaps else ROWS, TARGETS[classes]))


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (ensemble.GradientBoostingClassifier(loss="exponential", **FEW), 2),
        (ensemble.GradientBoostingRegressor(loss="quantile", **FEW), 0),
        (ensemble.HistGradientBoostingRegressor(loss="poisson", max_iter=3), 0),
        (model_selection.GridSearchCV(tree.DecisionTreeRegressor(), {"max_depth": [1, 3]}), 0),
        (pipeline.make_pipeline("passthrough", tree.DecisionTreeRegressor(max_depth=3)), 0),
    ],
)
def test_other_losses_and_wrappers(model, classes):
    assert_agrees(model.fit(ROWS, TARGETS[classes]))


def test_a_frame_with_categories():
    def as_frame(rows):
        return pd.DataFrame(rows, columns=list("uvw")).astype({"w": "category"})

    frame = as_frame([(u, v, "abcdef"[int(w)]) for u, v, w in ROWS])
    model = ensemble.HistGradientBoostingRegressor(max_iter=3, categorical_features="from_dtype")
    assert_agrees(model.fit(frame, NUMBERS), as_frame)


@pytest.mark.parametrize("classes", [2, 3])
def test_adaboost_with_the_algorithm_that_its_refusal_advises(classes):
    model = ensemble.AdaBoostClassifier(random_state=0, **FEW)
    with pytest.raises(rf.UnsupportedError, match="SAMME is"):
        backends.load(model.fit(ROWS, TARGETS[classes]))
    assert_agrees(model.set_params(algorithm="SAMME").fit(ROWS, TARGETS[classes]))


@pytest.mark.parametrize("kind", [ensemble.ExtraTreesRegressor, ensemble.RandomForestRegressor])
def test_a_sound_model_of_this_untested_release_never_fails(kind):
    report = check.audit(
        kind(random_state=0, **FEW).fit(ROWS, NUMBERS), rf.regression(ROWS, NUMBERS)
    )
    assert report.status != "failed"
    assert "untested" in str(report)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "encoder",
    [
        preprocessing.OneHotEncoder(handle_unknown="ignore"),
        preprocessing.OrdinalEncoder(encoded_missing_value=-1),
        preprocessing.TargetEncoder(random_state=0),
    ],
)
def test_a_pipeline_is_folded(encoder, dtype):
    frame = pd.DataFrame(GAPS, columns=["x", "y", "code"], dtype=dtype).assign(name=TARGETS[3])
    filled = pipeline.make_pipeline(
        impute.SimpleImputer(add_indicator=True), preprocessing.StandardScaler()
    )
    binned = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.KBinsDiscretizer())
    first = compose.make_column_transformer(
        (filled, ["x"]), (binned, ["y"]), (encoder, ["code", "name"])
    )
    model = pipeline.make_pipeline(first, ensemble.RandomForestRegressor(max_depth=5, **FEW))
    assert check.compare(model.fit(frame, NUMBERS), model.predict, rows=frame).ok
    assert check.audit(model, frame, NUMBERS).status != "failed"
