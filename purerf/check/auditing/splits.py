"""Is a node's split among the best, and was a leaf right to stop?

A node's draw of features is not recorded. But if it searched k features, then its split is the
best on its own feature, and k - 1 other features offer none better. And if it stopped, k features
offer nothing worth a split, one of which was enough to end the draw.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve

from purerf.check.auditing.alternatives import Alternative, Alternatives, highest
from purerf.check.auditing.context import ZERO, rational
from purerf.check.auditing.judgement import OPTIMAL, TIED, Judgement, wrong
from purerf.check.auditing.places import Place
from purerf.check.auditing.views import View
from purerf.fast import Split
from purerf.spec.support.logarithms import Exact

# Given a view and whether rounding is allowed for, a split that the node should have preferred.
Beaten: TypeAlias = Callable[[View, bool], Alternative | None]

_CAUSES = {
    View.DEFINITION: "",
    View.OWN_GAIN: "but not by the library's own formula for gain",
    View.CASTS: "which the library's casts, gaps or least gain hide",
    View.LIMITS: "but the library may take it to break a limit or a constraint",
    View.COUNTS: "but the library counts rows by their hessians, and finds one side too small",
    View.BINS: "which the bins may have hidden",
}


def judge_split(options: Alternatives, split: Split) -> Judgement:
    """The verdict on a branch's choice among the legal splits."""
    place, context, feature = options.place, options.context, split.question.feature
    searched_all = context.drawn == len(context.task.problem.features)
    best = options.best_among(place.features) if searched_all else options.best_on(feature)
    if searched_all and (best is None or _has_same_sides(split, best)):
        return OPTIMAL if best is None or best.question.feature == feature else TIED

    def beaten(view: View, allows_rounding: bool) -> Alternative | None:
        floor = options.gain(split, view)
        if allows_rounding:
            floor += place.margin(floor)
        if searched_all and view == View.DEFINITION:
            return best if best and best.gain > floor else None
        return _unexplained(options, lambda one: options.better_than(floor, one, view), feature)

    if not beaten(View.DEFINITION, False):
        return OPTIMAL if best is None or _is_same(split, best) else TIED
    reason = "another split gains more"
    return excused(options, beaten, lambda view: options.gain(split, view), "better-split", reason)


def _is_same(split: Split, best: Alternative) -> bool:
    """Whether a split divides the rows as the first best does, by the same feature."""
    is_same_feature = best.question.feature == split.question.feature
    return is_same_feature and (best.split is None or _has_same_sides(split, best))


def _has_same_sides(split: Split, best: Alternative) -> bool:
    """Splits whose sides have the same rows, perhaps swapped, have the same gain."""
    sides = (sorted(side.rows) for side in (split.left, split.right))
    return best.split is not None and sorted(best.split.left.rows) in sides


def _unexplained(
    options: Alternatives, better_on: Callable[[int], Alternative | None], own: int | None = None
) -> Alternative | None:
    """A better split that every possible draw of features would have found.

    Of those on other features it is the weakest that some draw must include.
    """
    others, needed = list(options.context.task.problem.features), options.context.drawn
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


def judge_stop(options: Alternatives, floor: Exact | None, code: str, reason: str) -> Judgement:
    """The verdict on a leaf, which must have no split that is allowed and gains over `floor`."""
    place, context = options.place, options.context
    searched_all = context.drawn == len(context.task.problem.features)
    best = options.best_among(place.features) if searched_all else None

    def beaten(view: View, allows_rounding: bool) -> Alternative | None:
        if _passes_for_pure(place, view, allows_rounding):
            return None
        least = _least_gain(place, floor, view, allows_rounding)
        if searched_all and view == View.DEFINITION:
            return best if is_enough(place, best, least) else None

        def worthwhile(feature: int) -> Alternative | None:
            found = options.better_than(least, feature, view)
            return found if is_enough(place, found, least) else None

        return _unexplained(options, worthwhile) or _after_the_draw(options, worthwhile)

    if not beaten(View.DEFINITION, False):
        return OPTIMAL
    judgement = excused(options, beaten, lambda view: floor or ZERO, code, reason)
    is_imprecise = judgement.verdict != "wrong" and beaten(View.CASTS, True) is None
    if is_imprecise and floor is None and context.second_order is None:
        # A split that gains nothing may lead to splits that gain much, as in XOR.
        return evolve(judgement, lost=max(judgement.lost, _gain_of_regrowing(place)))
    return judgement


