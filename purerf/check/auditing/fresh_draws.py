"""What the library would have made of a node of extra-trees, with other random numbers."""

from collections.abc import Sequence

from purerf.check.auditing.alternatives import (
    Alternative,
    Alternatives,
    highest,
    is_enough,
    subset_question,
)
from purerf.check.auditing.approximations import View
from purerf.check.auditing.limits import judge_sides
from purerf.check.auditing.nodes import AuditedNode
from purerf.check.auditing.pruning_and_order import leaf_cost_in
from purerf.check.auditing.regrowth import Pruned, left_by_pruning
from purerf.check.auditing.stops import passes_for_pure
from purerf.spec.advanced_trees.extra_trees import feature_key, random_subset, random_threshold
from purerf.spec.data import Value, as_number
from purerf.spec.keys import Key, child, permutation, words
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact


def fresh_draw(options: Alternatives, key: Key) -> Alternative | None:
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


def fresh_tree(root: AuditedNode, key: Key) -> Pruned | None:
    """A whole tree of such splits, after pruning. It is None if rounding could end its growth."""
    limits, cost = root.context.limits, leaf_cost_in(root.context)
    opened: dict[AuditedNode, Exact] = {}
    waiting: dict[AuditedNode, Alternative] = {}
    new: Sequence[AuditedNode] = [root]
    while len(opened) + 1 != limits.max_leaf_nodes:
        for number, node in enumerate(one for one in new if not one.must_stop()):
            if passes_for_pure(node, View.PRECISION, allows_rounding=True):
                return None
            if found := fresh_draw(Alternatives(node), child(child(key, len(opened)), number)):
                waiting[node] = found
        if not waiting:
            break
        node = max(waiting, key=lambda one: waiting[one].gain)
        question, opened[node], _ = waiting.pop(node)
        new = node.children(node.split(question))
    return left_by_pruning(opened, cost)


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
