"""A model's `Schema` as JSON, and back. `docs/model-format.md` describes the fields."""

from collections.abc import Mapping
from itertools import pairwise
from reprlib import repr as brief
from typing import Any

from attrs import asdict, fields_dict

from purerf.api.parameters import one_of
from purerf.files.models.strict_json import fields, number, typed
from purerf.spec.data import Feature, Schema
from purerf.spec.support.errors import ModelFileError
from purerf.spec.support.table_format import TableFormat

_OPTIONAL_IN_A_TABLE = {"delimiter": None, "totals": None}


def schema_as_json(schema: Schema) -> dict[str, object]:
    """The fields of a saved model that hold its schema. Only one fitted on a file has `table`."""
    document: dict[str, object] = {
        "task": schema.task,
        "target": schema.target,
        "labels": schema.labels,
        "features": list(map(feature_as_json, schema.features)),
    }
    if schema.targets:
        document["targets"] = schema.targets
    if schema.table is not None:
        table = asdict(schema.table) | {"date_formats": dict(schema.table.date_formats)}
        unused = {name for name in _OPTIONAL_IN_A_TABLE if table[name] is None}
        document["table"] = {name: value for name, value in table.items() if name not in unused}
    return document


def feature_as_json(feature: Feature) -> dict[str, object]:
    """Only a categorical feature has `categories`, and only a feature of dates has `dates`."""
    document: dict[str, object] = {"name": feature.name, "kind": feature.kind}
    if feature.kind == "categorical":
        document["categories"] = feature.categories
    if feature.dates:
        document["dates"] = True
    return document


def schema_from(document: Mapping[str, object]) -> Schema:
    """The schema of a saved model, which may leave out `table` and `targets`."""
    features = tuple(map(_feature, typed(document["features"], list, "features")))
    labels = _ascending(document["labels"], "labels", [{str}, {int}, {bool}])
    table = None if document.get("table") is None else _table_format(document["table"])
    targets = _texts(document.get("targets", []), "targets")
    if (targets and labels) or len(set(targets)) < len(targets):
        raise ModelFileError("only regression has targets, and no two may have one name")
    schema = Schema(features, labels, typed(document["target"], str, "target"), table, targets)
    if not features or len(set(schema.names)) < len(features):
        raise ModelFileError("there must be at least one feature, and no two of one name")
    one_of(f"task, with {len(labels)} labels,", document["task"], [schema.task])
    return schema


def _feature(value: object) -> Feature:
    given = typed(value, dict, "a feature")
    kind = one_of("a feature's kind", given.get("kind"), ("numeric", "categorical"))
    name = typed(given.get("name"), str, "a feature's name")
    if kind == "numeric":
        feature = fields({"dates": False} | given, ["name", "kind", "dates"], "a feature")
        return Feature(name, dates=typed(feature["dates"], bool, "a feature's dates"))
    categories = fields(given, ["name", "kind", "categories"], "a feature")["categories"]
    what = f"the categories of {brief(name)}"
    return Feature(name, "categorical", _ascending(categories, what, [{str}, {int, float}]))


def _ascending(value: object, what: str, families: list[set[type]]) -> tuple[Any, ...]:
    items = typed(value, list, what)
    if not any(family.issuperset(map(type, items)) for family in families):
        raise ModelFileError(f"{what} must be all of one allowed type, not {brief(items)}")
    for item in items:
        if type(item) in (int, float):
            number(item, what)
    if not all(one < other for one, other in pairwise(items)):
        raise ModelFileError(f"{what} must be in ascending order, without repeats")
    return tuple(items)


def _table_format(value: object) -> TableFormat:
    given = _OPTIONAL_IN_A_TABLE | typed(value, dict, "table")
    table = fields(given, fields_dict(TableFormat), "table")
    formats = typed(table["date_formats"], dict, "the table's date_formats")
    weights, delimiter = table["weights"], table["delimiter"]
    return TableFormat(
        columns=_texts(table["columns"], "the table's columns"),
        header=typed(table["header"], bool, "the table's header"),
        missing=_texts(table["missing"], "the table's missing"),
        not_missing=_texts(table["not_missing"], "the table's not_missing"),
        decimal=one_of("the table's decimal", table["decimal"], (".", ",", None)),
        thousands=typed(table["thousands"], bool, "the table's thousands"),
        date_formats=tuple((name, typed(formats[name], str, "a date format")) for name in formats),
        weights=None if weights is None else typed(weights, str, "the table's weights"),
        offsets=_texts(table["offsets"], "the table's offsets"),
        delimiter=None if delimiter is None else typed(delimiter, str, "the table's delimiter"),
        totals=one_of("the table's totals", table["totals"], ("drop", "keep", None)),
    )


def _texts(value: object, what: str) -> tuple[str, ...]:
    return tuple(typed(item, str, f"each of {what}") for item in typed(value, list, what))
