"""The audit of one tree."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from heapq import nlargest
from math import fsum
from typing import NamedTuple

from attrs import field, frozen

from purerf.check.auditing import draws, limits
from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.context import ZERO, Context, rational
from purerf.check.auditing.findings import Judged, finding_of
from purerf.check.auditing.judgement import OPTIMAL, Judgement, gravest, wrong
from purerf.check.auditing.leaves import expected_at, judge_size, judge_value, refitted_values
from purerf.check.auditing.patterns import LeafValue, Pattern, pattern_of
from purerf.check.auditing.places import Place, places_of
from purerf.check.auditing.report import KEPT, AuditFinding, Verdict, first_of_each_code
from purerf.check.auditing.shape import Shape, judge_pruned, shape_of
from purerf.check.auditing.splits import judge_split, judge_stop
from purerf.check.auditing.views import View
from purerf.fast import Split
from purerf.spec.keys import Key
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Leaf, Tree

# The seed of the fresh draws that extra-trees are compared with.
_SEED = 0xA0D17


class Sampling(NamedTuple):
    """Which nodes serve as trials of the random draws."""

    depth: int
    unused: frozenset[int]
    """The features that no tree uses. Deeper nodes are trials too, for these alone."""


@frozen
class TreeAudit:
    """One tree's part of a report."""

    verdicts: tuple[Verdict, ...]
    findings: tuple[AuditFinding, ...] = ()
    """The costliest faults of each code."""
    deviations: tuple[AuditFinding, ...] = ()
    impurity: Fraction = ZERO
    lost: Fraction = ZERO
    lost_to_bins: Fraction = ZERO
    """What bins cost at the root."""
    sizes: tuple[int, int] = (0, 0)
    """How many leaves record a size that fits, and how many one that does not."""
    pattern: Pattern = field(factory=Pattern)
    trials: Counter[draws.Trial] = field(factory=Counter)


def audit_tree(context: Context, sampling: Sampling) -> TreeAudit:
    """Judge every node of a tree, unless its rows are a replay that its leaves do not confirm."""
    nodes: Iterable[tuple[Tree, Place]] = places_of(context)
    if context.plan.unconfirmed:
        nodes = list(nodes)
        sizes = [judge_size(place, leaf) for leaf, place in nodes if isinstance(leaf, Leaf)]
        if misfits := sum(size not in (None, OPTIMAL) for size in sizes):
            verdicts: list[Verdict] = ["unchecked"] * len(nodes)
            return TreeAudit(tuple(verdicts), sizes=(len(sizes) - misfits, misfits))
    return _Auditor(context, sampling, nodes).run()


