"""An ONNX tree ensemble, in the forms for which ONNX Runtime's answers are consistent."""

from collections import Counter
from collections.abc import Sequence
from math import isfinite
from typing import Any

from attrs import evolve

from purerf.api.parameters import whole
from purerf.backends.backend import Given
from purerf.backends.building import (
    MAX_COLUMNS,
    column_count,
    features_of,
    imported,
    labels_of,
    reporting_damage,
    require,
    without_training,
)
from purerf.backends.folding import folded
from purerf.backends.onnx.graph import Ensemble, ensemble_of
from purerf.backends.onnx.outputs import with_operations
from purerf.backends.onnx.trees import LeafWeights, leaf_weights, newer_trees, older_trees
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import Forest, GradientBoosting, Model, source_of
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Schema
from purerf.spec.support.errors import ParameterError, UnsupportedError
from purerf.spec.support.source import Source
from purerf.spec.support.ties import LabelRule
from purerf.spec.tree import Leaf, Tree, leaves, preorder

LIBRARY = "ONNX"

# The newer operator numbers the choices that the older ones name.
_AGGREGATES = dict(enumerate(["AVERAGE", "SUM", "MIN", "MAX"]))
_TRANSFORMS = dict(enumerate(["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"]))
_LINKS: dict[str, Link] = {"NONE": "identity", "SOFTMAX": "softmax", "LOGISTIC": "logistic"}


def read(source: Any, given: Given) -> Model:
    """A `ModelProto`, or its bytes."""
    parameters = dict(given)
    stated = parameters.pop("n_features", None)
    stated = None if stated is None else whole("n_features", stated, 1)
    with reporting_damage("ONNX model"):
        ensemble = ensemble_of(source)
        model = _model(ensemble, None if ensemble.inputs else stated)
        if ensemble.inputs:
            names, columns, has_float32 = ensemble.inputs
            model = evolve(model, source=evolve(source_of(model), float32_only=has_float32))
            model = folded(model, names, columns)
    return without_training(model, "ONNX, which records nothing about training", parameters)


def _model(ensemble: Ensemble, stated_features: int | None) -> Model:
    attributes = ensemble.attributes
    classes = attributes.get("classlabels_strings") or attributes.get("classlabels_int64s", ())
    labels = labels_of(classes)
    require(bool(labels) == ensemble.operator.endswith("Classifier"), "its labels are misplaced")
    if not labels and column_count(attributes["n_targets"], "targets") != 1:
        raise UnsupportedError("an ONNX regressor with several targets is not supported")
    trees = _trees(ensemble, len(labels))
    require(trees, "it has no trees")
    solutions = [Solution(tree) for tree in trees]
    features = features_of(None, _feature_count(ensemble, trees, stated_features), solutions, {})
    coded = [index for index, feature in enumerate(features) if feature.kind != "numeric"]
    combination = with_operations(_sum(ensemble, trees, len(labels)), ensemble.after)
    is_float32 = ensemble.is_float32
    # The older operators round their outputs to float32, even if they add in doubles.
    rounds_outputs = not is_float32 and ensemble.operator != "TreeEnsemble"
    facts = (("float32_outputs", True),) if rounds_outputs else ()
    return imported(
        Forest if combination.divisor > 1 else GradientBoosting,
        Schema(features, labels),
        solutions,
        combination,
        Source(LIBRARY, float32_inputs=is_float32, float32_only=is_float32, settings=facts),
        [Reading(index, "float32") for index in coded if is_float32],
    )


def _trees(ensemble: Ensemble, label_count: int) -> list[Tree]:
    if ensemble.operator == "TreeEnsemble":
        return newer_trees(ensemble)
    if not label_count:
        return older_trees(ensemble, leaf_weights(ensemble.attributes, "target", 1), 1)
    weights = leaf_weights(ensemble.attributes, "class", label_count)
    if _has_opposite_weights(ensemble, weights):
        return older_trees(ensemble, {leaf: {0: own[1]} for leaf, own in weights.items()}, 1)
    if label_count <= 2:
        if label_count == 1 or any(ensemble.attributes["class_ids"]):
            raise _inconsistent("one label" if label_count == 1 else "weights for its second label")
        return older_trees(ensemble, weights, 1)
    trees = older_trees(ensemble, weights, label_count)
    if not (ensemble.attributes.get("base_values") or _winner_has_weight(ensemble, weights, trees)):
        raise _inconsistent("no base values, and classes that some rows get no weight for")
    return trees


