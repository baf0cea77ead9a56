"""Early stopping: keep only the rounds up to the one with the least loss on held-out data."""

from collections.abc import Iterable, Iterator, Sequence
from math import fsum, inf, isfinite

from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Dataset, as_number, usable_rows
from purerf.spec.predict import Output


def held_out_losses(
    loss: Loss, data: Dataset, outputs_by_round: Iterable[Sequence[Output]]
) -> Iterator[float]:
    """After each round, the weighted sum of the rows' losses."""
    for number, outputs in enumerate(outputs_by_round):
        if number == 0 and not data.schema.labels:
            # A loss that adapts must do so only once, or rounds could not be compared.
            rows = usable_rows(data)
            errors = [as_number(data.targets[row]) - outputs[row][0] for row in rows]
            loss = loss.for_round(errors, [data.weights[row] for row in rows])
        yield total_loss(loss, data, outputs)


def total_loss(loss: Loss, data: Dataset, outputs: Sequence[Output]) -> float:
    """The weighted sum of the rows' losses. A class has a target of 1 or 0."""
    terms: list[float] = []
    for row in usable_rows(data):
        target = data.targets[row]
        of_classes: list[float] = [int(target == label) for label in data.schema.labels]
        targets = of_classes or [as_number(target)]
        terms += (data.weights[row] * loss.value(*pair) for pair in zip(targets, outputs[row]))
    if not all(map(isfinite, terms)):
        raise OverflowError
    return fsum(terms)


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
