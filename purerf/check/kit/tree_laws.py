"""The laws of any right tree. They allow every tie rule and every placement of thresholds.

Most are one check on different tables: that the answers on the training rows are those of some
greedy tree. That can be seen from outside. If the backend returns a model, it is audited too.
"""

from itertools import pairwise

from attrs import evolve
from hypothesis import strategies as st

from purerf.backends.adapter import USUAL_LIMITS
from purerf.check.kit import brute_force as brute
from purerf.check.kit import tables
from purerf.check.kit.expectations import (
    Allowed,
    expect_a_clean_audit,
    expect_a_faithful_model,
    expect_answers,
    expect_one_of,
)
from purerf.check.kit.law import Drawn, Law, Parameters, SkipError, expect_equal, law_of
from purerf.check.kit.right_trees import right_answers
from purerf.check.kit.subject import Fitted, Subject
from purerf.spec.data import Dataset, Value


def needs_gain(fitted: Fitted) -> bool:
    """Whether, by the backend's conventions, a split that gains nothing may be passed over."""
    return fitted.profile.smallest_gain is not None


def greedy_answers(fitted: Fitted, data: Dataset) -> list[Allowed]:
    """For each right tree of a table, the answers that it may give on the rows of any weight."""
    return list(right_answers(brute.examples_of(data), fitted.parameters, needs_gain(fitted)))


def training_answers(fitted: Fitted) -> list[Value]:
    """The backend's answers on the rows of any weight."""
    return fitted.predict([example.row for example in brute.examples_of(fitted.data)])


def grows_a_greedy_tree(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The answers on the training rows are those of some greedy tree."""
    fitted = subject.fit(data, **parameters)
    expect_one_of(fitted, greedy_answers(fitted, data), training_answers(fitted))
    expect_a_clean_audit(fitted)


def new_values_go_with_a_neighbour(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A value between or beyond those of training gets the answer of one that is next to it."""
    fitted, values = subject.fit(data, **parameters), sorted({value for (value,) in data.rows})
    seen = fitted.predict([(value,) for value in values])
    between = [(3 * below + above) / 4 for below, above in pairwise(values)]
    given = fitted.predict([(value,) for value in [values[0] - 100, *between, values[-1] + 100]])
    expect_one_of(fitted, [list(pairwise([seen[0], *seen, seen[-1]]))], given)


def a_row_is_answered_alone(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A row gets the same answer by itself as in any batch."""
    fitted, rows = subject.fit(data, **parameters), data.rows[::-1]
    expect_answers(fitted, rows, [fitted.predict([row])[0] for row in rows])


def fitting_again_changes_nothing(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The same data and parameters give the same answers, whatever was fitted in between."""
    columns, count = list(zip(*data.rows)), len(data.rows)
    rows = [
        tuple(column[(row + shift * feature) % count] for feature, column in enumerate(columns))
        for row in range(count)
        for shift in range(3)
    ]
    first = subject.fit(data, **parameters)
    before = first.predict(rows)
    subject.fit(evolve(data, targets=data.targets[::-1]), **parameters)
    expect_equal(before, first.predict(rows))
    expect_equal(before, subject.fit(data, **parameters).predict(rows))


def a_new_category_goes_with_the_weight(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A stump gives a category that it never saw the answer of its heavier side."""
    fitted, examples = subject.fit(data, **parameters), brute.examples_of(data)
    *seen, new = fitted.predict([*(example.row for example in examples), ("new",)])
    weights = brute.totals([one._replace(target=answer) for one, answer in zip(examples, seen)])
    heaviest = [answer for answer, weight in weights.items() if weight == max(weights.values())]
    expect_one_of(fitted, [[heaviest]], [new])


def predictions_follow_the_model(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A backend's predictions are its model's, at every threshold and for missing values."""
    fitted = subject.fit(data, **parameters)
    if fitted.model is None or fitted.function is None:
        raise SkipError("it does not return both a model and predictions")
    expect_a_faithful_model(fitted)


def greedy(name: str, sentence: str, cases: tables.Cases, effort: float = 1) -> Law:
    """A law that is `grows_a_greedy_tree` on some kind of table."""
    trials = Drawn(cases, effort, droppable=tuple(tables.LIMITS))
    return Law(name, sentence, grows_a_greedy_tree, trials)


_CORNERS = tables.small(
    values=tables.SMALL[:1], feature_counts=(2, 2), sizes=(4, 8), targets=[st.integers(0, 3)]
)
_CATEGORICAL_STUMPS = tables.small(
    having="categories", given={"max_depth": st.just(1)}, feature_counts=(1, 1), gaps=[False]
)
_IMPURITIES = {"gini": "Gini impurity", "entropy": "entropy", "squared_error": "squared error"}

LAWS = [
    greedy(
        "greedy_growth",
        "Each node takes a best split, until it is pure or has none.",
        tables.small(),
    ),
    *(
        greedy(
            f"best_{name}_stump",
            f"A stump reaches the least {words} that any split can.",
            tables.stumps(name),
            2,
        )
        for name, words in _IMPURITIES.items()
    ),
    greedy(
        "interactions",
        "A feature that gains nothing at a node is still tried there and below, as XOR needs.",
        _CORNERS,
        5,
    ),
    *(
        greedy(
            name, f"Growth stops where {name} says, and nowhere else.", tables.limited(name), 1.5
        )
        for name in USUAL_LIMITS
    ),
    greedy(
        "weights",
        "Weights count in every split and leaf, and a zero removes its row.",
        tables.small(having="weights"),
        2,
    ),
    greedy(
        "limits_count_rows",
        "A leaf limit counts rows, whatever they weigh.",
        tables.limited("min_samples_leaf", having="weights"),
    ),
    greedy(
        "missing_values",
        "Missing values are tried on each side, and on a side alone.",
        tables.small(having="missing_values", sizes=(4, 8)),
        2,
    ),
    greedy(
        "empty_columns",
        "A column with no value at all is passed over.",
        tables.with_an_empty_column,
        0.1,
    ),
    greedy(
        "categories",
        "A split on categories takes the best subset of them.",
        tables.small(having="categories"),
        2,
    ),
    greedy(
        "neighbouring_values",
        "Two values are told apart, however close.",
        tables.numbers(tables.neighbours),
    ),
    greedy(
        "huge_values",
        "Values near the largest are split like any others.",
        tables.numbers(tables.huge),
    ),
    greedy("tiny_values", "The units of a feature do not matter.", tables.numbers(tables.tiny)),
    greedy(
        "offset_targets",
        "Adding a large constant to the targets changes no split.",
        tables.targets(lambda step, in_float32: (1e4 if in_float32 else 1e9) + step),
    ),
    greedy(
        "tiny_targets",
        "The units of the targets do not matter.",
        tables.targets(lambda step, in_float32: step * 2.0**-30),
    ),
    law_of(new_values_go_with_a_neighbour, Drawn(tables.small(feature_counts=(1, 1)), 0.5)),
    law_of(a_new_category_goes_with_the_weight, Drawn(_CATEGORICAL_STUMPS, 0.5)),
    law_of(a_row_is_answered_alone, Drawn(tables.small(), 0.3)),
    law_of(fitting_again_changes_nothing, Drawn(tables.small(feature_counts=(2, 3)), 0.5)),
    law_of(predictions_follow_the_model, Drawn(tables.mixed())),
]
