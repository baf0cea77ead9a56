"""What all the nodes of one tree have in common."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from math import fsum, isfinite

from attrs import evolve, frozen

from purerf.backends.plan import Plan
from purerf.backends.split_rules import Sums
from purerf.check.auditing.tasks import Task
from purerf.fast import Node, NodeSearch
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.data import Bag, Value
from purerf.spec.impurity import Criterion
from purerf.spec.support.logarithms import Exact, estimate

ZERO = Fraction(0)


def rational(number: Exact | float) -> Fraction:
    """A gain as a fraction. Only a sum of logarithms is changed, far below a float's precision."""
    return Fraction(number) if isinstance(number, Fraction | float | int) else estimate(number)


@frozen(eq=False, repr=False, slots=False)
class Context:
    """A tree's task, the plan of its model, and the search on its rows."""

    plan: Plan
    task: Task
    searches: Callable[[TrainingProblem], NodeSearch]
    columns: Sequence[Sequence[Value]]

    @cached_property
    def search(self) -> NodeSearch:
        return self.searches(self.task.problem)

    @cached_property
    def search_without_bins(self) -> NodeSearch:
        """A search of every threshold. It takes the same nodes as `search`."""
        problem = self.task.problem
        return self.searches(evolve(problem, bins=None)) if problem.bins else self.search

    @cached_property
    def second_order(self) -> SecondOrder | None:
        """The tree's criterion, if it is that of second-order boosting."""
        criterion = self.task.problem.criterion
        return criterion if isinstance(criterion, SecondOrder) else None

    @cached_property
    def root_weight(self) -> Fraction:
        return self.search.weight(self.search.root)

    @cached_property
    def least_gain(self) -> Fraction:
        """What a split must gain, times its node's weight."""
        decrease = Fraction(self.task.problem.limits.min_impurity_decrease) * self.root_weight
        return max(decrease, Fraction(self.second_order.min_split_gain if self.second_order else 0))

    @cached_property
    def limits_sides(self) -> bool:
        """Whether a split can be illegal although neither of its sides is empty."""
        criterion, limits = self.task.problem.criterion, self.task.problem.limits
        sizes = limits.min_samples_leaf > 1 or limits.min_weight_fraction_leaf
        return bool(
            sizes
            or limits.monotonic_cst
            or type(criterion).allows_side is not Criterion.allows_side
        )

    @cached_property
    def by_subsets(self) -> Sequence[int]:
        """The features that are searched by the library's own subsets of categories."""
        features = enumerate(self.plan.data.schema.features)
        return [at for at, one in features if self.plan.subsets and one.kind != "numeric"]

    @cached_property
    def drawn(self) -> int:
        """How many features each node searched."""
        count = len(self.task.problem.features)
        return min(self.task.problem.limits.max_features or count, count)

    @cached_property
    def derivatives(self) -> tuple[Sequence[float], Sequence[float]]:
        """Each row's weighted gradient and hessian. A plain tree's are its target's, and 1."""
        problem = self.task.problem
        weights, labels = problem.data.weights, problem.data.schema.labels
        if self.second_order:
            pairs = problem.targets
        elif problem.criterion.task == "classification":
            pairs = [(target == labels[-1], 1) for target in problem.targets]
        else:
            pairs = [(target, 1) for target in problem.targets]
        gradients = [weight * pair[0] for weight, pair in zip(weights, pairs)]
        hessians = [weight * pair[1] for weight, pair in zip(weights, pairs)]
        if not isfinite(sum(map(abs, gradients)) + sum(map(abs, hessians))):
            raise OverflowError
        return gradients, hessians

    @cached_property
    def has_exact_hessians(self) -> bool:
        """Multiples of 1/1024, such as whole weights, add up without rounding in any library."""
        return all(hessian * 1024 % 1 == 0 for hessian in set(self.derivatives[1]))

    def sums(self, rows: Bag) -> Sums:
        """The rows' count, and their sums of `derivatives`."""
        gradients, hessians = self.derivatives
        return Sums(len(rows), total(gradients, rows), total(hessians, rows))

    @cached_property
    def root_hessian(self) -> float:
        return total(self.derivatives[1], self.search.root.rows)

    def count(self, node: Node) -> int:
        """A node's size as the library counts it."""
        if self.plan.bagging and self.plan.profile.limits_count == "distinct rows":
            return len(set(node.rows))
        return self.search.count(node)


def total(column: Sequence[float], rows: Bag) -> float:
    """The sum of a column over some rows."""
    return fsum(map(column.__getitem__, rows))
