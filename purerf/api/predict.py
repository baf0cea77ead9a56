"""Predict: check each row against the model's columns, and let the trees vote."""

from collections.abc import Sequence
from operator import contains, ne
from weakref import finalize

from attrs import frozen

from purerf.api.cells import as_rows, check_width, frame_names, plain
from purerf.api.datasets import Rows, default_names
from purerf.fast.bitsets import Bitsets, bitsets_of
from purerf.fast.predict import Voters, prepare, probe_of, total_ballot
from purerf.spec.data import Feature, Row, Schema, Target, Value
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.predict import Model, Output, answer, voters

NUMBERS = frozenset({int, float, bool})
TEXT = frozenset({str})


def predict(model: Model, rows: Rows) -> list[Target]:
    """One label or number for each row. A data frame's columns are matched by name.

    >>> predict(rf.fit_tree(rf.classification([[1], [3]], ["a", "b"])), [[2], [2.1]])
    ['a', 'b']
    """
    return [answer(model.schema, output) for output in outputs(model, rows)]


def predict_proba(model: Model, rows: Rows) -> list[Output]:
    """For each row, the share of each label, in the order of `model.schema.labels`.

    >>> predict_proba(rf.fit_tree(rf.classification([[0]] * 4, "abbb")), [[0]])
    [(0.25, 0.75)]
    """
    check_model(model)
    if model.schema.task == "regression":
        raise ParameterError("a regression model has no class shares; use predict")
    return outputs(model, rows)


def check_model(model: object) -> None:
    """Swapped arguments are the usual mistake."""
    if not isinstance(model, Model):
        raise ParameterError(f"expected a fitted model, not a {type(model).__name__}")


@frozen
class Predictor:
    """A model as `purerf.fast` runs it, and the types that each column takes as they are."""

    voters: Voters
    bitsets: Bitsets | None
    types: list[frozenset[type]]


# A model never changes, so it is prepared once. Its entry goes when the model does.
_predictors: dict[int, Predictor] = {}


def predictor_of(model: Model) -> Predictor:
    """The model, prepared."""
    if id(model) not in _predictors:
        check_model(model)
        features = model.schema.features
        prepared = prepare(*voters(model), len(features))
        bitsets = bitsets_of(prepared.walks, len(features))
        _predictors[id(model)] = Predictor(prepared, bitsets, list(map(_types, features)))
        finalize(model, _predictors.pop, id(model), None)
    return _predictors[id(model)]


def outputs(model: Model, rows: Rows) -> list[Output]:
    """`spec.predict.vote` for each row."""
    predictor = predictor_of(model)
    walks, bitsets, types = predictor.voters.walks, predictor.bitsets, predictor.types
    results = []
    for index, row in enumerate(_in_model_order(model.schema, rows)):
        if not all(map(contains, types, map(type, row))) or any(map(ne, row, row)):
            cells = zip(row, model.schema.features, types)
            total = total_ballot(walks, probe_of(tuple([_cell(index, *cell) for cell in cells])))
        else:
            total = bitsets.total_ballot(row) if bitsets else total_ballot(walks, row + row)
        results.append(predictor.voters.mean(total, len(walks)))
    return results


def _types(feature: Feature) -> frozenset[type]:
    if feature.kind == "numeric":
        return NUMBERS
    if not feature.categories:
        return NUMBERS | TEXT
    return TEXT if isinstance(feature.categories[0], str) else NUMBERS


def _cell(row: int, value: Value, feature: Feature, types: frozenset[type]) -> Value:
    if value is None or (type(value) in types and value == value and feature.kind == "numeric"):
        return value
    place = f"column {feature.name!r}"
    value = plain(value, row, place)
    if value is not None and type(value) not in types:
        expected = "text" if str in types else "numbers"
        raise DataError(f"row {row}, {place}: the model was trained on {expected}, not {value!r}")
    return value


def _in_model_order(schema: Schema, rows: Rows) -> Sequence[Row]:
    table, given = as_rows(rows), frame_names(rows)
    if given is not None:
        names = schema.names
        unclear = [name for name in names if given.count(name) != 1]
        if not unclear:
            positions = list(map(given.index, names))
            return [tuple(map(row.__getitem__, positions)) for row in table]
        if names != default_names(len(names)):
            raise DataError(f"the data frame must have one column named {unclear[0]!r}")
    check_width(table, len(schema.features))
    return table
