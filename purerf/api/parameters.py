"""Check the caller's parameters, and work out the counts that fractions and names stand for."""

from collections.abc import Collection
from math import isqrt
from numbers import Integral, Real
from typing import Literal, TypeAlias, TypedDict, TypeVar, get_args

from purerf.spec.data import Dataset, Schema
from purerf.spec.errors import ParameterError
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.parameters import Bagging, Boosting, Growth, Splitter, Voting
from purerf.spec.splits import Placement

Option = TypeVar("Option")
MaxFeatures: TypeAlias = int | float | Literal["auto", "sqrt", "log2"] | None


class GrowthOptions(TypedDict, total=False):
    """The parameters of a tree, as every fitting function takes them. See `Growth`."""

    criterion: Criterion | None
    max_features: MaxFeatures
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    min_impurity_decrease: float
    thresholds: Placement
    splitter: Splitter
    ccp_alpha: float | None


def checked_growth(schema: Schema, options: GrowthOptions) -> Growth:
    """The parameters of a tree on this schema, with the defaults for those not given."""
    for name in options.keys() - GrowthOptions.__optional_keys__:
        hint = "; randomness comes from key=Key(seed)" if name in ("random_state", "seed") else ""
        raise ParameterError(f"there is no parameter {name!r}{hint}")
    criteria: list[Criterion] = ["gini", "entropy"] if schema.labels else ["squared_error"]
    criterion, depth, alpha = (
        options.get("criterion"),
        options.get("max_depth"),
        options.get("ccp_alpha"),
    )
    growth = Growth(
        criterion=one_of(f"criterion for {schema.task}", criterion or criteria[0], criteria),
        max_features=feature_count(options.get("max_features"), schema),
        max_depth=None if depth is None else whole("max_depth", depth, 0),
        min_samples_split=whole("min_samples_split", options.get("min_samples_split", 2), 2),
        min_samples_leaf=whole("min_samples_leaf", options.get("min_samples_leaf", 1), 1),
        min_impurity_decrease=not_negative(
            "min_impurity_decrease", options.get("min_impurity_decrease", 0)
        ),
        thresholds=one_of("thresholds", options.get("thresholds", "midpoint"), get_args(Placement)),
        splitter=one_of("splitter", options.get("splitter", "best"), ("best", "random")),
        ccp_alpha=None if alpha is None else not_negative("ccp_alpha", alpha),
    )
    if growth.splitter == "random" and growth.thresholds != "midpoint":
        raise ParameterError("splitter='random' draws its thresholds, so it takes no thresholds=")
    return growth


def check_draws(key: Key | None, growth: Growth, schema: Schema, subsample: float = 1.0) -> None:
    """Whatever draws at random needs a key."""
    if key is not None:
        return check_key(key)
    for name, draws in [
        ("max_features", growth.max_features < len(schema.features)),
        ("splitter='random'", growth.splitter == "random"),
        ("subsample", subsample < 1),
    ]:
        if draws:
            raise ParameterError(f"{name} draws at random, so it needs key=Key(seed)")
    return None


def checked_boosting(learning_rate: float, subsample: float = 1.0) -> Boosting:
    """The parameters of boosting."""
    return Boosting(
        positive("learning_rate", learning_rate, 1e6), positive("subsample", subsample, 1)
    )


def positive(name: str, value: object, most: float) -> float:
    """A float above 0, and at most `most`."""
    if isinstance(value, float | Real) and not isinstance(value, bool) and 0 < value <= most:  # type: ignore[operator]
        return float(value)
    raise ParameterError(f"{name} must be above 0 and at most {most:,.0f}, not {value!r}")


def check_labelled(data: Dataset, what: str) -> None:
    """Some models only classify."""
    check_dataset(data)
    if data.task != "classification":
        raise ParameterError(f"{what} predicts labels, and this data is for regression")


def checked_bagging(
    schema: Schema, rows: int, bootstrap: bool, max_samples: int | float | None, voting: Voting
) -> Bagging:
    """The parameters of a forest on so many rows of positive weight."""
    one_of("voting", voting, get_args(Voting))
    if voting == "hard" and schema.task == "regression":
        raise ParameterError("voting='hard' counts labels, and regression has none")
    if one_of("bootstrap", bootstrap, (True, False)):
        return Bagging(count_or_fraction("max_samples", max_samples, rows, "rows"), voting)
    if max_samples is not None:
        raise ParameterError("max_samples is the size of a bootstrap, so it needs bootstrap=True")
    return Bagging(None, voting)


def feature_count(max_features: MaxFeatures, schema: Schema) -> int:
    """How many features a node searches. "auto" is Breiman's advice for the task.

    >>> schema = Schema((Feature("x"),) * 30)
    >>> [feature_count(given, schema) for given in ("auto", "sqrt", "log2", 0.5, 7, None)]
    [10, 5, 4, 15, 7, 30]
    """
    width = len(schema.features)
    if not isinstance(max_features, str):
        return count_or_fraction("max_features", max_features, width, "features")
    auto = isqrt(width) if schema.task == "classification" else width // 3
    counts = {"auto": auto, "sqrt": isqrt(width), "log2": width.bit_length() - 1}
    return max(1, counts[one_of("max_features, as a name,", max_features, counts)])


def count_or_fraction(name: str, value: object, most: int, what: str) -> int:
    """An int is a count, a float is a fraction of `most`, and None is all."""
    if value is None:
        return most
    if isinstance(value, Integral):
        if not isinstance(value, bool) and 1 <= int(value) <= most:
            return int(value)
    elif isinstance(value, Real) and 0 < float(value) <= 1:
        return max(1, int(float(value) * most))
    raise ParameterError(
        f"{name} must be a count from 1 to the {most} {what}, or a fraction above 0 and"
        f" at most 1, not {value!r}"
    )


def whole(name: str, value: object, least: int) -> int:
    """An int of at least `least`."""
    if isinstance(value, int | Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise ParameterError(f"{name} must be a whole number of {least} or more, not {value!r}")


def not_negative(name: str, value: object) -> float:
    """A finite float of at least 0."""
    if isinstance(value, float | Real) and not isinstance(value, bool):
        number: float = value  # type: ignore[assignment]
        if 0 <= number < 2**1023:
            return float(number) + 0.0
    raise ParameterError(f"{name} must be a finite number of 0 or more, not {value!r}")


def one_of(name: str, value: Option, options: Collection[Option]) -> Option:
    """One of a few named options."""
    for option in options:
        if value == option:
            return option
    raise ParameterError(f"{name} must be {' or '.join(map(repr, options))}, not {value!r}")


def check_key(key: object) -> None:
    """A bare seed is the usual mistake."""
    if not isinstance(key, Key):
        raise ParameterError(f"key must be a Key, such as purerf.Key(42), not {key!r}")


def check_dataset(data: object) -> None:
    """Bare rows are the usual mistake."""
    if not isinstance(data, Dataset):
        raise ParameterError(
            f"data must come from classification, regression or read_csv,"
            f" and not be a {type(data).__name__}"
        )
