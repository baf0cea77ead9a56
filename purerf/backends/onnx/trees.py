"""The trees of both generations of ONNX's operators, as ONNX Runtime evaluates them."""

from collections import defaultdict
from functools import partial
from itertools import takewhile
from math import isfinite, isnan
from typing import Any, TypeAlias

from purerf.backends.building import at_most, require
from purerf.backends.float32 import lowered
from purerf.backends.onnx.chains import Nodes, Test, join_chains, refuse_lossy_merges
from purerf.backends.onnx.graph import Ensemble
from purerf.files.models.numbered_nodes import NumberedNode, checked_tree, checked_trees, each_tree
from purerf.spec.questions import OneOf
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import Leaf, Tree

# The newer operator numbers the comparisons that the older ones name.
_MODES = ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER")


# For each tree and leaf, the weight that it adds to each score that it mentions.
LeafWeights: TypeAlias = dict[tuple[int, int], dict[int, float]]


def leaf_weights(attributes: dict[str, Any], prefix: str, output_count: int) -> LeafWeights:
    """The older operators list these apart from the nodes. `prefix` is "class" or "target"."""
    columns = (attributes[f"{prefix}_{name}"] for name in ("treeids", "nodeids", "ids", "weights"))
    weights: LeafWeights = defaultdict(dict)
    for tree, node, score, weight in zip(*columns, strict=True):
        require(0 <= score < output_count, f"there is no output {score}")
        if score in weights[tree, node]:
            raise UnsupportedError("an ONNX leaf with two weights for one output is not supported")
        weights[tree, node][score] = weight
    return dict(weights)


def older_trees(ensemble: Ensemble, weights: LeafWeights, score_count: int) -> list[Tree]:
    """Each node has a tree and a number. A tree's first node is its root."""
    trees: dict[int, Nodes] = defaultdict(dict)
    columns = "treeids nodeids featureids modes values truenodeids falsenodeids"
    for tree, number, feature, mode, value, yes, no, missing in _rows(ensemble, columns):
        require(number not in trees[tree], f"tree {tree}, node {number}: it is listed twice")
        if mode == "LEAF":
            own = weights.get((tree, number), {})
            leaf_value = tuple([own.get(score, 0.0) for score in range(score_count)])
            trees[tree][number] = Leaf(leaf_value, 0, 0.0)
        else:
            comparison = mode.removeprefix("BRANCH_")
            trees[tree][number] = Test(feature, comparison, [value], bool(missing), yes, no)
    for tree, number in weights:
        is_leaf = isinstance(trees.get(tree, {}).get(number), Leaf)
        require(is_leaf, f"tree {tree}, node {number}: it has a weight, but there is no such leaf")
    first_weights: dict[int, dict[int, float]] = defaultdict(dict)
    for (tree, number), own in weights.items():
        first_weights[tree][number] = next(iter(own.values()))
    starts_with_leaf = ensemble.attributes["nodes_modes"][:1] == ["LEAF"]
    for tree, nodes in trees.items():
        refuse_lossy_merges(nodes, first_weights[tree], starts_with_leaf=starts_with_leaf)
    return each_tree(partial(_older_tree, cast=ensemble.is_float32), trees.values())


def _older_tree(nodes: Nodes, *, cast: bool) -> Tree:
    root = next(iter(nodes))
    join_chains(nodes)
    return checked_tree(partial(_node, nodes, cast=cast), nodes, root)


def newer_trees(ensemble: Ensemble) -> list[Tree]:
    """Branches and leaves are in separate lists, which all trees share. Leaf i is numbered ~i."""
    attributes = ensemble.attributes
    require(not any(attributes["leaf_targetids"]), "a leaf adds to an output that does not exist")
    weights = enumerate(attributes["leaf_weights"])
    nodes: Nodes = {~at: Leaf((weight,), 0, 0.0) for at, weight in weights}
    members = iter(attributes.get("membership_values", ()))
    rows = _rows(ensemble, "featureids modes splits truenodeids trueleafs falsenodeids falseleafs")
    for at, (feature, mode, value, yes, yes_leaf, no, no_leaf, missing) in enumerate(rows):
        values = [value]
        if _MODES[mode] == "MEMBER":  # Each set of members ends with a NaN.
            values = list(takewhile(lambda member: not isnan(member), members))
        sides = ~yes if yes_leaf else yes, ~no if no_leaf else no
        nodes[at] = Test(feature, _MODES[mode], values, bool(missing), *sides)
    first_weights = {~at: weight for at, weight in enumerate(attributes["leaf_weights"])}
    refuse_lossy_merges(nodes, first_weights, starts_with_leaf=False)
    roots = [_real_root(nodes, root) for root in attributes["tree_roots"]]
    join_chains(nodes)
    return checked_trees(partial(_node, nodes, cast=ensemble.is_float32), nodes, roots)


def _rows(ensemble: Ensemble, names: str) -> list[tuple[Any, ...]]:
    """For each node, the named attributes and then whether a missing value counts as true."""
    columns = [ensemble.attributes[f"nodes_{name}"] for name in names.split()]
    missing = ensemble.attributes.get("nodes_missing_value_tracks_true") or [0] * len(columns[0])
    return list(zip(*columns, missing, strict=True))


def _real_root(nodes: Nodes, root: int) -> int:
    """A tree of one leaf is written as a branch with that leaf on both sides. Drop the branch."""
    node = nodes[root]
    if isinstance(node, Test) and node.if_true == node.if_false:
        del nodes[root]
        return node.if_true
    return root


def _node(nodes: Nodes, number: int, *, cast: bool) -> NumberedNode:
    node = nodes[number]
    if isinstance(node, Leaf):
        return node
    feature, mode, values, missing_true, yes, no = node
    require(mode in _MODES, f"there is no comparison {mode!r}")
    if mode in ("MEMBER", "NEQ"):
        require(all(map(isfinite, values)), "its category is not finite")
        if mode == "NEQ":  # NaN differs from everything, whatever the node says.
            return OneOf(feature, frozenset(values), missing_left=False), no, yes
        return OneOf(feature, frozenset(values), missing_true), yes, no
    require(not isnan(values[0]), "its threshold is not a number")
    threshold = lowered(values[0], strict=mode in ("LT", "GTE"), cast=cast)
    if mode in ("LEQ", "LT"):
        return at_most(feature, threshold, missing_true, yes, no)
    return at_most(feature, threshold, not missing_true, no, yes)
