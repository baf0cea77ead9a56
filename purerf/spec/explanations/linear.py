"""What is explained: every model is a weighted sum of leaves, and then perhaps a link.

For a tree, a forest or AdaBoost, that sum is the prediction or the class probabilities. For
gradient boosting it is the raw score, before the link.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import cycle
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.spec.complete_models.model import Model
from purerf.spec.data import Row
from purerf.spec.predict import Output, Vote, leaf_for
from purerf.spec.tree import Branch, Leaf, Tree, fold

ExactScores: TypeAlias = tuple[Fraction, ...]


@frozen
class WeightedTree:
    """One tree of the sum."""

    tree: Tree
    weight: Fraction
    first_score: int = 0
    """The score that a leaf's first number is added to. Its other numbers go to the next ones."""


@frozen
class LinearForm:
    """A model's scores are its base scores plus, for each tree, its weight times a leaf."""

    base: ExactScores
    terms: tuple[WeightedTree, ...]

    def total(self, values: Iterable[Sequence[Fraction | float]]) -> ExactScores:
        """The scores, given one value from each tree."""
        scores = list(self.base)
        for term, value in zip(self.terms, values):
            for position, number in enumerate(value, term.first_score):
                scores[position] += term.weight * Fraction(number)
        return tuple(scores)

    def scores(self, row: Row) -> ExactScores:
        """A row's scores. For an imported model, pass the row through `Model.read` first."""
        return self.total(leaf_for(term.tree, row).value for term in self.terms)


def linear_form(model: Model) -> LinearForm:
    """Write a model as a sum. Under hard voting, each leaf is replaced by its vote.

    >>> import purerf as rf
    >>> from purerf.spec.explanations.linear import linear_form
    >>> linear_form(rf.fit_tree(rf.classification([[0]] * 4, "abbb"))).scores((0,))
    (Fraction(1, 4), Fraction(3, 4))
    """
    combination = model.combination
    if isinstance(combination, Vote):
        weights = [Fraction(one) for one in combination.tree_weights or [1] * len(model.trees)]
        total, trees = sum(weights), [_with_ballots(tree, combination) for tree in model.trees]
        terms = (WeightedTree(tree, weight / total) for tree, weight in zip(trees, weights))
        return LinearForm((Fraction(0),) * model.schema.output_size, tuple(terms))
    # A model that averages divides its whole sum. `scale` belongs to the link, if there is one.
    weight = Fraction(1 if link_of(model) else combination.scale) / combination.divisor
    # With a tree for each class in every round, the trees add to scores 0, 1, 2, 0, 1, 2 and so on.
    numbers_per_leaf = len(combination.base) // model.trees_per_round
    first_scores = cycle(range(0, len(combination.base), numbers_per_leaf))
    terms = (WeightedTree(tree, weight, first) for tree, first in zip(model.trees, first_scores))
    return LinearForm(tuple(weight * Fraction(score) for score in combination.base), tuple(terms))


def _with_ballots(tree: Tree, vote: Vote) -> Tree:
    def on_leaf(leaf: Leaf) -> Tree:
        return evolve(leaf, value=vote.ballot(leaf.value))

    return tree if vote.voting == "soft" else fold(tree, on_leaf, Branch)


def link_of(model: Model) -> Callable[[Output], Output] | None:
    """The function from a model's scores to its output, or None if the scores are the output."""
    combination, classes = model.combination, len(model.schema.labels)
    if isinstance(combination, Vote):
        return None
    if combination.link == "identity" and len(combination.base) >= classes:
        return None
    return partial(evolve(combination, divisor=1).output, classes=classes)


def weighted_mean(
    values: Iterable[ExactScores], weights: Sequence[Fraction | float]
) -> ExactScores:
    """The mean of each score.

    >>> from purerf.spec.explanations.linear import weighted_mean
    >>> weighted_mean([(0,), (8,)], [3, 1])
    (Fraction(2, 1),)
    """
    exact = [Fraction(weight) for weight in weights]
    return tuple(
        sum((weight * number for weight, number in zip(exact, column)), Fraction(0)) / sum(exact)
        for column in zip(*values)
    )
