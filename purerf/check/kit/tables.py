"""The cases of the laws for any backend: at most 8 rows, and one kind of difficulty at a time."""

from collections.abc import Callable, Sequence
from math import inf, nextafter
from typing import Any, TypeAlias

from hypothesis import strategies as st

from purerf.analysis.gains import threshold_gains
from purerf.backends.single import next_single, single
from purerf.check import strategies as some
from purerf.check.kit.adapter import SkipError, Supports
from purerf.check.strategies import Case, Kinds
from purerf.spec.data import Task

Cases: TypeAlias = Callable[[Supports], st.SearchStrategy[Case]]

SMALL: Kinds = [st.integers(0, 1), st.integers(0, 3), st.integers(-6, 6)]
LABELS: Kinds = [st.integers(0, 1), st.integers(0, 2), st.integers(0, 3)]
TARGETS: Kinds = [st.integers(0, 2), st.integers(-9, 20)]
WEIGHTS: Kinds = [st.sampled_from([0.25, 0.5, 1, 2.75, 6]), st.integers(0, 4)]
CATEGORIES: Kinds = [st.sampled_from("abc"), st.sampled_from("abcde")]

# No gain of such small numbers is near one of these, so rounding cannot decide a stop.
LIMITS: dict[str, st.SearchStrategy[Any]] = {
    "max_depth": st.integers(1, 3),
    "min_samples_split": st.integers(3, 6),
    "min_samples_leaf": st.integers(2, 3),
    "min_impurity_decrease": st.sampled_from(
        [0.0317, 0.1013, 0.2309, 0.3707, 0.6101, 0.8303, 1.307, 7.013]
    ),
}


def need(holds: object, what: str) -> None:
    """Skip a law unless the backend supports something."""
    if not holds:
        raise SkipError(f"it does not support {what}")


def cases_of(
    supports: Supports,
    tasks: Sequence[Task] = some.TASKS,
    criteria: Sequence[str] = ("gini", "entropy", "squared_error"),
    fixed: dict[str, st.SearchStrategy[Any]] | None = None,
    shallow: bool = True,
    **kinds: Any,
) -> st.SearchStrategy[Case]:
    """Plain tables but for the `kinds` given. With `shallow`, some get a limit on depth, since
    a tree without one fits its rows however badly it splits them."""
    usable = [one for one in criteria if one in supports.criteria]
    by_task = {
        task: [one for one in usable if (one == "squared_error") == (task == "regression")]
        for task in tasks
        if task in supports.tasks
    }
    need(any(by_task.values()), " or ".join(criteria if len(criteria) == 1 else tasks))
    for name in fixed or ():
        need(name in supports.limits or name not in LIMITS, name)
    depth = {"max_depth": LIMITS["max_depth"]} if shallow and "max_depth" in supports.limits else {}
    optional = {name: depth[name] for name in depth if name not in (fixed or ())}
    usual: dict[str, Any] = {"values": SMALL, "labels": LABELS, "targets": TARGETS}
    usual |= {"weights": [st.just(1)], "sizes": (2, 8), "gaps": [False]}
    tables = some.datasets([task for task in by_task if by_task[task]], **usual | kinds)
    return tables.flatmap(
        lambda data: st.tuples(
            st.just(data),
            st.fixed_dictionaries(
                {"criterion": st.sampled_from(by_task[data.task]), **(fixed or {})},
                optional=optional,
            ),
        )
    )


def plain(**more: Any) -> Cases:
    """Small whole numbers."""
    return lambda supports: cases_of(supports, **more)


def stumps(criterion: str) -> Cases:
    """One split, chosen among many close ones."""
    return plain(criteria=[criterion], fixed={"max_depth": st.just(1)}, sizes=(5, 8), widths=(2, 3))


def limited(name: str) -> Cases:
    """With one limit."""
    cases = plain(fixed={name: LIMITS[name]}, shallow=False, sizes=(4, 8))
    if name != "min_impurity_decrease":
        return cases
    return lambda supports: cases(supports).flatmap(_near_the_first_gain)


def _near_the_first_gain(case: Case) -> st.SearchStrategy[Case]:
    """A limit a tenth under or over the root's gain shows up any error in the scale of gains."""
    data, parameters = case
    gains = [
        point.gain
        for name in data.schema.names
        for point in threshold_gains(data, name, criterion=parameters["criterion"])
    ]
    near = [factor * max(gains) for factor in (0.9013, 1.1013) if any(gains)]
    limits = st.sampled_from([*near, parameters["min_impurity_decrease"]])
    return limits.map(lambda limit: (data, {**parameters, "min_impurity_decrease": limit}))


def weighted(limit: str | None = None) -> Cases:
    """With weights, and perhaps a limit, which must not count them."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        need(supports.weights, "weights")
        return cases_of(supports, weights=WEIGHTS, fixed={limit: LIMITS[limit]} if limit else None)

    return cases


def with_gaps(supports: Supports) -> st.SearchStrategy[Case]:
    """With missing values."""
    need(supports.missing, "missing values")
    return cases_of(supports, gaps=[True, True, False], widths=(1, 2))


def categorical(supports: Supports, **more: Any) -> st.SearchStrategy[Case]:
    """With so few categories that the best of all subsets is in the specification's family."""
    need(supports.categories, "categories")
    usual: dict[str, Any] = {"values": CATEGORIES, "gaps": [False, supports.missing]}
    return cases_of(supports, **usual | more)


def numbers(pools: Callable[[bool], Sequence[Sequence[float]]]) -> Cases:
    """One column, from a pool of awkward numbers for the backend's precision."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        values = [st.sampled_from(pool) for pool in pools(supports.inputs == "float32")]
        return cases_of(
            supports, values=values, widths=(1, 1), gaps=[False, supports.missing], shallow=False
        )

    return cases


def neighbours(in_single: bool) -> list[list[float]]:
    """Runs of numbers with nothing between them."""
    pools = [[single(start)] for start in (1, 0.3, -7, 1.7e9)]
    for pool in pools:
        for _ in range(3):
            pool.append(next_single(pool[-1], 1) if in_single else nextafter(pool[-1], inf))
    return pools


def huge(in_single: bool) -> list[list[float]]:
    """Their sums or their differences overflow."""
    largest = 2.0**127 if in_single else 2.0**1023
    return [[share * largest for share in shares] for shares in ([1, 1.5, 1.75], [-1.5, -1, 1.5])]


def tiny(in_single: bool) -> list[list[float]]:
    """Small units, which an absolute epsilon takes for zero."""
    return [[step * 2.0**power for step in range(-1, 4)] for power in (-30, -100)]


def targets(make: Callable[[int, bool], float]) -> Cases:
    """Regression on one column, with each target made from a small whole number."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        in_single = supports.outputs == "float32"
        kinds = [st.integers(0, 4).map(lambda step: make(step, in_single))]
        return cases_of(supports, ["regression"], targets=kinds, widths=(1, 1))

    return cases
