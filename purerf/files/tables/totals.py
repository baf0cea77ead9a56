"""Recognise a row of totals, which spreadsheets put at the end or the start of a table."""

import re
from collections.abc import Sequence
from math import isclose

from purerf.files.tables.cells import folded
from purerf.files.tables.columns import Column
from purerf.files.tables.numbers import Notation

# A row without the word "total" must sum at least this many numbers that are not zero, since a
# few small numbers may add up by chance.
NUMBERS_IN_A_TOTAL = 8

_LABEL = re.compile(r"(grand |sub-?)?totals?\b.*|sum:?|.* totals?:?")


def is_total(columns: Sequence[Column], row: int, needs_label: bool) -> bool:
    """Whether a row is called a total and sums some column, or else sums all that it can."""
    filled = [column for column in columns if column.cells[row]]
    if any(_LABEL.fullmatch(folded(one.cells[row])) and _is_unique(one, row) for one in filled):
        return any(_summed(column, row) for column in filled if column.is_numeric)
    if needs_label:
        return False
    summed = 0
    for column in filled:
        if _value(column.cells[row], ".") is None and _value(column.cells[row], ",") is None:
            if not _is_unique(column, row):
                return False
        elif count := _summed(column, row, largest=True):
            summed += count
        else:
            return False
    return summed >= NUMBERS_IN_A_TOTAL


def _is_unique(column: Column, row: int) -> bool:
    return column.cells.count(column.cells[row]) == 1


def _value(cell: str, decimal: str) -> float | None:
    return Notation(decimal, thousands=True).number(cell)


def _summed(column: Column, row: int, largest: bool = False) -> int:
    """How many numbers other than zero add up to the row's cell, or 0 if it is not their sum."""
    for decimal in ".,":
        if (total := _value(column.cells[row], decimal)) is None:
            continue
        others: list[float] = []
        for index, cell in enumerate(column.cells):
            if index != row and (number := _value(cell, decimal)):
                if largest and abs(number) >= abs(total):
                    break
                others.append(number)
        else:
            # Each cell may have been rounded for display after the total was worked out.
            places = len(column.cells[row].partition(decimal)[2])
            rounding = len(others) ** 0.5 * 10.0**-places if places else 0
            if isclose(sum(map(float, others)), total, abs_tol=min(rounding, abs(total) / 100)):
                return len(others)
    return 0
