"""How XGBoost would train a model on a table."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from attrs import evolve

from purerf.backends.facts import facts_of
from purerf.backends.float32 import lowered
from purerf.backends.losses import LibraryLoss
from purerf.backends.profile import Profile
from purerf.backends.replay import Binning, Doubts, Draw, Replay, Rounds, Unrecorded
from purerf.backends.replaying import (
    category_order,
    confirmed,
    is_weighted,
    parts_of,
    plain_replay,
    uses_only,
    version_of,
    with_limits,
    with_unconfirmed,
    with_unknown_features,
)
from purerf.backends.tasks import boosting_tasks
from purerf.backends.xgboost import draws
from purerf.backends.xgboost.losses import bases_of, loss_of
from purerf.backends.xgboost.splits import XGBoostRules
from purerf.backends.xgboost.training import XGBoostFacts
from purerf.spec.boosting.losses import Loss
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Value, as_numbers
from purerf.spec.tree import Branch, Tree, walk


def replay_of(model: Model, data: Dataset, profile: Profile) -> Replay:
    """The replay of an XGBoost model."""
    replay = evolve(plain_replay(model, data, profile), rows=range(len(data.rows)))
    facts, (_, combination, _) = facts_of(model, XGBoostFacts), parts_of(replay)
    facts = evolve(
        facts, tree_method=facts.tree_method or ("exact" if facts.prunes_upward else "hist")
    )
    loss, rules = loss_of(replay, facts), _rules(replay, facts)
    binning = _binning(replay, loss, facts)
    growth = evolve(replay.growth, rules=rules, subsets=rules.subsets)
    replay = evolve(
        replay,
        task_maker=partial(boosting_tasks, binning=binning),
        loss=loss,
        bases=bases_of(replay, facts, loss),
        growth=evolve(growth, opens_by="level") if facts.grow_policy == "depthwise" else growth,
        rounds=Rounds(facts.num_parallel_tree),
        doubts=_doubts(replay.doubts, facts, binning),
    )
    if data.offsets is not None:  # A base margin replaces the base score.
        combination = evolve(combination, base=(0.0,) * len(combination.base))
        replay = evolve(replay, model=evolve(replay.model, combination=combination), bases=())
    return _with_draws(replay, facts)


def _doubts(doubts: Doubts, facts: XGBoostFacts, binning: Binning | None) -> Doubts:
    unrecorded: dict[Unrecorded, str] = {
        "offsets": "base_margin (give it to the data as offsets=)",
        "rates": "a schedule of learning rates",
    }
    if not facts.from_estimator:
        unrecorded["loss"] = "a custom objective (pass it as loss=)"
    if facts.may_hide_updater and binning and not binning.edges:
        assumed = "the thresholds are not this table's cuts, and a booster forgets its updater"
        doubts = evolve(doubts, assumed=f"{assumed}; pass the tree_method and max_bin that it had")
    return evolve(doubts, unrecorded=unrecorded)


def _rules(replay: Replay, facts: XGBoostFacts) -> XGBoostRules:
    source, _, criterion = parts_of(replay)
    is_old = version_of(source) < (3, 4)
    clips = criterion.max_delta_step or replay.model.training.limits.monotonic_cst
    features = replay.data.schema.features
    return XGBoostRules(
        criterion,
        {at: _categories(replay, at) for at, one in enumerate(features) if one.kind != "numeric"},
        facts.max_cat_to_onehot,
        facts.max_cat_threshold,
        omits_l1=bool(is_old and criterion.reg_alpha and (clips or facts.has_constraints)),
        light_steps_are_zero=is_old,
    )


def _categories(replay: Replay, feature: int) -> Sequence[Value]:
    present = {row[feature] for row in replay.data.rows} - {None}
    order = category_order(replay.model, feature) or range(
        int(max(as_numbers(list(present)), default=0)) + 1
    )
    return order[: max((code for code, one in enumerate(order) if one in present), default=0) + 1]


def _binning(replay: Replay, loss: LibraryLoss, facts: XGBoostFacts) -> Binning | None:
    if facts.tree_method == "exact":
        return None
    binning = Binning(facts.max_bin, replay.data.weights)
    if facts.tree_method == "approx":
        is_constant = type(loss.loss).hessian is Loss.hessian
        binning = evolve(binning, separates_few_values=False)
        return evolve(binning, by_hessians="once" if is_constant else "each tree")
    is_live = parts_of(replay)[0].extras.get("live")
    cuts = _cuts(replay.data, facts.max_bin) if is_live else {}
    return evolve(binning, edges=confirmed(cuts, replay.model, replay.data))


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


def _with_draws(replay: Replay, facts: XGBoostFacts) -> Replay:
    model, count, training = replay.model, len(replay.data.schema.features), replay.model.training
    fractions = training.colsample_bytree, facts.colsample_bylevel, facts.colsample_bynode
    if training.subsample == min(fractions) == 1:
        return replay
    is_new = version_of(parts_of(replay)[0]) >= (3, 3)
    sampling = draws.Sampling(facts.seed, facts.tree_method, training.subsample, *fractions, is_new)
    # XGBoost grows all of one class's parallel trees before the next class's.
    size = model.trees_per_round
    order = sorted(
        range(len(model.trees)), key=lambda at: (at // size // facts.num_parallel_tree, at % size)
    )
    searched = (_searches(model.trees[at], replay, facts) for at in order)
    replayed = dict(zip(order, draws.draws(sampling, searched, len(replay.rows), count)))
    drawn = [replayed[at] for at in range(len(order))]
    replay = evolve(replay, draws=drawn)
    if training.subsample < 1:
        advice = "pass the seed that training used as seed=, with the rows in their training order"
        replay = with_unconfirmed(replay, advice)

    per_tree = draws.sample_size(count, fractions[0])
    per_node = draws.sample_size(draws.sample_size(per_tree, fractions[1]), fractions[2])
    if not uses_only(model.trees, [draw.features for draw in drawn]):
        replay = evolve(replay, draws=[Draw(draw.rows) for draw in drawn])
        return with_unknown_features(replay, per_tree, per_node)
    draws_alone = fractions[1] == 1 and facts.tree_method != "exact"
    growth = evolve(replay.growth, nodes_draw_alone=draws_alone)
    return evolve(with_limits(replay, max_features=per_node), growth=growth)


def _searches(tree: Tree, replay: Replay, facts: XGBoostFacts) -> Counter[int]:
    """How many times XGBoost searched for a split at each depth."""
    limits = replay.model.training.limits
    nodes = list(walk(tree, 0, lambda question, depth: (depth + 1, depth + 1)))
    depths = Counter(depth for _, depth in nodes if depth != limits.max_depth)
    if facts.tree_method == "exact":  # It searches a whole level at once.
        return Counter(set(depths))
    if isinstance(tree, Branch) and len(nodes) + 1 == 2 * (limits.max_leaf_nodes or 0):
        deepest = max(depth for _, depth in nodes)  # The last leaves are never searched.
        depths[deepest] -= depths[deepest] if replay.growth.opens_by == "level" else 2
    return +depths
