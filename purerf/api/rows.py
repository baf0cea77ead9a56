"""Check the rows to predict on against a model's schema."""

from collections.abc import Sequence
from datetime import date
from math import inf, nextafter
from operator import attrgetter
from reprlib import repr as brief
from typing import Any

from attrs import evolve

from purerf.api.cells import as_list, as_rows, check_width, column_names, plain
from purerf.api.datasets import default_names
from purerf.api.date_spellings import in_seconds
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Feature, Row, Schema, Value
from purerf.spec.support.errors import DataError

NUMBERS = frozenset({int, float, bool})
TEXT = frozenset({str})

# So many cells take about a gigabyte as tuples.
MOST_SPARSE_CELLS = 10**8


def plain_types(feature: Feature) -> frozenset[type]:
    """The types whose values, other than NaN, a feature takes without conversion."""
    if feature.kind == "numeric":
        return NUMBERS
    if not feature.categories:
        return NUMBERS | TEXT
    return TEXT if isinstance(feature.categories[0], str) else NUMBERS


def checked_cell(row: int, value: Value, feature: Feature, types: frozenset[type]) -> Value:
    """A value as the trees take it. `types` is `plain_types(feature)`."""
    if value is None or (type(value) in types and value == value and feature.kind == "numeric"):
        return value
    place = f"column {feature.name!r}"
    cell = plain(value, row, place)
    if cell is None or (type(cell) in types and not isinstance(cell, date)):
        return cell
    if types == NUMBERS | TEXT:  # A feature with no categories, which no tree can ask much of.
        return str(cell)
    if isinstance(cell, bool) and (category := _category_for(cell, feature)):
        return category
    expected = "text" if str in types else "numbers"
    raise DataError(f"row {row}, {place}: the model was trained on {expected}, not {cell!r}")


def _category_for(truth: bool, feature: Feature) -> str | None:
    """A file spells True and False as text, so a model fitted on a file has them as categories."""
    spellings = {str(category).lower(): str(category) for category in feature.categories}
    if len(spellings) == len(feature.categories) and spellings.keys() <= {"true", "false"}:
        return spellings.get(str(truth).lower(), str(truth))
    return None


def sparse_rows(matrix: Any, model: Model) -> list[Row]:
    """The rows of one of SciPy's sparse matrices, as an imported model's library reads them."""
    if model.ranges:
        raise DataError(
            "a folded pipeline takes no sparse matrix; load pipeline[-1], and give it the rows just"
            " as pipeline[:-1].transform returns them"
        )
    (count, width), absent = matrix.shape, None if source_of(model).absent_is_missing else 0.0
    if count * width > MOST_SPARSE_CELLS:
        raise DataError(
            f"a sparse matrix is read in full, so it may have {MOST_SPARSE_CELLS:,} cells, and not"
            f" {count:,} x {width:,}"
        )
    stored, rows = matrix.tocoo(copy=True), [[absent] * width for _ in range(count)]
    stored.sum_duplicates()
    for row, column, value in zip(stored.row.tolist(), stored.col.tolist(), stored.data.tolist()):
        rows[row][column] = stored_value(model, column, value)
    return list(map(tuple, rows))


def stored_value(model: Model, feature: int, value: Value) -> Value:
    """A sparse matrix's cell, as the value that goes the same way in an array.

    LightGBM reads the numbers near zero as zero only in an array. The lowest of them is also one of
    its thresholds, so in a sparse matrix that one goes with the numbers below it.
    """
    lowest = -source_of(model).zero_within
    if not lowest or value != lowest:
        return value
    is_missing = any(one.feature == feature and one.missing_between for one in model.readings)
    return value if is_missing else nextafter(lowest, -inf)


def in_model_order(schema: Schema, rows: object) -> Sequence[Row]:
    """The rows as tuples in the order of the features, with dates as Unix times."""
    table = _by_name(schema, rows)
    if not table or not any(map(attrgetter("dates"), schema.features)):
        return table
    formats = dict(schema.table.date_formats) if schema.table else {}
    columns: list[Sequence[Value]] = list(zip(*table))
    for index, feature in enumerate(schema.features):
        if feature.dates:
            place = f"column {feature.name!r}"
            values = [plain(value, row, place) for row, value in enumerate(columns[index])]
            columns[index] = in_seconds(values, feature.name, formats.get(feature.name))
    return list(zip(*columns))


def plain_column(schema: Schema, at: int, cells: Sequence[Value]) -> list[Value]:
    """Some values of one feature, as they would be in checked rows."""
    feature = schema.features[at]
    rows = in_model_order(evolve(schema, features=(feature,)), [(cell,) for cell in cells])
    return [checked_cell(0, value, feature, plain_types(feature)) for (value,) in rows]


def _by_name(schema: Schema, rows: object) -> Sequence[Row]:
    """Columns that have names are matched by name, and others by position."""
    listed = as_list(rows, "rows")
    table, given = as_rows(listed), column_names(rows, listed)
    if given is None and (fields := _field_names(rows, listed)):
        given = fields if set(schema.names) <= set(fields) else None
    if given is not None:
        given = spelled_as_in(schema, given)
        position = {name: index for index, name in enumerate(given)}
        repeated = {name for index, name in enumerate(given) if position[name] != index}
        unclear = [name for name in schema.names if name not in position or name in repeated]
        if not unclear:
            positions = [position[name] for name in schema.names]
            return [tuple(map(row.__getitem__, positions)) for row in table]
        if schema.names != default_names(len(schema.features)):
            raise DataError(
                f"the data frame must have one column named {unclear[0]!r}, and its columns are"
                f" {brief(given)}"
            )
    check_width(table, len(schema.features))
    return table


def spelled_as_in(schema: Schema, names: Sequence[str]) -> list[str]:
    """Column names as a model has them. LightGBM saves "mean radius" as "mean_radius"."""
    unmatched = set(schema.names).difference(names)
    return [new if (new := name.replace(" ", "_")) in unmatched else name for name in names]


def _field_names(rows: object, listed: Sequence[object]) -> list[str]:
    """The names in a structured array or in named tuples, which may be unrelated to a model's."""
    names = getattr(getattr(rows, "dtype", None), "names", None)
    return list(names or (getattr(listed[0], "_fields", ()) if listed else ()))
