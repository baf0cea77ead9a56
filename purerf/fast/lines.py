"""Lines: a node's rows in the order of a numeric feature, cut down to what is worth sweeping."""

from collections.abc import Sequence

from purerf.fast.screen import surviving_windows
from purerf.fast.sweep import Line
from purerf.fast.table import SCREEN_FROM, Drawn, Node, Screening
from purerf.fast.tallies import Tally


def lines_of(drawn: Drawn, node: Node, features: Sequence[int]) -> list[Line]:
    """Lines that hold every best threshold, and no illegal one, in the order of the features."""
    table = drawn.table
    if table.screening and len(node[0]) >= SCREEN_FROM:
        lines = _screened_lines(drawn, table.screening, node, features)
    else:
        lines = _whole_lines(drawn, node[0], features)
    if table.growth.min_samples_leaf > 1:
        lines = [line for line in (_legal_part(drawn, node[1], line) for line in lines) if line[2]]
    return lines


def _whole_lines(drawn: Drawn, rows: list[int], features: Sequence[int]) -> list[Line]:
    columns, incomplete = drawn.table.columns, drawn.table.incomplete
    lines: list[Line] = []
    for feature in features:
        column = columns[feature]
        if feature in incomplete and (missing := missing_tally(drawn, rows, feature)):
            order = [row for row in rows if column[row] == column[row]]
            if order:
                order.sort(key=column.__getitem__)
                lines += (feature, column, order, missing, True), (feature, column, order, 0, False)
        else:
            lines.append((feature, column, sorted(rows, key=column.__getitem__), 0, False))
    return lines


def missing_tally(drawn: Drawn, rows: list[int], feature: int) -> Tally:
    """The tally of the rows whose number is missing. Only NaN differs from itself."""
    column, tallies = drawn.table.columns[feature], drawn.tallies
    return sum([tallies[row] for row in rows if column[row] != column[row]])


def _screened_lines(
    drawn: Drawn, screening: Screening, node: Node, features: Sequence[int]
) -> list[Line]:
    (rows, total), table = node, drawn.table
    packing, width = table.packing, len(table.columns)
    codes = b"".join(map(drawn.coded_rows.__getitem__, rows))
    windows = surviving_windows(
        {feature: codes[feature::width] for feature in features},
        screening.bins,
        packing.sums(total),
        screening.cost,
        table.growth.min_samples_leaf,
    )
    lines: list[Line] = []
    for feature, missing_left in sorted(windows, key=lambda choice: features.index(choice[0])):
        low, high, zeros, ones = windows[feature, missing_left]
        column, bins = table.columns[feature], screening.bins[feature].of_row
        order = [row for row in rows if low <= bins[row] < high]
        if order:
            order.sort(key=column.__getitem__)
            lines.append((feature, column, order, packing.of_counts(zeros, ones), missing_left))
    return lines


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
