"""The best threshold for squared error, Gini impurity and entropy: sort, sweep, decide exactly."""

from collections.abc import Sequence

from purerf.fast.growing.criteria import Entropies, Means
from purerf.fast.growing.kernels import sweeps
from purerf.fast.growing.kernels.exact import best_cut
from purerf.fast.growing.kernels.orderings import cuts_of, division_at, orderings_of
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part
from purerf.spec.monotone import Bounds


class Thresholds:
    """The kernel for one tree."""

    def __init__(self, problem: PreparedProblem[Means]) -> None:
        self.problem, statistics = problem, problem.statistics
        weights, amounts = map(
            problem.repeated, (statistics.float_weights, statistics.float_amounts)
        )
        self.floats = sweeps.FloatRows(statistics, weights, amounts)
        self.sweep = sweeps.sweep_gini if statistics.classes > 2 else sweeps.sweep_amounts
        if isinstance(statistics, Entropies):
            self.sweep = sweeps.sweep_entropy

    def best(
        self, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
    ) -> Division | None:
        """The first best legal threshold on some numeric features."""
        (rows, total), problem = part, self.problem
        if len(rows) == 2:
            return self._separate_pair(part, features)
        contenders = self.sweep(
            self.floats, total, len(rows), orderings_of(problem, rows, features)
        )
        return best_cut(problem, part, features, cuts_of(problem, contenders), bounds)

    def _separate_pair(self, part: Part, features: Sequence[int]) -> Division | None:
        """A third of a deep tree's branches have two rows. All splits tie, so the first wins."""
        (one, other), problem = part[0], self.problem
        row_sums = problem.row_sums
        if problem.has_size_limits and not (
            problem.is_large_enough(row_sums[one]) and problem.is_large_enough(row_sums[other])
        ):
            return None
        for feature in features:
            keys = problem.table.keys[feature]
            if keys[other] < keys[one]:
                one, other = other, one
            if keys[one] < keys[other]:
                ordering = feature, keys, [one, other], 0, False
                return division_at(problem, part, (row_sums[one], ordering, 1))
        return None
