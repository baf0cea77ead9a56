"""Progress bars and worker processes."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from purerf.api.parameters import whole
from purerf.api.workers import OptionalExecutor, Progress
from purerf.spec.support.errors import InputError


def add_running_options(parser: ArgumentParser, *, with_json: bool = True) -> None:
    """The options of every command that takes a while."""
    add_seed_option(parser)
    add_jobs_option(parser)
    add_printing_options(parser, with_json=with_json)


def add_seed_option(parser: ArgumentParser) -> None:
    """--seed."""
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="random seed (default: 0)")


def add_jobs_option(parser: ArgumentParser) -> None:
    """The option that `workers` reads."""
    meaning = "the number of worker processes, or -1 for one on each processor"
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help=meaning)


def add_printing_options(parser: ArgumentParser, *, with_json: bool = True) -> None:
    """The options of every command that shows a progress bar."""
    group = parser.add_argument_group("printing")
    if with_json:
        group.add_argument("--json", action="store_true", help="print the results as JSON")
    group.add_argument("--quiet", action="store_true", help="show no progress bar")


@contextmanager
def progress_bar(options: Namespace, total: int | None, unit: str) -> Iterator[Progress | None]:
    """A bar on standard error. In a log file it is redrawn only now and then.

    Without a total it is a count, which appears only once the work has taken a while.
    """
    if options.quiet:
        yield None
        return
    from tqdm import tqdm  # It takes as long to load as a small forest takes to grow.

    tqdm.monitor_interval = 0  # Its thread would make forking workers unsafe.
    interval = 0.1 if sys.stderr.isatty() else 10
    delay = 0 if total else 2
    with tqdm(total=total, unit=unit, mininterval=interval, miniters=1, delay=delay) as bar:
        try:
            yield bar.update
        except InputError:
            bar.leave = False
            raise


def print_above_bar(line: str) -> None:
    """A line on standard error. On a terminal, the bar is drawn again below it."""
    from tqdm import tqdm

    if sys.stderr.isatty():
        tqdm.write(line, file=sys.stderr)
    else:
        print(line, file=sys.stderr, flush=True)


@contextmanager
def workers(options: Namespace) -> Iterator[OptionalExecutor]:
    """A pool of `--jobs` processes, or None for one. They all end when the block does."""
    jobs = (os.cpu_count() or 1) if options.jobs == -1 else whole("--jobs", options.jobs, 1)
    if jobs == 1:
        yield None
        return
    from purerf.cli.pool import Pool  # `multiprocessing` is slow to load.

    with Pool(jobs) as pool:
        yield pool
