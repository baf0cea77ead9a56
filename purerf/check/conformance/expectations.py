"""What many laws expect of a backend: certain answers, a clean audit, a faithful model."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from attrs import evolve

from purerf import tolerance
from purerf.api.fit import fit_forest, fit_tree
from purerf.api.fit_boosted import fit_gradient_boosting, fit_newton_boosting
from purerf.api.imported import with_settings
from purerf.api.options import balanced_weights
from purerf.api.predict import predict
from purerf.api.settings import NAMES
from purerf.api.targets import as_values
from purerf.backends.adapter import BackendFit, ModelKind
from purerf.backends.facts import Facts, with_facts
from purerf.backends.loading import backend_for
from purerf.check.auditing.audit import audit
from purerf.check.case import Case
from purerf.check.comparison.compare import compare
from purerf.check.conformance.subject import Reply
from purerf.check.conformance.violations import (
    InconclusiveError,
    UnsuitableError,
    ViolationError,
    expect,
)
from purerf.fast import fast_search
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.search import Search
from purerf.spec.data import Dataset, Row, Target, Value, as_numbers
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf, preorder

# For each row, the answers that one right model may give.
Allowed: TypeAlias = Sequence[Sequence[Value]]

LONGEST_SHOWN = 12

_FITS: Mapping[ModelKind, BackendFit] = {
    "tree": fit_tree,
    "forest": fit_forest,
    "boosting": fit_gradient_boosting,
    "newton_boosting": fit_newton_boosting,
}
_OF_CHANCE = "unlikely-bags", "unlikely-draws", "unlikely-thresholds"
_METHODS = {"boosting": "residuals", "newton_boosting": "newton"}


def rounding(reply: Reply) -> float:
    """How far rounding may move a predicted number. Longer sums may round more."""
    rows, trees = len(reply.data.rows), reply.parameters.get("n_estimators", 1)
    largest = max(map(abs, as_numbers(reply.data.targets)))
    return tolerance.answer_error(reply.subject.supports.outputs, rows, trees, largest)


def expect_answers(reply: Reply, rows: Sequence[Row], expected: Iterable[Value | Target]) -> None:
    """The backend gives these answers: exactly for labels, and to rounding for numbers."""
    expect_one_of(reply, [[[answer] for answer in as_values([*expected])]], reply.predict(rows))


def expect_one_of(
    reply: Reply, options: Sequence[Allowed], given: Sequence[Value], symptom: str = ""
) -> None:
    """The answers are those of one of the options. If not, the nearest option is shown."""
    error = None if reply.data.schema.labels else rounding(reply)

    def wrong_rows(option: Allowed) -> list[int]:
        return [
            row
            for row, (allowed, answer) in enumerate(zip(option, given, strict=True))
            if answer not in allowed and not _is_near(allowed, answer, error)
        ]

    nearest = min(options, key=lambda option: len(wrong_rows(option)))
    if not (wrong := wrong_rows(nearest)):
        return
    if reply.subject.adapter.accept:
        with suppress(ViolationError, InconclusiveError):
            expect_a_clean_audit(reply)
    expected = [allowed[0] for allowed in nearest]
    symptom = symptom or _symptom(expected, given)
    if len(given) <= LONGEST_SHOWN:
        raise ViolationError(expected, given, symptom)
    raise ViolationError(
        f"{expected[wrong[0]]!r} for row {wrong[0]}",
        f"{given[wrong[0]]!r}; {len(wrong):,} of {len(given):,} answers are wrong",
        symptom,
    )


def _is_near(allowed: Sequence[Value], answer: Value, error: float | None) -> bool:
    if error is None or not isinstance(answer, int | float):
        return False
    return any(abs(number - answer) <= error for number in as_numbers(allowed))


def _symptom(expected: Sequence[Value], given: Sequence[Value]) -> str:
    """A tree that stops early gives too few different answers, and one that goes on too many."""
    surplus = len(set(map(repr, given))) - len(set(expected))
    return "too few leaves" if surplus < 0 else "too many leaves" if surplus else "other answers"


def expect_a_clean_audit(reply: Reply) -> None:
    """If there is a model, its audit passes. An inconclusive audit is no pass, and a case that
    shows only accepted deviations is passed over."""
    if reply.model is None:
        return
    model, accept = _as_asked_for(reply.model, reply), reply.subject.adapter.accept
    report = audit(model, reply.data, profile=reply.profile, accept=accept)
    if report.status == "failed":
        first = next(one for one in report.findings if one.certain and one.accepted is None)
        raise ViolationError("a clean audit", first, first.code)
    # The audit excuses a library's known shortcuts, which are just what the kit is to show.
    shortcuts = [one for one in report.deviations if one.code != "precision-loss"]
    for shortcut in (one for one in shortcuts if one.code not in accept):
        raise ViolationError("a clean audit", shortcut, shortcut.code)
    # Among the kit's many cases, some draws are bound to be a little unlikely.
    uncertain = [
        one.reason for one in report.findings if not one.certain and one.code not in _OF_CHANCE
    ]
    if doubts := [*report.unchecked, *uncertain]:
        raise InconclusiveError(f"the audit is inconclusive: {doubts[0]}")
    if shortcuts or any(one.accepted for one in report.findings):
        raise UnsuitableError("every case shows a deviation that its adapter accepts")


def _as_asked_for(model: Model, reply: Reply) -> Model:
    """A model is held to the parameters that the backend was given, whatever it says of itself.
    One that a library's reader made has that library's own record of them."""
    if backend_for(model) is not None:
        return model
    kind = reply.subject.kind
    settings = {name: value for name, value in reply.parameters.items() if name in NAMES}
    is_bagged = kind == "forest" and reply.parameters.get("bootstrap", True)
    if is_bagged and model.source is not None and source_of(model).bags is None:
        raise InconclusiveError('the audit needs the rows that each tree drew, as "bags"')
    is_per_tree = reply.subject.supports.draws_features == "for each tree"
    if is_per_tree and (count := settings.pop("max_features", None)):
        if source_of(model).subspaces is None:
            raise InconclusiveError('the audit needs the features of each tree, as "subspaces"')
        model = with_facts(model, Facts(subspace_size=count))
    if settings.get("class_weight") == "balanced":
        settings["class_weight"] = balanced_weights(reply.data)
    if model.source is None:
        settings.pop("n_estimators", None)
    return with_settings(model, settings | {"method": _METHODS.get(kind, "cart")})


def reference_for(reply: Reply, search: Search = fast_search) -> Model:
    """purerf's own model of the same case."""
    model: Model = _FITS[reply.subject.kind](reply.data, search=search, **reply.parameters)
    return model


