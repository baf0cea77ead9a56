"""The ways in which runtimes use float32 to add up a row's leaves, so as to reproduce them."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import fsum

from purerf.check.reference import Reference, distance
from purerf.spec.boosting.sums import Scores
from purerf.spec.data import Row
from purerf.spec.predict import Output, winner
from purerf.spec.support.arithmetic import float32
from purerf.tolerance import FLOAT32_ROUNDING, FLOAT64_ROUNDING, link_error


def _base_first(addends: Sequence[float]) -> float:
    """As XGBoost adds."""
    return reduce(lambda total, term: float32(total + term), map(float32, addends))


def _base_last(addends: Sequence[float]) -> float:
    """As ONNX Runtime adds, when it uses one thread."""
    return _base_first([*addends[1:], addends[0]])


def _float32_terms(addends: Sequence[float]) -> float:
    return fsum(map(float32, addends))


def _float32_leaves(addends: Sequence[float]) -> float:
    return addends[0] + _float32_terms(addends[1:])


_SUMS: Sequence[Callable[[Sequence[float]], float]] = (
    sum,
    _base_last,
    _base_first,
    _float32_terms,
    _float32_leaves,
)


def replayed_scores(reference: Reference, row: Row) -> Iterator[Scores]:
    """A row's scores by each of these sums. A mean may be divided before its sum, or after it."""
    addends = reference.addends(row)
    for divisor in dict.fromkeys([1, reference.as_sum.divisor]):
        undivided = [[divisor * term for term in terms] for terms in addends]
        for total in _SUMS:
            yield tuple(total(terms) / divisor for terms in undivided)


def is_reproduced(reference: Reference, row: Row, given: Output, printing: float) -> bool:
    """Whether one of these sums gives an answer. Only a link's last digits are free to differ."""
    noise = reference.score_error(1, FLOAT64_ROUNDING)
    if reference.link != "identity":
        noise += link_error(1, FLOAT32_ROUNDING)

    def matches(ours: float, theirs: float) -> bool:
        gap = min(abs(ours - theirs), abs(float32(ours) - theirs))
        return gap <= noise * abs(ours) + printing

    outputs = map(reference.linked, replayed_scores(reference, row))
    return any(all(map(matches, output[-len(given) :], given)) for output in outputs)


def order_decides_label(reference: Reference, row: Row) -> bool:
    """Whether a model that adds in float32 would give another label by adding its base last."""
    if not reference.as_sum.float32:
        return False
    addends = reference.addends(row)
    first, last = (tuple(map(total, addends)) for total in (_base_first, _base_last))
    return winner(reference.linked(first)) != winner(reference.linked(last))


def replayed_roundings(reference: Reference, row: Row) -> float:
    """The largest error of these sums, counted in roundings of the row's magnitude."""
    scores, magnitude = reference.totals(row)
    error = max(distance(scores, replayed) for replayed in replayed_scores(reference, row))
    return error / magnitude / FLOAT32_ROUNDING if error else 0.0
