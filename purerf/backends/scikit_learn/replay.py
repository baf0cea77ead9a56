"""How scikit-learn would train a model on a table."""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, islice
from math import ceil, floor, fsum
from typing import Any, Self

from attrs import evolve

from purerf.backends.facts import facts_of
from purerf.backends.losses import LibraryLoss, interpolated_quantile, lower_quantile
from purerf.backends.profile import Profile
from purerf.backends.replay import Bagging, Binning, Draw, Growth, Replay, Rounds
from purerf.backends.replaying import (
    balancing_factors,
    base_of,
    is_weighted,
    plain_replay,
    second_order_parts,
    thresholds_in,
    version_of,
    with_bags,
    with_class_factors,
    with_contradiction,
    with_limits,
    with_unconfirmed,
    with_unfitting_bins,
    with_unknown,
)
from purerf.backends.scikit_learn.draws import subsamples, training_rows
from purerf.backends.scikit_learn.facts import ScikitLearnFacts
from purerf.backends.scikit_learn.splits import HistogramRules, tree_subsets
from purerf.backends.scikit_learn.stopping import wrong_stop
from purerf.backends.tasks import adaboost_tasks, boosting_tasks
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.other_losses import AbsoluteLoss, AdaptiveHuberLoss, QuantileLoss
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Bag, Dataset, Number, Target, as_number
from purerf.spec.tree import leaves

# HistGradientBoosting makes its bins from a sample of at most this many rows.
_BINNED_ROWS = 200_000

_IN_ORDER = "the rows must be in their training order"


def replay_of(model: Model, data: Dataset, profile: Profile) -> Replay:
    """The replay of a scikit-learn model."""
    replay = plain_replay(model, data, profile, float32=False)
    facts = facts_of(model, ScikitLearnFacts)
    if model.training.method == "newton":
        return _histogram_boosting(replay, facts)
    if model.training.method == "residuals":
        replay = _gradient_boosting(replay, facts)
    elif model.training.method == "adaboost":
        tasks = partial(adaboost_tasks, least_weight=2.0**-52)
        replay = evolve(replay, task_maker=tasks, growth=Growth(keeps_only_labels=True))
    else:
        replay = _forest(replay, data, facts)
    count = len(replay.rows if facts.held_out else data.rows)
    sizes = {name: ceil(fraction * count) for name, fraction in facts.size_fractions}
    return evolve(with_limits(replay, **sizes), growth=evolve(replay.growth, subsets=tree_subsets))


def _forest(replay: Replay, given: Dataset, facts: ScikitLearnFacts) -> Replay:
    """Recent forests draw rows by their weights, and give each draw a weight of 1."""
    rule, in_the_draw, source = facts.class_weight, not facts.weighted_bags, source_of(replay.model)
    is_bagging, has_bags = facts.kind == "Bagging", source.bags is not None
    if rule and not is_bagging and not (has_bags and rule == "balanced_subsample"):
        factors = balancing_factors(given.targets, given.weights if in_the_draw else None)
        replay = evolve(replay, data=with_class_factors(given, factors))
    replay = with_bags(replay)
    if replay.bagging is None:
        return replay
    chances: Sequence[Number] = [1] * len(given.rows)
    weights = replay.data.weights
    if in_the_draw and is_bagging:  # Its trees apply their own class weights.
        chances = given.weights
        weights = tuple(own and both / own for both, own in zip(weights, chances))
    elif in_the_draw:
        chances, weights = weights, tuple(chances)
    row_weights = partial(
        _row_weights, weights, given.targets, balances=rule == "balanced_subsample"
    )
    recorded: Any = source.extras.get("chances") if in_the_draw else None
    replace = replay.bagging.replace if facts.replace is None else facts.replace
    return evolve(
        replay,
        bagging=Bagging(chances, replace, replay.model.training.max_samples, recorded, row_weights),
    )


def _row_weights(
    weights: Sequence[Number], targets: Sequence[Target], bag: Bag, *, balances: bool
) -> Sequence[Number]:
    if not balances:
        return weights
    factors = balancing_factors([targets[row] for row in bag])
    return [weight * factors.get(target, 0) for weight, target in zip(weights, targets)]


