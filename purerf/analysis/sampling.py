"""Divide a data set by key. Every part keeps the same schema, so all have the same labels."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from attrs import evolve

from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.api.parameters import NO_KEY
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import Key, child, shuffled
from purerf.spec.support.errors import ParameterError

Item = TypeVar("Item")


def select_rows(data: Dataset, rows: Sequence[int]) -> Dataset:
    """Some rows, by position, with their targets, weights and offsets.

    >>> import purerf as rf
    >>> from purerf.analysis.sampling import select_rows
    >>> select_rows(rf.regression([[0], [1], [2]], [5, 6, 7]), [2, 0]).targets
    (7, 5)
    """

    def pick(column: Sequence[Item]) -> tuple[Item, ...]:
        return tuple([column[row] for row in rows])

    offsets = data.offsets and pick(data.offsets)
    return Dataset(
        data.schema, pick(data.rows), pick(data.targets), pick(data.weights), offsets=offsets
    )


def select_features(data: Dataset, features: Iterable[str | int]) -> Dataset:
    """Some columns, by name or position.

    >>> import purerf as rf
    >>> rf.select_features(rf.regression([[0, 1]], [5]), ["x1"]).rows
    ((1,),)
    """
    parameters.check_dataset(data)
    positions = list(dict.fromkeys(positions_of(features, data.schema.names)))
    if not positions:
        raise ParameterError("at least one feature must be selected")
    schema = evolve(data.schema, features=tuple(data.schema.features[i] for i in positions))
    return evolve(
        data, schema=schema, rows=tuple(tuple([r[i] for i in positions]) for r in data.rows)
    )


def positions_of(features: Iterable[str | int], names: Sequence[str]) -> list[int]:
    """`position_of` for many features, without a search for each."""
    known: dict[object, int] = {name: position for position, name in enumerate(names)}
    return [
        known[one] if isinstance(one, str) and one in known else position_of(one, names)
        for one in features
    ]


def _stratified_order(data: Dataset, key: Key) -> list[int]:
    """The rows shuffled and then grouped by class, so that taking every nth row stratifies."""
    parameters.check_dataset(data)
    parameters.check_key(key)
    rows = shuffled(key, usable_rows(data))
    return sorted(rows, key=data.targets.__getitem__) if data.schema.labels else rows


def train_test_split(
    data: Dataset, key: Key = NO_KEY, test_size: int | float = 0.25
) -> tuple[Dataset, Dataset]:
    """A training set and a test set. Each class is divided in proportion, to within one row.

    >>> import purerf as rf
    >>> data = rf.classification([[0]] * 12, "aaaabbbbbbbb")
    >>> train, test = rf.train_test_split(data, rf.Key(0))
    >>> test.targets
    ('a', 'b', 'b')
    """
    order = _stratified_order(data, key)
    count = parameters.count_or_fraction("test_size", test_size, len(order), "rows")
    if count == len(order):
        raise ParameterError("test_size leaves no row to train on")
    tested = {order[(2 * step + 1) * len(order) // (2 * count)] for step in range(count)}
    return select_rows(data, sorted(set(order) - tested)), select_rows(data, sorted(tested))


def fold_rows(data: Dataset, key: Key, n_splits: int, n_repeats: int = 1) -> list[list[int]]:
    """The test rows of each fold, repeat after repeat. Each class is divided evenly.

    >>> import purerf as rf
    >>> from purerf.analysis.sampling import fold_rows
    >>> sorted(map(len, fold_rows(rf.regression([[0]] * 5, range(5)), rf.Key(0), 2)))
    [2, 3]
    """
    parameters.check_key(key)
    splits, folds = parameters.whole("n_splits", n_splits, 2), []
    for repeat in range(parameters.whole("n_repeats", n_repeats, 1)):
        order = _stratified_order(data, child(key, repeat))
        if splits > len(order):
            raise ParameterError(f"{len(order)} rows cannot be divided into {splits} folds")
        folds += [sorted(order[fold::splits]) for fold in range(splits)]
    return folds


def held_out(data: Dataset, tested: Sequence[int]) -> tuple[Dataset, Dataset]:
    """A fold's training set and test set."""
    others = sorted(set(usable_rows(data)) - set(tested))
    return select_rows(data, others), select_rows(data, tested)


def disjoint_parts(data: Dataset, key: Key, count: int) -> list[Dataset]:
    """Independent training sets from one table: parts of equal size, which are not stratified.

    >>> import purerf as rf
    >>> rf.disjoint_parts(rf.regression([[0]] * 5, range(5)), rf.Key(0), 2)
    [<Dataset: regression, 2 x 1>, <Dataset: regression, 2 x 1>]
    """
    parameters.check_dataset(data)
    parameters.check_key(key)
    order = shuffled(key, usable_rows(data))
    if not (size := len(order) // parameters.whole("count", count, 1)):
        raise ParameterError(f"{len(order)} rows cannot be divided into {count} parts")
    return [select_rows(data, order[part * size : (part + 1) * size]) for part in range(count)]
