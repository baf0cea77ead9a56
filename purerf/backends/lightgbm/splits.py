"""How LightGBM scores splits, estimates their counts, and chooses subsets of categories."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from attrs import frozen

from purerf.backends.lightgbm.training import LightGBMFacts
from purerf.backends.split_rules import (
    RowSums,
    Site,
    SplitRules,
    StepBounds,
    certain_prefixes,
    total_of,
)
from purerf.spec.data import Value
from purerf.tolerance import NUDGES


@frozen
class LightGBMRules(SplitRules):
    """The rules of one model on one table."""

    min_data_in_leaf: int
    categories: Mapping[int, Sequence[Value]]
    """For each categorical feature, the categories that have a bin."""
    has_missing: frozenset[int]
    """The features that have a missing value anywhere in the table."""
    omits_first_bin: frozenset[int]
    facts: LightGBMFacts

    def departs(self, site: Site) -> bool:
        return site.bounds != StepBounds()

    def reorders(self) -> bool:
        return self.criterion.reg_alpha > 0

    def score(self, sums: RowSums, step: float, penalty: float) -> float:
        """The gradient is shrunk by the L1 penalty even where a bound reverses the step."""
        return -(2 * self.shrunk(sums.gradient) * step + (sums.hessian + penalty) * step * step)

    def node_score(self, site: Site) -> float:
        """The node's own score ignores its bounds."""
        return super().node_score(site._replace(bounds=StepBounds()))

    def side_penalty(self, feature: int) -> float:
        is_sorted = feature in self.categories and not self._is_one_hot(feature)
        return self.criterion.reg_lambda + (self.facts.cat_l2 if is_sorted else 0)

    def _is_one_hot(self, feature: int) -> bool:
        return len(self.categories[feature]) + 1 <= self.facts.max_cat_to_onehot

    def smaller_sides(
        self,
        feature: int,
        bins: Mapping[int | None, RowSums],
        last_left: int,
        *,
        missing_left: bool,
    ) -> Sequence[Sequence[int]]:
        """A bin's count is estimated from its fraction of the hessians, and rounded.

        The scan from the right sends missing values left. The scan from the left sends them
        right, and is made only if the feature has some. Each adds up the counts that it passes.
        """
        total = total_of(bins.values())

        def passed(nudge: float, *, from_right: bool) -> int:
            counts = {number: _count(sums, total, nudge) for number, sums in bins.items()}
            missing = counts.pop(None, 0)
            right = sum(n for number, n in counts.items() if number and number > last_left)
            if from_right:
                return right
            if feature in self.omits_first_bin:
                return right + missing
            return sum(counts.values()) - right

        def smaller(*, from_right: bool) -> list[int]:
            """Each count of a whole and a half may round its own way, so any total between fits."""
            low, high = (passed(nudge, from_right=from_right) for nudge in NUDGES)
            return [min(count, total.size - count) for count in range(low, high + 1)]

        scans = [True, False] if feature in self.has_missing else [True]
        return [smaller(from_right=one) for one in ([missing_left] if None in bins else scans)]

    def subsets(self, feature: int, sums: Mapping[Value, RowSums]) -> Iterator[Sequence[Value]]:
        """Few categories are tried one at a time. Missing and rare values are never members."""
        family = self._one_hot_subsets if self._is_one_hot(feature) else self._ends
        total = total_of(sums.values())
        binned = {one: sums.get(one, RowSums()) for one in self.categories[feature]}
        low, high = (
            list(family(binned, {one: _count(binned[one], total, nudge) for one in binned}, total))
            for nudge in NUDGES
        )
        return (members for members in low if members in high)

    def _one_hot_subsets(
        self, sums: Mapping[Value, RowSums], counts: Mapping[Value, int], total: RowSums
    ) -> Iterator[list[Value]]:
        least = self.min_data_in_leaf
        return ([one] for one in sums if least <= counts[one] <= total.size - least)

    def _ends(
        self, sums: Mapping[Value, RowSums], counts: Mapping[Value, int], total: RowSums
    ) -> Iterator[list[Value]]:
        """Sort the common categories by their smoothed step, and take up to half from each end."""
        keys = {
            one: sums[one].gradient / (sums[one].hessian + self.facts.cat_smooth or 1)
            for one in sums
            if counts[one] >= self.facts.cat_smooth
        }
        ascending = sorted(keys, key=keys.__getitem__)
        longest = min(self.facts.max_cat_threshold, (len(ascending) + 1) // 2)
        for order in ascending, ascending[::-1]:
            certain = certain_prefixes([keys[one] for one in order], [sums[one] for one in order])
            count, hessian, since_last = 0, 0.0, 0
            for length, one in enumerate(islice(order, longest), start=1):
                count, since_last = count + counts[one], since_last + counts[one]
                hessian += sums[one].hessian
                if count < self.min_data_in_leaf or hessian < self.criterion.min_child_weight:
                    continue
                if total.size - count < max(self.min_data_in_leaf, self.facts.min_data_per_group):
                    break
                if since_last >= self.facts.min_data_per_group:
                    if not certain[length - 1]:  # Later candidates depend on this one.
                        break
                    since_last = 0
                    yield order[:length]


def _count(part: RowSums, total: RowSums, nudge: float) -> int:
    return int(nudge * total.size * part.hessian / (total.hessian or 1) + 0.5)
