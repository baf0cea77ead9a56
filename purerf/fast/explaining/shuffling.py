"""Each row's sum of leaves after some features are shuffled, redoing only the walks that change.

Send all the rows down each tree once, and list them by leaf from left to right. The rows that
reach a branch are then a run of that list. Shuffling a feature can change a row's leaf only from
the first branch on its path that asks about the feature, so the walk is taken up again there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from purerf.fast.explaining.nodes import Recursion, evaluate
from purerf.fast.predicting.walks import Prepared, Total, Walk, probe_of
from purerf.spec.data import Row
from purerf.spec.predict import Output
from purerf.spec.sums import Scores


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
        self.intact = [self._output(row, {}) if row in scored else None for row in range(len(rows))]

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
    ) -> Iterator[list[Output | None]]:
        """Every row's output after each shuffle, which maps a row to the donor of its values."""
        slots = {feature + half for feature in features for half in (0, self._feature_count)}
        resumed = self._first_questions(features)
        for donors in shuffles:
            outputs = list(self.intact)
            for row, starts in resumed.items():
                own, donor, changed = self._probes[row], self._probes[donors[row]], {}
                leaves = self._leaves[row]
                for tree, node in starts:
                    while type(node) is tuple:
                        slot, limit, left, right = node
                        node = left if (donor if slot in slots else own)[slot] <= limit else right
                    if node is not leaves[tree]:
                        changed[tree] = node
                if changed:
                    outputs[row] = self._output(row, changed)
            yield outputs

    def _first_questions(self, features: Collection[int]) -> dict[int, list[tuple[int, Walk]]]:
        """For each row, pairs of a tree and the first branch on its path about these features."""
        by_row, covered = defaultdict(list), (-1, 0)
        for run in sorted(run for feature in features for run in self._runs.get(feature, ())):
            if (run.tree, run.start) >= covered:
                covered, start = (run.tree, run.stop), (run.tree, run.node)
                for row in self._rows_by_leaf[run.tree][run.start : run.stop]:
                    by_row[row].append(start)
        return by_row

    def _output(self, row: int, changed: Mapping[int, Total]) -> Output:
        leaves = self._leaves[row]
        if self._votes is not None:
            change = sum([leaf - leaves[tree] for tree, leaf in changed.items()])
            return self._prepared.output(self._votes[row] + change)
        leaves = list(leaves)
        for tree, leaf in changed.items():
            leaves[tree] = leaf
        offsets = self._offsets[row] if self._offsets else ()
        return self._prepared.output([*offsets, *chain.from_iterable(leaves)])