class _Auditor:
    """Collects what the nodes of one tree contribute."""

    def __init__(
        self, context: Context, sampling: Sampling, nodes: Iterable[tuple[Tree, Place]]
    ) -> None:
        self.context, self.sampling, self.limits = context, sampling, context.task.problem.limits
        self.nodes = nodes
        self.shape: Shape | None = None
        if self.limits.max_leaf_nodes is not None or self.limits.ccp_alpha is not None:
            self.nodes = list(self.nodes)
            self.shape = shape_of(context, self.nodes)
        self.refitted = refitted_values(context)
        self.values: list[LeafValue] = []
        self.sizes: Counter[bool] = Counter()
        self.trials: Counter[draws.Trial] = Counter()
        self.asked: set[int] = set()

    def run(self) -> TreeAudit:
        verdicts: list[Verdict] = []
        noted: list[Judged] = []
        for position, (tree, place) in enumerate(self.nodes):
            options, split = Alternatives(place), None
            if isinstance(tree, Branch):
                split = place.split(tree.question)
                judgements = list(self._branch(options, tree, split, position))
            else:
                judgements = list(self._leaf(options, tree, position))
            verdicts.append(gravest(judgements))
            # A node's faults are all kept, so that accepting one code cannot hide another.
            noted += (
                Judged(position, one, place, split)
                for one in judgements
                if one.lost or one.verdict in ("wrong", "convention")
            )
        impurity = _impurity(self.context)
        lost = fsum(finite_float(one.judgement.lost / impurity) for one in noted if impurity)
        faults = [one for one in noted if one.judgement.verdict == "wrong"]
        faults.sort(key=lambda one: one.place.depth)
        excused = [one for one in noted if _is_noteworthy(one.judgement, impurity)]
        return TreeAudit(
            tuple(verdicts),
            tuple(map(finding_of, first_of_each_code(faults, lambda one: one.judgement.code))),
            tuple(map(finding_of, nlargest(KEPT, excused, key=lambda one: one.judgement.lost))),
            impurity,
            Fraction(lost) * impurity,
            _lost_to_bins(self.context, verdicts[0]),
            (self.sizes[True], self.sizes[False]),
            pattern_of(self.values, self.context.task.offset),
            self.trials,
        )

    def _branch(
        self, options: Alternatives, tree: Branch, split: Split, position: int
    ) -> Iterator[Judgement]:
        place, context = options.place, self.context
        is_pure = context.search.is_pure(place.node)
        if not split.left.rows or not split.right.rows:
            better = None if is_pure else options.best_among(place.features)
            yield wrong("empty-side", "it sends every row the same way", better)
            return
        if reason := place.must_stop():
            yield wrong("broken-limit", f"it was split although {reason}")
        yield self._feature(place, tree.question.feature)
        if context.second_order or not is_pure:
            self._try_draws(options, split, None, position)
            if self.limits.splitter == "best":
                yield judge_split(options, split)
        yield from limits.judge_sides(options, split)
        is_last = isinstance(tree.left, Leaf) and isinstance(tree.right, Leaf)
        yield limits.judge_worth(options, split, is_last, is_pure)
        yield from limits.judge_question(place, split)
        if self.shape:
            yield self.shape.judge_kept(place)

    def _feature(self, place: Place, feature: int) -> Judgement:
        if feature not in place.features:
            return wrong("forbidden-feature", "it asks about a feature that it was not given")
        is_new, most = feature not in self.asked, self.context.plan.features_per_tree
        self.asked.add(feature)
        if is_new and most is not None and len(self.asked) > most:
            return wrong("forbidden-feature", f"its tree drew only {most} features, and uses more")
        return OPTIMAL

    def _leaf(self, options: Alternatives, leaf: Leaf, position: int) -> Iterator[Judgement]:
        place, most = options.place, self.limits.max_leaf_nodes
        if size := judge_size(place, leaf):
            self.sizes[size is OPTIMAL] += 1
        if not place.node.rows:
            self.values.append(LeafValue(leaf.value[0], None, 0.0))
            yield wrong("empty-side", "no training row reaches it")
            return
        expected = expected_at(place)
        if self.refitted:
            expected = expected._replace(value=self.refitted[len(self.values)])
        self.values.append(LeafValue(leaf.value[0], expected.value[0], expected.tolerance))
        if most is not None and len(self.values) > most:
            yield wrong("broken-limit", f"the tree may have only {most} leaves")
        yield from (size or OPTIMAL, judge_value(place, leaf, expected))
        yield self._stop(options, position)

    def _stop(self, options: Alternatives, position: int) -> Judgement:
        """Which rule applies depends on how the tree was limited or pruned."""
        place, context, shape = options.place, self.context, self.shape
        if place.must_stop() or context.search.is_pure(place.node):
            return OPTIMAL
        cost = shape.leaf_cost if shape else None
        floor: Exact | None = cost
        code, reason = "early-stop", "it stopped although a legal split is left"
        if cost is not None:
            code, reason = "over-pruned", "pruning should have kept a split here"
        if shape and shape.may_be_full:
            code, reason = "out-of-turn", "it should have been split before a node that was"
            if context.plan.opens_by == "level":
                if not shape.is_before_a_branch(place):
                    return OPTIMAL
            elif (later := shape.opened_later(place)) is None:
                return OPTIMAL
            else:
                floor = max(later, cost or later)
        if self.limits.splitter == "random" or not (shape and shape.may_be_full):
            self._try_draws(options, None, floor, position)
        may_be_unlucky = floor is not None or context.limits_sides or context.least_gain
        if self.limits.splitter == "random" and may_be_unlucky:
            return OPTIMAL  # Its random thresholds may have been illegal, or too weak.
        judgement = judge_stop(options, floor, code, reason)
        can_regrow = context.drawn == len(context.task.problem.features)
        if judgement is not OPTIMAL or not can_regrow or self.limits.max_leaf_nodes:
            return judgement
        if cost is not None:
            return judge_pruned(place, cost, adds_up=True)
        if context.plan.prunes_upward and context.least_gain:
            return judge_pruned(place, context.least_gain, adds_up=False)
        return OPTIMAL

    def _try_draws(
        self, options: Alternatives, split: Split | None, floor: Exact | None, position: int
    ) -> None:
        place, context = options.place, self.context
        is_sampled = place.depth <= self.sampling.depth * context.plan.nodes_draw_alone
        if self.limits.splitter == "random":
            if is_sampled:
                key = Key(_SEED, context.task.index, position)
                self.trials.update(draws.random_trials(options, split, floor, key))
        elif context.drawn < len(context.task.problem.features):
            if is_sampled:
                self.trials.update(draws.feature_trials(options, split, floor))
            elif split and context.plan.nodes_draw_alone and self._unused_beats(options, split):
                trials = draws.feature_trials(options, split, floor)
                self.trials.update(one for one in trials if one.feature in self.sampling.unused)

    def _unused_beats(self, options: Alternatives, split: Split) -> bool:
        unused = [feature for feature in options.place.features if feature in self.sampling.unused]
        best = options.best_among(unused) if unused else None
        return best is not None and best.gain >= options.gain(split, View.DEFINITION)


