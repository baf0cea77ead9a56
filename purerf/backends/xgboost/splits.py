"""How XGBoost scores splits and chooses subsets of categories."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from purerf.backends.split_rules import Range, Site, SplitRules, Sums, certain_prefixes
from purerf.spec.data import Value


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

    def score(self, sums: Sums, step: float, penalty: float) -> float:
        omitted = 2 * self.criterion.reg_alpha * abs(step) * self.omits_l1
        return super().score(sums, step, penalty) + omitted

    def step(self, sums: Sums, bounds: Range, penalty: float) -> float:
        if self.light_steps_are_zero and sums.hessian < self.criterion.min_child_weight:
            sums = Sums()
        return super().step(sums, bounds, penalty)

    def subsets(self, feature: int, sums: Mapping[Value, Sums]) -> Iterator[Sequence[Value]]:
        """Few categories are tried one at a time. More are sorted, and taken from each end."""
        every = {one: sums.get(one, Sums()) for one in self.categories[feature]}
        if len(every) < self.max_cat_to_onehot:
            yield from (members for one in every for members in ([one], [one, None]))
            return
        keys = {one: self.step(every[one], Range(), self.criterion.reg_lambda) for one in every}
        ascending = sorted(keys, key=keys.__getitem__)
        for order in ascending, ascending[::-1]:
            steps = [keys[one] for one in order]
            certain = certain_prefixes(steps, [every[one] for one in order])
            for length in range(1, min(self.max_cat_threshold, len(order))):
                # Steps of exactly zero stay in the order of their codes.
                if certain[length - 1] or self._are_held_at_zero(every, order[length - 1 :][:2]):
                    yield order[:length]

    def _are_held_at_zero(self, sums: Mapping[Value, Sums], pair: Sequence[Value]) -> bool:
        """Whether two categories have a step of zero by a rule, and not by cancellation."""
        light = self.criterion.min_child_weight * self.light_steps_are_zero
        return all(
            sums[one].hessian <= light * (1 - 1e-5)
            or abs(sums[one].gradient) < self.criterion.reg_alpha * (1 - 1e-5)
            for one in pair
        )
