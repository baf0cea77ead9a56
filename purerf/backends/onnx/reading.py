"""ONNX tree ensembles of both generations, as ONNX Runtime evaluates them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from math import isfinite, isnan
from typing import Any, NamedTuple

from purerf.backends.building import (
    Fork,
    at_most,
    counted,
    features_of,
    labels_of,
    reading,
    require,
    tree_from,
)
from purerf.backends.float32 import lowered
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.backends.onnx.graph import Ensemble, ensemble_of
from purerf.backends.recipe import Recipe, amended
from purerf.spec.data import Label, Schema
from purerf.spec.errors import UnsupportedError
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree, leaves

LIBRARY = "ONNX"

# The newer operator numbers what the older ones name.
_MODES = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"]
_AGGREGATES = ["AVERAGE", "SUM", "MIN", "MAX"]
_TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"]


class Test(NamedTuple):
    """A branch as ONNX stores it."""

    feature: int
    mode: str
    values: Sequence[float]
    missing_true: bool
    if_true: int
    if_false: int


def read(model: Any, given_parameters: Mapping[str, Any]) -> Imported:
    """A `ModelProto`, or its bytes."""
    with reading("ONNX model"):
        ensemble = ensemble_of(model)
        given = ensemble.attributes
        if ensemble.operator == "TreeEnsemble":
            aggregate = _AGGREGATES[given.get("aggregate_function", 1)]
            transform, labels = _TRANSFORMS[given.get("post_transform", 0)], labels_of([])
            trees = _newer_trees(ensemble)
        else:
            aggregate, transform = (
                given.get("aggregate_function", "SUM"),
                given.get("post_transform", "NONE"),
            )
            labels = labels_of(
                given.get("classlabels_strings") or given.get("classlabels_int64s", ())
            )
            trees = _older_trees(ensemble, len(labels))
        if not labels and counted(given["n_targets"], "targets") != 1:
            raise UnsupportedError("an ONNX regressor with several targets is not supported")
        if aggregate not in ("SUM", "AVERAGE"):
            raise UnsupportedError(f"ONNX's aggregate function {aggregate} is not supported")
        require(trees, "it has no trees")
        scores = len(leaves(trees[0])[0].value)
        divisor = len(trees) if aggregate == "AVERAGE" else 1
        base = [value * divisor for value in given.get("base_values") or [0.0] * scores]
        if len(base) != scores or not all(map(isfinite, base)):
            raise UnsupportedError(f"ONNX base values {base} for {scores} scores are not supported")
        features = features_of(None, ensemble.width, trees, {})
        coded = [index for index, feature in enumerate(features) if feature.kind != "numeric"]
        return Imported(
            Schema(features, labels),
            tuple(base),
            tuple(trees),
            Source(LIBRARY, single_inputs=ensemble.single),
            Arithmetic(_link(transform, labels, trees), divisor=divisor, single=ensemble.single),
            tuple(Reading(index, "single") for index in coded if ensemble.single),
            amended(Recipe(refused="ONNX, which records nothing about training"), given_parameters),
        )


def _link(transform: str, labels: Sequence[Label], trees: Sequence[Tree]) -> Link:
    """With one score for two labels, ONNX Runtime guesses its meaning from the leaves' signs."""
    values = [leaf.value for tree in trees for leaf in leaves(tree)]
    if len(labels) == 2 and len(values[0]) == 1:
        signed = min(values)[0] < 0
        if transform != ("LOGISTIC" if signed else "NONE"):
            raise UnsupportedError(
                f"a two-label ONNX classifier with {transform} and {'some' if signed else 'no'}"
                " negative leaves is not supported: ONNX Runtime's labels or shares are unsound"
            )
    elif transform not in (("NONE", "SOFTMAX", "LOGISTIC") if labels else ("NONE",)):
        raise UnsupportedError(f"ONNX's post transform {transform} is not supported here")
    links: dict[str, Link] = {"NONE": "identity", "SOFTMAX": "softmax", "LOGISTIC": "logistic"}
    return links[transform]