def _impurity(context: Context) -> Fraction:
    """All that splits could gain at the root. For second order, that is without penalties."""
    if context.second_order is None:
        return rational(context.search.impurity(context.search.root))
    gradients, hessians = context.derivatives
    _, gradient, hessian = context.sums(context.search.root.rows)
    step = gradient / hessian if hessian else 0.0
    pairs = ((gradients[row], hessians[row]) for row in context.search.root.rows)
    return Fraction(
        min(1e308, fsum((g - step * h) * (g - step * h) / h for g, h in pairs if h > 0))
    )


def _lost_to_bins(context: Context, verdict: Verdict) -> Fraction:
    """How much more a root of the first round could have gained at a threshold without bins."""
    task, root = context.task, context.search.root
    is_binned = task.problem.bins or task.spreads
    if not is_binned or task.index >= context.plan.model.trees_per_round or verdict == "wrong":
        return ZERO
    if task.spreads and context.drawn < len(task.problem.features):
        return ZERO  # What the bins cost cannot be told from what the draw did.
    features = context.plan.data.schema.features
    numeric = [index for index in task.problem.features if features[index].kind == "numeric"]
    splits = [
        search.best(root, numeric) if numeric else None
        for search in (context.search_without_bins, context.search)
    ]
    if task.spreads:  # All that is known of the library's best edge is the one that it chose.
        tree = task.tree
        splits[1] = context.search.divide(root, tree.question) if isinstance(tree, Branch) else None
    exact, binned = (rational(context.search.gain(one)) if one else ZERO for one in splits)
    return max(exact - max(binned, ZERO), ZERO)


def _is_noteworthy(judgement: Judgement, impurity: Fraction) -> bool:
    """Nearly every leaf of a library is rounded, at a cost too small to list."""
    if judgement.verdict == "rounding":
        return judgement.better is not None or judgement.lost > impurity / 10**9
    return judgement.verdict == "convention"
