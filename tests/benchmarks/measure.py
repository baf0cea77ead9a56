"""How a comparison is timed and printed."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable

from attrs import frozen

# Each side runs until the pair has used this much time, and the quickest run counts.
PATIENCE = 4.0


@frozen
class Comparison:
    work: str
    peer: str
    ours: Callable
    theirs: Callable
    target: float | None = None
    clock: Callable | None = time.process_time
    """None if the two functions return their own figures."""
    unit: str = "s"


def once(function, clock):
    if clock is None:
        return function()
    gc.collect()
    start = clock()
    function()
    return clock() - start


def line_for(comparison):
    """The two sides take turns, so that a busy moment does not favour either."""
    ours, theirs, start = [], [], time.perf_counter()
    while not ours or time.perf_counter() - start < PATIENCE:
        ours.append(once(comparison.ours, comparison.clock))
        theirs.append(once(comparison.theirs, comparison.clock))
    ratio, target = min(ours) / min(theirs), comparison.target
    verdict = "" if target is None else f"{target:.3g}" + ", missed" * (ratio > target)
    figures = [f"{min(side):.3g} {comparison.unit}" for side in (ours, theirs)]
    return (
        f"| {' | '.join([comparison.work, comparison.peer, *figures, f'{ratio:.3g}', verdict])} |"
    )


def repeated(function, times):
    return lambda: [function() for _ in range(times)]


def python(*arguments):
    """The resources that a fresh interpreter uses on these arguments."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *arguments], **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage


def process_seconds(*arguments):
    usage = python(*arguments)
    return usage.ru_utime + usage.ru_stime
