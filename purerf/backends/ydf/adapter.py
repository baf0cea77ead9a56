"""The conformance kit's adapter for YDF's random forests. It returns only predictions."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from purerf.api.datasets import default_names
from purerf.api.targets import as_labels
from purerf.backends.adapter import Adapter, Supports
from purerf.backends.profile import Profile
from purerf.spec.data import Dataset, Row, Schema, Value, as_numbers
from purerf.spec.keys import Key

PACKAGE = "ydf"

_SEMANTICS = {"numeric": "NUMERICAL", "categorical": "CATEGORICAL"}


def _semantics(schema: Schema) -> dict[str, str]:
    """Features are named by position, so that none takes the name of the target or the weights."""
    names = default_names(len(schema.features))
    return {name: _SEMANTICS[feature.kind] for name, feature in zip(names, schema.features)}


def _columns(schema: Schema, rows: Sequence[Row]) -> dict[str, list[Value]]:
    return {
        name: list(map(float if semantic == "NUMERICAL" else str, values))
        for (name, semantic), values in zip(_semantics(schema).items(), zip(*rows))
    }


def _fit_forest(
    data: Dataset,
    key: Key,
    n_estimators: int,
    bootstrap: bool = True,
    criterion: str | None = None,
    max_features: int | None = None,
    max_depth: int | None = None,
    min_samples_leaf: int = 1,
) -> Callable[[Sequence[Row]], list[Value]]:
    ydf = import_module(PACKAGE)
    # The schema lacks a label that only rows of weight zero have.
    labels = sorted(set(as_labels(data.targets))) if data.schema.labels else []
    learner = ydf.RandomForestLearner(
        label="target",
        task=ydf.Task.CLASSIFICATION if labels else ydf.Task.REGRESSION,
        weights="weight",
        features=[(name, ydf.Semantic[one]) for name, one in _semantics(data.schema).items()],
        num_trees=n_estimators,
        random_seed=key.seed % 2**31,
        bootstrap_training_dataset=bootstrap,
        num_candidate_attributes=max_features or -1,
        max_depth=-1 if max_depth is None else max_depth + 1,  # Its root has depth 1.
        min_examples=min_samples_leaf,
        min_vocab_frequency=1,
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=1,
    )
    numbers = map(float, as_numbers(data.targets))
    targets = list(map(labels.index, as_labels(data.targets))) if labels else list(numbers)
    extra = {"target": targets, "weight": list(map(float, data.weights))}
    model = learner.train(_columns(data.schema, data.rows) | extra, verbose=0)

    def predict(rows: Sequence[Row]) -> list[Value]:
        if labels:
            return [labels[int(name)] for name in model.predict_class(_columns(data.schema, rows))]
        return list(model.predict(_columns(data.schema, rows)).tolist())

    return predict


def _fit_tree(data: Dataset, **parameters: Any) -> Callable[[Sequence[Row]], list[Value]]:
    return _fit_forest(data, Key(0), n_estimators=1, bootstrap=False, **parameters)


_WEIGHTLESS = "a row of weight zero counts toward the limit"
_ONE_TOO_MANY = "it searches one feature more than it is asked to"

ADAPTERS = {
    "ydf": Adapter(
        _fit_tree,
        _fit_forest,
        supports=Supports(
            criteria=["entropy", "squared_error"],
            limits=["max_depth", "min_samples_leaf"],
            missing=False,  # It replaces a missing value by the column's mean.
            inputs="float32",
            outputs="float32",
            one_class=False,
            voting="soft",
            unseen_categories="either side",
        ),
        profile=Profile("YDF", smallest_gain=0.0),
        known={
            "limits_count_rows": _WEIGHTLESS,
            "forests_with_limits_count_rows": _WEIGHTLESS,
            "huge_values": "the midpoint overflows",
            "max_features_are_searched": _ONE_TOO_MANY,
            "sets_of_features_are_drawn_evenly": _ONE_TOO_MANY,
            "votes_are_as_declared": _ONE_TOO_MANY,
            "pairs_of_features_are_drawn_evenly": _ONE_TOO_MANY,
        },
    )
}
