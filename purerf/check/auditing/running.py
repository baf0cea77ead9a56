"""Audit a model's trees, here or on an executor."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice, pairwise
from operator import attrgetter
from zlib import crc32

from attrs import evolve

from purerf.api.workers import OptionalExecutor, Progress, reporter, run_jobs
from purerf.backends.replay import Replay, TreeTask
from purerf.check.auditing.bins import library_bins
from purerf.check.auditing.context import TreeContext
from purerf.check.auditing.trees import TreeAudit, audit_tree
from purerf.check.auditing.trials import tried_nodes
from purerf.fast import node_search
from purerf.spec.complete_models.model import Model
from purerf.spec.keys import Key, shuffled
from purerf.spec.support.errors import DataError
from purerf.spec.tree import Tree, leaves


def skipped_trees(model: Model, searched: int) -> Collection[int]:
    """All but so many trees. The key is made from the model, so no position is always skipped."""
    key = Key(crc32(repr([leaves(tree)[0].value for tree in model.trees]).encode()))
    return frozenset(shuffled(key, range(len(model.trees)))[searched:])


def audit_span(
    replay: Replay, start: int, stop: int, skipped: Collection[int] = ()
) -> Iterator[TreeAudit]:
    """Audit the trees from one position up to another. Earlier rounds still give the scores.

    In the `skipped` trees, no other split is searched for.
    """
    searches, tried = node_search(replay.data), tried_nodes(replay)
    columns = list(zip(*replay.data.rows))
    for binning, group in groupby(islice(replay.tasks(), start, stop), attrgetter("binning")):
        tasks: Iterable[TreeTask] = group
        trees: Sequence[Tree] = replay.model.trees
        if binning and binning.by_hessians == "each tree":
            tasks = list(tasks)
            trees = [task.tree for task in tasks]
        bins, unknown = library_bins(replay, binning, trees) if binning else (None, {})
        for task in tasks:
            if not task.problem.bag:
                raise DataError(f"the bag of tree {task.index} has no row of any weight")
            problem = evolve(task.problem, bins=bins) if binning else task.problem
            context = TreeContext(replay, task, problem, unknown, searches, columns)
            yield audit_tree(context, tried, searches=task.index not in skipped)


def audit_trees(
    replay: Replay, skipped: Collection[int], executor: OptionalExecutor, progress: Progress | None
) -> list[TreeAudit]:
    """The audits of all trees, which are the same with or without an executor."""
    count, advance = len(replay.model.trees), reporter(progress)
    audits: list[TreeAudit] = []
    if executor is None:
        for audit in audit_span(replay, 0, count, skipped):
            audits.append(audit)
            advance(1)
        return audits
    jobs = min(count, 2 * (os.cpu_count() or 1))
    spans = list(pairwise(count * job // jobs for job in range(jobs + 1)))
    sizes = (stop - start for start, stop in spans)  # They differ by at most 1.

    def finished(jobs: int) -> None:
        advance(sum(islice(sizes, jobs)))

    parts = run_jobs(partial(_audit_job, replay, skipped, spans), jobs, executor, jobs, finished)
    return [audit for part in parts for audit in part]


def _audit_job(
    replay: Replay, skipped: Collection[int], spans: list[tuple[int, int]], job: int
) -> list[TreeAudit]:
    return list(audit_span(replay, *spans[job], skipped))