def _older_trees(ensemble: Ensemble, classes: int) -> list[Tree]:
    given, prefix = ensemble.attributes, "class" if classes else "target"
    names = [f"{prefix}_{name}" for name in ("treeids", "nodeids", "ids", "weights")]
    scores = 1 if classes == 2 and len(set(given["class_ids"])) == 1 else classes or 1
    values: dict[tuple[int, int], list[float]] = defaultdict(lambda: [0.0] * scores)
    for tree, number, score, weight in zip(*(given[name] for name in names), strict=True):
        require(0 <= score < (classes or 1), f"there is no output {score}")
        values[tree, number][score % scores] += weight

    names = ["treeids", "nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids"]
    tracks = given.get("nodes_missing_value_tracks_true") or [0] * len(given["nodes_nodeids"])
    nodes: dict[int, dict[int, Leaf | Test]] = defaultdict(dict)
    for tree, number, feature, mode, value, yes, no, missing in zip(
        *(given[f"nodes_{name}"] for name in names), tracks, strict=True
    ):
        require(number not in nodes[tree], f"node {number} is there twice")
        test = Test(feature, mode.removeprefix("BRANCH_"), [value], bool(missing), yes, no)
        nodes[tree][number] = Leaf(tuple(values[tree, number]), 0, 0.0) if mode == "LEAF" else test
    return [
        tree_from(_forks(one.__getitem__, ensemble.single), range(max(one) + 1), next(iter(one)))
        for one in nodes.values()
    ]


def _newer_trees(ensemble: Ensemble) -> list[Tree]:
    """Branches and leaves are in separate lists. Here, leaf i is numbered ~i."""
    given = ensemble.attributes
    nodes: dict[int, Leaf | Test] = {
        ~at: Leaf((w,), 0, 0.0) for at, w in enumerate(given["leaf_weights"])
    }
    members = iter(given.get("membership_values", ()))
    names = [
        "featureids",
        "modes",
        "splits",
        "truenodeids",
        "trueleafs",
        "falsenodeids",
        "falseleafs",
    ]
    tracks = given.get("nodes_missing_value_tracks_true") or [0] * len(given["nodes_modes"])
    stored = zip(*(given[f"nodes_{name}"] for name in names), tracks, strict=True)
    for at, (feature, mode, value, yes, yes_leaf, no, no_leaf, missing) in enumerate(stored):
        values = [value]
        if _MODES[mode] == "MEMBER":  # Each set of members ends with a NaN.
            values = list(takewhile(lambda member: not isnan(member), members))
        sides = ~yes if yes_leaf else yes, ~no if no_leaf else no
        nodes[at] = Test(feature, _MODES[mode], values, bool(missing), *sides)
    numbers = range(min(nodes), max(nodes) + 1)
    roots = [_first_real(nodes, root) for root in given["tree_roots"]]
    return [tree_from(_forks(nodes.__getitem__, ensemble.single), numbers, root) for root in roots]


def _first_real(nodes: dict[int, Leaf | Test], root: int) -> int:
    """A tree of one leaf is written as a branch with that leaf on both sides."""
    node = nodes[root]
    return node.if_true if isinstance(node, Test) and node.if_true == node.if_false else root


def _forks(node_at: Callable[[int], Leaf | Test], cast: bool) -> Callable[[int], Leaf | Fork]:
    def fork(number: int) -> Leaf | Fork:
        test = node_at(number)
        if isinstance(test, Leaf):
            return test
        feature, mode, values, missing_true, yes, no = test
        if mode in ("EQ", "MEMBER"):
            return _subset(node_at, test)
        require(not isnan(values[0]), f"node {number} has no threshold")
        if mode == "NEQ":  # NaN differs from everything, whatever the node says.
            return OneOf(feature, frozenset(values), False), no, yes
        require(mode in _MODES, f"there is no comparison {mode}")
        threshold = lowered(values[0], strict=mode in ("LT", "GTE"), cast=cast)
        if mode in ("LEQ", "LT"):
            return at_most(feature, threshold, missing_true, yes, no)
        return at_most(feature, threshold, not missing_true, no, yes)

    return fork


def _subset(node_at: Callable[[int], Leaf | Test], test: Test) -> Fork:
    """Converters write a set as a chain of equalities that all lead to one node."""
    members, missing_true, seen = set(test.values), test.missing_true, {test.if_false}
    while isinstance(link := node_at(test.if_false), Test) and (
        (link.feature, link.mode, link.if_true) == (test.feature, "EQ", test.if_true)
    ):
        require(link.if_false not in seen, f"node {link.if_false} is reached twice")
        seen.add(link.if_false)
        members.update(link.values)
        missing_true, test = missing_true or link.missing_true, link
    require(all(map(isfinite, members)), "a category is not finite")
    return OneOf(test.feature, frozenset(members), missing_true), test.if_true, test.if_false
