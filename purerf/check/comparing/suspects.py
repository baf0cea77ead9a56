"""Common slips, each as the model with that slip made in it.

A slip is named as a cause only if that model gives the backend's answers.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import copysign, expm1, inf, isfinite, log, nextafter, sqrt
from statistics import median
from typing import NamedTuple

from attrs import evolve

from purerf.backends.float32 import float32_at_most, lowered, next_float32
from purerf.check.comparing.causes import Cause
from purerf.check.comparing.matching import Trial
from purerf.check.comparing.reference import Reference
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import source_of
from purerf.spec.predict import Output, Vote
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Leaf


class Suspect(NamedTuple):
    """A cause, and the model as it would be with it."""

    cause: Cause
    reference: Reference
    moved: Callable[[float], float] | None = None
    """Where the slip moves each threshold to, if that is what it does."""


def _as_printed(threshold: float) -> float:
    """A file that compares with `<` holds the first float32 on the right, in its fewest digits."""
    right = next_float32(float32_at_most(threshold), 1)
    shortest = (float(f"{right:.{digits}e}") for digits in range(9))
    return nextafter(next(number for number in shortest if float32(number) == right), -inf)


_READ_AS_DOUBLES = Cause(
    "float64-input", "float32 thresholds are read as doubles, and inputs are not rounded"
)
_STRICT = Cause("comparison", "`<` is used for `<=`")
_NOT_STRICT = Cause("comparison", "`<=` is used for `<`")

_SLIPS_IN_DOUBLES: dict[Cause, Callable[[float], float]] = {
    Cause("float32-threshold", "thresholds are rounded to float32"): float32,
    Cause("float32-input", "inputs are rounded to float32"): partial(lowered, cast=True),
    Cause("float32-threshold", "thresholds and inputs are rounded to float32"): (
        lambda threshold: lowered(float32(threshold), cast=True)
    ),
    _STRICT: lambda threshold: nextafter(threshold, -inf),
    _NOT_STRICT: lambda threshold: nextafter(threshold, inf),
}

_SLIPS_IN_FLOAT32: dict[Cause, Callable[[float], float]] = {
    _STRICT: lambda threshold: lowered(float32_at_most(threshold), strict=True, cast=True),
    _NOT_STRICT: lambda threshold: lowered(next_float32(float32_at_most(threshold), 1), cast=True),
}


def threshold_slips(reference: Reference) -> Iterator[Suspect]:
    """The slips that move every threshold by a step or less."""
    casts = source_of(reference.model).float32_inputs
    slips = _SLIPS_IN_FLOAT32 if casts else _SLIPS_IN_DOUBLES
    if casts and reference.as_sum.float32:  # Such a model's thresholds are float32 numbers too.
        slips = {_READ_AS_DOUBLES: _as_printed} | slips
    for cause, slip in slips.items():
        yield Suspect(cause, reference.with_nodes(partial(_moved, cache(slip))), slip)


def _moved(slip: Callable[[float], float], tree: int, node: Leaf | Question) -> Leaf | Question:
    if isinstance(node, AtMost):
        return AtMost(node.feature, slip(node.threshold), node.missing_left)
    return node


def output_slips(reference: Reference, wrong: Sequence[Trial]) -> Iterator[Suspect]:
    """The slips in how leaves become an output. `wrong` are mismatches on ordinary rows."""
    link, scale, divisor = reference.link, reference.as_sum.scale, reference.as_sum.divisor
    summed = _as_a_sum(reference)
    plain = summed.as_sum

    def suspect(code: str, reason: str, combination: Sum) -> Suspect:
        model = evolve(summed.model, combination=combination)
        return Suspect(Cause(code, reason), Reference(model))

    def shifted(combination: Sum, shifts: Scores) -> Sum:
        factor = combination.divisor / combination.scale
        base = tuple(score + shift * factor for score, shift in zip(combination.base, shifts))
        return evolve(combination, base=base)

    if link != "identity":
        raw = evolve(plain, link="identity", scale=1.0)
        yield suspect("link", f"the {link} link is lost: these are raw scores", raw)
        raw = shifted(raw, score_shift(Reference(evolve(summed.model, combination=raw)), wrong))
        yield suspect("link", f"the {link} link is lost, and the base score differs", raw)
    if scale != 1:
        reason = f"the link's factor of {scale:g} is lost"
        yield suspect("link-factor", reason, evolve(plain, scale=1.0))
    if divisor > 1:
        reason = "the trees are summed, and not averaged"
        yield suspect("not-averaged", reason, evolve(plain, scale=scale * divisor))
    if link == "identity" and len(reference.base) > 1:
        yield Suspect(Cause("hard-vote", "votes are hard, and not averaged"), hardened(reference))
    moved = shifted(plain, score_shift(reference, wrong))
    yield suspect("base-score", "the base score is lost or differs", moved)


def _as_a_sum(reference: Reference) -> Reference:
    """A model that votes, written as one that adds."""
    if isinstance(reference.model.combination, Sum):
        return reference

    def weighted(tree: int, node: Leaf | Question) -> Leaf | Question:
        if isinstance(node, Leaf):
            return evolve(node, value=tuple(reference.weighted(tree, node)))
        return node

    return Reference(evolve(reference.with_nodes(weighted).model, combination=Sum(reference.base)))


def hardened(reference: Reference) -> Reference:
    """The model in which each leaf gives its whole vote to its likeliest label."""

    def hard(tree: int, node: Leaf | Question) -> Leaf | Question:
        return (
            evolve(node, value=Vote("hard").ballot(node.value)) if isinstance(node, Leaf) else node
        )

    return reference.with_nodes(hard)


def score_shift(reference: Reference, trials: Sequence[Trial]) -> Scores:
    """How much higher than the model's scores the backend's typically are, or else zeros."""
    gaps = []
    for trial in trials:
        ours = reference.totals(trial.row).scores
        if theirs := _inverse(reference, trial.answer.output or (), ours):
            gaps.append([b - a for a, b in zip(ours, theirs)])
    medians = tuple(map(median, zip(*gaps)))
    return medians if medians and all(map(isfinite, medians)) else (0.0,) * len(reference.base)


def _inverse(reference: Reference, output: Output, near: Scores) -> Scores:
    """The scores that give an output, or none if there are none. Softmax needs some to be near."""
    try:
        if reference.link == "softmax":
            return tuple(near[0] + log(probability / output[0]) for probability in output)
        inverse = _INVERSES[reference.link]
        return tuple(map(inverse, output[-len(near) :]))
    except (ArithmeticError, ValueError):
        return ()


_INVERSES: dict[str, Callable[[float], float]] = {
    "identity": float,
    "exp": log,
    "softplus": lambda output: output + log(-expm1(-output)),
    "signed square": lambda output: copysign(sqrt(abs(output)), output),
    "logistic": lambda probability: log(probability / (1 - probability)),
}
