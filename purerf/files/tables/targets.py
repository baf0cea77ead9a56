"""Read the columns of a training file that are not features: the target, weights and offsets."""

from collections.abc import Sequence
from math import isinf

from purerf.files.tables.cells import TRUTHS, any_number_in
from purerf.files.tables.columns import TextColumn
from purerf.files.tables.numbers import Notation, finite_numbers, numbers_of
from purerf.files.tables.sheet import Sheet
from purerf.spec.data import Label, Number, Task, Value, as_numbers
from purerf.spec.support.errors import DataError

IF_LABELS = " If these are labels, use --task classification."
EITHER_TASK = "Use --task classification or --task regression."


def rows_with_a_target(sheet: Sheet, target: int) -> Sheet:
    """Leave out the rows whose target is missing, with a note."""
    column = sheet.columns[target]
    if column.plain_numbers and None not in column.plain_numbers and not column.words.missing:
        return sheet
    present = [text is not None for text in column.as_categories()]
    if sentinels := column.words.numbers:
        numbers = map(any_number_in, column.cells)
        present = [kept and number not in sentinels for kept, number in zip(present, numbers)]
    if all(present):
        return sheet
    if not any(present):
        raise DataError(f"the target column {column.name!r} is empty")
    count, line = present.count(False), column.lines[present.index(False)]
    rows = "rows" if count > 1 else "row"
    note = f"Left out {count} {rows} without a target, the first on line {line}."
    return sheet.with_rows(present, note)


def task_of(column: TextColumn, notation: Notation) -> Task:
    """Text, codes or two whole numbers are labels, and fractions are a quantity."""
    if not column.is_numeric:
        return "classification"
    if (code := column.leading_zero_cell()) is not None:
        if "." not in column.joined:
            return "classification"
        raise column.fault(code, f"could be a code or a quantity. {EITHER_TASK}")
    numbers = finite_numbers(column, notation, IF_LABELS)
    if any(number % 1 for number in numbers):
        return "regression"
    if len(set(numbers)) > 2:
        raise DataError(
            f"the target {column.name!r} holds {len(set(numbers))} different whole numbers,"
            " which could be classes or a quantity."
            f" {EITHER_TASK}"
        )
    return "classification"


def labels_of(column: TextColumn, notation: Notation, known: Sequence[Label]) -> Sequence[Value]:
    """Whole numbers are ints, unless they are codes such as 01 that would lose their spelling.

    If a model's labels are `known`, the cells are read as labels of that type.
    """
    if known and isinstance(known[0], str):
        return column.as_categories(list(map(str, known)))
    if (
        known
        and isinstance(known[0], bool)
        and all(c.lower() in TRUTHS for c in column.present_counts)
    ):
        return [TRUTHS.get(cell.lower()) for cell in column.cells]
    numbers = {cell: notation.number(cell) for cell in dict.fromkeys(column.cells)}
    if None in numbers.values() or any(cell[0] == "0" and cell[1:2].isdigit() for cell in numbers):
        column.check_spellings()
        return column.as_categories()
    if all(number % 1 == 0 for number in as_numbers(list(numbers.values()))):
        return [numbers[cell] for cell in column.cells]
    first: dict[Value, str] = {}
    for cell, number in numbers.items():
        if (other := first.setdefault(number, cell)) != cell:
            raise column.fault(
                cell,
                f"is the same number as {other!r}. Spell them alike, or keep them apart with"
                f" --categorical {column.name!r}.",
            )
    return [cell.replace(notation.decimal or ".", ".") for cell in column.cells]


def weights_of(column: TextColumn, notation: Notation) -> Sequence[Number]:
    """A weight for every row."""
    weights = numbers_of(column, notation)
    for cell, weight in zip(column.cells, weights):
        if weight is None or weight < 0 or isinf(weight):
            raise column.fault(cell, "is not a weight, which is a finite number of 0 or more.")
    return as_numbers(weights)
