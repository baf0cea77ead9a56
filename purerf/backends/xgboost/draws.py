"""XGBoost's random rows and columns, replayed from its seed.

The shuffle and the coin are those of GNU's C++ library, which XGBoost's Linux builds use.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

from attrs import frozen

from purerf.backends.float32 import float32
from purerf.backends.replay import Draw
from purerf.backends.twister import twister
from purerf.spec.data import Bag


@frozen
class Sampling:
    """The parameters that decide what each tree draws."""

    seed: int
    tree_method: str
    subsample: float
    by_tree: float
    by_level: float
    by_node: float
    one_generator: bool
    """From version 3.3, each shuffle is seeded by the generator that draws the rows."""


def sample_size(size: int, fraction: float) -> int:
    """How many of `size` features a fraction stands for."""
    return max(1, int(float32(size * fraction)))


def draws(
    sampling: Sampling, searched: Iterable[Counter[int]], row_count: int, feature_count: int
) -> Iterator[Draw]:
    """Each tree's rows and features, in the order in which XGBoost grew the trees.

    `searched` gives, for each tree, how many times a split was searched for at each depth. The
    draws for those levels and nodes are only skipped, to keep the generators in step.
    """
    outputs = twister(sampling.seed)
    shuffler = None
    if not sampling.one_generator and sampling.tree_method != "exact":
        shuffler = twister(next(outputs))
        if sampling.tree_method == "hist":  # It discards a shuffle.
            _features(feature_count, sampling.by_tree, outputs, shuffler)
    for depths in searched:
        features = None
        if sampling.tree_method == "approx":  # It draws its features before its rows.
            features = _features(feature_count, sampling.by_tree, outputs, shuffler)
        bag = _bag(sampling, outputs, row_count) if sampling.subsample < 1 else None
        if not sampling.one_generator and sampling.tree_method == "exact":
            shuffler = twister(next(outputs))
        features = features or _features(feature_count, sampling.by_tree, outputs, shuffler)
        yield Draw(bag, features)
        for nodes in depths.values():
            level = _features(len(features), sampling.by_level, outputs, shuffler)
            for _ in range(nodes):
                _features(len(level), sampling.by_node, outputs, shuffler)


def _bag(sampling: Sampling, outputs: Iterator[int], row_count: int) -> Bag:
    uniforms: Iterator[float]
    if sampling.tree_method == "exact":
        uniforms = ((next(outputs) + next(outputs) * 2**32) / 2**64 for _ in range(row_count))
    else:
        uniforms = _lehmer(next(outputs))
    rows = zip(range(row_count), uniforms)
    return array("I", (row for row, uniform in rows if uniform < sampling.subsample))


def _lehmer(state: int) -> Iterator[float]:
    while True:
        state = 16807 * state % 2**63
        yield state / 2**63


def _features(
    size: int, fraction: float, outputs: Iterator[int], shuffler: Iterator[int] | None
) -> list[int]:
    if fraction == 1:
        return list(range(size))
    order = _shuffled(size, shuffler or twister(next(outputs)))
    return sorted(order[: sample_size(size, fraction)])


def _shuffled(size: int, outputs: Iterator[int]) -> list[int]:
    """`std::shuffle` takes the partners of two positions from each draw."""
    partners = [0, _below(2, outputs)] if size % 2 == 0 else [0]
    for position in range(len(partners), size, 2):
        partners += divmod(_below((position + 1) * (position + 2), outputs), position + 2)
    order = list(range(size))
    for position, partner in enumerate(partners):
        order[position], order[partner] = order[partner], order[position]
    return order


def _below(limit: int, outputs: Iterator[int]) -> int:
    """An unbiased number below the limit, by Lemire's method."""
    products = (output * limit for output in outputs)
    return next(product >> 32 for product in products if product % 2**32 >= 2**32 % limit)
