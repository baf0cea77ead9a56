"""Build a checked `Dataset` from the caller's rows, targets and weights."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import compress
from math import inf, isinf, isnan
from typing import TypeAlias, cast

from attrs import evolve

from purerf.api.cells import (
    PlainValue,
    as_list,
    as_rows,
    check_width,
    column_names,
    frame_names,
    plain,
)
from purerf.api.date_spellings import in_seconds, is_date_column
from purerf.api.parameters import check_dataset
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
    check_dataset(data)
    return with_offsets(data, offsets)


def regression(
    rows: Rows,
    targets: Iterable[float] | Iterable[Iterable[float]],
    names: Iterable[str] | None = None,
    weights: Iterable[float] | None = None,
    *,
    categorical: Collection[str | int] = (),
    target: str | Sequence[str] | None = None,
    offsets: Iterable[float | Iterable[float]] | None = None,
) -> Dataset:
    """A data set whose targets are finite numbers. The rest is as for `classification`.

    Each row may have a tuple of several targets. `target` is then a list of their names.

    >>> from purerf import regression
    >>> regression([[1], [2]], [0.5, 3])
    <Dataset: regression, 2 x 1>
    """
    data = _dataset("regression", rows, targets, names, weights, categorical, target)
    check_dataset(data)
    return with_offsets(data, offsets)


def unlabelled(
    rows: Rows, names: Iterable[str] | None = None, categorical: Collection[str | int] = ()
) -> Dataset:
    """A data set that has no targets."""
    return _dataset("regression", rows, None, names, None, categorical, None)


def default_names(column_count: int) -> tuple[str, ...]:
    """The names of columns that were given none."""
    return tuple(f"x{index}" for index in range(column_count))


def _dataset(
    task: Task,
    rows: Rows,
    targets: Iterable[object] | None,
    names: Iterable[str] | None,
    weights: Iterable[float] | None,
    categorical: Collection[str | int],
    target: str | Sequence[str] | None,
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
    title = target or frame_names(targets) or (series_name if isinstance(series_name, str) else "")
    columns = {name: checked_column(column, name) for name, column in zip(named, zip(*table))}
    dates = [name for name in named if name not in declared and is_date_column(columns[name])]
    columns |= {name: in_seconds(columns[name], name) for name in dates}
    return dataset_of(
        task, columns, targets, weights, categorical=declared, dates={*dates}, target=title
    )


def dataset_of(
    task: Task,
    columns: Mapping[str, Sequence[PlainValue]],
    targets: Iterable[object] | None,
    weights: Iterable[float] | None,
    *,
    categorical: Collection[str],
    dates: Collection[str],
    target: str | Sequence[str],
) -> Dataset:
    """A data set from named columns as `checked_column` gives them, with dates as Unix times."""
    rows = tuple(zip(*columns.values()))
    row_weights = checked_weights(weights, len(rows))
    features = tuple(
        Feature(name, dates=True)
        if name in dates
        else _feature(name, column, row_weights, declared=name in categorical)
        for name, column in columns.items()
    )
    if targets is None:
        return Dataset(Schema(features), rows, (), row_weights)
    row_targets = checked_targets(task, targets, len(rows))
    weighted_targets = compress(row_targets, row_weights)
    labels = cast("set[Label]", set(weighted_targets)) if task == "classification" else ()
    schema = with_target_names(Schema(features, tuple(sorted(labels))), target, row_targets[0])
    return Dataset(schema, rows, row_targets, row_weights)


def with_target_names(schema: Schema, given: str | Sequence[str], example: Target) -> Schema:
    """Name the target, or each of a tuple of targets. By default those are y0, y1 and so on."""
    names = [given] if isinstance(given, str) and given else list(map(str, given))
    count = len(example) if isinstance(example, tuple) else 1
    if names and not len(names) == len(set(names)) == count:
        raise DataError(f"each target needs a name of its own: {count}, not {names}")
    if not isinstance(example, tuple):
        return evolve(schema, target=names[0]) if names else schema
    names = names or [f"y{index}" for index in range(count)]
    return evolve(schema, target=", ".join(names), targets=tuple(names))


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


def _one_for_each_row(items: object, what: str, row_count: int) -> list[Category]:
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
    """One finite number, one tuple of those, or one label, for each row."""
    if task == "regression":
        listed = targets if isinstance(targets, str) else as_list(targets, "targets")
        if listed and _is_sequence(listed[0]):
            columns = zip(*_of_one_length(listed))
            return tuple(zip(*(_finite_targets(column, row_count) for column in columns)))
        return _finite_targets(listed, row_count)
    labels = list(map(_whole_as_int, _one_for_each_row(targets, "label", row_count)))
    types = list(map(type, labels))
    if float in types:
        row = types.index(float)
        raise DataError(f"row {row}: the label {labels[row]} is not whole; is this regression?")
    if len(set(types)) > 1:
        raise _mixed(labels, "label", types[:1], "text, ints and bools")
    return tuple(labels)


def _finite_targets(targets: object, row_count: int) -> tuple[Number, ...]:
    values = _one_for_each_row(targets, "target", row_count)
    for row, value in enumerate(values):
        if isinstance(value, str) or isinf(value):
            raise DataError(f"row {row}: the target {value!r} is not a finite number")
    return tuple(as_numbers(values))


def _is_sequence(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _of_one_length(targets: Sequence[object]) -> list[list[object]]:
    tuples = [as_list(one, "targets") if _is_sequence(one) else [] for one in targets]
    for row, one in enumerate(tuples):
        if not one or len(one) != len(tuples[0]):
            raise DataError(
                f"row {row}: the targets must be a tuple of {len(tuples[0]) or 'one or more'}"
                f" numbers, in every row, not {targets[row]!r}"
            )
    return tuples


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
