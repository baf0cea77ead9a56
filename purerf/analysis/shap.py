"""SHAP values: each feature's contribution to each row's prediction or raw score."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import isfinite
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from purerf.analysis.float_range import rounded
from purerf.analysis.scores import in_model_columns
from purerf.api.datasets import Rows, default_names
from purerf.api.predict import check_model, plain_rows, rows_of
from purerf.api.workers import OptionalExecutor, Progress, reporter, run_jobs
from purerf.fast.explaining import (
    Background,
    RowValues,
    base_values,
    contributions,
    has_cover,
    rows_at_once,
)
from purerf.spec.complete_models.model import IsolationForest, Model
from purerf.spec.data import Dataset, Row, Schema, usable_rows
from purerf.spec.explanations.linear import LinearForm, linear_form, link_of
from purerf.spec.predict import Output
from purerf.spec.support.errors import DataError, ParameterError

Explained: TypeAlias = Literal["prediction", "class probability", "raw score"]

# Workers and progress bars want small jobs, though larger ones repeat less work.
ROWS_IN_A_SMALL_JOB = 256


@frozen(repr=False)
class ShapValues:
    """For each row and output, the base value and the features' values add up to `quantity`."""

    schema: Schema
    outputs: tuple[str, ...]
    """The name of each output: the target's, or a class's."""
    quantity: Explained
    rows: tuple[Row, ...]
    base: Output
    """The expected value of each output when nothing is known of the row."""
    values: tuple[RowValues, ...]
    """`values[row][feature][output]`."""

    @property
    def names(self) -> tuple[str, ...]:
        """The features' names."""
        return self.schema.names

    def __repr__(self) -> str:
        size = f"rows={len(self.rows)}, features={len(self.names)}, outputs={len(self.outputs)}"
        return f"<ShapValues: {self.quantity}, {size}>"


def shap_values(
    model: Model,
    rows: Rows | Dataset,
    background: Rows | Dataset | None = None,
    *,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> ShapValues:
    """The Shapley values that `purerf.spec.explanations.shapley` defines, to within rounding.

    Without a background, an absent feature follows the training cover down each tree. With one,
    it takes the value of each background row, and a data set's weights count. `progress` counts
    the rows.

    >>> import purerf as rf
    >>> tree = rf.fit_tree(rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8]))
    >>> found = rf.shap_values(tree, [[1, 1]])
    >>> found.base, found.values[0]
    ((2.0,), ((3.0,), (3.0,)))
    """
    check_model(model)
    form, plain = linear_form(model), rows_from(model, rows)
    others = checked_background(model, form, background)
    size = rows_at_once(form)
    if executor is not None or progress is not None:
        size = min(size, ROWS_IN_A_SMALL_JOB)
    seen = [model.read(row) for row in plain]
    blocks = [seen[start : start + size] for start in range(0, len(seen), size)]
    job, counter = partial(_block_values, form, blocks, others), _RowCounter(progress, size, seen)
    values = tuple(chain.from_iterable(run_jobs(job, len(blocks), executor, progress=counter)))
    base = tuple(map(rounded, base_values(form, others)))
    if not all(map(isfinite, chain(base, chain.from_iterable(chain.from_iterable(values))))):
        raise DataError("the model's leaves are so large that its SHAP values overflow a float")
    quantity = "raw score" if link_of(model) else quantity_of(model.schema)
    names = output_names(model.schema, len(base))
    if isinstance(model, IsolationForest):  # The score falls as this rises.
        names = ("path length",)
    return ShapValues(named_schema(model, rows), names, quantity, tuple(plain), base, values)


def rows_from(model: Model, rows: Rows | Dataset) -> list[Row]:
    """Checked rows, from a data set or from anything that `predict` takes."""
    return plain_rows(model, rows_of(model, rows) if isinstance(rows, Dataset) else rows)


def named_schema(model: Model, rows: Rows | Dataset) -> Schema:
    """The model's schema, with the names that a data set has for its features, if it has any."""
    schema = model.schema
    if not isinstance(rows, Dataset) or rows.schema.names == default_names(len(schema.features)):
        return schema
    names = in_model_columns(model, rows).schema.names
    features = tuple(evolve(feature, name=name) for feature, name in zip(schema.features, names))
    return evolve(schema, features=features)


def checked_background(
    model: Model, form: LinearForm, background: Rows | Dataset | None
) -> Background | None:
    """The background as the trees see it, or None if the cover is to be used and is there."""
    if background is None:
        if not has_cover(form):
            raise ParameterError(
                "this model does not record how much training data reached its leaves, so SHAP"
                " values need a background: give some typical rows, such as 100 training rows"
            )
        return None
    try:
        rows = [model.read(row) for row in rows_from(model, background)]
    except DataError as error:
        raise DataError(f"in the background, {error}") from None
    if not rows:
        raise DataError("the background has no rows")
    if not isinstance(background, Dataset):
        return Background(rows, [1] * len(rows))
    kept = usable_rows(background)
    return Background([rows[row] for row in kept], [background.weights[row] for row in kept])


def quantity_of(schema: Schema) -> Literal["prediction", "class probability"]:
    """What a model's output is."""
    return "class probability" if schema.labels else "prediction"


def output_names(schema: Schema, count: int) -> tuple[str, ...]:
    """One score for two classes is that of the second."""
    return tuple(map(str, schema.labels[-count:])) or schema.targets or (schema.target,)


def _block_values(
    form: LinearForm, blocks: Sequence[Sequence[Row]], background: Background | None, index: int
) -> list[RowValues]:
    return contributions(form, blocks[index], background)


class _RowCounter:
    """Turns a count of finished blocks into a count of rows. The last block may be short."""

    def __init__(self, progress: Progress | None, size: int, rows: Sequence[Row]) -> None:
        self.progress, self.size, self.remaining = reporter(progress), size, len(rows)

    def __call__(self, blocks: int) -> None:
        count = min(blocks * self.size, self.remaining)
        self.remaining -= count
        self.progress(count)
