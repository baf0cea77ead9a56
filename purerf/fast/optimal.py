"""The optimal tree of `spec.optimal`, on tallies, and with one bound.

More rows never lower a side's least error, and taking rows away lowers it by at most their
weight. So when a threshold errs by some amount more than the best so far, the thresholds after
it cannot match that best until as much weight has moved to the left.
"""

from collections.abc import Iterator
from itertools import compress
from typing import TypeAlias

from purerf.fast.lines import lines_of, missing_tally
from purerf.fast.search import FastSearch
from purerf.fast.subsets import lighter_first, tallies_by_category
from purerf.fast.sweep import Line
from purerf.fast.table import Node
from purerf.fast.tallies import Tally
from purerf.fast.thresholds import divided
from purerf.spec.questions import IsMissing, Question
from purerf.spec.splits import every_subset
from purerf.spec.tree import Branch, Tree

# The packed weight of a tree's errors, and its number of leaves.
Merit: TypeAlias = tuple[int, int]

# A candidate's place in the order of ties, and either its question or its line and position.
Place: TypeAlias = tuple[int, int, int]
Recipe: TypeAlias = Question | tuple[Tally, Line, int]


def best_tree(search: FastSearch, node: Node, depth: int) -> Tree:
    """Find the best question, and then the best trees under it, once more and in full."""
    recipe = _best(search, node, depth)[2]
    if recipe is None:
        return search.leaf(node)
    question, left, right = _split(search, node, recipe)
    return Branch(question, best_tree(search, left, depth - 1), best_tree(search, right, depth - 1))


def _split(search: FastSearch, node: Node, recipe: Recipe) -> tuple[Question, Node, Node]:
    if isinstance(recipe, tuple):
        return divided(search.drawn, node, recipe)
    return recipe, *search.divide(node, recipe)


def _errors(search: FastSearch, tally: Tally) -> int:
    sums = search.table.packing.sums(tally)
    return sum(sums) - max(sums)


def _merit(search: FastSearch, node: Node, left: Tally, recipe: Recipe, depth: int) -> Merit:
    """Of the best tree that starts with a candidate."""
    if depth == 1:
        return _errors(search, left) + _errors(search, node[1] - left), 2
    _, *sides = _split(search, node, recipe)
    (left_errors, left_leaves), (right_errors, right_leaves) = (
        _best(search, side, depth - 1)[0] for side in sides
    )
    return left_errors + right_errors, left_leaves + right_leaves


def _best(search: FastSearch, node: Node, depth: int) -> tuple[Merit, Place, Recipe | None]:
    table, tallies = search.table, search.drawn.tallies
    best: tuple[Merit, Place, Recipe | None] = ((_errors(search, node[1]), 1), (-1, 0, 0), None)
    perfect = 0, len(list(compress(table.packing.shifts, table.packing.sums(node[1]))))
    for feature in range(len(table.columns) if depth else 0):
        if best[0] == perfect:
            break
        for line in [] if feature in table.categorical else lines_of(search.drawn, node, [feature]):
            _, column, order, left, missing_left = line
            resume, weight_field = 0, table.packing.mask << table.packing.bits
            for position, row in enumerate(order):
                if (
                    left & weight_field >= resume
                    and position
                    and column[row] != column[order[position - 1]]
                ):
                    merit = _merit(search, node, left, (left, line, position), depth)
                    place = feature, position, not missing_left
                    if (merit, place) < best[:2]:
                        best = merit, place, (left, line, position)
                    resume = (left & weight_field) + (merit[0] - best[0][0] << table.packing.bits)
                left += tallies[row]
        for question, left in _other_questions(search, node, feature):
            if (merit := _merit(search, node, left, question, depth)) < best[0]:
                best = merit, (feature, len(tallies), 0), question
    return best


def _other_questions(
    search: FastSearch, node: Node, feature: int
) -> Iterator[tuple[Question, Tally]]:
    """Every subset, and "is missing", each with the tally of its left side."""
    table, (rows, total) = search.table, node
    missing = missing_tally(search.drawn, rows, feature) if feature in table.incomplete else 0
    if feature in table.categorical:
        tallies = tallies_by_category(search.drawn, rows, feature)
        tallies.pop(None, None)
        for members in map(frozenset, every_subset(sorted(tallies))):
            left = sum(map(tallies.__getitem__, members))
            for side, tally in (
                [(True, left + missing), (False, left)] if missing else [(None, left)]
            ):
                yield lighter_first(table.packing, total, tally, feature, members, tallies, side)
    if missing and missing != total:
        yield IsMissing(feature), missing
