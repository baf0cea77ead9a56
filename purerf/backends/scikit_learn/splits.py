"""How scikit-learn chooses subsets of categories, and how HistGradientBoosting scores splits."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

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

# HistGradientBoosting ignores categories with fewer rows, and smooths the others by as much.
_SUPPORT = 10


def tree_subsets(feature: int, sums: Mapping[Value, RowSums]) -> Iterator[Sequence[Value]]:
    """A tree's prefixes by mean target, as in the specification, but with ties in no set order."""
    means = {one: sums[one].gradient / sums[one].hessian for one in sums if one is not None}
    order = sorted(means, key=means.__getitem__)
    certain = certain_prefixes([means[one] for one in order], [sums[one] for one in order])
    for length in range(1, len(order) + 1):
        if certain[length - 1]:
            yield from (order[:length], [*order[:length], None])


@frozen
class HistogramRules(SplitRules):
    """The rules of HistGradientBoosting."""

    def departs(self, site: Site) -> bool:
        return site.is_root or site.bounds != StepBounds()

    def score(self, sums: RowSums, step: float, penalty: float) -> float:
        """This equals the definition's score only where no bound clips the step."""
        return -sums.gradient * step

    def node_score(self, site: Site) -> float:
        """The root is taken to have a step of zero, so it is split even at a loss."""
        return 0.0 if site.is_root else super().node_score(site)

    def subsets(self, feature: int, sums: Mapping[Value, RowSums]) -> Iterator[Sequence[Value]]:
        """Sort the common categories, with missing as one, and take up to half from each end."""
        total = total_of(sums.values())
        counts = {one: sums[one].hessian * total.size / (total.hessian or 1) for one in sums}
        is_even = all(one.hessian == one.size for one in sums.values())
        # Rounding decides whether a category with just enough rows takes part.
        low, high = (
            list(_ends({one: sums[one] for one in sums if counts[one] * nudge >= _SUPPORT}))
            for nudge in ((1, 1) if is_even else NUDGES)
        )
        return (members for members in low if members in high)


def _ends(sums: Mapping[Value, RowSums]) -> Iterator[list[Value]]:
    keys = {one: sums[one].gradient / (sums[one].hessian + _SUPPORT) for one in sums}
    ascending, half = sorted(keys, key=keys.__getitem__), (len(keys) + 1) // 2
    for order, longest in ((ascending, half), (ascending[::-1], half - 1)) if len(keys) > 1 else ():
        certain = certain_prefixes([keys[one] for one in order], [sums[one] for one in order])
        yield from (order[:length] for length in range(1, longest + 1) if certain[length - 1])
