"""Backends that go wrong only past some size, as optimised code does, and others that are right.

Each fault names a law that catches it, and the size at which the kit should say that it begins.
"""

import random
from functools import reduce
from math import copysign, nextafter
from struct import pack
from typing import NamedTuple

from purerf import check
from purerf.backends.float32 import float32
from tests.check.sweeper import Sweeper, sweeper


class Fault(NamedTuple):
    law: str
    onset: int | None
    """None where chance or rounding decides the first size at which the fault shows."""
    adapter: check.Adapter
    seen_from_outside: bool = True


def fault(law, onset, seen_from_outside=True, **methods):
    return Fault(law, onset, sweeper(**methods), seen_from_outside)


def wrapping_classes(bits):
    return lambda self, weights: [weight % 2**bits for weight in weights]


def wrapping_leaf_count(self, rows):
    count, weight, *parts = self.sums(rows)
    return {"value": [part / (weight if count < 256 else count % 256 or 1) for part in parts]}


def wrapping_rows(bits):
    return lambda self: [row % 2**bits for row in Sweeper.usable_rows(self)]


def rows_where(keep):
    return lambda self: [row for row in Sweeper.usable_rows(self) if keep(row, len(self.weights))]


def radix_sort(self, values, row_count):
    """It orders the bits as integers, which puts the negative numbers in reverse."""
    if row_count <= 512:
        return sorted(values)
    return sorted(values, key=lambda value: (value >= 0, pack(">d", value)))


def signed_zero(self, feature, row):
    value = self.columns[feature][row]
    is_negative_zero = len(self.weights) >= 256 and value == 0 and copysign(1, value) < 0
    return -5e-324 if is_negative_zero else value


def sampled_thresholds(self, values, sums):
    every = list(Sweeper.thresholds(self, values, sums))
    return every if len(values) <= 1000 else every[::7]


def whole_lanes_of_features(self, rows):
    count = len(self.columns)
    return [f for f in Sweeper.features(self, rows) if count <= 16 or f < count - count % 8]


def unmasked_features(self, rows):
    constant = {
        f % 64 for f, column in enumerate(self.columns) if len({column[r] for r in rows}) == 1
    }
    return [f for f in Sweeper.features(self, rows) if f % 64 not in constant]


def narrow(field, bits):
    return lambda self, node: node | {field: node[field] % 2**bits}


def member_by_bit(bits):
    def is_member(self, node, value):
        categories = self.data.schema.features[node["feature"]].categories
        bit = {name: code % bits for code, name in enumerate(categories)}
        return bit.get(value) in {bit[name] for name in node["members"]}

    return is_member


def missing_by_bitmap(self, feature, row):
    """One word marks the missing rows. Past it, a missing value is read as zero."""
    value = self.columns[feature][row]
    return 0 if value is None and row >= 64 else value


def unweighted_remainder(self, rows):
    size = len(self.weights)
    self.weights = [
        w if size < 32 or row < size - size % 8 else 1 for row, w in enumerate(self.weights)
    ]
    return rows


def second_block_from_the_start(self, trees, rows):
    return Sweeper.predict(self, trees, [rows[row % 1024] for row in range(len(rows))])


def whole_blocks_only(self, trees, rows):
    done = len(rows) if len(rows) < 64 else len(rows) - len(rows) % 16
    return Sweeper.predict(self, trees, rows[:done]) + [0] * (len(rows) - done)


def seeds_modulo(period):
    return lambda self, seed, tree: Sweeper.stream_for(self, seed, tree % period)


def short_random(largest):
    return lambda self, rows: self.stream.choices(rows[:largest], k=len(rows))


