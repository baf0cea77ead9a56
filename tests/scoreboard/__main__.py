"""Run every library, and write the scoreboard unless some result is not explained."""

import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

from tqdm import tqdm

from tests.scoreboard.libraries import LIBRARIES, outcomes_of
from tests.scoreboard.page import PATH, page


def unexplained(library, outcomes):
    for outcome in outcomes:
        if outcome.status != "passed" and not outcome.failures:
            yield f"{library.name}: a check of {outcome.family} is {outcome.status}"
        for name in set(outcome.failures) - library.explained():
            yield f"{library.name}: no fault explains {name}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ["OMP_NUM_THREADS"] = "1"
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        runs = tqdm(threads.map(outcomes_of, LIBRARIES), total=len(LIBRARIES), unit="library")
        outcomes = dict(zip(LIBRARIES, runs))
    if open_results := [line for pair in outcomes.items() for line in unexplained(*pair)]:
        sys.exit("\n".join(open_results))
    PATH.write_text(page(outcomes), encoding="utf-8")
