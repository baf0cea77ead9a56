"""A node passed over a better split. Could the library have missed that split, and be right?

There are two kinds of excuse. The node may not have drawn that feature, and the library's
approximations or its rounding may have hidden the split.
"""

from collections.abc import Callable
from typing import Protocol

from purerf.check.auditing.alternatives import Alternative, Alternatives, highest
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.spec.support.logarithms import Exact

_CAUSES = {
    View.OWN_GAIN: "but not by the library's own formula for gain",
    View.CASTS: "which the library's casts, gaps or least gain hide",
    View.LIMITS: "but the library may take it to break a limit or a constraint",
    View.COUNTS: "but the library counts rows by their hessians, and finds one side too small",
    View.BINS: "which the bins may have hidden",
}


class NodeChoice(Protocol):
    """What a node did, which is to make a split or to stop."""

    @property
    def options(self) -> Alternatives: ...

    def gain(self, view: View) -> Exact:
        """What the node gained, or what any split had to beat."""

    def beaten_by(self, view: View, *, allows_rounding: bool) -> Alternative | None:
        """A split that the node should have preferred under a view."""


def judge_choice(choice: NodeChoice, code: str, reason: str) -> Judgement:
    """Try each view in turn, until no better split is left. Count what casts and rounding hide."""
    first = remaining = choice.beaten_by(View.DEFINITION, allows_rounding=False)
    if remaining is None:
        return OPTIMAL
    lost = ZERO
    for view in choice.options.views:
        found = choice.beaten_by(view, allows_rounding=False)
        if view == View.CASTS:
            left = found.gain if found else choice.gain(view)
            lost += max(rational(remaining.gain - left), ZERO)
        if found and choice.beaten_by(view, allows_rounding=True):
            remaining = found
        elif view == View.FAULTS:
            drops_features = choice.options.context.profile.drops_features
            known_code = "dropped-feature" if drops_features else "untried-missing-split"
            return wrong(known_code, reason, remaining)
        elif found is None:
            return Judgement("convention", f"{reason}, {_CAUSES[view]}", better=first, lost=lost)
        else:
            lost += max(rational(found.gain - choice.gain(view)), ZERO)
            return Judgement("rounding", f"{reason}, within rounding", better=first, lost=lost)
    return wrong(code, reason, remaining)


def in_every_draw(
    context: TreeContext, better_on: Callable[[int], Alternative | None], own: int | None = None
) -> Alternative | None:
    """A better split that the node would have found, whichever features it drew.

    It certainly drew its `own` feature. The rest of its draw is excused by as many other features
    that offer nothing better. If there are too few, the weakest of those that do must make it up.
    """
    others, needed = list(context.problem.features), context.drawn
    found: list[Alternative | None] = []
    if own is not None and own in others:
        others.remove(own)
        found, needed = [better_on(own)], needed - 1
    better: list[Alternative] = []
    for feature in others:
        if needed and (one := better_on(feature)):
            better.append(one)
        elif needed:
            needed -= 1
    if needed and better:
        found.append(sorted(better, key=lambda one: rational(one.gain))[:needed][-1])
    return highest(found)
