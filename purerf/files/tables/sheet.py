"""A file as named columns of text. Training and prediction both start from this."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress

from attrs import evolve, field, frozen

from purerf.api.parameters import one_of
from purerf.files.atomic import FilePath
from purerf.files.tables.columns import MissingWords, TextColumn
from purerf.files.tables.layout import layout_of
from purerf.files.tables.numbers import Notation, notation_of
from purerf.files.tables.records import STANDARD_INPUT, find_delimiter, read_text, records_in
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.support.table_format import TableFormat, Totals


@frozen
class Dialect:
    """What the user says about a file. Whatever is None comes from a model, or from the file."""

    encoding: str
    delimiter: str | None
    decimal: str | None
    header: bool | None = field(kw_only=True)
    missing: Collection[str]
    not_missing: Collection[str]
    date_format: str | None
    recorded: TableFormat | None
    """How a model's training file was read, if this file is read for a model."""
    totals: Totals | None = None

    def __attrs_post_init__(self) -> None:
        one_of("decimal", self.decimal, (".", ",", None))
        one_of("totals", self.totals, ("drop", "keep", None))
        if self.date_format is not None and "%" not in str(self.date_format):
            raise ParameterError(
                f"a date format is written as for strptime, such as '%d/%m/%Y',"
                f" and not as {self.date_format!r}"
            )

    def words(self) -> MissingWords:
        """The user's words and the model's. Where they disagree, the user's hold."""
        missing = [str(word).strip() for word in listed(self.missing)]
        not_missing = [str(word).strip() for word in listed(self.not_missing)]
        recorded = self.recorded or TableFormat(())
        return MissingWords(
            tuple(sorted({*recorded.missing}.difference(not_missing).union(missing))),
            tuple(sorted({*recorded.not_missing}.difference(missing).union(not_missing))),
        )

    def date_format_of(self, feature: str) -> str | None:
        """The user's date format, or else the one that the model recorded for a feature."""
        recorded = dict(self.recorded.date_formats) if self.recorded else {}
        return self.date_format or recorded.get(feature)


@frozen
class Sheet:
    """A table's columns. One without a heading is named by its position: column1, column2..."""

    dialect: Dialect
    delimiter: str
    header: bool
    columns: tuple[TextColumn, ...]
    unnamed: frozenset[int]
    count: int
    """The number of columns, not counting those at the end that have no heading and no values."""
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns[: self.count]]

    def notation(self, numeric: Iterable[int]) -> Notation:
        """How the columns at these positions write their numbers."""
        if self.dialect.decimal is not None:
            return Notation(self.dialect.decimal, thousands=True)
        table = self.dialect.recorded
        recorded = Notation(table.decimal, thousands=table.thousands) if table else Notation()
        delimiter = self.delimiter if len(self.columns) > 1 else None
        # Version 2 recorded no delimiter. Either mark is common between semicolons.
        is_alike = table is None or delimiter == (table.delimiter or ";")
        columns = [self.columns[index] for index in numeric]
        return notation_of(columns, delimiter, recorded, is_alike=is_alike)

    def with_rows(self, kept: Sequence[bool], note: str) -> "Sheet":
        """Only some of the rows, and a note about the others."""
        lines = list(compress(self.columns[0].lines, kept))
        columns = tuple(
            evolve(column, cells=list(compress(column.cells, kept)), lines=lines)
            for column in self.columns
        )
        return evolve(self, columns=columns, notes=(*self.notes, note))


def read_sheet(
    path: FilePath,
    dialect: Dialect,
    wanted: Collection[str],
    *,
    predicting: bool,
    categories: Collection[str] = (),
) -> Sheet:
    """A file's table. `wanted` holds the names of the columns that the caller expects."""
    text, recorded = read_text(path, dialect.encoding), dialect.recorded
    delimiter = dialect.delimiter
    if delimiter is None:
        delimiter = find_delimiter(
            text, dialect.decimal or (recorded.decimal if recorded else None)
        )
    layout = layout_of(
        list(records_in(text, delimiter)),
        wanted,
        header=dialect.header,
        recorded_header=recorded.header if recorded else None,
        predicting=predicting,
        categories=categories,
    )
    lines, words = [record.line for record in layout.rows], dialect.words()
    cells = tuple(chain.from_iterable(record.cells for record in layout.rows))
    columns = tuple(
        TextColumn(
            heading or f"column{index + 1}", cells[index :: len(layout.headings)], lines, words
        )
        for index, heading in enumerate(layout.headings)
    )
    unnamed = frozenset(index for index, heading in enumerate(layout.headings) if not heading)
    count = len(columns)
    while count - 1 in unnamed and not any(columns[count - 1].cells):
        count -= 1
    return Sheet(dialect, delimiter, layout.header, columns, unnamed, count, layout.notes)


def listed(words: Collection[str] | None) -> list[str]:
    """A word given alone is a list of one word, and not of its letters."""
    return [words] if isinstance(words, str | int | float) else list(words or ())


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name on any error about its content."""
    try:
        yield
    except DataError as error:
        name = "standard input" if path == STANDARD_INPUT else path
        named = DataError(f"{name}: {error}")
        if " --" in str(error):  # The command does not print notes.
            named.add_note(
                'In Python, an option such as --missing NA is the keyword missing=["NA"].'
            )
        raise named from None
