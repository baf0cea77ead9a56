"""The rows that scikit-learn's boosting holds out or subsamples, replayed from its seed."""

import sys
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

from purerf.backends.twister import twister
from purerf.spec.data import Bag


def subsamples(seed: int, rows: Bag, fraction: float, trees_per_round: int) -> Iterator[Bag]:
    """Each round's rows in GradientBoosting. Each of the round's trees then uses one output.

    >>> from purerf.backends.scikit_learn.draws import subsamples
    >>> list(next(subsamples(0, range(8), 0.5, 1)))
    [2, 3, 4, 6]
    """
    outputs, size = twister(seed), max(1, int(fraction * len(rows)))
    while True:
        bag = array("I")
        for position, row in enumerate(rows):
            uniform = ((next(outputs) >> 5) * 2**26 + (next(outputs) >> 6)) / 2**53
            if uniform * (len(rows) - position) < size - len(bag):
                bag.append(row)
        yield bag
        list(islice(outputs, trees_per_round))


def training_rows(seed: int, count: int, held_out: float, labels: Sequence[int] | None) -> Bag:
    """The rows that early stopping leaves for training, by the live library's own function."""
    split = sys.modules["sklearn.model_selection"].train_test_split
    rows: list[int] = split(
        list(range(count)), test_size=held_out, stratify=labels, random_state=seed
    )[0]
    return rows
