"""Read one saved tree: a flat list of nodes that point to their children by position."""

from collections.abc import Sequence
from functools import partial
from math import inf, nextafter
from reprlib import repr as brief

from purerf.files.models.numbered_nodes import (
    NumberedNode,
    check_sum_is_one,
    checked_tree,
    each_tree,
)
from purerf.files.models.strict_json import Document, fields, index, number, numbers, typed
from purerf.files.models.tree_lines import TreeLine, line_reader
from purerf.spec.data import Category, Number, Schema
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.errors import ModelFileError
from purerf.spec.tree import Leaf, Tree, leaves

_LEAF = ("value", "count", "cover")
_BRANCH = ("feature", "missing", "left", "right")


def trees_from(
    document: Document, schema: Schema, count: int, *, lenient: bool = False
) -> tuple[Tree, ...]:
    """The trees of a saved model, which should be so many.

    If lenient, a node may leave out its count, its cover or its side for missing values, a
    branch may ask `below`, and a leaf may hold any numbers.
    """
    listed = typed(document["trees"], list, "trees")
    if len(listed) != count or not count:
        raise ModelFileError(
            f"there are {len(listed)} trees, and there should be {count or 'some'}"
        )
    categories = [frozenset(feature.categories) for feature in schema.features]
    if isinstance(listed[0], TreeLine):
        value_from = partial(_value, schema=schema, lenient=lenient)
        question_from = partial(_question, schema=schema, categories=categories)
        return tuple(map(line_reader(schema, value_from, question_from, imported=lenient), listed))
    return tuple(each_tree(lambda nodes: _tree(nodes, schema, categories, lenient=lenient), listed))


def _tree(
    value: object, schema: Schema, categories: Sequence[frozenset[Category]], *, lenient: bool
) -> Tree:
    nodes = typed(value, list, "its nodes")
    if not nodes:
        raise ModelFileError("it has no nodes")

    def node_at(position: int) -> NumberedNode:
        node = typed(nodes[position], dict, "it")
        if "value" in node:
            leaf = {"count": 0, "cover": 0} | node if lenient else node
            return _leaf(leaf, schema, lenient=lenient)
        question = _question(_in_full(node) if lenient else node, schema, categories)
        size = len(nodes)
        return question, index(node["left"], size, "left"), index(node["right"], size, "right")

    tree = checked_tree(node_at, range(len(nodes)))
    if not lenient:
        check_sum_is_one([leaf.cover for leaf in leaves(tree)], "the covers")
    return tree


def _in_full(branch: Document) -> Document:
    """A number is `below` a float if it is at most the float before that one."""
    branch = {"missing": "right"} | branch
    if "below" in branch and "threshold" not in branch:
        bound = _threshold(branch.pop("below"), "below")
        threshold = nextafter(bound, -inf)
        branch["threshold"] = "-Infinity" if threshold == -inf else threshold
    return branch


def _threshold(given: object, what: str) -> Number:
    return float(str(given)) if given in ("-Infinity", "Infinity") else number(given, what)


def _leaf(node: Document, schema: Schema, *, lenient: bool) -> Leaf:
    fields(node, _LEAF, "the leaf")
    value = _value(node["value"], schema, lenient=lenient)
    return Leaf(value, typed(node["count"], int, "count"), float(number(node["cover"], "cover")))


def _value(given: object, schema: Schema, *, lenient: bool) -> Output:
    size = len(typed(given, list, "value")) if lenient else schema.output_size
    value = numbers(given, "value", size or 1)
    if schema.labels:
        number(min(value), "a class probability", least=0)
        check_sum_is_one(value, "the class probabilities")
    return value


def _question(
    node: Document, schema: Schema, categories: Sequence[frozenset[Category]]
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
        return AtMost(position, _threshold(node[test], test), missing_left)
    members = typed(node[test], list, test)
    for member in members:
        if type(member) not in (str, int, float) or member not in categories[position]:
            raise ModelFileError(
                f"the member {brief(member)} is not among the feature's categories"
            )
    return OneOf(position, frozenset(members), missing_left)
