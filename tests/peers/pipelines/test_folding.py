"""A folded pipeline has the pipeline's own scores, to the last bit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, reject, settings
from hypothesis import strategies as st
from sklearn import preprocessing as steps
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union

import purerf as rf
from purerf import backends, check
from purerf.backends import folding
from tests.peers.fitted import catboost_estimator, estimator
from tests.peers.pipelines.drawn import NUMBERS, at_thresholds, loans, ordinary, pipelines
from tests.peers.test_explanations import shap

pytestmark = pytest.mark.filterwarnings("ignore")

FRAME, TARGETS = loans(0)
DTYPES = pytest.mark.parametrize("dtype", ["float32", "float64"])


def assert_is_exact(pipeline, frame, **given):
    model = backends.load(pipeline, **given)
    rows = at_thresholds(model, frame, 0)
    assert rf.predict(model, rows) == pipeline.predict(rows).tolist()
    assert rf.loads(rf.dumps(model)) == model
    return model


# A pipeline is slow to fit, and as plain as it gets when it is first found.
@settings(max_examples=120, phases=[Phase.generate])
@given(pipelines(), st.integers(0, 2**16), st.sampled_from(["float32", "float64"]))
def test_the_scores_are_the_pipelines_at_every_threshold(pipeline, seed, dtype):
    frame, targets = loans(seed, dtype)
    try:
        pipeline.fit(frame, targets)
    except ValueError:  # A missing value reaches a step that refuses it.
        reject()
    assert_is_exact(pipeline, frame, dtypes=frame.dtypes)


@DTYPES
@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: [steps.QuantileTransformer(n_quantiles=20)],
        lambda: [SimpleImputer(), steps.Binarizer(threshold=0.3)],
        lambda: [SimpleImputer(), SelectKBest(f_regression, k=2)],
        lambda: [steps.FunctionTransformer(np.clip, kw_args={"a_min": -1, "a_max": 720})],
        lambda: [make_union(steps.StandardScaler(), SimpleImputer(add_indicator=True))],
        lambda: [SimpleImputer(), SimpleImputer(missing_values=0), steps.StandardScaler()],
    ],
)
def test_more_steps(make, kind, dtype):
    frame = loans(0, dtype)[0][[*NUMBERS, "amount"]]
    assert_is_exact(
        make_pipeline(*make(), estimator(kind, 0)).fit(frame, TARGETS), frame, dtypes=dtype
    )


@DTYPES
@pytest.mark.parametrize("method", ["yeo-johnson", "box-cox"])
def test_a_power_is_exact_on_the_table(method, dtype):
    frame = loans(0, dtype)[0][["far"]]
    pipeline = make_pipeline(steps.PowerTransformer(method), estimator("xgboost", 0))
    assert_is_exact(pipeline.fit(frame, TARGETS), frame)


@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_lightgbm_reads_a_tiny_number_as_zero_only_in_an_array(sparse_threshold):
    frame = pd.DataFrame({"x": [-1.0, 0.0] * 20, "colour": sorted("abcd" * 10)})
    first = make_column_transformer(
        (steps.OneHotEncoder(), ["colour"]),
        remainder="passthrough",
        sparse_threshold=sparse_threshold,
    )
    pipeline = make_pipeline(first, estimator("lightgbm", 0)).fit(frame, frame["x"])
    assert_is_exact(pipeline, frame)


def test_catboost_behind_steps():
    pipeline = ordinary(catboost_estimator(0)).fit(FRAME, TARGETS)
    assert check.compare(pipeline, pipeline.predict, rows=FRAME).ok


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "histogram"])
def test_categories_that_pass_through_a_frame(kind):
    frame = FRAME.astype({"colour": "category"})
    first = make_column_transformer((steps.StandardScaler(), NUMBERS), ("passthrough", ["colour"]))
    last = estimator(kind, 0, **({"enable_categorical": True} if kind == "xgboost" else {}))
    pipeline = make_pipeline(first.set_output(transform="pandas"), last).fit(frame, TARGETS)
    assert check.compare(pipeline, pipeline.predict, rows=frame).ok
    assert check.audit(pipeline, frame, TARGETS).ok


def test_codes_that_a_library_takes_as_categories():
    first = make_column_transformer((steps.OrdinalEncoder(), ["colour"]), ("passthrough", ["code"]))
    pipeline = make_pipeline(first, estimator("lightgbm", 0, min_data_per_group=2, cat_smooth=1))
    pipeline.fit(FRAME, TARGETS, lgbmregressor__categorical_feature=[0, 1])
    assert_is_exact(pipeline, FRAME)


@DTYPES
def test_an_array_has_no_names(dtype):
    rows = FRAME[NUMBERS].to_numpy(dtype)
    pipeline = make_pipeline(steps.StandardScaler(), estimator("xgboost", 0)).fit(rows, TARGETS)
    assert check.compare(
        pipeline, lambda some: pipeline.predict(np.array(some, dtype)), rows=rows
    ).ok


def test_the_type_is_the_one_that_the_steps_were_fitted_on():
    frame = loans(0, "float32")[0]
    assert_is_exact(ordinary(estimator("xgboost", 0)).fit(frame, TARGETS), frame)


def test_float32_is_refused_until_it_is_declared_if_no_step_records_it():
    frame = loans(0, "float32")[0][NUMBERS]
    pipeline = make_pipeline(steps.StandardScaler(), estimator("xgboost", 0)).fit(frame, TARGETS)
    with pytest.raises(rf.DataError, match="round otherwise in float32"):
        rf.predict(backends.load(pipeline), frame)
    assert_is_exact(pipeline, frame, dtypes="float32")
    for wrong in "half", ["float32"], 3:
        with pytest.raises(rf.ParameterError, match="dtypes must be"):
            backends.load(pipeline, dtypes=wrong)
    with pytest.raises(rf.ParameterError, match="pipelines"):
        check.bounds(pipeline[-1], dtypes="float32")


@pytest.mark.parametrize(
    ("name", "value"), [("colour", "new"), ("far", np.nan), ("amount", -2.0), ("far", np.inf)]
)
def test_what_the_pipeline_refuses_has_no_prediction(name, value):
    first = make_column_transformer(
        (steps.OneHotEncoder(), ["colour"]),
        (steps.StandardScaler(), ["far"]),
        (make_pipeline(SimpleImputer(), steps.FunctionTransformer(np.log1p)), ["amount"]),
    )
    pipeline = make_pipeline(first, estimator("boosting", 0)).fit(FRAME, TARGETS)
    rows = FRAME[:3].copy()
    rows.loc[2, name] = value
    with pytest.raises(ValueError, match=r"(?i)unknown|nan|infinity"):
        pipeline.predict(rows)
    with pytest.raises(rf.DataError, match=f"row 2, column '{name}': the pipeline does not take"):
        rf.predict(backends.load(pipeline), rows)
    assert check.compare(pipeline, pipeline.predict, rows=FRAME).ok


@pytest.mark.parametrize("scaler", [steps.MinMaxScaler, steps.RobustScaler])
@pytest.mark.parametrize("types", [("float32", "float64"), ("float64", "float32")])
def test_a_table_of_another_type_than_the_recorded_one_is_refused(scaler, types):
    fitted, other = (FRAME[NUMBERS].astype(dtype) for dtype in types)
    pipeline = make_pipeline(scaler(), estimator("xgboost", 0)).fit(fitted, TARGETS)
    saved = rf.loads(rf.dumps(assert_is_exact(pipeline, fitted)))
    with pytest.raises(rf.DataError, match=r"dtypes=frame\.dtypes"):
        rf.predict(saved, other)
    assert_is_exact(pipeline, other, dtypes=other.dtypes)


def test_a_function_of_small_integers_is_computed_in_a_small_float():
    pipeline = make_pipeline(steps.FunctionTransformer(np.log1p), estimator("xgboost", 0))
    frame = FRAME[["far"]].astype("int16")
    with pytest.raises(rf.DataError, match="round otherwise in int16"):
        rf.predict(backends.load(pipeline.fit(frame, TARGETS)), frame)
    assert_is_exact(pipeline, frame, dtypes=frame.dtypes)
    with pytest.raises(rf.UnsupportedError, match="float16"):
        backends.load(pipeline, dtypes="uint8")


def test_none_in_a_column_of_text_is_not_taken_for_a_missing_value():
    pipeline = ordinary(estimator("forest", 0)).fit(FRAME, TARGETS)
    frame = FRAME.assign(colour=FRAME.colour.astype(object).where(FRAME.colour.notna(), None))
    assert (pipeline[0].transform(frame) != pipeline[0].transform(FRAME)).any()
    with pytest.raises(rf.DataError, match="only NaN"):
        rf.predict(backends.load(pipeline), frame)
    with pytest.raises(rf.DataError, match="only NaN"):
        check.compare(pipeline, pipeline.predict, rows=frame)


def test_a_column_that_is_dropped_may_hold_anything():
    frame = FRAME.assign(id=pd.date_range("2020-01-01", periods=len(FRAME)))
    pipeline = ordinary(estimator("forest", 0)).fit(frame, TARGETS)
    assert rf.predict(backends.load(pipeline), frame) == pipeline.predict(frame).tolist()
    assert check.compare(pipeline, pipeline.predict, rows=frame, within=frame).ok
    assert check.bounds(pipeline, within={"id": tuple(frame.id[:2])}) == check.bounds(pipeline)
    with pytest.raises(rf.ParameterError, match="does not read 'id'"):
        check.monotone(pipeline, {"id": 1})


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])
@pytest.mark.parametrize("pair", [(np.log, np.exp), (np.log1p, np.expm1), (np.log2, np.exp2)])
def test_a_logarithm_of_the_targets_is_a_link(kind, pair):
    inner = GridSearchCV(ordinary(estimator(kind, 0)), {}, cv=2)
    model = TransformedTargetRegressor(inner, func=pair[0], inverse_func=pair[1]).fit(
        FRAME, TARGETS
    )
    assert check.compare(model, model.predict, rows=FRAME).ok
    assert not check.compare(model, model.regressor_.predict, rows=FRAME).ok
    assert check.audit(model, FRAME, TARGETS).ok
    assert rf.loads(rf.dumps(backends.load(model))) == backends.load(model)


def test_importance_and_shap_values_are_of_the_raw_columns():
    pipeline = ordinary(estimator("forest", 0)).fit(FRAME, TARGETS)
    model, by_column = backends.load(pipeline), pipeline[-1].feature_importances_
    names = [name.split("__")[1].split("_")[0] for name in pipeline[:-1].get_feature_names_out()]
    expected = pd.Series(by_column).groupby(names).sum().to_dict() | {"id": 0}
    assert rf.impurity_importance(model) == pytest.approx(expected, abs=0.01)

    frame = FRAME[NUMBERS]
    scaled = make_pipeline(SimpleImputer(), steps.StandardScaler(), estimator("forest", 0))
    explainer = shap.TreeExplainer(scaled.fit(frame, TARGETS)[-1])

    def explain(rows):
        return explainer.shap_values(scaled[:-1].transform(rows))

    assert check.compare_shap(scaled, explain, rows=frame, within=frame).ok


def test_one_hot_bins_copy_subtrees_up_to_a_limit(monkeypatch):
    frame = FRAME[NUMBERS].fillna(0)
    pipeline = make_pipeline(steps.KBinsDiscretizer(), estimator("forest", 0)).fit(frame, TARGETS)
    model = assert_is_exact(pipeline, frame)
    with pytest.raises(rf.InputError, match="background"):
        rf.shap_values(model, frame[:1])
    assert sum(rf.impurity_importance(model).values()) == pytest.approx(1)
    monkeypatch.setattr(folding, "MOST_COPIED_NODES", 4)
    with pytest.raises(rf.UnsupportedError, match=r"would add over.*Pass pipeline\[-1\]"):
        backends.load(pipeline)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (steps.PolynomialFeatures(), "'polynomialfeatures', a PolynomialFeatures.*mix columns"),
        (steps.FunctionTransformer(np.sin), "not one of NumPy's log"),
        (steps.FunctionTransformer(lambda rows: np.log1p(rows)), "not one of NumPy's log"),
        (FeatureUnion([("a", steps.StandardScaler())], transformer_weights={"a": 2}), "weights"),
    ],
)
def test_other_steps_are_refused_by_name(step, words):
    pipeline = make_pipeline(step, estimator("tree", 0))
    with pytest.raises(rf.UnsupportedError, match=words):
        backends.load(pipeline.fit(FRAME[["far"]], TARGETS))


def test_steps_that_were_not_fitted_are_refused():
    last = estimator("tree", 0).fit(FRAME[["far"]].to_numpy(), TARGETS)
    with pytest.raises(rf.UnsupportedError, match="not been fitted"):
        backends.load(make_pipeline(SimpleImputer(), last))
