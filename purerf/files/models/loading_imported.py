"""Read a saved model that another library trained, or that any program hands over for an audit.

Nearly every field has a default, so that such a program has little to write.
"""

from math import inf
from typing import Literal, TypeVar, get_args, get_origin, get_type_hints

from attrs import evolve, fields_dict

from purerf.api.fit import checked_vote
from purerf.api.imported import with_settings
from purerf.api.parameters import one_of
from purerf.files.models.kinds import KINDS
from purerf.files.models.loading_own import FIELDS
from purerf.files.models.loading_trees import trees_from
from purerf.files.models.schema import schema_from
from purerf.files.models.strict_json import Document, fields, index, number, numbers, typed
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import (
    DecisionTree,
    Forest,
    GradientBoosting,
    Model,
    Training,
    source_of,
)
from purerf.spec.complete_models.ranges import Range
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Schema
from purerf.spec.impurity import Gini
from purerf.spec.support.errors import ModelFileError
from purerf.spec.support.source import Setting, Source
from purerf.spec.tree import Tree, leaves

ImportedRecord = TypeVar("ImportedRecord", Sum, Source, Reading, Range)

_CLASSES = {kind.imported_as: kind.model_class for kind in KINDS.values()}


def imported_model(given: Document) -> Model:
    """The model, without its gains."""
    document = _with_defaults(given)
    schema, count = schema_from(document), len(document["trees"])
    trees = trees_from(document, Schema(schema.features), count, lenient=True)
    combination = _sum(document, schema, trees)
    bags = _positions(document["bags"], count, 2**32, "bags")
    subspaces = _positions(document["subspaces"], count, len(schema.features), "subspaces")
    readings = tuple(_reading(one, schema) for one in typed(document["readings"], list, "readings"))
    source = evolve(_source(document["source"]), bags=bags, subspaces=subspaces)
    model = Model(schema, trees, combination, Training(Gini()), readings, source)
    model = with_settings(model, typed(document["parameters"], dict, "parameters"))
    if model.training.voting == "hard" and not given.keys() & {"base", "arithmetic"}:
        model = evolve(model, combination=checked_vote("hard", schema.task))
    model_class = _model_class(document["kind"], model)
    model = model_class(schema, trees, model.combination, model.training, readings, model.source)
    ranges = tuple(map(_range, typed(document["ranges"], list, "ranges")))
    if len(ranges) not in (0, len(schema.features)):
        raise ModelFileError(f"there are {len(ranges)} ranges for {len(schema.features)} features")
    return evolve(model, ranges=ranges)


def _with_defaults(given: Document) -> Document:
    labels = typed(given.get("labels", []), list, "labels")
    targets = typed(given.get("targets", []), list, "targets")
    defaults = {
        "task": "classification" if labels else "regression",
        "target": "target",
        "labels": [],
        "targets": [],
        "base": [0.0] * (len(labels or targets) or 1),
        "arithmetic": {"divisor": len(typed(given.get("trees"), list, "trees"))},
        "readings": [],
        "ranges": [],
        "source": {},
        "parameters": {},
        **dict.fromkeys(["table", "kind", "bags", "subspaces"]),
    }
    document = fields(defaults | given, {*FIELDS, *defaults}, "the model")
    listed = typed(document["features"], list, "features")
    features = [{"name": one, "kind": "numeric"} if type(one) is str else one for one in listed]
    return document | {"features": features}


def _model_class(kind: object, model: Model) -> type[Model]:
    if kind is not None:
        return _CLASSES[one_of("kind", str(kind), _CLASSES)]
    if model.training.loss is not None or not model.averages_rounds:
        return GradientBoosting
    return DecisionTree if len(model.trees) == 1 and source_of(model).bags is None else Forest


