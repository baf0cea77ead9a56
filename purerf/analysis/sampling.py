"""Divide a data set by key. Each part keeps the whole's schema, so their labels line up."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.errors import ParameterError
from purerf.spec.keys import Key, child, shuffled


def select_rows(data: Dataset, rows: Sequence[int]) -> Dataset:
    """Some rows, by position.

    >>> select_rows(rf.regression([[0], [1], [2]], [5, 6, 7]), [2, 0]).targets
    (7, 5)
    """
    picked = (
        tuple([part[row] for row in rows]) for part in (data.rows, data.targets, data.weights)
    )
    return Dataset(data.schema, *picked)  # type: ignore[arg-type]


def select_features(data: Dataset, features: Iterable[str | int]) -> Dataset:
    """Some columns, by name or position.

    >>> select_features(rf.regression([[0, 1]], [5]), ["x1"]).rows
    ((1,),)
    """
    parameters.check_dataset(data)
    positions = list(dict.fromkeys(position_of(feature, data.schema.names) for feature in features))
    if not positions:
        raise ParameterError("at least one feature must be selected")
    schema = evolve(data.schema, features=tuple(data.schema.features[i] for i in positions))
    return evolve(
        data, schema=schema, rows=tuple(tuple([r[i] for i in positions]) for r in data.rows)
    )


def _dealing_order(data: Dataset, key: Key) -> list[int]:
    """The rows shuffled, and for labels then grouped, so that dealing them out stratifies."""
    parameters.check_dataset(data)
    parameters.check_key(key)
    rows = shuffled(key, usable_rows(data))
    return sorted(rows, key=data.targets.__getitem__) if data.schema.labels else rows


def train_test_split(
    data: Dataset, key: Key, test_size: int | float = 0.25
) -> tuple[Dataset, Dataset]:
    """A training set and a test set. Each label is divided in proportion, to within one row.

    >>> train, test = train_test_split(rf.classification([[0]] * 12, "aaaabbbbbbbb"), Key(0))
    >>> test.targets
    ('a', 'b', 'b')
    """
    order = _dealing_order(data, key)
    count = parameters.count_or_fraction("test_size", test_size, len(order), "rows")
    if count == len(order):
        raise ParameterError("test_size leaves no row to train on")
    tested = {order[(2 * step + 1) * len(order) // (2 * count)] for step in range(count)}
    return select_rows(data, sorted(set(order) - tested)), select_rows(data, sorted(tested))


def fold_rows(data: Dataset, key: Key, n_splits: int, n_repeats: int = 1) -> list[list[int]]:
    """The test rows of each fold, repeat after repeat. Labels are dealt out evenly.

    >>> sorted(map(len, fold_rows(rf.regression([[0]] * 5, range(5)), Key(0), 2)))
    [2, 3]
    """
    parameters.check_key(key)
    splits, folds = parameters.whole("n_splits", n_splits, 2), []
    for repeat in range(parameters.whole("n_repeats", n_repeats, 1)):
        order = _dealing_order(data, child(key, repeat))
        if splits > len(order):
            raise ParameterError(f"{len(order)} rows cannot be divided into {splits} folds")
        folds += [sorted(order[fold::splits]) for fold in range(splits)]
    return folds


def held_out(data: Dataset, tested: Sequence[int]) -> tuple[Dataset, Dataset]:
    """A fold's training set and test set."""
    return select_rows(data, sorted(set(usable_rows(data)) - set(tested))), select_rows(
        data, tested
    )


def disjoint_parts(data: Dataset, key: Key, count: int) -> list[Dataset]:
    """Parts that share no row and are not stratified: fresh training sets from one table.

    >>> disjoint_parts(rf.regression([[0]] * 5, range(5)), Key(0), 2)
    [<Dataset: regression, 2 x 1>, <Dataset: regression, 2 x 1>]
    """
    parameters.check_dataset(data)
    parameters.check_key(key)
    order = shuffled(key, usable_rows(data))
    if not (size := len(order) // parameters.whole("count", count, 1)):
        raise ParameterError(f"{len(order)} rows cannot be divided into {count} parts")
    return [select_rows(data, order[part * size : (part + 1) * size]) for part in range(count)]
