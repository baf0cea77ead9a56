"""Out-of-bag estimates: each row is predicted by the trees whose bags left it out."""

from collections.abc import Sequence
from typing import Literal

from attrs import field, frozen

from purerf.analysis.scores import accuracy, best_constant, mean_squared_error
from purerf.api.parameters import check_dataset
from purerf.api.predict import predictor_of
from purerf.fast.predict import probe_of, total_ballot
from purerf.fast.search import fast_search
from purerf.spec.data import Dataset, Target, usable_rows
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.forest import Forest, grow_member, left_out
from purerf.spec.predict import Output, answer


@frozen
class OutOfBag:
    """A forest's estimate of how it does on new rows."""

    metric: Literal["accuracy", "mean_squared_error"]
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


def out_of_bag(forest: Forest, data: Dataset) -> OutOfBag:
    """Test a forest on its own training data, each tree on the rows that it never saw.

    >>> data = rf.regression([[x] for x in range(6)], [7] * 6)
    >>> out_of_bag(rf.fit_forest(data, rf.Key(0), n_estimators=50), data)
    OutOfBag(metric='mean_squared_error', score=0.0, baseline=0.0, covered=6)
    """
    check_training_data(forest, data)
    voters = predictor_of(forest).voters
    outputs = tuple(
        voters.mean(total_ballot(walks, probe_of(row)), len(walks)) if walks else None
        for row, walks in zip(data.rows, _by_row(forest, data, voters.walks))
    )
    predictions = tuple(None if out is None else answer(forest.schema, out) for out in outputs)
    covered = [case for case in zip(data.targets, predictions, data.weights) if case[1] is not None]
    score = baseline = None
    if covered:
        targets, answers, weights = zip(*covered)
        measure = accuracy if data.task == "classification" else mean_squared_error
        constant = best_constant(data.task, targets, weights)
        score = measure(targets, answers, weights)
        baseline = measure(targets, [constant] * len(targets), weights)
    if data.task == "classification":
        return OutOfBag("accuracy", score, baseline, len(covered), predictions, outputs)
    return OutOfBag("mean_squared_error", score, baseline, len(covered), predictions, outputs)


def _by_row(forest: Forest, data: Dataset, items: Sequence[object]) -> list[list[object]]:
    """For each row, the items of the trees that left it out."""
    rows = usable_rows(data)
    by_row: list[list[object]] = [[] for _ in data.rows]
    for index, item in enumerate(items):
        for row in left_out(forest, rows, index):
            by_row[row].append(item)
    return by_row


def check_training_data(forest: Forest, data: Dataset) -> None:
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
