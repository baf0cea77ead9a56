"""Decide which of the backend's answers differ from the model's."""

from collections.abc import Sequence
from math import inf, isnan

from purerf.api.predict import outputs
from purerf.backends.single import single
from purerf.check.comparing.answers import Answer, Backend
from purerf.check.comparing.causes import Pair
from purerf.check.comparing.probes import Probe
from purerf.check.comparing.reference import SINGLE_ROUNDING, Reference
from purerf.spec.predict import Output, answer


def distance(one: Output, other: Output) -> float:
    """The largest difference. NaN is infinitely far from anything."""
    gaps = [0.0 if a == b else abs(a - b) for a, b in zip(one, other)]
    return inf if any(map(isnan, gaps)) else max(gaps)


def asked(reference: Reference, backend: Backend, probes: Sequence[Probe]) -> list[Pair]:
    """Each probe that the backend answered, with both answers.

    Rows with a missing or an infinite value go apart, so that a backend that refuses them is
    still compared on the others.
    """
    batches: dict[tuple[bool, bool], list[Probe]] = {}
    for probe in probes:
        batches.setdefault((None in probe.row, inf in probe.row or -inf in probe.row), []).append(
            probe
        )
    pairs = []
    for batch in batches.values():
        rows = [probe.row for probe in batch]
        answered = zip(batch, outputs(reference.model, rows), backend.answers(rows))
        pairs += [Pair(probe, expected, given) for probe, expected, given in answered if given]
    return pairs


def mismatches(reference: Reference, pairs: Sequence[Pair], tolerance: float | None) -> list[Pair]:
    """Those that differ by more than rounding, or by just what a wrong turn would give."""
    gaps = [
        distance(pair.expected, pair.answer.output) if pair.answer.output else 0.0 for pair in pairs
    ]
    # What the backend's rounding usually comes to. Three in four rows are no further off.
    usual = sorted(gaps)[len(gaps) * 3 // 4] if gaps else 0.0
    in_single = all(single(x) == x for pair in pairs for x in (pair.answer.output or ())[-1:])
    return [
        pair
        for pair, gap in zip(pairs, gaps)
        if pair.answer.failure
        or label_differs(reference, pair.expected, pair.answer)
        or (
            gap > tolerance
            if tolerance is not None
            else gap and _too_far(reference, pair, gap, usual, in_single)
        )
    ]


def label_differs(reference: Reference, expected: Output, given: Answer) -> bool:
    """Only if the backend gave a label."""
    return given.label is not None and given.label != answer(reference.model.schema, expected)


def _too_far(reference: Reference, pair: Pair, gap: float, usual: float, in_single: bool) -> bool:
    (probe, expected, given), size = pair, max(map(abs, pair.expected))
    last_digits = 4 * size * (SINGLE_ROUNDING if in_single else 2.0**-53)
    if gap <= last_digits or given.output is None:
        return False
    if gap <= 8 * usual and gap <= (len(reference.trees) + 4) * SINGLE_ROUNDING * size:
        return False  # The tolerance is at least that, so most rows need no closer look.
    values = reference.values(probe.row)
    if gap > reference.tolerance(values, expected):
        return True
    if probe.tree < 0 or gap <= 8 * usual:
        return False
    return (
        distance(reference.turned(probe.row, values, probe.tree, probe.node), given.output)
        < gap / 8
    )
