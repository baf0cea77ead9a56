"""The options that choose a kind of model and set its parameters."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, get_args

from attrs import field, frozen

import purerf as rf
from purerf.api.fit_boosted import GradientOptions, NewtonOptions
from purerf.api.labels import labels_by_text
from purerf.api.objectives import CRITERIA, LOSSES
from purerf.api.options import TreeOptions
from purerf.cli.inputs import InputPath
from purerf.files.tables.cells import number_in
from purerf.files.tables.names import select_columns
from purerf.spec.data import Label, Schema
from purerf.spec.support.quantiles import QuantileMethod

TREE = TreeOptions.__optional_keys__
FOREST = TREE | {"n_estimators", "bootstrap", "max_samples", "voting"}
ROUNDS = frozenset({"n_estimators", "learning_rate"})
STOPPING = frozenset({"stop_early", "patience", "held_out"})
GRADIENT = GradientOptions.__optional_keys__ | ROUNDS | STOPPING | {"subsample", "clip_overshoot"}
NEWTON = (
    (NewtonOptions.__optional_keys__ | ROUNDS | STOPPING)
    | {"reg_lambda", "reg_alpha", "min_split_gain", "min_child_weight", "max_delta_step"}
    | {"max_bins", "subsample", "colsample_bytree", "clip_overshoot"}
)


@frozen
class ModelChoice:
    """A kind of model, as `--model` names it."""

    function: Callable[..., rf.Model]
    parameters: Collection[str]
    steps: int = 0
    """How many trees or rounds it has by default, if it has several."""
    defaults: Mapping[str, object] = field(factory=dict)

    @property
    def is_forest(self) -> bool:
        return self.parameters == FOREST


KINDS = {
    "forest": ModelChoice(rf.fit_forest, FOREST, 100),
    "bagging": ModelChoice(rf.fit_forest, FOREST, 100, {"max_features": None}),
    "extra-trees": ModelChoice(rf.fit_extra_trees, FOREST, 100),
    "boosting": ModelChoice(rf.fit_gradient_boosting, GRADIENT, 100),
    "newton-boosting": ModelChoice(rf.fit_newton_boosting, NEWTON, 100),
    "adaboost": ModelChoice(rf.fit_adaboost, TREE | ROUNDS, 50),
    "tree": ModelChoice(rf.fit_tree, TREE),
    "id3": ModelChoice(rf.fit_id3, ["max_depth"]),
    "optimal": ModelChoice(rf.fit_optimal_tree, ["max_depth", "thresholds"]),
}


def amount(text: str) -> int | float | str | None:
    """A count, a fraction or a name, for the library to check.

    >>> from purerf.cli.parameters import amount
    >>> [amount(text) for text in ("3", "0.5", "sqrt", "all", "none")]
    [3, 0.5, 'sqrt', 1.0, None]
    """
    if text.removeprefix("-").isdecimal():
        return int(text)
    try:
        return float(text)
    except ValueError:
        return {"all": 1.0, "none": None, "None": None}.get(text, text)


class Option(NamedTuple):
    """The option for the library's parameter of the same name."""

    name: str
    help: str
    choices: Collection[str] | None = None


OPTIONS = {
    "each tree": [
        Option("criterion", "the impurity that splits reduce", CRITERIA),
        Option("max_features", "features to search: a count, a fraction, sqrt, log2 or all"),
        Option("max_depth", "the most questions on a path, or none"),
        Option("max_leaf_nodes", "the most leaves; the best splits are made first"),
        Option("min_samples_split", "the smallest node that may split: a count or a fraction"),
        Option("min_samples_leaf", "the smallest leaf: a count or a fraction"),
        Option("min_weight_fraction_leaf", "the least fraction of the weight in a leaf"),
        Option("min_impurity_decrease", "the least that a split must gain"),
        Option("thresholds", "where a threshold lies between two values", ["midpoint", "lower"]),
        Option("ccp_alpha", "the cost of a leaf in pruning, or cv to choose it"),
    ],
    "forests": [
        Option("max_samples", "the rows drawn for each tree: a count or a fraction"),
        Option("voting", "average class probabilities, or count labels", ["soft", "hard"]),
    ],
    "boosting": [
        Option("learning_rate", "what multiplies each round's leaves"),
        Option("subsample", "the fraction of the rows drawn for each round"),
        Option("loss", "default: log_loss or squared_error", LOSSES),
        Option("alpha", "the quantile, for the quantile and Huber losses"),
        Option("huber_delta", "a fixed delta for the Huber loss"),
        Option("tweedie_variance_power", "the power, for the Tweedie loss"),
        Option("quantile_method", "how a quantile is defined", get_args(QuantileMethod)),
        Option("patience", "stop early, after this many rounds without improvement"),
    ],
    "newton-boosting": [
        Option("reg_lambda", "the L2 penalty on leaf values"),
        Option("reg_alpha", "the L1 penalty on leaf values"),
        Option("min_split_gain", "the least total gain of a split"),
        Option("min_child_weight", "the least sum of hessians in a leaf"),
        Option("max_delta_step", "the largest leaf value, before the learning rate"),
        Option("max_bins", "the most bins for a feature (default: try every threshold)"),
        Option("colsample_bytree", "the fraction of the features drawn for each tree"),
    ],
}
COUNTS = ("max_depth", "max_leaf_nodes", "max_bins", "patience")


