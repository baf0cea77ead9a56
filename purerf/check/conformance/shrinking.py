"""Cut a failing case down until nothing more can go."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from purerf.api.datasets import classification, regression
from purerf.api.targets import as_values
from purerf.check.case import Case
from purerf.spec.data import Dataset, Number, Row, Value
from purerf.spec.support.errors import InputError

Kept = TypeVar("Kept")


class TableParts(NamedTuple):
    """The parts of a data set."""

    rows: Sequence[Row]
    targets: Sequence[Value]
    weights: Sequence[Number]
    names: Sequence[str]
    numeric: Sequence[str] = ()
    """The columns whose categories have been replaced by numbers."""


def shrunk(case: Case, fails: Callable[[Case], bool], droppable: Sequence[str] = ()) -> Case:
    """Take the first simpler case that still fails, again and again.

    Rows go in ever smaller runs, as in delta debugging (Zeller and Hildebrandt, 2002).
    """
    run = max(1, len(case.data.rows) // 2)
    while True:
        smaller = next(filter(fails, _built(case, _without_rows(_table(case), run))), None)
        if smaller is None and run == 1:
            smaller = next(filter(fails, _simpler(case, droppable)), None)
            if smaller is None:
                return case
        case = smaller or case
        run = max(1, min(run, len(case.data.rows) // 2) if smaller else run // 2)


def _table(case: Case) -> TableParts:
    data = case.data
    return TableParts(data.rows, as_values(data.targets), data.weights, data.schema.names)


def _built(case: Case, tables: Iterator[TableParts]) -> Iterator[Case]:
    schema = case.data.schema
    build: Callable[..., Dataset] = classification if schema.labels else regression
    declared = [feature.name for feature in schema.features if feature.kind == "categorical"]
    for rows, targets, weights, names, numeric in tables:
        with suppress(InputError):  # Such as when only rows of weight zero are left.
            kept = [name for name in declared if name in names and name not in numeric]
            yield Case(build(rows, targets, names, weights, categorical=kept), case.parameters)


def _without(items: Sequence[Kept], start: int, count: int) -> tuple[Kept, ...]:
    return *items[:start], *items[start + count :]


def _without_rows(table: TableParts, run: int) -> Iterator[TableParts]:
    """Two rows stay, since several libraries refuse to fit on one."""
    for start in range(0, len(table.rows), run):
        if len(rows := _without(table.rows, start, run)) >= 2:
            targets, weights = (
                _without(table.targets, start, run),
                _without(table.weights, start, run),
            )
            yield TableParts(rows, targets, weights, table.names)


def _simpler(case: Case, droppable: Sequence[str]) -> Iterator[Case]:
    """Without a column, a parameter or the weights, or with ranks in place of any values."""
    table, parameters = _table(case), case.parameters
    for column, run in _column_runs(len(table.names)):
        rows = [_without(row, column, run) for row in table.rows]
        narrower = table._replace(rows=rows, names=_without(table.names, column, run))
        kept = dict(parameters)
        if "monotonic_cst" in kept:
            kept["monotonic_cst"] = list(_without(kept["monotonic_cst"], column, run))
        yield from _built(Case(case.data, kept), iter([narrower]))
    for dropped in filter(parameters.__contains__, droppable):
        yield Case(case.data, {name: v for name, v in parameters.items() if name != dropped})
    yield from _built(case, _plainer(case, table))


def _column_runs(count: int) -> list[tuple[int, int]]:
    """The start and length of each run of columns to leave out. A wide table tries halves first."""
    lengths = [count // 2, 1] if count >= 8 else [1] if count > 1 else []
    return [(start, length) for length in lengths for start in range(0, count, length)]


def _plainer(case: Case, table: TableParts) -> Iterator[TableParts]:
    if set(table.weights) != {1}:
        yield table._replace(weights=[1] * len(table.rows))
    for at, column in enumerate(map(list, zip(*table.rows))):
        feature, ranks = case.data.schema.features[at], _ranks(column)
        numeric = table._replace(numeric=[feature.name])
        if ranks != column or feature.kind != "numeric":
            yield _with_column(numeric, at, ranks)
        if None in ranks:
            for stand_in in -1, len(ranks):
                yield _with_column(numeric, at, [stand_in if x is None else x for x in ranks])
    # A loss may need positive targets, so for one of those the ranks begin at 1.
    ranks = _ranks(table.targets, first=1 if "loss" in case.parameters else 0)
    if not case.data.schema.labels and ranks != list(table.targets):
        yield table._replace(targets=ranks)


def _with_column(table: TableParts, at: int, column: Sequence[Value]) -> TableParts:
    return table._replace(
        rows=[(*row[:at], x, *row[at + 1 :]) for row, x in zip(table.rows, column)]
    )


def _ranks(values: Sequence[Value], first: int = 0) -> list[int | None]:
    present = sorted({value for value in values if value is not None})
    rank: dict[Value, int] = {value: place for place, value in enumerate(present, first)}
    return list(map(rank.get, values))
