"""Fit the models that the options describe."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import purerf as rf
from purerf.api.objectives import CRITERIA, checked_criterion, checked_loss
from purerf.api.options import LossOptions, TreeOptions, check_targets
from purerf.api.settings import Settings
from purerf.cli.inputs import tell, training_data
from purerf.cli.parameters import (
    KINDS,
    STOPPING,
    class_weights,
    directions,
    parameters_by_model,
    stops_early,
)
from purerf.cli.running import progress_bar, workers
from purerf.show.words import counted
from purerf.spec.complete_models.model import Training
from purerf.spec.keys import child

# The seed's first children are a model's trees, so the other draws start from its last.
OTHER_DRAWS = 2**32 - 1
HELD_OUT = 0.2
DRAWING = frozenset({"max_features", "subsample", "colsample_bytree"})


def data_for(options: Namespace, models: Sequence[str]) -> rf.Dataset:
    """The training data. Its targets are checked here, before folds give its rows new numbers."""
    parameters_by_model(options, models)  # A wrong option is reported before a long read.
    loss, criterion = getattr(options, "loss", None), getattr(options, "criterion", None)
    if "boosting" in models:
        criterion = None  # There it measures residuals, whatever the task.
    if loss not in (None, "log_loss") or (criterion and CRITERIA[criterion].task == "regression"):
        options.task = options.task or "regression"  # Counts would otherwise need --task.
    data = training_data(options)
    training = Training(checked_criterion(criterion, data.task))
    try:
        check_targets(training, data)
        if loss:
            power = {n: v for n, v in vars(options).items() if n == "tweedie_variance_power"}
            chosen = checked_loss(loss, data.task, "newton", power)
            check_targets(Training(checked_criterion(None, data.task), loss=chosen), data)
    except rf.DataError as error:
        raise rf.DataError(f"{error} (the first row of data is row 0)") from None
    return data


def fits_for(
    options: Namespace, models: Sequence[str], data: rf.Dataset
) -> dict[str, Callable[..., rf.Model]]:
    """For each model, a function of a data set and a key that fits it."""
    given = Namespace(**vars(options))
    if "class_weight" in given:
        given.class_weight = class_weights(given.class_weight, data.schema)
    if "monotonic_cst" in given:
        given.monotonic_cst = directions(given.monotonic_cst, data.schema)
    if isinstance(getattr(given, "held_out", None), str):
        source = {"file": given.held_out, "example": False, "target": [data.schema.target]}
        other_file = Namespace(**{**vars(options), **source, "drop": []})
        given.held_out = training_data(other_file, data.schema)
    by_model = parameters_by_model(given, models)
    return {name: partial(_fit, name, parameters) for name, parameters in by_model.items()}


def _fit(name: str, given: Settings, data: rf.Dataset, key: rf.Key, **running: object) -> rf.Model:
    """A model gets the key only if it draws, so that otherwise its ties go in column order."""
    kind = KINDS[name]
    parameters = {**kind.defaults, **{n: value for n, value in given.items() if n not in STOPPING}}
    if parameters.get("ccp_alpha") == "cv":
        del parameters["ccp_alpha"]
        choice = rf.choose_ccp_alpha(data, key, **cast("TreeOptions", parameters))
        parameters["ccp_alpha"] = choice.alpha
    keys = [key] if kind.is_forest or not DRAWING.isdisjoint(parameters) else []
    if STOPPING.isdisjoint(given):
        return kind.function(data, *keys, **parameters, **running)
    held_out = cast("rf.Dataset | float", given.get("held_out", HELD_OUT))
    if not isinstance(held_out, rf.Dataset):
        try:
            data, held_out = rf.train_test_split(data, child(child(key, OTHER_DRAWS), 2), held_out)
        except rf.ParameterError as error:
            raise rf.ParameterError(str(error).replace("test_size", "--held-out")) from None
    model = kind.function(data, *keys, **parameters, **running)
    return rf.stop_early(model, held_out, patience=cast("int | None", given.get("patience")))


def constant_fit(options: Namespace, data: rf.Dataset) -> Callable[..., rf.Model]:
    """A model that asks no question. With offsets, it adds one constant to them."""
    if data.offsets is None:
        return partial(rf.fit_tree, max_depth=0)
    loss = {
        name: value
        for name, value in vars(options).items()
        if name in LossOptions.__optional_keys__
    }
    return partial(rf.fit_newton_boosting, max_depth=0, **loss)


def fit_model(options: Namespace, data: rf.Dataset) -> rf.Model:
    """The one model that the options describe, with a progress bar unless it is a greedy tree."""
    kind, key = KINDS[options.model], rf.Key(options.seed)
    fit = fits_for(options, [options.model], data)[options.model]
    steps = getattr(options, "n_estimators", kind.steps)
    if kind.is_forest:
        with workers(options) as executor, progress_bar(options, steps, "tree") as progress:
            batches = 4 * options.jobs if options.jobs > 1 else None
            return fit(data, key, executor=executor, batches=batches, progress=progress)
    if steps:
        with progress_bar(options, steps, "round") as progress:
            model = fit(data, key, progress=progress)
    elif options.model == "optimal":
        with progress_bar(options, None, "node") as progress:
            model = fit(data, key, progress=progress)
    else:
        model = fit(data, key)
    if stops_early(options):
        tell([f"Early stopping kept {model.rounds:,} of {counted(steps, 'round')}."])
    if getattr(options, "ccp_alpha", None) == "cv":
        tell([f"Cross-validation chose --ccp-alpha {model.training.limits.ccp_alpha!r}."])
    return model


def importance_of(model: rf.Model) -> dict[str, float]:
    """Importance by impurity or gain, or none if the gains do not fit in floats."""
    try:
        return rf.impurity_importance(model)
    except rf.DataError as error:
        tell([f"There is no importance by impurity: {error}"])
        return {}
