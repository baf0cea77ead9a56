"""The laws of second-order boosting.

A row with weight w, gradient g and hessian h acts like one with target -g / h and weight w h.
The brute force for trees then applies, with the penalised gain in place of squared error. Only
the losses' own formulas are taken from the specification.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import exp, log
from operator import sub

from attrs import evolve
from hypothesis import strategies as st

from purerf.api.fit_boosted import fit_newton_boosting
from purerf.api.objectives import checked_loss
from purerf.backends.adapter import LOSSES, USUAL_CRITERIA, Supports
from purerf.check.kit import brute_force as brute
from purerf.check.kit import option_laws, tables, tree_laws
from purerf.check.kit.boosting_laws import ROUNDS, Scores, boosted
from purerf.check.kit.brute_force import Division, Group
from purerf.check.kit.expectations import expect_a_clean_audit, expect_one_of
from purerf.check.kit.law import Case, Check, Drawn, Law, Parameters, UnsuitableError, expect, need
from purerf.check.kit.right_trees import Rules, by_example, keeps_direction, partitions
from purerf.check.kit.subject import Fitted, Subject
from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Dataset, Task, Value


def _step(parameters: Parameters, leaf: Group) -> Fraction:
    pull = brute.mean(leaf) * brute.weight(leaf)
    size = max(abs(pull) - Fraction(parameters.get("reg_alpha", 0)), Fraction(0))
    return (size if pull > 0 else -size) / (brute.weight(leaf) + Fraction(parameters["reg_lambda"]))


def _rules(fitted: Fitted, examples: Group) -> Rules:
    parameters, step = fitted.parameters, partial(_step, fitted.parameters)
    precision = Fraction(1, 10**6 if fitted.subject.supports.outputs == "float32" else 10**12)
    slack = precision * (1 + sum(one.weight * one.target**2 for one in examples))
    least = Fraction(parameters.get("min_split_gain", 0))

    def score(leaf: Group) -> Fraction:
        return step(leaf) ** 2 * (brute.weight(leaf) + Fraction(parameters["reg_lambda"]))

    def gain(split: Division) -> Fraction:
        return score(split.left) + score(split.right) - score([*split.left, *split.right])

    def is_legal(feature: int, split: Division) -> bool:
        is_heavy_enough = min(map(brute.weight, split)) >= parameters["min_child_weight"]
        return is_heavy_enough and keeps_direction(parameters, feature, split, step)

    return Rules(
        gain,
        is_legal,
        may_split=lambda split: gain(split) >= least - slack,
        may_stop=lambda split: gain(split) <= least + slack,
        slack=slack,
    )


def _prediction(loss: Loss, score: Fraction) -> float:
    if loss.link == "identity":
        return float(score)
    return exp(score) if loss.link == "exp" else 1 / (1 + exp(-score))


def _start(loss: Loss, targets: Sequence[float], weights: Sequence[float]) -> Fraction:
    initial = loss.initial_prediction(targets, weights)
    if loss.link == "identity":
        return initial
    return Fraction(log(initial if loss.link == "exp" else initial / (1 - initial)))


def _right_answers(fitted: Fitted) -> Iterator[list[list[Value]]]:
    data, parameters = fitted.data, fitted.parameters
    loss = checked_loss(parameters["loss"], data.task, "newton", {})
    examples, labels = brute.examples_of(data), data.schema.labels
    targets = [float(one.target == labels[-1] if labels else one.target) for one in examples]
    weights = [float(one.weight) for one in examples]

    def steps_from(scores: Scores) -> Iterator[Scores]:
        outputs = [_prediction(loss, score) for score in scores]
        errors = list(map(sub, targets, outputs))
        present = loss.for_round(errors, weights)
        gradients = map(Fraction, map(present.gradient, targets, outputs))
        hessians = map(Fraction, map(present.hessian, targets, outputs))
        scaled = [
            one._replace(target=-g / h, weight=one.weight * h)
            for one, g, h in zip(examples, gradients, hessians)
        ]

        def renewed(leaf: Group) -> Fraction:
            rows = [one.position for one in leaf]
            return present.leaf_step([errors[row] for row in rows], [weights[row] for row in rows])

        step = renewed if loss.renews_leaves else partial(_step, parameters)
        for leaves in partitions(scaled, parameters, _rules(fitted, scaled)):
            yield by_example(scaled, leaves, step)

    start = [_start(loss, targets, weights)] * len(examples)
    for scores in sorted(boosted(start, parameters, steps_from)):
        outputs = [_prediction(loss, score) for score in scores]
        yield [_labels_for(labels, output) if labels else [output] for output in outputs]


def _labels_for(labels: Sequence[Value], probability: float) -> list[Value]:
    return list(labels) if abs(probability - 0.5) < 1e-5 else [labels[probability > 0.5]]


def _fitted(subject: Subject, data: Dataset, parameters: Parameters) -> Fitted:
    """Libraries have their own remedies for a step that overshoots, so such a case is left out."""
    fit = partial(fit_newton_boosting, data, **parameters)
    if fit() != fit(clip_overshoot=False):
        raise UnsuitableError("a step overshoots in every case")
    return subject.fit(data, **parameters)


def takes_newton_steps(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The answers on the training rows are those of some right model."""
    if len(data.schema.labels) == 1 or (parameters["loss"] in _COUNTS and not any(data.targets)):
        raise UnsuitableError("the first score of every table is infinite")
    fitted = _fitted(subject, data, parameters)
    expect_one_of(fitted, list(_right_answers(fitted)), tree_laws.training_answers(fitted))
    expect_a_clean_audit(fitted)


