"""Read a CSV file to predict on: by the model's column names, and with the model's types."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from attrs import frozen

from purerf.api.datasets import default_names
from purerf.files.atomic import FilePath
from purerf.files.tables.cells import folded
from purerf.files.tables.columns import Column, Dialect, naming, read_columns
from purerf.files.tables.layout import Sheet, find_column
from purerf.spec.data import Feature, Row, Schema, Value
from purerf.spec.errors import DataError


@frozen
class NewRows:
    """Rows in the model's column order, and what is worth knowing about them."""

    rows: tuple[Row, ...]
    notes: tuple[str, ...]


def read_rows(
    path: FilePath,
    schema: Schema,
    *,
    missing: Collection[str] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> NewRows:
    """One row for each row of the file, for a model of this schema. Options are as `read_csv`'s."""
    dialect = Dialect(encoding, delimiter, decimal, header, missing)
    with naming(path):
        sheet, columns = read_columns(path, dialect, schema.names)
        notes, by_feature = list(sheet.notes), []
        if sheet.blanks:
            notes.append(
                f"Blank rows get no answer: {len(sheet.blanks)}, from line {sheet.blanks[0]}."
            )
        for feature, position in zip(schema.features, _positions(schema, sheet)):
            by_feature.append(_values(columns[position], feature))
            notes += _unseen(feature, by_feature[-1])
        return NewRows(tuple(zip(*by_feature)), tuple(notes))


def _positions(schema: Schema, sheet: Sheet) -> Sequence[int]:
    """By name. Where names are only positions, the file's width must leave no doubt."""
    width = len(schema.features)
    if schema.names == default_names(width) and not set(schema.names) <= set(sheet.names):
        if len(sheet.names) != width:
            raise DataError(
                f"the model has no column names, so the file must hold just its {width} columns,"
                f" in order, and it has {len(sheet.names)}"
            )
        return range(width)
    if len(sheet.unnamed) < len(sheet.names):
        return [find_column(name, sheet.names) for name in schema.names]
    learned = [name.removeprefix("column") for name in (*schema.names, schema.target)]
    if all(map(str.isdecimal, learned)) and len(sheet.names) == max(map(int, learned)):
        return [find_column(name, sheet.names) for name in schema.names]
    if all(map(str.isdecimal, learned)):
        if len(sheet.names) == width:
            return range(width)
        raise DataError(f"the file has {len(sheet.names)} columns, and the model reads {width}")
    raise DataError(
        "no header was found, and columns are matched by name. If there is one, see --header and"
        " --delimiter. The model reads: " + ", ".join(map(repr, schema.names))
    )


def _values(column: Column, feature: Feature) -> Sequence[Value]:
    categories = [category for category in feature.categories if isinstance(category, str)]
    if feature.kind == "numeric" or len(categories) < len(feature.categories):
        return column.numbers()
    known, alike = set(categories), defaultdict(list)
    for category in categories:
        alike[folded(category)].append(category)
    texts = column.texts(kept=known)
    # "male" is the model's "Male", unless the model itself tells such spellings apart.
    matches = {text: alike[folded(text)] for text in set(texts) if text and text not in known}
    spelling: dict[Value, str] = {
        text: found[0] for text, found in matches.items() if len(found) == 1
    }
    return [spelling.get(text, text) for text in texts]


def _unseen(feature: Feature, values: Sequence[Value]) -> list[str]:
    unseen = set(values) - {None, *feature.categories} if feature.kind != "numeric" else set()
    if not unseen:
        return []
    count = sum(map(unseen.__contains__, values))
    return [
        f"{feature.name!r} has a category that training never saw, such as {min(unseen)!r}, in"
        f" {count} of {len(values)} rows. It goes with the heavier side."
    ]
