"""Progress bars and worker processes."""

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from purerf.api.parameters import whole
from purerf.api.workers import Progress
from purerf.spec.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import Executor


class WorkerError(Exception):
    """A worker process ended before its work did."""


def add_running_options(parser: ArgumentParser, with_json: bool = True) -> None:
    """The options of every command that takes a while."""
    group = parser.add_argument_group("running")
    group.add_argument("--seed", type=int, default=0, metavar="N", help="the key (default: 0)")
    group.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="worker processes; -1 for one a processor"
    )
    add_printing_options(parser, with_json)


def add_printing_options(parser: ArgumentParser, with_json: bool = True) -> None:
    """The options of every command that shows a progress bar."""
    group = parser.add_argument_group("printing")
    if with_json:
        group.add_argument("--json", action="store_true", help="print the results as JSON")
    group.add_argument("--quiet", action="store_true", help="show no progress bar")


@contextmanager
def progress_bar(options: Namespace, total: int, unit: str) -> Iterator[Progress | None]:
    """A bar on standard error. In a log file it is redrawn only now and then."""
    if options.quiet:
        yield None
        return
    from tqdm import tqdm  # It takes as long to load as a small forest takes to grow.

    tqdm.monitor_interval = 0  # Its thread would make forking workers unsafe.
    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(total=total, unit=unit, mininterval=interval, miniters=1) as bar:
        try:
            yield bar.update
        except InputError:
            bar.leave = False
            raise


@contextmanager
def workers(options: Namespace) -> Iterator["Executor | None"]:
    """A pool of `--jobs` processes, or None for one. Ctrl-C stops them all at once."""
    jobs = (os.cpu_count() or 1) if options.jobs == -1 else whole("--jobs", options.jobs, 1)
    if jobs == 1:
        yield None
        return
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import active_children

    ignoring = signal.SIGINT, signal.SIG_IGN
    with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=ignoring) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise WorkerError("a worker process died, perhaps for lack of memory") from None
        except BaseException:
            for process in active_children():
                process.terminate()
            # A worker may have died halfway through a result. The pool would wait for the rest
            # for ever, unless our own end of that pipe closes too.
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
            raise
