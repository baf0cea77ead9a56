"""Partial dependence: the mean output as a step function of one or two features."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from math import inf, nextafter, prod
from typing import Literal

from attrs import frozen

from purerf.analysis.scores import offsets_for
from purerf.analysis.shap import named_schema, output_names, quantity_of, rows_from
from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.api.predict import check_model
from purerf.api.workers import Progress, reporter
from purerf.fast.explaining import Grid, GridAxis
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Number, Row, Schema, Value, as_numbers
from purerf.spec.explanations.linear import linear_form, link_of
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import Leaf, preorder

# A result that would hold more numbers than this is refused.
MOST_NUMBERS = 10_000_000


@frozen
class Axis:
    """The steps of one feature."""

    name: str
    kind: Literal["numeric", "categorical"]
    thresholds: tuple[Number, ...]
    """Step i holds the numbers above threshold i - 1, up to and including threshold i."""
    values: tuple[Value, ...]
    """A value in each step, or each category. None comes last if the data has missing values."""
    span: tuple[Number, Number] | None
    """The least and the greatest finite number in the data, if it has any."""

    def step_of(self, value: Value) -> int:
        """The position in `values` of the step that holds a value."""
        if self.kind == "numeric" and isinstance(value, int | float) and value == value:
            return bisect_left(self.thresholds, value)
        value = value if value == value else None
        if value not in self.values:
            raise DataError(f"the partial dependence on {self.name!r} has no step for {value!r}")
        return self.values.index(value)


@frozen(repr=False)
class PartialDependence:
    """The cells are every combination of the axes' values, with the last axis changing fastest."""

    schema: Schema
    axes: tuple[Axis, ...]
    outputs: tuple[str, ...]
    """The name of each output: the target's, or a class's."""
    quantity: Literal["prediction", "class probability"]
    means: tuple[Output, ...]
    """`means[cell][output]`."""
    individual: tuple[tuple[Output, ...], ...]
    """`individual[row][cell][output]`, if each row's own curve was asked for."""

    def at(self, *values: Value) -> Output:
        """The mean output with the features set to these values."""
        if len(values) != len(self.axes):
            raise ParameterError(f"give one value for each of {[axis.name for axis in self.axes]}")
        cell = 0
        for axis, value in zip(self.axes, values):
            cell = cell * len(axis.values) + axis.step_of(value)
        return self.means[cell]

    def __repr__(self) -> str:
        steps = ", ".join(f"{axis.name!r} in {len(axis.values)} steps" for axis in self.axes)
        return f"<PartialDependence: {self.quantity}, {steps}>"


def partial_dependence(
    model: Model,
    data: Dataset,
    features: str | int | Iterable[str | int],
    *,
    individual: bool = False,
    progress: Progress | None = None,
) -> PartialDependence:
    """The weighted mean of the output over the rows, as one or two features take every value.

    The steps are the model's own thresholds, so there is no grid to choose. With `individual`,
    the result also holds each row's own curve. `progress` counts the rows.

    >>> import purerf as rf
    >>> data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8])
    >>> found = rf.partial_dependence(rf.fit_tree(data), data, "x0")
    >>> found.axes[0].thresholds, found.means, found.at(0.7)
    ((0.5,), ((0.0,), (4.0,)), (4.0,))
    """
    check_model(model)
    parameters.check_dataset(data)
    schema, rows = named_schema(model, data), rows_from(model, data)
    positions = _positions(features, schema)
    axes = tuple(_axis(model, schema, rows, position) for position in positions)
    outputs = output_names(schema, schema.output_size)
    _check_size(axes, len(outputs), len(rows) if individual else 0)

    seen, link = [model.read(row) for row in rows], link_of(model)
    grid_axes = [_as_read(model, position, axis) for position, axis in zip(positions, axes)]
    grid = Grid.of(linear_form(model), grid_axes, seen, offsets_for(model, data))
    report = reporter(progress)
    try:
        curves = tuple(map(tuple, grid.curves(link))) if individual else ()
        if link:
            means = grid.mean_outputs(link, data.weights, report)
        else:
            means = grid.mean_scores(data.weights)
            report(len(rows))
    except OverflowError:
        raise DataError("the model's predictions are too large for a float") from None
    return PartialDependence(schema, axes, outputs, quantity_of(schema), tuple(means), curves)


def _positions(features: str | int | Iterable[str | int], schema: Schema) -> list[int]:
    if isinstance(features, str) or not isinstance(features, Iterable):
        features = [features]
    listed = list(features)
    positions = [position_of(feature, schema.names) for feature in listed]
    if not 1 <= len(positions) <= 2 or len(set(positions)) < len(positions):
        raise ParameterError(
            f"partial dependence is for one feature or two different ones, not {listed!r}"
        )
    return positions


def _axis(model: Model, schema: Schema, rows: Sequence[Row], position: int) -> Axis:
    feature, column = schema.features[position], {row[position] for row in rows}
    nodes = [node for tree in model.trees for node in preorder(tree)]
    asked = [node for node in nodes if not isinstance(node, Leaf) and node.feature == position]
    present = [value for value in column if value is not None]
    missing = [None] if None in column else []
    if feature.kind == "categorical":
        named = {one for node in asked if isinstance(node, OneOf) for one in node.members}
        categories = sorted({*feature.categories, *named, *present})
        return Axis(feature.name, feature.kind, (), (*categories, *missing), None)
    cuts = {node.threshold for node in asked if isinstance(node, AtMost)}
    thresholds = sorted({*cuts, *_edges_of_missing(model, position)} - {inf})
    finite = [value for value in as_numbers(present) if abs(value) < inf]
    span = (min(finite), max(finite)) if finite else None
    above = [value for value in finite if not thresholds or value > thresholds[-1]]
    values = (*thresholds, max(above, default=inf), *missing)
    return Axis(feature.name, feature.kind, tuple(thresholds), values, span)


def _edges_of_missing(model: Model, position: int) -> list[float]:
    """An imported model may read a range of numbers as missing, and that is a step of its own."""
    readings = [one for one in model.readings if one.feature == position]
    ranges = [one.missing_between for one in readings if one.missing_between]
    return [edge for low, high in ranges for edge in (nextafter(low, -inf), high)]


def _as_read(model: Model, position: int, axis: Axis) -> GridAxis:
    values, known = axis.values, frozenset(model.schema.features[position].categories)
    for reading in model.readings:
        if reading.feature == position:
            values = tuple(None if one is None else reading.of(one, known) for one in values)
    return GridAxis(position, values)


def _check_size(axes: Sequence[Axis], output_count: int, curve_count: int) -> None:
    count = prod(len(axis.values) for axis in axes) * output_count * (1 + curve_count)
    if count > MOST_NUMBERS:
        steps = " by ".join(f"{len(axis.values):,} steps of {axis.name!r}" for axis in axes)
        remedy = "fewer rows" if curve_count else "one feature at a time"
        raise ParameterError(
            f"the result would hold {count:,} numbers for {steps}, and the limit is"
            f" {MOST_NUMBERS:,}; use {remedy}, or a model with fewer thresholds"
        )
