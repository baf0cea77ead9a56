"""Every check takes the fitted object and the frame."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import preprocessing as steps
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import estimator, table
from tests.peers.pipelines.drawn import NUMBERS, loans, ordinary

pytestmark = pytest.mark.filterwarnings("ignore")

FRAME, TARGETS = loans(0, size=300)
LABELS = (np.median(TARGETS) < TARGETS).astype(int)
KINDS = pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm"])


@KINDS
@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_the_audit_takes_what_fit_took(kind, sparse_threshold):
    pipeline = ordinary(estimator(kind, 2), sparse_threshold=sparse_threshold)
    weights = 1 + np.arange(len(FRAME)) % 3
    pipeline.fit(FRAME, LABELS, **{f"{pipeline.steps[-1][0]}__sample_weight": weights})
    report = check.audit(pipeline, FRAME, LABELS, weights)
    assert (report.status, "steps before the trees" in report.notes[-1]) == ("passed", True), report
    assert check.audit(pipeline, rf.classification(FRAME, LABELS, weights=weights)).ok
    assert not check.audit(pipeline, FRAME, LABELS).ok
    assert not check.audit(
        pipeline, FRAME.assign(far=FRAME.far[::-1].to_numpy()), LABELS, weights
    ).ok


@KINDS
def test_absent_cells_are_read_as_the_library_reads_them(kind):
    rows, targets = table(0)
    matrix = sparse.csr_matrix(rows)
    model = estimator(kind, 0).fit(matrix, targets)
    assert check.audit(model, matrix, targets).ok
    assert rf.predict(backends.load(model), matrix.tocsc()) == model.predict(matrix).tolist()


def test_a_sparse_matrix_that_is_too_large_is_refused():
    model = backends.load(estimator("tree", 0).fit(*table(0)))
    with pytest.raises(rf.DataError, match="may have 100,000,000 cells"):
        rf.predict(model, sparse.coo_matrix((10**8, 4)))


def test_a_step_that_mixes_columns_does_not_stop_an_audit():
    pipeline = make_pipeline(steps.PolynomialFeatures(), estimator("forest", 0)).fit(*table(0))
    assert check.audit(pipeline, *table(0)).ok


def test_a_target_encoder_is_fitted_again_on_its_folds():
    def fitted(seed):
        folds = {"random_state": seed}
        if steps.TargetEncoder().get_params().get("shuffle") is not True:
            folds = {"cv": KFold(shuffle=True, **folds)}
        first = make_column_transformer((steps.TargetEncoder(**folds), ["colour", "code"]))
        return make_pipeline(first, estimator("forest", 0)).fit(FRAME, TARGETS)

    with pytest.raises(rf.UnsupportedError, match="give them a random_state"):
        check.audit(fitted(None), FRAME, TARGETS)
    assert check.audit(fitted(0), FRAME, TARGETS).ok


def test_bad_arguments_of_the_audit():
    pipeline = ordinary(estimator("tree", 0)).fit(FRAME, TARGETS)
    with pytest.raises(rf.ParameterError, match="the rows and the targets"):
        check.audit(pipeline, FRAME)
    with pytest.raises(rf.ParameterError, match="its own targets"):
        check.audit(pipeline, rf.regression(FRAME, TARGETS), TARGETS)
    with pytest.raises(rf.DataError, match=r"cannot transform.*far"):
        check.audit(pipeline, FRAME.drop(columns="far"), TARGETS)
    with pytest.raises(rf.UnsupportedError, match="pass the fitted pipeline"):
        check.audit(backends.load(pipeline), FRAME, TARGETS)


TYPED = pd.DataFrame(
    {
        "note": FRAME.id,
        "narrow": FRAME.far.astype("float32"),
        "small": FRAME.code.astype("uint8"),
        "gaps": FRAME.amount.astype("Int64"),
        "flag": FRAME.centred > 0,
        "kind": FRAME.colour.astype("category"),
        "text": FRAME.colour.astype(object),
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(FRAME.far.round(), "h"),
    }
)


def in_polars(frame):
    columns = {name: [None if pd.isna(one) else one for one in frame[name]] for name in frame}
    types = {"narrow": pl.Float32, "small": pl.UInt8, "kind": pl.Enum(list("abcde"))}
    return pl.DataFrame(columns, schema_overrides=types)


@pytest.mark.parametrize("library", [pd.DataFrame, in_polars])
@pytest.mark.parametrize("name", ["compare", "compare_shap"])
def test_frames_have_the_same_columns_and_types(library, name):
    frame = library(TYPED)
    model = rf.fit_forest(
        rf.regression(TYPED.iloc[:, :0:-1], TARGETS), rf.Key(0), n_estimators=2, max_depth=5
    )

    def answer(rows):
        assert (list(rows.columns), list(rows.dtypes)) == (list(frame.columns), list(frame.dtypes))
        return rf.predict(model, rows) if name == "compare" else rf.shap_values(model, rows).values

    report = getattr(check, name)(model, answer, rows=frame)
    assert (report.ok, report.reached) == (True, report.nodes), report
    assert "small is from 0 to 255, whole" in report.notes[0]


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "histogram"])
def test_a_model_agrees_with_itself_on_frames(kind):
    frame = TYPED[["narrow", "small", "flag", "kind"]]
    model = estimator(kind, 2, **({"enable_categorical": True} if kind == "xgboost" else {}))
    assert check.compare(model.fit(frame, LABELS), model.predict_proba, rows=frame).ok


def test_a_backend_that_needs_frames_is_told_how_to_get_them():
    pipeline = ordinary(estimator("tree", 0)).fit(FRAME, TARGETS)
    assert "give one as rows=" in str(check.compare(pipeline, pipeline.predict))


def constrained(kind, direction=1):
    """In the column `far`, which is the second that the trees are given."""
    name = "monotonic_cst" if kind == "forest" else "monotone_constraints"
    first = make_column_transformer(
        (steps.StandardScaler(), ["code"]), (steps.FunctionTransformer(np.negative), ["far"])
    )
    return make_pipeline(first, estimator(kind, 2, **{name: (0, -direction)}))


@KINDS
def test_the_constraints_are_those_of_training(kind):
    report = check.monotone(constrained(kind).fit(FRAME, LABELS))
    assert (report.ok, report.directions) == (True, ((list(FRAME).index("far"), 1),))
    with pytest.raises(rf.ParameterError, match="records no monotone constraints"):
        check.monotone(ordinary(estimator(kind, 2)).fit(FRAME, LABELS))


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_a_calibrated_classifier_is_proven_from_its_members(method):
    outside = CalibratedClassifierCV(constrained("lightgbm"), method=method, cv=3)
    inner = CalibratedClassifierCV(constrained("xgboost")[-1], method=method, cv=3)
    for model in outside, make_pipeline(constrained("xgboost")[0], inner):
        assert check.monotone(model.fit(FRAME, LABELS)).ok
        assert check.monotone(model, {"far": -1}, label=0).ok
        assert not check.monotone(model, {"far": -1}).ok


def test_a_members_fall_is_a_fault_only_if_the_mean_falls():
    frame = FRAME[NUMBERS]
    model = CalibratedClassifierCV(estimator("forest", 2), cv=3).fit(frame, LABELS)
    (finding,) = check.monotone(model, {"far": 1}).findings
    before, after = model.predict_proba(pd.DataFrame(finding.rows, columns=NUMBERS))[:, 1]
    assert finding.certain
    assert finding.outputs == (before, after)
    assert before > after
    for member in model.calibrated_classifiers_:
        member.calibrators[0].a_ = 0.0
    assert check.monotone(model, {"far": 1}).status == "inconclusive"


def test_a_calibration_that_falls_reverses_the_order():
    model = CalibratedClassifierCV(constrained("lightgbm"), cv=2).fit(FRAME, LABELS)
    for member in model.calibrated_classifiers_:
        member.calibrators[0].a_ *= -1
    assert check.monotone(model, {"far": 1}).status == "failed"
    assert check.monotone(model, {"far": -1}).ok


def test_a_calibration_of_three_classes_is_refused():
    model = CalibratedClassifierCV(estimator("forest", 3), cv=2).fit(*table(3))
    with pytest.raises(rf.UnsupportedError, match="more than two classes"):
        check.monotone(model, {0: 1}, label=0)


@pytest.mark.parametrize("kind", ["forest", "xgboost", "lightgbm", "histogram"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_no_sampled_row_is_outside_the_bounds_of_a_large_model(kind, classes):
    (rows, targets), size = (
        table(classes, size=1000),
        "max_iter" if kind == "histogram" else "n_estimators",
    )
    model = estimator(kind, classes, **{size: 40}).fit(rows, targets)
    label = model.classes_[0].item() if classes else None
    sampled = np.random.default_rng(0).uniform(rows.min(axis=0), rows.max(axis=0), (20_000, 4))
    for budget in 0, 300_000:
        found = check.bounds(model, within=rows, label=label, budget=budget)
        every = np.vstack([found.lowest.row, found.highest.row, rows, sampled])
        outputs = model.predict_proba(every)[:, 0] if classes else model.predict(every)
        ours = [one[0] for one in rf.api.predict.outputs(backends.load(model), every)]
        assert found.low <= min(ours) <= max(ours) <= found.high
        assert outputs[:2] == pytest.approx([found.lowest.value, found.highest.value], abs=1e-6)


def test_quantiles_that_cross_are_shown_by_a_row():
    high, low = (
        ordinary(estimator("lightgbm", 0, objective="quantile", alpha=level, n_estimators=60))
        for level in (0.6, 0.4)
    )
    found = check.bounds(high.fit(FRAME, TARGETS), minus=low.fit(FRAME, TARGETS), within=FRAME)
    row = pd.DataFrame([found.lowest.row], columns=FRAME.columns).astype(FRAME.dtypes)
    assert found.low <= (high.predict(row) - low.predict(row))[0] == found.lowest.value < 0
    assert found.low <= min(high.predict(FRAME) - low.predict(FRAME))


def test_a_constraint_on_a_category_is_listed_as_not_covered():
    first = make_column_transformer((steps.OrdinalEncoder(), ["colour"]), ("passthrough", ["far"]))
    model = make_pipeline(first, estimator("lightgbm", 0, monotone_constraints=[1, 1]))
    report = check.monotone(model.fit(FRAME, TARGETS))
    assert (report.ok, "constraint on colour" in report.notes[0]) == (True, True)


def test_a_folded_pipeline_refuses_a_sparse_matrix_with_advice_that_works():
    matrix = sparse.csr_matrix(table(0)[0])
    model = make_pipeline(steps.MaxAbsScaler(), estimator("xgboost", 0)).fit(matrix, table(0)[1])
    with pytest.raises(rf.DataError, match=r"load pipeline\[-1\]"):
        rf.predict(backends.load(model), matrix)
    found = rf.predict(backends.load(model[-1]), model[:-1].transform(matrix))
    assert found == model.predict(matrix).tolist()
    assert check.audit(model, matrix, table(0)[1]).ok
