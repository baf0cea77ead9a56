"""Which rows and features each of a LightGBM model's trees was given."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from math import ceil

from attrs import evolve

from purerf.backends.lightgbm import draws
from purerf.backends.lightgbm.training import LightGBMFacts
from purerf.backends.replay import Draw, Replay
from purerf.backends.replaying import (
    uses_only,
    with_limits,
    with_unconfirmed,
    with_unknown_features,
)
from purerf.spec.data import Bag, Dataset
from purerf.spec.predict import leaf_for
from purerf.spec.tree import Leaf, Tree, leaves

# How many rounds in a row may have been discarded, for finding no split in their bag.
_MOST_DISCARDED = 200


def with_draws(replay: Replay, facts: LightGBMFacts, ignored: Sequence[int]) -> Replay:
    """Each tree's rows and features. Rounds that were discarded spent their draws too."""
    model, size = replay.model, replay.model.trees_per_round
    bags, discarded = _round_bags(replay, facts)
    rows, is_bagged = [bag for bag in bags for _ in range(size)], bags[0] is not None
    replay = evolve(replay, rounds=evolve(replay.rounds, discarded=sum(discarded)))
    if is_bagged:
        advice = "the rows must be in their training order, and training must not have been resumed"
        replay = with_unconfirmed(replay, advice)
    every = range(len(replay.data.schema.features))
    usable = [index for index in every if index not in facts.unusable]

    def given(features: Iterable[Sequence[int]]) -> Replay:
        # A feature that the model wrongly calls unusable should have had its turns.
        listed = (sorted([*own, *ignored]) for own in features)
        return evolve(replay, draws=list(map(Draw, rows, listed)))

    per_tree = draws.sample_size(len(usable), model.training.colsample_bytree)
    per_node = draws.sample_size(per_tree, facts.feature_fraction_bynode)
    if per_node == len(usable):
        return given(repeat(usable))
    seed, fraction = facts.feature_fraction_seed, model.training.colsample_bytree
    stream = draws.tree_features(seed, usable, fraction)
    features = list(chain(*(islice(stream, size * n, size * (n + 1)) for n in discarded)))
    is_replayed = per_node == per_tree and uses_only(model.trees, features)
    # Only a bag that is drawn in every round shows which rounds were discarded.
    is_whole = model.training.n_estimators in (None, model.rounds)
    is_in_step = is_whole or (is_bagged and facts.bagging_freq == 1)
    if is_replayed and is_in_step:
        return given(features)
    replay = given(repeat(usable))
    if not is_replayed and not is_in_step:
        replay = evolve(replay, rounds=evolve(replay.rounds, stops_unrecorded=True))
    if per_tree == len(usable):
        return with_limits(replay, max_features=per_node)
    return with_unknown_features(replay, per_tree, per_node)


def _round_bags(replay: Replay, facts: LightGBMFacts) -> tuple[Sequence[Bag | None], list[int]]:
    """Each round's bag, with one more, and how many rounds were discarded before each."""
    fraction, rounds = replay.model.training.subsample, replay.model.rounds
    by_class = facts.neg_bagging_fraction, facts.pos_bagging_fraction
    is_by_class = min(by_class) < 1 and facts.objective == "binary"
    if facts.bagging_freq <= 0 or (fraction == 1 and not is_by_class):
        return list(repeat(None, rounds + 1)), [0] * (rounds + 1)
    # The fraction is recorded to six digits, which may leave in doubt which side of a step it is.
    steps = [ceil((fraction + error) * draws.UNIFORM_STEPS) for error in (0, -5e-7, 5e-7)]
    options = [[step / draws.UNIFORM_STEPS] * len(replay.rows) for step in dict.fromkeys(steps)]
    if is_by_class:
        positive = replay.data.schema.labels[-1]
        options = [[by_class[target == positive] for target in replay.data.targets]]
    for chances in options:
        bags, discarded, fits = _fitting_bags(
            replay, facts, draws.bags(facts.bagging_seed, chances)
        )
        if fits:
            break
    return bags, discarded


def _fitting_bags(
    replay: Replay, facts: LightGBMFacts, stream: Iterator[Bag]
) -> tuple[list[Bag], list[int], bool]:
    """A round that finds no split is discarded, though its draws are spent."""
    model, size = replay.model, replay.model.trees_per_round
    spare, fits = facts.num_iterations - model.rounds, True
    bags: list[Bag] = []
    discarded = [0] * (model.rounds + 1)
    for number in range(model.rounds + 1):
        # After a bag that happens to hold every row, LightGBM never draws again.
        if bags and (number % facts.bagging_freq or len(bags[-1]) == len(replay.rows)):
            bags.append(bags[-1])
            continue
        bag, trees = next(stream), model.trees[number * size : (number + 1) * size]
        while fits and not all(
            _fits(tree, bag, replay.data, leaf_by_leaf=spare > 0) for tree in trees
        ):
            fits = discarded[number] < min(spare, _MOST_DISCARDED)
            if fits:
                bag = next(stream)
                discarded[number] += 1
        spare -= discarded[number]
        bags.append(bag)
    return bags, discarded, fits


def _fits(tree: Tree, bag: Bag, data: Dataset, *, leaf_by_leaf: bool) -> bool:
    """Whether a tree's recorded counts are those of a bag."""
    if isinstance(tree, Leaf):
        return True
    if sum(leaf.count for leaf in leaves(tree)) != len(bag):
        return False
    reached = Counter(id(leaf_for(tree, data.rows[row])) for row in bag if leaf_by_leaf)
    return not leaf_by_leaf or all(reached[id(leaf)] == leaf.count for leaf in leaves(tree))
