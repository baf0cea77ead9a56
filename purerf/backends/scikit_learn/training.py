"""How scikit-learn's training parameters map onto purerf's."""

from collections.abc import Mapping
from math import ceil
from numbers import Integral
from typing import Any

from attrs import evolve

from purerf.api.imported import with_settings
from purerf.backends.backend import Given
from purerf.backends.building import without_training
from purerf.backends.facts import (
    first_in_use,
    with_class_weight,
    with_extras,
    with_facts,
    with_recorded,
)
from purerf.backends.scikit_learn.facts import ScikitLearnFacts
from purerf.backends.scikit_learn.stopping import last_histogram_round
from purerf.spec.complete_models.model import Model, source_of

_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}
_SAME = "splitter max_depth max_leaf_nodes min_weight_fraction_leaf min_impurity_decrease"
_SIZE_LIMITS = "min_samples_split", "min_samples_leaf"


def with_training(model: Model, kind: str, estimator: Any, given: Given) -> Model:
    """Record how the model was trained. `kind` is the class's name without its task."""
    if kind == "IsolationForest":
        return without_training(model, "an isolation forest", given)
    steps = {
        "RandomForest": _forest,
        "ExtraTrees": _forest,
        "Bagging": _bagging,
        "GradientBoosting": _gradient_boosting,
        "HistGradientBoosting": _histogram_boosting,
        "AdaBoost": _adaboost,
    }
    model = with_facts(steps.get(kind, _tree)(model, estimator), ScikitLearnFacts(kind=kind))
    member = estimator.estimators_[0] if kind in ("Bagging", "AdaBoost") else estimator
    ours = dict(given)
    model = with_class_weight(
        model, ours.pop("class_weight", getattr(member, "class_weight", None))
    )
    return with_settings(model, ours)


def _tree(model: Model, tree: Any, refused: str = "", **more: object) -> Model:
    """From one fitted tree, to which its ensemble has passed its parameters."""
    sizes = {name: getattr(tree, name) for name in _SIZE_LIMITS}
    fractions = {name: float(one) for name, one in sizes.items() if not isinstance(one, Integral)}
    constraints = tree.monotonic_cst
    settings = {
        **{name: getattr(tree, name) for name in _SAME.split()},
        **{name: size for name, size in sizes.items() if name not in fractions},
        "criterion": _CRITERIA.get(tree.criterion, tree.criterion),
        "max_features": min(tree.max_features_, tree.n_features_in_, len(model.schema.features)),
        "ccp_alpha": tree.ccp_alpha or None,
        "monotonic_cst": None if constraints is None else list(map(int, constraints)),
    }
    # Before version 1.9, this criterion had another scale.
    if tree.criterion == "friedman_mse" and tree.min_impurity_decrease:
        refused = refused or "min_impurity_decrease and friedman_mse"
    model = with_facts(model, ScikitLearnFacts(size_fractions=tuple(fractions.items())))
    return with_recorded(model, settings | more, refused)


def _forest(model: Model, estimator: Any) -> Model:
    model = _tree(model, estimator.estimators_[0], n_estimators=estimator.n_estimators)
    # Forests that put weights into the draw keep them, so as to repeat the draw.
    model = with_facts(
        model, ScikitLearnFacts(weighted_bags=not hasattr(estimator, "_sample_weight"))
    )
    if not estimator.bootstrap:
        return model
    return _with_bags(model, estimator, estimator._n_samples_bootstrap)


def _with_bags(model: Model, estimator: Any, size: int) -> Model:
    bags = tuple(tuple(drawn.tolist()) for drawn in estimator.estimators_samples_)
    if len(bags) != len(model.trees):
        refused = "warm_start, after which the estimator keeps the bags of only its last trees,"
        return with_facts(
            model, ScikitLearnFacts(refused=refused if estimator.warm_start else "missing bags")
        )
    chances = getattr(estimator, "_sample_weight", None)
    row_count = int(estimator._n_samples)
    model = with_extras(model, chances=[1] * row_count if chances is None else chances.tolist())
    model = evolve(model, source=evolve(source_of(model), bags=bags))
    model = with_recorded(model, {"max_samples": int(size)})
    return with_facts(
        model, ScikitLearnFacts(row_count=row_count, replace=bool(estimator.bootstrap))
    )


