"""Which of scikit-learn's estimators can be read, and what they all record in the same way."""

import sys
from collections.abc import Sequence
from inspect import signature
from typing import Any

from purerf.backends.building import (
    CategoryNames,
    features_of,
    labels_of,
    refuse_unknown,
    with_target_count,
)
from purerf.backends.float32 import LARGEST_FLOAT32
from purerf.backends.subclasses import library_class, overridden, package_of
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Schema
from purerf.spec.support.source import Source
from purerf.spec.tree import leaves

LIBRARY = "scikit-learn"

# The parameters that the readers use, or that affect only how the trees were grown.
_KNOWN_PARAMETERS = (
    "algorithm alpha bootstrap bootstrap_features categorical_features ccp_alpha class_weight"
    " criterion early_stopping estimator init interaction_cst l2_regularization learning_rate loss"
    " max_bins max_depth max_features max_iter max_leaf_nodes max_samples min_impurity_decrease"
    " min_samples_leaf min_samples_split min_weight_fraction_leaf monotonic_cst n_estimators"
    " n_iter_no_change n_jobs oob_score quantile random_state scoring splitter subsample tol"
    " contamination validation_fraction verbose warm_start"
)


def version() -> str:
    """The release that is running."""
    return str(sys.modules["sklearn"].__version__)


def kind_of(estimator: Any) -> str:
    """The class name without its task. A subclass that may predict in its own way has none."""
    base = library_class(estimator, ["sklearn"])
    if package_of(base) != "sklearn" or overridden(estimator, base):
        return ""
    return base.__name__.removesuffix("Classifier").removesuffix("Regressor")


def refuse_unknown_parameters(estimator: Any) -> None:
    """A parameter is in use if it differs from its default."""
    known = _KNOWN_PARAMETERS.split()
    in_use = {
        name: True
        for name, parameter in signature(library_class(estimator, ["sklearn"])).parameters.items()
        if name not in known and repr(getattr(estimator, name)) != repr(parameter.default)
    }
    refuse_unknown(in_use, known, "scikit-learn's parameter")


def changes_nothing(step: Any) -> bool:
    """Whether a step of a pipeline passes its rows on as they are."""
    if kind_of(step) == "Pipeline":
        return all(changes_nothing(inner) for _, inner in step.steps)
    if kind_of(step) == "FunctionTransformer":
        return step.func is None and step.feature_names_out in (None, "one-to-one")
    if kind_of(step) == "StandardScaler":
        return not step.with_mean and not step.with_std
    return step is None or (isinstance(step, str) and step == "passthrough")


def source(*, accepts_missing: bool) -> Source:
    """The inputs that its trees take."""
    return Source(
        LIBRARY,
        version(),
        float32_inputs=True,
        accepts_missing=accepts_missing,
        largest_input=LARGEST_FLOAT32,
    )


def schema_of(estimator: Any, trees: Sequence[Solution], names: CategoryNames) -> Schema:
    """The features and the labels."""
    feature_names = list(getattr(estimator, "feature_names_in_", ()))
    labels = labels_of(estimator.classes_) if hasattr(estimator, "classes_") else ()
    schema = Schema(features_of(feature_names, estimator.n_features_in_, trees, names), labels)
    return schema if labels else with_target_count(schema, len(leaves(trees[0].tree)[0].value))


def readings_of(names: CategoryNames) -> list[Reading]:
    """scikit-learn reads a category that it has not seen as a missing value."""
    return [Reading(index, "known", names=tuple(names[index])) for index in sorted(names)]
