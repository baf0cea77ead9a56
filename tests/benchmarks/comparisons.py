"""Everything that is timed, in groups. Each group yields comparisons as it prepares them."""

import pickle
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from functools import partial
from math import log
from pathlib import Path

import cartlet
import m2cgen
import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier

import purerf as rf
from purerf import backends, check
from purerf.check.comparing.probes import probes_for
from tests.benchmarks import tables
from tests.benchmarks.measure import Comparison, process_seconds, python, repeated

SKLEARN = "scikit-learn"

SKLEARN_SCRIPT = """
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
forest = RandomForestClassifier(oob_score=True).fit(*load_breast_cancer(return_X_y=True))
print(forest.oob_score_, sorted(forest.feature_importances_)[-5:])
"""


def forest(name, table, target=None):
    return Comparison(f"Forest, {name}", SKLEARN, table.ours, table.theirs, target)


def small():
    cancer = tables.bundled("breast_cancer")

    def fit_cartlet():
        names = [f"x{index}" for index in range(30)]
        model = cartlet.RandomForest(feature_names=names, task="classification", criterion="gini")
        model.load_data(cancer.rows, cancer.targets)
        model.train(random_state=0)

    yield forest("iris", tables.bundled("iris"), 0.5)
    yield forest("breast cancer", cancer, 0.8)
    yield Comparison("Forest, breast cancer", "cartlet", cancer.ours, fit_cartlet, 0.1)
    yield forest("digits", tables.bundled("digits"), 4)
    yield forest("diabetes", tables.bundled("diabetes"), 4)

    array, labels = tables.bundled("iris").array[::7][:20], tables.bundled("iris").targets[::7][:20]
    rows = array.tolist()
    ours = repeated(lambda: rf.fit_tree(rf.classification(rows, labels)), 100)
    theirs = repeated(lambda: DecisionTreeClassifier().fit(array, labels), 100)
    yield Comparison("One tree on 20 x 4, 100 times", SKLEARN, ours, theirs, 0.5)

    ours = partial(process_seconds, "-m", "purerf", "fit", "--example")
    theirs = partial(process_seconds, "-c", SKLEARN_SCRIPT)
    yield Comparison("`purerf fit --example`", f"{SKLEARN} script", ours, theirs, 1 / 3, None)


def large():
    yield forest("friedman1, 5,000 x 10", tables.friedman(5000), 4)
    yield forest("10,000 x 20", tables.two_classes(10_000), 2.5)
    yield forest("100,000 x 20", tables.two_classes(100_000), 3)


def variants():
    for name, plain in [
        ("breast cancer", tables.bundled("breast_cancer")),
        ("10,000 x 20", tables.two_classes(10_000)),
        ("diabetes", tables.bundled("diabetes")),
    ]:
        fits = {
            "Entropy": partial(plain.ours, criterion="entropy"),
            "Fractional weights": tables.with_weights(plain).ours,
            "10% missing": tables.with_gaps(plain).ours,
            "All categorical": tables.with_categories(plain).ours,
        }
        for variant, fit in fits.items():
            if variant != "Entropy" or plain.task == "classification":
                yield Comparison(f"{variant}, {name}", "purerf, plain", fit, plain.ours, 2)


def prediction():
    table = tables.bundled("breast_cancer")
    ours, theirs, generated = table.ours(), table.theirs(), {}
    exec(m2cgen.export_to_python(theirs), generated)
    score, some = generated["score"], range(0, 500, 5)

    def singly():
        return [rf.predict_proba(ours, [table.rows[row]]) for row in some]

    work = "Shares for one row, 100 times"
    by_sklearn = lambda: [theirs.predict_proba(table.array[[row]]) for row in some]  # noqa: E731
    yield Comparison(work, SKLEARN, singly, by_sklearn, 0.01)
    yield Comparison(work, "m2cgen", singly, lambda: [score(table.rows[row]) for row in some], 0.5)

    array = np.resize(table.array, (10_000, 30)) * np.random.default_rng(0).normal(
        1, 0.05, (10_000, 30)
    )
    rows, work = array.tolist(), "Shares for 10,000 rows"
    together = partial(rf.predict_proba, ours, rows)
    yield Comparison(work, "m2cgen", together, lambda: list(map(score, rows)), 0.25)
    yield Comparison(work, SKLEARN, together, partial(theirs.predict_proba, array))


def family():
    for name, kind in [
        ("breast_cancer", ensemble.GradientBoostingClassifier),
        ("diabetes", ensemble.GradientBoostingRegressor),
    ]:
        table, work = tables.bundled(name), f"Gradient boosting, {name.replace('_', ' ')}"
        ours = partial(lambda table: rf.fit_gradient_boosting(table.data()), table)
        yield Comparison(work, SKLEARN, ours, partial(kind().fit, table.array, table.targets), 5)

    table = tables.bundled("breast_cancer")
    data, arrays = table.data(), (table.array, table.targets)
    for work, fit, kind in [
        ("AdaBoost", rf.fit_adaboost, ensemble.AdaBoostClassifier),
        ("Extra-trees", partial(rf.fit_extra_trees, key=rf.Key(0)), ensemble.ExtraTreesClassifier),
    ]:
        theirs = partial(kind().fit, *arrays)
        yield Comparison(f"{work}, breast cancer", SKLEARN, partial(fit, data), theirs)

    ours, theirs = table.ours(n_estimators=200), ensemble.RandomForestClassifier(200).fit(*arrays)
    yield Comparison(
        "Permutation importance, 200 trees, 30 repeats",
        SKLEARN,
        partial(rf.permutation_importance, ours, data, rf.Key(0), n_repeats=30),
        partial(permutation_importance, theirs, *arrays, n_repeats=30),
        0.5,
    )

    random = np.random.default_rng(0)
    noise = rf.classification(random.random((200, 4)), random.integers(0, 2, 200))
    greedy, work = (
        partial(rf.fit_tree, noise, max_depth=2),
        "Optimal tree, depth 2, 200 x 4 of noise",
    )
    yield Comparison(work, "purerf, greedy", partial(rf.fit_optimal_tree, noise), greedy)