def add_parameter_options(parser: ArgumentParser, *, several: bool = False) -> None:
    """The options of the models. One that is not given leaves no attribute behind."""
    add = parser.add_argument_group("the model", argument_default=SUPPRESS).add_argument
    if several:
        add("--model", choices=KINDS, action="append", default=None, help="may be repeated")
    else:
        add("--model", choices=KINDS, default="forest", help="default: forest")
    add("--n-estimators", "--trees", type=int, metavar="N", help="how many trees or rounds")
    add("--class-weight", action="append", metavar="LABEL=X", help="may be repeated; or balanced")
    add("--monotonic-cst", action="append", metavar="COLUMN=1", help="1 rises and -1 falls")
    groups = {name: parser.add_argument_group(name, argument_default=SUPPRESS) for name in OPTIONS}
    for title, options in OPTIONS.items():
        for name, meaning, choices in options:
            kind, metavar = (str, None) if choices else (amount, "N" if name in COUNTS else "X")
            add = groups[title].add_argument
            add(flag(name), type=kind, choices=choices, metavar=metavar, help=meaning)
    add = groups["forests"].add_argument
    add("--bootstrap", action=BooleanOptionalAction, default=SUPPRESS, help="draw each tree's rows")
    add = groups["boosting"].add_argument
    add("--clip-overshoot", action=BooleanOptionalAction, help="clip steps that go too far")
    add("--stop-early", action="store_true", help="keep the rounds that do best on held-out rows")
    add(
        "--held-out",
        type=_fraction_or_file,
        metavar="X|FILE",
        help="stop early, on a fraction of the rows (default: 0.2) or on a file",
    )


def _fraction_or_file(text: str) -> object:
    return InputPath(text) if isinstance(amount(text), str) else amount(text)


def flag(name: str) -> str:
    """The option for a parameter."""
    return "--" + name.replace("_", "-")


def stops_early(options: Namespace) -> bool:
    """Whether any option of early stopping was given."""
    return not STOPPING.isdisjoint(vars(options))


def parameters_by_model(options: Namespace, models: Sequence[str]) -> dict[str, dict[str, object]]:
    """Each model gets the parameters that it takes. One that none of them takes is an error."""
    by_model: dict[str, dict[str, object]] = {model: {} for model in models}
    for name, value in vars(options).items():
        able = [model for model, kind in KINDS.items() if name in kind.parameters]
        by_validation = (name, value) == ("ccp_alpha", "cv")
        if by_validation:
            able = ["tree"]
        elif name == "criterion" and len(models) > 1:  # Boosting's trees fit residuals instead.
            able.remove("boosting")
        takers = [model for model in models if model in able]
        if able and not takers:
            raise rf.ParameterError(
                f"{flag(name)}{' cv' if by_validation else ''} does not apply to --model"
                f" {' or '.join(models)}; it is for {', '.join(able)}"
            )
        for model in takers:
            by_model[model][name] = value
    return by_model


def class_weights(settings: Sequence[str], schema: Schema) -> str | dict[Label, object]:
    """`class_weight` from --class-weight, which spells each label as the table does."""
    if list(settings) == ["balanced"]:
        return "balanced"
    labels = labels_by_text(schema.labels)
    pairs = _pairs(settings, "--class-weight takes balanced, or LABEL=WEIGHT")
    return {labels.get(label, label): weight for label, weight in pairs.items()}


def directions(settings: Sequence[str], schema: Schema) -> dict[str, object]:
    """`monotonic_cst` from --monotonic-cst, which names each column."""
    pairs = _pairs(settings, "--monotonic-cst takes COLUMN=1 or COLUMN=-1")
    positions = select_columns(list(pairs), schema.names)
    return {schema.features[at].name: sign for at, sign in zip(positions, pairs.values())}


def _pairs(settings: Sequence[str], usage: str) -> dict[str, float]:
    pairs = {}
    for setting in settings:
        name, equals, text = setting.rpartition("=")
        if not equals or (number := number_in(text.strip())) is None:
            raise rf.ParameterError(f"{usage}, not {setting!r}")
        if name.strip() in pairs:
            raise rf.ParameterError(f"{usage}, and has {name!r} twice")
        pairs[name.strip()] = number
    return pairs
