"""Read a column's numbers, and find the decimal mark that they are written with."""

import re
from collections.abc import Sequence
from math import isinf
from typing import cast

from attrs import frozen

from purerf.api.datasets import checked_column
from purerf.files.tables.cells import number_in, resembles_number
from purerf.files.tables.columns import TextColumn
from purerf.spec.data import Number, as_numbers
from purerf.spec.support.errors import DataError

OTHER_MARK = {".": ",", ",": "."}

# In 1.234 and in 1,234 the mark could start a fraction, or separate thousands.
_AMBIGUOUS = r"[-+\u2212]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_FRACTION = {
    mark: re.compile(rf"^(?!{_AMBIGUOUS}$)[-+\u2212]?\d*[{mark}]\d+(e[-+]?\d+)?$", re.M | re.I)
    for mark in OTHER_MARK
}
_THOUSANDS = {
    mark: re.compile(
        rf"[-+\u2212]?[1-9]\d{{0,2}}(?P<gap>[{other}'\u2019\s])(\d{{2,3}}(?P=gap))*\d{{3}}"
        rf"([{mark}]\d*)?"
    )
    for mark, other in OTHER_MARK.items()
}


@frozen
class Notation:
    """How a file writes numbers."""

    decimal: str | None = None
    """The decimal mark, or None if nothing shows it."""
    thousands: bool = False
    """Whether thousands may be separated. That is safe only if the user named the decimal mark."""

    def number(self, cell: str) -> Number | None:
        """The number that a cell spells in this notation, if any.

        >>> from purerf.files.tables.numbers import Notation
        >>> notations = Notation("."), Notation(",", thousands=True), Notation()
        >>> [notation.number("1.234") for notation in notations]
        [1.234, 1234, None]
        """
        mark = self.decimal or "."
        if self.decimal is None and re.fullmatch(_AMBIGUOUS, cell):
            return None
        if self.thousands and (match := _THOUSANDS[mark].fullmatch(cell)):
            cell = cell.replace(match["gap"], "")
        return number_in(cell, mark)


def notation_of(
    columns: Sequence[TextColumn], delimiter: str | None, recorded: Notation, *, is_alike: bool
) -> Notation:
    """The notation of a file's numeric columns.

    The one `recorded` in a model holds, unless the file has a fraction such as 0,5 that can only be
    read with the other mark. Nor does it hold if the file's delimiter suggests the other mark,
    unless the training file was alike in that.
    """
    comma_delimited = delimiter == ","
    shown = {
        mark: sum(mark in one.joined and bool(fraction.search(one.joined)) for one in columns)
        for mark, fraction in _FRACTION.items()
    }
    if shown[","] > shown["."] and (recorded.decimal == "," or not comma_delimited):
        return recorded if recorded.decimal == "," else Notation(",")
    if shown["."]:
        return recorded if recorded.decimal == "." else Notation(".")
    if not is_alike and (delimiter, recorded.decimal) in ((",", ","), (";", ".")):
        recorded = Notation()
    if recorded.decimal is None and comma_delimited:
        with_points = [column for column in columns if "." in column.joined]
        if with_points and not any(map(_may_separate_thousands, with_points)):
            return Notation(".")
    return recorded


def _may_separate_thousands(column: TextColumn) -> bool:
    """A program that writes 950 without a fraction would not write 2.5 as 2.500."""
    whole = any(cell.lstrip("-").isdecimal() for cell in column.present_counts)
    return whole and any("." in cell and cell.endswith("0") for cell in column.present_counts)


def numbers_of(column: TextColumn, notation: Notation, advice: str = "") -> Sequence[Number | None]:
    """The cells as numbers, with None for the missing ones. `advice` ends any error."""
    other_marks = OTHER_MARK[notation.decimal] if notation.decimal else ".,"
    numbers = None if any(mark in column.joined for mark in other_marks) else column.plain_numbers
    if numbers is None:
        by_cell = {cell: notation.number(cell) for cell in column.present_counts}
        for cell, number in by_cell.items():
            if number is None:
                raise _not_a_number(column, cell, notation, advice)
        checked = checked_column(list(map(by_cell.get, column.cells)), column.name)
        numbers = cast("Sequence[Number | None]", checked)
    sentinels = column.words.numbers
    return [None if number in sentinels else number for number in numbers] if sentinels else numbers


def finite_numbers(column: TextColumn, notation: Notation, advice: str = "") -> Sequence[Number]:
    """A number for every row."""
    numbers = numbers_of(column, notation, advice)
    for cell, number in zip(column.cells, numbers):
        if number is None or isinf(number):
            raise column.fault(cell, "is not a finite number.")
    return as_numbers(numbers)


def _not_a_number(column: TextColumn, cell: str, notation: Notation, advice: str) -> DataError:
    marks = [mark for mark in OTHER_MARK if Notation(mark, thousands=True).number(cell) is not None]
    if len(marks) == 2 and re.fullmatch(_AMBIGUOUS, cell):
        return column.fault(
            cell,
            "could be a fraction, or have its thousands separated."
            " Name the decimal mark with --decimal '.' or --decimal ','.",
        )
    if marks:
        mark = notation.decimal if notation.decimal in marks else marks[0]
        advice = f" If {mark!r} is the decimal mark, use --decimal '{mark}'.{advice}"
    elif resembles_number(cell) or cell[0].isdecimal():
        advice = f" Write it like -1234.5, with no unit or currency.{advice}"
    else:
        advice = f" If it means a missing value, use --missing.{advice}"
    return column.fault(cell, f"is not a plain number.{advice}")
