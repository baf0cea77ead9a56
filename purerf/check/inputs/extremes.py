"""Rows with extreme outputs or extreme values, which test what no question of the model does.

A backend that clips its answers differs only where they are extreme. One that goes wrong above or
below some value of a feature does so at a corner of each box that the fault reaches.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from purerf.check.inputs.boxes import Box, BoxedTree
from purerf.check.inputs.domains import HUGE, Domain, Scope
from purerf.check.inputs.values import Values, always_probed, in_order, lowest, plainest_row
from purerf.check.reference import Reference
from purerf.spec.data import Row, Value
from purerf.spec.tree import Leaf


class Extremes(NamedTuple):
    """The extreme rows for one score."""

    starts: Sequence[Row]
    """Rows with a very low and a very high score, and the two corners of the whole space."""
    corners: Sequence[Row]
    """The corners of the two boxes that have those scores."""


def extremes_of(reference: Reference, scope: Scope) -> list[Extremes]:
    """One for each score."""
    values = dict(enumerate(map(_coarse_values, scope.domains)))
    whole = {feature: one.every & ~one.missing or one.every for feature, one in values.items()}
    found = []
    for score in range(len(reference.base)):
        low, high = (_extreme_box(reference, values, whole, score, sign) for sign in (-1, 1))
        starts = plainest_row(values, low), plainest_row(values, high), *_corners(values, whole)
        found.append(Extremes(starts, [*_corners(values, low), *_corners(values, high)]))
    return found


def _coarse_values(domain: Domain) -> Values:
    """The known categories, or a number between each two thresholds and a huge one at each end."""
    found: list[Value] = [domain.usual, *domain.feature.categories, *domain.edges]
    if domain.is_numeric:
        between = map(domain.ordinary_in_gap, domain.gaps)
        found += -HUGE, HUGE, *filter(None, between)
    return Values(domain, in_order(found, domain), domain.read)


def _extreme_box(
    reference: Reference, values: Mapping[int, Values], box: Box, score: int, sign: int
) -> Box:
    """Each tree in turn takes the best of its leaves that are still in reach."""
    for index, nodes in enumerate(reference.nodes):
        if score in (scores := reference.scores_of(index)):
            heights = (
                (sign * node.value[score - scores.start], part)
                for at, part in BoxedTree(nodes, values).reachable(box)
                if isinstance(node := nodes[at], Leaf)
            )
            _, box = max(heights, key=itemgetter(0))
    return box


def _corners(values: Mapping[int, Values], box: Box) -> tuple[Row, Row]:
    """The row of a box with the lowest value of every feature, and the row with the highest."""
    return (
        tuple(one.listed[lowest(box[feature])] for feature, one in values.items()),
        tuple(one.listed[box[feature].bit_length() - 1] for feature, one in values.items()),
    )


def unused_feature_rows(reference: Reference, scope: Scope, starts: Sequence[Row]) -> list[Row]:
    """Rows with special values in the features that no tree asks about, all of them at once."""
    nodes = chain.from_iterable(reference.nodes)
    asked = {node.feature for node in nodes if not isinstance(node, Leaf)}
    special = [
        [] if feature in asked else in_order(always_probed(domain), domain)
        for feature, domain in enumerate(scope.domains)
    ]
    return [
        tuple(values[turn % len(values)] if values else own for values, own in zip(special, start))
        for start in starts
        for turn in range(max(map(len, special), default=0))
    ]
