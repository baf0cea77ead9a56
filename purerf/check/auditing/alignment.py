"""Put the user's table into the model's columns and labels."""

from attrs import evolve

from purerf.api.datasets import default_names
from purerf.api.labels import matched_labels
from purerf.api.parameters import check_dataset
from purerf.api.predict import checked_rows, rows_of
from purerf.api.targets import check_same_targets
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Feature, Row, Schema, Target
from purerf.spec.support.errors import DataError


def aligned(model: Model, data: Dataset) -> Dataset:
    """The data with the model's features and labels, and with its values as the trees see them."""
    check_dataset(data)
    ours, theirs = model.schema, data.schema
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    check_same_targets(ours, theirs)
    rows = tuple(checked_rows(model, rows_of(model, data)))
    names = theirs.names if ours.names == default_names(len(ours.features)) else ours.names
    features = tuple(
        _with_categories(evolve(feature, name=name), index, rows)
        for index, (feature, name) in enumerate(zip(ours.features, names))
    )
    schema = Schema(features, ours.labels, theirs.target, targets=theirs.targets)
    return evolve(data, schema=schema, rows=rows, targets=_targets(ours, data))


def _with_categories(feature: Feature, index: int, rows: tuple[Row, ...]) -> Feature:
    """An imported model may list only the categories that its trees ask about."""
    if feature.kind == "numeric":
        return feature
    present = {value for row in rows if (value := row[index]) is not None}
    return evolve(feature, categories=tuple(sorted({*present, *feature.categories})))


def _targets(schema: Schema, data: Dataset) -> tuple[Target, ...]:
    own = data.schema.labels
    matched = matched_labels(own, schema.labels)
    if matched is None:
        raise DataError(f"the model's labels are {schema.labels}, and the data's are {own}")
    # A row of weight zero may have a label that is not among the data's.
    renamed = dict[Target, Target](matched.items())
    return tuple(renamed.get(y, y) for y in data.targets) if own else data.targets
