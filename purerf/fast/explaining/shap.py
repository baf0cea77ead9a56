"""SHAP values of a whole model. Shapley values are linear, so they are added up tree by tree."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import repeat
from math import fsum
from typing import NamedTuple, TypeAlias

from purerf.fast.explaining.background import background_contributions
from purerf.fast.explaining.cover import cover_contributions, points_for
from purerf.fast.explaining.nodes import ColumnTable, Contributions, Groups, group_rows, prepare
from purerf.spec.data import Row
from purerf.spec.explanations.linear import ExactScores, LinearForm
from purerf.spec.predict import Output, leaf_for
from purerf.spec.support.arithmetic import exact_sum, weighted_sum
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
    total = exact_sum(weights)
    return [weighted_sum(weights, one) / total for one in zip(*[leaf.value for leaf in reached])]


def rows_at_once(form: LinearForm) -> int:
    """How many rows to give `contributions`, whose memory is rows times a tree's depth squared."""
    deepest = max([depth(term.tree) for term in form.terms], default=0)
    return max(8, min(1024, 2**19 // (1 + deepest) ** 2))


def contributions(
    form: LinearForm, rows: Sequence[Row], background: Background | None
) -> list[RowValues]:
    """The values of at least one row. No row's values depend on which rows come with it."""
    table, others = ColumnTable(rows), background and ColumnTable(background.rows)
    mirrored = _has_two_probabilities(form)
    totals: Contributions = {}
    for term in form.terms:
        if isinstance(term.tree, Leaf):
            continue
        root, questions = prepare(term.tree, _offsets(term.tree, first=int(mirrored)))
        groups, weight = group_rows(questions, table), float(term.weight)
        if background and others:
            grouped = group_rows(questions, others)
            found = background_contributions(root, groups, grouped, _by_group(grouped, background))
        else:
            found = cover_contributions(root, groups, points_for(root))
        for (feature, score), column in found.items():
            place = feature, term.first_score + score
            pairs = zip(totals.get(place, repeat(0.0)), groups.of_row)
            totals[place] = [total + weight * column[group] for total, group in pairs]
    if mirrored:  # What one of two classes gains, the other loses.
        totals |= {(feature, 0): [0.0 - x for x in one] for (feature, _), one in totals.items()}
    return _by_row(totals, rows, len(form.base))


def _has_two_probabilities(form: LinearForm) -> bool:
    values = (leaf.value for term in form.terms for leaf in leaves(term.tree))
    return all(len(value) == 2 and abs(sum(value) - 1) <= 2**-52 for value in values)


def _offsets(tree: Tree, first: int) -> dict[int, float]:
    """For each position in a leaf from the first on, the number in its range nearest to zero.

    Subtracting a constant changes no Shapley value. This one keeps the digits of targets that lie
    far from zero, and leaves a class probability of zero as it is, so that it can be skipped.
    """
    columns = list(zip(*[leaf.value for leaf in leaves(tree)]))[first:]
    return {at: min(max(0.0, min(one)), max(one)) for at, one in enumerate(columns, first)}


def _by_row(totals: Contributions, rows: Sequence[Row], score_count: int) -> list[RowValues]:
    by_feature: list[Iterable[Output]] = [[(0.0,) * score_count] * len(rows)] * len(rows[0])
    zeros = [0.0] * len(rows)
    for feature in {feature for feature, _ in totals}:
        columns = [totals.get((feature, score), zeros) for score in range(score_count)]
        by_feature[feature] = zip(*columns)
    return list(zip(*by_feature))


def _by_group(groups: Groups, background: Background) -> list[float]:
    """Each group's fraction of the background's weight."""
    heaviest, totals = max(background.weights), [0.0] * groups.size
    for group, weight in zip(groups.of_row, background.weights):
        totals[group] += weight / heaviest
    whole = fsum(totals)
    return [total / whole for total in totals]
