"""The laws of any right tree. They allow every tie rule and every placement of thresholds.

Most are one check on different tables: that the answers on the training rows are those of some
greedy tree. That can be seen from outside. If the backend returns a model, it is audited too.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.model import Imported
from purerf.backends.recipe import amended
from purerf.check.auditing.audit import audit
from purerf.check.kit import brute_force as brute
from purerf.check.kit import tables
from purerf.check.kit.adapter import Fitted, Subject, Supports
from purerf.check.kit.law import Law, Parameters, expect, expect_equal, law_of
from purerf.check.strategies import Case
from purerf.spec.data import Dataset
from purerf.spec.grow import DecisionTree

_TOLERANCES = {"float64": 1e-12, "float32": 1e-6}


def closeness(subject: Subject, data: Dataset) -> Callable[[Any, Any], bool]:
    """Whether an answer is the one expected: exactly for a label, and to rounding for a number."""
    if data.schema.labels:
        return lambda expected, given: bool(expected == given)
    largest = max(abs(Fraction(target)) for target in data.targets)
    tolerance = _TOLERANCES[subject.adapter.supports.outputs] * largest
    return lambda expected, given: (
        isinstance(given, int | float) and abs(expected - given) <= tolerance
    )


def leaf_answers(cases: brute.Cases, labelled: bool) -> list[Any]:
    """What a leaf may say: any of its heaviest labels, or its mean."""
    totals = brute.totals(cases)
    if labelled:
        return sorted(label for label, total in totals.items() if total == max(totals.values()))
    return [
        float(
            sum(Fraction(target) * total for target, total in totals.items()) / brute.weight(cases)
        )
    ]


def greedy_answers(
    cases: brute.Cases, labelled: bool, parameters: Parameters, fitted: Fitted
) -> Iterator[list[list[Any]]]:
    """For each right tree, each case's right answers."""
    needs_gain = fitted.profile.smallest_gain is not None
    for partition in sorted(brute.greedy_partitions(cases, parameters, needs_gain), key=_in_order):
        answers = {leaf: leaf_answers([cases[at] for at in leaf], labelled) for leaf in partition}
        yield [next(answers[leaf] for leaf in partition if at in leaf) for at in range(len(cases))]


def _in_order(partition: brute.Partition) -> tuple[int, list[list[int]]]:
    return -len(partition), sorted(map(sorted, partition))


def expect_one_of(
    options: Sequence[list[list[Any]]], given: list[Any], close: Callable[[Any, Any], bool]
) -> None:
    """The answers are one option's, and if not, the nearest option is shown."""

    def matches(option: list[list[Any]]) -> int:
        return sum(
            any(close(one, answer) for one in allowed) for allowed, answer in zip(option, given)
        )

    nearest = max(options, key=matches)
    expect(
        matches(nearest) == len(nearest) == len(given), [allowed[0] for allowed in nearest], given
    )


def expect_a_clean_audit(fitted: Fitted, data: Dataset, parameters: Parameters) -> None:
    """A model that only repeats its parameters is held to those that it was really given."""
    limits = {
        name: parameters[name] for name in parameters if name in ("criterion", *tables.LIMITS)
    }
    if isinstance(model := fitted.model, DecisionTree):
        model = evolve(model, growth=evolve(model.growth, **limits))
    elif isinstance(model, Imported) and model.source.library == "unknown":
        if (
            len(model.trees) > 1
            and model.bags is None
            and parameters.get("bootstrap", "key" in parameters)
        ):
            return  # Without its bags, there is no telling what a tree was meant to learn.
        drawn = {name: parameters[name] for name in ["max_features"] if name in parameters}
        model = evolve(model, recipe=amended(model.recipe, limits | drawn))
    if model is not None:
        report = audit(model, data, profile=fitted.profile)
        expect(report.ok, "a clean audit", report.findings[0] if report.findings else report)


