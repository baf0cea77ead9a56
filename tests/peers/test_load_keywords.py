"""Every check takes the keywords of `load`, and a table at hand can stand in for one."""

import json

import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper

import purerf as rf
from purerf import backends, check
from purerf.cli.main import main
from tests.peers.fitted import estimator, fitted, itself
from tests.peers.runtimes import exported
from tests.peers.test_readers import COLOURS, SEXES, SIZES, lightgbm_on

pytestmark = pytest.mark.filterwarnings("ignore")

LEVELS, CODES = pd.CategoricalDtype([10, 20, 30]), pd.CategoricalDtype([0, 1, 2], ordered=True)

# The file alone does not show which of these columns had the category type.
UNCLEAR = [
    ({"count": 4, "colour": COLOURS}, "auto"),
    ({"room count": 3, "size": SIZES, "colour": COLOURS, "floors": 4}, "auto"),
    ({"count": 3, "level": LEVELS, "sex": SEXES}, "auto"),
    ({"colour": COLOURS, "zone": 4}, ["zone"]),
    ({"sex": SEXES, "flag": 2}, ["flag"]),
]
each_unclear_model = pytest.mark.parametrize(("columns", "declared"), UNCLEAR)


def on_frames(model, frame, **options):
    """LightGBM's own answers for a list of rows."""
    types = {
        name: "category" if kind == "category" else float for name, kind in frame.dtypes.items()
    }
    return lambda rows: model.predict(
        pd.DataFrame(rows, columns=frame.columns).astype(types), **options
    )


def test_two_different_frames_give_the_same_file_so_nothing_is_suggested():
    usual = lightgbm_on({"a": 4, "b": COLOURS})[0].booster_.model_to_string()
    assert usual == lightgbm_on({"a": COLOURS, "b": 4}, ["b"])[0].booster_.model_to_string()
    with pytest.raises(rf.UnsupportedError, match="category_columns=") as caught:
        backends.load(usual)
    assert "'a'" not in str(caught.value)


@each_unclear_model
def test_the_rows_of_a_check_settle_the_category_columns(columns, declared):
    model, frame = lightgbm_on(columns, declared)
    listed = frame.to_numpy().tolist()
    for rows in frame, frame.iloc[:1, ::-1], listed, iter(listed):
        report = check.compare(model, on_frames(model, frame), rows=rows)
        assert report.ok, report
        assert report.own_rows
    assert check.equivalent(model, model.booster_, rows=frame).ok
    explain = on_frames(model, frame, pred_contrib=True)
    assert check.compare_shap(model, explain, rows=frame).ok


def test_only_the_type_of_a_column_settles_categories_that_look_like_codes():
    model, frame = lightgbm_on({"count": 3, "grade": CODES})
    assert check.compare(model, on_frames(model, frame), rows=frame).ok
    with pytest.raises(rf.UnsupportedError, match="category_columns="):
        check.compare(model, on_frames(model, frame), rows=frame.to_numpy())


def test_a_row_that_fits_either_column_settles_nothing():
    model, frame = lightgbm_on({"count": 3, "grade": pd.CategoricalDtype([1, 2, 3])})
    with pytest.raises(rf.UnsupportedError, match="category_columns="):
        check.compare(model, on_frames(model, frame), rows=[[3, 1]])


@each_unclear_model
def test_the_table_of_an_audit_or_a_command_settles_them(columns, declared, tmp_path, capsys):
    model, frame = lightgbm_on(columns, declared)
    targets = model.predict(frame)
    model.fit(frame, targets, categorical_feature=declared)
    report = check.audit(model, rf.regression(frame, targets))
    assert report.ok, report

    saved, table = str(tmp_path / "model.txt"), str(tmp_path / "table.csv")
    model.booster_.save_model(saved)
    frame.assign(y=targets).to_csv(table, index=False)
    assert main(["predict", saved, table, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"] == model.predict(frame).tolist()
    assert main(["audit", saved, table, "--target", "y"]) == 0
    assert main(["compare", saved, saved, "--rows", table]) == 0


def test_a_list_that_the_model_or_the_table_contradicts_is_refused():
    model, frame = lightgbm_on({"count": 3, "level": LEVELS, "age": 9})
    with pytest.raises(rf.ParameterError, match="does not fit the model"):
        backends.load(model, category_columns=["age"])
    with pytest.raises(rf.ParameterError, match=r"does not fit the table.*\['level'\]"):
        check.equivalent(model, model, rows=frame, category_columns=["count"])


def test_every_check_takes_category_columns():
    model, frame = lightgbm_on({"count": 4, "colour": COLOURS}, monotone_constraints=[1, 0])
    given = {"category_columns": ["colour"], "max_bytes": 10**6}
    assert check.compare(model, on_frames(model, frame), **given).ok
    assert check.compare_shap(model, on_frames(model, frame, pred_contrib=True), **given).ok
    assert check.monotone(model, {"count": 1}, **given).ok
    ours = backends.load(model, **given)
    for pair in (model, model.booster_), (model, ours), (ours, model):
        assert check.equivalent(*pair, **given).ok


def test_category_columns_go_only_to_the_model_that_was_trained_on_a_frame():
    named, _ = lightgbm_on({"count": 4, "colour": COLOURS})
    coded = lightgbm_on({"count": 4, "colour": 4}, ["colour"])[0]
    for pair in (named, coded), (coded, named):
        assert check.equivalent(*pair, category_columns=["colour"]).ok
    with pytest.raises(rf.ParameterError, match="has no category columns"):
        check.monotone(coded, {"count": 1}, category_columns=["colour"])


def test_every_check_takes_the_number_that_stands_for_missing(tmp_path):
    model = fitted("xgboost", 0, missing=0, monotone_constraints=(0, 1, 0, 0))
    content, ours = model.get_booster().save_raw(), backends.load(model)
    assert not check.compare(content, itself(model)).ok
    assert check.compare(content, itself(model), missing=0).ok
    assert not check.equivalent(ours, content).ok
    assert check.equivalent(ours, content, missing=0).ok
    report = check.monotone(content, {1: 1}, missing=0)
    assert report.ok
    assert "Not covered: the values of x1 that mean missing" in report.notes

    def explain(rows):
        return np.array(rf.shap_values(ours, rows).values)

    assert check.compare_shap(content, explain, missing=0, max_probes=10**4).ok
    rf.save(ours, tmp_path / "ours.json")
    model.save_model(tmp_path / "theirs.json")
    paths = [str(tmp_path / "ours.json"), str(tmp_path / "theirs.json")]
    assert (main(["compare", *paths]), main(["compare", *paths, "--set", "missing=0"])) == (1, 0)


def test_each_keyword_goes_to_the_model_that_takes_it():
    model = estimator("xgboost", 0).fit([[0, 5], [1, 5]] * 9, [0, 1] * 9)
    graph = exported(model)
    graph.graph.input[0].CopyFrom(helper.make_tensor_value_info("x", TensorProto.FLOAT, None))
    with pytest.raises(rf.ParameterError, match="has 2 features, and the second has 1"):
        check.equivalent(model, graph)
    assert check.equivalent(model, graph, n_features=2, eta=0.3, missing=float("nan")).ok
    with pytest.raises(rf.ParameterError, match=r"category_columns.* only for .* LightGBM"):
        check.equivalent(model, graph, n_features=2, category_columns=[0])
