"""Every chart, on a table with long names, categories, dates and missing values.

To look at them: `python -m tests.charts.gallery FOLDER` writes each as a PNG, wide and narrow.
"""

import sys
from functools import partial
from pathlib import Path

from attrs import evolve

import purerf as rf
from purerf import charts

LENGTH, MASS = "Length of the culmen, measured in millimetres", "BODY MASS (G)"
SITE, DAY = "Nesting site", "Date of the egg"
SITES = [
    f"{name} Island, {side} shore" for name in ("Biscoe", "Dream") for side in ("east", "west")
]
SPECIES = ["Adelie Penguin (Pygoscelis adeliae)", "Chinstrap", "Gentoo penguin (Pygoscelis papua)"]


def table():
    points = rf.noisy_diagonal(rf.Key(0), 90).rows
    sites = [SITES[row % 4] for row in range(len(points))]
    rows = [
        [None if row % 17 == 0 else 30 + 30 * x, 3000 + 3000 * y, site, 1.2e9 + 6e7 * y**2]
        for row, ((x, y), site) in enumerate(zip(points, sites))
    ]
    labels = [SPECIES[(x > y) + (x > 0.3 and "east" in s)] for (x, y), s in zip(points, sites)]
    data = rf.classification(rows, labels, names=[LENGTH, MASS, SITE, DAY], target="Species")
    *others, day = data.schema.features
    return evolve(data, schema=evolve(data.schema, features=(*others, evolve(day, dates=True))))


def gallery():
    """For each name, a function from `width=` to a chart."""
    data, key = table(), rf.Key(1)
    fit = partial(rf.fit_forest, n_estimators=8)
    forest, sets = fit(data, key), rf.disjoint_parts(data, key, 3)
    alike = {n: rf.tree_correlation(partial(fit, max_features=n), sets, data, key) for n in (1, 4)}
    masses = rf.regression([row[::2] for row in data.rows], [row[1] ** 2 for row in data.rows])
    plane = rf.regression([row[:2] for row in data.rows], [row[3] for row in data.rows])
    shuffled, shap = rf.permutation_importance(forest, data, key), rf.shap_values(forest, data)
    dependence = partial(rf.partial_dependence, forest, data)
    calls = {
        "regions": [charts.regions, rf.decision_regions(forest, data, 0, DAY, resolution=12)],
        "regions_regression": [
            charts.regions,
            rf.decision_regions(rf.fit_tree(plane), plane, 0, 1),
        ],
        "gains": [charts.gains, rf.threshold_gains(data, LENGTH), LENGTH],
        "sweep": [
            charts.sweep,
            rf.sweep(rf.fit_tree, "max_depth", [1, 2, 4, None], masses, key),
            "max_depth",
            "mean_squared_error",
        ],
        "curves": [charts.curves, {name: rf.score_by_trees(forest, data) for name in SITES[:2]}],
        "correlation": [charts.correlation, alike, "mean_squared_error"],
        "pruning": [charts.pruning, rf.pruning_path(data), rf.choose_ccp_alpha(data, key)],
        "importance": [
            charts.importance,
            rf.impurity_importance(forest),
            shuffled,
            rf.correlated_groups(data),
        ],
        "tree": [partial(charts.tree, mention_missing=True), rf.fit_tree(data, max_depth=3)],
        "waterfall": [partial(charts.waterfall, most=3), shap],
        "shap_summary": [charts.shap_summary, shap],
        "dependence": [charts.partial_dependence, dependence(LENGTH)],
        "dependence_rows": [charts.partial_dependence, dependence(DAY, individual=True)],
        "dependence_categories": [charts.partial_dependence, dependence(SITE)],
        "dependence_two": [charts.partial_dependence, dependence([LENGTH, MASS])],
        "dependence_two_categories": [charts.partial_dependence, dependence([LENGTH, SITE])],
    }
    return {name: partial(*call) for name, call in calls.items()}


if __name__ == "__main__":
    for name, draw in gallery().items():
        for width in (328, 608):
            draw(width=width).save(Path(sys.argv[1]) / f"{name}_{width}.png")
