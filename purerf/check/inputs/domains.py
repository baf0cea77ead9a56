"""The inputs that a check covers, and which of them are ordinary."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from math import ceil, floor, inf, isfinite, isinf, log10, nextafter
from typing import Literal, TypeAlias

from attrs import evolve, field, frozen

from purerf.backends.float32 import float32_at_most, next_float32
from purerf.backends.replaying import thresholds_in
from purerf.show.words import EXACT, printable, value_text
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Feature, Row, Value, as_number
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.source import Source
from purerf.tolerance import BESIDE, BESIDE_ZERO

# A finite number beyond any real data, which float32 holds with room to spare.
HUGE = float32(1e30)

SHOWN_LIMITS = 12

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
    takes: Range = field(factory=Range)
    """What is left by a pipeline's steps, by a data frame's types and by `within`."""
    typical: Category | None = None
    """The middle or commonest value of the user's table, if there is one."""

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
        if self._is_narrowed and value not in self.takes:
            return False
        if value is None:
            return self.missing and source.accepts_missing
        if (self.reading.names or self.is_text) and not source.accepts_unseen_names:
            return value in self.categories
        if isinstance(value, str):
            return True
        if self.float32_only and float32(value) != value:
            return False
        received = float32(value) if source.float32_inputs else value
        return source.largest_input is None or abs(received) <= source.largest_input

    @cached_property
    def _is_narrowed(self) -> bool:
        return self.takes != Range()

    def neighbours(self, threshold: float) -> list[float]:
        """The last number of each type that is at most a threshold, and the first above it."""
        below = float32_at_most(threshold)
        doubles = [nextafter(threshold, -inf), threshold, nextafter(threshold, inf)]
        is_whole = isinstance(threshold, int) or (self.takes.whole and isfinite(threshold))
        integers = [floor(threshold), floor(threshold) + 1] if is_whole else []
        return [*doubles, below, next_float32(below, 1), *integers]

    @cached_property
    def edges(self) -> list[Category]:
        """The values that its range lists, or the lowest and the highest that are not huge."""
        if self.takes.members is not None:
            return sorted(self.takes.members)
        low, high = nextafter(self.takes.low, -inf), self.takes.high
        ends = [(pick, end) for pick, end in ((min, low), (max, high)) if abs(end) < HUGE]
        near = [(pick, [*filter(self.accepts, self.neighbours(end))]) for pick, end in ends]
        return [pick(numbers) for pick, numbers in near if numbers]

    def kind_of(self, value: Value) -> SpecialKind | None:
        """What is special about a value, or None if it is ordinary."""
        if value is None:
            return "missing-value"
        if not self.is_numeric:
            if value in self.categories or is_unread(self.feature):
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
        low = max(low, nextafter(self.takes.low, -inf))
        high = min(high, nextafter(self.takes.high, inf))
        for number in chain(*(_round_numbers(*ends) for ends in self._near_first(low, high))):
            value = float32(number) if self.float32_only or self.takes.float32 else number
            if low < value < high and self.accepts(value) and self.kind_of(value) is None:
                return value
        return None

    def _near_first(self, low: float, high: float) -> Iterator[tuple[float, float]]:
        """Real values seldom lie far beyond the thresholds, so a gap without end is tried there."""
        if self.thresholds and (abs(low) < HUGE) != (abs(high) < HUGE) and low < high:
            end = low if abs(low) < HUGE else high
            reach = (self.thresholds[-1] - self.thresholds[0]) / 2 or max(abs(end) / 2, 2)
            least = max(end - reach, 0) if end > 0 else end - reach  # Most amounts are positive.
            near = max(low, least), min(high, nextafter(end + reach, inf))
            if near[0] < near[1]:
                yield near
        if low < high:
            yield low, high

    def ordinary_beside(self, value: float) -> float | None:
        """An ordinary number that is on the same side of every threshold as this one."""
        return self.ordinary_in_gap(bisect_left(self.thresholds, value))

    @cached_property
    def ordinary_in_gap(self) -> Callable[[int], float | None]:
        """An ordinary number that is above just so many thresholds. It is cached."""
        ends = [-inf, *self.thresholds, inf]
        return cache(lambda count: self.ordinary_between(ends[count], ends[count + 1]))

    @cached_property
    def gaps(self) -> range:
        """Each count of thresholds that a value in its range can be above."""
        first, last = (bisect_left(self.thresholds, x) for x in (self.takes.low, self.takes.high))
        return range(first, last + 1)

    @cached_property
    def usual(self) -> Value:
        """The value that a row has where nothing else decides it. It is ordinary if any is."""
        return next(
            (one for one in self._usual_values() if one is not None and self.accepts(one)), None
        )

    def _usual_values(self) -> Iterator[Value]:
        if (typical := self.typical) is not None and self.kind_of(typical) is None:
            yield typical
        yield from self.feature.categories
        if self.is_numeric:
            middle: int = self.gaps[(len(self.gaps) - 1) // 2]
            if typical is not None:
                middle = bisect_left(self.thresholds, as_number(typical))
            yield from map(self.ordinary_in_gap, sorted(self.gaps, key=lambda at: abs(at - middle)))
        yield from self.edges
        if not self.is_text:
            yield from (1.0 if self.is_numeric else 0, self.takes.low, self.takes.high)


def is_unread(feature: Feature) -> bool:
    """Whether the model takes any value for a feature, and makes nothing of it."""
    return feature.kind != "numeric" and not feature.categories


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

    def has(self, row: Row) -> bool:
        """Whether a row of the user's is in the ranges, but for the rounding of its numbers."""
        return all(row[at] in takes for at, takes in self._ranges.items())

    @cached_property
    def _ranges(self) -> dict[int, Range]:
        ranges = enumerate(evolve(domain.takes, float32=False) for domain in self.domains)
        return {at: takes for at, takes in ranges if takes != Range()}

    def notes(self) -> Iterator[str]:
        """The inputs that are left out."""
        if not self.source.accepts_missing:
            yield "Not covered: missing values, which the model's library refuses"
        elif not self.domains[0].missing:
            yield "Not covered: missing values"
        if self.float32_only:
            yield "Not covered: inputs that float32 cannot hold"
        limits = [text for domain in self.domains if (text := _limits_text(domain))]
        if len(limits) > SHOWN_LIMITS:
            limits[SHOWN_LIMITS:] = [f"limits on {len(limits) - SHOWN_LIMITS} more features"]
        if limits:
            yield f"Only rows within these limits are covered: {'; '.join(limits)}"


def _limits_text(domain: Domain) -> str:
    takes, words = domain.takes, []
    low, high = (
        EXACT.value(domain.feature, end) if abs(end) < HUGE else ""
        for end in (takes.low, takes.high)
    )
    if takes.members is not None:
        if takes.members and takes.members == domain.categories:
            words.append("a known category")
        else:
            listed = (_member_text(domain, member) for member in sorted(takes.members))
            words.append(" or ".join(listed) or "missing")
    elif low and high:
        words.append(f"from {low} to {high}")
    elif low or high:
        words.append(f"at least {low}" if low else f"at most {high}")
    flags = {"whole": takes.whole, "float32": takes.float32 and not domain.float32_only}
    flags["never missing"] = domain.missing and not takes.missing
    words += (word for word, holds in flags.items() if holds)
    return f"{printable(domain.feature.name)} is {', '.join(words)}" if words else ""


def _member_text(domain: Domain, member: Category) -> str:
    """A mistyped category is one that the model has not seen, so the report points that out."""
    is_unseen = domain.is_text and member not in domain.categories
    return f"the unseen {value_text(member)}" if is_unseen else value_text(member)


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
            model.ranges[index] if model.ranges else Range(),
        )
        for index, feature in enumerate(model.schema.features)
    ]
    return Scope(domains)


def with_value(row: Row, feature: int, value: Value) -> Row:
    return (*row[:feature], value, *row[feature + 1 :])


def made_usual(row: Row, usual: Sequence[Value], still_holds: Callable[[Row], bool]) -> Row:
    """Give each feature in turn its usual value, if something still holds of the row then."""
    for feature, value in enumerate(usual):
        if value != row[feature] and still_holds(plainer := with_value(row, feature, value)):
            row = plainer
    return row
