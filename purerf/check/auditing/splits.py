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
from purerf.fast import NodeSplit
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
        if options.context.searches_every_feature and view == View.DEFINITION:
            return options.best if options.best and options.best.gain > floor else None
        better_on = partial(options.better_than, floor, view=view)
        return in_every_draw(options.context, better_on, self.split.question.feature)


def judge_split(options: Alternatives, split: NodeSplit) -> Judgement:
    """The verdict on a branch's choice among the legal splits."""
    feature, searched_all = split.question.feature, options.context.searches_every_feature
    best = options.best if searched_all else options.best_on(feature)
    has_same_sides = best is not None and _has_same_sides(split, best)
    if not searched_all or (best and not has_same_sides):
        reason = "another split gains more"
        judgement = judge_choice(_Splitting(options, split), "better-split", reason)
        if judgement is not OPTIMAL:
            return judgement
    if best is None:
        return OPTIMAL
    is_first_best = best.question.feature == feature and (has_same_sides or best.split is None)
    return OPTIMAL if is_first_best else TIED


def _has_same_sides(split: NodeSplit, best: Alternative) -> bool:
    """Splits whose sides have the same rows, perhaps swapped, have the same gain."""
    sides = (sorted(side.rows) for side in (split.left, split.right))
    return best.split is not None and sorted(best.split.left.rows) in sides
