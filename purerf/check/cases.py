"""Test vectors: cases with their right answers, for a backend that wants no Python in its tests.

Each has a stable id, and names the mistake that it catches. The answers are computed here by
the specification itself, and their digest is pinned in the tests, so neither can drift alone.
"""

import json
from collections.abc import Iterator
from fractions import Fraction
from math import inf
from typing import Any, TypeAlias

from purerf.api.datasets import classification, regression
from purerf.api.fit import fit_forest, fit_tree
from purerf.check.kit.protocol import as_json, parameters_as_json, rows_as_json
from purerf.files.models.saving import dumps, question_as_json
from purerf.spec import keys
from purerf.spec.data import Dataset, Row, samples_of, usable_rows
from purerf.spec.impurity import IMPURITY, Criterion, gain, shares_of
from purerf.spec.keys import Key
from purerf.spec.logarithms import Exact
from purerf.spec.models import Model, output_of
from purerf.spec.predict import answer
from purerf.spec.search import literal_search
from purerf.spec.splits import candidates, partition

VERSION = 1

# An id, the mistake that it catches, what is given, and what is expected.
Vector: TypeAlias = tuple[str, str, dict[str, Any], Any]


def vectors() -> dict[str, Any]:
    """The whole document, ready for `json.dumps`.

    >>> vectors()["cases"][0]["id"]
    'key/seed'
    """
    groups = [_keys(), _draws(), _impurities(), _splits(), _trees(), _forests(), _predictions()]
    fields = ("id", "catches", "given", "expected")
    cases = [dict(zip(fields, vector)) for group in groups for vector in group]
    document: dict[str, Any] = json.loads(
        json.dumps({"format": "purerf-vectors", "version": VERSION, "cases": cases})
    )
    return document


def _keys() -> Iterator[Vector]:
    for name, catches, path in [
        ("seed", "big-endian seeds or words", (42,)),
        ("wide-seed", "a seed cut to 64 bits", (2**127 + 5,)),
        ("child", "an index of the wrong width", (42, 258)),
        ("path", "a child that is hashed at each step, or indices that commute", (42, 1, 0, 2)),
    ]:
        key, given = Key(*path), {"seed": str(path[0]), "path": path[1:]}
        yield (
            f"key/{name}",
            catches,
            given,
            {"key": key.hex(), "words": list(map(str, keys.words(key, 25)))},
        )


def _draws() -> Iterator[Vector]:
    for name, catches, size, count in [
        ("small", "sampling without replacement, or scaling where the modulus is meant", 10, 30),
        ("rejection", "the bias of a plain modulus", 2**63 + 1, 8),
    ]:
        given = {"key": Key(7).hex(), "size": str(size), "count": count}
        yield f"bootstrap/{name}", catches, given, list(map(str, keys.draws(Key(7), size, count)))
    for size in 1, 5, 30:
        given = {"key": Key(8).hex(), "size": size}
        yield (
            f"features/of-{size}",
            "a shuffle that swaps, where items are removed in order",
            given,
            keys.permutation(Key(8), size, size),
        )


def _number(value: Exact) -> dict[str, Any]:
    return {"rounded": float(value), "exact": str(value) if isinstance(value, Fraction) else None}


def _column(values: Any, targets: Any, weights: Any = None) -> Dataset:
    build = classification if isinstance(targets, str) else regression
    return build([[value] for value in values], targets, weights=weights)


def _impurities() -> Iterator[Vector]:
    listed: list[tuple[str, str, Criterion, Dataset]] = [
        ("gini", "a formula for two classes only", "gini", _column(range(6), "aaabbc")),
        ("gini-weighted", "ignored weights", "gini", _column(range(3), "aab", [0.5, 1, 2.25])),
        ("entropy", "natural logarithms", "entropy", _column(range(4), "aabc")),
        ("entropy-pure", "0 times log 0", "entropy", _column(range(2), "ab", [1, 0])),
        ("variance", "dividing by n - 1", "squared_error", _column(range(3), [0, 1, 5])),
        ("variance-offset", "uncentred sums", "squared_error", _column(range(2), [1e9, 1e9 + 1])),
    ]
    for name, catches, criterion, data in listed:
        impurity = IMPURITY[criterion](shares_of(samples_of(data, usable_rows(data))))
        yield (
            f"impurity/{name}",
            catches,
            as_json(data) | {"criterion": criterion},
            _number(impurity),
        )


