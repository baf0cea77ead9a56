"""The rounds of `spec.boosting.rounds`, a column at a time."""

from collections.abc import Iterator

from purerf.fast.growing.solving import fast_search
from purerf.spec.boosting.rounds import Booster, boost
from purerf.spec.search import Solution


def fast_boost(booster: Booster) -> Iterator[list[Solution]]:
    """The same rounds as `boost(booster, fast_search(booster.data))` gives."""
    return boost(booster, fast_search(booster.data))
