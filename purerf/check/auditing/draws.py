"""Were the features, and the thresholds of extra-trees, drawn fairly?

One node can be excused by an unlucky draw. All of them cannot, so the totals of their `trials` are
tested.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from math import fsum

from purerf.backends.replay import Replay
from purerf.check.auditing.chance import Count, DrawTrial, repeats
from purerf.check.auditing.random_thresholds import EXTREMES
from purerf.check.auditing.report import AuditFinding
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Schema
from purerf.tolerance import NODE_GROUP, STOP_CHANCES, TREE_GROUPS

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
    "stopped": (
        "unlikely-thresholds",
        "{hits} of {trials} nodes stopped, though few were likely to",
    ),
    "worst": (
        "unlikely-thresholds",
        f"{{hits}} of {{trials}} nodes have the worst split in a group of {NODE_GROUP} draws",
    ),
    **{
        f"{name} of {count}": (
            "unlikely-thresholds",
            f"{{hits}} of {{trials}} trees are the {name} of {count} trees that were grown alike",
        )
        for name in EXTREMES
        for count in TREE_GROUPS
    },
    **{
        f"stopped {chance}": (
            "unlikely-thresholds",
            f"{{hits}} of {{trials}} nodes stopped where the chance of that was at most {chance:g}",
        )
        for chance in STOP_CHANCES
    },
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


def unlikely_subspaces(replay: Replay) -> Iterator[AuditFinding]:
    """A model that lists each tree's features must have drawn them afresh, and evenly."""
    subspaces, names = source_of(replay.model).subspaces or (), replay.data.schema.names
    sizes, tests = replay.subspace_sizes, len(names) + 1
    if sizes and (other := {len(one) for one in subspaces}.difference(sizes)):
        reason = f"a tree was given {min(other)} features, and should have had {sizes[0]}"
        yield AuditFinding(code="unlikely-draws", reason=reason)
    times = Counter(chain.from_iterable(subspaces))
    for feature, name in enumerate(names):
        if (seen := Count(times[feature], times.total(), 1 / len(names))).is_unlikely(tests):
            reason = f"the trees drew {name} {seen.hits} times, and not about {seen.expected:.0f}"
            yield seen.finding(tests, "unlikely-draws", reason)
    seen = repeats([set(one) for one in subspaces], len(names))
    if seen.is_unlikely(tests):
        reason = f"{seen.hits} of {seen.trials} features were those of the tree before"
        yield seen.finding(tests, "unlikely-draws", reason)


def unlikely_draws(trials: Iterable[Counter[DrawTrial]], schema: Schema) -> Iterator[AuditFinding]:
    """The finding of each code whose trials, over all trees, have far too many hits."""
    groups: dict[tuple[str, int | None], list[tuple[DrawTrial, int]]] = defaultdict(list)
    for trial, times in chain.from_iterable(one.items() for one in trials):
        groups[trial.test, trial.feature].append((trial, times))
    worst: dict[str, tuple[float, AuditFinding]] = {}
    for (test, feature), group in groups.items():
        hits = sum(times for trial, times in group if trial.is_hit)
        total = sum(times for _, times in group)
        count = Count(hits, total, fsum(trial.chance * times for trial, times in group) / total)
        code, template = _TESTS[test]
        is_worst = count.hits > count.expected and count.surprise > worst.get(code, (0,))[0]
        # Only small models are tried as wholes, and their few trees are all the evidence there is.
        # The other tests look at one side alone, so each counts as half of a two-sided one.
        if is_worst and count.is_unlikely(1 if test.startswith(EXTREMES) else len(groups) / 2):
            name = "" if feature is None else schema.names[feature]
            reason = template.format(feature=name, hits=count.hits, trials=count.trials)
            worst[code] = count.surprise, count.finding(len(groups), code, reason)
    yield from (finding for _, finding in worst.values())
