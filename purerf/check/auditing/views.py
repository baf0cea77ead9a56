"""What a library could see of a node's thresholds.

An audit asks whether a library chose the best split. If a better one exists, it then asks whether
the library could have seen it. Each `View` adds one of the library's approximations to those before
it, and the first view that hides every better split is the cause that the report states.

Suppose that the best split separates 16777216 from 16777217, and the library made none. The split
is there under `DEFINITION`. It is gone under `CASTS`, because both numbers are the same float32.
So the node's verdict is a convention, and the gain of that split counts as lost to casts.
"""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from purerf.backends.split_rules import Sums
from purerf.check.auditing.context import Context
from purerf.check.auditing.places import Place
from purerf.fast import Candidate
from purerf.spec.data import Value
from purerf.spec.limits import Placement
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import float32


class View(IntEnum):
    """A library's approximations, in the order in which they are tried as excuses."""

    DEFINITION = 0
    """Every legal split, with its exact gain."""
    OWN_GAIN = 1
    """Splits are scored by the library's formula."""
    CASTS = 2
    """Values that the library cannot tell apart are not separated, and tiny gains are ignored."""
    LIMITS = 3
    """A split that only just meets a limit may have been rounded to the wrong side of it."""
    COUNTS = 4
    """The number of rows on each side is estimated from their hessians."""
    BINS = 5
    """Only some thresholds are edges of bins, and it is not known which."""
    FAULTS = 6
    """The library's known faults hide some splits. This names a fault, and does not excuse it."""


def views_of(context: Context) -> list[View]:
    """The views that can differ from the one before them, for this tree."""
    profile, limits = context.plan.profile, context.task.problem.limits
    has_limits = context.second_order or limits.min_weight_fraction_leaf or limits.monotonic_cst
    casts = profile.single_inputs, profile.smallest_gap, profile.smallest_size
    tosses_coins = limits.splitter == "random" and profile.random_sides == "coin"
    in_use = {
        View.DEFINITION: True,
        View.OWN_GAIN: context.plan.rules,
        View.CASTS: any(casts) or profile.smallest_impurity or profile.smallest_gain is not None,
        View.LIMITS: profile.gain_rounding and has_limits,
        View.COUNTS: profile.limits_count == "hessians" and context.second_order,
        View.BINS: context.task.spreads,
        View.FAULTS: profile.drops_features or tosses_coins,
    }
    return [view for view in View if in_use[view]]


def asks_is_missing(candidate: Candidate) -> bool:
    """The candidate "is it missing?" has no value on its right."""
    return candidate.above is None


class Thresholds:
    """Tests of whether the library certainly tried one feature's candidates at one node."""

    def __init__(self, place: Place, feature: int) -> None:
        self.place, self.feature = place, feature
        self.context, self.profile = place.context, place.context.plan.profile
        bins, is_unknown = self.context.task.problem.bins, feature in self.context.task.spreads
        self.edges = None if bins is None or is_unknown else bins[feature]

    def question(self, candidate: Candidate) -> Question:
        """The question that a candidate stands for. Under bins, `below` is the edge itself."""
        if candidate.above is None:
            return IsMissing(self.feature)
        placement: Placement = "lower" if self.edges else "midpoint"
        threshold = threshold_between(candidate.below, candidate.above, placement)
        return AtMost(self.feature, threshold, bool(candidate.missing_left))

    def after_cast(self, candidate: Candidate) -> Candidate:
        """The candidate with its two values in float32, if the library casts its inputs."""
        if candidate.above is None or not self.profile.single_inputs:
            return candidate
        return candidate._replace(below=float32(candidate.below), above=float32(candidate.above))

    def was_tried(self, candidate: Candidate, view: View) -> bool:
        """Whether a candidate is still there under a view. Unknown bins are tested elsewhere."""
        if view >= View.CASTS and not self._is_told_apart(candidate):
            return False
        if view >= View.LIMITS and not self._is_clear_of_limits(candidate):
            return False
        if view >= View.COUNTS and not self._has_enough_rows(candidate):
            return False
        # A random splitter that tosses a coin for missing values may never set them apart.
        is_random = self.context.task.problem.limits.splitter == "random"
        return not (view == View.FAULTS and is_random and asks_is_missing(candidate))

    def _is_told_apart(self, candidate: Candidate) -> bool:
        """Whether the two values still differ after the cast, near zero, and by the least gap."""
        profile, cast = self.profile, self.after_cast(candidate)
        if cast.above is None or self.edges:
            return True
        below, above = (x * (abs(x) > profile.smallest_size) for x in (cast.below, cast.above))
        if profile.smallest_gap:
            below += profile.smallest_gap
        return above > (float32(below) if profile.single_inputs else below)

    def _is_clear_of_limits(self, candidate: Candidate) -> bool:
        """Whether the limits on weight and order are met by more than rounding."""
        place, question = self.place, self.question(candidate)
        if not self.profile.gain_rounding:
            return True
        if place.weight_limit.least and not place.is_surely_heavy(self._left_weight(candidate)):
            return False
        if self.context.second_order or not place.direction(question):
            return True
        return place.monotone_slack(place.split(question)) > place.value_rounding

    def _has_enough_rows(self, candidate: Candidate) -> bool:
        if self.profile.limits_count != "hessians" or not self.context.second_order:
            return True
        ranges = self.estimated_counts(self.question(candidate), self._left_weight(candidate))
        return any(min(one) >= self.context.task.problem.limits.min_samples_leaf for one in ranges)

    def _left_weight(self, candidate: Candidate) -> float:
        """The weight that limits apply to, which for second order is the sum of the hessians."""
        search = self.context.search
        if self.context.second_order:
            return float(search.derivatives(candidate.left)[1])
        return float(search.weight(candidate.left))

    def estimated_counts(self, question: Question, left_weight: float) -> Sequence[Sequence[float]]:
        """The range of counts that the library may have estimated for a split's smaller side.

        There is a range for each direction in which the library scans the bins to this split.
        """
        plan, place = self.context.plan, self.place
        if plan.rules and self.edges is not None and not isinstance(question, OneOf):
            last_left, missing_left = len(self.edges), False
            if isinstance(question, AtMost):
                last_left = bisect_left(self.edges, question.threshold)
                missing_left = question.missing_left
            return plan.rules.smaller_sides(
                self.feature, self._sums_by_bin, last_left, missing_left
            )
        (size, _, hessian), error = place.site.sums, self._error_of_counts
        smaller = round(size * min(left_weight, hessian - left_weight) / (hessian or 1), 6)
        return [[smaller - error, smaller + error]]

    @cached_property
    def _error_of_counts(self) -> float:
        """Without the bins, all that is known is that each one's count is off by up to a half."""
        binning, rows = self.context.plan.binning, self.place.node.rows
        if len(set(map(self.context.derivatives[1].__getitem__, rows))) == 1:
            return 0  # Equal hessians give exact counts.
        values = len(set(self.place.values(self.feature)))
        return min(values, binning.max_bin if binning else values) / 2

    @cached_property
    def _sums_by_bin(self) -> dict[Value, Sums]:
        edges, values = self.edges or (), self.place.values(self.feature)
        return self.place.sums_by([None if x is None else bisect_left(edges, x) for x in values])
