"""Vectors for several targets, neighbour weights, isolation forests and the metrics."""

from collections.abc import Iterator
from itertools import chain

import purerf as rf
from purerf.check.conformance.messages import as_json, rows_as_json
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.data import usable_rows
from purerf.spec.forest import bagged
from purerf.spec.forest_uses.isolation import average_path_length
from purerf.spec.forest_uses.neighbours import neighbour_weights, proximity, quantile_of
from tests.vectors.vector import Fitting, Vector, column, mixed, number, trees_as_json


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    return chain(_targets(), _neighbours(), _path_lengths(), _isolation(), _areas())


def _targets() -> Iterator[Vector]:
    table = mixed(0)
    pairs = [(y, row[0] * 2.5 - y) for row, y in zip(table.rows, table.targets)]
    data = rf.regression(table.rows, pairs, weights=table.weights)
    for fitting in [
        Fitting("mixed", "a split for one target, or the wrong family of subsets", data, {}),
        Fitting(
            "decrease",
            "impurities that are added, and not averaged",
            column(range(4), [(0, 0), (2, 0), (9, 1), (9, 4)]),
            {"min_impurity_decrease": 0.5},
        ),
    ]:
        model = rf.fit_tree(fitting.data, **fitting.parameters, search=rf.literal_search)
        name, catches = f"targets/{fitting.name}", fitting.catches
        yield Vector(name, catches, fitting.given(), trees_as_json(model))


def _neighbours() -> Iterator[Vector]:
    data, levels = mixed(0), [0.1, 0.5, 0.9]
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3, min_samples_leaf=3)
    problem, rows = tree_problem(forest.training, data), data.rows[:4]
    drawn = [list(bagged(problem, at, forest.training.max_samples).bag) for at in range(3)]
    for name, catches, bags in [
        ("bag", "a row that was drawn twice counted once, or leaves that are pooled", drawn),
        ("all", "only the drawn rows counted", [list(usable_rows(data))] * 3),
    ]:
        given = {"trees": trees_as_json(forest), "bags": bags, "levels": levels}
        given |= {"new_rows": rows_as_json(rows)}
        found = [neighbour_weights(forest.trees, bags, data, row) for row in rows]
        expected = {
            "weights": [[str(one.get(at, 0)) for at in range(len(data.rows))] for one in found],
            "quantiles": [[quantile_of(one, data.targets, at) for at in levels] for one in found],
            "proximities": [[str(proximity(forest.trees, a, b)) for b in rows] for a in rows],
        }
        yield Vector(f"neighbours/{name}", catches, as_json(data) | given, expected)


def _path_lengths() -> Iterator[Vector]:
    for count in 1, 2, 3, 20:
        expected = number(average_path_length(count))
        yield Vector(f"path/{count}", "a logarithm for the sum", {"count": count}, expected)


def _isolation() -> Iterator[Vector]:
    for name, catches, data, size in [
        ("equal-rows", "a leaf that adds no path length", column([0, 0, 0, 1], [0] * 4), 4),
        (
            "mixed",
            "other draws, or another depth limit",
            rf.regression(mixed(0).rows, [0] * 24),
            12,
        ),
    ]:
        parameters = {"key": rf.Key(0), "n_estimators": 3, "max_samples": size}
        model = rf.fit_isolation_forest(data, **parameters)
        scores = rf.anomaly_scores(model, data.rows)
        expected = {"tolerance": 1e-12, "trees": trees_as_json(model), "outputs": scores}
        given = Fitting(name, catches, data, parameters).given()
        yield Vector(f"isolation/{name}", catches, given, expected)


def _areas() -> Iterator[Vector]:
    given = {"targets": [0, 0, 1, 1, 1], "scores": [1, 2, 2, 0, 3], "weights": [1, 2, 3, 1, 0.5]}
    yield Vector("auc/ties", "ties counted by the order of the rows", given, rf.roc_auc(**given))
