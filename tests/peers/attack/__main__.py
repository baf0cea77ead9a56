"""Run cases of the attack, print each false verdict, and count the verdicts."""

import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.peers.attack.cases import damaged, sound

parser = ArgumentParser(description=__doc__)
parser.add_argument("--damaged", type=int, default=5000, help="cases with material damage")
parser.add_argument("--sound", type=int, default=1500, help="cases with none")
parser.add_argument("--start", type=int, default=0, help="the first seed")
parser.add_argument("--jobs", type=int, default=1)


def run(draw, seeds, executor):
    """Whether every verdict was true."""
    counts, is_true = Counter(), True
    for seed, case in zip(seeds, executor.map(draw, seeds, chunksize=10)):
        counts[f"{'deployments' if seed % 2 else 'models'}, {case.group}", case.status] += 1
        if case.is_false:
            is_true = False
            print(f"{draw.__name__}({seed}) {case.status}: {case.description}", flush=True)
    for (group, status), count in sorted(counts.items()):
        print(f"{count:6,} {status:12} {group}", flush=True)
    return is_true


if __name__ == "__main__":
    asked = parser.parse_args()
    with ProcessPoolExecutor(asked.jobs) as executor:
        results = [
            run(draw, range(asked.start, asked.start + count), executor)
            for draw, count in ((sound, asked.sound), (damaged, asked.damaged))
        ]
    sys.exit(0 if all(results) else 1)
