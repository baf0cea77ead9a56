"""Chains of equality tests, which is how ONNX's older operators write a set of categories."""

from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import NamedTuple, TypeAlias, TypeGuard

from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf


class Test(NamedTuple):
    """A branch as ONNX stores it."""

    feature: int
    mode: str
    values: Sequence[float]
    missing_true: bool
    if_true: int
    if_false: int


Nodes: TypeAlias = dict[int, Leaf | Test]


def join_chains(nodes: Nodes) -> None:
    """Converters write a set as a chain of equalities that lead to one node. Make each one test."""
    for number in list(nodes):
        test = nodes.get(number)
        if _is_equality(test):
            members, missing_true, otherwise = list(test.values), test.missing_true, test.if_false
            while otherwise != number and (link := _link(test, nodes.get(otherwise))):
                del nodes[otherwise]
                members += link.values
                missing_true, otherwise = missing_true or link.missing_true, link.if_false
            nodes[number] = Test(
                test.feature, "MEMBER", members, missing_true, test.if_true, otherwise
            )


def _link(test: Test, node: Leaf | Test | None) -> Test | None:
    """The node, if it continues the chain that `test` begins."""
    if not _is_equality(node):
        return None
    return node if (node.feature, node.if_true) == (test.feature, test.if_true) else None


def refuse_lossy_merges(
    nodes: Nodes, first_weights: Mapping[int, float], *, starts_with_leaf: bool
) -> None:
    """ONNX Runtime merges two equalities in a chain if their true sides look alike to it.

    It drops the second test's rule for missing values, and that test's true side. If the model's
    first node is a leaf, that leaf receives the weights of the leaves that were dropped.
    """
    for test in nodes.values():
        if not _is_equality(test):
            continue
        link = nodes.get(test.if_false)
        if not _is_equality(link) or link.feature != test.feature:
            continue
        pairs = _pairs_if_alike(nodes, first_weights, test.if_true, link.if_true)
        if pairs is None:
            continue
        loses_missing = link.missing_true and not test.missing_true
        if loses_missing or (pairs and starts_with_leaf) or not all(starmap(_is_copy, pairs)):
            raise UnsupportedError(
                f"this chain of equalities on feature {test.feature} is not supported, because ONNX"
                " Runtime may merge its tests and then predict otherwise than the file says"
            )


def _is_equality(node: Leaf | Test | None) -> TypeGuard[Test]:
    return isinstance(node, Test) and node.mode in ("EQ", "MEMBER")


def _pairs_if_alike(
    nodes: Nodes, first_weights: Mapping[int, float], one: int, other: int
) -> list[tuple[Leaf | Test, Leaf | Test]] | None:
    """The distinct nodes that match in two subtrees, or None if ONNX Runtime tells them apart.

    It compares the tests but not their missing values, and only the first weight of each leaf.
    """
    pending, pairs = [(one, other)], {}
    while pending:
        one, other = pending.pop()
        if one == other or (one, other) in pairs:
            continue
        first, second = pairs[one, other] = nodes[one], nodes[other]
        if isinstance(first, Test) and isinstance(second, Test):
            if _comparison(first) != _comparison(second):
                return None
            pending += (first.if_true, second.if_true), (first.if_false, second.if_false)
        elif type(first) is not type(second) or first_weights.get(one) != first_weights.get(other):
            return None
    return list(pairs.values())


def _comparison(test: Test) -> tuple[int, str, Sequence[float]]:
    return test.feature, test.mode, test.values


def _is_copy(one: Leaf | Test, other: Leaf | Test) -> bool:
    """Whether two nodes that look alike also agree in what ONNX Runtime overlooks."""
    if isinstance(one, Test) and isinstance(other, Test):
        return one.missing_true == other.missing_true
    return one == other
