"""What is certain about a column's bins when their edges are not known.

A library spreads a column's rows evenly over its bins, except that it cannot divide one value.
So a run of values that holds too many rows for one bin contains an edge, and the library could
have had at least the smallest gain of any threshold in that run.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import fsum

from attrs import frozen

from purerf.backends.plan import Binning
from purerf.fast import Candidate
from purerf.spec.data import Number, Value


@frozen
class Spread:
    """How a column's weight is spread over its distinct values, and how much one bin can hold."""

    values: Sequence[Number]
    """In ascending order."""
    weights: Sequence[float]
    capacity: float
    """The most that a bin holds besides its heaviest value."""
    known_edges: Sequence[Number]

    @property
    def fits_known_edges(self) -> bool:
        """Whether the known edges could be all the edges, since they leave no bin too full."""
        ends = [0, *(bisect_right(self.values, edge) for edge in self.known_edges), None]
        bins = (self.weights[start:end] for start, end in pairwise(ends))
        return all(fsum(one) - max(one, default=0) <= self.capacity for one in bins)

    def separates(self, low: Number, high: Number) -> bool:
        """Whether an edge certainly lies between two of the column's values."""
        if bisect_left(self.known_edges, low) < bisect_left(self.known_edges, high):
            return True
        return self._overflows[bisect_left(self.values, low)] <= bisect_left(self.values, high)

    def last_values(self) -> Iterator[Number]:
        """Divide the column into bins that are as full as can be, and give each one's last value.

        Every run that certainly holds one of the library's edges holds one of these too.
        """
        start = 0
        while start < len(self.values) and (start := self._overflows[start]) < len(self.values):
            yield self.values[start - 1]

    @cached_property
    def _overflows(self) -> list[int]:
        """For each value, the position of the first value that a bin from there cannot reach."""
        weights, totals = self.weights, [0.0, *accumulate(self.weights)]
        capacity = self.capacity + 1e-12 * totals[-1]
        found: list[int] = []
        heaviest: deque[int] = deque()  # Positions in the run whose weights descend.
        for end, weight in enumerate(weights):
            while heaviest and weights[heaviest[-1]] <= weight:
                heaviest.pop()
            heaviest.append(end)
            while totals[end + 1] - totals[len(found)] - weights[heaviest[0]] > capacity:
                if heaviest[0] == len(found):
                    heaviest.popleft()
                found.append(end)
        return found + [len(weights)] * (len(weights) - len(found))


def spread_of(column: Sequence[Value], binning: Binning, known_edges: Iterable[Number]) -> Spread:
    """The spread of one column under a library's settings.

    >>> from purerf.backends.plan import Binning
    >>> from purerf.check.auditing.bins import spread_of
    >>> spread = spread_of(range(100), Binning(max_bin=10, weights=[1] * 100), known_edges=[50.5])
    >>> spread.separates(0, 10), spread.separates(0, 30), spread.separates(50, 51)
    (False, True, True)
    """
    is_even = len(set(binning.weights)) == 1
    by_value: dict[Value, float] = dict(Counter(column)) if is_even else dict.fromkeys(column, 0.0)
    for value, weight in () if is_even else zip(column, binning.weights):
        by_value[value] += weight
    by_value.pop(None, None)
    values = sorted(by_value)
    weights = list(map(by_value.__getitem__, values))
    total = fsum(weights)
    capacity = total * (binning.fullest + binning.smallest_bin / len(column))
    if binning.separates_few_values and len(values) < binning.max_bin:
        capacity = 0
    return Spread(values, weights, capacity, sorted(known_edges))


def certain_candidates(candidates: Sequence[Candidate], spread: Spread) -> Iterator[Candidate]:
    """For each shortest run of neighbouring candidates that contains an edge, its worst.

    The candidates are one node's, in ascending order, and some may have been left out.
    """
    yield from (candidate for candidate in candidates if candidate.above is None)
    for side in True, False, None:
        run: deque[Candidate] = deque()
        for candidate in candidates:
            if candidate.above is None or candidate.missing_left != side:
                continue
            if run and run[-1].above != candidate.below:
                run.clear()
            run.append(candidate)
            while run and spread.separates(run[0].below, candidate.above):
                yield min(run, key=lambda one: one.gain)
                run.popleft()