WRONG_SIZES = {
    "8-bit class counts": fault("the_last_row_decides", 257, class_weights=wrapping_classes(8)),
    "16-bit class counts": fault("the_last_row_decides", 65537, class_weights=wrapping_classes(16)),
    "an 8-bit count in a leaf": fault("many_rows", None, leaf=wrapping_leaf_count),
    "8-bit row numbers": fault("the_last_row_decides", 257, usable_rows=wrapping_rows(8)),
    "16-bit row numbers": fault("many_rows", 65537, usable_rows=wrapping_rows(16)),
    "an 8-bit leaf limit": fault(
        "large_leaf_limits",
        512,
        is_legal=lambda self, *counts: min(counts) >= self.limits.get("min_samples_leaf", 1) % 256,
    ),
    "an 8-bit leaf limit on the right": fault(
        "large_leaf_limits",
        512,
        is_legal=lambda self, left, right: (
            left >= (limit := self.limits.get("min_samples_leaf", 1)) and right >= limit % 256
        ),
    ),
    "a dropped remainder of rows": fault(
        "many_rows", 33, usable_rows=rows_where(lambda row, n: n < 32 or row < n - n % 8)
    ),
    "a dropped remainder in the search alone": fault(
        "the_last_row_decides",
        65,
        searched=lambda self, rows: rows if len(rows) < 64 else rows[: len(rows) // 4 * 4],
    ),
    "a last full block that is dropped": fault(
        "many_rows", 1024, usable_rows=rows_where(lambda row, n: n % 1024 or row < n - 256)
    ),
    "a row lost between two shards": fault(
        "many_rows", 3000, usable_rows=rows_where(lambda row, n: n < 3000 or row != n // 2)
    ),
    "a radix sort that reverses negative numbers": fault("many_rows", 513, in_order=radix_sort),
    "a radix sort that tells the zeros apart": fault("many_rows", 256, value_of=signed_zero),
    "sums in float32": fault(
        "many_rows", None, total=lambda self, numbers: reduce(lambda a, b: float32(a + b), numbers)
    ),
    "thresholds sampled in a large node": fault("many_values", None, thresholds=sampled_thresholds),
    "a one-word bitmap of missing rows": fault("many_mixed_rows", None, value_of=missing_by_bitmap),
    "no weights in the remainder loop": fault(
        "many_mixed_rows", None, searched=unweighted_remainder
    ),
    "a dropped remainder of features": fault("many_features", 17, features=whole_lanes_of_features),
    "a 64-bit mask of constant features": fault("many_features", 65, features=unmasked_features),
    "8-bit feature numbers": fault("many_features", 257, stored=narrow("feature", 8)),
    "8-bit class numbers": fault(
        "many_classes", 257, label=lambda self, position: self.labels[position % 256]
    ),
    "room for 32 classes": fault(
        "many_classes",
        33,
        class_weights=lambda self, weights: weights[:32] + [0] * (len(weights) - 32),
    ),
    "a 32-bit mask of categories": fault("many_categories", 33, is_member=member_by_bit(32)),
    "8-bit category codes": fault("many_categories", 257, is_member=member_by_bit(256)),
    "a stack for 64 levels": fault(
        "deep_trees",
        65,
        stops=lambda self, rows, depth, nodes: depth == 64 or Sweeper.stops(self, rows, depth, 0),
    ),
    "32 steps in prediction": fault(
        "deep_trees", 32, leaf_for=lambda self, nodes, row: Sweeper.leaf_for(self, nodes, row, 32)
    ),
    "room for 1,023 nodes": fault(
        "many_nodes",
        1025,
        stops=lambda self, rows, depth, nodes: nodes >= 1023 or Sweeper.stops(self, rows, depth, 0),
    ),
    "16-bit node numbers": fault("many_nodes", 65537, stored=narrow("right", 16)),
    "a second block of predictions that repeats the first": fault(
        "large_batches", 1025, predict=second_block_from_the_start
    ),
    "a dropped remainder of predictions": fault("large_batches", 65, predict=whole_blocks_only),
    "only 64 trees vote": fault("many_trees", 65, voters=lambda self, trees: trees[:64]),
    "trees that vote in pairs": fault(
        "many_trees",
        17,
        voters=lambda self, trees: trees if len(trees) < 16 else trees[: len(trees) // 2 * 2],
    ),
    "8-bit seeds": fault("many_trees", None, stream_for=seeds_modulo(256)),
    "a table of 100 seeds": fault("many_trees", None, False, stream_for=seeds_modulo(100)),
    "8-bit votes": fault(
        "many_votes",
        256,
        mean=lambda self, values: [sum(one) % 256 / len(values) for one in zip(*values)],
    ),
    "a 15-bit random number for bags": fault("large_bags", 32769, bag=short_random(2**15)),
    "features drawn from one word": fault(
        "many_drawn_features",
        65,
        features=lambda self, rows: [f for f in Sweeper.features(self, rows) if f < 64],
    ),
    "room for 128 rounds": fault("many_rounds", 129, voters=lambda self, trees: trees[:128]),
}


def shuffled_ties(self, scored):
    return Sweeper.best(self, random.Random(len(scored)).sample(scored, len(scored)))


def one_stream(self, seed, tree):
    return self.stream if tree else random.Random(seed)


RIGHT_AT_ANY_SIZE = {
    "the first of a tie, midpoints, a stream for each tree": sweeper(),
    "the last of a tie, the lower value, a hashed seed": sweeper(
        best=lambda self, scored: Sweeper.best(self, scored[::-1]),
        threshold=lambda self, below, above: below,
        stream_for=lambda self, seed, tree: random.Random(f"{seed} {tree}"),
    ),
    "shuffled ties, just below the upper value, one stream for all trees": sweeper(
        best=shuffled_ties,
        threshold=lambda self, below, above: nextafter(above, below),
        stream_for=one_stream,
    ),
}
