"""Vectors for the parts of boosting: quantiles, bins, losses, steps and early stopping."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from math import inf
from typing import get_args

from purerf.api.objectives import checked_loss
from purerf.api.settings import Settings
from purerf.check.conformance.messages import as_json, rows_as_json
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.boosting.bins import bins_of
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.stopping import best_round
from purerf.spec.data import Task, Value
from purerf.spec.support.quantiles import QuantileMethod, quantile
from tests.vectors.vector import Vector, column, number


def vectors() -> Iterator[Vector]:
    """All of this module's."""
    return chain(_quantiles(), _bins(), _losses(), _steps(), _stops())


def _quantiles() -> Iterator[Vector]:
    listed: list[tuple[str, str, Sequence[float], float]] = [
        ("boundary", "another method", [1, 1, 1, 1], 0.25),
        ("weighted", "ignored weights", [0.5, 3, 1, 1.5], 0.7),
        ("tenths", "an exact comparison of 9/10 with the float 0.9", [1, 1, 7, 1], 0.9),
    ]
    for name, catches, weights, level in listed:
        given = {"values": [30, 0, 20, 70], "weights": weights, "level": level}
        expected = {
            method: number(quantile([30, 0, 20, 70], weights, level, method))
            for method in get_args(QuantileMethod)
        }
        yield Vector(f"quantile/{name}", catches, given, expected)


def _bins() -> Iterator[Vector]:
    listed: list[tuple[str, str, Sequence[Value], Sequence[float] | None, int]] = [
        ("few-values", "quantiles, where each value can have a bin", [1, 1, 1, 1, 2, 9], None, 3),
        ("even", "an edge at a value, and not between two", range(6), None, 3),
        ("uneven", "a quota that is rounded down", range(10), None, 4),
        ("common-value", "an empty bin, or an edge made up", [0, 1, *[2] * 8, 3, 4], None, 4),
        ("common-last", "an edge after the last value", [0, 1, 2, 3, *[4] * 8], None, 4),
        ("weighted", "bins of equal count", range(6), [5, 1, 1, 1, 1, 0.5], 3),
        ("zero-weight", "an edge from a row of no weight", [0, 1, 10], [1, 0, 1], 4),
        ("missing", "missing values that count toward a quota", [*[None] * 4, 0, 1, 2, 3], None, 2),
        ("infinite", "a midpoint with an infinity", [-inf, -0.0, 0.0, 1, inf], None, 8),
    ]
    for name, catches, values, weights, max_bins in listed:
        data = column(values, [0] * len(values), weights)
        edges = rows_as_json(bins_of(data, max_bins, "midpoint"))
        yield Vector(f"bins/{name}", catches, as_json(data) | {"max_bins": max_bins}, edges)


def _losses() -> Iterator[Vector]:
    listed: list[tuple[str, str, Settings]] = [
        ("squared_error", "a gradient of the wrong sign, or twice too large", {}),
        ("log_loss", "a hessian that is doubled", {}),
        ("absolute_error", "a gradient of zero where the prediction is right", {}),
        ("quantile", "the two sides exchanged", {"alpha": 0.75}),
        ("huber", "a delta that is fixed, and not a quantile of the errors", {"alpha": 0.75}),
        ("huber", "a hessian of zero beyond delta", {"huber_delta": 1.5}),
        ("poisson", "a hessian with a safety factor", {}),
        ("gamma", "derivatives by the prediction, and not by the raw score", {}),
        (
            "tweedie",
            "the expected hessian, and not the observed one",
            {"tweedie_variance_power": 1.5},
        ),
    ]
    for name, catches, settings in listed:
        task: Task = "classification" if name == "log_loss" else "regression"
        targets = [0, 1, 1, 0, 1] if name == "log_loss" else [1, 2, 4, 4, 16]
        predictions = [0.25, 0.25, 0.5, 0.875, 0.875] if name == "log_loss" else [4, 0.25, 4, 1, 4]
        rows: dict[str, Sequence[float]] = {
            "targets": targets,
            "predictions": predictions,
            "weights": [1, 2, 0.5, 1, 1.5],
        }
        yield Vector(
            f"loss/{name}{'-fixed' * ('huber_delta' in settings)}",
            catches,
            {"parameters": {"loss": name, **settings}, **rows},
            _round_of(checked_loss(name, task, "newton", settings), **rows),
        )


def _round_of(
    loss: Loss, targets: Sequence[float], predictions: Sequence[float], weights: Sequence[float]
) -> dict[str, object]:
    errors = [target - prediction for target, prediction in zip(targets, predictions)]
    initial, loss = loss.initial_prediction(targets, weights), loss.for_round(errors, weights)
    return {
        "initial_prediction": number(initial),
        "gradients": list(map(float, map(loss.gradient, targets, predictions))),
        "hessians": list(map(float, map(loss.hessian, targets, predictions))),
        "renewed_step": number(loss.leaf_step(errors, weights)) if loss.renews_leaves else None,
    }


def _steps() -> Iterator[Vector]:
    listed: list[tuple[str, str, Settings, Sequence[float | None]]] = [
        ("plain", "a step of the wrong sign, or a halved objective", {}, (None, None)),
        ("l2", "a penalty that is doubled", {"reg_lambda": 1.5}, (None, None)),
        ("l1", "a penalty on the step alone", {"reg_alpha": 2, "reg_lambda": 1}, (None, None)),
        ("l1-zero", "a gradient that is shrunk past zero", {"reg_alpha": 7}, (None, None)),
        ("clipped", "the objective of the unclipped step", {"max_delta_step": 0.5}, (None, None)),
        ("bounded", "bounds that apply before the learning rate", {"learning_rate": 0.5}, (0, 1)),
    ]
    gradient, hessian = Fraction(-6), Fraction(2)
    for name, catches, settings, bounds in listed:
        low, high = (None if bound is None else Fraction(bound) for bound in bounds)
        criterion = SecondOrder(**settings).within(Bounds(low, high))
        given = {"gradient": -6, "hessian": 2, "parameters": settings, "bounds": bounds}
        expected = {
            "step": number(criterion.step(gradient, hessian)),
            "objective": number(criterion.objective(gradient, hessian)),
        }
        yield Vector(f"step/{name}", catches, given, expected)


def _stops() -> Iterator[Vector]:
    for name, catches, losses, patience in [
        ("tie", "the last of two equal rounds", [5, 3, 3, 4], None),
        ("patient", "patience that is one round short", [5, 3, 4, 2, 6, 7], 2),
        ("impatient", "patience that is one round long", [5, 3, 4, 3, 1], 2),
    ]:
        given = {"losses": losses, "patience": patience}
        yield Vector(f"stopping/{name}", catches, given, best_round(losses, patience))
