"""Time purerf against its peers, and print a Markdown table. See docs/performance.md."""

import argparse
import warnings
from itertools import chain

from tests.benchmarks.comparisons import GROUPS, given_file
from tests.benchmarks.measure import line_for

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE,TARGET[,TASK]", help="tables to time")
    parser.add_argument("--only", action="append", choices=GROUPS, help="run just this group")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
    names = options.only or ([] if options.files else GROUPS)
    print("| Work | Peer | purerf | Peer | Ratio | Aim |\n|---|---|--:|--:|--:|---|")
    for comparison in chain(*[GROUPS[name]() for name in names], *map(given_file, options.files)):
        print(line_for(comparison), flush=True)
