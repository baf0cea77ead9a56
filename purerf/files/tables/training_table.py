"""Read a CSV file to learn from. `docs/tables.md` says what is accepted."""

from collections.abc import Collection, Sequence
from itertools import compress, pairwise
from math import isinf

from attrs import evolve

from purerf.api.datasets import classification, regression
from purerf.api.parameters import one_of
from purerf.files.atomic import FilePath
from purerf.files.tables.cells import number_in
from purerf.files.tables.columns import Column, Dialect, listed, naming, read_columns
from purerf.files.tables.layout import select_column
from purerf.spec.data import Dataset, Number, Task, Value
from purerf.spec.errors import DataError

# Fewer rows than this cannot show that a column is mere names or row numbers.
FEW_ROWS = 10


def read_csv(
    path: FilePath,
    target: str | int,
    task: Task | None = None,
    *,
    weights: str | None = None,
    categorical: Collection[str] = (),
    drop: Collection[str] = (),
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """A data set from a delimited text file. Its `notes` say what was left out.

    `target` is a column's name, "first", "last" or an index. `weights`, `categorical` and
    `drop` name columns. `missing` adds words that mean a missing value, and `not_missing` keeps
    words such as "NA" as categories. The header, the delimiter and the decimal mark are worked
    out from the file unless they are given. Where it is ambiguous, an error names the option.
    """
    one_of("task", task, ("classification", "regression", None))
    dialect = Dialect(encoding, delimiter, decimal, header, missing)
    kept_words = listed(not_missing)
    with naming(path):
        sheet, columns = read_columns(path, dialect, [target] if isinstance(target, str) else [])
        goal = select_column(target, sheet.names)
        weighing = None if weights is None else select_column(weights, sheet.names)
        declared = {select_column(name, sheet.names) for name in listed(categorical)}
        dropped = {select_column(name, sheet.names) for name in listed(drop)}

        columns, notes = _rows_with_a_target(columns, goal, kept_words)
        task, targets = _targets(columns[goal], task, goal in declared, kept_words)
        features: list[tuple[str, Sequence[Value]]] = []
        for index, column in enumerate(columns):
            if index not in {goal, weighing} | dropped:
                unnamed = column.name.startswith("Unnamed: ") or (
                    index in sheet.unnamed and len(sheet.unnamed) < len(columns)
                )
                values, note = _feature(column, index in declared, unnamed, kept_words)
                features += [] if values is None else [(column.name, values)]
                notes += [note] if note else []
        if not features:
            raise DataError(" ".join(["no column is left to learn from.", *notes]))

        build = classification if task == "classification" else regression
        names, values_by_column = zip(*features)
        checked_weights = None if weighing is None else _weights(columns[weighing])
        data = build(
            zip(*values_by_column), targets, names, checked_weights, target=sheet.names[goal]
        )
        return evolve(data, notes=(*sheet.notes, *notes))


def _rows_with_a_target(
    columns: list[Column], goal: int, kept_words: list[str]
) -> tuple[list[Column], list[str]]:
    present = [text is not None for text in columns[goal].texts(kept_words)]
    if all(present):
        return columns, []
    if not any(present):
        raise DataError(f"the target column {columns[goal].name!r} is empty")
    count, line = present.count(False), columns[goal].lines[present.index(False)]
    note = f"Left out {count} row{'s' * (count > 1)} without a target, the first on line {line}."
    lines = list(compress(columns[goal].lines, present))
    kept = [evolve(c, cells=list(compress(c.cells, present)), lines=lines) for c in columns]
    return kept, [note]


def _targets(
    column: Column, task: Task | None, declared: bool, kept_words: list[str]
) -> tuple[Task, Sequence[Value]]:
    if task == "regression" or (task is None and not declared and column.is_numeric()):
        advice = " If these are labels, use --task classification." if task is None else ""
        numbers: Sequence[Value] = column.numbers(advice)
        for cell, number in zip(column.cells, numbers):
            if number is None or isinf(number):
                raise column.fault(cell, "is not a finite number.")
        if task == "regression" or any(number % 1 for number in numbers):
            return "regression", numbers
        if len(set(numbers)) > 2:
            raise DataError(
                f"the target {column.name!r} holds {len(set(numbers))} different whole numbers,"
                " which could be classes or a quantity. Use --task classification or"
                " --task regression."
            )
    texts = column.texts(kept_words)
    return "classification", texts if declared else _labels(column, texts)


def _labels(column: Column, texts: list[str | None]) -> Sequence[Value]:
    """Whole numbers are ints, unless they are codes such as 01 that would lose their spelling."""
    numbers: dict[str, Value] = {
        cell: number_in(cell, column.decimal) for cell in set(column.cells)
    }
    if None in numbers.values() or any(cell[0] == "0" and cell[1:2].isdigit() for cell in numbers):
        column.check_spellings(texts)
        return texts
    if all(number % 1 == 0 for number in numbers.values()):
        return [numbers[cell] for cell in column.cells]
    first: dict[Value, str] = {}
    for cell in dict.fromkeys(column.cells):
        if (other := first.setdefault(numbers[cell], cell)) != cell:
            raise column.fault(
                cell,
                f"is the same number as {other!r}. Spell them alike, or keep them apart with"
                f" --categorical {column.name!r}.",
            )
    return [cell.replace(column.decimal, ".") for cell in column.cells]


def _feature(
    column: Column, declared: bool, unnamed: bool, kept_words: list[str]
) -> tuple[Sequence[Value] | None, str | None]:
    """A column's values, or None to leave it out, and any note about it."""
    name = repr(column.name)
    if declared:
        return column.texts(kept_words), None
    only_kept_words = set(kept_words) >= set(column.cells) - {""}
    if not (kept_words and only_kept_words) and column.is_numeric():
        numbers = column.numbers(f" To read the column as categories, use --categorical {name}.")
        return _numeric_feature(numbers, name, unnamed)
    texts = column.texts(kept_words)
    present = len(texts) - texts.count(None)
    distinct = len(set(texts) - {None})
    if 2 * distinct >= present + FEW_ROWS:
        return None, (
            f"Left out {name}: with {distinct} different values in {present} rows it looks like"
            f" names, IDs or dates. To keep it, use --categorical {name}."
        )
    column.check_spellings(texts)
    return texts, None


def _numeric_feature(
    numbers: Sequence[Value], name: str, unnamed: bool
) -> tuple[Sequence[Value] | None, str | None]:
    if all(number is None for number in numbers):
        return None, f"Left out {name}: it is empty."
    if set(map(type, numbers)) == {int}:
        if unnamed and len(set(numbers)) == len(numbers):
            return None, f"Left out {name}: it holds row numbers. To keep it, give it a heading."
        if len(numbers) >= FEW_ROWS and all(b == a + 1 for a, b in pairwise(numbers)):
            return (
                numbers,
                f"Kept {name}, which counts the rows. If it is an ID, use --drop {name}.",
            )
    return numbers, None


def _weights(column: Column) -> list[Number]:
    weights = []
    for cell, number in zip(column.cells, column.numbers()):
        if number is None or number < 0 or isinf(number):
            raise column.fault(cell, "is not a weight, which is a finite number of 0 or more.")
        weights.append(number)
    return weights