def _splits() -> Iterator[Vector]:
    """Every tied optimum, in the order of ties. The specification takes the first."""
    twins = classification([[1, 1], [2, 2], [3, 3]], "aba")
    listed: list[tuple[str, str, Criterion, Dataset]] = [
        ("ties", "the last best candidate, where the first is meant", "gini", twins),
        ("last", "a skipped last candidate", "gini", _column(range(4), "aaab")),
        (
            "unweighted-children",
            "child impurities that are not weighted",
            "gini",
            _column(range(7), "abbaaab"),
        ),
        (
            "entropy-tie",
            "entropies that tie only in exact arithmetic",
            "entropy",
            _column(range(6), "aabbcc"),
        ),
        ("near-tie", "an epsilon on gain", "squared_error", _column(range(3), [0, 1, 2 + 2**-51])),
        (
            "neighbours",
            "a midpoint that rounds up",
            "gini",
            _column([1 + 2**-52, 1 + 2**-51], "ab"),
        ),
        ("huge", "an overflowing midpoint", "gini", _column([1e308, 1.7e308], "ab")),
        ("infinite", "a midpoint with an infinity", "gini", _column([-inf, 0, inf], "aba")),
        ("large-integers", "a cast to double", "gini", _column([2**53 + 1, 2**53 + 2], "ab")),
        (
            "missing-side",
            "missing values always on one side",
            "squared_error",
            _column([1, 2, 3, None], [0, 10, 10, 2]),
        ),
        (
            "missing-alone",
            "no candidate for is missing",
            "gini",
            _column([1, 2, None, None], "aabb"),
        ),
        (
            "zero-weight",
            "a threshold from a row of no weight",
            "squared_error",
            _column([0, 1, 10], [5, 99, 7], [1, 0, 1]),
        ),
        (
            "subset",
            "categories in their own order, or one at a time",
            "squared_error",
            _column("abcd", [0, 9, 1, 8]),
        ),
        ("lighter-members", "members on the heavier side", "gini", _column("abc", "xyx")),
    ]
    for name, catches, criterion, data in listed:
        samples, schema = samples_of(data, usable_rows(data)), data.schema
        questions = [
            q
            for at in range(len(schema.features))
            for q in candidates(samples, schema, at, "midpoint")
        ]
        gains = [gain(criterion, *partition(question, samples)) for question in questions]
        optima = [
            question_as_json(q, schema) for q, one in zip(questions, gains) if one == max(gains)
        ]
        yield (
            f"split/{name}",
            catches,
            as_json(data) | {"criterion": criterion},
            {"gain": _number(max(gains)), "optima": optima},
        )


def _mixed(classes: int, size: int = 24) -> Dataset:
    """Numbers with ties, numbers with gaps, few categories and many, with weights."""
    a, b, c, d = (keys.draws(Key(seed), 60, size) for seed in range(4))
    rows = [
        (x % 7, None if y < 9 else y / 4, "pqr"[z % 3], "abcdefghijkl"[z % 12])
        for x, y, z in zip(a, b, c)
    ]
    numbers, weights = (
        [x % 7 + z % 3 + noise % 4 for x, z, noise in zip(a, c, d)],
        [1 + noise % 3 / 2 for noise in d],
    )
    if classes:
        return classification(rows, [number % classes for number in numbers], weights=weights)
    return regression(rows, numbers, weights=weights)


def _fitted(data: Dataset, parameters: dict[str, Any], model: Model) -> tuple[dict[str, Any], Any]:
    return as_json(data) | {"parameters": parameters_as_json(parameters)}, json.loads(dumps(model))


