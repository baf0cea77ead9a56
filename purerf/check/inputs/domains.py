"""The inputs that a check covers, and which of them are ordinary."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from math import ceil, floor, inf, isfinite, isinf, log10
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.backends.replaying import thresholds_in
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Feature, Row, Value, as_number
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.source import Source
from purerf.tolerance import BESIDE, BESIDE_ZERO

# A finite number beyond any real data, which float32 holds with room to spare.
HUGE = float32(1e30)

# The ways in which a value can be special. Each is also the code of a finding.
SpecialKind: TypeAlias = Literal[
    "threshold",
    "near-zero",
    "infinity",
    "huge-value",
    "category-code",
    "unseen-category",
    "missing-marker",
    "missing-value",
    "zero",
]


@frozen
class Domain:
    """The values of one feature that a check covers, and how the model reads them."""

    feature: Feature
    reading: Reading
    source: Source
    float32_only: bool
    missing: bool
    thresholds: Sequence[float]
    """Those of the whole model, in ascending order. An ordinary value is clear of them all."""

    @cached_property
    def categories(self) -> frozenset[Category]:
        return frozenset(self.feature.categories)

    @cached_property
    def is_numeric(self) -> bool:
        return self.feature.kind == "numeric"

    @property
    def is_text(self) -> bool:
        return any(isinstance(category, str) for category in self.feature.categories[:1])

    def read(self, value: Value) -> Value:
        """The value as the trees see it."""
        return None if value is None else self.reading.of(value, self.categories)

    def accepts(self, value: Value) -> bool:
        """Whether the check covers this value."""
        source = self.source
        if value is None:
            return self.missing and source.accepts_missing
        if self.reading.names and not source.accepts_unseen_names:
            return value in self.categories
        if isinstance(value, str):
            return True
        if self.float32_only and float32(value) != value:
            return False
        received = float32(value) if source.float32_inputs else value
        return source.largest_input is None or abs(received) <= source.largest_input

    def kind_of(self, value: Value) -> SpecialKind | None:
        """What is special about a value, or None if it is ordinary."""
        if value is None:
            return "missing-value"
        if not self.is_numeric:
            if value in self.categories:
                return None
            is_code = isinstance(value, str) or (0 <= value < inf and value % 1 == 0)
            return "unseen-category" if is_code else "category-code"
        if self.reading.missing_between and self.read(value) is None:
            return "missing-marker"
        if isinf(number := as_number(value)):
            return "infinity"
        if abs(number) == HUGE:
            return "huge-value"
        if number == 0:
            return "zero"
        if not self.is_near_a_threshold(number):
            return None
        return "near-zero" if abs(number) <= 2 * self.source.zero_within else "threshold"

    def is_near_a_threshold(self, value: float) -> bool:
        """Whether a threshold is within a few float32 steps of the value."""
        reach = abs(value) * BESIDE + BESIDE_ZERO
        above = bisect_right(self.thresholds, value + reach)
        return above > 0 and self.thresholds[above - 1] >= value - reach

    def ordinary_between(self, low: float, high: float) -> float | None:
        """An ordinary number of few digits between two others, if there is room for one."""
        for number in _round_numbers(low, high) if low < high else ():
            value = float32(number) if self.float32_only else number
            if low < value < high and self.accepts(value) and self.kind_of(value) is None:
                return value
        return None

    def ordinary_beside(self, value: float) -> float | None:
        """An ordinary number that is on the same side of every threshold as this one."""
        return self.ordinary_in_gap(bisect_left(self.thresholds, value))

    @cached_property
    def ordinary_in_gap(self) -> Callable[[int], float | None]:
        """An ordinary number that is above just so many thresholds. It is cached."""
        ends = [-inf, *self.thresholds, inf]
        return cache(lambda count: self.ordinary_between(ends[count], ends[count + 1]))

    @cached_property
    def usual(self) -> Category:
        """The value that a row has where nothing else decides it."""
        if not self.is_numeric:
            return next(filter(self.accepts, self.feature.categories), 0)
        return self.ordinary_between(0, inf) or 1.0


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """Numbers between two others: first those with the fewest digits, and the nearest to zero."""
    largest = max(abs(end) for end in (low, high, 1e-300) if isfinite(end))
    if low < 1 < high:
        yield 1.0
    first = min(floor(log10(max(largest, 1) if isinf(high - low) else largest)), 307)
    for exponent in range(first, first - 8, -1):
        step = 10.0**exponent
        start, direction = (ceil(max(low, 0) / step), 1) if high > 0 else (floor(high / step), -1)
        for multiple in range(start, start + 4 * direction, direction):
            if low < (number := float(f"{multiple}e{exponent}")) < high:
                yield number
        if low < -step < 0 < high:
            yield -step


@frozen
class Scope:
    """The rows that a check covers: those whose every value is in its feature's domain."""

    domains: Sequence[Domain]

    @property
    def float32_only(self) -> bool:
        return self.domains[0].float32_only

    @property
    def source(self) -> Source:
        return self.domains[0].source

    @cached_property
    def kinds(self) -> Callable[[Row], dict[int, SpecialKind]]:
        """For a row, the features at which it is special, and in what way. It is cached."""

        def kinds(row: Row) -> dict[int, SpecialKind]:
            found = (domain.kind_of(value) for domain, value in zip(self.domains, row))
            return {feature: kind for feature, kind in enumerate(found) if kind}

        return cache(kinds)

    def received(self, row: Row) -> Row:
        """A row as a backend gets it."""
        if not self.float32_only:
            return row
        return tuple(float32(value) if isinstance(value, int | float) else value for value in row)

    def notes(self) -> Iterator[str]:
        """The inputs that are left out."""
        if not self.source.accepts_missing:
            yield "Not covered: missing values, which the model's library refuses"
        elif not self.domains[0].missing:
            yield "Not covered: missing values"
        if self.float32_only:
            yield "Not covered: inputs that float32 cannot hold"


def scope_of(model: Model, *, float32_only: bool = False, missing: bool = True) -> Scope:
    """All that the model's library accepts, unless the keywords leave some of that out."""
    thresholds, source = thresholds_in(model.trees), source_of(model)
    readings = {one.feature: one for one in model.readings}
    domains = [
        Domain(
            feature,
            readings.get(index, Reading(index)),
            source,
            float32_only,
            missing,
            sorted(thresholds.get(index, ())),
        )
        for index, feature in enumerate(model.schema.features)
    ]
    return Scope(domains)


def with_value(row: Row, feature: int, value: Value) -> Row:
    return (*row[:feature], value, *row[feature + 1 :])
