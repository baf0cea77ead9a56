"""A tree library that is fast enough for the ladder, with a method wherever real ones go wrong.

It sums each node's rows by value and sweeps over the sums. It returns its model as JSON, and has
its own code to predict from that. Run as a program, it speaks the kit's protocol.
"""

import json
import random
import sys
from collections import defaultdict
from itertools import combinations, pairwise
from math import inf, log2
from operator import add, sub

import purerf as rf
from purerf import check
from purerf.files.models.schema import feature_as_json


class Sweeper:
    """The sums of some rows are their count, their weight, and then a number for each output."""

    def __init__(self, data, criterion="squared_error", max_features=None, **limits):
        self.data, self.criterion, self.max_features = data, criterion, max_features
        self.limits, self.labels, self.stream = limits, data.schema.labels, None
        self.columns, self.weights = list(zip(*data.rows)), data.weights
        position = {label: index for index, label in enumerate(self.labels)}
        self.targets = [position.get(y, 0) for y in data.targets] if position else data.targets

    def sums(self, rows, origin=0):
        weights, targets = self.weights, self.targets
        if not self.labels:
            total = self.total([weights[row] * (targets[row] - origin) for row in rows])
            return [len(rows), sum(weights[row] for row in rows), total]
        by_class = [0] * len(self.labels)
        for row in rows:
            by_class[targets[row]] += weights[row]
        by_class = self.class_weights(by_class)
        return [len(rows), sum(by_class), *by_class]

    def total(self, numbers):
        return sum(numbers)

    def class_weights(self, weights):
        return weights

    def score(self, sums):
        _, weight, *parts = sums
        if self.criterion == "entropy":
            return sum(part * log2(part / weight) for part in parts if part > 0)
        return sum(part * part for part in parts) / weight

    def value_of(self, feature, row):
        return self.columns[feature][row]

    def rows_by_value(self, feature, rows):
        groups = defaultdict(list)
        for row in rows:
            groups[self.value_of(feature, row)].append(row)
        return groups

    def in_order(self, values, row_count):
        return sorted(values)

    def threshold(self, below, above):
        middle = below / 2 + above / 2
        return middle if below <= middle < above else below

    def thresholds(self, values, sums):
        """Each question, with the sums on its left."""
        left = None
        for below, above in pairwise(values):
            left = sums[below] if left is None else list(map(add, left, sums[below]))
            yield {"threshold": self.threshold(below, above)}, left

    def subsets(self, values, sums):
        if len(self.labels) > 2:
            groups = [c for size in range(1, len(values)) for c in combinations(values, size)]
        else:
            ranked = sorted(values, key=lambda value: sums[value][-1] / sums[value][1])
            groups = [ranked[:size] for size in range(1, len(values))]
        for group in groups:
            yield {"members": sorted(group)}, [sum(part) for part in zip(*map(sums.get, group))]

    def candidates(self, feature, rows, whole, origin):
        groups = self.rows_by_value(feature, rows)
        if len(groups) == 1:
            return
        sums = {value: self.sums(group, origin) for value, group in groups.items()}
        missing = sums.pop(None, None)
        is_text = self.data.schema.features[feature].kind == "categorical"
        values = sorted(sums) if is_text else self.in_order(sums, len(rows))
        for question, left in (self.subsets if is_text else self.thresholds)(values, sums):
            sides = [("right", left)] + (
                [("left", list(map(add, left, missing)))] if missing else []
            )
            for side, part in sides:
                if is_text and 2 * part[1] > whole[1]:  # A new category goes with the weight.
                    members = sorted(sums.keys() - question["members"])
                    other = "left" if side == "right" else "right"
                    yield {"feature": feature, "members": members, "missing": other}, part
                else:
                    yield {"feature": feature, **question, "missing": side}, part
        if missing:
            yield {"feature": feature, "missing": "left"}, missing

    def is_legal(self, left_count, right_count):
        return min(left_count, right_count) >= self.limits.get("min_samples_leaf", 1)

    def best(self, scored):
        return max(scored, key=lambda pair: pair[0])

    def features(self, rows):
        count = len(self.columns)
        return self.stream.sample(range(count), count) if self.max_features else range(count)

    def searched(self, rows):
        return rows

    def choose(self, rows):
        rows, scored = self.searched(rows), []
        origin = 0 if self.labels else self.targets[rows[0]]
        whole = self.sums(rows, origin)
        for tried, feature in enumerate(self.features(rows)):
            if scored and tried >= (self.max_features or inf):
                break
            for question, left in self.candidates(feature, rows, whole, origin):
                right = list(map(sub, whole, left))
                if self.is_legal(left[0], right[0]) and left[1] > 0 < right[1]:
                    scored.append((self.score(left) + self.score(right), question))
        if not scored:
            return None
        score, question = self.best(scored)
        least = self.limits.get("min_impurity_decrease")
        return None if least and score - self.score(whole) < least * self.whole else question

    def is_member(self, node, value):
        return value in node["members"]

    def goes_left(self, node, value):
        if value is None:
            return node["missing"] == "left"
        if "members" in node:
            return self.is_member(node, value)
        return "threshold" in node and value <= node["threshold"]

    def stops(self, rows, depth, node_count):
        return (
            depth == self.limits.get("max_depth")
            or len(rows) < self.limits.get("min_samples_split", 2)
            or len({self.targets[row] for row in rows}) == 1
        )

    def leaf(self, rows):
        _, weight, *parts = self.sums(rows)
        return {"value": [part / weight for part in parts]}

    def stored(self, node):
        return node

    def grow(self, rows):
        self.whole = sum(self.weights[row] for row in rows)
        pending, nodes = [(rows, 0)], []
        for rows, depth in pending:
            question = None if self.stops(rows, depth, len(pending)) else self.choose(rows)
            sides = {True: [], False: []}
            for row in rows if question else ():
                sides[self.goes_left(question, self.value_of(question["feature"], row))].append(row)
            if all(sides.values()):
                children = {"left": len(pending), "right": len(pending) + 1}
                nodes.append(self.stored(question | children))
                pending += (sides[True], depth + 1), (sides[False], depth + 1)
            else:
                nodes.append(self.leaf(rows))
        return nodes

    def usable_rows(self):
        return [row for row, weight in enumerate(self.weights) if weight]

    def leaf_for(self, nodes, row, most_steps=1000):
        node = nodes[0]
        for _ in range(most_steps):
            if "value" in node:
                return node["value"]
            node = nodes[node["left" if self.goes_left(node, row[node["feature"]]) else "right"]]
        return [0.0]

    def voters(self, trees):
        return trees

    def mean(self, values):
        return [sum(column) / len(values) for column in zip(*values)]

    def label(self, position):
        return self.labels[position]

    def answer(self, trees, row):
        output = self.mean([self.leaf_for(tree, row) for tree in self.voters(trees)])
        return self.label(output.index(max(output))) if self.labels else output[0]

    def predict(self, trees, rows):
        return [self.answer(trees, row) for row in rows]

    def result(self, trees, **more):
        model = {"format": "purerf", "version": 1, "model": "imported", "trees": trees}
        model["features"] = json.loads(
            json.dumps(list(map(feature_as_json, self.data.schema.features)))
        )
        return model | {"labels": list(self.labels)} | more, lambda rows: self.predict(trees, rows)

    def fit_tree(self):
        return self.result([self.grow(self.usable_rows())])

    def stream_for(self, seed, tree):
        return random.Random(seed << 16 | tree)

    def bag(self, rows):
        return self.stream.choices(rows, k=len(rows))

    def fit_forest(self):
        trees, bags, rows = [], [], self.usable_rows()
        for tree in range(self.limits["n_estimators"]):
            self.stream = self.stream_for(self.limits["key"].seed, tree)
            bags.append(self.bag(rows) if self.limits.get("bootstrap", True) else rows)
            trees.append(self.grow(bags[-1]))
        return self.result(trees, **{"bags": bags} if self.limits.get("bootstrap", True) else {})

    def fit_boosting(self):
        rows, rate, trees = self.usable_rows(), self.limits["learning_rate"], []
        (base,) = self.leaf(rows)["value"]
        scores = [base] * len(self.weights)
        for _ in range(self.limits["n_estimators"]):
            self.targets = list(map(sub, self.data.targets, scores))
            trees.append(self.grow(rows))
            for node in trees[-1]:
                if "value" in node:
                    node["value"][0] *= rate
            steps = [self.leaf_for(trees[-1], row)[0] for row in self.data.rows]
            scores = list(map(add, scores, steps))
        parameters = {"method": "residuals", "learning_rate": rate}
        model, _ = self.result(trees, base=[base], arithmetic={}, parameters=parameters)
        return model, lambda asked: [
            sum((self.leaf_for(tree, row)[0] for tree in self.voters(trees)), base) for row in asked
        ]


