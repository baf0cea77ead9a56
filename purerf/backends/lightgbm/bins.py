"""LightGBM's bins, worked out again from the training table."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf, nextafter

from purerf.backends.float32 import float32
from purerf.backends.lightgbm.text import ZERO_THRESHOLD


def bin_edges(column: Sequence[float | None], max_bin: int, min_data_in_bin: int) -> list[float]:
    """The upper edges of a numeric column's bins, without the last, which is infinite.

    Zero has a bin of its own, and so do missing values. The negative and the positive values
    divide the other bins between them in proportion to their rows.

    >>> from purerf.backends.lightgbm.bins import bin_edges
    >>> bin_edges([1, 2, 3, 4, 5, 6], max_bin=255, min_data_in_bin=3)
    [1.0000000180025095e-35, 3.5000000000000004]
    """
    present = [float(value) for value in column if value is not None]
    bins = max_bin - 1 if len(present) < len(column) else max_bin
    negative = _counted(value for value in present if value < -ZERO_THRESHOLD)
    positive = _counted(value for value in present if value > ZERO_THRESHOLD)
    edges: list[float] = []
    if negative and bins > 1:
        fraction = negative.total() / (negative.total() + positive.total())
        edges = [
            *_greedy(negative, max(1, int(fraction * (bins - 1))), min_data_in_bin),
            -ZERO_THRESHOLD,
        ]
    if positive and (remaining := bins - 1 - len(edges)) > 0:
        edges += [ZERO_THRESHOLD, *_greedy(positive, remaining, min_data_in_bin)]
    return edges


def _counted(values: Iterable[float]) -> Counter[float]:
    """The distinct values in ascending order. Adjacent doubles count as the larger of them."""
    counts: Counter[float] = Counter()
    for value, count in sorted(Counter(values).items()):
        counts[value] = count + counts.pop(nextafter(value, -inf), 0)
    return counts


def _greedy(counts: Counter[float], bins: int, min_data_in_bin: int) -> list[float]:
    if len(counts) <= bins:
        gaps = _gaps_of_few_values(counts, min_data_in_bin)
    else:
        gaps = _gaps_of_many_values(counts, max(1, min(bins, counts.total() // min_data_in_bin)))
    return [nextafter((below + above) / 2, inf) for below, above in gaps]


def _gaps_of_few_values(counts: Counter[float], least: int) -> list[tuple[float, float]]:
    """A bin ends as soon as it has enough rows."""
    gaps, filled = [], 0
    for below, above in pairwise(counts):
        filled += counts[below]
        if filled >= least:
            gaps.append((below, above))
            filled = 0
    return gaps


def _gaps_of_many_values(counts: Counter[float], bins: int) -> list[tuple[float, float]]:
    """A common value ends a bin. The other rows are spread evenly over the bins that are left."""
    usual = counts.total() / bins
    common = {value for value, count in counts.items() if count >= usual}
    rows_left = counts.total() - sum(counts[value] for value in common)
    bins_left = bins - len(common)
    gaps, filled, size = [], 0, rows_left / bins_left
    for below, above in pairwise(counts):
        rows_left -= 0 if below in common else counts[below]
        filled += counts[below]
        if below in common or filled >= size or (above in common and filled >= max(1, size / 2)):
            gaps.append((below, above))
            if len(gaps) >= bins - 1:
                break
            filled = 0
            if below not in common:
                bins_left -= 1
                size = rows_left / bins_left if bins_left else inf
    return gaps


def can_be_split(column: Sequence[float | None], edges: Sequence[float], least: float) -> bool:
    """Whether some edge leaves enough rows on each side, with missing values on the right."""
    present = sorted(value for value in column if value is not None)
    return any(least <= bisect_right(present, edge) <= len(column) - least for edge in edges)


def omits_first_bin(column: Sequence[float | None], edges: Sequence[float]) -> bool:
    """Whether a histogram leaves out its lowest bin, whose sums are then found by subtraction.

    The bin that is left out is zero's, unless another holds at least 70% of the rows.
    """
    sizes = Counter(-1 if value is None else bisect_left(edges, value) for value in column)
    largest, size = sizes.most_common(1)[0]
    return (largest if size >= 0.7 * len(column) else bisect_left(edges, 0)) == 0


def binned_codes(codes: Sequence[int | None], max_bin: int, min_data_in_bin: int) -> list[int]:
    """The category codes that get a bin, commonest first. The others are treated as missing.

    >>> from purerf.backends.lightgbm.bins import binned_codes
    >>> binned_codes([0, 1, 1, 1, 1, 2, 2, 2, None], max_bin=255, min_data_in_bin=3)
    [1, 2]
    """
    counts = Counter(code for code in codes if code is not None and code >= 0)
    enough = int(float32(counts.total() * float32(0.99)) + 0.5)
    bins = min(max_bin, len(counts) + 1 if counts.total() < len(codes) else len(counts))
    kept: list[int] = []
    covered = 0
    for code in sorted(counts, key=lambda code: (-counts[code], code)):
        is_rare = counts[code] < min_data_in_bin and len(kept) > 1
        if is_rare or (covered >= enough and len(kept) + 1 >= bins):
            break
        kept.append(code)
        covered += counts[code]
    return kept
