"""The replay of a model from an unknown program, which says only what its JSON says."""

from functools import partial
from math import ceil

from attrs import evolve, frozen

from purerf.backends.facts import Facts, facts_of
from purerf.backends.profile import Profile
from purerf.backends.replay import Binning, Replay
from purerf.backends.replaying import (
    base_of,
    confirmed,
    plain_replay,
    with_bags,
    with_unfitting_bins,
    with_unknown,
    with_unknown_features,
)
from purerf.backends.tasks import boosting_tasks
from purerf.spec.boosting.bins import bins_of
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset


@frozen(kw_only=True)
class HandedOverFacts(Facts):
    """What an unknown program may say of its training. `docs/model-format.md` describes these."""

    softmax_curvature: float = 1
    base_score: float | None = None
    base_in_leaves: bool = False
    max_bin: int | None = None
    min_data_in_bin: int | None = 1


def handed_over_replay(model: Model, data: Dataset, profile: Profile) -> Replay:
    """purerf's own models follow the specification too, and get the plain replay."""
    replay, training = with_bags(plain_replay(model, data, profile)), model.training
    if model.source is None or (loss := replay.loss) is None:
        return replay
    if training.subsample < 1 and model.source.bags is None:
        replay = with_unknown(replay, "the rows that each round drew; hand them over as `bags`")
    features = training.colsample_bytree * len(data.schema.features)
    replay = evolve(replay, subspace_sizes=range(max(1, int(features)), ceil(features) + 1))
    if training.colsample_bytree < 1 and model.source.subspaces is None:
        replay = with_unknown_features(replay, replay.subspace_sizes[0])
    facts, base = facts_of(model, HandedOverFacts), base_of(replay, loss)
    if facts.base_score is not None:
        base = (facts.base_score,) * len(base)
    if len(data.schema.labels) > 2:
        replay = evolve(replay, loss=evolve(loss, hessian_factor=facts.softmax_curvature))
    binning = _handed_over_bins(model, facts, replay.data)
    if binning and binning.edges_are_exact and not binning.edges:
        replay = with_unfitting_bins(replay, "if they are not the specification's, pass max_bin")
    tasks = partial(boosting_tasks, binning=binning)
    if facts.base_in_leaves:
        growth = evolve(replay.growth, lone_leaf_steps=False)
        replay = evolve(replay, growth=growth, bases=[(0.0,) * len(base)])
        return evolve(replay, task_maker=partial(tasks, base_in_leaves=base))
    return evolve(replay, task_maker=tasks, bases=[base])


def _handed_over_bins(model: Model, facts: HandedOverFacts, data: Dataset) -> Binning | None:
    """`max_bins` claims the specification's bins, and `max_bin` any that are filled evenly."""
    if max_bins := model.training.max_bins:
        bins = bins_of(data, max_bins, model.training.limits.thresholds)
        edges = confirmed({at: one or () for at, one in enumerate(bins)}, model, data)
        return Binning(max_bins, data.weights, edges, edges_are_exact=True)
    if not facts.max_bin:
        return None
    smallest = facts.min_data_in_bin or 3
    return Binning(
        facts.max_bin,
        data.weights,
        smallest_bin=max(smallest, 3),
        separates_few_values=smallest == 1,
    )
