"""The small cases of trees: at most 8 rows, with one kind of difficulty at a time."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress, product
from math import inf, nextafter
from typing import TypeAlias, Unpack

from hypothesis import strategies as st

from purerf.analysis.gains import threshold_gains
from purerf.api.datasets import regression
from purerf.backends.adapter import LIMITS as EVERY_LIMIT
from purerf.backends.adapter import USUAL_CRITERIA, Precision, Supports
from purerf.backends.float32 import float32, next_float32
from purerf.check import strategies as some
from purerf.check.case import Case
from purerf.check.conformance.violations import need
from purerf.check.strategies import Kinds
from purerf.spec.data import Dataset, Task

CaseMaker: TypeAlias = Callable[[Supports], st.SearchStrategy[Case]]
ParameterStrategies: TypeAlias = Mapping[str, st.SearchStrategy[object]]


class SmallOptions(some.TableOptions, total=False):
    """The keywords of `cases_of`."""

    values: Kinds
    tasks: Sequence[Task]
    criteria: Sequence[str]
    given: ParameterStrategies | None
    shallow: bool
    having: str | None


SMALL: Kinds = [st.integers(0, 1), st.integers(0, 3), st.integers(-6, 6)]
LABELS: Kinds = [st.integers(0, 1), st.integers(0, 2), st.integers(0, 3)]
TARGETS: Kinds = [st.integers(0, 2), st.integers(-9, 20)]
WEIGHTS: Kinds = [st.sampled_from([0.25, 0.5, 1, 2.75, 6]), st.integers(0, 4)]
# There are so few that the best of all subsets is among the specification's candidates.
CATEGORIES: Kinds = [st.sampled_from("abc"), st.sampled_from("abcde")]

# No gain or weight of such small tables is near one of these, so rounding cannot decide a stop.
LIMITS: ParameterStrategies = {
    "max_depth": st.integers(1, 3),
    "min_samples_split": st.integers(3, 6),
    "min_samples_leaf": st.integers(2, 3),
    "min_impurity_decrease": st.sampled_from(
        [0.0317, 0.1013, 0.2309, 0.3707, 0.6101, 0.8303, 1.307, 7.013]
    ),
    "max_leaf_nodes": st.integers(2, 4),
    "min_weight_fraction_leaf": st.sampled_from([0.1013, 0.2309, 0.3707]),
}

DIFFICULTIES = "weights", "missing_values", "categories"


def cases_of(
    supports: Supports,
    tasks: Sequence[Task] = some.TASKS,
    criteria: Sequence[str] = USUAL_CRITERIA,
    given: ParameterStrategies | None = None,
    *,
    shallow: bool = True,
    having: str | None = None,
    values: Kinds | None = None,
    **kinds: Unpack[some.TableOptions],
) -> st.SearchStrategy[Case]:
    """Tables of small whole numbers, but for the `kinds` of `strategies.datasets` and the one of
    `DIFFICULTIES` that they are `having`. `given` has strategies for their parameters.

    With `shallow`, some cases get a limit on depth, since a tree without one fits its rows
    however badly it splits them.
    """
    given = given or {}
    usable = [criterion for criterion in criteria if criterion in supports.criteria]
    by_task = {task: some.criteria_for(task, usable) for task in tasks if task in supports.tasks}
    need(any(by_task.values()), " or ".join(criteria if len(criteria) == 1 else tasks))
    for name in given:
        need(name in supports.limits or name not in EVERY_LIMIT, name)
    may_limit = shallow and "max_depth" in supports.limits and "max_depth" not in given
    depths = st.just(1) if supports.only_stumps else LIMITS["max_depth"]
    optional = {"max_depth": depths} if may_limit else {}
    usual: some.TableOptions = {"labels": LABELS, "targets": TARGETS}
    usual |= {"weights": [st.just(1)], "sizes": (2, 8), "gaps": [False]}
    usual |= _kinds_having(supports, having) | kinds
    values = values or (CATEGORIES if having == "categories" else SMALL)
    parameters = {
        task: st.fixed_dictionaries({"criterion": st.sampled_from(own), **given}, optional=optional)
        for task, own in by_task.items()
        if own
    }
    return st.one_of(
        [
            st.builds(
                Case, some.datasets([task], values, **usual).filter(_has_no_empty_column), strategy
            )
            for task, strategy in parameters.items()
        ]
    )


def _has_no_empty_column(data: Dataset) -> bool:
    """Such a column is a difficulty of its own."""
    return all(set(values) != {None} for values in zip(*compress(data.rows, data.weights)))


def with_an_empty_column(supports: Supports) -> st.SearchStrategy[Case]:
    """The first column has only missing values."""
    need(supports.missing, "missing values")

    def widened(case: Case) -> Case:
        rows = [(None, *row) for row in case.data.rows]
        return Case(some.build(case.data.task, rows, case.data.targets), case.parameters)

    return cases_of(supports).map(widened)


def _kinds_having(supports: Supports, difficulty: str | None) -> some.TableOptions:
    if difficulty == "weights":
        need(supports.weights, "weights")
        return {"weights": WEIGHTS}
    if difficulty == "missing_values":
        need(supports.missing, "missing values")
        return {"gaps": [True, True, False], "feature_counts": (1, 2)}
    if difficulty == "categories":
        need(supports.categories, "categories")
        return {"gaps": [False, bool(supports.missing)]}
    return {}


def small(**options: Unpack[SmallOptions]) -> CaseMaker:
    """`cases_of` with these options, for whichever backend."""
    return lambda supports: cases_of(supports, **options)


def mixed(some_weights: Kinds = WEIGHTS, **options: Unpack[SmallOptions]) -> CaseMaker:
    """With every difficulty that the backend supports, in one table."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        kinds: SmallOptions = {
            "values": [*SMALL, *CATEGORIES] if supports.categories else SMALL,
            "weights": [st.just(1), *some_weights] if supports.weights else [st.just(1)],
            "gaps": [False, bool(supports.missing)],
        }
        return cases_of(supports, **kinds | options)

    return cases


