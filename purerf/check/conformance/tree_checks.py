"""The checks of one tree on a small table.

Most laws are one check on different tables: that the answers on the training rows are those of some
greedy tree. That can be seen from outside, and allows every tie rule and every placement of
thresholds. If the backend returns a model, it is audited too.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise, product

from attrs import evolve

from purerf.analysis.sampling import select_rows
from purerf.api.targets import as_values
from purerf.check.case import Parameters
from purerf.check.conformance import brute_force as brute
from purerf.check.conformance.expectations import (
    Allowed,
    expect_a_clean_audit,
    expect_a_faithful_model,
    expect_answers,
    expect_identical,
    expect_one_of,
    rounding,
)
from purerf.check.conformance.right_trees import leaf_answers, right_answers
from purerf.check.conformance.subject import Reply, Subject
from purerf.check.conformance.violations import SkipError, UnsuitableError, expect, expect_equal
from purerf.check.program import ProcessError
from purerf.files.models.saving import dumps
from purerf.spec.complete_models.model import source_of
from purerf.spec.complete_models.search import literal_search
from purerf.spec.data import Dataset, Row, Value, as_numbers


def greedy_answers(reply: Reply, data: Dataset) -> list[Allowed]:
    """For each right tree of a table, the answers that it may give on the rows of any weight."""
    return list(right_answers(brute.examples_of(data), reply.parameters, reply.profile))


def training_answers(reply: Reply) -> list[Value]:
    """The backend's answers on the rows of any weight."""
    return reply.predict([example.row for example in brute.examples_of(reply.data)])


