"""What is certain about a column's bins when their edges are not known.

A library spreads a column's rows evenly over its bins, except that it cannot divide one value.
So a run of values that holds too many rows for one bin contains an edge, and the library could
have had at least the smallest gain of any threshold in that run.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import fsum
from typing import cast

from attrs import evolve, frozen

from purerf.backends.float32 import lowered
from purerf.backends.profile import Profile
from purerf.backends.replay import Binning, Replay
from purerf.backends.replaying import thresholds_in
from purerf.fast import Candidate
from purerf.spec.advanced_trees.parameters import Bins
from purerf.spec.data import Number, as_numeric_column
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Tree
from purerf.tolerance import DOUBLE_ROUNDING


@frozen
class PossibleBins:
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
        capacity = self.capacity + DOUBLE_ROUNDING * totals[-1]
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


def possible_bins(
    column: Sequence[Number | None], binning: Binning, known_edges: Iterable[Number]
) -> PossibleBins:
    """The bins that one column could have under a library's settings.

    >>> from purerf.backends.replay import Binning
    >>> from purerf.check.auditing.bins import possible_bins
    >>> bins = possible_bins(range(100), Binning(max_bin=10, weights=[1] * 100), known_edges=[50.5])
    >>> bins.separates(0, 10), bins.separates(0, 30), bins.separates(50, 51)
    (False, True, True)
    """
    by_value: dict[Number | None, float] = defaultdict(float)
    if len(set(binning.weights)) == 1:
        by_value.update(Counter(column))
    else:
        for value, weight in zip(column, binning.weights):
            by_value[value] += weight
    values = sorted(value for value in by_value if value is not None)
    weights = list(map(by_value.__getitem__, values))
    total = fsum(weights)
    capacity = total * (binning.fullest + binning.smallest_bin / len(column))
    if binning.separates_few_values and len(values) < binning.max_bin:
        capacity = 0
    weighed = [value for value, weight in zip(values, weights) if weight]
    if binning.separates_highest and len(weighed) > 1:
        known_edges = [*known_edges, values[values.index(weighed[-1]) - 1]]
    return PossibleBins(values, weights, capacity, sorted(known_edges))


def library_bins(
    replay: Replay, binning: Binning, trees: Sequence[Tree]
) -> tuple[Bins | None, dict[int, PossibleBins]]:
    """The edges that can be trusted, and for each other numeric feature what is certain.

    Edges that leave a bin too full are not trusted: they may have been made from other data.
    """
    used, features = thresholds_in(trees), replay.data.schema.features
    edges: list[tuple[Number, ...] | None] = [()] * len(features)
    unknown: dict[int, PossibleBins] = {}
    for feature, column in enumerate(map(as_numeric_column, zip(*replay.data.rows))):
        known = binning.edges.get(feature)
        if features[feature].kind != "numeric":
            continue
        if known is not None and (
            binning.edges_are_exact or possible_bins(column, binning, known).fits_known_edges
        ):
            edges[feature] = tuple(known)
        else:
            edges[feature], unknown[feature] = _unknown_bins(
                replay.profile, column, binning, known or used[feature]
            )
    # The fast search takes None for a feature that has no bins.
    return cast("Bins", tuple(edges)) if any(edges) else None, unknown


def _unknown_bins(
    profile: Profile, column: Sequence[Number | None], binning: Binning, known: Iterable[Number]
) -> tuple[tuple[Number, ...] | None, PossibleBins]:
    """A few thresholds to search first, and what is certain about the library's own.

    If none of those thresholds beats a split, then nothing that the library certainly had does.
    There are none if the cast merges many values, since what that costs must be measured.
    """
    casts = profile.single_inputs
    bins = possible_bins([x and float32(x) for x in column] if casts else column, binning, known)
    ends = (lowered(value, cast=True) if casts else value for value in bins.last_values())
    edges = tuple(sorted({*ends, *known}))
    loose = evolve(binning, fullest=2 * binning.fullest)  # A few merged values do not matter.
    is_fine_enough = not casts or possible_bins(column, loose, edges).fits_known_edges
    return edges if is_fine_enough else None, bins


def certain_candidates(candidates: Sequence[Candidate], bins: PossibleBins) -> Iterator[Candidate]:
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
            while run and bins.separates(run[0].below, candidate.above):
                yield min(run, key=lambda one: one.gain)
                run.popleft()
