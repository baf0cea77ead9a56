"""A small tree library as anyone might write it, in floats, with a method for each decision.

The gallery makes mistakes by overriding one. Run as a program, it speaks the kit's protocol.
"""

import json
import random
import sys
from collections import Counter
from itertools import combinations, pairwise
from math import log2
from types import SimpleNamespace


class Toy:
    """A case is a row, a target and a weight. A node is an answer, or a test and two nodes."""

    def __init__(self, criterion="squared_error", max_features=None, stream=None, **limits):
        self.criterion, self.max_features, self.stream = criterion, max_features, stream
        self.max_depth, self.least_decrease = (
            limits.get("max_depth"),
            limits.get("min_impurity_decrease", 0),
        )
        self.least_split, self.least_leaf = (
            limits.get("min_samples_split", 2),
            limits.get("min_samples_leaf", 1),
        )

    def cases(self, data):
        return [case for case in zip(data.rows, data.targets, data.weights) if case[2]]

    def weight(self, cases):
        return sum(weight for _, _, weight in cases)

    def probabilities(self, cases):
        totals = Counter()
        for _, target, weight in cases:
            totals[target] += weight / self.weight(cases)
        return totals

    def mean(self, cases):
        first = cases[0][1]
        return first + sum((y - first) * weight for _, y, weight in cases) / self.weight(cases)

    def impurity(self, cases):
        if self.criterion == "squared_error":
            offsets = [(None, y - cases[0][1], weight) for _, y, weight in cases]
            mean = self.mean(offsets)
            return sum(weight * (y - mean) ** 2 for _, y, weight in offsets) / self.weight(cases)
        return (self.gini if self.criterion == "gini" else self.entropy)(
            self.probabilities(cases).values()
        )

    def gini(self, probabilities):
        return 1 - sum(p**2 for p in probabilities)

    def entropy(self, probabilities):
        return -sum(p * log2(p) for p in probabilities)

    def gain(self, left, right):
        after = sum(self.weight(side) * self.impurity(side) for side in (left, right))
        return self.impurity(left + right) - after / self.weight(left + right)

    def answer(self, cases):
        if self.criterion == "squared_error":
            return self.mean(cases)
        probabilities = self.probabilities(cases)
        return max(sorted(probabilities), key=probabilities.get)

    def threshold(self, below, above):
        middle = below / 2 + above / 2
        return middle if below <= middle < above else below

    def thresholds(self, values):
        return [self.threshold(below, above) for below, above in pairwise(values)]

    def subsets(self, values):
        return [set(some) for size in range(1, len(values)) for some in combinations(values, size)]

    def missing_sides(self):
        return True, False

    def tests(self, cases, feature):
        values = sorted({row[feature] for row, _, _ in cases} - {None})
        cuts = (
            self.subsets(values)
            if values and isinstance(values[0], str)
            else self.thresholds(values)
        )
        return [
            (feature, cut, side) for cut in cuts for side in self.missing_sides()
        ] + self.missing_alone(feature)

    def missing_alone(self, feature):
        return [(feature, set(), True)]

    def goes_left(self, test, row):
        feature, cut, missing_left = test
        value = row[feature]
        return (
            missing_left
            if value is None
            else value in cut
            if isinstance(cut, set)
            else value <= cut
        )

    def is_legal(self, left, right):
        return min(len(left), len(right)) >= self.least_leaf

    def splits(self, cases, features):
        for test in (test for feature in features for test in self.tests(cases, feature)):
            left = [case for case in cases if self.goes_left(test, case[0])]
            right = [case for case in cases if not self.goes_left(test, case[0])]
            if left and right and self.is_legal(left, right) and self.is_lighter(test, left, right):
                yield test, left, right

    def is_lighter(self, test, left, right):
        """Each subset also comes as its complement, so only the lighter one need be tried."""
        return not (isinstance(test[1], set) and test[1]) or self.weight(left) <= self.weight(right)

    def best(self, splits):
        return max(splits, key=lambda split: self.gain(*split[1:]))

    def order(self, feature_count):
        return (
            self.stream.sample(range(feature_count), feature_count)
            if self.max_features
            else list(range(feature_count))
        )

    def choose(self, cases):
        order = self.order(len(cases[0][0]))
        for count in range(self.max_features or len(order), len(order) + 1):
            if splits := list(self.splits(cases, order[:count])):
                return self.best(splits)
        return None

    def stops(self, cases, depth):
        return (
            len({y for _, y, _ in cases}) == 1
            or depth == self.max_depth
            or len(cases) < self.least_split
        )

    def is_worthwhile(self, left, right):
        cover = self.weight(left + right) / self.whole
        return not self.least_decrease or cover * self.gain(left, right) >= self.least_decrease

    def grow(self, cases, depth=0):
        self.whole = self.weight(cases) if depth == 0 else self.whole
        split = None if self.stops(cases, depth) else self.choose(cases)
        if split is None or not self.is_worthwhile(*split[1:]):
            return self.answer(cases)
        return split[0], self.grow(split[1], depth + 1), self.grow(split[2], depth + 1)

    def predict(self, node, row):
        while isinstance(node, tuple):
            node = node[1] if self.goes_left(node[0], row) else node[2]
        return node

    @classmethod
    def fit_tree(cls, data, **parameters):
        grower = cls(**parameters)
        root = grower.grow(grower.cases(data))
        return lambda rows: [grower.predict(root, row) for row in rows]

    @classmethod
    def streams(cls, seed, count):
        return [random.Random(f"{seed} {index}") for index in range(count)]

    def bag(self, cases):
        return self.stream.choices(cases, k=len(cases))

    def combine(self, answers):
        if self.criterion == "squared_error":
            return sum(answers) / len(answers)
        return Counter(answers).most_common(1)[0][0]

    @classmethod
    def fit_forest(cls, data, key, n_estimators, bootstrap=True, **parameters):
        trees = []
        for stream in cls.streams(key.seed, n_estimators):
            grower = cls(stream=stream, **parameters)
            trees.append(
                grower.grow(grower.bag(grower.cases(data)) if bootstrap else grower.cases(data))
            )
        return lambda rows: [
            grower.combine([grower.predict(tree, row) for tree in trees]) for row in rows
        ]

    def start(self, cases):
        return self.mean(cases)

    def residual(self, target, steps, rate):
        return target - steps[0] - rate * sum(steps[1:])

    @classmethod
    def fit_boosting(cls, data, n_estimators, learning_rate, **parameters):
        grower = cls(**parameters)
        cases = grower.cases(data)
        trees = [grower.start(cases)]

        def steps(row):
            return [grower.predict(tree, row) for tree in trees]

        for _ in range(n_estimators):
            trees.append(
                grower.grow(
                    [(x, grower.residual(y, steps(x), learning_rate), w) for x, y, w in cases]
                )
            )
        return lambda rows: [steps(row)[0] + learning_rate * sum(steps(row)[1:]) for row in rows]


def reply(request):
    if request["op"] == "hello":
        largest = {"rows": 65, "categories": 8}  # It tries every subset, and sums every side anew.
        return {"fits": ["tree", "forest", "boosting"], "supports": {"largest": largest}}
    parameters = request["parameters"]
    if "key" in parameters:
        parameters["key"] = SimpleNamespace(seed=parameters.pop("seed"))
    fit = getattr(Toy, f"fit_{request['kind']}")
    return {"predictions": fit(SimpleNamespace(**request), **parameters)(request["predict"])}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(reply(json.loads(line))), flush=True)
