"""Rivals: the split that a node should have made, whatever features it may have drawn.

A forest's draws are not recorded. But if a node searched k features, then its split is the best
on its own feature, and k - 1 other features offer none better. And if it stopped, k features
offer nothing worthwhile, one of which was enough to end the draw.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from attrs import frozen

from purerf.backends.profile import Profile
from purerf.check.auditing.ledgers import Ledger, Node
from purerf.spec.questions import Question
from purerf.spec.search import Split


@frozen
class Rivals:
    """The features that a tree could use, and how many a node searched."""

    features: Sequence[int]
    drawn: int
    profile: Profile
    least_gain: Fraction

    def first_best(self, ledger: Ledger, node: Node, question: Question) -> Split[Node] | None:
        """Among the features that the node is sure to have searched."""
        searched_all = self.drawn == len(self.features)
        return ledger.best(node, self.features if searched_all else [question.feature])

    def of_branch(
        self,
        ledger: Ledger,
        node: Node,
        chosen: Split[Node],
        best: Split[Node] | None,
        margin: Fraction,
    ) -> Split[Node] | None:
        """A split that gains more than the chosen one by over a margin, given the `first_best`."""
        question = chosen[0]

        def beats(split: Split[Node] | None) -> bool:
            if split is None or not ledger.exceeds(split, chosen):
                return False
            return not margin or ledger.gain(*split[1:]) > ledger.gain(*chosen[1:]) + margin

        if beats(best):
            return best
        needed, better = self.drawn - 1, None
        for feature in self.features if self.drawn < len(self.features) else ():
            if needed and feature != question.feature:
                if beats(split := ledger.best(node, [feature])):
                    better = split
                else:
                    needed -= 1
        return better if needed else None

    def of_leaf(
        self, ledger: Ledger, node: Node, varies: Callable[[int], bool], margin: Fraction | None
    ) -> Split[Node] | None:
        """A split worth making. With no margin, that is by the textbook and not by the profile."""

        def worthwhile(split: Split[Node] | None) -> bool:
            return split is not None and self._is_enough(ledger, split, margin)

        if self.drawn == len(self.features):
            return best if worthwhile(best := ledger.best(node, self.features)) else None
        splits = {feature: ledger.best(node, [feature]) for feature in self.features}
        poor = [feature for feature, split in splits.items() if not worthwhile(split)]
        by_varying = self.profile.draw_ends_at == "varying feature"
        if len(poor) >= self.drawn and any(splits[f] or (by_varying and varies(f)) for f in poor):
            return None
        return next(filter(worthwhile, splits.values()), None)

    def _is_enough(self, ledger: Ledger, split: Split[Node], margin: Fraction | None) -> bool:
        gain, smallest = ledger.gain(*split[1:]), self.profile.smallest_gain
        if margin is not None and smallest is not None:
            return gain > max(self.least_gain, Fraction(smallest)) + margin
        # Where a gain of zero will do, no rounding of a gain can excuse a stop.
        return not gain < self.least_gain + (margin if margin and self.least_gain else 0)


def same_sides(one: Split[Node], other: Split[Node]) -> bool:
    """Whether two splits of a node have the same sums, perhaps swapped, and so the same gain."""
    return one[1][1] in (other[1][1], other[2][1])
