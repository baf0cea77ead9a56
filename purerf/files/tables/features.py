"""Decide what each column of a training file is: numbers, dates, categories, or no feature."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from attrs import frozen

from purerf.files.tables.columns import TextColumn
from purerf.files.tables.numbers import Notation, numbers_of
from purerf.spec.data import Number, Value, as_numbers

# Fewer rows than this cannot show that a column holds mere names or row numbers.
FEW_ROWS = 10


@frozen
class Parsed:
    """A column, read as a feature."""

    values: Sequence[Value] | None
    """None if the column is left out."""
    kind: Literal["numbers", "dates", "categories"] = "numbers"
    note: str | None = None
    date_format: str | None = None


def parsed(
    column: TextColumn, notation: Notation, date_format: str | None, *, unnamed: bool
) -> Parsed:
    """Read a column that the user said nothing about. `unnamed` means that it lacks a heading."""
    name = repr(column.name)
    advice = f" To read the column as categories, use --categorical {name}."
    if column.holds_dates(date_format):
        dates, note = column.dates(date_format, advice), None
        if date_format is None and all(map(_is_season, column.present_counts)):
            note = f"Read {name} as dates, each a year and a month, and not as seasons.{advice}"
        return Parsed(list(map(dates.seconds.get, column.cells)), "dates", note, dates.date_format)
    if not column.is_numeric:
        return _categories(column)
    if (code := column.leading_zero_cell()) is not None:
        note = f"The leading zero of {code} makes {name} codes. For numbers, use --numeric {name}."
        return _categories(column, note)
    return _numbers(numbers_of(column, notation, advice), name, unnamed=unnamed)


def _is_season(cell: str) -> bool:
    """Whether a cell could be two years in a row, as 2008-09 could."""
    year, _, end = cell.partition("-")
    return year.isdecimal() and end == f"{(int(year) + 1) % 100:02}"


def _categories(column: TextColumn, note: str | None = None) -> Parsed:
    name, texts = repr(column.name), column.as_categories()
    present = len(texts) - texts.count(None)
    distinct = len(set(texts) - {None})
    if 2 * distinct >= present + FEW_ROWS:
        left_out = (
            f"Left out {name}: with {distinct} different values in {present} rows it looks like"
            f" names or IDs. To keep it, use --categorical {name}."
        )
        return Parsed(None, note=f"{note} {left_out}" if note else left_out)
    column.check_spellings()
    return Parsed(texts, "categories", note)


def _numbers(numbers: Sequence[Number | None], name: str, *, unnamed: bool) -> Parsed:
    if all(number is None for number in numbers):
        return Parsed(None, note=f"Left out {name}: it is empty.")
    may_count = unnamed or (
        type(numbers[0]) is int and numbers[-1] == numbers[0] + len(numbers) - 1
    )
    if may_count and set(map(type, numbers)) == {int}:
        if unnamed and len(set(numbers)) == len(numbers):
            note = f"Left out {name}: it holds row numbers. To keep it, give it a heading."
            return Parsed(None, note=note)
        if len(numbers) >= FEW_ROWS and all(b == a + 1 for a, b in pairwise(as_numbers(numbers))):
            note = f"Kept {name}, which counts the rows. If it is an ID, use --drop {name}."
            return Parsed(numbers, note=note)
    return Parsed(numbers)
