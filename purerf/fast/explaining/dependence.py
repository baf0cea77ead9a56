"""Partial dependence on a whole grid of values at once, in exact integers.

Send the rows down a tree, and at each question about a feature of the grid send them both ways.
Each leaf then holds for some rows and for some rectangles of the grid. Adding a number to a
rectangle takes four changes to a table of differences, and running sums along both axes turn that
table into the totals. One feature is a grid with a single column.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from math import lcm
from operator import add, sub
from typing import TypeAlias

from attrs import frozen

from purerf.fast.explaining.nodes import Recursion, evaluate
from purerf.spec.boosting.sums import Scores
from purerf.spec.data import Row, Value, as_numbers
from purerf.spec.explanations.linear import LinearForm, WeightedTree
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, Question, goes_left
from purerf.spec.support.arithmetic import scaled, weighted_sum
from purerf.spec.tree import Leaf, Tree, leaves

# Every finite float times two to this power is a whole number.
FLOAT_BITS = 1074

Link: TypeAlias = Callable[[Output], Output]

# A range's first line and the line after it, the columns where steps start, and their scores.
_Band: TypeAlias = tuple[int, int, list[int], Iterator[tuple[int, ...]]]


class GridAxis:
    """A feature, and its values as the model reads them. Bit i of a mask stands for value i."""

    def __init__(self, feature: int, values: Sequence[Value]) -> None:
        self.feature, self.values, self.every = feature, values, (1 << len(values)) - 1
        self._present = [at for at, value in enumerate(values) if value is not None]
        self._numbers = as_numbers([value for value in values if value is not None])
        self._missing = sum(1 << at for at, value in enumerate(values) if value is None)

    def going_left(self, question: Question) -> int:
        """The mask of the values that go left. Numbers must ascend."""
        if not isinstance(question, AtMost):
            blanks = (None,) * self.feature
            answers = (goes_left(question, (*blanks, value)) for value in self.values)
            return sum(1 << at for at, answer in enumerate(answers) if answer)
        count = bisect_right(self._numbers, question.threshold)
        below = (2 << self._present[count - 1]) - 1 if count else 0
        return below | self._missing if question.missing_left else below & ~self._missing


@frozen(eq=False)
class _Stretch:
    """A leaf: the rows that reach it, and what it adds to the table of differences."""

    rows: list[int]
    changes: list[tuple[int, int, int, int]]
    """Each is a score, a line, a column and an amount."""


@frozen
class Grid:
    """A model's scores, times `scale`, on every pair of values of two axes."""

    form: LinearForm
    axes: tuple[GridAxis, GridAxis]
    rows: Sequence[Row]
    offsets: Sequence[Scores]
    scale: int

    @classmethod
    def of(
        cls,
        form: LinearForm,
        axes: Sequence[GridAxis],
        rows: Sequence[Row],
        offsets: Sequence[Scores] | None,
    ) -> "Grid":
        """For one axis or two."""
        offsets = offsets or [(0.0,) * len(form.base)] * len(rows)
        values = [leaf.value for term in form.terms for leaf in leaves(term.tree)]
        fractions = [*form.base, *(term.weight for term in form.terms)]
        scale = scaled(set(chain(*values, *offsets)))[1] * lcm(*[x.denominator for x in fractions])
        second = axes[1] if len(axes) > 1 else GridAxis(-1, [None])
        return cls(form, (axes[0], second), rows, offsets, scale)

    def mean_scores(self, weights: Sequence[float]) -> list[Output]:
        """The weighted mean in each cell. No row needs a table of its own."""
        whole, width = scaled(weights)[0], len(self.axes[1].values)
        table = self._table(sum(whole), [weighted_sum(whole, one) for one in zip(*self.offsets)])
        for piece in self._pieces(self.rows):
            weight = sum(map(whole.__getitem__, piece.rows))
            for score, i, j, amount in piece.changes:
                table[score][i * width + j] += weight * amount
        divisor = self.scale * sum(whole)
        return list(zip(*[[x / divisor for x in self._summed(one)] for one in table]))

    def curves(self, link: Link | None) -> Iterator[list[Output]]:
        """Each row's output in each cell."""
        width = len(self.axes[1].values)
        for offsets, pieces in zip(self.offsets, self._pieces_by_row()):
            table = self._table(1, list(map(Fraction, offsets)))
            for piece in pieces:
                for score, i, j, amount in piece.changes:
                    table[score][i * width + j] += amount
            yield list(map(cache(partial(self._output, link)), zip(*map(self._summed, table))))

    def mean_outputs(
        self, link: Link, weights: Sequence[float], progress: Callable[[int], object]
    ) -> list[Output]:
        """The exact weighted mean in each cell, after the link.

        Rows that reach the same leaves are taken together. On each band of lines their output has
        only a few steps, so the time goes with those, and not with the cells.
        """
        whole, groups = (
            scaled(weights)[0],
            defaultdict[tuple[Scores, tuple[_Stretch, ...]], list[int]](list),
        )
        for offsets, pieces, weight in zip(self.offsets, self._pieces_by_row(), whole):
            groups[offsets, tuple(pieces)].append(weight)
        height, width = (len(axis.values) for axis in self.axes)
        table = defaultdict[int, list[int]](lambda: [0] * ((height + 1) * width))
        for (offsets, own), of_rows in groups.items():
            exact = cache(partial(self._exact_output, link, sum(of_rows)))
            for first, end, columns, totals in self._bands(offsets, own):
                for at, outputs in enumerate(zip(*map(exact, totals))):
                    changes, start, stop = table[at], first * width, end * width
                    for column, step in zip(columns, map(sub, outputs, (0, *outputs))):
                        changes[start + column] += step
                        changes[stop + column] -= step
            progress(len(of_rows))
        divisor = sum(whole) << FLOAT_BITS
        sums = (self._summed(changes[:-width]) for changes in table.values())
        return list(zip(*[[total / divisor for total in one] for one in sums]))

    def _bands(self, offsets: Scores, pieces: Iterable[_Stretch]) -> Iterator[_Band]:
        """One row's scores, for each range of lines on which they are alike."""
        by_line: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for score, (base, offset) in enumerate(zip(self.form.base, offsets)):
            by_line[0].append((score, 0, int((base + Fraction(offset)) * self.scale)))
        for piece in pieces:
            for score, i, j, amount in piece.changes:
                by_line[i].append((score, j, amount))
        steps: dict[int, list[int]] = {}  # For each column where the scores change, by how much.
        for first, end in pairwise([*sorted(by_line), len(self.axes[0].values)]):
            for score, column, amount in by_line[first]:
                steps.setdefault(column, [0] * len(offsets))[score] += amount
                if column and not any(steps[column]):
                    del steps[column]
            columns = sorted(steps)
            by_score = zip(*map(steps.__getitem__, columns))
            yield first, end, columns, zip(*map(accumulate, by_score))

    def _output(self, link: Link | None, totals: Sequence[int]) -> Output:
        scores = tuple([total / self.scale for total in totals])
        return link(scores) if link else scores

    def _exact_output(self, link: Link, weight: int, totals: Sequence[int]) -> list[int]:
        ratios = map(float.as_integer_ratio, self._output(link, totals))
        return [weight * top << FLOAT_BITS + 1 - bottom.bit_length() for top, bottom in ratios]

    def _table(self, weight: int, offsets: Sequence[Fraction]) -> list[list[int]]:
        """For each score, the differences of a grid that holds weight * base score + offset."""
        cells = len(self.axes[0].values) * len(self.axes[1].values)
        starts = [weight * base + offset for base, offset in zip(self.form.base, offsets)]
        return [[int(start * self.scale)] + [0] * (cells - 1) for start in starts]

    def _summed(self, differences: list[int]) -> Iterator[int]:
        columns = len(self.axes[1].values)
        if columns == 1:
            return accumulate(differences)
        starts = range(0, len(differences), columns)
        lines = (list(accumulate(differences[start : start + columns])) for start in starts)
        return chain.from_iterable(accumulate(lines, lambda a, b: list(map(add, a, b))))

    def _pieces_by_row(self) -> list[list[_Stretch]]:
        by_row: list[list[_Stretch]] = [[] for _ in self.rows]
        for piece in self._pieces(self.rows):
            for row in piece.rows:
                by_row[row].append(piece)
        return by_row

    def _pieces(self, rows: Sequence[Row]) -> Iterator[_Stretch]:
        for term in self.form.terms:
            yield from self._pieces_of(term, rows)

    def _pieces_of(self, term: WeightedTree, rows: Sequence[Row]) -> list[_Stretch]:
        pieces, axes = [], {axis.feature: axis for axis in self.axes}
        weight = int(term.weight * self.scale)

        def visit(node: Tree, reaching: list[int], masks: dict[int, int]) -> Recursion[None]:
            if not reaching or not all(masks.values()):
                return
            if isinstance(node, Leaf):
                pieces.append(_Stretch(reaching, self._changes(term, weight, node, masks)))
            elif (feature := node.question.feature) in axes:
                left = axes[feature].going_left(node.question)
                yield visit(node.left, reaching, masks | {feature: masks[feature] & left})
                yield visit(node.right, reaching, masks | {feature: masks[feature] & ~left})
            else:
                answers = [goes_left(node.question, rows[row]) for row in reaching]
                yield visit(node.left, [row for row, yes in zip(reaching, answers) if yes], masks)
                yield visit(node.right, [r for r, yes in zip(reaching, answers) if not yes], masks)

        everywhere = {feature: axis.every for feature, axis in axes.items()}
        evaluate(visit(term.tree, list(range(len(rows))), everywhere))
        return pieces

    def _changes(
        self, term: WeightedTree, weight: int, leaf: Leaf, masks: dict[int, int]
    ) -> list[tuple[int, int, int, int]]:
        first, second = (_edges(masks[axis.feature], axis.every) for axis in self.axes)
        ratios = [x.as_integer_ratio() for x in leaf.value]
        return [
            (score, i, j, down * across * (weight * numerator // denominator))
            for score, (numerator, denominator) in enumerate(ratios, term.first_score)
            if numerator
            for i, down in first.items()
            for j, across in second.items()
        ]


def _edges(mask: int, every: int) -> dict[int, int]:
    """1 where each run of set bits starts, and -1 just after its end: {1: 1, 3: -1} for 0b0110."""
    edges, changes = {}, (mask ^ mask << 1) & every
    while changes:
        at = changes.bit_length() - 1
        edges[at] = 1 if mask >> at & 1 else -1
        changes ^= 1 << at
    return edges
