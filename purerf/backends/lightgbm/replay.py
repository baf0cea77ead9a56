"""How LightGBM would train a model on a table."""

from collections.abc import Sequence
from functools import partial
from math import inf, nextafter

from attrs import evolve

from purerf.backends.facts import facts_of
from purerf.backends.lightgbm import draws
from purerf.backends.lightgbm.bins import bin_edges, binned_codes, can_be_split, omits_first_bin
from purerf.backends.lightgbm.losses import loss_of
from purerf.backends.lightgbm.sampling import with_draws
from purerf.backends.lightgbm.splits import LightGBMRules
from purerf.backends.lightgbm.text import ZERO_THRESHOLD
from purerf.backends.lightgbm.training import LightGBMFacts
from purerf.backends.profile import Profile
from purerf.backends.replay import Binning, Doubt, Replay, Rounds, Unrecorded
from purerf.backends.replaying import (
    base_of,
    category_order,
    confirmed,
    plain_replay,
    second_order_parts,
    thresholds_in,
    with_contradiction,
    with_doubt,
    with_earlier_rounds,
    with_unfitting_bins,
)
from purerf.backends.tasks import boosting_tasks, encoded_targets
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Dataset, Feature, Number, Value
from purerf.spec.questions import AtMost, OneOf, Question
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch, Leaf, Tree, fold


def replay_of(model: Model, data: Dataset, profile: Profile) -> Replay:
    """The replay of a LightGBM model."""
    facts = facts_of(model, LightGBMFacts)
    if facts.is_recent and not source_of(model).version:
        profile = evolve(profile, versions=())
    replay = plain_replay(model, data, profile, float32=False, **_sigmoid(model, facts))
    replay = _with_ordered_categories_as_numbers(replay, facts)
    rules, binning, ignored = _bins(replay, facts)
    for name in (data.schema.names[feature] for feature in ignored):
        reason = f"it records that {name} cannot be split, and in this data it can"
        replay = with_contradiction(replay, "ignored-feature", reason)
    if not binning.edges and thresholds_in(replay.model.trees):
        advice = (
            "pass the max_bin that training had. Its bins may also have come from another table"
        )
        replay = with_unfitting_bins(replay, advice)
    replay = with_earlier_rounds(replay, model.rounds - facts.num_iterations, "init_model")
    if facts.has_other_rates:
        text = "whether training used a schedule of learning rates, or went on from an init_model"
        replay = with_doubt(replay, Doubt(text))
    replay = evolve(
        replay,
        rows=range(len(data.rows)),
        loss=loss_of(replay, facts),
        bases=[(0.0,) * len(second_order_parts(replay)[1].base)],
        growth=evolve(replay.growth, rules=rules, subsets=rules.subsets, lone_leaf_steps=False),
        rounds=Rounds(ends_without_split=True, stops_unrecorded=facts.stops_unrecorded),
        doubts=evolve(replay.doubts, unrecorded=_unrecorded(data, facts, model.rounds)),
    )
    tasks = partial(boosting_tasks, binning=binning, base_in_leaves=_base(replay, facts))
    return with_draws(evolve(replay, task_maker=tasks), facts, ignored)


def _sigmoid(model: Model, facts: LightGBMFacts) -> dict[str, object]:
    """The factor `sigmoid` is a parameter, and the gradients confirm it."""
    held = model.combination
    if facts.objective not in ("binary", "multiclassova") or not isinstance(held, Sum):
        return {}
    return {"link": "logistic", "scale": held.scale if held.scale > 0 else 1.0}


def _unrecorded(data: Dataset, facts: LightGBMFacts, rounds: int) -> dict[Unrecorded, str]:
    unrecorded: dict[Unrecorded, str] = {
        "offsets": "init_score (give it to the data as offsets=)",
    }
    if rounds < facts.num_iterations:  # So it is not known how many rounds the last training made.
        unrecorded["earlier rounds"] = "init_model"
    if facts.has_other_rates:
        unrecorded["rates"] = "a schedule of learning rates"
    if facts.objective == "custom":
        unrecorded["loss"] = "a custom objective (pass it as loss=)"
    if data.schema.labels and not facts.from_estimator:
        unrecorded["class weights"] = "class_weight (pass class_weight=)"
    return unrecorded