def is_monotone(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The model is monotone, and if its trees are stumps, they take the best such splits."""
    fitted = subject.fit(data, **parameters)
    option_laws.expect_monotone(fitted)
    if parameters["max_depth"] == 1:
        expect_one_of(fitted, list(_right_answers(fitted)), tree_laws.training_answers(fitted))
    expect_a_clean_audit(fitted)


def keeps_to_its_bins(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On one feature, there are no more different answers than bins."""
    most = parameters["max_bins"]
    if len(set(data.rows)) <= most:
        return takes_newton_steps(subject, data, parameters)
    fitted = subject.fit(data, **parameters)
    count = len(set(fitted.predict(data.rows)))
    expect(count <= most, f"at most {most} different answers", count, "too many leaves")
    return expect_a_clean_audit(fitted)


_COUNTS = "poisson", "tweedie"
_TARGETS = dict.fromkeys(_COUNTS, (st.integers(0, 4),)) | {"gamma": (st.integers(1, 5),)}
# As in `tables.LIMITS`, rounding cannot decide a comparison with one of these.
_ODD_AMOUNTS = st.sampled_from([0.2309, 1.307, 2.309, 7.013])
_ONE = st.just(1)


def _newton(
    loss: str = "squared_error",
    options: tables.Options | None = None,
    **given: st.SearchStrategy[object],
) -> tables.Cases:
    """Every case names both penalties that are not zero by default."""
    zeros = {"reg_lambda": 0, "min_child_weight": 0}

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        need(loss in supports.losses, f"the loss {loss}")
        task: Task = "classification" if loss == "log_loss" else "regression"
        kinds: tables.Options = {
            "tasks": [task],
            "given": dict(ROUNDS) | given,
            "targets": _TARGETS.get(loss, tables.TARGETS),
            "labels": tables.LABELS[:1],
        }
        drawn = tables.cases_of(
            evolve(supports, criteria=USUAL_CRITERIA), **kinds | (options or {})
        )
        return drawn.map(
            lambda case: Case(case.data, zeros | _without_criterion(case) | {"loss": loss})
        )

    return cases


def _without_criterion(case: Case) -> Parameters:
    return {name: value for name, value in case.parameters.items() if name != "criterion"}


def _law(name: str, sentence: str, cases: tables.Cases, check: Check = takes_newton_steps) -> Law:
    return Law(f"newton_{name}", sentence, check, Drawn(cases), "newton_boosting")


# After one round, a renewed leaf puts a score on a target, where rounding decides the gradient.
_ONE_ROUND = "absolute_error", "quantile"
_PENALTY = st.sampled_from([0.5, 1, 3])

LAWS = [
    *(
        _law(
            loss,
            f"Each round's splits and leaves follow from the gradients and hessians of {loss}.",
            _newton(loss, n_estimators=_ONE) if loss in _ONE_ROUND else _newton(loss),
        )
        for loss in LOSSES
    ),
    *(
        _law(
            f"with_{difficulty}",
            f"Second-order boosting treats {difficulty.replace('_', ' ')} as a single tree does.",
            _newton(options={"having": difficulty}),
        )
        for difficulty in tables.DIFFICULTIES
    ),
    _law(
        "reg_lambda",
        "The L2 penalty is added to the sum of hessians, in every gain and every leaf.",
        _newton(reg_lambda=_PENALTY),
    ),
    _law(
        "reg_alpha",
        "The L1 penalty shrinks the sum of gradients toward zero, in every gain and every leaf.",
        _newton(reg_alpha=_PENALTY),
    ),
    _law(
        "min_split_gain",
        "A split is taken only if its gain, which is not halved, reaches min_split_gain.",
        _newton(min_split_gain=_ODD_AMOUNTS, max_depth=_ONE),
    ),
    _law(
        "min_child_weight",
        "The hessians on each side of a split add up to at least min_child_weight.",
        _newton(options={"having": "weights"}, min_child_weight=_ODD_AMOUNTS),
    ),
    _law(
        "best_first_growth",
        "With max_leaf_nodes, the leaf whose split gains most is always split next.",
        _newton(options={"sizes": (4, 8)}, max_leaf_nodes=st.integers(3, 4), max_depth=st.just(3)),
    ),
    _law(
        "monotone_constraints",
        "A constrained model is monotone on all inputs, and its stumps are the best that are.",
        option_laws.constrained(
            _newton(
                options={"sizes": (4, 8), "feature_counts": (1, 2)}, max_depth=st.integers(1, 3)
            )
        ),
        is_monotone,
    ),
    _law(
        "predictions",
        "A backend's predictions are its second-order model's, at every threshold.",
        _newton(),
        tree_laws.predictions_follow_the_model,
    ),
    _law(
        "max_bins",
        "A feature is cut into at most max_bins bins, and with a bin for each value none is lost.",
        _newton(
            options={"sizes": (4, 8), "feature_counts": (1, 1)},
            max_bins=st.sampled_from([2, 3, 16]),
        ),
        keeps_to_its_bins,
    ),
]
