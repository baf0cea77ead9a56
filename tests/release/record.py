"""Record what a release saves, predicts and documents. Its output must never be made again.

Run `python -m tests.release.record FOLDER` with that release and the `peers` extra installed.
`version_1/` was recorded from commit d91f63e, with scikit-learn 1.9, XGBoost 3.2 and LightGBM 4.7.
"""

import doctest
import json
import re
import sys
from pathlib import Path

import purerf as rf
from tests.release import cases


def imported_models():
    import lightgbm
    import numpy as np
    import onnxmltools
    import pandas as pd
    import skl2onnx
    import xgboost
    from onnxmltools.convert.common.data_types import FloatTensorType
    from sklearn import ensemble, tree

    gappy = np.array([(a, b, "pqrs".index(c)) for a, b, c in cases.ROWS], dtype=float)
    full, y = np.nan_to_num(gappy), np.array(cases.NUMBERS)
    two, three = (y > 18).astype(int), np.digitize(y, [15, 21])
    frame = pd.DataFrame(cases.ROWS, columns=cases.NAMES).astype({"kind": "category"})
    few = {"n_estimators": 2, "max_depth": 2, "random_state": 0}
    light = few | {"min_child_samples": 2, "min_data_per_group": 2, "verbose": -1}
    forest = ensemble.RandomForestClassifier(**few).fit(full, three)
    booster = xgboost.XGBClassifier(**few).fit(gappy, two)
    histogram = ensemble.HistGradientBoostingRegressor(
        loss="poisson", max_iter=2, min_samples_leaf=3, categorical_features=[2]
    )
    on_arrays = {
        "scikit_learn_tree": tree.DecisionTreeRegressor(max_depth=3).fit(gappy, y),
        "scikit_learn_forest": forest,
        "scikit_learn_extra_trees": ensemble.ExtraTreesRegressor(**few).fit(full, y),
        "scikit_learn_bagging": ensemble.BaggingRegressor(
            tree.DecisionTreeRegressor(max_depth=2), 2, max_features=2, random_state=0
        ).fit(full, y),
        "scikit_learn_boosting": ensemble.GradientBoostingClassifier(**few).fit(full, three),
        "scikit_learn_exponential": ensemble.GradientBoostingClassifier(
            loss="exponential", **few
        ).fit(full, two),
        "scikit_learn_histogram": histogram.fit(gappy, y),
        "xgboost_two_classes": booster,
        "xgboost_softmax": xgboost.XGBClassifier(gamma=0.1, **few).fit(gappy, three),
        "xgboost_missing_zero": xgboost.XGBRegressor(missing=0, **few).fit(full, y),
        "xgboost_categories": xgboost.XGBRegressor(
            enable_categorical=True, feature_types=["q", "q", "c"], **few
        ).fit(gappy, y),
        "lightgbm_sigmoid": lightgbm.LGBMClassifier(sigmoid=2, **light).fit(gappy, two),
        "lightgbm_zero_as_missing": lightgbm.LGBMRegressor(
            zero_as_missing=True, reg_sqrt=True, **light
        ).fit(full, y, categorical_feature=[2]),
        "lightgbm_forest": lightgbm.LGBMRegressor(
            boosting_type="rf", subsample=0.6, subsample_freq=1, **light
        ).fit(gappy, y),
        "onnx_forest": skl2onnx.to_onnx(forest, full[:1].astype("float32")),
        "onnx_booster": onnxmltools.convert_xgboost(
            booster, initial_types=[("X", FloatTensorType([None, 3]))]
        ),
    }
    rows = [*full[:8].tolist(), (None, None, None), (-1e30, 0.0, 7), (70.5, 2, 1.5)]
    for name, source in on_arrays.items():
        yield name, rf.backends.load(source), rows
    named = xgboost.XGBRegressor(enable_categorical=True, **few), lightgbm.LGBMRegressor(**light)
    for name, estimator in zip(["xgboost_frame", "lightgbm_frame"], named):
        yield name, rf.backends.load(estimator.fit(frame, y)), cases.NEW_ROWS


def examples(root):
    """For each page of the manual, the Python and the commands of its examples."""
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        blocks = re.findall(r"^```(pycon|console)( \w+)?\n(.*?)^```", page.read_text(), re.M | re.S)
        steps = []
        for language, extra, block in blocks:
            if language == "console":
                found = [{"command": line} for line in re.findall(r"^\$ (.*)", block, re.M)]
            else:
                parsed = doctest.DocTestParser().get_examples(block)
                found = [{"python": one.source, "raises": bool(one.exc_msg)} for one in parsed]
            steps += [step | {"needs": extra.strip()} for step in found]
        if steps:
            yield page.name, steps


def record(folder):
    answers = {}
    for name, model, rows in [*cases.own_models(), *imported_models()]:
        rf.save(model, folder / "models" / f"{name}.json")
        answers[name] = {"rows": rows, "predictions": rf.predict(model, rows)}
        if model.schema.labels:
            answers[name]["probabilities"] = rf.predict_proba(model, rows)
    manual = dict(examples(Path(rf.__file__).parent.parent))
    for name, entries in ("predictions", answers), ("examples", manual):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
