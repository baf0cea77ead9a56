"""Features that carry the same information, and importance with one of each kept."""

from collections.abc import Sequence
from itertools import combinations, groupby
from math import dist, fsum, hypot, isfinite
from typing import TYPE_CHECKING, Literal, TypeAlias

from purerf.analysis.permutation import permutation_importance
from purerf.analysis.sampling import select_features
from purerf.analysis.scores import Metric
from purerf.analysis.spread import Spread
from purerf.analysis.validation import Fit
from purerf.api import parameters
from purerf.api.workers import Progress
from purerf.spec.data import Dataset, Value, usable_rows
from purerf.spec.keys import Key, child

if TYPE_CHECKING:
    from concurrent.futures import Executor

Method: TypeAlias = Literal["spearman", "pearson"]

# Any two points lie on a line, so a correlation over a handful of rows says nothing.
FEWEST_SHARED_ROWS = 5


def feature_correlations(
    data: Dataset, method: Method = "spearman"
) -> dict[tuple[str, str], float]:
    """The correlation of each two numeric features, in both orders, ignoring the weights.

    Trees see only order, so the default correlates ranks. Each pair uses the rows that have
    both, and counts as 0 if there are under five, or if either is constant on them.

    >>> data = rf.regression([[x, -(x**3)] for x in range(5)], range(5))
    >>> round(feature_correlations(data)["x0", "x1"], 9)
    -1.0
    """
    parameters.check_dataset(data)
    ranked = parameters.one_of("method", method, ("spearman", "pearson")) == "spearman"
    rows = [data.rows[row] for row in usable_rows(data)]
    columns = {
        feature.name: column
        if ranked
        else [v if v is not None and isfinite(v) else None for v in column]
        for feature, column in zip(data.schema.features, zip(*rows))
        if feature.kind == "numeric"
    }
    whole = {name: _direction(one, ranked) for name, one in columns.items() if None not in one}
    found = {}
    for one, other in combinations(columns, 2):
        if one in whole and other in whole:
            a, b = whole[one], whole[other]
        else:
            shared = [pair for pair in zip(columns[one], columns[other]) if None not in pair]
            a, b = (_direction([pair[side] for pair in shared], ranked) for side in (0, 1))
        # For unit vectors this is their dot product, and `dist` runs at the speed of C.
        found[one, other] = found[other, one] = (
            max(-1.0, 1 - dist(a, b) ** 2 / 2) if a and b else 0.0
        )
    return found


def _direction(values: Sequence[Value], ranked: bool) -> tuple[float, ...]:
    """The values centred and scaled to length 1, or nothing if they have no direction."""
    if len(values) < FEWEST_SHARED_ROWS or min(values) == max(values):
        return ()
    largest = max(map(abs, values))
    numbers = _ranks(values) if ranked else [value / largest for value in values]
    mean = fsum(numbers) / len(numbers)
    centred = [number - mean for number in numbers]
    length = hypot(*centred)
    return tuple([number / length for number in centred]) if length else ()


def _ranks(values: Sequence[Value]) -> list[float]:
    """Equal values share the mean of their places.

    >>> _ranks([7, 5, 7])
    [1.5, 0.0, 1.5]
    """
    rank, below = {}, 0
    for value, equals in groupby(sorted(values)):
        count = len(list(equals))
        rank[value], below = below + (count - 1) / 2, below + count
    return list(map(rank.__getitem__, values))


def correlated_groups(data: Dataset, threshold: float = 0.8) -> dict[str, tuple[str, ...]]:
    """Every feature in one group, under the name of the group's representative.

    Two features are in the same group if a chain of rank correlations of at least `threshold`
    in size joins them. The representative is the member most correlated with the others.

    >>> correlated_groups(rf.regression([[x, x % 2, -x] for x in range(6)], range(6)))
    {'x0': ('x0', 'x2'), 'x1': ('x1',)}
    """
    least, correlations = parameters.positive("threshold", threshold, 1), feature_correlations(data)

    def strength(one: str, other: str) -> float:
        return round(abs(correlations.get((one, other), 0.0)), 12)  # So that 1 is reached.

    names, groups = data.schema.names, {}
    remaining = list(names)
    while remaining:
        members = [remaining.pop(0)]
        for member in members:
            members += [other for other in remaining if strength(member, other) >= least]
            remaining = [other for other in remaining if strength(member, other) < least]
        members.sort(key=names.index)
        closeness = {one: fsum(strength(one, other) for other in members) for one in members}
        groups[max(members, key=closeness.__getitem__)] = tuple(members)
    return groups


def representative_importance(
    fit: Fit,
    train: Dataset,
    test: Dataset | None,
    key: Key,
    *,
    threshold: float = 0.8,
    n_repeats: int = 5,
    metric: Metric | None = None,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> dict[str, Spread]:
    """Fit again on one feature from each of `correlated_groups`, and shuffle those one by one.

    With no test set, `fit` must give a forest, and it is scored out of bag.

    >>> data = rf.classification([[x, -x] for x in range(20)], "a" * 10 + "b" * 10)
    >>> list(representative_importance(rf.fit_forest, data, None, Key(0)))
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
