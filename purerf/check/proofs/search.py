"""Search a sum of trees for the rows on which it is highest, by branch and bound.

In a box of rows, the sum is at most that of each tree's highest leaf there. If no row reaches all
of those leaves, the box is cut in two where they conflict the most. The problem is NP-hard, so the
search has a budget.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from heapq import heappop, heappush
from itertools import count
from math import inf, prod
from operator import and_, getitem, itemgetter, lt, or_
from typing import NamedTuple, TypeAlias

from attrs import define, field, frozen

from purerf.api.workers import Progress, reporter
from purerf.check.inputs.boxes import Box, outside

DEFAULT_BUDGET = 5_000_000

# A search is given up after this many boxes that prediction does not bear out.
MOST_TRIES = 64

# One in so many boxes is followed down to a single value.
DIVE_INTERVAL = 16


class Piece(NamedTuple):
    """A box, and a function's value throughout it."""

    value: float
    box: Box


# A function of the row, as pieces that cover every row and do not overlap.
Function: TypeAlias = Sequence[Piece]

# How the functions' values make one number. It must never fall as one of them rises.
Total: TypeAlias = Callable[[Iterable[float]], float]


@define
class BudgetError(Exception):
    """The search has taken all the steps that it was allowed."""

    bound: float = inf
    """The most that the sum can be in the boxes that are left."""


@define
class Budget:
    """How many more steps may be taken. A step is one look at one function or piece."""

    steps: int
    progress: Progress = field(default=None, converter=reporter)

    def part(self, parts: int = 1) -> "Budget":
        """A budget of its own, with the same steps or with one of so many equal parts of them."""
        return Budget(self.steps // parts, self.progress)

    def spend(self, steps: int) -> None:
        self.steps -= steps
        self.progress(steps)
        if self.steps < 0:
            raise BudgetError


class _Bounded(NamedTuple):
    """A box, and the most that the sum can be in it."""

    bound: float
    box: Box
    live: Sequence[int]
    """For each function, a bit for each of its pieces that meets the box."""


@frozen(eq=False)
class _Pieces:
    """Each function's pieces in ascending order, so that the highest bit is the highest piece."""

    functions: Sequence[Function]
    total: Total
    budget: Budget

    @cached_property
    def _ascending(self) -> list[list[Piece]]:
        """A piece is found by the length of its bit, so position 0 is only padding."""
        return [[one[0], *sorted(one, key=itemgetter(0))] for one in self.functions]

    @cached_property
    def _values(self) -> list[list[float]]:
        return [[piece.value for piece in pieces] for pieces in self._ascending]

    @cached_property
    def _by_mask(self) -> dict[int, dict[tuple[int, int], int]]:
        """For a feature, a function and a mask, the pieces that restrict it to that mask."""
        found: dict[int, dict[tuple[int, int], int]] = defaultdict(lambda: defaultdict(int))
        for index, pieces in enumerate(self._ascending):
            for bit, piece in enumerate(pieces[1:]):
                for feature, mask in piece.box.items():
                    found[feature][index, mask] |= 1 << bit
        return found

    @cached_property
    def _meeting(self) -> Callable[[int, int], list[int]]:
        """For a feature and a mask, each function's pieces that meet it. It is cached."""

        def meeting(feature: int, mask: int) -> list[int]:
            self.budget.spend(len(self._by_mask[feature]))
            live = [-1] * len(self.functions)
            for (index, own), bits in self._by_mask[feature].items():
                if not own & mask:
                    live[index] ^= bits
            return live

        return cache(meeting)

    @cached_property
    def whole(self) -> _Bounded:
        box = {at: reduce(or_, (mask for _, mask in own)) for at, own in self._by_mask.items()}
        return self._bounded(box, [(1 << len(one)) - 1 for one in self.functions])

    def narrowed(self, outer: _Bounded, masks: Box) -> _Bounded:
        live = outer.live
        for feature, mask in masks.items() - outer.box.items():
            self.budget.spend(len(live))
            live = list(map(and_, live, self._meeting(feature, mask)))
        return self._bounded(outer.box | masks, live)

    def _bounded(self, box: Box, live: Sequence[int]) -> _Bounded:
        bound = self.total(map(getitem, self._values, map(int.bit_length, live)))
        return _Bounded(bound, box, live)

    def highest_masks(self, here: _Bounded) -> dict[int, list[int]]:
        """For each feature, what each function's highest piece in a box asks of it."""
        self.budget.spend(len(here.live) + 1)
        masks = defaultdict(list)
        for piece in map(getitem, self._ascending, map(int.bit_length, here.live)):
            for feature, mask in piece.box.items():
                masks[feature].append(mask & here.box[feature])
        return masks


def boxes_above(
    functions: Sequence[Function], level: Callable[[], float], budget: Budget, total: Total = sum
) -> Iterator[Piece]:
    """Boxes that hold just those rows on which the sum is above a level, each with its sum.

    The level may rise as boxes are found. The box of the highest bound is opened first. Now and
    then its better halves are followed down to a single value, so that good rows are found early.
    """
    pieces, order = _Pieces(functions, total, budget), count()
    waiting = [(-pieces.whole.bound, next(order), pieces.whole.box)]
    for turn in count():
        if not waiting or -waiting[0][0] <= level():
            return
        negated, _, box = heappop(waiting)
        try:
            here, may_open = pieces.narrowed(pieces.whole, box), True
            while may_open and here.bound > level():
                best, others = _opened(pieces, here)
                for bound, box in others:
                    heappush(waiting, (-bound, next(order), box))
                if isinstance(best, Piece):
                    yield best
                    break
                here, may_open = best, turn % DIVE_INTERVAL == 0
            else:
                heappush(waiting, (-here.bound, next(order), here.box))
        except BudgetError:
            raise BudgetError(-negated) from None


def _opened(pieces: _Pieces, here: _Bounded) -> tuple[Piece | _Bounded, list[Piece]]:
    """The part of a box that attains its bound, or else its better half. Then its other parts."""
    masks = pieces.highest_masks(here)
    common = {feature: reduce(and_, own) for feature, own in masks.items()}
    if all(common.values()):
        rest = [Piece(here.bound, box) for box in outside(common, here.box)]
        return Piece(here.bound, here.box | common), rest

    def halves(feature: int) -> list[_Bounded]:
        side = _dividing(masks[feature], here.box[feature])
        parts = (pieces.narrowed(here, {feature: one}) for one in (side, here.box[feature] ^ side))
        return sorted(parts, key=itemgetter(0))

    def progress(two: Sequence[_Bounded]) -> tuple[float, float]:
        falls = [here.bound - half.bound for half in two]
        return prod(falls), sum(falls)

    worse, better = max((halves(at) for at in common if not common[at]), key=progress)
    return better, [Piece(worse.bound, worse.box)]


def _dividing(masks: Sequence[int], every: int) -> int:
    """Some of a feature's values, which part as many conflicting masks as they can."""
    highs = sorted(mask.bit_length() for mask in masks)
    lows = sorted(((mask & -mask).bit_length() for mask in masks), reverse=True)
    apart: int = sum(map(lt, highs, lows))
    if apart:
        return every & (1 << highs[(apart - 1) // 2]) - 1
    return next(mask for mask in masks if mask != every)  # Categories may interleave.
