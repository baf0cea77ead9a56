"""Every right tree of a small table, whichever way ties are broken, by brute force."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar, cast

from attrs import frozen

from purerf.backends.profile import Profile
from purerf.check.case import Parameters
from purerf.check.conformance import brute_force as brute
from purerf.check.conformance.brute_force import Examples, Sides
from purerf.spec.data import Label, Value

LeafAnswer = TypeVar("LeafAnswer")

# A node is the positions of its examples, and a partition is the leaves of a tree.
Positions: TypeAlias = frozenset[int]
Partition: TypeAlias = frozenset[Positions]


@frozen
class GrowthRules:
    """How a kind of tree scores a split, and which splits it may take."""

    gain: Callable[[Sides], Fraction]
    is_legal: Callable[[int, Sides], bool]
    """It is given the feature and the split."""
    may_split: Callable[[Sides], bool]
    """Whether a node may take its best split."""
    may_stop: Callable[[Sides], bool]
    """Whether it may stay a leaf instead. Both are true where rounding or convention decides."""
    slack: Fraction = Fraction(0)
    """Gains this close count as a tie."""


class Choices(NamedTuple):
    """What one node may do."""

    gain: Fraction
    splits: frozenset[tuple[Positions, Positions]]
    may_stop: bool


def cart_rules(examples: Examples, parameters: Parameters, profile: Profile) -> GrowthRules:
    """If the profile has a `smallest_gain`, a node whose best split gains nothing may be a leaf."""
    criterion, whole = parameters["criterion"], brute.weight(examples)
    least_gain = Fraction(parameters.get("min_impurity_decrease", 0)) * whole
    least_weight = Fraction(parameters.get("min_weight_fraction_leaf", 0)) * whole
    gain = partial(brute.gain, criterion)

    def is_legal(feature: int, split: Sides) -> bool:
        if least_weight and min(map(brute.weight, split)) < least_weight:
            return False
        if criterion == "poisson" and not all(map(brute.mean, split)):
            return False
        is_in_order = keeps_direction(parameters, feature, split, brute.mean)
        return is_in_order and is_tried(profile, feature, split)

    def may_split(split: Sides) -> bool:
        is_pure = len(brute.totals([*split.left, *split.right])) == 1
        return not is_pure and not brute.gains_less_than(criterion, split, least_gain)

    def may_stop(split: Sides) -> bool:
        return not may_split(split) or (profile.smallest_gain is not None and not gain(split))

    return GrowthRules(gain, is_legal, may_split, may_stop)


def is_tried(profile: Profile, feature: int, split: Sides) -> bool:
    """Whether a backend's conventions for missing values and categories allow a split."""
    left, right = ({one.row[feature] for one in side} for side in split)
    return profile.tries(left, right, is_categorical=any(isinstance(x, str) for x in left | right))


def keeps_direction(
    parameters: Parameters, feature: int, split: Sides, value: Callable[[Examples], Fraction]
) -> bool:
    """Whether a split obeys a monotone constraint. This is the whole rule only for a stump."""
    directions = parameters.get("monotonic_cst")
    return not directions or directions[feature] * (value(split.right) - value(split.left)) >= 0


def partitions(examples: Examples, parameters: Parameters, rules: GrowthRules) -> list[Partition]:
    """Every way in which a right tree can divide the examples, those with most leaves first."""

    @cache
    def choices(members: Positions, depth: int) -> Choices:
        node = [examples[position] for position in sorted(members)]
        stops = depth == parameters.get("max_depth")
        if stops or len(node) < parameters.get("min_samples_split", 2):
            return Choices(Fraction(0), frozenset(), may_stop=True)
        return _choices(node, parameters.get("min_samples_leaf", 1), rules)

    root, most_leaves = frozenset(range(len(examples))), parameters.get("max_leaf_nodes")
    if most_leaves is None:
        found = _depth_first(choices, root, 0)
    else:
        found = set(_best_first(choices, {root: 0}, frozenset(), most_leaves, rules.slack))
    return sorted(found, key=lambda leaves: (-len(leaves), sorted(map(sorted, leaves))))


def _choices(node: Examples, least: int, rules: GrowthRules) -> Choices:
    legal = {
        tuple(frozenset(one.position for one in side) for side in split): split
        for feature in range(len(node[0].row))
        for split in brute.every_split(node, feature, least)
        if rules.is_legal(feature, split)
    }
    if not legal:
        return Choices(Fraction(0), frozenset(), may_stop=True)
    gains = {sides: rules.gain(split) for sides, split in legal.items()}
    most = max(gains.values())
    best = [sides for sides, gain in gains.items() if gain >= most - rules.slack]
    taken = frozenset((left, right) for left, right in best if rules.may_split(legal[left, right]))
    return Choices(most, taken, any(rules.may_stop(legal[sides]) for sides in best))


def _depth_first(
    choices: Callable[[Positions, int], Choices], node: Positions, depth: int
) -> set[Partition]:
    here = choices(node, depth)
    found = {frozenset([node])} if here.may_stop else set()
    for split in {frozenset(sides) for sides in here.splits}:
        left, right = (_depth_first(choices, side, depth + 1) for side in split)
        found |= {one | other for one, other in product(left, right)}
    return found


def _best_first(
    choices: Callable[[Positions, int], Choices],
    pending: Mapping[Positions, int],
    final: Partition,
    most_leaves: int,
    slack: Fraction,
) -> Iterator[Partition]:
    """`pending` has the depth of each leaf that may yet be split. One of most gain goes next."""
    if not pending or len(pending) + len(final) == most_leaves:
        yield final | frozenset(pending)
        return
    options = {node: choices(node, depth) for node, depth in pending.items()}
    most = max(here.gain for here in options.values())
    for node, here in options.items():
        if here.gain >= most - slack:
            others = {other: depth for other, depth in pending.items() if other != node}
            if here.may_stop:
                yield from _best_first(choices, others, final | {node}, most_leaves, slack)
            for sides in here.splits:
                grown = others | dict.fromkeys(sides, pending[node] + 1)
                yield from _best_first(choices, grown, final, most_leaves, slack)


def by_example(
    examples: Examples, leaves: Partition, value_of: Callable[[Examples], LeafAnswer]
) -> list[LeafAnswer]:
    """For each example, the value of its leaf."""
    values: dict[int, LeafAnswer] = {}
    for leaf in leaves:
        values |= dict.fromkeys(leaf, value_of([examples[position] for position in leaf]))
    return [values[position] for position in range(len(examples))]


def leaf_answers(criterion: str, leaf: Examples) -> list[Value]:
    """What a leaf may answer: any of its heaviest labels, its mean, or any usual median."""
    totals = brute.totals(leaf)
    if criterion in ("gini", "entropy"):
        heaviest = [label for label, total in totals.items() if total == max(totals.values())]
        return [*sorted(cast("list[Label]", heaviest))]
    if criterion == "absolute_error":
        least = brute.loss(criterion, leaf)
        medians = [one.number for one in leaf if brute.distance(leaf, one.number) == least]
        return list(map(float, [(min(medians) + max(medians)) / 2, *medians]))
    return [float(brute.mean(leaf))]


def right_answers(
    examples: Examples, parameters: Parameters, profile: Profile
) -> list[list[list[Value]]]:
    """For each right CART tree, the answers that it may give to each example."""
    rules = cart_rules(examples, parameters, profile)
    answers = partial(leaf_answers, parameters["criterion"])
    return [by_example(examples, one, answers) for one in partitions(examples, parameters, rules)]
