"""Find the table in a file: where it starts, whether it has a header, and which rows it has."""

from collections import Counter
from collections.abc import Collection, Sequence
from reprlib import repr as brief

from attrs import frozen

from purerf.files.tables.cells import MISSING, resembles_number
from purerf.files.tables.names import heading_key
from purerf.files.tables.records import Record
from purerf.spec.support.errors import DataError

LONGEST_TITLE = 30
SAMPLE_ROWS = 200


@frozen
class Layout:
    """A table as text, in which every row has a cell for each heading."""

    header: bool
    headings: Sequence[str]
    """They are all empty if there is no header."""
    rows: Sequence[Record]
    notes: tuple[str, ...]


def layout_of(
    records: Sequence[Record],
    wanted: Collection[str],
    *,
    header: bool | None,
    recorded_header: bool | None = None,
    predicting: bool = False,
    categories: Collection[str] = (),
) -> Layout:
    """Lay records out.

    `header` is the user's word on the first row, and `recorded_header` says whether a model's
    training file had one. `wanted` holds the names of the columns that the caller expects.
    A line that starts with one of a model's `categories` is a row, however empty the rest of it is.
    """
    filled = [record for record in records if any(record.cells)]
    if not filled:
        raise DataError("the file is empty")
    keys = set(map(heading_key, wanted))
    start = _table_start(filled, keys, categories)
    first = filled[start]
    notes = [f"Skipped line {record.line}, above the table." for record in filled[:start]]
    if header is None and recorded_header is not None:
        is_named = not keys.isdisjoint(map(heading_key, first.cells))
        header = is_named if is_named or not recorded_header else None
    if header is None:
        header = _is_header(first, filled[start + 1 : start + 1 + SAMPLE_ROWS], keys)
        if not header:
            notes.append(f"Line {first.line} was read as data. If it is the header, use --header.")
    if not header:
        _check_title(filled[:start], first, predicting=predicting)

    body = filled[start + 1 :] if header else filled[start:]
    if predicting:
        above = first.line if header else first.line - 1 if start else 0
        body = _with_empty_rows([r for r in records if r.line > above], len(first.cells))
        if empty := [record.line for record in body if not any(record.cells)]:
            notes.append(
                f"Rows with no values get a prediction too: {len(empty)}, from line {empty[0]}."
            )
    if not body:
        raise DataError("the file has a header but no rows")
    rows = [_fitted(record, first, header=header) for record in body]
    return Layout(header, first.cells if header else [""] * len(first.cells), rows, tuple(notes))


def _check_title(title: Sequence[Record], first: Record, *, predicting: bool) -> None:
    """Without a header, what seems to be a title may be a row, or a header that lacks a cell."""
    if title and len(title[-1].cells) == len(first.cells) - 1 > 1:
        raise _wrong_size(first, title[-1])
    for record in title:
        if predicting and len(record.cells) >= len(first.cells):
            raise DataError(
                f"line {record.line} could be a title or a row. Remove it if it is a title, or else"
                " write NA in its empty cells."
            )


def _with_empty_rows(records: list[Record], column_count: int) -> list[Record]:
    """A row of bare delimiters has missing values. With one column, so has an empty line."""
    if column_count > 1:
        return [record for record in records if len(record.cells) > 1 or any(record.cells)]
    while records and not records[-1].cells:
        records.pop()
    return records


def _filled_count(cells: Sequence[str]) -> int:
    """The number of cells, not counting the empty ones at the end."""
    return next((index + 1 for index in reversed(range(len(cells))) if cells[index]), 0)


def _table_start(records: Sequence[Record], keys: set[str], categories: Collection[str]) -> int:
    """Pass over a title, which is whatever is above a clear header or too short to be a row."""
    sample = [record.cells for record in records[:SAMPLE_ROWS]]
    usual = Counter(map(_filled_count, reversed(sample))).most_common(1)[0][0]
    top = list(enumerate(sample[:LONGEST_TITLE]))
    for start, cells in top:
        is_long = _filled_count(cells) >= max(usual - 1, min(usual, 2))
        if is_long and not keys.isdisjoint(map(heading_key, cells)):
            return start
    if len(sample[0]) >= usual and sample[0][0] in categories:
        return 0
    start = next((start for start, cells in top if _filled_count(cells) >= usual), 0)
    if any(map(resembles_number, sample[-1])) and not any(map(resembles_number, sample[start])):
        return start
    rows = (start for start, cells in top if len(cells) >= usual and not _is_caption(cells, usual))
    return next(rows, 0)


def _is_caption(cells: Sequence[str], usual: int) -> bool:
    return usual > 2 and _filled_count(cells) == 1 and not resembles_number(cells[0])


def _is_header(first: Record, body: Sequence[Record], keys: set[str]) -> bool:
    """Each column votes on whether its first cell is unlike those below it."""
    cells = first.cells

    def vote(index: int) -> bool | None:
        below = [record.cells[index] for record in body if index < len(record.cells)]
        return _stands_out(cells[index], below)

    named = [index for index, cell in enumerate(cells) if heading_key(cell) in keys]
    if named and False not in map(vote, named):
        return True
    votes = set(map(vote, range(len(cells)))) - {None}
    if votes == {True}:
        return True
    names_a_number = any(resembles_number(cells[index]) for index in named)
    if votes == {False} and not names_a_number and not _counts_columns(cells):
        return False
    hint = ", or if it should have several columns, --delimiter" if len(cells) == 1 else ""
    raise DataError(
        f"line {first.line} could be a header or data; use --header or --no-header{hint}"
    )


def _counts_columns(cells: Sequence[str]) -> bool:
    """Whether a row is 0, 1, 2... or 1, 2, 3..., as pandas heads columns that have no names."""
    filled = [cell for cell in cells if cell]
    counts = ([str(start + index) for index in range(len(filled))] for start in (0, 1))
    return len(cells) > 2 and filled in counts


def _stands_out(cell: str, below: Sequence[str]) -> bool | None:
    if cell.lower() in MISSING:
        return None
    if resembles_number(cell):
        return False
    present = [other for other in below if other.lower() not in MISSING]
    if 2 * sum(map(resembles_number, present)) > len(present):
        return True
    if cell in present:
        return False if present.count(cell) > 1 else None
    return True if not below or 4 * len(set(present)) <= len(present) else None


def _fitted(record: Record, first: Record, *, header: bool) -> Record:
    """A row with as many cells as the first. Only empty ones at the end may come and go."""
    line, cells = record
    count = len(first.cells)
    if header and count > 1 and cells == first.cells:
        raise DataError(f"line {line} repeats the header; remove it")
    if len(cells) == count:
        return record
    if any(cells) and (len(cells) < _filled_count(first.cells) or any(cells[count:])):
        raise _wrong_size(record, first)
    return Record(line, (cells + ("",) * count)[:count])


def _wrong_size(record: Record, first: Record) -> DataError:
    cells, count = record.cells, len(first.cells)
    found = f"{len(cells)} cells" if len(cells) > 1 else f"1 cell, {brief(cells[0])}"
    message = f"line {record.line} has {found}, but line {first.line} has {count}"
    if len(cells) == count + 1 and record.line == first.line + 1:
        message += (
            ". If each row starts with its name, as R writes it, put one more delimiter at the"
            " start of the header."
        )
    return DataError(message)
