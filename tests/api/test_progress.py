"""Long work reports its progress, and gives the same result when it does."""

from functools import partial

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.check.inputs import boxes

KEY = rf.Key(0)
POINTS = rf.noisy_diagonal(KEY, 40)
DATA = rf.regression(POINTS.rows, [x * y for x, y in POINTS.rows])
FIT = partial(rf.fit_forest, n_estimators=3, max_depth=3)
FOREST, OTHER = FIT(DATA, KEY), FIT(DATA, rf.Key(1))
BOOSTER = rf.fit_gradient_boosting(POINTS, n_estimators=3)
# One tree falls by less than the other rises, so only a search shows that their mean rises.
RISING, FALLING = (rf.fit_tree(rf.regression([[0], [1]], [0, y])) for y in (2, -1))
OFFSETTING = evolve(RISING, trees=RISING.trees + FALLING.trees)
SETS = rf.disjoint_parts(DATA, KEY, 2)

# Each call, and what its progress adds up to.
CALLS = [
    (partial(rf.fit_isolation_forest, DATA, KEY, 4), 4),
    (partial(rf.fit_optimal_tree, POINTS), None),
    (partial(rf.predict, FOREST, DATA.rows * 126), 5040),
    (partial(rf.predict_proba, BOOSTER, DATA.rows * 126, [1, 2, 3] * 1680), 5040),
    (partial(rf.anomaly_scores, rf.fit_isolation_forest(DATA, KEY, 4), DATA.rows), 40),
    (partial(check.shrink, rf.fit_tree, DATA), 1),
    (partial(rf.neighbour_weights, FOREST, DATA, DATA.rows), 43),
    (partial(rf.predict_quantiles, FOREST, DATA, DATA.rows, [0.5]), 43),
    (partial(rf.proximities, FOREST, DATA.rows), 43),
    (partial(rf.partial_dependence, FOREST, DATA, 0), 40),
    (partial(rf.partial_dependence, BOOSTER, POINTS, [0, 1]), 40),
    (partial(rf.choose_ccp_alpha, DATA, KEY, n_splits=2), 2),
    (partial(rf.bias_variance, FIT, SETS, DATA, KEY), 2),
    (partial(rf.tree_correlation, FIT, SETS, DATA, KEY), 2),
    (partial(check.compare, FOREST, partial(rf.predict, FOREST)), "rows"),
    (partial(check.compare_shap, FOREST, lambda x: rf.shap_values(FOREST, x).values), "rows"),
    (partial(check.bounds, FOREST), None),
    (partial(check.monotone, OFFSETTING, [1]), None),
    (partial(check.equivalent, FOREST, OTHER, tolerance=0.5), None),
]


@pytest.mark.parametrize(("call", "total"), CALLS)
def test_progress(call, total, monkeypatch):
    monkeypatch.setattr(boxes, "MOST_MERGING_STEPS", 0)  # Small models then need a search too.
    counts = []
    result = call(progress=counts.append)
    assert result == call()
    assert sum(counts) > 0
    with pytest.raises(rf.ParameterError, match="progress must be a function"):
        call(progress=True)
    assert total is None or sum(counts) == (result.rows if total == "rows" else total)
