"""Small models that are written down and not fitted, and every row that can tell them apart."""

import hashlib
from itertools import product
from math import inf, nextafter

from attrs import evolve
from hypothesis import strategies as st

import purerf as rf
from purerf.check.reference import with_nodes
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Feature, Schema
from purerf.spec.predict import Vote
from purerf.spec.questions import AtMost, IsMissing, OneOf
from purerf.spec.support.source import Source
from purerf.spec.tree import Branch, Leaf, preorder
from tests.check.faults import replaced, swapped, with_subtree

TRAINING = rf.fit_tree(rf.regression([[0]], [0])).training
FEATURES = (Feature("x"), Feature("y"), Feature("c", "categorical", (0, 1, 3)))
THRESHOLDS = [-1.5, 0.0, 2.0, nextafter(2.0, inf)]
NUMBERS = [-inf, -1.5, -1.0, 0.0, 1.0, *THRESHOLDS[2:], 3.0, inf]
CODES = [-1, -0.5, 0, 0.5, 1, 1 + 1e-12, 1.5, 2, 3 - 1e-12, 3, 3.5, 4]
CODES += [-1e-50, 1 - 1e-12, 2 - 1e-12, 4 - 1e-12]  # A cast to float32 changes these codes.
READINGS = [
    (),
    (Reading(2, "truncated"),),
    (Reading(2, "truncated float32"),),
    (Reading(2, "known"), Reading(1, missing_between=(0.0, 0.0))),
]
EVERY_ROW = list(product([*NUMBERS, None], [*NUMBERS, None], [*CODES, None]))


def leaf(*value):
    return Leaf(tuple(map(float, value)), 1, 0.0)


def split(feature, threshold, left, right, missing_left=False):
    left, right = (
        side if isinstance(side, Leaf | Branch) else leaf(side) for side in (left, right)
    )
    return Branch(AtMost(feature, threshold, missing_left), left, right)


def summed(*trees, features=3, base=0.0, link="identity", labels=(), **more):
    """A model that adds up its trees."""
    schema = Schema(tuple(Feature(f"x{at}") for at in range(features)), labels)
    return Model(schema, trees, Sum((base,), link, **more), TRAINING)


def chain(depth):
    """A tree that peels off one step of one feature at each level."""
    tree = leaf(depth)
    for level in reversed(range(depth)):
        tree = split(0, level + 0.5, level, tree)
    return summed(tree, features=1)


def with_tree(model, index, tree):
    trees = list(model.trees)
    trees[index] = tree
    return evolve(model, trees=tuple(trees))


def with_leaves(model, change):
    def changed(node):
        return leaf(*map(change, node.value)) if isinstance(node, Leaf) else node

    return with_nodes(model, changed)


def with_thresholds(model, change):
    def changed(node):
        return evolve(node, threshold=change(node.threshold)) if isinstance(node, AtMost) else node

    return with_nodes(model, changed)


def faults(tree):
    """Each small fault that can be planted in a tree: its kind, its node and the faulty tree."""
    for at, node in enumerate(preorder(tree)):
        if isinstance(node, Leaf):
            value = node.value[::-1] if len(node.value) > 1 else (node.value[0] + 1,)
            yield "leaf", at, replaced(tree, at, evolve(node, value=value))
            continue
        yield "swap", at, with_subtree(tree, at, swapped)
        if hasattr(node, "missing_left"):
            yield (
                "missing",
                at,
                replaced(tree, at, evolve(node, missing_left=not node.missing_left)),
            )
        for direction in (inf, -inf) if isinstance(node, AtMost) else ():
            moved = evolve(node, threshold=nextafter(node.threshold, direction))
            yield "threshold", at, replaced(tree, at, moved)


def codes(report):
    return [finding.code for finding in report.findings]


def questions():
    return st.one_of(
        st.builds(AtMost, st.integers(0, 1), st.sampled_from(THRESHOLDS), st.booleans()),
        st.builds(AtMost, st.just(0), st.sampled_from(THRESHOLDS), st.booleans()),
        st.builds(OneOf, st.just(2), st.frozensets(st.sampled_from([0, 1, 3])), st.booleans()),
        st.builds(IsMissing, st.integers(0, 2)),
    )


def trees(leaves):
    return st.recursive(leaves, lambda sub: st.builds(Branch, questions(), sub, sub), max_leaves=5)


AMOUNTS = st.sampled_from([-1, 0, 0.5, 1]).map(leaf)
PROBABILITIES = st.sampled_from([0, 0.25, 0.5, 1]).map(lambda p: leaf(1 - p, p))

# The labels, the combination, the leaves, and how many trees make a round.
KINDS = [
    ((), Sum((0.5,)), AMOUNTS, 1),
    ((), Vote(), AMOUNTS, 1),
    ((), Sum((0.0,), "exp"), AMOUNTS, 1),
    ((0, 1), Sum((0.25,), "logistic"), AMOUNTS, 1),
    ((0, 1), Vote(), PROBABILITIES, 1),
    ((0, 1), Vote("hard"), PROBABILITIES, 1),
    ((0, 1, 2), Sum((0.0, 0.0, 0.0), "softmax"), AMOUNTS, 3),
]


@st.composite
def tiny_models(draw):
    labels, combination, leaves, each = draw(st.sampled_from(KINDS))
    count = each * draw(st.integers(1, 3 // each))
    grown = tuple(draw(trees(leaves)) for _ in range(count))
    readings = draw(st.sampled_from(READINGS))
    return Model(Schema(FEATURES, labels), grown, combination, TRAINING, readings, Source())


@st.composite
def tiny_pairs(draw):
    """A model, and one that may differ in a node, the order of its trees and how it reads rows."""
    one = draw(tiny_models())
    changed, which = list(one.trees), draw(st.integers(0, len(one.trees) - 1))
    at, node = draw(st.sampled_from(list(enumerate(preorder(changed[which])))))
    leaves = PROBABILITIES if isinstance(node, Leaf) and len(node.value) == 2 else AMOUNTS
    instead = draw(st.just(node) | (leaves if isinstance(node, Leaf) else questions()))
    changed[which] = replaced(changed[which], at, instead)
    if draw(st.booleans()):
        changed.reverse()
    readings = draw(st.just(one.readings) | st.sampled_from(READINGS))
    return one, evolve(one, trees=tuple(changed), readings=readings)


def random_model(key, count, depth, features=6, **more):
    """A sum of full trees, with thresholds from a grid and leaves that all differ."""
    draws = iter(hashlib.shake_128(str(key).encode()).digest(count * 2**depth * 8))

    def grow(height):
        if not height:
            return leaf((next(draws) * 256 + next(draws)) / 32771 - 1)
        question = next(draws) % features, (next(draws) % 64 - 32) / 10 + 0.05
        return split(*question, grow(height - 1), grow(height - 1), next(draws) % 2 == 0)

    return summed(*(grow(depth) for _ in range(count)), features=features, **more)
