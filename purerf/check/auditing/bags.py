"""Could a forest's bags have been drawn at random from this table?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from math import fsum

from purerf.check.auditing.chance import Count
from purerf.check.tolerance import FALSE_ALARM
from purerf.spec.data import Bag, Dataset


def unfair_bags(
    bags: Sequence[Bag], chances: Sequence[float], data: Dataset, *, replace: bool
) -> str:
    """Why the bags were not drawn with chances in these proportions, or "" if they may have been.

    >>> import purerf as rf
    >>> from purerf.check.auditing.bags import unfair_bags
    >>> data = rf.regression([[x] for x in range(80)], range(80))
    >>> unfair_bags([range(40)], [1] * 80, data, replace=False)[:62]
    'the bags hold rows 0 to 39 in 40 of their 40 draws, where abou'
    """
    total = fsum(chances)
    chances = [chance / total for chance in chances]
    counts = list(_draws_from_groups(bags, chances, data)) if replace or _even(chances) else []
    if replace:
        counts += _rows_left_out(bags, chances)
    if not counts:
        return ""
    what, count = max(counts, key=lambda named: named[1].surprise)
    if not count.is_unlikely(len(counts)):
        return ""
    return (
        f"{what.format(hits=count.hits, trials=count.trials)}, where about {count.expected:,.0f}"
        f" would be expected. Fair draws do that with a chance below {FALSE_ALARM:g}"
    )


def _even(chances: Sequence[float]) -> bool:
    """Without replacement, a row's chance of being in a bag is known only if all are equal."""
    return len(set(chances) - {0.0}) == 1


def _draws_from_groups(
    bags: Sequence[Bag], chances: Sequence[float], data: Dataset
) -> Iterator[tuple[str, Count]]:
    """The groups are runs of rows, in the table's order and in order of weight and of target."""
    times, rows = Counter(chain.from_iterable(bags)), range(len(chances))
    orders = {
        "": rows,
        " in order of weight": sorted(rows, key=chances.__getitem__),
        " in order of target": sorted(rows, key=data.targets.__getitem__),
    }
    for name, order in orders.items():
        hits = [0, *accumulate(times[row] for row in order)]
        chance = [0.0, *accumulate(chances[row] for row in order)]
        for start, end in _halves(len(rows), shortest=max(1, len(rows) // 64) if name else 1):
            group = f"row {start}" if end == start + 1 else f"rows {start} to {end - 1}"
            # The difference of two rounded sums can be 0 or 1 where the true chance is neither.
            within = min(max(chance[end] - chance[start], chances[order[start]]), 1 - 1e-15)
            yield (
                f"the bags hold {group}{name} in {{hits:,}} of their {{trials:,}} draws",
                Count(hits[end] - hits[start], hits[-1], within),
            )


def _halves(count: int, shortest: int) -> Iterator[tuple[int, int]]:
    """The halves of a range, then its quarters, and so on."""
    length = count
    while length > shortest:
        length = -(-length // 2)
        yield from ((start, min(start + length, count)) for start in range(0, count, length))


def _rows_left_out(bags: Sequence[Bag], chances: Sequence[float]) -> Iterator[tuple[str, Count]]:
    """Too few show draws without replacement, and too many show bags that repeat each other."""
    by_chance = Counter(chances)
    for size, name in (1, "single bags"), (2, "pairs of bags"):
        groups = [list(chain(*bags[at : at + size])) for at in range(0, len(bags), size)]
        expected = fsum(
            times * rows * (1 - chance) ** draws
            for draws, times in Counter(map(len, groups)).items()
            for chance, rows in by_chance.items()
        )
        trials = len(groups) * len(chances)
        left_out = trials - sum(len(set(group)) for group in groups)
        yield f"{name} leave out {{hits:,}} rows in all", Count(left_out, trials, expected / trials)
