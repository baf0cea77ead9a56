"""Features that carry the same information, and importance with one of each group kept."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby
from math import dist, fsum, hypot, inf
from typing import Literal, TypeAlias

from purerf.analysis.permutation import permutation_importance
from purerf.analysis.sampling import select_features
from purerf.analysis.scores import Metric
from purerf.analysis.spread import Spread
from purerf.analysis.validation import Fit
from purerf.api import parameters
from purerf.api.parameters import NO_KEY
from purerf.api.workers import OptionalExecutor, Progress
from purerf.spec.data import Dataset, Number, as_numbers, usable_rows
from purerf.spec.keys import Key, child

CorrelationMethod: TypeAlias = Literal["spearman", "pearson"]

# Any two points lie on a line, so a correlation over a handful of rows means nothing.
FEWEST_ROWS = 5


class Correlations(Mapping[tuple[str, str], float]):
    """From a pair of names to their correlation, which is worked out when it is looked up.

    A table of 3,000 columns has nine million pairs, and this stores none of them.
    """

    def __init__(self, data: Dataset, *, ranked: bool) -> None:
        rows = [data.rows[row] for row in usable_rows(data)]
        self._ranked = ranked
        self._columns: dict[str, Sequence[Number | None]] = {
            feature.name: column if ranked else [None if x in (inf, -inf) else x for x in column]
            for feature, column in zip(data.schema.features, zip(*rows))
            if feature.kind == "numeric"
        }
        self._directions = {
            name: direction
            for name, column in self._columns.items()
            if None not in column and (direction := _direction(as_numbers(column), ranked=ranked))
        }

    def __getitem__(self, pair: tuple[str, str]) -> float:
        if not isinstance(pair, tuple) or not len(pair) == len(self._columns.keys() & pair) == 2:
            raise KeyError(pair)
        return self.with_each(pair[0], pair[1:])[0]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for one, other in combinations(self._columns, 2):
            yield from ((one, other), (other, one))

    def __len__(self) -> int:
        return len(self._columns) * (len(self._columns) - 1)

    def __repr__(self) -> str:
        return repr(dict(self))

    def with_each(self, one: str, others: Sequence[str]) -> list[float]:
        """One feature's correlation with each of some others. It is 0 for a categorical one."""
        directions, own = self._directions, self._directions.get(one)
        return [
            _cosine(own, directions[other])
            if own and other in directions
            else self._on_common_rows(one, other)
            for other in others
        ]

    def _on_common_rows(self, one: str, other: str) -> float:
        pairs = zip(self._columns.get(one, ()), self._columns.get(other, ()))
        columns = zip(*[pair for pair in pairs if None not in pair])
        directions = [_direction(column, ranked=self._ranked) for column in columns]
        return _cosine(*directions) if directions and all(directions) else 0.0


def feature_correlations(data: Dataset, method: CorrelationMethod = "spearman") -> Correlations:
    """The correlation of each two numeric features, in both orders, ignoring the weights.

    Trees depend only on order, so the default correlates ranks. Each pair uses the rows that have
    both values. It counts as 0 if there are fewer than five, or if either is constant on them.

    >>> import purerf as rf
    >>> data = rf.regression([[x, -(x**3)] for x in range(5)], range(5))
    >>> round(rf.feature_correlations(data)["x0", "x1"], 9)
    -1.0
    """
    parameters.check_dataset(data)
    chosen = parameters.one_of("method", method, ("spearman", "pearson"))
    return Correlations(data, ranked=chosen == "spearman")


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    """The dot product of two unit vectors, by way of `dist`, which is compiled."""
    cosine = 1 - dist(one, other) ** 2 / 2
    return cosine if cosine > -1 else -1.0


def _direction(values: Sequence[Number], *, ranked: bool) -> tuple[float, ...]:
    """The values centred and scaled to length 1, or nothing if they are too few or all equal."""
    if len(values) < FEWEST_ROWS or min(values) == max(values):
        return ()
    largest = max(map(abs, values))
    numbers = _ranks(values) if ranked else [value / largest for value in values]
    mean = fsum(numbers) / len(numbers)
    centred = [number - mean for number in numbers]
    length = hypot(*centred)
    return tuple([number / length for number in centred]) if length else ()


def _ranks(values: Sequence[Number]) -> list[float]:
    """Each value's position in ascending order. Equal values get the mean of their positions."""
    rank, below = {}, 0
    for value, equals in groupby(sorted(values)):
        count = len(list(equals))
        rank[value], below = below + (count - 1) / 2, below + count
    return list(map(rank.__getitem__, values))


def correlated_groups(data: Dataset, threshold: float = 0.8) -> dict[str, tuple[str, ...]]:
    """Every feature in one group, under the name of the group's representative.

    Two features are in the same group if a chain of rank correlations of at least `threshold`
    in size joins them. The representative is the member most correlated with the others.

    >>> import purerf as rf
    >>> rf.correlated_groups(rf.regression([[x, x % 2, -x] for x in range(6)], range(6)))
    {'x0': ('x0', 'x2'), 'x1': ('x1',)}
    """
    # The allowance for rounding lets a threshold of 1 be reached.
    least = parameters.positive("threshold", threshold, 1) - 5e-13
    correlations, names = feature_correlations(data), data.schema.names
    position, remaining, groups = {name: at for at, name in enumerate(names)}, list(names), {}
    while remaining:
        members = [remaining.pop(0)]
        for member in members:
            found = correlations.with_each(member, remaining)
            if joined := {other for other, r in zip(remaining, found) if abs(r) >= least}:
                members += joined
                remaining = [other for other in remaining if other not in joined]
        members.sort(key=position.__getitem__)
        groups[_most_central(members, correlations)] = tuple(members)
    return groups


def _most_central(members: list[str], correlations: Correlations) -> str:
    """Sizes are rounded to 12 places, so that a tie goes to the first column."""

    def closeness(position: int) -> float:
        others = members[:position] + members[position + 1 :]
        return fsum([round(abs(r), 12) for r in correlations.with_each(members[position], others)])

    return members[max(range(len(members)), key=closeness)]


def representative_importance(
    fit: Fit,
    train: Dataset,
    test: Dataset | None,
    key: Key = NO_KEY,
    *,
    threshold: float = 0.8,
    n_repeats: int = 5,
    metric: Metric | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> dict[str, Spread]:
    """Fit again on one feature from each of `correlated_groups`, and shuffle those one by one.

    With no test set, `fit` must give a forest, and it is scored out of bag.

    >>> import purerf as rf
    >>> data = rf.classification([[x, -x] for x in range(20)], "a" * 10 + "b" * 10)
    >>> list(rf.representative_importance(rf.fit_forest, data, None, rf.Key(0)))
    ['x0']
    """
    parameters.check_key(key)
    kept = list(correlated_groups(train, threshold))
    narrow = select_features(train, kept)
    return permutation_importance(
        fit(narrow, child(key, 0)),
        narrow if test is None else select_features(test, kept),
        child(key, 1),
        n_repeats=n_repeats,
        out_of_bag=test is None,
        metric=metric,
        executor=executor,
        progress=progress,
    )
