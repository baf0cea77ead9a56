"""The trials of extra-trees: a model's nodes and trees are compared with fresh draws."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import nlargest
from math import prod
from operator import gt, lt

from purerf import tolerance
from purerf.check.auditing.alternatives import Alternative, Alternatives, is_enough
from purerf.check.auditing.approximations import View
from purerf.check.auditing.chance import DrawTrial
from purerf.check.auditing.context import ZERO
from purerf.check.auditing.fresh_draws import fresh_draw, fresh_tree
from purerf.check.auditing.nodes import AuditedNode, Visit
from purerf.check.auditing.pruning_and_order import TreeGains, leaf_cost_in
from purerf.check.auditing.regrowth import Pruned, left_by_pruning
from purerf.check.auditing.stops import StopRule, may_be_unlucky, passes_for_pure
from purerf.spec.data import as_numbers
from purerf.spec.keys import Key, child, permutation
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.logarithms import Exact

# The seed of the fresh draws that extra-trees are compared with.
_SEED = 0xA0D17

EXTREMES = "smallest", "largest", "weakest", "strongest"


def stop_trials(
    options: Alternatives,
    gains: TreeGains | None,
    rule: StopRule | None,
    *,
    is_tried: bool,
) -> Iterator[DrawTrial]:
    """A node of extra-trees stops if every threshold that it draws is illegal or too weak.

    Working out that chance at a branch is costly, so a deep one only counts as not stopping.
    """
    floor = rule.floor if rule else leaf_cost_in(options.context)
    if not may_be_unlucky(options.context, floor) and not gains:
        return
    is_tried = is_tried and not (gains and gains.may_be_full)
    chance = _chance_to_stop(options, floor or ZERO) if rule or is_tried else 1.0
    if is_tried and chance <= 0.5:
        yield DrawTrial("stopped", rule is not None, chance)
    for level in tolerance.STOP_CHANCES:
        yield DrawTrial(f"stopped {level}", rule is not None and chance <= level, level)


def _chance_to_stop(options: Alternatives, floor: Exact) -> float:
    """It is at most that of the least lucky draw of features."""
    node, context = options.node, options.context
    is_pure = passes_for_pure(node, View.PRECISION, allows_rounding=True)
    if is_pure or not is_enough(node, options.best, floor):
        return 1.0
    varying = [one for one in node.features if context.search.varies(node.samples, one)]
    count = context.drawn - (len(context.problem.features) - len(varying))
    count = max(count, 0 if context.profile.draw_ends_at == "max_features" else 1)
    bar = max(floor, context.least_gain)
    bar += node.limit_margin(bar)
    chances = (1 - options.chance_of_enough(bar, one) for one in varying)
    return prod(nlargest(count, chances))


def split_trials(
    visit: Visit, options: Alternatives, too_poor: Exact | None, too_good: Exact | None
) -> Iterator[DrawTrial]:
    """If a node's draw and a fresh one are both fair, either is as likely to come first.

    A gain that does not beat a test's floor counts as that floor. `trials.Floors` says why.
    """
    fresh = fresh_draw(options, Key(_SEED, options.context.task.index, visit.position))
    made = visit.split and Alternative(visit.split.question, options.gain(visit.split))
    for test, floor, is_hit in ("worse", too_poor, lt), ("better", too_good, gt):
        if floor is not None:
            ours, theirs = (max(one.gain, floor) if one else floor for one in (made, fresh))
            if ours != theirs:
                yield DrawTrial(test, is_hit(ours, theirs), 0.5)
    if made and fresh and too_good is not None and min(made.gain, fresh.gain) > too_good:
        yield from _question_trials(options.node, made, fresh)


def rank_trials(visit: Visit, options: Alternatives, floor: Exact | None) -> Iterator[DrawTrial]:
    """A fair draw is the worst of a group as seldom as any other is. A lot breaks a tie."""
    if floor is None:
        return
    key, size = Key(_SEED, options.context.task.index, visit.position, 2**31), tolerance.NODE_GROUP
    fresh = (fresh_draw(options, child(key, number)) for number in range(size - 1))
    ours = max(options.gain(visit.split), floor) if visit.split else floor
    gains = [ours, *(max(one.gain, floor) if one else floor for one in fresh)]
    if min(gains) != max(gains):
        worst = min(permutation(key, size, size), key=gains.__getitem__)
        yield DrawTrial("worst", worst == 0, 1 / size)


def _question_trials(
    node: AuditedNode, made: Alternative, fresh: Alternative
) -> Iterator[DrawTrial]:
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
    is_resolved = tolerance.float32_resolves(low, high)
    return (question.threshold - low) / (high - low) if is_resolved else None


def tree_trials(visits: Sequence[Visit]) -> Iterator[DrawTrial]:
    """A small tree has too few nodes to show a fault, but may be smaller or larger than any other.

    Pruning and best-first growth keep lucky nodes, and they do so in the fresh trees too.
    """
    root = visits[0].node
    splits = {node: split for _, _, node, split in visits if split}
    if not all(split.left.rows and split.right.rows for split in splits.values()):
        return
    gains = {node: root.context.search.gain(split) for node, split in splits.items()}
    ours, margin = left_by_pruning(gains, leaf_cost_in(root.context)), root.margin(ZERO)
    key, extremes = Key(_SEED, root.context.task.index), set(EXTREMES)
    for count in range(2, max(tolerance.TREE_GROUPS) + 1):
        if extremes:
            fresh = fresh_tree(root, child(key, len(visits) + count))
            extremes &= _extremes(len(gains), ours.surplus, fresh, margin) if fresh else set()
        if count in tolerance.TREE_GROUPS:
            yield from (
                DrawTrial(f"{one} of {count}", one in extremes, 1 / count) for one in EXTREMES
            )


def _extremes(branches: int, surplus: Exact, fresh: Pruned, margin: Fraction) -> set[str]:
    """The ways in which a tree is more extreme than a fresh one."""
    holds = {
        "smallest": branches < fresh.branches,
        "largest": branches > fresh.branches,
        "weakest": surplus + margin < fresh.surplus,
        "strongest": surplus - margin > fresh.surplus,
    }
    return {name for name in holds if holds[name]}
