"""The comparison: have both sides explain the probes and the user's rows, and report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import Any

from purerf.analysis.shap import ShapValues, rows_from, shap_values
from purerf.api import parameters
from purerf.api.datasets import Rows
from purerf.check.comparing.answers import Failure
from purerf.check.comparing.compare import (
    Inputs,
    check_function,
    checked_own_rows,
    checked_tolerance,
    is_float32,
    scope_notes,
)
from purerf.check.comparing.matching import in_float32
from purerf.check.comparing.probes import probes_for
from purerf.check.explaining.diagnosis import Diagnosis, Expectation, Group, Trial
from purerf.check.explaining.replies import Explain, Explainer, Reply
from purerf.check.explaining.report import CODES, ShapMismatch, ShapReport
from purerf.check.explaining.tolerance import Tolerance
from purerf.check.loading import loaded
from purerf.check.report import checked_accept, with_accepted
from purerf.show.words import counted
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row
from purerf.spec.explanations.linear import linear_form
from purerf.spec.tree import leaves

# Explaining a row visits every leaf. By default, the probes times the leaves stay within this.
MOST_VISITS = 10**8


def compare_shap(
    model: object,
    explain: Explain,
    background: Rows | Dataset | None = None,
    *,
    inputs: Inputs = "float64",
    missing: bool | float = True,
    rows: Rows = (),
    tolerance: float | None = None,
    max_probes: int | None = None,
    accept: Mapping[str, str] | None = None,
    **given: Any,
) -> ShapReport:
    """Check that `explain` gives the model's SHAP values, on rows built to test every node.

    `explain` takes a list of tuples, with NaN for a missing number, and returns each row's values
    in a layout that `docs/explanations.md` lists. If it uses a background, give the same one here.
    `max_probes` limits the rows that are built. The other parameters are those of `compare`.

    >>> import purerf as rf
    >>> from purerf import check
    >>> tree = rf.fit_tree(rf.regression([[0], [1]], [5, 7]))
    >>> explain = lambda rows: [[1 if x >= 0.5 else -1] for (x,) in rows]
    >>> [finding.reason for finding in check.compare_shap(tree, explain).findings]
    ['`<` is used for `<=`']
    """
    (model,), rows, missing = loaded([model], rows, missing, given)
    check_function("explain", explain)
    float32_only, absolute = is_float32(inputs), checked_tolerance(tolerance)
    accepted, own = checked_accept(accept, CODES), checked_own_rows(model, rows, missing)
    if background is not None and not isinstance(background, Dataset):
        background = rows_from(model, background)
    shap_values(model, (), background)  # This refuses a bad background before the long work.

    enough = _probe_limit(model, max_probes)
    built = probes_for(model, float32_only, missing=missing, enough=enough)
    own = list(map(in_float32, own)) if float32_only else own
    explainer = Explainer(explain, model.schema, len(linear_form(model).base))
    probes = _accepted_probes(explainer, [probe.row for probe in built.probes])
    ours = shap_values(model, [*own, *probes], background)
    replies = explainer.replies(ours.rows)
    trials = [
        Trial(row, expected, reply, index < len(own))
        for index, (row, expected, reply) in enumerate(zip(ours.rows, ours.values, replies))
        if isinstance(reply, Reply)
    ]

    allowed = Tolerance.of(linear_form(model), ours.values, absolute)
    right, wrong = list[Trial](), list[Trial]()
    for trial in trials:
        (right if allowed.agrees(trial.expected, trial.reply) else wrong).append(trial)
    expectation = Expectation(model, background)
    groups = Diagnosis(expectation, explainer, built.domains, allowed, wrong, right).run()
    findings = [
        *_failures(ours.rows, replies, len(own)),
        *(_mismatch(group, ours, allowed) for group in groups),
        *_wrong_bases(model, right, ours, allowed),
    ]
    findings.sort(key=lambda finding: CODES.index(finding.code))
    return ShapReport(
        findings=with_accepted(findings, accepted),
        unchecked=tuple(_unchecked(replies.count(None), len(built.probes), enough)),
        rows=len(replies) - replies.count(None),
        own_rows=len(own),
        notes=(
            *scope_notes(built.domains[0]),
            *_notes(trials, ours, len(probes) < len(built.probes)),
        ),
        schema=model.schema,
    )


def _probe_limit(model: Model, max_probes: int | None) -> int:
    if max_probes is not None:
        return parameters.whole("max_probes", max_probes, 1)
    return max(100, MOST_VISITS // sum(len(leaves(tree)) for tree in model.trees))


def _accepted_probes(explainer: Explainer, rows: Sequence[Row]) -> Sequence[Row]:
    """Some libraries predict for an infinity and refuse to explain it. That is no wrong value."""
    with_infinity = [row for row in rows if inf in row or -inf in row]
    replies = explainer.replies(with_infinity[:1])
    if not any(isinstance(reply, Failure) and reply.code == "error" for reply in replies):
        return rows
    return [row for row in rows if inf not in row and -inf not in row]


def _failures(
    rows: Sequence[Row], replies: Sequence[Reply | Failure | None], own_count: int
) -> Iterator[ShapMismatch]:
    by_cause: dict[tuple[str, str], dict[int, Failure]] = defaultdict(dict)
    for index, reply in enumerate(replies):
        if isinstance(reply, Failure):
            by_cause[reply.code, reply.reason][index] = reply
    for (code, reason), failures in by_cause.items():
        alone = [index for index, failure in failures.items() if not failure.in_batch]
        simplest = min(alone or failures, key=lambda index: len(repr(rows[index])))
        yield ShapMismatch(
            code=code,
            reason=reason,
            count=len(alone),
            own_rows=sum(index < own_count for index in alone),
            row=rows[simplest] if alone else None,
            given=failures[simplest].message or reason,
        )


def _mismatch(group: Group, ours: ShapValues, allowed: Tolerance) -> ShapMismatch:
    row, expected, reply, _ = group.trials[0]
    _, feature, output = max(allowed.differences(expected, reply))
    return ShapMismatch(
        code=group.cause.code,
        reason=group.cause.reason,
        count=len(group.trials),
        own_rows=sum(trial.own for trial in group.trials),
        row=row,
        feature=feature,
        output=ours.outputs[output],
        expected=expected[feature][output],
        given=reply.values[feature][output],
    )


def _wrong_bases(
    model: Model, right: Sequence[Trial], ours: ShapValues, allowed: Tolerance
) -> Iterator[ShapMismatch]:
    """The rows whose values are right, and whose base value is not."""
    adds_in_float32 = isinstance(model.combination, Sum) and model.combination.float32
    limit = allowed.for_base(ours.base, adds_in_float32)

    def wrong_outputs(trial: Trial) -> list[int]:
        base = trial.reply.base or ()
        return [at for at in range(-len(base), 0) if abs(base[at] - ours.base[at]) > limit]

    if wrong := list(filter(wrong_outputs, right)):
        simplest = min(wrong, key=lambda trial: len(repr(trial.row)))
        output = wrong_outputs(simplest)[-1]
        yield ShapMismatch(
            code="base-value",
            reason="the features' values are right, and the base value is not",
            count=len(wrong),
            own_rows=sum(trial.own for trial in wrong),
            row=simplest.row,
            output=ours.outputs[output],
            expected=ours.base[output],
            given=(simplest.reply.base or ())[output],
        )


def _unchecked(unanswered: int, probe_count: int, enough: int) -> Iterator[str]:
    if unanswered:
        yield f"{counted(unanswered, 'row')} in batches that failed; make it answer them"
    if probe_count >= enough:
        yield (
            f"the nodes beyond the first {counted(enough, 'probe')};"
            " give a larger max_probes, which takes longer"
        )


def _notes(trials: Sequence[Trial], ours: ShapValues, refuses_infinities: bool) -> Iterator[str]:
    if refuses_infinities:
        yield "Not covered: infinities, which the explainer refuses"
    if trials and all(trial.reply.base is None for trial in trials):
        yield "Not covered: the base value, which the explainer did not give"
    if trials and all(len(trial.reply.values[0]) < len(ours.outputs) for trial in trials):
        yield "Not covered: the first class, since the explainer gave only the second"
