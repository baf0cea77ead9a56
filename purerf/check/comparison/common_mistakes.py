"""Common mistakes of converters and runtimes, each as the model with that mistake made in it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, islice
from math import copysign, expm1, inf, isfinite, log, log1p, nextafter, sqrt
from statistics import median

from attrs import evolve

from purerf.backends.float32 import float32_at_most, lowered, next_float32
from purerf.check.comparison.causes import Cause
from purerf.check.comparison.quantity import AnyQuantity, Mistake, Trial, sample
from purerf.check.reference import Reference, with_nodes
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model, first_rounds, source_of
from purerf.spec.predict import Output, Vote
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Leaf, from_preorder


def _as_printed(threshold: float) -> float:
    """A file that compares with `<` holds the first float32 on the right, in its fewest digits."""
    right = next_float32(float32_at_most(threshold), 1)
    shortest = (float(f"{right:.{digits}e}") for digits in range(9))
    return nextafter(next(number for number in shortest if float32(number) == right), -inf)


NOT_AVERAGED = Cause("not-averaged", "the trees are summed, and not averaged")
_READ_AS_DOUBLES = Cause(
    "float64-input", "float32 thresholds are read as doubles, and inputs are not rounded"
)
_STRICT = Cause("comparison", "`<` is used for `<=`")
_NOT_STRICT = Cause("comparison", "`<=` is used for `<`")

_MOVES_IN_DOUBLES: dict[Cause, Callable[[float], float]] = {
    Cause("float32-threshold", "thresholds are rounded to float32"): float32,
    Cause("float32-input", "inputs are rounded to float32"): partial(lowered, cast=True),
    Cause("float32-threshold", "thresholds and inputs are rounded to float32"): (
        lambda threshold: lowered(float32(threshold), cast=True)
    ),
    _STRICT: lambda threshold: nextafter(threshold, -inf),
    _NOT_STRICT: lambda threshold: nextafter(threshold, inf),
}

_MOVES_IN_FLOAT32: dict[Cause, Callable[[float], float]] = {
    _STRICT: lambda threshold: lowered(float32_at_most(threshold), strict=True, cast=True),
    _NOT_STRICT: lambda threshold: lowered(next_float32(float32_at_most(threshold), 1), cast=True),
}


def threshold_mistakes(quantity: AnyQuantity) -> Iterator[Mistake[AnyQuantity]]:
    """The mistakes that move every threshold by a step or less."""
    reference, casts = quantity.reference, quantity.scope.source.float32_inputs
    moves = _MOVES_IN_FLOAT32 if casts else _MOVES_IN_DOUBLES
    if casts and reference.as_sum.float32:  # Such a model's thresholds are float32 numbers too.
        moves = {_READ_AS_DOUBLES: _as_printed} | moves
    for cause, move in moves.items():
        model = with_nodes(reference.model, partial(_moved, cache(move)))
        yield Mistake(cause, evolve(quantity, reference=Reference(model)), move)


def _moved(move: Callable[[float], float], node: Leaf | Question) -> Leaf | Question:
    if isinstance(node, AtMost):
        return AtMost(node.feature, move(node.threshold), node.missing_left)
    return node


def output_mistakes(reference: Reference, wrong: Sequence[Trial]) -> Iterator[tuple[Cause, Model]]:
    """The mistakes in how leaves become an output. `wrong` are mismatches on ordinary rows."""
    link, scale, divisor = reference.link, reference.as_sum.scale, reference.as_sum.divisor
    model, plain = _as_a_sum(reference)
    if link != "identity":
        raw = evolve(plain, link="identity", scale=1.0)
        unlinked = evolve(model, combination=raw)
        yield Cause("link", f"the {link} link is lost: these are raw scores"), unlinked
        shifted = evolve(model, combination=_shifted(raw, score_shift(Reference(unlinked), wrong)))
        yield Cause("link", f"the {link} link is lost, and the base score differs"), shifted
    if scale != 1:
        unscaled = evolve(model, combination=evolve(plain, scale=1.0))
        yield Cause("link-factor", f"the link's factor of {scale:g} is lost"), unscaled
    if divisor > 1:
        yield NOT_AVERAGED, evolve(model, combination=evolve(plain, scale=scale * divisor))
    if link == "identity" and len(reference.base) > 1:
        yield Cause("hard-vote", "votes are hard, and not averaged"), hardened(reference.model)
    shifted = evolve(model, combination=_shifted(plain, score_shift(reference, wrong)))
    yield Cause("base-score", "the base score is lost or differs"), shifted
    if reference.rounds > 1:
        yield _stopped_early(reference, wrong)


def _stopped_early(reference: Reference, wrong: Sequence[Trial]) -> tuple[Cause, Model]:
    """The model cut to the number of rounds that comes nearest to the backend's answers."""
    gaps = map(sum, zip(*(_gaps_by_round(reference, trial) for trial in sample(wrong, 4))))
    _, count = min(zip(gaps, range(1, reference.rounds)))
    reason = f"it stops after {count:,} of the {reference.rounds:,} rounds"
    if count == dict(source_of(reference.model).settings).get("best_iteration", -1) + 1:
        reason += ", at the file's best_iteration"
    return Cause("missing-trees", reason), first_rounds(reference.model, count)


def _gaps_by_round(reference: Reference, trial: Trial) -> Iterator[float]:
    """How far the backend's answer is from the model's after each round."""
    totals = zip(*map(accumulate, reference.addends(trial.row)))
    weights = list(accumulate(reference.weights[:: reference.model.trees_per_round]))
    is_mean = reference.model.averages_rounds
    for scores, weight in zip(islice(totals, 1, None), weights):
        factor = weights[-1] / weight if is_mean and weight else 1
        yield trial.expecting(reference.linked(tuple(factor * score for score in scores))).gap


def _shifted(combination: Sum, shifts: Scores) -> Sum:
    factor = combination.divisor / combination.scale
    base = tuple(score + shift * factor for score, shift in zip(combination.base, shifts))
    return evolve(combination, base=base)


def _as_a_sum(reference: Reference) -> tuple[Model, Sum]:
    """A model whose leaves add up to its scores, even if it votes, and how they add up."""
    if isinstance(reference.model.combination, Sum):
        return reference.model, reference.model.combination

    def weighted(tree: int, node: Leaf | Question) -> Leaf | Question:
        if isinstance(node, Leaf):
            return evolve(node, value=tuple(reference.weighted(tree, node)))
        return node

    trees = ([weighted(tree, node) for node in nodes] for tree, nodes in enumerate(reference.nodes))
    return evolve(reference.model, trees=tuple(map(from_preorder, trees))), Sum(reference.base)


def hardened(model: Model) -> Model:
    """The model in which each leaf gives its whole vote to its likeliest label."""
    ballot = Vote("hard").ballot
    return with_nodes(
        model, lambda one: evolve(one, value=ballot(one.value)) if isinstance(one, Leaf) else one
    )


def score_shift(reference: Reference, trials: Sequence[Trial]) -> Scores:
    """How much higher than the model's scores the backend's typically are, or else zeros."""
    gaps = []
    for trial in trials:
        ours = reference.totals(trial.row).scores
        if theirs := _inverse(reference, trial.answer.numbers or (), ours):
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
    "expm1": log1p,
    "softplus": lambda output: output + log(-expm1(-output)),
    "signed square": lambda output: copysign(sqrt(abs(output)), output),
    "logistic": lambda probability: log(probability / (1 - probability)),
}
