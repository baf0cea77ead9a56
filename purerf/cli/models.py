"""The options that choose a model and its parameters."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

import purerf as rf
from purerf.cli.inputs import chosen
from purerf.cli.running import progress_bar, workers
from purerf.spec.predict import Model

GROWTH = [
    "criterion",
    "max_features",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "thresholds",
]
BAGGING = ["n_estimators", "bootstrap", "max_samples", "voting"]
PARAMETERS = {"forest": GROWTH + BAGGING, "bagging": GROWTH + BAGGING, "tree": GROWTH}


def add_parameter_options(parser: ArgumentParser) -> None:
    """One option for each parameter of the library, under the same name."""
    group = parser.add_argument_group("the model")
    add = group.add_argument
    add("--model", choices=PARAMETERS, default="forest", help="default: forest")
    add("--n-estimators", "--trees", type=int, metavar="N", help="how many trees (default: 100)")
    add("--criterion", choices=["gini", "entropy", "squared_error"], help="the impurity")
    add("--max-features", type=amount, metavar="N", help="a count, a fraction, sqrt, log2 or all")
    add("--max-depth", type=int, metavar="N", help="the most questions on a path")
    add("--min-samples-split", type=int, metavar="N", help="the smallest node that may split")
    add("--min-samples-leaf", type=int, metavar="N", help="the smallest leaf")
    add("--min-impurity-decrease", type=float, metavar="X", help="the least that a split must gain")
    add("--thresholds", choices=["midpoint", "lower"], help="where a threshold sits")
    add("--bootstrap", action=BooleanOptionalAction, help="draw each tree's rows (default: yes)")
    add("--max-samples", type=amount, metavar="N", help="draws for a tree: a count or a fraction")
    add("--voting", choices=["soft", "hard"], help="average class shares, or count labels")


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
        return 1.0 if text.lower() in ("all", "none") else text


def parameters_from(options: Namespace) -> dict[str, Any]:
    """The parameters given. One that the model would ignore is an error."""
    given = chosen(options, GROWTH + BAGGING)
    for name in given:
        if name not in PARAMETERS[options.model]:
            flag = "--" + name.replace("_", "-")
            raise rf.ParameterError(f"{flag} does not apply to --model {options.model}")
    return {"max_features": None} | given if options.model == "bagging" else given


def fit_model(options: Namespace, data: rf.Dataset) -> Model:
    """The model that the options describe."""
    parameters, key = parameters_from(options), rf.Key(options.seed)
    if options.model == "tree":
        return rf.fit_tree(data, key if "max_features" in parameters else None, **parameters)
    trees = parameters.get("n_estimators", 100)
    with workers(options) as executor, progress_bar(options, trees, "tree") as progress:
        batches = 4 * options.jobs if options.jobs > 1 else None
        return rf.fit_forest(
            data, key, **parameters, executor=executor, batches=batches, progress=progress
        )