def _with_ordered_categories_as_numbers(replay: Replay, facts: LightGBMFacts) -> Replay:
    """LightGBM splits an ordered category by thresholds on its codes."""
    model, data = replay.model, replay.data
    orders = {feature: category_order(model, feature) for feature in facts.ordered}
    codes = {
        at: {name: code for code, name in enumerate(orders[at])} for at in orders if orders[at]
    }
    if not codes:
        return replay
    rows = tuple(
        tuple(codes[at].get(value) if at in codes else value for at, value in enumerate(row))
        for row in data.rows
    )

    def branch(question: Question, left: Tree, right: Tree) -> Tree:
        if isinstance(question, OneOf) and question.feature in codes:
            last = len(question.members) - 1
            edge = ZERO_THRESHOLD if last == 0 else nextafter(last + 0.5, inf)
            question = AtMost(question.feature, edge, question.missing_left)
        return Branch(question, left, right)

    def same(leaf: Leaf) -> Tree:
        return leaf

    features = [Feature(f.name) if at in codes else f for at, f in enumerate(data.schema.features)]
    schema = evolve(data.schema, features=tuple(features))
    model = evolve(
        model, schema=schema, trees=tuple(fold(one, same, branch) for one in model.trees)
    )
    return evolve(replay, model=model, data=evolve(data, schema=schema, rows=rows))


def _base(replay: Replay, facts: LightGBMFacts) -> Scores:
    """The first round's leaves include the base. A tree with no split gets it in any case."""
    assert replay.loss is not None
    base = base_of(replay, replay.loss)
    if replay.loss.renews_leaves and replay.data.offsets is None:  # Rows of weight zero count too.
        quantile = replay.loss.initial_prediction(encoded_targets(replay)[0], replay.data.weights)
        base = (float32(float(quantile)),)
    if not facts.base_in_leaves:
        has_base = (isinstance(t, Leaf) and facts.objective != "custom" for t in replay.model.trees)
        base = tuple(score if is_kept else 0.0 for score, is_kept in zip(base, has_base))
    return base


def _bins(replay: Replay, facts: LightGBMFacts) -> tuple[LightGBMRules, Binning, list[int]]:
    """The rules for splits, the bins, and the features that the model wrongly calls unusable.

    The bins come from a sample of the rows, which is all of them in a small table.
    """
    data, smallest = replay.data, max(facts.min_data_in_bin, 1)
    states = draws.generator(facts.data_random_seed)
    sample = draws.sample(states, len(data.rows), facts.bin_construct_sample_cnt)
    columns = list(zip(*(data.rows[row] for row in sample)))
    sizes = facts.max_bin_by_feature or [facts.max_bin] * len(columns)
    edges: dict[int, Sequence[Number]] = {}
    categories: dict[int, Sequence[Value]] = {}
    for index, (feature, column, size) in enumerate(zip(data.schema.features, columns, sizes)):
        if feature.kind == "numeric":
            found = bin_edges(column, size, smallest)
            edges[index] = [
                nextafter(edge, -inf) if edge == -ZERO_THRESHOLD else edge for edge in found
            ]
        else:
            names = category_order(replay.model, index)
            code_of = {name: code for code, name in enumerate(names)}
            kept = binned_codes([code_of.get(one, one) for one in column], size, smallest)
            categories[index] = [names[code] if names else code for code in kept]
    limits = replay.model.training.limits
    rules = LightGBMRules(
        second_order_parts(replay)[2],
        min_data_in_leaf=limits.min_samples_leaf,
        categories=categories,
        has_missing=frozenset(index for index in edges if None in columns[index]),
        omits_first_bin=frozenset(
            index
            for index, own in edges.items()
            if None in columns[index] and omits_first_bin(columns[index], own)
        ),
        facts=facts,
    )
    # Without the edges, allow for the uneven way in which the two signs divide the bins.
    binning = Binning(
        min(sizes),
        [1] * len(data.rows),
        confirmed(edges, replay.model, data),
        edges_are_exact=True,
        smallest_bin=2 * smallest,
        separates_few_values=False,
        fullest=3 / max(min(sizes) - 2, 1),
    )
    ignored = [
        index
        for index in facts.unusable
        if len(categories.get(index, ())) > 1
        or (index in edges and can_be_split(columns[index], edges[index], limits.min_samples_leaf))
    ]
    return rules, binning, ignored