def _has_opposite_weights(ensemble: Ensemble, weights: LeafWeights) -> bool:
    """CatBoost gives a score to the second of two labels, and its negative to the first.

    ONNX Runtime then answers 0 or 1 for any labels that are numbers.
    """
    attributes = ensemble.attributes
    names, numbers = (attributes.get(f"classlabels_{kind}", ()) for kind in ("strings", "int64s"))
    return (
        (len(names) == 2 or numbers == [0, 1])
        and attributes.get("post_transform") == "LOGISTIC"
        and not attributes.get("base_values")
        and all(len(own) == 2 and own[0] == -own[1] for own in weights.values())
    )


def _winner_has_weight(ensemble: Ensemble, weights: LeafWeights, trees: Sequence[Tree]) -> bool:
    """ONNX Runtime picks its label only among the classes that a row's leaves give a weight to.

    That is harmless if the best score is always above zero, or if every class always has a weight.
    """
    values = [[leaf.value for leaf in leaves(tree)] for tree in trees]
    none_negative = all(min(value) >= 0 for tree in values for value in tree)
    if none_negative and any(all(map(any, tree)) for tree in values):
        return True
    leaf_counts = dict(zip(dict.fromkeys(ensemble.attributes["nodes_treeids"]), map(len, values)))
    mentions = Counter((tree, score) for (tree, _), own in weights.items() for score in own)
    always = {score for (tree, score), count in mentions.items() if count == leaf_counts[tree]}
    return len(always) == len(values[0][0])


def _inconsistent(form: str) -> UnsupportedError:
    return UnsupportedError(
        f"an ONNX classifier with {form} is not supported, because ONNX Runtime's labels need not"
        " follow from its probabilities"
    )


def _feature_count(ensemble: Ensemble, trees: Sequence[Tree], stated: int | None) -> int:
    """If the graph does not say, the last feature is the last one that a tree asks about."""
    if ensemble.feature_count:
        if stated not in (None, ensemble.feature_count):
            raise ParameterError(
                f"n_features is {stated}, but the model's is {ensemble.feature_count}"
            )
        return ensemble.feature_count
    nodes = (node for tree in trees for node in preorder(tree))
    needed = 1 + max((node.feature for node in nodes if not isinstance(node, Leaf)), default=0)
    if stated and not needed <= stated <= MAX_COLUMNS:
        raise ParameterError(f"n_features must be from {needed} to {MAX_COLUMNS}, not {stated}")
    return column_count(stated or needed, "features")


def _sum(ensemble: Ensemble, trees: Sequence[Tree], label_count: int) -> Sum:
    aggregate = ensemble.attributes.get("aggregate_function", "SUM")
    transform = ensemble.attributes.get("post_transform", "NONE")
    if ensemble.operator == "TreeEnsemble":
        aggregate, transform = (
            _AGGREGATES.get(aggregate, aggregate),
            _TRANSFORMS.get(transform, transform),
        )
    if aggregate not in ("SUM", "AVERAGE"):
        raise UnsupportedError(f"ONNX's aggregate function {aggregate!r} is not supported")
    if transform not in (_LINKS if label_count else ["NONE"]):
        raise UnsupportedError(f"ONNX's post transform {transform!r} is not supported here")
    # ONNX Runtime guesses what a lone score for two labels means from the leaves' signs.
    if label_count == 2 and not any(ensemble.attributes["class_ids"]):
        is_signed = any(leaf.value[0] < 0 for tree in trees for leaf in leaves(tree))
        if transform != ("LOGISTIC" if is_signed else "NONE"):
            some = "some" if is_signed else "no"
            raise _inconsistent(f"two labels, {transform} and {some} negative leaves")
    score_count, divisor = (
        len(leaves(trees[0])[0].value),
        len(trees) if aggregate == "AVERAGE" else 1,
    )
    base = ensemble.attributes.get("base_values") or [0.0] * score_count
    if len(base) != score_count or not all(map(isfinite, base)):
        raise UnsupportedError(
            f"ONNX base values {base} for {score_count} scores are not supported"
        )
    scores = tuple(value * divisor for value in base)
    # ONNX Runtime picks its label before the link, which can round two scores to one probability.
    labels_by: LabelRule = "probabilities" if transform == "NONE" else "scores"
    return Sum(
        scores, _LINKS[transform], divisor=divisor, float32=ensemble.is_float32, labels_by=labels_by
    )
