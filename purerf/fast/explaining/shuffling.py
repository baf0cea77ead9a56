"""Each row's sum of leaves after some features are shuffled, redoing only the walks that change.

Send all the rows down each tree once, and list them by leaf from left to right. The rows that
reach a branch are then a run of that list. Shuffling a feature can change a row's leaf only from
the first branch on its path that asks about the feature, so the walk is taken up again there.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from purerf.fast.explaining.nodes import Recursion, evaluate
from purerf.fast.predicting.walks import Prepared, Total, Walk, probe_of
from purerf.spec.boosting.sums import Scores
from purerf.spec.data import Row
from purerf.spec.predict import Output


class _Run(NamedTuple):
    """A branch, and where its rows are in its tree's list. Runs sort in preorder."""

    tree: int
    start: int
    depth: int
    stop: int
    node: Walk


class Shuffler:
    """A model and some rows, of which each tree scores those in its item of `rows_by_tree`."""

    def __init__(
        self,
        prepared: Prepared,
        rows: Sequence[Row],
        rows_by_tree: Sequence[Collection[int]],
        offsets: Sequence[Scores] | None,
    ) -> None:
        self._prepared, self._probes = prepared, list(map(probe_of, rows))
        self._feature_count, self._offsets = len(rows[0]), offsets
        self._runs: dict[int, list[_Run]] = defaultdict(list)
        self._rows_by_leaf: list[list[int]] = [[] for _ in prepared.walks]
        self._leaves: list[list[Total]] = [[prepared.empty()] * len(rows_by_tree) for _ in rows]
        for tree, (root, scored) in enumerate(zip(prepared.walks, rows_by_tree)):
            evaluate(self._send_down(tree, root, list(scored), 0))
        # A vote adds exact integers. A sum of floats has to be redone in the order of the trees.
        is_vote = isinstance(prepared.empty(), int)
        self._votes = list(map(sum, self._leaves)) if is_vote else None
        scored = set(chain.from_iterable(self._rows_by_leaf))
        self.intact = [
            self._output(row, [], [], []) if row in scored else None for row in range(len(rows))
        ]

    def _send_down(self, tree: int, node: Walk, rows: list[int], depth: int) -> Recursion[None]:
        listed, probes = self._rows_by_leaf[tree], self._probes
        if type(node) is not tuple:
            listed += rows
            for row in rows:
                self._leaves[row][tree] = node
        elif rows:
            slot, limit, left, right = node
            run = _Run(tree, len(listed), depth, len(listed) + len(rows), node)
            self._runs[slot % self._feature_count].append(run)
            yes, no = list[int](), list[int]()
            for row in rows:
                (yes if probes[row][slot] <= limit else no).append(row)
            yield self._send_down(tree, left, yes, depth + 1)
            yield self._send_down(tree, right, no, depth + 1)

    def shuffled(
        self, features: Collection[int], shuffles: Sequence[Mapping[int, int]]
    ) -> list[list[Output | None]]:
        """Every row's output after each shuffle, which maps a row to the donor of its values."""
        slots = {feature + half for feature in features for half in (0, self._feature_count)}
        by_shuffle = [list(self.intact) for _ in shuffles]
        for row, runs in self._first_questions(features).items():
            trees, starts = [run.tree for run in runs], [run.node for run in runs]
            own, old = self._probes[row], [self._leaves[row][tree] for tree in trees]
            for outputs, donors in zip(by_shuffle, shuffles):
                donor, new = self._probes[donors[row]], []
                for node in starts:
                    while type(node) is tuple:
                        slot, limit, left, right = node
                        node = left if (donor if slot in slots else own)[slot] <= limit else right
                    new.append(node)
                if new != old:
                    outputs[row] = self._output(row, trees, old, new)
        return by_shuffle

    def _first_questions(self, features: Collection[int]) -> dict[int, list[_Run]]:
        """For each row, the first branch about one of these features on its path in each tree."""
        by_row, covered = defaultdict(list), (-1, 0)
        for run in sorted(run for feature in features for run in self._runs.get(feature, ())):
            if (run.tree, run.start) >= covered:
                covered = run.tree, run.stop
                for row in self._rows_by_leaf[run.tree][run.start : run.stop]:
                    by_row[row].append(run)
        return by_row

    def _output(self, row: int, trees: list[int], old: list[Total], new: list[Total]) -> Output:
        """A row's output with new leaves in place of the old ones in some trees."""
        if self._votes is not None:
            return self._prepared.output(self._votes[row] - sum(old) + sum(new))
        leaves = list(self._leaves[row])
        for tree, leaf in zip(trees, new):
            leaves[tree] = leaf
        offsets = self._offsets[row] if self._offsets else ()
        return self._prepared.output([*offsets, *chain.from_iterable(leaves)])