def _bagging(model: Model, estimator: Any) -> Model:
    tree = estimator.estimators_[0]
    subspaces = tuple(tuple(drawn.tolist()) for drawn in estimator.estimators_features_)
    is_whole = subspaces[0] == tuple(range(estimator.n_features_in_))
    refused = "" if is_whole or tree.monotonic_cst is None else "monotonic_cst on drawn features"
    model = _tree(model, tree, refused, n_estimators=estimator.n_estimators)
    model = with_facts(
        model, ScikitLearnFacts(weighted_bags=not hasattr(estimator, "_sample_weight"))
    )
    model = evolve(model, source=evolve(source_of(model), subspaces=subspaces))
    model = with_facts(model, ScikitLearnFacts(subspace_size=int(estimator._max_features)))
    return _with_bags(model, estimator, estimator._max_samples)


def _adaboost(model: Model, estimator: Any) -> Model:
    tree = estimator.estimators_[0]
    refused = first_in_use({"class_weight in the trees of AdaBoost": tree.class_weight})
    rounds = {"learning_rate": estimator.learning_rate, "n_estimators": estimator.n_estimators}
    return _tree(model, tree, refused, method="adaboost", **rounds)


def _gradient_boosting(model: Model, estimator: Any) -> Model:
    loss, stops_early = estimator.loss, estimator.n_iter_no_change is not None
    seed = estimator.random_state
    facts = ScikitLearnFacts(
        seed=int(seed) if isinstance(seed, Integral) else None,
        held_out=estimator.validation_fraction if stops_early else None,
        estimates_base=estimator.init is None,
    )
    if stops_early and not estimator.warm_start:
        patience, most = int(estimator.n_iter_no_change), int(estimator.n_estimators)
        facts = evolve(facts, patience=patience, tol=float(estimator.tol), most_rounds=most)
    return _tree(
        with_facts(model, facts),
        estimator.estimators_[0, 0],
        first_in_use({"loss='exponential'": loss == "exponential"}),
        method="residuals",
        loss="custom:exponential" if loss == "exponential" else loss,
        learning_rate=estimator.learning_rate,
        subsample=estimator.subsample,
        n_estimators=None if stops_early else estimator.n_estimators,
        **({"alpha": estimator.alpha} if loss in ("quantile", "huber") else {}),
    )


def _histogram_boosting(model: Model, estimator: Any) -> Model:
    count, loss, constraints = estimator.n_features_in_, estimator.loss, estimator.monotonic_cst
    is_named = isinstance(loss, str)
    settings = {
        "method": "newton",
        "allows_zero_gain": False,
        "loss": loss if is_named else f"custom:{type(loss).__name__}",
        **({"alpha": estimator.quantile} if loss == "quantile" else {}),
        "learning_rate": estimator.learning_rate,
        "max_leaf_nodes": estimator.max_leaf_nodes,
        "max_depth": estimator.max_depth,
        "min_samples_leaf": estimator.min_samples_leaf,
        "reg_lambda": estimator.l2_regularization,
        "min_child_weight": 1e-3,
        "max_features": max(1, ceil(estimator.max_features * count)),
        "monotonic_cst": _plain_directions(constraints),
        "n_estimators": _histogram_rounds(estimator),
    }
    model = with_recorded(model, settings, "" if is_named else "a loss object")
    # It moves the categorical columns to the front.
    numeric = [index for index, one in enumerate(model.schema.features) if one.kind == "numeric"]
    thresholds = estimator._bin_mapper.bin_thresholds_[count - len(numeric) :]
    model = with_extras(model, edges=dict(zip(numeric, (one.tolist() for one in thresholds))))
    holds_out = estimator.do_early_stopping_ and estimator.validation_fraction is not None
    groups = estimator._check_interaction_cst(count) or ()
    facts = ScikitLearnFacts(
        max_bin=int(estimator.max_bins),
        seed=int(estimator._random_seed),
        held_out=estimator.validation_fraction if holds_out else None,
        groups=tuple(tuple(sorted(map(int, group))) for group in groups),
        was_weighted=getattr(estimator, "_fitted_with_sw", False),
    )
    return with_facts(model, facts)


def _histogram_rounds(estimator: Any) -> int | None:
    """How many rounds it should have, by the scores that it kept for early stopping."""
    last = None
    if estimator.do_early_stopping_:
        if estimator.warm_start:  # It may have gone on past a stop.
            return None
        scores = estimator.validation_score_.tolist() or estimator.train_score_.tolist()
        last = last_histogram_round(scores, estimator.n_iter_no_change, estimator.tol)
    return last or int(estimator.max_iter)


def _plain_directions(constraints: Any) -> Mapping[str, int] | list[int] | None:
    if constraints is None or isinstance(constraints, Mapping):
        return constraints
    return list(map(int, constraints))
