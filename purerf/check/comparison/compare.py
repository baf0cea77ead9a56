"""Check that a backend gives a model's predictions."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from attrs import evolve

from purerf.api.datasets import Rows
from purerf.api.workers import Progress
from purerf.backends.adapter import Precision
from purerf.check.arguments import Arguments, checked_arguments
from purerf.check.comparison.arithmetic import Arithmetic, arithmetic_of
from purerf.check.comparison.asking import Replies, ask
from purerf.check.comparison.causes import CODES
from purerf.check.comparison.common_mistakes import hardened
from purerf.check.comparison.margins import with_margin
from purerf.check.comparison.mismatches import (
    ComparisonReport,
    Mismatch,
    MismatchWording,
    comparison_report,
)
from purerf.check.comparison.predictions import Predictions, causes_of, wrong_prediction
from purerf.check.comparison.quantity import UserFunction, partitioned
from purerf.check.each_target import worst_of_targets
from purerf.check.inputs.boxes import as_one_tree
from purerf.check.inputs.domains import Scope
from purerf.check.inputs.probes import Probe, Probes, probes_for
from purerf.check.inputs.values import values_by_feature
from purerf.check.inputs.within import Within
from purerf.check.reference import Reference
from purerf.show.words import counted


def compare(
    model: object,
    predict: UserFunction,
    *,
    inputs: Precision = "float64",
    missing: bool | float = True,
    rows: Rows = (),
    within: Within = None,
    tolerance: float | None = None,
    accept: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **given: Any,
) -> ComparisonReport:
    """Check that `predict` agrees with a model, on rows built to reach and test every node.

    `model` is anything that `backends.load` reads. `predict` takes a list of tuples, with NaN
    for a missing number. For each row it returns a number, class probabilities or a label, or
    else it returns the pair of all labels and all probabilities.

    `inputs="float32"` keeps to values that such a runtime can receive, `missing=False` to rows with
    no missing value, and `within` to the ranges that it gives, as in `bounds`. `rows` are compared
    too, and counted for each finding. If they are a data frame, `predict` takes frames like it.

    `tolerance` is an absolute one, in place of the default. `accept` maps codes of findings to your
    reasons for letting them through. `progress` counts the rows. Any other keywords go to
    `backends.load`, as does a `missing` number.

    This function sends a value that equals the threshold right, where the tree sends it left:

    >>> import purerf as rf
    >>> from purerf import check
    >>> tree = rf.fit_tree(rf.regression([[0], [1]], [5, 7]))
    >>> served = lambda rows: [7 if x >= 0.5 else 5 for (x,) in rows]
    >>> [(finding.code, finding.reason) for finding in check.compare(tree, served).findings]
    [('comparison', '`<` is used for `<=`')]
    """
    arguments = checked_arguments(
        [model],
        given,
        missing=missing,
        inputs=inputs,
        rows=rows,
        within=within,
        sends_rows=True,
        tolerance=tolerance,
        accept=accept,
        codes=CODES,
    )
    return worst_of_targets(arguments, partial(_compared, predict, progress))


def _compared(
    predict: UserFunction, progress: Progress | None, arguments: Arguments
) -> ComparisonReport:
    reference, scope = Reference(arguments.models[0]), arguments.scopes[0]
    function = arguments.for_rows(predict)
    quantity = Predictions(reference, scope, function, Arithmetic(), target=arguments.target)
    built = probes_for(reference, scope)
    replies, findings = ask(quantity, built.probes, arguments.own_rows, progress), []
    if replies.trials and not any(trial.answer.numbers for trial in replies.trials):
        if (more := _probes_for_labels(reference, scope, built)) is None:
            findings.append(LABELS_ONLY)
        elif not replies.timed_out:
            replies = replies.joined(ask(quantity, more))

    arithmetic = arithmetic_of(reference, replies.trials, arguments.tolerance)
    quantity = evolve(quantity, arithmetic=arithmetic)
    right, wrong = partitioned(replies.trials, quantity.is_right)
    wording = MismatchWording("model", "backend", len(arguments.own_rows))
    findings += (
        wrong_prediction(reference, one, wording) for one in causes_of(quantity, wrong, right)
    )
    notes = _label_notes(replies) if reference.schema.labels else ()
    report = comparison_report(
        quantity, arguments, built, replies, findings, _unchecked(built), notes
    )
    return with_margin(report, quantity, replies.trials, arguments.tolerance, reference.unit)


LABELS_ONLY = Mismatch(
    code="labels-only",
    reason="the backend gave only labels, which a fault in one tree seldom changes;"
    " have it return class probabilities",
    certain=False,
)


def _probes_for_labels(reference: Reference, scope: Scope, tried: Probes) -> list[Probe] | None:
    """Probes that reveal a wrong turn by the label alone, or None if there would be too many.

    They are the probes of one tree that gives the model's labels.
    """
    is_one = len(reference.trees) == 1 and reference.link == "identity" and len(reference.base) > 1
    whole = reference if is_one else as_one_tree(reference, values_by_feature(scope))
    if whole is None:
        return None
    found, rows = (
        probes_for(Reference(hardened(whole.model)), scope),
        {one.row for one in tried.probes},
    )
    return [Probe(probe.row) for probe in found.probes if probe.row not in rows]


def _unchecked(built: Probes) -> Iterator[str]:
    if built.abandoned:
        yield (
            f"whether a wrong turn could show at {counted(built.abandoned, 'node')}, where the two"
            " sides nearly always agree; use check.equivalent if the backend's model is a file"
        )


def _label_notes(replies: Replies) -> Iterator[str]:
    answers = [trial.answer for trial in replies.trials]
    if answers and all(answer.label is None for answer in answers):
        yield "Not covered: labels, since the backend gave only class probabilities"
    if answers and all(answer.numbers is None for answer in answers):
        yield "Not covered: class probabilities, since the backend gave only labels"
