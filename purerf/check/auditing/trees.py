"""The audit of one tree."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from heapq import nlargest
from itertools import starmap

from attrs import evolve, field, frozen

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.chance import DrawTrial
from purerf.check.auditing.context import TreeContext
from purerf.check.auditing.findings import finding_of
from purerf.check.auditing.judgement import OPTIMAL, SKIPPED, Judgement, gravest, wrong
from purerf.check.auditing.leaves import expected_leaves, judge_size, judge_value
from purerf.check.auditing.limits import judge_question, judge_sides, judge_worth
from purerf.check.auditing.nodes import ExpectedLeaf, Visit, visits_from
from purerf.check.auditing.patterns import LeafValue, Pattern, pattern_of
from purerf.check.auditing.precision import TreeCosts, tree_costs, with_exact_leaves
from purerf.check.auditing.pruning_and_order import TreeGains, tree_gains
from purerf.check.auditing.random_thresholds import tree_trials
from purerf.check.auditing.regrowth import judge_pruned_when_full
from purerf.check.auditing.report import KEPT, AuditFinding, Verdict, first_of_each_code
from purerf.check.auditing.scoring import root_of
from purerf.check.auditing.splits import judge_split
from purerf.check.auditing.stops import judge_stop, stop_rule
from purerf.check.auditing.trials import TriedNodes, trials_at
from purerf.fast import NodeSplit
from purerf.spec.tree import Branch, Leaf, Tree
from purerf.tolerance import STOP_CHANCES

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
    costs: TreeCosts = field(factory=TreeCosts)
    exact_tree: Tree | None = None
    """The tree with the leaves that it should have, unless it has those."""
    has_bins: bool = False
    has_unknown_bins: bool = False
    counts_by_hessians: bool = False
    """Whether some node is right only because rows are counted by their hessians."""
    pattern: Pattern = field(factory=Pattern)
    trials: Counter[DrawTrial] = field(factory=Counter)


def audit_tree(context: TreeContext, tried: TriedNodes | None, *, searches: bool) -> TreeAudit:
    """Judge every node of a tree, unless its rows are a replay that its leaves do not confirm.

    Without `searches`, a node is held to every rule but those that need a search for other splits.
    """
    visits = visits_from(root_of(context))
    sizes = {at: judge_size(node, tree) for at, tree, node, _ in visits if isinstance(tree, Leaf)}
    fitting = sum(size is OPTIMAL for size in sizes.values())
    wrong_sizes = sum(size is not None for size in sizes.values()) - fitting
    if wrong_sizes and context.replay.doubts.unconfirmed:
        unchecked: tuple[Verdict] = ("unchecked",)
        return TreeAudit(unchecked * len(visits), fitting, wrong_sizes)

    expected, gains = expected_leaves(visits), tree_gains(visits)
    excess, tried = dict(_over_budget(visits)), tried if searches else None
    judgements: list[list[Judgement]] = []
    trials: Counter[DrawTrial] = Counter()
    for visit, options in zip(visits, _alternatives(visits)):
        position, tree, node, split = visit
        if isinstance(tree, Branch):
            assert split is not None
            found = list(_judge_branch(options, tree, split, gains, searches=searches))
        elif not node.rows:
            found = [wrong("empty-side", "no training row reaches it")]
        else:
            found = [sizes[position] or OPTIMAL, judge_value(node, tree, expected[position])]
            if rule := stop_rule(node, gains):
                found.append(judge_stop(options, rule) if searches else SKIPPED)
        if tried:
            trials.update(trials_at(visit, options, gains, tried))
        judgements.append([excess[position], *found] if position in excess else found)

    is_cut_short = any(one.is_hit and one.chance <= min(STOP_CHANCES) for one in trials)
    if tried and tried.is_small and not is_cut_short:  # Else fresh trees may be very large.
        trials.update(tree_trials(visits))
    if gains and searches:
        judgements[0].append(judge_pruned_when_full(gains))
    verdicts = tuple(map(gravest, judgements))
    audit = TreeAudit(
        verdicts,
        fitting,
        wrong_sizes,
        pattern=_pattern(visits, expected),
        trials=trials,
        exact_tree=with_exact_leaves(visits, expected),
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
    options: Alternatives,
    branch: Branch,
    split: NodeSplit,
    gains: TreeGains | None,
    *,
    searches: bool,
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
    if not searches:
        yield SKIPPED
    elif node.context.limits.splitter == "best" and not (node.is_pure and node.stops_when_pure()):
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
    judged = [(visit, one) for visit, found in zip(visits, judgements) for one in found]
    judged = [(visit, one) for visit, one in judged if one is not OPTIMAL]
    context, costs = visits[0].node.context, tree_costs(visits[0], judged)
    faults = [(visit, one) for visit, one in judged if one.verdict == "wrong"]
    faults.sort(key=lambda pair: pair[0].node.depth)
    least = _NOTEWORTHY * costs.precision_without_outliers.impurity
    excused = [(visit, one) for visit, one in judged if _is_noteworthy(one, least)]
    costliest = nlargest(KEPT, excused, lambda pair: pair[1].lost + pair[1].lost_to_shortcuts)
    return evolve(
        audit,
        findings=tuple(starmap(finding_of, first_of_each_code(faults, lambda pair: pair[1].code))),
        deviations=tuple(starmap(finding_of, costliest)),
        costs=costs,
        has_bins=context.problem.bins is not None,
        has_unknown_bins=bool(context.unknown_bins),
        counts_by_hessians=any(one.view == View.COUNTS for _, one in excused),
    )


def _is_noteworthy(judgement: Judgement, least: Fraction) -> bool:
    """Nearly every leaf of a library is rounded, at a cost too small to list."""
    if judgement.verdict == "rounding" and judgement.lost:
        return judgement.better is not None or judgement.lost > least
    return judgement.verdict == "convention"
