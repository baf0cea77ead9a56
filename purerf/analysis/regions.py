"""A model's answers over the plane of two features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import isfinite
from typing import NamedTuple, TypeAlias

from attrs import frozen

from purerf.analysis.scores import check_fits
from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.api.predict import outputs
from purerf.spec.data import Dataset, Row, Schema, Target, Value
from purerf.spec.errors import DataError
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, goes_left
from purerf.spec.tree import Leaf, Tree

Span: TypeAlias = tuple[float, float]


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
    """A tree's own rectangles, or for any other model a grid. Other features are held at their
    medians, or at their commonest categories.

    >>> data = rf.classification([[0, 0], [1, 1]], "ab")
    >>> [output for _, _, output in decision_regions(rf.fit_tree(data), data, 0, 1).cells]
    [(1.0, 0.0), (0.0, 1.0)]
    """
    check_fits(model, data)
    axes = position_of(x, data.schema.names), position_of(y, data.schema.names)
    names = data.schema.names[axes[0]], data.schema.names[axes[1]]
    points = tuple(
        Point(row[axes[0]], row[axes[1]], target)
        for row, target in zip(data.rows, data.targets)
        if all(isinstance(row[at], int | float) and isfinite(row[at]) for at in axes)
    )
    if (
        axes[0] == axes[1]
        or not points
        or any(data.schema.features[at].kind != "numeric" for at in axes)
    ):
        raise DataError(
            f"regions need two numeric features with values, not {names[0]!r} and {names[1]!r}"
        )
    box = [_extent(values) for values in list(zip(*points))[:2]]
    usual = tuple(
        _typical(column, feature.kind)
        for column, feature in zip(zip(*data.rows), data.schema.features)
    )
    if isinstance(model, DecisionTree):
        return Regions(
            model.schema, names, tuple(_rectangles(model.root, axes, box, usual)), points
        )

    steps = parameters.whole("resolution", resolution, 1)
    edges = [[low + (high - low) * step / steps for step in range(steps + 1)] for low, high in box]
    spans = list(product(*map(pairwise, edges)))
    centres = [
        dict(enumerate(usual)) | {axes[0]: sum(a) / 2, axes[1]: sum(b) / 2} for a, b in spans
    ]
    answers = outputs(model, [tuple(centre.values()) for centre in centres])
    return Regions(
        model.schema, names, tuple(Cell(a, b, one) for (a, b), one in zip(spans, answers)), points
    )


def _extent(values: Sequence[float]) -> Span:
    margin = (max(values) / 25 - min(values) / 25) or 0.5
    return min(values) - margin, max(values) + margin


def _typical(column: Sequence[Value], kind: str) -> Value:
    present = sorted(value for value in column if value is not None)
    if not present:
        return None
    return (
        present[len(present) // 2] if kind == "numeric" else Counter(present).most_common(1)[0][0]
    )


def _rectangles(tree: Tree, axes: tuple[int, int], box: list[Span], usual: Row) -> Iterator[Cell]:
    pending = [(tree, dict(zip(axes, box)))]
    while pending:
        node, spans = pending.pop()
        if isinstance(node, Leaf):
            yield Cell(spans[axes[0]], spans[axes[1]], node.value)
        elif isinstance(question := node.question, AtMost) and question.feature in spans:
            (low, high), cut = spans[question.feature], question.threshold
            for side, span in (
                (node.right, (max(low, cut), high)),
                (node.left, (low, min(high, cut))),
            ):
                if span[0] < span[1]:
                    pending.append((side, spans | {question.feature: span}))
        else:
            pending.append((node.left if goes_left(question, usual) else node.right, spans))
