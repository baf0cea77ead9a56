"""Read one saved tree: a flat list of nodes that point to their children by position."""

from collections.abc import Sequence
from reprlib import repr as brief
from typing import Any

from purerf.files.models.strict_json import fields, index, number, numbers, typed
from purerf.spec.data import Category, Schema
from purerf.spec.errors import ModelFileError
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.tree import Leaf, Tree, leaves, unfold

# Shares are rounded, perhaps to single precision by another writer, so they add up only nearly.
SUM_TOLERANCE = 1e-6

_LEAF = ("value", "count", "cover")
_BRANCH = ("feature", "missing", "left", "right")


def trees_from(
    document: dict[str, Any], schema: Schema, count: int, lenient: bool = False
) -> tuple[Tree, ...]:
    """The trees of a saved model, which should be so many.

    If lenient, a node may leave out its count, its cover or its side for missing values, and a
    leaf may hold any numbers.
    """
    listed = typed(document["trees"], list, "trees")
    if len(listed) != count or not count:
        raise ModelFileError(
            f"there are {len(listed)} trees, and there should be {count or 'some'}"
        )
    categories = [frozenset(feature.categories) for feature in schema.features]
    return tuple(
        _tree(nodes, schema, categories, place, lenient) for place, nodes in enumerate(listed)
    )


def _tree(
    value: object,
    schema: Schema,
    categories: Sequence[frozenset[Category]],
    place: int,
    lenient: bool,
) -> Tree:
    """Node 0 is the root, and every node must be reached from it exactly once."""
    nodes = typed(value, list, f"tree {place}")
    reached: set[int] = set()

    def step(position: int) -> Leaf | tuple[Question, int, int]:
        try:
            if position in reached:
                raise ModelFileError("it is reached twice, through a cycle or a shared child")
            reached.add(position)
            node = typed(nodes[position], dict, "it")
            if "value" in node:
                return _leaf({"count": 0, "cover": 0} | node if lenient else node, schema, lenient)
            question = _question(
                {"missing": "right"} | node if lenient else node, schema, categories
            )
            size = len(nodes)
            return question, index(node["left"], size, "left"), index(node["right"], size, "right")
        except ModelFileError as error:
            raise ModelFileError(f"tree {place}, node {position}: {error}") from None

    if not nodes:
        raise ModelFileError(f"tree {place} has no nodes")
    tree = unfold(step, 0)
    if len(reached) < len(nodes):
        stray = min(set(range(len(nodes))) - reached)
        raise ModelFileError(f"tree {place}, node {stray}: it is not reached from the root")
    if not lenient:
        _check_whole([leaf.cover for leaf in leaves(tree)], f"tree {place}: the covers")
    return tree


def _check_whole(shares: Sequence[float], what: str) -> None:
    if abs(sum(shares) - 1) > SUM_TOLERANCE:
        raise ModelFileError(f"{what} add up to {sum(shares)}, and not to 1")


def _leaf(node: dict[str, Any], schema: Schema, lenient: bool) -> Leaf:
    fields(node, _LEAF, "the leaf")
    size = len(typed(node["value"], list, "value")) if lenient else len(schema.labels)
    value = numbers(node["value"], "value", size or 1)
    if schema.labels:
        number(min(value), "a class share", least=0)
        _check_whole(value, "the class shares")
    number(typed(node["count"], int, "count"), "count", least=0)
    return Leaf(value, node["count"], float(number(node["cover"], "cover", 0, 1)))


def _question(
    node: dict[str, Any], schema: Schema, categories: Sequence[frozenset[Category]]
) -> Question:
    position = index(node.get("feature"), len(schema.features), "feature")
    test = "threshold" if schema.features[position].kind == "numeric" else "members"
    fields(node, (*_BRANCH, test) if test in node else _BRANCH, "the branch")
    if node["missing"] not in ("left", "right"):
        raise ModelFileError(f"missing must be 'left' or 'right', not {brief(node['missing'])}")
    missing_left = node["missing"] == "left"
    if test not in node:
        if not missing_left:
            raise ModelFileError(f"the branch lacks the field {test!r}")
        return IsMissing(position)
    if test == "threshold":
        threshold = (
            float(node[test])
            if node[test] in ("-Infinity", "Infinity")
            else number(node[test], test)
        )
        return AtMost(position, threshold, missing_left)
    members = typed(node[test], list, test)
    for member in members:
        if type(member) not in (str, int, float) or member not in categories[position]:
            raise ModelFileError(
                f"the member {brief(member)} is not among the feature's categories"
            )
    return OneOf(position, frozenset(members), missing_left)
