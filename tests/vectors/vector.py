"""One test vector, and the tables that several are made from."""

import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from purerf.api.datasets import classification, regression
from purerf.api.settings import Settings
from purerf.check.conformance.messages import as_json, parameters_as_json
from purerf.files.models.saving import dumps
from purerf.spec import keys
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Value
from purerf.spec.keys import Key
from purerf.spec.support.logarithms import Exact


class Vector(NamedTuple):
    """A case and its right answer, both ready to be written as JSON."""

    id: str
    catches: str
    """The mistake that gives another answer."""
    given: Mapping[str, object]
    expected: object


class Fitting(NamedTuple):
    """A call of a fitting function, from which a vector is made."""

    name: str
    catches: str
    data: Dataset
    parameters: Settings

    def given(self) -> dict[str, object]:
        return as_json(self.data) | {"parameters": parameters_as_json(self.parameters)}


def number(value: Exact) -> dict[str, object]:
    """An exact value as the nearest float, and as a fraction if it is one."""
    return {"rounded": float(value), "exact": str(value) if isinstance(value, Fraction) else None}


def column(
    values: Sequence[Value], targets: Sequence[Value], weights: Sequence[float] | None = None
) -> Dataset:
    """A table of one feature. If the targets are a string, each letter is a label."""
    build = classification if isinstance(targets, str) else regression
    return build([[value] for value in values], targets, weights=weights)


def mixed(classes: int, size: int = 24) -> Dataset:
    """Numbers with ties, numbers with missing values, few categories and many, with weights."""
    a, b, c, d = (keys.draws(Key(seed), 60, size) for seed in range(4))
    rows = [
        (x % 7, None if y < 9 else y / 4, "pqr"[z % 3], "abcdefghijkl"[z % 12])
        for x, y, z in zip(a, b, c)
    ]
    numbers, weights = (
        [x % 7 + z % 3 + noise % 4 for x, z, noise in zip(a, c, d)],
        [1 + noise % 3 / 2 for noise in d],
    )
    if classes:
        return classification(rows, [number % classes for number in numbers], weights=weights)
    return regression(rows, numbers, weights=weights)


def trees_as_json(model: Model) -> object:
    """The trees, as a saved model has them."""
    return json.loads(dumps(model))["trees"]
