"""Could a model's bags have been drawn at random from this table?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from math import fsum, isclose

from purerf.backends.replay import Bagging, Replay
from purerf.check.auditing.chance import Count, repeats
from purerf.check.auditing.report import AuditFinding
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Bag, Dataset
from purerf.tolerance import FLOAT32_DIGITS


def unlikely_bags(replay: Replay) -> Iterator[AuditFinding]:
    """The finding about the bags that a model lists, if there is one."""
    bagging, listed = replay.bagging, source_of(replay.model).bags
    if bagging is None or listed is None:
        return
    bags = listed[:: replay.model.trees_per_round]  # The trees of one round may share a bag.
    if reason := _wrong_size(listed, bagging) or _other_chances(bagging):
        yield AuditFinding(code="unlikely-bags", reason=reason)
    elif counts := list(_counts(bags, bagging, replay.data)):
        what, count = max(counts, key=lambda named: named[1].surprise)
        if count.is_unlikely(len(counts)):
            seen = what.format(hits=count.hits, trials=count.trials)
            reason = f"{seen}, where about {count.expected:,.0f} would be expected"
            yield count.finding(len(counts), "unlikely-bags", reason)


def _wrong_size(bags: Sequence[Bag], bagging: Bagging) -> str:
    if bagging.size is not None and (other := set(map(len, bags)) - {bagging.size}):
        return f"a bag has {min(other)} draws, and should have {bagging.size}"
    if not bagging.replace and any(len(set(bag)) < len(bag) for bag in bags):
        return "a bag holds a row twice, and should be drawn without replacement"
    return ""


def _other_chances(bagging: Bagging) -> str:
    recorded = bagging.recorded_chances or ()
    ratio = fsum(recorded) / fsum(bagging.chances)
    for row, (theirs, ours) in enumerate(zip(recorded, bagging.chances)):
        if not isclose(theirs, ours * ratio, rel_tol=FLOAT32_DIGITS):
            return f"the bags were drawn by other weights than the data's, as in row {row}"
    return ""


def _counts(bags: Sequence[Bag], bagging: Bagging, data: Dataset) -> Iterator[tuple[str, Count]]:
    """Each test of chance, with what it counts in words."""
    total, rows = fsum(bagging.chances), sum(chance > 0 for chance in bagging.chances)
    chances = [chance / total for chance in bagging.chances]
    if bagging.replace:
        yield from _rows_left_out(bags, chances)
    elif _even(chances):
        yield "{hits:,} of {trials:,} draws were in the bag before", repeats(bags, rows)
    if bagging.replace or _even(chances):
        yield from _draws_from_groups(bags, chances, data)
    if (fraction := bagging.fraction) is not None:
        sizes = list(map(len, bags))
        if fraction == 1 or any(abs(size - fraction * rows) > 1 for size in sizes):
            yield "the bags hold {hits:,} rows", Count(sum(sizes), len(bags) * rows, fraction)
            yield "a bag holds {hits:,} rows", Count(min(sizes), rows, fraction)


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
