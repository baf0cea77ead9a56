"""Out-of-bag estimates: each row is predicted by the trees whose bags left it out."""

from collections.abc import Sequence
from typing import TypeVar

from attrs import field, frozen

from purerf.analysis.scores import Metric, best_constant, measure, metric_for
from purerf.api.parameters import check_dataset
from purerf.api.predict import predictor_of
from purerf.fast.predict import probe_of, summed
from purerf.fast.search import fast_search
from purerf.spec.data import Dataset, Target, usable_rows
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.forest import Forest, grow_member, left_out
from purerf.spec.models import Model
from purerf.spec.predict import Output, answer

Item = TypeVar("Item")


@frozen
class OutOfBag:
    """A forest's estimate of how it does on new rows."""

    metric: Metric
    score: float | None
    """The weighted metric over the covered rows, or None if there are none."""
    baseline: float | None
    """The same for the best constant answer."""
    covered: int
    """How many rows some tree left out."""
    predictions: tuple[Target | None, ...] = field(repr=False)
    """One for each row. It is None if every tree saw the row, or if its weight is zero."""
    outputs: tuple[Output | None, ...] = field(repr=False)
    """The class shares behind each prediction, or the number alone."""


def out_of_bag(forest: Forest, data: Dataset, metric: Metric | None = None) -> OutOfBag:
    """Test a forest on its own training data, each tree on the rows that it never saw.

    >>> data = rf.regression([[x] for x in range(6)], [7] * 6)
    >>> out_of_bag(rf.fit_forest(data, rf.Key(0), n_estimators=50), data)
    OutOfBag(metric='mean_squared_error', score=0.0, baseline=0.0, covered=6)
    """
    prepared, schema = predictor_of(forest).prepared, forest.schema
    outputs = tuple(
        prepared.output(summed(walks, probe_of(row), 0)) if walks else None
        for walks, row in zip(left_out_by_row(forest, data, prepared.walks), data.rows)
    )
    predictions = tuple(None if output is None else answer(schema, output) for output in outputs)
    chosen, covered = (
        metric_for(data, metric),
        [row for row, output in enumerate(outputs) if output],
    )
    if not covered:
        return OutOfBag(chosen, None, None, 0, predictions, outputs)
    constant = best_constant(schema, data, covered)
    baseline = measure(chosen, schema, data, [output and constant for output in outputs])
    score = measure(chosen, schema, data, outputs)
    return OutOfBag(chosen, score, baseline, len(covered), predictions, outputs)


def left_out_by_row(model: Model, data: Dataset, items: Sequence[Item]) -> list[list[Item]]:
    """Given an item for each tree, each row's list of those whose trees left it out."""
    forest, rows = _grown_on(model, data), usable_rows(data)
    by_row: list[list[Item]] = [[] for _ in data.rows]
    for index, item in enumerate(items):
        for row in left_out(forest, rows, index):
            by_row[row].append(item)
    return by_row


def _grown_on(forest: Model, data: Dataset) -> Forest:
    """Bags are known by position, so other rows, or another order, would give a false score."""
    if not isinstance(forest, Forest):
        raise ParameterError(f"only a forest has out-of-bag rows, not a {type(forest).__name__}")
    check_dataset(data)
    rows = usable_rows(data)
    if (
        data.schema != forest.schema
        or (forest.bagging.max_samples or 0) > len(rows)
        or grow_member(forest, fast_search(data, forest.growth), rows, 0) != forest.trees[0]
    ):
        raise DataError("the forest was not grown on this data, with its rows in this order")
    return forest
