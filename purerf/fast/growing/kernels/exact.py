"""The exact step that every kernel ends with: which candidates are legal, and which is best."""

from collections.abc import Sequence
from typing import TypeAlias, cast

from purerf.fast.growing.criteria import Additive
from purerf.fast.growing.kernels.orderings import (
    Cut,
    division_at,
    every_cut,
    in_order_of_ties,
    orderings_of,
)
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Statistics, Sums
from purerf.spec.advanced_trees.monotone import Bounds, direction_of, keeps_order
from purerf.spec.questions import Question

AdditiveProblem: TypeAlias = PreparedProblem[Additive]

# A question, and the sums of its left side.
Proposal: TypeAlias = tuple[Question, Sums]


def is_legal(
    problem: PreparedProblem[Statistics],
    left: Part,
    right: Part,
    bounds: Bounds,
    direction: int = 0,
) -> bool:
    """Whether both sides are large enough, and their values are in the order that is required."""
    statistics = problem.statistics
    if problem.has_size_limits and not (
        problem.is_large_enough(left[1]) and problem.is_large_enough(right[1])
    ):
        return False
    if not (statistics.allows_all or (statistics.allows(left) and statistics.allows(right))):
        return False
    value = statistics.value
    return not direction or keeps_order(
        bounds, direction, value(left, bounds), value(right, bounds)
    )


def has_legal_sums(
    problem: AdditiveProblem, total: Sums, left: Sums, bounds: Bounds, direction: int = 0
) -> bool:
    """`is_legal` for a criterion that does not need the rows."""
    return is_legal(problem, ([], left), ([], total - left), bounds, direction)


def best_division(
    problem: PreparedProblem[Statistics], part: Part, options: Sequence[Proposal], bounds: Bounds
) -> Division | None:
    """The first legal option of highest gain, and its two sides."""
    statistics, limits = problem.statistics, problem.limits
    if isinstance(statistics, Additive):
        best = best_option(cast(AdditiveProblem, problem), part[1], options, bounds)
        return problem.divided(part, *best) if best else None
    divisions = [problem.divided(part, question) for question, _ in options]
    legal = [
        one
        for one in divisions
        if is_legal(problem, *one[1:], bounds, direction_of(one[0], limits.monotonic_cst))
    ]
    return max(legal, key=lambda one: statistics.gain(one[1], one[2], bounds), default=None)


def best_option(
    problem: AdditiveProblem, total: Sums, options: Sequence[Proposal], bounds: Bounds
) -> Proposal | None:
    """The first legal option of highest gain."""
    legal = (
        options
        if problem.allows_all
        else [
            (question, left)
            for question, left in options
            if has_legal_sums(
                problem, total, left, bounds, direction_of(question, problem.limits.monotonic_cst)
            )
        ]
    )
    if len(legal) <= 1:
        return legal[0] if legal else None
    return legal[problem.statistics.first_best(total, [left for _, left in legal], bounds)]


def legal_cuts(
    problem: AdditiveProblem, total: Sums, cuts: Sequence[Cut], bounds: Bounds
) -> list[Cut]:
    """The cuts that `is_legal` accepts."""
    directions = problem.limits.monotonic_cst
    return [
        cut
        for cut in cuts
        if has_legal_sums(
            problem, total, cut[0], bounds, directions[cut[1][0]] if directions else 0
        )
    ]


def best_cut(
    problem: AdditiveProblem, part: Part, features: Sequence[int], cuts: list[Cut], bounds: Bounds
) -> Division | None:
    """The first best of some legal cuts, which come in the order of their orderings."""
    if len(cuts) <= 1:
        return division_at(problem, part, cuts[0]) if cuts else None
    if problem.table.missing_rows:
        cuts = in_order_of_ties(cuts, features)
    best = problem.statistics.first_best(part[1], [cut[0] for cut in cuts], bounds)
    return division_at(problem, part, cuts[best])


def separate_pair(
    problem: AdditiveProblem, part: Part, features: Sequence[int], bounds: Bounds
) -> Division | None:
    """A third of a deep tree's branches have two rows. All splits tie, so the first wins."""
    (one, other), total = part
    for feature in features:
        keys = problem.table.keys[feature]
        if keys[other] < keys[one]:
            one, other = other, one
        if keys[one] < keys[other]:
            cut = problem.row_sums[one], (feature, keys, [one, other], 0, False), 1
            if problem.allows_all or legal_cuts(problem, total, [cut], bounds):
                return division_at(problem, part, cut)
    return None


def try_every_threshold(
    problem: AdditiveProblem, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
) -> Division | None:
    """The kernel for a node in which floats cannot be trusted to rule any threshold out."""
    orderings = orderings_of(problem, part, features)
    cuts = [cut for ordering in orderings for cut in every_cut(problem, ordering)]
    return best_cut(problem, part, features, legal_cuts(problem, part[1], cuts, bounds), bounds)