def _trees() -> Iterator[Vector]:
    xor = classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    listed: list[tuple[str, str, Dataset, dict[str, Any]]] = [
        ("xor", "a stop at zero gain", xor, {}),
        ("pure", "a mean that is summed in floats", _column(range(3), [3.3] * 3), {}),
        ("regression", "any slip, on mixed columns", _mixed(0), {}),
        ("two-classes", "any slip, on mixed columns", _mixed(2), {}),
        ("many-classes", "the wrong family of subsets", _mixed(4), {"criterion": "entropy"}),
        ("depth", "a root of depth 1", _mixed(0), {"max_depth": 2}),
        (
            "leaf-limit",
            "a limit that is off by one, or counts weight",
            _mixed(3),
            {"min_samples_leaf": 4},
        ),
        ("split-limit", "a limit that is off by one", _mixed(0), {"min_samples_split": 6}),
        (
            "decrease",
            "a gain that is not scaled by cover, or `<=` at the limit",
            _column(range(4), [0, 2, 9, 9]),
            {"min_impurity_decrease": 0.5},
        ),
        ("lower", "midpoints regardless", _mixed(0), {"thresholds": "lower", "max_depth": 3}),
        (
            "drawn",
            "features drawn for each tree, or no draw going on",
            _mixed(2),
            {"key": Key(1), "max_features": 1},
        ),
        (
            "pruned",
            "a branch kept when it only breaks even",
            _column(range(4), [0, 2, 9, 9]),
            {"ccp_alpha": 0.5},
        ),
        (
            "random",
            "other draws of thresholds and subsets",
            _mixed(0),
            {"key": Key(2), "splitter": "random"},
        ),
    ]
    for name, catches, data, parameters in listed:
        yield (
            f"tree/{name}",
            catches,
            *_fitted(data, parameters, fit_tree(data, search=literal_search, **parameters)),
        )


def _forests() -> Iterator[Vector]:
    listed: list[tuple[str, str, Dataset, dict[str, Any]]] = [
        ("classification", "a seed plus an index, or shared random state", _mixed(3), {}),
        ("regression", "the wrong default for max_features", _mixed(0), {}),
        (
            "bag-limits",
            "a leaf limit that counts distinct rows",
            _mixed(2),
            {"min_samples_leaf": 3, "max_samples": 0.7},
        ),
        ("no-bootstrap", "a bag drawn regardless", _mixed(2), {"bootstrap": False}),
    ]
    for name, catches, data, parameters in listed:
        parameters |= {"key": Key(42), "n_estimators": 3}
        yield (
            f"forest/{name}",
            catches,
            *_fitted(data, parameters, fit_forest(data, search=literal_search, **parameters)),
        )


def _predictions() -> Iterator[Vector]:
    rows: list[Row] = [*_mixed(0).rows[:6], (None, None, None, None), (-inf, inf, "new", "new")]
    shallow: dict[str, Any] = {"key": Key(3), "n_estimators": 4, "max_depth": 2}
    listed: list[tuple[str, str, Model, list[Row]]] = [
        (
            "at-threshold",
            "`<` for `<=`, or a cast to float32",
            fit_tree(_column([0, 0.2], "ab")),
            [(0.1,), (0.10000000000000002,)],
        ),
        (
            "tied-vote",
            "a tie that goes to the larger label",
            fit_tree(_column([0, 0], "ba")),
            [(0,)],
        ),
        (
            "exact-mean",
            "a mean that is summed in floats",
            fit_forest(_column([0], [3.3]), Key(0), n_estimators=3),
            [(0,)],
        ),
        (
            "soft",
            "hard votes, or the wrong side for the unseen",
            fit_forest(_mixed(3), **shallow),
            rows,
        ),
        ("hard", "soft votes", fit_forest(_mixed(3), **shallow, voting="hard"), rows),
        ("regression", "a sum, where the mean is meant", fit_forest(_mixed(0), **shallow), rows),
    ]
    for name, catches, model, asked in listed:
        outputs = [output_of(model, row) for row in asked]
        expected = {
            "outputs": outputs,
            "predictions": [answer(model.schema, output) for output in outputs],
        }
        yield (
            f"prediction/{name}",
            catches,
            {"model": json.loads(dumps(model)), "rows": rows_as_json(asked)},
            expected,
        )
