"""Optimal trees: the least weight of errors within a depth, and of those the fewest leaves.

Greedy growth judges a question by what it gains at once. This judges it by the best trees that
can follow it, so it tries every question at every node. No general shortcut is to be expected:
finding optimal trees is NP-complete (Hyafil and Rivest, 1976). Depths are small here, so for
once a definition may recurse.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import TypeAlias

from purerf.spec.data import Sample, weight_of
from purerf.spec.impurity import shares_of
from purerf.spec.questions import OneOf, Question
from purerf.spec.search import LiteralSearch
from purerf.spec.splits import candidates, completed, every_subset, partition
from purerf.spec.tree import Branch, Tree

# The weight of a tree's errors, its number of leaves, and the tree.
Scored: TypeAlias = tuple[Fraction, int, Tree]


def best_tree(search: LiteralSearch, samples: list[Sample], depth: int) -> Scored:
    """A leaf, or a question with the best tree on each side. `min` keeps the first of a tie.

    >>> schema = Schema((Feature("x"),), labels=("a", "b"))
    >>> search = LiteralSearch(schema, Growth("gini", 1), column(range(3), "aba"))
    >>> [best_tree(search, search.root, depth)[:2] for depth in (0, 1, 2)]
    [(Fraction(1, 1), 1), (Fraction(1, 1), 1), (Fraction(0, 1), 3)]
    """
    errors = weight_of(samples) * (1 - max(shares_of(samples).values()))
    options: list[Scored] = [(errors, 1, search.leaf(samples))]
    for question in every_question(search, samples) if depth and errors else ():
        left, right = (best_tree(search, side, depth - 1) for side in partition(question, samples))
        tree = Branch(question, left[2], right[2])
        options.append((left[0] + right[0], left[1] + right[1], tree))
    return min(options, key=lambda option: option[:2])


def every_question(search: LiteralSearch, samples: list[Sample]) -> Iterator[Question]:
    """As in greedy growth, but with every subset of the categories, since any might be best."""
    for index, feature in enumerate(search.schema.features):
        if feature.kind == "numeric":
            yield from candidates(samples, search.schema, index, search.growth.thresholds)
            continue
        family = every_subset(sorted(search.values(samples, index) - {None}))
        yield from completed(samples, index, (OneOf(index, frozenset(one), True) for one in family))
