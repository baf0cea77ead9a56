"""Find the table in a file: where it starts, whether it has a header, and its columns."""

from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from attrs import frozen

from purerf.files.tables.cells import MISSING, folded, resembles_number
from purerf.files.tables.records import Record
from purerf.spec.errors import DataError

LONGEST_TITLE = 30
SAMPLE_ROWS = 200


@frozen
class Sheet:
    """A table as text. A column without a heading is named by its position: column1, column2..."""

    names: list[str]
    unnamed: frozenset[int]
    columns: list[tuple[str, ...]]
    lines: list[int]
    """The line of the file where each row starts."""
    blanks: list[int]
    """The lines of the blank rows between the others."""
    notes: list[str]


def sheet_of(
    records: list[Record], blanks: list[int], header: bool | None, wanted: Collection[str]
) -> Sheet:
    """Lay records out. `wanted` holds the names of the columns that the caller expects."""
    keys = {folded(name) for name in wanted}
    start = _table_start(records, keys)
    notes = [f"Skipped line {line}, above the table." for line, _ in records[:start]]
    (first_line, first), body = records[start], records[start + 1 :]
    if header is None:
        header = _is_header(records[start], body[:SAMPLE_ROWS], keys)
        if not header:
            notes.append(f"Line {first_line} was read as data. If it is the header, use --header.")
    if not header:
        body = records[start:]
    if not body:
        raise DataError("the file has a header but no rows")

    columns = list(zip(*[_fitted(record, first, first_line, header) for record in body]))
    headings = first if header else [""] * len(first)
    while header and not headings[len(columns) - 1] and not any(columns[-1]):
        columns.pop()
    while not header and not any(columns[-1]):
        columns.pop()
    unnamed = frozenset(index for index in range(len(columns)) if not headings[index])
    names = [headings[index] or f"column{index + 1}" for index in range(len(columns))]
    inside = [line for line in blanks if first_line < line < body[-1][0]]
    return Sheet(names, unnamed, columns, [line for line, _ in body], inside, notes)


def _filled_width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _table_start(records: list[Record], keys: set[str]) -> int:
    """Pass over a title: whatever is above a clear header, or else too narrow to be a row."""
    sample = [cells for _, cells in records[:SAMPLE_ROWS]]
    usual = Counter(map(_filled_width, reversed(sample))).most_common(1)[0][0]
    top = list(enumerate(sample[:LONGEST_TITLE]))
    for start, cells in top:
        if keys & set(map(folded, cells)) and _filled_width(cells) >= max(usual - 1, min(usual, 2)):
            return start
    start = next((start for start, cells in top if _filled_width(cells) >= usual), 0)
    if any(map(resembles_number, sample[-1])) and not any(map(resembles_number, sample[start])):
        return start
    rows = (start for start, cells in top if len(cells) >= usual and not _is_caption(cells, usual))
    return next(rows, 0)


def _is_caption(cells: list[str], usual: int) -> bool:
    return usual > 2 and _filled_width(cells) == 1 and not resembles_number(cells[0])


def _is_header(first: Record, body: list[Record], keys: set[str]) -> bool:
    """Let each column say whether its first cell is unlike those below it."""
    line, cells = first
    votes = [
        _stands_out(cell, [row[index] for _, row in body if index < len(row)])
        for index, cell in enumerate(cells)
    ]
    named = [vote for cell, vote in zip(cells, votes) if folded(cell) in keys]
    counts_columns = len(cells) > 2 and [cell for cell in cells if cell] in (
        [str(index) for index in range(first, first + sum(map(bool, cells)))] for first in (0, 1)
    )
    if (named and False not in named) or (True in votes and False not in votes):
        return True
    if False in votes and True not in votes and not counts_columns:
        return False
    hint = ", or if it should have several columns, --delimiter" * (len(cells) == 1)
    raise DataError(f"line {line} could be a header or data; use --header or --no-header{hint}")


def _stands_out(cell: str, below: list[str]) -> bool | None:
    present = [other for other in below if other.lower() not in MISSING]
    if cell.lower() in MISSING:
        return None
    if resembles_number(cell):
        return False
    if 2 * sum(map(resembles_number, present)) > len(present):
        return True
    if cell in present:
        return False if present.count(cell) > 1 else None
    return True if not below or 4 * len(set(present)) <= len(present) else None


def _fitted(record: Record, first: list[str], first_line: int, header: bool) -> list[str]:
    """A row as wide as the first. Only empty columns at the end may come and go."""
    line, cells = record
    if len(cells) == len(first) and not (header and cells == first and len(first) > 1):
        return cells
    if cells == first:
        raise DataError(f"line {line} repeats the header; remove it")
    if len(cells) < _filled_width(first) or any(cells[len(first) :]):
        raise DataError(
            f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)},"
            f" but line {first_line} has {len(first)}"
        )
    return (cells + [""] * len(first))[: len(first)]


def find_column(wanted: str, names: Sequence[str]) -> int:
    """A column by its exact name, or else by its name in any letter case.

    >>> find_column("Species", ["island", "species"])
    1
    """
    matches = [index for index, name in enumerate(names) if name == wanted] or [
        index for index, name in enumerate(names) if _heading(name) == _heading(wanted)
    ]
    if len(matches) > 1:
        places = " and ".join(f"{index + 1} ({names[index]!r})" for index in matches)
        raise DataError(f"{wanted!r} could mean columns {places}")
    if not matches:
        close = get_close_matches(wanted, names, 1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise DataError(
            f"there is no column {wanted!r}.{guess} The columns are: {', '.join(map(repr, names))}"
        )
    return matches[0]


def _heading(name: str) -> str:
    return folded(name.replace("_", " "))  # LightGBM, for one, writes a space that way.


def select_column(wanted: str | int, names: Sequence[str]) -> int:
    """As `find_column`, but also "first", "last", or an int that indexes as Python does.

    >>> select_column("last", ["a", "b"]), select_column(0, ["a", "b"])
    (1, 0)
    """
    if isinstance(wanted, str) and folded(wanted) not in map(folded, names):
        wanted = {"first": 0, "last": -1}.get(wanted, wanted)
    if isinstance(wanted, str):
        return find_column(wanted, names)
    if not -len(names) <= wanted < len(names):
        raise DataError(f"there is no column at index {wanted}; there are {len(names)} columns")
    return wanted % len(names)
