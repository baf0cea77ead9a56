"""Read the fields that are particular to each kind of saved model."""

import re
from collections.abc import Callable, Sequence
from reprlib import repr as brief
from typing import Any, TypeAlias, cast, get_args

from attrs import evolve, fields_dict

from purerf.api import parameters as check
from purerf.files.models.loading_trees import trees_from
from purerf.files.models.strict_json import fields, numbers, typed
from purerf.spec.adaboost import AdaBoost, Stop
from purerf.spec.boost import GradientBoosting
from purerf.spec.data import Schema
from purerf.spec.errors import ModelFileError
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.keys import Key
from purerf.spec.models import Model
from purerf.spec.parameters import Growth, Splitter

Document: TypeAlias = dict[str, Any]

_GROWTH = list(fields_dict(Growth))


def _tree(document: Document, schema: Schema) -> DecisionTree:
    growth, _ = _parameters(document, schema, [])
    return DecisionTree(schema, growth, _key(document), *trees_from(document, schema, 1))


def _forest(document: Document, schema: Schema) -> Forest:
    growth, given = _parameters(document, schema, ["n_estimators", "max_samples", "voting"])
    draws, key = given["max_samples"], _key(document)
    rows = 1 if draws is None else check.whole("max_samples", draws, 1)
    bagging = check.checked_bagging(schema, rows, draws is not None, draws, given["voting"])
    if key is None:
        raise ModelFileError("a forest must have a key")
    return Forest(schema, growth, bagging, key, trees_from(document, schema, given["n_estimators"]))


def _gradient_boosting(document: Document, schema: Schema) -> GradientBoosting:
    numeric = Schema(schema.features)  # Its trees are regression trees, whatever its task.
    growth, given = _parameters(document, numeric, ["n_estimators", "learning_rate", "subsample"])
    boosting = check.checked_boosting(given["learning_rate"], given["subsample"])
    base = numbers(document["base"], "base", len(schema.labels) if len(schema.labels) > 2 else 1)
    trees = trees_from(document, numeric, given["n_estimators"] * len(base))
    return GradientBoosting(schema, base, trees, growth, boosting, _key(document))


def _adaboost(document: Document, schema: Schema) -> AdaBoost:
    check.one_of("the task of AdaBoost", schema.task, ["classification"])
    growth, given = _parameters(document, schema, ["n_estimators", "learning_rate"])
    rate = check.checked_boosting(given["learning_rate"]).learning_rate
    trees = trees_from(document, schema, given["n_estimators"])
    says = numbers(document["says"], "says", len(trees))
    if min(says) <= 0:
        raise ModelFileError("every say must be above 0")
    stopped = check.one_of("stopped", document["stopped"], (None, *get_args(Stop)))
    return AdaBoost(schema, growth, rate, _key(document), trees, says, stopped)


def _parameters(document: Document, schema: Schema, more: Sequence[str]) -> tuple[Growth, Document]:
    given = fields(document["parameters"], [*_GROWTH, *more], "parameters")
    typed(given["criterion"], str, "criterion")
    typed(given["max_features"], int, "max_features")
    check.whole("n_estimators", given.get("n_estimators", 1), 1)
    options = {name: given[name] for name in _GROWTH if name != "splitter"}
    growth = check.checked_growth(schema, cast(check.GrowthOptions, options))
    splitter = check.one_of("splitter", given["splitter"], get_args(Splitter))
    return evolve(growth, splitter=splitter), given


def _key(document: Document) -> Key | None:
    if document["key"] is None:
        return None
    digits = typed(document["key"], str, "key")
    if not re.fullmatch("[0-9a-f]{32}([0-9a-f]{8})*", digits):
        raise ModelFileError(
            f"key must be 32 hexadecimal digits, and 8 more for each index, not {brief(digits)}"
        )
    return bytes.__new__(Key, bytes.fromhex(digits))


# For each kind, its reader and the fields that it adds to those of every model.
KINDS: dict[str, tuple[Callable[[Document, Schema], Model], list[str]]] = {
    "tree": (_tree, ["parameters", "key"]),
    "forest": (_forest, ["parameters", "key"]),
    "gradient_boosting": (_gradient_boosting, ["parameters", "key", "base"]),
    "adaboost": (_adaboost, ["parameters", "key", "says", "stopped"]),
}
