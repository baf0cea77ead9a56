"""From thousands of mismatches to a few findings: one for each likely cause."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import isnan
from typing import TypeAlias, TypeVar

from purerf.check.comparing import causes
from purerf.check.comparing.causes import LEAF_OR_BRANCH, NEAR_A_THRESHOLD, ORDINARY, Cause, Pair
from purerf.check.comparing.matching import distance
from purerf.check.comparing.probes import Probe
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.report import Finding
from purerf.check.comparing.values import Domain, are_beside
from purerf.show.words import condition
from purerf.spec.data import Schema, Value
from purerf.spec.predict import answer
from purerf.spec.questions import AtMost
from purerf.spec.tree import Leaf

Item = TypeVar("Item")
Groups: TypeAlias = dict[Cause, list[Pair]]

# A cause is worked out from about so many of its rows.
EVIDENCE = 200


def findings_of(
    reference: Reference, domains: list[Domain], pairs: list[Pair], wrong: list[Pair]
) -> tuple[Finding, ...]:
    """Those that ordinary rows meet come first."""
    failures: Groups = defaultdict(list)
    groups: Groups = defaultdict(list)
    for pair in wrong:
        probe, special = _suspect(reference, domains, pair.probe)
        pair = pair._replace(probe=probe)
        if pair.answer.failure or any(map(isnan, pair.answer.output or ())):
            words = pair.answer.failure.partition(":")[0] or "it answers NaN"
            failures[Cause(ORDINARY, words)].append(pair)
        else:
            groups[_of_label(reference, pair, special) or special or LEAF_OR_BRANCH].append(pair)
    groups = _by_slip(reference, domains, pairs, _by_the_whole(reference, domains, pairs, groups))
    every = failures | groups
    return tuple(_finding(reference, cause, every[cause]) for cause in sorted(every))


def _suspect(
    reference: Reference, domains: list[Domain], probe: Probe
) -> tuple[Probe, Cause | None]:
    """The node where a row's value is special, trying the probe's own first, and in what way."""
    if probe.control and (own := causes.of_value(domains[probe.feature], probe.row[probe.feature])):
        return probe, own
    special = [causes.of_value(domain, value) for domain, value in zip(domains, probe.row)]
    suspects = []
    for tree, node, question in reference.questions(probe.row) if any(special) else ():
        suspect = Probe(probe.row, tree, node, question.feature)
        beside, cause = _boundary(reference, suspect), special[question.feature]
        if cause and (beside or cause != NEAR_A_THRESHOLD):
            suspects.append((not beside, cause, suspect))
    if not suspects:
        return probe, None
    _, cause, suspect = min(suspects, key=lambda one: one[:2])
    return suspect, cause


def _of_label(reference: Reference, pair: Pair, special: Cause | None) -> Cause | None:
    """A cause that lies in the label alone, if there is one."""
    if pair.answer.label is None:
        return None
    tolerance = reference.tolerance(reference.values(pair.probe.row), pair.expected)
    highest = sorted(pair.expected)[-2:]
    tied = len(highest) == 2 and highest[1] - highest[0] <= 2 * tolerance
    shares_agree = pair.answer.output and distance(pair.expected, pair.answer.output) <= tolerance
    if tied and (shares_agree or not (pair.answer.output or special)):
        return Cause(ORDINARY, "a tied vote goes to another label")
    return Cause(ORDINARY, "the label does not follow from the shares") if shares_agree else None


def _by_the_whole(
    reference: Reference, domains: list[Domain], pairs: list[Pair], groups: Groups
) -> Groups:
    """Look closer at the mismatches on ordinary rows."""
    if not (ordinary := groups.pop(LEAF_OR_BRANCH, None)):
        return groups
    everywhere = len(ordinary) + sum(map(len, groups.values())) >= 0.9 * len(pairs)
    if whole := causes.of_the_whole(reference, _some(ordinary), everywhere):
        # It changes most answers, so no other cause can be told apart from it.
        others = [pair for group in groups.values() for pair in group]
        return {whole: [pair._replace(probe=Probe(pair.probe.row)) for pair in ordinary + others]}
    asked_about = {pair.probe.feature for pair in ordinary}
    if all(
        feature >= 0 and domains[feature].feature.kind != "numeric"
        for feature in asked_about - {-1} or {-1}
    ):
        return groups | {Cause(ORDINARY, "a known category goes to the other side"): ordinary}
    return groups | {LEAF_OR_BRANCH: ordinary}


def _by_slip(
    reference: Reference, domains: list[Domain], pairs: list[Pair], groups: Groups
) -> Groups:
    """Look closer at the mismatches beside a threshold."""
    if not (near := groups.pop(NEAR_A_THRESHOLD, None)):
        return groups
    failed = {pair.probe.row for pair in near}
    boundaries = ((_boundary(reference, pair.probe), pair.probe.row in failed) for pair in pairs)
    cases = [(*boundary, wrong) for boundary, wrong in boundaries if boundary]
    cause_of = causes.of_boundaries(cases, domains[0].source)
    for pair in near:
        boundary = _boundary(reference, pair.probe)
        groups.setdefault(cause_of(*boundary) if boundary else NEAR_A_THRESHOLD, []).append(pair)
    return groups


def _boundary(reference: Reference, probe: Probe) -> tuple[float, float] | None:
    """A probe's threshold and its value, if they are side by side."""
    question = reference.trees[probe.tree][0][probe.node] if probe.tree >= 0 else None
    value = probe.row[probe.feature]
    if isinstance(question, AtMost) and value is not None and are_beside(value, question.threshold):
        return question.threshold, value
    return None


