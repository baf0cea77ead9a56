"""Which rows and features each of a LightGBM model's trees was given."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from math import ceil

from attrs import evolve

from purerf.api.settings import Settings
from purerf.backends.lightgbm import draws
from purerf.backends.plan import Draw, Plan
from purerf.backends.planning import (
    uses_only,
    with_limits,
    with_unknown_features,
)
from purerf.spec.data import Bag, Dataset
from purerf.spec.predict import leaf_for
from purerf.spec.tree import Leaf, Tree, leaves

# How many rounds in a row may have been discarded, for finding no split in their bag.
_MOST_DISCARDED = 200


def with_draws(plan: Plan, facts: Settings) -> Plan:
    """Each tree's rows and features. Rounds that were discarded spent their draws too."""
    model, size = plan.model, plan.model.trees_per_round
    bags, discarded = _round_bags(plan, facts)
    rows, is_bagged = [bag for bag in bags for _ in range(size)], bags[0] is not None
    advice = "the rows must be in their training order, and training must not have been resumed"
    plan = evolve(plan, unconfirmed=advice * is_bagged, discarded_rounds=sum(discarded))
    every = range(len(plan.data.schema.features))
    usable = [index for index in every if index not in facts.get("unusable", ())]

    def given(features: Iterable[Sequence[int]]) -> Plan:
        # A feature that the model wrongly calls unusable should have had its turns.
        listed = (sorted([*own, *plan.ignored_features]) for own in features)
        return evolve(plan, draws=list(map(Draw, rows, listed)))

    per_tree = draws.sample_size(len(usable), model.training.colsample_bytree)
    per_node = draws.sample_size(per_tree, facts["feature_fraction_bynode"])
    if per_node == len(usable):
        return given(repeat(usable))
    seed, fraction = facts["feature_fraction_seed"], model.training.colsample_bytree
    stream = draws.tree_features(seed, usable, fraction)
    features = list(chain(*(islice(stream, size * n, size * (n + 1)) for n in discarded)))
    is_replayed = per_node == per_tree and uses_only(model.trees, features)
    # Only a bag that is drawn in every round shows which rounds were discarded.
    is_whole = model.training.n_estimators in (None, model.rounds)
    is_in_step = is_whole or (is_bagged and facts["bagging_freq"] == 1)
    if is_replayed and is_in_step:
        return given(features)
    plan = given(repeat(usable))
    if not is_replayed and not is_in_step:
        plan = evolve(plan, stops_unrecorded=True)
    if per_tree == len(usable):
        return with_limits(plan, max_features=per_node)
    return with_unknown_features(plan, per_tree, per_node)


def _round_bags(plan: Plan, facts: Settings) -> tuple[Sequence[Bag | None], list[int]]:
    """Each round's bag, with one more, and how many rounds were discarded before each."""
    fraction, rounds = plan.model.training.subsample, plan.model.rounds
    by_class = facts["neg_bagging_fraction"], facts["pos_bagging_fraction"]
    is_by_class = min(by_class) < 1 and facts.get("objective") == "binary"
    if facts["bagging_freq"] <= 0 or (fraction == 1 and not is_by_class):
        return list(repeat(None, rounds + 1)), [0] * (rounds + 1)
    # The fraction is recorded to six digits, which may leave in doubt which side of a step it is.
    steps = [ceil((fraction + error) * draws.UNIFORM_STEPS) for error in (0, -5e-7, 5e-7)]
    options = [[step / draws.UNIFORM_STEPS] * len(plan.rows) for step in dict.fromkeys(steps)]
    if is_by_class:
        positive = plan.data.schema.labels[-1]
        options = [[by_class[target == positive] for target in plan.data.targets]]
    for chances in options:
        bags, discarded, fits = _replay(plan, facts, draws.bags(facts["bagging_seed"], chances))
        if fits:
            break
    return bags, discarded


def _replay(
    plan: Plan, facts: Settings, stream: Iterator[Bag]
) -> tuple[list[Bag], list[int], bool]:
    """A round that finds no split is discarded, though its draws are spent."""
    model, size = plan.model, plan.model.trees_per_round
    spare, fits = facts["num_iterations"] - model.rounds, True
    bags: list[Bag] = []
    discarded = [0] * (model.rounds + 1)
    for number in range(model.rounds + 1):
        # After a bag that happens to hold every row, LightGBM never draws again.
        if bags and (number % facts["bagging_freq"] or len(bags[-1]) == len(plan.rows)):
            bags.append(bags[-1])
            continue
        bag, trees = next(stream), model.trees[number * size : (number + 1) * size]
        while fits and not all(_fits(tree, bag, plan.data, spare > 0) for tree in trees):
            fits = discarded[number] < min(spare, _MOST_DISCARDED)
            if fits:
                bag = next(stream)
                discarded[number] += 1
        spare -= discarded[number]
        bags.append(bag)
    return bags, discarded, fits


def _fits(tree: Tree, bag: Bag, data: Dataset, leaf_by_leaf: bool) -> bool:
    """Whether a tree's recorded counts are those of a bag."""
    if isinstance(tree, Leaf):
        return True
    if sum(leaf.count for leaf in leaves(tree)) != len(bag):
        return False
    reached = Counter(id(leaf_for(tree, data.rows[row])) for row in bag if leaf_by_leaf)
    return not leaf_by_leaf or all(reached[id(leaf)] == leaf.count for leaf in leaves(tree))
