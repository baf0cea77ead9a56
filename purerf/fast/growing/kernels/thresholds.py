"""The best threshold for a criterion whose leaves hold means: sort, sweep, decide exactly."""

from collections.abc import Sequence
from functools import partial
from math import inf

from purerf.fast.growing.criteria import Means
from purerf.fast.growing.kernels import refinements, sweeps
from purerf.fast.growing.kernels.exact import best_cut, legal_cuts, separate_pair
from purerf.fast.growing.kernels.orderings import cuts_of, division_at, orderings_of
from purerf.fast.growing.logarithms import Entropies
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part
from purerf.spec.advanced_trees.monotone import Bounds

# From this many rows times features, it pays to prepare a node for `sweep_equal_weights`.
EQUAL_WEIGHTS_FROM = 100


class Thresholds:
    """The kernel for one tree."""

    def __init__(self, problem: PreparedProblem[Means]) -> None:
        self.problem, statistics = problem, problem.statistics
        weights, amounts = map(
            problem.repeated, (statistics.float_weights, statistics.float_amounts)
        )
        self.is_refined = refinements.needs_refinement(problem)
        refinement_for = partial(refinements.refinement_for, problem) if self.is_refined else None
        self.floats = sweeps.FloatRows(
            statistics, weights, amounts, refinement_for, [0.0] * len(weights)
        )
        self.sweep = sweeps.sweep_gini if statistics.classes > 2 else sweeps.sweep_amounts
        if isinstance(statistics, Entropies) and not self.is_refined:
            self.sweep = sweeps.sweep_entropy
        is_plain = self.sweep is sweeps.sweep_amounts and not self.is_refined
        has_equal_weights = statistics.weight_divisor == 1 and not problem.repeats
        self.equal_weights_from = EQUAL_WEIGHTS_FROM if is_plain and has_equal_weights else inf

    def best(
        self, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
    ) -> Division | None:
        """The first best legal threshold on some numeric features."""
        (rows, total), problem = part, self.problem
        if len(rows) == 2:
            return separate_pair(problem, part, features, bounds)
        orderings = orderings_of(problem, part, features)
        if len(rows) * len(orderings) >= self.equal_weights_from:
            contenders, floor = sweeps.sweep_equal_weights(self.floats, total, rows, orderings)
        else:
            contenders, floor = self.sweep(self.floats, total, len(rows), orderings, bounds)
        cuts = cuts_of(problem, contenders, floor)
        if self.is_refined:
            cuts = legal_cuts(problem, total, cuts, bounds)
        if len(cuts) == 1:
            return division_at(problem, part, cuts[0])
        return best_cut(problem, part, features, cuts, bounds)