def misrouting(self, nodes, row):
    """A `leaf_for` that sends a missing number left, whatever the node says."""
    return Sweeper.leaf_for(self, nodes, tuple(-99 if value is None else value for value in row))


def sweeper(**methods):
    """An adapter that returns a model and predictions, for `Sweeper` with some methods replaced."""
    kind = type("Variant", (Sweeper,), methods)
    return check.Adapter(
        lambda data, **parameters: kind(data, **parameters).fit_tree(),
        lambda data, **parameters: kind(data, **parameters).fit_forest(),
        lambda data, **parameters: kind(data, **parameters).fit_boosting(),
    )


def returning(part, adapter):
    """The adapter that returns only part 0, the model, or part 1, the predictions."""
    fits = adapter.fit_tree, adapter.fit_forest, adapter.fit_boosting
    return check.Adapter(
        *(lambda data, fit=fit, **parameters: fit(data, **parameters)[part] for fit in fits),
        supports=adapter.supports,
    )


def reply(request, kind=Sweeper):
    if request["op"] == "hello":
        return {"fits": ["tree", "forest", "boosting"], "supports": {"largest": {"rows": 4097}}}
    parameters, infinities = request["parameters"], {"Infinity": inf, "-Infinity": -inf}
    if "key" in parameters:
        parameters["key"] = rf.Key(parameters.pop("seed"))
    build = getattr(rf, request["task"])
    data = build(request["rows"], request["targets"], weights=request["weights"])
    model, predict = getattr(kind(data, **parameters), f"fit_{request['kind']}")()
    rows = [[infinities.get(cell, cell) for cell in row] for row in request["predict"]]
    return {"model": model, "predictions": predict(rows)}


def serve(**methods):
    kind = type("Variant", (Sweeper,), methods)
    for line in sys.stdin:
        print(json.dumps(reply(json.loads(line), kind)), flush=True)


if __name__ == "__main__":
    serve()