def checks():
    for name, table in [
        ("breast cancer", tables.bundled("breast_cancer")),
        ("diabetes", tables.bundled("diabetes")),
    ]:
        data, grow = table.data(), partial(table.ours, n_estimators=20, max_features=None)
        kind = (
            ensemble.RandomForestClassifier
            if data.schema.labels
            else ensemble.RandomForestRegressor
        )
        for work, features in ("a forest", "sqrt"), ("bagging", None):
            theirs = kind(20, max_features=features, random_state=0).fit(table.array, table.targets)
            yield Comparison(
                f"Audit of {work}, {name}",
                "purerf, growing",
                partial(check.audit, theirs, data),
                grow,
                2,
            )

    table = tables.bundled("diabetes")
    model = backends.load(
        ensemble.RandomForestRegressor(36, random_state=0).fit(table.array, table.targets)
    )
    rows, recorded = [probe.row for probe in probes_for(model, False).probes], {}

    def replay(batch):
        """The backend's own time is not ours, so after the first run it answers from memory."""
        return recorded.get(len(batch)) or recorded.setdefault(len(batch), rf.predict(model, batch))

    nodes = check.compare(model, replay).nodes
    work = f"Compare, {nodes:,} nodes and {len(rows):,} probes"
    yield Comparison(
        work,
        "purerf, predicting",
        partial(check.compare, model, replay),
        partial(rf.predict, model, rows),
        5,
    )


def around_a_fit(name, table, read, path):
    """Reading, saving, loading and scoring. Their peers are compiled, and pickle checks nothing."""
    data, ours, theirs = table.data(), table.ours(), table.theirs()
    text, pickled = rf.dumps(ours), pickle.dumps(theirs)
    labels = (
        np.unique(table.targets, return_inverse=True)[1] if data.schema.labels else table.targets
    )
    arrays = table.array.astype(np.float32), np.reshape(labels, (-1, 1))
    scorer = copy(theirs)  # scikit-learn scores only inside `fit`, so this is its state there.
    scorer.n_classes_ = [len(data.schema.labels)]
    their_score = partial(scorer._set_oob_score_and_attributes, *arrays)
    delimiter = ";" if ";" in Path(path).read_text().partition("\n")[0] else ","
    yield Comparison(f"Read CSV, {name}", "pandas", read, partial(pd.read_csv, path, sep=delimiter))
    yield Comparison(
        f"Save, {name}", "pickle", partial(rf.dumps, ours), partial(pickle.dumps, theirs)
    )
    yield Comparison(
        f"Load, {name}", "pickle", partial(rf.loads, text), partial(pickle.loads, pickled)
    )
    yield Comparison(
        f"Out of bag, {name}", SKLEARN, partial(rf.out_of_bag, ours, data), their_score
    )


def written(table, folder):
    path = Path(folder, f"{len(table.rows)}.csv")
    pd.DataFrame(table.array).add_prefix("x").assign(y=table.targets).to_csv(path, index=False)
    return str(path)


def files():
    table = tables.two_classes(10_000)
    with tempfile.TemporaryDirectory() as folder:
        path = written(table, folder)
        yield from around_a_fit("10,000 x 20", table, partial(rf.read_csv, path, "y"), path)


def given_file(argument):
    """FILE,TARGET or FILE,TARGET,TASK."""
    path, *options = argument.split(",")
    read = partial(rf.read_csv, path, *options)
    table = tables.of_dataset(read())
    yield forest(Path(path).name, table)
    yield from around_a_fit(Path(path).name, table, read, path)


def peak_megabytes(size):
    """Of the whole command, from reading the file to the out-of-bag score."""
    with tempfile.TemporaryDirectory() as folder:
        path = written(tables.two_classes(size), folder)
        # A child starts with its parent's peak, so a small process goes between.
        command = [sys.executable, "-m", "purerf", "fit", path, "--target=y", "--trees=20"]
        result = Path(folder, "peak")
        code = (
            f"import pathlib, resource, subprocess; subprocess.check_call({command});"
            f"peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss;"
            f"pathlib.Path({str(result)!r}).write_text(str(peak))"
        )
        python("-c", code)
        return int(result.read_text()) / (2**20 if sys.platform == "darwin" else 2**10)


def scaling():
    fewer, more = tables.two_classes(10_000), tables.two_classes(100_000)
    allowed = 10 * log(100_000) / log(10_000)
    yield Comparison("100,000 rows", "purerf, 10,000 rows", more.ours, fewer.ours, allowed)
    yield Comparison("The same for scikit-learn", "itself, 10,000 rows", more.theirs, fewer.theirs)
    peaks = partial(peak_megabytes, 100_000), partial(peak_megabytes, 10_000)
    work = "Peak memory of `purerf fit`, 100,000 rows"
    yield Comparison(work, "purerf, 10,000 rows", *peaks, 10, None, "MB")

    def with_two_workers():
        with ProcessPoolExecutor(2) as pool:
            fewer.ours(n_estimators=200, executor=pool)

    alone, work = partial(fewer.ours, n_estimators=200), "Two workers, 200 trees, wall clock"
    yield Comparison(work, "purerf, none", with_two_workers, alone, 1 / 1.7, time.perf_counter)


GROUPS = {
    group.__name__: group
    for group in (small, large, variants, prediction, family, checks, files, scaling)
}
