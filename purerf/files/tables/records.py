"""Split a delimited text file into records, and find its delimiter on the way."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from purerf.files.atomic import FilePath
from purerf.files.tables.cells import number_in
from purerf.spec.errors import DataError, ParameterError

STANDARD_INPUT = "-"

# The comma comes after the others, since it also turns up inside their numbers.
DELIMITERS = "\t;,|"
SAMPLE_CHARACTERS = 2**20
SAMPLE_RECORDS = 200

NOT_TEXT = frozenset(
    {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}
    | {".parquet", ".pq", ".feather", ".arrow", ".orc", ".dta", ".sav", ".rds", ".pkl", ".npy"}
)
ARCHIVES = frozenset({".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz"})


class Record(NamedTuple):
    """One row of a file, which a quoted line break may spread over several lines."""

    line: int
    """The line where it starts, counting from 1."""
    cells: list[str]
    """Its cells, without the spaces around them. An empty line has none."""


def read_text(path: FilePath, encoding: str) -> str:
    """A file's text, in which an accented letter is always one character."""
    try:
        text = _read_bytes(path).decode(encoding)
    except LookupError:
        raise ParameterError(f"there is no text encoding named {encoding!r}") from None
    except UnicodeError:
        raise _not_text(path, encoding, "") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise _not_text(path, encoding, f": line {line} has zero bytes")
    return normalize("NFC", text.removeprefix("\ufeff"))


def _read_bytes(path: FilePath) -> bytes:
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise DataError("standard input is closed")
        return sys.stdin.buffer.read()
    content = Path(path).read_bytes()
    try:
        return gzip.decompress(content) if Path(path).suffix.lower() == ".gz" else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"the file is damaged or is not gzip: {error}") from None


def _not_text(path: FilePath, encoding: str, evidence: str) -> DataError:
    suffix = Path(path).suffix.lower()
    if suffix in NOT_TEXT:
        return DataError(f"purerf does not read {suffix} files; save it as CSV")
    if suffix in ARCHIVES:
        return DataError(f"purerf does not read {suffix} files; unpack it, or use gzip")
    return DataError(
        f"the file is not {encoding.upper()} text{evidence};"
        " name its encoding with --encoding, such as cp1252 or utf-16"
    )


def find_delimiter(text: str, decimal: str | None) -> str:
    """The delimiter that gives the most regular rows. `decimal` is the decimal mark, if known."""
    sample = text[:SAMPLE_CHARACTERS]
    delimiter = max(DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    if delimiter == decimal:
        first = sample.lstrip().partition("\n")[0].strip()
        if "," not in first or number_in(first, ",") is not None:
            return ";"  # The file has one column, and its commas are decimal marks.
    return delimiter


def _regularity(sample: str, delimiter: str) -> int:
    """How many of the first records agree on a number of cells above one."""
    sizes: Counter[int] = Counter()
    if delimiter in sample:
        with suppress(DataError):
            for record in islice(records_in(sample, delimiter), SAMPLE_RECORDS):
                sizes[len(record.cells)] += any(record.cells)
    agreeing = max((count for size, count in sizes.items() if size > 1), default=0)
    # With nothing to go on the file has one column, and the comma is the usual guess.
    return 2 * agreeing if 2 * agreeing >= sizes.total() > 0 else int(delimiter == ",")


def records_in(text: str, delimiter: str) -> Iterator[Record]:
    """Every record of a text, the empty ones included."""
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ParameterError(f"the delimiter must be one character, not {delimiter!r}")
    if '" ' in text and delimiter != " ":
        # Strict reading catches a quote left open, but would refuse a space after a closing one.
        quoted_cell = rf'(?<![^{re.escape(delimiter)}\r\n])( *"(?:[^"]++|"")*+") *'
        text = re.sub(quoted_cell, r"\1", text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Record(line, list(map(str.strip, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line}: {error}; is a quote left open or out of place?") from None
