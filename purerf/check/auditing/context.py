"""What all the nodes of one tree have in common."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import dist, fsum, isfinite
from operator import itemgetter, mul
from statistics import median

from attrs import evolve, frozen

from purerf import tolerance
from purerf.backends.profile import Profile
from purerf.backends.replay import Growth, Replay, TreeTask
from purerf.backends.split_rules import RowSums
from purerf.check.auditing.bins import PossibleBins
from purerf.fast import NodeRows, NodeSearch
from purerf.spec.advanced_trees.parameters import Limits, TrainingProblem
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.boosting.second_order import SecondOrder, gradient_pairs
from purerf.spec.data import Bag, Schema, Value
from purerf.spec.impurity import Criterion
from purerf.spec.support.logarithms import Exact, estimate
from purerf.spec.tree import Leaf

ZERO = Fraction(0)


def rational(number: Exact | float) -> Fraction:
    """A gain as a fraction. Only a sum of logarithms is changed, far below a float's precision."""
    return Fraction(number) if isinstance(number, Fraction | float | int) else estimate(number)


@frozen(eq=False, repr=False, slots=False)
class TreeContext:
    """A tree's task, the replay of its model, and the search on its rows."""

    replay: Replay
    task: TreeTask
    problem: TrainingProblem
    """The task's problem, with the edges of the library's bins as far as they are known."""
    unknown_bins: Mapping[int, PossibleBins]
    """For each numeric feature whose edges are not known, what is certain about them."""
    searches: Callable[[TrainingProblem], NodeSearch]
    columns: Sequence[Sequence[Value]]

    @property
    def limits(self) -> Limits:
        return self.problem.limits

    @property
    def profile(self) -> Profile:
        return self.replay.profile

    @property
    def growth(self) -> Growth:
        return self.replay.growth

    @property
    def schema(self) -> Schema:
        return self.replay.data.schema

    @cached_property
    def search(self) -> NodeSearch:
        return self.searches(self.problem)

    @cached_property
    def search_without_bins(self) -> NodeSearch:
        """A search of every threshold. It takes the same nodes as `search`."""
        return self.searches(evolve(self.problem, bins=None)) if self.problem.bins else self.search

    @cached_property
    def root_weight(self) -> Fraction:
        return self.search.weight(self.search.root)

    @cached_property
    def least_gain(self) -> Fraction:
        """What a split must gain, times its node's weight."""
        least = Fraction(self.limits.min_impurity_decrease) * self.root_weight
        if isinstance(self.problem.criterion, SecondOrder):
            return max(least, Fraction(self.problem.criterion.min_split_gain))
        return least

    @cached_property
    def criterion_limits_sides(self) -> bool:
        """Whether the criterion has a rule of its own for the sides of a split."""
        return type(self.problem.criterion).allows_side is not Criterion.allows_side

    @cached_property
    def limits_sides(self) -> bool:
        """Whether a split can be illegal although neither of its sides is empty."""
        has_sizes = self.limits.min_samples_leaf > 1 or self.limits.min_weight_fraction_leaf > 0
        return has_sizes or bool(self.limits.monotonic_cst) or self.criterion_limits_sides

    @cached_property
    def by_subsets(self) -> Sequence[int]:
        """The features that are searched by the library's own subsets of categories."""
        features = enumerate(self.schema.features)
        return [at for at, one in features if self.growth.subsets and one.kind != "numeric"]

    @cached_property
    def drawn(self) -> int:
        """How many features each node searched."""
        count = len(self.problem.features)
        return min(self.limits.max_features or count, count)

    @property
    def searches_every_feature(self) -> bool:
        return self.drawn == len(self.problem.features)

    @cached_property
    def derivatives(self) -> tuple[Sequence[float], Sequence[float]]:
        """Each row's weighted gradient and hessian. A CART tree's are its target, and 1."""
        problem, weights = self.problem, self.problem.data.weights
        pairs: Sequence[tuple[float, float]]
        if isinstance(problem.criterion, SecondOrder):
            pairs = gradient_pairs(problem)
        elif problem.criterion.task == "classification":
            pairs = [(float(target == self.schema.labels[-1]), 1) for target in problem.targets]
        elif self.schema.targets:  # Only outliers matter here, which are far from the medians.
            centre = list(map(median, columns_of(problem.targets)))
            pairs = [(dist(row, centre), 1) for row in zip(*columns_of(problem.targets))]
        else:
            pairs = [(target, 1) for target in problem.numeric_targets]
        gradients, hessians = (list(map(mul, weights, map(itemgetter(at), pairs))) for at in (0, 1))
        if not isfinite(sum(map(abs, gradients)) + sum(map(abs, hessians))):
            raise OverflowError
        return gradients, hessians

    @cached_property
    def has_exact_hessians(self) -> bool:
        return all(map(tolerance.adds_up_exactly, set(self.derivatives[1])))

    def is_a_label(self, leaf: Leaf) -> bool:
        """Whether a leaf holds only a vote, and by the library's convention may do so."""
        if self.profile.leaves == "labels" and len(leaf.value) > 1:
            return max(leaf.value) == sum(map(abs, leaf.value)) == 1
        return self.growth.keeps_only_labels

    def sums(self, rows: Bag) -> RowSums:
        """The rows' count, and their sums of `derivatives`."""
        gradients, hessians = self.derivatives
        return RowSums(len(rows), total(gradients, rows), total(hessians, rows))

    def sums_of(self, samples: NodeRows) -> RowSums:
        """The same for a node. A second-order search has added those up already."""
        if found := self.search.rounded_derivatives(samples):
            return RowSums(self.search.count(samples), found[0], found[1])
        return self.sums(samples.rows)

    def count(self, samples: NodeRows) -> int:
        """A node's size as the library counts it."""
        if self.replay.bagging and self.profile.limits_count == "distinct rows":
            return len(set(samples.rows))
        return self.search.count(samples)


def total(column: Sequence[float], rows: Bag) -> float:
    """The sum of a column over some rows."""
    return fsum(map(column.__getitem__, rows))
