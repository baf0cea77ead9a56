"""A small model of every kind that the release of format version 1 could grow."""

import purerf as rf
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


def own_models():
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
