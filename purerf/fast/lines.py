"""Lines: a node's rows in the order of a numeric feature, cut down to what is worth sweeping."""

from collections.abc import Sequence

from purerf.fast.sweep import Line
from purerf.fast.table import Drawn, Node
from purerf.fast.tallies import Tally


def lines_of(drawn: Drawn, node: Node, features: Sequence[int]) -> list[Line]:
    """Lines that hold every legal threshold and no other, in the order of the features."""
    (rows, total), table = node, drawn.table
    lines: list[Line] = []
    for feature in features:
        column = table.columns[feature]
        if feature in table.incomplete and (missing := missing_tally(drawn, rows, feature)):
            if order := [row for row in rows if column[row] == column[row]]:
                order.sort(key=column.__getitem__)
                lines += (feature, column, order, missing, True), (feature, column, order, 0, False)
        else:
            lines.append((feature, column, sorted(rows, key=column.__getitem__), 0, False))
    if table.growth.min_samples_leaf > 1:
        return [part for line in lines if (part := _legal_part(drawn, total, line))[2]]
    return lines


def missing_tally(drawn: Drawn, rows: list[int], feature: int) -> Tally:
    """The tally of the rows that lack a feature."""
    missing = filter(drawn.table.incomplete[feature].__contains__, rows)
    return sum(map(drawn.tallies.__getitem__, missing))


def _legal_part(drawn: Drawn, total: Tally, line: Line) -> Line:
    """Trim a line, so that every threshold inside leaves `min_samples_leaf` on each side."""
    feature, column, order, start, missing_left = line
    tallies, mask, least = (
        drawn.tallies,
        drawn.table.packing.mask,
        drawn.table.growth.min_samples_leaf,
    )
    first, last = 0, len(order)
    beyond = total - start - sum(map(tallies.__getitem__, order))
    while first < last and (start + tallies[order[first]]) & mask < least:
        start += tallies[order[first]]
        first += 1
    while first < last and (beyond + tallies[order[last - 1]]) & mask < least:
        beyond += tallies[order[last - 1]]
        last -= 1
    return feature, column, order[first:last], start, missing_left
