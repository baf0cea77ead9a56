"""Save small models with an old release of a library, together with its own predictions.

    python record.py xgboost|lightgbm|catboost|onnx

Run it where that release, pandas and scikit-learn are installed. ONNX also needs skl2onnx and
ONNX Runtime. It runs on Python 3.7, does not use purerf, and writes one archive beside itself.
"""

import json
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

RANDOM = np.random.RandomState(0)
PLAIN = np.column_stack([RANDOM.randint(-4, 5, (300, 2)) / 10, RANDOM.randint(0, 7, 300)])
NUMBERS = 5 * PLAIN[:, 0] + 3 * (PLAIN[:, 1] > 0) + 2 * (PLAIN[:, 2] % 3 == 1) + RANDOM.rand(300)
TWO, THREE = (NUMBERS > 2).astype(int), np.digitize(NUMBERS, [1, 3])
GAPS = np.where(RANDOM.rand(300, 3) < 0.1, np.nan, PLAIN)
MARKED = np.where(np.isnan(GAPS), -999, GAPS)
NAMES = list("abcdefg")

# Values on and between those of training, values near zero, and codes that training never saw.
VALUES = [*np.arange(-9, 10) / 20, 1e-25, -1e-25, 1e-36, -1e-36, -999, np.nan, np.nan]
CODES = [*range(7), 1.5, 9, 40, -1, -0.5, np.nan]
NEW = np.column_stack([RANDOM.choice(values, 150) for values in (VALUES, VALUES, CODES)])


def named(rows):
    """A data frame, in which the codes have become the names of categories."""
    frame = pd.DataFrame(rows, columns=["u", "v", "kind"])
    return frame.assign(kind=pd.Categorical(frame["kind"].map(dict(enumerate(NAMES))), NAMES))


def answers(model, rows):
    if not hasattr(model, "predict_proba"):
        return {"predictions": model.predict(rows).tolist()}
    labels = np.ravel(model.predict(rows)).tolist()
    return {"predictions": labels, "probabilities": model.predict_proba(rows).tolist()}


def xgboost_models(xgboost):
    def regressor(**more):
        return xgboost.XGBRegressor(**{"n_estimators": 3, "max_depth": 3, "n_jobs": 1, **more})

    def classifier(**more):
        return xgboost.XGBClassifier(n_estimators=2, max_depth=3, n_jobs=1, **more)

    if xgboost.__version__ < "1.6":
        yield "labels.json", classifier().fit(GAPS, np.array(NAMES)[THREE]), NEW
        return
    stopping = regressor(n_estimators=20, learning_rate=1, early_stopping_rounds=2)
    noise = [(GAPS, NUMBERS[::-1])]
    categories = regressor(tree_method="hist", enable_categorical=True)
    forest = xgboost.XGBRFClassifier(n_estimators=2, max_depth=2, n_jobs=1)
    yield "regression.json", regressor().fit(GAPS, NUMBERS), NEW
    yield "marker.json", regressor(missing=-999).fit(MARKED, NUMBERS), NEW
    yield "zero_marker.ubj", classifier(missing=0).fit(PLAIN, TWO), NEW
    yield "tuned.json", regressor(eta=0.5, reg_lambda=7, base_score=2).fit(PLAIN, NUMBERS), NEW
    yield "three_classes.ubj", classifier(tree_method="hist").fit(GAPS, THREE), NEW
    yield "poisson.json", regressor(objective="count:poisson").fit(GAPS, THREE), NEW
    yield "huber.json", regressor(objective="reg:pseudohubererror").fit(GAPS, NUMBERS), NEW
    yield "dart.json", regressor(booster="dart", rate_drop=0.5).fit(GAPS, NUMBERS), NEW
    yield "pruned.json", regressor(gamma=30).fit(GAPS, NUMBERS), NEW
    yield "forest.json", forest.fit(GAPS, THREE), NEW
    yield "stopped.json", stopping.fit(GAPS, NUMBERS, eval_set=noise, verbose=False), NEW
    yield "categories.json", categories.fit(named(GAPS), NUMBERS), NEW
    yield "binary_format.bin", regressor().fit(GAPS, NUMBERS), NEW


