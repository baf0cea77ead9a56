"""Time what surrounds a fit: predicting, files, analyses and the command."""

import json
from copy import copy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import lightgbm
import m2cgen
import numpy as np
import pandas as pd
import xgboost
from sklearn.inspection import permutation_importance

import purerf as rf
from tests.benchmarks import tables
from tests.benchmarks.explanations import new_rows
from tests.benchmarks.fitting import SKLEARN, fit
from tests.benchmarks.measure import Comparison, of_processes

SKLEARN_SCRIPT = """
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
forest = RandomForestClassifier(oob_score=True).fit(*load_breast_cancer(return_X_y=True))
print(forest.oob_score_, sorted(forest.feature_importances_)[-5:])
"""


def generated_code(estimator):
    """m2cgen's Python for an estimator, as a function of many rows."""
    names = {}
    exec(m2cgen.export_to_python(estimator), names)
    return lambda rows: list(map(names["score"], rows))


def one_by_one(model, rows):
    return [rf.predict_proba(model, [row]) for row in rows]


def prediction():
    for name, table in [
        ("breast cancer", tables.bundled("breast_cancer")),
        ("600 x 24, half noise", tables.noisy(600)),
    ]:
        array, ours, theirs = new_rows(table.array, 10_000), table.ours(), table.theirs()
        rows, code = array.tolist(), generated_code(theirs)
        sides = partial(one_by_one, ours, rows[:100]), partial(code, rows[:100])
        yield Comparison(f"Class probabilities, one row 100 times, {name}", "m2cgen", *sides)
        work, together = (
            f"Class probabilities, 10,000 rows, {name}",
            partial(rf.predict_proba, ours, rows),
        )
        yield Comparison(work, "m2cgen", together, partial(code, rows))
        yield Comparison(work, SKLEARN, together, partial(theirs.predict_proba, array))
    for peer, estimator in [
        (SKLEARN, theirs),
        ("XGBoost", xgboost.XGBClassifier(n_jobs=1).fit(table.array, table.targets)),
        ("LightGBM", lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit(table.array, table.targets)),
    ]:
        ours = partial(rf.predict_proba, rf.backends.load(estimator), rows)
        yield Comparison(f"{work}, imported", peer, ours, partial(estimator.predict_proba, array))


def saving_and_loading(name, model):
    text = rf.dumps(model)
    yield Comparison(
        f"Load, {name}", "`json.loads`", partial(rf.loads, text), partial(json.loads, text)
    )
    theirs = partial(json.dumps, json.loads(text))
    yield Comparison(f"Save, {name}", "`json.dumps`", partial(rf.dumps, model), theirs)


def files():
    table, random = tables.two_classes(10_000), np.random.default_rng(0)
    values = table.array
    for name, cells, options in [
        ("17 digits", values, {}),
        ("3 decimals", values.round(3), {}),
        ("integers", (values * 100).astype(int), {}),
        ("5% missing", np.where(random.random(values.shape) < 0.05, np.nan, values), {}),
        ("decimal commas", values.round(4), {"sep": ";", "decimal": ","}),
    ]:
        with TemporaryDirectory() as folder:
            frame, path = pd.DataFrame(cells).add_prefix("x"), Path(folder, "numbers.csv")
            frame.assign(y=table.targets).to_csv(path, index=False, **options)
            sides = partial(rf.read_csv, path, "y"), partial(pd.read_csv, path, **options)
            yield Comparison(f"Read CSV, 10,000 x 20, {name}", "pandas", *sides)
    yield from saving_and_loading("forest on 10,000 x 20", table.ours())
    table = tables.friedman(5000)
    yield from saving_and_loading("forest on friedman1", table.ours())
    booster = xgboost.XGBRegressor(n_estimators=300, n_jobs=1).fit(table.array, table.targets)
    yield from saving_and_loading("300 imported XGBoost trees", rf.backends.load(booster))


def out_of_bag(name, table, ours):
    """scikit-learn scores only inside `fit`, so the scorer is given its state there."""
    data, scorer = table.data(), copy(table.theirs())
    scorer.n_classes_ = [len(data.schema.labels)]
    codes = np.unique(table.targets, return_inverse=True)[1]
    targets = np.reshape(codes if data.schema.labels else table.targets, (-1, 1))
    theirs = partial(scorer._set_oob_score_and_attributes, table.array.astype(np.float32), targets)
    return Comparison(f"Out of bag, {name}", SKLEARN, partial(rf.out_of_bag, ours, data), theirs)


def analyses():
    for name, table in [
        ("10,000 x 20", tables.two_classes(10_000)),
        ("friedman1, 10,000 x 20", tables.friedman(10_000, 20)),
    ]:
        yield out_of_bag(name, table, table.ours())
    for name, table in [
        ("breast cancer", tables.bundled("breast_cancer")),
        ("diabetes", tables.bundled("diabetes")),
    ]:
        ours = partial(rf.permutation_importance, table.ours(), table.data(), rf.Key(0))
        theirs = partial(permutation_importance, table.theirs(), table.array, table.targets)
        yield Comparison(f"Permutation importance, {name}", SKLEARN, ours, theirs)


def commands():
    script = f"a {SKLEARN} script", ["-c", SKLEARN_SCRIPT]
    with TemporaryDirectory() as folder:
        for line, more, (peer, theirs) in [
            ("--version", [], ("starting Python", ["-c", ""])),
            ("fit --example", [], script),
            ("report --example", ["-o", Path(folder, "report.html")], script),
        ]:
            ours = ["-m", "purerf", *line.split(), *more]
            yield of_processes(f"`purerf {line}`", peer, ours, theirs)


def given_file(path, *options):
    """A user's own table. The options are its target and perhaps its task."""
    read, name = partial(rf.read_csv, path, *options), Path(path).name
    table = tables.of_dataset(read())
    yield fit("Forest", name, table)
    yield fit("Extra-trees", name, table)
    delimiter = max(",;\t|", key=Path(path).read_text().partition("\n")[0].count)
    yield Comparison(f"Read CSV, {name}", "pandas", read, partial(pd.read_csv, path, sep=delimiter))
    yield out_of_bag(name, table, forest := table.ours())
    yield from saving_and_loading(name, forest)
