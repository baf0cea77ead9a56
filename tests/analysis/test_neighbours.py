"""Neighbour weights and isolation forests refuse what they cannot answer for."""

import json
from random import Random

import pytest

import purerf as rf
from purerf import check

KEY = rf.Key(0)
_random = Random(0)
ROWS = [[_random.random(), _random.random()] for _ in range(50)]
TARGETS = [a + b for a, b in ROWS]
DATA = rf.regression(ROWS, TARGETS)
FOREST = rf.fit_forest(DATA, KEY, n_estimators=5, min_samples_leaf=3)
ISOLATION = rf.fit_isolation_forest(ROWS, KEY, n_estimators=5)

OTHER_DATA = {
    "fewer rows": rf.regression(ROWS[:-1], TARGETS[:-1]),
    "more rows": rf.regression([*ROWS, [0, 0]], [*TARGETS, 0]),
    "another order": rf.regression(ROWS[::-1], TARGETS[::-1]),
    "other targets": rf.regression(ROWS, [2 * y for y in TARGETS]),
    "other weights": rf.regression(ROWS, TARGETS, weights=[1, 2] * 25),
}


@pytest.mark.parametrize("leaf_rows", ["bag", "all"])
@pytest.mark.parametrize("name", OTHER_DATA)
def test_data_that_is_not_the_forests_is_refused(name, leaf_rows):
    with pytest.raises(rf.DataError, match="not grown on this data"):
        rf.predict_quantiles(FOREST, OTHER_DATA[name], ROWS[:2], [0.5], leaf_rows=leaf_rows)


def test_one_changed_target_is_noticed_if_any_tree_drew_it():
    drawn = {row for weights in rf.neighbour_weights(FOREST, DATA, ROWS) for row in weights}
    for row in drawn:
        changed = rf.regression(ROWS, [y + (at == row) for at, y in enumerate(TARGETS)])
        with pytest.raises(rf.DataError, match="not grown on this data"):
            rf.neighbour_weights(FOREST, changed, ROWS[:1])


def test_class_weights_are_in_the_neighbour_weights():
    data = rf.classification([[0]] * 4, "abbb")
    tree = rf.fit_tree(data, class_weight="balanced")
    assert rf.neighbour_weights(tree, data, [[0]]) == [
        pytest.approx({0: 1 / 2, 1: 1 / 6, 2: 1 / 6, 3: 1 / 6})
    ]


LABELLED = rf.classification(ROWS, [y > 1 for y in TARGETS])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rf.predict_quantiles(FOREST, DATA, ROWS, [0]), "each level"),
        (lambda: rf.predict_quantiles(FOREST, DATA, ROWS, [95]), "each level"),
        (lambda: rf.predict_quantiles(FOREST, DATA, ROWS, 0.5), "levels must be a sequence"),
        (lambda: rf.predict_quantiles(rf.fit_tree(LABELLED), LABELLED, ROWS, [0.5]), "regression"),
        (lambda: rf.neighbour_weights(FOREST, DATA, ROWS, leaf_rows="some"), "leaf_rows"),
        (lambda: rf.neighbour_weights(rf.fit_gradient_boosting(DATA), DATA, ROWS), "a forest"),
        (lambda: rf.neighbour_weights(ISOLATION, DATA, ROWS), "a forest"),
        (lambda: rf.proximities(FOREST, [[1]]), "2"),
        (lambda: rf.anomaly_scores(FOREST, ROWS), "only an isolation forest"),
        (lambda: rf.fit_isolation_forest(ROWS), "key"),
        (lambda: rf.fit_isolation_forest(ROWS[:1], KEY), "from 2 to"),
        (lambda: rf.fit_isolation_forest(ROWS, KEY, max_samples=1), "max_samples"),
        (lambda: rf.fit_isolation_forest(OTHER_DATA["other weights"], KEY), "no weights"),
        (lambda: rf.score(ISOLATION, DATA), "isolation forest has none"),
        (lambda: rf.impurity_importance(ISOLATION), "isolation forest has none"),
        (lambda: check.audit(ISOLATION, DATA), "isolation forest has none"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((rf.DataError, rf.ParameterError), match=message):
        call()


def test_a_handed_over_isolation_forest_must_give_scores():
    model = {"format": "purerf", "version": 3, "model": "imported", "kind": "isolation"}
    with pytest.raises(rf.ModelFileError, match="negative scale"):
        rf.loads(json.dumps(model | {"features": ["x"], "trees": [[{"value": [2]}]]}))
