"""The other splits that a node could have made: by the definition, and under each `View`."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple, Self

from purerf import tolerance
from purerf.backends.profile import Profile
from purerf.backends.split_rules import RowSums, total_of
from purerf.check.auditing.approximations import TriedThresholds, View, views_at
from purerf.check.auditing.bins import certain_candidates
from purerf.check.auditing.nodes import AuditedNode
from purerf.fast import Candidate, NodeSplit
from purerf.spec.data import Value, as_numbers
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact
from purerf.tolerance import NEAR_MISS


class Alternative(NamedTuple):
    """A split that a node could have made. Its gain is multiplied by the node's weight."""

    question: Question
    gain: Exact
    split: NodeSplit | None = None
    """Its two sides, if they are at hand."""


def highest(found: Sequence[Alternative | None]) -> Alternative | None:
    """The first alternative of highest gain."""
    return max(filter(None, found), key=lambda one: one.gain, default=None)


def is_enough(node: AuditedNode, found: Alternative | None, floor: Exact | None = None) -> bool:
    """Whether the definition allows a split with this gain, and it gains more than `floor`."""
    if found is None or found.gain < node.context.least_gain:
        return False
    return node.accepts_gain(found.gain) and (floor is None or found.gain > floor)


class Alternatives:
    """The searches at one node. The results for each feature are cached, as views repeat them."""

    def __init__(self, node: AuditedNode, parent: Self | None = None) -> None:
        self.node, self.context, self.parent = node, node.context, parent
        self._best_on: dict[int, Alternative | None] = {}
        self._is_gainless: dict[int, bool] = {}
        self._thresholds: dict[int, TriedThresholds] = {}
        self._candidates: dict[int, list[Candidate]] = {}

    @cached_property
    def views(self) -> list[View]:
        return views_at(self.node)

    @cached_property
    def _has_own_gain(self) -> bool:
        """Whether the library's formula for gain differs from the definition's at this node."""
        rules = self.context.growth.rules
        return rules is not None and rules.departs(self.node.site)

    @cached_property
    def _has_own_order(self) -> bool:
        """Whether that formula may also rank the thresholds differently."""
        rules = self.context.growth.rules
        return self._has_own_gain and rules is not None and rules.reorders()

    def gain(self, split: NodeSplit, view: View = View.BASELINE) -> Exact:
        """The gain of any split. A library's subsets are always scored by its own formula."""
        rules, question = self.context.growth.rules, split.question
        is_rescored = isinstance(question, OneOf) or (view >= View.OWN_GAIN and self._has_own_gain)
        if rules is None or not is_rescored:
            return self.context.search.gain(split)
        left = self.context.sums_of(split.left)
        return Fraction(rules.gain(self.node.site, question.feature, left))

    @cached_property
    def best(self) -> Alternative | None:
        """The first best split on any feature, under `View.BASELINE`."""
        return self.best_among(self.node.features)

    def best_among(self, features: Sequence[int]) -> Alternative | None:
        """The same on some features."""
        apart = self.context.by_subsets
        together = [feature for feature in features if feature not in apart] if apart else features
        found = self._searched(together) if together else None
        if found:
            self._best_on[found.question.feature] = found
        return highest([found, *(self.best_on(one) for one in apart if one in features)])

    def best_on(self, feature: int) -> Alternative | None:
        """The same on one feature."""
        if feature not in self._best_on:
            if feature not in self.node.features:
                self._best_on[feature] = None
            elif feature in self.context.by_subsets:
                self._best_on[feature] = self._best_subset(feature)
            else:
                self._best_on[feature] = self._searched([feature])
        return self._best_on[feature]

    def better_than(self, floor: Exact | None, feature: int, view: View) -> Alternative | None:
        """The best split on one feature that a view leaves, if it gains more than `floor`."""
        best = self.best_on(feature)
        if best is None or (view == View.SHORTCUTS and self._is_dropped(feature)):
            return None
        if best.split and self._has_own_gain and not self._has_own_order:
            best = best._replace(gain=self.gain(best.split, view))
        may_be_better = floor is None or best.gain > floor or self._has_own_order
        if may_be_better and not self._survives(best, view):
            best = self._best_threshold(feature, view, floor)
        return best if best and (floor is None or best.gain > floor) else None

    def questions_better_than(self, floor: Exact, feature: int) -> list[Question]:
        """Every threshold, or the best subset, that gains more than `floor` by the definition."""
        best = self.better_than(floor, feature, View.BASELINE)
        if best is None or not self._is_numeric(feature):
            return [best.question] if best else []
        others = self._candidates_from(floor, feature)
        return [best.question, *map(self.thresholds(feature).question, others)]

    def chance_of_enough(self, floor: Exact, feature: int) -> float:
        """At least how likely a random threshold is to be tried, and to gain more than `floor`."""
        if not self._is_numeric(feature) or self.best_on(feature) is None:
            return 0.0
        values = as_numbers([value for value in self.node.values(feature) if value is not None])
        low, high = float(min(values)), float(max(values))
        if not tolerance.float32_resolves(low, high):
            return 0.0
        width = 0.0
        for one in self._candidates_from(floor, feature):
            is_tried = self.thresholds(feature).was_tried(one, self.views[-1])
            if one.above is not None and one.gain > finite_float(floor) and is_tried:
                # Missing values may be sent to only one side, by a coin.
                width += (one.above - one.below) * (1 if one.missing_left is None else 0.5)
        return width / (high - low)

    def thresholds(self, feature: int) -> TriedThresholds:
        return self._thresholds.setdefault(feature, TriedThresholds(self.node, feature))

    def _searched(self, features: Sequence[int]) -> Alternative | None:
        search = self.context.search
        split = search.best(self.node.samples, features)
        if split is None or self.node.is_tried(split):
            return split and Alternative(split.question, search.gain(split), split)
        if len(features) > 1:
            return highest([self.best_on(feature) for feature in features])
        return self._best_tried(features[0])

    def _best_tried(self, feature: int) -> Alternative | None:
        """The best split on a feature, where the library does not try the definition's best."""
        if not self._is_numeric(feature):
            sums = self.node.sums_by_category(feature)
            return self._best_of(feature, _tried_subsets(self.context.profile, sums), sums)
        candidates = self._candidates_from(None, feature)
        most = max((one.gain for one in candidates), default=0)
        near = (one for one in candidates if one.gain >= most - NEAR_MISS * abs(most))
        splits = map(self.node.split, map(self.thresholds(feature).question, near))
        return highest([Alternative(one.question, self.gain(one), one) for one in splits])

    def _is_numeric(self, feature: int) -> bool:
        return self.context.schema.features[feature].kind == "numeric"

    def _best_subset(self, feature: int) -> Alternative | None:
        """The best of the subsets of categories that the library tries."""
        subsets, sums = self.context.growth.subsets, self.node.sums_by_category(feature)
        assert subsets is not None
        return self._best_of(feature, subsets(feature, sums), sums)

    def _best_of(
        self, feature: int, subsets: Iterable[Sequence[Value]], sums: Mapping[Value, RowSums]
    ) -> Alternative | None:
        """The best legal split that sends one of these subsets left. None stands for missing."""
        node, rules = self.node, self.context.growth.rules
        lefts = ((one, total_of([sums[at] for at in one if at in sums])) for one in subsets)
        legal = [(members, left) for members, left in lefts if self._is_large_enough(left)]
        if rules is None or not legal:
            questions = (subset_question(feature, members) for members, _ in legal)
            return highest([Alternative(one, self.gain(node.split(one))) for one in questions])
        gains = [rules.gain(node.site, feature, left) for _, left in legal]
        members, _ = legal[gains.index(max(gains))]
        return Alternative(subset_question(feature, members), Fraction(max(gains)))

    def _is_large_enough(self, left: RowSums) -> bool:
        smaller, least = (
            min(left.size, self.node.sums.size - left.size),
            self.context.limits.min_samples_leaf,
        )
        return smaller >= least and self.node.is_surely_heavy(left.hessian)

    def _survives(self, best: Alternative, view: View) -> bool:
        """Whether a feature's best split is still its best under a view, which saves a search."""
        question = best.question
        if view == View.BASELINE or not self._is_numeric(question.feature):
            return True
        if not isinstance(question, AtMost) or best.split is None or self._has_own_order:
            return False
        is_unknown = view >= View.UNKNOWN_BINS and question.feature in self.context.unknown_bins
        if is_unknown or self.context.limits.splitter == "random":
            return False
        thresholds = self.thresholds(question.feature)
        below, above = self.node.neighbours(best.split) or (question.threshold, inf)
        below = question.threshold if thresholds.edges else below
        candidate = Candidate(below, above, question.missing_left, 0.0, best.split.left)
        return thresholds.was_tried(candidate, view)

    def _best_threshold(self, feature: int, view: View, floor: Exact | None) -> Alternative | None:
        """Go through a feature's thresholds, from the best down, to the first that was tried."""
        thresholds, candidates = self.thresholds(feature), self._candidates_from(floor, feature)
        if view >= View.PRECISION and self._may_draw_too_little(feature, len(candidates)):
            return None
        if view >= View.UNKNOWN_BINS and (bins := self.context.unknown_bins.get(feature)):
            tried = (one for one in candidates if thresholds.was_tried(one, view))
            certain = certain_candidates(list(map(thresholds.after_cast, tried)), bins)
            gains = {one.gain for one in certain}
            candidates = [one for one in candidates if one.gain in gains]
        for candidate in sorted(candidates, key=lambda one: -one.gain):
            if thresholds.was_tried(candidate, view):
                question = thresholds.question(candidate)
                if self._has_own_gain:
                    return Alternative(question, Fraction(candidate.gain))
                return Alternative(question, self.gain(self.node.split(question), view))
        return None

    def _may_draw_too_little(self, feature: int, good_enough: int) -> bool:
        """Whether a random threshold could gain so little that the library would stop."""
        is_random = self.context.limits.splitter == "random"
        has_least_gain = self.context.profile.smallest_gain is not None
        return is_random and has_least_gain and good_enough < len(self._candidates[feature])

    def _candidates_from(self, floor: Exact | None, feature: int) -> list[Candidate]:
        """The legal thresholds that may gain more than `floor`, with the library's gains."""
        if feature not in self._candidates:
            is_unknown = feature in self.context.unknown_bins
            search = self.context.search_without_bins if is_unknown else self.context.search
            found = search.candidates(self.node.samples, feature)
            is_constrained = self.node.direction(AtMost(feature, 0))
            if self._has_own_gain or (self.context.growth.rules and is_constrained):
                found = (self._rescored(feature, candidate) for candidate in found)
            is_alone_tried = self.context.profile.missing_alone
            self._candidates[feature] = [
                one for one in found if is_alone_tried or one.above is not None
            ]
        least = -inf if floor is None else finite_float(floor)
        least -= NEAR_MISS * abs(least)
        return [one for one in self._candidates[feature] if one.gain > least]

    def _rescored(self, feature: int, candidate: Candidate) -> Candidate:
        """The candidate with the library's gain, which is minus infinity if it is out of order."""
        node, rules = self.node, self.context.growth.rules
        assert rules is not None
        question = IsMissing(feature) if candidate.above is None else AtMost(feature, 0)
        left = self.context.sums_of(candidate.left)
        gain = rules.gain(node.site, feature, left, node.direction(question))
        return candidate._replace(gain=gain)

    def _is_dropped(self, feature: int) -> bool:
        """Whether the library found no gain in a feature at some ancestor, and so gave it up."""
        ancestors, ancestor = [], self.parent
        while ancestor is not None and self.context.profile.drops_features:
            ancestors.append(ancestor)
            ancestor = ancestor.parent
        return any(one._may_find_no_gain(feature) for one in reversed(ancestors))

    def _may_find_no_gain(self, feature: int) -> bool:
        if feature not in self._is_gainless:
            floor = self.context.least_gain + self.node.limit_margin(self.context.least_gain)
            found = self.better_than(floor, feature, View.UNKNOWN_BINS)
            self._is_gainless[feature] = found is None and feature in self.node.features
        return self._is_gainless[feature]


def _tried_subsets(profile: Profile, sums: Mapping[Value, RowSums]) -> Iterator[list[Value]]:
    """Of each category alone and each prefix in order of the mean, those that a library tries."""
    present = [category for category in sums if category is not None]
    present.sort(key=lambda one: sums[one].gradient / (sums[one].hessian or 1))
    subsets: list[list[Value]] = [[category] for category in present]
    subsets += ([*present[:size]] for size in range(2, len(present)))
    for members in [*subsets, *([*one, None] for one in subsets if None in sums)]:
        others = sums.keys() - members
        if others and profile.tries(set(members), others, is_categorical=True):
            yield members
    if None in sums and profile.missing_alone:
        yield [None]


def subset_question(feature: int, members: Collection[Value]) -> OneOf:
    """Libraries treat missing as one more category, which is None here."""
    return OneOf(feature, frozenset(one for one in members if one is not None), None in members)