def _some(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: max(1, len(items) // EVIDENCE)]


def _finding(reference: Reference, cause: Cause, group: list[Pair]) -> Finding:
    schema = reference.model.schema
    simplest = min(group, key=lambda pair: (None in pair.probe.row, len(repr(pair.probe.row))))
    probe, (expected, given) = simplest.probe, _both_answers(schema, simplest)
    tree, node = _common_node(reference, group) if cause == LEAF_OR_BRANCH else probe[1:3]
    if tree < 0:
        return Finding(cause.words, len(group), probe.row, expected, given)
    at = reference.trees[tree][0][node]
    question = "a leaf" if isinstance(at, Leaf) else condition(schema, at)
    feature = None if isinstance(at, Leaf) else at.feature
    return Finding(
        cause.words, len(group), probe.row, expected, given, tree, node, question, feature
    )


def _both_answers(schema: Schema, pair: Pair) -> tuple[Value, Value]:
    """The model's, in the form that the backend's has."""
    ours, (output, label, failure) = answer(schema, pair.expected), pair.answer
    if output is None:
        return ours, failure or label
    if not schema.labels:
        return ours, output[0]
    return (pair.expected, output) if label is None else ((ours, pair.expected), (label, output))


def _common_node(reference: Reference, group: Sequence[Pair]) -> tuple[int, int]:
    """In some tree, the deepest node that all these rows pass.

    The likeliest tree is one where a wrong turn there gives the backend's answer, or else where
    that node is a leaf, or else the one that most of the probes were for.
    """
    rows, aimed = [pair.probe.row for pair in _some(group)], Counter(p.probe.tree for p in group)
    (probe, expected, given), trees = group[0], range(len(reference.trees))
    deepest = [
        max(set.intersection(*({*reference.path(row, tree)} for row in rows))) for tree in trees
    ]
    values = reference.values(probe.row)

    def likelihood(tree: int) -> tuple[bool, bool, int]:
        turned = reference.turned(probe.row, values, tree, deepest[tree])
        explains = given.output and 8 * distance(turned, given.output) < distance(
            expected, given.output
        )
        return (
            bool(explains),
            isinstance(reference.trees[tree][0][deepest[tree]], Leaf),
            aimed[tree],
        )

    tree = max(trees, key=likelihood)
    return tree, deepest[tree]
