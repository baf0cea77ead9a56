"""Time the analyses, and see how they grow: python -m tests.benchmarks.analyses"""

import time
import tracemalloc
import warnings
from copy import copy
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance

import purerf as rf
from tests.benchmarks.measure import Comparison, line_for

KEY = rf.Key(0)


def table(rows, columns, classes):
    """Noisy targets that follow three columns. With no classes, it is for regression."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    y = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(0, 0.5, rows)
    if not classes:
        return x, y, rf.regression(x, y)
    y = np.argsort(np.argsort(y)) * classes // rows
    return x, y, rf.classification(x, y)


def comparisons():
    for name, classes, size, kind in [
        ("two classes", 2, 20, RandomForestClassifier),
        ("two classes", 2, 100, RandomForestClassifier),
        ("regression", 0, 20, partial(RandomForestRegressor, max_features=1 / 3)),
    ]:
        x, y, data = table(10_000, 20, classes)
        ours = rf.fit_forest(data, KEY, n_estimators=size)
        theirs = kind(len(ours.trees), random_state=0).fit(x, y)
        scorer = copy(theirs)  # scikit-learn scores only inside `fit`, so this is its state there.
        scorer.n_classes_ = [classes]
        score = partial(scorer._set_oob_score_and_attributes, x.astype(np.float32), y[:, None])
        work = f"{len(ours.trees)} trees, 10,000 x 20, {name}"
        yield Comparison(
            f"Out of bag, {work}", "scikit-learn", partial(rf.out_of_bag, ours, data), score
        )
        x, y, data = table(1000, 20, classes)
        yield Comparison(
            f"Permutation importance of 1,000 rows, {work}",
            "scikit-learn",
            partial(rf.permutation_importance, ours, data, KEY),
            partial(permutation_importance, theirs, x, y, random_state=0),
        )


# Each takes a forest of ten trees and its training data.
ANALYSES = {
    "score": rf.score,
    "out_of_bag": rf.out_of_bag,
    "score_by_trees": partial(rf.score_by_trees, out_of_bag=True),
    "impurity_importance": lambda model, data: rf.impurity_importance(model),
    "permutation_importance": partial(rf.permutation_importance, key=KEY),
    "correlated_groups": lambda model, data: rf.correlated_groups(data),
    "threshold_gains": lambda model, data: rf.threshold_gains(data, 0),
    "pruning_path": lambda model, data: rf.pruning_path(data),
    "choose_ccp_alpha": lambda model, data: rf.choose_ccp_alpha(data, KEY, n_splits=2),
    "decision_regions": lambda model, data: rf.decision_regions(model, data, 0, 1),
    "shap_values of 20 rows": lambda model, data: rf.shap_values(model, data.rows[:20]),
    "partial_dependence": partial(rf.partial_dependence, features=0),
}
SHAPES = [(200, 30, 3), (2000, 30, 3), (200, 300, 3), (200, 30, 30)]


def cost(work):
    """CPU seconds and peak bytes. Tracing is slow, so each has a run of its own."""
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def growth_lines():
    tables = [table(*shape)[2] for shape in SHAPES]
    cases = [(rf.fit_forest(data, KEY, n_estimators=10), data) for data in tables]
    yield "| Time; memory | 200 x 30, 3 classes | 10 x rows | 10 x columns | 10 x classes |"
    for name, analysis in ANALYSES.items():
        (seconds, peak), *larger = (cost(partial(analysis, *case)) for case in cases)
        ratios = [f"{one / seconds:.1f} x; {other / peak:.1f} x" for one, other in larger]
        yield f"| {name} | {seconds:.3f} s; {peak / 1e6:.2f} MB | {' | '.join(ratios)} |"
    yield "\n| Time; memory | 60 x 300 | 60 x 3,000 |"
    cases = [(rf.fit_forest(data, KEY), data) for data in (table(60, n, 2)[2] for n in (300, 3000))]
    for name in "permutation_importance", "correlated_groups":
        costs = [cost(partial(ANALYSES[name], *case)) for case in cases]
        yield f"| {name} | {' | '.join(f'{s:.2f} s; {peak / 1e6:.1f} MB' for s, peak in costs)} |"


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
    for line in growth_lines():
        print(line, flush=True)
    for comparison in comparisons():
        print(line_for(comparison), flush=True)
