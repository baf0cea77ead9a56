"""What is explained: every model is a weighted sum of leaves, and then perhaps a link.

For a tree, a forest or AdaBoost, that sum is the prediction or the class probabilities. For
gradient boosting it is the raw score, before the link.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.spec.additive import Additive
from purerf.spec.data import Row
from purerf.spec.models import Model, trees_of, voting_of
from purerf.spec.predict import Output, ballot, leaf_for
from purerf.spec.tree import Branch, Leaf, Tree, fold, leaves

ExactScores: TypeAlias = tuple[Fraction, ...]


@frozen
class Term:
    """One tree of the sum."""

    tree: Tree
    weight: Fraction
    first_score: int = 0
    """The score that a leaf's first number is added to. Its other numbers go to the next ones."""


@frozen
class LinearForm:
    """A model's scores are its base scores plus, for each term, its weight times a leaf."""

    base: ExactScores
    terms: tuple[Term, ...]

    def total(self, values: Iterable[Sequence[Fraction | float]]) -> ExactScores:
        """The scores, given one value from each tree."""
        scores = list(self.base)
        for term, value in zip(self.terms, values):
            for position, number in enumerate(value, term.first_score):
                scores[position] += term.weight * Fraction(number)
        return tuple(scores)

    def scores(self, row: Row) -> ExactScores:
        """The scores of a row that the model has already read."""
        return self.total(leaf_for(term.tree, row).value for term in self.terms)


def linear_form(model: Model) -> LinearForm:
    """Write a model as a sum. Under hard voting, each leaf is replaced by its vote.

    >>> import purerf as rf
    >>> linear_form(rf.fit_tree(rf.classification([[0]] * 4, "abbb"))).scores((0,))
    (Fraction(1, 4), Fraction(3, 4))
    """
    if isinstance(model, Additive):
        weight, count = Fraction(1, _divisor(model)), len(model.base)
        size = len(leaves(model.trees[0])[0].value) if model.trees else 1
        terms = (Term(tree, weight, at * size % count) for at, tree in enumerate(model.trees))
        return LinearForm(tuple(weight * Fraction(score) for score in model.base), tuple(terms))
    voting, weights = voting_of(model)
    trees = [tree if voting == "soft" else _with_hard_votes(tree) for tree in trees_of(model)]
    total = sum(map(Fraction, weights))
    terms = (Term(tree, Fraction(weight) / total) for tree, weight in zip(trees, weights))
    return LinearForm((Fraction(0),) * (len(model.schema.labels) or 1), tuple(terms))


def _with_hard_votes(tree: Tree) -> Tree:
    def vote(leaf: Leaf) -> Tree:
        return evolve(leaf, value=ballot(leaf.value, "hard"))

    return fold(tree, vote, Branch)


def _divisor(model: Model) -> int:
    return getattr(getattr(model, "arithmetic", None), "divisor", 1)


def link_of(model: Model) -> Callable[[Output], Output] | None:
    """The function from a model's scores to its output, or None if they are the output."""
    if not isinstance(model, Additive):
        return None
    if model.link == "identity" and len(model.base) >= len(model.schema.labels):
        return None
    return lambda scores: model.output(tuple([score * _divisor(model) for score in scores]))


def read(model: Model, row: Row) -> Row:
    """The row as the trees see it."""
    return model.read(row) if isinstance(model, Additive) else row


def weighted_mean(
    values: Iterable[ExactScores], weights: Sequence[Fraction | float]
) -> ExactScores:
    """The mean of each score.

    >>> weighted_mean([(Fraction(0),), (Fraction(8),)], [3, 1])
    (Fraction(2, 1),)
    """
    exact = [Fraction(weight) for weight in weights]
    return tuple(
        sum((weight * number for weight, number in zip(exact, column)), Fraction(0)) / sum(exact)
        for column in zip(*values)
    )
