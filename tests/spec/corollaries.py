"""Laws that follow from the specification. Each is a statement about a fitting function."""

import copy
import pickle
from collections import defaultdict
from fractions import Fraction
from itertools import compress, product
from math import isfinite

import attrs

from purerf import classification, dumps, loads, predict, regression
from purerf.check import strategies as some
from purerf.check.conformance import brute_force as brute
from purerf.check.conformance.tree_checks import increasing_transform, transformed
from purerf.check.conformance.violations import expect, expect_equal
from purerf.spec.keys import Key, shuffled
from purerf.spec.tree import Branch, Leaf
from tests.walking import sides, visit


def _nodes(fit, data, parameters):
    (tree,) = fit(data, **parameters).trees
    return visit(tree, brute.examples_of(data))


def _nodes_of(kind, fit, data, parameters):
    """Only the leaves, or only the branches."""
    return (found for found in _nodes(fit, data, parameters) if isinstance(found[0], kind))


def leaves_partition_the_rows(fit, data, parameters):
    """Every leaf counts exactly the training rows that reach it, and none is empty."""
    total = brute.weight(brute.examples_of(data))
    for leaf, _, examples in _nodes_of(Leaf, fit, data, parameters):
        expect(examples, "rows in every leaf", leaf)
        count, cover = len(examples), float(brute.weight(examples) / total)
        expect_equal((count, cover), (leaf.count or count, leaf.cover or cover))


def leaves_are_rounded_once(fit, data, parameters):
    """A leaf holds the float nearest to the exact class probabilities or mean of its rows."""
    for leaf, _, examples in _nodes_of(Leaf, fit, data, parameters):
        sums = [brute.totals(examples)[label] for label in data.schema.labels]
        exact = [part / brute.weight(examples) for part in sums] or [brute.mean(examples)]
        expect_equal(tuple(map(float, exact)), leaf.value)


def _may_split(parameters, examples, depth):
    return (
        len(brute.totals(examples)) > 1
        and len(examples) >= parameters.get("min_samples_split", 2)
        and depth != parameters.get("max_depth")
    )


def _gains_enough(data, parameters, split):
    whole = brute.weight(brute.examples_of(data))
    amount = Fraction(parameters.get("min_impurity_decrease", 0)) * whole
    return not brute.gains_less_than(parameters["criterion"], split, amount)


def _legal_splits(data, parameters, examples, only=None):
    """With a leaf limit, the best subset of categories may lie outside the stated family."""
    least = parameters.get("min_samples_leaf", 1)
    for index, feature in enumerate(data.schema.features):
        if only in (None, index) and (least == 1 or feature.kind == "numeric"):
            yield from brute.every_split(examples, index, least)


def limits_are_respected(fit, data, parameters):
    """No branch is pure, too deep or too small, has too small a side, or gains too little."""
    for branch, depth, examples in _nodes_of(Branch, fit, data, parameters):
        split = sides(branch.question, examples)
        legal = min(map(len, split)) >= parameters.get("min_samples_leaf", 1)
        allowed = (
            legal
            and _may_split(parameters, examples, depth)
            and _gains_enough(data, parameters, split)
        )
        expect(allowed, "a leaf, or another split", branch.question)


def growth_stops_only_by_rule(fit, data, parameters):
    """An impure leaf within the limits has no legal split that gains enough, even zero."""
    for leaf, depth, examples in _nodes_of(Leaf, fit, data, parameters):
        if _may_split(parameters, examples, depth):
            for split in _legal_splits(data, parameters, examples):
                expect(not _gains_enough(data, parameters, split), "a branch", leaf)


def no_legal_split_is_better(fit, data, parameters):
    """No split beats the chosen one: on any feature, or where features are drawn, on its own."""
    criterion = parameters["criterion"]
    for branch, _, examples in _nodes_of(Branch, fit, data, parameters):
        chosen = brute.gain(criterion, sides(branch.question, examples))
        only = branch.question.feature if "max_features" in parameters else None
        for split in _legal_splits(data, parameters, examples, only):
            better = [example.row for example in split.left]
            expect(
                chosen >= brute.gain(criterion, split),
                f"{better} on one side",
                branch.question,
            )


def thresholds_lie_between_neighbours(fit, data, parameters):
    """A threshold is its lower neighbour, or else the float nearest to their midpoint."""
    for branch, _, examples in _nodes_of(Branch, fit, data, parameters):
        if hasattr(question := branch.question, "threshold"):
            values = {example.row[question.feature] for example in examples} - {None}
            expected = below = max(value for value in values if value <= question.threshold)
            above = min(value for value in values if value > question.threshold)
            if parameters.get("thresholds") != "lower" and isfinite(below) and isfinite(above):
                midpoint = float((Fraction(below) + Fraction(above)) / 2)
                expected = midpoint if below <= midpoint < above else below
            expect_equal(expected, question.threshold)


