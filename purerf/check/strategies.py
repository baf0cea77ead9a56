"""Hypothesis strategies for small data sets, rich in ties, missing values and extreme numbers.

Random floats almost never tie, and ties are where tree code goes wrong. So each column first
draws a *kind* of value from a list such as `NUMBERS`, and then draws all its cells from that.
"""

from collections.abc import Collection, Iterable, Sequence
from math import inf, nextafter
from typing import TypeAlias, TypedDict, Unpack

from hypothesis import strategies as st

from purerf.api.datasets import classification, regression
from purerf.backends.adapter import USUAL_CRITERIA
from purerf.check.case import Case, Parameters
from purerf.spec.data import Dataset, Row, Schema, Target, Task, Value, as_numbers
from purerf.spec.keys import Key

Kinds: TypeAlias = Sequence[st.SearchStrategy[Value]]


class TableOptions(TypedDict, total=False):
    """The keywords of `datasets` that shape a table, whatever its task and its values."""

    labels: Kinds
    targets: Kinds
    weights: Kinds
    sizes: tuple[int, int]
    feature_counts: tuple[int, int]
    gaps: Sequence[bool]


class CaseOptions(TypedDict, total=False):
    """The keywords of `cases` that choose its parameters."""

    limits: Collection[str]
    keyed: bool
    among: Iterable[str]


TASKS: tuple[Task, ...] = ("classification", "regression")

AWKWARD_NUMBERS = [
    *[-inf, -1.7e308, -5e-324, -0.0, 0, 5e-324, 1e-9, 3e-9, 0.1, 1e308, 1.7e308, inf],
    *[1, nextafter(1, 2), nextafter(nextafter(1, 2), 2), 2.0**53, 2**53 + 1, 2**53 + 2, 2**53 + 3],
]
NUMBERS: Kinds = [
    st.integers(0, 2),
    st.integers(-9, 9),
    st.booleans(),
    st.floats(-10, 10),
    st.sampled_from(AWKWARD_NUMBERS),
    st.floats(allow_nan=False),
]
CATEGORIES: Kinds = [st.sampled_from(letters) for letters in ("ab", "abcde", "abcdefghijklmn")]
LABELS: Kinds = [st.booleans(), st.sampled_from("ab"), st.integers(0, 2), st.sampled_from("vwxyz")]
TARGETS: Kinds = [
    st.integers(0, 3),
    st.sampled_from([0.1, 0.2, 0.3, 3.3]),
    st.integers(0, 3).map(lambda step: 1e9 + step),
    st.integers(0, 3).map(lambda step: 2**60 + step),
    st.sampled_from([0.0, 1.0, nextafter(1, 2), nextafter(1, 0), -1.0]),
    st.floats(allow_nan=False, allow_infinity=False),
]
MILD_WEIGHTS: Kinds = [
    st.just(1),
    st.just(1),
    st.integers(0, 3),
    st.sampled_from([0.25, 0.5, 1, 2.75]),
]
ANY_WEIGHTS: Kinds = [
    *MILD_WEIGHTS,
    st.sampled_from([0.1, 0.2, 0.3]),
    st.sampled_from([1.0, nextafter(1, 2), nextafter(1, 0)]),
    st.sampled_from([1e-17, 1, 1e17]),
]
# Entropies of these take over a thousand digits to tell apart, so only tiny tables get them.
_EXTREME_WEIGHTS = st.sampled_from([5e-324, 1e-200, 1, 1.7e308])

LIMITS: dict[str, st.SearchStrategy[object]] = {
    "max_depth": st.integers(0, 4),
    "min_samples_split": st.integers(2, 6),
    "min_samples_leaf": st.integers(1, 4),
    "min_impurity_decrease": st.sampled_from([0.0, 1e-30, 0.01, 0.125, 0.25, 0.5]),
}

keys = st.builds(Key, st.integers(0, 2**128 - 1)) | st.builds(Key, st.just(0), st.integers(0, 9))


def build(
    task: Task,
    rows: Iterable[Sequence[Value]],
    targets: Iterable[Value | Target],
    weights: Iterable[float] | None = None,
) -> Dataset:
    """A data set for either task."""
    if task == "classification":
        return classification(rows, targets, weights=weights)
    return regression(rows, as_numbers(list(targets)), weights=weights)


