"""Searches that are only nearly right. Each has right leaves, and takes a good split."""

from itertools import pairwise
from math import log2
from operator import add

from purerf.backends.float32 import float32
from tests.check.sweeper import Sweeper, sweeper


def running_sums_in_float32(self, values, sums):
    left = [0, 0, 0] if not self.labels else [0] * (2 + len(self.labels))
    for below, above in pairwise(values):
        left = list(map(float32, map(add, left, sums[below])))
        yield {"threshold": self.threshold(below, above)}, left


def rare_classes_merged(self, sums):
    return Sweeper.score(self, [*sums[:9], sum(sums[9:])])


def thresholds_where(keep):
    """`keep` gets a threshold's position, and the number of thresholds."""

    def thresholds(self, values, sums):
        every = list(Sweeper.thresholds(self, values, sums))
        return [one for at, one in enumerate(every) if keep(at, len(every))]

    return thresholds


def first_within_a_millionth(self, scored):
    most, _ = Sweeper.best(self, scored)
    return next(pair for pair in scored if pair[0] >= most - 1e-6 * abs(most))


def giving_up_after_a_decline(self, scored):
    """It leaves a feature after 40 thresholds in a row that are no better than its best."""
    best, waited = {}, {}
    for score, question in scored:
        feature = question["feature"]
        waited[feature] = waited.get(feature, 0) + 1
        if waited[feature] <= 40 and (feature not in best or score > best[feature][0]):
            best[feature], waited[feature] = (score, question), 0
    return Sweeper.best(self, list(best.values()))


def short_logarithms(self, sums):
    _, weight, *parts = sums
    if self.criterion != "entropy" or weight < 16:
        return Sweeper.score(self, sums)
    return sum(part * round(log2(part / weight), 2) for part in parts if part > 0)


def categories_in_order_of_sums(self, values, sums):
    if len(values) <= 8:
        yield from Sweeper.subsets(self, values, sums)
        return
    mean = sum(one[-1] for one in sums.values()) / sum(one[1] for one in sums.values())
    ranked = sorted(values, key=lambda value: sums[value][-1] - mean * sums[value][1])
    for group in (ranked[:size] for size in range(1, len(values))):
        yield {"members": sorted(group)}, [sum(part) for part in zip(*map(sums.get, group))]


def missing_values_follow_the_majority(self, feature, rows, whole, origin):
    for question, left in Sweeper.candidates(self, feature, rows, whole, origin):
        has_more = (left[0] > whole[0] / 2) == (question["missing"] == "left")
        if len(rows) < 100 or has_more or None not in self.columns[feature][:99]:
            yield question, left


def rounded_weights(self, rows):
    """The search has a copy of the weights in float32."""
    exact, self.weights = self.weights, self.__dict__.setdefault("rounded", [])
    self.weights[:] = self.weights or map(float32, exact)
    question, self.weights = Sweeper.choose(self, rows), exact
    return question


def screened_features(self, rows):
    """Of many features, it keeps the half that do best on a split at the median."""
    features = list(Sweeper.features(self, rows))

    def at_the_median(feature):
        ranked = sorted(rows, key=lambda row: self.value_of(feature, row))
        halves = ranked[: len(rows) // 2], ranked[len(rows) // 2 :]
        return -sum(self.score(self.sums(half)) for half in halves)

    return features if len(features) < 16 else sorted(features, key=at_the_median)[::2]


# Each with a law that catches it.
NEARLY_RIGHT = {
    "running sums in float32": ("by_squared_error", {"thresholds": running_sums_in_float32}),
    "scores in float32": (
        "by_squared_error",
        {"score": lambda self, sums: float32(Sweeper.score(self, sums))},
    ),
    "an improvement must be a millionth": ("by_squared_error", {"best": first_within_a_millionth}),
    "classes past the eighth merged": ("by_gini", {"score": rare_classes_merged}),
    "classes past the 64th merged": (
        "among_classes",
        {"score": lambda self, sums: Sweeper.score(self, [*sums[:65], sum(sums[65:])])},
    ),
    "every other threshold of a large node": (
        "of_two_classes",
        {"thresholds": thresholds_where(lambda at, count: count < 500 or at % 2)},
    ),
    "every tenth threshold of a large node skipped": (
        "by_squared_error",
        {"thresholds": thresholds_where(lambda at, count: count < 100 or at % 10)},
    ),
    "1,024 bins that are not declared": (
        "by_gini",
        {"thresholds": thresholds_where(lambda at, count: at % (count // 1024 + 1) == 0)},
    ),
    "a large node searched on 95% of its rows": (
        "by_squared_error",
        {"searched": lambda self, rows: rows[: len(rows) * 19 // 20] if rows[200:] else rows},
    ),
    "a sweep that gives up": ("by_squared_error", {"best": giving_up_after_a_decline}),
    "a short table of logarithms": ("by_entropy", {"score": short_logarithms}),
    "many categories in order of sums": (
        "among_categories",
        {"subsets": categories_in_order_of_sums},
    ),
    "missing values follow the majority in a large node": (
        "with_missing_values",
        {"candidates": missing_values_follow_the_majority},
    ),
    "weights in float32": ("with_weights", {"choose": rounded_weights}),
    "many features screened": ("among_features", {"features": screened_features}),
    "a forest that skips thresholds": (
        "in_forests_of_classes",
        {"thresholds": thresholds_where(lambda at, count: count < 100 or at % 2)},
    ),
    "boosting that skips thresholds": (
        "in_boosting",
        {"thresholds": thresholds_where(lambda at, count: count < 100 or at % 2)},
    ),
}


def nearly_right(name):
    """The law, and the backend."""
    law, methods = NEARLY_RIGHT[name]
    return f"races_{law}", sweeper(**methods)
