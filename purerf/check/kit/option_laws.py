"""The laws of a tree's further criteria, limits and constraints. A backend opts in to each."""

from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

from attrs import evolve
from hypothesis import strategies as st

from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.kit import tables
from purerf.check.kit.expectations import expect_a_clean_audit, expect_one_of, rounding
from purerf.check.kit.law import Case, Drawn, Law, Parameters, UnsuitableError, expect, law_of
from purerf.check.kit.subject import Fitted, Subject
from purerf.check.kit.tree_laws import greedy, greedy_answers, grows_a_greedy_tree, training_answers
from purerf.spec.data import Dataset, Value


def check_suitable(data: Dataset, parameters: Parameters) -> None:
    """Poisson deviance is not defined for counts that are all zero."""
    has_a_count = any(target and weight for target, weight in zip(data.targets, data.weights))
    if parameters["criterion"] == "poisson" and not has_a_count:
        raise UnsuitableError("Poisson deviance needs a positive count")


def poisson_deviance(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Each node takes the split of least Poisson deviance among those that predict no zero."""
    check_suitable(data, parameters)
    grows_a_greedy_tree(subject, data, parameters)


def class_weights_are_row_weights(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A class's weight multiplies the weight of each of its rows."""
    fitted, factors = subject.fit(data, **parameters), parameters["class_weight"]
    if factors == "balanced":
        counts = Counter(data.targets)
        factors = {label: Fraction(1, count) for label, count in counts.items()}
    weights = [weight * factors[label] for label, weight in zip(data.targets, data.weights)]
    options = greedy_answers(fitted, evolve(data, weights=tuple(weights)))
    expect_one_of(fitted, options, training_answers(fitted))
    expect_a_clean_audit(fitted)


def expect_monotone(fitted: Fitted) -> None:
    """On the grid of every value that was seen, no answer moves against its feature's direction."""
    axes = [sorted(set(column)) for column in zip(*fitted.data.rows)]
    grid = list(product(*axes))
    answer, slack = dict(zip(grid, fitted.predict(grid))), rounding(fitted)
    for feature, direction in enumerate(fitted.parameters["monotonic_cst"]):
        next_value = dict(pairwise(axes[feature]))
        for row in (row for row in grid if row[feature] in next_value):
            higher = (*row[:feature], next_value[row[feature]], *row[feature + 1 :])
            expect(
                direction * (answer[higher] - answer[row]) >= -slack,
                f"an answer that does not {'fall' if direction > 0 else 'rise'}",
                f"{answer[row]!r} for {row}, and {answer[higher]!r} for {higher}",
                "not monotone",
            )


def monotone_constraints(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A constrained tree is monotone on all inputs, and a stump takes the best split that is."""
    fitted = subject.fit(data, **parameters)
    expect_monotone(fitted)
    if parameters.get("max_depth") == 1:
        expect_one_of(fitted, greedy_answers(fitted, data), training_answers(fitted))
    expect_a_clean_audit(fitted)


_GRIDS = st.permutations([0, 1, 3, 7, 8, 12]).map(
    partial(regression, [*product((0, 1), (0, 1, 2))])
)


def constrained(cases: tables.Cases) -> tables.Cases:
    """With a direction for each feature. Half the tables are a full grid, on which the leaves
    of a low side can easily rise above those of a high side."""

    def on_grids(supports: Supports) -> st.SearchStrategy[Case]:
        drawn = cases(supports)
        return drawn | st.builds(lambda case, data: Case(data, case.parameters), drawn, _GRIDS)

    def directions(data: Dataset) -> st.SearchStrategy[list[int]]:
        count = len(data.schema.features)
        return st.lists(st.sampled_from([1, -1, 0]), min_size=count, max_size=count).filter(any)

    return tables.adding(on_grids, "monotonic_cst", directions)


def _class_weights(data: Dataset) -> st.SearchStrategy[Value]:
    factors = st.fixed_dictionaries(dict.fromkeys(data.schema.labels, st.sampled_from([1, 0.5, 3])))
    return factors | st.just("balanced")


def _perhaps_weighted(criterion: str, **options: Value) -> tables.Cases:
    def cases(supports: Supports) -> st.SearchStrategy[Case]:
        weights = [st.just(1), *(tables.WEIGHTS if supports.weights else ())]
        return tables.cases_of(supports, criteria=[criterion], weights=weights, **options)

    return cases


_ABSOLUTE_ERROR = _perhaps_weighted("absolute_error")
_POISSON = _perhaps_weighted("poisson", targets=[st.integers(0, 2), st.integers(0, 9)])
_BEST_FIRST = tables.limited("max_leaf_nodes")
_LEAF_WEIGHT = tables.limited("min_weight_fraction_leaf", having="weights")
_CLASS_WEIGHT = tables.adding(tables.small(criteria=["gini"]), "class_weight", _class_weights)
_MONOTONE = constrained(tables.small(tasks=["regression"], sizes=(4, 8), feature_counts=(1, 2)))

LAWS: list[Law] = [
    greedy(
        "absolute_error",
        "Each node takes the split of least absolute error, and a leaf holds a weighted median.",
        _ABSOLUTE_ERROR,
        2,
    ),
    law_of(poisson_deviance, Drawn(_POISSON, 2, droppable=["max_depth"])),
    greedy(
        "best_first_growth",
        "With max_leaf_nodes, the leaf whose split lowers impurity most is always split next.",
        _BEST_FIRST,
        2,
    ),
    greedy(
        "min_weight_fraction_leaf",
        "Each side of a split has at least this fraction of the whole weight.",
        _LEAF_WEIGHT,
    ),
    law_of(class_weights_are_row_weights, Drawn(_CLASS_WEIGHT, droppable=["max_depth"])),
    law_of(monotone_constraints, Drawn(_MONOTONE, 3)),
]
