"""Which rows and features each of a LightGBM model's trees was given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat, tee
from math import ceil, inf

from attrs import evolve

from purerf.backends.lightgbm import draws
from purerf.backends.lightgbm.training import LightGBMFacts
from purerf.backends.replay import Draw, Replay, TreeTask
from purerf.backends.replaying import (
    uses_only,
    with_limits,
    with_replayed_features,
    with_unconfirmed,
    with_unknown_features,
)
from purerf.backends.split_rules import RowSums, StepBounds, total_of
from purerf.spec.boosting.second_order import gradient_pairs
from purerf.spec.data import Bag
from purerf.spec.predict import leaf_for
from purerf.spec.tree import Leaf, Tree, leaves
from purerf.tolerance import SAME_LEAF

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
    # Only a bag that is drawn in every round shows which rounds were discarded.
    is_whole = model.training.n_estimators in (None, model.rounds)
    is_in_step = is_whole or (is_bagged and facts.bagging_freq == 1)
    fits = per_node == per_tree and uses_only(model.trees, features)
    unknown = given(repeat(usable))
    if not fits and not is_in_step:
        unknown = evolve(unknown, rounds=evolve(unknown.rounds, stops_unrecorded=True))
    if per_tree == len(usable):
        return with_limits(unknown, max_features=per_node)
    unknown = with_unknown_features(unknown, per_tree, per_node)
    if per_node < per_tree or not (is_in_step or fits):  # Nodes draw from the same generator.
        return unknown
    replayed, advice = given(features), "training must not have been resumed"
    if not is_in_step:
        replayed = evolve(replayed, rounds=evolve(replayed.rounds, stops_unrecorded=True))
        advice += ", and no round may have been discarded"
    return with_replayed_features(replayed, unknown, fits=fits, advice=advice)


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
    spare, fits = max(facts.num_iterations - model.rounds, 0), True
    bags: list[Bag] = []
    discarded, tasks = [0] * (model.rounds + 1), replay.tasks()
    for number in range(model.rounds + 1):
        trees = model.trees[number * size : (number + 1) * size]
        own_tasks = list(islice(tasks, len(trees))) if spare else []
        # After a bag that happens to hold every row, LightGBM never draws again.
        if bags and (number % facts.bagging_freq or len(bags[-1]) == len(replay.rows)):
            bags.append(bags[-1])
            continue
        if fits and spare and trees:
            stream, ahead = tee(stream)
            chosen = _nearest_bag(replay, own_tasks, islice(ahead, min(spare, _MOST_DISCARDED) + 1))
            discarded[number], spare = chosen, spare - chosen
        bags.append(next(islice(stream, discarded[number], None)))
        fits = fits and all(_has_size(tree, bags[-1]) for tree in trees)
    return bags, discarded, fits


def _has_size(tree: Tree, bag: Bag) -> bool:
    return isinstance(tree, Leaf) or sum(leaf.count for leaf in leaves(tree)) == len(bag)


def _nearest_bag(replay: Replay, tasks: Sequence[TreeTask], bags: Iterable[Bag]) -> int:
    """The position of the bag that gives a round's leaves. Their counts alone can fit by luck."""
    errors = []
    for bag in bags:
        errors.append(max(_leaf_error(replay, task, bag) for task in tasks))
        if errors[-1] <= SAME_LEAF:
            break
    return errors.index(min(errors))


def _leaf_error(replay: Replay, task: TreeTask, bag: Bag) -> float:
    """How far a tree's leaves are from those of a bag, relative to the largest of them."""
    tree, problem, rules = task.tree, task.problem, replay.growth.rules
    if isinstance(tree, Leaf) or not _has_size(tree, bag):
        return 0.0 if isinstance(tree, Leaf) else inf
    reaching = defaultdict(list)
    for row in bag:
        reaching[id(leaf_for(tree, replay.data.rows[row]))].append(row)
    if any(len(reaching[id(leaf)]) != leaf.count for leaf in leaves(tree)):
        return inf
    assert rules is not None

    def step(rows: Bag) -> float:
        if problem.leaf_value and rows:
            return float(problem.leaf_value(rows))
        sums = total_of(RowSums(1, *gradient_pairs(problem)[row]) for row in rows)
        return rate * rules.step(sums, StepBounds(), rules.criterion.reg_lambda)

    rate = replay.model.training.learning_rate
    steps = [(leaf.value[0] - task.offset, step(reaching[id(leaf)])) for leaf in leaves(tree)]
    return max(abs(held - right) for held, right in steps) / (
        max(abs(held) for held, _ in steps) or 1
    )
