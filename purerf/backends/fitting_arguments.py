"""A model and its training data, from the arguments that its library's `fit` took."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from purerf.api.cells import as_list, frame_names
from purerf.api.datasets import classification, regression
from purerf.api.isolation import check_has_target
from purerf.api.rows import sparse_rows
from purerf.api.targets import check_one_target
from purerf.backends.backend import Given
from purerf.backends.loading import load_together
from purerf.backends.scikit_learn.pipelines import as_table
from purerf.backends.scikit_learn.wrappers import Parts, as_trained, parts_of
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import ParameterError, UnsupportedError


class Trained(NamedTuple):
    """Trees, and the data that they saw."""

    model: Model
    data: Dataset
    is_converted: bool
    """Whether the user's table passed through a pipeline to become this data."""


def trained_on(
    source: object, rows: Any, targets: Any, weights: Iterable[float] | None, given: Given
) -> Trained:
    """`rows` is a data set, or else there are `targets`. A pipeline converts both, as in `fit`."""
    parts, offsets, names = parts_of(source), None, None
    _check_one_form(rows, targets, weights)
    if parts.stages and isinstance(rows, Dataset):
        weights, offsets = rows.weights, rows.offsets
        rows, targets = _as_table(parts, rows), list(rows.targets)
    if parts.stages:
        rows, targets, names = as_trained(parts, rows, targets)
    (model,) = load_together([parts.estimator], () if hasattr(rows, "tocsr") else rows, given)
    check_has_target(model, "an audit")
    if model.training.loss:
        check_one_target(model.schema, "an audit of boosting")
    if model.ranges:
        raise UnsupportedError(
            "a pipeline that is folded into its trees cannot be audited; pass the fitted pipeline"
        )
    if isinstance(rows, Dataset):
        return Trained(model, rows, is_converted=False)
    if hasattr(rows, "tocsr"):
        rows = sparse_rows(rows, model)
    if getattr(targets, "shape", ())[1:] == (1,) and not model.schema.targets:
        targets = [target for (target,) in as_list(targets, "targets")]
    build: Any = classification if model.schema.labels else regression
    names = frame_names(rows) or names
    return Trained(model, build(rows, targets, names, weights, offsets=offsets), bool(parts.stages))


def _check_one_form(rows: object, targets: object, weights: object) -> None:
    if isinstance(rows, Dataset) and (targets is not None or weights is not None):
        raise ParameterError("a data set has its own targets and weights, so give no others")
    if not isinstance(rows, Dataset) and targets is None:
        raise ParameterError(
            "give the rows and the targets that the model was fitted on, or a data set from"
            " purerf.classification or purerf.regression"
        )


def _as_table(parts: Parts, data: Dataset) -> Any:
    """Numbers of many digits that float32 holds are no accident: their table had that type."""
    numbers = {value for row in data.rows for value in row if isinstance(value, float)}
    has_many_digits = any(float(f"{number:.9g}") != number for number in numbers)
    is_float32 = has_many_digits and all(float32(number) == number for number in numbers)
    is_named = any(hasattr(step.transformer, "feature_names_in_") for step in parts.steps[:1])
    names = data.schema.names
    return as_table(data.rows, names if is_named else (), [is_float32] * len(names))
