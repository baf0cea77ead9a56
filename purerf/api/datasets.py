"""Build a checked `Dataset` from the caller's rows, targets and weights."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import compress
from math import inf, isinf, isnan
from typing import TypeAlias, cast

from attrs import evolve

from purerf.api.cells import PlainValue, as_list, as_rows, check_width, column_names, plain
from purerf.api.date_spellings import in_seconds, is_date_column
from purerf.spec.data import (
    Category,
    Dataset,
    Feature,
    Label,
    Number,
    Schema,
    Target,
    Task,
    as_numbers,
)
from purerf.spec.support.errors import DataError

# The caller's rows, which are yet to be checked.
Rows: TypeAlias = Iterable[object]


def classification(
    rows: Rows,
    labels: Iterable[object],
    names: Iterable[str] | None = None,
    weights: Iterable[float] | None = None,
    *,
    categorical: Collection[str | int] = (),
    target: str | None = None,
    offsets: Iterable[float | Iterable[float]] | None = None,
) -> Dataset:
    """A data set whose targets are labels: all text, all ints or all bools.

    `rows` is any iterable of sequences, an array or a data frame. A column of text is
    categorical unless it holds dates, and so is one that `categorical` gives by name or position.
    `target` names the labels. `offsets` gives each row a starting score for boosting: a number, or
    with more than two classes a number for each class.

    >>> from purerf import classification
    >>> data = classification([[4.2, "red"], [None, "blue"]], ["a", "b"], names=["size", "hue"])
    >>> [feature.kind for feature in data.schema.features], data.schema.labels
    (['numeric', 'categorical'], ('a', 'b'))
    """
    data = _dataset("classification", rows, labels, names, weights, categorical, target)
    return with_offsets(data, offsets)


def regression(
    rows: Rows,
    targets: Iterable[float],
    names: Iterable[str] | None = None,
    weights: Iterable[float] | None = None,
    *,
    categorical: Collection[str | int] = (),
    target: str | None = None,
    offsets: Iterable[float | Iterable[float]] | None = None,
) -> Dataset:
    """A data set whose targets are finite numbers. The rest is as for `classification`.

    >>> from purerf import regression
    >>> regression([[1], [2]], [0.5, 3])
    <Dataset: regression, 2 x 1>
    """
    data = _dataset("regression", rows, targets, names, weights, categorical, target)
    return with_offsets(data, offsets)


def default_names(column_count: int) -> tuple[str, ...]:
    """The names of columns that were given none."""
    return tuple(f"x{index}" for index in range(column_count))


def _dataset(
    task: Task,
    rows: Rows,
    targets: Iterable[object],
    names: Iterable[str] | None,
    weights: Iterable[float] | None,
    categorical: Collection[str | int],
    target: str | None,
) -> Dataset:
    listed = as_list(rows, "rows")
    table = as_rows(listed)
    if not table or not table[0]:
        raise DataError(f"there are no {'columns' if table else 'rows'} to learn from")
    check_width(table, len(table[0]))
    named = checked_names(
        column_names(rows, listed) if names is None else as_list(names, "names"), len(table[0])
    )
    declared = _declared(rows, categorical, named)
    series_name = getattr(targets, "name", None)
    title = target or (series_name if isinstance(series_name, str) else "") or "target"
    columns = {name: checked_column(column, name) for name, column in zip(named, zip(*table))}
    dates = [name for name in named if name not in declared and is_date_column(columns[name])]
    columns |= {name: in_seconds(columns[name], name) for name in dates}
    return dataset_of(
        task, columns, targets, weights, categorical=declared, dates={*dates}, target=str(title)
    )


def dataset_of(
    task: Task,
    columns: Mapping[str, Sequence[PlainValue]],
    targets: Iterable[object],
    weights: Iterable[float] | None,
    *,
    categorical: Collection[str],
    dates: Collection[str],
    target: str,
) -> Dataset:
    """A data set from named columns as `checked_column` gives them, with dates as Unix times."""
    rows = tuple(zip(*columns.values()))
    row_weights = checked_weights(weights, len(rows))
    row_targets = checked_targets(task, targets, len(rows))
    features = tuple(
        Feature(name, dates=True)
        if name in dates
        else _feature(name, column, row_weights, declared=name in categorical)
        for name, column in columns.items()
    )
    weighted_targets = compress(row_targets, row_weights)
    labels = cast("set[Label]", set(weighted_targets)) if task == "classification" else ()
    return Dataset(Schema(features, tuple(sorted(labels)), target), rows, row_targets, row_weights)


def checked_names(names: Sequence[object] | None, column_count: int) -> tuple[str, ...]:
    """A different name for each column."""
    if names is None:
        return default_names(column_count)
    if len(names) != column_count:
        raise DataError(f"there are {len(names)} names for {column_count} columns")
    seen: set[str] = set()
    for name in map(str, names):
        if name in seen:
            raise DataError(f"two columns are named {name!r}")
        seen.add(name)
    return tuple(map(str, names))


def position_of(column: object, names: Sequence[str]) -> int:
    """Find a column by its name or its position."""
    if isinstance(column, str) and column in names:
        return names.index(column)
    if type(column) is int and 0 <= column < len(names):
        return column
    raise DataError(f"there is no column {column!r}; the columns are {', '.join(names)}")


def _declared(rows: object, categorical: Collection[str | int], names: Sequence[str]) -> set[str]:
    listed = [categorical] if isinstance(categorical, str | int) else categorical
    by_type = [str(kind) == "category" for kind in getattr(rows, "dtypes", ())]
    return {names[position_of(column, names)] for column in listed} | {*compress(names, by_type)}


def checked_column(column: Sequence[object], name: str) -> Sequence[PlainValue]:
    """One column's values, as all numbers, all dates or all text. None is a missing value."""
    if _is_plain(column):
        return cast("Sequence[PlainValue]", column)
    place = f"column {name!r}"
    values = [plain(value, row, place) for row, value in enumerate(column)]
    types = set(map(type, values)) - {type(None)}
    if date_types := [kind for kind in types if issubclass(kind, date)]:
        if len(date_types) < len(types):
            raise _mixed(values, place, date_types, "dates and other values")
        return values
    if str in types and len(types) > 1:
        raise _mixed(values, place, [str], "text and numbers")
    if len(types) > 1 or bool in types:
        # One type sorts faster than two. An int stays an int if no float can hold it.
        whole = float if float in types else int
        numbers = cast("list[Number | None]", values)
        return [v if v is None or whole(v) != v else whole(v) for v in numbers]
    return values


