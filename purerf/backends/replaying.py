"""The steps that the replays of all libraries have in common."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from math import fsum
from typing import Any

from attrs import evolve

from purerf.backends.combinations import differences, right_sum, wrong_voting
from purerf.backends.facts import Facts, facts_of
from purerf.backends.losses import LibraryLoss
from purerf.backends.profile import Profile
from purerf.backends.replay import (
    Bagging,
    Doubt,
    Doubts,
    Draw,
    Growth,
    KnownEdges,
    OtherTraining,
    Replay,
)
from purerf.backends.tasks import (
    adaboost_tasks,
    encoded_targets,
    forest_tasks,
    own_tasks,
)
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.rounds import base_score
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.complete_models.training import with_class_weights
from purerf.spec.data import Dataset, Number, Target, Value, as_numeric_column, usable_rows
from purerf.spec.questions import AtMost
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.support.source import Setting, Source
from purerf.spec.tree import Leaf, Tree, preorder


def plain_replay(model: Model, data: Dataset, profile: Profile, **arithmetic: Any) -> Replay:
    """The replay of a model that follows the specification. A library's starts from this.

    `arithmetic` has the fields of `Sum` in which the library differs from the specification.
    """
    training, facts = model.training, facts_of(model, Facts)
    if facts.refused:
        raise UnsupportedError(f"training with {facts.refused} cannot be audited")
    if training.limits.splitter not in ("best", "random"):
        raise UnsupportedError("ID3 and optimal trees cannot be audited")
    contradictions = list(wrong_voting(model))
    if isinstance(held := model.combination, Sum):
        model = evolve(model, combination=(right := evolve(right_sum(model, held), **arithmetic)))
        contradictions += differences(held, right)
    if model.source is None:
        return Replay(
            model, data, profile, usable_rows(data), own_tasks, contradictions=contradictions
        )
    data = with_class_weights(training, data)
    if facts.class_weight == "balanced":
        data = with_class_factors(data, balancing_factors(data.targets))
    replay = Replay(
        model,
        data,
        profile,
        usable_rows(data),
        adaboost_tasks if training.method == "adaboost" else forest_tasks,
        subspace_sizes=[facts.subspace_size] if facts.subspace_size else [],
        loss=None if training.loss is None else LibraryLoss(training.loss),
        growth=Growth(groups=facts.groups, prunes_upward=facts.prunes_upward),
        doubts=Doubts(assumed=facts.assumed),
        contradictions=contradictions,
    )
    if facts.row_count not in (None, count := len(data.rows)):
        reason = f"its bags were drawn from {facts.row_count:,} rows, and the data has {count:,}"
        replay = with_contradiction(replay, "wrong-size", reason)
        replay = with_unknown(replay, "every node; pass the table that the model was trained on")
    return with_limits(replay, monotonic_cst=facts.directions) if facts.directions else replay


def with_bags(replay: Replay) -> Replay:
    """Give each tree the bag and the features that the model lists for it."""
    model, training = replay.model, replay.model.training
    if model.source is None:
        return replay
    bags, unlisted = model.source.bags, [None] * len(model.trees)
    bootstrap = facts_of(model, Facts).bootstrap
    if bags is None and (bootstrap or training.max_samples):
        return with_unknown(replay, "the trees' bags; audit the estimator, or hand over `bags`")
    replay = evolve(
        replay, draws=list(map(Draw, bags or unlisted, model.source.subspaces or unlisted))
    )
    if bags is None:
        return replay
    # The specification draws among the rows of positive weight, and others among all rows.
    weightless = {row for row, weight in enumerate(replay.data.weights) if not weight}
    draws_all = any(weightless.intersection(bag) for bag in bags)
    chances = [1 if draws_all or weight > 0 else 0 for weight in replay.data.weights]
    bagging = Bagging(chances, any(len(set(bag)) < len(bag) for bag in bags), training.max_samples)
    if bagging.size is None and bootstrap is not None:
        bagging = Bagging(chances, bootstrap, sum(chances))
    elif bagging.size is None and training.loss is not None:
        bagging = evolve(bagging, replace=False, fraction=training.subsample)
    return evolve(replay, bagging=bagging)


def with_contradiction(replay: Replay, code: str, reason: str) -> Replay:
    """The model records something that the table or its own parameters contradict."""
    return evolve(replay, contradictions=[*replay.contradictions, (code, reason)])


def with_doubt(replay: Replay, doubt: Doubt | OtherTraining) -> Replay:
    """Some findings would not be certain."""
    doubts = replay.doubts
    if isinstance(doubt, Doubt):
        return evolve(replay, doubts=evolve(doubts, others=[*doubts.others, doubt]))
    return evolve(replay, doubts=evolve(doubts, other_trainings=[*doubts.other_trainings, doubt]))


def with_unfitting_bins(replay: Replay, advice: str) -> Replay:
    """A bound on unknown bins can still show a fault, but it is too weak to clear the model."""
    text = f"the bins, since some threshold is not an edge of this table's; {advice}"
    return with_doubt(replay, Doubt(text, codes=(), prevents_a_pass=True))


def with_replayed_features(replay: Replay, unknown: Replay, *, fits: bool, advice: str) -> Replay:
    """Each tree's features were drawn again. `unknown` is the replay that does without them.

    A replay that does not fit is evidence against the model. One that fits may do so by luck.
    """
    if not fits:
        text = f"the trees' features, which do not fit a replay of the library's draws; {advice}"
        return with_doubt(unknown, Doubt(text, ["unlikely-draws"], prevents_a_pass=True))
    text = f"the trees' features: every node is right if they were drawn in another way; {advice}"
    return with_doubt(replay, OtherTraining(text, partial(evolve, unknown)))


def with_earlier_rounds(replay: Replay, count: int, setting: str) -> Replay:
    """Training went on from another model, whose parameters and draws are lost."""
    text = f"the training of the first {count} rounds, which came from {setting}"
    return with_doubt(replay, Doubt(text)) if count > 0 else replay


def with_unknown(replay: Replay, what: str) -> Replay:
    """No node can be judged, for want of something."""
    return evolve(replay, doubts=evolve(replay.doubts, unknown=what))


def with_unconfirmed(replay: Replay, advice: str) -> Replay:
    """The trees' rows were drawn again, so the leaves' sizes have to confirm them."""
    return evolve(replay, doubts=evolve(replay.doubts, unconfirmed=advice))


def with_unknown_features(replay: Replay, per_tree: int, per_node: int | None = None) -> Replay:
    """Each tree drew so many features, and each node so many of those, but which is not known."""
    per_node = per_node or min(per_tree, replay.model.training.limits.max_features or per_tree)
    growth = evolve(replay.growth, features_per_tree=per_tree, nodes_draw_alone=False)
    return evolve(with_limits(replay, max_features=per_node), growth=growth)


def uses_only(trees: Sequence[Tree], features: Sequence[Sequence[int] | None]) -> bool:
    """Whether each tree asks only about the features that a replay gives it."""
    return all(
        isinstance(node, Leaf) or given is None or node.feature in given
        for tree, given in zip(trees, features)
        for node in preorder(tree)
    )


def thresholds_in(trees: Sequence[Tree]) -> Mapping[int, set[Number]]:
    """For each feature, the thresholds that some trees use."""
    used: dict[int, set[Number]] = defaultdict(set)
    for node in (node for tree in trees for node in preorder(tree)):
        if isinstance(node, AtMost):
            used[node.feature].add(node.threshold)
    return used


def confirmed(edges: KnownEdges, model: Model, data: Dataset) -> KnownEdges:
    """Edges that were worked out again, or none if the model divides a column somewhere else."""
    for feature, thresholds in thresholds_in(model.trees).items():
        for threshold in thresholds.difference(edges.get(feature, ())):
            column = as_numeric_column([row[feature] for row in data.rows])
            if len({value <= threshold for value in column if value is not None}) == 2:
                return {}
    return edges


def with_limits(replay: Replay, **changes: Setting) -> Replay:
    """Set limits that could not be worked out without the table."""
    training = replay.model.training
    training = evolve(training, limits=evolve(training.limits, **changes))
    return evolve(replay, model=evolve(replay.model, training=training))


def second_order_parts(replay: Replay) -> tuple[Source, Sum, SecondOrder]:
    """The source, the combination and the criterion of an imported second-order booster."""
    model, criterion = replay.model, replay.model.training.criterion
    if not isinstance(criterion, SecondOrder):
        raise UnsupportedError("this library's boosting is second-order, so method must be newton")
    assert model.source is not None
    assert isinstance(model.combination, Sum)
    return model.source, model.combination, criterion


def base_of(replay: Replay, loss: Loss) -> Scores:
    """The scores of a loss's best constant on the training rows."""
    assert isinstance(replay.model.combination, Sum)
    rows, combination = set(replay.rows), replay.model.combination
    weights = tuple(weight if row in rows else 0 for row, weight in enumerate(replay.data.weights))
    data = evolve(replay.data, weights=weights)
    return tuple(
        base_score(loss, combination.link, data, one) / combination.scale
        for one in encoded_targets(replay)
    )


