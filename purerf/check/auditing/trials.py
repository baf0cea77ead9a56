"""The nodes near the roots serve as trials of the random draws. `draws` tests their totals."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import ceil, isfinite, log2
from typing import NamedTuple

from purerf.backends.replay import Replay
from purerf.check import tolerance
from purerf.check.auditing.alternatives import (
    Alternative,
    Alternatives,
    highest,
    is_enough,
    subset_question,
)
from purerf.check.auditing.context import ZERO
from purerf.check.auditing.limits import judge_sides
from purerf.check.auditing.nodes import AuditedNode, Visit
from purerf.check.auditing.stops import StopRule
from purerf.fast import NodeSplit
from purerf.spec.advanced_trees.extra_trees import feature_key, random_subset, random_threshold
from purerf.spec.data import Value, as_number, as_numbers
from purerf.spec.keys import Key, child, permutation, words
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, preorder

# The seed of the fresh draws that extra-trees are compared with.
_SEED = 0xA0D17

# About so many nodes of a model are trials, which is enough to notice a gross fault.
_THRESHOLD_TRIALS, _FEATURE_TRIALS = 1000, 60


class DrawTrial(NamedTuple):
    """An event that is a sign of a fault, and that fair draws cause with at most some chance."""

    test: str
    is_hit: bool
    chance: float
    feature: int | None = None


class TriedNodes(NamedTuple):
    """Which nodes are trials. Each costs a search of its own."""

    depth: int
    unused: frozenset[int]
    """The features that no tree uses. Deeper nodes are trials too, for these alone."""


def tried_nodes(replay: Replay) -> TriedNodes:
    """If the nodes of a tree do not draw independently, only the roots are trials."""
    trees, limits = replay.model.trees, replay.model.training.limits
    features = range(len(replay.data.schema.features))
    draws_nothing = limits.splitter == "best" and limits.max_features in (None, len(features))
    if draws_nothing or not replay.growth.nodes_draw_alone:
        return TriedNodes(0, frozenset())
    wanted = _THRESHOLD_TRIALS if limits.splitter == "random" else _FEATURE_TRIALS
    used = {node.feature for tree in trees for node in preorder(tree) if not isinstance(node, Leaf)}
    return TriedNodes(max(ceil(log2(wanted / len(trees))) - 1, 0), frozenset(features) - used)


def branch_trials(visit: Visit, options: Alternatives, tried: TriedNodes) -> Iterable[DrawTrial]:
    """The trials that a branch makes."""
    node, split = visit.node, visit.split
    assert split is not None
    if not (split.left.rows and split.right.rows) or (node.is_pure and node.stops_when_pure()):
        return ()
    if node.depth <= tried.depth:
        return _trials(visit, options, None)
    unused = [feature for feature in node.features if feature in tried.unused]
    if (
        not unused
        or node.context.limits.splitter == "random"
        or node.context.searches_every_feature
    ):
        return ()
    best = options.best_among(unused)
    if best is None or best.gain < options.gain(split):
        return ()
    return [trial for trial in _trials(visit, options, None) if trial.feature in unused]


def leaf_trials(
    visit: Visit, options: Alternatives, rule: StopRule, tried: TriedNodes
) -> Iterable[DrawTrial]:
    """The trials that a leaf makes. In a tree that is full, its best split tells nothing."""
    is_telling = rule.code != "out-of-turn" or options.context.limits.splitter == "random"
    is_tried = is_telling and visit.node.depth <= tried.depth
    return _trials(visit, options, rule.floor) if is_tried else ()


def _trials(visit: Visit, options: Alternatives, floor: Exact | None) -> Iterable[DrawTrial]:
    context = options.context
    if context.limits.splitter == "random":
        key = Key(_SEED, context.task.index, visit.position)
        return _random_trials(options, visit.split, floor, key)
    return () if context.searches_every_feature else _feature_trials(options, visit.split, floor)


def _feature_trials(
    options: Alternatives, split: NodeSplit | None, floor: Exact | None
) -> Iterator[DrawTrial]:
    """The feature with a node's best split is drawn with a known chance, and then it wins.

    For a leaf, `split` is None, and `floor` is what a split had to gain.
    """
    node, context = options.node, options.context
    if (top := options.best) is None or not is_enough(node, top, floor):
        return
    # A node is a trial only if the library would certainly have preferred that feature.
    feature, features = top.question.feature, context.problem.features
    second = options.best_among([other for other in node.features if other != feature])
    bar = max(second.gain if second else ZERO, floor or ZERO, context.least_gain)
    if options.better_than(bar + node.margin(bar), feature, options.views[-1]) is None:
        return
    is_missed = split is None or split.question.feature != feature
    chance = context.drawn / len(features)
    yield DrawTrial("missed", is_missed, 1 - chance, feature)
    yield DrawTrial("all missed", is_missed, 1 - chance)
    if not context.growth.rules and not _was_selected(node) and _draws_no_more(options):
        yield DrawTrial("found", not is_missed, chance)


def _was_selected(node: AuditedNode) -> bool:
    """Pruning and best-first growth keep the nodes whose draws were lucky."""
    limits = node.context.limits
    return limits.ccp_alpha is not None or bool(limits.max_leaf_nodes and node.parent)


def _draws_no_more(options: Alternatives) -> bool:
    """Whether every possible draw of `max_features` features would end there."""
    context = options.context
    features = context.problem.features
    needed = len(features) - context.drawn + 1
    if context.limits_sides and context.profile.draw_ends_at == "legal split":
        ending = filter(options.best_on, features)
    else:
        ending = filter(partial(context.search.varies, options.node.samples), features)
    return len(set(features)) == len(features) and len(list(islice(ending, needed))) == needed


def _random_trials(
    options: Alternatives, split: NodeSplit | None, floor: Exact | None, key: Key
) -> Iterator[DrawTrial]:
    """Compare a node of extra-trees with a fresh draw. If both are fair, either may come first."""
    node, fresh = options.node, _fresh_draw(options, key)
    made = split and Alternative(split.question, options.gain(split))
    if made is None and not is_enough(node, fresh, floor):
        return
    if made is None or fresh is None or made.gain != fresh.gain:
        is_worse = made is None or (fresh is not None and made.gain < fresh.gain)
        yield DrawTrial("worse", is_worse, 0.5)
    else:
        is_worse = None
    if _was_selected(node):  # The other comparisons would then not be fair.
        return
    if is_worse is not None:
        yield DrawTrial("better", not is_worse, 0.5)
    if made is None or fresh is None:
        return
    if made.question.feature != fresh.question.feature:
        yield DrawTrial("unused", is_hit=False, chance=0.5, feature=made.question.feature)
        yield DrawTrial("unused", is_hit=True, chance=0.5, feature=fresh.question.feature)
    ours, theirs = _position(node, made.question), _position(node, fresh.question)
    if ours is not None and theirs is not None:
        is_lower, is_central = ours < theirs, abs(ours - 0.5) < abs(theirs - 0.5)
        hits = {"lower": is_lower, "higher": not is_lower}
        hits |= {"central": is_central, "extreme": not is_central}
        yield from (DrawTrial(test, is_hit, 0.5) for test, is_hit in hits.items())


def _position(node: AuditedNode, question: Question) -> float | None:
    """Where a threshold lies from the node's least value, at 0, to its greatest, at 1."""
    if not isinstance(question, AtMost):
        return None
    values = as_numbers([value for value in node.values(question.feature) if value is not None])
    low, high = float(min(values)), float(max(values))
    is_resolved = isfinite(high - low) and tolerance.float32_resolves(low, high)
    return (question.threshold - low) / (high - low) if is_resolved else None


