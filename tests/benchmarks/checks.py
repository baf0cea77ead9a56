"""Time the audits, the comparison and the proofs. Each must also reach the verdict that is due."""

from functools import partial

import lightgbm
import numpy as np
import shap
import xgboost
from sklearn.base import clone

import purerf as rf
from purerf import check
from purerf.check.inputs.domains import scope_of
from purerf.check.inputs.probes import probes_for
from purerf.check.reference import Reference
from purerf.spec.complete_models.model import first_rounds
from tests.benchmarks import tables
from tests.benchmarks.cases import remembered
from tests.benchmarks.measure import Comparison
from tests.peers.fitted import estimator
from tests.peers.pipelines.drawn import loans, ordinary
from tests.peers.runtimes import exported


def expecting(status, function, *arguments, **keywords):
    def run():
        report = function(*arguments, **keywords)
        assert report.status == status, report

    return run


def audits():
    for name in "breast cancer", "diabetes":
        table = tables.bundled(name.replace(" ", "_"))
        for work, features in ("a forest", "sqrt"), ("bagging", None):
            size = {"n_estimators": 20, "max_features": features}
            ours = expecting("passed", check.audit, table.theirs(**size), table.data())
            growing = partial(table.ours, n_estimators=20, max_features=None)
            yield Comparison(f"Audit of {work}, {name}", "purerf, bagging", ours, growing)

    random = np.random.default_rng(0)
    x = random.normal(size=(20_000, 30))
    y = 2 * x[:, 0] + np.sin(3 * x[:, 1]) + x[:, 2] * x[:, 3] + random.normal(size=len(x))
    booster, data = xgboost.XGBRegressor(n_estimators=10, n_jobs=1).fit(x, y), rf.regression(x, y)
    work, fit = "Audit of 10 histogram trees on 20,000 x 30", partial(booster.fit, x, y)
    yield Comparison(work, "XGBoost's fit", expecting("passed", check.audit, booster, data), fit)
    saved = partial(check.audit, booster.get_booster().save_raw(), data, defaults=True)
    yield Comparison(f"{work}, from their file", "XGBoost's fit", saved, fit)

    model = rf.backends.load(tables.bundled("diabetes").theirs(n_estimators=36, max_features=None))
    rows = [probe.row for probe in probes_for(Reference(model), scope_of(model)).probes]
    compare = expecting("passed", check.compare, model, remembered(partial(rf.predict, model)))
    compare()
    work = f"Compare, a forest of diabetes with {len(rows):,} probes"
    yield Comparison(work, "purerf, predicting", compare, partial(rf.predict, model, rows))


def release_gates():
    """Default boosters on 20,000 rows, and the same with constraints and subsamples."""
    (frame, targets), rising = tables.mixed_frame(), (1, 1, 0, 0, 1, 1, 1, 0, 0, 0)
    tuned = {"monotone_constraints": rising, "subsample": 0.8, "colsample_bytree": 0.8}
    for name, make, more in [
        ("XGBoost", partial(xgboost.XGBRegressor, enable_categorical=True), {}),
        ("LightGBM", partial(lightgbm.LGBMRegressor, verbose=-1), {"subsample_freq": 1}),
    ]:
        plain, other = (make(n_jobs=1, **one).fit(frame, targets) for one in ({}, tuned | more))
        explain = shap.TreeExplainer(plain).shap_values
        for work, model, function, arguments, keywords in [
            ("Audit", plain, check.audit, (frame, targets), {}),
            ("Audit with `trees=10`", plain, check.audit, (frame, targets), {"trees": 10}),
            ("Audit with constraints and subsamples", other, check.audit, (frame, targets), {}),
            ("`compare_shap`", plain, check.compare_shap, (explain,), {"rows": frame[:100]}),
        ]:
            ours = expecting("passed", function, model, *arguments, **keywords)
            fit = partial(clone(model).fit, frame, targets)
            yield Comparison(f"{work}, {name}, 20,000 x 10", f"{name}'s fit", ours, fit)


def proofs():
    """Each on 500 trees of depth 6, against the first 100 of them."""
    table, rising = tables.friedman(5000, 20), (1,) * 20
    size = {"n_estimators": 500, "max_depth": 6, "learning_rate": 0.05}
    leafy = {"num_leaves": 64, "min_child_samples": 5}
    monotone, constrained = (
        partial(check.monotone, constraints=rising),
        {"monotone_constraints": rising},
    )
    intermediate = leafy | constrained | {"monotone_constraints_method": "intermediate"}
    for work, function, status, kind, parameters in [
        ("XGBoost equals its ONNX export", check.equivalent, "passed", "xgboost", {}),
        ("LightGBM differs from its ONNX export", check.equivalent, "failed", "lightgbm", leafy),
        ("XGBoost is monotone in 20 features", monotone, "passed", "xgboost", constrained),
        ("LightGBM is monotone in 20 features", monotone, "passed", "lightgbm", intermediate),
        ("XGBoost is not monotone", monotone, "failed", "xgboost", {}),
    ]:
        fitted = estimator(kind, 0, **size, **parameters).fit(table.array, table.targets)
        sources = [fitted, exported(fitted)] if function is check.equivalent else [fitted]
        models = list(map(rf.backends.load, sources))
        first = [first_rounds(model, 100) for model in models]
        sides = (expecting(status, function, *these) for these in (models, first))
        yield Comparison(f"{work}, 500 trees of depth 6", "the first 100 trees", *sides)


def pipelines():
    """An imputer, a scaler and a one-hot encoder, against the same trees without them."""
    frame, targets = loans(0, size=20_000)
    for kind, size in ("xgboost", 100), ("forest", 10):
        pipeline = ordinary(estimator(kind, 0, n_estimators=size)).fit(frame, targets)
        whole, last = (partial(rf.backends.load, source) for source in (pipeline, pipeline[-1]))
        work = f"Reading a pipeline, {size} trees of {kind} on 20,000 rows"
        yield Comparison(work, "its last step alone", whole, last)
