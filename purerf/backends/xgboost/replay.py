"""How XGBoost would train a model on a table."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import log

from attrs import evolve

from purerf.backends.facts import facts_of
from purerf.backends.float32 import float32, lowered
from purerf.backends.losses import LibraryLoss
from purerf.backends.profile import Profile
from purerf.backends.replay import (
    Binning,
    Doubt,
    Draw,
    KnownEdges,
    OtherTraining,
    Replay,
    Rounds,
    Unrecorded,
)
from purerf.backends.replaying import (
    category_order,
    confirmed,
    is_weighted,
    plain_replay,
    second_order_parts,
    thresholds_in,
    uses_only,
    version_of,
    with_doubt,
    with_earlier_rounds,
    with_limits,
    with_replayed_features,
    with_unconfirmed,
    with_unfitting_bins,
    with_unknown_features,
)
from purerf.backends.tasks import boosting_tasks
from purerf.backends.xgboost import draws
from purerf.backends.xgboost.losses import bases_of, loss_of
from purerf.backends.xgboost.splits import XGBoostRules
from purerf.backends.xgboost.training import XGBoostFacts
from purerf.spec.boosting.losses import Loss
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Dataset, Value, as_numbers
from purerf.spec.tree import Branch, Tree, walk

# A base score of 0.5 under each link.
_UNESTIMATED = {0.5, 0.0, float32(log(0.5))}


def replay_of(model: Model, data: Dataset, profile: Profile) -> Replay:
    """The replay of an XGBoost model."""
    replay = evolve(plain_replay(model, data, profile, float32=True), rows=range(len(data.rows)))
    facts, (_, combination, _) = facts_of(model, XGBoostFacts), second_order_parts(replay)
    facts = evolve(
        facts, tree_method=facts.tree_method or ("exact" if facts.prunes_upward else "hist")
    )
    loss, rules = loss_of(replay, facts), _rules(replay, facts)
    is_live = facts.tree_method == "hist" and source_of(model).extras.get("live")
    cuts = _cuts(replay.data, facts.max_bin) if is_live else {}
    binning = _binning(replay, loss, facts, confirmed(cuts, replay.model, replay.data))
    growth = evolve(replay.growth, rules=rules, subsets=rules.subsets)
    replay = evolve(
        replay,
        task_maker=partial(boosting_tasks, binning=binning),
        loss=loss,
        bases=bases_of(replay, facts, loss),
        growth=evolve(growth, opens_by="level") if facts.grow_policy == "depthwise" else growth,
        rounds=Rounds(facts.num_parallel_tree),
        doubts=evolve(replay.doubts, unrecorded=_unrecorded(facts)),
    )
    is_unconfirmed = binning and not binning.edges and thresholds_in(model.trees)
    if is_unconfirmed and (cuts or not confirmed(_possible_cuts(replay.data), model, replay.data)):
        replay = _with_other_cuts(replay, facts)
    if data.offsets is not None:  # A base margin replaces the base score.
        combination = evolve(combination, base=(0.0,) * len(combination.base))
        replay = evolve(replay, model=evolve(replay.model, combination=combination), bases=())
    return _with_other_trainings(
        _with_draws(_with_doubts(replay, facts), facts), facts, model, data
    )


def _unrecorded(facts: XGBoostFacts) -> dict[Unrecorded, str]:
    unrecorded: dict[Unrecorded, str] = {
        "offsets": "base_margin (give it to the data as offsets=)",
        "rates": "a schedule of learning rates",
    }
    if not facts.from_estimator:
        unrecorded["loss"] = "a custom objective (pass it as loss=)"
        unrecorded["earlier rounds"] = "xgb_model"
    return unrecorded


def _with_other_cuts(replay: Replay, facts: XGBoostFacts) -> Replay:
    advice = "pass the tree_method and max_bin that training had"
    if facts.may_hide_updater:
        replay = with_doubt(replay, Doubt(f"the updater, which a booster forgets; {advice}"))
    return with_unfitting_bins(replay, advice)


def _with_doubts(replay: Replay, facts: XGBoostFacts) -> Replay:
    """An estimator records more than a booster does."""
    if facts.from_estimator:
        return with_earlier_rounds(replay, facts.earlier_rounds, "xgb_model")
    weights = Doubt("whether the DMatrix had feature_weights", ["unlikely-draws"])
    objective = "whether a custom objective left the base score at 0.5; pass it as loss="
    if facts.base_score is None and set(second_order_parts(replay)[1].base) <= _UNESTIMATED:
        replay = with_doubt(replay, Doubt(objective, ["wrong-base-score"]))
    return with_doubt(replay, weights)


def _with_other_trainings(
    replay: Replay, facts: XGBoostFacts, model: Model, data: Dataset
) -> Replay:
    if replay.loss and replay.loss.renews_leaves and facts.tree_method == "exact":
        text = "the leaves are Newton steps, since tree_method='exact' does not renew them"
        unrenewed = partial(evolve, replay, loss=evolve(replay.loss, skips_renewal=True))
        replay = with_doubt(replay, OtherTraining(text, unrenewed, "unrenewed-leaves"))
    if not any(reading.missing_between for reading in model.readings):
        text = "whether the table was a sparse matrix: every node is right if zeros were missing"
        sparse = partial(_with_zeros_missing, model, data, replay.profile)
        replay = with_doubt(replay, OtherTraining(f"{text}; pass missing=0", sparse))
    return replay


def _with_zeros_missing(model: Model, data: Dataset, profile: Profile) -> Replay:
    rows = tuple(tuple(None if value == 0 else value for value in row) for row in data.rows)
    return replay_of(model, evolve(data, rows=rows), profile)


def _rules(replay: Replay, facts: XGBoostFacts) -> XGBoostRules:
    source, _, criterion = second_order_parts(replay)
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


def _binning(
    replay: Replay, loss: LibraryLoss, facts: XGBoostFacts, edges: KnownEdges
) -> Binning | None:
    if facts.tree_method == "exact":
        return None
    binning = Binning(facts.max_bin, replay.data.weights, edges)
    if facts.tree_method != "approx":
        return binning
    if type(loss.loss).hessian is Loss.hessian:
        return evolve(binning, by_hessians="once")
    # It then sketches sorted columns, and keeps only the ends and evenly spaced values.
    return evolve(
        binning, by_hessians="each tree", separates_few_values=False, separates_highest=True
    )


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


def _possible_cuts(data: Dataset) -> dict[int, list[float]]:
    """Whichever cuts XGBoost chooses, each is a value of its column."""
    return {
        at: [lowered(float32(x), strict=True, cast=True) for x in as_numbers([*{*column} - {None}])]
        for at, column in enumerate(zip(*data.rows))
        if data.schema.features[at].kind == "numeric"
    }


def _with_draws(replay: Replay, facts: XGBoostFacts) -> Replay:
    model, count, training = replay.model, len(replay.data.schema.features), replay.model.training
    fractions = training.colsample_bytree, facts.colsample_bylevel, facts.colsample_bynode
    if training.subsample == min(fractions) == 1:
        return replay
    is_new = version_of(second_order_parts(replay)[0]) >= (3, 3)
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
    unknown = evolve(replay, draws=[Draw(draw.rows) for draw in drawn])
    draws_alone = fractions[1] == 1 and facts.tree_method != "exact"
    replay = evolve(replay, growth=evolve(replay.growth, nodes_draw_alone=draws_alone))
    replay = with_limits(replay, max_features=per_node)
    if per_tree == count:
        return replay
    return with_replayed_features(
        replay,
        with_unknown_features(unknown, per_tree, per_node),
        fits=uses_only(model.trees, [draw.features for draw in drawn]),
        advice="pass the seed that training used as seed=. The replay is of one run on Linux,"
        " without seed_per_iteration or feature_weights",
    )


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
