"""What a library's shortcuts cost, in gain and in predictions. Each may be excused; all may not.

A cost is measured against what is at stake. One outlier can hold nearly all of a tree's impurity,
so lost gain is also measured against the impurity that the tree would have without it.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import fsum, hypot, inf, sqrt
from statistics import median
from typing import NamedTuple

from attrs import evolve

from purerf import tolerance
from purerf.api.predict import unchecked_outputs
from purerf.backends.replay import Replay
from purerf.check.auditing.context import ZERO, rational
from purerf.check.auditing.judgement import Judgement
from purerf.check.auditing.nodes import AuditedNode, ExpectedLeaf, Visit
from purerf.fast import NodeSplit
from purerf.spec.advanced_trees.other_criteria import AbsoluteError, Poisson
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.tree import Leaf, Tree, from_preorder, preorder


class LostGain(NamedTuple):
    """The gain that one tree lost in one way, and the impurity to measure that against."""

    lost: Fraction = ZERO
    impurity: Fraction = ZERO


class TreeCosts(NamedTuple):
    """What one tree lost."""

    precision: LostGain = LostGain()
    casts_without_outliers: LostGain = LostGain()
    precision_without_outliers: LostGain = LostGain()
    hidden: LostGain = LostGain()
    """What could be lost unseen, where pruning or the order of growth compares rounded gains."""
    bins: LostGain = LostGain()
    """At the root only."""
    unknown_bins: LostGain = LostGain()
    """The same, if it is not known that the bins had those edges."""
    shortcuts: LostGain = LostGain()


def tree_costs(root: Visit, judged: Sequence[tuple[Visit, Judgement]]) -> TreeCosts:
    """From every judgement of every node."""
    impurity, costly = root.node.gain_at_stake(), [pair for pair in judged if pair[1].lost]
    limits = root.node.context.limits
    compares_nodes = limits.ccp_alpha is not None or limits.max_leaf_nodes is not None
    margin = root.node.margin(ZERO) if compares_nodes else ZERO
    typical = impurity * _typical_fraction(root.node) if costly or margin else impurity
    casts = precision = whole = _total((one.lost for _, one in costly), impurity)
    if typical < impurity:
        # A node that holds an outlier has far more at stake, and is measured against that.
        scaled = [
            (one, one.lost * typical / max(visit.node.gain_at_stake(), typical))
            for visit, one in costly
            if typical
        ]
        casts = _total((lost for one, lost in scaled if one.verdict == "convention"), typical)
        precision = _total((lost for _, lost in scaled), typical)
    if costly and _leaves_out_an_outlier(root.node):
        whole = LostGain(ZERO, impurity)  # The loss is nothing beside that row's error.
        casts = _total((one.lost for _, one in costly if one.verdict == "convention"), impurity)
    is_root_wrong = any(visit is root and one.verdict == "wrong" for visit, one in judged)
    bins = ZERO if is_root_wrong else _lost_to_bins(root.node, root.split)
    shortcuts = _total((one.lost_to_shortcuts for _, one in judged), impurity)
    # Only CART's gains are differences of impurities, which carry the root's rounding down.
    at_stake = impurity if root.node.impurity() is None else typical
    hidden = _total([margin], at_stake)
    unknown = LostGain(bins if _has_uneven_unknown_bins(root.node) else ZERO, impurity)
    return TreeCosts(whole, casts, precision, hidden, LostGain(bins, impurity), unknown, shortcuts)


def _total(losses: Iterable[Fraction], impurity: Fraction) -> LostGain:
    """Exact fractions of many sizes would be slow to add up."""
    fraction = fsum(finite_float(lost / impurity) for lost in losses if lost and impurity)
    return LostGain(Fraction(fraction) * impurity, impurity)


def _typical_fraction(root: AuditedNode) -> Fraction:
    """The fraction of a regression tree's impurity that is left if outliers are pulled in."""
    if root.context.schema.labels:
        return Fraction(1)
    distances, reach = _distances(root, root.rows)
    if not reach < (largest := max(distances, default=0)) < inf:
        return Fraction(1)
    power = 1 if isinstance(root.context.problem.criterion, AbsoluteError | Poisson) else 2
    pulled_in = fsum((min(distance, reach) / largest) ** power for distance in distances)
    return Fraction(pulled_in / fsum((distance / largest) ** power for distance in distances))


def _leaves_out_an_outlier(root: AuditedNode) -> bool:
    """Whether a round of boosting did not draw a row that lies far beyond all that it drew."""
    context = root.context
    if context.schema.labels or not context.replay.loss or root.rows == context.replay.rows:
        return False
    (drawn, _), (every, _) = (_distances(root, rows) for rows in (root.rows, context.replay.rows))
    return max(every, default=0) > tolerance.OUTLIER * max(drawn, default=inf)


