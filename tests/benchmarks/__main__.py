"""Time purerf against its peers, and see how its costs grow. See docs/performance.md."""

import argparse
import sys
import warnings
from functools import partial

from tests.benchmarks import (
    bounds,
    checks,
    explanations,
    fitting,
    forest_uses,
    growth,
    interpreters,
    measure,
    using,
)
from tests.benchmarks.cases import CASES
from tests.benchmarks.inputs import Shape


def groups(seed):
    return {
        "forests": fitting.forests,
        "generated": partial(fitting.generated, seed),
        "boosting": fitting.boosting,
        "variants": fitting.variants,
        "options": fitting.options,
        "weights": fitting.spread_weights,
        "large": fitting.large,
        "uses": forest_uses.comparisons,
        "prediction": using.prediction,
        "files": using.files,
        "analyses": using.analyses,
        "explanations": explanations.comparisons,
        "audits": checks.audits,
        "gates": checks.release_gates,
        "proofs": checks.proofs,
        "pipelines": checks.pipelines,
        "commands": using.commands,
    }


def print_comparisons(title, comparisons, match):
    print(f"\n### {title}\n\n| Work | Peer | purerf | Peer | Ratio |\n|---|---|--:|--:|--:|")
    for comparison in comparisons:
        if match in comparison.work:
            print(measure.line_for(comparison), flush=True)


def print_growth(usual, match):
    """The number of cases that are flagged."""
    print(f"\n### growth\n\n| Work | {usual} | 10 x rows | 10 x columns | 10 x classes |")
    print("|---|--:|--:|--:|--:|")
    flagged = 0
    for case in CASES:
        if match in case.name:
            print(line := growth.line_for(case, usual), flush=True)
            flagged += "FLAGGED" in line
    print(f"\nFlagged: {flagged}")
    return flagged


def main():
    names = [*groups(0), "bounds", "growth"]
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE,TARGET[,TASK]", help="tables to time")
    parser.add_argument("--only", action="append", choices=names, help="run just this group")
    parser.add_argument("--match", default="", metavar="TEXT", help="just the rows with this text")
    parser.add_argument("--seed", type=int, default=0, help="for the tables of `generated`")
    parser.add_argument("--usual", nargs=3, type=int, metavar=("ROWS", "COLUMNS", "CLASSES"))
    parser.add_argument("--python", action="append", default=[], help="time this Python as well")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
    chosen = options.only or ([] if options.files else names)
    for name, group in groups(options.seed).items():
        if name in chosen:
            print_comparisons(name, group(), options.match)
    if "bounds" in chosen:
        print("\n### bounds\n", *bounds.table(), sep="\n")
    for python in options.python:
        print_comparisons(python, interpreters.comparisons(python), options.match)
    for argument in options.files:
        print_comparisons(argument, using.given_file(*argument.split(",")), options.match)
    usual = Shape(*options.usual) if options.usual else growth.USUAL
    return int("growth" in chosen and print_growth(usual, options.match) > 0)


if __name__ == "__main__":
    sys.exit(main())
