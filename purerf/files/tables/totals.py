"""Find the rows of totals and averages that spreadsheets add to a table, and keep them out of it.

A row is left out unasked only if it cannot be data. If it merely looks like a total, the user says.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise
from math import isclose
from statistics import median
from typing import TypeAlias

from attrs import frozen

from purerf.files.tables.cells import folded
from purerf.files.tables.numbers import Notation, numbers_of
from purerf.files.tables.sheet import Sheet
from purerf.spec.data import Number
from purerf.spec.support.errors import DataError

Aggregate: TypeAlias = Callable[[Sequence[float]], float]

# A few small numbers may add up by chance. A row that is called a total is certainly one if it adds
# up this many, and a row with no such name looks like one if it adds up twice as many.
ADDED_NUMBERS = 4
LINES_LISTED = 5


def mean(numbers: Sequence[float]) -> float:
    return sum(numbers) / len(numbers)


_SUM = (
    r"(sub-?|sous-)?tota(l|ls|le|al)|sum|summe|somme|suma|gesamt|insgesamt|ergebnis|итого|合计|合計"
)
_WORDS: dict[Aggregate, re.Pattern[str]] = {
    sum: re.compile(rf"\b(grand |gesamt|zwischen)?({_SUM})\b:?"),
    mean: re.compile(r"\b(mean|average|avg|mittelwert|durchschnitt|moyenne|promedio)\b"),
    median: re.compile(r"\bmedian\b"),
}


def without_totals(sheet: Sheet) -> Sheet:
    """The rows to learn from."""
    if sheet.dialect.totals == "keep":
        return sheet
    numbers, lines = _numbers_in(sheet), sheet.columns[0].lines
    labels = list(_labels_in(sheet))
    rows = {*_named_totals(labels, numbers, len(lines)), *_unnamed_totals(numbers)}
    if not rows:
        return sheet
    listed = ", ".join(str(lines[row]) for row in sorted(rows)[:LINES_LISTED])
    if len(rows) == 1:
        where, holds, looks = f"line {listed}", "holds", "looks like a total or an average"
    else:
        where = f"lines {listed}" + (", ..." if len(rows) > LINES_LISTED else "")
        holds, looks = "hold", "look like totals or averages"
    if sheet.dialect.totals is None and not _is_certain(rows, labels, numbers, len(lines)):
        raise DataError(
            f"{where} {looks} of other rows. Leave out all such rows with"
            " --totals drop, or learn from every row with --totals keep."
        )
    note = f"Left out {where}, which {holds} the totals of the other rows."
    return sheet.with_rows([row not in rows for row in range(len(lines))], note)


@frozen
class TotalWord:
    """A cell with a word such as "total" in it, and the rows that have that cell."""

    aggregate: Aggregate
    rows: Sequence[int]
    is_plain_total: bool
    """Whether it is on only one row, and says "total" and no more."""


def _labels_in(sheet: Sheet) -> Iterator[TotalWord]:
    for column in sheet.columns:
        if column.plain_numbers:
            continue
        text = "\n".join(column.present_counts).casefold()
        for aggregate, words in _WORDS.items():
            if not words.search(text):
                continue
            rows = defaultdict(list)
            for row, cell in enumerate(column.cells):
                rows[folded(cell)].append(row)
            for cell in filter(words.search, rows):
                is_plain = aggregate is sum and len(rows[cell]) == 1 and words.fullmatch(cell)
                yield TotalWord(aggregate, rows[cell], is_plain_total=bool(is_plain))


@frozen
class Numbers:
    """A numeric column."""

    cells: Sequence[str]
    values: Sequence[Number | None]
    decimal: str

    def summarised(self, row: int, others: Sequence[int], aggregate: Aggregate) -> int:
        """If a row's number is the aggregate of the others', how many of those are not 0."""
        value = self.values[row]
        numbers = [float(one) for other in others if (one := self.values[other]) is not None]
        if not value or not numbers:
            return 0
        # Each cell may have been rounded for display after the aggregate was worked out.
        places = len(self.cells[row].partition(self.decimal)[2])
        if aggregate is sum:
            rounding = len(numbers) ** 0.5 * 10.0**-places if places else 0
        else:
            rounding = 10.0**-places if places else 0.5
        is_equal = isclose(aggregate(numbers), value, abs_tol=min(rounding, abs(value) / 100))
        return len(numbers) - numbers.count(0) if is_equal else 0


def _numbers_in(sheet: Sheet) -> list[Numbers]:
    numeric = [index for index, column in enumerate(sheet.columns) if column.is_numeric]
    notation = Notation(sheet.notation(numeric).decimal or ".", thousands=True)
    found = []
    for column in (sheet.columns[index] for index in numeric):
        values = None
        with suppress(DataError):
            values = numbers_of(column, notation)
        values = values or list(map(notation.number, column.cells))
        found.append(Numbers(column.cells, values, notation.decimal or "."))
    return found


def _named_totals(
    labels: Sequence[TotalWord], columns: Sequence[Numbers], height: int
) -> Iterator[int]:
    """A label such as "Total loss" or "Average" counts only if most of its rows bear it out."""
    groups = _groups_by_row({row for label in labels for row in label.rows}, height)
    for label in labels:
        agreeing = sum(
            any(_summarises(row, group, label.aggregate, columns) for group in groups[row])
            for row in label.rows
        )
        if label.is_plain_total or 2 * agreeing > len(label.rows):
            yield from label.rows


def _groups_by_row(labelled: Collection[int], height: int) -> dict[int, list[Sequence[int]]]:
    """The rows that each labelled row could summarise: the run above it, or the run below it.

    The first few and the last few could also summarise all the rows that have no label.
    """
    rows = sorted(labelled)
    runs = [range(start + 1, stop) for start, stop in pairwise([-1, *rows, height])]
    groups: dict[int, list[Sequence[int]]] = dict(zip(rows, map(list, pairwise(runs))))
    for row in {*rows[: len(_WORDS)], *rows[-len(_WORDS) :]}:
        groups[row].append(list(chain.from_iterable(runs)))
    return groups


def _summarises(
    row: int, group: Sequence[int], aggregate: Aggregate, columns: Sequence[Numbers]
) -> bool:
    """Half of a row's numbers are enough for sums. Any ordinary number may be near an average."""
    counts = _counts(row, group, aggregate, columns)
    if aggregate is sum:
        return any(counts) and 2 * counts.count(0) <= len(counts)
    return any(counts) and all(counts)


