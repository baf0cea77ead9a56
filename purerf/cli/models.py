"""The options that choose a model and its parameters."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from attrs import field, frozen

import purerf as rf
from purerf.cli.inputs import chosen, tell
from purerf.cli.running import progress_bar, workers

GROWTH = (
    "criterion",
    "max_features",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "thresholds",
    "ccp_alpha",
)
BAGGING = (*GROWTH, "n_estimators", "bootstrap", "max_samples", "voting")
BOOSTING = (*GROWTH, "n_estimators", "learning_rate")


@frozen
class Kind:
    """A kind of model, as `--model` names it."""

    function: Callable[..., rf.Model]
    parameters: Sequence[str]
    steps: int = 0
    """How many trees or rounds it has by default, if it has several."""
    defaults: dict[str, Any] = field(factory=dict)


KINDS = {
    "forest": Kind(rf.fit_forest, BAGGING, 100),
    "bagging": Kind(rf.fit_forest, BAGGING, 100, {"max_features": None}),
    "extra-trees": Kind(rf.fit_extra_trees, BAGGING, 100),
    "boosting": Kind(rf.fit_gradient_boosting, (*BOOSTING, "subsample"), 100),
    "adaboost": Kind(rf.fit_adaboost, BOOSTING, 50),
    "tree": Kind(rf.fit_tree, GROWTH),
    "id3": Kind(rf.fit_id3, ["max_depth"]),
    "optimal": Kind(rf.fit_optimal_tree, ["max_depth", "thresholds"]),
}


def add_parameter_options(parser: ArgumentParser, several: bool = False) -> None:
    """One option for each parameter of the library, under the same name."""
    add = parser.add_argument_group("the model").add_argument
    if several:
        add("--model", choices=KINDS, action="append", help="one to compare; may be repeated")
    else:
        add("--model", choices=KINDS, default="forest", help="default: forest")
    add("--n-estimators", "--trees", type=int, metavar="N", help="how many trees or rounds")
    add("--criterion", choices=["gini", "entropy", "squared_error"], help="the impurity")
    add("--max-features", type=amount, metavar="N", help="a count, a fraction, sqrt, log2 or all")
    add("--max-depth", type=int, metavar="N", help="the most questions on a path")
    add("--min-samples-split", type=int, metavar="N", help="the smallest node that may split")
    add("--min-samples-leaf", type=int, metavar="N", help="the smallest leaf")
    add("--min-impurity-decrease", type=float, metavar="X", help="the least that a split must gain")
    add("--thresholds", choices=["midpoint", "lower"], help="where a threshold sits")
    add("--ccp-alpha", type=amount, metavar="X", help="the price of a leaf, or cv to choose it")
    add("--bootstrap", action=BooleanOptionalAction, help="draw each tree's rows")
    add("--max-samples", type=amount, metavar="N", help="draws for a tree: a count or a fraction")
    add("--voting", choices=["soft", "hard"], help="average class shares, or count labels")
    add("--learning-rate", type=float, metavar="X", help="how far each round of boosting goes")
    add("--subsample", type=float, metavar="X", help="the fraction of rows for each round")


def amount(text: str) -> int | float | str:
    """A count, a fraction or a name, for the library to check.

    >>> [amount(text) for text in ("3", "0.5", "sqrt", "all")]
    [3, 0.5, 'sqrt', 1.0]
    """
    if text.isdecimal():
        return int(text)
    try:
        return float(text)
    except ValueError:
        return 1.0 if text == "all" else text


def parameters_by_model(options: Namespace, models: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each model gets the parameters that it takes. One that none of them takes is an error."""
    given = chosen(options, [*BAGGING, "learning_rate", "subsample"])
    by_model: dict[str, dict[str, Any]] = {model: {} for model in models}
    for name, value in given.items():
        takers = [model for model in models if name in KINDS[model].parameters]
        if value == "cv":
            takers = [model for model in takers if model == "tree"]
        elif name == "criterion" and len(models) > 1:  # Boosting always grows on squared error.
            takers = [model for model in takers if model != "boosting"]
        if not takers:
            flag = "--" + name.replace("_", "-") + " cv" * (value == "cv")
            raise rf.ParameterError(f"{flag} does not apply to --model {' or '.join(models)}")
        for model in takers:
            by_model[model][name] = value
    return by_model


def fit_kind(
    name: str, parameters: dict[str, Any], data: rf.Dataset, key: rf.Key, **running: Any
) -> rf.Model:
    """A model gets the key only if it draws, so that otherwise its ties go in column order."""
    kind = KINDS[name]
    if parameters.get("ccp_alpha") == "cv":
        others = {given: value for given, value in parameters.items() if given != "ccp_alpha"}
        parameters = others | {"ccp_alpha": rf.choose_ccp_alpha(data, key, **others).alpha}
    draws = kind.parameters == BAGGING or parameters.keys() & {"max_features", "subsample"}
    return kind.function(data, *([key] if draws else []), **kind.defaults | parameters, **running)


def fit_model(options: Namespace, data: rf.Dataset) -> rf.Model:
    """The one model that the options describe, with a progress bar if it has several trees."""
    name, kind, key = options.model, KINDS[options.model], rf.Key(options.seed)
    parameters = parameters_by_model(options, [name])[name]
    if not kind.steps:
        model = fit_kind(name, parameters, data, key)
        if isinstance(model, rf.DecisionTree) and options.ccp_alpha == "cv":
            tell([f"Cross-validation chose --ccp-alpha {model.growth.ccp_alpha!r}."])
        return model
    steps = parameters.get("n_estimators", kind.steps)
    if kind.parameters != BAGGING:
        with progress_bar(options, steps, "round") as progress:
            return fit_kind(name, parameters, data, key, progress=progress)
    with workers(options) as executor, progress_bar(options, steps, "tree") as progress:
        batches = 4 * options.jobs if options.jobs > 1 else None
        running = {"executor": executor, "batches": batches, "progress": progress}
        return fit_kind(name, parameters, data, key, **running)
