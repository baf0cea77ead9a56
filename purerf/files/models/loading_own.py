"""Read a saved model that purerf itself trained."""

import re
from collections.abc import Sequence
from reprlib import repr as brief
from typing import get_args

from purerf.api.fit import checked_vote
from purerf.api.isolation import MOST_SAMPLES
from purerf.api.objectives import SavedLoss
from purerf.api.parameters import one_of, whole
from purerf.api.settings import amended
from purerf.files.models.kinds import REQUIRED_SETTINGS, SavedKind
from purerf.files.models.loading_trees import trees_from
from purerf.files.models.schema import schema_from
from purerf.files.models.strict_json import Document, fields, numbers, typed
from purerf.spec.boosting.adaboost import Stop
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import AdaBoost, IsolationForest, Model, Training
from purerf.spec.data import Schema
from purerf.spec.forest_uses.isolation import anomaly_sum, average_path_length
from purerf.spec.impurity import Gini
from purerf.spec.keys import Key
from purerf.spec.predict import Vote
from purerf.spec.support.errors import ModelFileError
from purerf.spec.tree import Tree

FIELDS = ("format", "version", "model", "task", "target", "labels", "features", "trees")


def own_model(document: Document, kind: SavedKind) -> Model:
    """The model, without its gains."""
    known = [*FIELDS, "table", "targets", "parameters", "key", *kind.fields]
    fields({"table": None, "targets": []} | document, known, "the model")
    schema, settings = schema_from(document), _settings(document, kind)
    rounds = whole("n_estimators", settings.pop("n_estimators", 1), 1)
    vote = checked_vote(settings.pop("voting", "soft"), schema.task)
    untrained = Training(Gini(), key=_key(document["key"]), method=kind.method)
    training = amended(untrained, schema, settings)
    if "max_samples" in kind.settings and training.key is None:
        raise ModelFileError("a forest must have a key")
    if training.loss is not None:
        combination = _sum(document, schema, training.loss)
        # Its trees are regression trees, whatever the model's task.
        trees = trees_from(document, Schema(schema.features), rounds * len(combination.base))
        return kind.model_class(schema, trees, combination, training)
    trees = trees_from(document, schema, rounds)
    if kind.model_class is IsolationForest:
        return IsolationForest(schema, trees, _anomaly_sum(schema, trees, training), training)
    if kind.method != "adaboost":
        return kind.model_class(schema, trees, vote, training)
    one_of("the task of AdaBoost", schema.task, ["classification"])
    tree_weights = numbers(document["tree_weights"], "tree_weights", rounds)
    if min(tree_weights) <= 0:
        raise ModelFileError("every tree's weight must be above 0")
    stopped = one_of("stopped", document["stopped"], (None, *get_args(Stop)))
    return AdaBoost(schema, trees, Vote("hard", tree_weights), training, stopped=stopped)


def _settings(document: Document, kind: SavedKind) -> Document:
    settings = dict(typed(document["parameters"], dict, "parameters"))
    for name in (*REQUIRED_SETTINGS, *kind.settings):
        if name not in settings:
            raise ModelFileError(f"parameters lacks the field {name!r}")
    for name in {"method", "n_estimators", "voting", "max_samples"} - set(kind.settings):
        if name in settings:
            raise ModelFileError(f"parameters has an unknown field {name!r}")
    typed(settings["criterion"], str, "criterion")
    typed(settings["max_features"], int, "max_features")
    return settings


def _sum(document: Document, schema: Schema, loss: Loss) -> Sum:
    classes = len(schema.labels)
    links: list[Link] = ["identity", "exp"] if isinstance(loss, SavedLoss) else [loss.link]
    if classes:
        links = ["logistic" if classes == 2 else "softmax"]
    base = numbers(document["base"], "base", classes if classes > 2 else 1)
    return Sum(base, one_of("link", document["link"], links))


def _anomaly_sum(schema: Schema, trees: Sequence[Tree], training: Training) -> Sum:
    if schema.labels or schema.targets:
        raise ModelFileError("an isolation forest has neither labels nor targets")
    size = whole("max_samples", training.max_samples, 2)
    if size > MOST_SAMPLES:
        raise ModelFileError(f"max_samples may be at most {MOST_SAMPLES:,}, not {brief(size)}")
    return anomaly_sum(len(trees), float(average_path_length(size)))


def _key(value: object) -> Key | None:
    if value is None:
        return None
    digits = typed(value, str, "key")
    if not re.fullmatch("[0-9a-f]{32}([0-9a-f]{8})*", digits):
        raise ModelFileError(
            f"key must be 32 hexadecimal digits, and 8 more for each index, not {brief(digits)}"
        )
    return bytes.__new__(Key, bytes.fromhex(digits))
