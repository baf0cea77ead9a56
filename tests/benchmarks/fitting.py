"""Time fitting against scikit-learn, and each option against purerf's plain fit."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cartlet
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

import purerf as rf
from tests.benchmarks import tables
from tests.benchmarks.measure import Comparison, by_wall_clock, repeated

SKLEARN = "scikit-learn"
KINDS = {
    "Forest": (rf.fit_forest, "RandomForest"),
    "Extra-trees": (rf.fit_extra_trees, "ExtraTrees"),
    "Gradient boosting": (rf.fit_gradient_boosting, "GradientBoosting"),
    "AdaBoost": (rf.fit_adaboost, "AdaBoost"),
}


def fit(kind, name, table=None, **parameters):
    """One kind of model on a table, which by default is scikit-learn's own of that name."""
    table, (ours, theirs) = table or tables.bundled(name.replace(" ", "_")), KINDS[kind]
    sides = partial(table.ours, ours, **parameters), partial(table.theirs, theirs, **parameters)
    return Comparison(f"{kind}, {name}", SKLEARN, *sides)


def forests():
    cancer, iris = tables.bundled("breast_cancer"), tables.bundled("iris")

    def fit_cartlet():
        names = [f"x{index}" for index in range(30)]
        model = cartlet.RandomForest(feature_names=names, task="classification", criterion="gini")
        model.load_data(cancer.rows, cancer.targets)
        model.train(random_state=0)

    for name in "iris", "breast cancer", "digits", "diabetes":
        yield fit("Forest", name)
    yield Comparison("Forest, breast cancer", "cartlet", cancer.ours, fit_cartlet)
    yield fit("Forest", "friedman1, 5,000 x 10", tables.friedman(5000))
    yield fit("Forest", "10,000 x 20", tables.two_classes(10_000))
    for name in "breast cancer", "digits", "diabetes":
        yield fit("Extra-trees", name)
    for kind in "Forest", "Extra-trees":
        yield fit(kind, "4,000 x 16, 7 classes", tables.seven_classes(), n_estimators=30)
    yield fit("Forest", "friedman3, 4,000 x 4", tables.friedman3(), n_estimators=30)

    array, rows, labels = (one[::7][:20] for one in (iris.array, iris.rows, iris.targets))
    ours = repeated(lambda: rf.fit_tree(rf.classification(rows, labels)), 100)
    theirs = repeated(lambda: DecisionTreeClassifier().fit(array, labels), 100)
    yield Comparison("One tree on 20 x 4, 100 times", SKLEARN, ours, theirs)

    random = np.random.default_rng(0)
    noise = rf.classification(random.random((200, 4)), random.integers(0, 2, 200))
    sides = partial(rf.fit_optimal_tree, noise), partial(rf.fit_tree, noise, max_depth=2)
    yield Comparison("Optimal tree, depth 2, 200 x 4 of noise", "purerf, greedy", *sides)


def generated(seed):
    for name, table in tables.generated(seed).items():
        for kind, size in ("Forest", 20), ("Extra-trees", 20), ("Gradient boosting", 10):
            yield fit(kind, name, table, n_estimators=size)


def boosting():
    for name in "breast cancer", "diabetes":
        yield fit("Gradient boosting", name)
    yield fit("Gradient boosting", "friedman1, 4,000 x 10", tables.friedman(4000))
    yield fit("AdaBoost", "breast cancer", n_estimators=50)
    theirs = {"max_leaf_nodes": 31, "min_samples_leaf": 20}
    ours = theirs | {"n_estimators": 100, "max_bins": 255, "max_depth": None, "reg_lambda": 0}
    for table, kind in [
        (tables.two_classes(10_000), HistGradientBoostingClassifier),
        (tables.friedman(10_000, 20), HistGradientBoostingRegressor),
    ]:
        yield Comparison(
            f"Histogram boosting, 10,000 x 20, {table.task}",
            SKLEARN,
            partial(table.ours, rf.fit_newton_boosting, min_child_weight=1e-3, **ours),
            partial(kind(early_stopping=False, **theirs).fit, table.array, table.targets),
        )


def variants():
    """Forests on the same table with weights, with missing values and with categories."""
    for name, plain, size in [
        ("breast cancer", tables.bundled("breast_cancer"), 100),
        ("10,000 x 20", tables.two_classes(10_000), 10),
        ("diabetes", tables.bundled("diabetes"), 100),
    ]:
        fits = {
            "Fractional weights": tables.with_weights(plain).ours,
            "10% missing": tables.with_gaps(plain).ours,
            "All categorical": tables.with_categories(plain).ours,
        }
        if plain.task == "classification":
            fits["Entropy"] = partial(plain.ours, criterion="entropy")
        for variant, ours in fits.items():
            sides = (partial(one, n_estimators=size) for one in (ours, plain.ours))
            yield Comparison(f"{variant}, {name}", "purerf, plain", *sides)


def options():
    """The limits are loose, so that the trees stay large."""
    for rows, size in (1000, 20), (50_000, 1):
        numbers, labels = tables.friedman(rows), tables.two_classes(rows)
        positive = tables.of_arrays("regression", numbers.array, np.abs(numbers.targets))
        for table, name, value in [
            (positive, "criterion", "absolute_error"),
            (positive, "criterion", "poisson"),
            (positive, "max_leaf_nodes", rows // 4),
            (positive, "min_weight_fraction_leaf", 2 / rows),
            (positive, "min_samples_leaf", 2 / rows),
            (positive, "monotonic_cst", {3: 1, 4: 1}),
            (labels, "class_weight", {0: 1, 1: 2.3}),
            (labels, "monotonic_cst", {3: 1, 4: 1}),
        ]:
            plain = partial(table.ours, n_estimators=size)
            work = f"`{name}={value!r}`, {table.task}, {rows:,} rows"
            yield Comparison(work, "purerf, plain", partial(plain, **{name: value}), plain)


def spread_weights():
    """Weights that fall to e^-50, as AdaBoost's do."""
    weights = np.exp(-50 * np.random.default_rng(0).random(1000))
    labels, numbers = tables.two_classes(1000), tables.friedman(1000)
    for data, criterion in [
        (rf.classification(labels.rows, labels.targets, weights=weights), "entropy"),
        (rf.regression(numbers.rows, np.abs(numbers.targets).round(), weights=weights), "poisson"),
    ]:
        sides = partial(rf.fit_tree, data, criterion=criterion), partial(rf.fit_tree, data)
        yield Comparison(f"One tree by {criterion}, widely spread weights", "purerf, plain", *sides)


def large():
    yield fit("Forest", "100,000 x 20", tables.two_classes(100_000))
    alone = partial(tables.two_classes(10_000).ours, n_estimators=100)

    def with_two_workers():
        with ProcessPoolExecutor(2) as pool:
            alone(executor=pool)

    work = "Two workers, 100 trees on 10,000 x 20, wall clock"
    yield by_wall_clock(work, "purerf, none", with_two_workers, alone)
