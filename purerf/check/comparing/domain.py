"""The inputs that one feature accepts, and which of them are ordinary."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from math import ceil, floor, inf, isfinite, isinf, log10
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.backends.planning import thresholds_in
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Feature, Row, Value
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.source import Source
from purerf.spec.tree import Tree

# The ways in which a value can be special. Each is also the code of a finding.
Kind: TypeAlias = Literal[
    "threshold",
    "near-zero",
    "infinity",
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
    def categories(self) -> frozenset[Value]:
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

    def kind_of(self, value: Value) -> Kind | None:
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
        if isinf(value):
            return "infinity"
        if value == 0:
            return "zero"
        if not self.is_near_a_threshold(value):
            return None
        return "near-zero" if abs(value) <= 2 * self.source.zero_within else "threshold"

    def is_near_a_threshold(self, value: float) -> bool:
        """Whether a threshold is within a few float32 steps of the value."""
        reach = abs(value) * 2**-20 + 2**-147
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
        above = bisect_left(self.thresholds, value)
        low = self.thresholds[above - 1] if above else -inf
        high = self.thresholds[above] if above < len(self.thresholds) else inf
        return self.ordinary_between(low, high)

    @cached_property
    def usual(self) -> Value:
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


def special_kinds(domains: Sequence[Domain]) -> Callable[[Row], dict[int, Kind]]:
    """A cached function that gives the features at which a row is special, and in what way."""

    @cache
    def kinds(row: Row) -> dict[int, Kind]:
        found = (domain.kind_of(value) for domain, value in zip(domains, row))
        return {feature: kind for feature, kind in enumerate(found) if kind}

    return kinds


def sorted_thresholds(trees: Sequence[Tree]) -> dict[int, list[float]]:
    """Each feature's distinct thresholds, in ascending order."""
    return {feature: sorted(used) for feature, used in thresholds_in(trees).items()}


def domains_of(model: Model, float32_only: bool = False, missing: bool = True) -> list[Domain]:
    """One domain for each of a model's features."""
    thresholds, source = sorted_thresholds(model.trees), source_of(model)
    readings = {one.feature: one for one in model.readings}
    return [
        Domain(
            feature,
            readings.get(index, Reading(index)),
            source,
            float32_only,
            missing,
            thresholds.get(index, ()),
        )
        for index, feature in enumerate(model.schema.features)
    ]
