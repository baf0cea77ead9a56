"""The checks on the ladder of sizes.

A model is audited at every size. Predictions are held to the one right answer that most of the
tables have, and on the others to what is true of every right tree.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from math import comb, fsum

from attrs import evolve

from purerf import tolerance
from purerf.analysis.gains import threshold_gains
from purerf.api.predict import predict
from purerf.check.case import Parameters
from purerf.check.conformance.brute_force import examples_of
from purerf.check.conformance.draw_checks import root_features, twin_counts
from purerf.check.conformance.expectations import (
    Allowed,
    expect_a_clean_audit,
    expect_a_faithful_model,
    expect_answers,
    expect_identical,
    expect_one_of,
    expect_tree_count,
    reference_for,
)
from purerf.check.conformance.right_trees import by_example, leaf_answers
from purerf.check.conformance.subject import Reply, Subject
from purerf.check.conformance.violations import SkipError, expect
from purerf.spec.data import Dataset, Value, as_numbers
from purerf.tolerance import FALSE_ALARM

# The probes of a larger tree would take long, and its training rows reach every leaf anyway.
MOST_PROBED_LEAVES = 300


def expect_a_right_model(reply: Reply) -> None:
    """Whatever can be checked on any table, however its splits tie."""
    expect_a_clean_audit(reply)
    if reply.subject.supports.identical:
        expect_identical(reply)
    if "max_depth" in reply.parameters or len(reply.data.rows) <= MOST_PROBED_LEAVES:
        expect_a_faithful_model(reply)


def gives_the_only_right_answers(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The table has no tie that matters, so the answers on its rows are purerf's."""
    reply = subject.fit(data, **parameters)
    expect_answers(reply, data.rows, predict(reference_for(reply), data.rows))
    expect_a_right_model(reply)