def _unnamed_totals(columns: Sequence[Numbers]) -> Iterator[int]:
    """A row that sums all others has the largest number of a column, and half of its total."""
    for column in columns:
        numbers = list(filter(None, column.values))
        largest = max(numbers, key=abs, default=0)
        if numbers.count(largest) == 1 and isclose(sum(numbers), 2 * largest, rel_tol=0.01):
            row = column.values.index(largest)
            counts = _counts(row, _all_but(row, len(column.values)), sum, columns)
            if all(counts) and sum(counts) >= 2 * ADDED_NUMBERS:
                yield row


def _is_certain(
    rows: Collection[int], labels: Sequence[TotalWord], columns: Sequence[Numbers], height: int
) -> bool:
    """Whether there is one such row, it is called the total, and all its numbers bear that out."""
    if not any(label.is_plain_total and list(rows) == label.rows for label in labels):
        return False
    (row,) = rows
    sums, means = (_counts(row, _all_but(row, height), one, columns) for one in (sum, mean))
    return all(map(any, zip(sums, means))) and sum(sums) >= ADDED_NUMBERS


def _counts(
    row: int, group: Sequence[int], aggregate: Aggregate, columns: Sequence[Numbers]
) -> list[int]:
    """`summarised` for each number of a row that is not 0."""
    return [column.summarised(row, group, aggregate) for column in columns if column.values[row]]


def _all_but(row: int, height: int) -> list[int]:
    return [*range(row), *range(row + 1, height)]
