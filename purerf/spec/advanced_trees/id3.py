"""ID3: ask about the categorical feature of most information gain, with a child for each value.

A node with many children is stored as a chain of binary questions: is it the first value, if not
is it the second, and so on. A missing value counts as one more value. The chain ends in a leaf
with no samples, which gives the node's own prediction for any new value (Quinlan, 1986).
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.spec.data import Sample, Samples, Value, weight_of
from purerf.spec.grow import leaf_at, must_stop, root_of
from purerf.spec.problem import Node, Problem
from purerf.spec.questions import IsMissing, OneOf, Question
from purerf.spec.splits import values_of
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, Tree, unfold

# A question about one value, and the samples that have that value.
Group: TypeAlias = tuple[Question, Samples]


@frozen
class Chain:
    """A node that is being split many ways, and the groups that it has yet to ask about."""

    node: Node
    groups: Sequence[Group]


def groups_of(samples: Samples, feature: int) -> list[Group]:
    """Group samples by their value of a feature, in ascending order with missing values last."""
    having: dict[Value, list[Sample]] = defaultdict(list)
    for sample in samples:
        having[sample.row[feature]].append(sample)
    groups: list[Group] = [
        (OneOf(feature, frozenset([value])), having[value]) for value in values_of(samples, feature)
    ]
    return [*groups, (IsMissing(feature), having[None])] if None in having else groups


def grow_id3(problem: Problem) -> Tree:
    """Grow until a node is pure, or no feature has two values in it. Ties go to the first feature.

    >>> import purerf as rf
    >>> data = rf.classification([["a"], ["b"]], "xy", ["kind"])
    >>> print(rf.to_text(rf.fit_id3(data, search=rf.literal_search)))
    kind = 'a': 'x' (1 sample)
    kind = 'b': 'y' (1 sample)
    any other kind: 'x' (probability 0.5)
    """

    def entropy_left(groups: Sequence[Group]) -> Exact:
        parts = (weight_of(samples) * problem.criterion.impurity(samples) for _, samples in groups)
        return sum(parts, Fraction(0))

    def step(state: Node | Chain) -> Leaf | tuple[Question, Node | Chain, Node | Chain]:
        if isinstance(state, Node):
            if must_stop(problem, state):
                return leaf_at(problem, state)
            by_feature = (groups_of(state.samples, feature) for feature in problem.features)
            if not (options := [groups for groups in by_feature if len(groups) > 1]):
                return leaf_at(problem, state)
            state = Chain(state, min(options, key=entropy_left))
        if not state.groups:
            return evolve(leaf_at(problem, state.node), count=0, cover=0.0)
        (question, samples), *later_groups = state.groups
        below = evolve(state.node, samples=samples, depth=state.node.depth + 1)
        return question, below, Chain(state.node, later_groups)

    root: Node | Chain = root_of(problem)
    return unfold(step, root)
