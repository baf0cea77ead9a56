"""Data: rows of values, each with a target to learn and a weight.

A feature is a column. A numeric one holds ordered values, infinities included. A categorical
one holds values that can only be tested for equality. `None` is a missing value in either.

Every float is a rational number. So weights and targets can be turned into fractions without
loss, and no sum of them is ever rounded.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias, cast

from attrs import field, frozen

from purerf.spec.support.table_format import TableFormat

Number: TypeAlias = int | float
Category: TypeAlias = str | Number
Label: TypeAlias = str | int | bool
Task: TypeAlias = Literal["classification", "regression"]

# What a tree learns for one row: a label or a number. Only extensions have a tuple of numbers.
Target: TypeAlias = Label | float | tuple[float, ...]

# A cell's value: a number, a category, or None if it is missing.
Value: TypeAlias = Category | None
Row: TypeAlias = tuple[Value, ...]

# Some rows, by their positions in the data set. They may repeat, as in the samples of bagging.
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
    """A model's features, and its class labels in ascending order. Regression has no labels."""

    features: tuple[Feature, ...]
    labels: tuple[Label, ...] = ()
    target: str = "target"
    table: TableFormat | None = field(default=None, eq=False, repr=False)
    """How the training file was read, if there was one. No algorithm uses this."""
    targets: tuple[str, ...] = ()
    """If each row has a tuple of targets, their names."""

    @property
    def task(self) -> Task:
        return "classification" if self.labels else "regression"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def output_size(self) -> int:
        """How many numbers a prediction has: one for each class, or one for each target."""
        return len(self.labels or self.targets) or 1


@frozen(repr=False)
class Dataset:
    """Checked training data, as `purerf.classification` and `purerf.regression` build it."""

    schema: Schema
    rows: tuple[Row, ...]
    targets: tuple[Target, ...]
    weights: tuple[Number, ...]
    notes: tuple[str, ...] = field(default=(), eq=False)
    """Remarks from reading a file, such as which rows were left out."""
    offsets: tuple[tuple[float, ...], ...] | None = None
    """Only for boosting: for each row, the raw scores that it starts from."""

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
    weight: Fraction = Fraction(1)

    @property
    def label(self) -> Label:
        """The target in classification."""
        return cast("Label", self.target)

    @property
    def number(self) -> Fraction:
        """The target in regression, as an exact fraction."""
        return Fraction(cast("Number", self.target))


Samples: TypeAlias = Sequence[Sample]


def usable_rows(data: Dataset) -> Bag:
    """The positions of the rows of positive weight. No model learns from the others."""
    return [index for index, weight in enumerate(data.weights) if weight > 0]


def as_number(value: Value | Target) -> Number:
    """A value that is known to be a number. Each `as_` function only informs the type checker."""
    return cast("Number", value)


def as_numbers(values: Sequence[Value | Target]) -> Sequence[Number]:
    """Values that are known to be numbers, as the targets of regression are."""
    return cast("Sequence[Number]", values)


def as_numeric_column(values: Sequence[Value]) -> Sequence[Number | None]:
    """The values of a numeric feature."""
    return cast("Sequence[Number | None]", values)


def as_numeric_rows(rows: Sequence[Row]) -> Sequence[Sequence[Number]]:
    """Rows that are known to hold only numbers."""
    return cast("Sequence[Sequence[Number]]", rows)


def weight_of(samples: Samples) -> Fraction:
    """The total weight of some samples."""
    return sum((sample.weight for sample in samples), Fraction(0))


def toy_samples(values: Iterable[Value], targets: Iterable[Target]) -> Samples:
    """Samples with one feature and a weight of 1, for the examples in these modules."""
    return [Sample((value,), target) for value, target in zip(values, targets)]
