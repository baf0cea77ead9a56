"""How scikit-learn would train a model on a table."""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import islice
from math import ceil
from typing import Any, Self

from attrs import evolve

from purerf.api.settings import Settings
from purerf.backends.losses import LibraryLoss, interpolated_quantile, lower_quantile
from purerf.backends.plan import Bagging, Binning, Draw, Plan
from purerf.backends.planning import (
    balanced_weights,
    base_of,
    is_weighted,
    parts_of,
    plain_plan,
    reweighted,
    version_of,
    with_bags,
    with_limits,
)
from purerf.backends.profile import Profile
from purerf.backends.scikit_learn.draws import subsamples, training_rows
from purerf.backends.scikit_learn.splits import HistogramRules, tree_subsets
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.other_losses import AbsoluteLoss, AdaptiveHuberLoss, QuantileLoss
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Bag, Dataset, Number, Target
from purerf.spec.support.source import Source
from purerf.spec.tree import leaves

# HistGradientBoosting makes its bins from a sample of at most this many rows.
_BINNED_ROWS = 200_000


def plan_of(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of a scikit-learn model."""
    plan, source = plain_plan(model, data, profile), model.source or Source()
    facts = dict(source.settings)
    if model.training.method == "newton":
        return _histogram_plan(plan, facts)
    if model.training.method == "residuals":
        plan = _gradient_boosting_plan(plan, facts)
    elif model.training.method == "adaboost":
        plan = evolve(plan, least_weight=2.0**-52, keeps_only_labels=True)
    else:
        plan = _forest_plan(plan, data, source)
    count = len(plan.rows if "held_out" in facts else data.rows)
    fractions = facts.get("size_fractions", ())
    sizes = {name: ceil(fraction * count) for name, fraction in fractions}
    return evolve(with_limits(plan, **sizes), subsets=tree_subsets)


def _forest_plan(plan: Plan, given: Dataset, source: Source) -> Plan:
    """Recent forests draw rows by their weights, and give each draw a weight of 1."""
    rule, in_the_draw = source.setting("class_weight"), not source.setting("weighted_bags", True)
    is_bagging, has_bags = (
        source.setting("kind") == "Bagging",
        source_of(plan.model).bags is not None,
    )
    if rule and not is_bagging and not (has_bags and rule == "balanced_subsample"):
        factors = balanced_weights(given.targets, given.weights if in_the_draw else None)
        plan = evolve(plan, data=reweighted(given, factors))
    plan = with_bags(plan)
    if plan.bagging is None:
        return plan
    chances: Sequence[Number] = [1] * len(given.rows)
    weights = plan.data.weights
    if in_the_draw and is_bagging:  # Its trees apply their own class weights.
        chances = given.weights
        weights = tuple(own and both / own for both, own in zip(weights, chances))
    elif in_the_draw:
        chances, weights = weights, tuple(chances)
    row_weights = partial(_row_weights, weights, given.targets, rule == "balanced_subsample")
    recorded: Any = source.extras.get("chances") if in_the_draw else None
    replace = source.setting("replace", plan.bagging.replace)
    return evolve(plan, bagging=Bagging(chances, replace, None, recorded, row_weights))


def _row_weights(
    weights: Sequence[Number], targets: Sequence[Target], balances: bool, bag: Bag
) -> Sequence[Number]:
    if not balances:
        return weights
    factors = balanced_weights([targets[row] for row in bag])
    return [weight * factors.get(target, 0) for weight, target in zip(weights, targets)]


class _HuberLoss(AdaptiveHuberLoss):
    def for_round(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        delta = lower_quantile(float, 100 * self.alpha / 100, list(map(abs, errors)), weights)
        return evolve(self, huber_delta=float(delta))


def _with_quantile_rule(loss: Loss, is_weighted: bool) -> LibraryLoss:
    """Given weights, even equal ones, scikit-learn does not interpolate a quantile."""
    if not isinstance(loss, AbsoluteLoss | QuantileLoss):
        return LibraryLoss(loss)
    level = 100 * loss.alpha / 100 if isinstance(loss, QuantileLoss) else 0.5
    rule = partial(lower_quantile, float) if is_weighted else interpolated_quantile("linear")
    return LibraryLoss(loss, quantile=partial(rule, level))


def _gradient_boosting_plan(plan: Plan, facts: Settings) -> Plan:
    plan, model = _without_held_out_rows(plan, facts), plan.model
    loss = first_loss = model.training.loss
    assert loss is not None
    if isinstance(loss, AdaptiveHuberLoss):
        loss, first_loss = _HuberLoss(alpha=loss.alpha), AbsoluteLoss()
    base = base_of(plan, _with_quantile_rule(first_loss or loss, is_weighted(plan.data)))
    zeros = (0.0,) * len(base)
    bases = {True: [base], False: [zeros], None: [base, zeros]}[facts.get("estimates_base")]
    plan = evolve(plan, loss=_with_quantile_rule(loss, True), bases=bases)
    if model.training.subsample == 1:
        return plan
    if "seed" not in facts:
        return evolve(plan, unknown="the rows of each round; train with an integer random_state")
    rows = plan.rows if "held_out" in facts else range(len(plan.data.rows))
    bags = subsamples(facts["seed"], rows, model.training.subsample, len(base))
    draws = [Draw(bag) for bag in islice(bags, model.rounds) for _ in base]
    return evolve(plan, draws=draws, unconfirmed="the rows must be in their training order")


def _without_held_out_rows(plan: Plan, facts: Settings) -> Plan:
    """Early stopping holds out some rows, unless it was given others to test on."""
    data, is_histogram = plan.data, plan.model.training.method == "newton"
    counted = sum(leaf.count for leaf in leaves(plan.model.trees[0]))
    if "held_out" not in facts or (is_histogram and counted == len(data.rows)):
        return plan
    if "seed" not in facts:
        return evolve(plan, unknown="the held-out rows; train with an integer random_state")
    if "sklearn.model_selection" not in sys.modules:
        return evolve(plan, unknown="the held-out rows; import sklearn.ensemble before the audit")
    labels = list(map(data.schema.labels.index, data.targets)) if data.schema.labels else None
    rows = training_rows(facts["seed"], len(data.rows), facts["held_out"], labels)
    return evolve(plan, rows=rows, unconfirmed="the rows must be in their training order")


def _histogram_plan(plan: Plan, facts: Settings) -> Plan:
    plan = _without_held_out_rows(evolve(plan, rows=range(len(plan.data.rows))), facts)
    source, _, criterion = parts_of(plan)
    assert plan.model.training.loss is not None
    was_weighted = facts.get("was_weighted") or is_weighted(plan.data)
    loss, rules = (
        _with_quantile_rule(plan.model.training.loss, was_weighted),
        HistogramRules(criterion),
    )
    rows, uses_weights = set(plan.rows), version_of(source) >= (1, 9)
    weights = [
        (row in rows) * (w if uses_weights else 1) for row, w in enumerate(plan.data.weights)
    ]
    edges: Any = source.extras.get("edges", {})
    binning = Binning(
        facts["max_bin"], weights, edges, separates_few_values=len(rows) <= _BINNED_ROWS
    )
    return evolve(
        plan,
        loss=loss,
        bases=[base_of(plan, loss)],
        binning=binning,
        rules=rules,
        subsets=rules.subsets,
        lone_leaf_steps=loss.renews_leaves,
    )
