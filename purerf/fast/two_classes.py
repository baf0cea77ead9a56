"""The best threshold for two classes of equal weights, where counting does for weighing.

A node lists its samples of class 0 and then those of class 1, repeats and all. A large one
goes through the `screen`, and whatever is left goes through `runs`.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import itemgetter

from purerf.fast.bins import left_of, marking
from purerf.fast.merit import first_best
from purerf.fast.runs import Cut, Line, cheapest_cuts
from purerf.fast.screen import surviving_windows
from purerf.fast.table import Drawn, Node, Table
from purerf.fast.thresholds import at_most, parted
from purerf.spec.search import Split

# Below this many samples, sorting a node is quicker than screening it first.
SCREEN_FROM = 120

_OPPOSITE = marking(0, 1)


def best_threshold(drawn: Drawn, node: Node, features: Sequence[int]) -> Split[Node] | None:
    """The first best legal `AtMost` question about some numeric features, and its two sides."""
    (rows, total), table = node, drawn.table
    ones = total >> table.packing.shifts[1]
    totals = len(rows) - ones, ones
    binned: dict[int, bytes] = {}
    if len(rows) < SCREEN_FROM:
        lines = _whole_lines(table, rows, features, totals)
    else:
        codes, width = b"".join(itemgetter(*rows)(table.coded_rows)), len(table.columns)
        binned = {feature: codes[feature::width] for feature in features}
        lines = _screened_lines(table, rows, binned, totals)
    cuts = cheapest_cuts(lines, totals, table.cost, table.growth.min_samples_leaf)
    if len(cuts) <= 1:
        return _divide(drawn, node, cuts[0], binned) if cuts else None
    cuts.sort(key=lambda cut: _precedence(cut, features))
    lefts = [table.packing.of_counts(line[4] + i, line[5] + j) for _, line, i, j in cuts]
    best = first_best(table.growth.criterion, table.packing, total, lefts)
    return _divide(drawn, node, cuts[best], binned)


def _whole_lines(
    table: Table, rows: list[int], features: Sequence[int], totals: Sequence[int]
) -> Iterator[Line]:
    gather, (all0, all1) = itemgetter(*rows), totals
    for feature in features:
        values = gather(table.columns[feature])
        if feature in table.incomplete:
            zeros = sorted([value for value in values[:all0] if value == value])
            ones = sorted([value for value in values[all0:] if value == value])
            if len(zeros) + len(ones) < len(rows):
                yield feature, True, zeros, ones, all0 - len(zeros), all1 - len(ones)
            yield feature, False, zeros, ones, 0, 0
        else:
            yield feature, False, sorted(values[:all0]), sorted(values[all0:]), 0, 0


def _screened_lines(
    table: Table, rows: list[int], binned: dict[int, bytes], totals: Sequence[int]
) -> Iterator[Line]:
    windows = surviving_windows(
        binned, table.bins, totals, table.cost, table.growth.min_samples_leaf
    )
    for (_, feature, missing_left), low, high, base0, base1 in windows:
        inside = binned[feature].translate(marking(low, high))
        values = list(map(table.columns[feature].__getitem__, compress(rows, inside)))
        zeros = inside.count(1, 0, totals[0])
        yield feature, missing_left, sorted(values[:zeros]), sorted(values[zeros:]), base0, base1


def _precedence(cut: Cut, features: Sequence[int]) -> tuple[int, float, bool]:
    """The order of ties: by feature, then by threshold, then missing-left."""
    _, (feature, missing_left, zeros, ones, _, _), i, j = cut
    return features.index(feature), min(zeros[i : i + 1] + ones[j : j + 1]), not missing_left


def _divide(drawn: Drawn, node: Node, cut: Cut, binned: dict[int, bytes]) -> Split[Node]:
    (rows, total), table = node, drawn.table
    _, (feature, missing_left, zeros, ones, base0, base1), i, j = cut
    below = max(zeros[i - 1 : i] + ones[j - 1 : j])
    above = min(zeros[i : i + 1] + ones[j : j + 1])
    column = table.columns[feature]
    if binned:
        mask = left_of(below, missing_left, table.bins[feature], binned[feature], rows, column)
        sides = list(compress(rows, mask)), list(compress(rows, mask.translate(_OPPOSITE)))
    else:
        sides = parted(rows, column, below, missing_left)
    tally = table.packing.of_counts(base0 + i, base1 + j)
    left, right = (sides[0], tally), (sides[1], total - tally)
    return at_most(drawn, feature, below, above, missing_left, left, right), left, right
