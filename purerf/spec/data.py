"""Data: rows of values, each with a target to learn and a weight.

A feature is a column. A numeric one holds ordered values, infinities included. A categorical
one holds values that are only ever equal or not. `None` is a missing value in either.

Every float is a rational number, so turning weights into fractions loses nothing, and from
there on no sum is ever rounded.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from purerf.spec.table_format import TableFormat

Number: TypeAlias = int | float
Category: TypeAlias = str | Number
Label: TypeAlias = str | int | bool
Target: TypeAlias = Label | float
Task: TypeAlias = Literal["classification", "regression"]

# A number, a category or None. Which one depends on the column, and no static type says that.
Value: TypeAlias = Any
Row: TypeAlias = tuple[Value, ...]

# The rows that one tree learns from, by their positions in the data set. They may repeat.
Bag: TypeAlias = Sequence[int]


@frozen
class Feature:
    """One column. `categories` lists those of the training rows, in ascending order."""

    name: str
    kind: Literal["numeric", "categorical"] = "numeric"
    categories: tuple[Category, ...] = ()
    dates: bool = False
    """Whether the numbers stand for dates, as seconds since 1970."""


@frozen
class Schema:
    """What goes into a model and what comes out. `labels` ascend; regression has none.

    >>> Schema((Feature("mass"),), labels=("cat", "dog")).task
    'classification'
    """

    features: tuple[Feature, ...]
    labels: tuple[Label, ...] = ()
    target: str = "target"
    table: TableFormat | None = field(default=None, eq=False, repr=False)
    """How the training file was read, if there was one."""

    @property
    def task(self) -> Task:
        return "classification" if self.labels else "regression"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)


@frozen(repr=False)
class Dataset:
    """Checked training data, as `purerf.classification` and `purerf.regression` build it."""

    schema: Schema
    rows: tuple[Row, ...]
    targets: tuple[Target, ...]
    weights: tuple[Number, ...]
    notes: tuple[str, ...] = field(default=(), eq=False)
    """What a file reader left out, or thinks worth a look."""
    offsets: tuple[tuple[float, ...], ...] | None = None
    """For each row, what boosting adds to each of its scores before the first tree."""

    @property
    def task(self) -> Task:
        return self.schema.task

    def __repr__(self) -> str:
        size = f"{len(self.rows)} x {len(self.schema.features)}"
        return "\n  ".join([f"<Dataset: {self.task}, {size}", *self.notes]) + ">"


@frozen
class Sample:
    """One row as a tree sees it. A row that is drawn twice is two samples."""

    row: Row
    target: Target
    weight: Fraction


def usable_rows(data: Dataset) -> Bag:
    """A row of weight zero is dropped before anything else.

    >>> usable_rows(Dataset(Schema((Feature("x"),)), ((0,), (1,), (10,)), (5, 99, 7), (1, 0, 1)))
    [0, 2]
    """
    return [index for index, weight in enumerate(data.weights) if weight > 0]


def samples_of(data: Dataset, bag: Bag) -> list[Sample]:
    """The samples that a bag stands for.

    >>> samples_of(Dataset(Schema((Feature("x"),)), ((0,), (1,)), (5, 7), (1, 0.25)), [1])
    [Sample(row=(1,), target=7, weight=Fraction(1, 4))]
    """
    return [
        Sample(data.rows[index], data.targets[index], Fraction(data.weights[index]))
        for index in bag
    ]


def column(values: Iterable[Value], targets: Iterable[Target]) -> list[Sample]:
    """Samples of one feature and weight 1, for the examples in these modules.

    >>> column([1.5], ["a"])
    [Sample(row=(1.5,), target='a', weight=Fraction(1, 1))]
    """
    return [Sample((value,), target, Fraction(1)) for value, target in zip(values, targets)]


def weight_of(samples: Iterable[Sample]) -> Fraction:
    """The total weight.

    >>> weight_of([Sample((0,), "a", Fraction(1, 4)), Sample((1,), "b", Fraction(1))])
    Fraction(5, 4)
    """
    return sum((sample.weight for sample in samples), Fraction(0))


def scaled(numbers: Iterable[Number]) -> tuple[list[int], int]:
    """The numbers times the least power of two that makes them all whole, and that power.

    >>> scaled([0.5, 3, -0.25])
    ([2, 12, -1], 4)
    """
    ratios = [number.as_integer_ratio() for number in numbers]
    scale = max([denominator for _, denominator in ratios], default=1)
    return [numerator * (scale // denominator) for numerator, denominator in ratios], scale


def weighted_sum(weights: Iterable[Number], numbers: Iterable[Number]) -> Fraction:
    """The exact sum of the products.

    >>> weighted_sum([1, 1, 0.5], [1e30, -1e30, 3])
    Fraction(3, 2)
    """
    (left, left_scale), (right, right_scale) = scaled(weights), scaled(numbers)
    return Fraction(sum(map(mul, left, right)), left_scale * right_scale)
