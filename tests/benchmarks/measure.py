"""How work is measured, and how a comparison with a peer is printed."""

import gc
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from attrs import frozen

# The two sides take turns until they have used this many seconds, and the quickest run counts.
PATIENCE = 1.5

# A child starts with its parent's peak memory, so a small process has to launch the command.
LAUNCHER = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
assert done.returncode in (0, 1), done.stderr
assert "Traceback" not in done.stderr, done.stderr
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def seconds_of(work, clock=time.process_time):
    gc.collect()
    start = clock()
    work()
    return clock() - start


def cost_of(work, clock=time.process_time):
    """CPU time, and the peak of what is allocated. Tracing is slow, so it has a run of its own."""
    times = [seconds_of(work, clock)]
    while len(times) < 4 and sum(times) < 0.1:
        times.append(seconds_of(work, clock))
    tracemalloc.start()
    try:
        work()
        return Cost(min(times), tracemalloc.get_traced_memory()[1] / 1e6)
    finally:
        tracemalloc.stop()


def process_cost(*arguments):
    """The CPU time and the peak resident memory of a fresh interpreter with these arguments."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return Cost(seconds, peak / 1e6)


@frozen
class Comparison:
    work: str
    peer: str
    ours: Callable
    theirs: Callable
    measure: Callable = seconds_of


def of_processes(work, peer, ours, theirs):
    """A comparison of two lists of arguments to Python."""
    return Comparison(work, peer, ours, theirs, lambda words: process_cost(*words).seconds)


def by_wall_clock(work, peer, ours, theirs):
    return Comparison(work, peer, ours, theirs, partial(seconds_of, clock=time.perf_counter))


def line_for(comparison):
    """The two sides take turns, so that a busy moment does not favour either."""
    ours, theirs = [], []
    while sum(ours) + sum(theirs) < PATIENCE and len(ours) < 7:
        ours.append(comparison.measure(comparison.ours))
        theirs.append(comparison.measure(comparison.theirs))
    figures = f"{min(ours):.3g} s | {min(theirs):.3g} s | {min(ours) / min(theirs):.3g}"
    return f"| {comparison.work} | {comparison.peer} | {figures} |"


def repeated(function, times):
    return lambda: [function() for _ in range(times)]
