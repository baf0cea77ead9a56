"""Extra-trees for Gini impurity on a small table, where a set of rows is one integer of bits.

Each value of a feature has the set of all rows at or below it. Bisecting those sets finds a node's
least and greatest value, and counting bits gives the classes on a threshold's left, with no pass
over the rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import compress

from purerf.fast.growing.criteria import Squares
from purerf.fast.growing.kernels.extra_trees import drawn_threshold
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.questions import AtMost

# Each operation on a set takes time in proportion to the table's rows, however small the node.
MOST_ROWS = 2**13

# With this many values in an average feature, the sets take 80 bytes for each cell of the table.
MOST_VALUES = 640


def suits_row_bits(problem: PreparedProblem[Squares]) -> bool:
    """Whether samples can be counted as bits: one row each, of equal weights, with plain values."""
    table, statistics, height = problem.table, problem.statistics, len(problem.row_sums)
    return (
        statistics.classes > 0
        and statistics.weight_divisor == 1
        and not (problem.repeats or problem.limits.monotonic_cst)
        and not (table.categorical or table.missing_rows)
        and height <= MOST_ROWS
        and sum(table.value_counts) <= MOST_VALUES * len(table.columns)
    )


class RowBits:
    """The kernel for one tree."""

    def __init__(self, problem: PreparedProblem[Squares]) -> None:
        self.problem, statistics, rows = problem, problem.statistics, problem.root[0]
        self.least = max(problem.least_count, problem.least_weight)
        self.class_rows, self.class_sums = [0] * statistics.classes, [0] * statistics.classes
        for row in rows:
            self.class_rows[statistics.class_of[row]] |= 1 << row
            self.class_sums[statistics.class_of[row]] = problem.row_sums[row]
        # Two nodes that share a row are nested, so a node is known by its first row and its size.
        self.nodes = {(rows[0], len(rows)): sum(self.class_rows)}

    def best(
        self, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
    ) -> Division | None:
        """The first best legal question of those that the features draw."""
        (rows, total), problem, size = part, self.problem, len(part[0])
        node, counts = self.nodes[rows[0], size], problem.statistics.amounts(total)
        classes = list(compress(zip(self.class_rows, counts), counts))
        best, best_score, best_divisor, within_node = None, -1, 1, node.__and__
        for feature in features:
            values, up_to = problem.table.rows_up_to(feature)
            lowest = bisect_left(up_to, 1, key=within_node)
            if up_to[lowest] & node == node:
                continue
            highest = bisect_left(up_to, node, lowest, key=within_node)
            threshold = drawn_threshold(values[lowest], values[highest], key, feature)
            left = up_to[bisect_right(values, threshold) - 1] & node
            count = squares = other_squares = 0
            for members, whole in classes:
                here = (left & members).bit_count()
                count += here
                squares += here * here
                other_squares += (whole - here) * (whole - here)
            # Each side scores the sum of its squared class counts, over its size.
            score, divisor = (
                squares * (size - count) + other_squares * count,
                count * (size - count),
            )
            if (
                score * best_divisor > best_score * divisor
                and self.least <= count <= size - self.least
            ):
                best, best_score, best_divisor = (feature, threshold, left, count), score, divisor
                if score == size * divisor:
                    break  # Both sides are pure, so a later feature could only tie.
        if best is None:
            return None
        feature, threshold, left, count = best
        present = compress(zip(self.class_rows, self.class_sums), counts)
        left_sums = sum([sums * (left & members).bit_count() for members, sums in present])
        division = problem.divided(part, AtMost(feature, threshold, 2 * count >= size), left_sums)
        _, (left_rows, _), (right_rows, _) = division
        del self.nodes[rows[0], size]
        self.nodes[left_rows[0], count], self.nodes[right_rows[0], size - count] = left, node ^ left
        return division
