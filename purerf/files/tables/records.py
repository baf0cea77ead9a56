"""Split a delimited text file into records, and find its delimiter on the way."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

from purerf.files.atomic import FilePath
from purerf.spec.errors import DataError, ParameterError

# The line where a record starts, and its cells without the spaces around them.
Record: TypeAlias = tuple[int, list[str]]

# The comma comes after the others, since it also turns up inside their numbers.
DELIMITERS = "\t;,|"
SAMPLE_CHARACTERS = 2**20
SAMPLE_RECORDS = 200


def read_records(
    path: FilePath, encoding: str, delimiter: str | None
) -> tuple[list[Record], list[int], str]:
    """The records that have something in them, the lines of the blank ones, and the delimiter."""
    text = _read_text(path, encoding)
    if delimiter is None:
        sample = text[:SAMPLE_CHARACTERS]
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    elif len(delimiter) != 1 or delimiter in '"\r\n':
        raise ParameterError(f"the delimiter must be one character, not {delimiter!r}")
    every = list(_records(text, delimiter))
    records = [record for record in every if record[1]]
    if not records:
        raise DataError("the file is empty")
    return records, [line for line, cells in every if not cells], delimiter


def _read_text(path: FilePath, encoding: str) -> str:
    advice = "name its encoding with --encoding, such as cp1252 or utf-16"
    try:
        text = Path(path).read_bytes().decode(encoding)
    except LookupError:
        raise ParameterError(f"there is no text encoding named {encoding!r}") from None
    except UnicodeError:
        raise DataError(f"the file is not {encoding.upper()} text; {advice}") from None
    if "\0" in text:
        raise DataError(f"the file is not {encoding.upper()} text: it has zero bytes; {advice}")
    return normalize("NFC", text.removeprefix("\ufeff"))  # An accent has two encodings.


def _records(text: str, delimiter: str) -> Iterator[Record]:
    # Strict reading catches a quote left open, but it would refuse a space after a closing one.
    text = re.sub(f'" +(?=[{re.escape(delimiter)}\r\n]|$)', '"', text) if delimiter != " " else text
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line, quotes_nothing = 1, '""' in text
    try:
        for record in reader:
            cells = list(map(str.strip, record))
            # A lone "" is how a table of one column writes a missing value.
            yield line, cells if any(cells) or (record == [""] and quotes_nothing) else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"line {line}: {error}; is a quote left open or out of place?") from None


def _regularity(sample: str, delimiter: str) -> int:
    """How many of the first records agree on a number of cells above one."""
    widths: Counter[int] = Counter()
    if delimiter in sample:
        with suppress(DataError):
            for _, cells in islice(_records(sample, delimiter), SAMPLE_RECORDS):
                widths[len(cells)] += bool(cells)
    agreeing = max((count for width, count in widths.items() if width > 1), default=0)
    # With nothing to go on the file has one column, and the comma is the usual guess.
    return 2 * agreeing if 2 * agreeing >= widths.total() > 0 else int(delimiter == ",")
