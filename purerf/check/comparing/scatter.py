"""Ordinary rows that are spread over a model's thresholds, and rows on its decision boundary."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf, sqrt

from attrs import field, frozen

from purerf.check.comparing.domain import Domain
from purerf.check.comparing.reference import Reference
from purerf.spec.data import Row, Value
from purerf.spec.predict import winner

SCATTERED_ROWS = 64
BOUNDARY_SEARCHES = 16
HALVINGS = 12


def scattered_rows(reference: Reference, domains: Sequence[Domain]) -> list[Row]:
    """Rows of ordinary values. For a classifier, some lie just either side of a change of label."""
    space = _Space(domains)
    # The multiples of irrational numbers fill a cube evenly, and need no key.
    steps = [sqrt(feature + 1.5) for feature in range(len(domains))]
    points = [[count * step % 1 for step in steps] for count in range(1, SCATTERED_ROWS + 1)]
    rows = list(map(space.row, points))
    labels = list(map(winner, reference.outputs(rows)))
    ends = [(a, b) for a, b in pairwise(range(len(rows))) if labels[a] != labels[b]]
    for start, end in ends[:BOUNDARY_SEARCHES]:
        near, far = points[start], points[end]
        for _ in range(HALVINGS):
            middle = [(a + b) / 2 for a, b in zip(near, far)]
            unchanged = winner(reference.outputs([space.row(middle)])[0]) == labels[start]
            near, far = (middle, far) if unchanged else (near, middle)
        rows += space.row(near), space.row(far)
    return list(dict.fromkeys(rows))


@frozen
class _Space:
    """Rows as points of the unit cube, in which a feature's thresholds are evenly spaced."""

    domains: Sequence[Domain]
    _values: dict[tuple[int, int], Value] = field(factory=dict, init=False)

    def row(self, point: Sequence[float]) -> Row:
        return tuple(self._value(feature, fraction) for feature, fraction in enumerate(point))

    def _value(self, feature: int, fraction: float) -> Value:
        domain = self.domains[feature]
        if not domain.is_numeric:
            known = domain.feature.categories
            value = known[int(fraction * len(known))] if known else domain.usual
            return value if domain.accepts(value) else domain.usual
        gap = int(fraction * (len(domain.thresholds) + 1))
        if (feature, gap) not in self._values:
            inside = domain.thresholds[gap] if gap < len(domain.thresholds) else inf
            self._values[feature, gap] = domain.ordinary_beside(inside) or domain.usual
        return self._values[feature, gap]


def least_saturated(reference: Reference, rows: Sequence[Row]) -> list[Row]:
    """For each score, the row at which a change in that score moves a probability the most."""
    count, found = len(reference.base), reference.outputs(rows)
    return [
        min(zip(rows, found), key=lambda pair: abs(pair[1][score - count] - 0.5))[0]
        for score in range(count)
    ]
