"""The comparison: probe the backend, and report what differs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from attrs import evolve

from purerf.api import parameters
from purerf.api.datasets import Rows
from purerf.api.predict import plain_rows
from purerf.check.comparing.answers import Backend, Predict
from purerf.check.comparing.causes import CODES, LABELS_ONLY
from purerf.check.comparing.cells import one_tree, values_of
from purerf.check.comparing.diagnosis import diagnose
from purerf.check.comparing.domain import Domain
from purerf.check.comparing.matching import Failed, Judge, Replies, ask
from purerf.check.comparing.probes import Probe, Probes, probes_for
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.report import (
    CompareReport,
    Mismatch,
    failure_of,
    in_code_order,
    mismatch_of,
)
from purerf.check.comparing.suspects import hardened
from purerf.check.loading import loaded
from purerf.check.report import checked_accept, with_accepted
from purerf.show.words import counted
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Row
from purerf.spec.predict import Vote
from purerf.spec.support.errors import ParameterError

Inputs = Literal["float64", "float32"]


def compare(
    model: object,
    predict: Predict,
    *,
    inputs: Inputs = "float64",
    missing: bool | float = True,
    rows: Rows = (),
    tolerance: float | None = None,
    accept: Mapping[str, str] | None = None,
    **given: Any,
) -> CompareReport:
    """Check that `predict` agrees with a model, on rows built to reach and test every node.

    `model` is anything that `backends.load` reads. `predict` takes a list of tuples, with NaN
    for a missing number. For each row it returns a number, class probabilities or a label, or
    else it returns the pair of all labels and all probabilities.

    `inputs="float32"` keeps to values that such a runtime can receive, and `missing=False` to rows
    with no missing value. `rows` are compared too, and counted for each finding. `tolerance` is
    an absolute one, in place of the default. `accept` maps codes of findings to your reasons for
    letting them through. Any other keywords go to `backends.load`, as does a `missing` number.

    This function sends a value that equals the threshold right, where the tree sends it left:

    >>> import purerf as rf
    >>> from purerf import check
    >>> tree = rf.fit_tree(rf.regression([[0], [1]], [5, 7]))
    >>> served = lambda rows: [7 if x >= 0.5 else 5 for (x,) in rows]
    >>> [(finding.code, finding.reason) for finding in check.compare(tree, served).findings]
    [('comparison', '`<` is used for `<=`')]
    """
    (model,), rows, missing = loaded([model], rows, missing, given)
    check_function("predict", predict)
    float32_only, limit = is_float32(inputs), checked_tolerance(tolerance)
    accepted, own = checked_accept(accept, CODES), checked_own_rows(model, rows, missing)
    reference, backend = Reference(model), Backend(predict, model.schema)
    built = probes_for(model, float32_only, missing=missing)
    replies = ask(reference, backend, built.domains, built.probes, own)
    doubts = []
    if replies.trials and not any(trial.answer.output for trial in replies.trials):
        if (more := _probes_for_labels(reference, built)) is None:
            doubts = [Mismatch(code=LABELS_ONLY.code, reason=LABELS_ONLY.reason, certain=False)]
        elif not replies.failed or replies.failed[-1].failure.code != "timeout":
            replies = replies.joined(ask(reference, backend, built.domains, more))
    findings = [*_findings(reference, backend, built.domains, replies, limit), *doubts]
    return CompareReport(
        findings=with_accepted(in_code_order(findings), accepted),
        unchecked=tuple(_unchecked(built, replies)),
        rows=len(replies.trials) + sum(not one.failure.in_batch for one in replies.failed),
        own_rows=len(own),
        nodes=built.nodes,
        reached=built.reached,
        notes=(*scope_notes(built.domains[0]), *_label_notes(model, replies)),
        schema=model.schema,
    )


def check_function(name: str, function: object) -> None:
    if not callable(function):
        kind = type(function).__name__
        raise ParameterError(f"{name} must be a function of a list of rows, not a {kind}")


def is_float32(inputs: Inputs) -> bool:
    return parameters.one_of("inputs", inputs, ("float64", "float32")) == "float32"


def checked_tolerance(tolerance: object) -> float | None:
    return None if tolerance is None else parameters.not_negative("tolerance", tolerance)


def checked_own_rows(model: Model, rows: Rows, missing: bool) -> list[Row]:
    """The user's rows, which must not contradict `missing=False`."""
    own = plain_rows(model, rows)
    for index, row in enumerate(own):
        if None in row and not missing:
            name = model.schema.names[row.index(None)]
            raise ParameterError(
                f"inputs are said never to be missing, but row {index} has no value for {name!r}"
            )
    return own


def _probes_for_labels(reference: Reference, built: Probes) -> list[Probe] | None:
    """Probes that reveal a wrong turn by the label alone, or None if there would be too many.

    They are the probes of one tree that gives the model's labels.
    """
    if len(reference.trees) == 1 and reference.link == "identity" and len(reference.base) > 1:
        whole = reference
    elif tree := one_tree(reference, values_of(built.domains)):
        whole = Reference(evolve(reference.model, trees=(tree,), combination=Vote()))
    else:
        return None
    domain, tried = built.domains[0], {probe.row for probe in built.probes}
    found = probes_for(hardened(whole).model, domain.float32_only, missing=domain.missing)
    return [Probe(probe.row) for probe in found.probes if probe.row not in tried]


def _findings(
    reference: Reference,
    backend: Backend,
    domains: Sequence[Domain],
    replies: Replies,
    tolerance: float | None,
) -> Iterator[Mismatch]:
    failures: dict[tuple[str, str], list[Failed]] = defaultdict(list)
    for one in replies.failed:
        failures[one.failure.code, one.failure.reason].append(one)
    for failed in failures.values():
        yield failure_of(reference.schema, failed)
    judge = Judge.of(reference, replies.trials, tolerance)
    wrong, right = judge.divided(reference, replies.trials)
    for group in diagnose(reference, backend, domains, judge, wrong, right):
        yield mismatch_of(reference, group)


def _unchecked(built: Probes, replies: Replies) -> Iterator[str]:
    if replies.unanswered:
        yield f"{counted(replies.unanswered, 'row')} in batches that failed; make it answer them"
    if built.abandoned:
        yield (
            f"whether a wrong turn could show at {counted(built.abandoned, 'node')}, where the two"
            " sides nearly always agree; use check.equivalent if the backend's model is a file"
        )


def scope_notes(domain: Domain) -> Iterator[str]:
    """The inputs that a check leaves out."""
    if not domain.source.accepts_missing:
        yield "Not covered: missing values, which the model's library refuses"
    elif not domain.missing:
        yield "Not covered: missing values"
    if domain.float32_only:
        yield "Not covered: inputs that float32 cannot hold"


def _label_notes(model: Model, replies: Replies) -> Iterator[str]:
    answers = [trial.answer for trial in replies.trials]
    if model.schema.labels and answers:
        if all(answer.label is None for answer in answers):
            yield "Not covered: labels, since the backend gave only class probabilities"
        if all(answer.output is None for answer in answers):
            yield "Not covered: class probabilities, since the backend gave only labels"
