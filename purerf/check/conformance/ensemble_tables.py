"""The small cases of forests and of boosting."""

from collections.abc import Callable
from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import LIMITS, USUAL_CRITERIA, Supports
from purerf.check.case import Case
from purerf.check.conformance import small_tables as tables
from purerf.check.conformance.bag_checks import bagged, unbagged
from purerf.check.conformance.boosting_checks import COUNT_LOSSES
from purerf.check.conformance.small_tables import CaseMaker
from purerf.check.conformance.violations import need
from purerf.spec.data import Task
from purerf.spec.keys import Key

ROUNDS: tables.ParameterStrategies = {
    "n_estimators": st.integers(1, 2),
    "learning_rate": st.sampled_from([0.25, 0.5, 1.0]),
    "max_depth": st.integers(1, 2),
}


_TARGETS = dict.fromkeys(COUNT_LOSSES, (st.integers(0, 4),)) | {"gamma": (st.integers(1, 5),)}


def forests(
    max_features: int | None, cases: Callable[..., CaseMaker] = tables.small, **options: Any
) -> CaseMaker:
    """With all features, nothing is drawn. With fewer, bags are drawn too if they can be."""

    def strategy(supports: Supports) -> st.SearchStrategy[Case]:
        draws_bags = max_features is not None and supports.bootstrap != "never"
        fixed = {"max_features": max_features} | ({} if draws_bags else unbagged(supports))
        given = {
            "key": st.builds(Key, st.integers(0, 2**31 - 1)),
            "n_estimators": st.integers(1 if max_features is None else 2, 3),
        }
        given |= {name: st.just(value) for name, value in fixed.items()}
        return cases(**options | {"given": given | options.get("given", {})})(supports)

    return strategy


def lone_trees(cases: CaseMaker) -> CaseMaker:
    """A tree's cases for a forest of one tree that draws nothing, and so must be a right tree."""

    def strategy(supports: Supports) -> st.SearchStrategy[Case]:
        fixed = {"key": Key(1), "n_estimators": 1, "max_features": None} | unbagged(supports)
        return cases(supports).map(lambda case: Case(case.data, case.parameters | fixed))

    return strategy


def limited_forests(supports: Supports) -> st.SearchStrategy[Case]:
    """With bags, and with any one of the limits that the backend takes."""
    bagged(supports)
    names = [name for name in tables.LIMITS if name in supports.limits]
    need(names, "limits on a forest's trees")
    return st.one_of(
        [forests(1, given={name: tables.LIMITS[name]}, sizes=(5, 8))(supports) for name in names]
    )


def boosting(cases: Callable[..., CaseMaker] = tables.small, **options: object) -> CaseMaker:
    """Gradient boosting of squared error."""

    def strategy(supports: Supports) -> st.SearchStrategy[Case]:
        return cases(tasks=["regression"], given=ROUNDS, **options)(supports).map(
            _without_criterion
        )

    return strategy


def newton(
    loss: str = "squared_error",
    options: tables.SmallOptions | None = None,
    **given: st.SearchStrategy[object],
) -> CaseMaker:
    """Second-order boosting. Every case names both penalties that are not zero by default."""
    zeros = {"reg_lambda": st.just(0), "min_child_weight": st.just(0)}

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        need(loss in supports.losses, f"the loss {loss}")
        for name in given:
            need(name in supports.limits or name not in LIMITS, name)
        task: Task = "classification" if loss == "log_loss" else "regression"
        kinds: tables.SmallOptions = {
            "tasks": [task],
            "given": zeros | dict(ROUNDS) | given | {"loss": st.just(loss)},
            "targets": _TARGETS.get(loss, tables.TARGETS),
            "labels": tables.LABELS[:1],
        }
        with_zeros = evolve(supports, criteria=USUAL_CRITERIA, limits=[*supports.limits, *zeros])
        return tables.cases_of(with_zeros, **kinds | (options or {})).map(_without_criterion)

    return cases


def _without_criterion(case: Case) -> Case:
    return Case(case.data, {name: v for name, v in case.parameters.items() if name != "criterion"})
