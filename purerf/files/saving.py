"""Write a model as JSON. `docs/model-format.md` is the schema."""

import json
from math import isinf
from typing import Any

from attrs import asdict

from purerf.api.predict import check_model
from purerf.files.atomic import FilePath, write_atomically
from purerf.spec.data import Category, Feature
from purerf.spec.forest import Forest
from purerf.spec.predict import Model, voters
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.tree import Leaf, Tree, preorder

FORMAT = "purerf"
VERSION = 1


def dumps(model: Model) -> str:
    """Strict JSON in ASCII, with a line for each tree. Equal models give equal text."""
    check_model(model)
    schema, is_forest = model.schema, isinstance(model, Forest)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "model": "forest" if is_forest else "tree",
        "task": schema.task,
        "target": schema.target,
        "labels": schema.labels,
        "features": list(map(_feature, schema.features)),
        "parameters": _parameters(model),
        "key": model.key and model.key.hex(),
    }
    # 1, 1.0 and True are equal members of a set, so the feature's own spelling is written.
    spellings = [dict(zip(feature.categories, feature.categories)) for feature in schema.features]
    fields = [f"{_text(name)}:{_text(value)}" for name, value in header.items()]
    trees = ",\n".join(_text(_nodes(tree, spellings)) for tree in voters(model)[0])
    return "{\n" + ",\n".join(fields) + f',\n"trees":[\n{trees}\n]\n}}\n'


def save(model: Model, path: FilePath) -> None:
    """Write `dumps(model)` to a file. If that fails, an older file there is left whole."""
    write_atomically(path, dumps(model))


def _text(value: object) -> str:
    return json.dumps(value, allow_nan=False, check_circular=False, separators=(",", ":"))


def _feature(feature: Feature) -> dict[str, object]:
    return asdict(
        feature, filter=lambda field, _: field.name != "categories" or feature.kind != "numeric"
    )


def _parameters(model: Model) -> dict[str, object]:
    if isinstance(model, Forest):
        return asdict(model.growth) | {"n_estimators": len(model.trees)} | asdict(model.bagging)
    return asdict(model.growth)


def _nodes(tree: Tree, spellings: list[dict[Category, Category]]) -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = []
    waiting: list[dict[str, Any]] = []  # The branches whose right sides are still to come.
    for position, node in enumerate(preorder(tree), 1):
        if isinstance(node, Leaf):
            nodes.append({"value": node.value, "count": node.count, "cover": node.cover})
            if waiting:
                waiting.pop()["right"] = position
        else:
            nodes.append(_question(node, spellings[node.feature]))
            nodes[-1]["left"] = position
            waiting.append(nodes[-1])
    return nodes


def _question(question: Question, spelling: dict[Category, Category]) -> dict[str, Any]:
    if isinstance(question, IsMissing):
        return {"feature": question.feature, "missing": "left"}
    missing = "left" if question.missing_left else "right"
    if isinstance(question, AtMost):
        threshold = "-Infinity" if isinf(question.threshold) else question.threshold
        return {"feature": question.feature, "threshold": threshold, "missing": missing}
    members = sorted(spelling[member] for member in question.members)
    return {"feature": question.feature, "members": members, "missing": missing}
