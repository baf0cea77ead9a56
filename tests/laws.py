"""The laws of trees and forests, each a statement about a fitting function.

`fit(data, **parameters)` returns a model. `tests/spec/test_laws.py` supplies the inputs.
"""

import copy
import json
import pickle
from collections import defaultdict
from fractions import Fraction

import attrs
import pytest

import purerf as rf
from tests import brute_force as brute
from tests.strategies import build


def nodes_of(model, data):
    return list(brute.visit(model.root, brute.cases_of(data)))


def branches_of(model, data):
    return [found for found in nodes_of(model, data) if isinstance(found[0], rf.Branch)]


def leaves_of(model, data):
    return [found for found in nodes_of(model, data) if isinstance(found[0], rf.Leaf)]


def one_more_node_than_edges(fit, data, parameters):
    """In the saved graph, every node but the root has exactly one parent."""
    (nodes,) = json.loads(rf.dumps(fit(data, **parameters)))["trees"]
    edges = [node[side] for node in nodes for side in ("left", "right") if side in node]
    assert sorted(edges) == list(range(1, len(nodes)))


def leaves_partition_the_rows(fit, data, parameters):
    """Every leaf counts exactly the training rows that reach it, and none is empty."""
    total = brute.weight(brute.cases_of(data))
    for leaf, _, cases in leaves_of(fit(data, **parameters), data):
        assert leaf.count == len(cases) > 0
        assert leaf.cover == float(brute.weight(cases) / total)


def leaves_are_rounded_once(fit, data, parameters):
    """A leaf holds the float nearest to the exact class shares or mean of its rows."""
    for leaf, _, cases in leaves_of(fit(data, **parameters), data):
        sums = [sum(w for _, y, w in cases if y == label) for label in data.schema.labels]
        sums = sums or [sum(w * Fraction(y) for _, y, w in cases)]
        assert leaf.value == tuple(float(part / brute.weight(cases)) for part in sums)


def _too_little_gain(data, parameters, left, right):
    least = Fraction(parameters.get("min_impurity_decrease", 0))
    amount = least * brute.weight(brute.cases_of(data))
    return brute.gains_less_than(parameters["criterion"], left, right, amount)


def limits_are_respected(fit, data, parameters):
    """No branch is pure, too deep or too small, has too small a side, or gains too little."""
    for branch, depth, cases in branches_of(fit(data, **parameters), data):
        left, right = brute.sides(branch, cases)
        assert len({target for _, target, _ in cases}) > 1
        assert depth < parameters.get("max_depth", len(data.rows))
        assert len(cases) >= parameters.get("min_samples_split", 2)
        assert min(len(left), len(right)) >= parameters.get("min_samples_leaf", 1)
        assert not _too_little_gain(data, parameters, left, right)


def _legal_splits(data, parameters, cases, features):
    """With a leaf limit, the best subset of categories may lie outside the stated family."""
    least = parameters.get("min_samples_leaf", 1)
    for feature in features:
        if least == 1 or data.schema.features[feature].kind == "numeric":
            yield from brute.every_split(cases, feature, least)


def growth_stops_only_by_rule(fit, data, parameters):
    """An impure leaf within the limits has no legal split that gains enough, even zero."""
    every_feature = range(len(data.schema.features))
    for _, depth, cases in leaves_of(fit(data, **parameters), data):
        if (
            len({target for _, target, _ in cases}) > 1
            and depth != parameters.get("max_depth")
            and len(cases) >= parameters.get("min_samples_split", 2)
        ):
            for left, right in _legal_splits(data, parameters, cases, every_feature):
                assert _too_little_gain(data, parameters, left, right)


def no_legal_split_is_better(fit, data, parameters):
    """None on any feature, or where features are drawn, none on the chosen one."""
    criterion = parameters["criterion"]
    for branch, _, cases in branches_of(fit(data, **parameters), data):
        chosen = brute.loss(criterion, *brute.sides(branch, cases))
        drawn = "max_features" in parameters
        features = [branch.question.feature] if drawn else range(len(data.schema.features))
        for left, right in _legal_splits(data, parameters, cases, features):
            assert chosen <= brute.loss(criterion, left, right)


def thresholds_lie_between_neighbours(fit, data, parameters):
    """A threshold is its lower neighbour, or else the float nearest to their midpoint."""
    for branch, _, cases in branches_of(fit(data, **parameters), data):
        if hasattr(question := branch.question, "threshold"):
            values = {row[question.feature] for row, _, _ in cases} - {None}
            below = max(value for value in values if value <= question.threshold)
            above = min(value for value in values if value > question.threshold)
            expected = below
            if parameters.get("thresholds") != "lower" and below > -1e309 and above < 1e309:
                midpoint = float((Fraction(below) + Fraction(above)) / 2)
                expected = midpoint if below <= midpoint < above else below
            assert question.threshold == expected


def the_unseen_follows_the_weight(fit, data, parameters):
    """A new category goes to the heavier side, and so does a missing value where none was seen."""
    for branch, _, cases in branches_of(fit(data, **parameters), data):
        left, right = map(brute.weight, brute.sides(branch, cases))
        if hasattr(branch.question, "members"):
            assert left <= right
        if all(row[branch.question.feature] is not None for row, _, _ in cases):
            assert branch.question.missing_left == (left >= right)


def _transformed(data, transform):
    return build(data.task, map(transform, data.rows), data.targets, data.weights)


