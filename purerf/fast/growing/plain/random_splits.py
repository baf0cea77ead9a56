"""The best of the thresholds that a node's features draw, by the scores of `best_splits`."""

from collections.abc import Callable
from hashlib import shake_128
from math import dist, hypot, inf, trunc
from operator import sub

from purerf.fast.growing.float_columns import FloatColumns
from purerf.fast.growing.plain import tree_rows
from purerf.fast.growing.plain.tree_rows import Choose, Contender, Split, Total, TreeRows
from purerf.fast.growing.table import RowList, divided_at

# A node uses the ladders from about this many rows, and more in a large table.
LADDERS_FROM = 30


def threshold_drawer(floats: FloatColumns) -> Callable[[float, float, bytes, int], float]:
    """`random_threshold` with a feature's key. The int is rounded once, and scaling is exact."""
    scales, from_bytes = floats.scales, int.from_bytes
    suffixes = [(2 + feature).to_bytes(4, "little") for feature in range(len(scales))]

    def drawn_threshold(low: float, high: float, key: bytes, feature: int) -> float:
        scale, word = scales[feature], shake_128(key + suffixes[feature]).digest(8)
        start = trunc(low * scale)
        point = (start << 64) + from_bytes(word, "little") * (trunc(high * scale) - start)
        threshold = point * 2.0**-64 / scale
        return threshold if threshold < high else low

    return drawn_threshold


def _extremes(rows: RowList, column: list[float]) -> tuple[float, float]:
    """For a few rows, this takes half as long as `min` and `max` do."""
    low = high = column[rows[0]]
    for row in rows:
        value = column[row]
        if value < low:
            low = value
        elif value > high:
            high = value
    return low, high


def random_by_squared_error(tree: TreeRows, amounts: list[float]) -> Choose:
    """The chooser for one tree."""
    problem, floats, counts = tree
    columns, least, draw = floats.columns, float(problem.least_count), threshold_drawer(floats)
    _, slack, exact_below = problem.statistics.grid

    def choose(
        rows: RowList, count: float, total: Total, drawn: list[int], key: bytes
    ) -> Split | None:
        mean, floor, ceiling = total / count, -1.0, -1.0
        near: list[Contender] = []
        for feature in drawn:
            low, high = _extremes(rows, column := columns[feature])
            if low == high:
                continue
            threshold, weight, amount = draw(low, high, key, feature), 0.0, 0.0
            for row in rows:
                if column[row] <= threshold:
                    weight += counts[row]
                    amount += amounts[row]
            excess = amount - mean * weight
            score = excess * excess / (weight * (count - weight))
            if score > floor and weight >= least and count - weight >= least:
                if score > ceiling:
                    best = score, feature, threshold, weight, amount
                    floor, ceiling = score - slack, score + slack
                elif count >= exact_below:
                    near.append((score, feature, threshold, weight, amount))
        if ceiling < 0.0:
            return None
        if near and (near := [one for one in near if one[0] > floor]):
            best = tree.settled(rows, drawn, [best, *near])
        _, feature, threshold, weight, amount = best
        left, right = divided_at(rows, columns[feature], threshold, False)
        return feature, threshold, threshold, left, right, weight, amount, total - amount

    return choose


def random_by_gini(tree: TreeRows) -> Choose:
    """A large node is also a set of bits, and then no feature needs a pass over its rows."""
    problem, floats, counts = tree
    columns, least, draw = floats.columns, float(problem.least_count), threshold_drawer(floats)
    classes, empty = problem.statistics.class_of, [0.0] * problem.statistics.classes
    unit_slack, exact_below = tree_rows.GINI_SLACK, tree_rows.GINI_EXACT_BELOW
    ladders_from = inf if problem.repeats else LADDERS_FROM + len(counts) * (3 + len(empty)) / 600
    (root, _), class_bits = problem.root, [0] * len(empty)
    for row in root if len(root) >= ladders_from else ():
        class_bits[classes[row]] |= 1 << row
    # Two nodes that share a row are nested, so a node is known by its first row and its size.
    node_bits = {(root[0], len(root)): sum(class_bits)}

    def choose(
        rows: RowList, count: float, total: Total, drawn: list[int], key: bytes
    ) -> Split | None:
        slack, floor, ceiling = unit_slack * count, -1.0, -1.0
        near: list[Contender] = []
        if node := node_bits[rows[0], len(rows)] if count >= ladders_from else 0:
            members, lefts = set(rows), {}
        for feature in drawn:
            if node:
                ladder = floats.ladder(feature)
                low, high = ladder.extremes(node, members)
            else:
                low, high = _extremes(rows, column := columns[feature])
            if low == high:
                continue
            threshold = draw(low, high, key, feature)
            if node:
                lefts[feature] = bits = ladder.at_most(threshold, node, members)
                sums = [
                    some and float((bits & own).bit_count()) for some, own in zip(total, class_bits)
                ]
            else:
                sums = empty[:]
                for row in rows:
                    if column[row] <= threshold:
                        sums[classes[row]] += counts[row]
            weight, here, there = sum(sums), hypot(*sums), dist(total, sums)
            score = here * here / weight + there * there / (count - weight)
            if score > floor and weight >= least and count - weight >= least:
                if score > ceiling:
                    best = score, feature, threshold, weight, sums
                    floor, ceiling = score - slack, score + slack
                    if ceiling > count:
                        break  # Both sides are pure.
                elif count >= exact_below:
                    near.append((score, feature, threshold, weight, sums))
        if ceiling < 0.0:
            return None
        if near and (near := [one for one in near if one[0] > floor]):
            best = tree.settled(rows, drawn, [best, *near])
        _, feature, threshold, weight, sums = best
        left, right = divided_at(rows, columns[feature], threshold, False)
        if node:
            del node_bits[rows[0], len(rows)]
            for side, bits in (left, lefts[feature]), (right, node ^ lefts[feature]):
                if len(side) >= ladders_from:
                    node_bits[side[0], len(side)] = bits
        return (
            feature,
            threshold,
            threshold,
            left,
            right,
            weight,
            sums,
            tuple(map(sub, total, sums)),
        )

    return choose
