"""Audit a model's trees, here or on an executor."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from math import ceil, log2
from typing import TYPE_CHECKING

from purerf.api.workers import Progress, run_jobs
from purerf.backends.plan import Plan
from purerf.check.auditing.context import Context
from purerf.check.auditing.tasks import tasks_of
from purerf.check.auditing.trees import Sampling, TreeAudit, audit_tree
from purerf.fast import node_search
from purerf.spec.support.errors import DataError
from purerf.spec.tree import Leaf, preorder

if TYPE_CHECKING:
    from concurrent.futures import Executor


def audit_span(plan: Plan, start: int, stop: int) -> Iterator[TreeAudit]:
    """Audit the trees from one position up to another. Earlier rounds still give the scores."""
    searches, columns, sampling = (
        node_search(plan.data),
        list(zip(*plan.data.rows)),
        _sampling(plan),
    )
    for task in islice(tasks_of(plan), start, stop):
        if not task.problem.bag:
            raise DataError(f"the bag of tree {task.index} has no row of any weight")
        yield audit_tree(Context(plan, task, searches, columns), sampling)


def audit_trees(
    plan: Plan, executor: "Executor | None", progress: Progress | None
) -> list[TreeAudit]:
    """The audits of all trees, which are the same with or without an executor."""
    count, advance = len(plan.model.trees), progress or (lambda finished: None)
    audits: list[TreeAudit] = []
    if executor is None:
        for audit in audit_span(plan, 0, count):
            audits.append(audit)
            advance(1)
        return audits
    jobs = min(count, 2 * (os.cpu_count() or 1))
    spans = list(pairwise(count * job // jobs for job in range(jobs + 1)))
    sizes = (stop - start for start, stop in spans)  # They differ by at most 1.

    def finished(jobs: int) -> None:
        advance(sum(islice(sizes, jobs)))

    parts = run_jobs(partial(_audit_job, plan, spans), jobs, executor, jobs, finished)
    return [audit for part in parts for audit in part]


def _audit_job(plan: Plan, spans: list[tuple[int, int]], job: int) -> list[TreeAudit]:
    return list(audit_span(plan, *spans[job]))


def _sampling(plan: Plan) -> Sampling:
    """Enough levels of trials to notice a gross fault, since each costs a search of its own."""
    trees, limits, count = (
        plan.model.trees,
        plan.model.training.limits,
        len(plan.data.schema.features),
    )
    if limits.splitter == "best" and (limits.max_features or count) >= count:
        return Sampling(0, frozenset())
    wanted = 1000 if limits.splitter == "random" else 60
    used = {node.feature for tree in trees for node in preorder(tree) if not isinstance(node, Leaf)}
    depth = max(ceil(log2(wanted / len(trees))) - 1, 0)
    return Sampling(depth, frozenset(range(count)) - used)
