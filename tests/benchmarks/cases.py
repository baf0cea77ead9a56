"""A case for every public function and every subcommand. A test checks that none is left out."""

from functools import cache, partial
from math import ceil
from pkgutil import resolve_name

from attrs import evolve

import purerf as rf
from tests.benchmarks.growth import DIRECTIONS, Case
from tests.benchmarks.inputs import KEY, TREES, Shape
from tests.check.handmade import chain

FOREST = partial(rf.fit_forest, n_estimators=TREES)
ROWS, COLUMNS, CLASSES = zip(DIRECTIONS)
NO_CLASSES = ROWS + COLUMNS
ABOUT_GROWTH = ("directions", "shape", "squared_time", "squared_memory")


def call(name, arguments=lambda t: [], **keywords):
    """A function's case. The keywords are those of `Case`, and then the function's own."""
    growth = {word: keywords.pop(word) for word in ABOUT_GROWTH if word in keywords}

    def prepare(inputs):
        function = resolve_name("purerf." + name.partition(",")[0])
        return partial(function, *arguments(inputs), **keywords)

    return Case(name, prepare, **growth)


def command(line, special="", **growth):
    """A subcommand's case. A word in capitals is the file of a table or a model of `Inputs`."""

    def word_for(word, inputs):
        if word in ("TABLE", "OUTPUT"):
            return inputs.csv if word == "TABLE" else inputs.path("output")
        return inputs.saved(word.lower()) if word.isupper() else word

    name = f"purerf {line.split()[0]}" + (f", {special}" if special else "")
    growth = {"shape": Shape(1000, 20, 4)} | growth
    return Case(name, lambda t: [word_for(word, t) for word in line.split()], **growth)


def remembered(function):
    """A backend's own time is not ours, so after the first run it answers from memory."""
    answers = cache(lambda rows: function(list(rows)))
    return lambda rows: answers(tuple(rows))


def replay(model):
    return model, remembered(partial(rf.predict_proba, model))


def explainer(model):
    return model, remembered(lambda rows: rf.shap_values(model, rows).values)


def chain_and_backend(inputs):
    """A tree as deep as the table is long, and its function in constant time for each row."""
    depth = inputs.shape.rows

    def answer(x):
        return depth if x != x or x > depth else 0 if x < 0 else ceil(x - 0.5)

    return chain(depth), lambda rows: [answer(x) for (x,) in rows]


def reordered(model):
    return model, evolve(model, trees=model.trees[::-1])


def stump(data, **parameters):
    """A faulty backend, for `check.shrink` to cut its table down."""
    return partial(rf.predict, rf.fit_tree(data, **parameters | {"max_depth": 1}))


def predictions(t):
    return t.labels, rf.predict(t.forest, t.rows)


def numbers(t):
    return t.targets, t.targets[::-1]


def probabilities(t):
    return t.labels, rf.predict_proba(t.forest, t.rows), t.data.schema.labels


def two_targets(t):
    return rf.regression(t.rows, list(zip(*numbers(t))))


def neighbourhood(t):
    return FOREST(t.regression, KEY), t.regression, t.rows


def parts(t):
    return FOREST, rf.disjoint_parts(t.data, KEY, 3), t.data, KEY


def swept(t):
    return rf.fit_tree, "max_depth", [1, 3], t.data, KEY


def importances(t):
    shuffled = rf.permutation_importance(t.shallow, t.data, KEY)
    return rf.impurity_importance(t.shallow), shuffled


DATA = [
    call("classification", lambda t: [t.rows, t.labels]),
    call("regression", lambda t: [t.rows, t.targets], directions=NO_CLASSES),
    call("read_csv", lambda t: [t.csv, "y"]),
    call("read_rows", lambda t: [t.csv, t.data.schema]),
    call("breast_cancer", directions=()),
    call("xor", lambda t: [KEY, t.shape.rows], directions=ROWS),
    call("noisy_diagonal", lambda t: [KEY, t.shape.rows], directions=ROWS),
    call("train_test_split", lambda t: [t.data, KEY]),
    call("disjoint_parts", lambda t: [t.data, KEY, 3]),
    call("select_features", lambda t: [t.data, range(0, t.shape.columns, 2)]),
]

