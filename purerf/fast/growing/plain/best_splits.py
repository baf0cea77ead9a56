"""The best threshold of a node of three rows or more. A chooser is a closure over one tree."""

from itertools import compress
from math import inf
from operator import mul, sub

from purerf.fast.growing.plain import tree_rows
from purerf.fast.growing.plain.tree_rows import Choose, Contender, Split, Total, TreeRows
from purerf.fast.growing.table import RowList, divided_at

# A tally pays from about this many rows more than it has values.
TALLIES_FROM = 16.0


def _tallies_from(tree: TreeRows, classes: int) -> list[float]:
    """For each feature, from how many samples a node sweeps the cells of its tally as rows."""
    return [
        TALLIES_FROM + values * (1.0 + 0.1 * classes)
        if values * classes <= len(tree.counts)
        else inf
        for values in tree.problem.table.value_counts
    ]


def _sides(
    rows: RowList, column: list[float], last: float, order: RowList | None, first: int
) -> tuple[float, RowList, RowList]:
    """The least value above one that some row has, and the rows on each side.

    If the rows' `order` is at hand, `first` is the first of them on the right.
    """
    if order:
        cut = order.index(first)
        return column[first], order[:cut], order[cut:]
    left, right = divided_at(rows, column, last, missing_left=False)
    return min(map(column.__getitem__, right)), left, right


def best_by_squared_error(tree: TreeRows, amounts: list[float]) -> Choose:
    """Sides of w and v samples score d**2 / (w v), if the left sum is d above w times the mean."""
    problem, floats, counts = tree
    columns, least, every_cell = floats.columns, float(problem.least_count), problem.table.every_row
    _, slack, exact_below = problem.statistics.grid
    getters, tallies_from = [one.__getitem__ for one in columns], _tallies_from(tree, 4)

    def choose(
        rows: RowList, count: float, total: Total, drawn: list[int], _: bytes
    ) -> Split | None:
        mean, floor, ceiling, most = total / count, -1.0, -1.0, count - least
        near: list[Contender] = []
        best_order, first, best_weight, best_amount = None, 0, 0.0, 0.0
        for feature in drawn:
            if count < tallies_from[feature]:
                column, order, weights, sums = columns[feature], rows[:], counts, amounts
                order.sort(key=getters[feature])
            else:
                column, _classes, cells = floats.tally(feature, 1)
                weights, sums = [0.0] * len(column), [0.0] * len(column)
                for row in rows:
                    weights[cells[row]] += counts[row]
                    sums[cells[row]] += amounts[row]
                order = list(compress(every_cell, weights))
            last, weight, amount = column[order[0]], 0.0, 0.0
            for row in order:
                value = column[row]
                if value != last:
                    excess = amount - mean * weight
                    score = excess * excess / (weight * (count - weight))
                    if score > floor and weight >= least and weight <= most:
                        if score > ceiling:
                            floor, ceiling, asked, low = score - slack, score + slack, feature, last
                            best_weight, best_amount = weight, amount
                            best_order, first = order if sums is amounts else None, row
                        elif count >= exact_below and not (
                            amount in (best_amount, total - best_amount)
                            and sums is amounts
                            and _has_same_sides(order, row, best_order, first)
                        ):
                            near.append((score, feature, last, weight, amount))
                    last = value
                weight += weights[row]
                amount += sums[row]
        if ceiling < 0.0:
            return None
        if near and (near := [one for one in near if one[0] > floor]):
            near.append((floor, asked, low, best_weight, best_amount))
            _score, asked, low, best_weight, best_amount = tree.settled(rows, drawn, near)
            best_order = None
        high, left, right = _sides(rows, columns[asked], low, best_order, first)
        return asked, low, high, left, right, best_weight, best_amount, total - best_amount

    return choose


def _has_same_sides(order: RowList, first: int, other: RowList | None, other_first: int) -> bool:
    """Whether two thresholds divide the rows alike, which is by far the most common tie."""
    if other is None:
        return False
    side, cut = set(order[: order.index(first)]), other.index(other_first)
    return side == set(other[:cut]) or side == set(other[cut:])


def best_by_gini(tree: TreeRows) -> Choose:
    """The sums of the squared class counts are updated as rows move, so classes cost nothing.

    Inside a run of one class no threshold is best, as `kernels.runs` shows. So where a column has
    no ties and no leaf is too small, only a change of class is scored.
    """
    problem, floats, counts = tree
    columns, least, every_cell = floats.columns, float(problem.least_count), problem.table.every_row
    classes, empty = problem.statistics.class_of, [0.0] * problem.statistics.classes
    getters, tallies_from = [one.__getitem__ for one in columns], _tallies_from(tree, len(empty))
    marks: list[list[int] | list[float]] = [
        classes if values == len(column) and least == 1 else column
        for column, values in zip(columns, problem.table.value_counts)
    ]
    unit_slack, exact_below = tree_rows.GINI_SLACK, tree_rows.GINI_EXACT_BELOW

    def choose(
        rows: RowList, count: float, total: Total, drawn: list[int], _: bytes
    ) -> Split | None:
        slack, floor, ceiling, most = unit_slack * count, -1.0, -1.0, count - least
        all_squares = sum(map(mul, total, total))
        near: list[Contender] = []
        for feature in drawn:
            if count < tallies_from[feature]:
                column, mark, order = columns[feature], marks[feature], rows[:]
                labels, weights = classes, counts
                order.sort(key=getters[feature])
            else:
                column, labels, cells = floats.tally(feature, len(empty))
                mark, weights = column, [0.0] * len(column)
                for row in rows:
                    weights[cells[row] + classes[row]] += counts[row]
                order = list(compress(every_cell, weights))
            previous = order[0]
            if column[previous] == column[order[-1]]:
                continue
            weight, squares, shared, here = 0.0, 0.0, 0.0, empty[:]
            for row in order:
                if mark[row] != mark[previous]:
                    others = all_squares - shared - shared + squares
                    score = squares / weight + others / (count - weight)
                    if score > floor and weight >= least and weight <= most:
                        if score > ceiling:
                            floor, ceiling = score - slack, score + slack
                            best = score, feature, column[previous], weight, None
                            best_order, first = order if weights is counts else None, row
                        elif count >= exact_below:
                            near.append((score, feature, column[previous], weight, None))
                label, moved, previous = labels[row], weights[row], row
                before = here[label]
                here[label] = after = before + moved
                squares += (before + after) * moved
                shared += total[label] * moved
                weight += moved
            if ceiling > count:
                break  # A side that is not pure loses 1 or more, so later features could only tie.
        if ceiling < 0.0:
            return None
        if near and (near := [one for one in near if one[0] > floor]):
            best, best_order = tree.settled(rows, drawn, [best, *near]), None
        _score, feature, low, weight, _total = best
        high, left, right = _sides(rows, columns[feature], low, best_order, first)
        sums, is_smaller = empty[:], len(left) < len(right)
        for row in left if is_smaller else right:
            sums[classes[row]] += counts[row]
        rest = list(map(sub, total, sums))
        left_total, right_total = (sums, rest) if is_smaller else (rest, sums)
        return feature, low, high, left, right, weight, left_total, right_total

    return choose