def grows_a_greedy_tree(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The answers on the training rows are those of some greedy tree."""
    fitted, cases = subject.fit(data, **parameters), brute.cases_of(data)
    options = list(greedy_answers(cases, bool(data.schema.labels), parameters, fitted))
    expect_one_of(options, fitted.predict([case[0] for case in cases]), closeness(subject, data))
    expect_a_clean_audit(fitted, data, parameters)


def new_values_go_with_a_neighbour(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A value between or beyond those of training gets the answer of one that is next to it."""
    fitted, values = subject.fit(data, **parameters), sorted({value for (value,) in data.rows})
    seen, close = fitted.predict([(value,) for value in values]), closeness(subject, data)
    between = [(3 * a + b) / 4 for a, b in pairwise(values)]
    given = fitted.predict([(value,) for value in [values[0] - 100, *between, values[-1] + 100]])
    expect_one_of([list(map(list, pairwise([seen[0], *seen, seen[-1]])))], given, close)


def a_row_is_answered_alone(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A row gets the same answer by itself as in any batch."""
    fitted = subject.fit(data, **parameters)
    together = fitted.predict(data.rows[::-1])[::-1]
    alone = [fitted.predict([row])[0] for row in data.rows]
    expect_one_of([[[answer] for answer in alone]], together, closeness(subject, data))


def fitting_again_changes_nothing(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The same data and parameters give the same answers, whatever was fitted in between."""
    columns = list(zip(*data.rows))
    rows = [tuple(column[(row + turn * at) % len(column)] for at, column in enumerate(columns))
            for row in range(len(data.rows)) for turn in range(3)]  # fmt: skip
    first = subject.fit(data, **parameters)
    before = first.predict(rows)
    subject.fit(evolve(data, targets=data.targets[::-1]), **parameters)
    expect_equal(before, first.predict(rows))
    expect_equal(before, subject.fit(data, **parameters).predict(rows))


def a_new_category_goes_with_the_weight(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A stump gives a category that it never saw the answer of its heavier side."""
    fitted, cases = subject.fit(data, **parameters), brute.cases_of(data)
    *seen, new = fitted.predict([*(case[0] for case in cases), ("new",)])
    weights = brute.totals([(None, answer, case[2]) for answer, case in zip(seen, cases)])
    heaviest = [answer for answer, weight in weights.items() if weight == max(weights.values())]
    expect_one_of([[heaviest]], [new], closeness(subject, data))


def _categorical_stumps(supports: Supports) -> st.SearchStrategy[Case]:
    return tables.categorical(
        supports, fixed={"max_depth": st.just(1)}, widths=(1, 1), gaps=[False]
    )


def _greedy(name: str, sentence: str, cases: tables.Cases, effort: float = 1) -> Law:
    return Law(name, sentence, grows_a_greedy_tree, cases, effort=effort)


_CORNERS: dict[str, Any] = {
    "values": tables.SMALL[:1],
    "widths": (2, 2),
    "sizes": (4, 8),
    "targets": [st.integers(0, 3)],
}

LAWS = [
    *(
        _greedy(
            f"best_{name}_stump",
            f"A stump reaches the least {words} that any split can.",
            tables.stumps(name),
            2,
        )
        for name, words in [
            ("gini", "Gini impurity"),
            ("entropy", "entropy"),
            ("squared_error", "squared error"),
        ]
    ),
    _greedy(
        "greedy_growth",
        "Each node takes a best split, until it is pure or has none.",
        tables.plain(),
    ),
    _greedy(
        "interactions",
        "A feature that gains nothing at a node is still tried there and below, as XOR needs.",
        tables.plain(**_CORNERS),
        5,
    ),
    *(
        _greedy(
            name, f"Growth stops where {name} says, and nowhere else.", tables.limited(name), 1.5
        )
        for name in tables.LIMITS
    ),
    _greedy(
        "weights",
        "Weights count in every split and leaf, and a zero removes its row.",
        tables.weighted(),
        2,
    ),
    _greedy(
        "limits_count_rows",
        "A leaf limit counts rows, whatever they weigh.",
        tables.weighted("min_samples_leaf"),
    ),
    _greedy(
        "missing_values",
        "Missing values are tried on each side, and on a side alone.",
        tables.with_gaps,
        2,
    ),
    _greedy(
        "categories", "A split on categories takes the best subset of them.", tables.categorical, 2
    ),
    _greedy(
        "neighbouring_values",
        "Two values are told apart, however close.",
        tables.numbers(tables.neighbours),
    ),
    _greedy(
        "huge_values",
        "Values near the largest are split like any others.",
        tables.numbers(tables.huge),
    ),
    _greedy("tiny_values", "The units of a feature do not matter.", tables.numbers(tables.tiny)),
    _greedy(
        "offset_targets",
        "Adding a large constant to the targets changes no split.",
        tables.targets(lambda step, in_single: (1e4 if in_single else 1e9) + step),
    ),
    _greedy(
        "tiny_targets",
        "The units of the targets do not matter.",
        tables.targets(lambda step, in_single: step * 2.0**-30),
    ),
    law_of(new_values_go_with_a_neighbour, tables.plain(widths=(1, 1)), effort=0.5),
    law_of(a_new_category_goes_with_the_weight, _categorical_stumps, effort=0.5),
    law_of(a_row_is_answered_alone, tables.plain(), effort=0.3),
    law_of(fitting_again_changes_nothing, tables.plain(widths=(2, 3)), effort=0.5),
]
