"""Were the features, and the thresholds of extra-trees, drawn fairly?

One node can be excused by an unlucky draw. All of them cannot, so the nodes near the roots serve
as trials, and their totals are tested.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from math import isfinite
from typing import NamedTuple

from purerf.check.auditing.alternatives import Alternative, Alternatives, highest
from purerf.check.auditing.chance import FALSE_ALARM, Count
from purerf.check.auditing.context import ZERO
from purerf.check.auditing.limits import judge_sides
from purerf.check.auditing.places import Place
from purerf.check.auditing.report import AuditFinding
from purerf.check.auditing.splits import is_enough
from purerf.check.auditing.views import View
from purerf.fast import Split
from purerf.spec.advanced_trees.extra_trees import feature_key, random_subset, random_threshold
from purerf.spec.data import Schema, Value
from purerf.spec.keys import Key, child, permutation, words
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact

_CHANCE = f". Fair draws do that with a chance below {FALSE_ALARM:g}"

# Each test, with its code, and in words the fault that too many hits show.
_TESTS = {
    "missed": (
        "unlikely-draws",
        "{feature} offers the best split at {trials} nodes, and {hits} of them passed it over",
    ),
    "all missed": (
        "unlikely-draws",
        "{hits} of {trials} nodes passed over the feature that offers their best split",
    ),
    "found": (
        "unlikely-draws",
        "{hits} of {trials} nodes found the feature that offers their best split, as if they had"
        " searched more than max_features",
    ),
    "unused": (
        "unlikely-draws",
        "where only one of a node and a fresh draw split on {feature}, it was the fresh draw in"
        " {hits} of {trials} cases",
    ),
    **{
        name: ("unlikely-thresholds", f"{phrase} than a fresh draw at {{hits}} of {{trials}} nodes")
        for name, phrase in [
            ("worse", "the split gains less"),
            ("better", "the split gains more"),
            ("lower", "the threshold is lower in its range"),
            ("higher", "the threshold is higher in its range"),
            ("central", "the threshold is nearer to the middle of its range"),
            ("extreme", "the threshold is nearer to an end of its range"),
        ]
    },
}


class Trial(NamedTuple):
    """An event that is a sign of a fault, and that fair draws cause with at most some chance."""

    test: str
    is_hit: bool
    chance: float
    feature: int | None = None


def feature_trials(
    options: Alternatives, split: Split | None, floor: Exact | None
) -> Iterator[Trial]:
    """The feature with a node's best split is drawn with a known chance, and then it wins.

    For a leaf, `split` is None, and `floor` is what a split had to gain.
    """
    place, context = options.place, options.context
    if (top := options.best_among(place.features)) is None or not is_enough(place, top, floor):
        return
    # A node is a trial only if the library would certainly have preferred that feature.
    feature, features = top.question.feature, context.task.problem.features
    second = options.best_among([other for other in place.features if other != feature])
    bar = max(second.gain if second else ZERO, floor or ZERO, context.least_gain)
    if options.better_than(bar + place.margin(bar), feature, options.views[-1]) is None:
        return
    is_missed = split is None or split.question.feature != feature
    chance = context.drawn / len(features)
    yield Trial("missed", is_missed, 1 - chance, feature)
    yield Trial("all missed", is_missed, 1 - chance)
    if not context.plan.rules and not _was_selected(place) and _draws_no_more(options):
        yield Trial("found", not is_missed, chance)


def _was_selected(place: Place) -> bool:
    """Pruning and best-first growth keep the nodes whose draws were lucky."""
    limits = place.context.task.problem.limits
    return limits.ccp_alpha is not None or bool(limits.max_leaf_nodes and place.parent)


def _draws_no_more(options: Alternatives) -> bool:
    """Whether every possible draw of `max_features` features would end there."""
    context = options.context
    features = context.task.problem.features
    needed = len(features) - context.drawn + 1
    if context.limits_sides and context.plan.profile.draw_ends_at == "legal split":
        ending = filter(options.best_on, features)
    else:
        ending = filter(partial(context.search.varies, options.place.node), features)
    return len(set(features)) == len(features) and len(list(islice(ending, needed))) == needed


def random_trials(
    options: Alternatives, split: Split | None, floor: Exact | None, key: Key
) -> Iterator[Trial]:
    """Compare a node of extra-trees with a fresh draw. If both are fair, either may come first."""
    place, fresh = options.place, _fresh_draw(options, key)
    made = split and Alternative(split.question, options.gain(split, View.DEFINITION))
    if made is None and not is_enough(place, fresh, floor):
        return
    if made is None or fresh is None or made.gain != fresh.gain:
        is_worse = made is None or (fresh is not None and made.gain < fresh.gain)
        yield Trial("worse", is_worse, 0.5)
    else:
        is_worse = None
    if _was_selected(place):  # The other comparisons would then not be fair.
        return
    if is_worse is not None:
        yield Trial("better", not is_worse, 0.5)
    if made is None or fresh is None:
        return
    if made.question.feature != fresh.question.feature:
        yield Trial("unused", False, 0.5, made.question.feature)
        yield Trial("unused", True, 0.5, fresh.question.feature)
    ours, theirs = _position(place, made.question), _position(place, fresh.question)
    if ours is not None and theirs is not None:
        is_lower, is_central = ours < theirs, abs(ours - 0.5) < abs(theirs - 0.5)
        hits = {"lower": is_lower, "higher": not is_lower}
        hits |= {"central": is_central, "extreme": not is_central}
        yield from (Trial(test, is_hit, 0.5) for test, is_hit in hits.items())


def _position(place: Place, question: Question) -> float | None:
    """Where a threshold lies from the node's least value, at 0, to its greatest, at 1."""
    if not isinstance(question, AtMost):
        return None
    values = set(place.values(question.feature)) - {None}
    low, high = float(min(values)), float(max(values))
    is_resolved = isfinite(high - low) and high - low > 1e-3 * max(abs(low), abs(high))
    return (question.threshold - low) / (high - low) if is_resolved else None