@st.composite
def datasets(
    draw: st.DrawFn,
    tasks: Sequence[Task] = TASKS,
    values: Kinds = (*NUMBERS, *CATEGORIES),
    labels: Kinds = LABELS,
    targets: Kinds = TARGETS,
    weights: Kinds = ANY_WEIGHTS,
    sizes: tuple[int, int] = (1, 14),
    feature_counts: tuple[int, int] = (1, 3),
    gaps: Sequence[bool] = (False, False, True),
) -> Dataset:
    """`sizes` bounds the number of rows, and `feature_counts` that of features. A column has
    missing values if its draw from `gaps` is true."""
    task, size = draw(st.sampled_from(tasks)), draw(st.integers(*sizes))

    def column(kinds: Kinds, *, has_gaps: bool = False) -> list[Value]:
        cells = draw(st.sampled_from(kinds))
        if has_gaps:
            cells = st.one_of(cells, cells.map(lambda value: value), st.none())
        return draw(st.lists(cells, min_size=size, max_size=size))

    columns = [
        column(values, has_gaps=draw(st.sampled_from(gaps)))
        for _ in range(draw(st.integers(*feature_counts)))
    ]
    answers = column(labels if task == "classification" else targets)
    row_weights = column(
        [*weights, _EXTREME_WEIGHTS] if weights is ANY_WEIGHTS and size < 6 else weights
    )
    return build(
        task, zip(*columns), answers, as_numbers(row_weights) if any(row_weights) else None
    )


@st.composite
def xor_corners(
    draw: st.DrawFn, task: Task, values: st.SearchStrategy[Value], most_copies: int = 5
) -> Dataset:
    """The corners of a rectangle, each one or more times. Opposite corners have one target."""
    pairs = st.lists(values, min_size=2, max_size=2, unique=True)
    across, down = draw(pairs), draw(pairs)
    corners = [((across[i], down[j]), i ^ j) for i in (0, 1) for j in (0, 1)]
    copies = [corner for corner in corners for _ in range(draw(st.integers(1, most_copies)))]
    return build(task, *zip(*copies))


def criteria_for(task: Task, among: Iterable[str] = USUAL_CRITERIA) -> list[str]:
    """Those of some criteria that suit a task."""
    return [name for name in among if (name in ("gini", "entropy")) == (task == "classification")]


def criteria(data: Dataset, among: Iterable[str] = USUAL_CRITERIA) -> st.SearchStrategy[str]:
    """A criterion that suits a data set."""
    return st.sampled_from(criteria_for(data.task, among))


@st.composite
def cases(
    draw: st.DrawFn,
    data: st.SearchStrategy[Dataset] | None = None,
    limits: Collection[str] = tuple(LIMITS),
    keyed: bool = True,
    among: Iterable[str] = USUAL_CRITERIA,
) -> Case:
    """A data set, and parameters of `fit_tree` that suit it."""
    drawn = draw(datasets() if data is None else data)
    optional = {name: LIMITS[name] for name in limits}
    optional["thresholds"] = st.sampled_from(["midpoint", "lower"])
    parameters: Parameters = draw(
        st.fixed_dictionaries({"criterion": criteria(drawn, among)}, optional=optional)
    )
    if keyed and draw(st.booleans()):
        feature_count = len(drawn.schema.features)
        parameters |= {"key": draw(keys), "max_features": draw(st.integers(1, feature_count))}
    return Case(drawn, parameters)


@st.composite
def forest_cases(
    draw: st.DrawFn,
    /,
    data: st.SearchStrategy[Dataset] | None = None,
    **options: Unpack[CaseOptions],
) -> Case:
    """A data set, and parameters of `fit_forest` that suit it. `options` are those of `cases`."""
    drawn, parameters = draw(cases(data, **options))
    sampling: list[Parameters] = [{}, {"bootstrap": False}, {"max_samples": 0.6}]
    parameters |= {"key": draw(keys), "n_estimators": draw(st.integers(1, 5))}
    parameters["voting"] = draw(
        st.sampled_from(["soft", "hard"] if drawn.schema.labels else ["soft"])
    )
    return Case(drawn, parameters | draw(st.sampled_from(sampling)))


@st.composite
def boosting_cases(draw: st.DrawFn, tasks: Sequence[Task] = TASKS) -> Case:
    """A data set with targets of ordinary size, and parameters for either kind of boosting."""
    data = draw(datasets(tasks, weights=MILD_WEIGHTS, targets=TARGETS[:3]))
    return Case(
        data,
        {
            "n_estimators": draw(st.integers(1, 4)),
            "learning_rate": draw(st.sampled_from([0.1, 0.5, 1])),
            "max_depth": draw(st.integers(1, 3)),
        },
    )


def new_rows(schema: Schema) -> st.SearchStrategy[list[Row]]:
    """Rows that a model of this schema accepts, with values that it never saw."""
    numbers = st.one_of(st.none(), *NUMBERS)
    texts = st.one_of(st.none(), st.just("unseen"), *CATEGORIES)
    cells = [numbers if feature.kind == "numeric" else texts for feature in schema.features]
    return st.lists(st.tuples(*cells), min_size=1, max_size=6)
