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
    rows, labels = usable_rows(data), data.schema.labels
    targets = [
        [int(target == label) for label in labels] if labels else [as_number(target)]
        for target in data.targets
    ]
    for number, outputs in enumerate(outputs_by_round):
        if number == 0:  # A loss that adapts must do so only once, or rounds could not be compared.
            errors = [targets[row][0] - outputs[row][0] for row in rows]
            loss = loss.for_round(errors, [data.weights[row] for row in rows])
        terms = [
            data.weights[row] * loss.value(target, prediction)
            for row in rows
            for target, prediction in zip(targets[row], outputs[row])
        ]
        if not all(map(isfinite, terms)):
            raise OverflowError
        yield fsum(terms)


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