def monotone_transforms_keep_the_partition(fit, data, parameters, transform):
    """A strictly increasing transform of the features keeps the shape, and each row's leaf."""

    def outline(table):
        numbered = [(*case, row) for row, case in enumerate(brute.cases_of(table))]
        return [
            (node if isinstance(node, rf.Leaf) else node.question.feature, [c[3] for c in cases])
            for node, _, cases in brute.visit(fit(table, **parameters).root, numbered)
        ]

    assert outline(data) == outline(_transformed(data, transform))


def monotone_transforms_keep_every_answer(fit, data, parameters, transform, rows):
    """With thresholds at the lower value, that holds for new rows too."""
    parameters = parameters | {"thresholds": "lower"}
    before, after = fit(data, **parameters), fit(_transformed(data, transform), **parameters)
    assert rf.predict(before, rows) == rf.predict(after, map(transform, rows))


def xor_corners_need_two_levels(fit, across, down, copies, criterion):
    """Greedy growth solves the four corners, whatever their coordinates and multiplicities."""
    corners = [((across[i], down[j]), i ^ j) for i in (0, 1) for j in (0, 1)]
    rows, labels = zip(*[corner for corner, count in zip(corners, copies) for _ in range(count)])
    data = rf.classification(rows, labels)
    assert rf.predict(fit(data, criterion=criterion, max_depth=2), rows) == list(labels)
    assert rf.predict(fit(data, criterion=criterion, max_depth=1), rows) != list(labels)


def consistent_data_is_fitted_perfectly(fit, data, parameters):
    """Without limits, a row gets its own target unless an equal row has another."""
    targets = defaultdict(set)
    for row, target, _ in brute.cases_of(data):
        targets[row].add(target)
    model = fit(data, **parameters)
    for row, (target, *others) in targets.items():
        if not others:
            assert rf.predict(model, [row]) == [target if data.schema.labels else float(target)]


def row_order_is_ignored(fit, data, parameters, order):
    """Shuffling the rows changes no byte of the saved tree."""
    parts = ([part[row] for row in order] for part in (data.rows, data.targets, data.weights))
    assert rf.dumps(fit(build(data.task, *parts), **parameters)) == rf.dumps(
        fit(data, **parameters)
    )


def whole_weights_are_repeated_rows(fit, data, parameters):
    """At the default leaf limits, only the leaves' counts tell the two apart."""
    repeated = [case[:2] for case in brute.cases_of(data) for _ in range(int(case[2]))]
    copies = build(data.task, *zip(*repeated))

    def outline(table):
        nodes = [node for node, _, _ in nodes_of(fit(table, **parameters), table)]
        return [getattr(node, "question", None) or (node.value, node.cover) for node in nodes]

    assert outline(data) == outline(copies)


def zero_weights_are_absent_rows(fit, data, parameters):
    """A row of weight zero leaves no trace: no threshold, no label and no draw."""
    kept = [case for case in zip(data.rows, data.targets, data.weights) if case[2]]
    kinds = [feature.name for feature in data.schema.features if feature.kind == "categorical"]
    rows, targets, weights = zip(*kept)
    without = getattr(rf, data.task)(rows, targets, weights=weights, categorical=kinds)
    assert fit(data, **parameters) == fit(without, **parameters)


def a_forest_starts_with_every_smaller_one(fit, data, parameters, size):
    """The first k trees of a forest are the forest of k trees."""
    larger = fit(data, **parameters | {"n_estimators": size + 2})
    assert larger.trees[:size] == fit(data, **parameters | {"n_estimators": size}).trees


def a_bootstrap_covers_its_share(fit, size, key):
    """A bag holds 1 - (1 - 1/n)**n of the rows on average.

    With a label for each row, a leaf's shares show what its bag held. One draw changes the
    coverage by at most 1/n, so by McDiarmid's inequality a right bootstrap strays as far as
    the bound below less than once in 10**12 keys.
    """
    trees = 1000
    data = rf.classification([[0]] * size, range(size))
    forest = fit(data, key=key, n_estimators=trees, max_depth=0)
    coverage = sum(share > 0 for leaf in forest.trees for share in leaf.value) / (size * trees)
    assert {leaf.count for leaf in forest.trees} == {size}
    assert abs(coverage - (1 - (1 - 1 / size) ** size)) < (14.2 / (size * trees)) ** 0.5


def inputs_are_left_alone(fit, data, parameters):
    """Neither building a data set, nor fitting, nor predicting changes what it is given."""
    given = [list(map(list, data.rows)), list(data.targets), list(data.weights)]
    before = repr(given)
    rebuilt = build(data.task, *given)
    rf.predict(fit(rebuilt, **parameters), given[0])
    assert repr(given) == before
    assert rebuilt == data


def models_are_values(fit, data, parameters):
    """A model is immutable and hashable, and equal to its refit, its copy and its saved self."""
    model = fit(data, **parameters)
    copies = [copy.deepcopy(model), pickle.loads(pickle.dumps(model)), rf.loads(rf.dumps(model))]
    for other in [fit(data, **parameters), *copies]:
        assert (other, hash(other), rf.dumps(other)) == (model, hash(model), rf.dumps(model))
    for value in [model, model.schema, *(getattr(model, "trees", None) or [model.root])]:
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            setattr(value, attrs.fields(type(value))[0].name, None)
