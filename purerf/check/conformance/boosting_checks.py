"""The checks of both kinds of boosting on a small table.

In second-order boosting, a row with weight w, gradient g and hessian h acts like one with target
-g / h and weight w h. The brute force for trees then applies, with the penalised gain in place of
squared error. Only the losses' own formulas are taken from the specification.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import exp, log
from operator import sub
from typing import TypeAlias

from purerf import tolerance
from purerf.api.fit_boosted import fit_newton_boosting
from purerf.api.objectives import checked_loss
from purerf.check.case import Parameters
from purerf.check.conformance import brute_force as brute
from purerf.check.conformance.brute_force import Examples, Sides
from purerf.check.conformance.expectations import expect_a_clean_audit, expect_one_of
from purerf.check.conformance.right_trees import (
    GrowthRules,
    by_example,
    cart_rules,
    is_tried,
    keeps_direction,
    partitions,
)
from purerf.check.conformance.subject import Reply, Subject
from purerf.check.conformance.tree_checks import expect_monotone, training_answers
from purerf.check.conformance.violations import UnsuitableError, expect
from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Dataset, Value

RowScores: TypeAlias = Sequence[Fraction]

COUNT_LOSSES = "poisson", "tweedie"


def _boosted(
    scores: RowScores,
    parameters: Parameters,
    steps_from: Callable[[RowScores], Iterator[RowScores]],
) -> set[tuple[Fraction, ...]]:
    """The scores of every right model. `steps_from` gives every right tree's leaf for each row."""
    found, rate = {tuple(scores)}, Fraction(parameters["learning_rate"])
    for _ in range(parameters["n_estimators"]):
        found = {
            tuple(score + rate * step for score, step in zip(before, steps))
            for before in found
            for steps in steps_from(before)
        }
    return found


def rounds_fit_the_residuals(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Boosting starts at the mean, and each round adds part of a greedy tree on the residuals."""
    reply, examples = subject.fit(data, **parameters), brute.examples_of(data)
    growth = parameters | {"criterion": "squared_error"}

    def steps_from(scores: RowScores) -> Iterator[RowScores]:
        residuals = [
            one._replace(target=one.number - score) for one, score in zip(examples, scores)
        ]
        rules = cart_rules(residuals, growth, reply.profile)
        for leaves in partitions(residuals, growth, rules):
            yield by_example(residuals, leaves, brute.mean)

    models = _boosted([brute.mean(examples)] * len(examples), parameters, steps_from)
    options = [[[float(score)] for score in scores] for scores in sorted(models)]
    expect_one_of(reply, options, training_answers(reply))
    expect_a_clean_audit(reply)


def _step(parameters: Parameters, leaf: Examples) -> Fraction:
    pull = brute.mean(leaf) * brute.weight(leaf)
    size = max(abs(pull) - Fraction(parameters.get("reg_alpha", 0)), Fraction(0))
    return (size if pull > 0 else -size) / (brute.weight(leaf) + Fraction(parameters["reg_lambda"]))


def _rules(reply: Reply, examples: Examples) -> GrowthRules:
    parameters, step = reply.parameters, partial(_step, reply.parameters)
    precision = Fraction(tolerance.SMALL_SUM_ROUNDING[reply.subject.supports.outputs])
    slack = precision * (1 + sum(one.weight * one.number**2 for one in examples))
    least = Fraction(parameters.get("min_split_gain", 0))

    def score(leaf: Examples) -> Fraction:
        return step(leaf) ** 2 * (brute.weight(leaf) + Fraction(parameters["reg_lambda"]))

    def gain(split: Sides) -> Fraction:
        return score(split.left) + score(split.right) - score([*split.left, *split.right])

    def is_legal(feature: int, split: Sides) -> bool:
        is_heavy_enough = min(map(brute.weight, split)) >= parameters["min_child_weight"]
        is_in_order = keeps_direction(parameters, feature, split, step)
        return is_heavy_enough and is_in_order and is_tried(reply.profile, feature, split)

    return GrowthRules(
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


def _right_answers(reply: Reply) -> Iterator[list[list[Value]]]:
    data, parameters = reply.data, reply.parameters
    loss = checked_loss(parameters["loss"], data.task, "newton", {})
    examples, labels = brute.examples_of(data), data.schema.labels
    targets = [float(one.target == labels[-1] if labels else one.number) for one in examples]
    weights = [float(one.weight) for one in examples]

    def steps_from(scores: RowScores) -> Iterator[RowScores]:
        outputs = [_prediction(loss, score) for score in scores]
        errors = list(map(sub, targets, outputs))
        present = loss.for_round(errors, weights)
        gradients = map(Fraction, map(present.gradient, targets, outputs))
        hessians = map(Fraction, map(present.hessian, targets, outputs))
        scaled = [
            one._replace(target=-g / h, weight=one.weight * h)
            for one, g, h in zip(examples, gradients, hessians)
        ]

        def renewed(leaf: Examples) -> Fraction:
            rows = [one.position for one in leaf]
            return present.leaf_step([errors[row] for row in rows], [weights[row] for row in rows])

        step = renewed if loss.renews_leaves else partial(_step, parameters)
        for leaves in partitions(scaled, parameters, _rules(reply, scaled)):
            yield by_example(scaled, leaves, step)

    start = [_start(loss, targets, weights)] * len(examples)
    for scores in sorted(_boosted(start, parameters, steps_from)):
        outputs = [_prediction(loss, score) for score in scores]
        yield [_labels_for(labels, output) if labels else [output] for output in outputs]


def _labels_for(labels: Sequence[Value], probability: float) -> list[Value]:
    if abs(probability - 0.5) < tolerance.TIED_PROBABILITY:
        return list(labels)
    return [labels[1] if probability > 0.5 else labels[0]]


def _fitted(subject: Subject, data: Dataset, parameters: Parameters) -> Reply:
    """Libraries have their own remedies for a step that overshoots, so such a case is left out."""
    fit = partial(fit_newton_boosting, data, **parameters)
    if fit() != fit(clip_overshoot=False):
        raise UnsuitableError("a step overshoots in every case")
    return subject.fit(data, **parameters)


def takes_newton_steps(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The answers on the training rows are those of some right model."""
    if len(data.schema.labels) == 1 or (
        parameters["loss"] in COUNT_LOSSES and not any(data.targets)
    ):
        raise UnsuitableError("the first score of every table is infinite")
    reply = _fitted(subject, data, parameters)
    expect_one_of(reply, list(_right_answers(reply)), training_answers(reply))
    expect_a_clean_audit(reply)


def is_monotone(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The model is monotone, and if its trees are stumps, they take the best such splits."""
    reply = subject.fit(data, **parameters)
    expect_monotone(reply)
    if parameters["max_depth"] == 1:
        expect_one_of(reply, list(_right_answers(reply)), training_answers(reply))
    expect_a_clean_audit(reply)


def keeps_to_its_bins(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On one feature, there are no more different answers than bins."""
    most = parameters["max_bins"]
    if len(set(data.rows)) <= most:
        return takes_newton_steps(subject, data, parameters)
    reply = subject.fit(data, **parameters)
    count = len(set(reply.predict(data.rows)))
    expect(count <= most, f"at most {most} different answers", count, "too many leaves")
    return expect_a_clean_audit(reply)