def _is_plain(values: Sequence[object]) -> bool:
    """A quick test that the values are of one plain type or None, so that none needs converting."""
    types = set(map(type, values)) - {type(None)}
    numbers = cast("Iterable[Number]", filter(None, values))
    if types == {float}:
        return not isnan(sum(numbers))
    if types == {int}:
        return max(map(abs, numbers), default=0) < 2**1023
    return types <= {str}


def _mixed(values: Sequence[PlainValue], place: str, types: list[type], what: str) -> DataError:
    """Point to the first value of the rarer kind, which is the likely mistake."""
    present = [(row, value) for row, value in enumerate(values) if value is not None]
    kinds = [
        [cell for cell in present if (type(cell[1]) in types) is side] for side in (True, False)
    ]
    common, rare = sorted(kinds, key=lambda cells: (-len(cells), cells[0][0]))
    return DataError(
        f"row {rare[0][0]}, {place}: {rare[0][1]!r} does not go with {common[0][1]!r}"
        f" in row {common[0][0]}; {what} cannot be mixed"
    )


def _feature(
    name: str, column: Sequence[PlainValue], weights: Sequence[Number], *, declared: bool
) -> Feature:
    first = next((value for value in column if value is not None), None)
    if not declared and not isinstance(first, str):
        return Feature(name)
    if isinstance(first, date):
        raise DataError(f"column {name!r} holds dates, which can be categories only as text")
    if not isinstance(first, str):
        for row, value in enumerate(column):
            if isinstance(value, float) and isinf(value):
                raise DataError(f"row {row}, column {name!r}: {value} cannot be a category")
    categories = sorted(cast("set[Category]", {*compress(column, weights)} - {None}))
    return Feature(name, "categorical", tuple(map(_whole_as_int, categories)))


