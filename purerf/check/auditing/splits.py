"""Is a branch's split among the best?

A node's draw of features is not recorded. But if it searched k features, then its split is the
best on its own feature, and k - 1 other features offer none better.
"""

from functools import partial

from attrs import frozen

from purerf.check.auditing.alternatives import Alternative, Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.excuses import in_every_draw, judge_choice
from purerf.check.auditing.judgement import OPTIMAL, TIED, Judgement
from purerf.check.auditing.nodes import AuditedNode
from purerf.fast import NodeSplit
from purerf.spec.questions import OneOf
from purerf.spec.support.logarithms import Exact


@frozen
class _Splitting:
    """The `NodeChoice` of making a split."""

    options: Alternatives
    split: NodeSplit

    def gain(self, view: View) -> Exact:
        return self.options.gain(self.split, view)

    def beaten_by(self, view: View, *, allows_rounding: bool) -> Alternative | None:
        options, floor = self.options, self.gain(view)
        if allows_rounding:
            floor += options.node.margin(floor)
        if options.context.searches_every_feature and view == View.BASELINE:
            return options.best if options.best and options.best.gain > floor else None
        better_on = partial(options.better_than, floor, view=view)
        return in_every_draw(options.context, better_on, self.split.question.feature)


def judge_split(options: Alternatives, split: NodeSplit) -> Judgement:
    """The verdict on a branch's choice among the legal splits.

    It is "tied" if the definition would have taken another split of the same gain first.
    """
    feature, searched_all = split.question.feature, options.context.searches_every_feature
    best = options.best if searched_all else options.best_on(feature)
    has_same_sides = best is not None and _has_same_sides(options.node, split, best)
    # A library may score a subset of categories with a penalty of its own.
    has_same_gain = has_same_sides and not isinstance(split.question, OneOf)
    is_certainly_best = searched_all and (best is None or has_same_gain)
    if not is_certainly_best:
        choice = _Splitting(options, split)
        if beaten := judge_choice(choice, "better-split", "another split gains more"):
            return beaten
    if best is None or (has_same_sides and best.question.feature == feature):
        return OPTIMAL
    return TIED if has_same_sides or best.gain == options.gain(split) else OPTIMAL


def _has_same_sides(node: AuditedNode, split: NodeSplit, best: Alternative) -> bool:
    """Whether the sides of two splits have the same rows, perhaps swapped."""
    found = (best.split or node.split(best.question)).left
    return any(
        side.sums == found.sums
        and (side.rows == found.rows or sorted(side.rows) == sorted(found.rows))
        for side in (split.left, split.right)
    )
