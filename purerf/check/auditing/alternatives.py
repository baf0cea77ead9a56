"""The splits that a node could have made, first by the definition and then as its library saw them.

Each `View` includes those before it, and leaves only the splits that the library certainly tried.
A node is excused by the first view under which nothing beats it, so the stated cause is the one
that was tested.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from math import inf, isclose
from typing import NamedTuple

from purerf.backends.split_rules import Sums, total_of
from purerf.check.auditing.bins import certain_candidates
from purerf.check.auditing.places import Context, Place
from purerf.fast import Candidate, Split
from purerf.spec.arithmetic import finite_float, float32
from purerf.spec.data import Number, Value
from purerf.spec.limits import Placement
from purerf.spec.logarithms import Exact
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.splits import threshold_between


class View(IntEnum):
    DEFINITION = 0
    OWN_GAIN = 1
    """Splits are scored by the library's formula."""
    CASTS = 2
    """Values that the library cannot tell apart are not separated."""
    LIMITS = 3
    """A split that only just meets a limit may have been rounded past it."""
    COUNTS = 4
    """The rows on each side are estimated from their hessians."""
    BINS = 5
    """Only some thresholds are edges of bins."""
    FAULTS = 6
    """The library's known faults hide some splits. This explains a finding, and excuses none."""


class Alternative(NamedTuple):
    question: Question
    gain: Exact
    split: Split | None = None
    """Its two sides, if they are at hand."""


def views_of(context: Context) -> list[View]:
    """The views that can differ from the one before them, for this tree."""
    plan, profile, limits = context.plan, context.plan.profile, context.task.problem.limits
    has_limits = context.second_order or limits.min_weight_fraction_leaf or limits.monotonic_cst
    casts = profile.single_inputs, profile.smallest_gap, profile.smallest_size
    in_use = {
        View.DEFINITION: True,
        View.OWN_GAIN: plan.rules,
        View.CASTS: any(casts) or profile.smallest_impurity or profile.smallest_gain is not None,
        View.LIMITS: profile.gain_rounding and has_limits,
        View.COUNTS: profile.limits_count == "hessians" and context.second_order,
        View.BINS: context.task.spreads,
        View.FAULTS: profile.drops_features
        or (limits.splitter == "random" and profile.random_sides == "coin"),
    }
    return [view for view in View if in_use[view]]


