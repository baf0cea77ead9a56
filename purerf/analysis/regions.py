"""A model's outputs over the plane of two features."""

import sys
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import inf
from typing import NamedTuple, TypeAlias

from attrs import frozen

from purerf.analysis.scores import for_scoring
from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.api.predict import outputs
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row, Schema, Target, Value, as_number
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, Question, goes_left
from purerf.spec.support.errors import DataError
from purerf.spec.tree import Leaf, Tree, walk

Span: TypeAlias = tuple[float, float]

# The span of each of the two features, under its position.
PlaneBox: TypeAlias = dict[int, Span]


class Cell(NamedTuple):
    """A rectangle, and the model's output on it."""

    x: Span
    y: Span
    output: Output


class Point(NamedTuple):
    """A row's place on the plane, and its target."""

    x: float
    y: float
    target: Target


@frozen
class Regions:
    """Rectangles that tile the plane, each with the model's output, and the rows that lie on it."""

    schema: Schema
    names: tuple[str, str]
    cells: tuple[Cell, ...]
    points: tuple[Point, ...]


def decision_regions(
    model: Model, data: Dataset, x: str | int, y: str | int, *, resolution: int = 40
) -> Regions:
    """The rectangles of a model that has one tree, or for any other model a grid.

    The other features are held at their medians, or at their commonest categories.

    >>> import purerf as rf
    >>> data = rf.classification([[0, 0], [1, 1]], "ab")
    >>> [cell.output for cell in rf.decision_regions(rf.fit_tree(data), data, 0, 1).cells]
    [(1.0, 0.0), (0.0, 1.0)]
    """
    data = for_scoring(model, data)
    steps = parameters.whole("resolution", resolution, 1)
    across, up = position_of(x, data.schema.names), position_of(y, data.schema.names)
    points = _points(data, across, up)
    plane = {across: _extent([one.x for one in points]), up: _extent([one.y for one in points])}
    kinds = [feature.kind for feature in data.schema.features]
    usual = tuple(map(_typical, zip(*data.rows), kinds))

    # A range of numbers that is read as missing would cut across the tree's rectangles.
    has_gap = any(one.missing_between for one in model.readings if one.feature in plane)
    if len(model.trees) == 1 and not has_gap:
        boxes = _rectangles(model.trees[0], plane, model.read(usual))
    else:
        pairs = product(_divided(plane[across], steps), _divided(plane[up], steps))
        boxes = [dict(zip(plane, spans)) for spans in pairs]
    given = outputs(model, [_row_inside(box, usual) for box in boxes])
    cells = tuple(Cell(box[across], box[up], output) for box, output in zip(boxes, given))
    return Regions(model.schema, (data.schema.names[across], data.schema.names[up]), cells, points)


def _points(data: Dataset, across: int, up: int) -> tuple[Point, ...]:
    features = data.schema.features[across], data.schema.features[up]
    points = tuple(
        Point(as_number(row[across]), as_number(row[up]), target)
        for row, target in zip(data.rows, data.targets)
        if not {row[across], row[up]} & {None, inf, -inf}
    )
    if across == up or not points or any(feature.kind != "numeric" for feature in features):
        raise DataError(
            "regions need two different numeric features that have values,"
            f" not {features[0].name!r} and {features[1].name!r}"
        )
    return points


def _extent(values: Sequence[float]) -> Span:
    """The range of some finite values, with a margin."""
    low, high, largest = min(values), max(values), sys.float_info.max
    margin = (high / 25 - low / 25) or max(0.5, abs(high) / 2**20)
    return max(low - margin, -largest), min(high + margin, largest)


def _divided(span: Span, steps: int) -> list[Span]:
    low, high = map(Fraction, span)  # The width may be too large for a float.
    return list(pairwise(float(low + (high - low) * step / steps) for step in range(steps + 1)))


def _typical(column: Sequence[Value], kind: str) -> Value:
    present = sorted(value for value in column if value is not None)
    if not present:
        return None
    if kind == "numeric":
        return present[len(present) // 2]
    return Counter(present).most_common(1)[0][0]


def _row_inside(box: PlaneBox, usual: Row) -> Row:
    """A span does not include its lower end, so a centre that rounds to that end is moved up."""
    row = list(usual)
    for feature, (low, high) in box.items():
        centre = low / 2 + high / 2
        row[feature] = centre if low < centre <= high else high
    return tuple(row)


def _rectangles(tree: Tree, plane: PlaneBox, usual: Row) -> list[PlaneBox]:
    def divide(question: Question, box: PlaneBox | None) -> tuple[PlaneBox | None, PlaneBox | None]:
        if box is None:
            return None, None
        if not isinstance(question, AtMost) or question.feature not in box:
            return (box, None) if goes_left(question, usual) else (None, box)
        (low, high), cut = box[question.feature], question.threshold
        left = box | {question.feature: (low, min(high, cut))} if low < cut else None
        return left, box | {question.feature: (max(low, cut), high)} if cut < high else None

    start: PlaneBox | None = plane
    return [box for node, box in walk(tree, start, divide) if box and isinstance(node, Leaf)]
