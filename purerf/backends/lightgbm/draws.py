"""LightGBM's random rows and columns, replayed from the seeds that its model records."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2

from purerf.spec.data import Bag

# Each block of this many rows has a generator of its own.
_BLOCK = 1024
# A uniform number is a multiple of one over this.
UNIFORM_STEPS = 32768


def generator(seed: int) -> Iterator[int]:
    """The states of LightGBM's linear congruential generator."""
    while True:
        seed = (214013 * seed + 2531011) % 2**32
        yield seed


def _uniform(state: int) -> float:
    return (state >> 16) % UNIFORM_STEPS / UNIFORM_STEPS


def bags(seed: int, chances: Sequence[float]) -> Iterator[Bag]:
    """One bag after another, given each row's chance of being kept.

    >>> from purerf.backends.lightgbm.draws import bags
    >>> list(next(bags(3, [0.5] * 8)))
    [0, 1, 2, 3, 4]
    """
    starts = range(0, len(chances), _BLOCK)
    generators = [generator(seed + block) for block in range(len(starts))]
    while True:
        bag = array("I")
        for start, states in zip(starts, generators):
            block = enumerate(zip(chances[start : start + _BLOCK], states), start)
            bag.extend(row for row, (chance, state) in block if _uniform(state) < chance)
        yield bag


def sample(states: Iterator[int], size: int, count: int) -> list[int]:
    """Choose `count` of the numbers below `size`, in ascending order."""
    if count >= size:
        return list(range(size))
    chosen: set[int] = set()
    if count > 1 and count > size / log2(count):
        for number, state in zip(range(size), states):
            if _uniform(state) < (count - len(chosen)) / (size - number):
                chosen.add(number)
    else:  # Floyd's algorithm.
        for largest, state in zip(range(size - count, size), states):
            number = state % 2**31 % (largest + 1)
            chosen.add(largest if number in chosen else number)
    return sorted(chosen)


def sample_size(size: int, fraction: float) -> int:
    """How many of `size` features a fraction stands for."""
    return min(size, max(1, int(size * fraction + 0.5)))


def tree_features(seed: int, usable: Sequence[int], fraction: float) -> Iterator[list[int]]:
    """Each tree's features. LightGBM discards one draw before the first tree."""
    states, count = generator(seed), sample_size(len(usable), fraction)
    draws = iter(lambda: [usable[index] for index in sample(states, len(usable), count)], None)
    return islice(draws, 1, None)