def _fresh_draw(options: Alternatives, key: Key) -> Alternative | None:
    """The split that the library would make here with other random numbers, if any."""
    node, context = options.node, options.context
    features, rule = context.problem.features, context.profile.draw_ends_at
    found: list[Alternative] = []
    has_ended = rule == "max_features"
    for number, position in enumerate(permutation(key, len(features), len(features))):
        if number >= context.drawn and has_ended:
            break
        for question in _random_questions(node, features[position], feature_key(key, position)):
            split = node.split(question)
            is_legal = split.left.rows and split.right.rows
            if is_legal and all(one.verdict != "wrong" for one in judge_sides(options, split)):
                found.append(Alternative(question, options.gain(split)))
            has_ended = has_ended or bool(found) or rule == "varying feature"
    best = highest(found)
    return best if is_enough(node, best) else None


def _random_questions(node: AuditedNode, feature: int, key: Key) -> list[Question]:
    cells = node.values(feature)
    values, has_missing = sorted({cell for cell in cells if cell is not None}), None in cells
    tosses_coins = node.context.profile.random_sides == "coin"
    sides = [words(child(key, 1), 1)[0] % 2 == 0] if tosses_coins else [True, False]
    apart: list[Question] = [IsMissing(feature)] if has_missing and not tosses_coins else []
    if len(values) < 2 and not (values and has_missing and tosses_coins):
        return apart
    sides = sides if has_missing else sides[:1]
    if node.context.schema.features[feature].kind == "numeric":
        low, high = as_number(values[0]), as_number(values[-1])
        threshold = random_threshold(low, high, key) if low < high else low
        return [*(AtMost(feature, threshold, side) for side in sides), *apart]
    if tosses_coins:
        return [subset_question(feature, _tossed([*values, None] if has_missing else values, key))]
    return [*(OneOf(feature, random_subset(values, key), side) for side in sides), *apart]


def _tossed(categories: Sequence[Value], key: Key) -> frozenset[Value]:
    """Toss a coin for each category, again and again until some are in and some are out."""
    members: frozenset[Value] = frozenset()
    while not 0 < len(members) < len(categories):
        key = child(key, 0)
        coins = words(key, len(categories))
        members = frozenset(one for one, coin in zip(categories, coins) if coin % 2)
    return members