def the_unseen_follows_the_weight(fit, data, parameters):
    """A new category goes to the heavier side, and so does a missing value where none was seen."""
    for branch, _, examples in _nodes_of(Branch, fit, data, parameters):
        (left, right), question = (
            map(brute.weight, sides(branch.question, examples)),
            branch.question,
        )
        expect(left <= right or not hasattr(question, "members"), "the lighter members", question)
        if all(example.row[question.feature] is not None for example in examples):
            is_heavier = getattr(question, "missing_left", None) == (left >= right)
            expect(is_heavier, "missing on the other side", question)


def monotone_transforms_keep_the_partition(fit, data, parameters):
    """A strictly increasing transform of the features keeps the shape, and each row's leaf."""

    def outline(table):
        return [
            (
                node if isinstance(node, Leaf) else node.question.feature,
                [one.position for one in examples],
            )
            for node, _, examples in _nodes(fit, table, parameters)
        ]

    expect_equal(outline(data), outline(transformed(data)))


def monotone_transforms_keep_every_answer(fit, data, parameters):
    """With thresholds at the lower value, such a transform changes no answer for any row."""
    parameters, transform = parameters | {"thresholds": "lower"}, increasing_transform(data)
    rows = list(product(*(list(dict.fromkeys(column))[:6] for column in zip(*data.rows))))
    after = fit(transformed(data), **parameters)
    expect_equal(predict(fit(data, **parameters), rows), predict(after, map(transform, rows)))


def xor_corners_need_two_levels(fit, data, parameters):
    """Greedy growth solves the four corners, whatever their coordinates and multiplicities."""
    solved = [
        predict(fit(data, **parameters, max_depth=depth), data.rows) == list(data.targets)
        for depth in (1, 2)
    ]
    expect_equal([False, True], solved)


def consistent_data_is_fitted_perfectly(fit, data, parameters):
    """Without limits, a row gets its own target unless an equal row has another."""
    targets, model = defaultdict(set), fit(data, **parameters)
    for example in brute.examples_of(data):
        targets[example.row].add(example.target)
    for row, (target, *others) in targets.items():
        if not others:
            expect_equal([target if data.schema.labels else float(target)], predict(model, [row]))


def row_order_is_ignored(fit, data, parameters):
    """Shuffling the rows changes no byte of the saved tree."""
    order = shuffled(Key(len(repr(data.rows))), range(len(data.rows)))
    rows, targets, weights = (
        [part[row] for row in order] for part in (data.rows, data.targets, data.weights)
    )
    other = some.build(data.task, rows, targets, weights)
    expect_equal(dumps(fit(data, **parameters)), dumps(fit(other, **parameters)))


def whole_weights_are_repeated_rows(fit, data, parameters):
    """At the default leaf limits, only the leaves' counts tell weights from repeats."""
    copies = [one for one in brute.examples_of(data) for _ in range(int(one.weight))]
    rows, targets = [one.row for one in copies], [one.target for one in copies]

    def outline(table):
        nodes = [node for node, _, _ in _nodes(fit, table, parameters)]
        return [
            (node.value, node.cover) if isinstance(node, Leaf) else node.question for node in nodes
        ]

    expect_equal(outline(some.build(data.task, rows, targets)), outline(data))


def zero_weights_are_absent_rows(fit, data, parameters):
    """A row of weight zero leaves no trace: no threshold, no label and no draw."""
    rows, targets, weights = zip(
        *compress(zip(data.rows, data.targets, data.weights), data.weights)
    )
    kinds = [feature.name for feature in data.schema.features if feature.kind == "categorical"]
    build = classification if data.schema.labels else regression
    expect_equal(
        fit(build(rows, targets, weights=weights, categorical=kinds), **parameters),
        fit(data, **parameters),
    )


def a_forest_starts_with_every_smaller_one(fit, data, parameters):
    """The first k trees of a forest are the forest of k trees."""
    size = parameters["n_estimators"]
    larger = fit(data, **parameters | {"n_estimators": size + 2})
    expect_equal(larger.trees[:size], fit(data, **parameters).trees)


def inputs_are_left_alone(fit, data, parameters):
    """Neither building a data set, nor fitting, nor predicting changes what it is given."""
    given = list(map(list, data.rows)), list(data.targets), list(data.weights)
    before, rebuilt = repr(given), some.build(data.task, *given)
    predict(fit(rebuilt, **parameters), given[0])
    expect_equal((before, data), (repr(given), rebuilt))


def models_are_values(fit, data, parameters):
    """A model is immutable and hashable, and equal to its refit, its copy and its saved self."""
    model = fit(data, **parameters)
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model)), loads(dumps(model))]
    for other in [fit(data, **parameters), *copies]:
        expect_equal((model, hash(model), dumps(model)), (other, hash(other), dumps(other)))
    for value in [model, model.schema, *model.trees]:
        try:
            setattr(value, attrs.fields(type(value))[0].name, None)
        except attrs.exceptions.FrozenInstanceError:
            continue
        expect(False, "a frozen value", type(value).__name__)