def grows_a_greedy_tree(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The answers on the training rows are those of some greedy tree."""
    reply = subject.fit(data, **parameters)
    expect_one_of(reply, greedy_answers(reply, data), training_answers(reply))
    expect_a_clean_audit(reply)


def limits_count_rows(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A leaf limit counts rows, whatever they weigh.

    If a profile says that it estimates them from their weights, only an audit can follow that.
    """
    reply = subject.fit(data, **parameters)
    if reply.profile.limits_count == "hessians":
        reply.needed_model()
    else:
        expect_one_of(reply, greedy_answers(reply, data), training_answers(reply))
    expect_a_clean_audit(reply)


def new_values_go_with_a_neighbour(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A value between or beyond those of training gets the answer of one that is next to it."""
    reply = subject.fit(data, **parameters)
    values = sorted(set(as_numbers([value for (value,) in data.rows])))
    seen = reply.predict([(value,) for value in values])
    between = [(3 * below + above) / 4 for below, above in pairwise(values)]
    given = reply.predict([(value,) for value in [values[0] - 100, *between, values[-1] + 100]])
    expect_one_of(reply, [list(pairwise([seen[0], *seen, seen[-1]]))], given)


def a_row_is_answered_alone(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A row gets the same answer by itself as in any batch."""
    reply, rows = subject.fit(data, **parameters), data.rows[::-1]
    expect_answers(reply, rows, [reply.predict([row])[0] for row in rows])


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


def _with_a_new_category(subject: Subject, data: Dataset, parameters: Parameters) -> Reply:
    if data.schema.features[0].kind != "categorical":
        raise UnsuitableError("its tables have no categories")
    return subject.fit(data, **parameters)


def a_new_category_goes_with_the_weight(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A stump gives a category that it never saw the answer of its heavier side."""
    if subject.supports.unseen_categories != "heavier side":
        raise SkipError("it declares another rule for unseen categories")
    reply, examples = _with_a_new_category(subject, data, parameters), brute.examples_of(data)
    if reply.model is not None and not source_of(reply.model).accepts_unseen_names:
        raise SkipError("its model accepts no unseen category")
    *seen, new = reply.predict([*(example.row for example in examples), ("new",)])
    weights: dict[Value, Fraction] = defaultdict(Fraction)
    for example, answer in zip(examples, seen):
        weights[answer] += example.weight
    heaviest = [answer for answer, weight in weights.items() if weight == max(weights.values())]
    expect_one_of(reply, [[heaviest]], [new], "a new category")


def a_new_category_goes_as_declared(
    subject: Subject, data: Dataset, parameters: Parameters
) -> None:
    """A stump treats a category that it never saw by the rule that the backend declares."""
    rule = subject.supports.unseen_categories
    if rule == "heavier side":
        raise SkipError("it declares no rule of its own for unseen categories")
    reply = _with_a_new_category(subject, data, parameters)
    if reply.function is None:
        raise SkipError("it returns only a model")
    allowed = training_answers(reply)
    if rule == "stop":
        allowed = leaf_answers(parameters["criterion"], brute.examples_of(data))
    try:
        given = reply.predict([("new",)])
    except Exception as error:
        if rule == "error" and not isinstance(error, ProcessError | TimeoutError):
            return
        raise
    # A tree with no split need not look at the row at all.
    expect(rule != "error" or len(set(allowed)) == 1, "an error", given, "a new category")
    expect_one_of(reply, [[allowed]], given, "a new category")


def predictions_follow_the_model(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A backend's predictions are its model's, at every threshold and for missing values."""
    reply = subject.fit(data, **parameters)
    if reply.model is None or reply.function is None:
        raise SkipError("it does not return both a model and predictions")
    expect_a_faithful_model(reply)


def one_more_node_than_edges(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """In the model's graph, every node but the root has exactly one parent."""
    (nodes,) = json.loads(dumps(subject.fit(data, **parameters).needed_model()))["trees"]
    children = [node[side] for node in nodes for side in ("left", "right") if side in node]
    expect_equal(list(range(1, len(nodes))), sorted(children))


def increasing_transform(data: Dataset, power: int = 5) -> Callable[[Row], Row]:
    """A strictly increasing transform of the table's numbers, and by default a very uneven one."""
    numbers = {value for row in data.rows for value in row if not isinstance(value, str | None)}
    image: dict[Value, Value] = {
        number: (rank - 2.5) ** power for rank, number in enumerate(sorted(numbers))
    }
    return lambda row: tuple(image.get(value, value) for value in row)


def transformed(data: Dataset, power: int = 5) -> Dataset:
    """The table after its `increasing_transform`."""
    return evolve(data, rows=tuple(map(increasing_transform(data, power), data.rows)))


def monotone_transforms(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A strictly increasing transform of the features changes no answer on the training rows,
    unless it changes which of two tied splits is taken."""
    forms = data, transformed(data), transformed(data, power=1)
    replies = [subject.fit(form, **parameters) for form in dict.fromkeys(forms)]
    if len({tuple(training_answers(reply)) for reply in replies}) > 1:
        for reply in replies:
            expect_one_of(reply, greedy_answers(reply, data), training_answers(reply))


def equal_values_stay_together(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The order of the rows changes no answer, unless it decides between two tied splits."""
    rows = range(len(data.rows))
    by_target = sorted(rows, key=data.targets.__getitem__)
    forms = (select_rows(data, order) for order in (rows, by_target, by_target[::-1]))
    replies = [subject.fit(form, **parameters) for form in dict.fromkeys(forms)]
    if len({tuple(reply.predict(data.rows)) for reply in replies}) > 1:
        for reply in replies:
            options = greedy_answers(reply, reply.data)
            expect_one_of(reply, options, training_answers(reply), "the order of the rows")


def xor_at_depth_two(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A tree of depth 2 solves XOR on four corners, and a stump does not."""
    stump, tree = (subject.fit(data, **parameters | {"max_depth": depth}) for depth in (1, 2))
    solved = [[target] for target in as_values(data.targets)]
    if any(option != solved for option in greedy_answers(tree, data)):
        raise UnsuitableError("it passes over a split that gains nothing")
    expect_one_of(tree, [solved], training_answers(tree))
    expect_one_of(stump, greedy_answers(stump, data), training_answers(stump))


def class_weights_are_row_weights(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A class's weight multiplies the weight of each of its rows."""
    reply, factors = subject.fit(data, **parameters), parameters["class_weight"]
    if factors == "balanced":
        counts = Counter(data.targets)
        factors = {label: Fraction(1, count) for label, count in counts.items()}
    weights = [weight * factors[label] for label, weight in zip(data.targets, data.weights)]
    options = greedy_answers(reply, evolve(data, weights=tuple(weights)))
    expect_one_of(reply, options, training_answers(reply))
    expect_a_clean_audit(reply)


def expect_monotone(reply: Reply) -> None:
    """On the grid of every value that was seen, no answer moves against its feature's direction."""
    axes = [sorted(set(as_numbers(column))) for column in zip(*reply.data.rows)]
    grid = list(product(*axes))
    answer, slack = dict(zip(grid, reply.numbers(grid))), rounding(reply)
    for feature, direction in enumerate(reply.parameters["monotonic_cst"]):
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
    reply = subject.fit(data, **parameters)
    expect_monotone(reply)
    if parameters.get("max_depth") == 1:
        expect_one_of(reply, greedy_answers(reply, data), training_answers(reply))
    expect_a_clean_audit(reply)


def is_the_specifications(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Every question, leaf and prediction is the one that the literal definition gives."""
    expect_identical(subject.fit(data, **parameters), literal_search)
