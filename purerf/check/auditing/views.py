"""Views: a column as a backend's conventions let it see it.

Values that the backend cannot tell apart all become the least of them. So the view offers only
the thresholds that the backend had, and its real thresholds divide the rows as before.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe
from purerf.backends.single import single
from purerf.spec.data import Value

# LightGBM finds its bins on a sample of so many rows. Beyond that, no bin is sure.
MOST_BINNED_ROWS = 200_000


def as_seen(column: Sequence[Value], profile: Profile) -> Sequence[Value]:
    """After the cast, the smallest size and the smallest gap.

    >>> as_seen([0, 8e-8, 1.6e-7, 1, None], Profile("", smallest_gap=1e-7))
    [0, 0, 0, 1, None]
    """
    cast: Callable[[float], float] = single if profile.single_inputs else lambda value: value

    def seen(value: float) -> float:
        return 0 if abs(value) <= profile.smallest_size else cast(value)

    def apart(below: float, above: float) -> bool:
        gap = profile.smallest_gap
        return seen(above) > (cast(seen(below) + gap) if gap else seen(below))

    return _merged(column, apart)


def as_binned(column: Sequence[Value], used: Sequence[float], recipe: Recipe) -> Sequence[Value]:
    """With only the edges that are sure to be between bins.

    A model does not record its bins. But a threshold that it uses anywhere is an edge, and so
    is the end of a common enough value, in a column that has fewer values than bins. LightGBM
    shares its bins out between the two signs by their rows, so each sign must fit in its share.
    """
    counts = Counter(value for value in column if value is not None)
    signs = [[value for value in counts if value * sign > 0] for sign in (-1, 1)]
    rows = [sum(map(counts.__getitem__, values)) for values in signs]
    roomy = len(column) <= MOST_BINNED_ROWS and all(
        (len(values) + 2) * sum(rows) <= ((recipe.max_bin or 0) - 3) * count
        for values, count in zip(signs, rows)
        if values
    )

    def apart(below: float, above: float) -> bool:
        common = recipe.min_data_in_bin is not None and counts[below] >= recipe.min_data_in_bin
        distinct = above - below > 1e-12 * abs(below)
        return (roomy and common and distinct) or bisect_left(used, below) < bisect_left(
            used, above
        )

    return _merged(column, apart)


def _merged(column: Sequence[Value], apart: Callable[[Value, Value], bool]) -> Sequence[Value]:
    values = sorted(set(column) - {None})
    least: dict[Value, Value] = {None: None} | dict.fromkeys(
        values[:1], values[0] if values else None
    )
    for below, above in pairwise(values):
        least[above] = above if apart(below, above) else least[below]
    return list(map(least.__getitem__, column))