def _distances(root: AuditedNode, rows: Iterable[int]) -> tuple[list[float], float]:
    """How far each row's step is from their median, and the distance that makes an outlier."""
    gradients, hessians = root.context.derivatives
    steps = [gradients[row] / hessians[row] for row in rows if hessians[row] > 0]
    centre, reach = median(steps or [0]), tolerance.OUTLIER * tolerance.typical_spread(steps)
    return [abs(step - centre) for step in steps], reach


def _has_uneven_unknown_bins(root: AuditedNode) -> bool:
    """Even bins are as good as known, since their edges are the table's quantiles."""
    binning = root.context.task.binning
    return bool(root.context.unknown_bins and binning and binning.fullest > 1 / binning.max_bin)


def _lost_to_bins(root: AuditedNode, split: NodeSplit | None) -> Fraction:
    """How much more a root of the first round could have gained at a threshold without bins."""
    context, problem = root.context, root.context.problem
    if context.task.index >= context.replay.model.trees_per_round:
        return ZERO
    numeric = [at for at in problem.features if context.schema.features[at].kind == "numeric"]
    if not numeric or not (problem.bins or context.unknown_bins):
        return ZERO
    # If the edges are unknown, all that is known of the best one is the one that was chosen.
    if not context.unknown_bins:
        split = context.search.best(root.samples, numeric)
    elif not context.searches_every_feature:
        return ZERO  # What the bins cost cannot be told from what the draw did.
    best = context.search_without_bins.best(root.samples, numeric)
    exact, binned = (rational(context.search.gain(one)) if one else ZERO for one in (best, split))
    return max(exact - max(binned, ZERO), ZERO)


def fraction_lost(model: Model, losses: Sequence[LostGain]) -> float:
    """Over all trees of a forest, or in the worst tree of a booster, whose rounds repeat a loss.

    A booster's impurity is that of its first round, unless a later tree has more.
    """
    if model.training.loss is None:
        losses = [
            LostGain(
                sum((one.lost for one in losses), ZERO), sum((one.impurity for one in losses), ZERO)
            )
        ]
    first = sum(one.impurity for one in losses[: model.trees_per_round])
    return max((finite_float(lost / max(first, own)) for lost, own in losses if lost), default=0.0)


def with_exact_leaves(visits: Sequence[Visit], expected: Mapping[int, ExpectedLeaf]) -> Tree | None:
    """The tree with the leaves that it should have, or None if it has those.

    A learning rate that was recorded to a few digits is off by one factor in every leaf.
    """
    context = visits[0].node.context
    held = {at: tree for at, tree, _, _ in visits if isinstance(tree, Leaf) and at in expected}
    if all(one.value == expected[at].value or context.is_a_label(one) for at, one in held.items()):
        return None
    values, offset = {at: one.value for at, one in expected.items()}, context.task.offset
    steps = [(held[at].value[0] - offset, value[0] - offset) for at, value in values.items()]
    factor = median([ours / right for ours, right in steps if right] or [1])
    if context.replay.loss and len(steps) > 2 and abs(factor - 1) <= context.profile.leaf_rounding:
        values = {at: (offset + factor * (value[0] - offset),) for at, value in values.items()}
    nodes = enumerate(preorder(context.task.tree))
    return from_preorder(
        [evolve(held[at], value=values[at]) if at in held else one for at, one in nodes]
    )


class Drift(NamedTuple):
    """How far the errors in the leaves move the outputs for the training rows."""

    largest: float = 0.0
    is_material: bool = False


def drift_of(replay: Replay, exact_trees: Sequence[Tree | None]) -> Drift:
    """Predict with the leaves that the model has, and with those that it should have."""
    model, rows = replay.model, replay.data.rows
    exact = evolve(model, trees=tuple(new or old for new, old in zip(exact_trees, model.trees)))
    if isinstance(model.combination, Sum) and model.combination.float32:
        exact = evolve(exact, combination=evolve(model.combination, float32=False))
        if replay.loss:  # Each round made up for the rounding of those before it.
            model = evolve(model, combination=exact.combination)
    elif not any(exact_trees):
        return Drift()
    held, right = (list(zip(*unchecked_outputs(one, rows))) for one in (model, exact))
    errors = [[abs(a - b) if a != b else 0.0 for a, b in zip(*pair)] for pair in zip(held, right)]
    usual = [hypot(*column) / sqrt(len(rows)) for column in errors]
    pairs = zip(usual, _spreads(replay, right))
    is_material = any(error > tolerance.MATERIAL_ERROR * spread for error, spread in pairs)
    return Drift(max(map(max, errors)), is_material=is_material)


def _spreads(replay: Replay, outputs: Sequence[Sequence[float]]) -> list[float]:
    """The typical spread of each number of the output, given a column of each."""
    if replay.model.schema.labels:
        return [tolerance.spread_of_outputs(zip(*outputs), are_probabilities=True)] * len(outputs)
    return [
        max(
            tolerance.spread_over_rows(column),
            tolerance.LEAST_SPREAD * tolerance.typical_spread(map(float, targets)),
        )
        for column, targets in zip(outputs, columns_of(replay.data.targets))
    ]
