"""scikit-learn's HistGradientBoosting, which shares no code with its other trees."""

from collections.abc import Callable, Sequence
from math import isnan
from typing import Any, TypeAlias

from purerf.backends.building import Fork, at_most, bits_set, share, tree_from
from purerf.backends.model import Arithmetic, Imported, Link, Reading, Source
from purerf.spec.data import Schema
from purerf.spec.questions import OneOf
from purerf.spec.tree import Leaf, Tree

SchemaOf: TypeAlias = Callable[[Sequence[Tree], dict[int, Sequence[Any]]], Schema]

_LINKS: dict[str, Link] = {
    "IdentityLink": "identity",
    "LogLink": "exp",
    "LogitLink": "logistic",
    "MultinomialLogit": "softmax",
}


def read(estimator: Any, schema_of: SchemaOf, source: Source) -> Imported:
    """It encodes its categories as positions, and moves their columns to the front."""
    flags = [False] * estimator.n_features_in_
    named: dict[int, Sequence[Any]] = {}
    if estimator.is_categorical_ is not None:
        flags = estimator.is_categorical_.tolist()
        encoded = estimator._preprocessor.named_transformers_["encoder"].categories_
        positions = [index for index, flag in enumerate(flags) if flag]
        named = {index: _categories(values.tolist()) for index, values in zip(positions, encoded)}
    columns = sorted(range(len(flags)), key=lambda index: not flags[index])
    trees = [_tree(one, columns, named) for turn in estimator._predictors for one in turn]
    return Imported(
        schema_of(trees, named),
        tuple(estimator._baseline_prediction.ravel().tolist()),
        tuple(trees),
        source,
        Arithmetic(_LINKS[type(estimator._loss.link).__name__], labels_by="scores"),
        tuple(Reading(index, "known") for index in named),
    )


def _categories(values: list[Any]) -> list[Any]:
    present = [
        value for value in values if isinstance(value, str) or not (value is None or isnan(value))
    ]
    return [value if isinstance(value, str) or value % 1 else int(value) for value in present]


def _tree(predictor: Any, columns: list[int], named: dict[int, Sequence[Any]]) -> Tree:
    nodes = [dict(zip(predictor.nodes.dtype.names, record)) for record in predictor.nodes.tolist()]

    def node(at: int) -> Leaf | Fork:
        found = nodes[at]
        if found["is_leaf"]:
            return Leaf((found["value"],), found["count"], share(found["count"], nodes[0]["count"]))
        feature, missing_left = columns[found["feature_idx"]], bool(found["missing_go_to_left"])
        if not found["is_categorical"]:
            return at_most(
                feature, found["num_threshold"], missing_left, found["left"], found["right"]
            )
        codes = bits_set(predictor.raw_left_cat_bitsets[found["bitset_idx"]].tolist())
        members = frozenset(named[feature][code] for code in codes)
        return OneOf(feature, members, missing_left), found["left"], found["right"]

    return tree_from(node, range(len(nodes)))
