"""Climb a ladder of sizes, and find the size at which a failure begins."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import frozen

from purerf.show.words import counted

_NOUNS = {
    "rows": ("row", "rows"),
    "features": ("feature", "features"),
    "values": ("distinct value", "distinct values"),
    "classes": ("class", "classes"),
    "categories": ("category", "categories"),
    "depth": ("level", "levels"),
    "nodes": ("node", "nodes"),
    "trees": ("tree", "trees"),
    "batch": ("row in a batch", "rows in a batch"),
}


def size_text(dimension: str, size: int) -> str:
    """A size in words.

    >>> from purerf.check.conformance.ladder import size_text
    >>> size_text("batch", 1025)
    '1,025 rows in a batch'
    """
    return counted(size, *_NOUNS[dimension])


def around_powers(first: int, last: int) -> list[int]:
    """Each power of two from one to another, with the numbers on each side of it.

    >>> from purerf.check.conformance.ladder import around_powers
    >>> around_powers(8, 16)
    [7, 8, 9, 15, 16, 17]
    """
    powers = range(first.bit_length() - 1, last.bit_length())
    return [2**power + step for power in powers for step in (-1, 0, 1)]


def within(rungs: Sequence[int], limit: int | None) -> list[int]:
    """The rungs up to a backend's declared limit. The limit itself is the last.

    >>> from purerf.check.conformance.ladder import within
    >>> within([15, 255, 257], 256)
    [15, 255, 256]
    """
    if limit is None or limit >= rungs[-1]:
        return list(rungs)
    return [*(rung for rung in rungs if rung < limit), limit] if limit >= rungs[0] else []


class Rung(NamedTuple):
    """What names one case of a ladder."""

    size: int
    seed: int


@frozen
class Onset:
    """Where on a ladder a failure begins."""

    dimension: str
    size: int
    passes_below: bool
    """Whether the size just below passes. If not, this is the first size that was tried, or
    one that timed out."""
    passes_again: int | None = None
    """A larger size that passes, if one was found."""

    def __str__(self) -> str:
        size = size_text(self.dimension, self.size)
        if not self.passes_below:
            return f"at {size}"
        if self.passes_again is None:
            return f"from {size} on"
        return f"at {size}, but not at {self.size - 1:,} or {self.passes_again:,}"


def onset_between(
    dimension: str, passed: int, failed: int, last: int, fails: Callable[[int], bool]
) -> Onset:
    """Bisect between a size that passes and one that fails. No size past `last` is tried.

    Large cases are slow and most faults begin beside a power of two, so those sizes go first.
    """
    likely = [size for size in around_powers(2, 2 * failed) if passed < size < failed]
    position = bisect_left(likely, True, key=fails)
    passed, failed = [passed, *likely, failed][position : position + 2]
    if passed + 1 < failed and fails(failed - 1):
        failed = bisect_left(range(failed - 1), True, passed + 1, key=fails)
    larger = [size for size in (failed + 1, 1 << failed.bit_length()) if size <= last]
    passes_again = next((size for size in larger if not fails(size)), None)
    return Onset(dimension, failed, passes_below=True, passes_again=passes_again)
