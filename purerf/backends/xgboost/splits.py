"""How XGBoost scores splits and chooses subsets of categories."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from purerf.backends.split_rules import RowSums, Site, SplitRules, StepBounds, certain_prefixes
from purerf.spec.data import Value
from purerf.tolerance import NUDGES


@frozen
class XGBoostRules(SplitRules):
    """The parameters have XGBoost's names."""

    categories: Mapping[int, Sequence[Value]]
    """For each categorical feature, the category of every code up to the largest in use."""
    max_cat_to_onehot: int
    max_cat_threshold: int
    omits_l1: bool
    """Before version 3.4, the gain leaves out the L1 penalty if steps can be clipped."""
    light_steps_are_zero: bool
    """Before version 3.4, rows that weigh less than `min_child_weight` have a step of zero."""

    def departs(self, site: Site) -> bool:
        return self.omits_l1

    def score(self, sums: RowSums, step: float, penalty: float) -> float:
        omitted = 2 * self.criterion.reg_alpha * abs(step) if self.omits_l1 else 0
        return super().score(sums, step, penalty) + omitted

    def step(self, sums: RowSums, bounds: StepBounds, penalty: float) -> float:
        is_light = self._is_light(sums, min(NUDGES))
        return super().step(RowSums() if is_light else sums, bounds, penalty)

    def _is_light(self, sums: RowSums, nudge: float) -> bool:
        return self.light_steps_are_zero and sums.hessian < self.criterion.min_child_weight * nudge

    def subsets(self, feature: int, sums: Mapping[Value, RowSums]) -> Iterator[Sequence[Value]]:
        """Few categories are tried one at a time. More are sorted, and taken from each end."""
        every = {one: sums.get(one, RowSums()) for one in self.categories[feature]}
        if len(every) < self.max_cat_to_onehot:
            return (members for one in every for members in ([one], [one, None]))
        # Rounding decides whether a category that weighs just `min_child_weight` is light.
        if (
            len({tuple(self._is_light(one, nudge) for one in every.values()) for nudge in NUDGES})
            == 1
        ):
            return self._ends(every, min(NUDGES))
        low, high = (list(self._ends(every, nudge)) for nudge in NUDGES)
        return (members for members in low if members in high)

    def _ends(self, sums: Mapping[Value, RowSums], nudge: float) -> Iterator[Sequence[Value]]:
        l1, l2 = self.criterion.reg_alpha * min(NUDGES), self.criterion.reg_lambda
        # These have a step of exactly zero by a rule, so they stay in the order of their codes.
        zeros = {
            one
            for one, own in sums.items()
            if not own.hessian or self._is_light(own, nudge) or abs(own.gradient) < l1
        }
        steps = {
            one: 0.0 if one in zeros else self.step(sums[one], StepBounds(), l2) for one in sums
        }
        ascending = sorted(steps, key=steps.__getitem__)
        for order in ascending, ascending[::-1]:
            certain = certain_prefixes([steps[one] for one in order], [sums[one] for one in order])
            for length in range(1, min(self.max_cat_threshold, len(order))):
                if certain[length - 1] or {order[length - 1], order[length]} <= zeros:
                    yield order[:length]
