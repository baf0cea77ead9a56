"""A table of a given shape, and the models and files that the cases of `growth` are given."""

from functools import cache, cached_property
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from attrs import frozen

import purerf as rf
from purerf.spec.tree import leaves

KEY = rf.Key(0)
TREES = 5


@frozen
class Shape:
    rows: int
    columns: int
    classes: int

    def __str__(self):
        return f"{self.rows:,} x {self.columns}, {self.classes} classes"


class Inputs:
    """The target follows three columns and some noise. The classes are equal ranges of it."""

    def __init__(self, shape):
        draw, self.shape = Random(0).gauss, shape
        self.rows = [
            [round(draw(0, 1), 5) for _ in range(shape.columns)] for _ in range(shape.rows)
        ]
        self.targets = [row[0] + row[1] * row[2] + draw(0, 0.5) for row in self.rows]
        ranks = {target: rank for rank, target in enumerate(sorted(self.targets))}
        self.labels = [f"c{ranks[y] * shape.classes // shape.rows}" for y in self.targets]
        self.data = rf.classification(self.rows, self.labels)
        self.regression = rf.regression(self.rows, self.targets)

    @cached_property
    def categorical(self):
        rows = [["abc"[int(value * 2) % 3] for value in row] for row in self.rows]
        return rf.classification(rows, self.labels)

    @cached_property
    def forest(self):
        return rf.fit_forest(self.data, KEY, n_estimators=TREES)

    @cached_property
    def forest_size(self):
        return sum(len(leaf.value) for tree in self.forest.trees for leaf in leaves(tree))

    @cached_property
    def booster(self):
        return rf.fit_gradient_boosting(self.data, n_estimators=2)

    @cached_property
    def rising(self):
        """A model that is monotone in its first feature."""
        constraints = {"monotonic_cst": {0: 1}, "n_estimators": TREES}
        return rf.fit_forest(self.regression, KEY, **constraints)

    @cached_property
    def shap(self):
        return rf.shap_values(self.shallow, self.rows)

    @cached_property
    def shallow(self):
        """A forest that hardly grows with the table, for work on every leaf for every row."""
        return rf.fit_forest(self.data, KEY, n_estimators=TREES, max_depth=3)

    @cached_property
    def _folder(self):
        return TemporaryDirectory()

    def path(self, name):
        return Path(self._folder.name, name)

    @cached_property
    def csv(self):
        header = [*self.data.schema.names, "y"]
        lines = [header, *([*row, label] for row, label in zip(self.rows, self.labels))]
        self.path("table.csv").write_text("".join(",".join(map(str, one)) + "\n" for one in lines))
        return self.path("table.csv")

    def saved(self, name):
        """The file of one of the models above."""
        if not (path := self.path(f"{name}.json")).exists():
            rf.save(getattr(self, name), path)
        return path


inputs_for = cache(Inputs)
