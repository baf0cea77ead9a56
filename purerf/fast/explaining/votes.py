"""A forest's vote in which each tree votes on some of the rows only, as it does out of bag."""

from collections.abc import Iterable, Sequence

from purerf.fast.predicting.walks import Prepared, probe_of
from purerf.spec.data import Row
from purerf.spec.predict import Output


class PartialVote:
    """The votes so far. A total is an exact integer that counts its voters too, so 0 means none."""

    def __init__(self, prepared: Prepared, rows: Sequence[Row]) -> None:
        self._prepared, self._probes = prepared, list(map(probe_of, rows))
        self._totals = [0] * len(rows)

    def add(self, tree: int, rows: Iterable[int]) -> None:
        """Add one tree's votes. This is `summed`, without the cost of a call for each row."""
        root, probes, totals = self._prepared.walks[tree], self._probes, self._totals
        for row in rows:
            node, probe = root, probes[row]
            while type(node) is tuple:
                slot, limit, left, right = node
                node = left if probe[slot] <= limit else right
            totals[row] += node

    def output(self, row: int) -> Output | None:
        """A row's output, or None if no tree has voted on it."""
        return self._prepared.output(total) if (total := self._totals[row]) else None
