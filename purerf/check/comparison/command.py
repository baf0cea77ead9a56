"""A program in any language as a prediction function. `docs/compare.md` has the format."""

import csv
from collections.abc import Sequence
from io import StringIO
from reprlib import repr as brief
from shutil import which

from purerf.api.labels import labels_by_text
from purerf.check.comparison.asking import ShapeError
from purerf.check.comparison.quantity import UserFunction
from purerf.check.program import Program
from purerf.spec.data import Label, Row, Schema
from purerf.spec.support.errors import ParameterError

# The time limit is for one run, so a larger model must not make a run longer without end.
ROWS_IN_A_RUN = 10_000


def predict_by(command: Sequence[str], schema: Schema, timeout: float) -> UserFunction:
    """A function that gives rows to a command, and reads the answers that it prints."""
    if which(command[0]) is None:
        raise ParameterError(f"cannot run {command[0]}: there is no such program")
    program, labels = Program(command, timeout), labels_by_text(schema.labels)

    def predict(rows: list[Row]) -> object:
        lines: list[list[str]] = []
        for start in range(0, len(rows), ROWS_IN_A_RUN):
            batch = rows[start : start + ROWS_IN_A_RUN]
            lines += _cells(program.run(_as_csv(batch)), len(batch))
        return _answers(lines, labels)

    return predict


def _as_csv(rows: Sequence[Row]) -> bytes:
    """Numbers have the digits that read back exactly. A whole number has no decimal point."""
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [repr(value).removesuffix(".0") if isinstance(value, float) else value for value in row]
        for row in rows
    )
    return text.getvalue().encode()


def _cells(output: bytes, count: int) -> list[list[str]]:
    try:
        lines = list(csv.reader(StringIO(output.decode("utf-8-sig").rstrip(), newline="")))
    except (UnicodeDecodeError, csv.Error) as error:
        raise ShapeError(f"its output is not lines of CSV in UTF-8: {error}") from None
    if len(lines) != count:
        raise ShapeError(f"{len(lines)} lines for {count} rows")
    return lines


def _answers(lines: list[list[str]], labels: dict[str, Label]) -> object:
    """The answers in one of the forms that a Python function may return."""
    if all(len(cells) == 1 and cells[0] in labels for cells in lines):
        return [labels[cells[0]] for cells in lines]
    words = [cells[0].split() if len(cells) == 1 else cells for cells in lines]
    if labels and all(len(cells) == len(labels) + 1 for cells in words):
        given = [labels.get(cells[0].strip(), cells[0]) for cells in words]
        return given, [_numbers(cells[1:]) for cells in words]
    return [_numbers(cells) if len(cells) != 1 else _numbers(cells)[0] for cells in words]


def _numbers(cells: list[str]) -> list[float]:
    try:
        return list(map(float, cells))
    except ValueError:
        raise ShapeError(f"{brief(','.join(cells))} is neither numbers nor a label") from None
