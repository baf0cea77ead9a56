"""The likely cause of each mismatch.

A mismatch on an ordinary row is in the leaves or in what is done with their sum. One that goes
away when a single value is made ordinary is in how that kind of value is handled.
"""

from collections.abc import Callable, Sequence
from math import inf, isclose, isinf, log, nextafter
from typing import NamedTuple

from purerf.backends.lightgbm.text import ZERO
from purerf.backends.model import Imported, Source
from purerf.backends.single import next_single, single, single_at_most
from purerf.check.comparing.answers import Answer
from purerf.check.comparing.probes import Probe
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.values import Domain
from purerf.spec.additive import Additive
from purerf.spec.data import Value
from purerf.spec.predict import Output, ballot

# How likely real rows are to meet a cause. Findings come in this order.
ORDINARY, COMMON, RARE, ONE_STEP = range(4)


class Cause(NamedTuple):
    """A cause in words, and how far out of the way one must go to meet it."""

    rarity: int
    words: str


class Pair(NamedTuple):
    """A probe, and the two answers to it."""

    probe: Probe
    expected: Output
    answer: Answer


NEAR_A_THRESHOLD = Cause(ONE_STEP, "a threshold is slightly off")
LEAF_OR_BRANCH = Cause(ORDINARY, "a leaf holds another value, or a branch leads elsewhere")


def of_value(domain: Domain, value: Value) -> Cause | None:
    """What is special about a value, if anything."""
    if value is None:
        return Cause(COMMON, "missing values go to the other side")
    if domain.feature.kind != "numeric":
        if value in domain.feature.categories:
            return None
        if isinstance(value, str) or (value >= 0 and value % 1 == 0):
            return Cause(COMMON, "an unseen category goes to the other side")
        return Cause(RARE, "a negative or fractional category code is read differently")
    if domain.read(value) is None:
        what = "zero" if abs(value) <= ZERO else "a stand-in number"
        return Cause(COMMON, f"{what} means missing in the model, and not in the backend")
    if isinf(value):
        return Cause(RARE, "an infinity is handled differently")
    if 0 < abs(value) <= 2 * ZERO and domain.source.library == "LightGBM":
        return Cause(ONE_STEP, "the model reads values within 1e-35 of zero as zero")
    if domain.is_near_a_threshold(value):
        return NEAR_A_THRESHOLD
    return Cause(COMMON, "zero is handled differently, perhaps as missing") if value == 0 else None


def _shortest(number: float) -> float:
    """A float32 as a file prints it, read back as a double."""
    return next(
        short for digits in range(9) if single(short := float(f"{number:.{digits}e}")) == number
    )


def _uncast(threshold: float, value: float) -> bool:
    """XGBoost's threshold is the first float32 on the right, as its file prints it."""
    right = next_single(single_at_most(threshold), 1)
    return isinf(right) or (value < _shortest(right)) != (value <= threshold)


_NO_CAST = "inputs are not rounded to float32, as they are in the model's library"

# For a model in doubles, and for one that casts: whether each slip would turn a value aside.
_SLIPS: dict[bool, dict[str, Callable[[float, float], bool]]] = {
    False: {
        "`<` is used for `<=`": lambda t, x: x == t,
        "`<=` is used for `<`": lambda t, x: x == nextafter(t, inf),
        "thresholds are rounded to float32": lambda t, x: (x <= single(t)) != (x <= t),
        "thresholds and inputs are rounded to float32": lambda t, x: (
            (single(x) <= single(t)) != (x <= t)
        ),
        "inputs are rounded to float32": lambda t, x: (single(x) <= t) != (x <= t),
    },
    True: {
        _NO_CAST: lambda t, x: single(x) != x,
        "`<` is used for `<=`": lambda t, x: single(x) == single_at_most(t),
        "`<=` is used for `<`": lambda t, x: single(x) == next_single(single_at_most(t), 1),
    },
}


def of_boundaries(
    cases: Sequence[tuple[float, float, bool]], source: Source
) -> Callable[[float, float], Cause]:
    """Given thresholds, values beside them, and which mismatched: the slip behind any one.

    A slip is the better for each mismatch that it explains, and the worse for each that it
    predicts in vain. A missing cast predicts only where a mismatch may be, so it counts for less.
    """
    slips = _SLIPS[source.single_inputs]
    if source.library == "XGBoost":
        slips = {
            "float32 thresholds are read as doubles, and inputs are not rounded": _uncast
        } | slips

    def merit(name: str) -> int:
        hit, miss = (3, 0) if name == _NO_CAST else (4, -2)
        return sum(hit if wrong else miss for t, x, wrong in cases if slips[name](t, x))

    merits = {name: merit(name) for name in slips}
    likely = [name for name in sorted(slips, key=lambda name: -merits[name]) if merits[name] > 0]

    def cause(threshold: float, value: float) -> Cause:
        fitting = (Cause(ONE_STEP, name) for name in likely if slips[name](threshold, value))
        return next(fitting, NEAR_A_THRESHOLD)

    return cause


def of_the_whole(reference: Reference, wrong: Sequence[Pair], everywhere: bool) -> Cause | None:
    """Something done with the leaves that explains all these mismatches on ordinary rows.

    `everywhere` says whether nearly all ordinary rows are among the mismatches.
    """
    model, given = reference.model, [pair.answer.output[-1] for pair in wrong if pair.answer.output]
    if len(given) < len(wrong):
        return None
    leaves = [reference.values(pair.probe.row) for pair in wrong]
    divisor = reference.divisor if isinstance(model, Additive) else 1
    raw = [reference.scores(values)[-1] / divisor for values in leaves]
    if reference.link != "identity" and _all_close(given, raw):
        return Cause(ORDINARY, f"the {reference.link} link is lost: these are raw scores")
    if len(leaves[0][0]) > 1:
        votes = [sum(ballot(value, "hard")[-1] for value in one) / len(one) for one in leaves]
        if _all_close(given, votes):
            return Cause(ORDINARY, "votes are hard, and not averaged shares")
    if isinstance(model, Imported) and model.source.easily_lost:
        return Cause(ORDINARY, f"the backend ignores {model.source.easily_lost}")
    return _of_scores(reference, raw, given, everywhere)


def _of_scores(
    reference: Reference, raw: list[float], given: list[float], everywhere: bool
) -> Cause | None:
    """Take the backend's answers back through the link, and see how they relate to the scores."""
    link, slope = reference.link, reference.slope
    try:
        scores = list(map(_INVERSES[link], given))
    except (KeyError, ValueError, ZeroDivisionError):
        if link != "softmax" and everywhere and _constant(given, raw):
            return Cause(ORDINARY, f"the {link} link is lost, and the base score differs")
        return None
    if slope != 1 and _all_close(scores, raw):
        return Cause(ORDINARY, f"the link's factor of {slope:g} is lost")
    if reference.divisor > 1 and _all_close(scores, [score * reference.divisor for score in raw]):
        return Cause(ORDINARY, "the trees are summed, and not averaged")
    if everywhere and _constant(scores, [slope * score for score in raw]):
        return Cause(ORDINARY, "the base score is lost or differs")
    return None


_INVERSES: dict[str, Callable[[float], float]] = {
    "identity": float,
    "exp": log,
    "logistic": lambda share: log(share / (1 - share)),
}


def _all_close(ones: Sequence[float], others: Sequence[float]) -> bool:
    return all(isclose(one, other, rel_tol=1e-4, abs_tol=1e-5) for one, other in zip(ones, others))


def _constant(ones: Sequence[float], others: Sequence[float]) -> bool:
    return _all_close(ones, [other + ones[0] - others[0] for other in others])