class Alternatives:
    """The search at one node. Results for single features are kept, since views repeat them."""

    def __init__(self, place: Place) -> None:
        self.place, self.context = place, place.context
        self._best_on: dict[int, Alternative | None] = {}
        self._candidates: dict[int, list[Candidate]] = {}
        self._bin_sums: dict[int, dict[Value, Sums]] = {}

    @cached_property
    def views(self) -> list[View]:
        return views_of(self.context)

    def defined(self, feature: int) -> Alternative | None:
        """The best split on one feature by the definition, or by a library's subsets."""
        if feature not in self._best_on:
            self._best_on[feature] = self._defined(feature)
        return self._best_on[feature]

    @cached_property
    def _departs(self) -> bool:
        rules = self.context.plan.rules
        return rules is not None and rules.departs(self.place.site)

    def gain(self, split: Split, view: View) -> Exact:
        """The gain of any split of this node."""
        rules, question = self.context.plan.rules, split.question
        if rules is None or not (isinstance(question, OneOf) or (view and self._departs)):
            return self.context.search.gain(split)
        left = self.context.sums(split.left.rows)
        return Fraction(rules.gain(self.place.site, question.feature, left))

    def best(self, features: Sequence[int]) -> Alternative | None:
        """The first best split on some features by the definition, or by a library's subsets."""
        by_subsets = [feature for feature in self.context.by_subsets if feature in features]
        if by_subsets:
            features = [feature for feature in features if feature not in by_subsets]
        split = self.context.search.best(self.place.node, features) if features else None
        found = split and Alternative(split.question, self.context.search.gain(split), split)
        if by_subsets:
            found = highest([found, *map(self.defined, by_subsets)])
        if found:
            self._best_on[found.question.feature] = found
        return found

    def above(self, feature: int, view: View, floor: Exact | None) -> Alternative | None:
        """The best split on one feature that a view leaves, if it gains more than `floor`."""
        best = self.defined(feature)
        if best is None or (view == View.FAULTS and self._is_dropped(feature)):
            return None
        may_exceed = floor is None or best.gain > floor or self._departs
        if may_exceed and self._needs_search(best, view):
            best = self._best_threshold(
                feature, view, -inf if floor is None else finite_float(floor)
            )
        return best if best and (floor is None or best.gain > floor) else None

    def questions_above(self, feature: int, floor: Exact) -> list[Question]:
        """Every threshold, or the best subset, that gains more than `floor` by the definition."""
        best = self.above(feature, View.DEFINITION, floor)
        if best is None or self.context.plan.data.schema.features[feature].kind != "numeric":
            return [best.question] if best else []
        near = finite_float(floor) - 1e-12 * abs(finite_float(floor))
        candidates = self.context.search.candidates(self.place.node, feature)
        return [best.question, *(self._question(feature, c) for c in candidates if c.gain >= near)]

    def _defined(self, feature: int) -> Alternative | None:
        if feature not in self.place.features:
            return None
        if feature not in self.context.by_subsets:
            return self.best([feature])
        subsets = self.context.plan.subsets
        assert subsets is not None
        sums = self.place.sums_by(self.place.values(feature))
        return highest([self._subset(feature, members, sums) for members in subsets(feature, sums)])

    def _subset(
        self, feature: int, members: Sequence[Value], sums: dict[Value, Sums]
    ) -> Alternative | None:
        place, rules = self.place, self.context.plan.rules
        left = total_of(sums[member] for member in members if member in sums)
        smaller = min(left.size, place.site.sums.size - left.size)
        if smaller < max(self.context.task.problem.limits.min_samples_leaf, 1):
            return None
        if not self._is_surely_heavy(left.hessian):
            return None
        question = OneOf(feature, frozenset(members) - {None}, None in members)
        if rules is None:
            return Alternative(question, self.gain(place.split(question), View.DEFINITION))
        return Alternative(question, Fraction(rules.gain(place.site, feature, left)))

    def _needs_search(self, best: Alternative, view: View) -> bool:
        """Whether a view may leave another best threshold than the definition's."""
        question, task = best.question, self.context.task
        if self.context.plan.data.schema.features[question.feature].kind != "numeric" or not view:
            return False
        if not isinstance(question, AtMost) or best.split is None or self._departs:
            return True
        if question.feature in task.spreads or task.problem.limits.splitter == "random":
            return True
        below, above = self.place.neighbours(best.split) or (question.threshold, inf)
        if self._edges(question.feature):
            below = question.threshold
        one = Candidate(below, above, question.missing_left, 0.0, best.split.left)
        return not self._is_tried(question.feature, one, view)

    def _best_threshold(self, feature: int, view: View, floor: float) -> Alternative | None:
        spread = self.context.task.spreads.get(feature)
        near = floor - 1e-9 * abs(floor)  # Gains are floats here, and are then made exact.
        if feature not in self._candidates:
            self._candidates[feature] = self._numeric_candidates(feature)
        candidates = [one for one in self._candidates[feature] if one.gain > near]
        if view >= View.CASTS and self._may_draw_too_little(feature, len(candidates)):
            return None
        if spread and view >= View.BINS:
            seen = [self._as_seen(one) for one in candidates if self._is_tried(feature, one, view)]
            gains = {one.gain for one in certain_candidates(seen, spread)}
            candidates = [one for one in candidates if one.gain in gains]
        for one in sorted(candidates, key=lambda one: -one.gain):
            if self._is_tried(feature, one, view):
                question = self._question(feature, one)
                if self._departs:
                    return Alternative(question, Fraction(one.gain))
                return Alternative(question, self.gain(self.place.split(question), view))
        return None

    def _may_draw_too_little(self, feature: int, enough: int) -> bool:
        """Whether a random threshold could gain so little that the library would stop."""
        is_random = self.context.task.problem.limits.splitter == "random"
        has_least_gain = self.context.plan.profile.smallest_gain is not None
        return is_random and has_least_gain and enough < len(self._candidates[feature])

    def _numeric_candidates(self, feature: int) -> list[Candidate]:
        """All legal thresholds, with the library's own gains."""
        place, rules = self.place, self.context.plan.rules
        candidates = list(self.context.search.candidates(place.node, feature))
        direction = place.direction(AtMost(feature, 0))
        if rules is None or not (self._departs or direction):
            return candidates

        def rescored(one: Candidate) -> Candidate:
            if one.above is not None and not self._departs:
                return one
            order = place.direction(IsMissing(feature)) if one.above is None else direction
            left = Sums(0, *map(float, self.context.search.derivatives(one.left)))
            return one._replace(gain=rules.gain(place.site, feature, left, order))

        return list(map(rescored, candidates))

    def _question(self, feature: int, one: Candidate) -> Question:
        if one.above is None:
            return IsMissing(feature)
        placement: Placement = "lower" if self._edges(feature) else "midpoint"
        threshold = threshold_between(one.below, one.above, placement)
        return AtMost(feature, threshold, one.missing_left is not False)

    def _left_weight(self, one: Candidate) -> float:
        search = self.context.search
        if self.context.second_order:
            return float(search.derivatives(one.left)[1])
        return float(search.weight(one.left))

    def _edges(self, feature: int) -> Sequence[Number] | None:
        bins = self.context.task.problem.bins
        return None if bins is None else bins[feature]

    def _is_tried(self, feature: int, one: Candidate, view: View) -> bool:
        return all(test(feature, one) for test in self._tests(view))

    def _tests(self, view: View) -> Iterator[Callable[[int, Candidate], bool]]:
        profile = self.context.plan.profile
        if view >= View.CASTS:
            yield self._is_told_apart
        if view >= View.LIMITS and profile.gain_rounding:
            yield self._is_clear_of_limits
        if view >= View.COUNTS and profile.limits_count == "hessians":
            yield self._has_enough_rows
        if view == View.FAULTS and self.context.task.problem.limits.splitter == "random":
            yield lambda feature, one: one.above is not None

    def _as_seen(self, one: Candidate) -> Candidate:
        if one.above is None or not self.context.plan.profile.single_inputs:
            return one
        return one._replace(below=float32(one.below), above=float32(one.above))

    def _is_told_apart(self, feature: int, one: Candidate) -> bool:
        if one.above is None or self._edges(feature):
            return True
        profile = self.context.plan.profile
        seen = (float32(x) if profile.single_inputs else x for x in (one.below, one.above))
        below, above = (0 if abs(x) <= profile.smallest_size else x for x in seen)
        if profile.smallest_gap:
            below += profile.smallest_gap
        return bool(above > (float32(below) if profile.single_inputs else below))

    def _is_clear_of_limits(self, feature: int, one: Candidate) -> bool:
        place, context = self.place, self.context
        if not self._is_surely_heavy(self._left_weight(one)):
            return False
        if context.second_order or not place.direction(question := self._question(feature, one)):
            return True
        return place.monotone_slack(place.split(question)) > place.value_rounding

    def _is_surely_heavy(self, left_weight: float) -> bool:
        """Whether both sides meet the limit on weight, even after the library's rounding."""
        least, doubt = weight_limit(self.place)
        lighter = min(left_weight, self.place.site.sums.hessian - left_weight)
        return not least or lighter >= least + doubt

    def _has_enough_rows(self, feature: int, one: Candidate) -> bool:
        least = self.context.task.problem.limits.min_samples_leaf
        scans = self.estimated_counts(self._question(feature, one), self._left_weight(one))
        return any(min(counts) >= least for counts in scans)

    def estimated_counts(
        self, question: Question, left_hessian: float
    ) -> Sequence[Sequence[float]]:
        """What a library that counts by hessians may take a split's smaller side to hold.

        There is a list of possibilities for each way in which it may have reached the split.
        """
        plan, feature = self.context.plan, question.feature
        edges, (size, _, hessian) = self._edges(feature), self.place.site.sums
        if isinstance(question, OneOf):
            doubt = len(set(self.place.values(feature))) / 2
        elif plan.rules and edges is not None:
            last_left, missing_left = len(edges), False
            if isinstance(question, AtMost):
                last_left, missing_left = (
                    bisect_left(edges, question.threshold),
                    question.missing_left,
                )
            return plan.rules.smaller_sides(
                feature, self._sums_by_bin(feature), last_left, missing_left
            )
        else:  # Each bin's count is rounded, and so is off by up to a half.
            doubt = min(size, plan.binning.max_bin if plan.binning else size) / 2
        if isclose(hessian, size * self.context.derivatives[1][self.place.node.rows[0]]):
            doubt = 0  # The hessians are all equal, so the counts are exact.
        smaller = round(size * min(left_hessian, hessian - left_hessian) / (hessian or 1), 6)
        return [[smaller - doubt, smaller + doubt]]

    def _sums_by_bin(self, feature: int) -> dict[Value, Sums]:
        if feature not in self._bin_sums:
            edges, values = self._edges(feature) or (), self.place.values(feature)
            bins = [None if value is None else bisect_left(edges, value) for value in values]
            self._bin_sums[feature] = self.place.sums_by(bins)
        return self._bin_sums[feature]

    def _is_dropped(self, feature: int) -> bool:
        """Whether the library may have found no gain in a feature at some ancestor."""
        if not self.context.plan.profile.drops_features:
            return False
        least = self.context.least_gain
        for ancestor in list(self.place.lineage())[:0:-1]:
            if feature not in ancestor.gainless:
                floor = least + ancestor.margin(least)
                found = Alternatives(ancestor).above(feature, View.BINS, floor)
                ancestor.gainless[feature] = found is None and feature in ancestor.features
            if ancestor.gainless[feature]:
                return True
        return False


def highest(found: Sequence[Alternative | None]) -> Alternative | None:
    """The first alternative of highest gain."""
    return max(filter(None, found), key=lambda one: one.gain, default=None)


def weight_limit(place: Place) -> tuple[float, float]:
    """The least weight of a side, and how far rounding may move a side's weight.

    Sums of multiples of 1/1024 are exact, so a limit that they meet exactly is met.
    """
    context = place.context
    if context.second_order:
        least = context.second_order.min_child_weight
    else:
        least = context.task.problem.limits.min_weight_fraction_leaf * float(context.root_weight)
    if not least or (context.second_order and context.has_exact_hessians):
        return least, 0.0
    scale = least + place.probability_error + place.site.sums.hessian * 1e-3
    return least, context.plan.profile.gain_rounding * scale
