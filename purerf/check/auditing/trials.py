"""The nodes near the roots serve as trials of the random draws. `draws` tests their totals."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from math import ceil, log2
from typing import NamedTuple

from purerf.backends.replay import Replay
from purerf.check.auditing.alternatives import (
    Alternatives,
    is_enough,
)
from purerf.check.auditing.chance import DrawTrial
from purerf.check.auditing.context import ZERO
from purerf.check.auditing.nodes import Visit
from purerf.check.auditing.pruning_and_order import TreeGains
from purerf.check.auditing.random_thresholds import rank_trials, split_trials, stop_trials
from purerf.check.auditing.stops import stop_rule
from purerf.fast import NodeSplit
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, preorder

# About so many nodes of a model are trials, which is enough to notice a gross fault.
_THRESHOLD_TRIALS, _FEATURE_TRIALS = 1000, 60
# Searches are cheap if trees times rows times features is at most this, so more nodes are tried.
_FEW_CELLS = 100_000
# With fewer branches than this, extra-trees are compared with more draws, and with whole trees.
_FEW_BRANCHES = 200

# Every split that is allowed gains more than this.
_NO_FLOOR = Fraction(-1)


class TriedNodes(NamedTuple):
    """Which nodes are trials. Each costs a search of its own."""

    depth: int
    unused: frozenset[int]
    """The features that no tree uses. Deeper nodes are trials too, for these alone."""
    is_small: bool = False


def tried_nodes(replay: Replay) -> TriedNodes | None:
    """It is None if no node draws. If nodes do not draw independently, only roots are trials."""
    trees, limits = replay.model.trees, replay.model.training.limits
    features = range(len(replay.data.schema.features))
    if limits.splitter == "best" and limits.max_features in (None, len(features)):
        return None
    if not replay.growth.nodes_draw_alone:
        return TriedNodes(0, frozenset())
    wanted = _THRESHOLD_TRIALS if limits.splitter == "random" else _FEATURE_TRIALS
    asked = [
        node.feature for tree in trees for node in preorder(tree) if not isinstance(node, Leaf)
    ]
    is_cheap = len(trees) * len(replay.data.rows) * len(features) <= _FEW_CELLS
    depth = ceil(log2((_THRESHOLD_TRIALS if is_cheap else wanted) / len(trees))) - 1
    is_small = limits.splitter == "random" and is_cheap and len(asked) < _FEW_BRANCHES
    return TriedNodes(max(depth, 0), frozenset(features).difference(asked), is_small)


class Floors(NamedTuple):
    """What a split had to gain to show, in each of two kinds of test. None rules that kind out."""

    too_poor: Exact | None
    """For the tests of whether draws were too poor: a split that gains more was to be made."""
    too_good: Exact | None
    """For those of whether they were too good: nodes were kept or not whatever else they drew."""


def trials_at(
    visit: Visit, options: Alternatives, gains: TreeGains | None, tried: TriedNodes
) -> Iterator[DrawTrial]:
    """The trials that one node makes."""
    node, split, context = visit.node, visit.split, options.context
    if not node.rows or node.must_stop() or (split and not (split.left.rows and split.right.rows)):
        return
    rule = None if split else stop_rule(node, gains)
    too_poor = _NO_FLOOR if split else rule and (_NO_FLOOR if rule.floor is None else rule.floor)
    floors = Floors(too_poor, gains.selection_floor(node) if gains else _NO_FLOOR)
    if context.limits.splitter == "random":
        yield from stop_trials(options, gains, rule, is_tried=node.depth <= tried.depth)
        if node.depth <= tried.depth:
            yield from split_trials(visit, options, *floors)
        if tried.is_small:
            yield from rank_trials(visit, options, floors.too_poor)
    elif context.searches_every_feature:
        return
    elif node.depth <= tried.depth:
        yield from _feature_trials(options, split, floors)
    elif split and (unused := [one for one in node.features if one in tried.unused]):
        best = options.best_among(unused)
        if best and best.gain >= options.gain(split):
            trials = _feature_trials(options, split, floors)
            yield from (trial for trial in trials if trial.feature in unused)


def _feature_trials(
    options: Alternatives, split: NodeSplit | None, floors: Floors
) -> Iterator[DrawTrial]:
    """The feature with a node's best split is drawn with a known chance, and then it wins."""
    node, context, top = options.node, options.context, options.best
    if top is None or not is_enough(node, top):
        return
    feature, chance = top.question.feature, context.drawn / len(context.problem.features)
    second = options.best_among([other for other in node.features if other != feature])
    is_found = split is not None and split.question.feature == feature

    def would_win(floor: Exact) -> bool:
        bar = max(second.gain if second else ZERO, floor, context.least_gain)
        return (
            options.better_than(bar + node.limit_margin(bar), feature, options.views[-1])
            is not None
        )

    if floors.too_poor is not None and would_win(floors.too_poor):
        yield DrawTrial("missed", not is_found, 1 - chance, feature)
        yield DrawTrial("all missed", not is_found, 1 - chance)
    if floors.too_good is not None and would_win(floors.too_good) and _draws_no_more(options):
        yield DrawTrial("found", is_found, chance)


def _draws_no_more(options: Alternatives) -> bool:
    """Whether every possible draw of `max_features` features would end there."""
    context = options.context
    features = context.problem.features
    if context.growth.groups:  # Some libraries draw only among the features that are allowed.
        return False
    needed = len(features) - context.drawn + 1
    if context.limits_sides and context.profile.draw_ends_at == "legal split":
        ending = filter(options.best_on, features)
    else:
        ending = filter(partial(context.search.varies, options.node.samples), features)
    return len(set(features)) == len(features) and len(list(islice(ending, needed))) == needed
