"""Other libraries' models are shown and used as purerf's own are."""

import json

import lightgbm
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import purerf as rf
from purerf.cli.main import main

FRAME = pd.DataFrame({"mean size": [1.0, 2, 3, 4, 5, 6], "sold": [True, False] * 3})
CLASSES = [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("estimator", "fit"),
    [
        (DecisionTreeClassifier(), rf.fit_tree),
        (DecisionTreeRegressor(), rf.fit_tree),
        (RandomForestClassifier(2, bootstrap=False), rf.fit_tree),
        (GradientBoostingRegressor(n_estimators=1), rf.fit_gradient_boosting),
    ],
)
def test_the_same_tree_is_drawn_alike(estimator, fit):
    rows, targets = [[1], [2], [2], [2], [5]], [0, 0, 1, 1, 4]
    theirs = rf.loads(rf.dumps(rf.backends.load(estimator.fit(rows, targets))))
    build = rf.classification if theirs.schema.labels else rf.regression
    ours = fit(build(rows, targets))

    def nodes(model):
        return [line for line in rf.to_dot(model).splitlines() if "->" not in line]

    assert nodes(theirs) == nodes(ours)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_boosters_file_and_the_frames_own_csv(library, tmp_path, capsys):
    model, table = str(tmp_path / "model.json"), str(tmp_path / "table.csv")
    if library == "xgboost":
        estimator = xgboost.XGBClassifier(n_estimators=2, min_child_weight=0).fit(FRAME, CLASSES)
        estimator.save_model(model)
    else:
        small = {"min_child_samples": 1, "min_data_in_bin": 1, "verbose": -1}
        estimator = lightgbm.LGBMClassifier(n_estimators=2, **small).fit(FRAME, CLASSES)
        estimator.booster_.save_model(model)
    FRAME.to_csv(table)
    assert main(["predict", model, table, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"] == list(estimator.predict(FRAME))
    assert main(["show", model, "--tree", "4"]) == 0
    out, err = capsys.readouterr()
    assert (": add " in out, "0 samples" in out, "the score of 1." in err) == (True, False, True)
