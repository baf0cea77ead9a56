"""Turn the judgement on a node into a finding that a person can read."""

from collections.abc import Iterator

from attrs import evolve

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.judgement import Judgement
from purerf.check.auditing.nodes import AuditedNode, Visit
from purerf.check.auditing.report import A_LEAF, AuditFinding
from purerf.fast import NodeSplit
from purerf.show.words import condition
from purerf.spec.questions import AtMost, Question
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import finite_float


def finding_of(visit: Visit, judgement: Judgement) -> AuditFinding:
    """Both of its gains are those of `View.BASELINE`."""
    node, split, schema = visit.node, visit.split, visit.node.context.schema
    path = [
        condition(schema, one.question, yes=one.is_left) for one in node.lineage() if one.question
    ]
    better = judgement.better and node.split(judgement.better.question)
    is_named = judgement.verdict == "wrong" or judgement.view == View.SHORTCUTS
    finding = AuditFinding(
        code=judgement.code if is_named else "precision-loss",
        reason=judgement.reason,
        verdict=judgement.verdict,
        tree=node.context.task.index,
        node=visit.position,
        path=tuple(reversed(path)),
        rows=tuple(sorted(set(node.rows))),
        chosen=condition(schema, split.question) if split else A_LEAF,
        chosen_gain=_gain(node, split),
        better=better and condition(schema, _centred(node, better)),
        better_gain=better and _gain(node, better),
        lost=finite_float(judgement.lost),
    )
    return evolve(finding, details=tuple(_details(finding)))


def _details(finding: AuditFinding) -> Iterator[tuple[str, str]]:
    rows = ", ".join(map(str, finding.rows[:10]))
    yield "where", "; ".join(finding.path) or "the root"
    yield "rows", f"{rows}, ..." if len(finding.rows) > 10 else rows or "none"
    yield "chosen", f"{finding.chosen}, gaining {finding.chosen_gain:.9g}"
    if finding.better:
        yield "better", f"{finding.better}, gaining {finding.better_gain:.9g}"


def _gain(node: AuditedNode, split: NodeSplit | None) -> float:
    if split is None or not split.left.rows or not split.right.rows:
        return 0.0
    return finite_float(Alternatives(node).gain(split))


def _centred(node: AuditedNode, split: NodeSplit) -> Question:
    """The same division of the rows in its plainest form, which a bin's edge may not be."""
    question = split.question
    if not isinstance(question, AtMost) or not (neighbours := node.neighbours(split)):
        return question
    missing_left = question.missing_left and None in node.values(question.feature)
    return AtMost(question.feature, threshold_between(*neighbours, "midpoint"), missing_left)
