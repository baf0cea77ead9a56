"""The ladder of sizes for one tree: laws whose cases grow past each power of two.

A model is audited at every size. Predictions are held to the one right answer that most of the
tables have, and on the others to what is true of every right tree.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice
from math import fsum

from attrs import evolve

from purerf.api.predict import predict
from purerf.check.kit import ladder_tables as tables
from purerf.check.kit.expectations import (
    expect_a_clean_audit,
    expect_a_faithful_model,
    expect_answers,
    expect_identical,
    expect_one_of,
    reference_for,
)
from purerf.check.kit.ladder import around_powers
from purerf.check.kit.law import Ladder, Law, Parameters, SkipError, expect
from purerf.check.kit.subject import Fitted, Subject
from purerf.spec.data import Dataset, Value

# The probes of a larger tree would take long, and its training rows reach every leaf anyway.
MOST_PROBED_LEAVES = 300


def expect_a_right_model(fitted: Fitted) -> None:
    """Whatever can be checked on any table, however its splits tie."""
    expect_a_clean_audit(fitted)
    if fitted.subject.supports.identical:
        expect_identical(fitted)
    if "max_depth" in fitted.parameters or len(fitted.data.rows) <= MOST_PROBED_LEAVES:
        expect_a_faithful_model(fitted)


def gives_the_only_right_answers(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """The table has no tie that matters, so the answers on its rows are purerf's."""
    fitted = subject.fit(data, **parameters)
    expect_answers(fitted, data.rows, predict(reference_for(fitted), data.rows))
    expect_a_right_model(fitted)


def fits_every_row(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """With no limit and no two rows alike, each row gets its own target."""
    fitted = subject.fit(data, **parameters)
    expect_answers(fitted, data.rows, data.targets)
    expect_a_right_model(fitted)


def leaves_are_means(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """Whichever splits were taken, each answer is the mean of the rows that get it."""
    fitted = subject.fit(data, **parameters)
    if data.schema.labels:
        fitted.needed_model()
    else:
        _expect_means(fitted, fitted.predict(data.rows))
    expect_a_right_model(fitted)


def _expect_means(fitted: Fitted, given: Sequence[Value]) -> None:
    data, groups = fitted.data, defaultdict(list)
    for answer, target, weight in zip(given, data.targets, data.weights):
        groups[repr(answer)].append((float(target), weight))
    means = {
        answer: [fsum(y * w for y, w in group) / fsum(w for _, w in group)]
        for answer, group in groups.items()
    }
    most = 2 ** fitted.parameters["max_depth"]
    expect(len(means) <= most, f"at most {most} different answers", len(means), "too many leaves")
    expect(len(means) > 1, "a split", "one answer for every row", "too few leaves")
    expect_one_of(fitted, [[means[repr(answer)] for answer in given]], given)


def halves_the_values(subject: Subject, data: Dataset, parameters: Parameters) -> None:
    """On a straight line, the best stump puts the lower half of the values on one side.

    Moving the threshold by k values loses 4 (k / n)**2 of the gain, which float32 may not see.
    """
    fitted = subject.fit(data, **parameters)
    given, size = fitted.predict(data.rows), len(data.rows)
    _expect_means(fitted, given)
    in_order = [answer for _, answer in sorted(zip(data.rows, given))]
    expect(
        in_order == sorted(given), "one threshold", "answers that fall and rise", "other answers"
    )
    rounding = max(fitted.profile.gain_rounding, 1e-6 * (subject.supports.outputs == "float32"))
    lower = in_order.count(in_order[0])
    is_best = abs(lower - size / 2) <= 0.5 + size * rounding**0.5
    expect(is_best, f"{size // 2} rows below the threshold", lower, "other answers")
    expect_a_right_model(fitted)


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
    fitted = subject.fit(data, **{name: v for name, v in parameters.items() if name != "batch"})
    if fitted.function is None:
        raise SkipError("it returns only a model")
    answers = fitted.predict(data.rows)
    expect_answers(fitted, list(islice(cycle(data.rows), size)), islice(cycle(answers), size))


# Past a thousand, fewer sizes are tried. A fault that begins between two of them is still there
# at the next, and is then traced back to where it begins.
BATCHES = [*around_powers(16, 1024), 4097]
SOME_ROWS = [*around_powers(16, 512), 1025, 4097]
ROWS = [*around_powers(16, 1024), 4097, 16385, 65536, 65537]
UP_TO_257 = around_powers(8, 256)

LAWS = [
    Law(
        "large_batches",
        "A row gets the same answer in a batch of any size.",
        answers_a_large_batch,
        Ladder("batch", BATCHES, tables.seven_rows),
    ),
    Law(
        "many_rows",
        "Every row counts in a stump, negative numbers are in order, and the two zeros are one.",
        gives_the_only_right_answers,
        Ladder("rows", ROWS, tables.signed_rows),
    ),
    Law(
        "the_last_row_decides",
        "One last row of another class is split off, however many come before it.",
        gives_the_only_right_answers,
        Ladder("rows", ROWS, tables.lone_last_row),
    ),
    Law(
        "large_leaf_limits",
        "A leaf limit of half the rows holds to the row.",
        gives_the_only_right_answers,
        Ladder("rows", SOME_ROWS, tables.half_in_each_leaf),
    ),
    Law(
        "many_values",
        "Every threshold is tried, however many values a feature has.",
        halves_the_values,
        Ladder("values", [*SOME_ROWS, 65537], tables.distinct_values),
    ),
    Law(
        "many_binned_values",
        "With more values than bins, a stump still takes a good split and has right leaves.",
        splits_on_bins,
        Ladder("rows", [257, 1025, 4097], tables.distinct_values),
    ),
    Law(
        "many_mixed_rows",
        "A tree on a noisy table with weights, missing values and categories is right.",
        leaves_are_means,
        Ladder("rows", SOME_ROWS, tables.mixed_columns),
    ),
    Law(
        "many_features",
        "The last feature is searched, however many come before it.",
        gives_the_only_right_answers,
        Ladder("features", UP_TO_257, tables.wide_rows),
    ),
    Law(
        "many_classes",
        "The last class is counted and predicted, however many come before it.",
        gives_the_only_right_answers,
        Ladder("classes", UP_TO_257, tables.many_classes),
    ),
    Law(
        "many_categories",
        "The last category goes its own way, however many come before it.",
        gives_the_only_right_answers,
        Ladder("categories", UP_TO_257, tables.many_categories),
    ),
    Law(
        "deep_trees",
        "A tree with no limit grows as deep as its rows need.",
        fits_every_row,
        Ladder("depth", around_powers(8, 128), tables.chain),
    ),
    Law(
        "many_nodes",
        "A tree with no limit has as many nodes as its rows need.",
        fits_every_row,
        Ladder("nodes", [15, 17, 255, 257, 1025, 4097, 65537], tables.grid),
    ),
]
