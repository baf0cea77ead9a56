"""Vectors for whole trees and forests, and for their predictions."""

import json
from collections.abc import Iterator
from itertools import chain
from math import inf

from purerf.api.datasets import classification
from purerf.api.fit import fit_forest, fit_tree
from purerf.check.case import Parameters
from purerf.check.conformance.messages import rows_as_json
from purerf.files.models.saving import dumps
from purerf.spec.complete_models.model import Model, output_of
from purerf.spec.complete_models.search import literal_search
from purerf.spec.data import Row
from purerf.spec.keys import Key
from purerf.spec.predict import answer
from tests.vectors.vector import Fitting, Vector, column, mixed


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    return chain(_trees(), _forests(), _predictions())


def _in_version_1(model: Model) -> dict[str, object]:
    """These models use nothing that a later version of the format added, and vectors never
    change."""
    return {**json.loads(dumps(model)), "version": 1}


def _trees() -> Iterator[Vector]:
    xor = classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    listed = [
        Fitting("xor", "a stop at zero gain", xor, {}),
        Fitting("pure", "a mean that is summed in floats", column(range(3), [3.3] * 3), {}),
        Fitting("regression", "any slip, on mixed columns", mixed(0), {}),
        Fitting("two-classes", "any slip, on mixed columns", mixed(2), {}),
        Fitting("many-classes", "the wrong family of subsets", mixed(4), {"criterion": "entropy"}),
        Fitting("depth", "a root of depth 1", mixed(0), {"max_depth": 2}),
        Fitting(
            "leaf-limit",
            "a limit that is off by one, or counts weight",
            mixed(3),
            {"min_samples_leaf": 4},
        ),
        Fitting("split-limit", "a limit that is off by one", mixed(0), {"min_samples_split": 6}),
        Fitting(
            "decrease",
            "a gain that is not scaled by cover, or `<=` at the limit",
            column(range(4), [0, 2, 9, 9]),
            {"min_impurity_decrease": 0.5},
        ),
        Fitting("lower", "midpoints regardless", mixed(0), {"thresholds": "lower", "max_depth": 3}),
        Fitting(
            "drawn",
            "features drawn for each tree, or no draw going on",
            mixed(2),
            {"key": Key(1), "max_features": 1},
        ),
        Fitting(
            "pruned",
            "a branch kept when it only breaks even",
            column(range(4), [0, 2, 9, 9]),
            {"ccp_alpha": 0.5},
        ),
        Fitting(
            "random",
            "other draws of thresholds and subsets",
            mixed(0),
            {"key": Key(2), "splitter": "random"},
        ),
    ]
    for one in listed:
        tree = fit_tree(one.data, search=literal_search, **one.parameters)
        yield Vector(f"tree/{one.name}", one.catches, one.given(), _in_version_1(tree))


def _forests() -> Iterator[Vector]:
    listed = [
        Fitting("classification", "a seed plus an index, or shared random state", mixed(3), {}),
        Fitting("regression", "the wrong default for max_features", mixed(0), {}),
        Fitting(
            "bag-limits",
            "a leaf limit that counts distinct rows",
            mixed(2),
            {"min_samples_leaf": 3, "max_samples": 0.7},
        ),
        Fitting("no-bootstrap", "a bag drawn regardless", mixed(2), {"bootstrap": False}),
    ]
    for one in listed:
        one = one._replace(parameters={**one.parameters, "key": Key(42), "n_estimators": 3})
        forest = fit_forest(one.data, search=literal_search, **one.parameters)
        yield Vector(f"forest/{one.name}", one.catches, one.given(), _in_version_1(forest))


def _predictions() -> Iterator[Vector]:
    rows: list[Row] = [*mixed(0).rows[:6], (None, None, None, None), (-inf, inf, "new", "new")]
    shallow: Parameters = {"key": Key(3), "n_estimators": 4, "max_depth": 2}
    listed: list[tuple[str, str, Model, list[Row]]] = [
        (
            "at-threshold",
            "`<` for `<=`, or a cast to float32",
            fit_tree(column([0, 0.2], "ab")),
            [(0.1,), (0.10000000000000002,)],
        ),
        (
            "tied-vote",
            "a tie that goes to the larger label",
            fit_tree(column([0, 0], "ba")),
            [(0,)],
        ),
        (
            "exact-mean",
            "a mean that is summed in floats",
            fit_forest(column([0], [3.3]), Key(0), n_estimators=3),
            [(0,)],
        ),
        (
            "soft",
            "hard votes, or the wrong side for the unseen",
            fit_forest(mixed(3), **shallow),
            rows,
        ),
        ("hard", "soft votes", fit_forest(mixed(3), **shallow, voting="hard"), rows),
        ("regression", "a sum, where the mean is meant", fit_forest(mixed(0), **shallow), rows),
    ]
    for name, catches, model, asked in listed:
        outputs = [output_of(model, row) for row in asked]
        expected = {
            "outputs": outputs,
            "predictions": [answer(model.schema, output) for output in outputs],
        }
        yield Vector(
            f"prediction/{name}",
            catches,
            {"model": _in_version_1(model), "rows": rows_as_json(asked)},
            expected,
        )
