"""Optimal trees: of all trees up to some depth, the smallest with the least training error.

Greedy growth judges a question by what it gains at once. This judges a question by the best trees
that can follow it, so it tries every question at every node. No general shortcut is expected,
because finding an optimal tree is NP-complete (Hyafil and Rivest, 1976).
"""

from collections.abc import Iterator
from fractions import Fraction

from attrs import evolve, frozen

from purerf.spec.choose import candidates
from purerf.spec.data import weight_of
from purerf.spec.grow import leaf_at
from purerf.spec.impurity import probabilities
from purerf.spec.problem import Node, Problem
from purerf.spec.questions import OneOf
from purerf.spec.splits import Split, splits_for, values_of
from purerf.spec.subsets import every_subset
from purerf.spec.tree import Branch, Tree


@frozen
class ScoredTree:
    """A tree, the weight of the samples that it gets wrong, and its number of leaves."""

    tree: Tree
    errors: Fraction
    leaves: int


def best_tree(problem: Problem, node: Node, depth: int) -> ScoredTree:
    """A leaf, or a question with the best tree on each side. Of equal trees, `min` takes the first.

    >>> import purerf as rf
    >>> data = rf.classification([[0], [1], [2]], "aba")
    >>> rf.fit_optimal_tree(data, 1, search=rf.literal_search)  # No one question helps.
    <DecisionTree: classification, leaves=1, depth=0>
    """
    errors = weight_of(node.samples) * (1 - max(probabilities(node.samples).values()))
    options = [ScoredTree(leaf_at(problem, node), errors, 1)]
    for split in every_split(problem, node) if depth and errors else ():
        left = best_tree(problem, evolve(node, samples=split.left), depth - 1)
        right = best_tree(problem, evolve(node, samples=split.right), depth - 1)
        branch = Branch(split.question, left.tree, right.tree)
        options.append(ScoredTree(branch, left.errors + right.errors, left.leaves + right.leaves))
    return min(options, key=lambda option: (option.errors, option.leaves))


def every_split(problem: Problem, node: Node) -> Iterator[Split]:
    """The candidates of greedy growth, but with every subset of the categories."""
    for index, feature in enumerate(problem.data.schema.features):
        if feature.kind == "numeric":
            yield from candidates(problem, node, index)
        else:
            family = every_subset(values_of(node.samples, index))
            questions = (OneOf(index, frozenset(members)) for members in family)
            yield from splits_for(node.samples, index, questions)
