"""Put the user's table into the model's columns and labels."""

from attrs import evolve

from purerf.api.datasets import default_names
from purerf.api.parameters import check_dataset
from purerf.api.predict import checked_rows
from purerf.spec.data import Dataset, Feature, Row, Schema, Target
from purerf.spec.errors import DataError
from purerf.spec.model import Model


def aligned(model: Model, data: Dataset) -> Dataset:
    """The data with the model's features and labels, and with its values as the trees see them."""
    check_dataset(data)
    ours, theirs = model.schema, data.schema
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    rows = tuple(checked_rows(model, _in_model_order(ours, data)))
    names = theirs.names if ours.names == default_names(len(ours.features)) else ours.names
    features = tuple(
        _with_categories(evolve(feature, name=name), index, rows)
        for index, (feature, name) in enumerate(zip(ours.features, names))
    )
    schema = Schema(features, ours.labels, theirs.target)
    return evolve(data, schema=schema, rows=rows, targets=_targets(ours, data))


def _in_model_order(schema: Schema, data: Dataset) -> tuple[Row, ...]:
    """Columns are matched by name if both sides have names. Some libraries write spaces as "_"."""
    wanted, given = schema.names, data.schema.names
    if wanted == given or default_names(len(wanted)) in (wanted, given):
        if len(wanted) != len(given):
            raise DataError(
                f"the model reads {len(wanted)} features, and the data has {len(given)}"
            )
        return data.rows
    position = {name.replace(" ", "_"): index for index, name in enumerate(given)}
    position |= {name: index for index, name in enumerate(given)}
    if absent := [name for name in wanted if name not in position]:
        raise DataError(f"the model reads {absent[0]!r}, which the data lacks")
    return tuple(tuple([row[position[name]] for name in wanted]) for row in data.rows)


def _with_categories(feature: Feature, index: int, rows: tuple[Row, ...]) -> Feature:
    """An imported model may list only the categories that its trees ask about."""
    if feature.kind == "numeric":
        return feature
    categories = {row[index] for row in rows} - {None} | set(feature.categories)
    return evolve(feature, categories=tuple(sorted(categories)))


def _targets(schema: Schema, data: Dataset) -> tuple[Target, ...]:
    """A library that knows its labels only as 0, 1, 2... was given them in ascending order."""
    own = data.schema.labels
    if set(own) <= set(schema.labels):
        return data.targets
    if schema.labels != tuple(range(len(own))):
        raise DataError(f"the model's labels are {schema.labels}, and the data's are {own}")
    position: dict[object, int] = {label: index for index, label in enumerate(own)}
    return tuple(position.get(target, 0) for target in data.targets)
