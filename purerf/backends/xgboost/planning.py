"""How XGBoost would train a model on a table."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from purerf.api.settings import Settings
from purerf.backends.float32 import lowered
from purerf.backends.losses import LibraryLoss
from purerf.backends.plan import Binning, Draw, Plan, Unrecorded
from purerf.backends.planning import (
    category_order,
    confirmed,
    is_weighted,
    parts_of,
    plain_plan,
    uses_only,
    version_of,
    with_limits,
    with_unknown_features,
)
from purerf.backends.profile import Profile
from purerf.backends.xgboost import draws
from purerf.backends.xgboost.losses import bases_of, loss_of
from purerf.backends.xgboost.splits import XGBoostRules
from purerf.backends.xgboost.training import DEFAULTS
from purerf.spec.boosting.losses import Loss
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Value
from purerf.spec.tree import Branch, Tree, walk


def plan_of(model: Model, data: Dataset, profile: Profile) -> Plan:
    """The plan of an XGBoost model."""
    plan = evolve(plain_plan(model, data, profile), rows=range(len(data.rows)))
    source, combination, _ = parts_of(plan)
    method = "exact" if plan.prunes_upward else "hist"
    facts = {**DEFAULTS, "tree_method": method, **dict(source.settings)}
    loss, rules = loss_of(plan), _rules(plan, facts)
    unrecorded: dict[Unrecorded, str] = {
        "offsets": "base_margin (give it to the data as offsets=)",
        "rates": "a schedule of learning rates",
    }
    if not facts.get("from_estimator"):
        unrecorded["loss"] = "a custom objective (pass it as loss=)"
    plan = evolve(
        plan,
        loss=loss,
        bases=bases_of(plan, loss),
        rules=rules,
        subsets=rules.subsets,
        binning=_binning(plan, loss, facts),
        opens_by="level" if facts["grow_policy"] == "depthwise" else "gain",
        parallel_trees=facts.get("num_parallel_tree", 1),
        unrecorded=unrecorded,
    )
    if facts.get("may_hide_updater") and plan.binning and not plan.binning.edges:
        assumed = "the thresholds are not this table's cuts, and a booster forgets its updater"
        plan = evolve(plan, assumed=f"{assumed}; pass the tree_method and max_bin that it had")
    if data.offsets is not None:  # A base margin replaces the base score.
        combination = evolve(combination, base=(0.0,) * len(combination.base))
        plan = evolve(plan, model=evolve(plan.model, combination=combination), bases=())
    return _with_draws(plan, facts)


def _rules(plan: Plan, facts: Settings) -> XGBoostRules:
    source, _, criterion = parts_of(plan)
    is_old = version_of(source) < (3, 4)
    clips = criterion.max_delta_step or plan.model.training.limits.monotonic_cst
    features = plan.data.schema.features
    return XGBoostRules(
        criterion,
        {at: _categories(plan, at) for at, one in enumerate(features) if one.kind != "numeric"},
        facts["max_cat_to_onehot"],
        facts["max_cat_threshold"],
        omits_l1=bool(is_old and criterion.reg_alpha and (clips or facts.get("has_constraints"))),
        light_steps_are_zero=is_old,
    )


def _categories(plan: Plan, feature: int) -> Sequence[Value]:
    present = {row[feature] for row in plan.data.rows} - {None}
    order = category_order(plan.model, feature) or range(int(max(present, default=0)) + 1)
    return order[: max((code for code, one in enumerate(order) if one in present), default=0) + 1]


def _binning(plan: Plan, loss: LibraryLoss, facts: Settings) -> Binning | None:
    if facts["tree_method"] == "exact":
        return None
    binning = Binning(facts["max_bin"], plan.data.weights)
    if facts["tree_method"] == "approx":
        is_constant = type(loss.loss).hessian is Loss.hessian
        binning = evolve(binning, separates_few_values=False)
        return evolve(binning, by_hessians="once" if is_constant else "each tree")
    is_live = parts_of(plan)[0].extras.get("live")
    cuts = _cuts(plan.data, facts["max_bin"]) if is_live else {}
    return evolve(binning, edges=confirmed(cuts, plan.model, plan.data))


def _cuts(data: Dataset, max_bin: int) -> dict[int, list[float]]:
    """The live library's own cuts of this table. XGBoost has already imported NumPy."""
    numpy, xgboost = sys.modules["numpy"], sys.modules["xgboost"]
    numeric = [at for at, feature in enumerate(data.schema.features) if feature.kind == "numeric"]
    if not numeric or not hasattr(xgboost.DMatrix, "get_quantile_cut"):
        return {}
    rows: Sequence[Sequence[Value]] = data.rows
    if len(numeric) < len(data.schema.features):
        rows = [[row[at] for at in numeric] for row in rows]
    table, weights = numpy.array(rows, dtype=float), data.weights if is_weighted(data) else None
    try:
        matrix = xgboost.QuantileDMatrix(table, weight=weights, max_bin=max_bin, nthread=1)
    except ValueError:  # It refuses infinities.
        return {}
    starts, cuts = (array.tolist() for array in matrix.get_quantile_cut())
    return {
        feature: sorted({lowered(cut, strict=True, cast=True) for cut in cuts[start + 1 : end]})
        for feature, (start, end) in zip(numeric, pairwise(starts))
    }