FITTING = [
    call("fit_tree", lambda t: [t.data]),
    call("fit_tree, regression", lambda t: [t.regression], directions=NO_CLASSES),
    call(
        "fit_tree, absolute error",
        lambda t: [t.regression],
        criterion="absolute_error",
        max_depth=4,
        directions=NO_CLASSES,
    ),
    call("fit_tree, categories", lambda t: [t.categorical], max_depth=4),
    # Each leaf has a probability for each class, and here there are more leaves than classes.
    call(
        "fit_tree, many classes", lambda t: [t.data], shape=Shape(4000, 3, 200), directions=CLASSES
    ),
    call("fit_tree, two targets", lambda t: [two_targets(t)], directions=NO_CLASSES),
    call("fit_isolation_forest", lambda t: [t.rows, KEY, TREES], directions=NO_CLASSES),
    call("fit_forest", lambda t: [t.data, KEY], n_estimators=TREES),
    call("fit_extra_trees", lambda t: [t.data, KEY], n_estimators=TREES),
    call("fit_adaboost", lambda t: [t.data], n_estimators=TREES),
    call("fit_gradient_boosting", lambda t: [t.data], n_estimators=2),
    call("fit_newton_boosting", lambda t: [t.data], n_estimators=2, max_bins=255),
    call("fit_id3", lambda t: [t.categorical], max_depth=3),
    # A tree of depth 2 tries every pair of questions.
    call(
        "fit_optimal_tree",
        lambda t: [t.data],
        shape=Shape(40, 3, 2),
        squared_time=NO_CLASSES,
    ),
    call("stop_early", lambda t: [t.booster, t.data]),
    Case("fast_search", lambda t: partial(rf.fit_tree, t.data, max_depth=1, search=rf.fast_search)),
    # The definition divides all the rows afresh for each threshold.
    Case(
        "literal_search",
        lambda t: partial(rf.fit_tree, t.data, max_depth=1, search=rf.literal_search),
        shape=Shape(20, 3, 2),
        squared_time=ROWS,
    ),
]

MODELS = [
    call("predict", lambda t: [t.forest, t.rows]),
    call("predict_proba", lambda t: [t.forest, t.rows]),
    call("backends.raw_scores", lambda t: [t.booster, t.rows]),
    Case("staged_predict", lambda t: lambda m=t.booster: list(rf.staged_predict(m, t.rows))),
    Case(
        "staged_predict_proba",
        lambda t: lambda m=t.forest: list(rf.staged_predict_proba(m, t.rows)),
    ),
    call("neighbour_weights", neighbourhood, directions=NO_CLASSES),
    call("predict_quantiles", neighbourhood, levels=[0.05, 0.95], directions=NO_CLASSES),
    call("proximities", lambda t: neighbourhood(t)[::2], directions=NO_CLASSES),
    call(
        "anomaly_scores",
        lambda t: [rf.fit_isolation_forest(t.rows, KEY, TREES), t.rows],
        directions=NO_CLASSES,
    ),
    call("dumps", lambda t: [t.forest]),
    call("loads", lambda t: [rf.dumps(t.forest)]),
    call("save", lambda t: [t.forest, t.path("output")]),
    call("load", lambda t: [t.saved("forest")]),
    call("backends.load", lambda t: [t.saved("forest")]),
    call("to_text", lambda t: [t.forest]),
    call("to_dot", lambda t: [t.forest]),
    call("decision_path", lambda t: [t.forest, t.rows[0]]),
]

WIDE = {"shape": Shape(60, 300, 2), "directions": COLUMNS}
ANALYSES = [
    call("accuracy", predictions),
    call("confusion_matrix", predictions, squared_time=CLASSES, squared_memory=CLASSES),
    call("log_loss", probabilities),
    call("roc_auc", probabilities),
    call("mean_absolute_error", numbers, directions=ROWS),
    call("mean_squared_error", numbers, directions=ROWS),
    call("r2", numbers, directions=ROWS),
    call("score", lambda t: [t.forest, t.data]),
    call("score_by_trees", lambda t: [t.forest, t.data], out_of_bag=True),
    call("out_of_bag", lambda t: [t.forest, t.data]),
    call("cross_validate", lambda t: [{"tree": rf.fit_tree}, t.data, KEY], n_splits=2),
    call("sweep", swept, n_splits=2),
    call("pruning_path", lambda t: [t.data]),
    call("choose_ccp_alpha", lambda t: [t.data, KEY], n_splits=2),
    call("threshold_gains", lambda t: [t.data, 0]),
    call("decision_regions", lambda t: [t.forest, t.data, 0, 1]),
    call("bias_variance", parts),
    call("tree_correlation", parts),
    call("impurity_importance", lambda t: [t.forest]),
    call("permutation_importance", lambda t: [t.forest, t.data, KEY], n_repeats=2),
    call("permutation_importance", lambda t: [rf.fit_forest(t.data, KEY), t.data, KEY], **WIDE),
    # These three compare every two columns, but only the first returns all the pairs.
    call("feature_correlations", lambda t: [t.data], squared_time=COLUMNS, squared_memory=COLUMNS),
    call("correlated_groups", lambda t: [t.data], squared_time=COLUMNS),
    call("correlated_groups", lambda t: [t.data], squared_time=COLUMNS, **WIDE),
    call(
        "representative_importance",
        lambda t: [FOREST, t.data, None, KEY],
        n_repeats=2,
        squared_time=COLUMNS,
    ),
    call("shap_values, of 20 rows", lambda t: [t.forest, t.rows[:20]]),
    call("shap_values, depth 3", lambda t: [t.shallow, t.rows]),
    call("shap_values, background", lambda t: [t.shallow, t.rows[:20], t.rows]),
    # A row reaches a leaf for each step of its own curve, and a larger tree has more steps.
    call("partial_dependence", lambda t: [t.forest, t.data, 0], squared_time=ROWS),
]

