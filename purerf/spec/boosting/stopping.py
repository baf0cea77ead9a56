"""Early stopping: keep only the rounds up to the one with the least loss on held-out data."""

from collections.abc import Iterable, Sequence
from math import fsum, inf

from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Dataset, Label, Value
from purerf.spec.predict import Output


def total_loss(
    loss: Loss, labels: Sequence[Label], data: Dataset, outputs: Sequence[Output]
) -> float:
    """The weighted sum of the losses of some rows, given a model's labels and its outputs."""

    def encoded(target: Value) -> list[Value]:
        return [int(target == label) for label in labels] or [target]

    return fsum(
        weight * loss.value(target, prediction)
        for row_target, weight, output in zip(data.targets, data.weights, outputs)
        for target, prediction in zip(encoded(row_target), output)
        if weight > 0
    )


def best_round(losses: Iterable[float], patience: int | None = None) -> int:
    """The first round of least loss, counted from 1.

    With `patience`, the search ends after that many rounds in a row without a new least loss.

    >>> from purerf.spec.boosting.stopping import best_round
    >>> best_round([5, 3, 4, 3, 1]), best_round([5, 3, 4, 3, 1], patience=2)
    (5, 2)
    """
    best, least = 1, inf
    for number, loss in enumerate(losses, start=1):
        if loss < least:
            best, least = number, loss
        elif number - best == patience:
            break
    return best
