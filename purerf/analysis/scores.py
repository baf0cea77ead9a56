"""Scores: how well predictions match their targets. All but log loss are exact, rounded once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress
from math import inf, isinf, isnan, log, nan
from operator import eq
from typing import Literal, NamedTuple, TypeAlias, cast

from attrs import evolve

from purerf.analysis.float_range import check_squares_differ, finite, rounded
from purerf.api import datasets, parameters
from purerf.api.cells import as_list
from purerf.api.predict import check_model, checked_rows, feature_positions, outputs, rows_of
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.data import Dataset, Label, Number, Row, Schema, Target, Task, as_numbers
from purerf.spec.predict import Output, answer
from purerf.spec.support.arithmetic import exact_sum, scaled, weighted_sum
from purerf.spec.support.errors import DataError, ParameterError

Metric: TypeAlias = Literal["accuracy", "log_loss", "mean_squared_error", "r2"]
Weights: TypeAlias = Iterable[float] | None

METRICS: dict[Task, tuple[Metric, ...]] = {
    "classification": ("accuracy", "log_loss"),
    "regression": ("mean_squared_error", "r2"),
}
LOSSES = ("log_loss", "mean_squared_error")

# A forest can give the true class a probability of zero. That counts as this, as in scikit-learn.
LEAST_PROBABILITY = 2.0**-52


class _Cases(NamedTuple):
    """Checked columns of equal length."""

    targets: Sequence[Target]
    predictions: Sequence[Target]
    weights: Sequence[Number]


def accuracy(
    targets: Iterable[Label], predictions: Iterable[Label], weights: Weights = None
) -> float:
    """The weighted fraction of the predictions that are right.

    >>> import purerf as rf
    >>> rf.accuracy("aabb", "abbb")
    0.75
    """
    return _accuracy(_checked("classification", targets, predictions, weights))


def confusion_matrix(
    targets: Iterable[Label], predictions: Iterable[Label], weights: Weights = None
) -> dict[Label, dict[Label, Number]]:
    """For each true label, the count or weight of the rows that got each predicted label.

    >>> import purerf as rf
    >>> rf.confusion_matrix("aabb", "abbb")
    {'a': {'a': 1, 'b': 1}, 'b': {'a': 0, 'b': 2}}
    """
    cases = _checked("classification", targets, predictions, weights)
    (whole_weights, scale), totals = scaled(cases.weights), Counter[tuple[Label, Label]]()
    true_labels = cast("Sequence[Label]", cases.targets)
    predicted_labels = cast("Sequence[Label]", cases.predictions)
    for pair, weight in zip(zip(true_labels, predicted_labels), whole_weights):
        totals[pair] += weight
    labels, zero = sorted({*true_labels, *predicted_labels}), 0 if scale == 1 else 0.0
    matrix: dict[Label, dict[Label, Number]] = {one: dict.fromkeys(labels, zero) for one in labels}
    for (true, predicted), total in totals.items():
        matrix[true][predicted] = total if scale == 1 else rounded(Fraction(total, scale))
    return matrix


def log_loss(
    targets: Iterable[Label],
    shares: Iterable[Sequence[float]],
    labels: Sequence[Label],
    weights: Weights = None,
) -> float:
    """The mean of -ln(the true class's probability).

    `shares` has each row's class probabilities, in the order of `labels`.

    >>> import math, purerf as rf
    >>> rf.log_loss("a", [(0.5, 0.5)], labels="ab") == math.log(2)
    True
    """
    true, rows = as_list(targets, "targets"), list(map(tuple, as_list(shares, "probabilities")))
    for row, given in enumerate(rows):
        if len(given) != len(labels) or not all(0 <= probability <= 1 for probability in given):
            raise DataError(
                f"row {row}: expected {len(labels)} probabilities from 0 to 1, not {given}"
            )
    checked = datasets.checked_targets("classification", true, len(rows))
    return _log_loss(checked, rows, datasets.checked_weights(weights, len(rows)), labels)


def mean_squared_error(
    targets: Iterable[float], predictions: Iterable[float], weights: Weights = None
) -> float:
    """The weighted mean of the squared differences.

    >>> import purerf as rf
    >>> rf.mean_squared_error([1, 2], [1, 5])
    4.5
    """
    return rounded(_squared_error(_checked("regression", targets, predictions, weights)))


def r2(targets: Iterable[float], predictions: Iterable[float], weights: Weights = None) -> float:
    """The fraction of the targets' variance that is explained. It is NaN if they do not vary.

    >>> import purerf as rf
    >>> rf.r2([0, 4], [1, 3])
    0.75
    """
    return _r2(_checked("regression", targets, predictions, weights))


def score(model: Model, data: Dataset, metric: Metric | None = None) -> float:
    """A model's weighted score on a data set: by default accuracy, or mean squared error.

    >>> import purerf as rf
    >>> data = rf.classification([[0]] * 4, "abbb")
    >>> rf.score(rf.fit_tree(data), data)
    0.75
    """
    data = for_scoring(model, data)
    given = outputs(model, data.rows, offsets_for(model, data))
    return measure(metric_for(data, metric), model.schema, data, given)


def for_scoring(model: Model, data: Dataset) -> Dataset:
    """`in_model_columns`. With labels of another type, a score would be wrong with no error."""
    data = in_model_columns(model, data)
    ours, theirs = model.schema, data.schema
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    if ours.labels:
        _check_alike(ours.labels[0], theirs.labels[0])
    return data


def in_model_columns(model: Model, data: Dataset) -> Dataset:
    """The data with the model's features only, in the model's order, and under its own names."""
    check_model(model)
    parameters.check_dataset(data)
    features = data.schema.features
    if (positions := feature_positions(model, data)) is not None:
        features = tuple(features[position] for position in positions)
    if len(features) != len(model.schema.features):
        raise DataError(
            f"the model has {len(model.schema.features)} features, and the data has {len(features)}"
        )
    schema = evolve(data.schema, features=features)
    return evolve(data, schema=schema, rows=tuple(rows_of(model, data)))


def rows_as_read(model: Model, data: Dataset) -> Sequence[Row]:
    """The rows as the trees see them. Those of the model's own schema are checked already."""
    if data.schema == model.schema and not model.readings:
        return data.rows
    return checked_rows(model, data.rows)


def offsets_for(model: Model, data: Dataset) -> Sequence[Scores] | None:
    """The data's offsets, if the model has raw scores to add them to."""
    if data.offsets is None or not isinstance(model, GradientBoosting):
        return None
    assert isinstance(model.combination, Sum)
    return datasets.checked_offsets(data.offsets, len(data.rows), len(model.combination.base))


def metric_for(data: Dataset, metric: Metric | None) -> Metric:
    """The metric, checked, or the task's default."""
    suitable = METRICS[data.task]
    return parameters.one_of(f"metric for {data.task}", metric or suitable[0], suitable)


def metric_for_comparing(data: Dataset, metric: Metric | None) -> Metric:
    """`metric_for`, where scores will be compared with one another."""
    chosen = metric_for(data, metric)
    if chosen == "mean_squared_error":
        check_squares_differ(data)
    return chosen


def comparable(value: float) -> float:
    """A score that can be averaged and subtracted."""
    if isnan(value):
        raise DataError(
            "r2 is undefined on test rows whose targets are all equal;"
            " use mean_squared_error, or test on more rows"
        )
    return finite(value)


def measure(metric: Metric, schema: Schema, data: Dataset, given: Sequence[Output | None]) -> float:
    """A metric of a model's outputs, one for each row. A row whose output is None is left out."""
    rows = zip(data.targets, given, data.weights)
    kept_rows = [(y, output, weight) for y, output, weight in rows if output and weight]
    if not kept_rows:
        return nan
    targets, kept_outputs, weights = zip(*kept_rows)
    if metric == "log_loss":
        return _log_loss(targets, kept_outputs, weights, schema.labels)
    cases = _Cases(targets, [answer(schema, output) for output in kept_outputs], weights)
    if metric == "accuracy":
        return _accuracy(cases)
    if any(map(isinf, as_numbers(cases.predictions))):  # An exponential link can overflow.
        return inf if metric in LOSSES else -inf
    return _r2(cases) if metric == "r2" else rounded(_squared_error(cases))


def best_constant(schema: Schema, data: Dataset, rows: Sequence[int]) -> Output:
    """The output of a model that reads no feature: these rows' class frequencies, or their mean."""
    targets = [data.targets[row] for row in rows]
    weights = [data.weights[row] for row in rows]
    if not schema.labels:
        numbers = as_numbers(targets)
        return (float(numbers[0] if len(set(numbers)) == 1 else _mean(weights, numbers)),)
    whole_weights, totals = scaled(weights)[0], Counter[Target]()
    for target, weight in zip(targets, whole_weights):
        totals[target] += weight
    total = totals.total()
    return tuple([totals[label] / total for label in schema.labels])


def _checked(
    task: Task, targets: Iterable[Target], predictions: Iterable[Target], weights: Weights
) -> _Cases:
    if isinstance(targets, Model):
        raise ParameterError(
            "this function compares targets with predictions; for a model, use score(model, data)"
        )
    listed = as_list(targets, "targets")
    if not listed:
        raise DataError("there is nothing to score")
    true, given = (
        datasets.checked_targets(task, one, len(listed)) for one in (listed, predictions)
    )
    _check_alike(true[0], given[0])
    return _Cases(true, given, datasets.checked_weights(weights, len(listed)))


def _check_alike(one: Target, other: Target) -> None:
    if isinstance(one, str) != isinstance(other, str):
        raise DataError(f"labels such as {one!r} can never equal labels such as {other!r}")


def _mean(weights: Sequence[Number], numbers: Iterable[Number]) -> Fraction:
    return weighted_sum(weights, numbers) / exact_sum(weights)


def _accuracy(cases: _Cases) -> float:
    right = Counter(compress(cases.weights, map(eq, cases.targets, cases.predictions)))
    every = Counter(cases.weights)  # Most tables have few distinct weights.
    return float(weighted_sum(right, right.values()) / weighted_sum(every, every.values()))


def _squared_error(cases: _Cases) -> Fraction:
    numbers, scale = scaled(as_numbers([*cases.targets, *cases.predictions]))
    errors = [(a - b) ** 2 for a, b in zip(numbers, numbers[len(cases.targets) :])]
    return _mean(cases.weights, errors) / scale**2


def _r2(cases: _Cases) -> float:
    mean_square = _squared_error(cases._replace(predictions=[0] * len(cases.targets)))
    variance = mean_square - _mean(cases.weights, as_numbers(cases.targets)) ** 2
    return rounded(1 - _squared_error(cases) / variance) if variance else nan


def _log_loss(
    targets: Sequence[Target],
    rows: Sequence[Output],
    weights: Sequence[Number],
    labels: Sequence[Label],
) -> float:
    position: dict[Target, int] = {label: index for index, label in enumerate(labels)}
    of_truth = [
        probabilities[position[label]] if label in position else 0
        for label, probabilities in zip(targets, rows)
    ]
    return float(_mean(weights, [-log(max(p, LEAST_PROBABILITY)) for p in of_truth]))
