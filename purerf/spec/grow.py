"""Growing a tree: stop, choose, divide, go on. This is greedy CART (Breiman et al., 1984).

>>> import purerf as rf
>>> data = rf.regression([[1], [2], [3]], [5, 5, 9])
>>> print(rf.to_text(rf.fit_tree(data, search=rf.literal_search)))
x0 <= 2.5 or missing: 5 (2 samples)
x0 > 2.5: 9 (1 sample)

"Or missing" marks the side that a missing value would take, which here is the heavier one.
"""

from fractions import Fraction

from purerf.spec.choose import choose, cover_of, gain_of
from purerf.spec.data import weight_of
from purerf.spec.keys import optional_child
from purerf.spec.problem import Node, Problem, samples_of
from purerf.spec.questions import Question
from purerf.spec.splits import Split, split_by
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Leaf, Tree, unfold

LEFT, RIGHT = 0, 1


def grow_recursively(problem: Problem, node: Node) -> Tree:
    """The algorithm as a textbook states it."""
    if must_stop(problem, node):
        return leaf_at(problem, node)
    split = choose(problem, node)
    if split is None or gains_too_little(problem, node, split):
        return leaf_at(problem, node)
    left, right = divide(split.question, node)
    return Branch(split.question, grow_recursively(problem, left), grow_recursively(problem, right))


def grow(problem: Problem) -> Tree:
    """The same tree as `grow_recursively` gives from the root, without Python's recursion limit."""

    def step(node: Node) -> Leaf | tuple[Question, Node, Node]:
        if must_stop(problem, node):
            return leaf_at(problem, node)
        split = choose(problem, node)
        if split is None or gains_too_little(problem, node, split):
            return leaf_at(problem, node)
        return split.question, *divide(split.question, node)

    return unfold(step, root_of(problem))


def root_of(problem: Problem) -> Node:
    """The node with all of the samples. It needs a new key, since the tree's key draws the bag."""
    samples = samples_of(problem)
    return Node(samples, weight_of(samples), problem.criterion, optional_child(problem.key, 0))


def must_stop(problem: Problem, node: Node) -> bool:
    """Whether a node is pure, as deep as is allowed, or too small to split."""
    return (
        len({sample.target for sample in node.samples}) == 1
        or node.depth == problem.limits.max_depth
        or len(node.samples) < problem.limits.min_samples_split
    )


def gains_too_little(problem: Problem, node: Node, split: Split) -> bool:
    """Whether the gain is below the limit. By default even zero is enough, because the splits
    below may gain: if y is x0 XOR x1, neither feature helps alone, but together they decide y."""
    if decrease_of(node, split) < Fraction(problem.limits.min_impurity_decrease):
        return True
    return not node.criterion.accepts_gain(gain_of(node, split), weight_of(node.samples))


def decrease_of(node: Node, split: Split) -> Exact:
    """How much a split lowers the impurity of the whole tree: its gain times its node's cover."""
    return weight_of(node.samples) / node.root_weight * gain_of(node, split)


def divide(question: Question, node: Node) -> tuple[Node, Node]:
    """The two children of a node, each with its samples, its criterion, its key and its depth."""
    split, weight, depth = split_by(question, node.samples), node.root_weight, node.depth + 1
    criteria = node.criterion.below(split)
    return (
        Node(split.left, weight, criteria[LEFT], optional_child(node.key, LEFT), depth),
        Node(split.right, weight, criteria[RIGHT], optional_child(node.key, RIGHT), depth),
    )


def leaf_at(problem: Problem, node: Node) -> Leaf:
    """The leaf for a node. Each number in it is its exact value, rounded once."""
    value = node.criterion.leaf_value(node.samples, problem.data.schema.labels)
    return Leaf(tuple(map(float, value)), len(node.samples), cover_of(node, node.samples))
