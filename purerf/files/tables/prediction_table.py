"""Read a file to predict on, in the way that the model's training file was read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import cast

from attrs import frozen

from purerf.api.datasets import default_names
from purerf.api.labels import labels_by_text
from purerf.files.atomic import FilePath
from purerf.files.tables.cells import TRUTHS, folded
from purerf.files.tables.columns import TextColumn
from purerf.files.tables.names import find_columns, listing
from purerf.files.tables.numbers import Notation, finite_numbers, numbers_of
from purerf.files.tables.sheet import Dialect, Sheet, listed, naming, read_sheet
from purerf.spec.data import Category, Feature, Row, Schema, Value
from purerf.spec.support.errors import DataError


@frozen
class NewRows:
    """Rows in the model's column order, and notes on what was left out or never seen before."""

    rows: tuple[Row, ...]
    notes: tuple[str, ...]
    offsets: tuple[tuple[float, ...], ...] | None = None
    """Each row's starting scores, if the model was trained with columns of offsets."""


def read_rows(
    path: FilePath,
    schema: Schema,
    *,
    offsets: Collection[str] | None = None,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
) -> NewRows:
    """One row for each row of the file, for a model of this schema.

    The options are those of `read_csv`. They default to what `schema.table` records.
    """
    dialect = Dialect(
        encoding, delimiter, decimal, missing, not_missing, date_format, schema.table, header=header
    )
    recorded = schema.table.offsets if schema.table else ()
    offset_names = listed(recorded if offsets is None else offsets)
    with naming(path):
        known = {*schema.labels, *(one for f in schema.features for one in f.categories)}
        sheet = read_sheet(
            path, dialect, schema.names, predicting=True, categories=set(map(str, known))
        )
        positions = _positions(schema, offset_names, sheet)
        placed, starts = list(zip(schema.features, positions)), positions[len(schema.features) :]
        notation = sheet.notation([*(at for one, at in placed if takes_numbers(one)), *starts])
        notes, by_feature = list(sheet.notes), []
        for feature, position in placed:
            by_feature.append(values_for(feature, sheet.columns[position], notation, dialect))
            notes += _unseen(feature, by_feature[-1])
        by_offset = [map(float, finite_numbers(sheet.columns[at], notation)) for at in starts]
        return NewRows(tuple(zip(*by_feature)), tuple(notes), tuple(zip(*by_offset)) or None)


def _positions(schema: Schema, offsets: Sequence[str], sheet: Sheet) -> Sequence[int]:
    """Where the features and then the offsets are: by name if possible, or else by position."""
    names = [*schema.names, *offsets]
    if schema.names == default_names(len(schema.features)) and not set(names) <= set(sheet.names):
        layout = list(schema.names)
        for position, name in sorted(zip(find_columns(offsets, sheet.names), offsets)):
            layout.insert(position, name)
        return _by_count(names, [layout], sheet)
    if sheet.header:
        return find_columns(names, sheet.names)
    if schema.table is None:
        return _by_count(names, _layouts_from_names(schema, sheet), sheet)
    if schema.table.header and sheet.dialect.header is None:
        raise _no_header(schema)
    every = schema.table.columns
    without_target = [name for name in every if name not in (schema.target, *schema.targets)]
    return _by_count(names, [every, without_target, names], sheet)


def _layouts_from_names(schema: Schema, sheet: Sheet) -> list[Sequence[str]]:
    """A model that has no record of its file may still have positions as names, as in column3."""
    numbers = [name.removeprefix("column") for name in (*schema.names, schema.target)]
    if not all(map(str.isdecimal, numbers)):
        raise _no_header(schema)
    positions = list(map(int, numbers))
    if max(positions) > len(sheet.columns):
        return [schema.names]
    # Columns may have been dropped from the end, so a file of this size need not hold the target.
    cells = sheet.columns[positions[-1] - 1].present_counts
    has_labels = not schema.labels or cells.keys() <= labels_by_text(schema.labels).keys()
    if positions[-1] < max(positions) and not has_labels:
        return [schema.names]
    return [[f"column{position + 1}" for position in range(max(positions))], schema.names]


def _no_header(schema: Schema) -> DataError:
    return DataError(
        "no header was found, and columns are matched by name. If there is one, see --header and"
        f" --delimiter. The model reads: {listing(schema.names)}"
    )


def _by_count(names: Sequence[str], layouts: Sequence[Sequence[str]], sheet: Sheet) -> list[int]:
    """The positions of the names in the one layout that has the file's number of columns."""
    fitting = [layout for layout in layouts if sheet.count <= len(layout) <= len(sheet.columns)]
    readings = [find_columns(names, layout) for layout in fitting]
    if not readings:
        counts = " or ".join(map(str, sorted(set(map(len, layouts)))))
        raise DataError(
            f"columns are matched by position here, so the file must have {counts} of them,"
            f" and it has {sheet.count}"
        )
    if any(reading != readings[0] for reading in readings):
        raise DataError(
            "the last column is empty, so it is unclear which columns the file has."
            " Remove the last delimiter of each row, or write NA for a missing value."
        )
    return readings[0]


def takes_numbers(feature: Feature) -> bool:
    """Whether a feature's cells are numbers, and not text or dates."""
    if feature.kind == "numeric":
        return not feature.dates
    return any(not isinstance(category, str) for category in feature.categories[:1])


def values_for(
    feature: Feature, column: TextColumn, notation: Notation, dialect: Dialect
) -> Sequence[Value]:
    """A column's cells as values of one of a model's features."""
    if feature.dates:
        dates = column.dates(dialect.date_format_of(feature.name))
        return list(map(dates.seconds.get, column.cells))
    if not takes_numbers(feature):
        return _categories([str(category) for category in feature.categories], column)
    if not column.plain_numbers and all(cell.lower() in TRUTHS for cell in column.present_counts):
        number_of = {word: int(truth) for word, truth in TRUTHS.items()}
        return [number_of.get(cell.lower()) for cell in column.cells]
    return numbers_of(column, notation)


def _categories(categories: Sequence[str], column: TextColumn) -> list[str | None]:
    """The text "male" is the model's "Male", unless the model tells such spellings apart."""
    known, alike = set(categories), defaultdict(list)
    for category in categories:
        alike[folded(category)].append(category)
    matches = {text: alike[folded(text)] for text in column.present_counts if text not in known}
    spelling: dict[str | None, str] = {
        text: found[0] for text, found in matches.items() if len(found) == 1
    }
    return [spelling.get(text, text) for text in column.as_categories(known)]


def _unseen(feature: Feature, values: Sequence[Value]) -> list[str]:
    unseen = set(values) - {None, *feature.categories} if feature.categories else set()
    if not unseen:
        return []
    count, example = sum(map(unseen.__contains__, values)), min(cast("set[Category]", unseen))
    return [
        f"{feature.name!r} has a category that training never saw, such as {example!r}, in"
        f" {count} of {len(values)} rows."
    ]