def sets_categories_apart(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A backend that tries one category against the rest gets a table that needs no more."""
    profile = subject.adapter.profile
    if profile and profile.subsets != "all":
        data = evolve(data, targets=(0,) * (len(data.rows) - 1) + (1,))
    gives_the_only_right_answers(subject, data, parameters)


def wins_close_races(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """A model is audited. Of predictions alone, only a stump's can be judged, on plain numbers."""
    reply = subject.fit(data, **parameters)
    is_plain = all(isinstance(cell, float) for row in data.rows for cell in row)
    if reply.model is not None or not is_plain or parameters["criterion"] == "absolute_error":
        reply.needed_model()
        return expect_a_right_model(reply)
    stump = subject.fit(data, **parameters | {"max_depth": 1})
    return expect_one_of(stump, list(_best_stumps(stump)), stump.predict(data.rows))


def _best_stumps(reply: Reply) -> Iterator[Allowed]:
    """The answers of each stump whose gain is the best, to within the backend's rounding."""
    data, criterion = reply.data, reply.parameters["criterion"]
    points = [
        (point.gain, feature, point.low)
        for feature in range(len(data.schema.features))
        for point in threshold_gains(data, feature, criterion=criterion)
    ]
    size = 1 if data.schema.labels else max(as_numbers(data.targets))
    scale = size**2 if criterion == "squared_error" else size
    least, examples = max(points)[0] - _gain_rounding(reply) * scale, examples_of(data)
    for _, feature, threshold in (point for point in points if point[0] >= least):
        column = as_numbers([row[feature] for row in data.rows])
        left = frozenset(row for row, value in enumerate(column) if value <= threshold)
        sides = frozenset([left, frozenset(range(len(column))) - left])
        yield by_example(examples, sides, partial(leaf_answers, criterion))


def _gain_rounding(reply: Reply) -> float:
    usual = tolerance.SMALL_SUM_ROUNDING[reply.subject.supports.outputs]
    return max(reply.profile.gain_rounding, usual)


def fits_every_row(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With no limit and no two rows alike, each row gets its own target."""
    reply = subject.fit(data, **parameters)
    expect_answers(reply, data.rows, data.targets)
    expect_a_right_model(reply)


def leaves_are_means(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Whichever splits were taken, each answer is the mean of the rows that get it."""
    reply = subject.fit(data, **parameters)
    if data.schema.labels:
        reply.needed_model()
    else:
        _expect_means(reply, reply.predict(data.rows))
    expect_a_right_model(reply)


def _expect_means(reply: Reply, given: Sequence[Value]) -> None:
    data, groups = reply.data, defaultdict(list)
    for answer, target, weight in zip(given, as_numbers(data.targets), data.weights):
        groups[repr(answer)].append((float(target), weight))
    means = {
        answer: [fsum(y * w for y, w in group) / fsum(w for _, w in group)]
        for answer, group in groups.items()
    }
    most = 2 ** reply.parameters["max_depth"]
    expect(len(means) <= most, f"at most {most} different answers", len(means), "too many leaves")
    expect(len(means) > 1, "a split", "one answer for every row", "too few leaves")
    expect_one_of(reply, [[means[repr(answer)] for answer in given]], given)


def halves_the_values(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On a straight line, the best stump puts the lower half of the values on one side.

    Moving the threshold by k values loses 4 (k / n)**2 of the gain, which float32 may not see.
    """
    reply = subject.fit(data, **parameters)
    given, size = reply.numbers(data.rows), len(data.rows)
    _expect_means(reply, given)
    in_order = [answer for _, answer in sorted(zip(data.rows, given))]
    expect(
        in_order == sorted(given), "one threshold", "answers that fall and rise", "other answers"
    )
    lower = in_order.count(in_order[0])
    is_best = abs(lower - size / 2) <= 0.5 + size * _gain_rounding(reply) ** 0.5
    expect(is_best, f"{size // 2} rows below the threshold", lower, "other answers")
    expect_a_right_model(reply)


def splits_on_bins(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Past its number of bins a backend may miss the best threshold, by what the audit allows."""
    supports = subject.supports
    if supports.largest.values is None:
        raise SkipError("it declares no limit on distinct values")
    unlimited = evolve(supports, largest=evolve(supports.largest, values=None))
    adapter = evolve(subject.adapter, supports=unlimited)
    leaves_are_means(evolve(subject, adapter=adapter), data, parameters)


def answers_a_large_batch(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The table's rows, repeated to fill a batch, get the answers that they get by themselves.

    There are seven, so two rows that are a power of two apart always differ.
    """
    size = parameters["batch"]
    reply = subject.fit(data, **{name: v for name, v in parameters.items() if name != "batch"})
    if reply.function is None:
        raise SkipError("it returns only a model")
    answers = reply.predict(data.rows)
    expect_answers(reply, list(islice(cycle(data.rows), size)), islice(cycle(answers), size))


def passes_an_audit(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The model is right, and the predictions are the model's."""
    reply = subject.fit(data, **parameters)
    reply.needed_model()
    expect_a_right_model(reply)


def every_tree_votes(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On twin features, the answers count the trees that drew each feature.

    If trees repeat after a power of two, then at one tree more than a higher power, every count
    but one is even.
    """
    reply = subject.fit(data, **parameters)
    expect_tree_count(reply)
    counts = twin_counts(reply)
    trees, features = sum(counts), len(counts)
    if _chance_of_at_most_one_odd(features, trees) < FALSE_ALARM:
        has_odd_counts = sum(count % 2 for count in counts) > 1
        expect(has_odd_counts, "independent draws", f"draws that come in pairs: {counts}")
    if reply.model is not None:
        roots = root_features(reply)
        # Eight given trees repeat eight others with a chance of 48**-8.
        for period in range(1, trees - 7):
            repeats = roots[period:] == roots[:-period]
            expect(not repeats, "independent draws", f"trees that repeat after {period}")


def _chance_of_at_most_one_odd(features: int, trees: int) -> float:
    """An upper bound. No pattern of parities is likelier than this sum over 2**features."""
    terms = (comb(features, j) * abs(1 - 2 * j / features) ** trees for j in range(features + 1))
    return float((features + 1) * fsum(terms) / 2**features)


def equal_trees_agree(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Every tree fits every row, and so their vote does."""
    reply = subject.fit(data, **parameters)
    expect_tree_count(reply)
    expect_answers(reply, data.rows[:2], data.targets[:2])


def draws_the_last_row(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Only the last row has a target, so the answer counts its draws: about one for each tree.

    24 bags hold it never, or over 72 times, with a chance below 1e-10.
    """
    (answer,) = subject.fit(data, **parameters).numbers(data.rows[:1])
    trees = parameters["n_estimators"]
    count = answer * len(data.rows) * trees
    expect(0.5 < count < 3 * trees, f"about {trees} draws of the last row", f"{count:.3g}", "bags")


def draws_the_last_feature(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The last feature is the best, so a stump that draws it splits on it.

    Of 63 stumps that each draw a third of the features or more, none does with a chance of 1e-11.
    """
    low, high = subject.fit(data, **parameters).predict(data.rows[:2])
    expect(low != high, "some stump on the last feature", "none")


def every_round_adds(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On two rows, each round removes the same fraction of what is left to fit."""
    reply, (low, high) = subject.fit(data, **parameters), as_numbers(data.targets)
    left = (high - low) / 2 * (1 - parameters["learning_rate"]) ** parameters["n_estimators"]
    expect_answers(reply, data.rows, [low + left, high - left])
    expect_a_clean_audit(reply)
