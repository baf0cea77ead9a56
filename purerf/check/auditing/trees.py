"""The audit of one tree."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import nlargest
from itertools import starmap
from math import fsum

from attrs import evolve, field, frozen

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.findings import finding_of
from purerf.check.auditing.judgement import OPTIMAL, Judgement, gravest, wrong
from purerf.check.auditing.leaves import expected_leaves, judge_size, judge_value
from purerf.check.auditing.limits import judge_question, judge_sides, judge_worth
from purerf.check.auditing.nodes import AuditedNode, ExpectedLeaf, Visit, visits_from
from purerf.check.auditing.patterns import LeafValue, Pattern, pattern_of
from purerf.check.auditing.pruning_and_order import TreeGains, tree_gains
from purerf.check.auditing.report import KEPT, AuditFinding, Verdict, first_of_each_code
from purerf.check.auditing.scoring import root_of
from purerf.check.auditing.splits import judge_split
from purerf.check.auditing.stops import judge_stop, stop_rule
from purerf.check.auditing.trials import DrawTrial, TriedNodes, branch_trials, leaf_trials
from purerf.fast import NodeSplit
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.tree import Branch, Leaf

# A rounded leaf is listed only if it costs more than this fraction of the gain at stake.
_NOTEWORTHY = Fraction(1, 10**9)


@frozen
class TreeAudit:
    """One tree's part of a report."""

    verdicts: tuple[Verdict, ...]
    fitting_sizes: int
    """How many leaves record a size that fits the data."""
    wrong_sizes: int
    findings: tuple[AuditFinding, ...] = ()
    """The shallowest faults of each code."""
    deviations: tuple[AuditFinding, ...] = ()
    impurity: Fraction = ZERO
    lost: Fraction = ZERO
    lost_to_bins: Fraction = ZERO
    """What bins cost at the root."""
    counts_by_hessians: bool = False
    """Whether some node is right only because rows are counted by their hessians."""
    pattern: Pattern = field(factory=Pattern)
    trials: Counter[DrawTrial] = field(factory=Counter)


def audit_tree(context: TreeContext, tried: TriedNodes) -> TreeAudit:
    """Judge every node of a tree, unless its rows are a replay that its leaves do not confirm."""
    visits = visits_from(root_of(context))
    sizes = {at: judge_size(node, tree) for at, tree, node, _ in visits if isinstance(tree, Leaf)}
    fitting = sum(size is OPTIMAL for size in sizes.values())
    wrong_sizes = sum(size is not None for size in sizes.values()) - fitting
    if wrong_sizes and context.replay.doubts.unconfirmed:
        unchecked: tuple[Verdict] = ("unchecked",)
        return TreeAudit(unchecked * len(visits), fitting, wrong_sizes)

    expected, gains = expected_leaves(visits), tree_gains(visits)
    excess = dict(_over_budget(visits))
    judgements: list[list[Judgement]] = []
    trials: Counter[DrawTrial] = Counter()
    for visit, options in zip(visits, _alternatives(visits)):
        position, tree, node, split = visit
        if isinstance(tree, Branch):
            assert split is not None
            found = list(_judge_branch(options, tree, split, gains))
            trials.update(branch_trials(visit, options, tried))
        elif not node.rows:
            found = [wrong("empty-side", "no training row reaches it")]
        else:
            found = [sizes[position] or OPTIMAL, judge_value(node, tree, expected[position])]
            if rule := stop_rule(node, gains):
                found.append(judge_stop(options, rule))
                trials.update(leaf_trials(visit, options, rule, tried))
        judgements.append([excess[position], *found] if position in excess else found)

    verdicts = tuple(map(gravest, judgements))
    audit = TreeAudit(
        verdicts, fitting, wrong_sizes, pattern=_pattern(visits, expected), trials=trials
    )
    return _with_findings(audit, visits, judgements)


def _alternatives(visits: Sequence[Visit]) -> Iterator[Alternatives]:
    """Each node's searches. They are dropped once the walk has left the node's subtree."""
    path: list[Alternatives] = []
    for visit in visits:
        del path[visit.node.depth :]
        path.append(Alternatives(visit.node, path[-1] if path else None))
        yield path[-1]


