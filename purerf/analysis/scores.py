"""A model's score on a data set, by one of the metrics."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import inf, isinf, isnan, nan
from typing import Literal, TypeAlias

from attrs import evolve

from purerf.analysis import metrics
from purerf.analysis.float_range import check_squares_differ, finite
from purerf.api import datasets, parameters
from purerf.api.isolation import check_has_target
from purerf.api.predict import check_model, checked_rows, feature_positions, outputs, rows_of
from purerf.api.targets import check_same_targets
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import GradientBoosting, Model
from purerf.spec.data import Dataset, Row, Schema, Target, Task
from purerf.spec.predict import Output, answer
from purerf.spec.support.arithmetic import scaled
from purerf.spec.support.errors import DataError

Metric: TypeAlias = Literal[
    "accuracy", "log_loss", "roc_auc", "mean_squared_error", "mean_absolute_error", "r2"
]

METRICS: dict[Task, tuple[Metric, ...]] = {
    "classification": ("accuracy", "log_loss", "roc_auc"),
    "regression": ("mean_squared_error", "mean_absolute_error", "r2"),
}
LOSSES = ("log_loss", "mean_squared_error", "mean_absolute_error")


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
    check_has_target(model, "a score")
    ours, theirs = model.schema, data.schema
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    if ours.labels:
        metrics.check_alike(ours.labels[0], theirs.labels[0])
    check_same_targets(ours, theirs)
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
            "r2 and roc_auc are undefined on test rows whose targets are all equal;"
            " use mean_squared_error or accuracy, or test on more rows"
        )
    return finite(value)


def measure(metric: Metric, schema: Schema, data: Dataset, given: Sequence[Output | None]) -> float:
    """A metric of a model's outputs, one for each row. A row whose output is None is left out."""
    rows = zip(data.targets, given, data.weights)
    kept_rows = [(y, output, weight) for y, output, weight in rows if output and weight]
    if not kept_rows:
        return nan
    targets, kept_outputs, weights = zip(*kept_rows)
    if metric in metrics.OF_PROBABILITIES:
        return metrics.OF_PROBABILITIES[metric](targets, kept_outputs, weights, schema.labels)
    if not schema.labels and any(map(isinf, chain.from_iterable(kept_outputs))):
        return inf if metric in LOSSES else -inf  # An exponential link has overflowed.
    predictions = [answer(schema, output) for output in kept_outputs]
    return metrics.OF_PREDICTIONS[metric](metrics.Cases(targets, predictions, weights))


def best_constant(schema: Schema, data: Dataset, rows: Sequence[int]) -> Output:
    """The output of a model that reads no feature: these rows' class frequencies, or their mean."""
    targets = [data.targets[row] for row in rows]
    weights = [data.weights[row] for row in rows]
    if not schema.labels:
        columns = columns_of(targets)
        return tuple(
            [float(ys[0] if len(set(ys)) == 1 else metrics.mean(weights, ys)) for ys in columns]
        )
    whole_weights, totals = scaled(weights)[0], Counter[Target]()
    for target, weight in zip(targets, whole_weights):
        totals[target] += weight
    total = totals.total()
    return tuple([totals[label] / total for label in schema.labels])