def _with_draws(plan: Plan, facts: Settings) -> Plan:
    model, count, training = plan.model, len(plan.data.schema.features), plan.model.training
    fractions = training.colsample_bytree, facts["colsample_bylevel"], facts["colsample_bynode"]
    if training.subsample == min(fractions) == 1:
        return plan
    is_new = version_of(parts_of(plan)[0]) >= (3, 3)
    sampling = draws.Sampling(
        facts["seed"], facts["tree_method"], training.subsample, *fractions, is_new
    )
    # XGBoost grows all of one class's parallel trees before the next class's.
    size = model.trees_per_round
    order = sorted(
        range(len(model.trees)), key=lambda at: (at // size // plan.parallel_trees, at % size)
    )
    searched = (_searches(model.trees[at], plan, facts) for at in order)
    replayed = dict(zip(order, draws.draws(sampling, searched, len(plan.rows), count)))
    drawn = [replayed[at] for at in range(len(order))]
    advice = "pass the seed that training used as seed=, with the rows in their training order"
    plan = evolve(plan, draws=drawn, unconfirmed=advice * (training.subsample < 1))

    per_tree = draws.sample_size(count, fractions[0])
    per_node = draws.sample_size(draws.sample_size(per_tree, fractions[1]), fractions[2])
    if not uses_only(model.trees, [draw.features for draw in drawn]):
        plan = evolve(plan, draws=[Draw(draw.rows) for draw in drawn])
        return with_unknown_features(plan, per_tree, per_node)
    draws_alone = fractions[1] == 1 and facts["tree_method"] != "exact"
    return evolve(with_limits(plan, max_features=per_node), nodes_draw_alone=draws_alone)


def _searches(tree: Tree, plan: Plan, facts: Settings) -> Counter[int]:
    """How many times XGBoost searched for a split at each depth."""
    limits = plan.model.training.limits
    nodes = list(walk(tree, 0, lambda question, depth: (depth + 1, depth + 1)))
    depths = Counter(depth for _, depth in nodes if depth != limits.max_depth)
    if facts["tree_method"] == "exact":  # It searches a whole level at once.
        return Counter(set(depths))
    if isinstance(tree, Branch) and len(nodes) + 1 == 2 * (limits.max_leaf_nodes or 0):
        deepest = max(depth for _, depth in nodes)  # The last leaves are never searched.
        depths[deepest] -= depths[deepest] if plan.opens_by == "level" else 2
    return +depths
