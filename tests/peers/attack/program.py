"""Another program's forests and boosters, which it hands over as JSON. It can rig its draws."""

import json

import numpy as np
from attrs import evolve, frozen

import purerf as rf
from tests.peers.attack.learners import Learner
from tests.peers.attack.tables import Table, one_of

RIGS = ("lowest targets", "first rows", "one bag", "small bags", "one set of features", "no base")
PROFILE = evolve(rf.backends.DOUBLE_PRECISION, thresholds="midpoint")


@frozen
class Program(Learner):
    """It does regression only. Its name is "handed-over forest" or "handed-over booster"."""

    def choices(self, table):
        space = {"max_depth": [2, 3, 5], "min_samples_leaf": [1, 3, 10]}
        if self.name.endswith("forest"):
            return space
        sampling = {"subsample": [0.5, 0.8, 1.0], "colsample_bytree": [0.4, 0.6, 1.0]}
        return space | sampling | {"learning_rate": [0.1, 0.3, 0.5]}

    def fit(self, table):
        given, is_forest = dict(self.parameters), self.name.endswith("forest")
        random, rig = np.random.default_rng(given.pop("random_state")), given.pop("rig", None)
        given |= {"bootstrap": True} if is_forest else {"method": "residuals"}
        base = (
            0 if is_forest or rig == "no base" else np.average(table.targets, weights=table.weights)
        )
        scores, trees, bags, subspaces = np.full(len(table.rows), float(base)), [], [], []
        for _ in range(given["n_estimators"]):
            bags.append(bags[0] if bags and rig == "one bag" else _bag(random, table, given, rig))
            features = sorted(random.permutation(5)[: int(5 * given.get("colsample_bytree", 1))])
            subspaces.append(subspaces[0] if trees and rig == "one set of features" else features)
            tree = _tree(table, table.targets - scores, bags[-1], subspaces[-1], given)
            rate = given.get("learning_rate", 1)
            if not is_forest:
                scores += rate * np.array(rf.predict(tree, table.data.rows))
            trees.append(_nodes(tree, rate))
        features = json.loads(rf.dumps(rf.fit_tree(table.data, max_depth=0)))["features"]
        document = {"format": "purerf", "version": 3, "model": "imported", "features": features}
        document |= {"trees": trees, "parameters": given, "bags": np.array(bags).tolist()}
        if not is_forest:
            document |= {"base": [float(base)], "arithmetic": {}}
            document["subspaces"] = np.array(subspaces).tolist()
        return rf.backends.load(document)


def _bag(random, table, given, rig):
    count, replace = len(table.rows), "bootstrap" in given
    size = int(count * given.get("subsample", 1)) // (10 if rig == "small bags" else 1)
    rows = np.argsort(table.targets) if rig == "lowest targets" else np.arange(count)
    if rig in ("lowest targets", "first rows"):
        rows = rows[: count // 2]
    return random.choice(rows, size if replace else min(size, len(rows)), replace=replace)


def _tree(table, targets, bag, features, given):
    rows = np.where(np.isin(range(5), features), table.rows, 0)
    weights = None if table.weights is None else table.weights[bag]
    data = Table(table.kind, rows[bag], targets[bag], weights, 0).data
    limits = {name: given[name] for name in ("max_depth", "min_samples_leaf") if name in given}
    return rf.fit_tree(data, **limits)


def _nodes(tree, rate):
    (nodes,) = json.loads(rf.dumps(tree))["trees"]
    return [{"value": [rate * one["value"][0]]} if "value" in one else one for one in nodes]


def program(random):
    name = one_of(random, "handed-over forest", "handed-over booster")
    sizes = {
        "random_state": int(random.integers(10_000)),
        "n_estimators": int(random.integers(3, 11)),
    }
    chosen = Program(name, sizes)
    return chosen.changed(
        **{key: one_of(random, *one) for key, one in chosen.choices(None).items()}
    )