def version_of(source: Source) -> tuple[int, ...]:
    """The major and the minor number of a library's release."""
    return tuple(int(part) for part in source.version.split(".")[:2] if part.isdecimal())


def is_weighted(data: Dataset) -> bool:
    """Libraries have other rules for quantiles when they are given weights."""
    return set(data.weights) != {1}


def category_order(model: Model, feature: int) -> Sequence[Value]:
    """The category of each of a feature's codes, if the library knows them by name."""
    return next((one.names for one in model.readings if one.feature == feature), ())


def balancing_factors(
    targets: Sequence[Target], weights: Sequence[Number] | None = None
) -> dict[Target, float]:
    """For each class, the factor that gives every class the same total.

    >>> from purerf.backends.replaying import balancing_factors
    >>> balancing_factors("abbb")
    {'a': 2.0, 'b': 0.6666666666666666}
    """
    totals: dict[Target, float] = dict(Counter(targets))
    if weights is not None:
        totals = dict.fromkeys(totals, 0.0)
        for target, weight in zip(targets, weights):
            totals[target] += weight
    whole = fsum(totals.values())
    return {label: total and whole / (len(totals) * total) for label, total in totals.items()}


def with_class_factors(data: Dataset, factors: Mapping[Target, float]) -> Dataset:
    """Multiply each row's weight by its class's factor."""
    pairs = zip(data.weights, data.targets)
    return evolve(data, weights=tuple(weight * factors.get(label, 0) for weight, label in pairs))


def without_class_weights(model: Model) -> Model:
    """The model, as if it had been trained with no weights for its classes."""
    source = model.source
    if source is not None:
        kept = [one for one in source.settings if one[0] not in ("class_weight", "positive_weight")]
        source = evolve(source, settings=tuple(kept))
    return evolve(model, training=evolve(model.training, class_weight=None), source=source)
