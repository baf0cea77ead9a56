"""Search a sum of trees for rows on which it is above some level, by branch and bound.

The problem is NP-hard, so the search has a budget.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from attrs import define

from purerf.check.inputs.boxes import Box

DEFAULT_BUDGET = 5_000_000

# A search is given up after this many boxes that prediction does not bear out.
MOST_TRIES = 64


class Piece(NamedTuple):
    """A box, and a function's value throughout it."""

    value: float
    box: Box


# A function of the row, as pieces that cover every row and do not overlap.
Function: TypeAlias = Sequence[Piece]


class BudgetError(Exception):
    """The search has taken all the steps that it was allowed."""


@define
class Budget:
    """How many more steps may be taken. A step is one look at one piece."""

    steps: int

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise BudgetError


class _Choice(NamedTuple):
    """A piece to go into, and the state of the search before it."""

    piece: Piece
    box: Box
    total: float
    functions: Sequence[Function]


def boxes_above(functions: Sequence[Function], level: float, budget: Budget) -> Iterator[Box]:
    """Boxes that hold just those rows on which the functions add up to more than a level.

    It picks the function whose values vary the most, and goes into each of its pieces, the highest
    first. It leaves a box once the highest values that are still possible fall short.
    """
    ordered = [sorted(function, key=itemgetter(0), reverse=True) for function in functions]
    pending = [_Choice(Piece(0, {}), {}, 0, ordered)]
    while pending:
        piece, box, total, before = pending.pop()
        budget.spend(sum(map(len, before)) + 1)
        narrowed = {feature: mask & box.get(feature, mask) for feature, mask in piece.box.items()}
        inside = [_within(function, narrowed) for function in before]
        undecided = [function for function in inside if function[0].value != function[-1].value]
        total += piece.value + sum(f[0].value for f in inside if f[0].value == f[-1].value)
        highest = total + sum(function[0].value for function in undecided)
        if highest <= level:
            continue
        if not undecided:
            yield box | narrowed
            continue
        undecided.sort(key=lambda function: function[0].value - function[-1].value)
        chosen, box = undecided.pop(), box | narrowed
        hopeful = [one for one in chosen if highest - chosen[0].value + one.value > level]
        pending += (_Choice(one, box, total, undecided) for one in reversed(hopeful))


def _within(function: Function, box: Box) -> Function:
    """The pieces that meet a box."""
    for feature, mask in box.items():
        function = [piece for piece in function if piece.box.get(feature, mask) & mask]
    return function
