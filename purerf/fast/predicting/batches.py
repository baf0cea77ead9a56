"""Prediction for many rows at once, with a set of rows held as the bits of one integer.

Each distinct question is answered for the whole batch, by grouping its column. A branch
then divides its rows with one `&`, so the interpreter works once for each node, and not once for
each row at each node.
"""

import sys
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate, repeat, zip_longest
from operator import itemgetter, or_
from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Row, Value, as_numbers
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, OneOf, Question
from purerf.spec.tree import Leaf, Tree, preorder

# In a batch of n rows, row i is bit n - 1 - i, so that the binary digits are in the rows' order.
RowSet: TypeAlias = int

# Each question's answer takes this many bits of memory.
BATCH_SIZE = 5000
# The number of a leaf's value has to fit in two bytes.
MOST_LEAVES = 2**16

_HAS_DIGIT = [(b"0" * 2**digit + b"1" * 2**digit) * 2 ** (7 - digit) for digit in range(8)]
_DIGITS = str.maketrans("01", "\0\1")


@frozen
class FlatTree:
    """A tree in preorder."""

    nodes: list[int]
    """For a branch, its question's number. For a leaf, `~n` where n is its value's number."""
    values: list[Output]
    """The distinct values of the leaves."""


class FeatureQuestions:
    """The distinct questions about one feature, by number."""

    def __init__(self, questions: Mapping[int, Question]) -> None:
        self.questions = questions
        self.thresholds = sorted({q.threshold for q in questions.values() if isinstance(q, AtMost)})
        self.places = {threshold: place for place, threshold in enumerate(self.thresholds)}
        self.asks_membership = any(isinstance(one, OneOf) for one in questions.values())

    def answers(self, values: Sequence[Value], *, complete: bool) -> dict[int, RowSet]:
        """For each question, the rows for which `spec.questions.goes_left` holds."""
        every_row, missing = 2 ** len(values) - 1, 0
        if not complete:
            missing = _rows_with_digit(bytes([value is None for value in values]), 0)
        at_most = self._at_most(values, every_row ^ missing, missing) if self.thresholds else []
        equal_to: dict[Value, RowSet] = defaultdict(int)
        if self.asks_membership:
            for place, value in enumerate(reversed(values)):
                equal_to[value] |= 1 << place

        def going_left(question: Question) -> RowSet:
            if isinstance(question, AtMost):
                rows = at_most[self.places[question.threshold]]
            elif isinstance(question, OneOf):
                rows = sum([equal_to[member] for member in question.members])
            else:
                return missing
            return rows | missing if missing and question.missing_left else rows

        return dict(zip(self.questions, map(going_left, self.questions.values())))

    def _at_most(self, values: Sequence[Value], present: RowSet, missing: RowSet) -> list[RowSet]:
        """For each threshold, the rows whose value is at most that."""
        numbers = [0 if value is None else value for value in values] if missing else values
        places = array("I", map(bisect_left, repeat(self.thresholds), as_numbers(numbers)))
        between = _sets_by_position(places, len(self.thresholds) + 1, present)
        return list(accumulate(between, _union))


@frozen
class FlatForest:
    """Trees, and the questions that they ask."""

    trees: list[FlatTree]
    features: dict[int, FeatureQuestions]

    def value_numbers(self, rows: Sequence[Row], *, complete: bool) -> Iterator[Sequence[int]]:
        """For each tree, the number of the value that each row reaches.

        If `complete`, no value is missing.
        """
        answers: dict[int, RowSet] = {}
        for feature, questions in self.features.items():
            answers |= questions.answers(list(map(itemgetter(feature), rows)), complete=complete)
        for tree in self.trees:
            yield _positions_by_row(_rows_by_value(tree, answers, 2 ** len(rows) - 1), len(rows))


def flattened(trees: Iterable[Tree]) -> FlatForest:
    """Number the questions of all the trees, and the leaf values of each."""
    numbers: dict[Question, int] = {}

    def flat(tree: Tree) -> FlatTree:
        values: dict[Output, int] = {}
        nodes = [
            ~values.setdefault(node.value, len(values))
            if isinstance(node, Leaf)
            else numbers.setdefault(node, len(numbers))
            for node in preorder(tree)
        ]
        return FlatTree(nodes, list(values))

    flat_trees = list(map(flat, trees))
    by_feature: dict[int, dict[int, Question]] = defaultdict(dict)
    for question, number in numbers.items():
        by_feature[question.feature][number] = question
    return FlatForest(flat_trees, {at: FeatureQuestions(asked) for at, asked in by_feature.items()})


def _rows_by_value(
    tree: FlatTree, answers: Mapping[int, RowSet], every_row: RowSet
) -> list[RowSet]:
    reached, pending = [0] * len(tree.values), [every_row]
    for node in tree.nodes:
        rows = pending.pop()
        if node < 0:
            reached[~node] |= rows
        else:
            left = rows & answers[node]
            pending += rows ^ left, left
    return reached


def _union(rows: RowSet, more: RowSet) -> RowSet:
    """With more thresholds than rows most sets are empty, and those should cost no memory."""
    return rows | more if more else rows


def _rows_with_digit(numbers: bytes, digit: int) -> RowSet:
    """The rows whose number has a 1 as this binary digit."""
    return int(numbers.translate(_HAS_DIGIT[digit]), 2)


def _sets_by_position(positions: "array[int]", count: int, rows: RowSet) -> list[RowSet]:
    """For each position below `count`, the rows that have it. Each binary digit splits the sets."""
    if sys.byteorder == "big":
        positions.byteswap()
    stored, sets = positions.tobytes(), [rows]
    for digit in reversed(range((count - 1).bit_length())):
        ones = _rows_with_digit(stored[digit // 8 :: positions.itemsize], digit % 8)
        sets = [
            half for whole in sets for upper in [whole & ones] for half in (whole ^ upper, upper)
        ]
        del sets[((count - 1) >> digit) + 1 :]
    return sets


def _positions_by_row(sets: list[RowSet], count: int) -> Sequence[int]:
    """For each row, the position of the one set that holds it.

    The lowest binary digit of that position is 1 for the rows of every second set. Merging the
    sets in pairs gives the next digit in the same way. Written as UTF-16 text, a set of rows has
    two bytes for each row, so one addition puts a digit in place for all the rows.
    """

    def spread(rows: RowSet) -> int:
        digits = format(rows, f"0{count}b").translate(_DIGITS)
        return int.from_bytes(digits.encode("utf-16")[2:], sys.byteorder)

    positions, digit = 0, 0
    while len(sets) > 1:
        positions += spread(reduce(or_, sets[1::2])) << digit
        sets = [even | odd for even, odd in zip_longest(sets[::2], sets[1::2], fillvalue=0)]
        digit += 1
    return array("H", positions.to_bytes(2 * count, sys.byteorder))
