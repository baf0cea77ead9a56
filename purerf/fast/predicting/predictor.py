"""Choose how a model predicts some rows: by walks, by bitsets of leaves, or in batches."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import cycle
from math import log2
from operator import add, itemgetter

from purerf.fast.predicting.batches import BATCH_SIZE, MOST_LEAVES, FlatForest, flattened
from purerf.fast.predicting.bitsets import Bitsets, bitsets_of
from purerf.fast.predicting.walks import Prepared, added, prepare, probe_of, summed
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Row, as_numeric_rows
from purerf.spec.predict import Output, Vote
from purerf.spec.tree import leaves

# With fewer rows than this, a batch never repays its work at each node.
FEWEST_ROWS = 64


class Predictor:
    """A model's trees in each of those forms. It must not keep the model itself alive."""

    def __init__(self, model: Model) -> None:
        self._trees, self._combination, self._schema = model.trees, model.combination, model.schema

    def outputs(self, rows: Sequence[Row], *, complete: bool) -> list[Output]:
        """The output for each row, which has been checked and read.

        `complete` is true if the caller knows that no value is missing.
        """
        if not isinstance(combination := self._combination, Vote):
            scores = self.scores(
                combination, rows, [combination.base] * len(rows), complete=complete
            )
            return [combination.output(one, len(self._schema.labels)) for one in scores]
        prepared = self.prepared
        if self.bitsets and complete:
            totals = list(map(self.bitsets.summed, as_numeric_rows(rows)))
        elif self.prefers_batches(len(rows)):
            output = cache(prepared.output)  # Pure leaves have few distinct sums.
            batches = (self._ballots(rows[batch], complete=complete) for batch in _batches(rows))
            return [output(total) for batch in batches for total in batch]
        else:
            totals = [
                summed(prepared.walks, probe, 0) for probe in _probes(rows, complete=complete)
            ]
        return list(map(prepared.output, totals))

    def scores(
        self, combination: Sum, rows: Sequence[Row], starts: Sequence[Scores], *, complete: bool
    ) -> list[Scores]:
        """Each row's raw scores, given those that it starts from."""
        if self.prefers_batches(len(rows)):
            sums = (
                self._sums(combination, rows[batch], starts[batch], complete=complete)
                for batch in _batches(rows)
            )
            return [scores for batch in sums for scores in batch]
        walks = self.prepared.walks
        return [
            added(combination, start, summed(walks, probe, []))
            for probe, start in zip(_probes(rows, complete=complete), starts)
        ]

    def prefers_batches(self, count: int) -> bool:
        """Compare the two costs, in steps of a walk. The factors are measured."""
        if count < FEWEST_ROWS or max(self._sizes) > MOST_LEAVES:
            return False
        size, leaf_count = min(count, BATCH_SIZE), sum(self._sizes)
        sorting = 6 * size * min(len(self._schema.features), leaf_count)
        return sorting + 25 * leaf_count < size * sum(map(log2, self._sizes))

    @cached_property
    def prepared(self) -> Prepared:
        return prepare(self._trees, self._combination, self._schema)

    @cached_property
    def bitsets(self) -> Bitsets | None:
        return bitsets_of(self.prepared.walks, len(self._schema.features))

    @cached_property
    def _sizes(self) -> list[int]:
        return [len(leaves(tree)) for tree in self._trees]

    @cached_property
    def _flat(self) -> FlatForest:
        return flattened(self._trees)

    def _ballots(self, rows: Sequence[Row], *, complete: bool) -> Iterator[int]:
        columns = [
            itemgetter(*numbers)(list(map(total_of, tree.values)))
            for tree, total_of, numbers in zip(
                self._flat.trees,
                self.prepared.leaf_totals,
                self._flat.value_numbers(rows, complete=complete),
            )
        ]
        return map(sum, zip(*columns))

    def _sums(
        self, combination: Sum, rows: Sequence[Row], starts: Sequence[Scores], *, complete: bool
    ) -> Iterator[Scores]:
        """`Sum.added` for a column of rows at a time, so the order of the additions is kept."""
        columns: list[Sequence[float]] = list(zip(*starts))
        turns = cycle(range(len(columns)))
        for tree, numbers in zip(
            self._flat.trees, self._flat.value_numbers(rows, complete=complete)
        ):
            for_each_row = itemgetter(*numbers)
            for values, turn in zip(zip(*tree.values), turns):
                sums = list(map(add, columns[turn], for_each_row(values)))
                columns[turn] = array("f", sums) if combination.float32 else sums
        return zip(*columns)


def _probes(rows: Sequence[Row], *, complete: bool) -> Iterator[Row]:
    return map(add, rows, rows) if complete else map(probe_of, rows)


def _batches(rows: Sequence[Row]) -> list[slice]:
    """Batches of nearly equal size. None has just one row, for which `itemgetter` differs."""
    count = -(-len(rows) // BATCH_SIZE)
    return [slice(len(rows) * at // count, len(rows) * (at + 1) // count) for at in range(count)]
