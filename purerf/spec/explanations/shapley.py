"""SHAP values: how much each feature contributes to one row's scores.

Think of the features as the players of a game. The game's value for a set of features is the
score to expect when only those features of the row are known. Reveal the features one at a time,
in a random order. A feature's Shapley value is the mean change in the game's value at the moment
when it is revealed (Shapley, 1953), so the values add up to the row's score less the base value,
which is the game's value when nothing is known.

Two games are in use (Lundberg and others, 2020). They differ in what stands in for a feature that
is absent. The cover game, usually called path-dependent, uses the fraction of the training weight
that went to each side of a branch. The background game, usually called interventional, uses the
values of some background rows.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import NamedTuple, TypeAlias

from purerf.spec.data import Row
from purerf.spec.explanations.linear import ExactScores, LinearForm, weighted_mean
from purerf.spec.questions import Question, goes_left
from purerf.spec.tree import Leaf, Tree, fold

# From the set of features that are present to the expected scores.
Game: TypeAlias = Callable[[frozenset[int]], ExactScores]


def shapley_values(game: Game, feature_count: int) -> list[ExactScores]:
    """For each feature, its contribution to each score. This takes exponential time.

    Two features that earn 6 together, and nothing alone, get 3 each:

    >>> from purerf.spec.explanations.shapley import shapley_values
    >>> shapley_values(lambda present: (6 if len(present) == 2 else 0,), 2)
    [(Fraction(3, 1),), (Fraction(3, 1),)]
    """
    return [_shapley_value(game, feature_count, feature) for feature in range(feature_count)]


def _shapley_value(game: Game, feature_count: int, feature: int) -> ExactScores:
    others = [other for other in range(feature_count) if other != feature]
    changes, chances = [], []
    for size in range(feature_count):
        for earlier in map(frozenset, combinations(others, size)):
            before, after = game(earlier), game(earlier | {feature})
            changes.append(tuple(new - old for old, new in zip(before, after)))
            # The chance that exactly these features come before this one in a random order.
            chances.append(Fraction(1, feature_count * comb(len(others), size)))
    return weighted_mean(changes, chances)


def cover_game(form: LinearForm, row: Row) -> Game:
    """At a question about an absent feature, take both sides in proportion to their covers.

    >>> import purerf as rf
    >>> from purerf.spec.explanations.linear import linear_form
    >>> from purerf.spec.explanations.shapley import cover_game
    >>> tree = rf.fit_tree(rf.regression([[0], [0], [0], [1]], [0, 0, 0, 8]))
    >>> game = cover_game(linear_form(tree), (1,))
    >>> game(frozenset()), game(frozenset({0}))
    ((Fraction(2, 1),), (Fraction(8, 1),))
    """
    return lambda present: form.total(_expected(term.tree, row, present) for term in form.terms)


class _Averaged(NamedTuple):
    cover: Fraction
    expected: ExactScores


def _expected(tree: Tree, row: Row, present: frozenset[int]) -> ExactScores:
    def on_leaf(leaf: Leaf) -> _Averaged:
        return _Averaged(Fraction(leaf.cover), tuple(map(Fraction, leaf.value)))

    def on_branch(question: Question, left: _Averaged, right: _Averaged) -> _Averaged:
        cover = left.cover + right.cover
        if question.feature in present:
            return _Averaged(cover, left.expected if goes_left(question, row) else right.expected)
        # If no training row came here, the two sides count equally.
        weights = [left.cover, right.cover] if cover else [1, 1]
        return _Averaged(cover, weighted_mean([left.expected, right.expected], weights))

    return fold(tree, on_leaf, on_branch).expected


def background_game(
    form: LinearForm, row: Row, background: Sequence[Row], weights: Sequence[float]
) -> Game:
    """Fill in the absent features from each background row in turn, and take the mean score.

    >>> import purerf as rf
    >>> from purerf.spec.explanations.linear import linear_form
    >>> from purerf.spec.explanations.shapley import background_game
    >>> tree = rf.fit_tree(rf.regression([[0], [0], [0], [1]], [0, 0, 0, 8]))
    >>> background_game(linear_form(tree), (1,), [(0,), (1,)], [1, 1])(frozenset())
    (Fraction(4, 1),)
    """

    def value(present: frozenset[int]) -> ExactScores:
        mixed = [
            tuple(row[at] if at in present else other[at] for at in range(len(row)))
            for other in background
        ]
        return weighted_mean(map(form.scores, mixed), weights)

    return value
