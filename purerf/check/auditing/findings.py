"""Turn the judgement on a node into a finding that a person can read."""

from typing import NamedTuple

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.judgement import Judgement
from purerf.check.auditing.places import Place
from purerf.check.auditing.report import AuditFinding
from purerf.check.auditing.views import View
from purerf.fast import Split
from purerf.show.words import condition
from purerf.spec.questions import AtMost, Question
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import finite_float


class Judged(NamedTuple):
    """A judgement, with the node that it is about. A leaf has no split."""

    position: int
    judgement: Judgement
    place: Place
    split: Split | None


def finding_of(judged: Judged) -> AuditFinding:
    """Both of its gains are the definition's, even where a library has its own formula."""
    position, judgement, place, split = judged
    schema, better = place.context.plan.data.schema, judgement.better
    path = [condition(schema, one.question, one.is_left) for one in place.lineage() if one.question]
    return AuditFinding(
        code=judgement.code if judgement.verdict == "wrong" else "precision-loss",
        reason=judgement.reason,
        verdict=judgement.verdict,
        tree=place.context.task.index,
        node=position,
        path=tuple(reversed(path)),
        rows=tuple(sorted(set(place.node.rows))),
        chosen=condition(schema, split.question) if split else "a leaf",
        chosen_gain=_gain(place, split),
        better=better and condition(schema, _centred(place, better.question)),
        better_gain=better and _gain(place, place.split(better.question)),
        lost=finite_float(judgement.lost),
    )


def _gain(place: Place, split: Split | None) -> float:
    if split is None or not split.left.rows or not split.right.rows:
        return 0.0
    return finite_float(Alternatives(place).gain(split, View.DEFINITION))


def _centred(place: Place, question: Question) -> Question:
    """The same division of the rows in its plainest form, which a bin's edge may not be."""
    neighbours = isinstance(question, AtMost) and place.neighbours(place.split(question))
    if not isinstance(question, AtMost) or not neighbours:
        return question
    missing_left = question.missing_left and None in place.values(question.feature)
    return AtMost(question.feature, threshold_between(*neighbours, "midpoint"), missing_left)
