"""What a table of the user's shows about the columns that LightGBM's categories belong to."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from purerf.api.cells import PlainValue, as_rows, frame_names, plain
from purerf.api.datasets import Rows
from purerf.api.rows import spelled_as_in
from purerf.backends.backend import TableAtHand
from purerf.spec.data import Category, Dataset, Feature, Row, Schema, Value
from purerf.spec.support.errors import DataError


class ColumnSample(NamedTuple):
    """One column of the user's table."""

    values: frozenset[float | str]
    has_category_type: bool


def column_samples(table: TableAtHand, names: Sequence[str]) -> list[ColumnSample]:
    """One for each feature, by name or else by position. Empty if the table does not fit."""
    schema = Schema(tuple(Feature(name, "categorical") for name in names))
    try:
        titles, samples = _columns(table(schema) if callable(table) else table)
    except DataError:  # The caller reports this when it reads the table for the loaded model.
        return []
    by_name = dict(zip(spelled_as_in(schema, titles), samples))
    if by_name.keys() >= set(names):
        return [by_name[name] for name in names]
    return samples if len(samples) == len(names) else []


def _columns(table: Rows | Dataset) -> tuple[Sequence[str], list[ColumnSample]]:
    """The names of the columns, if they have any, and their samples."""
    names: Sequence[str]
    rows: Sequence[Row]
    if isinstance(table, Dataset):
        names, rows = table.schema.names, table.rows
        typed = [feature.kind == "categorical" for feature in table.schema.features]
    else:
        names, rows = frame_names(table) or (), as_rows(table)
        typed = [str(kind) == "category" for kind in getattr(table, "dtypes", ())]
    columns = zip(zip(*rows), typed or repeat(False))
    return names, [_sample(cells, has_category_type=is_typed) for cells, is_typed in columns]


def _sample(cells: Sequence[Value], *, has_category_type: bool) -> ColumnSample:
    values = {plain(cell, row, "the table") for row, cell in enumerate(cells)} - {None}
    return ColumnSample(frozenset(map(_comparable, values)), has_category_type)


def _comparable(value: PlainValue) -> float | str:
    """A file's cells arrive as text, so "10" and 10 must be equal."""
    try:
        return float(value if isinstance(value, int | float) else str(value))
    except ValueError:
        return str(value)


def suited_columns(
    samples: Sequence[ColumnSample], largest_codes: dict[int, int], names: Sequence[Category]
) -> set[int]:
    """Of the columns in `largest_codes`, those that the table does not rule out for these names.

    A name is evidence only if it could not be a column's own number, from 0 to its largest code.
    """
    known = set(map(_comparable, names))
    shared = {index: samples[index].values & known for index in largest_codes}
    within = {index for index in shared if shared[index] == samples[index].values}
    with_text = {index for index in shared if any(type(one) is str for one in shared[index])}
    if with_text:
        suited = with_text | {index for index in within if not shared[index]}
    elif any(not _are_codes(shared[index], largest_codes[index]) for index in within):
        suited = within
    else:
        suited = set(largest_codes)
    return {at for at in suited if samples[at].has_category_type and shared[at]} or suited


def _are_codes(values: frozenset[float | str], largest: int) -> bool:
    return all(type(one) is float and one.is_integer() and 0 <= one <= largest for one in values)
