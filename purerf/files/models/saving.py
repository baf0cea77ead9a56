"""Write a model as JSON. `docs/model-format.md` describes the format."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from math import isinf

from attrs import asdict

from purerf.api.predict import check_model
from purerf.api.settings import settings_of
from purerf.files.atomic import FilePath, write_atomically
from purerf.files.models.kinds import KINDS, REQUIRED_SETTINGS, kind_of
from purerf.files.models.schema import schema_as_json
from purerf.files.models.tree_lines import AFTER_TREES, BEFORE_TREES, BETWEEN_TREES
from purerf.spec.complete_models.model import AdaBoost, IsolationForest, Model, Training
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Schema
from purerf.spec.impurity import Gini
from purerf.spec.predict import Vote
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.support.source import Source
from purerf.spec.tree import Leaf, Tree, preorder

FORMAT = "purerf"
VERSION = 3
OPENING = b'{\n"format":"purerf",'  # How `dumps` begins.


def dumps(model: Model) -> str:
    """Strict JSON in ASCII, with a line for each tree. One model always gives the same text."""
    check_model(model)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "model": "imported" if model.source else kind_of(model),
        **schema_as_json(model.schema),
        **(_imported_fields(model, model.source) if model.source else _own_fields(model)),
        **({} if model.gains is None else {"gains": model.gains}),
    }
    fields = [f"{_text(name)}:{_text(value)}" for name, value in header.items()]
    trees = BETWEEN_TREES.join(_text(_nodes(tree, model.schema)) for tree in model.trees)
    return "{\n" + ",\n".join(fields) + BEFORE_TREES + trees + AFTER_TREES


def save(model: Model, path: FilePath) -> None:
    """Write `dumps(model)` to a file. If that fails, an older file there is left whole."""
    write_atomically(path, dumps(model))


def _text(value: object) -> str:
    return json.dumps(value, allow_nan=False, check_circular=False, separators=(",", ":"))


def _parameters(training: Training, required: Sequence[str] = ()) -> dict[str, object]:
    """The required settings, and then every other that is not at its default."""
    settings, defaults = settings_of(training), settings_of(Training(Gini()))
    changed = [
        name for name in settings if name not in defaults or settings[name] != defaults[name]
    ]
    return {name: settings.get(name) for name in [*required, *changed]}


def _own_fields(model: Model) -> Mapping[str, object]:
    kind, combination, key = KINDS[kind_of(model)], model.combination, model.training.key
    parameters = _parameters(model.training, [*REQUIRED_SETTINGS, *kind.settings])
    parameters.pop("method", None)  # The model's kind implies it.
    if "n_estimators" in kind.settings:
        parameters["n_estimators"] = model.rounds
    fields = {"parameters": parameters, "key": key and key.hex()}
    if isinstance(model, IsolationForest):
        return fields
    if not isinstance(combination, Vote):
        return fields | {"base": combination.base, "link": combination.link}
    if isinstance(model, AdaBoost):
        return fields | {"tree_weights": combination.tree_weights, "stopped": model.stopped}
    if "voting" in kind.settings:
        parameters["voting"] = combination.voting
    return fields


def _imported_fields(model: Model, source: Source) -> Mapping[str, object]:
    arithmetic, training = asdict(model.combination), model.training
    of_a_sum = {"base": arithmetic.pop("base", None), "arithmetic": arithmetic}
    recorded = {"bags": source.bags, "subspaces": source.subspaces}
    return {
        "kind": KINDS[kind_of(model)].imported_as,
        **({} if isinstance(model.combination, Vote) else of_a_sum),
        "source": asdict(source, filter=lambda field, _: field.name not in {"extras", *recorded})
        | {"settings": dict(source.settings)},
        "readings": list(map(asdict, model.readings)),
        **({"ranges": list(map(_range_as_json, model.ranges))} if model.ranges else {}),
        "parameters": _parameters(training),
        **{name: list(map(list, lists)) for name, lists in recorded.items() if lists is not None},
    }


def _range_as_json(takes: Range) -> dict[str, object]:
    """Only the conditions that differ from the default, so that no limit is infinite."""
    changed = asdict(takes, recurse=False, filter=lambda field, value: value != field.default)
    return changed if takes.members is None else changed | {"members": sorted(takes.members)}


def _nodes(tree: Tree, schema: Schema) -> list[dict[str, object]]:
    """The nodes in preorder. A branch's right side begins just after the last leaf of its left."""
    nodes: list[dict[str, object]] = []
    lacking_right: list[dict[str, object]] = []
    for position, node in enumerate(preorder(tree)):
        if isinstance(node, Leaf):
            nodes.append({"value": node.value, "count": node.count, "cover": node.cover})
            if lacking_right:
                lacking_right.pop()["right"] = position + 1
        else:
            nodes.append(question_as_json(node, schema) | {"left": position + 1})
            lacking_right.append(nodes[-1])
    return nodes


def question_as_json(question: Question, schema: Schema) -> dict[str, object]:
    """A branch's fields, other than its children.

    An is-missing question has neither a threshold nor members. JSON has no infinite numbers, so
    such a threshold is saved as the string "Infinity" or "-Infinity".
    """
    if isinstance(question, IsMissing):
        return {"feature": question.feature, "missing": "left"}
    missing = "left" if question.missing_left else "right"
    if isinstance(question, AtMost):
        threshold = (
            json.dumps(question.threshold) if isinf(question.threshold) else question.threshold
        )
        return {"feature": question.feature, "threshold": threshold, "missing": missing}
    # 1, 1.0 and True are equal members of a set, so the feature's own spelling is written.
    categories = schema.features[question.feature].categories
    members = [categories[bisect_left(categories, member)] for member in sorted(question.members)]
    return {"feature": question.feature, "members": members, "missing": missing}