def _whole_as_int(value: Category) -> Category:
    return int(value) if type(value) is float and value.is_integer() else value


def _one_for_each_row(items: object, what: str, row_count: int) -> list[Target]:
    values = as_list(items, f"{what}s")
    if len(values) != row_count:
        hint = "; pass the column itself, not its name" if isinstance(items, str) else ""
        raise DataError(f"each row needs one {what}: {row_count}, not {len(values)}{hint}")
    if _is_plain(values) and None not in values:
        return values
    if isinstance(values[0], list | tuple):
        raise DataError(f"the {what}s must be one flat sequence, but the first is {values[0]!r}")
    values = [plain(value, row, what) for row, value in enumerate(values)]
    for row, value in enumerate(values):
        if value is None or isinstance(value, date):
            raise DataError(f"row {row}: the {what} is {'missing' if value is None else 'a date'}")
    return values


def checked_targets(task: Task, targets: object, row_count: int) -> tuple[Target, ...]:
    """One finite number, or one label, for each row."""
    if task == "regression":
        values = _one_for_each_row(targets, "target", row_count)
        for row, value in enumerate(values):
            if isinstance(value, str) or isinf(value):
                raise DataError(f"row {row}: the target {value!r} is not a finite number")
        return tuple(values)
    labels = list(map(_whole_as_int, _one_for_each_row(targets, "label", row_count)))
    types = list(map(type, labels))
    if float in types:
        row = types.index(float)
        raise DataError(f"row {row}: the label {labels[row]} is not whole; is this regression?")
    if len(set(types)) > 1:
        raise _mixed(labels, "label", types[:1], "text, ints and bools")
    return tuple(labels)


def checked_weights(weights: object, row_count: int) -> tuple[Number, ...]:
    """One weight for each row, by default 1."""
    if weights is None:
        return (1,) * row_count
    values = _one_for_each_row(weights, "weight", row_count)
    for row, value in enumerate(values):
        if isinstance(value, str) or not 0 <= value < inf:
            raise DataError(f"row {row}: the weight {value!r} is not a finite number of 0 or more")
    if not any(values):
        raise DataError("every weight is zero")
    return tuple(as_numbers(values))


def with_offsets(data: Dataset, offsets: object) -> Dataset:
    """The data set with starting scores. Only more than two classes have several scores."""
    if offsets is None:
        return data
    scores = len(data.schema.labels) if len(data.schema.labels) > 2 else 1
    return evolve(data, offsets=checked_offsets(offsets, len(data.rows), scores))


def checked_offsets(offsets: object, row_count: int, scores: int) -> tuple[tuple[float, ...], ...]:
    """For each of `row_count` rows, `scores` finite numbers. One may be given without a list."""
    listed = as_list(offsets, "offsets")
    if len(listed) != row_count:
        raise DataError(f"there are {len(listed)} offsets for {row_count} rows")
    return tuple(_row_offsets(given, row, scores) for row, given in enumerate(listed))


def _row_offsets(given: object, row: int, scores: int) -> tuple[float, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [plain(value, row, "offset") for value in listed]
    if len(values) != scores:
        needed = "one number" if scores == 1 else f"{scores} numbers, one for each class"
        raise DataError(f"row {row}: the offset must be {needed}, not {given!r}")
    numbers = [float(one) for one in values if isinstance(one, int | float) and not isinf(one)]
    if len(numbers) < scores:
        raise DataError(f"row {row}: the offset {given!r} is missing or is not a finite number")
    return tuple(numbers)
