"""A node passed over a better split. Could the library have missed that split, and be right?

There are two kinds of excuse. The node may not have drawn that feature, and the library's
approximations or its rounding may have hidden the split.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Protocol

from purerf.check.auditing.alternatives import Alternative, Alternatives, highest
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.judgement import Judgement, wrong
from purerf.spec.support.logarithms import Exact

_CAUSES = {
    View.OWN_GAIN: "but not by the library's own formula for gain",
    View.PRECISION: "which the library's casts, gaps or least gain hide",
    View.LIMITS: "but the library may take it to break a limit or a constraint",
    View.COUNTS: "but the library counts rows by their hessians, and finds one side too small",
    View.UNKNOWN_BINS: "which the bins may have hidden",
}


class NodeChoice(Protocol):
    """What a node did, which is to make a split or to stop."""

    @property
    def options(self) -> Alternatives: ...

    def gain(self, view: View) -> Exact:
        """What the node gained, or what any split had to beat."""

    def beaten_by(self, view: View, *, allows_rounding: bool) -> Alternative | None:
        """A split that the node should have preferred under a view."""


def judge_choice(choice: NodeChoice, code: str, reason: str) -> Judgement | None:
    """The verdict on a choice that the definition beats, or None if it does not.

    Each view hides more splits than the one before. The first view that hides every better split
    excuses the choice as a convention. One that leaves only splits which are better by less than
    the library's rounding excuses it as rounding. If no view does either, the choice is wrong.

    What precision and rounding hide counts as lost. The other views are the library's algorithm.
    """
    baseline = unexcused = choice.beaten_by(View.BASELINE, allows_rounding=False)
    if unexcused is None:
        return None
    lost = ZERO
    for view in choice.options.views:
        rival = choice.beaten_by(view, allows_rounding=False)
        if view == View.PRECISION:
            lost += _excess(unexcused.gain, rival.gain if rival else choice.gain(view))
        if rival and choice.beaten_by(view, allows_rounding=True):
            unexcused = rival
            continue
        if view == View.SHORTCUTS:
            return _shortcut(choice, reason, unexcused, lost)
        if rival is None:
            return Judgement(
                "convention", f"{reason}, {_CAUSES[view]}", better=baseline, lost=lost, view=view
            )
        lost += _excess(rival.gain, choice.gain(view))
        return Judgement(
            "rounding", f"{reason}, within rounding", better=baseline, lost=lost, view=view
        )
    return wrong(code, reason, unexcused)


def _shortcut(choice: NodeChoice, reason: str, skipped: Alternative, lost: Fraction) -> Judgement:
    code, cause = "untried-missing-split", "may not set missing values apart from one value"
    if choice.options.context.profile.drops_features:
        code, cause = "dropped-feature", "dropped that feature, which gained nothing further up"
    cost, reason = (
        _excess(skipped.gain, choice.gain(View.SHORTCUTS)),
        f"{reason}, but the library {cause}",
    )
    return Judgement(
        "convention", reason, code, skipped, lost, View.SHORTCUTS, lost_to_shortcuts=cost
    )


def _excess(gain: Exact, other: Exact) -> Fraction:
    return max(rational(gain - other), ZERO)


def in_every_draw(
    context: TreeContext, better_on: Callable[[int], Alternative | None], own: int | None = None
) -> Alternative | None:
    """A better split that the node would have found, whichever features it drew.

    Assume the draw that favours the node most: its `own` feature, then those that offer nothing
    better, and then those whose better splits are weakest. The result is the best split in it.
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
        found += sorted(better, key=lambda one: rational(one.gain))[:needed]
    return highest(found)
