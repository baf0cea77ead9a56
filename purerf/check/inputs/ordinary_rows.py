"""Ordinary rows that are scattered over a model's thresholds, and the spread of their outputs."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import inf, sqrt

from attrs import frozen

from purerf.check.inputs.domains import Domain, Scope
from purerf.check.reference import Reference
from purerf.spec.data import Row, Value
from purerf.spec.predict import Output, winner
from purerf.tolerance import SATURATED, spread_of_outputs

SCATTERED_ROWS = 64
BOUNDARY_SEARCHES = 16
HALVINGS = 12


def scattered_rows(reference: Reference, scope: Scope) -> list[Row]:
    """Rows of ordinary values. For a classifier, some lie just either side of a change of label."""

    def row_at(point: Sequence[float]) -> Row:
        return tuple(map(_value_at, scope.domains, point))

    # The multiples of irrational numbers fill a cube evenly, and need no key.
    steps = [sqrt(feature + 1.5) for feature in range(len(scope.domains))]
    points = [[count * step % 1 for step in steps] for count in range(1, SCATTERED_ROWS + 1)]
    rows = list(map(row_at, points))
    labels = list(map(winner, reference.outputs(rows)))
    ends = [(a, b) for a, b in pairwise(range(len(rows))) if labels[a] != labels[b]]
    for start, end in ends[:BOUNDARY_SEARCHES]:
        near, far = points[start], points[end]
        for _ in range(HALVINGS):
            middle = [(a + b) / 2 for a, b in zip(near, far)]
            unchanged = winner(reference.outputs([row_at(middle)])[0]) == labels[start]
            near, far = (middle, far) if unchanged else (near, middle)
        rows += row_at(near), row_at(far)
    return list(dict.fromkeys(rows))


def _value_at(domain: Domain, fraction: float) -> Value:
    """The value that is some fraction of the way through a feature's categories or thresholds."""
    if not domain.is_numeric:
        known = domain.feature.categories if domain.takes.members is None else domain.edges
        value = known[int(fraction * len(known))] if known else domain.usual
        return value if domain.accepts(value) else domain.usual
    return domain.ordinary_in_gap(domain.gaps[int(fraction * len(domain.gaps))]) or domain.usual


def output_spread(reference: Reference, outputs: Sequence[Output]) -> float:
    """The typical spread of some of a model's outputs."""
    return spread_of_outputs(outputs, are_probabilities=bool(reference.schema.labels))


def model_spread(reference: Reference, scope: Scope) -> float:
    """The spread of a model's outputs on scattered rows, or of its scores if those all agree."""
    spread = output_spread(reference, reference.outputs(scattered_rows(reference, scope)))
    return spread if spread < inf else reference.score_range or inf


@frozen
class Steering:
    """A way to keep one probability away from 0 and 1, where a wrong leaf would hardly move it."""

    reference: Reference
    output: int
    low: Row
    middle: Row
    high: Row
    """Ordinary rows on which the probability is least, nearest to a half, and greatest."""

    def steered(self, fitted: Callable[[Row], Row]) -> Row:
        """The least saturated row that is found, of those that `fitted` makes from other rows.

        It begins with the middle row, and takes more and more features from an extreme one.
        """

        def tried(start: Row) -> tuple[float, Row]:
            row = fitted(start)
            return self.reference.outputs([row])[0][self.output] - 0.5, row

        best = first = tried(self.middle)
        toward, too_few, enough = self.low if first[0] > 0 else self.high, 0, len(self.middle) + 1
        while abs(best[0]) > 0.5 - SATURATED and enough - too_few > 1:
            count = (too_few + enough) // 2
            found = tried(toward[:count] + self.middle[count:])
            best = min(best, found, key=lambda one: abs(one[0]))
            too_few, enough = (count, enough) if found[0] * first[0] > 0 else (too_few, count)
        return best[1]


def steerings(reference: Reference, rows: Sequence[Row]) -> list[Steering]:
    """One for each score, made from some ordinary rows. None is needed unless a link saturates."""
    if reference.link not in ("logistic", "softmax"):
        return []
    found, pairs = [], list(zip(reference.outputs(rows), rows))
    for output in range(-len(reference.base), 0):
        ranked = sorted(pairs, key=lambda pair: pair[0][output])
        middle = min(pairs, key=lambda pair: abs(pair[0][output] - 0.5))
        found.append(Steering(reference, output, ranked[0][1], middle[1], ranked[-1][1]))
    return found
