"""The verdict on one node.

A node is first held to the textbook, in exact arithmetic. If it falls short, it is held to the
same rule on the data as its backend saw them. If it falls short even then, by more than
rounding can explain, it is wrong.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.analysis.scores import rounded
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe
from purerf.check.auditing.gradients import estimates_counts
from purerf.check.auditing.ledgers import Ledger, Node
from purerf.check.auditing.lessons import Lesson
from purerf.check.auditing.rivals import Rivals, same_sides
from purerf.spec.questions import IsMissing
from purerf.spec.search import Split
from purerf.spec.tree import Branch, Leaf

Verdict: TypeAlias = Literal["optimal", "tied", "convention", "rounding", "wrong", "unchecked"]

NOTHING = Fraction(0)


@frozen
class Ruling:
    """A verdict and its grounds. `better` is the split that the textbook would have made."""

    verdict: Verdict
    reason: str = ""
    better: Split[Node] | None = None
    binned: bool = False
    """Whether what was lost is the price of training on bins."""


OPTIMAL, TIED = Ruling("optimal"), Ruling("tied")

# For a node in some ledger: given a margin, whether a rival beats it by more than that.
Beaten: TypeAlias = Callable[[Ledger, Node], Callable[[Fraction], object]]

# From least to most grave. A loss of gain comes between the last two, so that nothing hides it.
_GRAVITY = {"optimal": 0, "tied": 1, "rounding": 2, "convention": 3, "unchecked": 4, "wrong": 6}


@frozen
class Judge:
    """The rules for one tree."""

    lesson: Lesson
    recipe: Recipe
    profile: Profile
    rivals: Rivals
    unsure_stops: str
    """Why a leaf might have been left unsplit, if that is not checked."""

    def count(self, node: Node) -> int:
        """As the backend's limits count."""
        distinct = self.profile.limits_count == "distinct rows"
        return len(set(node[0])) if distinct else self.lesson.ledger.count(node)

    def branch(self, branch: Branch, node: Node, split: Split[Node], depth: int) -> Ruling:
        """Was it allowed to split, is the split legal, and is it among the best?"""
        (question, left, right), ledger = split, self.lesson.ledger
        if not left[0] or not right[0]:
            better = (
                ledger.best(node, self.lesson.features)
                if node[0] and not ledger.is_pure(node)
                else None
            )
            return Ruling("wrong", "it sends every row the same way", better)
        if reason := self._reason_to_stop(node, depth):
            return Ruling("wrong", f"it was split although {reason}")
        if question.feature not in self.lesson.features:
            return Ruling("unchecked", "splits on categories, whose rules are the library's own")
        limits = self._size(node, split), self._weight(split), self._worth(branch, node, split)
        return _gravest(*limits, self._missing_side(node, split), self._optimality(node, split))

    def leaf(self, leaf: Leaf, node: Node, depth: int) -> Ruling:
        """Does it hold the right value, and was it right to stop?"""
        if not node[0]:
            return Ruling("wrong", "no training row reaches it")
        if leaf.count and leaf.count != self.count(node):
            return Ruling("wrong", f"it records {leaf.count} rows, and {self.count(node)} reach it")
        return _gravest(self._value(leaf, node), self._stop(node, depth))

    def _reason_to_stop(self, node: Node, depth: int) -> str:
        if self.recipe.max_depth is not None and depth >= self.recipe.max_depth:
            return f"max_depth is {self.recipe.max_depth}"
        if self.recipe.min_samples_split > 2 and self.count(node) < self.recipe.min_samples_split:
            return f"min_samples_split is {self.recipe.min_samples_split}"
        return ""

    def _size(self, node: Node, split: Split[Node]) -> Ruling:
        least = self.recipe.min_samples_leaf
        if least <= 1 or (size := min(map(self.count, split[1:]))) >= least:
            return OPTIMAL
        reason = f"a side has {size} rows, and min_samples_leaf is {least}"
        if estimates_counts(self.lesson.ledger, node, self.recipe, self.profile):
            return Ruling("convention", f"{reason}, but rows are counted by their hessians")
        return Ruling("wrong", reason)

    def _weight(self, split: Split[Node]) -> Ruling:
        least = self.recipe.min_child_weight
        if not least or (weight := min(map(self.lesson.ledger.weight, split[1:]))) >= least:
            return OPTIMAL
        rows = len(split[1][0]) + len(split[2][0])
        close = least - weight <= self.profile.gain_rounding * (least + rows)
        reason = f"a side weighs {float(weight)}, and min_child_weight is {least}"
        return Ruling("rounding" if close else "wrong", reason)

    def _worth(self, branch: Branch, node: Node, split: Split[Node]) -> Ruling:
        ledger, second_order = self.lesson.ledger, self.recipe.method == "newton"
        if not second_order and ledger.is_pure(node):
            reason = "it was split although its targets are all the same"
            return Ruling("rounding" if self.profile.gain_rounding else "wrong", reason)
        saved = self.recipe.prunes_upward and Branch in (type(branch.left), type(branch.right))
        least = NOTHING if saved else self.rivals.least_gain
        if not (least or second_order) or not (gain := ledger.gain(*split[1:])) < least:
            return OPTIMAL
        if second_order:
            ledger, node = self.lesson.seen(node, False)
            gain = ledger.gain(*ledger.divide(node, branch.question))
        verdict: Verdict = "wrong" if gain + self._margin(ledger, node) < least else "rounding"
        return Ruling(verdict, f"it gains less than the limit of {float(least)}")

    def _missing_side(self, node: Node, split: Split[Node]) -> Ruling:
        (question, left, right), ledger, rule = (
            split,
            self.lesson.ledger,
            self.profile.unseen_missing,
        )
        if rule == "anywhere" or isinstance(question, IsMissing):
            return OPTIMAL
        if rule == "larger or right":
            expected = self.count(left) > self.count(right)
        else:
            expected = ledger.weight(left) >= ledger.weight(right)
        if (
            question.missing_left == expected
            or ledger.divide(node, IsMissing(question.feature))[0][0]
        ):
            return OPTIMAL
        side = "left" if expected else "right"
        return Ruling("wrong", f"it saw no missing value, so by the rule they should go {side}")

    def _optimality(self, node: Node, split: Split[Node]) -> Ruling:
        ledger, rivals, question = self.lesson.ledger, self.rivals, split[0]
        if self.recipe.splitter == "random":
            return Ruling("unchecked", "whether random thresholds were the best of those drawn")
        if self.recipe.method != "newton" and ledger.is_pure(node):
            return OPTIMAL
        best = rivals.first_best(ledger, node, question)
        if (better := rivals.of_branch(ledger, node, split, best, NOTHING)) is None:
            is_first = best is None or (
                same_sides(best, split) and best[0].feature == question.feature
            )
            return OPTIMAL if is_first else TIED

        def beaten(view: Ledger, here: Node) -> Callable[[Fraction], object]:
            chosen = question, *view.divide(here, question)
            if not chosen[1][0] or not chosen[2][0]:  # It parts values that it cannot tell apart.
                return lambda margin: True
            return partial(
                rivals.of_branch, view, here, chosen, rivals.first_best(view, here, question)
            )

        return self._excused(node, beaten, better, "another split gains more")

    def _value(self, leaf: Leaf, node: Node) -> Ruling:
        expected, size = self.lesson.leaf(node)
        if leaf.value == expected:
            return OPTIMAL

        def near(values: Sequence[float]) -> bool:
            error = max(abs(a - b) for a, b in zip(leaf.value, values, strict=True))
            return error <= self.profile.leaf_rounding * rounded(size)

        reason = f"it holds {_numbers(leaf.value)}, and should hold {_numbers(expected)}"
        if near(expected):
            return Ruling("rounding", reason)
        cast = self.lesson.seen_leaf is not None and near(self.lesson.seen_leaf(node))
        return Ruling("convention" if cast else "wrong", reason)

    def _stop(self, node: Node, depth: int) -> Ruling:
        ledger, reason = self.lesson.ledger, "it stopped although a legal split is left"
        if self._reason_to_stop(node, depth) or ledger.is_pure(node):
            return OPTIMAL
        varies = partial(ledger.varies, node)
        if (better := self.rivals.of_leaf(ledger, node, varies, None)) is None:
            return OPTIMAL
        if self.unsure_stops:
            return Ruling("unchecked", self.unsure_stops)
        if self.recipe.method != "newton":  # The backend may have taken the node for a pure one.
            impurity = ledger.impurity(node)
            if not impurity > Fraction(self.profile.smallest_impurity) * ledger.weight(node):
                return Ruling(
                    "convention", f"{reason}, being too little impure for the library", better
                )
            if not impurity > self._margin(ledger, node):
                return Ruling("rounding", f"{reason}, its impurity being lost in rounding", better)
        return self._excused(
            node,
            lambda view, here: partial(self.rivals.of_leaf, view, here, varies),
            better,
            reason,
        )

    def _excused(self, node: Node, beaten: Beaten, better: Split[Node], reason: str) -> Ruling:
        """Conventions first, then rounding, and last the bins, whose price is no fault."""
        for binned in (False, True) if self.recipe.max_bin else (False,):
            view, here = self.lesson.seen(node, binned)
            is_beaten_by = beaten(view, here)
            if not is_beaten_by(NOTHING):
                cause = "the bins" if binned else "the library's casts, gaps or least gain"
                return Ruling(
                    "convention", f"{reason}, which {cause} may have hidden", better, binned
                )
            if not is_beaten_by(self._margin(view, here)):
                return Ruling("rounding", f"{reason}, within rounding", better, binned)
        return Ruling("wrong", reason, better)

    def _margin(self, ledger: Ledger, node: Node) -> Fraction:
        return Fraction(self.profile.gain_rounding) * ledger.scale(node)


def _gravest(*rulings: Ruling) -> Ruling:
    return max(rulings, key=lambda one: max(_GRAVITY[one.verdict], 5 if one.better else 0))


def _numbers(values: Sequence[float]) -> str:
    return ", ".join(map(repr, values))
