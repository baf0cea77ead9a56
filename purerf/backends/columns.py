"""A column that trees are given: a raw feature, and the steps that convert it."""

from collections.abc import Callable, Iterable, Sequence
from math import inf, nextafter
from typing import Literal

from attrs import evolve, field, frozen

from purerf.spec.complete_models.folding import Convert
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Value


@frozen(eq=False)
class Step:
    """What one step of a pipeline does to one column."""

    convert: Convert
    takes: Range = field(factory=Range)
    """It refuses any other value, or gives nonsense for it."""
    special: Sequence[Category] = ()
    """The values that it treats in a way of their own, such as an encoder's categories."""
    others: Literal["monotone", "unchanged", "alike"] = "monotone"
    """What it does to the other values that are present."""
    marker: tuple[float, float] | None = None
    """It makes the numbers from the first to the second missing."""
    other_dtypes: Sequence[str] = ()
    """The types in which it would round otherwise than `convert` does."""

    @property
    def cuts(self) -> list[float]:
        """The numbers t such that the step may be monotone on `x <= t` and on `x > t` alone."""
        spans = [(one, one) for one in self.special if not isinstance(one, str)]
        spans += filter(None, [self.marker, (self.takes.low, self.takes.high)])
        ends = {end for low, high in spans for end in (nextafter(low, -inf), high)}
        return sorted(ends - {inf} - ({-inf} if self.takes.low == -inf else set()))


@frozen(eq=False)
class Column:
    """A raw feature, and the steps that it has passed so far."""

    feature: int
    steps: tuple[Step, ...] = ()
    dtype: str | None = None
    """The type that the library holds it in, if that is known. It decides a step's arithmetic."""
    sparse_from: int | None = None
    """If it is in a sparse matrix, how many steps it had passed when its zeros were left out."""
    is_dropped: bool = False
    """Whether it never reaches the trees. Its steps may still refuse a row."""

    def then(self, step: Step, dtype: str | None = None) -> "Column":
        return evolve(self, steps=(*self.steps, step), dtype=dtype or self.dtype)

    def convert(self, values: Sequence[Value]) -> Sequence[Value]:
        for step in self.steps:
            values = step.convert(values)
        return values

    def takes(self, value: Value) -> bool:
        """Whether every step takes what the raw value has by then become."""
        for step in self.steps:
            if value not in evolve(step.takes, whole=False, float32=False):
                return False
            (value,) = step.convert([value])
        return True

    @property
    def leading_steps(self) -> Sequence[Step]:
        """The steps that see most raw values as they are."""
        changes = (at for at, step in enumerate(self.steps) if step.others != "unchanged")
        return self.steps[: next(changes, len(self.steps)) + 1]


def each(function: Callable[[Value], Value]) -> Convert:
    """A conversion of many values, from a function of one."""
    return lambda values: list(map(function, values))


def limiting(takes: Range) -> Step:
    """A step that changes nothing, and only refuses."""
    return Step(lambda values: values, takes, others="unchanged")


def marking(marker: Category, takes: Range) -> Step:
    """A step that makes one value missing."""
    convert = each(lambda value: None if value == marker else value)
    return Step(convert, takes, [marker], "unchanged")


def filling(fill: Value, takes: Range) -> Step:
    """A step that replaces a missing value."""
    return Step(each(lambda value: fill if value is None else value), takes, others="unchanged")


def unseen_beside(categories: Iterable[Category]) -> Category:
    """A value of the categories' kind that is none of them."""
    last = max(categories, default=0)
    return f"{last}?" if isinstance(last, str) else 2 * int(abs(last)) + 2
