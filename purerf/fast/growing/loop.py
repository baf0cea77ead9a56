"""The loop that grows a whole tree: `spec.grow` and `best_first`, on rows and their sums."""

from collections.abc import Callable
from fractions import Fraction
from hashlib import shake_128
from heapq import heappop, heappush
from math import isclose
from struct import Struct
from typing import TypeAlias

from attrs import frozen

from purerf.fast.growing.problem import Division, as_key
from purerf.fast.growing.search import TreeSearch
from purerf.fast.growing.statistics import Part, Sums
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import UNBOUNDED, Bounds
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.solution import needs_gains
from purerf.spec.keys import words
from purerf.spec.questions import Question
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, Tree, from_preorder

# A child's key is its parent's, followed by its side as a little-endian index.
LEFT, RIGHT = bytes([0, 0, 0, 0]), bytes([1, 0, 0, 0])

# These two are bare tuples because the loop makes one for every node.
# A pending node is its part, its path, and its monotone bounds. The path is the bytes of its key.
# It grows by one side for each level, so it also gives the node's depth and its place in the tree.
Pending: TypeAlias = tuple[Part, bytes, Bounds]

# A node's question, its two children, and its gain times its weight if anything needs that.
Expansion: TypeAlias = tuple[Question, Pending, Pending, Exact | None]

# A function that splits a node, or returns None if the node is a leaf.
Expand: TypeAlias = Callable[[Pending], Expansion | None]


@frozen
class GrownTree:
    """A tree, and what boosting needs to know about it, in preorder."""

    tree: Tree
    gains: list[Exact]
    """Each branch's gain times its weight, if the problem needs gains."""
    leaf_rows: list[RowList]


def grow(problem: TrainingProblem, search: TreeSearch) -> GrownTree:
    """The tree before pruning and renewal."""
    root_path = bytes(problem.key or b"") + LEFT  # The root's key is child 0 of the tree's key.
    root: Pending = search.problem.root, root_path, UNBOUNDED
    expand = _expander(problem, search, root_path)
    if problem.limits.max_leaf_nodes is not None:
        expand = _best_first(expand, root, problem.limits.max_leaf_nodes)
    nodes: list[Leaf | Question] = []
    gains, leaf_rows, pending = [], [], [root]
    while pending:
        part, _, bounds = node = pending.pop()
        rows, _ = part
        if len(rows) > 1 and (expansion := expand(node)):
            question, left, right, weighted_gain = expansion
            nodes.append(question)
            pending += right, left
            if weighted_gain is not None:
                gains.append(weighted_gain)
        else:
            nodes.append(search.leaf(part, bounds))
            leaf_rows.append(rows)
    return GrownTree(from_preorder(nodes), gains, leaf_rows)


def _expander(problem: TrainingProblem, search: TreeSearch, root_path: bytes) -> Expand:
    """Stop, choose and divide, with all that depends only on the tree worked out once."""
    limits, statistics, criterion = problem.limits, search.problem.statistics, problem.criterion
    choose, is_pure, count_field = _chooser(problem, search), search.is_pure, statistics.mask
    longest_path = -1 if limits.max_depth is None else len(root_path) + len(LEFT) * limits.max_depth
    least_count = max(limits.min_samples_split, 2 * limits.min_samples_leaf)
    least_gain = Fraction(limits.min_impurity_decrease) * search.root_weight
    may_refuse = least_gain > 0 or not statistics.accepts_all
    wants_gain = may_refuse or needs_gains(problem) or limits.max_leaf_nodes is not None

    def is_enough(weighted_gain: Exact, sums: Sums) -> bool:
        weight = statistics.weight(sums) * statistics.weight_unit
        gain = 1 / weight * weighted_gain
        return weighted_gain >= least_gain and criterion.accepts_gain(gain, weight)

    def expand(node: Pending) -> Expansion | None:
        part, path, bounds = node
        rows, sums = part
        count = sums & count_field  # The lowest field of the packed sums.
        if len(path) == longest_path or count < least_count or is_pure(rows):
            return None
        if not (division := choose(part, bounds, path)):
            return None
        question, left, right = division
        weighted_gain, left_bounds, right_bounds = None, bounds, bounds
        if wants_gain:
            weighted_gain = statistics.gain(left, right, bounds)
            if may_refuse and not is_enough(weighted_gain, sums):
                return None
        if limits.monotonic_cst:
            left_bounds, right_bounds = search.child_bounds(division, bounds)
        left_node, right_node = (
            (left, path + LEFT, left_bounds),
            (right, path + RIGHT, right_bounds),
        )
        return question, left_node, right_node, weighted_gain

    return expand


def _chooser(
    problem: TrainingProblem, search: TreeSearch
) -> Callable[[Part, Bounds, bytes], Division | None]:
    """`spec.choose.choose`. The rest of a permutation is drawn only if its start cannot split."""
    kernel, features, has_key = search.kernel, list(problem.features), problem.key is not None
    count = min(problem.limits.max_features or len(features), len(features))
    unpack = Struct(f"<{count}Q").unpack

    def choose(part: Part, bounds: Bounds, key: bytes) -> Division | None:
        if has_key:  # `permutation`, written out, since every node needs it.
            remaining, drawn = features[:], []
            for word in unpack(shake_128(key).digest(8 * count)):
                drawn.append(remaining.pop(word % len(remaining)))
        else:
            remaining, drawn = features[count:], features[:count]
        if (division := kernel(part, drawn, bounds, key)) or not remaining:
            return division
        later_words = words(as_key(key), len(features))[count:] if has_key else [0] * len(remaining)
        for word in later_words:
            if division := kernel(part, [remaining.pop(word % len(remaining))], bounds, key):
                return division
        return None

    return choose


@frozen(eq=False)
class _Waiting:
    """A leaf that could be split. The least is the one of highest gain, and then the leftmost."""

    rounded_gain: float
    gain: Exact
    path: bytes
    expansion: Expansion

    def __lt__(self, other: "_Waiting") -> bool:
        if not isclose(self.rounded_gain, other.rounded_gain, rel_tol=1e-12, abs_tol=1e-300):
            return self.rounded_gain > other.rounded_gain
        if self.gain is other.gain or self.gain == other.gain:
            return self.path < other.path
        return self.gain > other.gain


def _best_first(expand: Expand, root: Pending, max_leaf_nodes: int) -> Expand:
    """Open the best nodes, and return a function that expands only those."""
    opened: dict[bytes, Expansion] = {}
    waiting: list[_Waiting] = []
    known_gains: dict[float, Exact] = {}  # Ties are common, and one object is quick to compare.
    new_leaves = [root]
    while len(opened) + 1 < max_leaf_nodes:
        for node in new_leaves:
            if expansion := expand(node):
                (_, path, _), (_, _, _, gain) = node, expansion
                assert gain is not None
                known = known_gains.setdefault(rounded := finite_float(gain), gain)
                gain = known if known is gain or known == gain else gain
                heappush(waiting, _Waiting(rounded, gain, path, expansion))
        if not waiting:
            break
        best = heappop(waiting)
        _, left, right, _ = opened[best.path] = best.expansion
        new_leaves = [left, right]

    def expand_if_opened(node: Pending) -> Expansion | None:
        _, path, _ = node
        return opened.get(path)

    return expand_if_opened
