"""A forest's outputs when each tree votes on only some of the rows, as it does out of bag."""

from collections.abc import Sequence
from functools import cache
from itertools import compress

from purerf.fast.predicting.walks import Prepared, probe_of, summed
from purerf.spec.data import Row
from purerf.spec.predict import Output

# All the rows go through a few trees before the next few, so that those stay in the CPU's cache.
TREES_AT_ONCE = 20


def partial_votes(
    prepared: Prepared, rows: Sequence[Row], votes_on: Sequence[Sequence[bool]]
) -> list[Output | None]:
    """Each row's output from the trees for which `votes_on[tree][row]`, or None if there are none.

    A row's total is one integer that holds its votes and their number, so 0 means no votes.
    """
    probes, totals = list(map(probe_of, rows)), [0] * len(rows)
    for start in range(0, len(votes_on), TREES_AT_ONCE):
        some = slice(start, start + TREES_AT_ONCE)
        trees, flags_by_row = prepared.walks[some], zip(*votes_on[some])
        totals = [
            summed(compress(trees, flags), probe, total)
            for flags, probe, total in zip(flags_by_row, probes, totals)
        ]
    output = cache(prepared.output)  # Many rows get the same votes.
    return [output(total) if total else None for total in totals]