def _fresh_draw(options: Alternatives, key: Key) -> Alternative | None:
    """The split that the library would make here with other random numbers, if any."""
    place, context = options.place, options.context
    features, rule = context.task.problem.features, context.plan.profile.draw_ends_at
    found: list[Alternative] = []
    has_ended = rule == "max_features"
    for number, position in enumerate(permutation(key, len(features), len(features))):
        if number >= context.drawn and has_ended:
            break
        for question in _random_questions(place, features[position], feature_key(key, position)):
            split = place.split(question)
            is_legal = split.left.rows and split.right.rows
            if is_legal and all(one.verdict != "wrong" for one in judge_sides(options, split)):
                found.append(Alternative(question, options.gain(split, View.DEFINITION)))
            has_ended = has_ended or bool(found) or rule == "varying feature"
    best = highest(found)
    return best if is_enough(place, best) else None


def _random_questions(place: Place, feature: int, key: Key) -> list[Question]:
    cells = place.values(feature)
    values, has_missing = sorted(set(cells) - {None}), None in cells
    tosses_coins = place.context.plan.profile.random_sides == "coin"
    sides = [words(child(key, 1), 1)[0] % 2 == 0] if tosses_coins else [True, False]
    apart: list[Question] = [IsMissing(feature)] * (has_missing and not tosses_coins)
    if len(values) < 2 and not (values and has_missing and tosses_coins):
        return apart
    sides = sides if has_missing else sides[:1]
    if place.context.plan.data.schema.features[feature].kind == "numeric":
        threshold = random_threshold(values[0], values[-1], key) if values[1:] else values[0]
        return [*(AtMost(feature, threshold, side) for side in sides), *apart]
    if tosses_coins:
        members = _tossed([*values, *[None] * has_missing], key)
        return [OneOf(feature, members - {None}, None in members)]
    return [*(OneOf(feature, random_subset(values, key), side) for side in sides), *apart]


def _tossed(categories: Sequence[Value], key: Key) -> frozenset[Value]:
    """Toss a coin for each category, again and again until some are in and some are out."""
    members: frozenset[Value] = frozenset()
    while not 0 < len(members) < len(categories):
        key = child(key, 0)
        coins = words(key, len(categories))
        members = frozenset(one for one, coin in zip(categories, coins) if coin % 2)
    return members


def unlikely_subspaces(
    subspaces: Sequence[Sequence[int]], schema: Schema
) -> Iterator[AuditFinding]:
    """A model that lists each tree's features must have given them all the same chance."""
    times, count = Counter(chain.from_iterable(subspaces)), len(schema.features)
    for feature, name in enumerate(schema.names):
        seen = Count(times[feature], times.total(), 1 / count)
        if seen.is_unlikely(count):
            reason = f"the trees drew {name} {seen.hits} times, and not about {seen.expected:.0f}"
            yield AuditFinding(code="unlikely-draws", reason=reason + _CHANCE)


def unlikely_draws(trials: Iterable[Counter[Trial]], schema: Schema) -> Iterator[AuditFinding]:
    """The finding of each code whose trials, over all trees, have far too many hits."""
    groups: dict[tuple[str, int | None], list[tuple[Trial, int]]] = defaultdict(list)
    for trial, times in sum(trials, Counter[Trial]()).items():
        groups[trial.test, trial.feature].append((trial, times))
    worst: dict[str, tuple[float, str]] = {}
    for (test, feature), group in groups.items():
        hits = sum(times for trial, times in group if trial.is_hit)
        count = Count(hits, sum(times for _, times in group), max(one.chance for one, _ in group))
        if count.hits > count.expected and count.is_unlikely(len(_TESTS) + len(schema.features)):
            code, template = _TESTS[test]
            name = "" if feature is None else schema.names[feature]
            reason = template.format(feature=name, hits=count.hits, trials=count.trials)
            worst[code] = max(worst.get(code, (0, "")), (count.surprise, reason))
    for code, (_, reason) in worst.items():
        yield AuditFinding(code=code, reason=reason + _CHANCE)
