"""Write a model as JSON. `docs/model-format.md` is the schema."""

import json
from functools import singledispatch
from math import isinf
from typing import Any

from attrs import asdict

from purerf.api.predict import check_model
from purerf.files.atomic import FilePath, write_atomically
from purerf.spec.adaboost import AdaBoost
from purerf.spec.boost import GradientBoosting
from purerf.spec.data import Category, Feature
from purerf.spec.errors import ParameterError
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model, trees_of
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.tree import Leaf, Tree, preorder, right_sides

FORMAT = "purerf"
VERSION = 1


def dumps(model: Model) -> str:
    """Strict JSON in ASCII, with a line for each tree. Equal models give equal text."""
    check_model(model)
    schema, (kind, own_fields) = model.schema, particulars(model)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "model": kind,
        "task": schema.task,
        "target": schema.target,
        "labels": schema.labels,
        "features": list(map(_feature, schema.features)),
        **own_fields,
    }
    # 1, 1.0 and True are equal members of a set, so the feature's own spelling is written.
    spellings = [dict(zip(feature.categories, feature.categories)) for feature in schema.features]
    fields = [f"{_text(name)}:{_text(value)}" for name, value in header.items()]
    trees = ",\n".join(_text(_nodes(tree, spellings)) for tree in trees_of(model))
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


@singledispatch
def particulars(model: Model) -> tuple[str, dict[str, object]]:
    """The name of a model's kind, and the fields that depend on it."""
    parameters: dict[str, object]
    fitted: dict[str, object] = {}
    match model:
        case DecisionTree():
            kind, parameters = "tree", {}
        case Forest():
            kind, parameters = "forest", {"n_estimators": len(model.trees), **asdict(model.bagging)}
        case GradientBoosting():
            rounds, fitted = len(model.trees) // len(model.base), {"base": model.base}
            kind, parameters = (
                "gradient_boosting",
                {"n_estimators": rounds, **asdict(model.boosting)},
            )
        case AdaBoost():
            kind, fitted = "adaboost", {"says": model.says, "stopped": model.stopped}
            parameters = {"n_estimators": len(model.trees), "learning_rate": model.learning_rate}
        case _:
            raise ParameterError(f"a {type(model).__name__} cannot be saved")
    key = model.key and model.key.hex()
    return kind, {"parameters": asdict(model.growth) | parameters, "key": key, **fitted}


def _nodes(tree: Tree, spellings: list[dict[Category, Category]]) -> list[dict[str, Any]]:
    nodes = preorder(tree)
    rights = right_sides(nodes)
    return [
        {"value": node.value, "count": node.count, "cover": node.cover}
        if isinstance(node, Leaf)
        else _question(node, spellings[node.feature]) | {"left": at + 1, "right": rights[at]}
        for at, node in enumerate(nodes)
    ]


def _question(question: Question, spelling: dict[Category, Category]) -> dict[str, Any]:
    if isinstance(question, IsMissing):
        return {"feature": question.feature, "missing": "left"}
    missing = "left" if question.missing_left else "right"
    if isinstance(question, AtMost):
        threshold = (
            json.dumps(question.threshold) if isinf(question.threshold) else question.threshold
        )
        return {"feature": question.feature, "threshold": threshold, "missing": missing}
    members = sorted(spelling[member] for member in question.members)
    return {"feature": question.feature, "members": members, "missing": missing}
