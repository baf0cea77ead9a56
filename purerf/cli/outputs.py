"""Where results go, and in what form."""

import csv
import gzip
import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Mapping
from math import isfinite
from pathlib import Path
from typing import cast

import attrs

from purerf.analysis.scores import METRICS
from purerf.cli.inputs import InputPath
from purerf.files.atomic import write_atomically
from purerf.files.example import EXAMPLE_PATH
from purerf.files.tables.cells import number_in
from purerf.files.tables.records import STANDARD_INPUT
from purerf.show.words import printable
from purerf.spec.support.errors import ParameterError

FAULT = 1  # The exit status when a check finds one.
EXIT_STATUS = {"passed": 0, "failed": FAULT, "inconclusive": 3}


def add_metric_option(parser: ArgumentParser) -> None:
    """--metric."""
    metrics = [metric for suitable in METRICS.values() for metric in suitable]
    parser.add_argument("--metric", choices=metrics, help="default: accuracy or mean_squared_error")


def check_output(options: Namespace) -> None:
    """Find out before the work, and not after it, that its result has nowhere to go."""
    if to_standard_output(options):
        return
    path = Path(options.output)
    if path.is_dir():
        raise ParameterError(f"cannot write {path}: it is a folder")
    if not path.exists() and not os.access(path.resolve().parent, os.W_OK):
        raise ParameterError(f"cannot write {path}: its folder is missing or read-only")
    if path.is_file() and any(_is_same_file(path, name) for name in _inputs_of(options)):
        raise ParameterError(f"cannot write {path}: it is also an input")


def _inputs_of(options: Namespace) -> list[str]:
    names: list[str] = [name for name in vars(options).values() if isinstance(name, InputPath)]
    return [*names, str(EXAMPLE_PATH)]


def _is_same_file(path: Path, name: str) -> bool:
    if name != STANDARD_INPUT:
        return path.samefile(name)
    return sys.stdin is not None and os.path.samestat(path.stat(), os.fstat(0))


def to_standard_output(options: Namespace) -> bool:
    """Whether `--output` is absent or is a dash."""
    return options.output in (None, "-")


def emit(options: Namespace, text: str) -> None:
    """Write a result to `--output`, or else to standard output."""
    if to_standard_output(options):
        sys.stdout.write(text)
    elif options.output.lower().endswith(".gz"):
        write_atomically(options.output, gzip.compress(text.encode(), mtime=0))
    else:
        write_atomically(options.output, text)


def emit_csv(options: Namespace, rows: Iterable[Iterable[object]]) -> None:
    """Write rows as CSV, in which text cannot command a spreadsheet or a terminal."""
    to_terminal = to_standard_output(options) and sys.stdout.isatty()

    def safe(cell: object) -> object:
        return as_text(printable(cell) if to_terminal and cell and isinstance(cell, str) else cell)

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(safe, row) for row in rows)
    emit(options, text.getvalue())


def as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.

    >>> from purerf.cli.outputs import as_text
    >>> [as_text(value) for value in ("=1+1", "-", "-1.5", -2, "a")]
    ["'=1+1", '-', '-1.5', -2, 'a']
    """
    if not isinstance(value, str):
        return value
    value = value.replace("\r\n", "\n").replace("\r", "\n")  # `csv` may not quote a lone "\r".
    formula = value.lstrip().startswith(("=", "+", "-", "@")) and value.strip("+- ")
    return f"'{value}" if formula and number_in(value) is None else value


def as_json(result: object) -> str:
    """Strict JSON, in which a number that is not finite is written as text."""
    return json.dumps(_finite(result), indent=2, allow_nan=False) + "\n"


def _finite(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _finite(item) for name, item in value.items()}
    if attrs.has(type(value)):
        return _finite(attrs.asdict(cast(attrs.AttrsInstance, value), recurse=False))
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return json.dumps(value) if isinstance(value, float) and not isfinite(value) else value
