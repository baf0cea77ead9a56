"""What a library could see of a node's thresholds.

An audit asks whether a library chose the best split. If a better one exists, it then asks whether
the library could have seen it. Each `View` adds one of the library's approximations to those before
it, and the first view that hides every better split is the cause that the report states.

Suppose that the best split separates 16777216 from 16777217, and the library made none. The split
is there under `BASELINE`. It is gone under `PRECISION`, because both numbers are one float32.
So the node's verdict is a convention, and the gain of that split counts as lost to casts.
"""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from attrs import frozen

from purerf.backends.split_rules import RowSums
from purerf.check.auditing.nodes import AuditedNode
from purerf.fast import Candidate, NodeRows
from purerf.spec.data import Number, as_numeric_column
from purerf.spec.limits import Placement
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import float32


class View(IntEnum):
    """A library's approximations, in the order in which they are tried as excuses."""

    BASELINE = 0
    """Every legal threshold with its exact gain, or only the edges of bins that are known. If the
    library has its own subsets of categories, then those, by its own formula."""
    OWN_GAIN = 1
    """Splits are scored by the library's formula."""
    PRECISION = 2
    """Values that the library cannot tell apart are not separated, and tiny gains are ignored."""
    LIMITS = 3
    """A split that only just meets a limit may have been rounded to the wrong side of it."""
    COUNTS = 4
    """The number of rows on each side is estimated from their hessians."""
    UNKNOWN_BINS = 5
    """Only some thresholds are edges of bins, and it is not known which."""
    SHORTCUTS = 6
    """The library is known to skip some splits, and it is known exactly which."""


def views_at(node: AuditedNode) -> list[View]:
    """The views that can differ from the one before them."""
    context, profile = node.context, node.context.profile
    casts = profile.single_inputs, profile.smallest_gap, profile.smallest_size
    tosses_coins = context.limits.splitter == "random" and profile.random_sides == "coin"
    in_use = {
        View.BASELINE: True,
        View.OWN_GAIN: context.growth.rules,
        View.PRECISION: any(casts)
        or profile.smallest_impurity
        or profile.smallest_gain is not None,
        View.LIMITS: profile.gain_rounding and context.limits_sides,
        View.COUNTS: profile.limits_count == "hessians",
        View.UNKNOWN_BINS: context.unknown_bins,
        View.SHORTCUTS: profile.drops_features or tosses_coins,
    }
    return [view for view in View if in_use[view]]


@frozen(eq=False, repr=False, slots=False)
class TriedThresholds:
    """Tests of whether the library certainly tried one feature's candidates at one node."""

    node: AuditedNode
    feature: int

    @cached_property
    def edges(self) -> Sequence[Number] | None:
        """The edges of the feature's bins, if it has bins and they are known."""
        context = self.node.context
        if context.problem.bins is None or self.feature in context.unknown_bins:
            return None
        return context.problem.bins[self.feature]

    def question(self, candidate: Candidate) -> Question:
        """The question that a candidate stands for. Under bins, `below` is the edge itself."""
        if candidate.above is None:
            return IsMissing(self.feature)
        placement: Placement = "lower" if self.edges else "midpoint"
        threshold = threshold_between(candidate.below, candidate.above, placement)
        return AtMost(self.feature, threshold, bool(candidate.missing_left))

    def after_cast(self, candidate: Candidate) -> Candidate:
        """The candidate with its two values in float32, if the library casts its inputs."""
        if candidate.above is None or not self.node.context.profile.single_inputs:
            return candidate
        return candidate._replace(below=float32(candidate.below), above=float32(candidate.above))

    def was_tried(self, candidate: Candidate, view: View) -> bool:
        """Whether a candidate is still there under a view. Unknown bins are tested elsewhere."""
        if view >= View.PRECISION and not self._is_told_apart(candidate):
            return False
        if view >= View.LIMITS and not self._is_clear_of_limits(candidate):
            return False
        if view >= View.COUNTS and not self._has_enough_rows(candidate):
            return False
        # A random splitter that tosses a coin for missing values may never set them apart.
        is_random = self.node.context.limits.splitter == "random"
        return not (view == View.SHORTCUTS and is_random and candidate.above is None)

    def _is_told_apart(self, candidate: Candidate) -> bool:
        """Whether the two values still differ after the cast, near zero, and by the least gap."""
        profile, seen = self.node.context.profile, self.after_cast(candidate)
        if seen.above is None or self.edges:
            return True
        below, above = (
            x if abs(x) > profile.smallest_size else 0 for x in (seen.below, seen.above)
        )
        if profile.smallest_gap:
            below += profile.smallest_gap
        return above > (float32(below) if profile.single_inputs else below)

    def _is_clear_of_limits(self, candidate: Candidate) -> bool:
        """Whether the limits on weight and order are met by more than rounding."""
        node = self.node
        if not node.context.profile.gain_rounding:
            return True
        is_heavy = node.is_surely_heavy(float(node.side_weight(candidate.left)))
        return is_heavy and node.is_surely_in_order(self.question(candidate))

    def _has_enough_rows(self, candidate: Candidate) -> bool:
        context = self.node.context
        if context.profile.limits_count != "hessians":
            return True
        ranges = self.estimated_counts(self.question(candidate), candidate.left)
        return any(min(one) >= context.limits.min_samples_leaf for one in ranges)

    def estimated_counts(self, question: Question, left: NodeRows) -> Sequence[Sequence[float]]:
        """The range of counts that the library may have estimated for a split's smaller side.

        There is a range for each direction in which the library scans the bins to this split.
        """
        rules = self.node.context.growth.rules
        if rules and self.edges is not None and not isinstance(question, OneOf):
            last_left, missing_left = len(self.edges), False
            if isinstance(question, AtMost):
                last_left = bisect_left(self.edges, question.threshold)
                missing_left = question.missing_left
            bins = self._sums_by_bin
            return rules.smaller_sides(self.feature, bins, last_left, missing_left=missing_left)
        (size, _, hessian), weight = self.node.sums, float(self.node.side_weight(left))
        smaller = round(size * min(weight, hessian - weight) / (hessian or 1), 6)
        return [[smaller - self._error_of_counts, smaller + self._error_of_counts]]

    @cached_property
    def _error_of_counts(self) -> float:
        """Without the bins, all that is known is that each one's count is off by up to a half."""
        context, binning = self.node.context, self.node.context.task.binning
        if len(set(map(context.derivatives[1].__getitem__, self.node.rows))) == 1:
            return 0  # Equal hessians give exact counts.
        values = len(set(self.node.values(self.feature)))
        return min(values, binning.max_bin if binning else values) / 2

    @cached_property
    def _sums_by_bin(self) -> dict[int | None, RowSums]:
        edges, values = self.edges or (), as_numeric_column(self.node.values(self.feature))
        return self.node.sums_by([None if x is None else bisect_left(edges, x) for x in values])