def _sum(document: Document, schema: Schema, trees: tuple[Tree, ...]) -> Sum:
    base = numbers(document["base"], "base", len(typed(document["base"], list, "base")))
    if len(base) != schema.output_size and (len(base), len(schema.labels)) != (1, 2):
        count = len(schema.targets or schema.labels)
        what = "targets" if schema.targets else "labels"
        raise ModelFileError(f"base has {len(base)} numbers, for {count} {what}")
    sizes = {len(leaf.value) for tree in trees for leaf in leaves(tree)}
    if sizes not in ({1}, {len(base)}) or len(trees) * min(sizes) % len(base):
        raise ModelFileError(f"each round of trees must give {len(base)} numbers, as base has")
    arithmetic = typed(document["arithmetic"], dict, "arithmetic")
    least = -inf if document["kind"] == "isolation" else 0  # Its score falls as a path grows.
    scale = number(arithmetic.get("scale", 1.0), "scale", least=least)
    combination = _record(Sum, arithmetic, "arithmetic", base=base, scale=scale)
    if document["kind"] == "isolation" and (combination.link != "exp" or scale >= 0):
        raise ModelFileError('an isolation forest needs the link "exp" and a negative scale')
    number(combination.divisor, "divisor", least=1)
    return combination


def _record(
    kind: type[ImportedRecord], value: object, what: str, **checked: Setting
) -> ImportedRecord:
    """An attrs class from an object that may leave out any field that has a default."""
    given, types = typed(value, dict, what), get_type_hints(kind)
    names = [name for name, field in fields_dict(kind).items() if field.repr]
    fields(dict.fromkeys(names) | given, names, what)
    for name in given.keys() - checked.keys():
        if get_origin(types[name]) is Literal:
            one_of(name, given[name], get_args(types[name]))
        elif types[name] in (str, int, bool):
            typed(given[name], types[name], name)
        elif given[name] is not None or types[name] is float:
            number(given[name], name, least=0)
    return kind(**given | checked)


def _source(value: object) -> Source:
    given = typed(typed(value, dict, "source").get("settings", {}), dict, "the source's settings")
    settings = tuple(sorted((name, _setting(given[name], name)) for name in given))
    return _record(Source, value, "source", settings=settings)


def _setting(value: object, name: str, depth: int = 0) -> Setting:
    if isinstance(value, list) and depth < 3:
        return tuple(_setting(item, name, depth + 1) for item in value)
    return value if isinstance(value, str | bool | None) else number(value, f"the setting {name}")


def _reading(value: object, schema: Schema) -> Reading:
    given = typed(value, dict, "a reading")
    feature = index(given.get("feature"), len(schema.features), "a reading's feature")
    between = given.get("missing_between")
    between = None if between is None else numbers(between, "missing_between", 2)
    names = _categories(given.get("names", []), "a reading's name")
    reading = _record(Reading, given, "a reading", missing_between=between, names=names)
    is_text = any(isinstance(category, str) for category in schema.features[feature].categories)
    if is_text and evolve(reading, names=()) not in (Reading(feature), Reading(feature, "known")):
        raise ModelFileError(f"feature {feature} holds text, which cannot be read as a number")
    return reading


def _range(value: object) -> Range:
    given = typed(value, dict, "a range")
    checked: dict[str, Setting] = {
        end: number(given[end], f"a range's {end}") for end in ("low", "high") if end in given
    }
    if "members" in given:
        checked["members"] = frozenset(_categories(given["members"], "a range's member"))
    return _record(Range, given, "a range", **checked)


def _categories(value: object, what: str) -> tuple[Category, ...]:
    categories = tuple(typed(value, list, f"{what}s"))
    for category in categories:
        if not isinstance(category, str | bool):
            number(category, f"{what} that is not text")
    return categories


def _positions(
    value: object, count: int, size: int, what: str
) -> tuple[tuple[int, ...], ...] | None:
    """For each of `count` trees, a list of positions below `size`."""
    if value is None:
        return None
    if len(lists := typed(value, list, what)) != count:
        raise ModelFileError(f"there are {len(lists)} {what} for {count} trees")
    return tuple(
        tuple([index(item, size, f"each item in {what}") for item in typed(one, list, what)])
        for one in lists
    )
