"""Run independent jobs here or on an executor, with the same result either way."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from purerf.api.parameters import whole
from purerf.spec.support.errors import ParameterError

if TYPE_CHECKING:
    from concurrent.futures import Executor

Result = TypeVar("Result")

# This is text, so that a program without workers never has to import `concurrent.futures`.
OptionalExecutor: TypeAlias = "Executor | None"

# Called with the number of jobs that have just finished, as `tqdm.update` expects.
Progress: TypeAlias = Callable[[int], object]


def reporter(progress: Progress | None) -> Progress:
    """The user's function, or one that does nothing."""
    if not (progress is None or callable(progress)):
        raise ParameterError(
            f"progress must be a function, such as a bar's update, not {progress!r}"
        )
    return progress or (lambda finished: None)


def reporting(items: Iterable[Result], progress: Progress | None) -> Iterator[Result]:
    """The items, each of which is counted once the caller is done with it."""
    report = reporter(progress)
    for item in items:
        yield item
        report(1)


def in_parts(
    work: Callable[[slice], Sequence[Result]],
    count: int,
    progress: Progress | None,
    size: int = 5000,
) -> list[Result]:
    """The results for so many rows. To report progress, it takes them a part at a time."""
    if progress is None:
        return list(work(slice(count)))
    report, results = reporter(progress), list[Result]()
    for start in range(0, count, size):
        results += work(slice(start, start + size))
        report(len(results) - start)
    return results


def run_jobs(
    job: Callable[[int], Result],
    count: int,
    executor: OptionalExecutor = None,
    batches: int | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """`[job(index) for index in range(count)]`, or the first error, and never a part of the list.

    A job carries its data with it, so an executor gets the jobs in a few batches: by default,
    two for each processor of this machine.

    >>> from purerf.api.workers import run_jobs
    >>> run_jobs(str, 3)
    ['0', '1', '2']
    """
    size = 2 * (os.cpu_count() or 1) if batches is None else whole("batches", batches, 1)
    report = reporter(progress)
    if executor is None:
        return list(map(job, reporting(range(count), progress)))

    from concurrent.futures import as_completed  # It brings in `logging`, which is slow to load.

    size = min(size, count)
    edges = [count * part // size for part in range(size + 1)]
    futures = [executor.submit(_run_batch, job, range(*span)) for span in pairwise(edges)]
    try:
        for future in as_completed(futures):
            report(len(future.result()))
    finally:
        for future in futures:
            future.cancel()
    return [result for future in futures for result in future.result()]


def _run_batch(job: Callable[[int], Result], indices: range) -> list[Result]:
    return [job(index) for index in indices]
