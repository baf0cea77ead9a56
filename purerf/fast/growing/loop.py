"""The loop that grows a whole tree: `spec.grow` and `spec.best_first`, on rows and their sums."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from hashlib import shake_128
from heapq import heappop, heappush
from itertools import repeat
from struct import Struct
from typing import TypeAlias

from attrs import frozen

from purerf.fast.growing.problem import Division
from purerf.fast.growing.search import TreeSearch
from purerf.fast.growing.statistics import Part
from purerf.fast.growing.table import Rows
from purerf.spec.keys import Key, words
from purerf.spec.logarithms import Exact
from purerf.spec.monotone import UNBOUNDED, Bounds
from purerf.spec.problem import TrainingProblem
from purerf.spec.questions import Question
from purerf.spec.search import needs_gains
from purerf.spec.tree import Leaf, Tree, from_preorder

# What the path to a left child and to a right child adds to a key.
LEFT, RIGHT = bytes([0, 0, 0, 0]), bytes([1, 0, 0, 0])

# A node that is yet to grow: its rows and sums, its path, and its monotone bounds. The path is the
# bytes of the node's key. It also gives the node's depth, and its place from left to right.
Pending: TypeAlias = tuple[Part, bytes, Bounds]

# A node's question, its two children, and its gain times its weight if anything needs that.
Expansion: TypeAlias = tuple[Question, Pending, Pending, Exact | None]
Expand: TypeAlias = Callable[[Pending], Expansion | None]


@frozen
class GrownTree:
    """A tree, and what boosting needs to know about it, in preorder."""

    tree: Tree
    gains: list[Exact]
    """Each branch's gain times its weight, if the problem needs gains."""
    leaf_rows: list[Rows]


def grow(problem: TrainingProblem, search: TreeSearch) -> GrownTree:
    """The tree before pruning and renewal."""
    root: Pending = search.problem.root, bytes(problem.key or b"") + LEFT, UNBOUNDED
    expand = _expander(problem, search, root[1])
    if problem.limits.max_leaf_nodes is not None:
        expand = _best_first(expand, root, problem.limits.max_leaf_nodes)
    nodes: list[Leaf | Question] = []
    gains, leaf_rows, pending = [], [], [root]
    while pending:
        node = pending.pop()
        if len(node[0][0]) > 1 and (expansion := expand(node)):
            question, left, right, gain = expansion
            nodes.append(question)
            pending += right, left
            if gain is not None:
                gains.append(gain)
        else:
            nodes.append(search.leaf(node[0], node[2]))
            leaf_rows.append(node[0][0])
    return GrownTree(from_preorder(nodes), gains, leaf_rows)


def _expander(problem: TrainingProblem, search: TreeSearch, root_path: bytes) -> Expand:
    """The function that splits a node, or returns None for a leaf."""
    limits, statistics = problem.limits, search.problem.statistics
    choose, is_pure, mask = _chooser(problem, search), search.is_pure, statistics.mask
    deepest = -1 if limits.max_depth is None else len(root_path) + len(LEFT) * limits.max_depth
    least_count, is_constrained = limits.min_samples_split, bool(limits.monotonic_cst)
    least_gain = Fraction(limits.min_impurity_decrease) * search.root_weight
    may_refuse = least_gain > 0 or not statistics.accepts_all
    wants_gain = may_refuse or needs_gains(problem) or limits.max_leaf_nodes is not None

    def is_enough(gain: Exact, weight: Fraction) -> bool:
        return gain >= least_gain and problem.criterion.accepts_gain(1 / weight * gain, weight)

    def expand(node: Pending) -> Expansion | None:
        part, path, bounds = node
        rows, sums = part
        if len(path) == deepest or sums & mask < least_count or is_pure(rows):
            return None
        if not (division := choose(part, bounds, path)):
            return None
        question, left, right = division
        gain, left_bounds, right_bounds = None, bounds, bounds
        if wants_gain:
            gain = statistics.gain(left, right, bounds)
            if may_refuse and not is_enough(gain, statistics.weight(sums) * statistics.weight_unit):
                return None
        if is_constrained:
            left_bounds, right_bounds = search.child_bounds(division, bounds)
        return question, (left, path + LEFT, left_bounds), (right, path + RIGHT, right_bounds), gain

    return expand


def _chooser(
    problem: TrainingProblem, search: TreeSearch
) -> Callable[[Part, Bounds, bytes], Division | None]:
    """`spec.choose.choose`. The rest of a permutation is drawn only if its start cannot split."""
    kernel, features, has_key = search.kernel, list(problem.features), problem.key is not None
    count = min(problem.limits.max_features or len(features), len(features))
    unpack = Struct(f"<{count}Q").unpack

    def choose(part: Part, bounds: Bounds, key: bytes) -> Division | None:
        if has_key:
            remaining, drawn = features[:], []
            for word in unpack(shake_128(key).digest(8 * count)):
                drawn.append(remaining.pop(word % len(remaining)))
        else:
            remaining, drawn = features[count:], features[:count]
        division = kernel(part, drawn, bounds, key)
        if not division and remaining:
            later_words = words(bytes.__new__(Key, key), len(features))[count:] if has_key else None
            for word in later_words or repeat(0, len(remaining)):
                if division := kernel(part, [remaining.pop(word % len(remaining))], bounds, key):
                    break
        return division

    return choose


def _best_first(expand: Expand, root: Pending, max_leaf_nodes: int) -> Expand:
    """Open the best nodes, and return a function that expands only those.

    Paths to two different leaves compare as their places from left to right, which breaks ties.
    """
    opened: dict[bytes, Expansion] = {}
    waiting: list[tuple[Exact, bytes, Expansion]] = []
    new_leaves: Sequence[Pending] = [root]
    while len(opened) + 1 < max_leaf_nodes:
        for node in new_leaves:
            if expansion := expand(node):
                assert expansion[3] is not None
                heappush(waiting, (expansion[3] * -1, node[1], expansion))
        if not waiting:
            break
        _, path, expansion = heappop(waiting)
        opened[path], new_leaves = expansion, expansion[1:3]
    return lambda node: opened.get(node[1])