def stumps(criterion: str) -> CaseMaker:
    """One split, chosen among many close ones."""
    given = {"max_depth": st.just(1)}
    return small(criteria=[criterion], given=given, sizes=(5, 8), feature_counts=(2, 3))


def limited(name: str, having: str | None = None) -> CaseMaker:
    """With one limit."""
    cases = small(given={name: LIMITS[name]}, shallow=False, sizes=(4, 8), having=having)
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
    return limits.map(lambda limit: Case(data, parameters | {"min_impurity_decrease": limit}))


def adding(
    cases: CaseMaker, name: str, values: Callable[[Dataset], st.SearchStrategy[object]]
) -> CaseMaker:
    """With one more parameter, whose values depend on the table."""

    def with_parameter(case: Case) -> st.SearchStrategy[Case]:
        return values(case.data).map(lambda value: Case(case.data, case.parameters | {name: value}))

    def extended(supports: Supports) -> st.SearchStrategy[Case]:
        need(name in supports.limits, name)
        return cases(supports).flatmap(with_parameter)

    return extended


def numbers(pools: Callable[[Precision], Sequence[Sequence[float]]]) -> CaseMaker:
    """One column, from a pool of awkward numbers for the backend's precision."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        values = [st.sampled_from(pool) for pool in pools(supports.inputs)]
        return cases_of(
            supports,
            values=values,
            feature_counts=(1, 1),
            gaps=[False, bool(supports.missing)],
            shallow=False,
        )

    return cases


def neighbours(precision: Precision) -> list[list[float]]:
    """Runs of numbers with nothing between them."""
    pools = [[float32(start)] for start in (1, 0.3, -7, 1.7e9)]
    for pool in pools:
        for _ in range(3):
            last = pool[-1]
            pool.append(next_float32(last, 1) if precision == "float32" else nextafter(last, inf))
    return pools


def huge(precision: Precision) -> list[list[float]]:
    """Numbers whose sums or differences overflow."""
    largest = 2.0**127 if precision == "float32" else 2.0**1023
    return [[factor * largest for factor in pool] for pool in ([1, 1.5, 1.75], [-1.5, -1, 1.5])]


def tiny(precision: Precision) -> list[list[float]]:
    """Numbers in small units, which an absolute epsilon takes for zero."""
    return [[step * 2.0**power for step in range(-1, 4)] for power in (-30, -100)]


def targets(make: Callable[[int, Precision], float]) -> CaseMaker:
    """Regression on one column. `make` gets a small whole number, and the backend's precision."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        kinds = [st.integers(0, 4).map(lambda step: make(step, supports.outputs))]
        return cases_of(supports, ["regression"], targets=kinds, feature_counts=(1, 1))

    return cases


def corners(supports: Supports) -> st.SearchStrategy[Case]:
    """XOR on the four corners of a rectangle."""

    def with_corners(case: Case) -> st.SearchStrategy[Case]:
        corners = some.xor_corners(case.data.task, st.integers(-6, 6), most_copies=2)
        return corners.map(lambda data: Case(data, case.parameters))

    return cases_of(supports, given={"max_depth": st.just(2)}, sizes=(2, 2)).flatmap(with_corners)


_GRIDS = st.permutations([0, 1, 3, 7, 8, 12]).map(
    partial(regression, [*product((0, 1), (0, 1, 2))])
)


def constrained(cases: CaseMaker) -> CaseMaker:
    """With a direction for each feature. Half the tables are a full grid, on which the leaves
    of a low side can easily rise above those of a high side."""

    def on_grids(supports: Supports) -> st.SearchStrategy[Case]:
        drawn = cases(supports)
        return drawn | st.builds(lambda case, data: Case(data, case.parameters), drawn, _GRIDS)

    def directions(data: Dataset) -> st.SearchStrategy[list[int]]:
        count = len(data.schema.features)
        return st.lists(st.sampled_from([1, -1, 0]), min_size=count, max_size=count).filter(any)

    return adding(on_grids, "monotonic_cst", directions)


def class_weights(data: Dataset) -> st.SearchStrategy[object]:
    """A factor for each label, or "balanced"."""
    factors = st.fixed_dictionaries(dict.fromkeys(data.schema.labels, st.sampled_from([1, 0.5, 3])))
    return factors | st.just("balanced")


def perhaps_weighted(criterion: str, **options: Unpack[SmallOptions]) -> CaseMaker:
    """With one criterion, and in some cases with weights."""

    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        weights = [st.just(1), *(WEIGHTS if supports.weights else ())]
        usual: SmallOptions = {"criteria": [criterion], "weights": weights}
        return cases_of(supports, **usual | options)

    return cases
