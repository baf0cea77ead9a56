"""A small model of every kind that each version of the format brought."""

from bisect import bisect
from math import tanh
from pathlib import Path
from tempfile import TemporaryDirectory

import purerf as rf
from purerf.spec.impurity import probabilities
from purerf.spec.keys import draws

SIZE = 40
A, B, C, NOISE = (draws(rf.Key(seed), 1000, SIZE) for seed in range(4))
NAMES = ["size", "gappy", "kind"]
ROWS = [(a / 7, None if b < 150 else b / 1000, "pqrs"[c % 4]) for a, b, c in zip(A, B, C)]
NUMBERS = [(a + b + c % 4 * 300 + noise) / 100 for a, b, c, noise in zip(A, B, C, NOISE)]
WEIGHTS = [0.5 + noise % 3 for noise in NOISE]
NEW_ROWS = [*ROWS[:8], (None, None, None), (-1e30, 0.5, "new"), (70.5, 2, "q")]


def labelled(labels, rows=ROWS, names=NAMES):
    targets = [labels[min(int(number / 10), len(labels) - 1)] for number in NUMBERS]
    return rf.classification(rows, targets, names)


def version_1():
    """Each model's name, the model, and some rows for it to predict."""
    key, numbers = rf.Key(7, 1), rf.regression(ROWS, NUMBERS, NAMES, WEIGHTS)
    two, three = labelled([False, True]), labelled("xyz")
    few = {"n_estimators": 3, "max_depth": 3}
    models = {
        "tree": rf.fit_tree(three, criterion="entropy", thresholds="lower"),
        "pruned_tree": rf.fit_tree(numbers, key, max_features=2, ccp_alpha=0.3),
        "forest": rf.fit_forest(numbers, key, max_samples=0.8, min_samples_leaf=2, **few),
        "hard_voting_forest": rf.fit_forest(labelled([1, 5, 9]), key, voting="hard", **few),
        "extra_trees": rf.fit_extra_trees(two, key, min_impurity_decrease=0.01, **few),
        "boosted_numbers": rf.fit_gradient_boosting(numbers, key, subsample=0.7, **few),
        "boosted_two_classes": rf.fit_gradient_boosting(two, **few),
        "boosted_three_classes": rf.fit_gradient_boosting(three, n_estimators=2, max_depth=2),
        "adaboost": rf.fit_adaboost(three, n_estimators=4, learning_rate=0.5),
        "stopped_adaboost": rf.fit_adaboost(two, max_depth=9),
        "optimal_tree": rf.fit_optimal_tree(two),
    }
    for name, model in models.items():
        yield name, model, NEW_ROWS
    words = [(kind, None if gappy is None else "uv"[gappy > 0.5]) for _, gappy, kind in ROWS]
    yield "id3", rf.fit_id3(labelled("xyz", words, None)), [*words[:8], ("new", "u")]


class Misclassification(rf.Criterion):
    task = "classification"

    def impurity(self, samples):
        return 1 - max(probabilities(samples).values())


class LogCosh(rf.Loss):
    def gradient(self, target, prediction):
        return tanh(prediction - target)


def from_a_file():
    """A table that needs every field of the record of how it was read."""
    lines = ["day;size;region;weight;exposure;claims"]
    for a, b, c, noise in zip(A, B, C, NOISE):
        size = "-999" if b < 150 else f"{1 + b % 3}.{a:03},5"
        region = ["NA", "EU", "AS"][c % 3]
        lines.append(f"{1 + a % 12}/{1 + b % 12}/24;{size};{region};{1 + c % 2};0,{c};{noise % 4}")
    with TemporaryDirectory() as folder:
        path = Path(folder, "claims.csv")
        path.write_text("\n".join(lines))
        return rf.read_csv(
            *(path, "claims", "regression"),
            weights="weight",
            offsets=["exposure"],
            missing=["-999"],
            not_missing=["NA"],
            decimal=",",
            date_format="%d/%m/%y",
        )


