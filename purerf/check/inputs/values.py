"""A finite list of values that stands for all of a feature's inputs, and its subsets as bit masks.

If any accepted input lies between two neighbouring thresholds, one of the listed values does. So
some row reaches a node exactly when a row of listed values reaches it.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count, pairwise
from math import inf, isfinite, nextafter

from attrs import frozen

from purerf.backends.float32 import lowered
from purerf.check.inputs.domains import HUGE, Domain, Scope
from purerf.spec.data import Category, Row, Value, as_number, as_numbers
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.arithmetic import float32

UNSEEN = "an unseen category"

# Up to this code, every code that the model does not list is tried.
MOST_CODES = 256


@frozen(eq=False)
class Values:
    """Bit i of a mask stands for `listed[i]`. The values ascend, and None comes last."""

    domain: Domain
    listed: Sequence[Value]
    read: Callable[[Value], Value]
    """What the trees see in place of a value."""

    @cached_property
    def every(self) -> int:
        return (1 << len(self.listed)) - 1

    @cached_property
    def ordinary(self) -> int:
        return self.where(lambda value: self.domain.kind_of(value) is None)

    @cached_property
    def missing(self) -> int:
        """The values that the trees see as missing."""
        return self.where(lambda value: self.read(value) is None)

    @cached_property
    def special(self) -> int:
        """The values that are tried at every question about the feature."""
        return self.where({None, *always_probed(self.domain)}.__contains__)

    def where(self, holds: Callable[[Value], object]) -> int:
        """The mask of the values that have some property."""
        return int("".join(["1" if holds(value) else "0" for value in self.listed[::-1]]), 2)

    def yes(self, question: Question) -> int:
        """The values that go left."""
        if isinstance(question, IsMissing):
            return self.missing
        if isinstance(question, AtMost) and self.domain.is_numeric:
            present = (1 << self.count_at_most(question.threshold)) - 1
        else:
            present = self._categories(question)
        return present | self.missing if question.missing_left else present & ~self.missing

    @cached_property
    def _categories(self) -> Callable[[AtMost | OneOf], int]:
        """For a question, the categories that go left. It is cached."""
        read_as: dict[Value, int] = defaultdict(int)
        for position, value in enumerate(self.listed):
            if (seen := self.read(value)) is not None:
                read_as[seen] |= 1 << position

        def categories(question: AtMost | OneOf) -> int:
            if isinstance(question, OneOf):
                return sum(read_as.get(member, 0) for member in question.members)
            return sum(read_as[code] for code in read_as if as_number(code) <= question.threshold)

        return cache(categories)

    @cached_property
    def _present(self) -> Sequence[Category]:
        return [value for value in self.listed if value is not None]

    def count_at_most(self, number: float) -> int:
        """How many of the listed values are at most this one."""
        return bisect_right(self._present, number)

    def includes(self, mask: int, value: Value) -> bool:
        """Whether a mask has the last listed value that is at most this one."""
        return bool(mask << 1 >> self.count_at_most(as_number(value)) & 1)

    def nearest(self, mask: int, value: Value) -> int:
        """The position of the mask's value that is next to this one: an ordinary one if it can."""
        mask = mask & self.ordinary or mask & ~self.missing or mask
        start = bisect_left(self._present, as_number(value))
        return start + lowest(mask >> start) if mask >> start else mask.bit_length() - 1

    @cached_property
    def near_ends(self) -> Callable[[int], Sequence[Value]]:
        """For a mask, a number just inside each end, or None where it has no end. It is cached."""

        def near_ends(mask: int) -> Sequence[Value]:
            if not self.domain.is_numeric or not (present := mask & ~self.missing):
                return None, None
            places = lowest(present), present.bit_length() - 1
            return [self._just_inside(mask, as_number(self.listed[place])) for place in places]

        return cache(near_ends)

    def _just_inside(self, mask: int, end: float) -> Value:
        """An ordinary number in the first thousandth of the way to the nearest listed one."""
        if abs(end) >= HUGE:
            return None
        inner = as_number(self.listed[self.nearest(mask, end)])
        return self.domain.ordinary_between(*sorted((end, end + (inner - end) / 1000))) or inner

    def plainest(self, mask: int) -> Value:
        """The mask's ordinary value that is nearest to the usual one, or its easiest to read."""
        if mask & self._usual:
            return self.domain.usual
        if mask & self.ordinary and self.domain.is_numeric:
            return self.listed[self.nearest(mask, self.domain.usual)]
        mask = mask & self.ordinary or mask & ~self.missing or mask
        return min((self.listed[position] for position in positions(mask)), key=complexity)

    @cached_property
    def _usual(self) -> int:
        return self.where(lambda value: value == self.domain.usual)


def complexity(value: Value) -> int:
    """How many characters a value takes to write."""
    return len(repr(value).removesuffix(".0"))


