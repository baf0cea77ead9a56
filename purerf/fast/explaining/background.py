"""One tree's Shapley values in the background game, leaf by leaf.

Take one row, one background row and one leaf. A feature on the leaf's path *fails* for a row if
the row leaves the path at some question about it. The mixed row reaches the leaf exactly when the
m features that fail for the background row are present, and the n that fail for the row itself
are absent. So if one feature fails for both, the leaf contributes nothing. Otherwise, revealing
the features in a random order gains the leaf's value at one of the m with chance 1 / (m C), and
loses it at one of the n with chance 1 / (n C), where C is (m + n) choose m.

Only the sets of failing features matter, so rows that have the same set are treated together.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from math import comb

from purerf.fast.explaining.nodes import Contributions, Groups, Recursion, ShapNode, Tip, evaluate


def background_contributions(
    root: ShapNode, groups: Groups, background: Groups, weights: Sequence[float]
) -> Contributions:
    """`weights` are those of the background's groups, and add up to 1."""
    totals: Contributions = {}

    def visit(
        node: ShapNode, path: list[int], own: list[int], others: list[int]
    ) -> Recursion[None]:
        """For each group, bit i of `own` or `others` is set if the feature `path[i]` fails."""
        if isinstance(node, Tip):
            if node.values:
                _add_leaf(totals, node, path, own, _weight_by_set(others, weights))
            return
        path = path if node.feature in path else [*path, node.feature]
        bit = 1 << path.index(node.feature)
        for side, answer in (node.left, 1), (node.right, 0):
            failing = [
                [old if given == answer else old | bit for old, given in zip(sets, answers)]
                for sets, answers in (
                    (own, groups.answers[node.question]),
                    (others, background.answers[node.question]),
                )
            ]
            yield visit(side, path, *failing)

    evaluate(visit(root, [], [0] * groups.size, [0] * background.size))
    return totals


def _weight_by_set(sets: Sequence[int], weights: Sequence[float]) -> dict[int, float]:
    total: dict[int, float] = defaultdict(float)
    for failing, weight in zip(sets, weights):
        total[failing] += weight
    return total


def _add_leaf(
    totals: Contributions, leaf: Tip, path: list[int], own: list[int], others: dict[int, float]
) -> None:
    members = {failing: _members(failing) for failing in {*own, *others}}
    chances: dict[int, list[float]] = {}
    for absent in set(own):
        by_feature, loss, n = [0.0] * len(path), 0.0, len(members[absent])
        for present in [present for present in others if not present & absent]:
            gained, lost = _chances(len(members[present]), n)
            loss += others[present] * lost
            gain = others[present] * gained
            for position in members[present]:
                by_feature[position] += gain
        for position in members[absent]:
            by_feature[position] = -loss
        chances[absent] = by_feature
    for feature, column in zip(path, zip(*map(chances.__getitem__, own))):
        for score, value in leaf.values.items():
            old = totals.get((feature, score), repeat(0.0))
            totals[feature, score] = [total + value * x for total, x in zip(old, column)]


def _members(bits: int) -> list[int]:
    return [position for position in range(bits.bit_length()) if bits >> position & 1]


@cache
def _chances(m: int, n: int) -> tuple[float, float]:
    """The chance of gaining the leaf at one of the m features, and of losing it at one of the n."""
    orders = comb(m + n, m)
    return 1 / (m * orders) if m else 0.0, 1 / (n * orders) if n else 0.0
