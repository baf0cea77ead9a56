"""The laws of the specification's very models, each a statement about a fitting function.

They fix ties, thresholds, keys and rounding, so they are for a backend that claims to be
identical, and that returns purerf's own kinds of model. purerf itself is the first.
"""

import copy
import json
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product
from math import isfinite
from typing import Any

import attrs

from purerf.api.datasets import classification, regression
from purerf.api.fit import fit_forest, fit_tree
from purerf.api.predict import predict
from purerf.check import strategies as some
from purerf.check.kit import brute_force as brute
from purerf.check.kit.adapter import Fit
from purerf.check.kit.law import Parameters, expect, expect_equal
from purerf.files.models.loading import loads
from purerf.files.models.saving import dumps
from purerf.spec.data import Dataset, Row
from purerf.spec.keys import Key, shuffled
from purerf.spec.models import trees_of
from purerf.spec.tree import Branch, Leaf


def _nodes(fit: Fit, data: Dataset, parameters: Parameters, kind: Any = object) -> Iterator[Any]:
    every = brute.visit(fit(data, **parameters).root, brute.cases_of(data))
    return (found for found in every if isinstance(found[0], kind))


def the_tree_is_the_specifications(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Every question and every leaf is the one that purerf grows."""
    expect_equal(fit_tree(data, **parameters).root, fit(data, **parameters).root)


def the_forest_is_the_specifications(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Every tree is the one that purerf grows from the same key."""
    expect_equal(fit_forest(data, **parameters).trees, fit(data, **parameters).trees)


def one_more_node_than_edges(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """In the saved graph, every node but the root has exactly one parent."""
    (nodes,) = json.loads(dumps(fit(data, **parameters)))["trees"]
    edges = [node[side] for node in nodes for side in ("left", "right") if side in node]
    expect_equal(list(range(1, len(nodes))), sorted(edges))


def leaves_partition_the_rows(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Every leaf counts exactly the training rows that reach it, and none is empty."""
    total = brute.weight(brute.cases_of(data))
    for leaf, _, cases in _nodes(fit, data, parameters, Leaf):
        expect(cases, "rows in every leaf", leaf)
        expect_equal((len(cases), float(brute.weight(cases) / total)), (leaf.count, leaf.cover))


def leaves_are_rounded_once(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A leaf holds the float nearest to the exact class shares or mean of its rows."""
    for leaf, _, cases in _nodes(fit, data, parameters, Leaf):
        sums = [sum(w for _, y, w in cases if y == label) for label in data.schema.labels]
        sums = sums or [sum(w * Fraction(y) for _, y, w in cases)]
        expect_equal(tuple(float(part / brute.weight(cases)) for part in sums), leaf.value)


def _may_split(parameters: Parameters, cases: brute.Cases, depth: int) -> bool:
    deep_enough = depth == parameters.get("max_depth")
    return (
        len(brute.totals(cases)) > 1
        and len(cases) >= parameters.get("min_samples_split", 2)
        and not deep_enough
    )


def _gains_enough(
    data: Dataset, parameters: Parameters, split: tuple[brute.Cases, brute.Cases]
) -> bool:
    amount = Fraction(parameters.get("min_impurity_decrease", 0)) * brute.weight(
        brute.cases_of(data)
    )
    return not brute.gains_less_than(parameters["criterion"], *split, amount)


def _legal_splits(
    data: Dataset, parameters: Parameters, cases: brute.Cases, only: int | None = None
) -> Iterator[Any]:
    """With a leaf limit, the best subset of categories may lie outside the stated family."""
    least = parameters.get("min_samples_leaf", 1)
    for index, feature in enumerate(data.schema.features):
        if only in (None, index) and (least == 1 or feature.kind == "numeric"):
            yield from brute.every_split(cases, index, least)


def limits_are_respected(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """No branch is pure, too deep or too small, has too small a side, or gains too little."""
    for branch, depth, cases in _nodes(fit, data, parameters, Branch):
        split = brute.sides(branch, cases)
        legal = min(map(len, split)) >= parameters.get("min_samples_leaf", 1)
        allowed = (
            legal
            and _may_split(parameters, cases, depth)
            and _gains_enough(data, parameters, split)
        )
        expect(allowed, "a leaf, or another split", branch.question)


def growth_stops_only_by_rule(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """An impure leaf within the limits has no legal split that gains enough, even zero."""
    for leaf, depth, cases in _nodes(fit, data, parameters, Leaf):
        for split in (
            _legal_splits(data, parameters, cases) if _may_split(parameters, cases, depth) else ()
        ):
            expect(not _gains_enough(data, parameters, split), "a branch", leaf)


def no_legal_split_is_better(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """No split beats the chosen one: on any feature, or where features are drawn, on its own."""
    criterion = parameters["criterion"]
    for branch, _, cases in _nodes(fit, data, parameters, Branch):
        chosen = brute.loss(criterion, *brute.sides(branch, cases))
        only = branch.question.feature if "max_features" in parameters else None
        for left, right in _legal_splits(data, parameters, cases, only):
            better = [case[0] for case in left]
            expect(
                chosen <= brute.loss(criterion, left, right),
                f"{better} on one side",
                branch.question,
            )


def thresholds_lie_between_neighbours(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A threshold is its lower neighbour, or else the float nearest to their midpoint."""
    for branch, _, cases in _nodes(fit, data, parameters, Branch):
        if hasattr(question := branch.question, "threshold"):
            values = {row[question.feature] for row, _, _ in cases} - {None}
            expected = below = max(value for value in values if value <= question.threshold)
            above = min(value for value in values if value > question.threshold)
            if parameters.get("thresholds") != "lower" and isfinite(below) and isfinite(above):
                midpoint = float((Fraction(below) + Fraction(above)) / 2)
                expected = midpoint if below <= midpoint < above else below
            expect_equal(expected, question.threshold)


def the_unseen_follows_the_weight(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A new category goes to the heavier side, and so does a missing value where none was seen."""
    for branch, _, cases in _nodes(fit, data, parameters, Branch):
        (left, right), question = map(brute.weight, brute.sides(branch, cases)), branch.question
        expect(left <= right or not hasattr(question, "members"), "the lighter members", question)
        if all(row[question.feature] is not None for row, _, _ in cases):
            expect(question.missing_left == (left >= right), "missing on the other side", question)


def _increasing(data: Dataset) -> Callable[[Row], Row]:
    """A strictly increasing transform of the table's numbers, and a very uneven one."""
    numbers = sorted(
        {value for row in data.rows for value in row if not isinstance(value, str | None)}
    )
    image = {number: (rank - 2.5) ** 5 for rank, number in enumerate(numbers)}
    return lambda row: tuple(image.get(value, value) for value in row)


def monotone_transforms_keep_the_partition(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A strictly increasing transform of the features keeps the shape, and each row's leaf."""

    def outline(table: Dataset) -> list[Any]:
        numbered = [(*case, row) for row, case in enumerate(brute.cases_of(table))]
        return [
            (node if isinstance(node, Leaf) else node.question.feature, [case[3] for case in cases])
            for node, _, cases in brute.visit(fit(table, **parameters).root, numbered)
        ]

    expect_equal(
        outline(data), outline(attrs.evolve(data, rows=tuple(map(_increasing(data), data.rows))))
    )


def monotone_transforms_keep_every_answer(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """With thresholds at the lower value, such a transform changes no answer for any row."""
    parameters, transform = parameters | {"thresholds": "lower"}, _increasing(data)
    rows = list(product(*(list(dict.fromkeys(column))[:6] for column in zip(*data.rows))))
    after = fit(attrs.evolve(data, rows=tuple(map(transform, data.rows))), **parameters)
    expect_equal(predict(fit(data, **parameters), rows), predict(after, map(transform, rows)))


def xor_corners_need_two_levels(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Greedy growth solves the four corners, whatever their coordinates and multiplicities."""
    solved = [
        predict(fit(data, **parameters, max_depth=depth), data.rows) == list(data.targets)
        for depth in (1, 2)
    ]
    expect_equal([False, True], solved)


def consistent_data_is_fitted_perfectly(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Without limits, a row gets its own target unless an equal row has another."""
    targets, model = defaultdict(set), fit(data, **parameters)
    for row, target, _ in brute.cases_of(data):
        targets[row].add(target)
    for row, (target, *others) in targets.items():
        if not others:
            expect_equal([target if data.schema.labels else float(target)], predict(model, [row]))


def row_order_is_ignored(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Shuffling the rows changes no byte of the saved tree."""
    order = shuffled(Key(len(repr(data.rows))), range(len(data.rows)))
    rows, targets, weights = (
        [part[row] for row in order] for part in (data.rows, data.targets, data.weights)
    )
    other = some.build(data.task, rows, targets, weights)  # type: ignore[arg-type]
    expect_equal(dumps(fit(data, **parameters)), dumps(fit(other, **parameters)))


def whole_weights_are_repeated_rows(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """At the default leaf limits, only the leaves' counts tell weights from repeats."""
    rows, targets = zip(*[case[:2] for case in brute.cases_of(data) for _ in range(int(case[2]))])

    def outline(table: Dataset) -> list[Any]:
        nodes = [node for node, _, _ in _nodes(fit, table, parameters)]
        return [getattr(node, "question", None) or (node.value, node.cover) for node in nodes]

    expect_equal(outline(some.build(data.task, rows, targets)), outline(data))


def zero_weights_are_absent_rows(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A row of weight zero leaves no trace: no threshold, no label and no draw."""
    rows, targets, weights = zip(
        *[case for case in zip(data.rows, data.targets, data.weights) if case[2]]
    )
    kinds = [feature.name for feature in data.schema.features if feature.kind == "categorical"]
    build = classification if data.schema.labels else regression
    expect_equal(
        fit(build(rows, targets, weights=weights, categorical=kinds), **parameters),
        fit(data, **parameters),
    )


def a_forest_starts_with_every_smaller_one(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """The first k trees of a forest are the forest of k trees."""
    size = parameters["n_estimators"]
    larger = fit(data, **parameters | {"n_estimators": size + 2})
    expect_equal(larger.trees[:size], fit(data, **parameters).trees)


def inputs_are_left_alone(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """Neither building a data set, nor fitting, nor predicting changes what it is given."""
    given: list[Any] = [list(map(list, data.rows)), list(data.targets), list(data.weights)]
    before, rebuilt = repr(given), some.build(data.task, *given)
    predict(fit(rebuilt, **parameters), given[0])
    expect_equal((before, data), (repr(given), rebuilt))


def models_are_values(fit: Fit, data: Dataset, parameters: Parameters) -> None:
    """A model is immutable and hashable, and equal to its refit, its copy and its saved self."""
    model = fit(data, **parameters)
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model)), loads(dumps(model))]
    for other in [fit(data, **parameters), *copies]:
        expect_equal((model, hash(model), dumps(model)), (other, hash(other), dumps(other)))
    for value in [model, model.schema, *trees_of(model)]:
        try:
            setattr(value, attrs.fields(type(value))[0].name, None)
        except attrs.exceptions.FrozenInstanceError:
            continue
        expect(False, "a frozen value", type(value).__name__)
