"""Scores: how well predictions match their targets. All but log loss are exact, rounded once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf, log, nan
from operator import eq
from typing import Any, Literal, TypeAlias

from purerf.api import datasets, parameters
from purerf.api.cells import as_list
from purerf.api.predict import check_model, outputs
from purerf.spec.data import Dataset, Label, Number, Schema, Target, Task, scaled, weighted_sum
from purerf.spec.errors import DataError
from purerf.spec.models import Model
from purerf.spec.predict import Output, answer

Metric: TypeAlias = Literal["accuracy", "log_loss", "mean_squared_error", "r2"]
Weights: TypeAlias = Iterable[float] | None

METRICS: dict[Task, tuple[Metric, ...]] = {
    "classification": ("accuracy", "log_loss"),
    "regression": ("mean_squared_error", "r2"),
}
LOSSES = ("log_loss", "mean_squared_error")

# A forest can give a true label no share at all. That counts as this share, as in scikit-learn.
LEAST_SHARE = 2.0**-52


def accuracy(targets: Iterable[Any], predictions: Iterable[Any], weights: Weights = None) -> float:
    """The share of the weight that got its own label.

    >>> accuracy("aabb", "abbb")
    0.75
    """
    return _accuracy(*_checked("classification", targets, predictions, weights))


def confusion_matrix(
    targets: Iterable[Any], predictions: Iterable[Any], weights: Weights = None
) -> dict[Label, dict[Label, Number]]:
    """The count or weight of each true label that was given each predicted one.

    >>> confusion_matrix("aabb", "abbb")
    {'a': {'a': 1, 'b': 1}, 'b': {'a': 0, 'b': 2}}
    """
    true, given, checked = _checked("classification", targets, predictions, weights)
    (whole, scale), totals = scaled(checked), Counter[tuple[Label, Label]]()
    for pair, weight in zip(zip(true, given), whole):
        totals[pair] += weight
    labels = sorted({*true, *given})
    return {
        a: {b: totals[a, b] / scale if scale > 1 else totals[a, b] for b in labels} for a in labels
    }


def log_loss(
    targets: Iterable[Any],
    shares: Iterable[Sequence[float]],
    labels: Sequence[Label],
    weights: Weights = None,
) -> float:
    """The mean of -ln(the true label's share), with the shares in the order of `labels`.

    >>> log_loss("a", [(0.5, 0.5)], labels="ab") == log(2)
    True
    """
    true, rows = as_list(targets, "targets"), list(map(tuple, as_list(shares, "shares")))
    for row, given in enumerate(rows):
        if len(given) != len(labels) or not all(0 <= share <= 1 for share in given):
            raise DataError(f"row {row}: expected {len(labels)} shares from 0 to 1, not {given}")
    checked = datasets.checked_targets("classification", true, len(rows))
    return _log_loss(checked, rows, list(labels), datasets.checked_weights(weights, len(rows)))


def mean_squared_error(
    targets: Iterable[float], predictions: Iterable[float], weights: Weights = None
) -> float:
    """The weighted mean of the squared differences.

    >>> mean_squared_error([1, 2], [1, 5])
    4.5
    """
    return rounded(_squared_error(*_checked("regression", targets, predictions, weights)))


def r2(targets: Iterable[float], predictions: Iterable[float], weights: Weights = None) -> float:
    """The share of the targets' variance that is explained. It is NaN if they have none.

    >>> r2([0, 4], [1, 3])
    0.75
    """
    return _r2(*_checked("regression", targets, predictions, weights))


def score(model: Model, data: Dataset, metric: Metric | None = None) -> float:
    """A model's weighted score on a data set: by default accuracy, or mean squared error.

    >>> data = rf.classification([[0]] * 4, "abbb")
    >>> score(rf.fit_tree(data), data)
    0.75
    """
    check_fits(model, data)
    return measure(metric_for(data, metric), model.schema, data, outputs(model, data.rows))


def check_fits(model: Model, data: Dataset) -> None:
    """On other columns, or on labels of another type, a score would be wrong with no error."""
    check_model(model)
    parameters.check_dataset(data)
    ours, theirs = model.schema, data.schema
    check_columns(model, data)
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    if ours.labels:
        _check_alike(ours.labels[0], theirs.labels[0])


def check_columns(model: Model, data: Dataset) -> None:
    """The names of the columns must agree, unless one side has only the default names."""
    ours, theirs = model.schema.names, data.schema.names
    if ours != theirs and datasets.default_names(len(ours)) not in (ours, theirs):
        raise DataError(f"the model reads {ours}, and the data has {theirs}")


def metric_for(data: Dataset, metric: Metric | None) -> Metric:
    """The metric, checked, or the task's default."""
    suitable = METRICS[data.task]
    return parameters.one_of(f"metric for {data.task}", metric or suitable[0], suitable)


def measure(metric: Metric, schema: Schema, data: Dataset, given: Sequence[Output | None]) -> float:
    """A metric of a model's outputs, one for each row. A row whose output is None is left out."""
    cases = [case for case in zip(data.targets, given, data.weights) if case[1] and case[2]]
    if not cases:
        return nan
    targets, results, weights = zip(*cases)
    if metric == "log_loss":
        return _log_loss(targets, results, schema.labels, weights)
    answers = [answer(schema, output) for output in results]
    if metric == "mean_squared_error":
        return rounded(_squared_error(targets, answers, weights))
    return (_accuracy if metric == "accuracy" else _r2)(targets, answers, weights)


def _checked(
    task: Task, targets: Iterable[Any], predictions: Iterable[Any], weights: Weights
) -> tuple[Sequence[Any], Sequence[Any], Sequence[Number]]:
    true = as_list(targets, "targets")
    if not true:
        raise DataError("there is nothing to score")
    both = [datasets.checked_targets(task, side, len(true)) for side in (true, predictions)]
    _check_alike(both[0][0], both[1][0])
    return both[0], both[1], datasets.checked_weights(weights, len(true))


def _check_alike(one: Target, other: Target) -> None:
    if isinstance(one, str) != isinstance(other, str):
        raise DataError(f"labels such as {one!r} can never equal labels such as {other!r}")


def _mean(weights: Sequence[Number], numbers: Iterable[Number]) -> Fraction:
    return weighted_sum(weights, numbers) / weighted_sum(weights, [1] * len(weights))


def _accuracy(targets: Sequence[Any], answers: Sequence[Any], weights: Sequence[Number]) -> float:
    return float(_mean(weights, map(eq, targets, answers)))


def _squared_error(
    targets: Sequence[Any], answers: Sequence[Any], weights: Sequence[Number]
) -> Fraction:
    numbers, scale = scaled([*targets, *answers])
    errors = [(a - b) ** 2 for a, b in zip(numbers, numbers[len(targets) :])]
    return _mean(weights, errors) / scale**2


def _r2(targets: Sequence[Any], answers: Sequence[Any], weights: Sequence[Number]) -> float:
    variance = _squared_error(targets, [0] * len(targets), weights) - _mean(weights, targets) ** 2
    return rounded(1 - _squared_error(targets, answers, weights) / variance) if variance else nan


def _log_loss(
    targets: Sequence[Any],
    shares: Sequence[Output],
    labels: Sequence[Label],
    weights: Sequence[Number],
) -> float:
    position = {label: index for index, label in enumerate(labels)}
    own = [row[position[label]] if label in position else 0 for label, row in zip(targets, shares)]
    return float(_mean(weights, [-log(max(share, LEAST_SHARE)) for share in own]))


def best_constant(schema: Schema, data: Dataset, rows: Iterable[int]) -> Output:
    """The output of a model that looks at nothing: these rows' class shares, or their mean."""
    targets, weights = zip(*[(data.targets[row], data.weights[row]) for row in rows])
    goals = [[target == label for target in targets] for label in schema.labels] or [list(targets)]
    return tuple([float(_mean(weights, goal)) for goal in goals])


def rounded(number: Any) -> float:
    """The nearest float, which past the largest one is infinite."""
    try:
        return float(number)
    except OverflowError:
        return inf if number > 0 else -inf