def _judge_branch(
    options: Alternatives, branch: Branch, split: NodeSplit, gains: TreeGains | None
) -> Iterator[Judgement]:
    node = options.node
    if not split.left.rows or not split.right.rows:
        better = None if node.is_pure else options.best
        yield wrong("empty-side", "it sends every row the same way", better)
        return
    if limit := node.limit_reached():
        yield wrong("broken-limit", f"it was split although {limit}")
    if split.question.feature not in node.features:
        yield wrong("forbidden-feature", "it asks about a feature that it was not given")
    if node.context.limits.splitter == "best" and not (node.is_pure and node.stops_when_pure()):
        yield judge_split(options, split)
    yield from judge_sides(options, split)
    yield judge_worth(options, branch, split)
    yield from judge_question(node, split)
    if gains:
        yield gains.judge_kept(node)


def _over_budget(visits: Sequence[Visit]) -> Iterator[tuple[int, Judgement]]:
    """The positions of the leaves and the first uses of features that are too many for one tree."""
    context = visits[0].node.context
    if (most := context.limits.max_leaf_nodes) is not None:
        for position in [visit.position for visit in visits if not visit.split][most:]:
            yield position, wrong("broken-limit", f"the tree may have only {most} leaves")
    if (most := context.growth.features_per_tree) is not None:
        first_use = {split.question.feature: at for at, _, _, split in reversed(visits) if split}
        reason = f"its tree drew only {most} features, and uses more"
        for position in sorted(first_use.values())[most:]:
            yield position, wrong("forbidden-feature", reason)


def _pattern(visits: Sequence[Visit], expected: Mapping[int, ExpectedLeaf]) -> Pattern:
    held = {at: tree.value[0] for at, tree, _, _ in visits if isinstance(tree, Leaf)}
    values = [LeafValue(held[at], one.value[0], one.tolerance) for at, one in expected.items()]
    return pattern_of(values, len(held), visits[0].node.context.task.offset)


def _with_findings(
    audit: TreeAudit, visits: Sequence[Visit], judgements: Sequence[Sequence[Judgement]]
) -> TreeAudit:
    """A node's faults are all kept, so that accepting one code cannot hide another."""
    root, impurity = visits[0].node, visits[0].node.gain_at_stake()
    judged = [(visit, one) for visit, found in zip(visits, judgements) for one in found]
    faults = [(visit, one) for visit, one in judged if one.verdict == "wrong"]
    faults.sort(key=lambda pair: pair[0].node.depth)
    excused = [(visit, one) for visit, one in judged if _is_noteworthy(one, impurity)]
    # Exact fractions of many sizes would be slow to add up.
    lost = fsum(finite_float(one.lost / impurity) for _, one in judged if one.lost and impurity)
    return evolve(
        audit,
        findings=tuple(starmap(finding_of, first_of_each_code(faults, lambda pair: pair[1].code))),
        deviations=tuple(starmap(finding_of, nlargest(KEPT, excused, lambda pair: pair[1].lost))),
        counts_by_hessians=any(one.view == View.COUNTS for _, one in excused),
        impurity=impurity,
        lost=Fraction(lost) * impurity,
        lost_to_bins=ZERO if audit.verdicts[0] == "wrong" else _lost_to_bins(root, visits[0].split),
    )


def _is_noteworthy(judgement: Judgement, impurity: Fraction) -> bool:
    """Nearly every leaf of a library is rounded, at a cost too small to list."""
    if judgement.verdict == "rounding" and judgement.lost:
        return judgement.better is not None or judgement.lost > _NOTEWORTHY * impurity
    return judgement.verdict == "convention"


def _lost_to_bins(root: AuditedNode, split: NodeSplit | None) -> Fraction:
    """How much more a root of the first round could have gained at a threshold without bins."""
    context, problem = root.context, root.context.problem
    if context.task.index >= context.replay.model.trees_per_round:
        return ZERO
    numeric = [at for at in problem.features if context.schema.features[at].kind == "numeric"]
    if not numeric or not (problem.bins or context.unknown_bins):
        return ZERO
    # If the edges are unknown, all that is known of the best one is the one that was chosen.
    if not context.unknown_bins:
        split = context.search.best(root.samples, numeric)
    elif not context.searches_every_feature:
        return ZERO  # What the bins cost cannot be told from what the draw did.
    best = context.search_without_bins.best(root.samples, numeric)
    exact, binned = (rational(context.search.gain(one)) if one else ZERO for one in (best, split))
    return max(exact - max(binned, ZERO), ZERO)
