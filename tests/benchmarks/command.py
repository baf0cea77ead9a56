"""Time table reading, and see how the subcommands grow: python -m tests.benchmarks.command"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import purerf as rf
from tests.benchmarks.measure import Comparison, line_for

SHAPES = [(2000, 20, 3), (20_000, 20, 3), (2000, 200, 3), (2000, 20, 30)]
LINES = [
    "fit {table} --target y --trees 10 -o {model}",
    "fit {table} --target y --trees 3 --model newton-boosting --max-bins 255",
    "predict {model} {table} --proba",
    "show {model}",
    "show {model} --dot",
    "evaluate {table} --target y --model forest --trees 5 --folds 2 --repeats 1",
    "importance {table} --target y --trees 10 --repeats 2",
]

# A child starts with its parent's peak memory, so a small process has to launch the command.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def frame_of(values, classes=2):
    score = np.nan_to_num(values[:, 0]) + np.random.default_rng(1).normal(0, 0.5, len(values))
    labels = np.argsort(np.argsort(score)) * classes // len(values)
    return pd.DataFrame(values).add_prefix("x").assign(y=[f"class {n}" for n in labels])


def comparisons(folder):
    random = np.random.default_rng(0)
    values = random.normal(size=(10_000, 20))
    for name, cells, options in [
        ("17 digits", values, {}),
        ("3 decimals", values.round(3), {}),
        ("integers", (values * 100).astype(int), {}),
        ("5% missing", np.where(random.random(values.shape) < 0.05, np.nan, values), {}),
        ("decimal commas", values.round(4), {"sep": ";", "decimal": ","}),
    ]:
        path = Path(folder, "numbers.csv")
        frame_of(cells).to_csv(path, index=False, **options)
        ours, theirs = partial(rf.read_csv, path, "y"), partial(pd.read_csv, path, **options)
        yield Comparison(f"Read CSV, 10,000 x 20, {name}", "pandas", ours, theirs)


def cost(line):
    """The CPU seconds and the peak memory of one command, which Linux gives in kilobytes."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "purerf", *line.split()]
    return np.array(subprocess.check_output(command).split(), float) / [1, 1024]


def growth_lines(folder):
    start = cost("--version")
    yield f"Starting takes {start[0]:.2f} s and {start[1]:.0f} MB, which the figures include.\n"
    yield "| Command | 2,000 x 20, 3 classes | 10 x rows | 10 x columns | 10 x classes |"
    yield "|---|--:|--:|--:|--:|"
    paths = [
        {"table": f"{folder}{os.sep}{n}.csv", "model": f"{folder}{os.sep}{n}.json"}
        for n in range(4)
    ]
    for (rows, columns, classes), path in zip(SHAPES, paths):
        values = np.random.default_rng(0).normal(size=(rows, columns)).round(5)
        frame_of(values, classes).to_csv(path["table"], index=False)
    for line in LINES:
        costs = [cost(line.format(**path)) for path in paths]
        figures = " | ".join(f"{seconds:.2f} s; {peak:.0f} MB" for seconds, peak in costs)
        yield f"| `{line.format(table='FILE', model='MODEL')}` | {figures} |"


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for comparison in comparisons(folder):
            print(line_for(comparison), flush=True)
        for line in growth_lines(folder):
            print(line, flush=True)
