"""Check that an explainer gives a model's SHAP values."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

from attrs import evolve

from purerf.analysis.shap import rows_from, shap_values
from purerf.api.datasets import Rows
from purerf.api.parameters import whole
from purerf.api.workers import Progress
from purerf.backends.adapter import Precision
from purerf.check.arguments import Arguments, checked_arguments
from purerf.check.comparison.asking import RAISES, Replies, ask
from purerf.check.comparison.causes import CODES
from purerf.check.comparison.diagnosis import Diagnosed
from purerf.check.comparison.margins import with_margin
from purerf.check.comparison.mismatches import (
    ComparisonReport,
    Mismatch,
    MismatchWording,
    comparison_report,
    mismatch_of,
)
from purerf.check.comparison.quantity import Trial, UserFunction, partitioned
from purerf.check.comparison.shap_values import Explanations, shap_causes_of
from purerf.check.each_target import worst_of_targets
from purerf.check.inputs.domains import with_value
from purerf.check.inputs.probes import Probe, Probes, probes_for
from purerf.check.inputs.shared_probes import shared_probes
from purerf.check.inputs.within import Within
from purerf.check.reference import Reference
from purerf.show.words import counted, printable
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row
from purerf.spec.tree import leaves

# Explaining a row visits every leaf. By default, the probes times the leaves stay within this.
MOST_VISITS = 10**8

# With more nodes than this, probes are first shared among them.
FEW_NODES = 1000


def compare_shap(
    model: object,
    explain: UserFunction,
    background: Rows | Dataset | None = None,
    *,
    inputs: Precision = "float64",
    missing: bool | float = True,
    rows: Rows = (),
    within: Within = None,
    tolerance: float | None = None,
    max_probes: int | None = None,
    accept: Mapping[str, str] | None = None,
    progress: Progress | None = None,
    **given: Any,
) -> ComparisonReport:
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
    if background is not None and not isinstance(background, Dataset):
        background = rows_from(arguments.models[0], background)
    return worst_of_targets(
        arguments, partial(_compared, explain, background, max_probes, progress)
    )


def _compared(
    explain: UserFunction,
    background: Sequence[Row] | Dataset | None,
    max_probes: int | None,
    progress: Progress | None,
    arguments: Arguments,
) -> ComparisonReport:
    reference, scope = Reference(arguments.models[0]), arguments.scopes[0]
    blank = shap_values(reference.model, (), background)  # It has the base values and the names.
    quantity = Explanations(
        reference,
        scope,
        arguments.for_rows(explain),
        background,
        blank.base,
        arguments.tolerance,
        target=arguments.target,
    )

    enough = _probe_limit(reference.model, max_probes)
    has_infinities = _takes_infinities(quantity)
    built, replies, is_whole = _tested(
        quantity, enough, arguments.own_rows, progress, has_infinities=has_infinities
    )
    quantity = quantity.calibrated(replies.trials)
    wording = MismatchWording("purerf", "theirs", len(arguments.own_rows))
    causes = shap_causes_of(quantity, replies.trials)
    findings = [_wrong_value(quantity, found, wording, blank.outputs) for found in causes]

    unchecked, notes = [], list(_notes(quantity, replies.trials))
    if not is_whole:
        unchecked.append(
            f"the nodes beyond the first {counted(enough, 'probe')};"
            " give a larger max_probes, which takes longer"
        )
    if not has_infinities:
        notes.insert(0, "Not covered: infinities, which the explainer refuses")
    report = comparison_report(quantity, arguments, built, replies, findings, unchecked, notes)
    return with_margin(report, quantity, replies.trials, arguments.tolerance, "a SHAP value")


def _probe_limit(model: Model, max_probes: int | None) -> int:
    if max_probes is not None:
        return whole("max_probes", max_probes, 1)
    return max(100, MOST_VISITS // sum(len(leaves(tree)) for tree in model.trees))


def _takes_infinities(quantity: Explanations) -> bool:
    """Some libraries predict for an infinity and refuse to explain it. That is no wrong value."""
    domains = quantity.scope.domains
    usual = tuple(domain.usual for domain in domains)
    rows = [
        with_value(usual, at, x)
        for at, one in enumerate(domains)
        for x in (inf, -inf)
        if one.is_numeric and one.accepts(x)
    ]
    failures = ask(quantity, map(Probe, rows[:1])).failures
    return not any(failure.cause.reason.startswith(RAISES) for _, failure in failures)


def _tested(
    quantity: Explanations,
    enough: int,
    own_rows: Sequence[Row],
    progress: Progress | None,
    *,
    has_infinities: bool,
) -> tuple[Probes, Replies, bool]:
    """The probes, the replies to them, and whether they were enough to test every node."""

    def replies_to(built: Probes) -> Replies:
        taken = [one for one in built.probes if has_infinities or {inf, -inf}.isdisjoint(one.row)]
        return ask(quantity, taken, own_rows, progress)

    reference, scope, suspects, wrong = quantity.reference, quantity.scope, None, Replies()
    is_large = sum(map(len, reference.nodes)) > FEW_NODES
    if is_large and (
        shared := shared_probes(reference, scope, enough, has_infinities=has_infinities)
    ):
        replies = replies_to(shared)
        right, others = partitioned(replies.trials, quantity.calibrated(replies.trials).is_right)
        if replies.timed_out or not (others or replies.failures):
            return shared, replies, True
        passed, wrong = (
            {id(trial.row) for trial in right},
            _of_shared(replies._replace(trials=others)),
        )
        suspects = {one for row in shared.tested.keys() - passed for one in shared.tested[row]}
    built = probes_for(reference, scope, enough, suspects)
    replies = replies_to(built)
    # A fault may need several nodes at once, so the wrong answers to shared rows still count.
    return built, replies.joined(wrong), len(built.probes) < enough


def _of_shared(replies: Replies) -> Replies:
    """The replies to rows that test nodes, each as a row that tests no one node.

    The other rows are asked about again.
    """
    trials = [one._replace(probe=Probe(one.row)) for one in replies.trials if one.probe.tree >= 0]
    return Replies(trials, [one for one in replies.failures if one[0].probe.tree >= 0])


def _wrong_value(
    quantity: Explanations, found: Diagnosed, wording: MismatchWording, outputs: Sequence[str]
) -> Mismatch:
    """The finding shows the value that is furthest off, or else the base value."""
    schema, (given, _, base) = quantity.reference.schema, found.example.answer
    (expected,) = quantity.expected([Probe(found.example.row)])
    feature: int | None = None
    if errors := quantity.differences(found.example.expecting(expected)):
        at = max(errors, key=errors.__getitem__)
        (output, feature), sides = (
            divmod(at, len(schema.features)),
            (expected[at], (given or ())[at]),
        )
    else:
        output = quantity.wrong_bases(found.example)[-1]
        sides = quantity.base[output], (base or ())[output]
    name = "the base" if feature is None else schema.names[feature]
    if schema.labels:
        name += f", for class {outputs[output]}"
    finding = mismatch_of(quantity.reference, found, wording, *sides, feature)
    row, *others = finding.details
    details = row, ("value of", printable(name)), *others
    return evolve(finding, output=outputs[output], details=details)


def _notes(quantity: Explanations, trials: Sequence[Trial]) -> Iterator[str]:
    if trials and all(trial.answer.base is None for trial in trials):
        yield "Not covered: the base value, which the explainer did not give"
    if trials and all(len(trial.answer.numbers or ()) < len(trial.expected) for trial in trials):
        yield "Not covered: the first class, since the explainer gave only the second"
