"""A tree prepared for SHAP values, and the rows grouped by how they answer its questions."""

from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from purerf.spec.data import Row
from purerf.spec.questions import AtMost, Question, goes_left
from purerf.spec.tree import Leaf, Tree, fold

Result = TypeVar("Result")

# One number for each group of rows, under a feature and a score.
Contributions: TypeAlias = dict[tuple[int, int], list[float]]

# A recursive function that yields each call to itself and is sent the result. See `evaluate`.
Recursion: TypeAlias = Generator["Recursion[Result]", Result, Result]


class Tip(NamedTuple):
    """A leaf, with only those of its numbers that are not zero, each under its score."""

    cover: float
    values: dict[int, float]


class Fork(NamedTuple):
    """A branch, with its cover and the position of its question in the tree's list."""

    cover: float
    feature: int
    question: int
    left: "ShapNode"
    right: "ShapNode"

    def fractions(self) -> tuple[float, float]:
        """How the cover divides between the left side and the right."""
        if not self.cover:
            return 0.5, 0.5
        return self.left.cover / self.cover, self.right.cover / self.cover


ShapNode: TypeAlias = Tip | Fork


def prepare(tree: Tree, offsets: dict[int, float]) -> tuple[ShapNode, list[Question]]:
    """The tree and its distinct questions. Leaves keep the positions in `offsets`, less those."""
    questions: dict[Question, int] = {}

    def on_leaf(leaf: Leaf) -> ShapNode:
        value = leaf.value
        kept = {at: value[at] - offset for at, offset in offsets.items() if value[at] != offset}
        return Tip(leaf.cover, kept)

    def on_branch(question: Question, left: ShapNode, right: ShapNode) -> ShapNode:
        position = questions.setdefault(question, len(questions))
        return Fork(left.cover + right.cover, question.feature, position, left, right)

    return fold(tree, on_leaf, on_branch), list(questions)


class ColumnTable:
    """At least one row, stored by columns."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows, self.columns = rows, list(zip(*rows))
        self.complete = [None not in column for column in self.columns]
        # Each row's part of several questions' answers that have been joined end to end.
        self.strides = [slice(row, None, len(rows)) for row in range(len(rows))]

    def answers(self, question: Question) -> bytes:
        """`goes_left` for each row, as 1 or 0."""
        if not isinstance(question, AtMost):
            return bytes([goes_left(question, row) for row in self.rows])
        column, threshold = self.columns[question.feature], question.threshold
        if self.complete[question.feature]:
            return bytes([x <= threshold for x in column])
        return bytes([question.missing_left if x is None else x <= threshold for x in column])


class Groups(NamedTuple):
    """Rows that answer all of a tree's questions alike get the same values from it."""

    size: int
    """The number of groups."""
    of_row: list[int]
    answers: list[bytes]
    """For each question, a byte for each group: 1 for left and 0 for right."""


def group_rows(questions: Sequence[Question], table: ColumnTable) -> Groups:
    """Group some rows by at least one question."""
    by_question = b"".join(map(table.answers, questions))
    by_row = [by_question[stride] for stride in table.strides]
    numbers = {answers: number for number, answers in enumerate(dict.fromkeys(by_row))}
    by_group = b"".join(numbers)
    answers = [by_group[question :: len(questions)] for question in range(len(questions))]
    return Groups(len(numbers), list(map(numbers.__getitem__, by_row)), answers)


def evaluate(call: Recursion[Result]) -> Result:
    """Run a recursion to any depth, without the interpreter's stack.

    >>> from purerf.fast.explaining.nodes import evaluate
    >>> def factorial(n):
    ...     return n * (yield factorial(n - 1)) if n else 1
    >>> evaluate(factorial(5))
    120
    """
    calls, result = [call], None
    while True:
        try:
            calls.append(calls[-1].send(result))  # type: ignore[arg-type]  # None starts a call.
            result = None
        except StopIteration as returned:
            calls.pop()
            result = returned.value
            if not calls:
                return result  # type: ignore[no-any-return]
