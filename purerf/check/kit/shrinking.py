"""Cut a failing table down until nothing more can go."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from purerf.api.datasets import classification, regression
from purerf.spec.data import Dataset
from purerf.spec.errors import InputError

# The rows, the targets, the weights, and the names of the columns.
Parts = tuple[list[Any], list[Any], list[Any], list[str]]


def shrunk(data: Dataset, fails: Callable[[Dataset], bool]) -> Dataset:
    """Take the first simpler table that still fails, again and again.

    Rows go in ever smaller runs, as in delta debugging (Zeller and Hildebrandt, 2002).
    """
    run = max(1, len(data.rows) // 2)
    while True:
        smaller = next(filter(fails, _built(data, _without_rows(data, run))), None)
        if smaller is None and run == 1:
            smaller = next(filter(fails, _built(data, _simpler(data))), None)
            if smaller is None:
                return data
        data = smaller or data
        run = max(1, min(run, len(data.rows) // 2) if smaller else run // 2)


def _parts(data: Dataset) -> Parts:
    return list(data.rows), list(data.targets), list(data.weights), list(data.schema.names)


def _built(data: Dataset, candidates: Iterator[Parts]) -> Iterator[Dataset]:
    build = classification if data.schema.labels else regression
    declared = [feature.name for feature in data.schema.features if feature.kind == "categorical"]
    for rows, targets, weights, names in candidates:
        with suppress(InputError):  # Such as when only rows of weight zero are left.
            yield build(
                rows, targets, names, weights, categorical=[one for one in declared if one in names]
            )


def _without_rows(data: Dataset, run: int) -> Iterator[Parts]:
    """Two rows stay, since several libraries refuse to fit on one."""
    *parts, names = _parts(data)
    for start in range(0, len(data.rows), run):
        rows, targets, weights = (part[:start] + part[start + run :] for part in parts)
        if len(rows) >= 2:
            yield rows, targets, weights, names


def _simpler(data: Dataset) -> Iterator[Parts]:
    """Without a column, without weights, or with some numbers replaced by their ranks."""
    rows, targets, weights, names = _parts(data)
    for at in range(len(names) if len(names) > 1 else 0):
        yield (
            [row[:at] + row[at + 1 :] for row in rows],
            targets,
            weights,
            names[:at] + names[at + 1 :],
        )
    if set(weights) != {1}:
        yield rows, targets, [1] * len(rows), names
    for at, column in enumerate(map(list, zip(*rows))):
        if data.schema.features[at].kind == "numeric" and (ranks := _ranks(column)) != column:
            yield (
                [(*row[:at], rank, *row[at + 1 :]) for row, rank in zip(rows, ranks)],
                targets,
                weights,
                names,
            )
    if not data.schema.labels and (ranks := _ranks(targets)) != targets:
        yield rows, ranks, weights, names


def _ranks(values: list[Any]) -> list[Any]:
    rank = {value: position for position, value in enumerate(sorted(set(values) - {None}))}
    return list(map(rank.get, values))
