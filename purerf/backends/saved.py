"""An imported model in purerf's JSON, which is also how any program hands over its own trees.

Nearly every field has a default, so that a backend need write little. Importing this module
teaches `dumps` and `loads` the kind, which keeps `purerf.files` free of other libraries' quirks.
"""

from typing import Any, get_args, get_origin, get_type_hints

from attrs import asdict, fields_dict

from purerf.api import parameters
from purerf.backends.model import Arithmetic, Imported, Reading, Source
from purerf.backends.recipe import Recipe, amended
from purerf.files.models.loading import READERS
from purerf.files.models.loading_trees import trees_from
from purerf.files.models.saving import particulars
from purerf.files.models.schema import schema_from
from purerf.files.models.strict_json import fields, index, number, numbers, typed
from purerf.spec.data import Schema
from purerf.spec.errors import ModelFileError
from purerf.spec.tree import leaves

_REQUIRED = ["format", "version", "model", "features", "trees"]


@particulars.register
def _particulars(model: Imported) -> tuple[str, dict[str, object]]:
    return "imported", {
        "base": model.base,
        "source": asdict(model.source),
        "arithmetic": asdict(model.arithmetic),
        "readings": list(map(asdict, model.readings)),
        "parameters": asdict(model.recipe),
    }


def _read(given: dict[str, Any]) -> Imported:
    labels, count = given.get("labels", []), len(typed(given.get("trees"), list, "trees"))
    defaults = {
        "task": "classification" if labels else "regression",
        "target": "target",
        "labels": [],
        "base": [0.0] * (len(typed(labels, list, "labels")) or 1),
        "readings": [],
        "bags": None,
        "source": {},
        "arithmetic": {"divisor": count},
        "parameters": {},
    }
    document = fields(defaults | given, [*_REQUIRED, *defaults], "the model")
    listed = typed(document["features"], list, "features")
    document["features"] = [
        {"name": one, "kind": "numeric"} if type(one) is str else one for one in listed
    ]
    schema = schema_from(document)
    base = numbers(document["base"], "base", len(typed(document["base"], list, "base")))
    trees = trees_from(document, Schema(schema.features), count, lenient=True)
    sizes = {len(leaf.value) for tree in trees for leaf in leaves(tree)}
    if len(base) not in ({len(labels) or 1} | ({1} if len(labels) == 2 else set())):
        raise ModelFileError(f"base has {len(base)} numbers, for {len(labels)} labels")
    if sizes not in ({1}, {len(base)}) or count * min(sizes) % len(base):
        raise ModelFileError(f"the trees must give {len(base)} numbers at a time, for the base")
    arithmetic = _record(Arithmetic, document["arithmetic"], "arithmetic")
    parameters.whole("divisor", arithmetic.divisor, 1)
    bags = _bags(document["bags"], count)
    recipe = amended(
        Recipe(bootstrap=bags is not None), typed(document["parameters"], dict, "parameters")
    )
    readings = tuple(_reading(one, schema) for one in typed(document["readings"], list, "readings"))
    source = _record(Source, document["source"], "source")
    return Imported(schema, base, trees, source, arithmetic, readings, recipe, bags)


def _record(kind: Any, value: object, what: str, **known: Any) -> Any:
    """An attrs class of plain fields, from an object that may leave out any with a default."""
    given, types = typed(value, dict, what), get_type_hints(kind)
    fields(dict.fromkeys(fields_dict(kind)) | given, fields_dict(kind), what)
    for name, item in given.items():
        if name in known:
            continue
        if get_origin(types[name]) is not None and all(
            type(one) is str for one in get_args(types[name])
        ):
            parameters.one_of(name, item, get_args(types[name]))
        elif types[name] in (str, int, bool):
            typed(item, types[name], name)
        elif item is not None or types[name] is float:
            number(item, name, least=0)
    return kind(**given | known)


def _reading(value: object, schema: Schema) -> Reading:
    given = typed(value, dict, "a reading")
    feature = index(given.get("feature"), len(schema.features), "a reading's feature")
    between = given.get("missing_between")
    between = None if between is None else numbers(between, "missing_between", 2)
    reading: Reading = _record(Reading, given, "a reading", missing_between=between)
    is_text = any(isinstance(category, str) for category in schema.features[feature].categories)
    if is_text and reading != Reading(feature, "known"):
        raise ModelFileError(f"feature {feature} holds text, which cannot be read as a number")
    return reading


def _bags(value: object, count: int) -> tuple[list[int], ...] | None:
    if value is None:
        return None
    if len(bags := typed(value, list, "bags")) != count:
        raise ModelFileError(f"there are {len(bags)} bags for {count} trees")
    return tuple(
        [index(row, 2**32, "a bag's row") for row in typed(bag, list, "a bag")] for bag in bags
    )


READERS["imported"] = _read