def _passes_for_pure(place: Place, view: View, allows_rounding: bool) -> bool:
    """Whether a plain tree's library may have found no impurity here."""
    context, smallest = place.context, place.context.plan.profile.smallest_impurity
    if context.second_order or not (allows_rounding or (smallest and view >= View.CASTS)):
        return False
    least = place.margin(ZERO) * allows_rounding
    if view >= View.CASTS:
        least += Fraction(smallest) * context.search.weight(place.node)
    return not context.search.impurity(place.node) > least


def _least_gain(
    place: Place, floor: Exact | None, view: View, allows_rounding: bool
) -> Exact | None:
    """The gain that a split must exceed to be demanded, if any gain that is allowed will not do."""
    least, smallest = place.context.least_gain, place.context.plan.profile.smallest_gain
    bars = [] if floor is None else [floor]
    if view >= View.CASTS and smallest is not None:
        bars.append(Fraction(smallest))
    if allows_rounding and (least or bars or place.context.second_order):
        bar = max([*bars, least])
        return bar + place.margin(bar)
    return max(bars, default=None)


def is_enough(place: Place, found: Alternative | None, floor: Exact | None = None) -> bool:
    """Whether the definition allows a split with this gain, and it gains more than `floor`."""
    if found is None or found.gain < place.context.least_gain:
        return False
    weight = place.context.search.weight(place.node)
    is_allowed = place.context.task.problem.criterion.accepts_gain(
        found.gain * (1 / weight), weight
    )
    return is_allowed and (floor is None or found.gain > floor)


def _after_the_draw(
    options: Alternatives, worthwhile: Callable[[int], Alternative | None]
) -> Alternative | None:
    """If no poor feature could have ended the draw, it went on to a worthwhile one."""
    context, rule = options.context, options.context.plan.profile.draw_ends_at
    if rule == "max_features":
        return None
    found = {feature: worthwhile(feature) for feature in context.task.problem.features}
    for feature in (feature for feature in found if found[feature] is None):
        varies = rule == "varying feature" and context.search.varies(options.place.node, feature)
        if varies or options.best_on(feature):
            return None
    return next(filter(None, found.values()), None)


def _gain_of_regrowing(start: Place) -> Fraction:
    """All that the definition would have gained below a leaf."""
    gained, pending = ZERO, [start]
    while pending:
        place = pending.pop()
        if place.must_stop() or place.context.search.is_pure(place.node):
            continue
        best = Alternatives(place).best_among(place.features)
        if best and is_enough(place, best):
            gained += rational(best.gain)
            pending += place.children(best.question)
    return gained


def excused(
    options: Alternatives, beaten: Beaten, made: Callable[[View], Exact], code: str, reason: str
) -> Judgement:
    """Try each of the library's conventions in turn, on a node that the definition faults.

    `made` is the gain that the node did get. The gain that casts and rounding hide is counted.
    """
    first = remaining = beaten(View.DEFINITION, False)
    assert first is not None
    assert remaining is not None
    lost = ZERO
    for view in options.views:
        found = beaten(view, False)
        if view == View.CASTS:
            lost += max(rational(remaining.gain - (found.gain if found else made(view))), ZERO)
        if found is None or beaten(view, True) is None:
            if view == View.FAULTS:
                return _known_fault(options, reason, remaining)
            if found is None:
                return Judgement("convention", f"{reason}, {_CAUSES[view]}", "", first, lost)
            lost += max(rational(found.gain - made(view)), ZERO)
            return Judgement("rounding", f"{reason}, within rounding", "", first, lost)
        remaining = found
    return wrong(code, reason, remaining)


def _known_fault(options: Alternatives, reason: str, better: Alternative) -> Judgement:
    if options.context.plan.profile.drops_features:
        return wrong("dropped-feature", reason, better)
    return wrong("untried-missing-split", reason, better)
