"""Split a delimited text file into records, and find its delimiter on the way."""

import csv
import gzip
import io
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from purerf.files.atomic import GZIP, FilePath
from purerf.files.tables.cells import number_in
from purerf.spec.support.errors import DataError, ParameterError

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
    cells: tuple[str, ...]
    """Its cells, without the spaces around them. An empty line has none."""


def read_text(path: FilePath, encoding: str) -> str:
    """A file's text, in which an accented letter is always one character."""
    content = _read_bytes(path)
    if content.startswith(GZIP):
        raise DataError("it is packed with gzip; unpack it, or give a file whose name ends in .gz")
    try:
        text = content.decode(encoding)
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
                if any(record.cells):
                    sizes[len(record.cells)] += 1
    agreeing = max((count for size, count in sizes.items() if size > 1), default=0)
    # With nothing to go on the file has one column, and the comma is the usual guess.
    guess = 1 if delimiter == "," else 0
    return 2 * agreeing if 2 * agreeing >= sizes.total() > 0 else guess


def records_in(text: str, delimiter: str) -> Iterator[Record]:
    """Every record of a text, the empty ones included."""
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ParameterError(f"the delimiter must be one character, not {delimiter!r}")
    if '"' in text and '" ' in text and delimiter != " ":
        # Strict reading catches a quote left open, but would refuse a space after a closing one.
        quoted_cell = rf'(?<![^{re.escape(delimiter)}\r\n])( *"(?:[^"]++|"")*+") *'
        text = re.sub(quoted_cell, r"\1", text)
    # `StringIO` would hold four bytes for each character.
    lines, number = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""), 1
    has_tabs = delimiter != "\t" and "\t" in text
    for line in lines:
        if '"' in line or delimiter == " ":
            cells, line_count = _quoted_record(chain([line], lines), delimiter, number)
        else:  # Splitting is much faster than `csv`, and the same where nothing is quoted.
            line = line.rstrip("\r\n")
            cells, line_count = line.split(delimiter) if line else [], 1
        if has_tabs or " " in line or '"' in line or not line.isascii():
            cells = list(map(str.strip, cells))
        yield Record(number, tuple(cells))  # The garbage collector soon ignores a tuple of text.
        number += line_count


def _quoted_record(lines: Iterable[str], delimiter: str, number: int) -> tuple[list[str], int]:
    """The cells of the record that starts on line `number`, and how many lines it takes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        raise DataError(f"line {number}: {error}; is a quote left open or out of place?") from None