ONE_LAW = {"laws": ["greedy_growth"], "examples": 20, "directions": ()}
CHECKS = [
    call("check.audit", lambda t: [t.forest, t.data]),
    call("check.audit, boosting", lambda t: [t.booster, t.data]),
    call("check.compare", lambda t: replay(t.forest), shape=Shape(100, 20, 4)),
    call("check.compare, a chain", chain_and_backend, shape=Shape(500, 3, 2), directions=ROWS),
    call("check.compare_shap", lambda t: explainer(t.shallow), squared_time=COLUMNS),
    call("check.equivalent", lambda t: reordered(t.forest)),
    call("check.monotone", lambda t: [t.rising, {0: 1}], directions=NO_CLASSES),
    call("check.bounds", lambda t: [t.rising], budget=100_000, directions=NO_CLASSES),
    call("check.shrink", lambda t: [stump, t.data], shape=Shape(100, 5, 2)),
    call("check.obeys", lambda t: [rf.fit_tree, "fitting_again_changes_nothing", t.data]),
    call("check.conform", lambda t: [rf.fit_tree], **ONE_LAW),
    call("check.as_pytest", lambda t: [rf.fit_tree], directions=()),
    call("check.vectors", directions=()),
]

CHARTS = [
    call("charts.tree", lambda t: [t.forest]),
    call("charts.curves", lambda t: [{"forest": rf.score_by_trees(t.forest, t.data)}]),
    call("charts.correlation", lambda t: [{4: rf.tree_correlation(*parts(t))}], directions=()),
    call("charts.sweep", lambda t: [rf.sweep(*swept(t)), "max_depth"], directions=()),
    call("charts.gains", lambda t: [rf.threshold_gains(t.data, 0)]),
    call("charts.pruning", lambda t: [rf.pruning_path(t.data)]),
    call("charts.regions", lambda t: [rf.decision_regions(t.forest, t.data, 0, 1)]),
    call("charts.importance", importances),
    call("charts.partial_dependence", lambda t: [rf.partial_dependence(t.forest, t.data, 0)]),
    call("charts.shap_summary", lambda t: [t.shap]),
    call("charts.waterfall", lambda t: [t.shap]),
]

COMMANDS = [
    command("fit TABLE --target y --trees 5 -o OUTPUT"),
    command("predict FOREST TABLE --proba"),
    command("outliers TABLE --drop y --n-estimators 5", directions=NO_CLASSES),
    command("show FOREST"),
    command("evaluate TABLE --target y --model forest --trees 3 --folds 2 --repeats 1"),
    command("importance TABLE --target y --trees 5 --repeats 2", squared_time=COLUMNS),
    command("explain SHALLOW TABLE --label c0"),
    command("audit FOREST TABLE --target y"),
    command("compare FOREST FOREST"),
    command("monotone RISING --increasing x0", directions=NO_CLASSES),
    command("bounds RISING --budget 100000", directions=NO_CLASSES),
    command("conform --backend purerf:fit_tree --law greedy_growth", directions=(), shape=None),
    command("vectors", directions=(), shape=None),
    command("report TABLE --target y -o OUTPUT", shape=Shape(60, 4, 2)),
]

CASES = [*DATA, *FITTING, *MODELS, *ANALYSES, *CHECKS, *CHARTS, *COMMANDS]
