"""One tree's Shapley values in the cover game, in time proportional to its nodes times its depth.

Let each feature be present with chance t, independently of the others. A feature's Shapley value
is the integral, over t from 0 to 1, of the expected change from making it present (Owen,
"Multilinear Extensions of Games", 1972).

For a fixed t, the game is a random walk down the tree. Suppose that the path to a branch has
asked about the branch's feature before, and that those questions kept a fraction z of the cover.
If the row failed one of them, the feature must be absent, and the walk goes left with chance p,
the left side's fraction of the cover. Otherwise the feature is present with chance s = t / f,
where f = t + z (1 - t), and the walk goes left with chance s a + (1 - s) p, where the row's answer
a is 1 for left and 0 for right. The branch then adds to its feature's expected change

    (the chance of reaching it) * (a - p) z / f^2 * (the left side's mean - the right side's).

The total is a polynomial in t whose degree is less than the number of distinct features on a
path, so Gauss-Legendre quadrature on half that many points integrates it exactly. Every chance
and every mean is a convex combination of earlier ones, so rounding errors add and never multiply.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat
from math import cos, pi
from operator import add, itemgetter, mul, sub
from typing import NamedTuple, TypeAlias

from purerf.fast.explaining.nodes import Contributions, Groups, Recursion, ShapNode, Tip, evaluate

# For each score that is not zero throughout a subtree, its mean at each point for each group.
ScoreMeans: TypeAlias = dict[int, Iterable[float]]

ZEROS = repeat(0.0)


class QuadraturePoint(NamedTuple):
    """A value of t, and its weight in the integral."""

    t: float
    weight: float


class Earlier(NamedTuple):
    """What the path has asked about one feature so far."""

    fraction: float
    """The fraction z of the cover that those questions kept."""
    passed: int
    """A byte for each group, which is 1 if the group followed the path at all of them."""


def cover_contributions(
    root: ShapNode, groups: Groups, points: Sequence[QuadraturePoint]
) -> Contributions:
    """Each list below has an entry for every group at the first point, then at the second..."""
    size, totals = groups.size, dict[tuple[int, int], list[float]]()
    unasked, path = Earlier(1.0, int.from_bytes(b"\1" * size)), dict[int, Earlier]()

    def visit(node: ShapNode, reach: list[float]) -> Recursion[ScoreMeans]:
        if isinstance(node, Tip):
            return {score: repeat(value) for score, value in node.values.items()}
        earlier, (p, q) = path.get(node.feature, unasked), node.fractions()
        passed_left = earlier.passed & int.from_bytes(groups.answers[node.question])
        states = (earlier.passed + passed_left).to_bytes(size)
        chances, factors = _chances_and_factors(points, earlier.fraction, p, q, states)

        # Only a branch needs the chance of reaching it.
        left_is_leaf, right_is_leaf = isinstance(node.left, Tip), isinstance(node.right, Tip)
        left_reach = [] if left_is_leaf and right_is_leaf else list(map(mul, chances, reach))
        path[node.feature] = Earlier(earlier.fraction * p, passed_left)
        left = yield visit(node.left, left_reach)
        path[node.feature] = Earlier(earlier.fraction * q, earlier.passed - passed_left)
        right = yield visit(node.right, [] if right_is_leaf else list(map(sub, reach, left_reach)))
        path[node.feature] = earlier

        means: ScoreMeans = {}
        for score in sorted(left.keys() | right.keys()):
            ones, others = left.get(score, ZEROS), right.get(score, ZEROS)
            old = totals.get((node.feature, score), ZEROS)
            totals[node.feature, score] = [
                total + x * factor * (one - other)
                for total, x, factor, one, other in zip(old, reach, factors, ones, others)
            ]
            means[score] = [b + chance * (a - b) for chance, a, b in zip(chances, ones, others)]
        return means

    evaluate(visit(root, [1.0] * (size * len(points))))
    return {place: _summed_over_points(total, size) for place, total in totals.items()}


def _chances_and_factors(
    points: Sequence[QuadraturePoint], z: float, p: float, q: float, states: bytes
) -> tuple[list[float], list[float]]:
    """The chance of going left, and the point's weight times (a - p) z / f^2, with q = 1 - p.

    A group's state is 0 if it failed an earlier question, or else 1 for right and 2 for left.
    """
    chances, factors = list[float](), list[float]()
    # Given one index, an `itemgetter` would return an item and not a tuple.
    by_group: Callable[[tuple[float, ...]], Iterable[float]]
    by_group = itemgetter(*states) if len(states) > 1 else lambda by_state: [by_state[states[0]]]
    for t, weight in points:
        f = t + z * (1 - t)
        present, scale = t / f, weight * z / (f * f)
        chances += by_group((p, p - present * p, p + present * q))
        factors += by_group((0.0, -p * scale, q * scale))
    return chances, factors


def _summed_over_points(numbers: list[float], size: int) -> list[float]:
    total = numbers[:size]
    for start in range(size, len(numbers), size):
        total = list(map(add, total, numbers[start : start + size]))
    return total


def points_for(root: ShapNode) -> tuple[QuadraturePoint, ...]:
    """Enough points for the most distinct features on any path."""

    def most_features(node: ShapNode, asked: frozenset[int]) -> Recursion[int]:
        if isinstance(node, Tip):
            return len(asked)
        asked |= {node.feature}
        left = yield most_features(node.left, asked)
        return max(left, (yield most_features(node.right, asked)))

    return gauss_legendre((evaluate(most_features(root, frozenset())) + 1) // 2)


@cache
def gauss_legendre(count: int) -> tuple[QuadraturePoint, ...]:
    """Points that integrate, from 0 to 1, every polynomial of degree less than twice the count.

    >>> from purerf.fast.explaining.cover import gauss_legendre
    >>> round(sum(weight * t**3 for t, weight in gauss_legendre(2)), 12)
    0.25
    """
    points = []
    for index in range(count):
        x = cos(pi * (index + 0.75) / (count + 0.5))  # This is near a root of the polynomial.
        for _ in range(6):  # Each step of Newton's method doubles the digits that are right.
            previous, value = 1.0, x
            for degree in range(2, count + 1):
                following = ((2 * degree - 1) * x * value - (degree - 1) * previous) / degree
                previous, value = value, following
            derivative = count * (previous - x * value) / ((1 - x) * (1 + x))
            x -= value / derivative
        points.append(QuadraturePoint((1 + x) / 2, 1 / ((1 - x) * (1 + x) * derivative**2)))
    return tuple(points)