def lowest(mask: int) -> int:
    """The position of the lowest bit that is set."""
    return (mask & -mask).bit_length() - 1


def positions(mask: int) -> Iterator[int]:
    """The positions of the bits that are set.

    >>> from purerf.check.inputs.values import positions
    >>> list(positions(0b1010))
    [1, 3]
    """
    while mask:
        yield lowest(mask)
        mask &= mask - 1


def special_values(domain: Domain) -> list[Category]:
    """The values that backends often treat in a way of their own, whatever the question."""
    if not domain.is_numeric:
        return [*domain.feature.categories, *_unlisted_categories(domain), *domain.edges]
    if domain.reading.missing_between is None:
        return [0.0, inf, -inf, *domain.edges]
    low, high = domain.reading.missing_between
    markers = [nextafter(low, -inf), low, float32((low + high) / 2), high, nextafter(high, inf)]
    return [0.0, inf, -inf, *markers, *domain.edges]


def always_probed(domain: Domain) -> list[Category]:
    """The special values, and huge ones, since a model or a backend may refuse infinities."""
    return [*special_values(domain), *([HUGE, -HUGE] if domain.is_numeric else [])]


def _unlisted_categories(domain: Domain) -> list[Category]:
    if domain.is_text:
        return [unseen_name(domain.feature.categories)]
    known = as_numbers(domain.feature.categories)
    small = [code for code in known if 0 <= code < MOST_CODES]
    gaps = [*range(int(max(small, default=0)) + 2), *(code + 1 for code in known)]
    # A set of codes is often stored in 32-bit words, and a careless shift wraps around.
    wrapped = [code + 32 for code in small[:8]]
    return [*gaps, *wrapped, -1, -0.5, *(code + 0.5 for code in known[:8])]


def unseen_name(known: Sequence[Value]) -> str:
    """A name that is none of the known ones."""
    return next(name for marks in count() if (name := UNSEEN + "!" * marks) not in known)


def in_order(values: Iterable[Value], *domains: Domain) -> list[Value]:
    """The values that every domain accepts, each once, in ascending order, and then None."""
    listed = [*sorted(dict.fromkeys(value for value in values if value is not None)), None]
    for domain in domains:
        listed = list(filter(domain.accepts, listed))
    return listed


def values_to_probe(domain: Domain, thresholds: Sequence[float], usual: Value) -> Values:
    """The values to try in a tree that has these thresholds on the feature."""
    found = [domain.usual if usual is None else usual, *always_probed(domain)]
    if domain.is_numeric:
        between = (domain.ordinary_between(*ends) for ends in pairwise([-inf, *thresholds, inf]))
        found += [value for value in between if value is not None]
        found += [value for threshold in thresholds for value in domain.neighbours(threshold)]
    listed = in_order(found, domain)
    if domain.is_numeric and 0 in listed:
        listed.insert(listed.index(0), -0.0)
    return Values(domain, listed, domain.read)


def listed_values(joint: Domain, domains: Sequence[Domain]) -> list[Value]:
    """The special values, and a value that all the domains accept from between each two cuts."""
    if joint.is_text:
        names = [name for domain in domains for name in domain.feature.categories]
        return in_order([*names, unseen_name(names), *joint.edges], *domains)
    found: list[Category] = [value for domain in domains for value in special_values(domain)]
    cuts = sorted({cut for domain in domains for cut in _cuts(domain)})
    for low, high in pairwise([-inf, *cuts, inf]):
        ordinary = joint.ordinary_between(low, high) if joint.is_numeric else None
        if ordinary is not None and all(domain.accepts(ordinary) for domain in domains):
            found.append(ordinary)
        else:
            beside = *joint.neighbours(low), *joint.neighbours(high)
            found += (value for value in beside if low < value <= high)
    return in_order([*found, joint.usual], *domains)


def _cuts(domain: Domain) -> Iterator[float]:
    """The numbers t such that the trees may tell `x <= t` from `x > t`."""
    yield from domain.thresholds
    yield from filter(isfinite, (nextafter(domain.takes.low, -inf), domain.takes.high))
    if between := domain.reading.missing_between:
        yield from (nextafter(between[0], -inf), between[1])
    for category in as_numbers(domain.feature.categories):
        # A library may round a value to float32, or truncate it, before it looks for the category.
        for code in category - 1, category, category + 1:
            yield from (code, nextafter(code, -inf))
            yield from (lowered(code, strict=strict, cast=True) for strict in (False, True))


def values_by_feature(scope: Scope) -> dict[int, Values]:
    """The values of each feature of one model."""
    return {
        feature: Values(domain, listed_values(domain, [domain]), domain.read)
        for feature, domain in enumerate(scope.domains)
    }


def plainest_row(values: Mapping[int, Values], box: Mapping[int, int]) -> Row:
    """The row of a box that is easiest to read."""
    return tuple(one.plainest(box.get(feature) or one.every) for feature, one in values.items())
