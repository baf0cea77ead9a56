"""Vectors for the parts of a tree: keys, draws, impurities and splits."""

from collections.abc import Iterator
from itertools import chain
from math import inf

from purerf.api.datasets import classification
from purerf.api.options import checked_training
from purerf.check.conformance.messages import as_json
from purerf.files.models.saving import question_as_json
from purerf.spec import keys
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.choose import candidates, gain_of, is_legal
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.data import Dataset
from purerf.spec.grow import root_of
from purerf.spec.keys import Key
from purerf.spec.problem import samples_of
from tests.vectors.vector import Vector, column, number


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    return chain(_keys(), _draws(), _impurities(), _splits())


def _keys() -> Iterator[Vector]:
    for name, catches, path in [
        ("seed", "big-endian seeds or words", (42,)),
        ("wide-seed", "a seed cut to 64 bits", (2**127 + 5,)),
        ("child", "an index of the wrong width", (42, 258)),
        ("path", "a child that is hashed at each step, or indices that commute", (42, 1, 0, 2)),
    ]:
        key, given = Key(*path), {"seed": str(path[0]), "path": path[1:]}
        yield Vector(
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
        drawn = keys.draws(Key(7), size, count)
        yield Vector(f"bootstrap/{name}", catches, given, list(map(str, drawn)))
    for size in 1, 5, 30:
        given = {"key": Key(8).hex(), "size": size}
        yield Vector(
            f"features/of-{size}",
            "a shuffle that swaps, where items are removed in order",
            given,
            keys.permutation(Key(8), size, size),
        )


def _impurities() -> Iterator[Vector]:
    listed: list[tuple[str, str, str, Dataset]] = [
        ("gini", "a formula for two classes only", "gini", column(range(6), "aaabbc")),
        ("gini-weighted", "ignored weights", "gini", column(range(3), "aab", [0.5, 1, 2.25])),
        ("entropy", "natural logarithms", "entropy", column(range(4), "aabc")),
        ("entropy-pure", "0 times log 0", "entropy", column(range(2), "ab", [1, 0])),
        ("variance", "dividing by n - 1", "squared_error", column(range(3), [0, 1, 5])),
        ("variance-offset", "uncentred sums", "squared_error", column(range(2), [1e9, 1e9 + 1])),
    ]
    for name, catches, criterion, data in listed:
        problem = _problem(data, criterion)
        impurity = problem.criterion.impurity(samples_of(problem))
        yield Vector(
            f"impurity/{name}",
            catches,
            as_json(data) | {"criterion": criterion},
            number(impurity),
        )


def _splits() -> Iterator[Vector]:
    """Every tied optimum, in the order of ties. The specification takes the first."""
    twins = classification([[1, 1], [2, 2], [3, 3]], "aba")
    listed: list[tuple[str, str, str, Dataset]] = [
        ("ties", "the last best candidate, where the first is meant", "gini", twins),
        ("last", "a skipped last candidate", "gini", column(range(4), "aaab")),
        (
            "unweighted-children",
            "child impurities that are not weighted",
            "gini",
            column(range(7), "abbaaab"),
        ),
        (
            "entropy-tie",
            "entropies that tie only in exact arithmetic",
            "entropy",
            column(range(6), "aabbcc"),
        ),
        ("near-tie", "an epsilon on gain", "squared_error", column(range(3), [0, 1, 2 + 2**-51])),
        (
            "neighbours",
            "a midpoint that rounds up",
            "gini",
            column([1 + 2**-52, 1 + 2**-51], "ab"),
        ),
        ("huge", "an overflowing midpoint", "gini", column([1e308, 1.7e308], "ab")),
        ("infinite", "a midpoint with an infinity", "gini", column([-inf, 0, inf], "aba")),
        ("large-integers", "a cast to double", "gini", column([2**53 + 1, 2**53 + 2], "ab")),
        (
            "missing-side",
            "missing values always on one side",
            "squared_error",
            column([1, 2, 3, None], [0, 10, 10, 2]),
        ),
        (
            "missing-alone",
            "no candidate for is missing",
            "gini",
            column([1, 2, None, None], "aabb"),
        ),
        (
            "zero-weight",
            "a threshold from a row of no weight",
            "squared_error",
            column([0, 1, 10], [5, 99, 7], [1, 0, 1]),
        ),
        (
            "subset",
            "categories in their own order, or one at a time",
            "squared_error",
            column("abcd", [0, 9, 1, 8]),
        ),
        ("lighter-members", "members on the heavier side", "gini", column("abc", "xyx")),
    ]
    for name, catches, criterion, data in listed:
        yield Vector(f"split/{name}", catches, *best_splits(data, criterion))


def _problem(data: Dataset, criterion: str) -> TrainingProblem:
    return tree_problem(checked_training(data, None, {"criterion": criterion}), data)


def best_splits(data: Dataset, criterion: str) -> tuple[dict[str, object], dict[str, object]]:
    """What is given and what is expected, for the splits of a table's root."""
    problem = _problem(data, criterion)
    root = root_of(problem)
    splits = [split for feature in problem.features for split in candidates(problem, root, feature)]
    gains = {s.question: gain_of(root, s) for s in splits if is_legal(problem, root, s)}
    best = max(gains.values())
    optima = [question_as_json(one, data.schema) for one, gain in gains.items() if gain == best]
    return as_json(data) | {"criterion": criterion}, {"gain": number(best), "optima": optima}
