"""Time the same work under another Python, which needs attrs and no other library."""

import pickle
import subprocess
import sys
from functools import partial

import purerf as rf
from purerf import check
from tests.benchmarks import tables
from tests.benchmarks.measure import Comparison

# A compiler that works at run time has had two runs to warm up by the last.
TIMER = """
import gc, pickle, sys, time, timeit
print(min(timeit.repeat(pickle.load(sys.stdin.buffer), gc.enable, time.process_time, 3, 1)))
"""


def seconds_under(python, work):
    return float(subprocess.check_output([python, "-c", TIMER], input=pickle.dumps(work)))


def comparisons(python):
    numbers, key = tables.friedman(5000).data(), rf.Key(0)
    forest = partial(rf.fit_forest, key=key, n_estimators=20)
    booster = partial(rf.fit_newton_boosting, numbers, n_estimators=20, max_bins=255)
    for name, work in {
        "Forest, two classes": partial(forest, tables.two_classes(10_000).data()),
        "Forest, seven classes": partial(forest, tables.seven_classes().data()),
        "Forest, regression": partial(forest, numbers),
        "Histogram boosting": booster,
        "Audit of that booster": partial(check.audit, booster(), numbers),
    }.items():
        measure = partial(seconds_under, work=work)
        yield Comparison(name, "this Python", python, sys.executable, measure)
