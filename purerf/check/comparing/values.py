"""The values worth trying for one feature of one tree, and sets of them as bit masks.

Every threshold has a value on each side of it here, so a node can be reached by some row
exactly when it can be reached by a row of these values.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import floor, inf, isfinite, log10, nextafter

from attrs import frozen

from purerf.backends.model import Reading, Source
from purerf.backends.single import next_single, single, single_at_most
from purerf.spec.data import Feature, Value
from purerf.spec.questions import AtMost, Question, goes_left

UNSEEN = "an unseen category"


@frozen
class Domain:
    """The inputs that both sides accept, and what the model does with one feature's."""

    feature: Feature
    reading: Reading
    source: Source
    single_only: bool
    thresholds: Sequence[float]
    """Those of the whole model, ascending. An ordinary value keeps clear of them all."""

    def accepts(self, value: Value) -> bool:
        if value is None or isinstance(value, str):
            return value is not None or self.source.accepts_missing
        largest = self.source.largest_input
        fits = (
            largest is None or abs(single(value) if self.source.single_inputs else value) <= largest
        )
        return fits and (not self.single_only or single(value) == value)

    def is_near_a_threshold(self, value: float) -> bool:
        reach = _reach(value)
        return bisect_left(self.thresholds, value - reach) < bisect_right(
            self.thresholds, value + reach
        )

    def read(self, value: Value) -> Value:
        return None if value is None else self.reading.of(value, frozenset(self.feature.categories))


@frozen
class Values:
    """Bit i of a mask stands for `values[i]`. Numbers ascend, and None comes last."""

    domain: Domain
    values: list[Value]
    ordinary: int
    special: int
    """Missing, zeros, infinities, and what is read as missing. For categories, every one."""
    read_as_missing: int

    @property
    def every(self) -> int:
        return (1 << len(self.values)) - 1

    def yes(self, question: Question) -> int:
        """The values that go left."""
        if isinstance(question, AtMost):
            below = (1 << self._at_most(question.threshold)) - 1
            return (
                below | self.read_as_missing
                if question.missing_left
                else below & ~self.read_as_missing
            )
        row = [None] * (question.feature + 1)
        answers = (
            goes_left(question, (*row[1:], self.domain.read(value))) for value in self.values
        )
        return sum(answer << position for position, answer in enumerate(answers))

    def around(self, question: Question) -> int:
        """The values that test a question itself."""
        if not isinstance(question, AtMost):
            return self.special
        beside = neighbours(question.threshold)
        low, high = self._at_most(nextafter(min(beside), -inf)), self._at_most(max(beside))
        return (1 << high) - (1 << low) | self.special

    def _at_most(self, number: float) -> int:
        return bisect_right(self.values, number, hi=len(self.values) - (self.values[-1] is None))

    def plainest(self, mask: int) -> int:
        """The position of an ordinary value if there is one, and of those the nearest to zero."""
        mask = mask & self.ordinary or mask & ~self.special or mask
        start = self._at_most(0) if self.domain.feature.kind == "numeric" else 0
        if upper := mask >> start:
            return start + (upper & -upper).bit_length() - 1
        return mask.bit_length() - 1


def are_beside(value: float, threshold: float) -> bool:
    """Whether they are within a few float32 steps."""
    return abs(value - threshold) <= _reach(value) < inf


def _reach(value: float) -> float:
    return abs(value) * 2**-20 + 2**-147


def positions(mask: int) -> Iterator[int]:
    """The bits that are set.

    >>> list(positions(0b1010))
    [1, 3]
    """
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def neighbours(threshold: float) -> list[float]:
    """The last two doubles and the last float32 on the left, and the first of each on the right."""
    below = single_at_most(threshold)
    return [
        nextafter(threshold, -inf),
        threshold,
        nextafter(threshold, inf),
        below,
        next_single(below, 1),
    ] + ([threshold + 1] if isinstance(threshold, int) else [])


def values_for(domain: Domain, thresholds: Sequence[float]) -> Values:
    """For a tree with these thresholds on the feature."""
    ordinary: list[Value]
    if domain.feature.kind == "numeric":
        edges = [-inf, *sorted({one for one in thresholds if isfinite(one)}), inf]
        ordinary = [_ordinary(domain, low, high) for low, high in pairwise(edges)]
        special = [0.0, inf, -inf, *_around_missing(domain.reading)]
        others = [value for threshold in thresholds for value in neighbours(threshold)]
    else:
        ordinary, special, others = list(domain.feature.categories), _odd_categories(domain), []
    listed = sorted({*special, *ordinary, *others})
    if domain.feature.kind == "numeric":
        listed.insert(listed.index(0), -0.0)
    values = list(filter(domain.accepts, [*listed, None]))

    def mask(chosen: set[Value]) -> int:
        return int("".join("01"[value in chosen] for value in reversed(values)), 2)

    absent = {None, *(value for value in special if domain.read(value) is None)}
    if (between := domain.reading.missing_between) is not None:
        absent |= {value for value in listed if between[0] <= value <= between[1]}
    tried = {None, *special} if domain.feature.kind == "numeric" else set(values)
    return Values(domain, values, mask(set(ordinary) - absent), mask(tried), mask(absent))


def _is_text(domain: Domain) -> bool:
    return any(isinstance(category, str) for category in domain.feature.categories)


def _around_missing(reading: Reading) -> list[float]:
    if reading.missing_between is None:
        return []
    low, high = reading.missing_between
    return [nextafter(low, -inf), low, single((low + high) / 2), high, nextafter(high, inf)]


def _odd_categories(domain: Domain) -> list[Value]:
    """XGBoost refuses a new name, but any library takes a new code, and even a fraction."""
    known: Sequence[Value] = domain.feature.categories
    by_name = domain.reading.codes in ("exact", "known")
    if domain.source.library == "XGBoost" and by_name:
        return []
    if _is_text(domain):
        return [UNSEEN]
    unused = (
        [code for code in range(int(max(known, default=0)) + 2) if code not in known]
        if max(known, default=0) < 256
        else [max(known) + 1]
    )
    return [*unused[:8], *unused[-1:], -1, -0.5, *(code + 0.5 for code in known[:8])]


def _ordinary(domain: Domain, low: float, high: float) -> float:
    """A number of few digits, well between two thresholds, such as real data would hold."""
    if low == -inf:
        low = -1.0 if high == inf else high - 2 * max(abs(high), 1)
    if high == inf:
        high = low + 2 * max(abs(low), 2)
    middle, reach = low / 2 + high / 2, high / 4 - low / 4
    if isfinite(middle) and reach > 0:
        first = -floor(log10(reach)) - 1
        for digits in range(first, first + 6):
            for shift in (0, 0.37, -0.61):
                value = round(middle + shift * reach, digits)
                value = single(value) if domain.single_only else value
                if value and abs(value - middle) <= reach and not domain.is_near_a_threshold(value):
                    return value
    return middle if isfinite(middle) else low
