"""When scikit-learn's two boosters stop early."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import fsum

from attrs import evolve

from purerf.api.predict import staged_outputs
from purerf.backends.replay import Replay, TreeTask
from purerf.backends.scikit_learn.facts import ScikitLearnFacts
from purerf.spec.boosting.losses import SquaredLoss
from purerf.spec.boosting.rounds import pick
from purerf.spec.boosting.stopping import total_loss
from purerf.tolerance import LOSS_NUDGES


def last_histogram_round(scores: Sequence[float], patience: int, tol: float) -> int | None:
    """The first round whose last few scores all fail to beat the one before them.

    The scores are HistGradientBoosting's own, and begin with the one before the first round.

    >>> from purerf.backends.scikit_learn.stopping import last_histogram_round
    >>> last_histogram_round([0, 5, 4, 5, 9], patience=2, tol=0)
    3
    """
    for last in range(patience, len(scores)):
        before, *recent = scores[last - patience : last + 1]
        if not max(recent) > before + tol:
            return last
    return None


def wrong_stop(replay: Replay, facts: ScikitLearnFacts) -> str:
    """Why GradientBoosting should not have ended where it did, or "" if it should have."""
    rounds, losses = replay.model.rounds, list(_validation_losses(replay))
    lasts = {_last_round(losses, facts, nudge) or facts.most_rounds for nudge in LOSS_NUDGES}
    if rounds in lasts:
        return ""
    if min(lasts) < rounds:
        return f"it has {rounds} rounds, and should have stopped early after {min(lasts)}"
    return f"it has {rounds} rounds, and its loss on the held-out rows was still improving"


def _last_round(losses: Sequence[float], facts: ScikitLearnFacts, nudge: float) -> int | None:
    """The first round whose loss improves on none of the last few."""
    for number in range(facts.patience, len(losses)):
        if not (losses[number] + facts.tol) * nudge < max(losses[number - facts.patience : number]):
            return number + 1
    return None


def _validation_losses(replay: Replay) -> Iterator[float]:
    """After each round, the mean loss of the held-out rows, on scikit-learn's scale."""
    data, trained = replay.data, set(replay.rows)
    held_out = evolve(
        data, weights=tuple(0 if at in trained else w for at, w in enumerate(data.weights))
    )
    assert replay.loss is not None
    is_doubled = type(replay.loss.loss) is SquaredLoss or len(data.schema.labels) == 2
    factor = (2 if is_doubled else 1) / fsum(held_out.weights)
    for outputs, task in zip(staged_outputs(replay.model, data.rows), _rounds(replay)):
        weights = pick(data.weights, replay.rows)
        loss = replay.loss.loss.for_round(pick(task.errors, replay.rows), weights)
        yield factor * total_loss(loss, held_out, outputs)


def _rounds(replay: Replay) -> Iterator[TreeTask]:
    return islice(replay.tasks(), 0, None, replay.model.trees_per_round)
