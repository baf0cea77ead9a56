"""SHAP values of a whole model. Shapley values are linear, so they are added up tree by tree."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import repeat
from math import fsum
from typing import NamedTuple, TypeAlias

from purerf.fast.explaining.background import background_contributions
from purerf.fast.explaining.cover import cover_contributions, points_for
from purerf.fast.explaining.nodes import Contributions, Groups, group_rows, prepare
from purerf.spec.data import Row, weighted_sum
from purerf.spec.explanations.linear import ExactScores, LinearForm
from purerf.spec.predict import Output, leaf_for
from purerf.spec.tree import Branch, Leaf, Tree, depth, leaves

# For each feature, its contribution to each score.
RowValues: TypeAlias = tuple[Output, ...]


class Background(NamedTuple):
    """At least one row, and for each a positive weight."""

    rows: Sequence[Row]
    weights: Sequence[float]


def has_cover(form: LinearForm) -> bool:
    """Whether the cover game is defined. A model that records no cover has zero in every leaf."""
    trees = [term.tree for term in form.terms if isinstance(term.tree, Branch)]
    return all(any(leaf.cover for leaf in leaves(tree)) for tree in trees)


def base_values(form: LinearForm, background: Background | None) -> ExactScores:
    """The game's value when no feature is present."""
    return form.total(_mean_leaf(term.tree, background) for term in form.terms)


def _mean_leaf(tree: Tree, background: Background | None) -> Sequence[Fraction | float]:
    if isinstance(tree, Leaf):
        return tree.value
    if background is None:
        reached = leaves(tree)
        weights: Sequence[float] = [leaf.cover for leaf in reached]
    else:
        reached, weights = [leaf_for(tree, row) for row in background.rows], background.weights
    total = weighted_sum(weights, [1] * len(weights))
    return [weighted_sum(weights, one) / total for one in zip(*[leaf.value for leaf in reached])]


def rows_at_once(form: LinearForm) -> int:
    """How many rows to give `contributions`, whose memory is rows times a tree's depth squared."""
    deepest = max([depth(term.tree) for term in form.terms], default=0)
    return max(8, min(1024, 2**19 // (1 + deepest) ** 2))


def contributions(
    form: LinearForm, rows: Sequence[Row], background: Background | None
) -> list[RowValues]:
    """The values of at least one row. No row's values depend on which rows come with it."""
    totals: Contributions = {}
    for term in form.terms:
        for feature, score, column, sign, of_row in _of_tree(term.tree, rows, background):
            weight, place = sign * float(term.weight), (feature, term.first_score + score)
            old = totals.get(place, repeat(0.0))
            totals[place] = [total + weight * column[group] for total, group in zip(old, of_row)]
    scores, zeros = range(len(form.base)), [0.0] * len(rows)
    unused, used = [(0.0,) * len(scores)] * len(rows), {feature for feature, _ in totals}
    by_feature = [
        zip(*[totals.get((feature, score), zeros) for score in scores])
        if feature in used
        else unused
        for feature in range(len(rows[0]))
    ]
    return list(zip(*by_feature))


class _Column(NamedTuple):
    """One tree's contribution from one feature to one score, which is `sign` times `by_group`."""

    feature: int
    score: int
    by_group: list[float]
    sign: int
    group_of_row: list[int]


def _of_tree(tree: Tree, rows: Sequence[Row], background: Background | None) -> Iterator[_Column]:
    if isinstance(tree, Leaf):
        return
    values = [leaf.value for leaf in leaves(tree)]
    # A constant changes no Shapley value. Subtracting one keeps the digits of targets that lie far
    # from zero, and leaves a class probability of zero as it is, to be skipped.
    offsets = {at: min(max(0.0, min(one)), max(one)) for at, one in enumerate(zip(*values))}
    # What one of two classes gains, the other loses.
    mirrored = len(offsets) == 2 and all(sum(value) == 1 and min(value) >= 0 for value in values)
    root, questions = prepare(tree, {1: offsets[1]} if mirrored else offsets)
    groups = group_rows(questions, rows)
    if background is None:
        found = cover_contributions(root, groups, points_for(root))
    else:
        others = group_rows(questions, background.rows)
        found = background_contributions(root, groups, others, _by_group(others, background))
    for (feature, score), column in found.items():
        yield _Column(feature, score, column, 1, groups.of_row)
        if mirrored:
            yield _Column(feature, 0, column, -1, groups.of_row)


def _by_group(groups: Groups, background: Background) -> list[float]:
    """Each group's fraction of the background's weight."""
    heaviest, totals = max(background.weights), [0.0] * groups.size
    for group, weight in zip(groups.of_row, background.weights):
        totals[group] += weight / heaviest
    whole = fsum(totals)
    return [total / whole for total in totals]