def check_parameters(kind: ModelKind, case: Case) -> None:
    """Raise a `ParameterError` if purerf's own fit refuses them. One tree shows that."""
    one_tree = {"n_estimators": 1} if "n_estimators" in case.parameters else {}
    _FITS[kind](case.data, **case.parameters | one_tree)


def expect_identical(reply: Reply, search: Search = fast_search) -> None:
    """The trees and the predictions are purerf's, to the bit."""
    data, reference = reply.data, reference_for(reply, search)
    if reply.model is not None:
        ours, theirs = (list(map(preorder, one.trees)) for one in (reference, reply.model))
        expect(len(ours) == len(theirs), f"{len(ours)} trees", len(theirs), "other trees")
        for index, pair in enumerate(zip(ours, theirs)):
            for position, (node, given) in enumerate(zip(*pair)):
                if not _is_same_node(node, given):
                    where = f"at node {position} of tree {index}"
                    raise ViolationError(f"{node} {where}", given, "other trees")
    if reply.function is not None:
        answers = reply.predict(data.rows)
        for row, (right, answer) in enumerate(zip(predict(reference, data.rows), answers)):
            expect(answer == right, f"exactly {right!r} for row {row}", answer, "other trees")


def _is_same_node(ours: Leaf | Question, theirs: Leaf | Question) -> bool:
    """A leaf that is handed over may have a count and a cover of 0, for unknown."""
    if isinstance(ours, Leaf) and isinstance(theirs, Leaf):
        theirs = Leaf(theirs.value, theirs.count or ours.count, theirs.cover or ours.cover)
    return ours == theirs


def expect_tree_count(reply: Reply) -> None:
    """If there is a forest, it has as many trees as were asked for."""
    if reply.model is not None:
        wanted, count = reply.parameters["n_estimators"], len(reply.model.trees)
        expect(count == wanted, f"{wanted} trees", count, "another number of trees")


def expect_a_faithful_model(reply: Reply) -> None:
    """If there are both a model and predictions, they agree on rows that test every node."""
    if reply.model is None or reply.function is None:
        return
    supports, labels = reply.subject.supports, reply.data.schema.labels
    if supports.unseen_categories == "stop" and _has_categories(reply.data):
        return  # A model has no way to say that a row stops at a branch.
    model = reply.model
    if supports.unseen_categories == "error":
        model = evolve(model, source=evolve(source_of(model), accepts_unseen_names=False))
    report = compare(
        model,
        partial(_answers_to_probes, reply),
        inputs=supports.inputs,
        missing=bool(supports.missing),
        tolerance=None if labels else rounding(reply),
        accept={"tied-label": "any of the tied classes is right"},
    )
    for finding in (one for one in report.findings if one.certain and not one.accepted):
        if finding.row is None:
            raise ViolationError("the model's predictions", finding.reason, finding.code)
        reply.record([finding.row])
        expected = f"{finding.expected!r} for the row {finding.row}, as the model says"
        raise ViolationError(expected, f"{finding.given!r}: {finding.reason}", finding.code)


def _has_categories(data: Dataset) -> bool:
    return any(feature.kind == "categorical" for feature in data.schema.features)


def _answers_to_probes(reply: Reply, probes: Sequence[Row]) -> list[Value]:
    """A probe has NaN for a missing number, where the backend expects None."""
    answers = reply.predict([tuple(None if v != v else v for v in row) for row in probes])
    return [reply.labels_in_model.get(answer, answer) for answer in answers]