def version_2():
    """The same for the models that are new in version 2."""
    key, numbers = rf.Key(7, 2), rf.regression(ROWS, NUMBERS, NAMES, WEIGHTS)
    two = rf.classification(ROWS, [number > 18 for number in NUMBERS], NAMES)
    three = rf.classification(ROWS, ["xyz"[bisect([15, 21], number)] for number in NUMBERS], NAMES)
    few = {"n_estimators": 2, "max_depth": 2}
    rising, penalties = {"size": 1}, {"reg_lambda": 2, "reg_alpha": 0.5, "min_split_gain": 0.1}
    models = {
        "absolute_error_tree": rf.fit_tree(numbers, criterion="absolute_error", max_depth=3),
        "poisson_tree": rf.fit_tree(numbers, criterion="poisson", max_leaf_nodes=5),
        "custom_criterion": rf.fit_tree(three, criterion=Misclassification(), max_depth=2),
        "monotone_forest": rf.fit_forest(two, key, monotonic_cst=rising, **few),
        "balanced_forest": rf.fit_forest(
            three, key, class_weight="balanced", min_weight_fraction_leaf=0.1, **few
        ),
        "weighted_adaboost": rf.fit_adaboost(three, class_weight={"x": 3}, **few),
        "monotone_boosting": rf.fit_gradient_boosting(numbers, monotonic_cst=rising, **few),
        "boosted_two_classes": rf.fit_gradient_boosting(two, class_weight="balanced", **few),
        "boosted_three_classes": rf.fit_gradient_boosting(three, max_leaf_nodes=3, **few),
        "newton_two_classes": rf.fit_newton_boosting(two, monotonic_cst=rising, **few),
        "newton_three_classes": rf.fit_newton_boosting(three, max_bins=4, **few),
        "newton_penalties": rf.fit_newton_boosting(numbers, max_delta_step=2, **penalties, **few),
        "newton_draws": rf.fit_newton_boosting(
            numbers, key, subsample=0.7, colsample_bytree=0.7, max_features=1, **few
        ),
        "newton_stopped_early": rf.stop_early(
            rf.fit_newton_boosting(numbers, n_estimators=9, max_leaf_nodes=3, learning_rate=0.9),
            rf.regression(ROWS[:8], NUMBERS[8:16], NAMES),
        ),
    }
    losses = {
        "absolute_error": {"loss": "absolute_error"},
        "quantile": {"loss": "quantile", "alpha": 0.25, "quantile_method": "weibull"},
        "huber": {"loss": "huber", "alpha": 0.8},
        "fixed_huber": {"loss": "huber", "huber_delta": 2},
        "poisson": {"loss": "poisson"},
        "gamma": {"loss": "gamma"},
        "tweedie": {"loss": "tweedie", "tweedie_variance_power": 1.2},
        "custom_loss": {"loss": LogCosh()},
    }
    for name, loss in losses.items():
        models[f"boosted_{name}"] = rf.fit_gradient_boosting(numbers, **loss, **few)
        models[f"newton_{name}"] = rf.fit_newton_boosting(numbers, **loss, **few)
    for name, model in models.items():
        yield name, model, NEW_ROWS
    claims = from_a_file()
    yield "from_a_file", rf.fit_newton_boosting(claims, loss="poisson", **few), claims.rows[:8]


def overshooting(**options):
    """Models with a Newton step that overshoots by far. Version 2's release took the whole step."""
    rows, few = [[min(x, 98)] for x in range(100)], {"n_estimators": 2, **options}
    counts = rf.regression(rows, [0] * 99 + [5000])
    rare = rf.classification(rows, "a" * 99 + "b", weights=[1000] * 98 + [100] * 2)
    for kind, fit in ("boosted", rf.fit_gradient_boosting), ("newton", rf.fit_newton_boosting):
        yield f"{kind}_rare_count", fit(counts, loss="poisson", **few), rows[-3:]
    yield "boosted_rare_class", rf.fit_gradient_boosting(rare, **few), rows[-3:]
