"""Were the features, and the thresholds of extra-trees, drawn fairly?

One node can be excused by an unlucky draw. All of them cannot, so the totals of their `trials` are
tested.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from purerf.check.auditing.chance import Count
from purerf.check.auditing.report import AuditFinding
from purerf.check.auditing.trials import DrawTrial
from purerf.check.tolerance import FALSE_ALARM
from purerf.spec.data import Schema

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


def unlikely_draws(trials: Iterable[Counter[DrawTrial]], schema: Schema) -> Iterator[AuditFinding]:
    """The finding of each code whose trials, over all trees, have far too many hits."""
    groups: dict[tuple[str, int | None], list[tuple[DrawTrial, int]]] = defaultdict(list)
    for trial, times in sum(trials, Counter[DrawTrial]()).items():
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