def lightgbm_models(lightgbm):
    small = {"n_estimators": 3, "num_leaves": 6, "min_data_per_group": 5, "verbose": -1}

    def regressor(**more):
        return lightgbm.LGBMRegressor(**small, **more)

    def classifier(**more):
        return lightgbm.LGBMClassifier(**small, **more)

    forest = {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1, "colsample_bytree": 0.9}
    yield "regression.txt", regressor().fit(GAPS, NUMBERS), NEW
    yield "no_gaps.txt", regressor().fit(PLAIN, NUMBERS), NEW
    yield "zero_as_missing.txt", regressor(zero_as_missing=True).fit(GAPS, NUMBERS), NEW
    yield "two_classes.txt", classifier(sigmoid=2).fit(GAPS, TWO), NEW
    yield "three_classes.txt", classifier().fit(GAPS, THREE), NEW
    yield "one_against_all.txt", classifier(objective="multiclassova").fit(GAPS, THREE), NEW
    yield "poisson.txt", regressor(objective="poisson").fit(GAPS, THREE), NEW
    yield "square_root.txt", regressor(reg_sqrt=True).fit(GAPS, NUMBERS), NEW
    yield "codes.txt", regressor().fit(PLAIN, NUMBERS, categorical_feature=[2]), NEW
    yield "names.txt", regressor().fit(named(GAPS), NUMBERS), named(NEW)
    yield "forest.txt", regressor(**forest).fit(GAPS, NUMBERS), NEW
    yield "forest_of_two_classes.txt", classifier(**forest).fit(GAPS, TWO), NEW


def catboost_models(catboost):
    small = {"iterations": 3, "depth": 3, "verbose": 0, "allow_writing_files": False}

    def regressor(**more):
        return catboost.CatBoostRegressor(**small, **more)

    classifier = catboost.CatBoostClassifier
    yield "regression.json", regressor().fit(GAPS, NUMBERS), NEW
    yield "nan_is_highest.json", regressor(nan_mode="Max").fit(GAPS, NUMBERS), NEW
    yield "depthwise.json", regressor(grow_policy="Depthwise").fit(GAPS, NUMBERS), NEW
    yield "poisson.json", regressor(loss_function="Poisson").fit(GAPS, THREE), NEW
    yield "two_classes.json", classifier(**small).fit(GAPS, TWO), NEW
    yield "three_classes.json", classifier(**small).fit(GAPS, np.array(NAMES)[THREE]), NEW


def onnx_models(onnx):
    ensemble, small = import_module("sklearn.ensemble"), {"max_depth": 3, "random_state": 0}
    for kind in "RandomForest", "GradientBoosting":
        for name, targets in ("regression", NUMBERS), ("two", TWO), ("three", THREE):
            task = "Regressor" if name == "regression" else "Classifier"
            model = getattr(ensemble, kind + task)(n_estimators=3, **small)
            yield f"{kind.lower()}_{name}.onnx", model.fit(PLAIN, targets), NEW


def saved_as_onnx(model, path, rows):
    rows = rows.astype("float32")
    path.write_bytes(import_module("skl2onnx").to_onnx(model, rows).SerializeToString())
    first, *more = import_module("onnxruntime").InferenceSession(str(path)).run(None, {"X": rows})
    found = {"predictions": first.ravel().tolist()}
    if more:
        found["probabilities"] = [[row[label] for label in sorted(row)] for row in more[0]]
    return found


def saved(library, model, path, rows):
    """Save the model, and return the library's answers."""
    if library == "onnx":
        return saved_as_onnx(model, path, rows)
    options = {"format": "json"} if library == "catboost" else {}
    (model.booster_ if library == "lightgbm" else model).save_model(str(path), **options)
    if library == "catboost":  # This note names the machine that built the release.
        document = json.loads(path.read_text())
        del document["model_info"]["catboost_version_info"]
        path.write_text(json.dumps(document))
    if path.suffix == ".bin":  # purerf's refusal of this format advises these steps.
        model = type(model)()
        model.load_model(str(path))
        model.save_model(str(path.with_suffix(".json")))
    return answers(model, rows)


def as_lists(rows):
    cells = np.array(rows, dtype=object).tolist()
    return [[None if pd.isna(cell) else cell for cell in row] for row in cells]


def record(library):
    module, models = import_module(library), {}
    path = Path(__file__).with_name(f"{library}-{module.__version__}.zip")
    with TemporaryDirectory() as folder, ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, model, rows in globals()[f"{library}_models"](module):
            models[name] = {
                "rows": as_lists(rows),
                **saved(library, model, Path(folder, name), rows),
            }
        for file in sorted(Path(folder).iterdir()):
            archive.writestr(file.name, file.read_bytes())
        training = {"rows": as_lists(PLAIN), "targets": NUMBERS.tolist()}
        archive.writestr("record", json.dumps({"training": training, "models": models}))


if __name__ == "__main__":
    record(sys.argv[1])
