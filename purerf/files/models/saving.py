"""Write a model as JSON. `docs/model-format.md` is the schema."""

import json
from bisect import bisect_left
from functools import singledispatch
from math import isinf
from typing import Any

from attrs import asdict

from purerf.api.predict import check_model
from purerf.files.atomic import FilePath, write_atomically
from purerf.files.models.schema import schema_as_json
from purerf.spec.adaboost import AdaBoost
from purerf.spec.boost import GradientBoosting
from purerf.spec.data import Schema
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
        **schema_as_json(schema),
        **own_fields,
    }
    fields = [f"{_text(name)}:{_text(value)}" for name, value in header.items()]
    trees = ",\n".join(_text(_nodes(tree, schema)) for tree in trees_of(model))
    return "{\n" + ",\n".join(fields) + f',\n"trees":[\n{trees}\n]\n}}\n'


def save(model: Model, path: FilePath) -> None:
    """Write `dumps(model)` to a file. If that fails, an older file there is left whole."""
    write_atomically(path, dumps(model))


def _text(value: object) -> str:
    return json.dumps(value, allow_nan=False, check_circular=False, separators=(",", ":"))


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


def _nodes(tree: Tree, schema: Schema) -> list[dict[str, Any]]:
    nodes = preorder(tree)
    rights = right_sides(nodes)
    return [
        {"value": node.value, "count": node.count, "cover": node.cover}
        if isinstance(node, Leaf)
        else question_as_json(node, schema) | {"left": at + 1, "right": rights[at]}
        for at, node in enumerate(nodes)
    ]


def question_as_json(question: Question, schema: Schema) -> dict[str, Any]:
    """A branch's fields, short of its children."""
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