class _LowerQuantileHuberLoss(AdaptiveHuberLoss):
    def for_round(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        delta = lower_quantile(float, 100 * self.alpha / 100, list(map(abs, errors)), weights)
        return evolve(self, huber_delta=float(delta))

    def median(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        return lower_quantile(float, 0.5, errors, weights)


def _with_quantile_rule(loss: Loss, *, is_weighted: bool) -> LibraryLoss:
    """Given weights, even equal ones, scikit-learn does not interpolate a quantile."""
    if not isinstance(loss, AbsoluteLoss | QuantileLoss):
        return LibraryLoss(loss)
    level = 100 * loss.alpha / 100 if isinstance(loss, QuantileLoss) else 0.5
    rule = partial(lower_quantile, float) if is_weighted else interpolated_quantile("linear")
    return LibraryLoss(loss, quantile=partial(rule, level))


def _gradient_boosting(replay: Replay, facts: ScikitLearnFacts) -> Replay:
    replay, model = _without_held_out_rows(replay, facts), replay.model
    loss = first_loss = model.training.loss
    assert loss is not None
    if isinstance(loss, AdaptiveHuberLoss):
        loss, first_loss = _LowerQuantileHuberLoss(alpha=loss.alpha), AbsoluteLoss()
    base = base_of(
        replay, _with_quantile_rule(first_loss or loss, is_weighted=is_weighted(replay.data))
    )
    zeros = (0.0,) * len(base)
    bases = {True: [base], False: [zeros], None: [base, zeros]}[facts.estimates_base]
    own = _with_quantile_rule(loss, is_weighted=True)
    replay = evolve(replay, task_maker=boosting_tasks, loss=own, bases=bases)
    if facts.patience and not replay.doubts.unknown:
        replay = evolve(replay, rounds=Rounds(is_checked=True))
        if reason := wrong_stop(replay, facts):
            replay = with_contradiction(replay, "wrong-tree-count", reason)
    if model.training.subsample == 1:
        return replay
    if facts.seed is None:
        return with_unknown(replay, "the rows of each round; train with an integer random_state")
    rows = replay.rows if facts.held_out else range(len(replay.data.rows))
    bags = subsamples(facts.seed, rows, model.training.subsample, len(base))
    draws = [Draw(bag) for bag in islice(bags, model.rounds) for _ in base]
    return with_unconfirmed(evolve(replay, draws=draws), _IN_ORDER)


def _without_held_out_rows(replay: Replay, facts: ScikitLearnFacts) -> Replay:
    """Early stopping holds out some rows, unless it was given others to test on."""
    data, is_histogram = replay.data, replay.model.training.method == "newton"
    counted = sum(leaf.count for leaf in leaves(replay.model.trees[0]))
    if facts.held_out is None or (is_histogram and counted == len(data.rows)):
        return replay
    if facts.seed is None:
        return with_unknown(replay, "the held-out rows; train with an integer random_state")
    if "sklearn.model_selection" not in sys.modules:
        return with_unknown(replay, "the held-out rows; import sklearn.ensemble before the audit")
    labels = list(map(data.schema.labels.index, data.targets)) if data.schema.labels else None
    rows = training_rows(facts.seed, len(data.rows), facts.held_out, labels)
    return with_unconfirmed(evolve(replay, rows=rows), _IN_ORDER)


def _histogram_boosting(replay: Replay, facts: ScikitLearnFacts) -> Replay:
    replay = _without_held_out_rows(evolve(replay, rows=range(len(replay.data.rows))), facts)
    source, _, criterion = second_order_parts(replay)
    assert replay.model.training.loss is not None
    was_weighted = facts.was_weighted or is_weighted(replay.data)
    loss = _with_quantile_rule(replay.model.training.loss, is_weighted=was_weighted)
    rules, rows = HistogramRules(criterion), set(replay.rows)
    given = replay.data.weights if version_of(source) >= (1, 9) else (1,) * len(replay.data.rows)
    weights = [weight if row in rows else 0 for row, weight in enumerate(given)]
    edges: Any = source.extras.get("edges", {})
    binning = Binning(facts.max_bin, weights, edges, separates_few_values=False)
    if len(rows) <= _BINNED_ROWS:  # Its edges are then exact quantiles, so its bins are even.
        even = 1 / facts.max_bin
        binning = evolve(binning, separates_few_values=True, fullest=even, smallest_bin=1)
        if not _splits_at_quantiles(replay, binning):
            replay = with_unfitting_bins(replay, "pass the max_bin that training had")
    return evolve(
        replay,
        task_maker=partial(boosting_tasks, binning=binning),
        loss=loss,
        bases=[base_of(replay, loss)],
        growth=evolve(
            replay.growth, rules=rules, subsets=rules.subsets, lone_leaf_steps=loss.renews_leaves
        ),
    )


def _splits_at_quantiles(replay: Replay, binning: Binning) -> bool:
    """A column of more values than bins is divided beside a quantile, however that is defined."""
    for feature, thresholds in thresholds_in(replay.model.trees).items():
        by_value: dict[Number, float] = defaultdict(float)
        for row, weight in zip(replay.data.rows, binning.weights):
            if weight and row[feature] is not None:
                by_value[as_number(row[feature])] += weight
        values, width = sorted(by_value), fsum(by_value.values()) / binning.max_bin
        bins_below = [0.0, *accumulate(by_value[value] / width for value in values)]
        for threshold in thresholds if len(values) > binning.max_bin else ():
            count = bisect_right(values, threshold)
            low, high = bins_below[max(count - 2, 0)], bins_below[min(count + 1, len(values))]
            if 0 < count < len(values) and floor(high) < ceil(low):
                return False
    return True
