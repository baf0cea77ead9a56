"""Questions: what a branch may ask about one feature of a row. Yes is left, and no is right.

A question is plain data, so it can be printed, saved and compared. It has an answer for every
value: for a missing one, and for a category that training never saw.
"""

from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Category, Number, Row


@frozen
class AtMost:
    """Is the value at most the threshold? `missing_left` answers for a missing value."""

    feature: int
    threshold: Number
    missing_left: bool = False


@frozen
class OneOf:
    """Is the value among the members? `missing_left` answers for a missing value."""

    feature: int
    members: frozenset[Category]
    missing_left: bool = False


@frozen
class IsMissing:
    """Is the value missing?"""

    feature: int


Question: TypeAlias = AtMost | OneOf | IsMissing


def goes_left(question: Question, row: Row) -> bool:
    """Answer a question. Ints and floats compare by their exact values.

    >>> from purerf.spec.questions import AtMost, OneOf, goes_left
    >>> [goes_left(AtMost(0, 1.5, missing_left=True), (x,)) for x in (1, 1.5, 2, None)]
    [True, True, False, True]
    >>> [goes_left(OneOf(0, frozenset("ab"), missing_left=False), (x,)) for x in ("a", "z", None)]
    [True, False, False]
    """
    value = row[question.feature]
    if isinstance(question, IsMissing):
        return value is None
    if value is None:
        return question.missing_left
    if isinstance(question, OneOf):
        return value in question.members
    assert not isinstance(value, str)  # Only a numeric feature has thresholds.
    return value <= question.threshold
